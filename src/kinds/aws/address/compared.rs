//! How an address and its association are compared, and what it takes to change them.

use std::borrow::Cow;

use super::*;
use crate::compare::declared::{as_written, take_back_if_withdrawn};
use crate::compare::{Compared, Comparison, Excuse, Expected, Mismatch, Remedy, Target, VerdictBuilder, Want};
use crate::kinds::aws::instance;
use crate::kinds::echo::{is_echo, is_in_code};
use crate::model::{Action, Declaration, Effect, Fields, Need, Path, ResourceKind, Str, Value};

impl Compared for Address {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        let mut expected = as_written(target, declaration, verdict);
        let mut association = take_association(&mut expected, target.live);
        if !declaration.policy.contributes && target.contributions().next().is_some() {
            association = None;
        }
        if !association.as_ref().is_some_and(|want| is_held_by(target.live, want.value())) {
            expected.remove(&PRIVATE_IP.into());
        }
        if let Some(mut want) = association {
            want.excuse = excuse(target, declaration, &want);
            expected.insert(ASSOCIATION.into(), want);
        }
        take_back_if_withdrawn(&mut expected, target, |_, holder| is_held_by(target.live, holder));
        if !declaration.policy.contributes && !expected.contains_key(&PUBLIC_IP.into()) {
            // Many declarations ask only for an address, whichever it is, and it has been seen to have one.
            verdict.equal(&PUBLIC_IP.into(), target.live.value(PUBLIC_IP));
        }
        Comparison::of(target).run(&expected, verdict);
    }

    fn resolve<'v>(&self, target: &Target, path: &Path, value: &'v Value, _needs: &mut Vec<Need>) -> Cow<'v, Value> {
        if path.field == ASSOCIATION && is_held_by(target.live, value) {
            return Cow::Owned(target.live.value(ASSOCIATION).clone());
        }
        Cow::Borrowed(value)
    }

    fn remedy(&self, _target: &Target, mismatch: &Mismatch) -> Remedy {
        if mismatch.path.field == ASSOCIATION && *mismatch.expected == Value::None {
            return Remedy::new(Action::InPlace, "DisassociateAddress takes it away, which cuts its connections");
        }
        if mismatch.path.field == ASSOCIATION && *mismatch.live != Value::None {
            let why = "something else has it: moving it back cuts that one's connections";
            return Remedy::new(Action::InPlace, why);
        }
        Remedy::of(mismatch.path.field)
    }

    fn lost_when_replaced(&self, live: &Fields) -> Option<String> {
        live.text(PUBLIC_IP).map(|public_ip| format!("the address {public_ip}"))
    }

    fn losses(&self, target: &Target, effect: Effect, _successor: Option<&Declaration>) -> Vec<Str> {
        if effect.removes() { Vec::from_iter(target.live.text(PUBLIC_IP).map(Str::from)) } else { Vec::new() }
    }

    fn alias<'f>(&self, live: &'f Fields) -> Option<&'f str> {
        live.text(PUBLIC_IP)
    }
}

/// Whether the address is associated with this instance or interface.
fn is_held_by(live: &Fields, holder: &Value) -> bool {
    holder.text().is_some_and(|id| live.text(ASSOCIATION) == Some(id) || live.text(INTERFACE) == Some(id))
}

/// An association names an instance or an interface, and Terraform then fills in the other. The code says which one
/// was asked for. Without the code, either will do.
fn take_association<'a>(expected: &mut Expected<'a>, live: &Fields) -> Option<Want<'a>> {
    let mut named = Vec::new();
    named.extend(expected.remove(&ASSOCIATION.into()));
    named.extend(expected.remove(&INTERFACE.into()));
    named.retain(|want| *want.value() != Value::None);
    if named.iter().any(is_in_code) {
        named.retain(is_in_code);
    }
    let position = named.iter().position(|want| is_held_by(live, want.value())).unwrap_or(0);
    named.into_iter().nth(position)
}

fn excuse(target: &Target, declaration: &Declaration, want: &Want) -> Option<Excuse> {
    let holder = want.value().text()?;
    if !holder.starts_with("eni-") {
        return instance::excuse_for_absence(target.context, holder, declaration, want);
    }
    if target.context.reports_missing(ResourceKind::NetworkInterface, holder) {
        return Some(Excuse::Any("its interface is missing, which has a finding of its own"));
    }
    let is_declared = !target.context.declarations_of(ResourceKind::NetworkInterface, holder).is_empty();
    if is_echo(declaration, want) && !is_declared {
        return Some(Excuse::Any("Terraform saw it on an interface that may be a NAT gateway's or a load balancer's"));
    }
    None
}
