//! The pipeline of `preview`: reads what is proposed, asks each scope what that would do there, and joins the answers.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use futures::future::join_all;
use tokio::task::block_in_place;

use super::placement::ScopeMap;
use super::proposal::Proposed;
use super::scopes::LiveSource;
use super::sources::Sources;
use super::{Origin, Scanner, Settings, Source, now};
use crate::clouds::{Memory, recorded};
use crate::compare::preview::{self, Offer, Offered, Previewed};
use crate::compare::{self, Claim, SecretTags};
use crate::formats::stacks::proposal::{self as stacks, StackChanges};
use crate::formats::{FileKey, Loaded};
use crate::model::{Declaration, Edit, Effect, Estate, Place, Preview, Problem, Problems, Scope};
use crate::spec::Catalog;

/// What the scopes have in common.
struct Shared {
    proposed: Proposed,
    catalog: Arc<Catalog>,
    map: ScopeMap,
}

/// What one scope makes of the proposal. Its `taken` positions are those in the proposal's own lists.
struct Answer {
    previewed: Previewed,
    stacks: StackChanges,
    secrets: SecretTags,
}

/// The parts of the proposal that some scope has answered for.
#[derive(Default)]
struct Taken {
    edits: HashSet<usize>,
    managed: HashSet<usize>,
    templates: BTreeSet<FileKey>,
}

impl Scanner {
    /// `base` holds the declarations as they were. Nothing is stored.
    pub async fn preview(self: Arc<Self>, base: Vec<Source>) -> Preview {
        let loaded = self.sources.load(self.settings.connectivity(), None).await;
        self.sources.forget().await;
        let is_cluster = |source: &&Source| matches!(source.origin, Origin::Cluster(_));
        let clusters: Vec<Source> = self.settings.sources.iter().filter(is_cluster).cloned().collect();
        let base = self.load_base(base, &clusters).await;

        let mut problems = Problems::default();
        let proposed = block_in_place(|| Proposed::new(loaded, base, &clusters, &mut problems));
        let catalog = self.specs.load(None, &mut problems).await.catalog;
        let mut shared = Shared { proposed, catalog, map: ScopeMap::default() };
        let mut clouds = BTreeMap::new();
        if shared.proposed.needs_live_state() {
            let found = self.scopes.find(&shared.proposed.loaded, None, &mut problems).await;
            shared.map = found.map;
            clouds = found.clouds;
        }

        let mut changes = Vec::new();
        let mut taken = Taken::default();
        let scans = clouds.into_iter().map(|(scope, cloud)| self.preview_scope(&shared, scope, cloud));
        for Answer { previewed, stacks, .. } in join_all(scans).await.into_iter().flatten() {
            changes.extend(previewed.changes);
            taken.edits.extend(previewed.taken_edits);
            taken.managed.extend(previewed.taken_managed);
            taken.templates.extend(stacks.templates);
            problems.not_compared.extend(stacks.proposal.not_compared);
            problems.append(stacks.problems);
        }
        let new_stacks = shared.new_stacks(&taken, &mut problems);
        for (scope, offer) in shared.left_over(&taken, &new_stacks, &mut problems) {
            let estate = Estate::unreadable(scope, "no scanned scope has it");
            changes.extend(block_in_place(|| preview::preview(&estate, &shared.catalog, &offer)).changes);
        }
        Preview::new(changes, problems)
    }

    /// A cluster among the sources gives the ids of the objects as they were, too.
    async fn load_base(&self, mut base: Vec<Source>, clusters: &[Source]) -> Option<Loaded> {
        if base.is_empty() {
            return None;
        }
        base.extend_from_slice(clusters);
        let settings = Arc::new(Settings { sources: base, ..Settings::clone(&self.settings) });
        Some(Sources::new(settings, self.digester).load(self.settings.connectivity(), None).await)
    }

    /// `None` if nothing that is proposed can be in the scope, which then costs no call.
    async fn preview_scope(&self, shared: &Shared, scope: Scope, cloud: LiveSource) -> Option<Answer> {
        if !shared.proposed.may_concern(&scope) && !matches!(cloud, LiveSource::Unreachable(_)) {
            return None;
        }
        let _slot = self.limit.acquire(&scope).await;
        let mut open = self.reader.open(&scope, cloud, Memory::default(), now()).await;
        let mut answer = loop {
            let answer = block_in_place(|| shared.ask(open.estate()));
            if !open.fetch(answer.previewed.needs.union(&answer.stacks.needs).cloned().collect()).await {
                break answer;
            }
        };
        let mut read = open.close();
        if compare::withhold_secrets(&mut read.estate, &answer.secrets) {
            answer = block_in_place(|| shared.ask(&read.estate));
        }
        let problems = &mut answer.stacks.problems;
        if !answer.previewed.kinds.is_empty() {
            problems.errors.extend(recorded::gaps(&read.estate, answer.previewed.kinds.iter().copied()));
        }
        problems.append(read.problems);
        Some(answer)
    }
}

impl Shared {
    fn ask(&self, estate: &Estate) -> Answer {
        let Proposed { loaded, base, proposal, standing } = &self.proposed;
        let scope = &estate.scope;
        let context = preview::context(estate, &self.catalog);
        let stacks =
            stacks::changes(loaded, base.as_ref(), &context, &|one| self.map.is_only_scope(one.place(), scope));

        let mut offer = Offer::default();
        let edits = self.offer(scope, &proposal.edits, |edit| &edit.identifying().place, &mut offer.edits);
        let managed = self.offer(scope, &proposal.managed, |edit| &edit.declaration.place, &mut offer.managed);
        offer.edits.extend(stacks.proposal.edits.iter().map(|edit| Offered { edit, is_sure: true }));
        offer.managed.extend(stacks.proposal.managed.iter().map(|edit| Offered { edit, is_sure: true }));
        offer.standing.extend(standing.iter().filter(|one| one.place.admits(scope)).chain(&stacks.standing).cloned());

        let mut previewed = preview::preview(estate, &self.catalog, &offer);
        let in_proposal = |taken: &[usize], positions: &[usize]| -> Vec<usize> {
            taken.iter().filter_map(|offered| positions.get(*offered).copied()).collect()
        };
        previewed.taken_edits = in_proposal(&previewed.taken_edits, &edits);
        previewed.taken_managed = in_proposal(&previewed.taken_managed, &managed);

        let sides = offer.edits.iter().flat_map(|offered| [&offered.edit.before, &offered.edit.after]).flatten();
        let claims: Vec<Claim> = sides.chain(&offer.standing).cloned().map(Claim::sure).collect();
        let secrets = SecretTags::of(&claims, estate);
        Answer { previewed, stacks, secrets }
    }

    /// Offers those that can be in the scope, and returns their positions.
    fn offer<'a, T>(
        &self,
        scope: &Scope,
        all: &'a [T],
        place: impl Fn(&'a T) -> &'a Place,
        offered: &mut Vec<Offered<'a, T>>,
    ) -> Vec<usize> {
        let mut is_only_scope: BTreeMap<&Place, bool> = BTreeMap::new();
        let mut positions = Vec::new();
        for (position, edit) in all.iter().enumerate().filter(|(_, edit)| place(edit).admits(scope)) {
            let place = place(edit);
            let is_sure = *is_only_scope.entry(place).or_insert_with(|| self.map.is_only_scope(place, scope));
            offered.push(Offered { edit, is_sure });
            positions.push(position);
        }
        positions
    }

    /// The edits of the templates that have no stack in any scope.
    fn new_stacks(&self, taken: &Taken, problems: &mut Problems) -> Vec<Edit> {
        let loaded = &self.proposed.loaded;
        let mut new: BTreeSet<FileKey> = BTreeSet::new();
        let has_seen_all = problems.errors.is_empty();
        for template in loaded.templates.iter().filter(|one| has_seen_all && !taken.templates.contains(&one.key())) {
            if !template.has_followed_types() {
                continue;
            }
            let (source, file) = template.key();
            if self.is_scanned(template.place()) {
                let message = "no stack was found for it, so all of it is taken to be new; check --region and --stack";
                problems.warnings.push(Problem::at(&file, 0, message));
                new.insert((source, file));
            } else {
                problems.errors.push(Problem::at(&file, 0, unscanned(template.place())));
            }
        }
        let is_new = |one: &&Arc<Declaration>| new.contains(&(one.at.source.clone(), one.at.file.clone()));
        loaded
            .undeployed
            .iter()
            .filter(is_new)
            .map(|one| Edit { after: Some(one.clone()), ..Edit::default() })
            .collect()
    }

    fn is_scanned(&self, place: &Place) -> bool {
        self.map.scopes.iter().any(|scope| place.admits(scope))
    }

    /// What no scope has answered for. Its own effect is still known, but not what follows from that.
    fn left_over<'a>(&'a self, taken: &Taken, new: &'a [Edit], problems: &mut Problems) -> BTreeMap<Scope, Offer<'a>> {
        let proposal = &self.proposed.proposal;
        let mut offers: BTreeMap<Scope, Offer> = BTreeMap::new();
        let mut is_scanned: BTreeMap<Place, bool> = BTreeMap::new();
        let mut report = |declaration: &Declaration| {
            let Declaration { at, place, .. } = declaration;
            if *is_scanned.entry(place.clone()).or_insert_with(|| self.is_scanned(place)) {
                problems.warnings.push(Problem::at(
                    &at.file,
                    at.line,
                    format!("{}: no scanned scope has it", at.address),
                ));
            } else if !self.map.scopes.is_empty() {
                problems.errors.push(Problem::at(&at.file, 0, unscanned(place)));
            }
        };
        for edit in untaken(&proposal.edits, &taken.edits).chain(new) {
            if edit.before.is_some() {
                report(edit.identifying());
            }
            offers.entry(edit.identifying().place.scope()).or_default().edits.push(Offered { edit, is_sure: true });
        }
        for edit in untaken(&proposal.managed, &taken.managed) {
            if edit.effect != Effect::Create {
                report(&edit.declaration);
            }
            offers.entry(edit.declaration.place.scope()).or_default().managed.push(Offered { edit, is_sure: true });
        }
        offers
    }
}

fn untaken<'a, T>(all: &'a [T], taken: &HashSet<usize>) -> impl Iterator<Item = &'a T> {
    all.iter().enumerate().filter(|(position, _)| !taken.contains(position)).map(|(_, edit)| edit)
}

fn unscanned(place: &Place) -> String {
    format!(
        "changes {}, which is not scanned, so what follows there is not known; check --profile and --region",
        place.scope()
    )
}
