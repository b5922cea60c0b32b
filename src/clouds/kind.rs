//! What reading a cloud needs to know of a kind.

use crate::model::Call;

pub trait Listed {
    /// The call that lists it.
    fn listing(&self) -> Call;
}
