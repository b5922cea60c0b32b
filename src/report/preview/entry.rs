//! The changes of one declaration, or of one owner's members, folded into one entry and put into words.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value as Json;

use crate::model::{Change, ChangedField, Effect, HIDDEN, NOT_KNOWN, Preview, count, some_of};
use crate::report::names::{file_and_line, id_suffix, title};
use crate::report::style::plain;

const MOST_CHARACTERS_IN_A_VALUE: usize = 200;

pub struct Entry<'a> {
    /// Never empty. All have the same effect and basis.
    pub changes: Vec<&'a Change>,
}

pub struct Row<'a> {
    pub field: &'a str,
    /// `None` where there is nothing to show but that it changes.
    pub values: Option<Values>,
}

pub struct Values {
    pub from: String,
    pub to: String,
}

/// Most disruptive first.
pub fn entries(preview: &Preview) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut positions = HashMap::new();
    for change in &preview.changes {
        let subject = &change.subject;
        let declared = subject.declared.as_ref().map(|at| (&at.file, at.line, &at.address));
        let key =
            (&subject.resource.scope, subject.resource.kind, &subject.owner, declared, change.effect, &change.basis);
        let position = *positions.entry(key).or_insert(entries.len());
        match entries.get_mut(position) {
            Some(entry) => entry.changes.push(change),
            None => entries.push(Entry { changes: vec![change] }),
        }
    }
    entries
}

impl<'a> Entry<'a> {
    pub fn first(&self) -> &'a Change {
        self.changes[0]
    }

    pub fn effect(&self) -> Effect {
        self.first().effect
    }

    pub fn has_members(&self) -> bool {
        self.first().subject.declared.is_none() || self.changes.len() > 1
    }

    /// The declaration, or the owner of the members.
    pub fn name(&self) -> String {
        let subject = &self.first().subject;
        match (&subject.declared, &subject.owner) {
            (None, Some(owner)) => owner.name.to_string(),
            _ => title(subject),
        }
    }

    /// What follows the name.
    pub fn about(&self) -> String {
        let subject = &self.first().subject;
        if self.has_members() {
            format!(": {}", count(self.changes.len(), subject.resource.kind.noun()))
        } else {
            id_suffix(subject)
        }
    }

    /// Its kind, where it is declared and where it runs.
    pub fn context(&self) -> String {
        let change = self.first();
        let resource = &change.subject.resource;
        let mut parts = Vec::new();
        match (&change.subject.declared, &change.caused_by) {
            (Some(at), _) => parts.extend([resource.kind.noun().to_owned(), file_and_line(at)]),
            (None, Some(at)) => parts.push(format!("through {} at {}", at.address, file_and_line(at))),
            (None, None) => {}
        }
        let place = resource.scope.place();
        let known = Vec::from_iter([place.account, place.region].into_iter().flatten());
        if !known.is_empty() {
            parts.push(known.join(" "));
        }
        parts.join(" · ")
    }

    /// One for each field. Members can come from several values.
    pub fn rows(&self) -> Vec<Row<'a>> {
        let mut by_field: BTreeMap<&str, Vec<&ChangedField>> = BTreeMap::new();
        for field in self.changes.iter().flat_map(|change| &change.fields) {
            by_field.entry(&field.field).or_default().push(field);
        }
        let row = |(field, all): (&'a str, Vec<&ChangedField>)| {
            let is_told = |value: &Json| value != HIDDEN && value != NOT_KNOWN;
            let is_shown = all.iter().any(|one| is_told(&one.from) || is_told(&one.to));
            let from = distinct(all.iter().map(|one| &one.from));
            let to = distinct(all.iter().map(|one| &one.to));
            Row { field, values: is_shown.then_some(Values { from, to }) }
        };
        by_field.into_iter().map(row).collect()
    }

    pub fn ids(&self, most: usize) -> String {
        some_of(self.changes.iter().filter_map(|change| change.subject.resource.id.as_ref()), most)
    }

    /// For several instances, volumes and addresses are only counted.
    pub fn losses(&self) -> Option<String> {
        let all: Vec<&str> = self.changes.iter().flat_map(|change| &change.loses).map(|lost| lost.as_str()).collect();
        if all.is_empty() {
            return None;
        }
        if self.changes.len() == 1 {
            return Some(all.join(", "));
        }
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for lost in all {
            let sort = if lost.parse::<std::net::IpAddr>().is_ok() {
                "private address"
            } else if lost.contains(' ') {
                lost
            } else {
                "volume"
            };
            *counts.entry(sort).or_default() += 1;
        }
        let counted = |(sort, number): (&str, usize)| match number {
            2.. if sort.ends_with('s') => format!("{number} {sort}es"),
            _ => count(number, sort),
        };
        Some(Vec::from_iter(counts.into_iter().rev().map(counted)).join(", "))
    }

    /// Said only where no warning says more.
    pub fn drift(&self) -> Option<String> {
        match self.changes.iter().filter(|change| change.already_drifted).count() {
            0 => None,
            _ if self.changes.iter().any(|change| !change.warnings.is_empty()) => None,
            _ if self.changes.len() == 1 => Some("it has already drifted; `fleetdrift check` shows how".to_owned()),
            drifted => Some(format!("{drifted} of them had already drifted; `fleetdrift check` shows how")),
        }
    }

    pub fn warnings(&self) -> BTreeSet<&'a str> {
        self.changes.iter().flat_map(|change| &change.warnings).map(String::as_str).collect()
    }
}

fn distinct<'v>(values: impl Iterator<Item = &'v Json>) -> String {
    let all = some_of(values.map(plain).collect::<BTreeSet<String>>(), 3);
    match all.char_indices().nth(MOST_CHARACTERS_IN_A_VALUE) {
        Some((end, _)) => format!("{}…", &all[..end]),
        None => all,
    }
}
