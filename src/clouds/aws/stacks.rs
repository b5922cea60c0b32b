//! CloudFormation's stacks, with their resources, templates and exports.

use std::collections::BTreeMap;

use aws_sdk_cloudformation::types::TemplateStage;
use aws_sdk_cloudformation::{Client, config, operation, types as cfn};
use futures::FutureExt;

use super::api::WholeXml;
use super::sdk::{enums, pages, structs};
use super::{AwsApi, CLOUDFORMATION, place_of_arn};
use crate::clouds::stacks::{self, NO_DEPLOYED_TEMPLATE, NO_STACK, StackItem, StackName};
use crate::clouds::{Answer, Operation, Page, Question, Trial, as_list, as_single, unplaced};
use crate::document::Node;
use crate::model::{Call, Parameter, Purpose, Stack, StackResource, Str, Time};

const DESCRIBE_STACKS: Call = Call(
    &CLOUDFORMATION
        .call("DescribeStacks", Purpose::Stacks, NO_STACK)
        .when_denied(" and ListStacks in the role's policy"),
);
const LIST_RESOURCES: Call = Call(&CLOUDFORMATION.call("ListStackResources", Purpose::StackResources, NO_STACK));
const GET_TEMPLATE: Call = Call(&CLOUDFORMATION.call("GetTemplate", Purpose::StackTemplate, NO_DEPLOYED_TEMPLATE));
const LIST_EXPORTS: Call = Call(
    &CLOUDFORMATION.call("ListExports", Purpose::Exports, "a value from Fn::ImportValue is unverified").optional(),
);

pub const OPERATIONS: &[Operation] = &[
    Operation {
        call: DESCRIBE_STACKS,
        send: Some(|api, _| list_stacks(api.clients()).boxed()),
        entries: stack_entries,
        read: |entry, _| stacks::items(stack(entry)),
        place: |entry| place_of_arn(&entry["StackId"]),
        page: Page::by_token,
        trial: Trial::Whole,
    },
    Operation {
        call: LIST_RESOURCES,
        send: Some(|api, question| list_resources(api.clients(), question).boxed()),
        // A recording of DescribeStackResources serves as well.
        entries: |body| as_list(&body["StackResourceSummaries"]).or(as_list(&body["StackResources"])),
        read: |entry, _| stacks::items(resource(entry)),
        place: |entry| place_of_arn(&entry["StackId"]),
        page: Page::by_token,
        trial: Trial::AboutStack,
    },
    Operation {
        call: GET_TEMPLATE,
        send: Some(|api, question| get_template(api.clients(), question).boxed()),
        entries: |body| as_single(body, |body| body.get("TemplateBody").is_some() && !has_request_id(body)),
        read: stacks::read_template,
        place: unplaced,
        page: Page::only,
        trial: Trial::AboutStack,
    },
    Operation {
        call: LIST_EXPORTS,
        send: Some(|api, _| list_exports(api.clients()).boxed()),
        entries: |body| as_list(&body["Exports"]),
        read: |entry, _| stacks::items(export(entry)),
        place: |entry| place_of_arn(&entry["ExportingStackId"]),
        page: Page::by_token,
        trial: Trial::Whole,
    },
];

fn client(api: &AwsApi) -> Client {
    Client::from_conf(config::Builder::from(&api.config).interceptor(WholeXml).build())
}

async fn list_stacks(api: &AwsApi) -> Answer {
    let request = client(api).describe_stacks();
    api.pages(DESCRIBE_STACKS, |token| request.clone().set_next_token(token).send()).await
}

/// DescribeStackResources would stop at 100 resources.
async fn list_resources(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = client(api).list_stack_resources().stack_name(question.subject(LIST_RESOURCES)?);
    api.pages(LIST_RESOURCES, |token| request.clone().set_next_token(token).send()).await
}

/// The template as it was deployed, with its macros expanded.
async fn get_template(api: &AwsApi, question: Question<'_>) -> Answer {
    let stack = question.subject(GET_TEMPLATE)?;
    let request = client(api).get_template().stack_name(stack).template_stage(TemplateStage::Processed);
    api.single(GET_TEMPLATE, || request.clone().send()).await
}

async fn list_exports(api: &AwsApi) -> Answer {
    let request = client(api).list_exports();
    api.pages(LIST_EXPORTS, |token| request.clone().set_next_token(token).send()).await
}

/// ROS has answers with the same keys, and they have a request id, which the AWS CLI does not print.
fn has_request_id(body: &Node) -> bool {
    body.get("RequestId").is_some()
}

fn stack_entries(body: &Node) -> Option<&[Node]> {
    let entries = as_list(&body["Stacks"])?;
    // Where ROS's stacks have a `Status`, CloudFormation's have a `StackStatus`.
    let is_of_ros = has_request_id(body) || entries.iter().any(|entry| entry.get("Status").is_some());
    if is_of_ros { None } else { Some(entries) }
}

fn stack(entry: &Node) -> Option<StackItem> {
    let status = text(&entry["StackStatus"])?;
    if status == "DELETE_COMPLETE" {
        return None;
    }
    let mut parameters = BTreeMap::new();
    for parameter in entry["Parameters"].items() {
        if let Some(name) = text(&parameter["ParameterKey"]) {
            let value = text(&parameter["ParameterValue"]).unwrap_or_default();
            let resolved = parameter["ResolvedValue"].text().map(Str::from);
            parameters.insert(name, Parameter { value, resolved });
        }
    }
    Some(StackItem::Stack(Box::new(Stack {
        name: text(&entry["StackName"])?,
        id: text(&entry["StackId"]).unwrap_or_default(),
        status,
        parent: text(&entry["ParentId"]),
        changed_at: time(&entry["LastUpdatedTime"]).or(time(&entry["CreationTime"])),
        description: text(&entry["Description"]),
        parameters,
        tags: Some(pairs(&entry["Tags"], "Key", "Value").collect()),
        outputs: pairs(&entry["Outputs"], "OutputKey", "OutputValue").collect(),
        resources: None,
        template: None,
    })))
}

fn resource(entry: &Node) -> Option<StackItem> {
    let is_deleted = entry["ResourceStatus"].text() == Some("DELETE_COMPLETE");
    let resource = StackResource {
        type_name: text(&entry["ResourceType"])?,
        physical_id: if is_deleted { None } else { text(&entry["PhysicalResourceId"]) },
        members: None,
        alone: false,
        changed_at: time(&entry["LastUpdatedTimestamp"]).or(time(&entry["Timestamp"])),
    };
    let id = text(&entry["StackId"]).unwrap_or_default();
    let stack = text(&entry["StackName"]).map(|name| StackName { name, id });
    Some(StackItem::Resource { stack, logical_id: text(&entry["LogicalResourceId"])?, resource })
}

fn export(entry: &Node) -> Option<StackItem> {
    Some(StackItem::Export { name: text(&entry["Name"])?, value: entry["Value"].text()?.into() })
}

fn text(node: &Node) -> Option<Str> {
    node.word().map(Str::from)
}

fn time(node: &Node) -> Option<Time> {
    node.text()?.parse().ok()
}

fn pairs(list: &Node, key: &'static str, value: &'static str) -> impl Iterator<Item = (Str, Str)> {
    list.items().iter().filter_map(move |pair| Some((text(&pair[key])?, text(&pair[value]).unwrap_or_default())))
}

enums!(cfn::StackStatus, cfn::ResourceStatus);

pages! {
    operation::describe_stacks::DescribeStacksOutput => stacks until next_token,
    operation::list_stack_resources::ListStackResourcesOutput => stack_resource_summaries until next_token,
    operation::list_exports::ListExportsOutput => exports until next_token,
}

structs! {
    cfn::Stack => {
        stack_name stack_id stack_status parent_id creation_time last_updated_time description parameters tags outputs
    }
    cfn::Parameter => { parameter_key parameter_value resolved_value }
    cfn::Tag => { key value }
    cfn::Output => { output_key output_value }
    cfn::StackResourceSummary => {
        logical_resource_id physical_resource_id resource_type resource_status last_updated_timestamp
    }
    cfn::Export => { name value }
    operation::get_template::GetTemplateOutput => { template_body }
}
