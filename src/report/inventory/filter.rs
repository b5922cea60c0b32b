//! The filters that only an inventory has.

use super::InstanceRow;
use crate::model::{Glob, MaxAge, Time};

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
    pub fn check(&self) -> Result<(), String> {
        match self.template.as_deref().and_then(|template| template.split_once(':')) {
            Some((_, version)) if version != "*" && version.parse::<u64>().is_err() => {
                Err("template takes a version's number, as in web:4".into())
            }
            _ => Ok(()),
        }
    }

    /// Leaves the age aside, which can be unknown.
    pub(super) fn admits(&self, row: &InstanceRow) -> bool {
        matches(self.image.as_deref(), [row.image.id, row.image.name])
            && matches(self.instance_type.as_deref(), [row.instance_type])
            && self.admits_template(row)
    }

    pub fn admits_age(&self, row: &InstanceRow, at: Time) -> bool {
        let Some(limit) = self.older_than else { return true };
        row.image.created_at.is_some_and(|created_at| limit.is_exceeded(created_at, at))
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
