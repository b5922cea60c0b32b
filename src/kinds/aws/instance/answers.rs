//! Reads EC2's answers about instances into fields, and works out the fields that no one path holds.

use super::parts::{INSTANCE, interface_key};
use super::*;
use crate::clouds::aws::place_of_zone;
use crate::clouds::{Item, as_list};
use crate::document::Node;
use crate::kinds::aws::node_group;
use crate::model::{Entry, FieldId, Path, Place, ResourceKind, Str, Value};
use crate::reader::Reader;

pub fn reservation(reservation: &Node, reader: &mut Reader) -> Vec<Item> {
    let Some(instances) = as_list(&reservation["Instances"]) else {
        return vec![Item::Unidentified { key: "Instances" }];
    };
    let item = |node| Item::resource(ResourceKind::Instance, node, "InstanceId", instance_fields(node, reader));
    instances.iter().map(item).collect()
}

/// A reservation's instances are all in one region.
pub fn place_of_reservation(reservation: &Node) -> Place {
    let mut zones = reservation["Instances"].items().iter().map(|instance| &instance["Placement"]["AvailabilityZone"]);
    let region = zones.find_map(|zone| place_of_zone(zone).region);
    Place { account: reservation["OwnerId"].word().map(Str::from), region, ..Place::default() }
}

/// What a volume adds to the fields of the instance that it is attached to.
pub fn volume_as_part(volume: &Node, reader: &mut Reader) -> Option<Item> {
    let id = volume["VolumeId"].word()?;
    Some(Item::Part { id: id.into(), fields: reader.read_unattached(&INSTANCE, volume).take_entries().into() })
}

pub fn credits(entry: &Node, reader: &mut Reader) -> Vec<Item> {
    Item::details(ResourceKind::Instance, entry["InstanceId"].word(), reader.read(&INSTANCE, entry).take_entries())
}

pub fn attributes(body: &Node, reader: &mut Reader) -> Vec<Item> {
    let mut entries = Vec::new();
    for field in TABLE.ids() {
        // An attribute that is there with no value is known to be unset.
        if field.seen.call() == Some(DESCRIBE_ATTRIBUTE) && field.optional && body.get(field.name).is_some() {
            entries.push(Entry::new(field, Value::None));
        }
    }
    entries.extend(reader.read(&INSTANCE, body).take_entries());
    Item::details(ResourceKind::Instance, body["InstanceId"].word(), entries)
}

/// One that does not exist has no value.
pub fn parameters(body: &Node, _: &mut Reader) -> Vec<Item> {
    let absent = body["InvalidParameters"].items().iter().filter_map(Node::word);
    let absent = absent.map(|name| Item::Resolved { name: name.into(), value: Value::None });
    absent.chain(body["Parameters"].items().iter().flat_map(parameter)).collect()
}

/// An SSM parameter, under both its name and its ARN.
fn parameter(parameter: &Node) -> Vec<Item> {
    let value = parameter["Value"].word().unwrap_or_default();
    if let Some(name) = parameter["Name"].word()
        && let Some(release) = node_group::release_in(name, value)
    {
        return vec![Item::Resolved { name: name.into(), value: Value::Text(release) }];
    }
    // A parameter that holds anything else but an image's id is none of our business, and may be a secret.
    if !value.starts_with("ami-") {
        return Vec::new();
    }
    let selector = parameter["Selector"].text().unwrap_or_default();
    let names = [parameter["Name"].word(), parameter["ARN"].word()].into_iter().flatten();
    names.map(|name| Item::Resolved { name: Str::from(name) + selector, value: Value::Text(value.into()) }).collect()
}

pub fn alias(alias: &Node, _: &mut Reader) -> Vec<Item> {
    let Some(name) = alias["AliasName"].word() else { return Vec::new() };
    let Some(key) = alias["TargetKeyId"].word() else { return Vec::new() };
    vec![Item::Resolved { name: name.into(), value: Value::Text(key.into()) }]
}

fn instance_fields(instance: &Node, reader: &mut Reader) -> Vec<Entry> {
    let mut fields = Derived { entries: reader.read(&INSTANCE, instance).take_entries() };
    if let Some(state) = instance["Monitoring"]["State"].text() {
        fields.add(MONITORING, "", Value::Flag(matches!(state, "enabled" | "pending")));
    }
    let placement = &instance["Placement"];
    if placement["Tenancy"].text() == Some("host") && placement["HostId"].word().is_none() {
        fields.add(HOST, "", Value::unknown("an instance that is not running is on no host"));
    }
    for tag in instance["Tags"].items() {
        match tag["Key"].text() {
            Some("aws:ec2launchtemplate:id") => fields.add(TEMPLATE_ID, "", text(&tag["Value"])),
            Some("aws:ec2launchtemplate:version") => fields.add(TEMPLATE_VERSION, "", text(&tag["Value"])),
            _ => {}
        }
    }
    let mut groups = &instance["SecurityGroups"];
    for (position, interface) in instance["NetworkInterfaces"].items().iter().enumerate() {
        let key = interface_key(interface, position);
        fields.add_addresses(&key, interface);
        fields.add(NIC_PUBLIC_IP, &key, public_address(instance, interface));
        if key == "0" {
            fields.add_from_primary(interface);
            // The instance's own list can mix the groups of all its interfaces.
            if !interface["Groups"].items().is_empty() {
                groups = &interface["Groups"];
            }
        }
    }
    fields.add(GROUP_IDS, "", gather(groups.items(), "GroupId"));
    for group in groups.items() {
        fields.add(GROUP_NAME_OF, group["GroupId"].text().unwrap_or_default(), text(&group["GroupName"]));
    }
    fields.entries
}

/// An instance's fields, while the derived ones are added.
struct Derived {
    entries: Vec<Entry>,
}

impl Derived {
    fn add(&mut self, field: FieldId, key: &str, value: Value) {
        if value != Value::None {
            self.entries.push(Entry::new(Path::new(field, key), value));
        }
    }

    fn add_addresses(&mut self, key: &str, interface: &Node) {
        let private = interface["PrivateIpAddresses"].items().iter();
        let secondary = gather(private.filter(|address| address["Primary"].flag() == Some(false)), "PrivateIpAddress");
        if secondary != Value::None {
            self.add(NIC_SECONDARY_COUNT, key, Value::Number(secondary.members().len() as f64));
            self.add(NIC_SECONDARY_IPS, key, secondary);
        }
        let ipv6 = &interface["Ipv6Addresses"];
        self.add(NIC_IPV6_COUNT, key, count(ipv6));
        self.add(NIC_IPV4_PREFIX_COUNT, key, count(&interface["Ipv4Prefixes"]));
        self.add(NIC_IPV6_PREFIX_COUNT, key, count(&interface["Ipv6Prefixes"]));
        let has_primary = ipv6.items().iter().any(|address| address["IsPrimaryIpv6"].flag() == Some(true));
        self.add(NIC_PRIMARY_IPV6, key, Value::Flag(has_primary));
    }

    /// What the primary interface says of the instance as a whole.
    fn add_from_primary(&mut self, interface: &Node) {
        if let Some(Ok(attached)) = interface["Attachment"]["AttachTime"].text().map(str::parse) {
            self.add(FIRST_LAUNCH_TIME, "", Value::time(attached));
        }
        let ipv6 = &interface["Ipv6Addresses"];
        self.add(IPV6_COUNT, "", count(ipv6));
        self.add(IPV6_ADDRESSES, "", gather(ipv6.items(), "Ipv6Address"));
    }
}

/// Whether the interface was given a public address at launch, as far as its present one tells.
fn public_address(instance: &Node, interface: &Node) -> Value {
    if instance["State"]["Name"].text() != Some("running") {
        return Value::unknown("an instance that is not running has no public address of its own");
    }
    let association = &interface["Association"];
    match (association["PublicIp"].word(), association["IpOwnerId"].text()) {
        (Some(_), Some("amazon")) => Value::Flag(true),
        (Some(_), _) => Value::unknown("an Elastic IP hides whether it was given a public address"),
        (None, _) if !association.is_null() => Value::unknown("its association names no public address"),
        (None, _) if instance["NetworkInterfaces"].items().len() > 1 => {
            Value::unknown("with several interfaces, a public address is lost at the first stop")
        }
        (None, _) => Value::Flag(instance["PublicIpAddress"].word().is_some()),
    }
}

fn text(node: &Node) -> Value {
    node.word().map_or(Value::None, |text| Value::Text(text.into()))
}

/// The set of what each item has under `key`.
fn gather<'a>(items: impl IntoIterator<Item = &'a Node>, key: &str) -> Value {
    Value::set(items.into_iter().filter_map(|item| item[key].word()).map(Str::from))
}

fn count(list: &Node) -> Value {
    if list.items().is_empty() { Value::None } else { Value::Number(list.items().len() as f64) }
}
