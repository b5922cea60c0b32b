//! Says what it means that a root's states, or some of them, are not there.

use super::super::backend::Backend;
use super::super::discovery::Standing;
use super::RootStates;
use crate::formats::terraform::{RootModule, StatelessModule};
use crate::formats::{Asked, Found};
use crate::model::{NotCompared, Problem};

const OTHER_CURES: &str = "You can give its state beside the code, as in `terraform show -json | fleetdrift check . -`, \
    or --exclude the folder if it is not deployed";
const HAS_NO_STATE: &str = "it has no backend and no state, so it is taken for a module or an example";
const HAD_A_STATE: &str = "had a state at the last scan, and has none now; put it back, or --exclude the folder";
const CODE_IS_ELSEWHERE: &str = "its source is not a folder of this repository, so only its state is compared";
const STANDS_IN: &str = "the state that was given is compared in place of those that its backend has";

impl RootStates<'_> {
    /// The counts are those of the backend's states, and of the loose ones that are read with the code.
    pub(super) fn verdict(&self, own_count: usize, loose_count: usize) -> Found {
        let root = &self.candidate.root;
        let mut found = Found::default();
        found.problems.warnings.extend(root.warnings.iter().cloned());
        if own_count + loose_count == 0 {
            self.explain_absence(&mut found);
            return found;
        }
        found.keep(RootModule);
        if !root.has_code() {
            found.problems.not_compared.push(self.not_compared(CODE_IS_ELSEWHERE));
        }
        let is_remote = matches!(root.backend, Backend::Remote(_));
        match &self.own.failure {
            Some(why) if own_count > 0 => self.fail(format!("not all its states can be read: {why}"), &mut found),
            Some(why) if is_remote && self.own.asked == Asked::Yes => {
                let message = format!("the state that lies in the repository is compared, since {}", self.unread(why));
                found.problems.warnings.push(root.problem(message));
            }
            _ if is_remote && own_count == 0 && self.loose.iter().all(|paired| paired.workspace.is_none()) => {
                found.problems.not_compared.push(self.not_compared(STANDS_IN));
            }
            _ => {}
        }
        found
    }

    fn explain_absence(&self, found: &mut Found) {
        let root = &self.candidate.root;
        if self.candidate.standing == Standing::Applied {
            found.keep(RootModule);
        }
        if !root.may_have_ours() {
            return;
        }
        if self.candidate.standing != Standing::Applied {
            found.keep(StatelessModule);
            found.unrecognised.push(root.own(Problem::at(&root.name, 0, HAD_A_STATE)));
            if self.candidate.standing != Standing::Called {
                found.problems.not_compared.push(self.not_compared(HAS_NO_STATE));
            }
            if self.candidate.standing == Standing::Unclear {
                found.problems.warnings.push(root.problem(format!("passed over; {HAS_NO_STATE}. {OTHER_CURES}")));
            }
        } else if self.own.asked == Asked::NoNeed {
            found.has_ours = true;
            found.problems.not_compared.push(self.not_compared("its state is remote, so only its code was checked"));
        } else {
            self.fail(format!("{}. {OTHER_CURES}", self.why_absent()), found);
        }
    }

    fn why_absent(&self) -> String {
        let root = &self.candidate.root;
        if let Some(twin) = &self.candidate.twin {
            return format!("its backend names the same state as that of {twin}; give each root its own");
        }
        if let Some(why) = &self.own.failure {
            return self.unread(why);
        }
        let chosen = &root.tree.source.roots.workspaces.0;
        let among = if chosen.is_empty() { "any workspace".into() } else { format!("`workspaces` {chosen:?}") };
        match &root.backend {
            Backend::Local(local) => {
                let name = root.reading.name(&local.path);
                format!("it has no state in {among}; its backend is local, so run fleetdrift where {name} is")
            }
            Backend::Remote(remote) => format!("{remote} has no state in {among}; check the backend, or apply it"),
            Backend::Other(kind) => format!("fleetdrift does not read the {kind} backend"),
            Backend::Incomplete(why) => why.clone(),
        }
    }

    fn unread(&self, why: &str) -> String {
        match &self.candidate.root.backend {
            Backend::Remote(remote) => format!("its state at {remote} cannot be read: {why}"),
            _ => format!("its state cannot be read: {why}"),
        }
    }

    fn fail(&self, message: String, found: &mut Found) {
        let root = &self.candidate.root;
        // Units share the file that their backend is written in.
        let needs_its_name = root.unit.is_some() && root.backend_at.is_some();
        let message = if needs_its_name { format!("{}: {message}", root.name) } else { message };
        found.problems.errors.push(root.problem(message));
        found.hidden_roots.push((root.source().clone(), root.name.clone()));
    }

    fn not_compared(&self, reason: &str) -> NotCompared {
        let root = &self.candidate.root;
        let what = root.name.to_string();
        NotCompared { source: root.source().clone(), what, count: 1, can_be_rendered: false, reason: reason.into() }
    }
}
