//! Kustomize and Helm.

use serde_json::json;

use super::{lives, not_compared};
use crate::crossplane::recorded;
use crate::support::binary::{Sandbox, findings, manifest};

fn with_a_base() -> Sandbox {
    let sandbox = recorded(|_| ());
    sandbox
        .write("repo/base/kustomization.yaml", "resources: [web.yaml]")
        .write("repo/base/web.yaml", manifest("Instance", "web", "i-a", "keyName: other"));
    sandbox
}

#[test]
fn manifests_that_are_only_gathered_are_compared() {
    let sandbox = with_a_base();
    sandbox.write("repo/prod/app.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}}");
    for settings in [
        "",
        "namespace: prod\ncommonLabels: {env: prod}",
        "patches: [{path: app.yaml}]",
        "patches: [{target: {kind: Deployment}, patch: '[]'}]",
    ] {
        sandbox.write("repo/prod/kustomization.yaml", format!("resources: [../base]\n{settings}"));
        assert_eq!(findings(&sandbox.json("check repo --live live", 1)), ["drift i-a KeyName"], "{settings}");
        assert_eq!(not_compared(&sandbox, "repo"), [""; 0]);
    }
    assert_eq!(not_compared(&sandbox, "repo/prod"), ["repo/prod x1"]);
}

#[test]
fn an_overlay_that_changes_its_base_is_named_with_its_command() {
    for settings in [
        "namePrefix: prod-",
        "patches: [{path: size.yaml}]",
        "patchesStrategicMerge: [size.yaml]",
        "patches: [{target: {kind: Instance}, patch: '[]'}]",
        "commonAnnotations: {crossplane.io/paused: 'true'}",
    ] {
        let sandbox = with_a_base();
        sandbox.write("repo/my prod/kustomization.yaml", format!("resources: [../base/]\n{settings}"));
        if settings.contains("size.yaml") {
            sandbox.write("repo/my prod/size.yaml", manifest("Instance", "web", "", "instanceType: m5.large"));
        }
        assert_eq!(findings(&sandbox.json("check repo --live live", 0)), [""; 0], "{settings}");
        assert_eq!(not_compared(&sandbox, "repo"), ["repo/my prod x1"]);
        assert!(sandbox.run("validate repo").stdout.contains("kubectl kustomize 'repo/my prod' | fleetdrift check -"));
    }
}

#[test]
fn the_clusters_copies_stand_for_what_is_not_rendered() {
    let sandbox = with_a_base();
    sandbox.write("repo/prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-");
    sandbox.write("copy.yaml", manifest("Instance", "prod-web", "i-gone", "") + "status: {atProvider: {}}\n");
    assert_eq!(findings(&sandbox.json("check repo copy.yaml --live live", 1)), ["missing i-gone", "unmanaged i-a"]);
}

#[test]
fn a_broken_kustomization_changes_no_finding() {
    let sandbox = with_a_base();
    sandbox.write("repo/app/kustomization.yaml", "resources: [app.yaml");
    let before = lives(&sandbox.json("check repo --live live --db db", 1));
    sandbox.write("repo/base/kustomization.yaml", "resources: [web.yaml");
    let report = sandbox.json("check repo --live live --db db", 2);
    assert_eq!((lives(&report), &report["errors"][0]["file"]), (before, &json!("repo/base/kustomization.yaml")));
}

#[test]
fn a_broken_patch_does_not_expose_its_base() {
    let sandbox = with_a_base();
    sandbox.write("repo/prod/kustomization.yaml", "resources: [../base]\npatches: [{path: key.yaml}]");
    sandbox.write("repo/prod/key.yaml", manifest("Instance", "web", "", "keyName: [ops"));
    assert_eq!(findings(&sandbox.json("check repo --live live", 2)), [""; 0]);
}

#[test]
fn a_chart_is_named_once_with_its_command() {
    let sandbox = recorded(|_| ());
    sandbox
        .write("repo/chart/Chart.yaml", "apiVersion: v2\nname: web")
        .write("repo/chart/values.yaml", "")
        .write("repo/chart/templates/a.yaml", manifest("Instance", "a", "", "keyName: {{ .Values.key }}"))
        .write("repo/chart/templates/b.yaml", manifest("Instance", "b", "{{ $id }}", ""))
        .write("repo/chart/templates/service.yaml", "kind: Service\nname: {{ .Name }}\n");
    let report = sandbox.json("check repo --live live", 0);
    assert_eq!((findings(&report), &report["warnings"]), (vec![], &json!([])));
    assert_eq!(not_compared(&sandbox, "repo"), ["repo/chart x1"]);
    assert!(sandbox.run("validate repo").stdout.contains("helm template repo/chart | fleetdrift check -"));
    sandbox.write("repo/chart/templates/plain.yaml", manifest("Instance", "c", "i-a", "keyName: other"));
    assert_eq!(findings(&sandbox.json("check repo --live live", 1)), ["drift i-a KeyName"]);
}
