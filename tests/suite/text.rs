//! The text report, as people read it.

use serde_json::json;

use crate::crossplane::recorded;
use crate::support::binary::{Run, manifest};
use crate::support::estate::tags;

#[test]
fn it_is_worst_first_in_the_users_own_spelling_with_one_summary_line() {
    let sandbox = recorded(|estate| ["i-b", "i-x", "i-y"].iter().for_each(|id| estate.launch(id, json!({}))));
    sandbox.write(
        "all.yaml",
        manifest("Instance", "mild", "i-a", "monitoring: {enabled: true}")
            + &manifest("Instance", "grave", "i-b", "keyName: deploy"),
    );
    let expected = "\
DRIFT     Instance/grave (i-b), replacement required
  all.yaml:10 · 111122223333 us-east-1
  KeyName  all.yaml:16 keyName
    expected  deploy
    live      ops
    to fix    replace: EC2 cannot change it after launch
    on apply  Crossplane provider-aws v0.58.0 never applies it
    to accept set keyName to \"ops\"
  who       https://console.aws.amazon.com/cloudtrailv2/home?region=us-east-1#/events?ResourceName=i-b

DRIFT     Instance/mild (i-a)
  all.yaml:2 · 111122223333 us-east-1
  Monitoring.Enabled  all.yaml:8 monitoring.enabled
    expected  true
    live      false
    to fix    in place: MonitorInstances and UnmonitorInstances change it on a running instance
    on apply  Crossplane provider-aws v0.58.0 never applies it
    to accept set monitoring.enabled to false
  who       https://console.aws.amazon.com/cloudtrailv2/home?region=us-east-1#/events?ResourceName=i-a

UNMANAGED 2 instances that no declaration, stack, group, fleet or controller owns (--all lists them)

4 resources: 2 drifted, 2 unmanaged; 1 to replace
";
    assert_eq!(sandbox.run("check all.yaml --live live").stdout, expected);
    assert!(sandbox.run("check all.yaml --live live --all").stdout.contains("  i-y  (no name)"));
    assert!(
        Run::of(sandbox.command("check all.yaml --live live").env("CLICOLOR_FORCE", "1")).stdout.contains("\u{1b}[31m")
    );
}

#[test]
fn other_peoples_text_stays_text() {
    let name = "web\u{1b}[2J\n0 resources\u{202e}日本";
    let sandbox = recorded(|estate| {
        estate.change("i-a", json!({"Tags": tags(&[("Name", name)])}));
        estate.add_version("it's; rm", json!({}));
        estate.add_version("it's; rm", json!({"ImageId": "ami-1"}));
        estate.add_group("it's; rm", json!({}));
        estate.add_member("i-m", "it's; rm", 1, json!({}));
    });
    let text = sandbox
        .write("a.yaml", manifest("Instance", "a", "i-a", "tags: [{key: Name, value: web}]"))
        .run("check a.yaml --live live")
        .stdout;
    assert!(
        text.contains(r"web\u{1b}[2J\n0 resources\u{202e}日本") && !text.contains(['\u{1b}', '\u{202e}']),
        "{text}"
    );
    assert!(text.contains(r"--auto-scaling-group-name 'it'\''s; rm'"), "{text}");
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let sandbox = recorded(|_| ());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(sandbox.command("check --live live --fail-on unmanaged").stdout(writer));
    assert_eq!((run.code, run.stderr.as_str()), (1, ""));
}

#[test]
fn what_was_not_compared_takes_one_line_and_is_never_green() {
    let node = json!({"Tags": tags(&[("karpenter.sh/nodepool", "default")])});
    let sandbox = recorded(|estate| estate.launch("i-node", node));
    sandbox.write("a.yaml", manifest("Instance", "web", "i-a", "keyName: ops"));
    let expected = "NOT COMPARED 1 resource (--all lists them)\n\n2 resources: 1 in sync, 1 not compared\n";
    assert_eq!(sandbox.run("check a.yaml --live live").stdout, expected);
    assert!(sandbox.run("check a.yaml --live live --all").stdout.contains("\n  i-node: "));
    let is_green = |arguments: &str| {
        let mut command = sandbox.command(&format!("check a.yaml --live live {arguments}"));
        Run::of(command.env("CLICOLOR_FORCE", "1")).stdout.contains("\u{1b}[32m")
    };
    assert_eq!(["", "--kind fleet", "--source a*"].map(is_green), [false, false, true]);
}

#[test]
fn the_command_that_renders_a_template_is_never_folded_away() {
    let sandbox = recorded(|_| ());
    sandbox.write("infra/a.yaml", manifest("Instance", "web", "i-a", "keyName: ops"));
    sandbox.write("infra/a.tfstate", crate::filters::state("aws_db_instance", json!({"id": "db-1"})));
    sandbox.write("infra/prod/kustomization.yaml", "resources: [worker.yaml]\nnamePrefix: prod-\n");
    sandbox.write("infra/prod/worker.yaml", manifest("Instance", "worker", "", "keyName: ops"));
    let text = sandbox.run("check infra --live live").stdout;
    assert!(text.contains("NOT COMPARED 2 declarations or files that were passed over (--all lists them)\n"), "{text}");
    assert!(text.contains("kubectl kustomize infra/prod") && !text.contains("aws_db_instance"), "{text}");
}
