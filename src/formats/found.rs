//! What files hold, before the references between them are followed.

use std::any::Any;
use std::sync::Arc;

use super::{FileKey, stacks};
use crate::model::{Declaration, NodeClaim, Problem, Problems, Proposal};

#[derive(Clone, Default)]
pub struct Found {
    pub declarations: Vec<Arc<Declaration>>,
    /// These need their stacks to become declarations.
    pub templates: Vec<stacks::Template>,
    /// What the templates declare, as far as it can be worked out with no stack.
    pub undeployed: Vec<Arc<Declaration>>,
    /// What its plans change, if a preview asks.
    pub proposal: Proposal,
    pub node_claims: Vec<NodeClaim>,
    pub problems: Problems,
    /// Files that were taken to be someone else's, each with the error that it is if it once declared something.
    pub unrecognised: Vec<Problem>,
    /// Files whose declarations cannot be known, because of an error in another file.
    pub hidden_files: Vec<FileKey>,
    /// Root modules that may have more states than were read, each by its source and folder.
    pub hidden_roots: Vec<FileKey>,
    /// The states that were read with their root's code. A backend's are in no source's listing.
    pub read_states: Vec<FileKey>,
    /// There is a resource of a kind that we compare.
    pub has_ours: bool,
    /// Something that was not rendered makes instances, and nothing says which.
    pub has_unrendered_instances: bool,
    /// Each format's own intermediate forms, told apart by their types.
    kept: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Found {
    /// Keeps something until the format sums up the source, or links.
    pub fn keep<T: Any + Send + Sync>(&mut self, item: T) {
        self.kept.push(Arc::new(item));
    }

    pub fn has<T: Any + Send + Sync>(&self) -> bool {
        self.kept.iter().any(|item| item.is::<T>())
    }

    /// Removes and returns all that was kept of one type, in order.
    pub fn take<T: Any + Send + Sync>(&mut self) -> Vec<Arc<T>> {
        self.kept.extract_if(.., |item| item.is::<T>()).filter_map(|item| item.downcast().ok()).collect()
    }

    pub fn append(&mut self, mut other: Self) {
        self.declarations.append(&mut other.declarations);
        self.templates.append(&mut other.templates);
        self.undeployed.append(&mut other.undeployed);
        self.proposal.append(other.proposal);
        self.node_claims.append(&mut other.node_claims);
        self.problems.append(other.problems);
        self.unrecognised.append(&mut other.unrecognised);
        self.hidden_files.append(&mut other.hidden_files);
        self.hidden_roots.append(&mut other.hidden_roots);
        self.read_states.append(&mut other.read_states);
        self.has_ours |= other.has_ours;
        self.has_unrendered_instances |= other.has_unrendered_instances;
        self.kept.append(&mut other.kept);
    }
}
