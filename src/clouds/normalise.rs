//! API-shaped answers into fields. AWS's SDK responses and the CLI's JSON both come through here.

use super::stacks::{self, StackItem};
use crate::clouds::legacy::Call;
use crate::document::Node;
use crate::kinds::aws::auto_scaling_group::parts::GROUP;
use crate::kinds::aws::fleet;
use crate::kinds::aws::fleet::parts::FLEET;
use crate::kinds::aws::instance::parts::{INSTANCE, interface_key};
use crate::kinds::aws::instance::*;
use crate::kinds::aws::launch_template::parts::{DATA, TEMPLATE};
use crate::kinds::template;
use crate::model::Provider::Aws;
use crate::model::{Digester, Entry, Fields, Path, Place, Pool, ResourceKind, Rollout, Str, Value, version_id};
use crate::reader::Reader;

/// One thing that an answer says.
#[derive(Clone)]
pub enum Item {
    Resource(ResourceKind, Str, Fields),
    /// Its entries lack only the device name that an instance will give them.
    Volume(Str, Fields),
    /// More fields of a resource, from a call of their own.
    Detail(ResourceKind, Str, Vec<Entry>),
    /// What a version gives away about its template: id, name, number, and whether it is the default.
    TemplateHint(Str, Str, u64, bool),
    Resolved(Str, Value),
    Rollout(Str, Rollout),
    Stack(StackItem),
    /// Something that was listed, and is of no use but to show that the listing has content.
    Nothing,
}

impl Item {
    /// The items of some answers, sharing what they have in common.
    pub fn sharing(answers: impl IntoIterator<Item = (Call, Vec<(Place, Self)>)>) -> Vec<Self> {
        let mut pool = Pool::default();
        answers.into_iter().flat_map(|(_, items)| items).map(|(_, item)| item.shared(&mut pool)).collect()
    }

    pub fn shared(self, pool: &mut Pool) -> Self {
        match self {
            Self::Resource(kind, id, fields) => Self::Resource(kind, id, fields.shared(pool)),
            Self::Volume(id, fields) => Self::Volume(id, fields.shared(pool)),
            other => other,
        }
    }
}

/// The top-level key of each call's answer.
const KEYS: [(&str, Call); 15] = [
    ("Reservations", Call::Instances),
    ("Volumes", Call::Volumes),
    ("InstanceCreditSpecifications", Call::Credits),
    ("LaunchTemplates", Call::Templates),
    ("LaunchTemplateVersions", Call::Versions),
    ("Fleets", Call::Fleets),
    ("ActiveInstances", Call::FleetMembers),
    ("AutoScalingGroups", Call::Groups),
    ("InstanceRefreshes", Call::Refreshes),
    ("Parameters", Call::Parameters),
    ("Aliases", Call::Aliases),
    ("Stacks", Call::Stacks),
    ("StackResources", Call::StackResources),
    ("StackResourceSummaries", Call::StackResources),
    ("Exports", Call::Exports),
];

/// Each call that this is an answer of, with what it says and where each thing is.
pub fn answer(body: &Node, digester: &Digester) -> Vec<(Call, Vec<(Place, Item)>)> {
    let is_list = |key| matches!(body[key].data, crate::document::Data::List(_));
    let listings = KEYS.iter().filter(|(key, _)| is_list(key)).map(|(key, call)| {
        let mut items = Vec::new();
        for node in body[key].items() {
            listed(*call, node, body, &mut Reader::answer(call.of(Aws), digester), &mut items);
        }
        (*call, items)
    });
    let attributes =
        body["InstanceId"].word().map(|id| (Call::Attribute, vec![(Place::default(), attributes(id, body, digester))]));
    let template = body
        .get("TemplateBody")
        .map(|body| (Call::StackTemplate, vec![(Place::default(), Item::Stack(stacks::template(body)))]));
    listings.chain(attributes).chain(template).collect()
}

/// What these answers of one scope say.
pub fn items(bodies: impl IntoIterator<Item = Node>, digester: &Digester) -> Vec<Item> {
    Item::sharing(bodies.into_iter().flat_map(|body| answer(&body, digester)))
}

fn listed(call: Call, node: &Node, body: &Node, reader: &mut Reader, items: &mut Vec<(Place, Item)>) -> Option<()> {
    let text = |key| node[key].word().map(Str::from);
    let zone = |zone: &Node| zone.text().map(Place::of_zone).unwrap_or_default();
    let item = match call {
        Call::Instances => {
            for one in node["Instances"].items() {
                let place = Place { account: text("OwnerId"), ..zone(&one["Placement"]["AvailabilityZone"]) };
                let id = one["InstanceId"].word();
                items.extend(
                    id.map(|id| (place, Item::Resource(ResourceKind::Instance, id.into(), instance(one, reader)))),
                );
            }
            return None;
        }
        Call::Volumes => Item::Volume(text("VolumeId")?, reader.read_unattached(&INSTANCE, node).take_entries().into()),
        Call::Credits => {
            Item::Detail(ResourceKind::Instance, text("InstanceId")?, reader.read(&INSTANCE, node).take_entries())
        }
        Call::Templates => Item::Resource(
            ResourceKind::Template,
            text("LaunchTemplateId")?,
            reader.read(&TEMPLATE, node).take_entries().into(),
        ),
        Call::Versions => {
            let (template, number) = (text("LaunchTemplateId")?, node["VersionNumber"].text()?.parse().ok()?);
            let (id, is_default) = (version_id(&template, number), node["DefaultVersion"].flag() == Some(true));
            items.push((
                Place::default(),
                Item::TemplateHint(template, text("LaunchTemplateName").unwrap_or_default(), number, is_default),
            ));
            let fields = reader.read(&TEMPLATE, node).read(&DATA, &node["LaunchTemplateData"]).take_entries();
            Item::Resource(ResourceKind::Version, id, fields.into())
        }
        Call::Fleets => Item::Resource(ResourceKind::Fleet, text("FleetId")?, fleet(node, reader)),
        Call::FleetMembers => {
            let member = Entry::new(fleet::MEMBERS, Value::set(text("InstanceId")));
            Item::Detail(ResourceKind::Fleet, body["FleetId"].word()?.into(), vec![member])
        }
        Call::Groups => Item::Resource(
            ResourceKind::Group,
            text("AutoScalingGroupName")?,
            reader.read(&GROUP, node).take_entries().into(),
        ),
        Call::Refreshes => {
            let status = text("Status").filter(|status| {
                ["Pending", "InProgress", "Baking", "RollbackInProgress"].contains(&status.as_str())
            })?;
            let percent = node["PercentageComplete"].text().and_then(|percent| percent.parse().ok());
            let mut reader = Reader::answer(Call::Groups.of(Aws), reader.digester);
            if status != "RollbackInProgress" {
                reader.read(&GROUP, &node["DesiredConfiguration"]);
            }
            Item::Rollout(
                text("AutoScalingGroupName")?,
                Rollout { status, percent, desired: reader.take_entries().into() },
            )
        }
        Call::Parameters => {
            // A parameter that holds anything but an image's id is none of our business, and may be a secret.
            let image = Value::Text(text("Value").filter(|value| value.starts_with("ami-"))?);
            let names = ["Name", "ARN"]
                .into_iter()
                .filter_map(text)
                .map(|name| name + node["Selector"].text().unwrap_or_default());
            items.extend(names.map(|name| (Place::default(), Item::Resolved(name, image.clone()))));
            return None;
        }
        Call::Aliases => Item::Resolved(text("AliasName")?, Value::Text(text("TargetKeyId")?)),
        Call::Stacks => Item::Stack(stacks::stack(node)?),
        Call::StackResources => Item::Stack(stacks::resource(node)?),
        Call::Exports => Item::Stack(stacks::export(node)?),
        _ => return None,
    };
    let arn =
        ["AutoScalingGroupARN", "AliasArn", "StackId", "ExportingStackId"].into_iter().find_map(|key| node[key].text());
    items.push((arn.map_or_else(|| zone(&node["AvailabilityZone"]), Place::of_arn), item));
    None
}

fn attributes(id: &str, body: &Node, digester: &Digester) -> Item {
    // An attribute that is there with no value is known to be unset.
    let is_answered = |field: &crate::model::FieldId| {
        field.seen.call() == Some(DESCRIBE_ATTRIBUTE) && field.optional && body.get(field.name).is_some()
    };
    let mut entries: Vec<_> = crate::kinds::aws::instance::TABLE
        .ids()
        .filter(is_answered)
        .map(|field| Entry::new(field, Value::None))
        .collect();
    entries.extend(Reader::answer(DESCRIBE_ATTRIBUTE, digester).read(&INSTANCE, body).take_entries());
    Item::Detail(ResourceKind::Instance, id.into(), entries)
}

fn fleet(node: &Node, reader: &mut Reader) -> Fields {
    let mut entries = reader.read(&FLEET, node).take_entries();
    if node["LaunchTemplateConfigs"].items().is_empty() {
        // An instant fleet may show its templates only beside the instances that it launched.
        let configs = node["Instances"].items().iter().map(|launched| {
            let mut config = launched["LaunchTemplateAndOverrides"].clone();
            let overrides = config.take("Overrides");
            config.set("Overrides", Node::list(0, vec![overrides]));
            config
        });
        let rebuilt = Node::map(0, vec![("LaunchTemplateConfigs".into(), Node::list(0, configs.collect()))]);
        entries.extend(reader.read(&FLEET, &rebuilt).take_entries());
    }
    entries.into()
}

fn instance(node: &Node, reader: &mut Reader) -> Fields {
    let mut entries = reader.read(&INSTANCE, node).take_entries();
    let mut add = |field, key: &str, value| {
        if value != Value::None {
            entries.push(Entry::new(Path::new(field, key), value));
        }
    };
    let text = |node: &Node| node.word().map_or(Value::None, |text| Value::Text(text.into()));
    let gather = |list: &Node, key| Value::set(list.items().iter().filter_map(|item| item[key].word()).map(Str::from));
    let count =
        |list: &Node| if list.items().is_empty() { Value::None } else { Value::Number(list.items().len() as f64) };

    if let Some(state) = node["Monitoring"]["State"].text() {
        add(MONITORING, "", Value::Flag(matches!(state, "enabled" | "pending")));
    }
    let placement = &node["Placement"];
    if placement["Tenancy"].text() == Some("host") && placement["HostId"].word().is_none() {
        add(HOST, "", Value::unknown("an instance that is not running is on no host"));
    }
    for tag in node["Tags"].items() {
        match tag["Key"].text() {
            Some("aws:ec2launchtemplate:id") => add(TEMPLATE_ID, "", text(&tag["Value"])),
            Some("aws:ec2launchtemplate:version") => add(TEMPLATE_VERSION, "", text(&tag["Value"])),
            _ => {}
        }
    }
    // The instance's own list can mix the groups of all its interfaces.
    let mut groups = &node["SecurityGroups"];
    for (position, interface) in node["NetworkInterfaces"].items().iter().enumerate() {
        let (key, ipv6) = (interface_key(interface, position), &interface["Ipv6Addresses"]);
        let secondary =
            interface["PrivateIpAddresses"].items().iter().filter(|address| address["Primary"].flag() == Some(false));
        let secondary = Value::set(secondary.filter_map(|address| address["PrivateIpAddress"].word()).map(Str::from));
        if secondary != Value::None {
            add(NIC_SECONDARY_COUNT, &key, Value::Number(secondary.members().len() as f64));
            add(NIC_SECONDARY_IPS, &key, secondary);
        }
        add(NIC_IPV6_COUNT, &key, count(ipv6));
        add(NIC_IPV4_PREFIX_COUNT, &key, count(&interface["Ipv4Prefixes"]));
        add(NIC_IPV6_PREFIX_COUNT, &key, count(&interface["Ipv6Prefixes"]));
        add(
            NIC_PRIMARY_IPV6,
            &key,
            Value::Flag(ipv6.items().iter().any(|address| address["IsPrimaryIpv6"].flag() == Some(true))),
        );
        add(NIC_PUBLIC_IP, &key, public_address(node, interface));
        if key == "0" {
            groups = interface.get("Groups").filter(|own| !own.items().is_empty()).unwrap_or(groups);
            if let Some(Ok(attached)) = interface["Attachment"]["AttachTime"].text().map(str::parse) {
                add(FIRST_LAUNCH_TIME, "", Value::time(attached));
            }
            add(IPV6_COUNT, "", count(ipv6));
            add(IPV6_ADDRESSES, "", gather(ipv6, "Ipv6Address"));
        }
    }
    add(GROUP_IDS, "", gather(groups, "GroupId"));
    for group in groups.items() {
        add(GROUP_NAME_OF, group["GroupId"].text().unwrap_or_default(), text(&group["GroupName"]));
    }
    entries.into()
}

/// Whether the interface was given a public address at launch, as far as its present one tells.
fn public_address(instance: &Node, interface: &Node) -> Value {
    let association = &interface["Association"];
    match (association["PublicIp"].word(), association["IpOwnerId"].text()) {
        _ if instance["State"]["Name"].text() != Some("running") => {
            Value::unknown("an instance that is not running has no public address of its own")
        }
        (Some(_), Some("amazon")) => Value::Flag(true),
        (Some(_), _) => Value::unknown("an Elastic IP hides whether it was given a public address"),
        (None, _) if !association.is_null() => Value::unknown("its association names no public address"),
        (None, _) if instance["NetworkInterfaces"].items().len() > 1 => {
            Value::unknown("with several interfaces, a public address is lost at the first stop")
        }
        (None, _) => Value::Flag(instance["PublicIpAddress"].word().is_some()),
    }
}

/// A template as its versions describe it, for recordings that lack the template itself.
pub fn hinted_template(known: Option<&Fields>, name: Str, number: u64, is_default: bool) -> Fields {
    let mut fields = known.cloned().unwrap_or_default();
    let latest = fields.whole_number(template::LATEST).unwrap_or(0).max(number);
    fields.insert(Entry::new(template::NAME, Value::Text(name)));
    fields.insert(Entry::new(template::LATEST, Value::Number(latest as f64)));
    fields.extend(is_default.then(|| Entry::new(template::DEFAULT, Value::Number(number as f64))));
    fields
}
