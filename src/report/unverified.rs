//! The fields that could be called neither equal nor different, gathered by the reason.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::names::title;
use crate::model::{Checked, EVERY_FIELD, Status, Subject, Unverified, count, some_of};

/// All that is unverified for one reason.
pub struct UnverifiedGroup<'a> {
    pub reason: &'a str,
    /// A field counts once for each resource.
    field_count: usize,
    pub fields: BTreeSet<&'a str>,
    pub resources: Vec<&'a Subject>,
}

/// A resource of which nothing was compared is listed under "not compared" instead.
pub fn is_listed(checked: &Checked) -> bool {
    !checked.unverified.is_empty() && checked.status != Status::NotCompared
}

/// The reason that touches the most resources comes first.
pub fn by_reason<'a>(resources: &[&'a Checked]) -> Vec<UnverifiedGroup<'a>> {
    let mut groups = BTreeMap::new();
    for checked in resources.iter().filter(|checked| is_listed(checked)) {
        for unverified in &checked.unverified {
            let reason: &str = &unverified.reason;
            let group = groups.entry(reason).or_insert_with(|| UnverifiedGroup::new(reason));
            group.add(&checked.subject, field_name(unverified));
        }
    }
    let mut groups: Vec<UnverifiedGroup> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.resources.len()));
    groups
}

/// `12 fields`.
pub fn total(groups: &[UnverifiedGroup]) -> String {
    count(groups.iter().map(|group| group.field_count).sum(), "field")
}

pub fn field_name(unverified: &Unverified) -> &str {
    if unverified.field == EVERY_FIELD { "every field" } else { &unverified.field }
}

impl<'a> UnverifiedGroup<'a> {
    fn new(reason: &'a str) -> Self {
        Self { reason, field_count: 0, fields: BTreeSet::new(), resources: Vec::new() }
    }

    /// The fields of one resource must be added one after another.
    fn add(&mut self, subject: &'a Subject, field: &'a str) {
        self.field_count += 1;
        self.fields.insert(field);
        let is_added = self.resources.last().is_some_and(|last| std::ptr::eq(*last, subject));
        if !is_added {
            self.resources.push(subject);
        }
    }

    /// `UserData of 30 resources`.
    pub fn short_subject(&self) -> String {
        self.subject(3, 2)
    }

    /// Names every field and every resource.
    pub fn full_subject(&self) -> String {
        self.subject(usize::MAX, usize::MAX)
    }

    fn subject(&self, most_fields: usize, most_resources: usize) -> String {
        let fields = some_of(&self.fields, most_fields);
        if self.resources.len() > most_resources {
            return format!("{fields} of {}", count(self.resources.len(), "resource"));
        }
        let titles: BTreeSet<String> = self.resources.iter().map(|subject| title(subject)).collect();
        format!("{fields} of {}", some_of(titles, most_resources))
    }
}
