//! Auto Scaling groups and NodeClaims from a stand-in for the Kubernetes API, whose role may or may not list them.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::support::binary::{Run, Sandbox, findings};
use crate::support::cloud::Cloud;
use crate::support::estate::Estate;

const GROUPS: &str = "autoscaling.aws.upbound.io";
const EC2: &str = "ec2.aws.upbound.io";

/// The status and the body for a request line.
fn answer(request: &str, may_list_groups: &AtomicBool) -> (u16, Value) {
    if request.contains("/autoscalinggroups") {
        if !may_list_groups.load(Ordering::SeqCst) {
            return (403, json!({"kind": "Status", "status": "Failure", "reason": "Forbidden", "code": 403}));
        }
        let group = json!({
            "apiVersion": format!("{GROUPS}/v1beta3"),
            "kind": "AutoscalingGroup",
            "metadata": {"name": "web", "uid": "1"},
            "spec": {"forProvider": {"region": "us-east-1", "maxSize": 77}},
        });
        return (200, json!({"kind": "AutoscalingGroupList", "metadata": {}, "items": [group]}));
    }
    if request.contains("/nodeclaims") {
        let drifted = json!({"type": "Drifted", "status": "True", "reason": "NodePoolDrifted"});
        let status = json!({"providerID": "aws:///us-east-1a/i-node", "conditions": [drifted]});
        let claim = json!({"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim", "status": status});
        return (200, json!({"kind": "NodeClaimList", "metadata": {}, "items": [claim]}));
    }
    if request.contains(EC2) {
        return (200, json!({"kind": "List", "metadata": {}, "items": []}));
    }
    let served = |name| json!({"name": name, "versions": [{"groupVersion": format!("{name}/v1"), "version": "v1"}]});
    (
        200,
        json!({"apiVersion": "v1", "kind": "APIGroupList", "groups": [served(EC2), served(GROUPS), served("karpenter.sh")]}),
    )
}

/// Returns a kubeconfig for it.
fn start_cluster(may_list_groups: Arc<AtomicBool>) -> Value {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let Some(request) = head.first() else { continue };
            let (status, body) = answer(request, &may_list_groups);
            write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{body}").unwrap();
        }
    });
    json!({
        "clusters": [{"name": "a", "cluster": {"server": server}}],
        "users": [{"name": "a", "user": {}}],
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "current-context": "a",
    })
}

#[test]
fn a_role_that_may_not_list_groups_leaves_the_scan_whole_unless_it_once_could() {
    let mut estate = Estate::default();
    estate.add_version("web", json!({}));
    estate.add_group("web", json!({}));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let may_list_groups = Arc::new(AtomicBool::new(false));
    sandbox.write("kubeconfig", start_cluster(may_list_groups.clone()).to_string());
    let check = |code| {
        let mut command = sandbox.command("check k8s:// --region us-east-1 --db fleetdrift.db --format json");
        let run = Run::of(command.env("KUBECONFIG", sandbox.path("kubeconfig")));
        assert_eq!(run.code, code, "{run:?}");
        serde_json::from_str::<Value>(&run.stdout).unwrap()
    };

    let report = check(0);
    assert_eq!(report["complete"], true);
    assert_eq!(report["not_compared"][0]["what"], format!("autoscalinggroups.{GROUPS}"));

    may_list_groups.store(true, Ordering::SeqCst);
    assert_eq!(findings(&check(1)), ["drift web MaxSize"]);

    may_list_groups.store(false, Ordering::SeqCst);
    let report = check(2);
    assert!(report["errors"][0]["message"].as_str().unwrap().contains("rbac.yaml"));
    assert_eq!(findings(&report), ["drift web MaxSize"], "a forbidden listing changes no finding");
}

#[test]
fn a_drifted_claim_is_a_finding_that_stays_while_the_cluster_is_out_of_reach() {
    let mut estate = Estate::default();
    estate.launch("i-node", json!({"Tags": [{"Key": "karpenter.sh/nodepool", "Value": "default"}]}));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    for (kubeconfig, code) in [(start_cluster(Arc::default()), 1), (json!({}), 2)] {
        sandbox.write("kubeconfig", kubeconfig.to_string());
        let mut command = sandbox.command("check k8s:// --region us-east-1 --db fleetdrift.db --format json");
        let run = Run::of(command.env("KUBECONFIG", sandbox.path("kubeconfig")));
        assert_eq!(run.code, code, "{run:?}");
        assert_eq!(findings(&serde_json::from_str(&run.stdout).unwrap()), ["outdated i-node NodeClaim.Drifted"]);
    }
}
