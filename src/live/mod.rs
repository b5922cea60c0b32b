//! Live state, from AWS or from recorded answers, into the model. It knows nothing of declared formats.

mod assembly;
pub mod aws;
mod memory;
mod meter;
mod normalise;
pub mod recorded;
mod stacks;

pub use memory::{Memory, Reading};
pub use meter::{Meter, Outcome};

/// Goes up whenever the same answer would give other fields, so that an upgrade is not taken for a change.
pub const NORMALISER: i64 = 1;
