//! Reads ECS's answers about instances into fields, and works out the fields that no one path holds.

use std::collections::BTreeSet;

use chrono::NaiveDateTime;

use super::parts::{DISK, INSTANCE, INTERFACE};
use super::*;
use crate::clouds::Item;
use crate::clouds::alibaba::unwrapped;
use crate::document::Node;
use crate::kinds::aws::instance::{FIRST_LAUNCH_TIME, STATE};
use crate::model::{Entry, FieldId, ResourceKind, Str, Value};
use crate::reader::Reader;

pub fn instance(entry: &Node, reader: &mut Reader) -> Vec<Item> {
    let instance = &unwrapped(entry);
    let mut entries = reader.read(&INSTANCE, instance).take_entries();
    let state = instance["Status"].text().unwrap_or_default().to_lowercase();
    entries.push(Entry::new(STATE, Value::Text(state.into())));
    // ECS reports no seconds.
    let created = instance["CreationTime"].text().unwrap_or_default();
    if let Ok(created) = NaiveDateTime::parse_from_str(created, "%FT%RZ") {
        entries.push(Entry::new(FIRST_LAUNCH_TIME, Value::time(created.and_utc())));
    }
    if instance["EipAddress"]["AllocationId"].word().is_some() {
        for field in [BANDWIDTH_OUT, BANDWIDTH_CHARGE] {
            entries.push(Entry::new(field, Value::unknown("an Elastic IP carries its bandwidth")));
        }
    }
    if let Some(is_optimized) = instance["IoOptimized"].flag() {
        let word = if is_optimized { "optimized" } else { "none" };
        entries.push(Entry::new(IO_OPTIMIZED, Value::Text(word.into())));
    }
    entries.extend(ipv6_fields(instance));
    if let Some(groups) = entries.iter().find(|entry| entry.path.field == GROUPS) {
        entries.push(Entry::new(GROUP, groups.value.clone()));
    }
    if let Some(zone) = instance["ZoneId"].word() {
        entries.push(Entry::new(ZONES, Value::set([zone.into()])));
    }
    vec![Item::resource(ResourceKind::Instance, instance, "InstanceId", entries)]
}

fn ipv6_fields(instance: &Node) -> Vec<Entry> {
    let interfaces = instance["NetworkInterfaces"].items().iter();
    let primary = interfaces.filter(|interface| interface["Type"].text().is_none_or(|kind| kind == "Primary"));
    let lists: Vec<&Node> = primary.filter_map(|interface| interface.get("Ipv6Sets")).collect();
    if lists.is_empty() {
        let unknown = Value::unknown("the answer has no list of IPv6 addresses");
        return vec![Entry::new(IPV6_COUNT, unknown.clone()), Entry::new(IPV6_ADDRESSES, unknown)];
    }
    let listed = lists.into_iter().flat_map(Node::items);
    let addresses = Value::set(listed.filter_map(|one| one["Ipv6Address"].word()).map(Str::from));
    if addresses == Value::None {
        return Vec::new();
    }
    let count = Value::Number(addresses.members().len() as f64);
    vec![Entry::new(IPV6_COUNT, count), Entry::new(IPV6_ADDRESSES, addresses)]
}

pub fn disk(entry: &Node, reader: &mut Reader) -> Vec<Item> {
    let disk = &unwrapped(entry);
    let entries = if disk["Type"].text() == Some("system") {
        reader.read(&INSTANCE, disk).take_entries()
    } else {
        as_record(DISKS, reader.read(&DISK, disk).take_entries())
    };
    // A disk that several instances share names them only among its attachments.
    let attachments = disk["Attachments"].items().iter().chain([disk]);
    let instances: BTreeSet<&str> = attachments.filter_map(|one| one["InstanceId"].word()).collect();
    let mut items = Item::details(ResourceKind::Instance, instances, entries);
    // Even a disk that is attached to nothing shows that the listing is not hidden.
    items.push(Item::Nothing);
    items
}

pub fn interface(entry: &Node, reader: &mut Reader) -> Vec<Item> {
    let instance = entry["InstanceId"].word();
    // A primary or unattached interface adds no field, but it shows that the listing is not hidden.
    if entry["Type"].text() == Some("Primary") || instance.is_none() {
        return vec![Item::Nothing];
    }
    let record = as_record(INTERFACES, reader.read(&INTERFACE, &unwrapped(entry)).take_entries());
    Item::details(ResourceKind::Instance, instance, record)
}

pub fn role(entry: &Node, reader: &mut Reader) -> Vec<Item> {
    only_field(ROLE, entry, reader)
}

pub fn user_data(body: &Node, reader: &mut Reader) -> Vec<Item> {
    only_field(USER_DATA, body, reader)
}

/// For an answer that is about one field. If it has no value, the field is known to be unset.
fn only_field(field: FieldId, entry: &Node, reader: &mut Reader) -> Vec<Item> {
    let mut entries = reader.read(&INSTANCE, entry).take_entries();
    if entries.is_empty() {
        entries.push(Entry::new(field, Value::None));
    }
    Item::details(ResourceKind::Instance, entry["InstanceId"].word(), entries)
}

fn as_record(list: FieldId, entries: Vec<Entry>) -> Vec<Entry> {
    vec![Entry::new(list, Value::Records([entries.into()].into()))]
}
