//! Lays a group's or fleet's own choices over what its launch template expects of a member.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::expected::{note_exceptions, on_instance};
use super::*;
use crate::compare::lineage::Launcher;
use crate::compare::{Expected, Layer, VerdictBuilder, Want};
use crate::kinds::aws::{auto_scaling_group as group, launcher as overrides};
use crate::kinds::controllers;
use crate::model::{FieldId, Fields, Path, ResourceKind, Value, within};

/// `options` has the overrides of each way in which the owner could have launched the member.
pub fn overrule<'a>(
    today: &mut Expected<'a>,
    live: &'a Fields,
    launcher: &Launcher<'a>,
    options: &[&'a Fields],
    verdict: &mut VerdictBuilder,
) {
    apply_options(today, live, options);
    apply_groups_places(today, launcher.fields);
    follow_owners_placement(today, live);
    apply_groups_settings(today, launcher.fields);

    let is_mixed = launcher.fields.text(group::MIXED_ID).or(launcher.fields.text(group::MIXED_NAME)).is_some();
    if launcher.kind == ResourceKind::Fleet || is_mixed {
        // The owner chooses between Spot and On-Demand.
        today.retain(|path, _| !within(path.field.name, "InstanceMarketOptions"));
    }
    let is_requirement = |path: &Path| path.field.table() == REQUIREMENTS;
    let picks_by_requirements = options.iter().flat_map(|one| one.entries()).any(|entry| is_requirement(&entry.path));
    if picks_by_requirements || is_owners(today, TYPE) {
        today.retain(|path, _| !is_requirement(path));
    }
    if picks_by_requirements {
        today.remove(&TYPE.into());
        verdict.unverified(Path::from(TYPE), "its owner picks types by instance requirements");
    }
}

fn is_owners(today: &Expected, field: FieldId) -> bool {
    today.get(&field.into()).is_some_and(|want| want.layer == Layer::Owner)
}

fn allow_any_of<'a>(today: &mut Expected<'a>, path: Path, values: Vec<Cow<'a, Value>>) {
    if let Some(mut want) = Want::any_of(values, Layer::Owner) {
        note_exceptions(&path, &mut want);
        today.insert(path, want);
    }
}

fn apply_options<'a>(today: &mut Expected<'a>, live: &Fields, options: &[&'a Fields]) {
    let overridden: BTreeSet<&Path> = options.iter().flat_map(|one| one.entries()).map(|entry| &entry.path).collect();
    for in_override in overridden {
        let Some(path) = on_member(in_override, live) else { continue };
        let templates_value = today.remove(&path).map(|want| want.values()[0].clone());
        let choice = |option: &&'a Fields| option.at(in_override).map(Cow::Borrowed).or(templates_value.clone());
        // An option that leaves it to the template, which leaves it open, allows any value.
        let Some(mut values) = options.iter().map(choice).collect::<Option<Vec<_>>>() else { continue };
        if path.field == SUBNET {
            values = values.into_iter().flat_map(each_subnet).collect();
        }
        values.dedup();
        allow_any_of(today, path, values);
    }
}

fn on_member(path: &Path, live: &Fields) -> Option<Path> {
    match path.field {
        overrides::SUBNET => Some(SUBNET.into()),
        overrides::ZONE => Some(ZONE.into()),
        overrides::ZONE_ID => Some(ZONE_ID.into()),
        _ => on_instance(path, live),
    }
}

/// One override can name several subnets, with commas between them.
fn each_subnet(value: Cow<Value>) -> Vec<Cow<Value>> {
    match value.text() {
        Some(text) => text.split(',').map(|subnet| Cow::Owned(Value::Text(subnet.trim().into()))).collect(),
        None => vec![value],
    }
}

/// A group's subnets, where it has any, say more than its zones.
fn apply_groups_places(today: &mut Expected, group: &Fields) {
    for (of_group, on_member) in [(group::ZONES, ZONE), (group::SUBNETS, SUBNET)] {
        let places = group.value(of_group).members();
        if !places.is_empty() {
            today.remove(&ZONE.into());
            let values = places.iter().map(|place| Cow::Owned(Value::Text(place.clone())));
            allow_any_of(today, on_member.into(), values.collect());
        }
    }
}

/// An owner that chooses the subnet or zone overrules the template's zone, and puts all interfaces in one subnet.
fn follow_owners_placement<'a>(today: &mut Expected<'a>, live: &'a Fields) {
    let chooses_subnet = is_owners(today, SUBNET);
    if chooses_subnet || is_owners(today, ZONE) || is_owners(today, ZONE_ID) {
        today.retain(|path, want| want.layer == Layer::Owner || !matches!(path.field, ZONE | ZONE_ID));
    }
    if !chooses_subnet {
        return;
    }
    for (path, want) in today.extract_if(.., |path, _| path.field == NIC_SUBNET).collect::<Vec<_>>() {
        allow_any_of(today, path, vec![Cow::Borrowed(live.value(SUBNET)), want.values()[0].clone()]);
    }
}

fn apply_groups_settings<'a>(today: &mut Expected<'a>, group: &'a Fields) {
    if group.text(group::RESERVATION_PREFERENCE).is_some_and(|preference| preference != "default") {
        today.retain(|path, _| !matches!(path.field, RESERVATION_PREFERENCE | RESERVATION_ID | RESERVATION_GROUP));
    }
    if let Some(placement) = group.entry(group::PLACEMENT_GROUP, "") {
        today.insert(PLACEMENT_GROUP.into(), Want::of(placement, Layer::Owner));
    }
    for tag in group.each(group::TAGS) {
        let key = &tag.path.key;
        let propagates = group.at(&Path::new(group::PROPAGATES, key)) == Some(&Value::Flag(true));
        if propagates && controllers::adder_of_tag(key).is_none() {
            today.insert(Path::new(TAGS, key), Want::of(tag, Layer::Owner));
        }
    }
}
