//! An EC2 instance.

mod answers;
mod compared;
mod declared;
mod fields;
mod listed;
pub mod parts;
mod requirements;
mod sdk;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use fields::*;
pub use listed::*;
pub use requirements::REQUIREMENTS;

struct Instance;

pub const KIND: &dyn Kind = &Instance;
pub const TABLES: &[Rows] = &[fields::ROWS, requirements::ROWS];

impl Kind for Instance {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
