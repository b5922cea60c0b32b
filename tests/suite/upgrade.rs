//! A database that a released version wrote, and secrets that are known only after they were stored.
//!
//! tests/data has a folder for each release, with its database and log as a killed daemon left them. The first also has
//! the declarations. To add a release, make its folder, list it here, and set `FLEETDRIFT_RELEASED` to its binary.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::store::sql;
use crate::support::alibaba::Alibaba;
use crate::support::binary::{Run, Sandbox, findings};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::{Estate, tags};

const RELEASES: [&str; 3] = ["0.2.0", "0.3.0", "0.4.0"];
/// It stored secrets.
const FIRST: &str = RELEASES[0];
const FILES: [&str; 2] = ["fleetdrift.db", "fleetdrift.db-wal"];
const INPUTS: &str = "crossplane.yaml stack.yaml ros.yaml --config c.toml --db fleetdrift.db";
/// What the database itself shows to be secret.
const RECOGNISABLE: [&str; 4] = ["MARKER-stderr", "MARKER-name", "MARKER-token", "MARKER-licence"];
/// It takes the template to tell that this one is.
const FROM_NO_ECHO: &str = "MARKER-password";
const CHANGES: &str = "changes --from 2020-01-01 --to 2100-01-01";

struct World {
    cloud: Cloud,
    alibaba: Alibaba,
    sandbox: Sandbox,
}

fn data(release: &str, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(release).join(name)
}

fn estate() -> Estate {
    let mut estate = Estate::default();
    estate.launch("i-a", json!({}));
    estate.launch("i-fixed", json!({"KeyName": "new"}));
    let secret = [("Name", "MARKER-name"), ("Token", "MARKER-token"), ("Url", "db:MARKER-password"), ("Team", "core")];
    estate.launch("i-box", json!({"Tags": tags(&secret)}));
    let licence = tags(&[("Licence", "MARKER-licence")]);
    for image in ["ami-00000001", "ami-00000002"] {
        let for_instances = json!([{"ResourceType": "instance", "Tags": licence}]);
        estate.add_version("pool", json!({"ImageId": image, "TagSpecifications": for_instances}));
    }
    estate.add_group("pool", json!({}));
    estate.add_member("i-member", "pool", 1, json!({}));
    estate.instances.get_mut("i-member").unwrap()["Tags"].as_array_mut().unwrap().push(licence[0].clone());
    let fleet = json!({
        "FleetId": "fleet-1", "FleetState": "active", "Type": "maintain",
        "TargetCapacitySpecification": {"TotalTargetCapacity": 1},
        "LaunchTemplateConfigs": [{"LaunchTemplateSpecification": {"LaunchTemplateId": "lt-pool", "Version": "2"}}],
    });
    estate.fleets.insert("fleet-1".into(), fleet);
    let resources = [
        ("Db", "RDS::DBInstance", "db"),
        ("Box", "EC2::Instance", "i-box"),
        ("Template", "EC2::LaunchTemplate", "lt-pool"),
        ("Group", "AutoScaling::AutoScalingGroup", "pool"),
        ("Fleet", "EC2::EC2Fleet", "fleet-1"),
    ];
    let parameters = json!({"Parameters": [{"ParameterKey": "Password", "ParameterValue": "****"}]});
    estate.add_stack("app", "", &resources, parameters);
    estate
}

impl World {
    /// As the last whole scan in the database saw it.
    fn new() -> Self {
        let (alibaba, sandbox) = crate::alibaba::clones("");
        let system = json!({"Type": "system", "Size": 40, "Category": "cloud_essd"});
        let disks = json!([system, {"Type": "data", "Size": 100, "Category": "cloud_essd"}]);
        for (id, role) in [("i-source", "web"), ("i-one", "web"), ("i-two", "admin")] {
            alibaba.world().ecs.instance(id, json!({"Disks": disks, "RamRoleName": role}));
        }
        for name in ["crossplane.yaml", "stack.yaml", "ros.yaml", "c.toml"] {
            sandbox.write(name, std::fs::read(data(FIRST, name)).unwrap());
        }
        Self { cloud: Cloud::start(estate()), alibaba, sandbox }
    }

    fn restored(release: &str) -> Self {
        if let Ok(released) = std::env::var("FLEETDRIFT_RELEASED") {
            static ONCE: std::sync::Once = std::sync::Once::new();
            ONCE.call_once(|| Self::new().record(&released));
        }
        let world = Self::new();
        for name in FILES {
            let mut bytes = Vec::new();
            let packed = std::fs::File::open(data(release, &format!("{name}.gz"))).unwrap();
            flate2::read::GzDecoder::new(packed).read_to_end(&mut bytes).unwrap();
            world.sandbox.write(name, bytes);
        }
        world
    }

    fn command(&self, binary: &str, arguments: &str) -> Command {
        let mut command = self.sandbox.program(binary);
        command.args(arguments.split_whitespace());
        command.env("AWS_ENDPOINT_URL", &self.cloud.url).env("ALIBABA_CLOUD_ENDPOINT", &self.alibaba.url);
        command
    }

    #[track_caller]
    fn check(&self, binary: &str, code: i32) -> Value {
        let run = Run::of(&mut self.command(binary, &format!("check {INPUTS} --format json")));
        assert_eq!(run.code, code, "{run:?}");
        serde_json::from_str(&run.stdout).unwrap()
    }

    /// A finding opens and resolves, and then the daemon's credentials fail.
    fn record(&self, released: &str) {
        self.cloud.edit(|estate| estate.change("i-fixed", json!({"KeyName": "ops"})));
        self.check(released, 1);
        self.cloud.edit(|all| *all = estate());
        self.check(released, 1);
        self.sandbox.write("keys.sh", "echo 'cannot use MARKER-stderr' >&2; exit 1");
        self.sandbox.write(".aws/config", "[default]\ncredential_process = sh keys.sh");
        let mut serve = self.command(released, &format!("serve {INPUTS} --listen 127.0.0.1:0 --schedule 1h"));
        serve.env_remove("AWS_ACCESS_KEY_ID").env_remove("AWS_SECRET_ACCESS_KEY");
        self.sandbox.start(serve).scan();
        let version = Run::of(&mut self.command(released, "--version")).stdout;
        let release = version.split_whitespace().last().unwrap();
        for name in FILES {
            let file = std::fs::File::create(data(release, &format!("{name}.gz"))).unwrap();
            let mut packed = flate2::write::GzEncoder::new(file, flate2::Compression::best());
            packed.write_all(&std::fs::read(self.sandbox.path(name)).unwrap()).unwrap();
            packed.finish().unwrap();
        }
    }
}

/// Those of `markers` that are in the database or its log.
fn on_disk<'a>(sandbox: &Sandbox, markers: &[&'a str]) -> Vec<&'a str> {
    let files = FILES.into_iter().filter(|name| sandbox.path(name).exists());
    let bytes: String = files.map(|name| sandbox.read(name)).collect();
    markers.iter().copied().filter(|marker| bytes.contains(marker)).collect()
}

/// Each open or ignored finding's id and age.
fn ages(report: &Value) -> Vec<Value> {
    let all = ["findings", "ignored"].into_iter().flat_map(|list| report[list].as_array().unwrap());
    all.map(|finding| json!([finding["id"], finding["since"]])).collect()
}

fn events(sandbox: &Sandbox) -> Vec<Value> {
    let changes = sandbox.json(CHANGES, 0);
    let line = |event: &Value| json!([event["at"], event["event"], event["resource"]["id"], event["resolution"]]);
    changes["events"].as_array().unwrap().iter().map(line).collect()
}

const NONE: [&str; 0] = [];
const CURRENT: &str = env!("CARGO_BIN_EXE_fleetdrift");

#[test]
fn a_scan_of_the_same_inputs_keeps_each_finding_and_adds_nothing_to_history() {
    RELEASES.into_iter().for_each(scan_again);
}

fn scan_again(release: &str) {
    let world = World::restored(release);
    let stored = world.sandbox.json("report", 2);
    let open = [
        "drift fleet-1 TargetCapacitySpecification.TotalTargetCapacity",
        "drift i-a KeyName",
        "drift i-box KeyName",
        "drift i-two RamRoleName",
        "drift pool MaxSize",
        "missing i-gone",
        "outdated i-member ImageId",
    ];
    assert_eq!(findings(&stored), open);
    assert_eq!(stored["ignored"][0]["reason"], "moved");
    let history = events(&world.sandbox);
    assert!(history.iter().any(|event| event[2] == "i-fixed" && event[3] == "equal"), "{history:?}");

    for _ in 0..2 {
        let scanned = world.check(CURRENT, 1);
        assert_eq!(findings(&scanned), open);
        assert_eq!(ages(&scanned), ages(&stored));
        assert_eq!(events(&world.sandbox), history);
    }
    assert_eq!(on_disk(&world.sandbox, &RECOGNISABLE), NONE);
    assert_eq!(on_disk(&world.sandbox, &[FROM_NO_ECHO]), NONE);
}

#[test]
fn what_it_leaked_is_gone_from_its_bytes_even_if_no_scope_can_be_read() {
    let world = World::restored(FIRST);
    assert_eq!(on_disk(&world.sandbox, &RECOGNISABLE), RECOGNISABLE);
    world.cloud.fail("GetCallerIdentity", Fault::Denied, ALWAYS);
    let daemon = world.sandbox.start(world.command(CURRENT, &format!("serve {INPUTS} --listen 127.0.0.1:0")));
    assert_eq!(on_disk(&world.sandbox, &RECOGNISABLE), NONE);
    assert!(daemon.get("/api/v1/report").1.contains("core"), "other tags stay");

    // The stored declarations stand in for the stack, and still keep its secrets.
    world.cloud.heal();
    world.cloud.fail("DescribeStacks", Fault::Denied, ALWAYS);
    daemon.scan();
    daemon.terminate();
    assert_eq!(on_disk(&world.sandbox, &RECOGNISABLE), NONE);
    let dangling = "SELECT count(*) FROM (SELECT hash FROM records UNION SELECT hash FROM findings)
                    WHERE hash NOT IN (SELECT hash FROM contents)";
    assert_eq!(sql(&world.sandbox, dangling), Some(0));
}

#[test]
fn commands_that_only_read_it_show_none_of_that_and_change_nothing() {
    let world = World::restored(FIRST);
    let before = world.sandbox.read(FILES[0]);
    for (command, shown) in [
        ("report", "external process exited"),
        ("history i-box", "KeyName"),
        ("history i-member", "ImageId"),
        (CHANGES, "i-box"),
    ] {
        let run = world.sandbox.run(&format!("{command} --format json"));
        assert!(run.stdout.contains(shown), "{run:?}");
        for marker in RECOGNISABLE {
            assert!(!run.stdout.contains(marker) && !run.stderr.contains(marker), "{command} shows {marker}");
        }
    }
    assert_eq!(world.sandbox.run("backup copy.db").code, 0);
    assert_eq!(ages(&world.sandbox.json("report --db copy.db", 2)), ages(&world.sandbox.json("report", 2)));
    assert!(world.sandbox.read(FILES[0]) == before);
}

#[test]
fn a_backup_of_it_holds_none_of_that_and_keeps_its_format() {
    let world = World::restored(FIRST);
    assert_eq!(on_disk(&world.sandbox, &RECOGNISABLE), RECOGNISABLE);
    let copy = Sandbox::offline();
    let run = world.sandbox.run(&format!("backup {}", copy.path(FILES[0]).display()));
    assert_eq!(run.code, 0, "{run:?}");
    assert_eq!(copy.path("").read_dir().unwrap().count(), 1);
    assert_eq!(on_disk(&copy, &RECOGNISABLE), NONE);

    assert_eq!(sql(&copy, "SELECT max(version) FROM _sqlx_migrations"), Some(2));
    let marked_as_in_format_3 = r#"SELECT count(*) FROM contents WHERE instr(body, '"unknown":{')
                                       OR instr(body, '"reason":{')"#;
    assert_eq!(sql(&copy, marked_as_in_format_3), Some(0));
    assert_eq!(copy.json("report", 2), world.sandbox.json("report", 2));
    assert_eq!(events(&copy), events(&world.sandbox));
}

#[test]
fn a_tag_that_turns_out_to_be_secret_is_taken_out_of_the_past_once() {
    let (cloud, sandbox) = one_instance();
    let markers = ["first-MARKER-1", "second-MARKER-2"];
    cloud.edit(|estate| estate.launch("i-other", json!({"Tags": tags(&[("Token", "plain")])})));
    for marker in markers {
        cloud.edit(|estate| estate.change("i-a", json!({"Tags": tags(&[("Token", marker)])})));
        sandbox.json("check --db fleetdrift.db", 0);
    }
    assert_eq!(on_disk(&sandbox, &markers), markers);

    let template = "Parameters: {P: {Type: String, NoEcho: true}}\nResources:\n  Box:\n    Type: AWS::EC2::Instance\n    \
                    Properties: {Tags: [{Key: Token, Value: !Ref P}]}";
    cloud.edit(|estate| estate.add_stack("box", template, &[("Box", "EC2::Instance", "i-a")], json!({})));
    let daemon = sandbox.write("box.yaml", template).serve("box.yaml");
    assert_eq!(daemon.scan()["findings"][0]["tags"]["Token"], "plain");
    assert_eq!(on_disk(&sandbox, &markers), NONE);
    assert_eq!(sandbox.json("history i-a", 0)["events"][0]["event"], "first_seen");

    // Each rebuilding of the file raises this.
    let rebuilds = || sql(&sandbox, "PRAGMA schema_version");
    let before = rebuilds();
    daemon.scan();
    assert_eq!(rebuilds(), before);
}
