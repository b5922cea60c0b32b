//! An ECS instance.

mod answers;
mod compared;
mod declared;
mod expected;
mod fields;
mod listed;
pub mod parts;

use crate::clouds::audit::Audited;
use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use declared::{ROS_SETTINGS, normalise_ros_properties, prepare_ros_instance};
pub use fields::*;
pub use listed::*;

struct Instance;

pub const KIND: &dyn Kind = &Instance;
pub const TABLES: &[Rows] = &[fields::ROWS, fields::DISK_ROWS, fields::INTERFACE_ROWS];

impl Kind for Instance {
    fn provider(&self) -> Provider {
        Provider::Alibaba
    }
}

impl Audited for Instance {}
