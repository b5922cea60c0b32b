//! An ECS launch template.

mod compared;
mod declared;
mod listed;
pub mod parts;

use crate::clouds::audit::Audited;
use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use listed::*;

struct LaunchTemplate;

pub const KIND: &dyn Kind = &LaunchTemplate;
pub const TABLES: &[Rows] = &[];

impl Kind for LaunchTemplate {
    fn provider(&self) -> Provider {
        Provider::Alibaba
    }
}

impl Audited for LaunchTemplate {}
