//! One version of an ECS launch template.

mod compared;
mod declared;
mod listed;

use crate::clouds::audit::Audited;
use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use listed::*;

struct LaunchTemplateVersion;

pub const KIND: &dyn Kind = &LaunchTemplateVersion;
pub const TABLES: &[Rows] = &[];

impl Kind for LaunchTemplateVersion {
    fn provider(&self) -> Provider {
        Provider::Alibaba
    }
}

impl Audited for LaunchTemplateVersion {}
