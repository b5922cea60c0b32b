//! How CloudFormation spells fields: as the API does, unless a row says otherwise.

use crate::model::{Action, Field, Format};

impl Field {
    /// CloudFormation's spelling. Its specification says what an update does.
    pub const fn cfn(self, path: &'static str) -> Self {
        self.spelt(Format::CloudFormation, path, None)
    }

    /// For a field of which the built-in rules say nothing, or the specification says what is not so.
    pub const fn cfn_applies(self, path: &'static str, on_apply: Action) -> Self {
        self.spelt(Format::CloudFormation, path, Some(on_apply))
    }
}
