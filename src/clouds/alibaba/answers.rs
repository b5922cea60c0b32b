//! What all of Alibaba Cloud's answers have in common. The API and the `aliyun` CLI give the same JSON.

use crate::document::{Data, Node};
use crate::model::{Place, Provider, Str};

pub fn place_of_region(entry: &Node) -> Place {
    Place::region(Provider::Alibaba, entry["RegionId"].word().map(Str::from))
}

/// ECS wraps each list in a map of one key, as in `"Tags": {"Tag": []}`. This is the node without those maps.
pub fn unwrapped(node: &Node) -> Node {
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
