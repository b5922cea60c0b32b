//! Has one version of the provider plan all the probes at once, with nothing at its endpoint.

use std::collections::{BTreeMap, HashMap};

use fleetdrift::model::Action;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::probe::Probe;
use super::schema::Schema;
use crate::support::binary::Sandbox;
use crate::support::estate::REGION;
use crate::support::terraform::{Terraform, provider_block};

const ADDRESS: &str = "registry.terraform.io/hashicorp/aws";

pub struct Provider<'a> {
    sandbox: &'a Sandbox,
    terraform: Terraform<'a>,
    pub version: String,
    pub schemas: HashMap<&'static str, Schema>,
}

#[derive(Deserialize)]
struct SchemaFile<'a> {
    #[serde(borrow)]
    provider_schemas: HashMap<&'a str, ProviderSchema<'a>>,
}

#[derive(Deserialize)]
struct ProviderSchema<'a> {
    #[serde(borrow)]
    resource_schemas: HashMap<&'a str, &'a RawValue>,
}

/// The code and the state of one root.
#[derive(Default)]
struct Root {
    code: BTreeMap<&'static str, Map<String, Value>>,
    state: Vec<Value>,
}

impl<'a> Provider<'a> {
    pub fn start(sandbox: &'a Sandbox, major: u32, type_names: impl Iterator<Item = &'static str>) -> Self {
        let mut offline = "skip_credentials_validation = true\nskip_requesting_account_id = true\n".to_owned();
        if major < 5 {
            offline += "skip_get_ec2_platforms = true";
        }
        sandbox.write("root/provider.tf", provider_block(sandbox, REGION, &offline));
        let terraform = Terraform::init(sandbox, "root", major);

        let lock = sandbox.read("root/.terraform.lock.hcl");
        let line = lock.lines().find(|line| line.trim_start().starts_with("version")).unwrap();
        let version = line.split('"').nth(1).unwrap().to_owned();

        let text = terraform.succeed(&["providers", "schema", "-json"]);
        let file: SchemaFile = serde_json::from_str(&text).unwrap();
        let mut schemas = HashMap::new();
        for name in type_names {
            if let Some(schema) = file.provider_schemas[ADDRESS].resource_schemas.get(name) {
                schemas.entry(name).or_insert_with(|| serde_json::from_str(schema.get()).unwrap());
            }
        }
        Self { sandbox, terraform, version, schemas }
    }

    /// What the provider does about each probe, or else what is wrong with the probe.
    pub fn plan(&self, probes: &[&Probe]) -> Vec<Result<Action, String>> {
        let mut root = Root::default();
        for (number, probe) in probes.iter().enumerate() {
            self.add(&mut root, &format!("probe_{number}"), probe, &probe.before);
            if probe.is_in_set {
                self.add(&mut root, &format!("control_{number}"), probe, &probe.after);
            }
        }
        let state = json!({"version": 4, "serial": 1, "lineage": "probes", "resources": root.state});
        self.sandbox.write("root/terraform.tfstate", state.to_string());
        self.sandbox.write("root/main.tf.json", format!("{:#}", json!({"resource": root.code})));

        let plan = self.terraform.plan(&["-refresh=false"]);
        let planned = plan["resource_changes"].as_array().unwrap().iter();
        let changes: HashMap<&str, &Value> =
            planned.map(|one| (one["name"].as_str().unwrap(), &one["change"])).collect();
        let mut outcomes = Vec::new();
        for (number, probe) in probes.iter().enumerate() {
            outcomes.push(match changes.get(&*format!("control_{number}")) {
                Some(control) if replaces(control) => Err("it is replaced even with no change".to_owned()),
                _ => outcome(probe, changes[&*format!("probe_{number}")]),
            });
        }
        outcomes
    }

    fn add(&self, root: &mut Root, name: &str, probe: &Probe, saved: &Map<String, Value>) {
        let schema = &self.schemas[probe.type_name];
        let mut attributes = saved.clone();
        schema.block.fill_state(&mut attributes);
        attributes.insert("id".into(), json!(name));
        if schema.block.attributes.contains_key("region") {
            attributes.insert("region".into(), json!(REGION));
        }
        root.state.push(json!({
            "mode": "managed",
            "type": probe.type_name,
            "name": name,
            "provider": format!("provider[\"{ADDRESS}\"]"),
            "instances": [{"schema_version": schema.version, "attributes": attributes}],
        }));
        root.code.entry(probe.type_name).or_default().insert(name.into(), probe.after.clone().into());
    }
}

fn replaces(change: &Value) -> bool {
    change["actions"].as_array().unwrap().contains(&json!("delete"))
}

fn outcome(probe: &Probe, change: &Value) -> Result<Action, String> {
    if replaces(change) {
        let leads_to_probe = |path: &Value| {
            let names = path.as_array().unwrap().iter().filter_map(Value::as_str);
            names.zip(&probe.names).all(|(name, probed)| name == probed)
        };
        let reasons = &change["replace_paths"];
        if !reasons.as_array().into_iter().flatten().any(leads_to_probe) {
            return Err(format!("it is replaced because of {reasons}"));
        }
        Ok(Action::Replace)
    } else if values_at(&change["before"], &probe.names) == values_at(&change["after"], &probe.names) {
        Ok(Action::Ignore)
    } else {
        Ok(Action::InPlace)
    }
}

fn values_at<'a>(value: &'a Value, names: &[String]) -> Vec<&'a Value> {
    match (value, names) {
        (_, []) => vec![value],
        (Value::Array(items), _) => items.iter().flat_map(|item| values_at(item, names)).collect(),
        (_, [name, rest @ ..]) => values_at(&value[name], rest),
    }
}
