//! Tells the root modules from the other folders of code, and gives each a name.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::backend::Backend;
use super::root::Root;
use crate::formats::DEFAULT_WORKSPACE;
use crate::model::Str;

/// What lies under these is mostly there to be called or copied.
const REUSABLE_FOLDERS: [&str; 7] = ["example", "examples", "fixtures", "module", "modules", "testdata", "tests"];
/// These say nothing of which root lies under them.
const NAMELESS_FOLDERS: [&str; 5] = ["opentofu", "terraform", "terragrunt", "tf", "tofu"];
const SIGNS_OF_USE: [&str; 2] = [".terraform.lock.hcl", "terraform.tfvars"];

/// A folder that is a root module, or will prove to be one if it has a state.
pub struct Candidate {
    pub root: Arc<Root>,
    pub standing: Standing,
    /// What reports call it.
    pub name: Str,
    /// Another root whose backend names the same state.
    pub twin: Option<Arc<str>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// It is written to be applied, so it must have a state.
    Applied,
    /// Nothing shows whether it is applied.
    Unclear,
    /// Its place says that it is an example, or a module for others.
    Reusable,
    /// Other code calls it, or links to its files.
    Called,
}

pub fn candidates(folders: &[Arc<Root>]) -> Vec<Candidate> {
    let mut called: HashSet<&Path> = HashSet::new();
    let mut included: HashSet<&Path> = HashSet::new();
    for root in folders {
        let modules = root.code.modules().map(|(_, module)| module.folder.as_path());
        let linked = root.linked_folders.iter().map(|folder| folder.as_path());
        called.extend(modules.chain(linked).filter(|folder| *folder != root.folder));
        included.extend(root.unit.iter().flat_map(|unit| &unit.included_folders).map(|folder| folder.as_path()));
    }
    let has_units = folders.iter().any(|root| root.unit.is_some());

    let mut all = Vec::new();
    for root in folders {
        // A terragrunt.hcl that others include is no unit, unless code lies beside it.
        let is_only_included = root.unit.is_some()
            && included.contains(root.folder.as_path())
            && !root.reading.module(&root.folder).has_files;
        let has_nothing_to_run = !root.module.has_files && root.has_code() && root.errors().is_empty();
        if is_only_included || has_nothing_to_run {
            continue;
        }
        let standing = standing(root, called.contains(root.folder.as_path()), has_units);
        all.push(Candidate { root: root.clone(), standing, name: short_name(root), twin: None });
    }
    lengthen_shared_names(&mut all);
    mark_twins(&mut all);
    all
}

fn standing(root: &Root, is_called: bool, has_units: bool) -> Standing {
    let is_reusable = root.within.iter().any(|name| REUSABLE_FOLDERS.iter().any(|reusable| name == *reusable));
    // Modules for Terragrunt have an empty backend, which each unit fills in.
    let awaits_backend = matches!(root.backend, Backend::Incomplete(_)) && (is_called || (is_reusable && has_units));
    if root.unit.is_some() || (root.backend_at.is_some() && !awaits_backend) {
        return Standing::Applied;
    }
    let has_provider = root.blocks_of("provider").next().is_some();
    if is_called {
        Standing::Called
    } else if is_reusable {
        Standing::Reusable
    } else if has_provider || SIGNS_OF_USE.iter().any(|name| root.folder.join(name).exists()) {
        Standing::Applied
    } else {
        Standing::Unclear
    }
}

fn short_name(root: &Root) -> Str {
    let names = root.within.iter().map(|name| name.to_string_lossy());
    let telling = Vec::from_iter(names.filter(|name| !NAMELESS_FOLDERS.contains(&&**name)));
    if telling.is_empty() { root.source().clone() } else { telling.join("/").into() }
}

fn lengthen_shared_names(all: &mut [Candidate]) {
    let mut counts: HashMap<Str, usize> = HashMap::new();
    for candidate in all.iter() {
        *counts.entry(candidate.name.clone()).or_default() += 1;
    }
    for Candidate { root, name, .. } in all {
        if counts[&*name] > 1 && !root.within.as_os_str().is_empty() {
            *name = format!("{}/{}", root.source(), root.within.display()).into();
        }
    }
}

/// At most one of two roots can be right about a state, and nothing says which.
fn mark_twins(all: &mut [Candidate]) {
    let mut by_state: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, candidate) in all.iter().enumerate() {
        if let Some(identity) = candidate.root.backend.identity()
            && candidate.standing == Standing::Applied
            && candidate.root.may_have_ours()
        {
            by_state.entry(identity).or_default().push(index);
        }
    }
    for twins in by_state.values().filter(|twins| twins.len() > 1) {
        for index in twins {
            let other = if *index == twins[0] { twins[1] } else { twins[0] };
            all[*index].twin = Some(all[other].root.name.clone());
        }
    }
}

impl Candidate {
    /// The owner of what one of its workspaces declares. `all` tells whether a root's folder has taken that name.
    pub fn owner(&self, workspace: &str, all: &[Self]) -> Str {
        if workspace.is_empty() || workspace == DEFAULT_WORKSPACE || self.root.backend.names_its_workspace() {
            return self.name.clone();
        }
        let owner = format!("{}/{workspace}", self.name);
        if all.iter().any(|other| other.name == owner) {
            return format!("{} ({workspace})", self.name).into();
        }
        owner.into()
    }
}
