//! What Auto Scaling groups and fleets have in common: both launch instances from templates, with overrides.

mod advice;
mod compared;
mod fields;
mod listed;
mod next_launch;
pub mod parts;
mod sdk;

pub use advice::advise_mending;
pub use compared::*;
pub use fields::*;
pub use listed::{KEY_PAIR_LOOK_UP, SUBNET_LOOK_UP};
pub use next_launch::{Fault, NextLaunch};
