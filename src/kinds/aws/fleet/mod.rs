//! An EC2 Fleet.

mod audited;
mod compared;
mod declared;
mod fields;
mod listed;
pub mod parts;
mod sdk;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use compared::{MEMBER_TAG, has_left_its_instances, why_it_launches_no_more};
pub use fields::*;
pub use listed::*;

struct Fleet;

pub const KIND: &dyn Kind = &Fleet;
pub const TABLES: &[Rows] = &[super::launcher::ROWS, fields::ROWS];

impl Kind for Fleet {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
