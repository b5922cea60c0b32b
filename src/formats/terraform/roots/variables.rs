//! Which of a root's variables the files settle, and to what. A default never does: the command line may override it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::root::Root;
use crate::formats::terraform::code::Setting;
use crate::formats::terraform::hcl::{Body, Value, constant};
use crate::model::{Problem, Problems, Str};

pub const WORKSPACE: &str = "{workspace}";
/// The folder's listing leaves hidden files out.
const HIDDEN_AUTO_FILES: [&str; 2] = [".auto.tfvars", ".auto.tfvars.json"];

#[derive(Default)]
pub struct Variables {
    pub settled: BTreeMap<Str, Setting>,
    pub problems: Problems,
}

impl Root {
    /// `workspace` is empty if it is not known.
    pub fn variables(&self, workspace: &str) -> Variables {
        let mut variables = Variables::default();
        let (automatic, mut others) = self.var_files();
        // A workspace on HCP Terraform has variables of its own, which win over those of these files.
        if self.backend.hcp_workspaces().is_none() {
            variables.settled = self.unit.as_ref().map(|unit| unit.inputs.clone()).unwrap_or_default();
            for path in &automatic {
                variables.set(self.reading.body(path));
            }
        }
        if let Some(unit) = &self.unit {
            for path in unit.var_files.iter().filter(|path| self.reading.is_file(path)) {
                variables.set(self.reading.body(path));
            }
            others.retain(|path| !unit.var_files.contains(path));
            if unit.has_unknown_arguments {
                variables.settled.clear();
            }
        }

        let chosen = self.chosen_var_files(workspace);
        if chosen.is_empty() {
            for path in &others {
                variables.unsettle(self.reading.body(path));
            }
        }
        for file in chosen {
            variables.set(file);
        }
        if !variables.problems.errors.is_empty() || self.may_have_other_var_files(workspace) {
            variables.settled.clear();
        }
        variables.settled.retain(|_, setting| !matches!(setting.value, Value::Unknown(_)));
        variables
    }

    /// Those that Terraform loads by itself, in its order, and those that it loads only when it is told to.
    fn var_files(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let listed_folder = self.tree.folder.join(&self.within);
        let is_automatic = |path: &PathBuf| {
            path.parent() == Some(&listed_folder) && (stem(path) == "terraform" || stem(path).ends_with(".auto"))
        };
        let (mut automatic, others): (Vec<_>, Vec<_>) =
            self.tree.var_files_for(&self.within).into_iter().partition(is_automatic);
        let mut unlisted = Vec::from(HIDDEN_AUTO_FILES.map(|name| listed_folder.join(name)));
        if self.module.folder != self.folder {
            unlisted.push(self.module.folder.join("terraform.tfvars"));
        }
        automatic.extend(unlisted.into_iter().filter(|path| self.reading.is_file(path)));
        automatic.sort_by_key(|path| (stem(path) != "terraform", path.file_name().map(ToOwned::to_owned)));
        (automatic, others)
    }

    fn chosen_var_files(&self, workspace: &str) -> Vec<Result<Arc<Body>, Problem>> {
        let wanted = self.tree.source.roots.var_files.iter().filter(|file| file.workspaces.includes(workspace));
        wanted.filter_map(|file| self.named_var_file(&file.path, workspace)).collect()
    }

    pub fn named_var_file(&self, path: &str, workspace: &str) -> Option<Result<Arc<Body>, Problem>> {
        self.named_file(&self.with_own_path(path).replace(WORKSPACE, workspace))
    }

    /// The config chooses files by workspace, and this one's name is not known.
    fn may_have_other_var_files(&self, workspace: &str) -> bool {
        let files = &self.tree.source.roots.var_files;
        workspace.is_empty() && files.iter().any(|file| file.path.contains(WORKSPACE) || !file.workspaces.includes(""))
    }
}

/// A file's name without `.tfvars` or `.tfvars.json`.
fn stem(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.trim_end_matches(".json").trim_end_matches(".tfvars")
}

impl Variables {
    fn set(&mut self, file: Result<Arc<Body>, Problem>) {
        match file {
            Ok(body) => {
                for argument in &body.arguments {
                    let setting = Setting { value: constant(&argument.expression), at: argument.at.clone() };
                    self.settled.insert(argument.name.clone(), setting);
                }
            }
            Err(problem) => self.problems.errors.push(problem),
        }
    }

    /// For a file that may or may not have been given to Terraform.
    fn unsettle(&mut self, file: Result<Arc<Body>, Problem>) {
        match file {
            Ok(body) => {
                for argument in &body.arguments {
                    self.settled.remove(&argument.name);
                }
            }
            Err(problem) if !self.settled.is_empty() => {
                self.settled.clear();
                let message = format!("{}; it could set any variable, so none is taken from files", problem.message);
                self.problems.warnings.push(Problem { message, ..problem });
            }
            Err(_) => {}
        }
    }
}
