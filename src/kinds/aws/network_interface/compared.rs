//! How a network interface and its attachments are compared, and what it takes to change them.

use std::borrow::Cow;

use super::declared::ATTACHED;
use super::*;
use crate::compare::declared::{as_written, take_back_if_withdrawn};
use crate::compare::{
    Compared, Comparison, Context, Expected, Matching, Mismatch, Remedy, Target, VerdictBuilder, Want, listed_value,
};
use crate::kinds::aws::instance;
use crate::kinds::echo::{excuse_rotated_addresses, is_echo, is_in_code};
use crate::model::{Action, Declaration, Fields, Kind, Need, Path, ResourceKind, Str, Value, within};

impl Compared for NetworkInterface {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        let mut expected = as_written(target, declaration, verdict);
        if let Some(want) = expected.get_mut(&GROUPS.into()) {
            leave_attached_groups(want, target.context, &target.id);
        }
        narrow_attachment(&mut expected, target, declaration);
        allow_no_further_addresses(&mut expected);
        if declaration.policy.last_seen {
            let estate = target.context.estate;
            let instance = target.live.text(ATTACHMENT).and_then(|id| estate.get(ResourceKind::Instance, id));
            excuse_rotated_addresses(&mut expected, target.live, instance.unwrap_or(Fields::EMPTY));
        }
        take_back_if_withdrawn(&mut expected, target, |path, added| {
            matches!(path.field, ATTACHMENT | ATTACHED_GROUP) && *self.observe(target, path, &mut Vec::new()) == *added
        });
        Comparison::of(target).run(&expected, verdict);
    }

    fn observe<'a>(&self, target: &Target<'a>, path: &Path, _needs: &mut Vec<Need>) -> Cow<'a, Value> {
        if path.field == ATTACHED_GROUP && target.live.value(GROUPS).members().contains(&path.key) {
            return Cow::Owned(Value::Text(ATTACHED.into()));
        }
        listed_value(target.live, path)
    }

    fn remedy(&self, _target: &Target, mismatch: &Mismatch) -> Remedy {
        let field = mismatch.path.field;
        if field == ATTACHMENT && *mismatch.expected == Value::None {
            return Remedy::new(Action::InPlace, "DetachNetworkInterface detaches it, which cuts its connections");
        }
        if field == ATTACHMENT && *mismatch.live != Value::None {
            let why = "another instance has it: detaching it cuts that one's connections";
            return Remedy::new(Action::InPlace, why);
        }
        if field == PRIMARY_IPV6 && *mismatch.live == Value::Flag(true) {
            return Remedy::new(Action::Replace, "a primary IPv6 address cannot be switched off");
        }
        Remedy::of(field)
    }

    fn forces_replacement(&self, target: &Target, mismatch: &Mismatch) -> bool {
        let wanted = mismatch.expected.members();
        match mismatch.path.field {
            PRIMARY_IPV6 => *mismatch.live == Value::Flag(true),
            PRIVATE_IPS => target.live.text(PRIVATE_IP).is_some_and(|primary| !wanted.iter().any(|ip| ip == primary)),
            _ => false,
        }
    }

    fn tagged_by<'f>(&self, live: &'f Fields) -> Vec<&'f str> {
        Vec::from_iter(live.text(ATTACHMENT))
    }
}

/// Takes the groups that resources of their own attach to this interface out of a list of its groups, and allows them.
pub fn leave_attached_groups<'a>(want: &mut Want<'a>, context: &Context<'a>, interface: &str) {
    let declarations = context.declarations_of(ResourceKind::NetworkInterface, interface).iter();
    let attached: Vec<&Str> =
        declarations.flat_map(|other| other.fields.each(ATTACHED_GROUP)).map(|group| &group.path.key).collect();
    if attached.is_empty() || matches!(want.value(), Value::Unknown(_)) {
        return;
    }
    let own = Value::set(want.value().members().iter().filter(|group| !attached.contains(group)).cloned());
    let asked_by = want.asked_by;
    *want = Want::new(Cow::Owned(own), want.layer);
    want.asked_by = asked_by;
    want.matching = Matching::Allowing(attached);
}

/// Terraform takes away the addresses beyond those that its code lists, unless the code also asks for a number of them.
fn allow_no_further_addresses(expected: &mut Expected) {
    let mut written: Vec<_> =
        expected.iter_mut().filter(|(path, want)| path.field.rotates && is_in_code(want)).collect();
    if written.iter().any(|(path, _)| path.field.kind == Kind::Number) {
        written.retain(|(path, _)| path.field.kind == Kind::Number);
    }
    for (_, want) in written {
        want.matching = Matching::Exact;
    }
}

/// Leaves the attachment to whatever else declares it. Its settings count only on the right instance.
fn narrow_attachment(expected: &mut Expected, target: &Target, declaration: &Declaration) {
    let is_of_attachment = |path: &Path| within(path.field.name, ATTACHMENT.name);
    let Some(declared) = declaration.fields.entry(ATTACHMENT, "") else { return };
    let live = target.live.text(ATTACHMENT);
    let is_in_a_declared_instance = || {
        let mut instances = declared.value.text().into_iter().chain(live);
        instances.any(|id| instance::declares_interface(target.context, id, &target.id))
    };
    let Some(want) = expected.get_mut(&ATTACHMENT.into()) else {
        // An attachment of its own has taken that path.
        return expected.retain(|path, want| !is_of_attachment(path) || !is_echo(declaration, want));
    };
    if is_echo(declaration, want) && is_in_a_declared_instance() {
        expected.retain(|path, want| !is_of_attachment(path) || !is_echo(declaration, want));
    } else if let Some(id) = declared.value.text().filter(|id| Some(*id) != live) {
        want.excuse = instance::excuse_for_absence(target.context, id, declaration, want);
        expected.retain(|path, _| !is_of_attachment(path) || path.field == ATTACHMENT);
    }
}
