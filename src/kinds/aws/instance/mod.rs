//! An EC2 instance.

mod advice;
mod answers;
mod by_declaration;
mod by_owner;
mod compared;
mod declared;
mod expected;
mod fields;
mod launch;
mod left_out;
mod listed;
mod losses;
mod member;
mod observe;
mod overrides;
pub mod parts;
mod remedy;
mod requirements;
mod sdk;
mod state;

use crate::kinds::Kind;
use crate::model::{Provider, Rows};
pub use expected::is_device;
pub use fields::*;
pub use listed::*;
pub use requirements::REQUIREMENTS;
pub use state::{final_state, why_too_new};

struct Instance;

pub const KIND: &dyn Kind = &Instance;
pub const TABLES: &[Rows] = &[fields::ROWS, requirements::ROWS];

impl Kind for Instance {
    fn provider(&self) -> Provider {
        Provider::Aws
    }
}
