//! What changed between two versions, by template path, and whether the effective rule got stricter.

mod change;
mod walk;

use std::collections::BTreeSet;
use std::fmt;

use rayon::prelude::*;
use serde::Serialize;

use super::{Family, ResourceType, Spec};
use crate::model::{Str, words};
pub use change::PropertyChange;
use walk::{DEEPEST, MOST_CHANGES, MOST_PATHS, MOST_PATHS_IN_ALL, Sides, Totals};

words! {
    Mark {
        Added = "added",
        Modified = "modified",
        Removed = "removed",
    }
}

#[derive(Serialize)]
pub struct Diff {
    pub family: Family,
    pub from: String,
    pub to: String,
    /// When `to` was issued.
    pub date: Option<String>,
    pub types: Vec<TypeDiff>,
}

#[derive(Serialize)]
pub struct TypeDiff {
    pub name: Str,
    pub change: Mark,
    pub breaking: bool,
    pub docs: Option<String>,
    /// Empty for a type that was added or removed whole.
    pub changes: Vec<PropertyChange>,
    pub attributes: Vec<PropertyChange>,
}

#[derive(Clone, Debug)]
pub enum DiffError {
    TwoFamilies { old: String, old_family: Family, new: String, new_family: Family },
    TypeTooLarge(Str),
    DiffTooLarge,
}

impl fmt::Display for DiffError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TwoFamilies { old, old_family, new, new_family } => write!(
                formatter,
                "{old} is a {old_family} specification and {new} a {new_family} one; give two versions of one family"
            ),
            Self::TypeTooLarge(name) => {
                write!(formatter, "{name} has more than {MOST_PATHS} paths, or is nested more than {DEEPEST} deep")
            }
            Self::DiffTooLarge => write!(
                formatter,
                "the diff has more than {MOST_CHANGES} changes, or more than {MOST_PATHS_IN_ALL} paths"
            ),
        }
    }
}

impl std::error::Error for DiffError {}

/// Compares every type, or `only` those.
pub fn diff(old: &Spec, new: &Spec, only: Option<&BTreeSet<&Str>>) -> Result<Diff, DiffError> {
    if old.family != new.family {
        return Err(DiffError::TwoFamilies {
            old: old.version.clone(),
            old_family: old.family,
            new: new.version.clone(),
            new_family: new.family,
        });
    }
    let names: BTreeSet<&Str> = only.cloned().unwrap_or_else(|| old.types.keys().chain(new.types.keys()).collect());
    let totals = Totals::default();
    let types = Vec::from_iter(names)
        .into_par_iter()
        .map(|name| diff_within(&totals, old.family, name, old.types.get(name), new.types.get(name)))
        .filter_map(Result::transpose)
        .collect::<Result<_, _>>()?;
    Ok(Diff { family: old.family, from: old.version.clone(), to: new.version.clone(), date: new.date.clone(), types })
}

/// `None` if nothing changed.
pub fn diff_type(
    family: Family,
    name: &str,
    old: Option<&ResourceType>,
    new: Option<&ResourceType>,
) -> Result<Option<TypeDiff>, DiffError> {
    diff_within(&Totals::default(), family, name, old, new)
}

/// As [`diff_type`], sharing the limits of a whole diff.
fn diff_within(
    totals: &Totals,
    family: Family,
    name: &str,
    old: Option<&ResourceType>,
    new: Option<&ResourceType>,
) -> Result<Option<TypeDiff>, DiffError> {
    let marked = |change, resource: &ResourceType| TypeDiff {
        name: name.into(),
        change,
        breaking: change == Mark::Removed,
        docs: resource.docs.clone(),
        changes: Vec::new(),
        attributes: Vec::new(),
    };
    let types = match (old, new) {
        (Some(old), Some(new)) => Sides { old, new },
        (None, Some(new)) => return Ok(Some(marked(Mark::Added, new))),
        (Some(old), None) => return Ok(Some(marked(Mark::Removed, old))),
        (None, None) => return Ok(None),
    };
    let changes = walk::property_changes(family, name, types, totals)?;
    let attributes = attribute_changes(family, types);
    if changes.is_empty() && attributes.is_empty() {
        return Ok(None);
    }
    let breaking = changes.iter().chain(&attributes).any(|change| change.breaking);
    Ok(Some(TypeDiff { breaking, changes, attributes, ..marked(Mark::Modified, types.new) }))
}

fn attribute_changes(family: Family, types: Sides<&ResourceType>) -> Vec<PropertyChange> {
    let names: BTreeSet<&Str> = types.old.attributes.keys().chain(types.new.attributes.keys()).collect();
    let mut changes = Vec::new();
    for name in names {
        match (types.old.attributes.get(name), types.new.attributes.get(name)) {
            (Some(old), Some(new)) if !old.has_name_of(new) => changes.push(PropertyChange {
                kind: Some([old.to_string(), new.to_string()]),
                // Whatever reads an attribute expects the old type, so here it is a wider type that breaks.
                breaking: !old.accepts(new, family),
                ..PropertyChange::new(name, Mark::Modified, new)
            }),
            (Some(old), None) => {
                changes.push(PropertyChange { breaking: true, ..PropertyChange::new(name, Mark::Removed, old) });
            }
            (None, Some(new)) => changes.push(PropertyChange::new(name, Mark::Added, new)),
            (Some(_), Some(_)) | (None, None) => {}
        }
    }
    changes
}
