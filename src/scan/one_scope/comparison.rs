//! One pass over the estate as it has been read so far: gathers the scope's claims, and has them judged.

use std::collections::{BTreeSet, HashSet};

use tokio::task::block_in_place;

use super::previous::Previous;
use super::{ScopeScan, last_good};
use crate::compare::{self, Circumstances, Claim, Judgement, Verdict};
use crate::formats::stacks::{self, Deployed, Pairs, Template};
use crate::model::{Estate, FindingKind, Need, Problem, ResourceKind, Str};
use crate::scan::reader::OpenScope;

#[derive(Default)]
pub struct Comparison {
    pub verdicts: Vec<Verdict>,
    pub claims: Vec<Claim>,
    pub deployed: Deployed,
    /// One for each file whose last good content stands in for it.
    pub warnings: Vec<Problem>,
    /// What the estate lacks for a full answer.
    pub needs: BTreeSet<Need>,
}

impl ScopeScan<'_> {
    pub(super) fn compare(&self, estate: &Estate, previous: &Previous) -> Comparison {
        block_in_place(|| self.judge(estate, self.pair_stacks(estate).declare(), previous))
    }

    /// Nothing is worth judging until the stacks are in, so while any is still to be fetched, this gives only needs.
    pub(super) fn compare_unless_stacks_are_due(&self, scope: &OpenScope, previous: &Previous) -> Comparison {
        block_in_place(|| {
            let pairs = self.pair_stacks(scope.estate());
            if pairs.found.needs.iter().any(|need| scope.would_fetch(need)) {
                return Comparison { needs: pairs.found.needs, ..Comparison::default() };
            }
            self.judge(scope.estate(), pairs.declare(), previous)
        })
    }

    /// Fetches what the inspections ask for, until they ask for nothing new.
    pub(super) async fn prepare_inspections(&self, scope: &mut OpenScope) {
        while scope.is_live() {
            let circumstances = self.circumstances(HashSet::new());
            let needs = block_in_place(|| compare::inspection_needs(scope.estate(), &self.plan.catalog, circumstances));
            if !scope.fetch(needs).await {
                return;
            }
        }
    }

    /// The kinds of finding that the instances were not inspected for.
    pub(super) fn unchecked(&self, estate: &Estate) -> BTreeSet<FindingKind> {
        let mut kinds = BTreeSet::from([FindingKind::Retiring, FindingKind::OldImage]);
        if let Some(instances) = ResourceKind::Instance.in_cloud(self.scope.provider) {
            kinds.retain(|kind| !instances.can_inspect_for(*kind, estate));
        }
        if self.settings.max_image_age.is_none() {
            kinds.insert(FindingKind::OldImage);
        }
        kinds
    }

    fn circumstances(&self, with_findings: HashSet<Str>) -> Circumstances {
        Circumstances {
            now: self.store.map_or(self.started_at, |store| store.status().present(self.started_at)),
            wants_members_attributes: true,
            sources_broken: self.plan.loaded.may_own_more(),
            max_image_age: self.settings.max_image_age,
            node_claims: self.plan.loaded.node_claims.clone(),
            with_findings,
        }
    }

    fn pair_stacks<'a>(&'a self, estate: &'a Estate) -> Pairs<'a> {
        let is_only_scope = |template: &Template| self.plan.placement.map.is_only_scope(template.place(), self.scope);
        stacks::pair(&self.plan.loaded, &self.settings.stacks, estate, &is_only_scope)
    }

    fn judge(&self, estate: &Estate, mut deployed: Deployed, previous: &Previous) -> Comparison {
        let loaded = &self.plan.loaded;
        let mut claims = self.plan.placement.claims(self.scope).to_vec();
        claims.extend(self.found_claims(estate, previous));
        claims.extend(deployed.declarations.drain(..).map(Claim::sure));

        let warnings = last_good::restore(&mut claims, &previous.claims, loaded, deployed.unread.as_deref(), estate);
        if self.settings.regions.is_empty() {
            last_good::hold_those_of_no_region(&mut claims, &previous.claims, loaded, estate);
        }

        let with_findings = previous.findings.iter().filter_map(|finding| finding.subject.resource.id.clone());
        let circumstances = self.circumstances(with_findings.collect());
        let Judgement { verdicts, mut needs } = compare::judge(estate, &claims, &self.plan.catalog, circumstances);
        needs.extend(compare::vanished(estate, previous.findings.iter()));
        needs.extend(deployed.needs.iter().cloned());
        needs.extend(self.plan.placement.search.listings(estate));
        needs.extend(self.plan.placement.search.second_looks(estate));
        Comparison { verdicts, claims, deployed, warnings, needs }
    }

    /// The claims of declarations that name no scope, and turn out to be in this one.
    fn found_claims(&self, estate: &Estate, previous: &Previous) -> Vec<Claim> {
        let search = &self.plan.placement.search;
        let by_name = match self.assignment {
            Some(assignment) => &assignment.own,
            None => &search.claimed_before(&previous.claims),
        };
        search.claims(estate, &previous.claims, &previous.seen_here, by_name)
    }
}
