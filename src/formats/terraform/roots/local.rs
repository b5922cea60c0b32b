//! The states that a root keeps on disk.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::backend::{Backend, LocalBackend};
use super::root::Root;
use crate::files::File;
use crate::formats::terraform::files::Reading;
use crate::formats::{DEFAULT_WORKSPACE, StateAnswer, WorkspaceState};

#[derive(Default)]
pub struct LocalStates {
    pub answer: StateAnswer,
    /// The real path of each file that is accounted for, also of one that is not to be read.
    pub paths: Vec<PathBuf>,
}

impl LocalStates {
    pub fn of(root: &Root) -> Self {
        let mut local = Self::default();
        // It is not the root's own, since a new state is no reason to read the code again.
        let reading = root.tree.checkout.reading();
        match &root.backend {
            Backend::Local(backend) => local.add_all(backend, root, &reading),
            // Moving to another backend leaves an empty file behind.
            _ => {
                let left_behind = reading.resolve(&root.folder.join("terraform.tfstate")).ok();
                local.paths.extend(left_behind.filter(|path| path.metadata().is_ok_and(|file| file.len() == 0)));
            }
        }
        local
    }

    fn add_all(&mut self, backend: &LocalBackend, root: &Root, reading: &Reading) {
        self.add(DEFAULT_WORKSPACE, &backend.path, root, reading);
        match reading.entries(&backend.workspace_dir) {
            Ok(workspaces) => {
                for workspace in &workspaces {
                    self.add(workspace, &backend.path_of(workspace), root, reading);
                }
            }
            Err(error) => self.note(&error, &backend.workspace_dir, reading),
        }
    }

    fn add(&mut self, workspace: &str, path: &Path, root: &Root, reading: &Reading) {
        let real = match reading.resolve(path) {
            Ok(real) => real,
            Err(error) => return self.note(&error, path, reading),
        };
        self.paths.push(real.clone());
        if real.is_file() && root.tree.source.roots.workspaces.includes(workspace) && !root.tree.excludes(path) {
            let name = match path.strip_prefix(&root.folder) {
                Ok(within) => root.tree.name(&root.within.join(within)),
                Err(_) => reading.name(path),
            };
            let file =
                File { name, path: real, named: true, generated: false, version: None, written_at: None, bytes: None };
            self.answer.states.push(WorkspaceState { workspace: workspace.into(), file: Ok(file) });
        }
    }

    fn note(&mut self, error: &std::io::Error, path: &Path, reading: &Reading) {
        if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
            let name = reading.name(path);
            self.answer.failure = Some(format!("{name}: {error}"));
        }
    }
}
