//! The calls that read it, and their answers.

use super::Fleet;
use crate::clouds::Listed;
use crate::clouds::aws::EC2;
use crate::model::{Call, Purpose};

pub const DESCRIBE_FLEETS: Call =
    Call(&EC2.call("DescribeFleets", Purpose::Listing, "fleets and their members are not checked").in_batches_of(100));
pub const DESCRIBE_FLEET_INSTANCES: Call =
    Call(&EC2.call("DescribeFleetInstances", Purpose::Support, "fleets' members are known only by their tags"));

impl Listed for Fleet {
    fn listing(&self) -> Call {
        DESCRIBE_FLEETS
    }
}
