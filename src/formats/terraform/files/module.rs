//! A module: which of a folder's files are its code, and their blocks taken together.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::OnceLock;

use super::super::hcl::{Block, Body};
use super::names::Names;
use super::overrides;
use crate::model::{Location, Problem};

/// Each of Terraform's endings, and OpenTofu's that hides it.
const ENDINGS: [(&str, &str); 2] = [(".tf", ".tofu"), (".tf.json", ".tofu.json")];
/// A module can have only one block of these kinds with the same labels.
const NAMED_KINDS: [&str; 5] = ["resource", "data", "module", "variable", "output"];

#[derive(Debug, Default)]
pub struct Module {
    /// With symlinks resolved.
    pub folder: PathBuf,
    /// Those of all its files, with overrides merged. A file that has an error gives none.
    pub blocks: Vec<Block>,
    pub errors: Vec<Problem>,
    pub has_files: bool,
    /// Made when a block is first looked up, once for all the roots that call the module.
    pub names: OnceLock<Names>,
}

impl Module {
    /// The files are in the order of their names.
    pub(super) fn of_files(folder: PathBuf, files: impl Iterator<Item = (Result<Body, Problem>, String)>) -> Self {
        let mut module = Self { folder, ..Self::default() };
        let mut overriding = Vec::new();
        for (body, name) in files {
            module.has_files = true;
            match body {
                Ok(body) if is_override(&name) => overriding.extend(body.blocks),
                Ok(body) => module.blocks.extend(body.blocks),
                Err(problem) => module.errors.push(problem),
            }
        }
        let is_whole = module.errors.is_empty();
        module.errors.extend(repeated_names(&module.blocks));
        let without_base = overrides::apply(overriding, &mut module.blocks);
        if is_whole {
            module.errors.extend(without_base);
        }
        module.blocks.shrink_to_fit();
        module
    }
}

/// Whether Terraform or OpenTofu reads a file of this name as part of a module.
pub fn is_code_file(name: &str) -> bool {
    !name.starts_with('.') && stem(name).is_some()
}

/// The names that are code, less those that an OpenTofu file hides.
pub(super) fn code_files(mut names: Vec<String>) -> Vec<String> {
    names.retain(|name| is_code_file(name));
    let mut hidden = HashSet::new();
    for (terraforms, opentofus) in ENDINGS {
        let stems = names.iter().filter_map(|name| name.strip_suffix(opentofus));
        hidden.extend(stems.map(|stem| format!("{stem}{terraforms}")));
    }
    names.retain(|name| !hidden.contains(name));
    names
}

fn stem(name: &str) -> Option<&str> {
    ENDINGS.iter().find_map(|(terraforms, opentofus)| name.strip_suffix(terraforms).or(name.strip_suffix(opentofus)))
}

fn is_override(name: &str) -> bool {
    stem(name).is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
}

/// Terraform refuses these, and we could not tell which one is meant.
fn repeated_names(blocks: &[Block]) -> Vec<Problem> {
    let mut first_places: HashMap<String, &Location> = HashMap::new();
    let mut problems = Vec::new();
    let mut note = |name: String, at| match first_places.get(&name) {
        Some(first) => problems.push(problem(at, format!("{name:.200} is also declared at {first}; keep one"))),
        None => {
            first_places.insert(name, at);
        }
    };
    for block in blocks {
        if NAMED_KINDS.contains(&block.kind.as_str()) {
            note(format!("{} {}", block.kind, block.labels.join(".")), &block.at);
        } else if block.kind == "locals" {
            block.body.arguments.iter().for_each(|local| note(format!("local {}", local.name), &local.at));
        }
    }
    problems
}

pub(super) fn problem(at: &Location, message: String) -> Problem {
    Problem::at(&at.file, at.line, message)
}
