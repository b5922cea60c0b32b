//! While a source or a stack cannot be read whole, what it declared before stands in for what cannot be seen.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use crate::compare::{self, Claim, Outcome};
use crate::formats::{Loaded, Medium};
use crate::kinds::template;
use crate::model::{Declaration, Estate, Identity, OwnerKind, Problem, ResourceKind, Subject};

const MOST_WARNINGS: usize = 10;
const STANDS: &str = "its last good content stands until it reads whole again; \
    to drop its declarations, delete it or leave only a comment in it";
const MAY_HAVE_MOVED: &str = "it has left its file, and may have moved into one that cannot be read";
const MAY_BE_ELSEWHERE: &str = "it names no region, and a source that cannot be read may name the one that it is in";

/// Addresses recur in states, templates and overlays, so it takes the file as well to name one declaration.
#[derive(PartialEq, Eq, Hash)]
struct Position<'a> {
    source: &'a str,
    file: &'a str,
    address: &'a str,
}

fn position(declaration: &Declaration) -> Position<'_> {
    let at = &declaration.at;
    Position { source: &at.source, file: at.read_from(), address: &at.address }
}

fn medium(declaration: &Declaration) -> Medium {
    declaration.at.format.definition().medium()
}

fn has_id(declaration: &Declaration) -> bool {
    matches!(declaration.identity, Identity::Id(_) | Identity::Version { number: Some(_), .. })
}

/// Recognises a stored declaration among the fresh ones.
struct Succession<'a> {
    stored: HashSet<Position<'a>>,
}

impl Succession<'_> {
    /// `new` succeeds `old` if it is in the same position, or is new to its position and means the same resource: it
    /// has moved, or is the cluster's copy.
    fn links(&self, old: &Declaration, new: &Declaration) -> bool {
        if old.at.format != new.at.format {
            return false;
        }
        let names_a_resource = !matches!(old.identity, Identity::None(_) | Identity::Unseen(_));
        let may_move = old.at.source == new.at.source || medium(old) == Medium::Manifest;
        position(old) == position(new)
            || (names_a_resource && may_move && old.identity == new.identity && !self.stored.contains(&position(new)))
    }
}

/// Declarations by their position, and by their address together with their resource's id or name.
#[derive(Default)]
struct Index<'a> {
    by_position: HashMap<Position<'a>, Vec<&'a Declaration>>,
    by_resource: HashMap<(&'a str, &'a str), Vec<&'a Declaration>>,
}

impl<'a> Index<'a> {
    fn of(all: impl Iterator<Item = &'a Arc<Declaration>>) -> Self {
        let mut index = Self::default();
        for one in all {
            index.by_position.entry(position(one)).or_default().push(one);
            if let Some(name) = resource_name(one) {
                index.by_resource.entry((&one.at.address, name)).or_default().push(one);
            }
        }
        index
    }

    /// The declarations that could be an earlier or a later form of `one`.
    fn candidates(&self, one: &'a Declaration) -> impl Iterator<Item = &'a Declaration> {
        let of_resource = resource_name(one).and_then(|name| self.by_resource.get(&(one.at.address.as_str(), name)));
        self.by_position.get(&position(one)).into_iter().chain(of_resource).flatten().copied()
    }
}

/// The id or name that the declaration gives its resource.
fn resource_name(declaration: &Declaration) -> Option<&str> {
    match &declaration.identity {
        Identity::Id(name) | Identity::NameTag(name) | Identity::Name { name, .. } => Some(name),
        Identity::Version { template, .. } => Some(template),
        Identity::Unseen(_) | Identity::Absent(_) | Identity::None(_) => None,
    }
}

/// The same claim, marked so that it keeps its findings and raises no new one.
fn held(claim: &Claim, reason: &str) -> Claim {
    let mut claim = claim.clone();
    Arc::make_mut(&mut claim.declaration).policy.busy = Some(reason.into());
    claim
}

fn standing(claim: &Claim) -> Claim {
    let mut claim = claim.clone();
    Arc::make_mut(&mut claim.declaration).policy.is_last_good = true;
    claim
}

/// Marks the resources and findings that are held to what a broken file last said, or to a state whose code is broken.
pub fn mark_stale(outcome: &mut Outcome, claims: &[Claim]) {
    let declarations = claims.iter().map(|claim| &*claim.declaration);
    let unread = declarations.filter(|one| one.policy.is_last_good || one.policy.lacks_its_code);
    let unread: HashSet<Position> = unread.map(position).collect();
    let is_unread = |subject: &Subject| {
        let Some(at) = &subject.declared else { return false };
        unread.contains(&Position { source: &at.source, file: at.read_from(), address: at.written_address() })
    };
    for checked in &mut outcome.resources {
        checked.stale = is_unread(&checked.subject);
    }
    for finding in outcome.findings.iter_mut().chain(&mut outcome.ignored) {
        if is_unread(&finding.subject) && !finding.kind.is_inspected() {
            finding.mark_stale();
        }
    }
}

/// What becomes of a stored claim.
enum Fate<'a> {
    /// The fresh declarations have the last word.
    Dropped,
    /// It is compared as if it had been read again.
    Stands,
    /// It is not compared, for this reason, and its findings stay as they are.
    Held(&'a str),
}

/// Puts the `stored` claims that may still be declared in place of their fresh successors. `stacks_unread` is why some
/// stack could not be read. Returns a warning for each file that is stood in for.
pub fn restore(
    claims: &mut Vec<Claim>,
    stored: &[Claim],
    loaded: &Loaded,
    stacks_unread: Option<&str>,
    estate: &Estate,
) -> Vec<Problem> {
    if stored.is_empty() || (!loaded.is_blind() && stacks_unread.is_none()) {
        return Vec::new();
    }
    let succession = Succession { stored: stored.iter().map(|claim| position(&claim.declaration)).collect() };
    let fresh = Index::of(claims.iter().map(|claim| &claim.declaration).chain(&loaded.declarations));
    let mut stand_ins = Vec::new();
    let mut unread_files = BTreeSet::new();
    for claim in stored.iter().filter(|claim| claim.sure || claim.found) {
        let old = &*claim.declaration;
        if loaded.blind_spots.get(&old.at.source).is_some_and(|source| source.hides(&old.at)) {
            unread_files.insert(old.at.read_from());
            stand_ins.push(standing(claim));
            continue;
        }
        let successors = Vec::from_iter(fresh.candidates(old).filter(|new| succession.links(old, new)));
        match fate(old, &successors, loaded, stacks_unread, estate) {
            Fate::Dropped => {}
            Fate::Stands => stand_ins.push(standing(claim)),
            Fate::Held(reason) => stand_ins.push(held(claim, reason)),
        }
    }
    if !stand_ins.is_empty() {
        replace(claims, &stand_ins, &succession);
    }
    unread_files.into_iter().take(MOST_WARNINGS).map(|file| Problem::at(file, 0, STANDS).affecting_all()).collect()
}

/// The fate of a stored declaration whose own file is not at fault.
fn fate<'a>(
    old: &Declaration,
    successors: &[&Declaration],
    loaded: &Loaded,
    stacks_unread: Option<&'a str>,
    estate: &Estate,
) -> Fate<'a> {
    if successors.iter().any(|new| has_id(new)) {
        return Fate::Dropped;
    }
    let is_of_a_stack = old.owner.kind == OwnerKind::Stack || medium(old) == Medium::StackTemplate;
    if is_of_a_stack && let Some(reason) = stacks_unread {
        // The stack's parameters may have changed since, so the stored values cannot be compared.
        return Fate::Held(reason);
    }
    if !successors.is_empty() {
        // A manifest may have had its id from a cluster's copy, in a source that cannot be read now.
        let may_have_lost_id = loaded.is_blind() && medium(old) == Medium::Manifest && has_id(old);
        return if may_have_lost_id { Fate::Stands } else { Fate::Dropped };
    }
    let Some(source) = loaded.blind_spots.get(&old.at.source) else { return Fate::Dropped };
    // People move manifests and templates between files, but only its tool writes to a state.
    let was_removed_by_tool = medium(old) == Medium::State && source.lists(old.at.read_from());
    if source.broken && !was_removed_by_tool && !is_retired(old, estate) {
        Fate::Held(MAY_HAVE_MOVED)
    } else {
        Fate::Dropped
    }
}

fn replace(claims: &mut Vec<Claim>, stand_ins: &[Claim], succession: &Succession) {
    let index = Index::of(stand_ins.iter().map(|claim| &claim.declaration));
    let is_replaced = |new: &Declaration| index.candidates(new).any(|old| succession.links(old, new));
    claims.retain(|claim| !is_replaced(&claim.declaration));
    claims.extend_from_slice(stand_ins);
    // Declarations of one address and one resource are told apart by their order, which is that of their files.
    claims.sort_by(|a, b| order(a).cmp(&order(b)));
}

fn order(claim: &Claim) -> (&Path, u32) {
    (Path::new(&*claim.declaration.at.file), claim.declaration.at.line)
}

/// Whether the declared resource is seen to be gone.
fn is_retired(declaration: &Declaration, estate: &Estate) -> bool {
    let Some(id) = declaration.identity.id() else { return false };
    match estate.get(declaration.kind, id) {
        Some(live) => compare::is_gone(live),
        None => estate.unlisted(declaration.kind).is_none(),
    }
}

/// When the declarations choose the regions, a broken source may name a region that is now not scanned. A declaration
/// that names no region may be in that one, so it is held, unless something ties it to this scope.
pub fn hold_those_of_no_region(claims: &mut [Claim], stored: &[Claim], loaded: &Loaded, estate: &Estate) {
    if !loaded.is_blind() || estate.recorded {
        return;
    }
    let judged = stored.iter().map(|claim| &*claim.declaration).filter(|old| old.policy.busy.is_none());
    let judged: HashSet<_> = judged.map(position).collect();
    let ids = ResourceKind::ALL.iter().flat_map(|kind| estate.all(*kind).keys()).map(|id| id.as_str());
    let tags = estate.all(ResourceKind::Instance).values().filter_map(|live| live.tag("Name"));
    let names = estate.all(ResourceKind::Template).values().filter_map(|live| live.text(template::NAME));
    let here: HashSet<&str> = ids.chain(tags).chain(names).collect();
    for claim in claims {
        let declaration = &*claim.declaration;
        let is_placed = declaration.place.region.is_some()
            || declaration.owner.kind == OwnerKind::Stack
            || claim.found
            || judged.contains(&position(declaration))
            || resource_name(declaration).is_some_and(|name| here.contains(name));
        if !is_placed && declaration.policy.busy.is_none() {
            *claim = held(claim, MAY_BE_ELSEWHERE);
        }
    }
}
