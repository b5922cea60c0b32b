//! The repository in `tests/data/differential`, applied to moto, and a name for each resource that it made.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use walkdir::WalkDir;

use super::{Difference, plan};
use crate::support::binary::Sandbox;
use crate::support::moto::{Moto, element};
use crate::support::terraform::{NEWEST_PROVIDER, Terraform};

pub const REGION: &str = "ap-southeast-2";
const FOLDER: &str = "tests/data/differential/repository";

pub struct Repository<'a> {
    pub sandbox: &'a Sandbox,
    workspaces: Vec<Terraform<'a>>,
    /// As the apply left them.
    pub resources: Vec<Resource>,
}

pub struct Resource {
    /// `ROOT:WORKSPACE ADDRESS`, or `member.GROUP`.
    pub name: String,
    /// It is of one of our kinds, and not a rule, an attachment or something that we do not compare.
    pub is_ours: bool,
    pub attributes: Value,
}

impl<'a> Repository<'a> {
    pub fn apply(sandbox: &'a Sandbox, moto: &Moto) -> Self {
        for entry in WalkDir::new(FOLDER) {
            let entry = entry.unwrap();
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(FOLDER).unwrap().to_str().unwrap();
                sandbox.write(name, std::fs::read(entry.path()).unwrap());
            }
        }
        moto.create_bucket("differential-states");
        let [network, data, app] =
            ["network", "data", "app"].map(|folder| Terraform::init(sandbox, folder, NEWEST_PROVIDER));
        let workspaces = vec![network, data, app.in_workspace("prod"), app.in_workspace("staging")];
        let apply = |terraform: &Terraform| terraform.apply(&options(terraform));
        // The others look up the network.
        apply(&workspaces[0]);
        at_once(&workspaces[1..], apply);

        let mut resources = Vec::from_iter(at_once(&workspaces, resources_in_state).into_iter().flatten());
        let groups = resources.iter().filter(|resource| resource.name.contains("aws_autoscaling_group."));
        let members = Vec::from_iter(groups.map(|group| only_member(group, moto)));
        resources.extend(members);
        Self { sandbox, workspaces, resources }
    }

    pub fn check(&self) -> Value {
        let run = self.sandbox.run("check . --format json");
        let report: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
        let findings = report["findings"].as_array().unwrap();
        let fails = findings.iter().any(|finding| finding["kind"] != "unmanaged");
        assert_eq!(run.code, if report["complete"] == true { i32::from(fails) } else { 2 }, "{}", run.stderr);
        report
    }

    pub fn refresh(&self) {
        at_once(&self.workspaces, |terraform| terraform.refresh());
    }

    /// What the plans of all the workspaces would change.
    pub fn planned(&self) -> BTreeSet<Difference> {
        let plans = at_once(&self.workspaces, |terraform| terraform.plan(&options(terraform)));
        let mut differences = BTreeSet::new();
        for (terraform, plan) in self.workspaces.iter().zip(plans) {
            for planned in plan["resource_changes"].as_array().unwrap() {
                let name = name_of(terraform, planned["address"].as_str().unwrap());
                differences.extend(plan::differences(planned, name, self));
            }
        }
        differences
    }

    /// A resource that was not applied goes by its id.
    pub fn name_of_id(&self, id: &str) -> String {
        let applied = self.resources.iter().find(|resource| resource.is_ours && resource.attributes["id"] == id);
        applied.map_or(id, |resource| &resource.name).to_owned()
    }

    /// For a finding, or an entry of `resources`.
    pub fn name_in_report(&self, entry: &Value) -> String {
        if let Some(id) = entry["resource"]["id"].as_str() {
            return self.name_of_id(id);
        }
        let owner = entry["owner"].as_str().unwrap();
        let is_owner = |terraform: &&Terraform| {
            owner.contains(&terraform.folder)
                && (terraform.workspace == "default" || owner.contains(&terraform.workspace))
        };
        let terraform = self.workspaces.iter().find(is_owner).unwrap_or_else(|| panic!("no root is named {owner}"));
        name_of(terraform, entry["declared"]["address"].as_str().unwrap())
    }
}

fn name_of(terraform: &Terraform, address: &str) -> String {
    format!("{}:{} {address}", terraform.folder, terraform.workspace)
}

fn options(terraform: &Terraform) -> Vec<&'static str> {
    let mut options = vec!["-parallelism=30"];
    if terraform.folder == "data" {
        options.push("-var=release=r7");
    }
    options
}

/// Terraform spends most of an apply in waiting.
fn at_once<T: Send>(workspaces: &[Terraform], work: impl Fn(&Terraform) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(workspaces.iter().map(|terraform| scope.spawn(|| work(terraform))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn resources_in_state(terraform: &Terraform) -> Vec<Resource> {
    let state: Value = serde_json::from_str(&terraform.succeed(&["state", "pull"])).unwrap();
    let mut resources = Vec::new();
    for block in state["resources"].as_array().unwrap().iter().filter(|block| block["mode"] == "managed") {
        let parts = Vec::from_iter(["module", "type", "name"].iter().filter_map(|part| block[part].as_str()));
        for instance in block["instances"].as_array().unwrap() {
            let key = instance.get("index_key").map_or(String::new(), |key| format!("[{key}]"));
            resources.push(Resource {
                name: name_of(terraform, &(parts.join(".") + &key)),
                is_ours: plan::is_kind(block["type"].as_str().unwrap()),
                attributes: instance["attributes"].clone(),
            });
        }
    }
    resources
}

fn only_member(group: &Resource, moto: &Moto) -> Resource {
    let group = group.attributes["id"].as_str().unwrap();
    let answer = moto.call(&format!("autoscaling:DescribeAutoScalingGroups AutoScalingGroupNames.member.1={group}"));
    let attributes = json!({"id": element(&answer, "InstanceId"), "group": group});
    Resource { name: format!("member.{group}"), is_ours: true, attributes }
}
