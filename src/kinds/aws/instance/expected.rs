//! Turns declared fields and launch template data into what is expected at the paths that an instance shows.

use std::borrow::Cow;
use std::collections::BTreeSet;

use compact_str::format_compact;

use super::observe::ssm_parameter;
use super::*;
use crate::compare::lineage::ReferenceFields;
use crate::compare::{Excuse, Expected, Layer, Want};
use crate::model::{Entry, Fields, FindingKind, KEY_SEPARATOR, Path, Value, within};

pub const REFERENCE: ReferenceFields =
    ReferenceFields { id: TEMPLATE_ID, name: TEMPLATE_NAME, version: TEMPLATE_VERSION };

pub const ENCRYPTED_ANYWAY: &str =
    "it is encrypted, as EBS encryption by default or an encrypted snapshot overrules false";

/// What `layers` ask of `live`. A later layer wins over an earlier one, field by field.
pub fn expected_of<'a>(layers: &[(&'a Fields, Layer)], live: &Fields) -> Expected<'a> {
    let mut expected = Expected::new();
    for (fields, layer) in layers {
        let mut own = Expected::new();
        // Tags given for the launch come first, so that the instance's and the volumes' own win.
        for entry in fields.each(LAUNCH_TAGS) {
            for path in launch_tag_paths(entry, layers, live) {
                own.insert(path, Want::of(entry, *layer));
            }
        }
        for entry in fields.entries() {
            if let Some(path) = on_instance(&entry.path, live) {
                let mut want = Want::of(entry, *layer);
                if path.field == GROUP_IDS
                    && let Some(other) = own.remove(&path)
                {
                    want = with_both_lists_of_groups(other, want);
                }
                note_exceptions(&path, &mut want);
                own.insert(path, want);
            }
        }
        if expected.is_empty() {
            expected = own;
        } else {
            expected.append(&mut own);
        }
    }
    expected
}

/// Security groups can be given both by name and by id.
fn with_both_lists_of_groups<'a>(first: Want<'a>, second: Want<'a>) -> Want<'a> {
    match (first.value(), second.value()) {
        (Value::Unknown(_), _) => first,
        (_, Value::Unknown(_)) => second,
        (one, other) => {
            let all = Value::set(one.members().iter().chain(other.members()).cloned());
            let mut both = Want::new(Cow::Owned(all), second.layer);
            both.asked_by = second.asked_by;
            both
        }
    }
}

/// Marks the values from which an instance can differ though nobody has edited it.
pub fn note_exceptions(path: &Path, want: &mut Want) {
    if ssm_parameter(want.value()).is_some() {
        want.differs_as = Some(FindingKind::Outdated);
    }
    if path.field == VOLUME_ENCRYPTED && *want.value() == Value::Flag(false) {
        want.excuse = Some(Excuse::Any(ENCRYPTED_ANYWAY));
    }
}

/// Where an instance shows a declared field. `None` for one that is no property of the instance.
pub fn on_instance(path: &Path, live: &Fields) -> Option<Path> {
    let field = path.field;
    if field == LAUNCH_TAGS || REFERENCE.contains(field) || !matches!(field.table(), TABLE | REQUIREMENTS) {
        return None;
    }
    if is_device(path) {
        let inner_keys = &path.key[path.outer_key().len()..];
        return Some(Path { field, key: format_compact!("{}{inner_keys}", device(path.outer_key(), live)) });
    }
    let is_primary = path.key == PRIMARY;
    Some(match field {
        GROUP_NAMES => GROUP_IDS.into(),
        NIC_GROUPS if is_primary => GROUP_IDS.into(),
        NIC_SUBNET if is_primary => SUBNET.into(),
        NIC_PRIVATE_IP if is_primary => PRIVATE_IP.into(),
        _ => path.clone(),
    })
}

pub fn is_device(path: &Path) -> bool {
    within(path.field.name, "BlockDeviceMappings")
}

pub fn is_interface(path: &Path) -> bool {
    within(path.field.name, "NetworkInterfaces")
}

/// `/dev/` is optional.
pub fn is_same_device(one: &str, other: &str) -> bool {
    one.trim_start_matches("/dev/") == other.trim_start_matches("/dev/")
}

/// The live name of a declared device. The root need not be named.
pub(super) fn device<'a>(declared: &'a str, live: &'a Fields) -> &'a str {
    if declared == ROOT {
        return live.text(ROOT_DEVICE).unwrap_or(declared);
    }
    let mut attached = live.each(VOLUME_ID).iter().map(|entry| entry.path.key.as_str());
    attached.find(|name| is_same_device(name, declared)).unwrap_or(declared)
}

fn launch_tag_paths(entry: &Entry, layers: &[(&Fields, Layer)], live: &Fields) -> Vec<Path> {
    match entry.path.key.split_once(KEY_SEPARATOR) {
        Some(("instance", tag)) => vec![Path::new(TAGS, tag)],
        Some(("volume", tag)) => {
            let on_volume = |name| Path { field: VOLUME_TAGS, key: format_compact!("{name}{KEY_SEPARATOR}{tag}") };
            volumes_made_at_launch(layers, live).into_iter().map(on_volume).collect()
        }
        _ => vec![entry.path.clone()],
    }
}

/// The root and the declared devices, where they are attached.
fn volumes_made_at_launch<'a>(layers: &[(&'a Fields, Layer)], live: &'a Fields) -> BTreeSet<&'a str> {
    let mut devices = BTreeSet::from([device(ROOT, live)]);
    for entry in layers.iter().flat_map(|(fields, _)| fields.entries()) {
        if is_device(&entry.path) && entry.path.field != VOLUME_ID {
            devices.insert(device(entry.path.outer_key(), live));
        }
    }
    devices.retain(|name| live.entry(VOLUME_ID, name).is_some());
    devices
}
