//! Declared state, from files into the model. Each format is a folder that implements [`Definition`], and each kind
//! says through [`Declarable`] what it is called there. Nothing here calls a cloud or a database.

mod backend;
pub mod cloudformation;
mod context;
pub mod crossplane;
mod definition;
pub mod edits;
mod file;
mod found;
mod kind;
mod list;
mod load;
mod loaded;
pub mod manager;
pub mod ros;
mod signs;
pub mod stacks;
mod template;
pub mod terraform;
mod written;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::files::File;
use crate::model::{Digester, Place, Problem, Str};
pub use backend::*;
use context::Context;
pub use definition::{ClusterResource, Definition, Medium};
use file::Parsed;
pub use file::extensions;
use found::Found;
pub use kind::{Declarable, Schema};
pub use list::{DeclaredAs, Format};
pub use load::{Loader, load};
pub use loaded::*;
pub use terraform::roots::Folder;
use terraform::roots::Roots;
pub use written::Written;

#[derive(Clone, Debug, Default)]
pub struct SourceInfo {
    pub name: Str,
    /// The account and region of declarations that do not say.
    pub place: Place,
    /// The stack that its template is for.
    pub stack: Option<Str>,
    pub roots: RootSettings,
}

/// A source and the files that it has now.
pub struct Listing {
    pub source: Arc<SourceInfo>,
    /// As the user gave it.
    pub path: Arc<str>,
    pub files: Vec<Result<File, Problem>>,
}

pub struct Options {
    pub digester: Digester,
    /// The account of each Crossplane `providerConfigRef`.
    pub provider_configs: BTreeMap<Str, Str>,
    /// Keep each declaration's properties, to hold against a specification.
    pub keep_bodies: bool,
    /// Also read what each plan changes.
    pub previews: bool,
}

/// A source's name, and a file's.
pub type FileKey = (Str, Arc<str>);

#[derive(Default)]
pub struct Cache {
    /// What each file held at the last load, so that one that has not changed is not parsed again.
    files: HashMap<FileKey, Parsed>,
    roots: Roots,
    /// Files that are not recognised, and are known not to have declared anything before.
    pub never_declared: HashSet<FileKey>,
}

impl Cache {
    /// Reads the code in the sources that are folders. It comes before any other source is fetched, since a state has
    /// to be sent again once the code that it may belong to has changed.
    pub fn find_roots(&mut self, folders: &[Folder]) {
        if self.roots.find(folders) {
            self.files.retain(|_, parsed| !parsed.found.has::<terraform::StateFile>());
        }
    }

    /// The code that [`Self::find_roots`] last read.
    pub fn written(&self, options: &Arc<Options>) -> Written {
        self.roots.written(options)
    }

    /// The version of each of a source's files that is known.
    pub fn versions(&self, source: &str) -> HashMap<Arc<str>, String> {
        let of_source = self.files.iter().filter(|((name, _), _)| name == source);
        of_source.map(|((_, file), parsed)| (file.clone(), parsed.version.clone())).collect()
    }
}

/// What to list in a cluster that is given as a source.
pub fn cluster_resources() -> Vec<ClusterResource> {
    Format::ALL.iter().flat_map(|format| format.definition().cluster_resources()).collect()
}
