//! A Terragrunt unit, as far as files alone tell: its code, its backend and its inputs. Nothing is run.

mod config;
mod functions;
mod generate;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::backend_settings::BackendSettings;
use super::tree::Tree;
use crate::files::without_dots;
use crate::formats::terraform::code::Setting;
use crate::formats::terraform::files::{Module, Reading};
use crate::formats::terraform::hcl::Value;
use crate::model::{Location, Problem, Str};
use config::{Config, Evaluation};

pub const UNIT_FILE: &str = "terragrunt.hcl";

pub struct Unit {
    /// Its source's code, with the unit's own files and the generated ones.
    pub module: Arc<Module>,
    /// Its source is on disk.
    pub has_code: bool,
    /// From `remote_state`. A generated backend is in the module.
    pub backend: Option<BackendSettings>,
    pub inputs: BTreeMap<Str, Setting>,
    /// Those that `extra_arguments` passes, if they exist.
    pub var_files: Vec<PathBuf>,
    /// `extra_arguments` may set variables that we cannot see.
    pub has_unknown_arguments: bool,
    /// The other folders whose files it includes.
    pub included_folders: Vec<PathBuf>,
    pub errors: Vec<Problem>,
}

impl Unit {
    /// `None` if the folder is no unit.
    pub fn read(folder: &Path, tree: &Tree, reading: &Reading) -> Option<Self> {
        if !reading.is_file(&folder.join(UNIT_FILE)) {
            return None;
        }
        let evaluation = Evaluation::new(folder, tree.checkout.root(), reading);
        let config = evaluation.unit();
        let own = reading.module(folder);
        let source = match &config.source {
            Some(source) => local_source(source, folder, reading),
            None if config.unread.is_some() && !own.has_files => None,
            None => Some(own.clone()),
        };
        let mut errors = config.errors.clone();
        let generated = generate::blocks(&config, &mut errors);
        let mut module = combined(source.as_deref(), &own);
        module.blocks.extend(generated.blocks);

        let mut unit = Self {
            module: Arc::new(module),
            has_code: source.is_some(),
            backend: remote_state(&config).or(generated.unknown_backend.or(config.unread.clone()).map(unknown_backend)),
            inputs: config.inputs.settings.clone(),
            var_files: Vec::new(),
            has_unknown_arguments: config.unread.is_some(),
            included_folders: config.included_folders.clone(),
            errors,
        };
        for arguments in config.extra_arguments.values() {
            unit.add_arguments(arguments, folder);
        }
        Some(unit)
    }

    fn add_arguments(&mut self, block: &BTreeMap<Str, Value>, folder: &Path) {
        for name in ["arguments", "required_var_files", "optional_var_files"] {
            let Some(list) = block.get(name) else { continue };
            self.has_unknown_arguments |= !list.is_known();
            for text in list.items().unwrap_or_default().iter().filter_map(Value::text) {
                let file = if name == "arguments" { text.strip_prefix("-var-file=") } else { Some(text.as_str()) };
                match file {
                    Some(file) => self.var_files.push(without_dots(&folder.join(file))),
                    None => self.has_unknown_arguments |= text.starts_with("-var"),
                }
            }
        }
        let sets_variables = |variables: &Value| match variables.entries() {
            Some(entries) => entries.keys().any(|name| name.starts_with("TF_VAR_") || name.starts_with("TF_CLI_ARGS")),
            None => !variables.is_null(),
        };
        self.has_unknown_arguments |= block.get("env_vars").is_some_and(sets_variables);
    }
}

/// `None` unless the source is a folder of this repository that has code.
fn local_source(source: &Value, folder: &Path, reading: &Reading) -> Option<Arc<Module>> {
    let source = source.text().filter(|source| source.starts_with(['.', '/']))?;
    let path = reading.resolve(&folder.join(source.as_str())).ok()?;
    Some(reading.module(&path)).filter(|module| module.has_files)
}

/// Terragrunt copies the unit's own files to its source's.
fn combined(source: Option<&Module>, own: &Module) -> Module {
    let mut module = Module {
        folder: own.folder.clone(),
        blocks: own.blocks.clone(),
        errors: own.errors.clone(),
        has_files: own.has_files,
        ..Module::default()
    };
    if let Some(source) = source.filter(|source| source.folder != own.folder) {
        module.folder = source.folder.clone();
        module.blocks.splice(0..0, source.blocks.iter().cloned());
        module.errors.extend(source.errors.iter().cloned());
        module.has_files = true;
    }
    module
}

fn remote_state(config: &Config) -> Option<BackendSettings> {
    let Setting { value, at } = config.remote_state.as_ref()?;
    let kind = value.get("backend").and_then(Value::text);
    match (kind, value.get("config").and_then(Value::entries)) {
        (Some(kind), Some(values)) => Some(BackendSettings { kind, values: values.clone(), at: at.clone() }),
        _ => Some(unknown_backend(at.clone())),
    }
}

fn unknown_backend(at: Location) -> BackendSettings {
    BackendSettings { kind: Str::default(), values: BTreeMap::new(), at }
}
