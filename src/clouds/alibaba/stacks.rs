//! ROS's stacks, with their resources, their templates and the members of their groups.

use futures::FutureExt;

use super::services::ROS;
use super::{AlibabaApi, place_of_region, unwrapped};
use crate::clouds::stacks::{self, NO_DEPLOYED_TEMPLATE, NO_STACK, StackItem, StackName};
use crate::clouds::{Answer, Operation, Page, Question, Trial, as_list, as_single};
use crate::document::Node;
use crate::model::{Call, Parameter, Purpose, Rate, Stack, StackResource, Str, Time, has_members};

/// A stack can take several of the calls that have this rate.
const DETAILS_RATE: Rate = Rate { burst: 100, per_second: 20 };

pub const LIST_STACKS: Call = Call(&ROS.call("ListStacks", Purpose::Stacks, NO_STACK));
const LIST_RESOURCES: Call = Call(&ROS.call("ListStackResources", Purpose::StackResources, NO_STACK));
const GET_TEMPLATE: Call = Call(&ROS.call("GetTemplate", Purpose::StackTemplate, NO_DEPLOYED_TEMPLATE));
/// Its answer is read as a listing of one stack.
pub const GET_STACK: Call = Call(&ROS.support("GetStack").at_rate(DETAILS_RATE));
pub const GET_STACK_RESOURCE: Call = Call(&ROS.support("GetStackResource").at_rate(DETAILS_RATE));

pub const OPERATIONS: &[Operation] = &[
    Operation {
        call: LIST_STACKS,
        send: Some(|api, _| list_stacks(api.clients()).boxed()),
        entries: |body| list_in(body, "Stacks").or(as_single(body, is_one_stack)),
        read: |entry, _| stacks::items(stack(&unwrapped(entry))),
        place: place_of_region,
        page: |body, entries| Page::counted(body, entries, "StackId"),
        trial: Trial::Whole,
    },
    Operation {
        call: LIST_RESOURCES,
        send: Some(|api, question| describe_stack(api.clients(), question).boxed()),
        entries: |body| list_in(body, "Resources"),
        read: |entry, _| stacks::items(resource(entry, LIST_RESOURCES)),
        place: place_of_region,
        page: |body, entries| Page::counted(body, entries, "LogicalResourceId"),
        trial: Trial::AboutStack,
    },
    Operation {
        call: GET_STACK_RESOURCE,
        send: Some(|api, question| get_resources(api.clients(), question).boxed()),
        entries: |body| as_single(body, is_one_resource),
        read: |entry, _| stacks::items(resource(entry, GET_STACK_RESOURCE)),
        place: place_of_region,
        page: Page::only,
        trial: Trial::Skip,
    },
    Operation {
        call: GET_TEMPLATE,
        send: Some(|api, question| get_template(api.clients(), question).boxed()),
        // CloudFormation's answer has the same key, but the AWS CLI prints no request id.
        entries: |body| as_single(body, |body| has(body, "TemplateBody") && has(body, "RequestId")),
        read: stacks::read_template,
        place: place_of_region,
        page: Page::only,
        trial: Trial::AboutStack,
    },
];

async fn list_stacks(api: &AlibabaApi) -> Answer {
    api.ros().pages_by_number(LIST_STACKS, &[("ShowNestedStack", "true")]).await
}

/// A stack's parameters, its resources, and the members of each of its groups.
async fn describe_stack(api: &AlibabaApi, question: Question<'_>) -> Answer {
    let ros = api.ros();
    let stack = [("StackId", question.subject(LIST_RESOURCES)?)];
    let mut items = ros.read(LIST_STACKS, ros.send(GET_STACK, &stack).await?)?;

    let resources = ros.page(LIST_RESOURCES, &stack).await?.body;
    let mut groups = Vec::new();
    for resource in resources["Resources"].items() {
        if resource["ResourceType"].text().is_some_and(has_members) {
            groups.extend(resource["LogicalResourceId"].word().map(Str::from));
        }
    }
    items.extend(ros.read(LIST_RESOURCES, resources)?);
    items.extend(get_resources(api, Question { ids: &groups, ..question }).await?);
    Ok(items)
}

/// The resources of a stack that have these logical ids, with their attributes.
async fn get_resources(api: &AlibabaApi, question: Question<'_>) -> Answer {
    let stack = question.subject(GET_STACK_RESOURCE)?;
    let mut items = Vec::new();
    for logical_id in question.ids {
        let parameters = [("StackId", stack), ("LogicalResourceId", logical_id), ("ShowResourceAttributes", "true")];
        items.extend(api.ros().single(GET_STACK_RESOURCE, &parameters).await?);
    }
    Ok(items)
}

async fn get_template(api: &AlibabaApi, question: Question<'_>) -> Answer {
    api.ros().single(GET_TEMPLATE, &[("StackId", question.subject(GET_TEMPLATE)?)]).await
}

fn has(node: &Node, key: &str) -> bool {
    node.get(key).is_some()
}

/// CloudFormation has a `Stacks` too, but no request id in what its CLI prints, and no plain `Status`.
fn list_in<'a>(body: &'a Node, key: &str) -> Option<&'a [Node]> {
    let entries = as_list(&body[key])?;
    let is_of_ros = has(body, "RequestId") || entries.iter().any(|entry| has(entry, "Status"));
    if is_of_ros { Some(entries) } else { None }
}

fn is_one_stack(body: &Node) -> bool {
    has(body, "StackId") && has(body, "Status") && !has(body, "LogicalResourceId") && !has(body, "TemplateBody")
}

fn is_one_resource(body: &Node) -> bool {
    has(body, "StackId") && has(body, "Status") && has(body, "LogicalResourceId")
}

fn stack(entry: &Node) -> Option<StackItem> {
    let status = entry["Status"].word()?;
    if status == "DELETE_COMPLETE" {
        return None;
    }
    let parameters = pairs(&entry["Parameters"], "ParameterKey", "ParameterValue");
    Some(StackItem::Stack(Box::new(Stack {
        name: entry["StackName"].word()?.into(),
        id: entry["StackId"].word()?.into(),
        status: status.into(),
        parent: entry["ParentStackId"].word().map(Str::from),
        changed_at: time(&entry["UpdateTime"]).or(time(&entry["CreateTime"])),
        parameters: parameters.map(|(key, value)| (key, Parameter { value, resolved: None })).collect(),
        outputs: pairs(&entry["Outputs"], "OutputKey", "OutputValue").collect(),
        ..Stack::default()
    })))
}

/// ROS gives times in UTC, with no zone.
fn time(node: &Node) -> Option<Time> {
    format!("{}Z", node.word()?.trim_end_matches('Z')).parse().ok()
}

fn pairs(list: &Node, key: &'static str, value: &'static str) -> impl Iterator<Item = (Str, Str)> {
    list.items().iter().map(move |pair| (as_text(&pair[key]), as_text(&pair[value])))
}

/// A parameter or an output can be JSON of any shape.
fn as_text(node: &Node) -> Str {
    if node.is_null() {
        return Str::default();
    }
    node.text().map_or_else(|| node.to_json().to_string().into(), Str::from)
}

/// `entry` is from an answer of `call`.
fn resource(entry: &Node, call: Call) -> Option<StackItem> {
    let entry = &unwrapped(entry);
    let type_name = entry["ResourceType"].word()?;
    let is_deleted = entry["Status"].text() == Some("DELETE_COMPLETE");
    let physical_id = if is_deleted { None } else { entry["PhysicalResourceId"].word() };
    let resource = StackResource {
        type_name: type_name.into(),
        physical_id: physical_id.map(Str::from),
        changed_at: None,
        members: if has_members(type_name) { members(entry, physical_id) } else { None },
        alone: call == GET_STACK_RESOURCE,
    };
    let names = entry["StackName"].word().zip(entry["StackId"].word());
    let stack = names.map(|(name, id)| StackName { name: name.into(), id: id.into() });
    Some(StackItem::Resource { stack, logical_id: entry["LogicalResourceId"].word()?.into(), resource })
}

/// A group's instances, if its entry tells.
fn members(group: &Node, physical_id: Option<&str>) -> Option<Vec<Str>> {
    let given = group["ResourceAttributes"].items().iter().find_map(|attribute| {
        if attribute["ResourceAttributeKey"].text() == Some("InstanceIds") {
            attribute.get("ResourceAttributeValue")
        } else {
            attribute.get("InstanceIds")
        }
    });
    if let Some(given) = given
        && !given.is_null()
    {
        return Some(instance_ids_in(&given.to_json().to_string()));
    }
    // What a group's physical id holds is not documented, so it counts only if it has instances' ids in it.
    let ids = instance_ids_in(physical_id?);
    if ids.is_empty() { None } else { Some(ids) }
}

fn instance_ids_in(text: &str) -> Vec<Str> {
    let words = text.split(|c: char| !(c.is_ascii_alphanumeric() || c == '-'));
    words.filter(|word| word.starts_with("i-")).map(Str::from).collect()
}
