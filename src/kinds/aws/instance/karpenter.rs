//! Judges a Karpenter node by its NodeClaim, since only Karpenter knows what it would launch today.

use compact_str::format_compact;

use crate::clouds::aws::EKS;
use crate::clouds::{Item, Operation, Page, Trial, as_list, as_single, unplaced};
use crate::compare::{Target, VerdictBuilder};
use crate::document::Node;
use crate::model::{Action, Advice, Basis, Call, Difference, Finding, FindingKind, NodeClaim, Owner, OwnerKind, Value};

/// What reports call the field.
pub const NODE_CLAIM: &str = "NodeClaim.Drifted";

/// What `kubectl get nodeclaims -o json` prints may lie among the recordings. No cloud is asked for it.
pub const OPERATION: Operation = Operation {
    call: Call(&EKS.support("ListNodeClaims")),
    send: None,
    entries: claims_in,
    read: |object, _| vec![NodeClaim::read(object).map_or(Item::Nothing, Item::NodeClaim)],
    place: unplaced,
    page: Page::only,
    trial: Trial::Skip,
};

fn claims_in(body: &Node) -> Option<&[Node]> {
    let is_their_list = body["kind"].text() == Some("NodeClaimList");
    let listed = as_list(&body["items"]).filter(|items| is_their_list || items.iter().any(NodeClaim::is_one));
    listed.or_else(|| as_single(body, NodeClaim::is_one))
}

pub fn claim<'a>(target: &Target<'a>) -> Option<&'a NodeClaim> {
    let context = target.context;
    context.circumstances.node_claims.get(&target.id).or(context.estate.node_claims.get(&target.id))
}

pub fn owner(claim: &NodeClaim) -> Owner {
    let name = format_compact!("karpenter/{}", claim.node_pool.as_deref().unwrap_or("unknown"));
    Owner { name, kind: OwnerKind::Controller }
}

pub fn compare(claim: &NodeClaim, verdict: &mut VerdictBuilder) {
    let Some(drifted) = &claim.drifted else { return verdict.checked_for_others() };
    let mut why = meaning(&drifted.reason).to_owned();
    if let Some(since) = drifted.since {
        why += &format!(", as Karpenter has said since {}", since.format("%F %R UTC"));
    }
    let difference = Difference {
        field: NODE_CLAIM.to_owned().into(),
        live: Value::Text(drifted.reason.clone()).into(),
        remedy: Some(Action::Replace),
        basis: Basis { cloud: why, tool: None },
        ..Difference::default()
    };
    verdict.outdated_since = drifted.since;
    verdict.differs(FindingKind::Outdated, difference);
}

fn meaning(reason: &str) -> &'static str {
    match reason {
        "AMIDrift" => "its EC2NodeClass selects another image",
        "SubnetDrift" => "its EC2NodeClass no longer selects its subnet",
        "SecurityGroupDrift" => "its EC2NodeClass selects other security groups",
        "CapacityReservationDrift" => "its EC2NodeClass no longer selects its capacity reservation",
        "PlacementGroupDrift" => "its EC2NodeClass selects another placement group",
        "NodeClassDrift" => "its EC2NodeClass has changed",
        "NodePoolDrifted" => "its NodePool has changed",
        "RequirementsDrifted" => "it no longer meets its NodePool's requirements",
        "InstanceTypeNotFound" => "its instance type is no longer offered",
        _ => "it is not what would be launched today",
    }
}

pub fn advise(open: &mut [Finding]) {
    for finding in open.iter_mut().filter(|finding| !finding.stale) {
        if finding.differences.iter().any(|difference| *difference.field == *NODE_CLAIM) {
            finding.advice.push(Advice::instead(
                "Karpenter drains and replaces it by itself; if it stays, look for a NodePool's or a pod's disruption \
                 budget, or a karpenter.sh/do-not-disrupt annotation, in `kubectl get events -A --field-selector \
                 reason=DisruptionBlocked`",
            ));
        }
    }
}
