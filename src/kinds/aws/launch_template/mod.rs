//! An EC2 launch template.

mod audited;
mod compared;
mod declared;
mod listed;
pub mod parts;
mod sdk;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use listed::*;

struct LaunchTemplate;

pub const KIND: &dyn Kind = &LaunchTemplate;
pub const TABLES: &[Rows] = &[crate::kinds::template::ROWS];

impl Kind for LaunchTemplate {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
