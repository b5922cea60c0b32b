//! One type across many versions: finding it by name, and each version that changed it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Diff, DiffError, Spec, diff, sort_versions};
use crate::model::{Str, nearest};

/// What says which version is the older.
#[derive(Clone, Copy, PartialEq)]
pub enum VersionOrder {
    /// They are oldest first already, as those that the daemon has stored are.
    AsGiven,
    /// The numbers in their names, where they have any.
    ByNumber,
}

/// The type of this name, in any case; or every version of the CRDs of this kind, given as `Kind` or `Kind.group`.
pub fn find_types<'a>(wanted: &str, specs: &'a [Spec]) -> Result<BTreeSet<&'a Str>, String> {
    let all: BTreeSet<&Str> = specs.iter().flat_map(|spec| spec.types.keys()).collect();
    let is_wanted = |name: &str| spellings(name).iter().any(|spelling| spelling.eq_ignore_ascii_case(wanted));
    let found: BTreeSet<&Str> = all.iter().copied().filter(|name| is_wanted(name)).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let known: Vec<String> = all.iter().flat_map(|name| spellings(name)).collect();
    match likely_meant(wanted, &known) {
        Some(guess) => Err(format!("no version has the type {wanted}; did you mean {guess}?")),
        None => Err(format!("no version has the type {wanted}")),
    }
}

/// The ways in which a user may write a type's name. A CRD's own name is `group/version Kind`.
fn spellings(name: &str) -> Vec<String> {
    let mut spellings = Vec::new();
    if let Some((group, version_and_kind)) = name.split_once('/')
        && let Some((_, kind)) = version_and_kind.split_once(' ')
    {
        spellings.push(kind.to_owned());
        spellings.push(format!("{kind}.{group}"));
        spellings.push(format!("{kind}s.{group}"));
        spellings.push(format!("{group}/{kind}"));
    }
    spellings.push(name.to_owned());
    spellings
}

/// For `Instance`, the shortest name that ends in `::Instance`; failing that, the nearest spelling.
fn likely_meant<'a>(wanted: &str, known: &'a [String]) -> Option<&'a str> {
    let ending = format!("::{}", wanted.to_lowercase());
    let names = || known.iter().map(String::as_str);
    let by_ending = names().filter(|name| name.to_lowercase().ends_with(&ending)).min_by_key(|name| name.len());
    by_ending.or_else(|| nearest(wanted, names()))
}

/// A diff for each version that changed these types, newest first.
pub fn log(types: &BTreeSet<&Str>, specs: &[Spec], order: VersionOrder) -> Result<Vec<Diff>, DiffError> {
    // CRDs of one kind can come from several API groups, each with a history of its own.
    let mut by_group: BTreeMap<&str, BTreeSet<&Str>> = BTreeMap::new();
    for name in types {
        let group = name.split('/').next().unwrap_or(name);
        by_group.entry(group).or_default().insert(name);
    }
    let mut diffs = Vec::new();
    for types in by_group.values() {
        let mut versions = versions_that_speak_of(types, specs);
        if order == VersionOrder::ByNumber {
            sort_versions(&mut versions);
        }
        for pair in versions.windows(2).rev() {
            let diff = diff(pair[0], pair[1], Some(types))?;
            if !diff.types.is_empty() {
                diffs.push(diff);
            }
        }
    }
    Ok(diffs)
}

/// A complete specification that lacks a type says that it is gone. A folder of some types says nothing of the others.
fn versions_that_speak_of<'a>(types: &BTreeSet<&Str>, specs: &'a [Spec]) -> Vec<&'a Spec> {
    let has_one = |spec: &Spec| types.iter().any(|name| spec.types.contains_key(*name));
    let family = specs.iter().find(|spec| has_one(spec)).map(|spec| spec.family);
    specs.iter().filter(|spec| Some(spec.family) == family && types.iter().any(|name| spec.speaks_of(name))).collect()
}
