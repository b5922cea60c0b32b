//! The least disruptive way that EC2 allows to make an instance match. The field's row says, unless the values do.

use super::by_owner::owner;
use super::expected::{is_device, is_interface};
use super::observe::{has_instance_store_root, lacks_attachment};
use super::*;
use crate::compare::{Mismatch, Remedy, Target};
use crate::model::{Action, Fields, FindingKind, OwnerKind, Value};

pub fn remedy(target: &Target, mismatch: &Mismatch) -> Remedy {
    let path = mismatch.path;
    let field = path.field;
    if lacks_attachment(target.live, path) {
        return Remedy::new(Action::InPlace, "it is not attached, and can be attached to a running instance");
    }
    if field == STATE && mismatch.expected.text() == Some("stopped") {
        return Remedy::new(Action::InPlace, "StopInstances stops it, which erases its instance store");
    }
    if field == USER_DATA && mismatch.kind == FindingKind::Outdated {
        return Remedy::new(Action::Replace, "user data runs only at first boot");
    }
    if is_device(path) {
        return for_a_volume(target.live, mismatch);
    }
    if field.remedy == Action::Restart {
        return for_a_stop(target, mismatch);
    }
    let is_primary = path.outer_key() == PRIMARY;
    if is_interface(path) && !is_primary && field.remedy == Action::Replace {
        return Remedy::new(Action::InPlace, "another interface can be attached in its place");
    }
    if field == NIC_PRIMARY_IPV6 && is_primary && *mismatch.live == Value::Flag(true) {
        return Remedy::new(Action::Replace, "a primary IPv6 address cannot be switched off");
    }
    Remedy::of(field)
}

fn for_a_volume(live: &Fields, mismatch: &Mismatch) -> Remedy {
    let field = mismatch.path.field;
    let device = mismatch.path.outer_key();
    let is_root = device == ROOT || live.text(ROOT_DEVICE) == Some(device);
    if field == VOLUME_SIZE && mismatch.shrinks() {
        if is_root {
            return Remedy::new(Action::Replace, "a root volume cannot shrink");
        }
        let why = "a volume cannot shrink, but a smaller one can be attached in its place and the data copied";
        return Remedy::new(Action::InPlace, why);
    }
    if field.remedy == Action::Replace && !is_root && live.entry(VOLUME_ID, device).is_some() {
        let why = "a volume cannot change in this, but another can be attached in its place and the data copied";
        return Remedy::new(Action::InPlace, why);
    }
    Remedy::of(field)
}

/// For a field that changes only on a stopped instance.
fn for_a_stop(target: &Target, mismatch: &Mismatch) -> Remedy {
    let field = mismatch.path.field;
    if has_instance_store_root(target.live) {
        return Remedy::new(Action::Replace, "it needs a stop, and an instance-store root cannot be stopped");
    }
    if changes_architecture(mismatch) {
        return Remedy::new(Action::Replace, "the new type has another architecture, which needs another image");
    }
    let launched_by = owner(target).map(|owner| owner.kind);
    if target.live.text(MARKET) == Some("spot") {
        if field == TYPE {
            return Remedy::new(Action::Replace, "a Spot Instance cannot change its type");
        }
        // The instance does not say whether its request is persistent, so only its declaration can.
        let request_type = target.declaration.and_then(|declaration| declaration.fields.text(SPOT_TYPE));
        if request_type != Some("persistent") || matches!(launched_by, Some(OwnerKind::Group | OwnerKind::Fleet)) {
            let why = "it needs a stop, and only a persistent Spot Instance outside a fleet can be stopped";
            return Remedy::new(Action::Replace, why);
        }
    }
    if launched_by == Some(OwnerKind::Group) {
        let why = "it needs a stop, and its group replaces a member that stops unless it is in Standby";
        return Remedy::new(Action::Restart, why);
    }
    Remedy::of(field)
}

/// What CloudFormation's "Conditional" comes to for this instance.
pub fn conditional_update(live: &Fields, mismatch: &Mismatch) -> Action {
    let field = mismatch.path.field;
    if field.has(UPDATED_WITH_A_STOP) {
        if has_instance_store_root(live) || changes_architecture(mismatch) {
            return Action::Replace;
        }
        return if live.text(ROOT_TYPE) == Some("ebs") { Action::Restart } else { Action::MayReplace };
    }
    let is_dedicated = |value: &Value| matches!(value.text(), Some("dedicated" | "host"));
    match field {
        VOLUME_DELETED_WITH if !lacks_attachment(live, mismatch.path) => Action::InPlace,
        GROUP_IDS if live.text(VPC).or(live.text(SUBNET)).is_some() => Action::InPlace,
        TENANCY if is_dedicated(mismatch.expected) && is_dedicated(mismatch.live) => Action::Restart,
        GROUP_IDS | TENANCY => Action::Replace,
        _ if is_device(mismatch.path) => Action::Replace,
        _ => Action::MayReplace,
    }
}

/// Whether Terraform's provider replaces the instance for these values, though not for others of the field.
pub fn forces_replacement(target: &Target, mismatch: &Mismatch) -> bool {
    let path = mismatch.path;
    match path.field {
        USER_DATA => target.declaration.is_some_and(|declaration| declaration.policy.user_data_replaces),
        NIC_PRIMARY_IPV6 => *mismatch.live == Value::Flag(true),
        _ if is_device(path) => !mismatch.inherited && lacks_attachment(target.live, path),
        _ => changes_architecture(mismatch),
    }
}

/// Whether each expected type has another architecture than the live one.
fn changes_architecture(mismatch: &Mismatch) -> bool {
    if mismatch.path.field != TYPE {
        return false;
    }
    let Some(live_is_arm) = mismatch.live.text().and_then(is_arm) else { return false };
    let several = mismatch.expected.members().iter().map(|name| name.as_str());
    mismatch.expected.text().into_iter().chain(several).all(|name| is_arm(name) == Some(!live_is_arm))
}

/// From a type's name: Graviton families have a `g` after the generation. `None` where the name does not tell.
fn is_arm(instance_type: &str) -> Option<bool> {
    if instance_type.starts_with("mac") {
        return None;
    }
    let (family, _size) = instance_type.split_once('.')?;
    let is_digit = |character: char| character.is_ascii_digit();
    let options = family[family.find(is_digit)?..].trim_start_matches(is_digit);
    Some(family == "a1" || options.starts_with('g') || options.contains("-gb"))
}

#[cfg(test)]
mod tests {
    use super::is_arm;

    #[test]
    fn a_types_name_tells_its_architecture() {
        for name in ["t4g.nano", "a1.large", "c7gn.xlarge", "g5g.metal", "im4gn.large", "hpc7g.4xlarge"] {
            assert_eq!(is_arm(name), Some(true), "{name}");
        }
        for name in ["t3a.nano", "g4dn.xlarge", "m7i-flex.large", "u-6tb1.metal", "gr6.4xlarge"] {
            assert_eq!(is_arm(name), Some(false), "{name}");
        }
        assert_eq!([is_arm("mac2.metal"), is_arm("large")], [None, None]);
    }
}
