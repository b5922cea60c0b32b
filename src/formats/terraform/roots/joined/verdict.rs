//! Says what it means that a root's states, or some of them, are not there.

use std::path::Path;

use super::super::backend::Backend;
use super::super::discovery::Standing;
use super::RootStates;
use crate::formats::Found;
use crate::formats::terraform::{RootModule, StatelessModule};
use crate::model::{NotCompared, Problem};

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
        let has_states = own_count + loose_count > 0;
        if has_states || matches!(self.candidate.standing, Standing::Applied | Standing::Unclear) {
            found.problems.errors.extend(root.errors());
        } else {
            found.problems.warnings.extend(root.errors());
        }
        if !has_states {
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
            Some(why) if is_remote && self.is_online => {
                let message = format!("the state that lies in the repository is compared, since {}", self.unread(why));
                found.problems.warnings.push(root.problem(message));
            }
            _ if !matches!(root.backend, Backend::Local(_))
                && own_count == 0
                && self.loose.iter().all(|paired| paired.workspace.is_none()) =>
            {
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
            if self.needs_state {
                let may_be_applied = self.candidate.standing == Standing::Unclear;
                found.keep(StatelessModule { folder: root.name.clone(), may_be_applied });
            }
            found.unrecognised.push(root.own(Problem::at(&root.name, 0, HAD_A_STATE)));
            if self.candidate.standing != Standing::Called {
                found.problems.not_compared.push(self.not_compared(HAS_NO_STATE));
            }
        } else if !self.needs_state && self.candidate.twin.is_none() {
            found.has_ours = true;
            found
                .problems
                .not_compared
                .push(self.not_compared("its state is not at hand, so only its code was checked"));
        } else {
            self.fail(format!("{}. {}", self.why_absent(), self.other_cures()), found);
        }
    }

    fn other_cures(&self) -> String {
        let root = &self.candidate.root;
        let folder = shlex::try_quote(&root.name).unwrap_or_default();
        let source = root.tree.name(Path::new(""));
        let source = shlex::try_quote(&source).unwrap_or_default();
        let show = match root.unit {
            Some(_) => format!("(cd {folder} && terragrunt show -json)"),
            None => format!("terraform -chdir={folder} show -json"),
        };
        format!(
            "You can also give its state, as in `{show} | fleetdrift check {source} -`, \
            or --exclude the folder if it is not deployed"
        )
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

    pub(super) fn not_compared(&self, reason: &str) -> NotCompared {
        let root = &self.candidate.root;
        let what = root.name.to_string();
        NotCompared { source: root.source().clone(), what, count: 1, can_be_rendered: false, reason: reason.into() }
    }
}
