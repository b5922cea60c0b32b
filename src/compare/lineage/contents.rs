//! Finds the version of a template that has a declaration's content, without trying every version.

use std::collections::{HashMap, HashSet};

use super::templates::{has_content, is_data};
use crate::model::{Declaration, Estate, Fields, Path, Str};

/// A field, and one of the keys of its value. Values that have no keys are under `None`.
type Mark<'a> = (&'a Path, Option<Str>);

/// One template's versions, and which of them declarations of their own stand for.
pub struct Versions<'a> {
    all: Holders<'a>,
    claimed: HashSet<u64>,
    /// Empty until the first search.
    by_mark: HashMap<Mark<'a>, Holders<'a>>,
}

/// Some of the versions, oldest first.
#[derive(Default)]
struct Holders<'a> {
    versions: Vec<(u64, &'a Fields)>,
    /// So many of the newest are known to be claimed.
    newest_claimed: usize,
}

impl<'a> Versions<'a> {
    pub fn of(template: &str, estate: &'a Estate) -> Self {
        let all = Holders { versions: estate.versions(template), newest_claimed: 0 };
        Self { all, claimed: HashSet::new(), by_mark: HashMap::new() }
    }

    pub fn latest(&self) -> Option<u64> {
        self.all.versions.last().map(|(number, _)| *number)
    }

    /// Returns whether there is such a version.
    pub fn claim(&mut self, number: u64) -> bool {
        let exists = self.all.versions.binary_search_by_key(&number, |(number, _)| *number).is_ok();
        if exists {
            self.claimed.insert(number);
        }
        exists
    }

    pub fn is_claimed(&self, number: u64) -> bool {
        self.claimed.contains(&number)
    }

    pub fn newest_unclaimed(&self) -> Option<u64> {
        self.all.versions.iter().rev().map(|(number, _)| *number).find(|number| !self.is_claimed(*number))
    }

    /// The newest version that has the declared content. One that is not claimed yet comes first.
    pub fn with_content(&mut self, declaration: &'a Declaration) -> Option<u64> {
        if self.by_mark.is_empty() {
            self.index();
        }
        let mut found = Vec::new();
        match self.rarest_marks(declaration) {
            None => found.extend(self.all.best_fit(declaration, &self.claimed)),
            Some(marks) => {
                for mark in marks {
                    let holders = self.by_mark.get_mut(&mark);
                    found.extend(holders.and_then(|holders| holders.best_fit(declaration, &self.claimed)));
                }
            }
        }
        found.into_iter().max_by_key(|number| (!self.is_claimed(*number), *number))
    }

    fn index(&mut self) {
        for &(number, data) in &self.all.versions {
            for entry in data.entries().iter().filter(|entry| is_data(entry)) {
                let keys = entry.value.keys(entry.path.field.kind);
                let keys = if keys.is_empty() { vec![None] } else { keys.into_iter().map(Some).collect() };
                for key in keys {
                    self.by_mark.entry((&entry.path, key)).or_default().versions.push((number, data));
                }
            }
        }
    }

    /// Those of the declared value that the fewest versions may have. A version with the content has one of them.
    fn rarest_marks(&self, declaration: &'a Declaration) -> Option<Vec<Mark<'a>>> {
        let mut of_each_value = Vec::new();
        for entry in declaration.fields.entries().iter().filter(|entry| is_data(entry)) {
            let keys = entry.value.keys(entry.path.field.kind);
            if !keys.is_empty() {
                let keys = keys.into_iter().map(Some).chain([None]);
                of_each_value.push(Vec::from_iter(keys.map(|key| (&entry.path, key))));
            }
        }
        let holder_count = |mark: &Mark<'a>| self.by_mark.get(mark).map_or(0, |holders| holders.versions.len());
        of_each_value.into_iter().min_by_key(|marks| marks.iter().map(holder_count).sum::<usize>())
    }
}

impl Holders<'_> {
    fn best_fit(&mut self, declaration: &Declaration, claimed: &HashSet<u64>) -> Option<u64> {
        let newest_first = self.versions.iter().rev();
        let unknown = newest_first.clone().skip(self.newest_claimed);
        self.newest_claimed += unknown.take_while(|(number, _)| claimed.contains(number)).count();

        let unclaimed = newest_first.clone().skip(self.newest_claimed).filter(|(number, _)| !claimed.contains(number));
        let taken = newest_first.filter(|(number, _)| claimed.contains(number));
        unclaimed.chain(taken).find(|(_, data)| has_content(declaration, data)).map(|(number, _)| *number)
    }
}
