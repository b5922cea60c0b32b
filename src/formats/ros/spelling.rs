//! How ROS spells fields: by the rows' own names, unless a row says otherwise.

use crate::model::{Action, Field, Format};

impl Field {
    /// ROS's spelling, and what an update does where its specification does not tell.
    pub const fn ros(self, path: &'static str, on_apply: Option<Action>) -> Self {
        self.spelt(Format::Ros, path, on_apply)
    }
}
