//! How CloudFormation spells fields: as the API does, unless a row says otherwise.

use crate::model::{Field, Format};

impl Field {
    /// CloudFormation's spelling. Its specification says what an update does.
    pub const fn cfn(self, path: &'static str) -> Self {
        self.spelt(Format::CloudFormation, path, None)
    }
}
