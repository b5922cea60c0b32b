//! What Terraform's code adds to its state, as reports and the history show it.

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::shared;
use crate::support::binary::{Sandbox, findings};
use crate::terraform::state;

fn state_with_type(instance_type: &str) -> String {
    state(&[("aws_instance", json!({"id": "i-a", "instance_type": instance_type}))])
}

fn resolutions(sandbox: &Sandbox) -> Vec<Value> {
    let history = sandbox.json("history i-a", 0);
    let events = history["events"].as_array().unwrap().iter();
    events.map(|event| event["resolution"].clone()).filter(|resolution| !resolution.is_null()).collect()
}

#[test]
fn a_refresh_and_a_syntax_error_close_nothing_and_accepting_is_told_from_fixing() {
    let code = |instance_type: &str| format!("resource \"aws_instance\" \"web\" {{ instance_type = {instance_type} }}");
    let (cloud, sandbox) = one_instance();
    sandbox.write("app/main.tf", code("\"t3.small\"")).write("app/terraform.tfstate", state_with_type("t3.small"));
    let resize =
        |instance_type: &str| cloud.edit(|estate| estate.change("i-a", json!({"InstanceType": instance_type})));
    resize("m5.large");
    let daemon = sandbox.serve("app");
    assert_eq!(findings(&daemon.scan()), ["drift i-a InstanceType"]);

    sandbox.write("app/terraform.tfstate", state_with_type("m5.large"));
    assert_eq!(findings(&daemon.scan()), ["drift i-a InstanceType"]);
    sandbox.write("app/main.tf", code("\"t3.small"));
    let broken = daemon.scan();
    assert_eq!(findings(&broken), ["drift i-a InstanceType"]);
    assert_eq!(broken["complete"], false);
    assert!(resolutions(&sandbox).is_empty());

    sandbox.write("app/main.tf", code("\"m5.large\""));
    assert!(findings(&daemon.scan()).is_empty());
    resize("c5.large");
    daemon.scan();
    resize("m5.large");
    daemon.scan();
    assert_eq!(resolutions(&sandbox), ["expected_moved", "equal"]);
    assert!(sandbox.run("history i-a").stdout.contains("expected value moved"));
}

#[test]
fn a_finding_points_at_the_argument_and_at_the_call_that_supplies_it() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| estate.change("i-a", json!({"Tags": [{"Key": "Name", "Value": "billing"}]})));
    let mut stored: Value = serde_json::from_str(&state_with_type("t3.small")).unwrap();
    stored["resources"][0]["module"] = "module.pet".into();
    sandbox
        .write("app/terraform.tfstate.d/prod/terraform.tfstate", stored.to_string())
        .write("app/main.tf", "module \"pet\" {\n  source = \"../pet\"\n  size   = \"m5.large\"\n}\n")
        .write(
            "pet/main.tf",
            "variable \"size\" {}\nresource \"aws_instance\" \"web\" {\n  instance_type = var.size\n}\n",
        );

    let text = sandbox.run("check .").stdout;
    assert!(text.contains("app/prod/module.pet.aws_instance.web (billing, i-a)"), "{text}");
    assert!(text.contains("set instance_type to \"t3.small\", through size of module.pet at app/main.tf:3"), "{text}");

    let sarif: Value = serde_json::from_str(&sandbox.run("check . --format sarif").stdout).unwrap();
    let place = |location: &Value| {
        let physical = &location["physicalLocation"];
        format!("{}:{}", physical["artifactLocation"]["uri"].as_str().unwrap(), physical["region"]["startLine"])
    };
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(place(&result["locations"][0]), "pet/main.tf:3");
    assert_eq!(place(&result["relatedLocations"][0]), "app/main.tf:3");
}

#[test]
fn a_module_that_is_out_of_reach_is_an_error_that_names_the_cure() {
    let (_cloud, sandbox) = one_instance();
    sandbox
        .write("app/terraform.tfstate", state_with_type("t3.small"))
        .write("app/main.tf", "resource \"aws_instance\" \"web\" {}\nmodule \"pet\" { source = \"../pet\" }")
        .write("pet/main.tf", "");
    let report = sandbox.json("check app", 2);
    assert!(report["errors"].to_string().contains("give one that holds both"), "{report}");
}

#[test]
#[ignore = "needs ../shared"]
fn real_states_and_plans_give_the_answers_that_terraform_gave() {
    let check = |folder: &str, paths: &[&str], code| {
        let sandbox = Sandbox::offline();
        let mut command = sandbox.command("check --format json --exclude live --fail-on drift --live");
        command
            .current_dir(shared::data("terraform-repo").join(folder))
            .arg("live")
            .args(paths)
            .env_remove("AWS_REGION");
        let run = crate::support::binary::Run::of(&mut command);
        assert_eq!(run.code, code, "{}{}", run.stdout, run.stderr);
        serde_json::from_str::<Value>(&run.stdout).unwrap()
    };
    let fields = |report: &Value, list: &str| {
        let differences =
            report[list].as_array().unwrap().iter().flat_map(|one| one["differences"].as_array().unwrap());
        Vec::from_iter(differences.map(|difference| difference["field"].as_str().unwrap().to_owned()))
    };
    assert!(fields(&check("volume-grown-by-terraform", &["."], 0), "findings").is_empty());

    let mut absorbed = fields(&check("drift-absorbed-by-refresh", &["."], 1), "findings");
    absorbed.sort();
    assert_eq!(absorbed, ["InstanceType", "Size"]);

    for paths in
        [&["plan.json"][..], &["terraform.tfstate", "../acme/terraform", "--exclude", "app", "--exclude", "network"]]
    {
        let report = check("ignored-tags", paths, 1);
        let open = fields(&report, "findings");
        assert!(open.contains(&"Tags[Debug]".into()), "{open:?}");
        assert!(!open.iter().any(|field| field.contains("cost:") || field.contains("LastPatched")), "{open:?}");
        assert!(fields(&report, "ignored").contains(&"Tags[cost:center]".into()));
    }
}
