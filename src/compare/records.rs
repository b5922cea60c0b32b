//! Matches lists of records that have no key, such as a fleet's overrides and an instance's data disks.

use super::{Likeness, Target, likeness};
use crate::model::{Column, Fields, Str, Value};

/// Where a record has this field, its value says which live record is meant, as a disk's device does.
pub const IDENTIFIES_RECORD: Column = Column("identifies its record");

/// An expected record, and the live one that stands for it.
pub struct Pair<'r> {
    /// What reports call it: its identifying value, or else its position.
    pub key: Str,
    pub expected: &'r Fields,
    pub live: Option<&'r Fields>,
}

/// Each expected record must fit the live one at its position.
pub fn in_order(target: &Target, expected: &[Fields], live: &[Fields]) -> Likeness {
    if expected.len() != live.len() {
        return Likeness::Different;
    }
    all(expected.iter().zip(live).map(|(expected, live)| fit(target, expected, live)))
}

/// Each expected record must fit a live one of its own, and none may be left over.
pub fn in_any_order(target: &Target, expected: &[Fields], live: &[Fields]) -> Likeness {
    if expected.len() != live.len() {
        return Likeness::Different;
    }
    let matching = Matching::largest(expected, live, |expected, live| fit(target, expected, live));
    all(matching.taken_by.iter().enumerate().map(|(live, taker)| match taker {
        Some(expected) => matching.fits[*expected][live].clone(),
        None => Likeness::Different,
    }))
}

/// Gives each expected record the live one with its identity, else one that fits it, else the one that differs least.
pub fn pairs<'r>(target: &Target, expected: &'r [Fields], live: &'r [Fields]) -> Vec<Pair<'r>> {
    let can_pair = |one: &Fields, other: &Fields| match (identity(one), identity(other)) {
        (Some(wanted), found) => found == Some(wanted),
        (None, Some(found)) => expected.iter().all(|rival| identity(rival) != Some(found)),
        (None, None) => true,
    };
    let fits = |one: &Fields, other: &Fields| {
        if can_pair(one, other) { fit(target, one, other) } else { Likeness::Different }
    };
    let mut taken_by = Matching::largest(expected, live, fits).taken_by;
    let mut pairs = Vec::new();
    for (position, record) in expected.iter().enumerate() {
        let mut partner = taken_by.iter().position(|taker| *taker == Some(position));
        if partner.is_none() {
            let free = (0..live.len()).filter(|other| taken_by[*other].is_none() && can_pair(record, &live[*other]));
            partner = free.min_by_key(|other| count_differences(record, &live[*other]));
        }
        if let Some(partner) = partner {
            taken_by[partner] = Some(position);
        }
        let key = identity(record).map_or_else(|| position.to_string().into(), Str::from);
        pairs.push(Pair { key, expected: record, live: partner.map(|partner| &live[partner]) });
    }
    pairs
}

fn identity(record: &Fields) -> Option<&str> {
    record.entries().iter().find(|entry| entry.path.field.has(IDENTIFIES_RECORD))?.value.text()
}

fn count_differences(expected: &Fields, live: &Fields) -> usize {
    expected.entries().iter().filter(|entry| live.at(&entry.path) != Some(&entry.value)).count()
}

/// Only the fields that the expected record has are compared.
fn fit(target: &Target, expected: &Fields, live: &Fields) -> Likeness {
    all(expected.entries().iter().map(|entry| {
        let value = target.rules.observe_in_record(target, live, &entry.path);
        match &entry.value {
            Value::Records(records) => in_any_order(target, records, value.records()),
            expected => likeness(entry.path.field, expected, &value),
        }
    }))
}

/// Different if any part is, else unverified if any part is.
fn all(parts: impl Iterator<Item = Likeness>) -> Likeness {
    let mut whole = Likeness::Equal;
    for part in parts {
        match part {
            Likeness::Different => return Likeness::Different,
            Likeness::Unverified(_) => whole = part,
            Likeness::Equal => {}
        }
    }
    whole
}

/// A maximum matching of expected records with live ones that do not differ from them.
struct Matching {
    /// By the positions of the expected record and the live one.
    fits: Vec<Vec<Likeness>>,
    /// For each live record, the position of the expected one that it is matched with.
    taken_by: Vec<Option<usize>>,
}

impl Matching {
    fn largest(expected: &[Fields], live: &[Fields], fit: impl Fn(&Fields, &Fields) -> Likeness) -> Self {
        let fits = expected.iter().map(|one| live.iter().map(|other| fit(one, other)).collect()).collect();
        let mut matching = Self { fits, taken_by: vec![None; live.len()] };
        for position in 0..expected.len() {
            matching.place(position, &mut vec![false; live.len()]);
        }
        matching
    }

    /// Finds a live record for an expected one, moving earlier ones along if it has to.
    fn place(&mut self, expected: usize, tried: &mut [bool]) -> bool {
        for live in 0..self.taken_by.len() {
            if tried[live] || self.fits[expected][live] == Likeness::Different {
                continue;
            }
            tried[live] = true;
            if self.taken_by[live].is_none_or(|rival| self.place(rival, tried)) {
                self.taken_by[live] = Some(expected);
                return true;
            }
        }
        false
    }
}
