//! Leaves the values of an instance's volumes, interface and address to their own declarations, so that what
//! Terraform last saw of them on the instance raises nothing, and one change gives one finding.

use std::borrow::Cow;

use super::expected::{device, is_device};
use super::*;
use crate::compare::{Context, Excuse, Expected, Layer, Target, Want};
use crate::kinds::aws::network_interface;
use crate::kinds::controllers;
use crate::kinds::echo::is_echo;
use crate::model::{Declaration, FieldId, Format, Path, ResourceKind, Value};

/// The fields of an instance that are its primary interface's, each with the interface's own name for it.
const OF_THE_INTERFACE: [(FieldId, FieldId); 2] =
    [(GROUP_IDS, network_interface::GROUPS), (SOURCE_DEST_CHECK, network_interface::SOURCE_DEST_CHECK)];
/// Those that hold that interface's further addresses.
const ADDRESSES: [FieldId; 4] = [NIC_SECONDARY_IPS, IPV6_ADDRESSES, IPV6_COUNT, NIC_PRIMARY_IPV6];

/// Who answers for a device that Terraform saw on the instance.
enum Keeper {
    Instance,
    /// A declaration of the volume or of its attachment, or a CSI driver.
    Other,
    Unknown,
}

pub fn leave_to_owners<'a>(today: &mut Expected<'a>, target: &Target<'a>, declaration: &Declaration) {
    if declaration.at.format == Format::Terraform {
        leave_volumes(today, target, declaration);
        excuse_public_address(today, declaration);
    }
    if let Some(interface) = target.live.keyed_text(NIC_ID, PRIMARY) {
        leave_interface(today, target.context, declaration, interface);
    }
    excuse_missing(today, target.context);
}

/// A volume or an interface that the instance names cannot be attached while it is missing.
fn excuse_missing(today: &mut Expected, context: &Context) {
    for (path, want) in today {
        let kind = match path.field {
            VOLUME_ID => ResourceKind::Volume,
            NIC_ID => ResourceKind::NetworkInterface,
            _ => continue,
        };
        if want.value().text().is_some_and(|id| context.reports_missing(kind, id)) {
            want.excuse = Some(Excuse::Any("it is missing, and has a finding of its own"));
        }
    }
}

fn leave_volumes(today: &mut Expected, target: &Target, declaration: &Declaration) {
    let may_be_others = |path: &Path, want: &Want| {
        is_device(path) && target.live.text(ROOT_DEVICE) != Some(path.outer_key()) && is_echo(declaration, want)
    };
    today.retain(|path, want| {
        if !may_be_others(path, want) {
            return true;
        }
        match keeper(target, declaration, path.outer_key()) {
            Keeper::Instance => {}
            Keeper::Other => return false,
            Keeper::Unknown => {
                let reason = "Terraform saw a volume there that something else may have attached, and taken away since";
                want.excuse = Some(Excuse::Any(reason));
            }
        }
        true
    });
}

fn keeper(target: &Target, declaration: &Declaration, name: &str) -> Keeper {
    let context = target.context;
    let attached = target.live.keyed_text(VOLUME_ID, name);
    let mut seen_volumes = declaration.policy.seen_volumes.iter();
    let seen = seen_volumes.find(|(seen_at, _)| device(seen_at, target.live) == name).map(|(_, id)| id.as_str());
    let is_others = |id: &str| {
        let live = context.estate.get(ResourceKind::Volume, id);
        context.declarations_of(ResourceKind::Volume, id).iter().any(|one| one.policy.owns_only.is_none())
            || context.reports_missing(ResourceKind::Volume, id)
            || live.is_some_and(|live| live.tags().iter().any(|tag| controllers::marks_csi_volume(&tag.path.key)))
    };
    let entries = declaration.fields.entries().iter();
    let mut entries =
        entries.filter(|entry| is_device(&entry.path) && device(entry.path.outer_key(), target.live) == name);
    let had_csi_tag = entries.clone().any(|entry| controllers::marks_csi_volume(entry.path.inner_key()));
    if had_csi_tag || attached.into_iter().chain(seen).any(is_others) {
        return Keeper::Other;
    }

    // What is attached after the launch is not deleted with the instance, so a volume that is came with it.
    let may_have_come_later =
        entries.any(|entry| entry.path.field == VOLUME_DELETED_WITH && entry.value == Value::Flag(false));
    let has_left = attached.is_none() || seen.is_some_and(|seen| Some(seen) != attached);
    let is_gone = seen.is_some_and(|id| context.estate.get(ResourceKind::Volume, id).is_none());
    if may_have_come_later && has_left && (is_gone || controllers::is_kubernetes_node(target.live)) {
        return Keeper::Unknown;
    }
    Keeper::Instance
}

fn leave_interface<'a>(today: &mut Expected<'a>, context: &Context<'a>, declaration: &Declaration, interface: &str) {
    let declares = |other: &&&Declaration| !other.policy.contributes && other.policy.owns_only.is_none();
    let compared = context.declarations_of(ResourceKind::NetworkInterface, interface).iter().find(declares);
    let unread = context.unread_declarations_of(ResourceKind::NetworkInterface, interface).iter().find(declares);
    if let Some(owner) = compared.or(unread) {
        today.retain(|path, want| !ADDRESSES.contains(&path.field) || !is_echo(declaration, want));
        for (ours, theirs) in OF_THE_INTERFACE {
            let is_ours_an_echo = today.get(&ours.into()).is_some_and(|want| is_echo(declaration, want));
            let Some(entry) = owner.fields.entry(theirs, "").filter(|_| is_ours_an_echo) else { continue };
            if compared.is_some() {
                today.remove(&ours.into());
            } else {
                // Interfaces were not listed, so only the instance can show whether it is as its owner wants.
                today.insert(ours.into(), Want::new(Cow::Borrowed(&entry.value), Layer::Declaration));
            }
        }
    }
    if let Some(want) = today.get_mut(&GROUP_IDS.into()) {
        network_interface::leave_attached_groups(want, context, interface);
    }
}

/// Terraform takes any public address, an Elastic IP too, for one that the instance was launched with.
fn excuse_public_address(today: &mut Expected, declaration: &Declaration) {
    if let Some(want) = today.get_mut(&Path::new(NIC_PUBLIC_IP, PRIMARY))
        && *want.value() == Value::Flag(true)
        && declaration.policy.last_seen
        && is_echo(declaration, want)
    {
        want.excuse = Some(Excuse::Any("Terraform saw a public address, which may have been an Elastic IP"));
    }
}

/// Whether a declaration of this instance names this interface, and so answers for its attachment.
pub fn declares_interface(context: &Context, instance: &str, interface: &str) -> bool {
    let declarations = context.declarations_of(ResourceKind::Instance, instance).iter();
    declarations.flat_map(|one| one.fields.each(NIC_ID)).any(|entry| entry.value.text() == Some(interface))
}

/// Why it is no finding that something which `want` attaches to this instance is not attached to it.
pub fn excuse_for_absence(context: &Context, instance: &str, declaration: &Declaration, want: &Want) -> Option<Excuse> {
    if context.reports_missing(ResourceKind::Instance, instance) {
        return Some(Excuse::Any("its instance is missing, which has a finding of its own"));
    }
    let live = context.estate.get(ResourceKind::Instance, instance);
    let is_gone = live.is_none_or(|live| final_state(live).is_some());
    if is_gone && context.estate.unlisted(ResourceKind::Instance).is_none() && is_echo(declaration, want) {
        return Some(Excuse::Any("the instance that Terraform saw it on is gone, and nothing declares that instance"));
    }
    None
}
