//! What the formats need to know of a kind.

pub trait Declarable {}
