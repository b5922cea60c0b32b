//! The Helm chart, packaged as a user would, and installed in the real API server. No kubelet runs its pods.

use fleetdrift::document::{self, Data, Node};
use rayon::iter::ParallelIterator;
use serde_json::{Value, json};

use crate::check::one_instance;
use crate::support::binary::{Run, Sandbox, eventually, findings, http, manifest};

const CONFIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/config");

/// Packages it as `chart.tgz`, which has to hold the files that the chart only links to.
fn package(sandbox: &Sandbox) {
    let packaged = Run::of(sandbox.program("helm").args(["package", &format!("{CONFIG}/helm/fleetdrift")]));
    assert_eq!(packaged.code, 0, "{packaged:?}");
    std::fs::rename(packaged.stdout.trim().split_once(": ").unwrap().1, sandbox.path("chart.tgz")).unwrap();
    std::fs::copy(format!("{CONFIG}/helm/git-sync.yaml"), sandbox.path("git-sync.yaml")).unwrap();
}

fn attempt(sandbox: &Sandbox, line: &str) -> Run {
    let (program, arguments) = line.split_once(' ').unwrap();
    Run::of(sandbox.program(program).args(arguments.split_whitespace()).env("KUBECONFIG", sandbox.path("kubeconfig")))
}

#[track_caller]
fn run(sandbox: &Sandbox, line: &str) -> String {
    let done = attempt(sandbox, line);
    assert_eq!(done.code, 0, "{line}: {done:?}");
    done.stdout
}

/// With every scalar as text.
fn documents(yaml: &str) -> Vec<Value> {
    fn value(node: &Node) -> Value {
        match &node.data {
            Data::List(items) => items.iter().map(value).collect(),
            Data::Map(entries) => entries.iter().map(|(key, node)| (key.as_str(), value(node))).collect(),
            _ => json!(node.text()),
        }
    }
    document::parse(yaml).map(|node| value(&node.unwrap())).collect()
}

fn rendered(sandbox: &Sandbox, values: &str, kind: &str) -> Value {
    let all = documents(&run(sandbox, &format!("helm template drift chart.tgz --set image=drift:1 {values}")));
    all.into_iter().find(|object| object["kind"] == kind).unwrap_or_default()
}

fn named<'a>(list: &'a Value, name: &Value) -> &'a Value {
    list.as_array().unwrap().iter().find(|one| one["name"] == *name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

#[test]
#[ignore = "needs Helm"]
fn it_passes_the_lint_and_refuses_wrong_values() {
    let sandbox = Sandbox::offline();
    package(&sandbox);
    run(&sandbox, "helm lint --strict chart.tgz --set image=drift:1 -f git-sync.yaml");
    for (values, word) in [("shards=1", "Dockerfile"), ("image=a,shards=0", "shards"), ("image=a,rbac.on=true", "rbac")]
    {
        let refused = attempt(&sandbox, &format!("helm template chart.tgz --set {values}"));
        assert!(refused.code != 0 && refused.stderr.contains(word), "{refused:?}");
    }
}

#[test]
#[ignore = "needs Helm"]
fn the_operators_kinds_are_optional_and_carry_the_shipped_rules() {
    let sandbox = Sandbox::offline();
    package(&sandbox);
    for kind in ["ServiceMonitor", "PrometheusRule", "ClusterRole"] {
        assert_eq!(rendered(&sandbox, "", kind), Value::Null);
    }
    let values = "--set serviceMonitor.create=true,prometheusRule.create=true \
                  --set serviceMonitor.labels.release=ops,prometheusRule.labels.release=ops";
    let [rule, monitor, service] =
        ["PrometheusRule", "ServiceMonitor", "Service"].map(|kind| rendered(&sandbox, values, kind));
    assert_eq!(rule["spec"], documents(include_str!("../../../config/alerts.yml"))[0]);
    assert_eq!([&rule, &monitor].map(|one| &one["metadata"]["labels"]["release"]), ["ops"; 2]);

    let (labels, monitor) = (&service["metadata"]["labels"], &monitor["spec"]);
    assert_eq!(monitor["selector"]["matchLabels"], *labels);
    assert_eq!(labels[monitor["jobLabel"].as_str().unwrap()], "fleetdrift");
    assert_eq!(named(&service["spec"]["ports"], &monitor["endpoints"][0]["port"])["port"], "9753");
}

#[test]
#[ignore = "needs Helm and a Kubernetes API server"]
fn a_restricted_namespace_admits_its_pods_and_it_can_be_upgraded() {
    let sandbox = Sandbox::offline();
    package(&sandbox);
    let kubeconfig = std::env::var("TEST_KUBECONFIG").expect("TEST_KUBECONFIG names a kubeconfig");
    std::fs::copy(kubeconfig, sandbox.path("kubeconfig")).unwrap();
    let namespace = format!("chart-{}", fastrand::u32(..));
    run(&sandbox, &format!("kubectl create namespace {namespace}"));
    run(&sandbox, &format!("kubectl label namespace {namespace} pod-security.kubernetes.io/enforce=restricted"));
    run(&sandbox, &format!("kubectl config set-context --current --namespace {namespace}"));
    let get =
        |what: &str| serde_json::from_str::<Value>(&run(&sandbox, &format!("kubectl get {what} -o json"))).unwrap();

    // The level is enforced on pods alone, so one is made as the StatefulSet's controller would.
    let deploy = |values: &str| {
        run(&sandbox, &format!("helm upgrade --install drift chart.tgz --set image=drift:1 {values}"));
        let template = get("statefulset drift-fleetdrift")["spec"]["template"].take();
        let mut pod =
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "first"}, "spec": template["spec"]});
        let claim = json!({"name": "data", "persistentVolumeClaim": {"claimName": "data-first"}});
        pod["spec"]["volumes"].as_array_mut().unwrap().push(claim);
        let made = attempt(sandbox.write("pod.json", pod.to_string()), "kubectl create --dry-run=server -f pod.json");
        (template, made)
    };
    let (plain, made) = deploy("");
    assert_eq!(made.code, 0, "{made:?}");
    assert_eq!(plain["spec"]["containers"][0]["securityContext"]["readOnlyRootFilesystem"], true);
    assert_eq!(plain["spec"]["securityContext"]["fsGroupChangePolicy"], "OnRootMismatch");

    let (full, made) =
        deploy("-f git-sync.yaml --set shards=3,rbac.create=true,token.secret=drift,serviceAccount.annotations.role=a");
    assert_eq!(made.code, 0, "{made:?}");
    assert_ne!(plain["metadata"]["annotations"], full["metadata"]["annotations"], "a new config restarts the pods");
    assert_eq!([&plain, &full].map(|pod| &pod["spec"]["automountServiceAccountToken"]), [false, true]);
    assert_eq!(get("statefulset drift-fleetdrift")["spec"]["replicas"], 3);
    assert_eq!(get("serviceaccount drift-fleetdrift")["metadata"]["annotations"]["role"], "a");
    assert_eq!(
        get(&format!("clusterrole {namespace}:drift-fleetdrift"))["rules"],
        get("clusterrole fleetdrift")["rules"]
    );
    let account = format!("--as system:serviceaccount:{namespace}:drift-fleetdrift");
    eventually("the role is bound", || {
        (attempt(&sandbox, &format!("kubectl get instances.ec2.aws.crossplane.io {account}")).code == 0).then_some(())
    });

    let (_, made) = deploy("--set securityContext.allowPrivilegeEscalation=true");
    assert!(made.code != 0 && made.stderr.contains("violates PodSecurity"), "{made:?}");
}

#[test]
#[ignore = "needs Helm"]
fn its_arguments_variables_and_config_start_the_daemon() {
    let (_cloud, sandbox) = one_instance();
    package(&sandbox);
    sandbox.write("etc/fleetdrift/web.yaml", manifest("Instance", "web", "i-a", "instanceType: t3.large"));
    sandbox.write("given.toml", "external_url = 'https://drift-{shard}.example.com'\n[[source]]\npath = 'web.yaml'\n");
    let values = "--set-file config=given.toml --set token.secret=drift,shards=2";
    let pod = &rendered(&sandbox, values, "StatefulSet")["spec"]["template"]["spec"];
    let (container, map) = (&pod["containers"][0], rendered(&sandbox, values, "ConfigMap"));
    let text = |value: &Value| value.as_str().unwrap().to_owned();

    // The sandbox stands for the container's root.
    let mount = |name| text(&named(&container["volumeMounts"], &json!(name))["mountPath"])[1..].to_owned();
    assert_eq!(named(&pod["volumes"], &json!("config"))["configMap"]["name"], map["metadata"]["name"]);
    for (name, content) in map["data"].as_object().unwrap() {
        sandbox.write(&format!("{}/{name}", mount("config")), text(content));
    }
    let mut found = Vec::new();
    for index in ["0", "1"] {
        std::fs::create_dir(sandbox.path(&mount("data"))).unwrap();
        let (mut command, mut known) = (sandbox.command(""), Vec::<(String, String)>::new());
        for variable in container["env"].as_array().unwrap() {
            let (written, from) = (variable["value"].as_str(), &variable["valueFrom"]);
            let value = match written {
                Some(written) => known
                    .iter()
                    .fold(written.to_owned(), |text, (name, value)| text.replace(&format!("$({name})"), value)),
                None if from["fieldRef"]["fieldPath"] == "metadata.labels['apps.kubernetes.io/pod-index']" => {
                    index.into()
                }
                None if from["secretKeyRef"] == json!({"name": "drift", "key": "token"}) => "sesame".into(),
                None => panic!("nothing gives {variable}"),
            };
            known.push((text(&variable["name"]), value));
        }
        assert!(known.contains(&("FLEETDRIFT_SHARD".into(), format!("{index}/2"))), "{known:?}");
        let port = format!(":{}", text(&container["ports"][0]["containerPort"]));
        command.args(container["args"].as_array().unwrap().iter().map(text));
        command.envs(known.iter().map(|(name, value)| (name, value.trim_start_matches('/').replace(&port, ":0"))));

        let daemon = sandbox.start(command);
        for probe in ["startupProbe", "livenessProbe", "readinessProbe"] {
            eventually(probe, || (daemon.get(&text(&container[probe]["httpGet"]["path"])).0 == 200).then_some(()));
        }
        assert_eq!(daemon.metric("pages_info", &[("url", &format!("https://drift-{index}.example.com"))]), Some(1.0));
        assert_eq!(daemon.get("/api/v1/report").0, 401);
        let report = http("GET", &format!("{}/api/v1/report", daemon.url), &[("authorization", "Bearer sesame")]);
        found.extend(findings(&serde_json::from_str(&report.unwrap().1).unwrap()));
        assert!(daemon.terminate().success());
        assert!(sandbox.path(&mount("data")).join("fleetdrift.db").exists());
        std::fs::remove_dir_all(sandbox.path(&mount("data"))).unwrap();
    }
    assert_eq!(found, ["drift i-a InstanceType"]);
}
