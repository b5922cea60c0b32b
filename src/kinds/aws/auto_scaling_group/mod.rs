//! An Auto Scaling group.

mod audited;
mod compared;
mod configuration;
mod declared;
mod fields;
mod listed;
pub mod parts;
mod refresh;
mod sdk;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use compared::is_being_deleted;
pub use configuration::launch_configuration;
pub use fields::*;
pub use listed::*;
pub use refresh::{last_launch, members};

struct AutoScalingGroup;

pub const KIND: &dyn Kind = &AutoScalingGroup;
pub const TABLES: &[Rows] = &[fields::ROWS];

impl Kind for AutoScalingGroup {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
