//! A network interface that is declared by itself, its attachment, and the groups that are attached to it.

mod audited;
mod compared;
mod declared;
mod fields;
mod listed;
pub mod parts;
mod sdk;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use compared::leave_attached_groups;
pub use fields::*;
pub use listed::DESCRIBE_INTERFACES;

struct NetworkInterface;

pub const KIND: &dyn Kind = &NetworkInterface;
pub const TABLES: &[Rows] = &[fields::ROWS];

impl Kind for NetworkInterface {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
