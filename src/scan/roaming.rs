//! Declarations that could be in more than one scope, and what one scope's scan sees of them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::compare::{Claim, Verdict};
use crate::formats::stacks::Deployed;
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{
    Declaration, EVERY_FIELD, Estate, FindingKind, Identity, Need, ResourceKind, Status, Str, Unverified,
};

/// Up to this many instances, each scope asks once more for those that its listing lacks. Past it, the calls would
/// grow with scopes times declarations.
const MOST_SECOND_LOOKS: usize = 100;

/// A roamer's position in [`Roaming::all`].
pub type Index = usize;

pub struct Roamer {
    pub declaration: Arc<Declaration>,
    pub sought: Sought,
}

/// What tells its scope.
#[derive(Debug)]
pub enum Sought {
    Id(Str),
    /// An instance's `Name` tag, or a launch template's name or id.
    Name(ResourceKind, Str),
    /// Its template's stack.
    Stack,
    /// Nothing can, for this reason.
    Nothing(String),
}

impl Sought {
    pub fn of(declaration: &Declaration) -> Self {
        match &declaration.identity {
            Identity::Id(id) => Self::Id(id.clone()),
            Identity::NameTag(name) => Self::Name(ResourceKind::Instance, name.clone()),
            Identity::Name { name, .. } => Self::Name(ResourceKind::Template, name.clone()),
            Identity::Version { template, .. } => Self::Name(ResourceKind::Template, template.clone()),
            Identity::Unseen(reason) => Self::Nothing(reason.to_string()),
            Identity::None(reason) => Self::Nothing(reason.clone()),
        }
    }
}

#[derive(Default)]
pub struct Roaming {
    pub all: Vec<Roamer>,
    by_id: HashMap<Str, Vec<Index>>,
    by_name: HashMap<(ResourceKind, Str), Vec<Index>>,
    /// By source and address, of those that are sought by name.
    by_address: HashMap<(Str, Str), Vec<Index>>,
    instances: usize,
    digest: blake3::Hasher,
}

/// What one scan of one scope saw of the roamers.
#[derive(Default)]
pub struct Sightings {
    /// Those that it judged as its own.
    pub claimed: BTreeSet<Index>,
    /// The resources here that have each one's name.
    pub named: HashMap<Index, Vec<Str>>,
    /// Those for whose sake an instance was not called unmanaged.
    pub awaited: BTreeSet<Index>,
    /// The source and file of each template that has a stack here.
    pub templates: BTreeSet<(Str, Arc<str>)>,
    /// The kinds that were listed whole.
    pub listed: BTreeSet<ResourceKind>,
    pub stacks_listed: bool,
    /// The scan has errors of its own.
    pub failed: bool,
}

/// What a scope is told, once every scope has been seen, of the roamers that are sought by name.
pub struct Assignment {
    pub own: BTreeSet<Index>,
    /// Those that some unread scope may hold as well.
    pub undecided: BTreeSet<Index>,
}

impl Roaming {
    pub fn add(&mut self, declaration: &Arc<Declaration>, sought: Sought) {
        let index = self.all.len();
        let at = &declaration.at;
        match &sought {
            Sought::Id(id) => self.by_id.entry(id.clone()).or_default().push(index),
            Sought::Name(kind, name) => {
                self.by_name.entry((*kind, name.clone())).or_default().push(index);
                self.by_address.entry((at.source.clone(), at.address.clone())).or_default().push(index);
            }
            Sought::Stack | Sought::Nothing(_) => {}
        }
        if declaration.kind == ResourceKind::Instance && matches!(sought, Sought::Id(_) | Sought::Name(..)) {
            self.instances += 1;
        }
        let identity = (&at.source, &at.address, &at.file, declaration.kind, &declaration.place, &sought);
        self.digest.update(format!("{identity:?}").as_bytes());
        self.all.push(Roamer { declaration: declaration.clone(), sought });
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn has_names(&self) -> bool {
        !self.by_name.is_empty()
    }

    /// Two plans with the same digest seek the same things, so the sightings of one hold for the other.
    pub fn digest(&self) -> blake3::Hash {
        self.digest.finalize()
    }

    /// Those sought by name that the scope judged at its last scan.
    pub fn claimed_before(&self, stored: &[Claim]) -> BTreeSet<Index> {
        let claims = stored.iter().filter(|claim| claim.sure || claim.found);
        claims.flat_map(|claim| self.named_like(&claim.declaration)).collect()
    }

    /// The roamers sought by name that are this declaration, even if its name or its file has changed since.
    fn named_like<'a>(&'a self, old: &'a Declaration) -> impl Iterator<Item = Index> + 'a {
        let same_address = self.by_address.get(&(old.at.source.clone(), old.at.address.clone()));
        same_address.into_iter().flatten().copied().filter(|index| {
            let new = &self.all[*index].declaration;
            new.kind == old.kind && (new.identity == old.identity || new.at.file == old.at.file)
        })
    }

    fn admits(&self, index: Index, estate: &Estate) -> bool {
        self.all[index].declaration.place.admits(&estate.scope)
    }

    fn with_id<'a>(&'a self, kind: ResourceKind, id: &Str) -> impl Iterator<Item = Index> + use<'a> {
        let indexes = self.by_id.get(id).into_iter().flatten().copied();
        indexes.filter(move |index| self.all[*index].declaration.kind == kind)
    }

    /// Those whose id is in this estate, or was, and those of `own`. From then on the scope is theirs, so that their
    /// findings outlast a failed listing, and they go missing here and nowhere else.
    pub fn claims(
        &self,
        estate: &Estate,
        stored: &[Claim],
        once_here: &[(ResourceKind, Str)],
        own: &BTreeSet<Index>,
    ) -> Vec<Claim> {
        if self.is_empty() {
            return Vec::new();
        }
        let mut indexes = own.clone();
        for &kind in ResourceKind::ALL {
            for (id, live) in estate.all(kind) {
                if !live.is_true(template::LOST) {
                    indexes.extend(self.with_id(kind, id));
                }
            }
        }
        for claim in stored.iter().filter(|claim| claim.found) {
            if let Some(id) = claim.declaration.identity.id() {
                indexes.extend(self.with_id(claim.declaration.kind, id));
            }
        }
        for (kind, id) in once_here {
            indexes.extend(self.with_id(*kind, id));
        }
        indexes.retain(|index| self.admits(*index, estate));
        let claim = |index: Index| Claim { declaration: self.all[index].declaration.clone(), sure: false, found: true };
        indexes.into_iter().map(claim).collect()
    }

    /// A second look for each instance that could be here and is not in the listing.
    pub fn second_looks(&self, estate: &Estate) -> Vec<Need> {
        if self.instances == 0 || self.instances > MOST_SECOND_LOOKS {
            return Vec::new();
        }
        let named = self.named(estate);
        let mut needs = Vec::new();
        for (index, Roamer { declaration, sought }) in self.all.iter().enumerate() {
            if declaration.kind != ResourceKind::Instance || !self.admits(index, estate) {
                continue;
            }
            match sought {
                Sought::Id(id) if estate.get(ResourceKind::Instance, id).is_none() => {
                    needs.push(Need::Again(ResourceKind::Instance, id.clone()));
                }
                Sought::Name(_, name) if !named.contains_key(&index) => needs.push(Need::Named(name.clone())),
                _ => {}
            }
        }
        needs
    }

    fn named(&self, estate: &Estate) -> HashMap<Index, Vec<Str>> {
        let mut named: HashMap<Index, Vec<Str>> = HashMap::new();
        if !self.has_names() {
            return named;
        }
        let mut see = |kind, name: Option<&str>, id: &Str| {
            for &index in name.and_then(|name| self.by_name.get(&(kind, Str::from(name)))).into_iter().flatten() {
                if self.admits(index, estate) {
                    named.entry(index).or_default().push(id.clone());
                }
            }
        };
        for (id, live) in estate.all(ResourceKind::Instance) {
            if !crate::compare::is_gone(live) {
                see(ResourceKind::Instance, live.keyed_text(instance::TAGS, "Name"), id);
            }
        }
        for (id, live) in estate.all(ResourceKind::Template) {
            see(ResourceKind::Template, live.text(template::NAME), id);
            see(ResourceKind::Template, Some(id), id);
        }
        named
    }

    pub fn sightings(&self, estate: &Estate, claims: &[Claim], deployed: &Deployed) -> Sightings {
        let mut claimed = BTreeSet::new();
        for Claim { declaration, .. } in claims.iter().filter(|claim| claim.found) {
            match declaration.identity.id() {
                Some(id) => claimed.extend(self.with_id(declaration.kind, id)),
                None => claimed.extend(self.named_like(declaration)),
            }
        }
        claimed.retain(|index| self.admits(*index, estate));
        Sightings {
            claimed,
            named: self.named(estate),
            awaited: BTreeSet::new(),
            templates: deployed.templates.clone(),
            listed: ResourceKind::ALL.iter().copied().filter(|kind| estate.unlisted(*kind).is_none()).collect(),
            stacks_listed: deployed.unread.is_none(),
            failed: false,
        }
    }
}

impl Sightings {
    /// An instance that has a roamer's name does not become `unmanaged` until it is known not to be that roamer's.
    /// `open` are the ids of the findings that were open before.
    pub fn await_owners(&mut self, verdicts: &mut [Verdict], open: &HashSet<Str>, assignment: Option<&Assignment>) {
        let mut suitors: HashMap<&str, Vec<Index>> = HashMap::new();
        for (index, ids) in &self.named {
            let is_decided = assignment.is_some_and(|assignment| !assignment.undecided.contains(index));
            if !is_decided && !self.claimed.contains(index) {
                ids.iter().for_each(|id| suitors.entry(id).or_default().push(*index));
            }
        }
        for Verdict { checked, findings, .. } in verdicts {
            let Some(indexes) = checked.subject.resource.id.as_deref().and_then(|id| suitors.get(id)) else { continue };
            let before = findings.len();
            findings.retain(|finding| finding.kind != FindingKind::Unmanaged || open.contains(&finding.id));
            if findings.len() < before {
                let reason = "a declaration has its Name tag, and not every scope that it could be in has been read";
                checked.status = Status::Unknown;
                checked.unverified = vec![Unverified { field: EVERY_FIELD.into(), reason: reason.into() }];
                self.awaited.extend(indexes);
            }
        }
    }
}
