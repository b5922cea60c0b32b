//! What one source's folder holds of Terraform: its folders with code, and its files of variables.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Folder, terragrunt};
use crate::exclude::{Exclusion, is_key_excluded};
use crate::formats::SourceInfo;
use crate::formats::terraform::files::{Checkout, is_code_file};

pub struct Tree {
    pub source: Arc<SourceInfo>,
    pub checkout: Checkout,
    /// For the files that the config names from its own folder, which may lie outside the repository.
    pub config_checkout: Checkout,
    /// The source's folder, with links resolved.
    pub folder: PathBuf,
    /// The same as the user typed it.
    typed: PathBuf,
    exclusions: Vec<Exclusion>,
    /// These and `var_files` are relative to the source's folder.
    pub code_folders: BTreeSet<PathBuf>,
    var_files: Vec<PathBuf>,
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_var_file(path: &Path) -> bool {
    file_name(path).ends_with(".tfvars") || file_name(path).ends_with(".tfvars.json")
}

/// Whether a file is written in Terraform's language or one like it, and so is no state, manifest or template.
pub fn is_configuration(path: &Path) -> bool {
    is_code_file(file_name(path)) || is_var_file(path) || file_name(path).ends_with(".hcl")
}

impl Tree {
    /// `None` if it has no code. It is the `previous` one while it lists the same files.
    pub fn of(source: &Folder, previous: Option<Arc<Self>>) -> Option<Arc<Self>> {
        let mut code_folders = BTreeSet::new();
        let mut var_files = Vec::new();
        // A file's name is its path within the folder, after the folder as it was typed.
        let typed = source.path.strip_prefix(".").unwrap_or(source.path);
        for file in source.listing.files.iter().flatten() {
            let Ok(within) = Path::new(&*file.name).strip_prefix(typed) else { continue };
            if is_code_file(file_name(within)) || file_name(within) == terragrunt::UNIT_FILE {
                code_folders.extend(within.parent().map(PathBuf::from));
            } else if is_var_file(within) {
                var_files.push(within.into());
            }
        }
        if code_folders.is_empty() {
            return None;
        }

        let config_folder = Path::new(".").join(&source.listing.source.roots.config_folder);
        let (checkout, config_checkout) = match &previous {
            Some(previous) => (previous.checkout.clone(), previous.config_checkout.clone()),
            None => (Checkout::new(source.path), Checkout::new(&config_folder)),
        };
        checkout.refresh();
        config_checkout.refresh();
        let folder = checkout.folder();
        if let Some(previous) = previous
            && (&previous.folder, &previous.code_folders, &previous.var_files) == (&folder, &code_folders, &var_files)
        {
            return Some(previous);
        }
        Some(Arc::new(Self {
            source: source.listing.source.clone(),
            checkout,
            config_checkout,
            folder,
            typed: typed.into(),
            exclusions: source.exclusions.into(),
            code_folders,
            var_files,
        }))
    }

    /// A path within the source's folder, as the user would type it.
    pub fn name(&self, within: &Path) -> Arc<str> {
        let path = PathBuf::from_iter(self.typed.iter().chain(within));
        if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy().into() }
    }

    pub fn excludes(&self, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(|within| is_key_excluded(&self.exclusions, &self.typed, within))
    }

    /// Whether a file can be meant for this folder of code: it lies in no other.
    pub fn may_be_for(&self, code_folder: &Path, file: &Path) -> bool {
        let Ok(within) = file.strip_prefix(&self.folder) else { return true };
        let nearest = within.ancestors().find(|folder| self.code_folders.contains(*folder));
        nearest.is_none_or(|nearest| nearest == code_folder)
    }

    /// The files of variables that can be meant for this folder of code.
    pub fn var_files_for(&self, code_folder: &Path) -> Vec<PathBuf> {
        let all = self.var_files.iter().map(|within| self.folder.join(within));
        all.filter(|file| self.may_be_for(code_folder, file)).collect()
    }
}
