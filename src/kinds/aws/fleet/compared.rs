//! How a fleet is compared, and how it launches its members.

use std::borrow::Cow;

use super::{CONFIGS, Fleet, MEMBERS, STATE, TAGS, TYPE, VALID_UNTIL};
use crate::compare::declared::compare_as_written;
use crate::compare::lineage::Launcher;
use crate::compare::preview::Launching;
use crate::compare::{Compared, Inspection, Mismatch, Remedy, Target, VerdictBuilder};
use crate::kinds::aws::launcher::{NextLaunch, OVERRIDES, REFERENCE, advise_mending, launch_options, record_value};
use crate::kinds::template::LOST;
use crate::model::{
    Action, Declaration, Estate, Fields, Finding, GivenTime, OwnerKind, Path, ResourceKind, Time, Value,
};

/// EC2 puts it on each instance that a fleet launches.
pub const MEMBER_TAG: &str = "aws:ec2:fleet-id";

impl Compared for Fleet {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        compare_as_written(target, declaration, verdict);
    }

    fn observe_in_record<'r>(&self, target: &Target, record: &'r Fields, path: &Path) -> Cow<'r, Value> {
        record_value(target.context, record, path)
    }

    fn remedy(&self, target: &Target, mismatch: &Mismatch) -> Remedy {
        let field = mismatch.path.field;
        if field != TAGS && target.live.text(TYPE).is_some_and(|fleet_type| fleet_type != "maintain") {
            return Remedy::new(Action::Replace, "only a fleet of type maintain can be modified");
        }
        Remedy::of(field)
    }

    fn final_state<'f>(&self, live: &'f Fields) -> Option<&'f str> {
        if live.text(STATE)?.starts_with("deleted") { Some("deleted") } else { None }
    }

    fn may_be_unrecorded(&self, estate: &Estate, declaration: &Declaration, id: &str) -> Option<String> {
        let may_be_instant = match declaration.fields.entry(TYPE, "") {
            Some(declared) => !matches!(declared.value.text(), Some("maintain" | "request")),
            None => estate.all(ResourceKind::Instance).values().any(|live| live.tag(MEMBER_TAG) == Some(id)),
        };
        if !may_be_instant {
            return None;
        }
        Some(format!("an instant fleet is listed only by its id; record `aws ec2 describe-fleets --fleet-ids {id}`"))
    }

    fn inspect(&self, target: &Target, inspection: &mut Inspection) {
        if let Some(launcher) = target.context.launchers.named(target.kind, &target.id)
            && why_it_launches_no_more(target.live, target.context.circumstances.now).is_none()
        {
            let mut launch = NextLaunch::of(target);
            launch.check_options(launcher);
            launch.finish(inspection);
        }
    }

    fn advise(&self, open: &mut [Finding], _ignored: &[Finding], _estate: &Estate) {
        advise_mending(open, ResourceKind::Fleet);
    }

    fn launches(&self) -> bool {
        true
    }

    fn launching(&self) -> &'static Launching {
        &Launching { references: &[REFERENCE], other_sources: &[CONFIGS], sizes: &[] }
    }

    fn launcher<'a>(&self, _estate: &'a Estate, id: &'a str, live: &'a Fields) -> Option<Launcher<'a>> {
        if live.is_true(LOST) || self.final_state(live).is_some() {
            return None;
        }
        let mut options = Vec::new();
        for config in live.value(CONFIGS).records() {
            options.extend(launch_options(REFERENCE.known(config), config.value(OVERRIDES).records()));
        }
        Some(Launcher {
            kind: ResourceKind::Fleet,
            owner_kind: OwnerKind::Fleet,
            name: id,
            fields: live,
            options,
            members: live.value(MEMBERS).members().iter().collect(),
            is_settled: true,
            is_spent: live.text(TYPE) == Some("instant"),
        })
    }
}

/// Whether a fleet is known to be deleted, and to have left its instances running.
pub fn has_left_its_instances(live: &Fields) -> bool {
    live.is_true(LOST) || matches!(live.text(STATE), Some("deleted" | "deleted_running"))
}

/// Why the fleet would not replace a member. It is said of the member.
pub fn why_it_launches_no_more(live: &Fields, now: Time) -> Option<&'static str> {
    if live.text(TYPE) != Some("maintain") {
        return Some("its fleet does not replace instances");
    }
    if live.text(STATE).is_some_and(|state| !["submitted", "active", "modifying"].contains(&state)) {
        return Some("its fleet is not active");
    }
    let end = live.text(VALID_UNTIL).and_then(|text| GivenTime::parse(text, now).ok()).map(|given| given.start);
    if end.is_some_and(|end| end <= now) {
        return Some("its fleet has expired");
    }
    None
}
