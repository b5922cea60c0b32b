//! Against a real kube-apiserver. `.ci/run` starts it with the CRDs and `config/rbac.yaml`, and sets `TEST_KUBECONFIG`.

mod chart;
mod groups;

use crate::support::binary::{Run, Sandbox, findings, manifest};
use crate::support::cloud::Cloud;
use crate::support::estate::Estate;

#[test]
#[ignore = "needs a Kubernetes API server"]
fn the_cluster_gives_the_ids_that_git_lacks_with_only_the_shipped_role() {
    let mut estate = Estate::default();
    ["i-web", "i-upjet", "i-namespaced"].iter().for_each(|id| estate.launch(id, serde_json::json!({})));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    std::fs::copy(
        std::env::var("TEST_KUBECONFIG").expect("TEST_KUBECONFIG names a kubeconfig"),
        sandbox.path("kubeconfig"),
    )
    .unwrap();
    let run = |mut command: std::process::Command| Run::of(command.env("KUBECONFIG", sandbox.path("kubeconfig")));
    let kubectl = |arguments: &str| {
        let mut command = sandbox.program("kubectl");
        command.args(arguments.split(' '));
        let done = run(command);
        assert_eq!(done.code, 0, "{done:?}");
        done.stdout
    };
    let upjet = |version: &str, id| {
        manifest("Instance", id, id, "keyName: new").replace("ec2.aws.crossplane.io/v1alpha1", version)
    };
    // More than one page of objects, all in a region that is not scanned.
    let filler = (0..510)
        .map(|number| manifest("Instance", &format!("n{number}"), "i-0", "").replace("us-east-1", "eu-north-1"));
    let ours = manifest("Instance", "web", "i-web", "instanceType: t3.small")
        + &upjet("ec2.aws.upbound.io/v1beta2", "i-upjet")
        + &upjet("ec2.aws.m.upbound.io/v1beta1", "i-namespaced");
    sandbox
        .write("cluster.yaml", String::from_iter(filler) + &ours)
        .write("git/web.yaml", manifest("Instance", "web", "", "instanceType: t3.large"));
    kubectl("create -f cluster.yaml");
    for (user, token) in
        [("reader", kubectl("create token fleetdrift")), ("stranger", kubectl("create token stranger"))]
    {
        kubectl(&format!("config set-credentials {user} --token={}", token.trim()));
        kubectl(&format!("config set-context {user} --cluster=test --user={user}"));
    }
    let check = |arguments: &str, code| {
        let done = run(sandbox.command(&format!("check git {arguments} --region us-east-1 --format json")));
        assert_eq!(done.code, code, "{}", done.stderr);
        serde_json::from_str::<serde_json::Value>(&done.stdout).unwrap()
    };

    kubectl("config use-context reader");
    let expected = ["drift i-namespaced KeyName", "drift i-upjet KeyName", "drift i-web InstanceType"];
    let report = check("k8s:// --db fleetdrift.db", 1);
    assert_eq!(
        (findings(&report), &report["summary"]["resources"]["unknown"]),
        (expected.map(String::from).to_vec(), &510.into())
    );

    kubectl("config use-context stranger");
    let report = check("k8s:// --db fleetdrift.db", 2);
    assert!(report["errors"][0]["message"].as_str().unwrap().contains("rbac.yaml"));
    assert_eq!(findings(&report), expected, "a forbidden cluster changes no finding");
    assert_eq!(findings(&check("k8s://reader", 1)), expected);
    assert!(check("k8s://no-such-context", 2)["errors"][0]["message"].as_str().unwrap().contains("context"));
}
