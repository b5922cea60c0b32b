//! The filters that only an inventory has.

use super::InstanceRow;
use crate::model::{Glob, MaxAge};

/// Every part that is given must match. In each text, `*` stands for any text.
#[derive(Clone, Default)]
pub struct InventoryFilter {
    /// An image's id or name.
    pub image: Option<String>,
    pub instance_type: Option<String>,
    /// A template's id or name, and perhaps a colon and a version's number.
    pub template: Option<String>,
    pub older_than: Option<MaxAge>,
}

impl InventoryFilter {
    /// Leaves the age aside, which can be unknown.
    pub(super) fn admits(&self, row: &InstanceRow) -> bool {
        matches(self.image.as_deref(), [row.image.id, row.image.name])
            && matches(self.instance_type.as_deref(), [row.instance_type])
            && self.admits_template(row)
    }

    fn admits_template(&self, row: &InstanceRow) -> bool {
        let Some(wanted) = self.template.as_deref() else { return true };
        let Some(template) = &row.template else { return false };
        let (name, version) = wanted.split_once(':').unwrap_or((wanted, "*"));
        matches(Some(name), [Some(template.id), template.name])
            && Glob::new(version).matches(&template.version.to_string())
    }
}

fn matches<const N: usize>(pattern: Option<&str>, texts: [Option<&str>; N]) -> bool {
    pattern.map(Glob::new).is_none_or(|glob| texts.into_iter().flatten().any(|text| glob.matches(text)))
}
