//! How the answers about stacks come together, in any cloud.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Item;
use crate::document::{self, Node};
use crate::kinds;
use crate::model::{Estate, Stack, StackResource, Str, has_members};
use crate::reader::Reader;

/// What `doctor` says is lost without the listing of stacks, or that of their resources.
pub const NO_STACK: &str = "no template is checked, as its stack cannot be found";
/// What `doctor` says is lost without deployed templates.
pub const NO_DEPLOYED_TEMPLATE: &str = "stacks that are given with no template are not checked";

/// One thing that an answer says of a stack.
#[derive(Clone)]
pub enum StackItem {
    Stack(Box<Stack>),
    Resource {
        /// Some answers do not name their stack.
        stack: Option<StackName>,
        logical_id: Str,
        resource: StackResource,
    },
    /// The deployed template, or why it does not parse.
    Template(Result<Arc<Node>, String>),
    Export {
        name: Str,
        value: Str,
    },
}

#[derive(Clone)]
pub struct StackName {
    pub name: Str,
    pub id: Str,
}

/// As the items of an answer. `None` is an entry that says nothing of use.
pub fn items(item: Option<StackItem>) -> Vec<Item> {
    item.into_iter().map(|item| Item::Stack(Box::new(item))).collect()
}

/// Reads an answer of GetTemplate. The API returns a template as text, and the AWS CLI prints a JSON one as a tree.
pub fn read_template(answer: &Node, _: &mut Reader) -> Vec<Item> {
    let body = &answer["TemplateBody"];
    let template = match body.text() {
        Some(text) => {
            let first = document::parse(text).find_first(|_| true).unwrap_or(Ok(Node::default()));
            first.map_err(|error| format!("line {}: {}", error.line, error.message))
        }
        None => Ok(body.clone()),
    };
    items(Some(StackItem::Template(template.map(Arc::new))))
}

/// Items that do not name their stack are of `about`, or else of the only stack that there is.
/// [`index_resources`] must follow.
pub fn add(estate: &mut Estate, mut items: Vec<StackItem>, about: Option<&Str>) {
    // What names its stack goes first, so that the rest is merged over it.
    items.sort_by_key(|item| !matches!(item, StackItem::Stack(_) | StackItem::Resource { stack: Some(_), .. }));
    add_named_stacks(&mut estate.stacks, &items);
    let only_stack = if estate.stacks.len() == 1 { estate.stacks.keys().next() } else { None };
    let about = about.or(only_stack).cloned();

    let mut resources: BTreeMap<Str, BTreeMap<Str, StackResource>> = BTreeMap::new();
    for item in items {
        match item {
            StackItem::Stack(_) => {}
            StackItem::Resource { stack, logical_id, resource } => {
                if let Some(name) = stack.map(|stack| stack.name).or_else(|| about.clone()) {
                    merge_resource(resources.entry(name).or_default(), logical_id, resource);
                }
            }
            StackItem::Template(template) => {
                if let Some(stack) = about.as_ref().and_then(|name| estate.stacks.get_mut(name)) {
                    stack.template = Some(template);
                }
            }
            StackItem::Export { name, value } => {
                estate.exports.insert(name, value);
            }
        }
    }
    for (name, resources) in resources {
        if let Some(stack) = estate.stacks.get_mut(&name) {
            stack.resources = Some(Arc::new(resources));
        }
    }
}

fn add_named_stacks(stacks: &mut BTreeMap<Str, Stack>, items: &[StackItem]) {
    for item in items {
        if let StackItem::Stack(stack) = item {
            merge_stack(stacks.entry(stack.name.clone()).or_default(), stack);
        } else if let StackItem::Resource { stack: Some(StackName { name, id }), .. } = item {
            let bare = || Stack { name: name.clone(), id: id.clone(), ..Stack::default() };
            stacks.entry(name.clone()).or_insert_with(bare);
        }
    }
}

fn merge_stack(known: &mut Stack, new: &Stack) {
    // ROS lists a stack without its parameters, and gives them in another answer.
    if !known.parameters.is_empty() && new.parameters.is_empty() {
        return;
    }
    *known = Stack {
        resources: known.resources.take(),
        template: known.template.take(),
        changed_at: known.changed_at.or(new.changed_at),
        ..new.clone()
    };
}

/// An answer about one resource alone is surer of its members than a listing is.
fn merge_resource(resources: &mut BTreeMap<Str, StackResource>, logical_id: Str, mut new: StackResource) {
    if let Some(known) = resources.remove(&logical_id) {
        if known.alone && known.members.is_some() {
            new.members = known.members;
        }
        new.alone &= known.alone;
    }
    resources.insert(logical_id, new);
}

/// Lists afresh the kinds that exist only within stacks.
pub fn index_resources(estate: &mut Estate) {
    let mut resources = estate.stacks.values().flat_map(|stack| &stack.resources).flat_map(|all| all.values());
    estate.has_unread_members =
        resources.any(|one| has_members(&one.type_name) && one.physical_id.is_some() && one.members.is_none());
    for (kind, listed) in kinds::of_cloud(estate.scope.provider) {
        if let Some(resources) = listed.found_in_stacks(&estate.stacks) {
            *estate.all_mut(kind) = resources;
        }
    }
}
