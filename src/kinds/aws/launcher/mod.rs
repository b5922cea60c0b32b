//! What Auto Scaling groups and fleets have in common: both launch instances from templates, with overrides.

mod compared;
mod fields;
pub mod parts;
mod sdk;

pub use compared::*;
pub use fields::*;
