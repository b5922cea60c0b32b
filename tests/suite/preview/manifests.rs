//! Crossplane manifests against the ones that they replace.

use serde_json::{Value, json};

use super::{NONE, add_group, assert_mentions, change, effects, start};
use crate::support::binary::{Sandbox, manifest};

#[track_caller]
fn preview(sandbox: &Sandbox, before: &str, after: &str, code: i32) -> Value {
    sandbox
        .write("old/all.yaml", format!("# As it was.\n{before}"))
        .write("new/moved.yaml", format!("# Now.\n{after}"));
    sandbox.json("preview new --base old", code)
}

fn upjet(properties: &str) -> String {
    manifest("Instance", "a", "i-a", properties).replace("aws.crossplane.io/v1alpha1", "aws.upbound.io/v1beta1")
}

#[test]
fn an_edit_does_what_its_provider_does() {
    let (_cloud, sandbox) = start(|estate| estate.launch("i-a", json!({})));
    let own = |properties| manifest("Instance", "a", "i-a", properties);
    let (small, large) = ("instanceType: t3.small", "instanceType: t3.large");
    let edits: [(String, String, &[&str]); 7] = [
        (own(small), own(small), &[]),
        (own(small), own(large), &["i-a no_effect"]),
        (own(""), own("tags: [{key: a, value: b}]"), &["i-a update"]),
        (upjet(small), upjet(large), &["i-a restart"]),
        (upjet(small), upjet(""), &["i-a no_effect"]),
        (upjet("ami: ami-00000001"), upjet("ami: ami-2, monitoring: true"), &["i-a no_effect"]),
        (
            upjet(small),
            upjet(large).replace("annotations: {", "annotations: {crossplane.io/paused: 'true', "),
            &["i-a no_effect"],
        ),
    ];
    for (before, after, expected) in edits {
        assert_eq!(effects(&preview(&sandbox, &before, &after, 0)), expected, "{after}");
    }
}

#[test]
fn an_object_that_goes_takes_its_machine_unless_it_is_orphaned() {
    let (_cloud, sandbox) = start(|estate| estate.launch("i-a", json!({})));
    let before = upjet("");
    let destroyed = preview(&sandbox, &before, "", 1);
    assert_eq!(effects(&destroyed), ["i-a destroy"]);
    assert_eq!(change(&destroyed, "i-a")["loses"][0], "vol-a");
    // The new object would take over the machine that the old one deletes.
    assert_eq!(effects(&preview(&sandbox, &before, &before.replace("name: a", "name: b"), 1)), ["i-a destroy"]);
    for policy in ["deletionPolicy: Orphan", "managementPolicies: [Observe, Create, Update]"] {
        let kept = before.replace("spec:\n", &format!("spec:\n  {policy}\n"));
        assert_eq!(effects(&preview(&sandbox, &kept, "", 0)), ["i-a no_effect"]);
    }
}

#[test]
fn a_new_object_makes_a_machine_or_takes_one_over() {
    let (_cloud, sandbox) = start(|estate| estate.launch("i-a", json!({})));
    assert_eq!(effects(&preview(&sandbox, "", &manifest("Instance", "b", "", ""), 0)), ["Instance/b create"]);
    assert_eq!(effects(&preview(&sandbox, "", &upjet("instanceType: t3.large"), 0)), ["i-a restart"]);
}

#[test]
fn a_new_version_object_leaves_the_members_behind() {
    let (_cloud, sandbox) = start(|estate| add_group(estate, "web", "$Latest"));
    let data = "launchTemplateName: web, launchTemplateData: {imageID: ami-2, instanceType: t3.small}";
    let added = preview(&sandbox, "", &manifest("LaunchTemplateVersion", "two", "", data), 0);
    assert_eq!(
        effects(&added),
        ["LaunchTemplateVersion/two create", "i-web-1 leave_outdated", "i-web-2 leave_outdated"]
    );
}

#[test]
fn a_side_that_is_not_whole_destroys_nothing() {
    let (_cloud, sandbox) = start(|estate| estate.launch("i-a", json!({})));
    let broken = preview(&sandbox, &upjet(""), &upjet("tags: ["), 2);
    assert_eq!(effects(&broken), NONE);
    assert_mentions(&broken["errors"], "new/moved.yaml");
    sandbox.run("preview old").refused(&["--base PATH"]);
}
