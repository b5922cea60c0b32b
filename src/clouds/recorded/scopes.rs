//! Works out which scopes the recordings are of, and which answer belongs to which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::file::{PlacedItem, RecordedAnswer};
use super::{PageInFile, ScopeAnswers, folder_of};
use crate::clouds::Item;
use crate::model::{Place, Problem, Provider, Purpose, ResourceKind, Scope, Str};

/// Gives each of one cloud's answers to its scope.
pub fn divide(
    provider: Provider,
    answers: Vec<RecordedAnswer>,
    declared: &BTreeSet<Place>,
    errors: &mut Vec<Problem>,
) -> Vec<ScopeAnswers> {
    let mut places = named_places(&answers);
    if places.is_empty() {
        places.push(only_place(provider, &answers, declared, errors));
    }
    let without_instances = places_without_instances(provider, &answers, &places);
    places.extend(BTreeSet::from_iter(without_instances.values().cloned()));
    let mut locator = Locator::new(&places, &answers);
    for (folder, place) in without_instances {
        let scopes = locator.candidates(&place, None);
        locator.by_folder.entry(folder).or_default().extend(scopes);
    }
    let mut scopes: Vec<ScopeAnswers> = places.into_iter().map(ScopeAnswers::new).collect();
    for answer in answers {
        distribute(answer, &locator, &mut scopes, errors);
    }
    scopes
}

/// Whether it tells one scope from another.
fn is_whole(place: &Place) -> bool {
    place.region.is_some() && (place.account.is_some() || !place.provider.cloud().answers_name_account())
}

/// The scopes that the recorded resources and stacks name in full.
fn named_places(answers: &[RecordedAnswer]) -> Vec<Place> {
    let mut places = BTreeSet::new();
    for PlacedItem { place, item } in answers.iter().flat_map(|answer| &answer.items) {
        if is_whole(place) && matches!(item, Item::Resource { .. } | Item::Stack(_)) {
            places.insert(place);
        }
    }
    places.into_iter().cloned().collect()
}

/// Volumes name no account, so a region that has them and no instances is among no `named` places. It is the scope of
/// a folder that has an empty listing of instances and hints at that region alone, if there is only one account.
fn places_without_instances(
    provider: Provider,
    answers: &[RecordedAnswer],
    named: &[Place],
) -> BTreeMap<PathBuf, Place> {
    let mut places = BTreeMap::new();
    let account = &named[0].account;
    if named.iter().any(|place| place.account != *account) {
        return places;
    }
    let mut by_folder: BTreeMap<&Path, Vec<&RecordedAnswer>> = BTreeMap::new();
    for answer in answers {
        by_folder.entry(folder_of(&answer.file)).or_default().push(answer);
    }
    let listing = ResourceKind::Instance.listing(provider);
    for (folder, answers) in by_folder {
        let has_empty_listing = answers.iter().any(|answer| Some(answer.call) == listing && answer.items.is_empty());
        let items = answers.iter().flat_map(|answer| &answer.items);
        let regions: BTreeSet<&Str> = items.filter_map(|placed| placed.place.region.as_ref()).collect();
        if has_empty_listing && let [region] = Vec::from_iter(regions)[..] {
            let place = Place { provider, account: account.clone(), region: Some(region.clone()) };
            if !named.contains(&place) {
                places.insert(folder.to_owned(), place);
            }
        }
    }
    places
}

/// Where nothing names a scope in full, the recordings are of one: whichever they, or else the declarations, hint at.
fn only_place(
    provider: Provider,
    answers: &[RecordedAnswer],
    declared: &BTreeSet<Place>,
    errors: &mut Vec<Problem>,
) -> Place {
    let mut only = |what: &str, part: fn(&Place) -> Option<Str>| {
        let recorded = answers.iter().flat_map(|answer| &answer.items);
        let mut names: BTreeSet<Str> = recorded.filter_map(|placed| part(&placed.place)).collect();
        if names.is_empty() {
            names = declared.iter().filter(|place| place.provider == provider).filter_map(part).collect();
        }
        if names.len() > 1 {
            let all = Vec::from_iter(names.iter().map(Str::as_str)).join(", ");
            errors.push(Problem::new(format!(
                "the recordings do not say which {what} they are of ({all}); \
                 add a recording of describe-instances, or give --region"
            )));
        }
        names.pop_first()
    };
    let account = only("account", |place| place.account.clone());
    let region = only("region", |place| place.region.clone());
    Place { provider, account, region }
}

/// Finds the scopes that an item can be of. A scope is known by its position in `scopes`.
struct Locator {
    scopes: Vec<Scope>,
    /// The scopes that the files in each folder name in full.
    by_folder: BTreeMap<PathBuf, BTreeSet<usize>>,
}

impl Locator {
    fn new(places: &[Place], answers: &[RecordedAnswer]) -> Self {
        let mut locator = Self { scopes: places.iter().map(Place::scope).collect(), by_folder: BTreeMap::new() };
        for answer in answers {
            let hints: BTreeSet<&Place> = answer.items.iter().map(|placed| &placed.place).collect();
            for hint in hints.into_iter().filter(|hint| is_whole(hint)) {
                for scope in locator.candidates(hint, None) {
                    locator.by_folder.entry(folder_of(&answer.file).to_owned()).or_default().insert(scope);
                }
            }
        }
        locator
    }

    /// The scopes that are named in this folder, or else in the nearest one above it that names any.
    fn near(&self, folder: &Path) -> Option<&BTreeSet<usize>> {
        folder.ancestors().find_map(|folder| self.by_folder.get(folder))
    }

    /// The scopes that `hint` admits, among those that are `near` if any are.
    fn candidates(&self, hint: &Place, near: Option<&BTreeSet<usize>>) -> Vec<usize> {
        let fits = |index: &usize| hint.admits(&self.scopes[*index]) && near.is_none_or(|near| near.contains(index));
        (0..self.scopes.len()).filter(fits).collect()
    }

    fn is_of_other_region(&self, hint: &Place) -> bool {
        hint.region.is_some() && self.candidates(hint, None).is_empty()
    }
}

/// Gives each of an answer's items to its scope, and its page to each scope that it says something of.
fn distribute(answer: RecordedAnswer, locator: &Locator, scopes: &mut [ScopeAnswers], errors: &mut Vec<Problem>) {
    let RecordedAnswer { file, provider, call, items, page } = answer;
    let near = locator.near(folder_of(&file));
    if near.is_none()
        && matches!(call.purpose, Purpose::Parts | Purpose::ListingOnDemand)
        && items.iter().any(|placed| locator.is_of_other_region(&placed.place))
    {
        let message = "is of a region whose instances were not recorded; record them in the same folder";
        errors.push(Problem::at(&file, 0, message));
        return;
    }
    let mut reached = BTreeSet::new();
    if items.is_empty()
        && let [only] = locator.candidates(&Place::region(provider, None), near)[..]
    {
        reached.insert(only);
    }
    for PlacedItem { place, item } in items {
        let candidates = if scopes.len() == 1 { vec![0] } else { locator.candidates(&place, near) };
        if candidates.len() > 1 && call.purpose != Purpose::Parts && !is_harmless_elsewhere(&item) {
            let message = "does not say which account and region it is of; \
                           keep each scope's recordings in a folder of their own";
            errors.push(Problem::at(&file, 0, message));
            break;
        }
        let copies = std::iter::repeat_n(item, candidates.len());
        for (index, item) in candidates.into_iter().zip(copies) {
            reached.insert(index);
            scopes[index].items.push(item);
        }
    }
    for index in reached {
        scopes[index].pages.entry(call).or_default().push(PageInFile { file: file.clone(), page: page.clone() });
    }
}

/// These are found by an id, so they do nothing in a scope that is not theirs.
fn is_harmless_elsewhere(item: &Item) -> bool {
    matches!(
        item,
        Item::Part { .. }
            | Item::Detail { .. }
            | Item::Image(_)
            | Item::Existing { .. }
            | Item::Scheduled { .. }
            | Item::NodeClaim(_)
            | Item::Nothing
    )
}
