//! Live state, from AWS, Alibaba Cloud or recorded answers, into the model. It knows nothing of declared formats.

pub mod alibaba;
mod api;
mod assembly;
pub mod aws;
mod kind;
pub mod legacy;
mod memory;
mod meter;
mod normalise;
mod probe;
pub mod recorded;
mod session;
mod stacks;

pub use api::{Account, Failure};
pub use kind::Listed;
pub use memory::{Memory, Reading};
pub use meter::{Meter, Outcome};
pub use probe::{Tried, probe};
pub use session::Session;

/// Goes up whenever the same answer would give other fields, so that an upgrade is not taken for a change.
pub const NORMALISER: i64 = 3;
