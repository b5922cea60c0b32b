//! The calls that read it, and their answers.

use super::AutoScalingGroup;
use crate::clouds::Listed;
use crate::clouds::aws::AUTO_SCALING;
use crate::model::{Call, Purpose};

pub const DESCRIBE_GROUPS: Call = Call(&AUTO_SCALING.call(
    "DescribeAutoScalingGroups",
    Purpose::Listing,
    "Auto Scaling groups and their members are not checked",
));
pub const DESCRIBE_REFRESHES: Call = Call(
    &AUTO_SCALING
        .call(
            "DescribeInstanceRefreshes",
            Purpose::Rollout,
            "an outdated member does not show that an instance refresh is under way",
        )
        .optional(),
);

impl Listed for AutoScalingGroup {
    fn listing(&self) -> Call {
        DESCRIBE_GROUPS
    }
}
