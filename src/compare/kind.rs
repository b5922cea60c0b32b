//! What comparing needs to know of a kind.

pub trait Compared {}

/// What comparing needs to know of a format.
pub trait Applies {}
