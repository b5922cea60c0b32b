//! One folder of code, read as if it were a root module.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::backend::Backend;
use super::states::ReadState;
use super::terragrunt::Unit;
use super::tree::Tree;
use crate::formats::terraform::code::Code;
use crate::formats::terraform::files::{Module, Reading, is_code_file};
use crate::formats::terraform::hcl::{Block, Body};
use crate::model::{Location, Problem, Str};

pub struct Root {
    pub tree: Arc<Tree>,
    /// Its folder, relative to the source's.
    pub within: PathBuf,
    /// Its folder, with links resolved.
    pub folder: PathBuf,
    /// Its folder as the user would type it.
    pub name: Arc<str>,
    pub reading: Reading,
    config_reading: Reading,
    pub module: Arc<Module>,
    pub code: Code,
    pub unit: Option<Unit>,
    /// The folders that its files of code are links into.
    pub linked_folders: Vec<PathBuf>,
    pub backend: Backend,
    /// Where its backend is written, if it is.
    pub backend_at: Option<Location>,
    pub warnings: Vec<Problem>,
    /// By name, the states that the last load read with this code.
    pub states: Mutex<HashMap<Arc<str>, ReadState>>,
}

impl Root {
    pub fn load_unless_known(tree: Arc<Tree>, within: PathBuf, previous: &HashMap<PathBuf, Arc<Self>>) -> Arc<Self> {
        let folder = tree.folder.join(&within);
        let folder = folder.canonicalize().unwrap_or(folder);
        if let Some(known) = previous.get(&folder)
            && Arc::ptr_eq(&known.tree, &tree)
            && known.reading.is_unchanged()
            && known.config_reading.is_unchanged()
        {
            return known.clone();
        }
        Arc::new(Self::load(tree, within, folder))
    }

    fn load(tree: Arc<Tree>, within: PathBuf, folder: PathBuf) -> Self {
        let reading = tree.checkout.reading();
        let unit = Unit::read(&folder, &tree, &reading);
        let module = match &unit {
            Some(unit) => unit.module.clone(),
            None => reading.module(&folder),
        };
        let mut root = Self {
            name: tree.name(&within),
            config_reading: tree.config_checkout.reading(),
            code: Code::load(module.clone(), &folder.join(".terraform"), &reading),
            backend: Backend::default_in(&folder),
            linked_folders: linked_folders(&folder, &reading),
            backend_at: None,
            warnings: Vec::new(),
            states: Mutex::default(),
            tree,
            within,
            folder,
            reading,
            module,
            unit,
        };
        root.find_backend();
        root
    }

    pub fn source(&self) -> &Str {
        &self.tree.source.name
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.module.blocks.iter().filter(move |block| block.kind == kind)
    }

    /// A Terragrunt unit's code may be somewhere that only `terragrunt` would fetch it from.
    pub fn has_code(&self) -> bool {
        self.unit.as_ref().is_none_or(|unit| unit.has_code)
    }

    pub fn errors(&self) -> Vec<Problem> {
        let mut errors = self.code.errors();
        errors.extend(self.unit.iter().flat_map(|unit| &unit.errors).cloned());
        errors.into_iter().map(|error| self.own(error)).collect()
    }

    /// Whether its state could hold something that we compare.
    pub fn may_have_ours(&self) -> bool {
        let providers = Vec::from_iter(self.blocks_of("provider").filter_map(|block| block.labels.first()));
        let may_use_aws = providers.is_empty() || providers.iter().any(|name| name.starts_with("aws"));
        let has_unseen_code = self.code.has_absent_modules() || !self.has_code();
        self.code.declares_ours() || (has_unseen_code && may_use_aws) || !self.errors().is_empty()
    }

    /// A problem with the root as a whole. It points at the backend, where one is written.
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        self.own(match &self.backend_at {
            Some(at) => Problem::at(&at.file, at.line, message),
            None => Problem::at(&self.name, 0, message),
        })
    }

    pub fn own(&self, problem: Problem) -> Problem {
        Problem { source: Some(self.source().clone()), ..problem }
    }

    /// A file that the config names, from the root's folder or else the config's. `None` if this root has none.
    pub fn named_file(&self, name: &str) -> Option<Result<Arc<Body>, Problem>> {
        let own = self.folder.join(name);
        if Path::new(name).is_relative() && self.reading.is_file(&own) {
            return Some(self.reading.body(&own));
        }
        let shared = self.tree.config_checkout.folder().join(name);
        let reading = [&self.reading, &self.config_reading].into_iter().find(|reading| reading.is_file(&shared))?;
        let real = reading.resolve(&shared).ok()?;
        if self.tree.may_be_for(&self.within, &real) { Some(reading.body(&shared)) } else { None }
    }

    /// Fills in `{root}`.
    pub fn with_own_path(&self, text: &str) -> String {
        let within = self.within.to_string_lossy();
        if within.is_empty() { text.replace("{root}/", "") } else { text.replace("{root}", &within) }
    }
}

fn linked_folders(folder: &Path, reading: &Reading) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
        if is_link && is_code_file(&entry.file_name().to_string_lossy()) {
            folders.extend(reading.resolve(&entry.path()).ok().and_then(|file| file.parent().map(PathBuf::from)));
        }
    }
    folders
}
