//! An EC2 instance.

mod advice;
mod answers;
mod attached;
mod audited;
mod by_declaration;
mod by_owner;
mod compared;
mod declared;
mod events;
mod expected;
mod field_ids;
mod fields;
mod inspected;
mod karpenter;
mod known;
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
pub use answers::volume_as_part;
pub use attached::{declares_interface, excuse_for_absence};
pub use expected::{ENCRYPTED_ANYWAY, is_device, is_same_device};
pub use field_ids::*;
pub use fields::*;
pub use listed::*;
pub use observe::{absent_parameter, image_id, key_as_reported, parameter_value};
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
