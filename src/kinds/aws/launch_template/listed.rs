//! The calls that read it, and their answers.

use super::LaunchTemplate;
use crate::clouds::Listed;
use crate::clouds::aws::EC2;
use crate::model::{Call, Purpose};

pub const DESCRIBE_TEMPLATES: Call = Call(&EC2.call(
    "DescribeLaunchTemplates",
    Purpose::Listing,
    "launch templates are not checked, and no outdated instance is found",
));

impl Listed for LaunchTemplate {
    fn listing(&self) -> Call {
        DESCRIBE_TEMPLATES
    }
}
