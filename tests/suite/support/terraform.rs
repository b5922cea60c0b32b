//! The real Terraform and its AWS provider, run in a sandbox against its loopback endpoint.
//!
//! `.ci/servers` installs them, and names their folder in `TEST_TERRAFORM`.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::binary::{Run, Sandbox};

/// The major versions of the provider that the mirror holds.
pub const PROVIDER_VERSIONS: [u32; 5] = [2, 3, 4, 5, 6];
pub const NEWEST_PROVIDER: u32 = PROVIDER_VERSIONS[PROVIDER_VERSIONS.len() - 1];

/// One workspace of one root module.
#[derive(Clone)]
pub struct Terraform<'a> {
    sandbox: &'a Sandbox,
    pub folder: String,
    pub workspace: String,
}

pub fn moto_url() -> String {
    let url = std::env::var("MOTO_URL").expect("MOTO_URL names a running moto");
    assert!(url.starts_with("http://127.0.0.1:"));
    url
}

/// The provider's block, with `more` inside it. Before version 5, the provider takes an endpoint only from here.
pub fn provider_block(sandbox: &Sandbox, region: &str, more: &str) -> String {
    let endpoint = sandbox.endpoint();
    format!(
        r#"provider "aws" {{
  region                  = "{region}"
  skip_metadata_api_check = true
  max_retries             = 4
  endpoints {{
    autoscaling = "{endpoint}"
    ec2         = "{endpoint}"
    iam         = "{endpoint}"
    sts         = "{endpoint}"
  }}
  {more}
}}
"#
    )
}

impl<'a> Terraform<'a> {
    /// Adds a `versions.tf` that asks for this major version of the provider, and runs `init`.
    pub fn init(sandbox: &'a Sandbox, folder: &str, provider_version: u32) -> Self {
        let requirement = format!(r#"aws = {{ source = "hashicorp/aws", version = "~> {provider_version}.0" }}"#);
        let versions = format!("terraform {{\n  required_providers {{\n    {requirement}\n  }}\n}}\n");
        sandbox.write(&format!("{folder}/versions.tf"), versions);
        let terraform = Self { sandbox, folder: folder.into(), workspace: "default".into() };
        terraform.succeed(&["init"]);
        terraform
    }

    /// The same root in another workspace, which `apply` creates if it is new.
    pub fn in_workspace(&self, workspace: &str) -> Self {
        Self { workspace: workspace.into(), ..self.clone() }
    }

    /// What `terraform console` prints for an expression, in a root that needs no provider.
    pub fn console(sandbox: &'a Sandbox, folder: &str, expression: &str) -> String {
        let terraform = Self { sandbox, folder: folder.into(), workspace: "default".into() };
        let input = std::fs::File::open(sandbox.write("console", expression).path("console")).unwrap();
        let run = Run::of(terraform.command(&["console"]).stdin(input));
        assert_eq!(run.code, 0, "terraform console: {}", run.stderr);
        run.stdout
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let tools = PathBuf::from(std::env::var_os("TEST_TERRAFORM").expect("TEST_TERRAFORM names Terraform's folder"));
        let mut command = self.sandbox.program("nice");
        command.arg(tools.join("bin/terraform")).args(arguments).current_dir(self.sandbox.path(&self.folder));
        command.env("TF_CLI_CONFIG_FILE", tools.join("terraform.rc")).envs([
            ("TF_WORKSPACE", self.workspace.as_str()),
            ("TF_INPUT", "0"),
            ("TF_CLI_ARGS", "-no-color"),
            // A call that overlooks the endpoint is handed to the endpoint as a proxy, and goes no further.
            ("HTTPS_PROXY", self.sandbox.endpoint()),
            // The provider spends much of its start in collecting garbage.
            ("GOGC", "400"),
        ]);
        command
    }

    /// Holds it to exit 0, and returns what it printed.
    #[track_caller]
    pub fn succeed(&self, arguments: &[&str]) -> String {
        let run = self.run(arguments);
        assert_eq!(run.code, 0, "terraform {arguments:?} in {} ({}): {}", self.folder, self.workspace, run.stderr);
        run.stdout
    }

    pub fn apply(&self, options: &[&str]) {
        self.succeed(&[&["apply", "-auto-approve"], options].concat());
    }

    /// Copies the live values into the state.
    pub fn refresh(&self) {
        self.apply(&["-refresh-only"]);
    }

    /// The plan, as `show -json` prints it.
    pub fn plan(&self, options: &[&str]) -> Value {
        let file = self.plan_file();
        let file = file.to_str().unwrap();
        self.succeed(&[&["plan", "-out", file], options].concat());
        serde_json::from_str(&self.succeed(&["show", "-json", file])).unwrap()
    }

    /// The last binary plan. It is kept in `.terraform`, where a scan of the folder does not take it for a source.
    pub fn plan_file(&self) -> PathBuf {
        self.sandbox.path(&format!("{}/.terraform/{}.tfplan", self.folder, self.workspace))
    }
}
