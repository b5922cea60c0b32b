//! The calls that read fleets.

use std::collections::HashSet;

use futures::FutureExt;

use super::parts::FLEET;
use super::{Fleet, MEMBERS, TYPE};
use crate::clouds::aws::{AwsApi, EC2, strings};
use crate::clouds::{
    Answer, Item, Listed, Operation, Page, Question, Recall, Remembered, SecondLook, Trial, as_list, as_single,
    unplaced,
};
use crate::document::Node;
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{Call, Entry, Estate, Purpose, ResourceKind, Str, Value};
use crate::reader::Reader;

pub const DESCRIBE_FLEETS: Call =
    Call(&EC2.call("DescribeFleets", Purpose::Listing, "fleets and their members are not checked").in_batches_of(100));
const DESCRIBE_MEMBERS: Call = Call(&EC2.support("DescribeFleetInstances"));

const OPERATIONS: &[Operation] = &[
    Operation {
        call: DESCRIBE_FLEETS,
        send: Some(|api, question| list_fleets(api.clients(), question).boxed()),
        entries: |body| as_list(&body["Fleets"]),
        read: read_fleet,
        place: unplaced,
        page: Page::by_token,
        trial: Trial::Whole,
    },
    Operation {
        call: DESCRIBE_MEMBERS,
        // A scan finds a fleet's members by their tags.
        send: None,
        entries: |body| as_single(body, |body| as_list(&body["ActiveInstances"]).is_some()),
        read: read_members,
        place: unplaced,
        page: |body, entries| Page::by_token(body, entries).about(body["FleetId"].word().map(Str::from)),
        trial: Trial::Skip,
    },
];

impl Listed for Fleet {
    fn listing(&self) -> Call {
        DESCRIBE_FLEETS
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }

    /// An instant fleet comes back only when it is asked for by id.
    fn second_look(&self) -> SecondLook {
        SecondLook::ByIds
    }

    fn recall(&self) -> Option<Recall> {
        Some(recall_fleets)
    }

    fn needs_recordings_of(&self) -> Option<&'static [ResourceKind]> {
        Some(&[ResourceKind::Instance, ResourceKind::Fleet])
    }
}

async fn list_fleets(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.ec2.describe_fleets().set_fleet_ids(strings(question.ids));
    api.pages(DESCRIBE_FLEETS, |token| request.clone().set_next_token(token).send()).await
}

fn read_fleet(fleet: &Node, reader: &mut Reader) -> Vec<Item> {
    reader.read(&FLEET, fleet);
    if fleet["LaunchTemplateConfigs"].items().is_empty() {
        reader.read(&FLEET, &configs_from_instances(fleet));
    }
    vec![Item::resource(ResourceKind::Fleet, fleet, "FleetId", reader.take_entries())]
}

/// An instant fleet may show its templates only beside the instances that it launched.
fn configs_from_instances(fleet: &Node) -> Node {
    let mut configs = Vec::new();
    for launched in fleet["Instances"].items() {
        let mut config = launched["LaunchTemplateAndOverrides"].clone();
        let overrides = config.take("Overrides");
        config.set("Overrides", Node::list(0, vec![overrides]));
        configs.push(config);
    }
    Node::map(0, vec![("LaunchTemplateConfigs".into(), Node::list(0, configs))])
}

fn read_members(body: &Node, _: &mut Reader) -> Vec<Item> {
    let instances = body["ActiveInstances"].items();
    if instances.is_empty() {
        return Vec::new();
    }
    let members = Value::set(instances.iter().filter_map(|instance| instance["InstanceId"].word()).map(Str::from));
    Item::details(ResourceKind::Fleet, body["FleetId"].word(), vec![Entry::new(MEMBERS, members)])
}

/// The fleets that no listing shows, instant ones and lost ones, for as long as they have a member.
fn recall_fleets(mut remembered: Remembered, estate: &Estate) -> Remembered {
    let instances = estate.all(ResourceKind::Instance).values();
    let with_members: HashSet<&str> =
        instances.filter_map(|fields| fields.keyed_text(instance::TAGS, "aws:ec2:fleet-id")).collect();
    remembered.retain(|(id, fields)| {
        let is_never_listed = fields.text(TYPE) == Some("instant") || fields.is_true(template::LOST);
        is_never_listed && with_members.contains(id.as_str())
    });
    remembered
}
