//! An EKS managed node group. It runs an Auto Scaling group, which launches from EKS's copy of the user's template.

mod advice;
mod audited;
mod compared;
mod declared;
mod fields;
mod health;
mod id;
mod listed;
pub mod parts;
mod release;
mod sdk;
mod source_template;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use fields::*;
pub use id::from_tags;
pub use listed::DESCRIBE_NODE_GROUP;
pub use release::release_in;

struct NodeGroup;

pub const KIND: &dyn Kind = &NodeGroup;
pub const TABLES: &[Rows] = &[fields::ROWS, fields::TAINT_ROWS];

impl Kind for NodeGroup {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
