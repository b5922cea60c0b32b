//! Which calls fit which fields.

use fleetdrift::model::{EVERY_FIELD, FieldId, FieldName, Provider, within};
use serde_json::{Value, json};

use super::{blamed, change, days_ago, declare, modify, serve, tag};
use crate::check::one_instance;
use crate::support::binary::findings;
use crate::support::estate::{ACCOUNT, merge, tags};
use crate::support::trail::Logged;
use crate::terraform::state;

/// As EC2 logs its newer calls, which the log does not file under a resource.
fn wrapped(call: &str, user: &str, parameters: Value) -> Logged {
    Logged::call(call, user, json!({format!("{call}Request"): parameters}))
}

fn of_service(service: &str, call: Logged) -> Logged {
    call.with(json!({"eventSource": format!("{service}.amazonaws.com")}))
}

#[test]
fn every_row_names_fields_that_exist() {
    let names = Vec::from_iter(FieldId::all().map(|field| FieldName::from(field.name.to_owned()).unkeyed()));
    for (_, kind) in fleetdrift::kinds::of_cloud(Provider::Aws) {
        assert!(!kind.writers().is_empty());
        for set in kind.writers().iter().flat_map(|writer| writer.fields()) {
            assert!(*set == EVERY_FIELD || names.iter().any(|name| within(name, set)), "{set}");
        }
    }
}

#[test]
fn each_field_of_an_instance_is_put_down_to_its_own_call_through_volumes_and_interfaces_too() {
    let (cloud, sandbox) = one_instance();
    let profile = |name| json!({"Arn": format!("arn:aws:iam::{ACCOUNT}:instance-profile/{name}")});
    change(
        &cloud,
        json!({"IamInstanceProfile": profile("web"), "Tags": tags(&[("team", "core"), ("env", "prod")])}),
        [],
    );
    declare(
        &sandbox,
        "instanceType: t3.small, securityGroupIds: [sg-0000000a], iamInstanceProfile: {name: web}, \
         metadataOptions: {httpTokens: required}, tags: [{key: team, value: core}, {key: env, value: prod}], \
         blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 30}}]",
    );
    let daemon = serve(&sandbox, "web.yaml");

    let swap = |user, instance| {
        let call = "ReplaceIamInstanceProfileAssociation";
        let response = json!({format!("{call}Response"): {"iamInstanceProfileAssociation": {"instanceId": instance}}});
        wrapped(call, user, json!({"AssociationId": "iip-assoc-1", "IamInstanceProfile": {"Name": "admin"}}))
            .with(json!({"responseElements": response}))
    };
    let groups = json!({"networkInterfaceId": "eni-a", "groupSet": {"items": [{"groupId": "sg-b"}]}});
    let untag = json!({"resourcesSet": {"items": [{"resourceId": "i-a"}]}, "tagSet": {"items": [{"key": "env"}]}});
    let by_name = json!({"instanceId": "i-a", "attribute": "instanceType", "value": "t3.large"});
    let metadata = "ModifyInstanceMetadataOptions";
    let calls = [
        days_ago(80, Logged::call("AssociateAddress", "bystander", json!({})).on(&["i-a", "eni-a"])),
        Logged::call("ModifyInstanceAttribute", "alice", by_name).on(&["i-a"]),
        Logged::call("ModifyNetworkInterfaceAttribute", "bob", groups).on(&["eni-a", "sg-b"]),
        swap("carol", "i-a"),
        wrapped(metadata, "dan", json!({"InstanceId": "i-a", "HttpTokens": "optional"})),
        wrapped("ModifyVolume", "erin", json!({"VolumeId": "vol-a", "Size": 80})),
        tag("frank", "i-a", "team", "data"),
        Logged::call("DeleteTags", "grace", untag).on(&["i-a"]),
        swap("bystander", "i-other"),
        modify("bystander", "instanceType", json!("t3.medium")),
        modify("bystander", "sourceDestCheck", json!(true)),
        wrapped(metadata, "bystander", json!({"InstanceId": "i-a", "HttpPutResponseHopLimit": 2})),
        wrapped("ModifyVolume", "bystander", json!({"VolumeId": "vol-other", "Size": 80})),
        wrapped("ModifyVolume", "bystander", json!({"VolumeId": "vol-a", "Iops": 3000})),
        tag("bystander", "i-a", "other", "data"),
        tag("bystander", "vol-a", "team", "data"),
        of_service("ssm", tag("bystander", "i-a", "team", "data")),
    ];
    let patch = json!({
        "InstanceType": "t3.large",
        "IamInstanceProfile": profile("admin"),
        "MetadataOptions": {"HttpTokens": "optional"},
        "SecurityGroups": [{"GroupId": "sg-b", "GroupName": "b"}],
        "Tags": tags(&[("team", "data")]),
    });
    change(&cloud, patch, calls);
    cloud.edit(|estate| {
        let instance = estate.instances.get_mut("i-a").unwrap();
        instance["NetworkInterfaces"][0]["Groups"] = instance["SecurityGroups"].clone();
        estate.volumes.get_mut("vol-a").unwrap()["Size"] = json!(80);
    });
    daemon.scan();
    let authors = [
        "i-a BlockDeviceMappings[/dev/xvda].Ebs.VolumeSize erin",
        "i-a IamInstanceProfile carol",
        "i-a InstanceType alice",
        "i-a MetadataOptions.HttpTokens dan",
        "i-a SecurityGroupIds bob",
        "i-a Tags[env] grace",
        "i-a Tags[team] frank",
    ];
    assert_eq!(blamed(&sandbox), authors);
    assert_eq!(sandbox.run("report").stdout.matches(" called ").count(), authors.len());
}

#[test]
fn each_rule_of_a_security_group_is_put_down_to_the_call_that_lists_it() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.instances.clear();
        estate.set_security_group("sg-web", &["tcp 443 10.0.0.0/8"]);
    });
    let https = json!({"protocol": "tcp", "from_port": 443, "to_port": 443, "cidr_blocks": ["10.0.0.0/8"]});
    sandbox.write("a.tfstate", state(&[("aws_security_group", json!({"id": "sg-web", "ingress": [https]}))]));
    let daemon = serve(&sandbox, "a.tfstate");

    let authorize = |user, direction: &str, group, port, peers: Value| {
        let mut rule = json!({"ipProtocol": "tcp", "fromPort": port, "toPort": port, "groups": {}, "ipRanges": {}});
        merge(&mut rule, peers);
        let parameters = json!({"groupId": group, "ipPermissions": {"items": [rule]}});
        Logged::call(&format!("AuthorizeSecurityGroup{direction}"), user, parameters).on(&[group, "sg-web"])
    };
    let world = json!({"ipRanges": {"items": [{"cidrIp": "0.0.0.0/0"}]}});
    let itself = json!({"groups": {"items": [{"groupId": "sg-web"}]}});
    let revoked = json!({"ipProtocol": "tcp", "fromPort": 443, "toPort": 443, "cidrIpv4": "10.0.0.0/8"});
    let rewritten = json!({"IpProtocol": "-1", "FromPort": -1, "ToPort": -1, "CidrIpv6": "::/0"});
    let rewrite = json!({"GroupId": "sg-web", "SecurityGroupRule": {"tag": 1, "SecurityGroupRule": rewritten}});
    cloud.edit(|estate| {
        estate.set_security_group("sg-web", &["tcp 22 0.0.0.0/0", "tcp 5432 sg-web", "all ::/0"]);
        estate.trail = vec![
            authorize("alice", "Ingress", "sg-web", 22, world.clone()),
            authorize("bob", "Ingress", "sg-web", 5432, itself.clone()),
            Logged::call("RevokeSecurityGroupIngress", "carol", json!({"groupId": "sg-web", "ipPermissions": {}}))
                .on(&["sg-web"])
                .with(json!({"responseElements": {"revokedSecurityGroupRuleSet": {"items": [revoked]}}})),
            wrapped("ModifySecurityGroupRules", "dan", rewrite),
            authorize("bystander", "Ingress", "sg-other", 5432, itself),
            authorize("bystander", "Egress", "sg-web", 22, world.clone()),
            authorize("bystander", "Ingress", "sg-web", 80, world),
        ];
    });
    daemon.scan();
    let authors = [
        "sg-web Ingress[all ::/0] dan",
        "sg-web Ingress[tcp 22 0.0.0.0/0] alice",
        "sg-web Ingress[tcp 443 10.0.0.0/8] carol",
        "sg-web Ingress[tcp 5432 sg-web] bob",
    ];
    assert_eq!(blamed(&sandbox), authors);
}

#[test]
fn groups_templates_volumes_and_removals_have_authors_too() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.add_version("web", json!({"InstanceType": "t3.small"}));
        estate.add_group("web", json!({}));
    });
    let declared = state(&[
        ("aws_instance", json!({"id": "i-a", "instance_type": "t3.small"})),
        ("aws_ebs_volume", json!({"id": "vol-a", "size": 30})),
        ("aws_launch_template", json!({"id": "lt-web", "name": "web", "instance_type": "t3.small"})),
        ("aws_autoscaling_group", json!({"id": "web", "name": "web", "max_size": 400})),
    ]);
    let daemon = serve(sandbox.write("a.tfstate", declared), "a.tfstate");
    assert_eq!(findings(&daemon.scan()), [""; 0]);

    let update = |user, parameters| {
        of_service("autoscaling", Logged::call("UpdateAutoScalingGroup", user, parameters).on(&["web"]))
    };
    let version = |user, data| {
        let parameters = json!({"LaunchTemplateId": "lt-web", "SourceVersion": 1, "LaunchTemplateData": data});
        wrapped("CreateLaunchTemplateVersion", user, parameters)
    };
    cloud.edit(|estate| {
        estate.instances.remove("i-a");
        estate.groups.get_mut("web").unwrap()["MaxSize"] = json!(9);
        estate.volumes.get_mut("vol-a").unwrap()["Size"] = json!(80);
        estate.add_version("web", json!({"InstanceType": "t3.large"}));
        estate.templates.get_mut("lt-web").unwrap()["DefaultVersionNumber"] = json!(2);
        estate.trail = vec![
            Logged::call("TerminateInstances", "alice", json!({})).on(&["i-a"]),
            update("bob", json!({"autoScalingGroupName": "web", "maxSize": 9})),
            version("carol", json!({"InstanceType": "t3.large"})),
            wrapped("ModifyVolume", "dan", json!({"VolumeId": "vol-a", "Size": "80"})),
            Logged::call("StopInstances", "bystander", json!({})).on(&["i-a"]),
            update("bystander", json!({"autoScalingGroupName": "web", "desiredCapacity": 9})),
            update("bystander", json!({"autoScalingGroupName": "other", "maxSize": 9})),
            version("bystander", json!({"KeyName": "ops"})),
        ];
    });
    daemon.scan();
    let authors = ["i-a missing alice", "lt-web InstanceType carol", "vol-a Size dan", "web MaxSize bob"];
    assert_eq!(blamed(&sandbox), authors);
}

#[test]
fn a_call_that_gave_another_set_or_block_than_the_live_one_is_not_named() {
    let (cloud, sandbox) = one_instance();
    let set_groups = |user, ids: &[&str]| {
        let items = Vec::from_iter(ids.iter().map(|id| json!({"groupId": id})));
        Logged::call("ModifyInstanceAttribute", user, json!({"instanceId": "i-a", "groupSet": {"items": items}}))
            .on(&["i-a"])
    };
    let regroup = |ids: &[&str], calls: Vec<Logged>| {
        let groups = Vec::from_iter(ids.iter().map(|id| json!({"GroupId": id, "GroupName": id})));
        change(&cloud, json!({"SecurityGroups": groups}), calls);
        cloud.edit(|estate| estate.instances.get_mut("i-a").unwrap()["NetworkInterfaces"][0]["Groups"] = json!(groups));
    };
    regroup(&["sg-a", "sg-b"], vec![days_ago(80, set_groups("bystander", &["sg-a"]))]);
    cloud.edit(|estate| {
        estate.add_version("web", json!({}));
        estate.add_version("web", json!({}));
        estate.add_group("web", json!({"LaunchTemplate": {"Version": "1"}}));
    });
    let group = json!({"id": "web", "name": "web", "launch_template": [{"id": "lt-web", "version": "1"}]});
    let instance = json!({"id": "i-a", "vpc_security_group_ids": ["sg-a"]});
    sandbox.write("a.tfstate", state(&[("aws_instance", instance), ("aws_autoscaling_group", group)]));
    let daemon = serve(&sandbox, "a.tfstate");
    assert_eq!(blamed(&sandbox), [""; 0]);

    let pinned =
        json!({"autoScalingGroupName": "web", "launchTemplate": {"launchTemplateId": "lt-web", "version": "1"}});
    let calls = vec![
        set_groups("bystander", &["sg-a", "sg-b", "sg-c"]),
        set_groups("alice", &["sg-c", "sg-a"]),
        of_service("autoscaling", Logged::call("UpdateAutoScalingGroup", "bystander", pinned).on(&["web"])),
    ];
    regroup(&["sg-a", "sg-c"], calls);
    cloud.edit(|estate| estate.groups.get_mut("web").unwrap()["LaunchTemplate"]["Version"] = json!("2"));
    assert_eq!(findings(&daemon.scan()).len(), 2);
    assert_eq!(blamed(&sandbox), ["i-a SecurityGroupIds alice"]);
}
