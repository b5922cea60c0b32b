//! Reads all of one root's states, and decides which count where two tell of the same resources.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::super::backend::Backend;
use super::super::discovery::Candidate;
use super::super::states::{ReadState, Wanted};
use super::{Paired, RootStates};
use crate::formats::{Context, DEFAULT_WORKSPACE, Found, Options, WorkspaceState};
use crate::model::{Problem, Str};

/// What becomes of a state or plan that is paired with the root.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    WithCode,
    /// Its addresses fit only by chance, since the root's own states have other resources.
    Alone,
    /// It is an older copy of what the backend has, or a plan that was left lying.
    PassedOver,
    /// Its workspace is not among those that the config asks for.
    Unwanted,
}

/// One of the backend's states.
struct Own {
    name: Arc<str>,
    is_default: bool,
    state: Result<ReadState, Problem>,
}

fn ids(found: &Found) -> impl Iterator<Item = &Str> {
    found.declarations.iter().filter_map(|declaration| declaration.identity.id())
}

impl Own {
    fn shares_resources_with(&self, paired: &Paired) -> bool {
        let of_loose: HashSet<&Str> = ids(&paired.state.alone).collect();
        self.state.as_ref().is_ok_and(|state| ids(&state.found).any(|id| of_loose.contains(id)))
    }
}

impl RootStates<'_> {
    /// What it adds to each source: its own, and those of the states that were given for it.
    pub(super) fn read(self, all: &[Candidate], options: &Arc<Options>) -> Vec<(Str, Found)> {
        let root = &self.candidate.root;
        let mut own: Vec<Own> = self.own.states.par_iter().map(|state| self.read_own(state, all, options)).collect();
        // Whoever uses workspaces leaves the default one empty, and does not mean to fill it.
        let is_unused = |own: &Own| own.is_default && own.state.as_ref().is_ok_and(|state| state.is_empty);
        let has_unused_default = own.len() > 1 && own.iter().any(is_unused);
        if has_unused_default {
            own.retain(|own| !is_unused(own));
        }
        let uses = Vec::from_iter(self.loose.iter().map(|paired| self.use_of(paired, &own, options)));
        let with_code = uses.iter().filter(|how| **how == Use::WithCode).count();
        let given = Vec::from_iter(self.loose.iter().filter(|paired| paired.state.is_given_for(root)));
        own.retain(|own| !given.iter().any(|paired| own.shares_resources_with(paired)));

        let mut outcome = Vec::with_capacity(self.loose.len() + 1);
        let is_one_of_several = own.len() + with_code > 1;
        for (paired, how) in self.loose.iter().zip(uses) {
            let found = self.read_loose(paired, how, is_one_of_several, all);
            outcome.push((paired.state.context.source.name.clone(), found));
        }
        let loose_names = self.loose.iter().map(|paired| &*paired.state.file.name);
        let own_names = self.own.states.iter().filter_map(|state| Some(&*state.file.as_ref().ok()?.name));
        if self.own.failure.is_none() {
            root.forget_states_except(&own_names.chain(loose_names).collect());
        }

        let mut found = self.verdict(own.len(), with_code);
        if has_unused_default {
            found.problems.not_compared.push(self.not_compared("its default workspace is empty, and it has others"));
        }
        found.has_ours |= outcome.iter().any(|(_, of_loose)| of_loose.has_ours);
        for Own { name, state, .. } in own {
            add(&mut found, state, root.source(), name);
        }
        outcome.push((root.source().clone(), found));
        outcome
    }

    fn read_own(&self, state: &WorkspaceState, all: &[Candidate], options: &Arc<Options>) -> Own {
        let root = &self.candidate.root;
        let is_default = state.workspace == DEFAULT_WORKSPACE;
        let file = match &state.file {
            Ok(file) => file,
            Err(problem) => {
                return Own { name: problem.file.clone().unwrap_or_default(), is_default, state: Err(problem.clone()) };
            }
        };
        let wanted = Wanted {
            file,
            version: file.version.as_deref(),
            workspace: state.workspace.clone(),
            owner: self.candidate.owner(&state.workspace, all),
            context: Context { source: root.tree.source.clone(), file: file.name.clone(), options: options.clone() },
        };
        Own { name: file.name.clone(), is_default, state: root.read_state(&wanted) }
    }

    fn use_of(&self, paired: &Paired, own: &[Own], options: &Options) -> Use {
        let root = &self.candidate.root;
        if paired.workspace.as_ref().is_some_and(|name| !root.tree.source.roots.workspaces.includes(name)) {
            return Use::Unwanted;
        }
        if paired.state.is_given_for(root) || (own.is_empty() && !self.has_lost_backend()) {
            return Use::WithCode;
        }
        if own.is_empty() {
            return Use::PassedOver;
        }
        let is_a_copy = own.iter().any(|own| own.shares_resources_with(paired));
        let is_inside = paired.state.is_inside(root);
        let is_left_behind =
            paired.state.file.path.parent() == Some(&root.folder) && !matches!(root.backend, Backend::Local(_));
        if paired.is_plan && options.previews {
            if is_a_copy || is_inside { Use::WithCode } else { Use::Alone }
        } else if is_a_copy || is_left_behind || (paired.is_plan && is_inside) {
            Use::PassedOver
        } else if is_inside {
            Use::WithCode
        } else {
            Use::Alone
        }
    }

    /// It answered at an earlier scan, so a file that lies about is no substitute for it.
    fn has_lost_backend(&self) -> bool {
        let is_loose = |name: &Arc<str>| self.loose.iter().any(|paired| paired.state.file.name == *name);
        self.own.failure.is_some() && !self.candidate.root.known_versions().keys().all(is_loose)
    }

    fn read_loose(&self, paired: &Paired, how: Use, is_one_of_several: bool, all: &[Candidate]) -> Found {
        let root = &self.candidate.root;
        let state = &paired.state;
        let mut found = Found::default();
        match how {
            Use::Alone => found = state.alone.clone(),
            Use::Unwanted => {}
            Use::PassedOver => {
                let message = format!("passed over, since the backend of {} has the state that counts", root.name);
                found.problems.warnings.push(state.context.problem(0, message));
            }
            Use::WithCode => {
                let workspace = paired.workspace.clone().unwrap_or_default();
                let mut owner = self.candidate.owner(&workspace, all);
                if workspace.is_empty() && is_one_of_several {
                    owner = self.candidate.owner(&self.telling_name(paired), all);
                }
                let version = Some(state.version.as_str());
                let wanted = Wanted { file: &state.file, version, workspace, owner, context: state.context.clone() };
                add(&mut found, root.read_state(&wanted), &state.context.source.name, state.file.name.clone());
            }
        }
        found
    }

    /// What tells a file from the root's other states: its name up to the first dot, or else its whole path.
    fn telling_name(&self, paired: &Paired) -> String {
        let stem = |paired: &Paired| {
            let name = Path::new(&*paired.state.file.name).file_name().unwrap_or_default().to_string_lossy();
            name.split('.').next().unwrap_or_default().to_owned()
        };
        let name = stem(paired);
        let is_shared = self.loose.iter().filter(|other| stem(other) == name).count() > 1
            || self.own.states.iter().any(|own| own.workspace == name);
        if is_shared { paired.state.file.name.to_string() } else { name }
    }
}

/// A state that cannot be read hides what it declared.
fn add(found: &mut Found, state: Result<ReadState, Problem>, source: &Str, name: Arc<str>) {
    let is_read = state.as_ref().is_ok_and(|state| !state.is_broken);
    match state {
        Ok(state) => found.append(state.found),
        Err(problem) => found.problems.errors.push(Problem { source: Some(source.clone()), ..problem }),
    }
    let files = if is_read { &mut found.read_states } else { &mut found.hidden_files };
    files.push((source.clone(), name));
}
