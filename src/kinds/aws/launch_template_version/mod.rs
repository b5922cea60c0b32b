//! One version of an EC2 launch template.

mod audited;
mod compared;
mod declared;
mod listed;
mod sdk;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use listed::*;

struct LaunchTemplateVersion;

pub const KIND: &dyn Kind = &LaunchTemplateVersion;
pub const TABLES: &[Rows] = &[];

impl Kind for LaunchTemplateVersion {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
