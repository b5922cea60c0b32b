//! ECS's and ROS's answers into fields. The API and the `aliyun` CLI give the same JSON.

use chrono::NaiveDateTime;

use crate::clouds::legacy::Call;
use crate::clouds::normalise::Item;
use crate::clouds::stacks::{self, StackItem};
use crate::document::{Data, Node};
use crate::kinds::alibaba::instance::parts::{DISK, INSTANCE, INTERFACE};
use crate::kinds::alibaba::instance::*;
use crate::kinds::alibaba::launch_template::parts::{DATA, TEMPLATE};
use crate::kinds::aws::instance;
use crate::model::{
    Digester, Entry, Parameter, Place, Provider, ResourceKind, Stack, StackResource, Str, Value, has_members,
    version_id,
};
use crate::reader::Reader;

/// Where each call's list is. ECS wraps each list in a map of one key; ROS does not.
const LISTS: [(Call, &str, &str); 8] = [
    (Call::Instances, "Instances", "Instance"),
    (Call::Volumes, "Disks", "Disk"),
    (Call::Interfaces, "NetworkInterfaceSets", "NetworkInterfaceSet"),
    (Call::Roles, "InstanceRamRoleSets", "InstanceRamRoleSet"),
    (Call::Templates, "LaunchTemplateSets", "LaunchTemplateSet"),
    (Call::Versions, "LaunchTemplateVersionSets", "LaunchTemplateVersionSet"),
    (Call::Stacks, "Stacks", ""),
    (Call::StackResources, "Resources", ""),
];

/// The call's list, if the body has it.
pub fn listed(call: Call, body: &Node) -> Option<&[Node]> {
    let (_, outer, inner) = LISTS.iter().find(|(of, ..)| *of == call)?;
    let list = if inner.is_empty() { &body[outer] } else { &body[outer][inner] };
    // CloudFormation has a `Stacks` too, but no request id in what its CLI prints, and no plain `Status`.
    let is_ros = || body.get("RequestId").is_some() || list.items().iter().any(|item| item.get("Status").is_some());
    (matches!(list.data, Data::List(_)) && (!inner.is_empty() || is_ros())).then(|| list.items())
}

/// Each call that this is an answer of, with what it says and where each thing is.
pub fn answer(body: &Node, digester: &Digester) -> Vec<(Call, Vec<(Place, Item)>)> {
    let single = match (
        body.get("StackId").is_some() && body.get("Status").is_some(),
        body["UserData"].text(),
        body.get("TemplateBody"),
    ) {
        (_, _, Some(_)) => body.get("RequestId").map(|_| Call::StackTemplate),
        (true, ..) if body.get("LogicalResourceId").is_some() => Some(Call::StackMembers),
        (true, ..) => Some(Call::StackDetail),
        (_, Some(_), _) => Some(Call::Attribute),
        _ => None,
    };
    let lists = LISTS.iter().filter_map(|(call, ..)| Some((*call, listed(*call, body)?)));
    let answer = |(call, nodes): (Call, &[Node])| {
        let place = |node: &Node| Place {
            provider: Provider::Alibaba,
            account: None,
            region: node["RegionId"].word().map(Str::from),
        };
        let items = nodes.iter().flat_map(|node| {
            items(call, &unwrapped(node), digester).into_iter().flatten().map(|item| (place(node), item))
        });
        // A stack or a resource that is recorded alone stands for its listing.
        (if call == Call::StackDetail { Call::Stacks } else { call }, items.collect())
    };
    lists.chain(single.map(|call| (call, std::slice::from_ref(body)))).map(answer).collect()
}

/// With each wrapped list unwrapped.
fn unwrapped(node: &Node) -> Node {
    let child = |node: &Node| match node.entries() {
        [(_, list @ Node { data: Data::List(_), .. })] => unwrapped(list),
        _ => unwrapped(node),
    };
    match &node.data {
        Data::List(items) => Node::list(0, items.iter().map(unwrapped).collect()),
        Data::Map(entries) => Node::map(0, entries.iter().map(|(key, value)| (key.clone(), child(value))).collect()),
        _ => node.clone(),
    }
}

fn items(call: Call, node: &Node, digester: &Digester) -> Option<Vec<Item>> {
    let (mut reader, text) =
        (Reader::answer(call.of(Provider::Alibaba), digester), |key| node[key].word().map(Str::from));
    let mut read = |part| reader.read(part, node).take_entries();
    let of_instance = |entries: Vec<Entry>| Some(Item::Detail(ResourceKind::Instance, text("InstanceId")?, entries));
    let as_record = |field, entries: Vec<Entry>| vec![Entry::new(field, Value::Records([entries.into()].into()))];
    let or_none =
        |field, entries: Vec<Entry>| if entries.is_empty() { vec![Entry::new(field, Value::None)] } else { entries };
    Some(vec![match call {
        Call::Instances => {
            Item::Resource(ResourceKind::Instance, text("InstanceId")?, ecs_instance(node, read(&INSTANCE)))
        }
        Call::Volumes => {
            let entries =
                if node["Type"].text() == Some("system") { read(&INSTANCE) } else { as_record(DISKS, read(&DISK)) };
            // A disk that several instances share names them only among its attachments.
            let attached = node["Attachments"].items().iter().chain([node]).filter_map(|one| one["InstanceId"].word());
            let attached: std::collections::BTreeSet<&str> = attached.collect();
            let details =
                attached.into_iter().map(|id| Item::Detail(ResourceKind::Instance, id.into(), entries.clone()));
            return Some(details.chain([Item::Nothing]).collect());
        }
        // Neither says anything of an instance, but each shows that the listing is not hidden.
        Call::Interfaces if node["Type"].text() == Some("Primary") || text("InstanceId").is_none() => Item::Nothing,
        Call::Interfaces => of_instance(as_record(INTERFACES, read(&INTERFACE)))?,
        Call::Roles => of_instance(or_none(ROLE, read(&INSTANCE)))?,
        Call::Attribute => of_instance(or_none(USER_DATA, read(&INSTANCE)))?,
        Call::Templates => Item::Resource(
            ResourceKind::Template,
            text("LaunchTemplateId")?,
            reader.read(&TEMPLATE, &with_plain_tags(node)).take_entries().into(),
        ),
        Call::Versions => {
            let (template, number) = (text("LaunchTemplateId")?, node["VersionNumber"].text()?.parse().ok()?);
            let hint = Item::TemplateHint(
                template.clone(),
                text("LaunchTemplateName").unwrap_or_default(),
                number,
                node["DefaultVersion"].flag() == Some(true),
            );
            let fields =
                reader.read(&TEMPLATE, node).read(&DATA, &template_data(&node["LaunchTemplateData"])).take_entries();
            return Some(vec![
                hint,
                Item::Resource(ResourceKind::Version, version_id(&template, number), fields.into()),
            ]);
        }
        Call::Stacks | Call::StackDetail => Item::Stack(StackItem::Stack(stack(node)?.into())),
        Call::StackResources | Call::StackMembers => Item::Stack(stack_resource(node, call == Call::StackResources)?),
        Call::StackTemplate => Item::Stack(stacks::template(&node["TemplateBody"])),
        _ => return None,
    }])
}

fn with_plain_tags(node: &Node) -> Node {
    let tag = |tag: &Node| {
        Node::map(0, vec![("Key".into(), tag["TagKey"].clone()), ("Value".into(), tag["TagValue"].clone())])
    };
    let mut node = node.clone();
    node.set("Tags", Node::list(0, node["Tags"].items().iter().map(tag).collect()));
    node
}

/// In ROS's names. The system disk comes as a map, or as dotted keys.
fn template_data(data: &Node) -> Node {
    let mut entries = Vec::new();
    for (key, value) in data.entries() {
        match key.as_str() {
            "SystemDisk" => {
                entries.extend(value.entries().iter().map(|(name, value)| (key.clone() + name, value.clone())))
            }
            "DataDisks" => entries.push(("DiskMappings".into(), value.clone())),
            "NetworkInterfaces" => {
                let secondary = value.items().iter().filter(|one| one["InstanceType"].text() != Some("Primary"));
                entries.push(("EniMappings".into(), Node::list(0, secondary.cloned().collect())))
            }
            // A number that was never set comes back as 0, which only the outbound bandwidth can mean.
            _ if key != "InternetMaxBandwidthOut" && matches!(value.text(), Some("0" | "-1")) => {}
            _ => entries.push((key.replace('.', "").into(), value.clone())),
        }
    }
    Node::map(0, entries)
}

fn ecs_instance(node: &Node, mut entries: Vec<Entry>) -> crate::model::Fields {
    let state = node["Status"].text().unwrap_or_default().to_lowercase();
    entries.push(Entry::new(instance::STATE, Value::Text(state.into())));
    // ECS reports no seconds.
    if let Some(Ok(created)) = node["CreationTime"].text().map(|time| NaiveDateTime::parse_from_str(time, "%FT%RZ")) {
        entries.push(Entry::new(instance::FIRST_LAUNCH_TIME, Value::time(created.and_utc())));
    }
    if node["EipAddress"]["AllocationId"].word().is_some() {
        entries.extend(
            [BANDWIDTH_OUT, BANDWIDTH_CHARGE]
                .map(|field| Entry::new(field, Value::unknown("an Elastic IP carries its bandwidth"))),
        );
    }
    entries.extend(
        node["IoOptimized"]
            .flag()
            .map(|is| Entry::new(IO_OPTIMIZED, Value::Text(if is { "optimized" } else { "none" }.into()))),
    );
    let primary =
        node["NetworkInterfaces"].items().iter().filter(|one| one["Type"].text().is_none_or(|kind| kind == "Primary"));
    if primary.clone().all(|one| one.get("Ipv6Sets").is_none()) {
        let unlisted = |field| Entry::new(field, Value::unknown("the answer has no list of IPv6 addresses"));
        entries.extend([IPV6_COUNT, IPV6_ADDRESSES].map(unlisted));
    }
    let addresses = Value::set(
        primary.flat_map(|one| one["Ipv6Sets"].items()).filter_map(|one| one["Ipv6Address"].word()).map(Str::from),
    );
    if addresses != Value::None {
        entries.extend([
            Entry::new(IPV6_COUNT, Value::Number(addresses.members().len() as f64)),
            Entry::new(IPV6_ADDRESSES, addresses),
        ]);
    }
    let groups =
        entries.iter().find(|entry| entry.path.field == GROUPS).map(|entry| Entry::new(GROUP, entry.value.clone()));
    let zone = node["ZoneId"].word().map(|zone| Entry::new(ZONES, Value::set([zone.into()])));
    entries.into_iter().chain(groups).chain(zone).collect::<Vec<_>>().into()
}

fn stack(node: &Node) -> Option<Stack> {
    // A parameter or an output can be JSON of any shape.
    let text = |node: &Node| {
        node.text()
            .map_or_else(|| if node.is_null() { Str::default() } else { node.to_json().to_string().into() }, Str::from)
    };
    let pairs = |list: &str, key: &'static str, value: &'static str| {
        node[list].items().iter().map(move |pair| (text(&pair[key]), text(&pair[value])))
    };
    Some(Stack {
        name: node["StackName"].word()?.into(),
        id: node["StackId"].word()?.into(),
        status: node["Status"].word().filter(|status| *status != "DELETE_COMPLETE")?.into(),
        parent: node["ParentStackId"].word().map(Str::from),
        // ROS gives times with no zone.
        changed_at: ["UpdateTime", "CreateTime"]
            .iter()
            .find_map(|key| format!("{}Z", node[key].word()?.trim_end_matches('Z')).parse().ok()),
        parameters: pairs("Parameters", "ParameterKey", "ParameterValue")
            .map(|(key, value)| (key, Parameter { value, resolved: None }))
            .collect(),
        outputs: pairs("Outputs", "OutputKey", "OutputValue").collect(),
        ..Stack::default()
    })
}

fn stack_resource(node: &Node, listed: bool) -> Option<StackItem> {
    let (type_name, physical_id) = (
        node["ResourceType"].word()?,
        node["PhysicalResourceId"].word().filter(|_| node["Status"].text() != Some("DELETE_COMPLETE")),
    );
    let ids = |text: &str| {
        text.split(|c: char| !(c.is_ascii_alphanumeric() || c == '-'))
            .filter(|word| word.starts_with("i-"))
            .map(Str::from)
            .collect::<Vec<_>>()
    };
    let attributes = node["ResourceAttributes"].items().iter();
    let given = attributes
        .filter_map(|one| {
            if one["ResourceAttributeKey"].text() == Some("InstanceIds") {
                one.get("ResourceAttributeValue")
            } else {
                one.get("InstanceIds")
            }
        })
        .next();
    // What a group's physical id holds is not documented, so it counts only if it has instances' ids in it.
    let members = given
        .filter(|given| !given.is_null())
        .map(|given| ids(&given.to_json().to_string()))
        .or(physical_id.map(ids).filter(|ids| !ids.is_empty()));
    let resource = StackResource {
        type_name: type_name.into(),
        physical_id: physical_id.map(Str::from),
        changed_at: None,
        members: members.filter(|_| has_members(type_name)),
        alone: !listed,
    };
    let stack = node["StackName"].word().zip(node["StackId"].word()).map(|(name, id)| (name.into(), id.into()));
    Some(StackItem::Resource(stack, node["LogicalResourceId"].word()?.into(), resource))
}
