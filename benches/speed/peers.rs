//! Cloud Custodian beside `check`, on one server. It has no declarations, so its expected values are typed in.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{FLEETDRIFT, measure};
use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::Cloud;
use crate::support::generate;

const POLICIES: &str = "
policies:
  - {name: instances, resource: aws.ec2, filters: [{type: value, key: KeyName, op: ne, value: ops}]}
  - {name: volumes, resource: aws.ebs, filters: [{type: value, key: VolumeType, op: ne, value: gp3}]}
";

pub fn run(seed: u64) {
    let tools = Path::new(env!("CARGO_TARGET_TMPDIR")).join("custodian");
    let succeeds = |command: &mut Command| command.status().is_ok_and(|status| status.success());
    if !succeeds(Command::new("python3").args(["-m", "venv"]).arg(&tools))
        || !succeeds(Command::new(tools.join("bin/pip")).args(["install", "-q", "c7n==0.9.53"]))
    {
        return println!("Cloud Custodian: skipped, as it could not be installed");
    }
    for count in [1000, 10_000] {
        let mut planted = generate::declared_instances(count, seed);
        let (id, instance) = planted.estate.instances.iter_mut().next().unwrap();
        instance["KeyName"] = "other".into();
        let (id, cloud) = (id.clone(), Cloud::start(planted.estate));
        let sandbox = Sandbox::with(&cloud.url);
        sandbox.write("all.yaml", planted.manifests).write("policies.yml", POLICIES);
        let run = measure(
            &format!("{count} instances, fleetdrift"),
            &sandbox,
            FLEETDRIFT,
            "check all.yaml --format json",
            || (),
        );
        assert!(
            findings(&serde_json::from_str(&run.stdout).unwrap())
                .iter()
                .any(|line| line.contains(&id) && line.contains("KeyName"))
        );
        let (custodian, arguments) =
            (tools.join("bin/custodian"), "run --cache-period 0 --region us-east-1 -s out policies.yml");
        let run = measure(
            &format!("{count} instances, Cloud Custodian"),
            &sandbox,
            custodian.to_str().unwrap(),
            arguments,
            || (),
        );
        assert_eq!(run.code, 0, "{}", run.stderr);
        let found: Value = serde_json::from_str(&sandbox.read("out/instances/resources.json")).unwrap();
        assert_eq!((&found[0]["InstanceId"], &found[1]), (&id.into(), &Value::Null));
    }
}
