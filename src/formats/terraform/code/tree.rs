//! A root module and the modules that it calls. Nothing is evaluated here.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::super::Type;
use super::super::address::Address;
use super::super::files::{Module, Reading};
use super::super::hcl::{self, Block};
use super::moves::Moves;
use crate::document::{Str, decode};
use crate::model::{Location, Problem};

const MAX_CALLS: usize = 10_000;
const MAX_DEPTH: usize = 32;

pub struct Code {
    /// The root comes first.
    pub(super) calls: Vec<Called>,
    pub(super) moves: Moves,
    refusals: Vec<Problem>,
}

/// A module, in one place in the tree.
pub struct Called {
    /// The names of the calls that lead to it.
    pub path: Vec<Str>,
    /// The same, as `module.a.module.b`.
    name: String,
    /// As `path.module` gives it.
    pub folder: PathBuf,
    pub module: Arc<Module>,
    /// Where each module that it calls is among the calls. One that is not on disk is not here.
    pub children: HashMap<Str, usize>,
    /// It, or a module that leads to it, has a file that cannot be read.
    pub is_incomplete: bool,
    /// It, or a module below it, has a resource that we read.
    pub leads_to_ours: bool,
}

/// The file in which `terraform init` notes where it put each module.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Installed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Installed {
    key: String,
    source: String,
    version: Option<String>,
    dir: String,
}

impl Code {
    /// `data_folder` is the root's `.terraform`.
    pub fn load(root: Arc<Module>, data_folder: &Path, reading: &Reading) -> Self {
        let mut loader = Loader {
            reading,
            root_folder: root.folder.clone(),
            manifest_path: data_folder.join("modules/modules.json"),
            installed: None,
            calls: Vec::new(),
            refusals: Vec::new(),
        };
        loader.add(Vec::new(), ".".into(), root, false);
        let Loader { mut calls, refusals, .. } = loader;
        calls.shrink_to_fit();
        Self { moves: Moves::of(&calls), calls, refusals }
    }

    /// Each module, with the calls that lead to it, such as `module.a.module.b`.
    pub fn modules(&self) -> impl Iterator<Item = (&str, &Arc<Module>)> {
        self.calls.iter().map(|called| (called.name.as_str(), &called.module))
    }

    pub fn declares_ours(&self) -> bool {
        self.calls[0].leads_to_ours
    }

    pub fn has_absent_modules(&self) -> bool {
        self.calls.iter().any(|called| called.module.named("module").count() > called.children.len())
    }

    pub fn errors(&self) -> Vec<Problem> {
        let mut errors: Vec<Problem> = self.modules().flat_map(|(_, module)| module.errors.clone()).collect();
        errors.extend(self.refusals.iter().cloned());
        errors.sort();
        errors.dedup();
        errors
    }

    /// Whether an address in a state has a block, or lies in a module that is not on disk.
    pub fn resolves(&self, address: &str) -> bool {
        Address::parse(address).is_some_and(|address| self.block_at(&self.moves.apply(address)).is_some())
    }

    /// A resource's block, or the call of the module on the way to it that is not on disk.
    pub(super) fn block_at(&self, address: &Address) -> Option<&Block> {
        let mut called = &self.calls[0];
        for step in &address.steps {
            match called.children.get(&step.block) {
                Some(child) => called = &self.calls[*child],
                None => return called.module.get(&step.block),
            }
        }
        None
    }
}

struct Loader<'a> {
    reading: &'a Reading,
    root_folder: PathBuf,
    manifest_path: PathBuf,
    /// By key. It is read when the first remote module is met.
    installed: Option<HashMap<String, Installed>>,
    calls: Vec<Called>,
    refusals: Vec<Problem>,
}

impl Loader<'_> {
    fn add(&mut self, path: Vec<Str>, folder: PathBuf, module: Arc<Module>, is_caller_incomplete: bool) -> usize {
        let is_incomplete = is_caller_incomplete || !module.errors.is_empty();
        let position = self.calls.len();
        self.calls.push(Called {
            name: path.join("."),
            path: path.clone(),
            folder: folder.clone(),
            module: module.clone(),
            children: HashMap::new(),
            is_incomplete,
            leads_to_ours: module.named("resource").any(|(_, block)| Type::is_of_interest(&block.labels[0])),
        });
        for (name, call) in module.named("module") {
            if self.is_past_a_limit(path.len(), &call.at) {
                break;
            }
            let child_path = [&path[..], std::slice::from_ref(name)].concat();
            let Some(child_folder) = self.folder_of(call, &child_path, &folder) else { continue };
            let child = self.reading.module(&self.root_folder.join(&child_folder));
            if child.has_files || !child.errors.is_empty() {
                let child = self.add(child_path, child_folder, child, is_incomplete);
                self.calls[position].children.insert(name.clone(), child);
                self.calls[position].leads_to_ours |= self.calls[child].leads_to_ours;
            }
        }
        position
    }

    fn is_past_a_limit(&mut self, depth: usize, at: &Location) -> bool {
        if self.refusals.is_empty() && (depth >= MAX_DEPTH || self.calls.len() >= MAX_CALLS) {
            let message = format!(
                "modules are nested more than {MAX_DEPTH} deep, or called more than {MAX_CALLS} times; \
                check that none calls itself"
            );
            self.refusals.push(Problem::at(&at.file, at.line, message));
        }
        !self.refusals.is_empty()
    }

    /// Relative to the root.
    fn folder_of(&mut self, call: &Block, path: &[Str], callers_folder: &Path) -> Option<PathBuf> {
        let source = literal_text(call, "source")?;
        if ["./", "../", ".\\", "..\\"].iter().any(|start| source.starts_with(start)) {
            return Some(cleaned(&callers_folder.join(source.replace('\\', "/"))));
        }
        let names: Vec<&str> = path.iter().map(|name| name.trim_start_matches("module.")).collect();
        let installed = self.installed.get_or_insert_with(|| read_manifest(self.reading, &self.manifest_path));
        let installed = installed.get(&names.join("."))?;
        installed
            .is_what_is_called(&source, literal_text(call, "version"))
            .then(|| installed.dir.replace('\\', "/").into())
    }
}

impl Installed {
    /// False if the call has changed since `terraform init`, which also writes a source out in full.
    fn is_what_is_called(&self, source: &str, version: Option<Str>) -> bool {
        let pinned = version.as_deref().map(|version| version.trim_start_matches(['=', 'v', ' ']).trim());
        let pinned = pinned.filter(|version| version.starts_with(|first: char| first.is_ascii_digit()));
        let is_other_version =
            pinned.is_some_and(|pinned| !self.version.as_deref().unwrap_or_default().starts_with(pinned));
        !is_other_version && words_of_source(&self.source).ends_with(&words_of_source(source))
    }
}

/// `github.com/a/b?ref=v1` and `git::https://github.com/a/b.git?ref=v1` end in the same words.
fn words_of_source(source: &str) -> Vec<&str> {
    let words = source.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !["", "git", "https", "ssh"].contains(word)).collect()
}

fn read_manifest(reading: &Reading, path: &Path) -> HashMap<String, Installed> {
    let Ok(bytes) = reading.file(path) else { return HashMap::new() };
    let manifest: Manifest = serde_json::from_str(&decode(&bytes)).unwrap_or_default();
    manifest.modules.into_iter().map(|installed| (installed.key.clone(), installed)).collect()
}

/// An argument that refers to nothing.
pub(super) fn literal_text(block: &Block, name: &str) -> Option<Str> {
    hcl::constant(&block.body.argument(name)?.expression).text()
}

/// Without `.`, and without each `..` that follows a name.
fn cleaned(path: &Path) -> PathBuf {
    let mut cleaned = PathBuf::new();
    for component in path.components().filter(|component| *component != Component::CurDir) {
        if component == Component::ParentDir && cleaned.file_name().is_some() {
            cleaned.pop();
        } else {
            cleaned.push(component);
        }
    }
    if cleaned.as_os_str().is_empty() { ".".into() } else { cleaned }
}
