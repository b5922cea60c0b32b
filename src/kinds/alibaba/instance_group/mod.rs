//! A ROS InstanceGroup or InstanceGroupClone, as a whole. Its members are instances.

mod compared;
mod declared;
mod listed;

use crate::clouds::audit::Audited;
use crate::kinds::Kind;
use crate::model::{Provider, Rows};

struct InstanceGroup;

pub const KIND: &dyn Kind = &InstanceGroup;
pub const TABLES: &[Rows] = &[];

impl Kind for InstanceGroup {
    fn provider(&self) -> Provider {
        Provider::Alibaba
    }
}

impl Audited for InstanceGroup {}
