//! The call that reads one node group. The tags of the Auto Scaling groups say which ones there are.

use aws_sdk_eks::Client;
use futures::FutureExt;
use futures::future::try_join_all;

use super::parts::NODE_GROUP;
use super::{NodeGroup, id};
use crate::clouds::aws::{AwsApi, EKS, place_of_arn};
use crate::clouds::{
    Answer, Failure, FoundThrough, Item, Listed, Operation, Outcome, Page, Question, Trial, as_single,
};
use crate::document::{Data, Node};
use crate::model::spelling::snake_to_pascal;
use crate::model::{Call, Purpose, ResourceKind};
use crate::reader::Reader;

pub const DESCRIBE_NODE_GROUP: Call = Call(
    &EKS.call(
        "DescribeNodegroup",
        Purpose::ListingOnDemand,
        "node groups are not compared, and one that is behind its template or its release is not found",
    )
    .in_batches_of(usize::MAX)
    .for_inspections_too()
    .recorded_with(" --cluster-name CLUSTER --nodegroup-name NAME"),
);

const AT_ONCE: usize = 10;

const OPERATIONS: &[Operation] = &[Operation {
    call: DESCRIBE_NODE_GROUP,
    send: Some(|api, question| describe_all(api.clients(), question).boxed()),
    entries: |body| as_single(&body["nodegroup"], |one| !one.entries().is_empty()),
    read: read_node_group,
    place: |node_group| place_of_arn(&node_group["nodegroupArn"]),
    page: Page::only,
    trial: Trial::WithName("fleetdrift/fleetdrift"),
}];

impl Listed for NodeGroup {
    fn listing(&self) -> Call {
        DESCRIBE_NODE_GROUP
    }

    fn found_through(&self) -> Option<FoundThrough> {
        Some(FoundThrough { kind: ResourceKind::Group, id: id::from_tags })
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }
}

/// One goes first, so that a denial costs one call.
async fn describe_all(api: &AwsApi, question: Question<'_>) -> Answer {
    let Some((first, others)) = question.ids.split_first() else { return Ok(Vec::new()) };
    let client = Client::new(&api.config);
    let mut items = describe(api, &client, first).await?;
    for batch in others.chunks(AT_ONCE) {
        let mut calls = Vec::new();
        for id in batch {
            calls.push(describe(api, &client, id));
        }
        items.extend(try_join_all(calls).await?.into_iter().flatten());
    }
    Ok(items)
}

/// Nothing, for one that does not exist. Anyone can set the tags, so they may hold what no name could be.
async fn describe(api: &AwsApi, client: &Client, id: &str) -> Answer {
    let Some((cluster, name)) = id::split(id).filter(|(cluster, name)| is_name(cluster) && is_name(name)) else {
        return Ok(Vec::new());
    };
    let request = client.describe_nodegroup().cluster_name(cluster).nodegroup_name(name);
    match api.single(DESCRIBE_NODE_GROUP, || request.clone().send()).await {
        Err(failure) if failure.outcome == Outcome::NotFound => Ok(Vec::new()),
        Ok(items) if items.is_empty() => Err(Failure::lasting(format!("{DESCRIBE_NODE_GROUP} says nothing of {id}"))),
        answer => answer,
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
}

fn read_node_group(node_group: &Node, reader: &mut Reader) -> Vec<Item> {
    let mut node_group = node_group.clone();
    capitalise(&mut node_group);
    let Some(cluster) = node_group["ClusterName"].word() else {
        return vec![Item::Unidentified { key: "clusterName" }];
    };
    let Some(name) = node_group["NodegroupName"].word() else {
        return vec![Item::Unidentified { key: "nodegroupName" }];
    };
    let fields = reader.read(&NODE_GROUP, &node_group).take_entries().into();
    vec![Item::Resource { kind: ResourceKind::NodeGroup, id: id::join(cluster, name), fields }]
}

/// EKS starts its members' names with a small letter. The keys of labels and tags are the user's, and stay.
fn capitalise(node: &mut Node) {
    match &mut node.data {
        Data::List(items) => items.iter_mut().for_each(capitalise),
        Data::Map(members) => {
            for (name, value) in members {
                *name = snake_to_pascal(name);
                if !matches!(name.as_str(), "Labels" | "Tags") {
                    capitalise(value);
                }
            }
        }
        _ => {}
    }
}
