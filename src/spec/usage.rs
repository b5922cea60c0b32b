//! Which paths a declaration uses.

use crate::document::{Data, Node};

/// The values at the steps of a change. A list and a single block stand for each other, since a type can change
/// from one to the other.
pub fn at<'a>(body: &'a Node, steps: &[&str]) -> Vec<&'a Node> {
    let mut found = vec![body];
    for name in steps.iter().map(|step| step.trim_end_matches("[]")) {
        let entries = found.into_iter().flat_map(items).flat_map(Node::entries);
        found = entries
            .filter(|(key, value)| (key == name || name == "*") && !value.is_null())
            .map(|(_, value)| value)
            .collect();
    }
    found
}

/// A list's items, at any depth, or else the value itself.
pub fn items(node: &Node) -> Vec<&Node> {
    match &node.data {
        Data::List(list) => list.iter().flat_map(items).collect(),
        _ => vec![node],
    }
}

/// The first block that should have the property at `steps`, and does not.
pub fn lacking<'a>(body: &'a Node, steps: &[&str]) -> Option<&'a Node> {
    let (name, parent) = steps.split_last()?;
    at(body, parent)
        .into_iter()
        .flat_map(items)
        .find(|block| matches!(block.data, Data::Map(_)) && block[name].is_null())
}
