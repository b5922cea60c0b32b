//! Secrets in each format of declaration and in the clouds' answers, in good files and in broken ones.

use serde_json::{Value, json};

use super::search::{Search, base64, gzip, marker};
use crate::alibaba::{clones, template};
use crate::check::one_instance;
use crate::support::binary::{findings, manifest};
use crate::terraform::state;

fn parameter(key: &str, value: &str) -> Value {
    json!({"ParameterKey": key, "ParameterValue": value})
}

fn stack(user_data: &str) -> String {
    let (default, output) = (marker("NoEchoDefault"), marker("TemplateOutput"));
    format!(
        "Parameters:\n  Key: {{Type: String, NoEcho: true, Default: {default}}}\n  Plain: {{Type: String}}\n  \
         Stored: {{Type: 'AWS::SSM::Parameter::Value<String>'}}\nOutputs: {{Out: {{Value: {output}}}}}\nResources:\n  \
         Web:\n    Type: AWS::EC2::Instance\n    Properties:\n      UserData: {user_data}\n"
    )
}

fn terraform() -> [(&'static str, Value); 3] {
    let resource = |kind, id: &str, mut values: Value| {
        values["id"] = json!(id);
        json!({
            "address": format!("{kind}.{id}"), "mode": "managed", "type": kind, "name": id,
            "values": values, "sensitive_values": {"password_data": true},
            "instances": [{
                "attributes": values, "private": base64(marker("Private")),
                "sensitive_attributes": [[{"type": "get_attr", "value": "password_data"}]],
            }],
        })
    };
    let resources = |id, key: &str, user_data| {
        json!([
            resource("aws_instance", id, json!({key: user_data, "password_data": marker("SensitiveAttribute")})),
            resource("aws_db_instance", "db", json!({"password": marker("OtherResource")})),
        ])
    };
    let outputs = json!({"key": {"value": marker("StateOutput"), "sensitive": true}});
    let module = |resources| json!({"outputs": outputs, "root_module": {"resources": resources}});
    let state = resources("i-state", "user_data", marker("State"));
    let shown = module(resources("i-shown", "user_data_base64", base64(marker("Shown"))));
    let planned = module(resources("i-plan", "user_data_base64", gzip(&marker("Plan"))));
    [
        ("infra/a.tfstate", json!({"version": 4, "outputs": outputs, "resources": state})),
        ("infra/shown.json", json!({"format_version": "1.0", "values": shown})),
        ("infra/plan.json", json!({"format_version": "1.2", "variables": outputs, "planned_values": planned})),
    ]
}

#[test]
fn what_aws_and_its_declarations_hold_stays_out() {
    let (cloud, sandbox) = one_instance();
    let ids = ["i-a", "i-deployed", "i-file", "i-plan", "i-s3", "i-shown", "i-state", "i-upjet"];
    let launch = |time: &str| {
        cloud.edit(|estate| {
            for (id, encode) in ids.iter().zip([|text: &str| base64(text), gzip].iter().cycle()) {
                estate.launch(id, json!({"LaunchTime": time}));
                estate.set_attribute(id, "UserData", json!(encode(&marker(&format!("Live{id}{time}")))));
            }
        })
    };
    launch("2026-11-03T09:30:00Z");
    let script = |place, names| format!("{{'Fn::Base64': !Sub '{} {names}'}}", marker(place));
    cloud.edit(|estate| {
        estate.add_version("pool", json!({"UserData": base64(marker("FirstVersion"))}));
        estate.add_version("pool", json!({"UserData": gzip(&marker("SecondVersion"))}));
        estate.add_group("pool", json!({}));
        estate.add_member("i-member", "pool", 1, json!({}));
        let stored = json!({"ParameterKey": "Stored", "ParameterValue": "/key", "ResolvedValue": marker("Ssm")});
        let described = json!({
            "Parameters": [parameter("Key", &marker("NoEcho")), parameter("Plain", &marker("Parameter")), stored],
            "Outputs": [{"OutputKey": "Out", "OutputValue": marker("StackOutput")}],
        });
        for (name, id, names) in
            [("deployed", "i-deployed", "${Plain} ${Stored}"), ("file", "i-file", ""), ("hidden", "i-hidden", "${Key}")]
        {
            estate.add_stack(
                name,
                &stack(&script("Deployed", names)),
                &[("Web", "EC2::Instance", id)],
                described.clone(),
            );
        }
        estate.launch("i-hidden", json!({}));
        let remote = state(&[("aws_instance", json!({"id": "i-s3", "user_data": marker("S3")}))]);
        estate.objects.insert("/bucket/a.tfstate".into(), remote.into());
    });
    let data = format!("launchTemplateName: pool, launchTemplateData: {{userData: {}}}", gzip(&marker("Template")));
    let manifests = manifest("Instance", "a", "i-a", &format!("userData: {}", base64(marker("Crossplane"))))
        + &manifest("LaunchTemplate", "pool", "pool", &data)
        + &manifest("Instance", "upjet", "i-upjet", &format!("userData: {}", marker("Upjet")))
            .replace("crossplane.io/v1alpha1", "upbound.io/v1beta1")
        + &format!("---\napiVersion: v1\nkind: Secret\nstringData: {{key: {}}}\n", marker("KubernetesSecret"));
    sandbox.write("infra/all.yaml", manifests).write("web.yaml", stack(&script("File", "${Plain}")));
    for (name, content) in terraform() {
        sandbox.write(name, content.to_string());
    }

    let sources = "infra s3://bucket/a.tfstate --stack deployed --stack hidden --stack file=web.yaml";
    let mut search = Search::new(&sandbox, &[]);
    assert_eq!(search.validate("infra web.yaml")["errors"], json!([]));
    let report = search.everywhere(sources, || launch("2026-11-04T09:30:00Z"));
    let mut expected = Vec::from(ids.map(|id| format!("drift {id} UserData")));
    expected.extend(["drift lt-pool UserData", "outdated i-member UserData"].map(String::from));
    assert_eq!(findings(&report), expected);
    search.assert_no_leak();

    let asked = sandbox.run(&format!("check {sources} --show-user-data")).stdout;
    for place in ["Crossplane", "Upjet", "Deployed", "Parameter", "Ssm", "File", "State", "Shown", "Plan", "Livei-a"] {
        assert!(asked.contains(&marker(place)), "{place} was never read: {asked}");
    }
}

#[test]
fn what_alibaba_cloud_and_its_templates_hold_stays_out() {
    let (cloud, sandbox) = clones("");
    let (kind, [password, user_data, default]) =
        ("ALIYUN::ECS::InstanceGroup", ["Password", "Ros", "NoEchoDefault"].map(marker));
    let text = template(
        kind,
        &format!("MaxAmount: 2, Password: {password}, UserData: {user_data}, Description: {{Ref: Key}}"),
    ) + &format!("Parameters: {{Key: {{Type: String, NoEcho: true, Default: {default}}}}}\n");
    let described = json!({"TemplateBody": text, "Parameters": [parameter("Key", &marker("NoEcho"))]});
    cloud.world().ecs.stack("web", &[("Clones", kind, &["i-one", "i-two"])], described);
    cloud.world().ecs.versions.push(json!({"UserData": base64(marker("Version")), "Password": marker("LivePassword")}));
    cloud.world().ecs.instance("i-one", json!({"UserData": marker("Live")}));
    cloud.world().ecs.instance("i-two", json!({"UserData": user_data}));
    for sources in ["web.yaml", "--stack web --region cn-hangzhou"] {
        let mut search = Search::new(sandbox.write("web.yaml", &text), &[]);
        search.validate("web.yaml");
        let report = search.everywhere(sources, || ());
        let found = findings(&report);
        assert!(found.iter().any(|finding| finding.ends_with("i-one UserData")), "{found:?}");
        search.assert_no_leak();
    }
}

#[test]
fn a_parameter_that_is_named_for_an_image_and_holds_none_is_not_shown() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| drop(estate.parameters.insert("/key".into(), marker("Ssm"))));
    sandbox.write("a.yaml", manifest("Instance", "a", "i-a", "imageId: 'resolve:ssm:/key'"));
    let mut search = Search::new(&sandbox, &[]);
    let report = search.everywhere("a.yaml", || ());
    search.assert_no_leak();
    assert!(report["resources"].to_string().contains("/key cannot be resolved"), "{report}");
}

/// What is written after `UserData: ` or `Password: `, with `§` for the secret.
const MISTAKES: &[&str] = &[
    "\"§",
    "\"§\\q\"",
    "§: §",
    "[§",
    "[§]",
    "{§: §}",
    "*§",
    "!a!§ §",
    "@§",
    "|§",
    "|\n          a\n      §",
    "!Join [§]",
    "!Base64 [§]",
    "!Select [§, [§]]",
    "!FindInMap [§, §, §]",
    "!§",
    "!Sub 'key=${KEY:-§}'",
    "|\n          a\n      export KEY=§: a",
];

#[test]
fn a_mistake_on_a_secrets_own_line_does_not_quote_it() {
    let (cloud, sandbox) = one_instance();
    let ros = "ROSTemplateFormatVersion: '2015-09-01'\nResources:\n  Web:\n    Type: ALIYUN::ECS::Instance\n    Properties:\n";
    let crossplane = manifest("Instance", "web", "i-a", "");
    let crossplane = crossplane.split_once("  forProvider").unwrap().0;
    for (number, mistake) in MISTAKES.iter().enumerate() {
        let written = |place: &str| mistake.replace('§', &marker(&format!("{place}{number}")));
        sandbox
            .write(
                &format!("infra/{number}-a.yaml"),
                format!("{crossplane}  forProvider:\n      userData: {}\n", written("Crossplane")),
            )
            .write(&format!("infra/{number}-b.yaml"), stack(&written("Stack")))
            .write(&format!("infra/{number}-c.yaml"), format!("{ros}      UserData: {}\n", written("Ros")))
            .write(&format!("infra/{number}-d.yaml"), format!("{ros}      Password: {}\n", written("Password")));
        let deployed = stack(&written("Deployed"));
        cloud.edit(|estate| {
            estate.add_stack(&format!("s{number}"), &deployed, &[("Web", "EC2::Instance", "i-a")], json!({}))
        });
    }
    let good = state(&[("aws_instance", json!({"id": "i-a", "user_data": "§"}))]);
    let states = [
        good.replace("\"§\"", "§"),
        good.replace("\"§\"", "\"§"),
        good.replace("\"§\"", "\"§\\q\""),
        good.replace("\"§\"", "[\"§\"]"),
        good.replace("\"§\"", "{\"§\": \"§\"}"),
        good.replace("\"version\": 4", "\"version\": \"§\""),
        good.replace("\"instances\": [", "\"instances\": [\"§\", "),
    ];
    for (number, text) in states.iter().enumerate() {
        sandbox.write(&format!("infra/{number}.tfstate"), text.replace('§', &marker(&format!("State{number}"))));
    }

    let mut search = Search::new(&sandbox, &[]);
    let errors = search.validate("infra")["errors"].to_string();
    let broken = (0..states.len()).map(|number| format!("{number}.tfstate"));
    for file in broken.chain(["0-a", "0-b", "0-c", "0-d", "4-a", "4-b", "4-c"].map(|name| format!("{name}.yaml"))) {
        assert!(errors.contains(&format!("infra/{file}")), "{file} is not in {errors}");
    }
    search.everywhere("infra --stack s* --region us-east-1", || ());
    search.assert_no_leak();
}
