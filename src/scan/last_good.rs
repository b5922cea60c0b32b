//! While a source or a stack cannot be read whole, what it declared before stands in for what cannot be seen.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use crate::compare::Claim;
use crate::formats::Loaded;
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{Declaration, Estate, Format, Identity, OwnerKind, Problem, ResourceKind};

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
    Position { source: &at.source, file: &at.file, address: &at.address }
}

fn is_crossplane(declaration: &Declaration) -> bool {
    matches!(declaration.at.format, Format::Crossplane | Format::Upjet)
}

fn has_id(declaration: &Declaration) -> bool {
    matches!(declaration.identity, Identity::Id(_) | Identity::Version { number: Some(_), .. })
}

/// Tells whether a stored declaration and a fresh one are one.
struct Twins<'a> {
    stored: HashSet<Position<'a>>,
}

impl Twins<'_> {
    /// They are in the same place, or the fresh one is new there and means the same resource: it has moved, or is the
    /// cluster's copy.
    fn are(&self, old: &Declaration, new: &Declaration) -> bool {
        if old.at.format != new.at.format {
            return false;
        }
        let names_a_resource = !matches!(old.identity, Identity::None(_) | Identity::Unseen(_));
        let may_move = old.at.source == new.at.source || is_crossplane(old);
        position(old) == position(new)
            || (names_a_resource && may_move && old.identity == new.identity && !self.stored.contains(&position(new)))
    }
}

/// Declarations by their position, and by their address with what they mean.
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

    /// Those that could be twins of `one`.
    fn candidates(&self, one: &'a Declaration) -> impl Iterator<Item = &'a Declaration> {
        let of_resource = resource_name(one).and_then(|name| self.by_resource.get(&(one.at.address.as_str(), name)));
        self.by_position.get(&position(one)).into_iter().chain(of_resource).flatten().copied()
    }
}

/// The id or name by which it means a resource.
fn resource_name(declaration: &Declaration) -> Option<&str> {
    match &declaration.identity {
        Identity::Id(name) | Identity::NameTag(name) | Identity::Name { name, .. } => Some(name),
        Identity::Version { template, .. } => Some(template),
        Identity::Unseen(_) | Identity::None(_) => None,
    }
}

/// It keeps its findings, and raises nothing.
fn held(claim: &Claim, reason: &str) -> Claim {
    let mut claim = claim.clone();
    Arc::make_mut(&mut claim.declaration).policy.busy = Some(reason.into());
    claim
}

/// Puts the `stored` claims that may still be declared in place of their fresh twins. `stacks_unread` is why some
/// stack could not be read. Returns a warning for each file that is stood in for.
pub fn restore(
    claims: &mut Vec<Claim>,
    stored: &[Claim],
    loaded: &Loaded,
    stacks_unread: Option<&Arc<str>>,
    estate: &Estate,
) -> Vec<Problem> {
    let is_blind = loaded.is_blind();
    if stored.is_empty() || (!is_blind && stacks_unread.is_none()) {
        return Vec::new();
    }
    let twins = Twins { stored: stored.iter().map(|claim| position(&claim.declaration)).collect() };
    let fresh = Index::of(claims.iter().map(|claim| &claim.declaration).chain(&loaded.declarations));
    let mut standing = Vec::new();
    let mut files = BTreeSet::new();
    for claim in stored.iter().filter(|claim| claim.sure || claim.found) {
        let old = &*claim.declaration;
        let spots = loaded.blind_spots.get(&old.at.source);
        if spots.is_some_and(|spots| spots.hides(&old.at.file)) {
            files.insert(&old.at.file);
            standing.push(claim.clone());
            continue;
        }
        let successors = Vec::from_iter(fresh.candidates(old).filter(|new| twins.are(old, new)));
        if successors.iter().any(|new| has_id(new)) {
            continue;
        }
        let is_of_a_stack = old.owner.kind == OwnerKind::Stack || old.at.format == Format::CloudFormation;
        if is_of_a_stack && let Some(reason) = stacks_unread {
            // Its parameters may have changed since.
            standing.push(held(claim, reason));
        } else if !successors.is_empty() {
            if is_blind && is_crossplane(old) && has_id(old) {
                // Its id came from a cluster's copy, in a source that cannot be read now.
                standing.push(claim.clone());
            }
        } else if let Some(spots) = spots {
            // People move manifests and templates between files, but only Terraform writes to a state.
            let is_final = old.at.format == Format::Terraform && spots.lists(&old.at.file);
            if spots.broken && !is_final && !is_retired(old, estate) {
                standing.push(held(claim, MAY_HAVE_MOVED));
            }
        }
    }
    if !standing.is_empty() {
        let stand_ins = Index::of(standing.iter().map(|claim| &claim.declaration));
        let is_replaced = |claim: &&Claim| {
            let new = &*claim.declaration;
            stand_ins.candidates(new).any(|old| twins.are(old, new))
        };
        let mut kept = Vec::from_iter(claims.iter().filter(|claim| !is_replaced(claim)).cloned());
        kept.extend(standing.iter().cloned());
        // Declarations of one address and one resource are told apart by their order, which is that of their files.
        kept.sort_by(|a, b| order(a).cmp(&order(b)));
        *claims = kept;
    }
    files.into_iter().take(10).map(|file| Problem::at(file, 0, STANDS)).collect()
}

fn order(claim: &Claim) -> (&Path, u32) {
    (Path::new(&*claim.declaration.at.file), claim.declaration.at.line)
}

/// Whether its resource is seen to be gone.
fn is_retired(declaration: &Declaration, estate: &Estate) -> bool {
    let Some(id) = declaration.identity.id() else { return false };
    match estate.get(declaration.kind, id) {
        Some(live) => matches!(live.text(instance::STATE), Some("terminated" | "shutting-down")),
        None => estate.unlisted(declaration.kind).is_none(),
    }
}

/// For a scan of the regions that the declarations name. While a source is broken there may be more of those, so a
/// declaration that names none, and was never judged here, may be in another.
pub fn hold_those_of_no_region(claims: &mut [Claim], stored: &[Claim], loaded: &Loaded, estate: &Estate) {
    if !loaded.is_blind() || estate.recorded {
        return;
    }
    let judged = stored.iter().map(|claim| &*claim.declaration).filter(|old| old.policy.busy.is_none());
    let judged: HashSet<_> = judged.map(position).collect();
    let ids = ResourceKind::ALL.iter().flat_map(|kind| estate.all(*kind).keys()).map(|id| id.as_str());
    let tags = estate.all(ResourceKind::Instance).values().filter_map(|live| live.keyed_text(instance::TAGS, "Name"));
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
