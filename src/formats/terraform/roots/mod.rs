//! Finds the root modules of the sources' folders, and reads each one's states with its code.
//!
//! A load takes three steps, since nothing here may reach the network. [`Roots::find`] reads the code,
//! [`Roots::join`] gives each root the states that are at hand, and [`Joined::read`] takes those that were fetched.

mod backend;
mod backend_settings;
mod constants;
mod discovery;
mod joined;
mod local;
mod pairing;
mod rescue;
mod root;
mod states;
mod terragrunt;
mod tree;
mod variables;
mod written;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::exclude::Exclusion;
use crate::files::File;
use crate::formats::{FileKey, Listing};
use crate::model::Str;
use discovery::Candidate;
pub use joined::Joined;
use local::LocalStates;
pub use pairing::LooseState;
use pairing::Pairing;
use root::Root;
use tree::Tree;
pub use tree::is_configuration;

/// What is known of the sources' code. It is kept from one load to the next.
#[derive(Default)]
pub struct Roots {
    /// By source.
    trees: HashMap<Str, Arc<Tree>>,
    /// Every folder with code, by its real path.
    folders: HashMap<PathBuf, Arc<Root>>,
    candidates: Vec<Candidate>,
    /// One for each candidate.
    local_states: Vec<LocalStates>,
    /// The source whose root keeps a state at this real path.
    local_paths: HashMap<PathBuf, Str>,
    /// Which root each loose state is of, with the version of the state that showed it.
    pairings: HashMap<FileKey, (String, Pairing)>,
}

/// A source that is a folder on disk.
pub struct Folder<'a> {
    pub listing: &'a Listing,
    pub path: &'a Path,
    pub exclusions: &'a [Exclusion],
}

impl Roots {
    /// Reads again only the code that has changed, and returns whether any has.
    pub fn find(&mut self, sources: &[Folder]) -> bool {
        let mut previous_trees = std::mem::take(&mut self.trees);
        let mut wanted: Vec<(Arc<Tree>, PathBuf)> = Vec::new();
        for source in sources {
            let name = &source.listing.source.name;
            if let Some(tree) = Tree::of(source, previous_trees.remove(name)) {
                wanted.extend(tree.code_folders.iter().map(|within| (tree.clone(), within.clone())));
                self.trees.insert(name.clone(), tree);
            }
        }
        let previous = std::mem::take(&mut self.folders);
        let mut all: Vec<Arc<Root>> =
            wanted.into_par_iter().map(|(tree, within)| Root::load_unless_known(tree, within, &previous)).collect();
        // A folder that two sources or a link lead to is the first one's.
        all.retain(|root| Arc::ptr_eq(self.folders.entry(root.folder.clone()).or_insert(root.clone()), root));

        let is_kept = |root: &Arc<Root>| previous.get(&root.folder).is_some_and(|old| Arc::ptr_eq(old, root));
        let has_changed = all.len() != previous.len() || !all.iter().all(is_kept);
        if has_changed {
            self.pairings.clear();
        }
        self.candidates = discovery::candidates(&all);
        self.local_states = self.candidates.par_iter().map(|candidate| LocalStates::of(&candidate.root)).collect();
        self.local_paths.clear();
        for (candidate, local) in self.candidates.iter().zip(&self.local_states) {
            for path in &local.paths {
                self.local_paths.insert(path.clone(), candidate.root.tree.source.name.clone());
            }
        }
        has_changed
    }

    /// The source that reads this file as a root's code or state. Nothing else need read it.
    pub fn reader_of<'a>(&'a self, file: &File, source: &'a Str) -> Option<&'a Str> {
        if file.bytes.is_some() {
            return None;
        }
        if !file.named && is_configuration(&file.path) {
            return Some(source);
        }
        if self.local_paths.is_empty() {
            return None;
        }
        self.local_paths.get(&file.path.canonicalize().ok()?)
    }
}
