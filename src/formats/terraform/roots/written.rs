//! The blocks of all the code that has been found, for a specification to be held against.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::Roots;
use crate::formats::terraform::written;
use crate::formats::{Context, Options, Written};
use crate::model::Str;

const UNIT_NOT_ON_DISK: &str = "its code is not on disk, so it is not held against the specification; \
    to fetch it, run: terragrunt init -backend=false";

impl Roots {
    pub fn written(&self, options: &Arc<Options>) -> Written {
        let owners: HashMap<&Path, &Str> =
            self.candidates.iter().map(|candidate| (candidate.root.folder.as_path(), &candidate.name)).collect();
        let mut folders = Vec::from_iter(self.folders.values());
        folders.sort_by_key(|root| &root.name);

        let mut roots = Vec::new();
        let mut without_code = Vec::new();
        for root in folders {
            let context =
                Context { source: root.tree.source.clone(), file: root.name.clone(), options: options.clone() };
            let owner = owners.get(root.folder.as_path()).copied();
            if owner.is_some() && !root.has_code() {
                without_code.push(context.not_rendered(root.name.to_string(), UNIT_NOT_ON_DISK.into()));
            }
            let owner = owner.unwrap_or(root.source()).clone();
            roots.push(written::Root { code: &root.code, name: root.name.clone(), owner, context });
        }
        let mut written = written::read(&roots);
        written.sources = self.trees.keys().cloned().collect();
        written.problems.errors.extend(self.folders.values().flat_map(|root| root.errors()));
        written.problems.not_compared.extend(without_code);
        written.problems.sort();
        written
    }
}
