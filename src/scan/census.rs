//! Gathers what each scope saw of the roaming declarations, and decides where each is once all have been heard.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::plan::{Job, Shared};
use super::roaming::{Assignment, Index, Roamer, Sightings, Sought};
use crate::model::{Declaration, Format, Place, Removal, ResourceKind, Scope, Str, count, some_of};

/// As many as an ambiguous name in one scope lists.
const MOST_CANDIDATES: usize = 20;
const NOT_READ: &str = "a scope that it could be in was not read whole";

/// One scan's sightings, and what it was seeking.
pub struct Heard {
    pub(super) digest: blake3::Hash,
    pub(super) sightings: Sightings,
}

/// It outlives a plan, so that a scope that is slower than the schedule still counts.
#[derive(Default)]
pub struct Census {
    pub(super) shared: Option<Arc<Shared>>,
    sightings: BTreeMap<Scope, Sightings>,
    /// The scopes that have yet to be heard before the next decision.
    awaited: HashSet<Scope>,
    /// Each scope is scanned again at most once a plan.
    rescanned: HashSet<Scope>,
}

pub(super) enum Decision {
    /// A scope judges it.
    Placed,
    /// It is in no scope, or in no one scope.
    Unbound { message: String, candidates: Vec<Str> },
    /// Its findings stand as they are, for this reason.
    Undecided(String),
    /// It may be in a scope of another shard.
    BeyondShard,
}

#[derive(Default)]
pub(super) struct Decisions {
    /// Of each roamer, in order.
    pub all: Vec<Decision>,
    /// The scopes whose last scan did not know of these decisions.
    pub behind: Vec<Scope>,
    /// The scans that put the decisions into effect.
    pub jobs: Vec<Job>,
    /// The scopes that left something undecided, and have no error of their own to say so.
    pub silent: BTreeSet<Scope>,
}

/// The scopes that a place admits, as far as a decision needs them.
struct Candidates<'a> {
    number: usize,
    is_beyond_shard: bool,
    /// Those in which each kind was not listed. `None` stands for stacks.
    unread: BTreeMap<Option<ResourceKind>, Vec<&'a Scope>>,
}

/// The sightings, by roamer.
#[derive(Default)]
struct Tally<'a> {
    claimants: HashMap<Index, Vec<&'a Scope>>,
    named: HashMap<Index, Vec<(&'a Scope, &'a [Str])>>,
    templates: HashSet<(&'a str, &'a str)>,
}

impl Census {
    pub(super) fn begin(&mut self, shared: Arc<Shared>) {
        if self.shared.as_ref().is_none_or(|old| old.roaming.digest() != shared.roaming.digest()) {
            self.sightings.clear();
        }
        let is_new_round = self.awaited.is_empty();
        self.sightings.retain(|scope, _| shared.scopes.contains(scope));
        let is_awaited =
            |scope: &&Scope| is_new_round || self.awaited.contains(*scope) || !self.sightings.contains_key(*scope);
        self.awaited = shared.scopes.iter().filter(is_awaited).cloned().collect();
        self.rescanned.clear();
        self.shared = Some(shared);
    }

    /// `heard` is `None` for a scan that failed outright.
    pub fn hear(&mut self, scope: &Scope, heard: Option<Heard>) {
        let Some(shared) = self.shared.as_ref().filter(|shared| shared.scopes.contains(scope)) else { return };
        let sightings = match heard {
            Some(heard) if heard.digest == shared.roaming.digest() => heard.sightings,
            Some(_) => return,
            None => Sightings { failed: true, ..Sightings::default() },
        };
        self.sightings.insert(scope.clone(), sightings);
        self.awaited.remove(scope);
    }

    pub fn is_complete(&self) -> bool {
        self.awaited.is_empty()
    }

    pub(super) fn decide(&mut self, shared: &Arc<Shared>) -> Decisions {
        let tally = self.tally();
        let mut decisions = Decisions::default();
        let mut by_place: BTreeMap<&Place, Candidates> = BTreeMap::new();
        let mut homes: HashMap<&Scope, BTreeSet<Index>> = HashMap::new();
        let mut undecided = HashSet::new();
        for (index, Roamer { declaration, sought }) in shared.roaming.all.iter().enumerate() {
            let place = &declaration.place;
            let candidates = by_place.entry(place).or_insert_with(|| self.candidates(shared, place));
            let claimants = tally.claimants.get(&index).map_or(&[][..], Vec::as_slice);
            let is_placed = match sought {
                Sought::Stack => tally.templates.contains(&(declaration.at.source.as_str(), &*declaration.at.file)),
                _ => !claimants.is_empty(),
            };
            let unread = candidates.unread_for(declaration, sought);
            let obstacle = match (candidates.is_beyond_shard, doubt(shared, declaration), unread) {
                (true, ..) => Some(Decision::BeyondShard),
                (_, Some(reason), _) => Some(Decision::Undecided(reason)),
                (_, None, [_, ..]) => Some(Decision::Undecided(NOT_READ.into())),
                (_, None, []) => None,
            };
            let decision = match (obstacle, sought) {
                (Some(obstacle), _) => {
                    undecided.insert(index);
                    if !is_placed {
                        let silent = unread.iter().find(|scope| !self.sightings[**scope].failed);
                        decisions.silent.extend(silent.map(|scope| Scope::clone(scope)));
                    }
                    if is_placed { Decision::Placed } else { obstacle }
                }
                (None, Sought::Name(..)) => {
                    let named = tally.named.get(&index).map_or(&[][..], Vec::as_slice);
                    match (named, claimants) {
                        // Where it was is where it has gone from.
                        ([(home, _)], _) | ([], [home, ..]) => {
                            homes.entry(*home).or_default().insert(index);
                            if claimants.contains(home) {
                                Decision::Placed
                            } else {
                                Decision::Undecided(format!("it is in {home}, whose second scan has not finished"))
                            }
                        }
                        ([], []) => absent(declaration, sought, candidates.number),
                        (several, _) => ambiguous(sought, several),
                    }
                }
                (None, _) if is_placed => Decision::Placed,
                (None, _) => absent(declaration, sought, candidates.number),
            };
            decisions.all.push(decision);
        }

        for (scope, sightings) in &self.sightings {
            let is_by_name = |index: &Index| matches!(shared.roaming.all[*index].sought, Sought::Name(..));
            let claimed: BTreeSet<Index> = sightings.claimed.iter().copied().filter(is_by_name).collect();
            let mut own = homes.remove(scope).unwrap_or_default();
            own.extend(claimed.iter().filter(|index| undecided.contains(*index)));
            let has_answer = sightings.awaited.iter().any(|index| !undecided.contains(index));
            if own == claimed && !has_answer {
                continue;
            }
            decisions.behind.push(scope.clone());
            if !self.rescanned.contains(scope) {
                let undecided = sightings.named.keys().copied().filter(|index| undecided.contains(index)).collect();
                decisions.jobs.extend(shared.second_scan(scope, Assignment { own, undecided }));
            }
        }
        for job in &decisions.jobs {
            self.rescanned.insert(job.scope.clone());
            self.awaited.insert(job.scope.clone());
        }
        decisions
    }

    fn tally(&self) -> Tally<'_> {
        let mut tally = Tally::default();
        for (scope, sightings) in &self.sightings {
            for index in &sightings.claimed {
                tally.claimants.entry(*index).or_default().push(scope);
            }
            for (index, ids) in &sightings.named {
                tally.named.entry(*index).or_default().push((scope, ids));
            }
            tally.templates.extend(sightings.templates.iter().map(|(source, file)| (source.as_str(), &**file)));
        }
        tally
    }

    fn candidates(&self, shared: &Shared, place: &Place) -> Candidates<'_> {
        let mut candidates = Candidates { number: 0, is_beyond_shard: false, unread: BTreeMap::new() };
        for scope in shared.homes.scopes.iter().filter(|scope| place.admits(scope)) {
            candidates.number += 1;
            let Some((scope, sightings)) = self.sightings.get_key_value(scope) else {
                candidates.is_beyond_shard = true;
                continue;
            };
            for kind in ResourceKind::ALL.iter().filter(|kind| !sightings.listed.contains(kind)) {
                candidates.unread.entry(Some(*kind)).or_default().push(scope);
            }
            if !sightings.stacks_listed {
                candidates.unread.entry(None).or_default().push(scope);
            }
        }
        candidates
    }
}

impl<'a> Candidates<'a> {
    fn unread_for(&self, declaration: &Declaration, sought: &Sought) -> &[&'a Scope] {
        let listing = match sought {
            Sought::Id(_) => Some(declaration.kind),
            Sought::Name(kind, _) => Some(*kind),
            Sought::Stack => None,
            Sought::Nothing(_) => return &[],
        };
        self.unread.get(&listing).map_or(&[], Vec::as_slice)
    }
}

/// Why nothing new can be said of it, whatever the scopes hold.
fn doubt(shared: &Shared, declaration: &Declaration) -> Option<String> {
    let spots = &shared.loaded.blind_spots;
    let at = &declaration.at;
    // A cluster's copy, in any source, may be what gives it its id.
    let may_lack_id = matches!(at.format, Format::Crossplane | Format::Upjet) && declaration.identity.id().is_none();
    if !shared.has_every_scope {
        Some("not every scope that it could be in is known".into())
    } else if spots.get(&at.source).is_some_and(|spots| spots.hides(&at.file)) {
        Some("its file was not read whole".into())
    } else if may_lack_id && spots.values().any(|spots| spots.broken) {
        Some("a source that may give its id was not read whole".into())
    } else {
        declaration.policy.busy.clone()
    }
}

fn absent(declaration: &Declaration, sought: &Sought, scopes: usize) -> Decision {
    if declaration.policy.removal == Some(Removal::Destroy) {
        return Decision::Undecided("the plan destroys it, and it is in no scanned scope".into());
    }
    if declaration.policy.spot_request.is_some() {
        return Decision::Undecided(
            "its Spot request's instance is in no scanned scope, and may have been interrupted".into(),
        );
    }
    let noun = declaration.kind.noun();
    let scanned = count(scopes, "scanned scope");
    let cure = "or is in an account that is not scanned; giving its source an account tells which";
    let message = match sought {
        Sought::Id(id) => format!("{noun} {id} is in none of {scanned}: it was deleted, {cure}"),
        Sought::Name(ResourceKind::Instance, name) => {
            format!("no instance in {scanned} has the Name tag {name:?}: it does not exist, {cure}")
        }
        Sought::Name(_, name) => format!("launch template {name} is in none of {scanned}: it does not exist, {cure}"),
        Sought::Stack => {
            format!("its template has no stack in {scanned}; if it is deployed, name it with --stack NAME=TEMPLATE")
        }
        Sought::Nothing(reason) => format!("nothing ties it to a live {noun}: {reason}"),
    };
    Decision::Unbound { message, candidates: Vec::new() }
}

fn ambiguous(sought: &Sought, named: &[(&Scope, &[Str])]) -> Decision {
    let what = match sought {
        Sought::Name(ResourceKind::Instance, name) => format!("an instance with the Name tag {name:?}"),
        Sought::Name(_, name) => format!("a launch template named {name}"),
        _ => "it".into(),
    };
    let scopes = some_of(named.iter().map(|(scope, _)| scope), 3);
    let ids = named.iter().flat_map(|(_, ids)| ids.iter());
    Decision::Unbound {
        message: format!("each of {scopes} has {what}; give its source an account and a region"),
        candidates: ids.take(MOST_CANDIDATES).cloned().collect(),
    }
}
