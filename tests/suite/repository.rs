//! Folders as teams keep them, with files that are not ours or are broken.

mod config;
mod rendering;

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::crossplane::recorded;
use crate::support::binary::{Sandbox, findings, manifest};
use crate::support::cloud::Cloud;
use crate::terraform::state;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
const S3_ERROR: &str = "<?xml version=\"1.0\"?>\n<Error><Code>AccessDenied</Code></Error>";

fn two_instances() -> (Cloud, Sandbox) {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| estate.launch("i-b", json!({})));
    (cloud, sandbox)
}

fn terminate(cloud: &Cloud, id: &str) {
    cloud.edit(|estate| estate.change(id, json!({"State": {"Code": 48, "Name": "terminated"}})));
}

fn state_of(id: &str, key: &str) -> String {
    state(&[("aws_instance", json!({"id": id, "key_name": key}))])
}

/// Each finding's id, age and file.
fn lives(report: &Value) -> Vec<String> {
    let life = |one: &Value| format!("{} {} {}", one["id"], one["since"], one["declared"]["file"]);
    let mut lives = Vec::from_iter(report["findings"].as_array().unwrap().iter().map(life));
    lives.sort();
    lives
}

fn not_compared(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let line = |one: &Value| format!("{} x{}", one["what"].as_str().unwrap(), one["count"]);
    let validation = sandbox.json(&format!("validate {arguments}"), 0);
    validation["not_compared"].as_array().into_iter().flatten().map(line).collect()
}

#[test]
fn a_state_that_is_cut_short_touches_no_other_with_the_same_address() {
    for other in ["i-b", "i-a"] {
        let (_cloud, sandbox) = two_instances();
        let (a, b) = (state_of("i-a", "one"), state_of(other, "two"));
        sandbox.write("states/a.tfstate", &a).write("states/b.tfstate", &b);
        let before = lives(&sandbox.json("check states --db db", 1));
        for (file, whole) in [("states/a.tfstate", &a), ("states/b.tfstate", &b)] {
            assert_eq!(lives(&sandbox.write(file, &whole[..whole.len() / 2]).json("check states --db db", 2)), before);
            assert_eq!(lives(&sandbox.write(file, whole).json("check states --db db", 1)), before);
        }
    }
}

#[test]
fn the_other_states_are_still_judged_while_one_is_broken() {
    let (cloud, sandbox) = two_instances();
    sandbox.write("states/a.tfstate", state_of("i-a", "one")).write("states/b.tfstate", state_of("i-b", "two"));
    sandbox.json("check states --db db", 1);
    sandbox.write("states/a.tfstate", "{").write("states/b.tfstate", state_of("i-b", "ops"));
    assert_eq!(findings(&sandbox.json("check states --db db", 2)), ["drift i-a KeyName"]);
    terminate(&cloud, "i-b");
    assert_eq!(findings(&sandbox.json("check states --db db", 2)), ["drift i-a KeyName", "missing i-b"]);
    sandbox.write("states/b.tfstate", state(&[]));
    assert_eq!(findings(&sandbox.json("check states --db db", 2)), ["drift i-a KeyName"]);
}

#[test]
fn what_a_failed_download_leaves_is_an_error_with_its_cause() {
    let sandbox = recorded(|_| ());
    sandbox.write("infra/web.yaml", manifest("Instance", "web", "i-a", ""));
    for (content, cause) in [
        (S3_ERROR, "XML or HTML"),
        ("<!DOCTYPE html>\n<html><body>502: Bad Gateway</body></html>", "XML or HTML"),
        (r#"{"errors": [{"status": "404", "title": "not found"}]}"#, "an error message"),
        (r#"{"apiVersion": "v1", "kind": "Status", "message": "forbidden"}"#, "an error message"),
        (LFS_POINTER, "git lfs pull"),
        ("\u{1f}\u{8}\0\0", "is not text"),
        ("null\n", "is not a Kubernetes manifest"),
        ("{}", "is not a Kubernetes manifest"),
        ("Not Found", "is not a Kubernetes manifest"),
        (" \n", "is empty"),
    ] {
        sandbox.write("infra/x.tfstate", content).run("check infra --live live").refused(&["infra/x.tfstate", cause]);
        sandbox.write("named", content).run("check named --live live").refused(&["named: ", cause]);
    }
    let daemon = sandbox.write("infra/x.tfstate", S3_ERROR).serve("infra --live live");
    daemon.scan();
    assert_eq!(daemon.metric("source_success", &[("source", "infra")]), Some(0.0));
}

#[test]
fn declaring_nothing_on_purpose_is_no_error() {
    let sandbox = recorded(|_| ());
    sandbox.write("infra/main.tf", "# nothing yet");
    for content in [&state(&[]), r#"{"version": 4, "resources": []}"#, r#"{"format_version": "1.0"}"#] {
        sandbox.write("infra/x.tfstate", content).json("check infra --live live", 0);
    }
    for content in ["# retired\n---\n", "apiVersion: v1\nkind: List\nitems: []\n"] {
        sandbox.write("named.yaml", content).json("check named.yaml --live live", 0);
    }
}

#[test]
fn an_emptied_file_or_folder_fails_its_source() {
    let sandbox = recorded(|_| ());
    sandbox.write("infra/web.yaml", "").run("check infra --live live").refused(&["infra/web.yaml: is empty"]);
    sandbox.write("docs/README.md", "Hello").run("check docs --live live").refused(&["docs: holds no file"]);
}

#[test]
fn a_file_that_once_declared_something_must_stay_readable() {
    for content in ["", LFS_POINTER, "apiVer", "a: ["] {
        let sandbox = recorded(|_| ());
        sandbox.write("infra/other.yaml", "# nothing");
        for file in ["infra/web.yaml", "infra/web"] {
            sandbox.write(file, manifest("Instance", "web", "i-a", "keyName: other"));
            let before = lives(&sandbox.json("check infra --live live --db db", 1));
            let report = sandbox.write(file, content).json("check infra --live live --db db", 2);
            assert_eq!((lives(&report), &report["errors"][0]["file"]), (before, &json!(file)));
            std::fs::remove_file(sandbox.path(file)).unwrap();
            assert_eq!(findings(&sandbox.json("check infra --live live --db db", 0)), ["unmanaged i-a"]);
        }
    }
}

#[test]
fn a_misspelt_kind_or_type_is_an_error() {
    let sandbox = Sandbox::offline();
    let good = manifest("Instance", "web", "i-a", "");
    let template = |type_line: &str| format!("Resources:\n  Web:\n    {type_line}\n    Properties: {{}}\n");
    for (content, cure) in [
        (good.replace("Instance", "Instnace"), "did you mean ec2.aws.crossplane.io Instance?"),
        (good.replace("aws.crossplane", "aws.crosplane"), "did you mean ec2.aws.crossplane.io Instance?"),
        (good.replace("apiVersion", "apiversion"), "no `apiVersion`"),
        (good.replace("kind", "Kind"), "no `kind`"),
        (good.replace("region", "regoin"), "did you mean `region`"),
        (template("Type: AWS::EC2::Instnace"), "did you mean AWS::EC2::Instance?"),
        (template("Type: aws:ec2::instance"), "did you mean AWS::EC2::Instance?"),
        (template("type: AWS::EC2::Instance"), "no `Type`"),
        (template("Type: ALIYUN::ECS::InstanceGruop"), "did you mean ALIYUN::ECS::InstanceGroup?"),
    ] {
        sandbox.write("infra/web.yaml", content).run("validate infra").refused(&["error: infra/web.yaml:", cure]);
    }
    sandbox.write("infra/web.yaml", template("Type: ALIYUN::ENS::Instance"));
    assert_eq!(not_compared(&sandbox, "infra"), ["ALIYUN::ENS::Instance x1"]);
}

#[test]
fn other_peoples_files_break_nothing() {
    let (cloud, sandbox) = two_instances();
    sandbox
        .write("repo/a.yaml", manifest("Instance", "a", "i-a", ""))
        .write("repo/b.yaml", manifest("Instance", "b", "i-b", ""))
        .write("repo/ci/notes.yaml", "# about AWS::EC2::Instance\nkey: [unclosed\n")
        .write("repo/Makefile", "lint:\n\tgrep 'Resources: .*Type: AWS::EC2::Instance' *.yaml\n\t: [\n")
        .write("repo/settings.json", "{\"managed\": true, /* why */}")
        .write("repo/py/marker", "")
        .write("repo/data.json", LFS_POINTER);
    for file in ["repo/tool", "repo/dump.json"] {
        std::fs::File::create(sandbox.path(file)).unwrap().set_len(600 << 20).unwrap();
    }
    assert_eq!(findings(&sandbox.json("check repo --db db", 0)), [""; 0]);
    terminate(&cloud, "i-b");
    std::fs::remove_file(sandbox.path("repo/b.yaml")).unwrap();
    cloud.edit(|estate| estate.launch("i-stray", json!({})));
    assert_eq!(findings(&sandbox.json("check repo --db db", 0)), ["unmanaged i-stray"]);
}

#[test]
fn while_a_file_is_broken_a_retired_machine_is_not_missing_and_a_moved_one_keeps_its_finding() {
    let (cloud, sandbox) = two_instances();
    let (a, b) = (manifest("Instance", "a", "i-a", "keyName: x"), manifest("Instance", "b", "i-b", "keyName: x"));
    sandbox.write("repo/all.yaml", a.clone() + &b).json("check repo --db db", 1);
    terminate(&cloud, "i-b");
    sandbox.write("repo/all.yaml", "# moved").write("repo/new.yaml", a + "  : [");
    assert_eq!(findings(&sandbox.json("check repo --db db", 2)), ["drift i-a KeyName"]);
}

#[test]
fn a_declaration_with_errors_raises_nothing() {
    let (_cloud, sandbox) = one_instance();
    let west = manifest("Instance", "west", "i-west", "").replace("us-east-1", "us-west-2");
    for content in [
        west.replace("forProvider", "forprovider"),
        manifest("Instance", "a", "i-a", "keyName: other, cpuOptions: {coreCount: many}"),
    ] {
        assert_eq!(findings(&sandbox.write("web.yaml", content).json("check web.yaml", 2)), [""; 0]);
    }
}

#[test]
fn a_declaration_with_no_region_is_not_missing_while_the_source_that_names_one_is_broken() {
    let (_cloud, sandbox) = one_instance();
    let west = manifest("Instance", "west", "i-west", "").replace("us-east-1", "us-west-2");
    sandbox.write("west.yaml", west + "  : [");
    sandbox.write("a.tfstate", state_of("i-a", "other")).write("far.tfstate", state_of("i-far", "ops"));
    let check = "check west.yaml a.tfstate far.tfstate";
    for arguments in ["", "--db db", "--db db"] {
        assert_eq!(findings(&sandbox.json(&format!("{check} {arguments}"), 2)), ["drift i-a KeyName"]);
    }
    let report = sandbox.json(&format!("{check} --region us-east-1"), 2);
    assert_eq!(findings(&report), ["drift i-a KeyName", "missing i-far"]);
}

#[test]
fn types_and_files_that_are_passed_over_are_counted() {
    let sandbox = Sandbox::offline();
    let group = |name| manifest("Subnet", name, "", "");
    sandbox
        .write("infra/groups.yaml", group("a") + &group("b") + &manifest("ManagedPrefixList", "c", "", ""))
        .write("infra/copy.yaml", group("a") + "status: {atProvider: {}}\n")
        .write("infra/stack.yaml", "Resources: {A: {Type: AWS::S3::Bucket}, B: {Type: AWS::S3::Bucket}}")
        .write("infra/serverless.yml", "resources: {Resources: {Web: {Type: AWS::EC2::Instance}}}")
        .write("infra/main.tf", "resource \"aws_instance\" \"web\" {}")
        .write("infra/terraform.tfstate", state_of("i-a", "ops"));
    let expected = [
        "AWS::S3::Bucket x2",
        "ec2.aws.crossplane.io/v1alpha1 ManagedPrefixList x1",
        "ec2.aws.crossplane.io/v1alpha1 Subnet x2",
        "infra/serverless.yml x1",
    ];
    assert_eq!(not_compared(&sandbox, "infra"), expected);
}

#[test]
fn a_stacks_other_types_are_counted_once_however_it_is_given() {
    let (cloud, sandbox) = one_instance();
    let template = "Resources: {Web: {Type: AWS::EC2::Instance}, Logs: {Type: AWS::S3::Bucket}}";
    let resources = [("Web", "EC2::Instance", "i-a"), ("Logs", "S3::Bucket", "logs")];
    cloud.edit(|estate| estate.add_stack("web", template, &resources, json!({})));
    sandbox.write("web.yaml", template);
    for given in ["web.yaml", "--stack web=web.yaml", "--stack web --stack w*", "web.yaml --stack web"] {
        let report = sandbox.json(&format!("check {given}"), 0);
        let [line] = &report["not_compared"].as_array().unwrap()[..] else { panic!("{given}: {report}") };
        assert_eq!((&line["what"], &line["count"]), (&json!("AWS::S3::Bucket"), &json!(1)), "{given}");
    }
}

#[test]
fn a_folder_is_searched_without_what_is_excluded() {
    let sandbox = Sandbox::offline();
    let all = ["a.yaml", "a.test.yaml", "old/b.yaml", "old/deep/c.yaml", "team/old/d.yaml"];
    for file in all {
        sandbox.write(&format!("infra/{file}"), manifest("Instance", &file.replace('/', "-"), "i-a", ""));
    }
    let read = |arguments: &str| {
        let validation = sandbox.json(&format!("validate {arguments}"), 0);
        let files = validation["resources"].as_array().unwrap().iter().map(|one| one["file"].as_str().unwrap());
        let mut names = Vec::from_iter(files.map(|file| file.rsplit('/').next().unwrap().trim_end_matches(".yaml")));
        names.sort_unstable();
        names.join(" ")
    };
    for (pattern, left) in [
        ("*.test.yaml", "a b c d"),
        ("old", "a a.test"),
        ("old/", "a a.test"),
        ("a.yaml/", "a a.test b c d"),
        ("/old", "a a.test d"),
        ("./infra/old", "a a.test d"),
        ("old/*.yaml", "a a.test c d"),
        ("**/old/**", "a a.test"),
        ("old/**/c.yaml,?.test.*", "a b d"),
        ("*.yaml --exclude !d.yaml", "d"),
    ] {
        assert_eq!(read(&format!("infra --exclude {pattern}")), left, "{pattern}");
    }
    assert_eq!(read("infra/a.yaml --exclude *.yaml"), "a");
    sandbox.write("etc/c.toml", "exclude = ['*.test.yaml']\n[[source]]\npath = '../infra'\nexclude = ['team/']");
    assert_eq!(read("--config etc/c.toml --exclude deep"), "a b");
    assert_eq!(read("infra --config etc/c.toml"), "a b c d");
    sandbox.run("validate infra --exclude [ab].yaml").refused(&["give one for each choice"]);
}

#[test]
fn objects_in_a_bucket_can_be_excluded() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.objects.insert("/b/env/prod/a.tfstate".into(), state_of("i-a", "ops").into());
        estate.objects.insert("/b/env/old/a.tfstate".into(), state_of("i-gone", "ops").into());
    });
    assert_eq!(findings(&sandbox.json("check s3://b/env/*", 1)), ["missing i-gone"]);
    assert_eq!(findings(&sandbox.json("check s3://b/env/* --exclude old/", 0)), [""; 0]);
}
