//! Finds the root of a state or plan that was given beside the code: by its backend, else by its addresses.

use std::sync::Arc;

use super::backend::Backend;
use super::discovery::{Candidate, Standing};
use super::root::Root;
use crate::document;
use crate::files::File;
use crate::formats::terraform::state;
use crate::formats::{Context, DEFAULT_WORKSPACE, Found, RemoteBackend};
use crate::model::Str;

/// A state or plan that no backend led to.
pub struct LooseState {
    pub file: File,
    pub version: String,
    pub context: Context,
    /// What it declares with no code.
    pub alone: Found,
}

#[derive(Clone)]
pub enum Pairing {
    /// It lies where the backend of the candidate with this index keeps this workspace's state.
    ByBackend {
        candidate: usize,
        workspace: Str,
    },
    ByAddresses {
        candidate: usize,
        is_plan: bool,
    },
    /// These roots fit it equally well.
    Tie(Vec<Arc<str>>),
    None,
}

impl LooseState {
    pub fn pairing(&self, candidates: &[Candidate]) -> Pairing {
        for (index, candidate) in candidates.iter().enumerate() {
            if let Some(workspace) = self.workspace_in(&candidate.root).filter(|_| candidate.twin.is_none()) {
                return Pairing::ByBackend { candidate: index, workspace };
            }
        }
        let Ok(bytes) = self.file.read() else { return Pairing::None };
        let text = document::decode(&bytes);
        match &self.best_fits(&state::addresses(&text), candidates)[..] {
            [] => Pairing::None,
            [only] => Pairing::ByAddresses { candidate: *only, is_plan: text.contains("\"planned_values\"") },
            several => Pairing::Tie(several.iter().map(|index| candidates[*index].root.name.clone()).collect()),
        }
    }

    fn workspace_in(&self, root: &Root) -> Option<Str> {
        match &root.backend {
            Backend::Remote(RemoteBackend::S3(s3)) => {
                let key = self.file.name.strip_prefix("s3://")?.strip_prefix(&s3.bucket)?.strip_prefix('/')?;
                s3.workspace_of(key).map(Str::from)
            }
            Backend::Local(local) if local.path == self.file.path => Some(DEFAULT_WORKSPACE.into()),
            _ => None,
        }
    }

    /// The candidates that have most of the addresses. Of several, the one whose folder is nearest above it wins.
    fn best_fits(&self, addresses: &[Str], candidates: &[Candidate]) -> Vec<usize> {
        let mut fits = Vec::new();
        for (index, Candidate { root, standing, .. }) in candidates.iter().enumerate() {
            let is_beside = self.file.path.parent() == Some(&root.folder);
            // A root whose states are in S3 has none under other keys.
            let is_elsewhere = self.file.name.starts_with("s3://")
                && matches!(root.backend, Backend::Remote(RemoteBackend::S3(_)))
                && !self.file.named;
            let may_be_applied = matches!(standing, Standing::Applied | Standing::Unclear) || is_beside;
            if may_be_applied
                && !is_elsewhere
                && let Some(count) = root.fit(addresses)
            {
                let nearness = if self.is_inside(root) { root.folder.as_os_str().len() } else { 0 };
                fits.push((index, (count, nearness)));
            }
        }
        let best = fits.iter().map(|(_, fit)| *fit).max();
        fits.into_iter().filter(|(_, fit)| Some(*fit) == best).map(|(index, _)| index).collect()
    }

    pub fn is_inside(&self, root: &Root) -> bool {
        self.file.path.starts_with(&root.folder)
    }

    /// The user named it or its source, as opposed to its lying about in the root's repository.
    pub fn is_given_for(&self, root: &Root) -> bool {
        self.file.named || self.context.source.name != *root.source()
    }
}

impl Root {
    /// How many of a state's addresses its code has. `None` unless that is most of them.
    pub fn fit(&self, addresses: &[Str]) -> Option<usize> {
        let count = addresses.iter().filter(|address| self.code.resolves(address)).count();
        if count * 2 > addresses.len() { Some(count) } else { None }
    }
}
