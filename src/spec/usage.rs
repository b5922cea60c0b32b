//! Which paths a declaration uses.

use crate::document::{Data, Node};

/// The values that a declaration gives at a path, nulls included. A list and a single block stand for each other, since
/// a type can change from one to the other.
pub fn values_at<'a>(body: &'a Node, steps: &[&str]) -> Vec<&'a Node> {
    let mut values = vec![body];
    for step in steps {
        let name = step.trim_end_matches("[]");
        values = values
            .into_iter()
            .flat_map(flattened)
            .flat_map(Node::entries)
            .filter(|(key, _)| key == name || name == "*")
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

/// The blocks in which the property at `steps` is written, or would be.
pub fn parents<'a>(body: &'a Node, steps: &[&str]) -> Vec<&'a Node> {
    let Some((_, parent)) = steps.split_last() else { return Vec::new() };
    let blocks = values_at(body, parent).into_iter().flat_map(flattened);
    blocks.filter(|block| matches!(block.data, Data::Map(_))).collect()
}
