//! The declarations that could be in more than one scope, and what one scope's scan finds of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::compare::{self, Claim, Verdict};
use crate::formats::stacks::Deployed;
use crate::kinds::template;
use crate::model::{
    Declaration, EVERY_FIELD, Estate, FindingKind, Identity, Need, Place, ResourceKind, Status, Str, Unverified,
};

/// While no more instances than this are sought, each scope asks once more for those that its listing lacks. Past it,
/// those calls would grow with scopes times declarations, so the census has the scopes listed again instead, and only
/// if some instance was found nowhere.
pub(super) const MOST_SECOND_LOOKS: usize = 100;

const MAY_HAVE_OWNER: &str = "a declaration has its Name tag, and not every scope that it could be in has been read";

/// A position in [`Search::all`].
pub type Index = usize;

pub struct ResourceId {
    pub kind: ResourceKind,
    pub id: Str,
}

pub struct Sought {
    pub declaration: Arc<Declaration>,
    pub key: SearchKey,
}

/// What a declaration is recognised by in a scope.
#[derive(Debug)]
pub enum SearchKey {
    Id(Str),
    /// An instance's `Name` tag, or a launch template's name or id.
    Name(ResourceKind, Str),
    /// The stack of its template.
    Stack,
    /// It cannot be recognised, for this reason.
    Nothing(String),
}

impl SearchKey {
    pub fn of(declaration: &Declaration) -> Self {
        match &declaration.identity {
            Identity::Id(id) => Self::Id(id.clone()),
            Identity::NameTag(name) => Self::Name(ResourceKind::Instance, name.clone()),
            Identity::Name { name, .. } => Self::Name(ResourceKind::Template, name.clone()),
            Identity::Version { template, .. } => Self::Name(ResourceKind::Template, template.clone()),
            Identity::Unseen(reason) => Self::Nothing(reason.to_string()),
            Identity::Absent(reason) | Identity::None(reason) => Self::Nothing(reason.clone()),
        }
    }
}

impl Sought {
    pub fn is_by_name(&self) -> bool {
        matches!(self.key, SearchKey::Name(..))
    }

    /// Whether it is looked for in the listing of instances.
    pub fn is_instance(&self) -> bool {
        self.declaration.kind == ResourceKind::Instance && matches!(self.key, SearchKey::Id(_) | SearchKey::Name(..))
    }
}

#[derive(Default)]
pub struct Search {
    pub all: Vec<Sought>,
    by_id: HashMap<Str, Vec<Index>>,
    by_name: HashMap<(ResourceKind, Str), Vec<Index>>,
    /// The declarations that are sought by name, under their source and address.
    by_address: HashMap<(Str, Str), Vec<Index>>,
    /// The kinds that are sought by id, and where.
    kinds: BTreeSet<(ResourceKind, Place)>,
    instance_count: usize,
    digest: blake3::Hasher,
}

/// What one scan of one scope found.
#[derive(Default)]
pub struct SearchResult {
    /// The [`Search::digest`] of what it looked for; `None` if the scan failed before it looked.
    pub(super) digest: Option<blake3::Hash>,
    /// The declarations that it judged as its own.
    pub(super) claimed: BTreeSet<Index>,
    /// The ids of the resources that have each declaration's name.
    pub(super) named: HashMap<Index, Vec<Str>>,
    /// The declarations for whose sake an instance was not called unmanaged.
    pub(super) deferred: BTreeSet<Index>,
    /// The source and file of each template that has a stack here.
    pub(super) templates: BTreeSet<(Str, Arc<str>)>,
    /// The kinds that were listed whole.
    pub(super) listed: BTreeSet<ResourceKind>,
    /// The kinds that the scan went without, and why.
    pub(super) forgone: BTreeMap<ResourceKind, Arc<str>>,
    pub(super) stacks_listed: bool,
    /// Every sought instance that the listing lacked was asked for again, or it is a recording, which cannot be asked.
    pub(super) is_confirmed: bool,
    /// The instances that the round before this one found nowhere. The census fills it in.
    pub(super) absent_before: Arc<BTreeSet<Index>>,
    /// The scan has errors of its own.
    pub failed: bool,
}

/// What a scope's second scan is told, now that every scope has been scanned once.
pub struct Assignment {
    /// The declarations sought by name that belong to this scope.
    pub own: BTreeSet<Index>,
    /// The declarations sought by name that some unread scope may hold as well.
    pub(super) undecided: BTreeSet<Index>,
}

impl Search {
    pub(super) fn add(&mut self, declaration: &Arc<Declaration>, key: SearchKey) {
        let index = self.all.len();
        let at = &declaration.at;
        match &key {
            SearchKey::Id(id) => {
                self.by_id.entry(id.clone()).or_default().push(index);
                self.kinds.insert((declaration.kind, declaration.place.clone()));
            }
            SearchKey::Name(kind, name) => {
                self.by_name.entry((*kind, name.clone())).or_default().push(index);
                self.by_address.entry((at.source.clone(), at.address.clone())).or_default().push(index);
            }
            SearchKey::Stack | SearchKey::Nothing(_) => {}
        }
        let identity = (&at.source, &at.address, at.read_from(), declaration.kind, &declaration.place, &key);
        self.digest.update(format!("{identity:?}").as_bytes());

        let sought = Sought { declaration: declaration.clone(), key };
        if sought.is_instance() {
            self.instance_count += 1;
        }
        self.all.push(sought);
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn has_names(&self) -> bool {
        !self.by_name.is_empty()
    }

    /// Whether each scope asks by id or name for the instances that its listing lacks.
    pub fn makes_second_looks(&self) -> bool {
        self.instance_count <= MOST_SECOND_LOOKS
    }

    /// Two plans with the same digest seek the same things, so the results of one hold for the other.
    pub(super) fn digest(&self) -> blake3::Hash {
        self.digest.finalize()
    }

    /// The declarations sought by name that the scope judged at its last scan.
    pub fn claimed_before(&self, stored: &[Claim]) -> BTreeSet<Index> {
        let judged = stored.iter().filter(|claim| claim.sure || claim.found);
        judged.flat_map(|claim| self.successors(&claim.declaration)).collect()
    }

    /// The declarations sought by name that are `old`, even if its name or its file has changed since.
    fn successors<'a>(&'a self, old: &'a Declaration) -> impl Iterator<Item = Index> + 'a {
        let same_address = self.by_address.get(&(old.at.source.clone(), old.at.address.clone()));
        same_address.into_iter().flatten().copied().filter(|index| {
            let new = &self.all[*index].declaration;
            new.kind == old.kind && (new.identity == old.identity || new.at.read_from() == old.at.read_from())
        })
    }

    fn can_be_in(&self, index: Index, estate: &Estate) -> bool {
        self.all[index].declaration.place.admits(&estate.scope)
    }

    fn with_id<'a>(&'a self, kind: ResourceKind, id: &Str) -> impl Iterator<Item = Index> + use<'a> {
        let indexes = self.by_id.get(id).into_iter().flatten().copied();
        indexes.filter(move |index| self.all[*index].declaration.kind == kind)
    }

    /// Claims for the declarations whose id is in this estate, or once was, and for those of `own`. From then on the
    /// scope is theirs, so that their findings outlast a failed listing, and they go missing here and nowhere else.
    pub fn claims(
        &self,
        estate: &Estate,
        stored: &[Claim],
        seen_here: &[ResourceId],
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
        for resource in seen_here {
            indexes.extend(self.with_id(resource.kind, &resource.id));
        }
        indexes.retain(|index| self.can_be_in(*index, estate));
        let claim = |index: Index| Claim { declaration: self.all[index].declaration.clone(), sure: false, found: true };
        indexes.into_iter().map(claim).collect()
    }

    /// The unread listings in which a declaration that could be here is looked for.
    pub fn listings(&self, estate: &Estate) -> Vec<Need> {
        let mut needs = Vec::new();
        for (kind, place) in &self.kinds {
            if place.admits(&estate.scope) && estate.unlisted(*kind).is_some() {
                needs.push(Need::Listing(*kind));
            }
        }
        needs
    }

    /// A second look for each instance that could be here and is not in the listing.
    pub fn second_looks(&self, estate: &Estate) -> Vec<Need> {
        if self.instance_count == 0 || !self.makes_second_looks() {
            return Vec::new();
        }
        let named = self.named(estate);
        let mut needs = Vec::new();
        for (index, sought) in self.all.iter().enumerate() {
            if !sought.is_instance() || !self.can_be_in(index, estate) {
                continue;
            }
            match &sought.key {
                SearchKey::Id(id) if estate.get(ResourceKind::Instance, id).is_none() => {
                    needs.push(Need::Again(ResourceKind::Instance, id.clone()));
                }
                SearchKey::Name(_, name) if !named.contains_key(&index) => needs.push(Need::Named(name.clone())),
                _ => {}
            }
        }
        needs
    }

    /// The ids of the resources that have each declaration's name.
    fn named(&self, estate: &Estate) -> HashMap<Index, Vec<Str>> {
        let mut named: HashMap<Index, Vec<Str>> = HashMap::new();
        if !self.has_names() {
            return named;
        }
        let mut add = |kind: ResourceKind, name: &str, id: &Str| {
            for &index in self.by_name.get(&(kind, Str::from(name))).into_iter().flatten() {
                if self.can_be_in(index, estate) {
                    named.entry(index).or_default().push(id.clone());
                }
            }
        };
        for (id, live) in estate.all(ResourceKind::Instance) {
            if !compare::is_gone(live)
                && let Some(name) = live.tag("Name")
            {
                add(ResourceKind::Instance, name, id);
            }
        }
        for (id, live) in estate.all(ResourceKind::Template) {
            if let Some(name) = live.text(template::NAME) {
                add(ResourceKind::Template, name, id);
            }
            add(ResourceKind::Template, id, id);
        }
        named
    }

    pub fn result(&self, estate: &Estate, claims: &[Claim], deployed: &Deployed) -> SearchResult {
        let mut claimed = BTreeSet::new();
        for Claim { declaration, .. } in claims.iter().filter(|claim| claim.found) {
            match declaration.identity.id() {
                Some(id) => claimed.extend(self.with_id(declaration.kind, id)),
                None => claimed.extend(self.successors(declaration)),
            }
        }
        claimed.retain(|index| self.can_be_in(*index, estate));
        let forgone = ResourceKind::ALL.iter().copied().filter(|kind| estate.is_forgone(*kind));
        SearchResult {
            digest: Some(self.digest()),
            claimed,
            named: self.named(estate),
            deferred: BTreeSet::new(),
            templates: deployed.templates.clone(),
            listed: ResourceKind::ALL.iter().copied().filter(|kind| estate.unlisted(*kind).is_none()).collect(),
            forgone: forgone.filter_map(|kind| Some((kind, estate.unlisted(kind)?.clone()))).collect(),
            stacks_listed: deployed.unread.is_none(),
            is_confirmed: self.makes_second_looks() || estate.recorded,
            absent_before: Arc::default(),
            failed: false,
        }
    }
}

impl SearchResult {
    /// The result of a scan that ended in an error, and so listed nothing.
    pub fn of_failed_scan() -> Self {
        Self { failed: true, ..Self::default() }
    }

    /// An instance that has a sought name does not become `unmanaged` until it is known not to be that declaration's.
    /// `open` holds the ids of the findings that were open before.
    pub fn defer_unmanaged(&mut self, verdicts: &mut [Verdict], open: &HashSet<Str>, assignment: Option<&Assignment>) {
        let mut possible_owners: HashMap<&str, Vec<Index>> = HashMap::new();
        for (index, ids) in &self.named {
            let is_decided = assignment.is_some_and(|assignment| !assignment.undecided.contains(index));
            if is_decided || self.claimed.contains(index) {
                continue;
            }
            for id in ids {
                possible_owners.entry(id).or_default().push(*index);
            }
        }
        for Verdict { checked, findings, .. } in verdicts {
            let id = checked.subject.resource.id.as_deref();
            let Some(owners) = id.and_then(|id| possible_owners.get(id)) else { continue };
            let count_before = findings.len();
            findings.retain(|finding| finding.kind != FindingKind::Unmanaged || open.contains(&finding.id));
            if findings.len() < count_before {
                checked.status = Status::Unknown;
                checked.unverified = vec![Unverified { field: EVERY_FIELD.into(), reason: MAY_HAVE_OWNER.into() }];
                self.deferred.extend(owners);
            }
        }
    }
}
