//! The calls that read it, and their answers.

use super::LaunchTemplateVersion;
use crate::clouds::Listed;
use crate::clouds::alibaba::ECS;
use crate::model::{Call, Purpose};

pub const DESCRIBE_VERSIONS: Call = Call(
    &ECS.call(
        "DescribeLaunchTemplateVersions",
        Purpose::History,
        "launch templates are not checked, and no outdated instance is found",
    )
    .in_batches_of(50),
);

impl Listed for LaunchTemplateVersion {
    fn listing(&self) -> Call {
        DESCRIBE_VERSIONS
    }
}
