//! Those of Terragrunt's functions that need only files. Any other, such as `run_cmd` or `get_env`, gives an unknown.

use std::path::{Component, Path, PathBuf};

use super::UNIT_FILE;
use super::config::Evaluation;
use crate::files::without_dots;
use crate::formats::terraform::hcl::Value;
use crate::model::Str;

/// What a file is evaluated for.
pub struct Place<'a> {
    /// The unit's folder, also within a file that it includes.
    pub folder: &'a Path,
    /// The name and folder of each included file. Within such a file, it is the only one.
    pub includes: Vec<(Str, &'a Path)>,
}

impl Place<'_> {
    fn included(&self, name: Option<&str>) -> Option<&Path> {
        match &self.includes[..] {
            [] => Some(self.folder),
            [(_, only)] => Some(only),
            several => several.iter().find(|(own, _)| Some(own.as_str()) == name).map(|(_, folder)| *folder),
        }
    }
}

impl Evaluation<'_> {
    pub fn call(&self, name: &str, arguments: &[Value], place: &Place) -> Option<Value> {
        if let Some(unknown) = arguments.first().filter(|argument| !argument.is_known()) {
            let is_ours = ["find_in_parent_folders", "read_terragrunt_config"].contains(&name);
            return if is_ours { Some(unknown.clone()) } else { None };
        }
        let first = arguments.first().and_then(Value::text);
        let first = first.as_deref();
        let path = match name {
            "find_in_parent_folders" => return Some(self.find_above(first, arguments.get(1), place.folder)),
            "read_terragrunt_config" => return Some(self.read_config(first?, arguments.get(1), place.folder)),
            "get_terragrunt_dir" => place.folder.into(),
            "get_original_terragrunt_dir" => self.unit_folder.into(),
            "get_parent_terragrunt_dir" => place.included(first)?.into(),
            "path_relative_to_include" => relative(place.included(first)?, place.folder),
            "path_relative_from_include" => relative(place.folder, place.included(first)?),
            "get_repo_root" => self.repository.clone(),
            "get_path_from_repo_root" => relative(&self.repository, place.folder),
            "get_path_to_repo_root" => relative(place.folder, &self.repository),
            _ => return None,
        };
        Some(text(&path))
    }

    fn find_above(&self, name: Option<&str>, fallback: Option<&Value>, folder: &Path) -> Value {
        let name = name.unwrap_or(UNIT_FILE);
        let above = folder.ancestors().skip(1).take_while(|above| above.starts_with(&self.repository));
        match above.map(|above| above.join(name)).find(|path| self.reading.resolve(path).is_ok()) {
            Some(path) => text(&path),
            None => fallback.cloned().unwrap_or(Value::unknown(format!("no folder above it has {name}"))),
        }
    }

    fn read_config(&self, name: &str, fallback: Option<&Value>, folder: &Path) -> Value {
        let path = without_dots(&folder.join(name));
        match fallback {
            Some(fallback) if !self.reading.is_file(&path) => fallback.clone(),
            _ => self.other_config(&path),
        }
    }
}

fn text(path: &Path) -> Value {
    path.to_string_lossy().into_owned().into()
}

/// The way from one folder to another.
fn relative(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path = PathBuf::from_iter(up.chain(to.components().skip(shared)));
    if path.as_os_str().is_empty() { ".".into() } else { path }
}
