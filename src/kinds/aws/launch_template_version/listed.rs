//! The calls that read it, and their answers.

use super::LaunchTemplateVersion;
use crate::clouds::Listed;
use crate::clouds::aws::EC2;
use crate::model::{Call, Purpose};

pub const DESCRIBE_VERSIONS: Call = Call(
    &EC2.call(
        "DescribeLaunchTemplateVersions",
        Purpose::Listing,
        "launch templates are not checked, and no outdated instance is found",
    )
    .in_batches_of(100),
);

impl Listed for LaunchTemplateVersion {
    fn listing(&self) -> Call {
        DESCRIBE_VERSIONS
    }
}
