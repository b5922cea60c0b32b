//! Sorts what the sources hold into what is proposed and what stands, and says what cannot be previewed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Source;
use crate::formats::{Loaded, Medium, edits};
use crate::model::{Declaration, Edit, Effect, Problem, Problems, Proposal, Scope};

const NEEDS_A_PLAN: &str = "says what is, and only a plan says what would change; \
    give one: terraform plan -out PLAN && terraform show -json PLAN | fleetdrift preview -";
const NEEDS_A_BASE: &str = "manifests are previewed against the ones that they replace; give those with --base PATH";
const NOTHING_PROPOSED: &str =
    "nothing that can be previewed was found; give a Terraform plan as JSON, a template, a cdk.out folder or manifests";

pub struct Proposed {
    /// Its declarations are only those that the proposal changes, so that only their scopes are scanned.
    pub loaded: Loaded,
    pub base: Option<Loaded>,
    /// All but what templates change, which takes their stacks to tell.
    pub proposal: Proposal,
    /// What is declared today, outside stacks.
    pub standing: Vec<Arc<Declaration>>,
}

fn is_manifest(declaration: &Declaration) -> bool {
    declaration.at.format.definition().medium() == Medium::Manifest
}

impl Proposed {
    /// What only `clusters` declare is on both sides, and no part of the change.
    pub fn new(mut loaded: Loaded, mut base: Option<Loaded>, clusters: &[Source], problems: &mut Problems) -> Self {
        let mut proposal = std::mem::take(&mut loaded.proposal);
        problems.errors.extend(loaded.problems.errors.iter().cloned());
        problems.warnings.extend(loaded.problems.warnings.iter().cloned());
        problems.not_compared.append(&mut proposal.not_compared);

        let is_in_cluster = |one: &Declaration| clusters.iter().any(|cluster| cluster.info.name == one.at.source);
        let (manifests, mut standing): (Vec<_>, Vec<_>) =
            loaded.declarations.drain(..).partition(|one| is_manifest(one) && !is_in_cluster(one));
        let mut has_manifests = !manifests.is_empty();
        match &mut base {
            Some(base) => {
                problems.errors.extend(base.problems.errors.iter().cloned());
                let former: Vec<_> =
                    base.declarations.drain(..).filter(|one| is_manifest(one) && !is_in_cluster(one)).collect();
                has_manifests |= !former.is_empty();
                standing.extend_from_slice(&former);
                let mut edits = edits::of_manifests(former, manifests);
                // What is missing from a side that was not read whole may only be hidden.
                edits.retain(|edit| edit.after.is_some() || !loaded.may_own_more());
                edits.retain(|edit| edit.before.is_some() || !base.is_blind());
                proposal.edits.append(&mut edits);
            }
            None => problems.errors.extend(manifests.first().map(|one| Problem::at(&one.at.file, 0, NEEDS_A_BASE))),
        }
        if has_manifests {
            problems
                .not_compared
                .extend(loaded.problems.not_compared.iter().filter(|one| !one.can_be_rendered).cloned());
        }
        for unrendered in loaded.problems.not_compared.iter().filter(|one| one.can_be_rendered) {
            problems
                .errors
                .push(Problem::new(format!("{} cannot be previewed: {}", unrendered.what, unrendered.reason)));
        }
        if proposal.plans == 0 {
            let of_states = standing.iter().filter(|one| !is_manifest(one));
            let sources: BTreeSet<&str> = of_states.map(|one| one.at.source.as_str()).collect();
            problems.errors.extend(sources.into_iter().map(|source| Problem::at(&source.into(), 0, NEEDS_A_PLAN)));
            if problems.errors.is_empty() && !has_manifests && loaded.templates.is_empty() && base.is_none() {
                problems.errors.push(Problem::new(NOTHING_PROPOSED));
            }
        }

        let sought = proposal.edits.iter().filter(|edit| needs_live_state(edit)).map(Edit::identifying);
        let managed = proposal.managed.iter().filter(|edit| edit.effect != Effect::Create);
        loaded.declarations = sought.chain(managed.map(|edit| &edit.declaration)).cloned().collect();
        Self { loaded, base, proposal, standing }
    }

    pub fn needs_live_state(&self) -> bool {
        !self.loaded.declarations.is_empty() || !self.loaded.templates.is_empty()
    }

    pub fn may_concern(&self, scope: &Scope) -> bool {
        let places = self.loaded.declarations.iter().map(|one| &one.place);
        places.chain(self.loaded.templates.iter().map(|one| one.place())).any(|place| place.admits(scope))
    }
}

fn needs_live_state(edit: &Edit) -> bool {
    let newest = edit.newest();
    !edit.is_decided(Effect::Create) || (newest.policy.contributes && newest.identity.id().is_some())
}
