//! Which paths a declaration uses.

use crate::document::{Data, Node};

/// The values that a declaration gives at a path. A list and a single block stand for each other, since a type can
/// change from one to the other.
pub fn values_at<'a>(body: &'a Node, steps: &[&str]) -> Vec<&'a Node> {
    let mut values = vec![body];
    for step in steps {
        let name = step.trim_end_matches("[]");
        values = values
            .into_iter()
            .flat_map(flattened)
            .flat_map(Node::entries)
            .filter(|(key, value)| (key == name || name == "*") && !value.is_null())
            .map(|(_, value)| value)
            .collect();
    }
    values
}

/// A list's items, at any depth, or else the value itself.
pub fn flattened(node: &Node) -> Vec<&Node> {
    match &node.data {
        Data::List(items) => items.iter().flat_map(flattened).collect(),
        _ => vec![node],
    }
}

/// The first block that should have the property at `steps`, and does not.
pub fn block_lacking<'a>(body: &'a Node, steps: &[&str]) -> Option<&'a Node> {
    let (name, parent) = steps.split_last()?;
    let mut blocks = values_at(body, parent).into_iter().flat_map(flattened);
    blocks.find(|block| matches!(block.data, Data::Map(_)) && block[name].is_null())
}
