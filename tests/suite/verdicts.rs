//! What is drift and what is not, where two listings, a controller or Terraform's own habits blur it.

use serde_json::{Value, json};

use crate::support::binary::{Sandbox, findings, manifest, unverified};
use crate::support::cloud::Cloud;
use crate::support::estate::{Estate, tags};
use crate::terraform::state;

fn cloud(build: impl FnOnce(&mut Estate)) -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    build(&mut estate);
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    (cloud, sandbox)
}

/// Each resource as `id status`, sorted.
fn statuses(report: &Value) -> Vec<String> {
    let line = |one: &Value| format!("{} {}", one["resource"]["id"], one["status"]).replace('"', "");
    let mut lines: Vec<_> = report["resources"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn an_unknown_attribute_keeps_no_other_difference_open() {
    let (cloud, sandbox) = cloud(|estate| estate.launch("i-a", json!({"Tags": tags(&[("rogue", "x")])})));
    let declared = |key_name: Value| {
        state(&[("aws_instance", json!({"id": "i-a", "tags": {}, "tag_policy": "x", "key_name": key_name}))])
    };
    let check = "check a.tfstate --db fleetdrift.db";
    sandbox.write("a.tfstate", declared(json!("other")));
    assert_eq!(findings(&sandbox.json(check, 1)), ["drift i-a KeyName,Tags[rogue]"]);
    cloud.edit(|estate| estate.change("i-a", json!({"Tags": []})));
    let report = sandbox.write("a.tfstate", declared(Value::Null)).json(check, 0);
    assert!(findings(&report).is_empty() && unverified(&report).iter().any(|line| line.contains("tag_policy")));
}

#[test]
fn what_the_next_apply_does_away_with_is_drift_with_a_replacement() {
    let (cloud, sandbox) = cloud(|estate| estate.launch("i-a", json!({})));
    let plan = |actions: Value| {
        let resource = json!({"mode": "managed", "type": "aws_instance", "name": "web", "values": {"id": "i-a"}});
        let change = json!({"address": "aws_instance.web", "change": {"actions": actions, "before": {"id": "i-a"}}});
        let prior = json!({"values": {"root_module": {"resources": [resource]}}});
        json!({"format_version": "1.2", "planned_values": {}, "prior_state": prior, "resource_changes": [change]})
            .to_string()
    };
    let tainted = state(&[("aws_instance", json!({"id": "i-a"}))])
        .replace(r#""attributes""#, r#""status": "tainted", "attributes""#);
    for text in [tainted, plan(json!(["delete"]))] {
        let report = sandbox.write("a.json", text).json("check a.json --fail-on replacement", 1);
        assert_eq!(findings(&report), ["drift i-a Lifecycle"]);
        assert_eq!(report["findings"][0]["replacement"], "by_tool");
    }
    sandbox.write("forget.json", plan(json!(["forget"])));
    assert_eq!(statuses(&sandbox.json("check forget.json", 0)), ["i-a not_compared"]);
    cloud.edit(|estate| estate.instances.clear());
    assert_eq!(statuses(&sandbox.json("check a.json", 0)), ["i-a not_compared"]);
}

#[test]
fn what_terraform_would_clear_or_detach_is_drift_unless_another_state_attaches_it() {
    let (_cloud, sandbox) = cloud(|estate| {
        estate.add_version("web", json!({}));
        let sources = json!([{"Identifier": "arn:blue"}, {"Identifier": "classic"}]);
        let live = json!({
            "TargetGroupARNs": ["arn:blue"], "LoadBalancerNames": ["classic"], "TrafficSources": sources,
            "EnabledMetrics": [{"Metric": "GroupMinSize"}], "TerminationPolicies": ["OldestInstance"],
            "MaxInstanceLifetime": 86400, "WarmPoolConfiguration": {"PoolState": "Stopped"},
        });
        estate.add_group("web", live);
    });
    let group = json!({
        "id": "web", "target_group_arns": [], "load_balancers": [], "traffic_source": [], "enabled_metrics": [],
        "termination_policies": [], "max_instance_lifetime": 0, "warm_pool": [], "suspended_processes": [],
    });
    sandbox.write("infra/group.tfstate", state(&[("aws_autoscaling_group", group)]));
    let rest = "TerminationPolicies,WarmPoolConfiguration";
    assert_eq!(
        findings(&sandbox.json("check infra", 1)),
        [format!("drift web EnabledMetrics,LoadBalancerNames,MaxInstanceLifetime,TargetGroupARNs,{rest}")]
    );
    let attachment = json!({"id": "web-1", "autoscaling_group_name": "web", "lb_target_group_arn": "arn:blue"});
    let report = sandbox
        .write("edge/a.tfstate", state(&[("aws_autoscaling_attachment", attachment)]))
        .json("check infra edge", 1);
    assert_eq!(findings(&report), [format!("drift web EnabledMetrics,LoadBalancerNames,MaxInstanceLifetime,{rest}")]);
    assert_eq!(report["not_compared"][0]["what"], "aws_autoscaling_attachment");
}

#[test]
fn a_warm_pool_as_terraform_stores_it_equals_the_apis_sparse_answer() {
    let (cloud, sandbox) = cloud(|estate| {
        estate.add_version("web", json!({}));
        estate.add_group("web", json!({"WarmPoolConfiguration": {"MinSize": 0, "PoolState": "Stopped"}}));
    });
    let pool = json!({
        "min_size": 0, "max_group_prepared_capacity": -1, "pool_state": "Stopped",
        "instance_reuse_policy": [{"reuse_on_scale_in": false}],
    });
    sandbox.write("a.tfstate", state(&[("aws_autoscaling_group", json!({"id": "web", "warm_pool": [pool]}))]));
    assert_eq!(statuses(&sandbox.json("check a.tfstate", 0)), ["web in_sync"]);
    let changed = json!({"MaxGroupPreparedCapacity": 9, "InstanceReusePolicy": {"ReuseOnScaleIn": true}});
    cloud.edit(|estate| estate.add_group("web", json!({"WarmPoolConfiguration": changed})));
    let fields = "InstanceReusePolicy.ReuseOnScaleIn,WarmPoolConfiguration.MaxGroupPreparedCapacity";
    assert_eq!(findings(&sandbox.json("check a.tfstate", 1)), [format!("drift web WarmPoolConfiguration.{fields}")]);
}

#[test]
fn a_member_follows_its_group_where_the_group_overrules_the_template() {
    let (_cloud, sandbox) = cloud(|estate| {
        let data = json!({
            "InstanceMarketOptions": {"MarketType": "on-demand"}, "Placement": {"AvailabilityZoneId": "use1-az1"},
            "CapacityReservationSpecification": {"CapacityReservationPreference": "none"},
        });
        estate.add_version("web", data);
        let group = json!({
            "CapacityReservationSpecification": {"CapacityReservationPreference": "capacity-reservations-first"},
            "Tags": [{"Key": "AmazonECSManaged", "Value": "", "PropagateAtLaunch": true}],
        });
        estate.add_group("web", group);
        estate.add_member("i-a", "web", 1, json!({}));
        estate.add_member("i-spot", "web", 1, json!({"InstanceLifecycle": "spot"}));
    });
    assert_eq!(findings(&sandbox.json("check", 1)), ["drift i-spot InstanceMarketOptions.MarketType"]);
}

#[test]
fn addresses_that_a_cni_rotated_are_no_drift_but_one_that_was_taken_away_is() {
    let (_cloud, sandbox) = cloud(|estate| {
        estate.launch("i-rotated", json!({}));
        let addresses =
            &mut estate.instances.get_mut("i-rotated").unwrap()["NetworkInterfaces"][0]["PrivateIpAddresses"];
        addresses.as_array_mut().unwrap().push(json!({"Primary": false, "PrivateIpAddress": "10.0.0.99"}));
        estate.launch("i-node", json!({"Tags": tags(&[("kubernetes.io/cluster/prod", "owned")])}));
        estate.launch("i-plain", json!({}));
    });
    for id in ["i-rotated", "i-node", "i-plain"] {
        let attributes = json!({"id": id, "secondary_private_ips": ["10.0.0.20"]});
        sandbox.write(&format!("infra/{id}.tfstate"), state(&[("aws_instance", attributes)]));
    }
    let report = sandbox.json("check infra", 1);
    assert_eq!(findings(&report), ["drift i-plain NetworkInterfaces[0].SecondaryPrivateIpAddresses"]);
}

#[test]
fn a_spot_request_owns_whichever_instance_fulfils_it_and_awscc_owns_its_own() {
    let (cloud, sandbox) = cloud(|estate| {
        estate.launch("i-successor", json!({"SpotInstanceRequestId": "sir-a"}));
        estate.launch("i-cc", json!({}));
    });
    let declared = state(&[
        ("aws_spot_instance_request", json!({"id": "sir-a", "spot_instance_id": "i-interrupted"})),
        ("awscc_ec2_instance", json!({"id": "i-cc"})),
    ]);
    let report = sandbox.write("a.tfstate", declared).json("check a.tfstate --fail-on unmanaged", 0);
    assert_eq!(statuses(&report), ["i-cc not_compared", "i-successor not_compared"]);
    cloud.edit(|estate| estate.instances.clear());
    assert_eq!(findings(&sandbox.json("check a.tfstate", 1)), ["missing i-cc"]);
}

#[test]
fn a_member_that_is_newer_than_the_listing_of_its_template_or_group_is_not_outdated() {
    let (cloud, sandbox) = cloud(|estate| {
        estate.add_version("web", json!({"ImageId": "ami-00000001"}));
        estate.add_group("web", json!({}));
    });
    let older = ["DescribeLaunchTemplates", "DescribeAutoScalingGroups"];
    cloud.edit_after(&older, |estate| {
        estate.add_version("web", json!({"ImageId": "ami-00000002"}));
        estate.add_member("i-a", "web", 2, json!({"ImageId": "ami-00000002"}));
    });
    assert_eq!(statuses(&sandbox.json("check", 0)), ["i-a in_sync"]);
    cloud.edit_after(&older, |estate| {
        estate.groups.get_mut("web").unwrap()["VPCZoneIdentifier"] = json!("subnet-0000000a,subnet-0000000b");
        estate.add_member("i-b", "web", 2, json!({"ImageId": "ami-00000002", "SubnetId": "subnet-0000000b"}));
    });
    assert_eq!(statuses(&sandbox.json("check", 0)), ["i-a in_sync", "i-b in_sync"]);
    // A group that was really rolled back leaves its members ahead.
    cloud.edit(|estate| estate.groups.get_mut("web").unwrap()["LaunchTemplate"]["Version"] = json!("1"));
    assert_eq!(findings(&sandbox.json("check", 1)), ["outdated i-a ImageId", "outdated i-b ImageId"]);
}

#[test]
fn an_instance_in_its_first_minutes_raises_nothing_but_a_restarted_one_does() {
    let now = json!(chrono::Utc::now().format("%FT%TZ").to_string());
    let (_cloud, sandbox) = cloud(|estate| {
        for id in ["i-new", "i-stray", "i-restarted"] {
            estate.launch(id, json!({"LaunchTime": now, "Tags": tags(&[("Name", id)])}));
        }
        for id in ["i-new", "i-stray"] {
            estate.instances.get_mut(id).unwrap()["NetworkInterfaces"][0]["Attachment"]["AttachTime"] = now.clone();
        }
    });
    let declared = ["i-new", "i-restarted"].map(|id| manifest("Instance", id, id, "tags: [{key: team, value: a}]"));
    let report = sandbox.write("a.yaml", declared.concat()).json("check a.yaml", 1);
    assert_eq!(statuses(&report), ["i-new not_compared", "i-restarted drifted", "i-stray not_compared"]);
}

#[test]
fn a_node_launched_by_hand_and_the_instance_of_a_fleet_that_is_gone_are_unmanaged() {
    let (_cloud, sandbox) = cloud(|estate| {
        estate.launch("i-by-hand", json!({"Tags": tags(&[("aws:eks:cluster-name", "prod")])}));
        estate.launch("i-left", json!({"Tags": tags(&[("aws:ec2:fleet-id", "fleet-gone")])}));
        estate.launch("i-node", json!({"Tags": tags(&[("karpenter.sh/nodepool", "a"), ("aws:ec2:fleet-id", "x")])}));
    });
    assert_eq!(statuses(&sandbox.json("check", 0)), ["i-by-hand unmanaged", "i-left unmanaged", "i-node not_compared"]);
}

#[test]
fn a_recorded_override_with_a_misshapen_subnet_is_unverified() {
    let mut estate = Estate::default();
    estate.add_version("web", json!({}));
    let template = json!({"LaunchTemplateId": "lt-web", "Version": "1"});
    let config = json!({"LaunchTemplateSpecification": template, "Overrides": [{"SubnetId": ["subnet-0000000a"]}]});
    estate.fleets.insert("f".into(), json!({"FleetId": "f", "Type": "maintain", "LaunchTemplateConfigs": [config]}));
    estate.launch_from("i-a", "web", 1, ("aws:ec2:fleet-id", "f"), json!({}));
    let sandbox = Sandbox::offline();
    estate.record(&sandbox.path("live"));
    let report = sandbox.json("check --live live", 0);
    assert!(unverified(&report).iter().any(|line| line.starts_with("i-a SubnetId")), "{report:#}");
}

#[test]
fn a_secret_in_any_part_of_an_expression_stays_out_of_the_database_and_the_report() {
    let template = r#"
Parameters: {Password: {Type: String, NoEcho: true}}
Mappings: {Keys: {a: {b: "{{resolve:secretsmanager:key}}"}}}
Conditions: {HasPassword: !Not [!Equals [!Ref Password, ""]]}
Resources:
  Db: {Type: AWS::RDS::DBInstance}
  Web:
    Type: AWS::EC2::Instance
    Properties:
      KeyName: other
      NetworkInterfaces: [{DeviceIndex: 0, Description: !Join [":", [!GetAtt Db.Endpoint.Port, !Ref Password]]}]
      Tags:
        - {Key: dynamic, Value: "{{resolve:ssm-secure:/key}}"}
        - {Key: joined, Value: !Join [":", [!GetAtt Db.Endpoint.Address, "{{resolve:secretsmanager:key}}"]]}
        - {Key: mapped, Value: !FindInMap [Keys, !GetAtt Db.Endpoint.Address, b]}
        - {Key: host, Value: !GetAtt Db.Endpoint.Address}
  Worker:
    Type: AWS::EC2::Instance
    Properties:
      KeyName: other
      Tags: [{Key: team, Value: core}, !If [HasPassword, {Key: maybe, Value: !Ref Password}, !Ref AWS::NoValue]]
"#;
    let (_cloud, sandbox) = cloud(|estate| {
        let live = [("dynamic", "marker-1"), ("joined", "marker-2"), ("mapped", "marker-3"), ("host", "db.internal")];
        estate.launch("i-a", json!({"Tags": tags(&live)}));
        estate.instances.get_mut("i-a").unwrap()["NetworkInterfaces"][0]["Description"] = json!("marker-4");
        estate.launch("i-b", json!({"Tags": tags(&[("team", "core"), ("maybe", "marker-5")])}));
        let resources =
            [("Web", "EC2::Instance", "i-a"), ("Worker", "EC2::Instance", "i-b"), ("Db", "RDS::DBInstance", "db")];
        estate.add_stack("web", template, &resources, json!({}));
    });
    let report = sandbox.json("check --stack web --db fleetdrift.db", 1);
    assert_eq!(findings(&report), ["drift i-a KeyName", "drift i-b KeyName"]);
    for text in [report.to_string(), sandbox.read("fleetdrift.db")] {
        assert!(text.contains("db.internal") && text.contains("core") && !text.contains("marker-"));
    }
}
