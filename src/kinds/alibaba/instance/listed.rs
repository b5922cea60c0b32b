//! The calls that read it, and their answers.

use super::Instance;
use crate::clouds::Listed;
use crate::clouds::alibaba::ECS;
use crate::model::{Call, Purpose};

pub const DESCRIBE_INSTANCES: Call =
    Call(&ECS.call("DescribeInstances", Purpose::Listing, "no instance is checked").in_batches_of(100));
pub const DESCRIBE_DISKS: Call =
    Call(&ECS.call("DescribeDisks", Purpose::Parts, "the size, type, encryption and tags of disks are not checked"));
pub const DESCRIBE_INTERFACES: Call =
    Call(&ECS.call("DescribeNetworkInterfaces", Purpose::Parts, "secondary network interfaces are not checked"));
pub const DESCRIBE_USER_DATA: Call =
    Call(&ECS.call("DescribeUserData", Purpose::Attribute, "user data is not checked"));
pub const DESCRIBE_ROLES: Call =
    Call(&ECS.call("DescribeInstanceRamRole", Purpose::Batch, "RAM roles are not checked").in_batches_of(50));

impl Listed for Instance {
    fn listing(&self) -> Call {
        DESCRIBE_INSTANCES
    }
}
