//! Decides where each sought declaration is, from what every scope's scan found.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::search::{SearchKey, Sought};
use super::{Assignment, Index, Placement, SearchResult};
use crate::formats::{Loaded, Medium};
use crate::model::{Declaration, Place, Removal, ResourceKind, Scope, Str, count, some_of};

/// As many as an ambiguous name in one scope lists.
const MOST_CANDIDATES: usize = 20;
const NOT_READ: &str = "a scope that it could be in was not read whole";
const NOT_CONFIRMED: &str = "it is in no scope's listing, and the second scan that would confirm that has not finished";

pub enum Decision {
    /// A scope judges it.
    Placed,
    /// It is in no scope, or in several.
    Unbound { message: String, candidates: Vec<Str> },
    /// Its findings stand as they are, for this reason.
    Undecided(String),
    /// Some scope that it could be in went without its kind's listing, for this reason.
    NotCompared(String),
    /// It may be in a scope of another shard.
    BeyondShard,
}

pub struct Decisions {
    /// One for each sought declaration, in order.
    pub all: Vec<Decision>,
    /// The scopes that must be scanned again, and what each is to be told.
    pub rescans: BTreeMap<Scope, Assignment>,
    /// The instances that were found nowhere, and have no finding yet.
    pub absent: BTreeSet<Index>,
    /// The scopes that lack a listing that a decision needed, and have no error of their own to say so.
    pub unreported: BTreeSet<Scope>,
}

pub struct Evidence<'a> {
    pub placement: &'a Placement,
    pub loaded: &'a Loaded,
    /// One for each scope of this shard.
    pub results: &'a BTreeMap<Scope, SearchResult>,
    /// The declarations that have an open `unbound` finding, and so were confirmed absent by an earlier scan.
    pub unbound_before: HashSet<Index>,
}

pub fn decide(evidence: &Evidence) -> Decisions {
    let mut decider = Decider { evidence, tally: Tally::of(evidence.results), pending: Pending::default() };
    let mut by_place: BTreeMap<&Place, Candidates> = BTreeMap::new();
    let mut all = Vec::new();
    for (index, sought) in evidence.placement.search.all.iter().enumerate() {
        let place = &sought.declaration.place;
        let candidates = by_place.entry(place).or_insert_with(|| Candidates::of(place, evidence));
        all.push(decider.decide(index, sought, candidates));
    }
    let rescans = decider.rescans();
    let Pending { absent, unreported, .. } = decider.pending;
    Decisions { all, rescans, absent, unreported }
}

struct Decider<'a> {
    evidence: &'a Evidence<'a>,
    tally: Tally<'a>,
    pending: Pending<'a>,
}

/// What the decisions so far leave to be done.
#[derive(Default)]
struct Pending<'a> {
    /// The declarations sought by name that each scope is to judge.
    assigned: HashMap<&'a Scope, BTreeSet<Index>>,
    /// The declarations that could not be looked for everywhere.
    blocked: HashSet<Index>,
    absent: BTreeSet<Index>,
    /// The scopes whose one listing is all that says that some instance is not there.
    to_list_again: HashSet<&'a Scope>,
    unreported: BTreeSet<Scope>,
}

impl<'a> Decider<'a> {
    fn decide(&mut self, index: Index, sought: &Sought, candidates: &Candidates<'a>) -> Decision {
        let is_judged = self.tally.is_judged(index, sought);
        if let Some(obstacle) = self.obstacle(sought, candidates) {
            self.pending.blocked.insert(index);
            if is_judged {
                return Decision::Placed;
            }
            let unread = candidates.unread_for(sought);
            if let Some(reason) = self.why_forgone(sought, unread) {
                return Decision::NotCompared(reason);
            }
            if let Some(scope) = unread.iter().find(|scope| !self.evidence.results[**scope].failed) {
                self.pending.unreported.insert(Scope::clone(scope));
            }
            return obstacle;
        }
        if sought.is_by_name() {
            self.decide_by_name(index, sought, candidates)
        } else if is_judged {
            Decision::Placed
        } else {
            self.decide_absent(index, sought, candidates)
        }
    }

    /// The decision for a declaration that could not be looked for everywhere, or is not known well enough.
    fn obstacle(&self, sought: &Sought, candidates: &Candidates) -> Option<Decision> {
        if candidates.is_beyond_shard {
            return Some(Decision::BeyondShard);
        }
        if let Some(reason) = why_undecidable(self.evidence, &sought.declaration) {
            return Some(Decision::Undecided(reason));
        }
        if !candidates.unread_for(sought).is_empty() {
            return Some(Decision::Undecided(NOT_READ.into()));
        }
        None
    }

    /// Why the scopes that lack the declaration's listing went without it. `None` if one of them failed to read it.
    fn why_forgone(&self, sought: &Sought, unread: &[&Scope]) -> Option<String> {
        if !matches!(sought.key, SearchKey::Id(_)) {
            return None;
        }
        let reasons = unread.iter().map(|scope| self.evidence.results[*scope].forgone.get(&sought.declaration.kind));
        let reasons: Vec<_> = reasons.collect::<Option<_>>()?;
        reasons.first().map(ToString::to_string)
    }

    fn decide_by_name(&mut self, index: Index, sought: &Sought, candidates: &Candidates<'a>) -> Decision {
        let matches = self.tally.matches.get(&index).map_or(&[][..], Vec::as_slice);
        let claimants = self.tally.claimants.get(&index).map_or(&[][..], Vec::as_slice);
        let scope = match (matches, claimants) {
            ([only], _) => only.scope,
            // The name is gone, and the scope that last had it is the one to report that.
            ([], [former, ..]) => *former,
            ([], []) => return self.decide_absent(index, sought, candidates),
            (several, _) => return ambiguous(&sought.key, several),
        };
        self.pending.assigned.entry(scope).or_default().insert(index);
        if claimants.contains(&scope) {
            Decision::Placed
        } else {
            Decision::Undecided(format!("it is in {scope}, whose second scan has not finished"))
        }
    }

    fn decide_absent(&mut self, index: Index, sought: &Sought, candidates: &Candidates<'a>) -> Decision {
        let policy = &sought.declaration.policy;
        if policy.removal == Some(Removal::Destroy) {
            return Decision::Undecided("the plan destroys it, and it is in no scanned scope".into());
        }
        if policy.spot_request.is_some() {
            let reason = "its Spot request's instance is in no scanned scope, and may have been interrupted";
            return Decision::Undecided(reason.into());
        }
        // A listing can overlook an instance, so one look is not enough to open a finding.
        if sought.is_instance() && !self.evidence.unbound_before.contains(&index) {
            self.pending.absent.insert(index);
            let is_first_look = |scope: &&Scope| !self.evidence.results[*scope].absent_before.contains(&index);
            let looked_once = Vec::from_iter(candidates.unconfirmed.iter().copied().filter(is_first_look));
            if !looked_once.is_empty() {
                self.pending.to_list_again.extend(looked_once);
                return Decision::Undecided(NOT_CONFIRMED.into());
            }
        }
        Decision::Unbound { message: absent_message(sought, candidates.count), candidates: Vec::new() }
    }

    /// The scopes whose last scan does not agree with the decisions, or is not enough for them.
    fn rescans(&mut self) -> BTreeMap<Scope, Assignment> {
        let search = &self.evidence.placement.search;
        let Pending { assigned, blocked, to_list_again, .. } = &mut self.pending;
        let mut rescans = BTreeMap::new();
        for (scope, result) in self.evidence.results {
            let mut claimed = result.claimed.clone();
            claimed.retain(|index| search.all[*index].is_by_name());
            let mut own = assigned.remove(scope).unwrap_or_default();
            own.extend(claimed.iter().filter(|index| blocked.contains(*index)));

            let can_judge_deferred = result.deferred.iter().any(|index| !blocked.contains(index));
            if own != claimed || can_judge_deferred || to_list_again.contains(scope) {
                let undecided = result.named.keys().copied().filter(|index| blocked.contains(index)).collect();
                rescans.insert(scope.clone(), Assignment { own, undecided });
            }
        }
        rescans
    }
}

/// The results of all scopes, by declaration.
#[derive(Default)]
struct Tally<'a> {
    claimants: HashMap<Index, Vec<&'a Scope>>,
    matches: HashMap<Index, Vec<NameMatch<'a>>>,
    /// The source and file of each template that has a stack somewhere.
    templates: HashSet<(&'a str, &'a str)>,
}

/// The resources of one scope that have a sought name.
struct NameMatch<'a> {
    scope: &'a Scope,
    ids: &'a [Str],
}

impl<'a> Tally<'a> {
    fn of(results: &'a BTreeMap<Scope, SearchResult>) -> Self {
        let mut tally = Self::default();
        for (scope, result) in results {
            for index in &result.claimed {
                tally.claimants.entry(*index).or_default().push(scope);
            }
            for (index, ids) in &result.named {
                tally.matches.entry(*index).or_default().push(NameMatch { scope, ids });
            }
            tally.templates.extend(result.templates.iter().map(|(source, file)| (source.as_str(), &**file)));
        }
        tally
    }

    fn is_judged(&self, index: Index, sought: &Sought) -> bool {
        let at = &sought.declaration.at;
        if matches!(sought.key, SearchKey::Stack) {
            self.templates.contains(&(at.source.as_str(), &*at.file))
        } else {
            self.claimants.contains_key(&index)
        }
    }
}

/// The scopes that one place admits.
#[derive(Default)]
struct Candidates<'a> {
    count: usize,
    is_beyond_shard: bool,
    /// The scopes in which each kind was not listed.
    unlisted: BTreeMap<ResourceKind, Vec<&'a Scope>>,
    stacks_unlisted: Vec<&'a Scope>,
    /// The scopes that did not ask again for the instances that their listing lacked.
    unconfirmed: Vec<&'a Scope>,
}

impl<'a> Candidates<'a> {
    fn of(place: &Place, evidence: &Evidence<'a>) -> Self {
        let mut candidates = Self::default();
        for scope in evidence.placement.map.scopes.iter().filter(|scope| place.admits(scope)) {
            candidates.count += 1;
            let Some(result) = evidence.results.get(scope) else {
                candidates.is_beyond_shard = true;
                continue;
            };
            for kind in ResourceKind::ALL.iter().filter(|kind| !result.listed.contains(kind)) {
                candidates.unlisted.entry(*kind).or_default().push(scope);
            }
            if !result.stacks_listed {
                candidates.stacks_unlisted.push(scope);
            }
            if !result.is_confirmed {
                candidates.unconfirmed.push(scope);
            }
        }
        candidates
    }

    /// The scopes that lack the listing in which the declaration is looked for.
    fn unread_for(&self, sought: &Sought) -> &[&'a Scope] {
        let kind = match &sought.key {
            SearchKey::Id(_) => sought.declaration.kind,
            SearchKey::Name(kind, _) => *kind,
            SearchKey::Stack => return &self.stacks_unlisted,
            SearchKey::Nothing(_) => return &[],
        };
        self.unlisted.get(&kind).map_or(&[], Vec::as_slice)
    }
}

/// Why nothing new can be said of a declaration, whatever the scopes hold.
fn why_undecidable(evidence: &Evidence, declaration: &Declaration) -> Option<String> {
    let loaded = evidence.loaded;
    let at = &declaration.at;
    // A cluster's copy, in any source, may be what gives a manifest its id.
    let may_lack_id = at.format.definition().medium() == Medium::Manifest && declaration.identity.id().is_none();
    if !evidence.placement.map.has_every_scope {
        Some("not every scope that it could be in is known".into())
    } else if loaded.blind_spots.get(&at.source).is_some_and(|source| source.hides(at)) {
        Some("its file was not read whole".into())
    } else if may_lack_id && loaded.is_blind() {
        Some("a source that may give its id was not read whole".into())
    } else {
        declaration.policy.busy.clone()
    }
}

fn absent_message(sought: &Sought, scope_count: usize) -> String {
    const OR_UNSCANNED: &str = "or is in an account that is not scanned; giving its source an account tells which";
    let noun = sought.declaration.kind.noun();
    let scanned = count(scope_count, "scanned scope");
    match &sought.key {
        SearchKey::Id(id) => format!("{noun} {id} is in none of {scanned}: it was deleted, {OR_UNSCANNED}"),
        SearchKey::Name(ResourceKind::Instance, name) => {
            format!("no instance in {scanned} has the Name tag {name:?}: it does not exist, {OR_UNSCANNED}")
        }
        SearchKey::Name(kind, name) => {
            format!("{} {name} is in none of {scanned}: it does not exist, {OR_UNSCANNED}", kind.noun())
        }
        SearchKey::Stack => {
            format!("its template has no stack in {scanned}; if it is deployed, name it with --stack NAME=TEMPLATE")
        }
        SearchKey::Nothing(reason) => format!("nothing ties it to a live {noun}: {reason}"),
    }
}

fn ambiguous(key: &SearchKey, matches: &[NameMatch]) -> Decision {
    let what = match key {
        SearchKey::Name(ResourceKind::Instance, name) => format!("an instance with the Name tag {name:?}"),
        SearchKey::Name(kind, name) => format!("a {} named {name}", kind.noun()),
        SearchKey::Id(_) | SearchKey::Stack | SearchKey::Nothing(_) => "it".into(),
    };
    let scopes = some_of(matches.iter().map(|found| found.scope), 3);
    let ids = matches.iter().flat_map(|found| found.ids);
    Decision::Unbound {
        message: format!("each of {scopes} has {what}; give its source an account and a region"),
        candidates: ids.take(MOST_CANDIDATES).cloned().collect(),
    }
}
