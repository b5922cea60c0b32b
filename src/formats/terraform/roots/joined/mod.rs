//! Each root with the states that are at hand, and what it still has to ask its backend for.

mod outcome;
mod verdict;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::Roots;
use super::backend::Backend;
use super::discovery::{Candidate, Standing};
use super::pairing::{LooseState, Pairing};
use super::variables::WORKSPACE;
use crate::formats::terraform::StateFile;
use crate::formats::{Answers, Found, Options, StateAnswer, StateRequest};
use crate::model::{Problem, Str, some_of};

const NO_CREDENTIALS: &str = "--live loads no credentials";

pub struct Joined<'a> {
    candidates: &'a [Candidate],
    roots: Vec<RootStates<'a>>,
    /// By source.
    found: HashMap<Str, Found>,
}

/// One root, and the states that may be its.
struct RootStates<'a> {
    candidate: &'a Candidate,
    /// What its backend has.
    own: StateAnswer,
    loose: Vec<Paired>,
    /// The command loads credentials, and so could ask its backend.
    is_online: bool,
    /// The command does more than check what is written.
    needs_state: bool,
}

struct Paired {
    state: LooseState,
    /// Known if it lies where the backend would put it.
    workspace: Option<Str>,
    is_plan: bool,
}

impl Roots {
    /// Whether a file that declares this with no code is worth pairing with a root.
    pub fn may_pair(&self, found: &Found) -> bool {
        !self.candidates.is_empty() && found.has::<StateFile>()
    }

    pub fn join(&mut self, loose: Vec<LooseState>) -> Joined<'_> {
        let pairings = self.pair(&loose);
        let local = std::mem::take(&mut self.local_states);
        let mut roots = Vec::new();
        for (candidate, local) in self.candidates.iter().zip(local) {
            let own = if candidate.twin.is_none() { local.answer } else { StateAnswer::default() };
            roots.push(RootStates { candidate, own, loose: Vec::new(), is_online: false, needs_state: true });
        }
        let mut joined = Joined { candidates: &self.candidates, roots, found: HashMap::new() };
        for (state, pairing) in loose.into_iter().zip(pairings) {
            joined.add(state, pairing);
        }
        joined
    }

    fn pair(&mut self, loose: &[LooseState]) -> Vec<Pairing> {
        let key = |state: &LooseState| (state.context.source.name.clone(), state.file.name.clone());
        let pair = |state: &LooseState| match self.pairings.get(&key(state)) {
            Some((version, known)) if *version == state.version => known.clone(),
            _ => state.pairing(&self.candidates),
        };
        let pairings: Vec<Pairing> = loose.par_iter().map(pair).collect();
        let keyed = loose.iter().zip(&pairings);
        self.pairings = keyed.map(|(state, pairing)| (key(state), (state.version.clone(), pairing.clone()))).collect();
        pairings
    }
}

impl Joined<'_> {
    fn add(&mut self, mut state: LooseState, pairing: Pairing) {
        match pairing {
            Pairing::ByBackend { candidate, workspace } => {
                return self.roots[candidate].loose.push(Paired { state, workspace: Some(workspace), is_plan: false });
            }
            Pairing::ByAddresses { candidate, is_plan } => {
                return self.roots[candidate].loose.push(Paired { state, workspace: None, is_plan });
            }
            Pairing::Tie(names) => {
                let message = format!(
                    "is compared without its code, since it fits {} equally well; \
                    put it in its root's folder, or give only that folder",
                    some_of(names, 4)
                );
                state.alone.problems.warnings.push(state.context.problem(0, message));
            }
            Pairing::None => {}
        }
        self.found.entry(state.context.source.name.clone()).or_default().append(state.alone);
    }

    pub fn requests(&self) -> Vec<StateRequest> {
        self.roots.iter().filter_map(RootStates::request).collect()
    }

    fn take(&mut self, answers: Answers) {
        for root in &mut self.roots {
            root.is_online = matches!(answers, Answers::Fetched(_));
            root.needs_state = !matches!(answers, Answers::Unneeded);
        }
        let mut fetched = if let Answers::Fetched(all) = answers { all } else { Vec::new() }.into_iter();
        for root in self.roots.iter_mut().filter(|root| root.request().is_some()) {
            root.own = fetched.next().unwrap_or_else(|| StateAnswer::failed(NO_CREDENTIALS));
        }
    }

    /// What each source declares through its roots and loose states.
    pub fn read(mut self, answers: Answers, options: &Arc<Options>) -> HashMap<Str, Found> {
        self.take(answers);
        for warning in self.unused_files() {
            self.found.entry(warning.source.clone().unwrap_or_default()).or_default().problems.warnings.push(warning);
        }
        let candidates = self.candidates;
        let outcomes: Vec<_> = self.roots.into_par_iter().map(|root| root.read(candidates, options)).collect();
        for (source, found) in outcomes.into_iter().flatten() {
            self.found.entry(source).or_default().append(found);
        }
        // A syntax error in a module is a warning for the module's own folder, and an error for a root that calls it.
        for Found { problems, .. } in self.found.values_mut() {
            let errors: BTreeSet<&Problem> = problems.errors.iter().collect();
            problems.warnings.retain(|warning| !errors.contains(warning));
        }
        self.found
    }

    /// A warning for each file that the config names and no root has, which may be misspelt.
    fn unused_files(&self) -> Vec<Problem> {
        let mut warnings = Vec::new();
        for of_source in self.roots.chunk_by(|a, b| a.candidate.root.source() == b.candidate.root.source()) {
            let first = &of_source[0].candidate.root;
            let settings = &first.tree.source.roots;
            let var_files = settings.var_files.iter().map(|file| ("var_files", &file.path));
            let backend_files = settings.backend_config.iter().filter(|argument| !argument.contains('='));
            for (setting, path) in var_files.chain(backend_files.map(|path| ("backend_config", path))) {
                if !of_source.iter().any(|root| root.has_named_file(path)) {
                    let message = format!(
                        "{setting} names {path}, which no root module of {} has; \
                        give its path from a root's folder or from the config's",
                        first.source()
                    );
                    warnings.push(first.own(Problem::new(message)));
                }
            }
        }
        warnings
    }
}

impl RootStates<'_> {
    /// A state that the user gave stands in for all that the backend has.
    fn request(&self) -> Option<StateRequest> {
        let Candidate { root, standing, twin, .. } = self.candidate;
        let Backend::Remote(backend) = &root.backend else { return None };
        if *standing != Standing::Applied || twin.is_some() || self.has_given_state() || !root.may_have_ours() {
            return None;
        }
        let workspaces = root.tree.source.roots.workspaces.clone();
        Some(StateRequest { backend: backend.clone(), workspaces, known: root.known_versions() })
    }

    fn has_given_state(&self) -> bool {
        self.loose.iter().any(|paired| paired.state.is_given_for(&self.candidate.root))
    }

    fn has_named_file(&self, path: &str) -> bool {
        let of_own = self.own.states.iter().map(|state| state.workspace.as_str());
        let of_loose = self.loose.iter().filter_map(|paired| paired.workspace.as_deref());
        let mut workspaces = of_own.chain(of_loose).chain([""]);
        // Without its backend's answer, its workspaces are not known.
        let may_have_it = self.own.failure.is_some() && path.contains(WORKSPACE);
        may_have_it || workspaces.any(|workspace| self.candidate.root.named_var_file(path, workspace).is_some())
    }
}
