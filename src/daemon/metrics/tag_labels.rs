//! The tags that become labels, and the bound on the series that they add.

use std::collections::{BTreeMap, HashSet};

use crate::report::Tags;

/// How many series the tags may make of one.
const MOST_COMBINATIONS: usize = 50;
/// Stands for every value of a tag that has too many.
pub const MANY: &str = "(many)";

#[derive(Clone)]
pub struct TagLabels {
    /// Tag keys by the label that carries them.
    keys: BTreeMap<String, String>,
}

impl TagLabels {
    /// Each tag becomes the label `tag_<key>`, in lower case and with `_` for what a label's name cannot hold.
    pub fn new(tags: &[String]) -> Result<Self, String> {
        let mut keys = BTreeMap::new();
        for tag in tags {
            let label = format!("tag_{}", tag.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
            if let Some(other) = keys.insert(label.clone(), tag.clone()) {
                return Err(format!("the tags {other:?} and {tag:?} would both be the label {label}; keep one"));
            }
        }
        Ok(Self { keys })
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn names(&self) -> Vec<&str> {
        self.keys.keys().map(String::as_str).collect()
    }

    /// In the order of the names, as the values are.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.values().map(String::as_str)
    }

    pub fn values<'a>(&self, tags: &Tags<'a>) -> Vec<&'a str> {
        self.keys().map(|key| tags.value(key)).collect()
    }

    /// Sorts what would be one series by the values of its tags. While they make too many series, the tag with the most
    /// values becomes [`MANY`], so that a tag such as `Name` does not take `team` with it.
    pub fn split<'a, T>(&self, items: Vec<T>, tags: impl Fn(&T) -> Tags<'a>) -> BTreeMap<Vec<&'a str>, Vec<T>> {
        let mut rows: Vec<Vec<&str>> = items.iter().map(|item| self.values(&tags(item))).collect();
        while distinct(rows.iter()) > MOST_COMBINATIONS {
            let widest = (0..self.keys.len()).max_by_key(|column| distinct(rows.iter().map(|row| row[*column])));
            let widest = widest.expect("rows that differ have a column");
            for row in &mut rows {
                row[widest] = MANY;
            }
        }
        let mut split: BTreeMap<_, Vec<T>> = BTreeMap::new();
        for (row, item) in rows.into_iter().zip(items) {
            split.entry(row).or_default().push(item);
        }
        split
    }
}

fn distinct<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> usize {
    items.collect::<HashSet<_>>().len()
}
