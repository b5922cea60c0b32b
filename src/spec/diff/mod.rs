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
    /// The other changes have been left out.
    #[serde(skip)]
    pub is_only_breaking: bool,
}

impl Diff {
    pub fn keep_only_breaking(&mut self) {
        self.is_only_breaking = true;
        self.types.retain(|changed| changed.breaking);
        for changed in &mut self.types {
            changed.changes.retain(|change| change.breaking);
            changed.attributes.retain(|change| change.breaking);
        }
    }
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
    Ok(Diff {
        family: old.family,
        from: old.version.clone(),
        to: new.version.clone(),
        date: new.date.clone(),
        types,
        is_only_breaking: false,
    })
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
    let mut changes = walk::property_changes(family, name, types, totals)?;
    let mut attributes = attribute_changes(family, types);
    if family.describes_code() {
        mark_still_readable(&mut changes, &attributes);
        mark_still_readable(&mut attributes, &changes);
        for attribute in attributes.iter_mut().filter(|attribute| attribute.still_readable) {
            attribute.breaking = false;
        }
    }
    if changes.is_empty() && attributes.is_empty() {
        return Ok(None);
    }
    let breaking = changes.iter().chain(&attributes).any(|change| change.breaking);
    Ok(Some(TypeDiff { breaking, changes, attributes, ..marked(Mark::Modified, types.new) }))
}

/// Marks what was removed from a type's properties and added to its attributes, or the other way round.
fn mark_still_readable(changes: &mut [PropertyChange], others: &[PropertyChange]) {
    let without_lists = |change: &PropertyChange| change.path.replace("[]", "");
    let added: BTreeSet<String> =
        others.iter().filter(|other| other.change == Mark::Added).map(without_lists).collect();
    for change in changes.iter_mut().filter(|change| change.change == Mark::Removed) {
        change.still_readable = added.contains(&without_lists(change));
    }
}

fn attribute_changes(family: Family, types: Sides<&ResourceType>) -> Vec<PropertyChange> {
    let names: BTreeSet<&Str> = types.old.attributes.keys().chain(types.new.attributes.keys()).collect();
    let mut changes = Vec::new();
    for name in names {
        match (types.old.attributes.get(name), types.new.attributes.get(name)) {
            (Some(old), Some(new)) if !old.has_name_of(new) => {
                let mut change = PropertyChange::new(name, Mark::Modified, new);
                change.set_types(family, old, new);
                // A template that reads an attribute expects the old type, so here it is a wider type that breaks.
                change.breaking |= !family.describes_code() && !old.accepts(new, family);
                changes.push(change);
            }
            (Some(old), None) => {
                changes.push(PropertyChange { breaking: true, ..PropertyChange::new(name, Mark::Removed, old) });
            }
            (None, Some(new)) => changes.push(PropertyChange::new(name, Mark::Added, new)),
            (Some(_), Some(_)) | (None, None) => {}
        }
    }
    changes
}
