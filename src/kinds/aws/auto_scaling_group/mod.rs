//! An Auto Scaling group.

mod compared;
mod declared;
mod fields;
mod listed;
mod node_group;
pub mod parts;
mod sdk;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use compared::is_being_deleted;
pub use fields::*;
pub use listed::*;

struct AutoScalingGroup;

pub const KIND: &dyn Kind = &AutoScalingGroup;
pub const TABLES: &[Rows] = &[fields::ROWS];

impl Kind for AutoScalingGroup {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
