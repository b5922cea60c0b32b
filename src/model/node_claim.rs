//! What Karpenter says of one of its nodes. It comes from a cluster, or from a recording of one.

use std::collections::HashMap;

use super::{Str, Time};
use crate::document::Node;

/// By the id of each one's instance.
pub type NodeClaims = HashMap<Str, NodeClaim>;

#[derive(Clone, Debug)]
pub struct NodeClaim {
    pub instance: Str,
    pub node_pool: Option<Str>,
    pub drifted: Option<Drifted>,
}

/// The node is not what Karpenter would launch today.
#[derive(Clone, Debug)]
pub struct Drifted {
    pub reason: Str,
    pub since: Option<Time>,
}

impl NodeClaim {
    pub const GROUP: &str = "karpenter.sh";

    pub fn is_one(object: &Node) -> bool {
        let group = object["apiVersion"].text().and_then(|api_version| api_version.split('/').next());
        object["kind"].text() == Some("NodeClaim") && group == Some(Self::GROUP)
    }

    /// `None` for any other object, and for a claim that has no instance yet.
    pub fn read(object: &Node) -> Option<Self> {
        if !Self::is_one(object) {
            return None;
        }
        let status = &object["status"];
        let instance = status["providerID"].word()?.rsplit('/').next()?;
        let is_drifted = |one: &&Node| one["type"].text() == Some("Drifted") && one["status"].text() == Some("True");
        let drifted = status["conditions"].items().iter().find(is_drifted).map(|condition| Drifted {
            reason: condition["reason"].word().unwrap_or("Drifted").into(),
            since: condition["lastTransitionTime"].word().and_then(|time| time.parse().ok()),
        });
        let node_pool = object["metadata"]["labels"]["karpenter.sh/nodepool"].word().map(Str::from);
        Some(Self { instance: instance.into(), node_pool, drifted })
    }
}
