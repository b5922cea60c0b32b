//! A node group's id, `CLUSTER/NAME`, and the tags that give it away on its Auto Scaling group and its nodes.

use compact_str::format_compact;

use crate::model::{Fields, Str};

const CLUSTER_TAG: &str = "eks:cluster-name";
const NAME_TAG: &str = "eks:nodegroup-name";

pub fn join(cluster: &str, name: &str) -> Str {
    format_compact!("{cluster}/{name}")
}

/// The cluster and the name. Terraform has a colon between them.
pub fn split(id: &str) -> Option<(&str, &str)> {
    id.split_once([':', '/'])
}

/// From any format's way to write it.
pub fn normalised(id: &str) -> Str {
    split(id).map_or(id.into(), |(cluster, name)| join(cluster, name))
}

/// The id of the node group that runs this Auto Scaling group.
pub fn from_tags(group: &Fields) -> Option<Str> {
    Some(join(group.tag(CLUSTER_TAG)?, group.tag(NAME_TAG)?))
}

pub fn tags(id: &str) -> Vec<(Str, Str)> {
    match split(id) {
        Some((cluster, name)) => vec![(CLUSTER_TAG.into(), cluster.into()), (NAME_TAG.into(), name.into())],
        None => Vec::new(),
    }
}
