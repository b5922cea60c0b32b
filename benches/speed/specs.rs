//! `spec diff`, beside cfnspec's.

use std::path::Path;

use crate::measure::{FLEETDRIFT, install, measure};
use crate::support::binary::Sandbox;

pub fn run() {
    let sandbox = Sandbox::offline();
    let specs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/specs/cfn-spec");
    for (name, file) in
        [("old.json", "us-east-1-21.0.0.json.gz"), ("new.json", "us-east-1-186.0.0.cfn-lint-patched.json.gz")]
    {
        let Ok(file) = std::fs::File::open(specs.join(file)) else {
            return println!("spec diff: skipped, as {file} is not in ../shared");
        };
        sandbox.write(name, std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap());
    }
    for format in ["text", "json", "markdown", "html"] {
        let label = format!("spec diff 21.0.0 186.0.0, {format}");
        let arguments = format!("spec diff old.json new.json --format {format}");
        let run = measure(&label, &sandbox, FLEETDRIFT, &arguments, || ()).run;
        assert!(run.code == 1 && run.stdout.contains("AWS::EC2::EC2Fleet"));
    }
    let [old, new] = ["5.100.0", "6.46.0"].map(|version| specs.join(format!("../terraform/aws-{version}.json.gz")));
    let arguments = format!("spec diff {} {}", old.display(), new.display());
    let run = measure("spec diff of Terraform's AWS provider 5 and 6", &sandbox, FLEETDRIFT, &arguments, || ()).run;
    assert!(run.code == 1 && run.stdout.contains("cpu_core_count"));
    let packages = "@aws-cdk/cfnspec@2.72.1 json-diff@0.10.0";
    let steps = |folder: &str| vec![format!("npm install --silent --ignore-scripts {packages} --prefix {folder}")];
    if let Some(peers) = install("cfnspec", steps) {
        let script = peers.join("node_modules/@aws-cdk/cfnspec/build-tools/spec-diff.js");
        let arguments = format!("{} spec old.json new.json", script.display());
        let run = measure("the same by cfnspec's spec-diff", &sandbox, "node", &arguments, || ()).run;
        assert!(run.stdout.contains("AWS::EC2::EC2Fleet"), "{}", run.stderr);
    }
}
