//! How an EC2 instance is compared, and what it takes to change it.

use std::borrow::Cow;

use super::expected::expected_of;
use super::{
    IMAGE, Instance, NIC_ID, SPOT_REQUEST, STATE, STOP_PROTECTION, TEMPLATE_ID, TEMPLATE_VERSION,
    TERMINATION_PROTECTION, TYPE, VOLUME_ID, advice, by_declaration, by_owner, inspected, losses, observe, remedy,
    state,
};
use crate::compare::preview::Protection;
use crate::compare::{Compared, Inspection, Layer, Machine, Mismatch, Remedy, Target, VerdictBuilder};
use crate::kinds::aws::image;
use crate::model::{
    Action, Declaration, Effect, Entry, Estate, Fields, Finding, FindingKind, Image, Need, Owner, Path, Str, Time,
    Value,
};

impl Compared for Instance {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        by_declaration::compare(target, declaration, verdict);
    }

    fn compare_undeclared(&self, target: &Target, declarations: &[&Declaration]) -> Option<VerdictBuilder> {
        by_owner::compare(target, declarations)
    }

    fn inspect(&self, target: &Target, inspection: &mut Inspection) {
        inspected::inspect(target, inspection);
    }

    fn machine<'f>(&self, live: &'f Fields) -> Option<Machine<'f>> {
        Some(Machine { image: live.text(IMAGE), instance_type: live.text(TYPE), state: live.text(STATE) })
    }

    fn first_launched_at(&self, live: &Fields) -> Option<Time> {
        state::first_launched_at(live)
    }

    fn image(&self, estate: &Estate, id: &str) -> Image {
        image::describe(estate, id)
    }

    fn observe<'a>(&self, target: &Target<'a>, path: &Path, needs: &mut Vec<Need>) -> Cow<'a, Value> {
        observe::live_value(target, path, needs)
    }

    fn resolve<'v>(&self, target: &Target, path: &Path, value: &'v Value, needs: &mut Vec<Need>) -> Cow<'v, Value> {
        observe::as_reported(target, path, value, needs)
    }

    fn remedy(&self, target: &Target, mismatch: &Mismatch) -> Remedy {
        remedy::remedy(target, mismatch)
    }

    fn conditional_update(&self, target: &Target, mismatch: &Mismatch) -> Action {
        remedy::conditional_update(target.live, mismatch)
    }

    fn forces_replacement(&self, target: &Target, mismatch: &Mismatch) -> bool {
        remedy::forces_replacement(target, mismatch)
    }

    fn lost_when_replaced(&self, live: &Fields) -> Option<String> {
        losses::lost_data(live)
    }

    fn is_stopped(&self, live: &Fields) -> bool {
        state::is_stopped(live)
    }

    fn can_inspect_for(&self, kind: FindingKind, estate: &Estate) -> bool {
        inspected::can_inspect_for(kind, estate)
    }

    fn final_state<'f>(&self, live: &'f Fields) -> Option<&'f str> {
        state::final_state(live)
    }

    fn id_prefix(&self) -> Option<&'static str> {
        Some("i-")
    }

    fn request_id<'f>(&self, live: &'f Fields) -> Option<&'f str> {
        live.text(SPOT_REQUEST)
    }

    fn owner(&self, target: &Target) -> Option<Owner> {
        by_owner::owner(target)
    }

    fn protection(&self, effect: Effect) -> Option<Protection> {
        if effect == Effect::Restart {
            return Some(Protection { name: "stop protection", field: STOP_PROTECTION });
        }
        effect.removes().then_some(Protection { name: "termination protection", field: TERMINATION_PROTECTION })
    }

    fn losses(&self, target: &Target, effect: Effect, successor: Option<&Declaration>) -> Vec<Str> {
        losses::losses(target.live, effect, successor)
    }

    fn shows_lineage(&self) -> bool {
        true
    }

    fn launched_from<'f>(&self, live: &'f Fields) -> Option<(&'f str, u64)> {
        Some((live.text(TEMPLATE_ID)?, live.text(TEMPLATE_VERSION)?.parse().ok()?))
    }

    fn tagged_by<'f>(&self, live: &'f Fields) -> Vec<&'f str> {
        let launchers = [live.text(TEMPLATE_ID), live.tag(by_owner::GROUP_TAG)].into_iter().flatten();
        // Its volumes' tags are among its fields, and so is its interfaces' description.
        let attached = live.each(VOLUME_ID).iter().chain(live.each(NIC_ID));
        launchers.chain(attached.filter_map(|entry| entry.value.text())).collect()
    }

    fn wanted(&self, declared: &Fields, inherited: &Fields, live: &Fields) -> Fields {
        let expected = expected_of(&[(inherited, Layer::Template), (declared, Layer::Declaration)], live);
        Vec::from_iter(expected.into_iter().map(|(path, want)| Entry::new(path, want.value().clone()))).into()
    }

    fn advise(&self, open: &mut [Finding], ignored: &[Finding], estate: &Estate) {
        advice::advise(open, ignored, estate);
    }
}
