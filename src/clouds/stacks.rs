//! Stacks: CloudFormation's answers, and how the parts of either cloud's come together.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use crate::document::{self, Node};
use crate::kinds::alibaba::instance as ecs;
use crate::model::{Entry, Estate, Parameter, ResourceKind, Stack, StackResource, Str, Time, Value};

/// One thing that an answer says of a stack. Some answers do not name theirs.
#[derive(Clone)]
pub enum StackItem {
    Stack(Box<Stack>),
    /// The stack's name and id, the logical id, and the resource.
    Resource(Option<(Str, Str)>, Str, StackResource),
    Template(Result<Arc<Node>, String>),
    Export(Str, Str),
}

fn text(node: &Node) -> Option<Str> {
    node.word().map(Str::from)
}

fn time(node: &Node, keys: [&str; 2]) -> Option<Time> {
    keys.iter().find_map(|key| node[key].text()?.parse().ok())
}

pub fn stack(node: &Node) -> Option<StackItem> {
    let pairs = |list: &str, key: &'static str, value: &'static str| {
        node[list]
            .items()
            .iter()
            .filter_map(move |pair| Some((text(&pair[key])?, text(&pair[value]).unwrap_or_default())))
    };
    let parameter = |one: &Node| {
        let parameter = Parameter {
            value: text(&one["ParameterValue"]).unwrap_or_default(),
            resolved: one["ResolvedValue"].text().map(Str::from),
        };
        Some((text(&one["ParameterKey"])?, parameter))
    };
    Some(StackItem::Stack(Box::new(Stack {
        name: text(&node["StackName"])?,
        id: text(&node["StackId"]).unwrap_or_default(),
        status: text(&node["StackStatus"]).filter(|status| status != "DELETE_COMPLETE")?,
        parent: text(&node["ParentId"]),
        changed_at: time(node, ["LastUpdatedTime", "CreationTime"]),
        parameters: node["Parameters"].items().iter().filter_map(parameter).collect(),
        tags: Some(pairs("Tags", "Key", "Value").collect()),
        outputs: pairs("Outputs", "OutputKey", "OutputValue").collect(),
        resources: None,
        template: None,
    })))
}

pub fn resource(node: &Node) -> Option<StackItem> {
    let physical_id =
        text(&node["PhysicalResourceId"]).filter(|_| node["ResourceStatus"].text() != Some("DELETE_COMPLETE"));
    let resource = StackResource {
        type_name: text(&node["ResourceType"])?,
        physical_id,
        members: None,
        alone: false,
        changed_at: time(node, ["LastUpdatedTimestamp", "Timestamp"]),
    };
    let stack = text(&node["StackName"]).map(|name| (name, text(&node["StackId"]).unwrap_or_default()));
    Some(StackItem::Resource(stack, text(&node["LogicalResourceId"])?, resource))
}

pub fn export(node: &Node) -> Option<StackItem> {
    Some(StackItem::Export(text(&node["Name"])?, node["Value"].text()?.into()))
}

/// The API returns a template as text, and the CLI prints a JSON one as a tree.
pub fn template(body: &Node) -> StackItem {
    let parsed = |text| {
        document::parse(text)
            .find_first(|_| true)
            .unwrap_or(Ok(Node::default()))
            .map_err(|error| format!("line {}: {}", error.line, error.message))
    };
    StackItem::Template(body.text().map_or_else(|| Ok(body.clone()), parsed).map(Arc::new))
}

/// Items that do not name their stack are of `about`, or else of the only stack that there is.
pub fn add(estate: &mut Estate, mut items: Vec<StackItem>, about: Option<&Str>) {
    items.sort_by_key(|item| !matches!(item, StackItem::Stack(_) | StackItem::Resource(Some(_), ..)));
    for item in &items {
        match item {
            // ROS lists a stack without its parameters, and gives them in another answer.
            StackItem::Stack(stack) => match estate.stacks.get_mut(&stack.name) {
                Some(known) if !known.parameters.is_empty() && stack.parameters.is_empty() => {}
                Some(known) => {
                    *known = Stack {
                        resources: known.resources.take(),
                        template: known.template.take(),
                        changed_at: known.changed_at.or(stack.changed_at),
                        ..Stack::clone(stack)
                    }
                }
                None => drop(estate.stacks.insert(stack.name.clone(), Stack::clone(stack))),
            },
            StackItem::Resource(Some((name, id)), ..) if !estate.stacks.contains_key(name) => {
                estate.stacks.insert(name.clone(), Stack { name: name.clone(), id: id.clone(), ..Stack::default() });
            }
            _ => {}
        }
    }
    let about = about.or(estate.stacks.keys().next().filter(|_| estate.stacks.len() == 1)).cloned();
    let mut resources: BTreeMap<Str, BTreeMap<Str, StackResource>> = BTreeMap::new();
    for item in items {
        match (item, &about) {
            (StackItem::Resource(Some((ref stack, _)), logical_id, resource), _)
            | (StackItem::Resource(None, logical_id, resource), &Some(ref stack)) => {
                let of_stack = resources.entry(stack.clone()).or_default();
                let (members, alone) = of_stack
                    .remove(&logical_id)
                    .map_or((None, true), |known| (known.members.filter(|_| known.alone), known.alone));
                of_stack.insert(
                    logical_id,
                    StackResource { members: members.or(resource.members), alone: alone && resource.alone, ..resource },
                );
            }
            (StackItem::Template(template), Some(stack)) => {
                estate.stacks.get_mut(stack).into_iter().for_each(|stack| stack.template = Some(template.clone()))
            }
            (StackItem::Export(name, value), _) => drop(estate.exports.insert(name, value)),
            _ => {}
        }
    }
    for (name, resources) in resources {
        if let Some(stack) = estate.stacks.get_mut(&name) {
            stack.resources = Some(Arc::new(resources));
        }
    }
    index_groups(estate);
}

/// Makes a resource of each ROS group whose members are known.
pub fn index_groups(estate: &mut Estate) {
    let resources = estate.stacks.values().flat_map(|stack| {
        stack.resources.iter().flat_map(|all| all.iter()).map(move |(name, resource)| (&stack.name, name, resource))
    });
    let group = |(stack, name, resource): (&Str, &Str, &StackResource)| {
        let members = Value::set(resource.members.clone()?);
        let fields = vec![
            Entry::new(ecs::AMOUNT, Value::Number(members.members().len() as f64)),
            Entry::new(ecs::MEMBERS, members),
        ];
        Some((compact_str::format_compact!("{stack}/{name}"), fields.into()))
    };
    *estate.all_mut(ResourceKind::InstanceGroup) = resources.filter_map(group).collect();
}
