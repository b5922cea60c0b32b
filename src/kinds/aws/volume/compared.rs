//! How a volume and its attachments are compared, and what it takes to change them.

use std::borrow::Cow;

use super::declared::ANY_DEVICE;
use super::*;
use crate::compare::declared::{as_written, take_back_if_withdrawn};
use crate::compare::{Compared, Comparison, Excuse, Expected, Mismatch, Remedy, Target, VerdictBuilder};
use crate::kinds::aws::instance;
use crate::kinds::echo::is_echo;
use crate::model::{Action, Declaration, Effect, Estate, Fields, Finding, Kind, Need, Path, Str, Value};

impl Compared for Volume {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        let mut expected = as_written(target, declaration, verdict);
        drop_what_follows_from_the_type(&mut expected, declaration, target.live);
        for (path, want) in &mut expected {
            if path.field == ENCRYPTED && *want.value() == Value::Flag(false) {
                want.excuse = Some(Excuse::Any(instance::ENCRYPTED_ANYWAY));
            } else if path.field == ATTACHMENTS {
                want.excuse = instance::excuse_for_absence(target.context, &path.key, declaration, want);
            }
        }
        take_back_if_withdrawn(&mut expected, target, |path, _| target.live.at(path).is_some());
        Comparison::of(target).run(&expected, verdict);
    }

    fn resolve<'v>(&self, target: &Target, path: &Path, value: &'v Value, needs: &mut Vec<Need>) -> Cow<'v, Value> {
        if path.field.kind == Kind::Key {
            return instance::key_as_reported(target.context.estate, value, needs);
        }
        if path.field == ATTACHMENTS
            && let Some(declared) = value.text()
            && let Some(live) = target.live.keyed_text(ATTACHMENTS, &path.key)
            && (declared == ANY_DEVICE || instance::is_same_device(declared, live))
        {
            return Cow::Owned(Value::Text(live.into()));
        }
        Cow::Borrowed(value)
    }

    fn remedy(&self, target: &Target, mismatch: &Mismatch) -> Remedy {
        let field = mismatch.path.field;
        if field == SIZE && mismatch.shrinks() {
            return Remedy::new(Action::Replace, "a volume cannot shrink, so accept its size or copy it to a new one");
        }
        if field == ATTACHMENTS && *mismatch.expected == Value::None {
            return Remedy::new(Action::InPlace, "unmount it before it is detached, or data may be lost");
        }
        if field == ATTACHMENTS && *mismatch.live != Value::None {
            return Remedy::new(
                Action::InPlace,
                "unmount it, or data may be lost, and then detach and attach it again",
            );
        }
        if field == ATTACHMENTS && !target.live.each(ATTACHMENTS).is_empty() {
            let why = "another instance has it: unmount it there before you detach it, or data may be lost";
            return Remedy::new(Action::InPlace, why);
        }
        Remedy::of(field)
    }

    fn lost_when_replaced(&self, _live: &Fields) -> Option<String> {
        Some("the volume's data".into())
    }

    fn losses(&self, target: &Target, effect: Effect, _successor: Option<&Declaration>) -> Vec<Str> {
        if effect.removes() { vec![target.id.clone()] } else { Vec::new() }
    }

    fn final_state<'f>(&self, live: &'f Fields) -> Option<&'f str> {
        live.text(STATE).filter(|state| matches!(*state, "deleting" | "deleted"))
    }

    fn tagged_by<'f>(&self, live: &'f Fields) -> Vec<&'f str> {
        live.each(ATTACHMENTS).iter().map(|attachment| attachment.path.key.as_str()).collect()
    }

    fn advise(&self, open: &mut [Finding], _ignored: &[Finding], estate: &Estate) {
        advice::add(open, estate);
    }
}

/// Some types have no IOPS to set, and the speed that Terraform saw says nothing of a volume of another type.
fn drop_what_follows_from_the_type(expected: &mut Expected, declaration: &Declaration, live: &Fields) {
    let declared_type = declaration.fields.text(TYPE);
    if declared_type.or(live.text(TYPE)).is_some_and(has_fixed_iops) {
        expected.remove(&IOPS.into());
    }
    if declared_type.is_some_and(|declared| Some(declared) != live.text(TYPE)) {
        expected.retain(|path, want| !matches!(path.field, IOPS | THROUGHPUT) || !is_echo(declaration, want));
    }
}

/// Whether the IOPS of a volume of this type follow from its size.
pub fn has_fixed_iops(volume_type: &str) -> bool {
    ["gp2", "standard", "st1", "sc1"].contains(&volume_type)
}
