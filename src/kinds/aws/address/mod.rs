//! An Elastic IP address, and its association.

mod audited;
mod compared;
mod declared;
mod fields;
mod listed;
pub mod parts;
mod sdk;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use fields::*;
pub use listed::DESCRIBE_ADDRESSES;

struct Address;

pub const KIND: &dyn Kind = &Address;
pub const TABLES: &[Rows] = &[fields::ROWS];

impl Kind for Address {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
