//! The calls that read it, and their answers.

use super::Instance;
use crate::clouds::Listed;
use crate::clouds::aws::{EC2, KMS, SSM};
use crate::model::{Call, Purpose};

pub const DESCRIBE_INSTANCES: Call =
    Call(&EC2.call("DescribeInstances", Purpose::Listing, "no instance is checked").in_batches_of(200));
pub const DESCRIBE_VOLUMES: Call =
    Call(&EC2.call("DescribeVolumes", Purpose::Parts, "the size, type, encryption and tags of disks are not checked"));
pub const DESCRIBE_ATTRIBUTE: Call = Call(&EC2.call(
    "DescribeInstanceAttribute",
    Purpose::Attribute,
    "user data, termination and stop protection, and shutdown behaviour are not checked",
));
pub const DESCRIBE_CREDITS: Call = Call(
    &EC2.call("DescribeInstanceCreditSpecifications", Purpose::Batch, "CPU credits are not checked")
        .in_batches_of(1000),
);
pub const GET_PARAMETERS: Call = Call(
    &SSM.call("GetParameters", Purpose::Parameters, "an image that is named by an SSM parameter is unverified")
        .in_batches_of(10)
        .optional()
        .when_denied(" on the parameters that name images, and on no others"),
);
pub const LIST_ALIASES: Call =
    Call(&KMS.call("ListAliases", Purpose::Aliases, "a KMS key that is named by its alias is unverified").optional());

impl Listed for Instance {
    fn listing(&self) -> Call {
        DESCRIBE_INSTANCES
    }
}
