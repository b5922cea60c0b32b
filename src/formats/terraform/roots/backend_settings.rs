//! Gathers a backend's settings: from the code, from what `init` left in `.terraform`, and from the config.

use std::collections::BTreeMap;

use super::backend::Backend;
use super::constants::Constants;
use super::root::Root;
use crate::document::{self, Node};
use crate::formats::terraform::hcl::{Block, Budget, Value};
use crate::model::{Location, Problem, Str};

/// The settings that say where a state lies, as opposed to how it is reached.
const PLACES: [&str; 5] = ["address", "bucket", "key", "organization", "path"];

#[derive(Clone)]
pub struct BackendSettings {
    /// Such as `s3`. A `cloud` block's is `cloud`.
    pub kind: Str,
    pub values: BTreeMap<Str, Value>,
    pub at: Location,
}

impl Root {
    pub fn find_backend(&mut self) {
        let has_local_state = self.folder.join("terraform.tfstate").metadata().is_ok_and(|file| file.len() > 0);
        let mut settings = match (self.written_backend(), self.initialised_backend()) {
            (Some(written), Some(initialised)) if written.kind == initialised.kind => self.merged(written, initialised),
            (Some(written), _) => written,
            // The file with the block is often generated, and kept out of Git.
            (None, Some(initialised)) if !has_local_state => initialised,
            (None, _) => return,
        };
        self.backend_at = Some(settings.at.clone());
        let configured = self.apply_backend_config(&mut settings);
        self.backend = configured.and_then(|()| settings.backend(&self.folder)).unwrap_or_else(Backend::Incomplete);
    }

    fn written_backend(&self) -> Option<BackendSettings> {
        if let Some(of_unit) = self.unit.as_ref().and_then(|unit| unit.backend.clone()) {
            return Some(of_unit);
        }
        let is_backend = |block: &&Block| block.kind == "backend" || block.kind == "cloud";
        let rescued = self.rescued_blocks();
        let of_terraform = rescued.iter().chain(self.blocks_of("terraform"));
        let block = of_terraform.flat_map(|block| &block.body.blocks).filter(is_backend).last()?;

        // OpenTofu takes variables and locals here.
        let budget = Budget::new();
        let mut scope = Constants::new(&self.module.blocks, &self.folder, &self.reading, &budget);
        let variables = self.variables("").settled.into_iter();
        scope.named = variables.map(|(name, setting)| (("var".into(), name), setting.value)).collect();
        let kind = block.labels.first().unwrap_or(&block.kind).clone();
        Some(BackendSettings { kind, values: scope.values(&block.body), at: block.at.clone() })
    }

    fn initialised_backend(&self) -> Option<BackendSettings> {
        let path = self.folder.join(".terraform/terraform.tfstate");
        let bytes = self.reading.state(&path).ok()?;
        let file: Node = serde_json::from_str(&document::decode(&bytes)).ok()?;
        let given = file["backend"]["config"].entries().iter().filter(|(_, node)| !node.is_null());
        Some(BackendSettings {
            kind: file["backend"]["type"].word()?.into(),
            values: given.map(|(name, node)| (name.clone(), Value::from_node(node))).collect(),
            at: Location { file: self.reading.name(&path), line: 0 },
        })
    }

    /// What `init` was given wins, as it does in `terraform plan`.
    fn merged(&mut self, mut written: BackendSettings, initialised: BackendSettings) -> BackendSettings {
        for name in PLACES {
            if let (Ok(Some(in_code)), Ok(Some(in_use))) = (written.text(&[name]), initialised.text(&[name]))
                && in_code != in_use
            {
                let message = format!(
                    "the backend's {name} is taken from {}, which has another; if that is stale, run `terraform init`",
                    initialised.at.file
                );
                self.warnings.push(self.own(Problem::at(&written.at.file, written.at.line, message)));
            }
        }
        written.values.extend(initialised.values);
        written
    }

    fn apply_backend_config(&self, settings: &mut BackendSettings) -> Result<(), String> {
        for argument in &self.tree.source.roots.backend_config {
            let argument = self.with_own_path(argument);
            if let Some((name, value)) = argument.split_once('=') {
                settings.values.insert(name.trim().into(), value.trim().into());
            } else if let Some(body) = self.named_file(&argument) {
                let body = body.map_err(|problem| format!("backend_config cannot be read: {problem}"))?;
                let budget = Budget::new();
                settings.values.extend(Constants::new(&[], &self.folder, &self.reading, &budget).values(&body));
            }
        }
        Ok(())
    }
}

impl BackendSettings {
    /// A nested block can be stored as a list of one map.
    pub fn get(&self, path: &[&str]) -> Option<&Value> {
        let mut value = self.values.get(path[0])?;
        for name in &path[1..] {
            value = value.items().and_then(<[Value]>::first).unwrap_or(value);
            if !matches!(value, Value::Unknown(_)) {
                value = value.get(name)?;
            }
        }
        Some(value)
    }

    /// `None` if it is not set, or is empty.
    pub fn text(&self, path: &[&str]) -> Result<Option<String>, String> {
        let Some(value) = self.get(path) else { return Ok(None) };
        if let Some(why) = value.first_unknown() {
            let name = path.join(".");
            return Err(format!("its backend's {name} cannot be worked out: {why}; give it in backend_config"));
        }
        Ok(value.text().filter(|text| !text.is_empty()).map(String::from))
    }
}
