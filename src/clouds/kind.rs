//! What reading a cloud needs to know of a kind.

pub trait Listed {}
