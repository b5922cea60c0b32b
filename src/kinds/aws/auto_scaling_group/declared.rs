//! An Auto Scaling group's type in each format. Scaling moves the desired capacity, so each passes over it.

use super::parts::GROUP;
use super::{AutoScalingGroup, LOAD_BALANCERS, TAGS, TARGET_GROUPS, TRAFFIC_SOURCES};
use crate::document::{Data, Node};
use crate::formats::cloudformation::{self, Mover};
use crate::formats::crossplane::referents::{IdSource, Referent, SUBNET};
use crate::formats::crossplane::{self, Reference};
use crate::formats::terraform::{self, Contributor, LeftOut, Sibling, Unwritten};
use crate::formats::{Declarable, DeclaredAs, Schema};
use crate::model::{Action, Entry, Identity, Policy, Roll, SCHEDULED, Str, Value};

impl Declarable for AutoScalingGroup {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 4] = [
    DeclaredAs::Crossplane(crossplane_type(
        "AutoScalingGroup",
        &["region", "desiredCapacity", "tags.resourceID", "tags.resourceType"],
    )),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[
            Reference::one("id", ITS_TEMPLATE),
            Reference::one("launchTemplateId", ITS_TEMPLATE),
            Reference::list("vpcZoneIdentifier", "vpcZoneIdentifier", SUBNET),
            Reference::one("launchConfiguration", Referent::new("LaunchConfiguration", IdSource::ExternalOrObjectName)),
            Reference::one("placementGroup", Referent::new("PlacementGroup", IdSource::ExternalOrObjectName)),
            Reference::one("serviceLinkedRoleArn", Referent::new("Role", IdSource::Status)),
        ],
        amend: |for_provider, declaration| {
            declaration.policy.on_change.roll = instance_refresh(&for_provider["instanceRefresh"], "skipMatching");
        },
        ..crossplane_type("AutoscalingGroup", UPJET_PASSES_OVER)
    }),
    DeclaredAs::CloudFormation(cloudformation::Type {
        movers: &[Mover {
            name: "AWS::AutoScaling::ScheduledAction",
            refers_by: "AutoScalingGroupName",
            properties: &["MinSize", "MaxSize"],
            reason: SCHEDULED,
        }],
        read_update_policy: Some(read_update_policy),
        ..cloudformation::Type::new(
            "AWS::AutoScaling::AutoScalingGroup",
            Schema::new(&GROUP, &["DesiredCapacity", "MetricsCollection.Granularity", "TrafficSources.Type"]),
        )
    }),
    DeclaredAs::Terraform(terraform::Type {
        siblings: &[Sibling {
            name: "aws_autoscaling_schedule",
            its_attribute: GROUP_NAME,
            our_attribute: "id",
            apply: forget_scheduled_sizes,
        }],
        contributors: &[
            Contributor { name: "aws_autoscaling_group_tag", target: GROUP_NAME, read: read_tag },
            Contributor { name: "aws_autoscaling_attachment", target: GROUP_NAME, read: read_attachment },
            Contributor {
                name: "aws_autoscaling_traffic_source_attachment",
                target: GROUP_NAME,
                read: read_attachment,
            },
        ],
        left_out,
        normalise: normalise_terraform,
        set_policy: |attributes, policy| {
            policy.on_change.roll = instance_refresh(&attributes.current["instance_refresh"], "skip_matching");
        },
        ..terraform::Type::new("aws_autoscaling_group", Schema::new(&GROUP, TERRAFORM_PASSES_OVER))
    }),
];

/// By which other Terraform resources name the group.
const GROUP_NAME: &str = "autoscaling_group_name";

const ITS_TEMPLATE: Referent = Referent::new("LaunchTemplate", IdSource::ExternalNameStarting("lt-"));

const UPJET_PASSES_OVER: &[&str] = &[
    "region",
    "desiredCapacity",
    "forceDelete",
    "forceDeleteWarmPool",
    "ignoreFailedScalingActivities",
    "instanceRefresh",
    "metricsGranularity",
    "minElbCapacity",
    "waitForCapacityTimeout",
    "waitForElbCapacity",
    "trafficSource.type",
];

const TERRAFORM_PASSES_OVER: &[&str] = &[
    "id",
    "arn",
    "region",
    "timeouts",
    "name_prefix",
    "desired_capacity",
    "predicted_capacity",
    "warm_pool_size",
    "force_delete",
    "force_delete_warm_pool",
    "ignore_failed_scaling_activities",
    "instance_refresh",
    "metrics_granularity",
    "min_elb_capacity",
    "wait_for_capacity_timeout",
    "wait_for_elb_capacity",
    "traffic_source.type",
];

const fn crossplane_type(kind: &'static str, passed_over: &'static [&'static str]) -> crossplane::Type {
    crossplane::Type {
        // Both providers name the group after the object, unless its annotation says otherwise.
        identity: |naming| Identity::Id(naming.external_name.unwrap_or(naming.object_name).into()),
        is_optional_in_cluster: true,
        ..crossplane::Type::new("autoscaling", kind, "autoscalinggroups", Schema::new(&GROUP, passed_over))
    }
}

/// Notes what CloudFormation does to the members when what the group launches changes.
fn read_update_policy(update_policy: &Node, policy: &mut Policy) {
    let will_replace = &update_policy["AutoScalingReplacingUpdate"]["WillReplace"];
    let is_known =
        matches!(update_policy.data, Data::Null | Data::Map(_)) && !matches!(will_replace.data, Data::Unknown(_));
    if will_replace.flag() == Some(true) {
        policy.on_launch_change = Some(Action::Replace);
    } else if !is_known || !update_policy["AutoScalingRollingUpdate"].is_null() {
        policy.on_launch_change = Some(Action::MayReplace);
    }
    let mut ways = ["AutoScalingRollingUpdate", "AutoScalingInstanceRefresh"].iter().map(|name| &update_policy[name]);
    let way = ways.find(|way| !way.is_null());
    if !is_known || way.is_some() {
        let triggers = [
            "LaunchTemplate",
            "LaunchConfigurationName",
            "MixedInstancesPolicy",
            "VPCZoneIdentifier",
            "PlacementGroup",
        ];
        policy.on_change.roll = Some(Roll {
            by: "UpdatePolicy",
            triggers: triggers.map(Str::from).into(),
            is_certain: is_known && way.is_some_and(|way| !matches!(way.data, Data::Unknown(_))),
            skips_matching: false,
        });
    }
}

/// Terraform's block, or upjet's. It starts only when the group's own arguments change, and so never for `$Latest`.
fn instance_refresh(blocks: &Node, skip_matching: &str) -> Option<Roll> {
    fn only(blocks: &Node) -> &Node {
        blocks.items().first().unwrap_or(blocks)
    }
    let refresh = only(blocks);
    if matches!(refresh.data, Data::Null | Data::List(_)) {
        return None;
    }
    let further = refresh["triggers"].items().iter().filter_map(Node::word);
    let triggers = ["launch_configuration", "launch_template", "mixed_instances_policy"].into_iter().chain(further);
    Some(Roll {
        by: "instance refresh",
        triggers: triggers.map(Str::from).collect(),
        is_certain: !matches!(refresh.data, Data::Unknown(_)),
        skips_matching: only(&refresh["preferences"])[skip_matching].flag() == Some(true),
    })
}

/// A schedule leaves a size alone by setting it to -1.
fn forget_scheduled_sizes(attributes: &mut Node, schedules: &[Node]) {
    for size in ["min_size", "max_size"] {
        if attributes.get(size).is_some() && schedules.iter().any(|schedule| schedule[size].text() != Some("-1")) {
            attributes.set(size, Node::unknown(0, SCHEDULED));
        }
    }
}

fn left_out(unwritten: &Unwritten) -> LeftOut {
    match unwritten.path {
        "health_check_grace_period" => LeftOut::Default("300"),
        "warm_pool.max_group_prepared_capacity" => LeftOut::Default("-1"),
        "warm_pool.pool_state" => LeftOut::Default("Stopped"),
        "capacity_rebalance" | "protect_from_scale_in" => LeftOut::Default("false"),
        "default_instance_warmup" | "max_instance_lifetime" | "warm_pool.min_size" => LeftOut::Default("0"),
        "enabled_metrics" | "suspended_processes" | "termination_policies" => LeftOut::Emptied,
        "context"
        | "desired_capacity_type"
        | "instance_maintenance_policy"
        | "launch_configuration"
        | "mixed_instances_policy.instances_distribution.spot_max_price"
        | "mixed_instances_policy.launch_template.override"
        | "placement_group"
        | "tag"
        | "tag.value"
        | "warm_pool"
        | "warm_pool.instance_reuse_policy" => LeftOut::Cleared,
        "initial_lifecycle_hook" => LeftOut::Stands,
        _ => LeftOut::Accepted,
    }
}

/// Terraform writes the default termination policy as none.
fn normalise_terraform(attributes: &mut Node) {
    if matches!(&attributes["termination_policies"].data, Data::List(policies) if policies.is_empty()) {
        attributes.set("termination_policies", Node::list(0, vec![Node::string(0, "Default")]));
    }
}

fn read_tag(attributes: &Node) -> Vec<Entry> {
    attributes["tag"].items().iter().flat_map(|tag| terraform::contributed_tag(TAGS, &tag["key"])).collect()
}

/// What is attached shows among the traffic sources and in the list for its type, whichever resource attached it.
fn read_attachment(attributes: &Node) -> Vec<Entry> {
    let named = ["lb_target_group_arn", "alb_target_group_arn", "elb"].map(|name| &attributes[name]);
    let sources = attributes["traffic_source"].items().iter().map(|source| &source["identifier"]);
    let attached = Value::set(named.into_iter().chain(sources).filter_map(Node::word).map(Into::into));
    [LOAD_BALANCERS, TARGET_GROUPS, TRAFFIC_SOURCES].map(|list| Entry::new(list, attached.clone())).into()
}
