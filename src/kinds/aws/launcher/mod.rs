//! What Auto Scaling groups and fleets have in common: both launch instances from templates, with overrides.

mod fields;
pub mod parts;
mod sdk;

pub use fields::*;
