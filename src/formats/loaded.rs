//! What the sources declare, and where they could not be read.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::{Options, stacks};
use crate::model::{Declaration, Declared, NodeClaims, Problem, Problems, Proposal, Str};

pub struct Loaded {
    pub declarations: Vec<Arc<Declaration>>,
    /// These need their stacks to become declarations.
    pub templates: Vec<stacks::Template>,
    /// What the templates declare as far as it can be worked out with no stack.
    pub undeployed: Vec<Arc<Declaration>>,
    /// The stacks that were named with a template.
    pub named_stacks: BTreeSet<Str>,
    /// What the plans change, if a preview asks.
    pub proposal: Proposal,
    /// What Karpenter says of its nodes, in the clusters among the sources.
    pub node_claims: Arc<NodeClaims>,
    pub problems: Problems,
    /// By source name.
    pub blind_spots: BTreeMap<Str, BlindSpots>,
    /// Files that were taken to be someone else's, each with the error that it is if it once declared something.
    pub unrecognised: Vec<Problem>,
    /// Something that was not rendered makes instances, and nothing says which.
    pub(super) has_unrendered_instances: bool,
    pub(super) options: Arc<Options>,
}

/// Where a source may declare more than could be read.
#[derive(Default)]
pub struct BlindSpots {
    /// The source has errors.
    pub broken: bool,
    /// The source gave no file at all, as a bucket that cannot be listed or a folder that is being replaced.
    pub empty: bool,
    /// Files and folders that have errors.
    pub files: BTreeSet<Arc<str>>,
    /// The folders of the root modules that may have more states than were read.
    pub(super) roots: BTreeSet<Arc<str>>,
    /// The states that were read with their root's code.
    pub(super) read_states: HashSet<Arc<str>>,
    /// The files that the source has now.
    pub(super) listed: HashSet<Arc<str>>,
}

impl BlindSpots {
    /// Whether what was declared here cannot be known just now.
    pub fn hides(&self, at: &Declared) -> bool {
        let file = at.read_from();
        let is_of_a_hidden_root = at.root.as_ref().is_some_and(|root| self.roots.contains(root));
        self.hides_file(file) || (is_of_a_hidden_root && !self.read_states.contains(file))
    }

    fn hides_file(&self, file: &str) -> bool {
        if self.empty || self.files.contains(file) {
            return true;
        }
        let mut folders = Path::new(file).ancestors().filter_map(Path::to_str);
        !self.files.is_empty() && !self.lists(file) && folders.any(|folder| self.files.contains(folder))
    }

    pub fn lists(&self, file: &str) -> bool {
        self.listed.contains(file)
    }
}

impl Loaded {
    /// Every declaration, as far as it can be worked out with no cloud.
    pub fn offline(&self) -> Vec<Arc<Declaration>> {
        let is_shown = |one: &&Arc<Declaration>| {
            one.policy.owns_only.is_none() || one.at.format.definition().shows_owners_offline()
        };
        self.declarations.iter().filter(is_shown).chain(&self.undeployed).cloned().collect()
    }

    /// Whether more may be declared than could be read.
    pub fn is_blind(&self) -> bool {
        self.blind_spots.values().any(|spots| spots.broken)
    }

    /// Whether an instance that no declaration names may still have one.
    pub fn may_own_more(&self) -> bool {
        self.is_blind() || self.has_unrendered_instances
    }

    /// Fails the error's source, and hides its file.
    pub fn add_error(&mut self, error: Problem) {
        let spots = self.blind_spots.entry(error.source.clone().unwrap_or_default()).or_default();
        spots.broken = true;
        spots.files.extend(error.file.clone());
        self.problems.errors.push(error);
    }
}
