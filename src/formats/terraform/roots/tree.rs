//! What one source's folder holds of Terraform: its folders with code, and its files of variables.

use std::collections::{BTreeSet, HashMap};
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
    /// Relative to the source's folder.
    pub code_folders: BTreeSet<PathBuf>,
    /// By the nearest folder of code above them, if there is one.
    var_files: HashMap<Option<PathBuf>, Vec<PathBuf>>,
}

fn nearest_above<'p>(within: &'p Path, code_folders: &BTreeSet<PathBuf>) -> Option<&'p Path> {
    within.ancestors().find(|folder| code_folders.contains(*folder))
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
        let mut all_var_files = Vec::new();
        // A file's name is its path within the folder, after the folder as it was typed.
        let typed = source.path.strip_prefix(".").unwrap_or(source.path);
        for file in source.listing.files.iter().flatten() {
            let Ok(within) = Path::new(&*file.name).strip_prefix(typed) else { continue };
            if is_code_file(file_name(within)) || file_name(within) == terragrunt::UNIT_FILE {
                code_folders.extend(within.parent().map(PathBuf::from));
            } else if is_var_file(within) {
                all_var_files.push(within);
            }
        }
        if code_folders.is_empty() {
            return None;
        }
        let mut var_files: HashMap<_, Vec<PathBuf>> = HashMap::new();
        for within in all_var_files {
            var_files.entry(nearest_above(within, &code_folders).map(PathBuf::from)).or_default().push(within.into());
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
        nearest_above(within, &self.code_folders).is_none_or(|nearest| nearest == code_folder)
    }

    /// The files of variables that can be meant for this folder of code.
    pub fn var_files_for(&self, code_folder: &Path) -> Vec<PathBuf> {
        let lists = [Some(code_folder.into()), None].into_iter().filter_map(|folder| self.var_files.get(&folder));
        lists.flatten().map(|within| self.folder.join(within)).collect()
    }
}
