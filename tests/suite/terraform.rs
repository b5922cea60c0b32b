//! Terraform's state and plans, from files and from S3, and upjet's kinds, which share their schema.

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::crossplane::recorded;
use crate::support::binary::{findings, manifest, unverified};
use crate::support::estate::tags;

pub fn state(resources: &[(&str, Value)]) -> String {
    let resource = |(kind, attributes): &(&str, Value)| json!({"mode": "managed", "type": kind, "name": "web", "instances": [{"attributes": attributes}]});
    format!(
        "{:#}",
        json!({"version": 4, "terraform_version": "1.9.0", "resources": Value::from_iter(resources.iter().map(resource))})
    )
}

#[test]
fn modules_and_keys_give_addresses_and_only_current_managed_objects_declare() {
    let sandbox = recorded(|estate| estate.launch("i-b", json!({})));
    let wrong = |id| json!({"id": id, "instance_type": "m5.metal"});
    let text = json!({"version": 4, "resources": [
        {"mode": "data", "type": "aws_instance", "name": "peek", "instances": [{"attributes": wrong("i-b")}]},
        {"module": "module.app[\"eu.1\"]", "mode": "managed", "type": "aws_instance", "name": "web", "instances": [
            {"index_key": "a", "attributes": wrong("i-a")}, {"index_key": "a", "deposed": "0a1b", "attributes": wrong("i-b")},
        ]},
    ]});
    sandbox
        .write("infra/terraform.tfstate", text.to_string())
        .write("infra/terraform.tfstate.backup", state(&[("aws_instance", wrong("i-b"))]));
    let code = "module \"app\" {\n  source   = \"example/app/aws\"\n  for_each = toset([\"eu.1\"])\n}";
    let report = sandbox.write("infra/main.tf", code).json("check infra --live live", 1);
    assert_eq!(findings(&report), ["drift i-a InstanceType", "unmanaged i-b"]);
    assert_eq!(report["findings"][0]["declared"]["address"], "module.app[\"eu.1\"].aws_instance.web[\"a\"]");
}

#[test]
fn a_plan_says_what_is_wanted_and_what_it_is_yet_to_create_raises_nothing() {
    let sandbox = recorded(|estate| {
        estate.launch("i-untargeted", json!({}));
        estate.add_version("web", json!({"ImageId": "ami-1", "KeyName": "ops"}));
    });
    let resource = |kind, name, values| json!({"mode": "managed", "type": kind, "name": name, "values": values});
    let plan = json!({
        "format_version": "1.2",
        "planned_values": {"root_module": {"resources": [
            resource("aws_instance", "replaced", json!({"ami": "ami-2"})), resource("aws_instance", "new", json!({"ami": "ami-3"})),
            resource("aws_launch_template", "web", json!({"id": "lt-web", "key_name": "ops"})),
        ]}},
        "resource_changes": [
            {"address": "aws_instance.replaced", "change": {"before": {"id": "i-a"}, "after_unknown": {"id": true, "public_ip": true}}},
            {"address": "aws_launch_template.web", "change": {"after_unknown": {"image_id": true, "latest_version": true}}},
        ],
        "prior_state": {"values": {"root_module": {"resources": [resource("aws_instance", "other", json!({"id": "i-untargeted", "ami": "ami-9"}))]}}},
    });
    let report = sandbox.write("plan.json", plan.to_string()).json("check plan.json --live live", 1);
    assert_eq!(findings(&report), ["drift i-a ImageId"]);
    assert!(unverified(&report).contains(&"lt-web ImageId: the plan does not know it until it is applied".to_owned()));
}

#[test]
fn what_state_only_saw_is_no_drift_and_does_not_hide_a_newer_template() {
    let sandbox = recorded(|estate| {
        estate.launch_from(
            "i-a",
            "web",
            1,
            ("patched", "by another resource"),
            json!({"InstanceType": "t3.large", "CpuOptions": {"CoreCount": 4}}),
        );
        estate.add_version("web", json!({"ImageId": "ami-00000001"}));
        estate.add_version("web", json!({"ImageId": "ami-2"}));
    });
    let instance = json!({
        "id": "i-a", "ami": "ami-00000001", "instance_type": "t3.small", "cpu_options": [{"core_count": 1}], "tags": null,
        "launch_template": [{"id": "lt-web", "name": "web", "version": "$Latest"}], "brand_new": "x", "newer_but_unset": [],
    });
    let text = state(&[("aws_instance", instance), ("aws_ec2_tag", json!({"resource_id": "i-a", "key": "patched"}))]);
    let report = sandbox.write("a.tfstate", text).json("check a.tfstate --live live", 1);
    assert_eq!(findings(&report), ["drift i-a InstanceType", "outdated i-a ImageId"]);
    assert_eq!(unverified(&report), ["i-a brand_new: `brand_new` is not a field that fleetdrift knows"]);
}

#[test]
fn groups_and_fleets_are_compared_by_what_they_declare() {
    let sandbox = recorded(|estate| {
        estate.instances.clear();
        estate.add_version("web", json!({}));
        let policy = json!({"LaunchTemplate": {"LaunchTemplateSpecification": {"LaunchTemplateId": "lt-web", "Version": "$Latest"}, "Overrides": [{"InstanceType": "a.b"}, {"InstanceType": "c.d", "WeightedCapacity": "2"}]}});
        estate.add_group("web", json!({"LaunchTemplate": null, "MixedInstancesPolicy": policy, "DesiredCapacity": 9, "TargetGroupARNs": ["one"], "Tags": tags(&[("stray", "x")])}));
        // The order of the overrides means nothing to this strategy.
        let distribution = json!({"OnDemandAllocationStrategy": "lowest-price"});
        estate.groups.get_mut("web").unwrap()["MixedInstancesPolicy"]["InstancesDistribution"] = distribution;
    });
    let group = |types: [&str; 2], min| {
        let overrides = json!([{"instance_type": types[0], "weighted_capacity": "2"}, {"instance_type": types[1], "weighted_capacity": "", "instance_requirements": []}]);
        let template = json!({"launch_template_specification": [{"launch_template_id": "lt-web", "launch_template_name": "", "version": "$Latest"}], "override": overrides});
        json!({"id": "web", "name": "web", "min_size": min, "desired_capacity": 1, "target_group_arns": ["one"], "tag": [], "mixed_instances_policy": [{"launch_template": [template]}]})
    };
    let check = |group| {
        findings(
            &sandbox
                .write(
                    "a.tfstate",
                    state(&[("aws_autoscaling_group", group), ("aws_ec2_fleet", json!({"id": "fleet-gone"}))]),
                )
                .json("check a.tfstate --live live", 1),
        )
    };
    assert_eq!(check(group(["c.d", "a.b"], 0)), ["drift web Tags[stray]", "missing fleet-gone"]);
    assert_eq!(
        check(group(["a.b", "c.d"], 1))[0],
        "drift web MinSize,MixedInstancesPolicy.LaunchTemplate.Overrides,Tags[stray]"
    );
}

#[test]
fn the_lock_file_chooses_whose_rules_say_what_an_apply_does() {
    let sandbox = recorded(|estate| estate.launch("i-cpu", json!({"CpuOptions": {"CoreCount": 1}})));
    sandbox
        .write("infra/main.tf", "resource \"aws_instance\" \"web\" {\n  cpu_options {\n    core_count = 2\n  }\n}\n");
    let attributes = json!({"id": "i-cpu", "cpu_options": [{"core_count": 2}]});
    sandbox.write("infra/terraform.tfstate", state(&[("aws_instance", attributes)]));
    let on_apply = || {
        let report = sandbox.json("check infra --live live", 1);
        let difference = &report["findings"][0]["differences"][0];
        format!("{}: {}", difference["on_apply"].as_str().unwrap(), difference["basis"].as_str().unwrap())
    };
    let newest = on_apply();
    assert!(newest.starts_with("restart") && newest.contains("Terraform AWS provider 6 stops"), "{newest}");
    for (host, version, action) in [
        ("registry.terraform.io", "5.31.0", "replace"),
        ("registry.opentofu.org", "6.0.0", "replace"),
        ("registry.terraform.io", "6.33.1", "may_replace"),
        ("registry.terraform.io", "6.34.0", "restart"),
        ("registry.terraform.io", "7.1.0", "restart"),
    ] {
        let lock =
            |name: &str, version: &str| format!("provider \"{host}/{name}\" {{\n  version = \"{version}\"\n}}\n");
        sandbox.write("infra/.terraform.lock.hcl", lock("hashicorp/awscc", "1.0.0") + &lock("hashicorp/aws", version));
        let locked = on_apply();
        assert!(locked.starts_with(action) && locked.contains(&format!("AWS provider {version} ")), "{locked}");
    }
    sandbox.write("infra/.terraform.lock.hcl", "<<<<<<< ours\n");
    assert_eq!(on_apply(), newest);
    assert!(sandbox.run("check infra --live live").stdout.contains("infra/.terraform.lock.hcl:1"));
}

#[test]
fn other_peoples_secrets_in_state_go_nowhere() {
    let sandbox = recorded(|_| ());
    let instance = json!({"id": "i-a", "key_name": "new", "password_data": "marker-1", "user_data": "marker-2"});
    let text = state(&[("aws_db_instance", json!({"password": "marker-3"})), ("aws_instance", instance)]);
    let whole = sandbox.write("a.tfstate", &text).run("check a.tfstate --live live --db fleetdrift.db --format json");
    let misshapen = sandbox
        .write("b.tfstate", text.replace("\"version\": 4", "\"version\": \"marker-4\""))
        .run("validate b.tfstate");
    assert_eq!((whole.code, misshapen.code), (1, 2));
    assert!(!format!("{whole:?}{misshapen:?}{}", sandbox.read("fleetdrift.db")).contains("marker-"));
}

#[test]
fn what_is_not_usable_state_says_what_to_give() {
    let sandbox = recorded(|_| ());
    sandbox.write("code/main.tf", "resource \"aws_instance\" \"web\" {}").write("plan.out", b"PK\x03\x04");
    ["code/main.tf", "code", "plan.out"]
        .iter()
        .for_each(|path| sandbox.run(&format!("check {path} --live live")).refused(&["terraform show -json"]));
    sandbox
        .write("old.tfstate", r#"{"version": 3, "terraform_version": "0.11.14", "modules": []}"#)
        .run("validate old.tfstate")
        .refused(&["version 3"]);
    sandbox
        .write("tofu.tfstate", r#"{"lineage": "x", "encrypted_data": "…"}"#)
        .run("validate tofu.tfstate")
        .refused(&["encrypted"]);
    sandbox
        .write("cut.tfstate", &state(&[("aws_instance", json!({}))])[..150])
        .run("validate cut.tfstate")
        .refused(&["cut.tfstate:", "cannot be parsed"]);
    sandbox.run("validate s3://bucket/key").refused(&["never load"]);
}

#[test]
fn state_in_s3_is_fetched_again_only_when_it_has_changed() {
    let (cloud, sandbox) = one_instance();
    let put = |key: &str, kind| {
        cloud.edit(|estate| {
            drop(
                estate
                    .objects
                    .insert(key.into(), state(&[("aws_instance", json!({"id": "i-a", "instance_type": kind}))]).into()),
            )
        })
    };
    ["/states/prod/a.tfstate", "/states/prod/a.tfstate.backup", "/states/dev/a.tfstate", "/one/key"]
        .iter()
        .for_each(|key| put(key, "t3.small"));
    let daemon = sandbox
        .write("web.yaml", manifest("Instance", "web", "i-a", ""))
        .serve("s3://states/prod/* s3://one/key web.yaml");
    assert!(daemon.scan()["resources"][0]["note"].as_str().unwrap().contains("conflict"));
    let reads = || {
        cloud.take_calls();
        let (report, calls) = (daemon.scan(), cloud.take_calls());
        (findings(&report).len(), ["List", "200", "304"].map(|what| calls.get(what).copied().unwrap_or(0)))
    };
    daemon.scan();
    assert_eq!(reads(), (0, [1, 0, 1]));
    put("/states/prod/a.tfstate", "t3.large");
    assert_eq!(reads(), (1, [1, 1, 1]));

    put("/one/key", "t3.large");
    assert_eq!(reads().0, 2);
    cloud.edit(|estate| drop(estate.objects.remove("/one/key")));
    let report = daemon.scan();
    assert!(
        report["errors"][0]["message"].as_str().unwrap().contains("s3:GetObject") && findings(&report).len() == 2,
        "{report}"
    );
    assert_eq!(
        ["s3://one/key", "web.yaml"].map(|source| daemon.metric("source_success", &[("source", source)])),
        [Some(0.0), Some(1.0)]
    );
}

#[test]
fn upjet_reads_alike_in_each_version_and_keeps_namespaces_apart() {
    let sandbox = recorded(|_| ());
    for (api_version, block) in [
        ("ec2.aws.upbound.io/v1beta1", "[{httpTokens: optional}]"),
        ("ec2.aws.upbound.io/v1beta2", "{httpTokens: optional}"),
        ("ec2.aws.m.upbound.io/v1beta1", "{httpTokens: optional}"),
    ] {
        let object = |kind, name, id, namespace: &str, properties: &str| {
            manifest(kind, name, id, properties)
                .replace("ec2.aws.crossplane.io/v1alpha1", api_version)
                .replace("metadata:\n", &format!("metadata:\n  namespace: {namespace}\n"))
        };
        let text = object(
            "Instance",
            "web",
            "i-a",
            "shop",
            &format!("metadataOptions: {block}, subnetIdRef: {{name: a}}, ami: '${{var.ami}}', tags: {{Name: web}}"),
        ) + "  initProvider: {instanceType: m5.metal}\n"
            + &object("Subnet", "a", "subnet-other", "elsewhere", "");
        let report = sandbox.write("web.yaml", text).json("check web.yaml --live live", 1);
        let expected = if api_version.contains(".m.") {
            "drift i-a MetadataOptions.HttpTokens"
        } else {
            "drift i-a MetadataOptions.HttpTokens,SubnetId"
        };
        assert_eq!(findings(&report), [expected]);
        assert!(unverified(&report)[0].contains("placeholder"));
    }
}

#[test]
fn a_plan_shows_what_was_terminated_behind_its_back() {
    let plan = json!({
    "planned_values": {"root_module": {"resources": [{"mode": "managed", "type": "aws_instance", "name": "web", "values": {"ami": "ami-1"}}]}},
    "resource_changes": [{"address": "aws_instance.web", "change": {"before": null, "after_unknown": {"id": true}}}],
    "resource_drift": [{"address": "aws_instance.web", "change": {"before": {"id": "i-gone"}}}],
    });
    let report = recorded(|_| ()).write("plan.json", plan.to_string()).json("check plan.json --live live", 1);
    assert_eq!(findings(&report), ["missing i-gone", "unmanaged i-a"]);
}

#[test]
fn what_sibling_resources_do_is_no_drift_but_a_volumes_default_tag_and_a_zero_grace_period_count() {
    let sandbox = recorded(|estate| {
        estate.launch("i-a", json!({"SecurityGroups": [{"GroupId": "sg-1"}, {"GroupId": "sg-2"}]}));
        estate.volumes.get_mut("vol-a").unwrap()["Tags"] = tags(&[("env", "edited")]);
        estate.add_version("web", json!({}));
        estate.add_group("web", json!({"MinSize": 5, "HealthCheckGracePeriod": 300}));
    });
    let root = json!([{"tags_all": {"env": "prod"}}]);
    let text = state(&[
        (
            "aws_instance",
            json!({"id": "i-a", "primary_network_interface_id": "eni-a", "vpc_security_group_ids": ["sg-1"], "root_block_device": root}),
        ),
        ("aws_network_interface_sg_attachment", json!({"network_interface_id": "eni-a", "security_group_id": "sg-2"})),
        ("aws_autoscaling_group", json!({"id": "web", "min_size": 1, "max_size": 3, "health_check_grace_period": 0})),
        ("aws_autoscaling_schedule", json!({"autoscaling_group_name": "web", "min_size": 5, "max_size": -1})),
    ]);
    let report = sandbox.write("a.tfstate", text).json("check a.tfstate --live live", 1);
    assert_eq!(
        findings(&report),
        ["drift i-a BlockDeviceMappings[/dev/xvda].Tags[env]", "drift web HealthCheckGracePeriod,MaxSize"]
    );
    sandbox.write("a.tfstate", "").run("check a.tfstate --live live").refused(&["is empty"]);
    sandbox.run("check - --live live").refused(&["is empty"]);
}

#[test]
fn what_upjet_only_seeds_is_left_alone() {
    let sandbox = recorded(|estate| estate.change("i-a", json!({"Tags": tags(&[("seeded", "x"), ("stray", "y")])})));
    let upjet = manifest("Instance", "web", "i-a", "tags: {}").replace("crossplane.io/v1alpha1", "upbound.io/v1beta2");
    let report = sandbox
        .write("web.yaml", upjet + "  initProvider: {tags: {seeded: first}}\n")
        .json("check web.yaml --live live", 1);
    assert_eq!(findings(&report), ["drift i-a Tags[stray]"]);
}

#[test]
fn a_group_with_no_warmup_or_maintenance_policy_must_have_none() {
    let check = |live: &Value, policy: Value, code| {
        let sandbox = recorded(|estate| {
            estate.add_version("web", json!({}));
            estate.add_group("web", live.clone());
        });
        let group = json!({"id": "web", "default_instance_warmup": 0, "instance_maintenance_policy": policy});
        sandbox.write("a.tfstate", state(&[("aws_autoscaling_group", group)]));
        let report = sandbox.json("check a.tfstate --live live", code);
        assert_eq!(unverified(&report), [""; 0]);
        findings(&report).concat()
    };
    check(&json!({}), json!([]), 0);
    check(&json!({"DefaultInstanceWarmup": 0}), json!([]), 0);
    assert!(check(&json!({"DefaultInstanceWarmup": 300}), json!([]), 1).contains("drift web DefaultInstanceWarmup"));

    let live = json!({"InstanceMaintenancePolicy": {"MinHealthyPercentage": 0, "MaxHealthyPercentage": 100}});
    assert!(check(&live, json!([]), 1).contains("InstanceMaintenancePolicy.MaxHealthyPercentage"));
    check(&live, json!([{"min_healthy_percentage": 0, "max_healthy_percentage": 100}]), 0);
}
