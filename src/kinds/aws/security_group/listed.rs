//! The call that reads security groups. Its answer has all their rules.

use futures::FutureExt;

use super::parts::GROUP;
use super::rule::{Direction, INBOUND, OUTBOUND};
use super::written::{Written, WrittenRule, allowed};
use super::{SecurityGroup, notation};
use crate::clouds::aws::{AwsApi, EC2, exact_filter, place_of_arn};
use crate::clouds::{Answer, Item, Listed, Operation, Page, Question, Trial, as_list, unplaced};
use crate::document::Node;
use crate::kinds::controllers;
use crate::model::{Call, Entry, Path, Place, Purpose, ResourceKind, Str, Value};
use crate::reader::Reader;

/// A filter takes 200 values.
pub const DESCRIBE_SECURITY_GROUPS: Call = Call(
    &EC2.call(
        "DescribeSecurityGroups",
        Purpose::ListingOnDemand,
        "security groups are not compared, and a launch that names one that is gone is not found",
    )
    .in_batches_of(200)
    .for_inspections_too(),
);
const DESCRIBE_RULES: Call = Call(&EC2.support("DescribeSecurityGroupRules"));

const OPERATIONS: &[Operation] = &[
    Operation {
        call: DESCRIBE_SECURITY_GROUPS,
        send: Some(|api, question| list_groups(api.clients(), question).boxed()),
        // An instance has a list of `SecurityGroups` too.
        entries: |body| if body.get("InstanceId").is_some() { None } else { as_list(&body["SecurityGroups"]) },
        read: read_group,
        // In a shared VPC, the listing also has the groups of other accounts.
        place: |group| Place { account: None, ..place_of_arn(&group["SecurityGroupArn"]) },
        page: Page::by_token,
        trial: Trial::Whole,
    },
    Operation {
        call: DESCRIBE_RULES,
        // It may lie among the recordings, and only repeats what the groups' own answer has.
        send: None,
        entries: |body| as_list(&body["SecurityGroupRules"]),
        read: |_, _| Vec::new(),
        place: unplaced,
        page: Page::by_token,
        trial: Trial::Skip,
    },
];

impl Listed for SecurityGroup {
    fn listing(&self) -> Call {
        DESCRIBE_SECURITY_GROUPS
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }

    fn stores_undeclared(&self) -> bool {
        false
    }
}

/// A second look can be for ids and for names, which take a filter each.
async fn list_groups(api: &AwsApi, question: Question<'_>) -> Answer {
    let list = |filters| {
        let request = api.ec2.describe_security_groups().max_results(1000).set_filters(filters);
        api.pages(DESCRIBE_SECURITY_GROUPS, move |token| request.clone().set_next_token(token).send())
    };
    if question.ids.is_empty() {
        return list(None).await;
    }
    let (ids, names): (Vec<Str>, Vec<Str>) = question.ids.iter().cloned().partition(|id| id.starts_with("sg-"));
    let mut items = Vec::new();
    for (filter, values) in [("group-id", ids), ("group-name", names)] {
        if !values.is_empty() {
            items.extend(list(Some(vec![exact_filter(filter, &values)])).await?);
        }
    }
    Ok(items)
}

fn read_group(group: &Node, reader: &mut Reader) -> Vec<Item> {
    let mut entries = reader.read(&GROUP, group).take_entries();
    for (direction, key) in [(INBOUND, "IpPermissions"), (OUTBOUND, "IpPermissionsEgress")] {
        let mut written = Written::default();
        for permission in group[key].items() {
            written.read(&notation::EC2, permission, &group["GroupId"]);
        }
        for rule in &written.rules {
            add_rule(direction, rule, group, &mut entries);
        }
    }
    vec![Item::resource(ResourceKind::SecurityGroup, group, "GroupId", entries)]
}

fn add_rule(direction: &Direction, rule: &WrittenRule, group: &Node, entries: &mut Vec<Entry>) {
    let mut add = |field, value| entries.push(Entry::new(Path::new(field, &rule.key), value));
    add(direction.rule, allowed());
    if let Value::Text(description) = rule.description_value() {
        // This is worked out now, since the description may turn out to be a secret and be dropped.
        if let Some(controller) = controllers::adder_of_described_rule(&description) {
            add(direction.added_by, Value::Text(controller.into()));
        }
        add(direction.description, Value::Text(description));
    }
    if let Some(account) = rule.peer["UserId"].word()
        && Some(account) != group["OwnerId"].word()
    {
        add(direction.peer_account, Value::Text(account.into()));
    }
}
