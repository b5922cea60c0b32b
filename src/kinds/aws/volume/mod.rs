//! An EBS volume that is declared by itself, and its attachments.

mod advice;
mod audited;
mod compared;
mod declared;
mod fields;
mod listed;
pub mod parts;
mod sdk;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use compared::has_fixed_iops;
pub use fields::*;
pub use listed::DESCRIBE_VOLUMES;

struct Volume;

pub const KIND: &dyn Kind = &Volume;
pub const TABLES: &[Rows] = &[fields::ROWS];

impl Kind for Volume {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
