//! What is expected of an ECS instance: what it inherits from its source, then its launch template, then its own.

use std::borrow::Cow;

use super::*;
use crate::compare::declared::{is_in_a_gap, list_gaps, note_unknown_template};
use crate::compare::lineage::ReferenceFields;
use crate::compare::{Expected, Layer, Matching, Target, VerdictBuilder, Want};
use crate::model::{Declaration, Entry, FieldId, Fields, FindingKind, Need, ResourceKind, Value};

const REFERENCE: ReferenceFields = ReferenceFields { id: TEMPLATE_ID, name: TEMPLATE_NAME, version: TEMPLATE_VERSION };

pub fn expected<'a>(target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) -> Expected<'a> {
    list_gaps(declaration, verdict);
    let own = &declaration.fields;
    let mut expected = match own.entry(SOURCE, "") {
        Some(reference) => from_source(target, reference, &mut verdict.needs),
        None => Expected::new(),
    };
    if let Some(reference) = REFERENCE.read(own) {
        match reference.and_then(|reference| reference.resolve(target.context, &mut verdict.needs)) {
            Ok(version) => lay_over(&mut expected, version.data, Layer::Template),
            Err(reason) => {
                // It may overrule anything that the source gives.
                expected.clear();
                note_unknown_template(reason, verdict);
            }
        }
    }
    expected.retain(|path, _| !is_in_a_gap(declaration, path));
    lay_over(&mut expected, own, Layer::Declaration);

    let format = declaration.at.format.definition();
    for (path, want) in &mut expected {
        if want.layer == Layer::Template {
            want.asked_by = REFERENCE.entry(own);
        }
        // An instance does not show what its source or template said when it was launched.
        if want.is_inherited() || format.reaches_only_new_members(target, declaration, path.field) {
            want.differs_as = Some(FindingKind::Outdated);
        }
        want.matching = match path.field {
            DISKS | INTERFACES => Matching::OneByOne,
            // An instance is in only one of its zones, and a clone gets only one of its source's groups.
            ZONES => Matching::Among,
            GROUPS if want.layer == Layer::Source => Matching::Among,
            _ => Matching::Usual,
        };
    }
    expected
}

fn lay_over<'a>(expected: &mut Expected<'a>, fields: &'a Fields, layer: Layer) {
    // The two ways to give security groups stand for each other.
    if *fields.value(GROUP) != Value::None || *fields.value(GROUPS) != Value::None {
        expected.retain(|path, _| !matches!(path.field, GROUP | GROUPS));
    }
    if fields.entry(ZONE, "").is_some() {
        expected.remove(&SWITCH.into());
    }
    for entry in fields.entries() {
        let field = entry.path.field;
        let is_property = field.table() == TABLE && !REFERENCE.contains(field) && !matches!(field, SOURCE | AMOUNT);
        // ROS takes an empty value for one that was not given.
        if is_property && entry.value != Value::None {
            expected.insert(entry.path.clone(), Want::of(entry, layer));
        }
    }
}

fn from_source<'a>(target: &Target<'a>, reference: &'a Entry, needs: &mut Vec<Need>) -> Expected<'a> {
    let estate = target.context.estate;
    let id = reference.value.text().unwrap_or_default();
    let listed = estate.get(ResourceKind::Instance, id);
    if listed.is_none() && !id.is_empty() {
        needs.extend([Need::Again(ResourceKind::Instance, id.into()), Need::Snapshot(id.into())]);
    }
    let mut expected = Expected::new();
    for field in TABLE.ids().filter(|field| field.has(CLONED)) {
        let value = match (listed.or(estate.former.get(id)), &reference.value) {
            (Some(source), _) => cloned_value(source, id, field),
            (None, Value::Unknown(_)) => Cow::Borrowed(&reference.value),
            (None, _) => {
                Cow::Owned(Value::unknown(format!("its source {id} is gone, and no snapshot of it is stored")))
            }
        };
        if *value != Value::None {
            let mut want = Want::new(value, Layer::Source);
            want.asked_by = Some(reference);
            expected.insert(field.into(), want);
        }
    }
    expected
}

fn cloned_value<'a>(source: &'a Fields, id: &str, field: FieldId) -> Cow<'a, Value> {
    let is_of_unread_disks = field.seen.call() == Some(DESCRIBE_DISKS) && source.entry(SYSTEM_SIZE, "").is_none();
    match source.value(field) {
        Value::None if is_of_unread_disks => {
            Cow::Owned(Value::unknown(format!("the disks of its source {id} were not read")))
        }
        Value::Records(disks) => Cow::Owned(Value::Records(disks.iter().map(cloned_disk).collect())),
        value => Cow::Borrowed(value),
    }
}

/// A clone's disk has the size and category of the source's, but a name and a device of its own.
fn cloned_disk(disk: &Fields) -> Fields {
    let mut clone = disk.clone();
    clone.retain(|entry| matches!(entry.path.field, DISK_SIZE | DISK_CATEGORY));
    clone
}
