//! Whether the recorded pages of a listing are all there.

use std::collections::{BTreeMap, HashSet};

use crate::clouds::alibaba;
use crate::clouds::legacy::Call;
use crate::document::Node;
use crate::model::{Provider, Str};

/// What one answer says of the listing that it is a page of.
#[derive(Clone, Default)]
pub struct Page {
    /// The launch template or fleet that it lists for, where each has a listing of its own.
    about: Option<Str>,
    /// It names a next page.
    has_more: bool,
    /// How many items the listing has in all. Only Alibaba Cloud says.
    total: usize,
    /// Of its items, if there is a total to hold them to.
    ids: Vec<String>,
}

impl Page {
    pub fn of(provider: Provider, call: Call, body: &Node) -> Self {
        let has_token = body["NextToken"].word().is_some() || body["NextMarker"].word().is_some();
        if provider == Provider::Aws {
            let about = match call {
                Call::Versions => only_template(body["LaunchTemplateVersions"].items()),
                Call::FleetMembers => body["FleetId"].word().map(Str::from),
                _ => None,
            };
            // Refreshes come newest first, and only the newest can be under way.
            return Self { about, has_more: has_token && call != Call::Refreshes, ..Self::default() };
        }
        let Some(items) = alibaba::normalise::listed(call, body) else { return Self::default() };
        let total = body["TotalCount"].text().and_then(|total| total.parse().ok()).unwrap_or(0);
        let id_key = match call {
            Call::Volumes => "DiskId",
            Call::Interfaces => "NetworkInterfaceId",
            Call::Templates => "LaunchTemplateId",
            Call::Versions => "VersionNumber",
            Call::Stacks => "StackId",
            _ => "InstanceId",
        };
        let id = |item: &Node| item[id_key].text().map_or_else(|| format!("{item:?}"), str::to_owned);
        Self {
            about: if call == Call::Versions { only_template(items) } else { None },
            has_more: has_token,
            total,
            ids: items.iter().map(id).collect(),
        }
    }
}

fn only_template(versions: &[Node]) -> Option<Str> {
    let first = versions.first()?["LaunchTemplateId"].word()?;
    versions.iter().all(|version| version["LaunchTemplateId"].word() == Some(first)).then(|| first.into())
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
        let recorded = listing.iter().flat_map(|page| &page.ids).collect::<HashSet<_>>().len();
        if recorded < total {
            return Some(format!("has {recorded} of the {total} items of its TotalCount"));
        }
        let ending = if about.is_some() { &listing[..] } else { pages };
        if ending.iter().all(|page| page.has_more) {
            if spare_ends == 0 {
                return Some("stops at a NextToken".into());
            }
            spare_ends -= 1;
        }
    }
    None
}
