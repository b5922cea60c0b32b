//! How an Auto Scaling group is compared, and how it launches its members.

use std::borrow::Cow;

use super::*;
use crate::compare::declared::as_written;
use crate::compare::lineage::{Launcher, ReferenceFields};
use crate::compare::preview::{Launching, Protection};
use crate::compare::{Compared, Comparison, Inspection, Matching, Mismatch, Target, VerdictBuilder, listed_value};
use crate::kinds::aws::launcher::{
    NextLaunch, REFERENCE, advise_mending, launch_options, record_value, reference_value,
};
use crate::kinds::aws::node_group;
use crate::model::{
    Action, Declaration, Effect, Estate, Fields, Finding, Format, Need, OwnerKind, Path, ResourceKind, Rollout, Value,
};

const PLAIN: ReferenceFields = ReferenceFields { id: TEMPLATE_ID, name: TEMPLATE_NAME, version: TEMPLATE_VERSION };
const MIXED: ReferenceFields = ReferenceFields { id: MIXED_ID, name: MIXED_NAME, version: MIXED_VERSION };

impl Compared for AutoScalingGroup {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        let mut expected = as_written(target, declaration, verdict);
        if launches_in_order(target.live)
            && let Some(want) = expected.get_mut(&OVERRIDES.into())
        {
            want.matching = Matching::InOrder;
        }
        // The traffic sources repeat the other two lists, which are compared by themselves. Only Terraform's do too.
        let lists_all =
            declaration.at.format == Format::Terraform && *declaration.fields.value(TRAFFIC_SOURCES) != Value::None;
        if !lists_all
            && let Some(want) = expected.get_mut(&TRAFFIC_SOURCES.into())
            && let Matching::Allowing(others) = &mut want.matching
        {
            others.extend(target.live.value(LOAD_BALANCERS).members());
            others.extend(target.live.value(TARGET_GROUPS).members());
        }
        Comparison::of(target).run(&expected, verdict);
    }

    fn observe<'a>(&self, target: &Target<'a>, path: &Path, _needs: &mut Vec<Need>) -> Cow<'a, Value> {
        match [PLAIN, MIXED].into_iter().find(|parts| parts.contains(path.field)) {
            Some(parts) => reference_value(target.context, target.live, parts, path),
            None => listed_value(target.live, path),
        }
    }

    fn observe_in_record<'r>(&self, target: &Target, record: &'r Fields, path: &Path) -> Cow<'r, Value> {
        record_value(target.context, record, path)
    }

    /// The group is kept, and its instances too unless its update policy says otherwise.
    fn conditional_update(&self, target: &Target, _mismatch: &Mismatch) -> Action {
        target.declaration.and_then(|declaration| declaration.policy.on_launch_change).unwrap_or(Action::InPlace)
    }

    fn inspect(&self, target: &Target, inspection: &mut Inspection) {
        let Some(launcher) = target.context.launchers.named(target.kind, &target.id) else { return };
        if is_being_deleted(target.live) {
            return;
        }
        if is_run_by_a_node_group(target) {
            return;
        }
        if refresh::may_have_rolled_back(target.context, launcher) {
            inspection.needs.push(Need::Rollout { is_hunch: true, settled: true, group: target.id.clone() });
        }
        let mut launch = NextLaunch::of(target);
        launch.check_subnets(SUBNETS);
        launch.check_options(launcher);
        if launcher.options.is_empty()
            && let Some(name) = target.live.text(LAUNCH_CONFIGURATION)
        {
            // Auto Scaling does not let a configuration be deleted while a group names it.
            match launch_configuration(target.context.estate, name, &mut inspection.needs) {
                Ok(Some(data)) => launch.check_configuration(data, name),
                _ => launch.cannot_tell(),
            }
        }
        if launch.has_faults() && !launcher.is_settled {
            // A refresh that is under way may launch from another configuration than the group's own.
            inspection.needs.push(Need::Rollout { is_hunch: false, settled: false, group: target.id.clone() });
        }
        launch.finish(inspection);
    }

    fn advise(&self, open: &mut [Finding], _ignored: &[Finding], _estate: &Estate) {
        advise_mending(open, ResourceKind::Group);
    }

    fn rollout(&self, estate: &Estate, name: &str, live: &Fields) -> Option<Rollout> {
        estate.rollouts.get(name)?;
        refresh::rollout(estate, &self.launcher(estate, name, live)?)
    }

    fn launches(&self) -> bool {
        true
    }

    fn launching(&self) -> &'static Launching {
        &Launching {
            references: &[PLAIN, MIXED, REFERENCE],
            other_sources: &[LAUNCH_CONFIGURATION],
            sizes: &["MaxSize", "DesiredCapacity"],
        }
    }

    fn protection(&self, effect: Effect) -> Option<Protection> {
        effect.removes().then_some(Protection { name: "deletion protection", field: DELETION_PROTECTION })
    }

    fn launcher<'a>(&self, estate: &'a Estate, name: &'a str, live: &'a Fields) -> Option<Launcher<'a>> {
        // A group takes on a refresh's desired configuration only when the refresh has succeeded.
        let desired = estate.rollouts.get(name).map(|rollout| &rollout.desired);
        let wanted = desired.filter(|desired| !desired.entries().is_empty()).unwrap_or(live);
        let states = live.each(MEMBER_STATE);
        let versions = live.each(MEMBER_VERSION);
        let all_in_service = states.iter().all(|state| state.value.text() == Some("InService"));
        Some(Launcher {
            kind: ResourceKind::Group,
            owner_kind: OwnerKind::Group,
            name,
            fields: live,
            options: launch_options(PLAIN.known(wanted).or(MIXED.known(wanted)), wanted.value(OVERRIDES).records()),
            members: states.iter().map(|state| &state.path.key).collect(),
            is_settled: all_in_service && versions.iter().all(|version| version.value == versions[0].value),
            is_spent: false,
        })
    }
}

/// Whether a node group that was read answers for it.
fn is_run_by_a_node_group(target: &Target) -> bool {
    let id = node_group::from_tags(target.live);
    let live = id.and_then(|id| target.context.estate.get(ResourceKind::NodeGroup, &id));
    live.is_some_and(|live| live.value(node_group::GROUPS).members().contains(&target.id))
}

pub fn is_being_deleted(live: &Fields) -> bool {
    live.text(STATUS).is_some_and(|status| status.starts_with("Delete"))
}

/// Under a prioritized strategy, which is the default, the order of the overrides says what is launched first.
fn launches_in_order(live: &Fields) -> bool {
    let is_prioritized = |strategy: &str| strategy.to_lowercase().ends_with("prioritized");
    live.text(ON_DEMAND_STRATEGY).is_none_or(is_prioritized) || live.text(SPOT_STRATEGY).is_some_and(is_prioritized)
}
