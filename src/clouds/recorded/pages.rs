//! Whether the recorded pages of a listing are all there.

use std::collections::{BTreeMap, HashSet};

use crate::document::Node;
use crate::model::Str;

/// What one answer says of the listing that it is a page of.
#[derive(Clone, Default)]
pub struct Page {
    /// The resource that it lists for, where each has a listing of its own.
    about: Option<Str>,
    /// It names a next page.
    has_more: bool,
    /// How many entries the listing has in all, where the answer says.
    total: usize,
    /// Of its entries, if there is a total to hold them to.
    ids: Vec<String>,
}

impl Page {
    /// An answer that needs no other page.
    pub fn only(_body: &Node, _entries: &[Node]) -> Self {
        Self::default()
    }

    /// A page that is the last unless it has a token for the next.
    pub fn by_token(body: &Node, _entries: &[Node]) -> Self {
        let has_more = body["NextToken"].word().is_some() || body["NextMarker"].word().is_some();
        Self { has_more, ..Self::default() }
    }

    /// A page that can also give the listing's `TotalCount`. Each entry's id is under `id_key`.
    pub fn counted(body: &Node, entries: &[Node], id_key: &str) -> Self {
        let total = body["TotalCount"].text().and_then(|total| total.parse().ok()).unwrap_or(0);
        let id = |entry: &Node| entry[id_key].text().map_or_else(|| format!("{entry:?}"), str::to_owned);
        Self { total, ids: entries.iter().map(id).collect(), ..Self::by_token(body, entries) }
    }

    /// For a call that has a listing for each resource that it is asked about.
    pub fn about(self, resource: Option<Str>) -> Self {
        Self { about: resource, ..self }
    }
}

/// How these pages of one call in one scope fall short, if they do.
pub fn shortfall(pages: &[&Page]) -> Option<String> {
    let mut listings: BTreeMap<&Option<Str>, Vec<&Page>> = BTreeMap::new();
    for page in pages {
        listings.entry(&page.about).or_default().push(page);
    }
    // A last page that is empty does not say what it is about, so it can end any one listing.
    let mut spare_ends = pages.iter().filter(|page| page.about.is_none() && !page.has_more).count();
    for (about, listing) in listings {
        let total = listing.iter().map(|page| page.total).max().unwrap_or(0);
        let recorded: HashSet<&String> = listing.iter().flat_map(|page| &page.ids).collect();
        if recorded.len() < total {
            return Some(format!("has {} of the {total} items of its TotalCount", recorded.len()));
        }
        let could_end_it = if about.is_some() { &listing[..] } else { pages };
        if could_end_it.iter().all(|page| page.has_more) {
            if spare_ends == 0 {
                return Some("stops at a NextToken".into());
            }
            spare_ends -= 1;
        }
    }
    None
}
