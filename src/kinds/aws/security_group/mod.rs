//! A security group, with its rules.

mod advice;
mod audited;
mod compared;
mod declared;
mod expected;
mod exposure;
mod fields;
mod inline;
mod keys;
mod listed;
mod notation;
pub mod parts;
mod rule;
mod sdk;
mod written;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use fields::*;
pub use listed::*;

struct SecurityGroup;

pub const KIND: &dyn Kind = &SecurityGroup;
pub const TABLES: &[Rows] = &[fields::ROWS, fields::RULE_ROWS];

impl Kind for SecurityGroup {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
