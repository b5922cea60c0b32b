//! The calls that read it, and their answers.

use super::LaunchTemplate;
use crate::clouds::Listed;
use crate::clouds::alibaba::ECS;
use crate::model::{Call, Purpose};

pub const DESCRIBE_TEMPLATES: Call = Call(&ECS.call(
    "DescribeLaunchTemplates",
    Purpose::Listing,
    "launch templates are not checked, and no outdated instance is found",
));

impl Listed for LaunchTemplate {
    fn listing(&self) -> Call {
        DESCRIBE_TEMPLATES
    }
}
