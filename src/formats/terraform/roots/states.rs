//! Reads one state with its root's code, unless neither has changed.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, PoisonError};

use compact_str::ToCompactString;

use super::root::Root;
use crate::document;
use crate::files::File;
use crate::formats::terraform::code::{Given, Workspace};
use crate::formats::terraform::{Release, state};
use crate::formats::{Context, Found, HcpWorkspaces, file};
use crate::model::{Problem, Str};

const OF_OTHER_CODE: &str = "passed over: it has the backend's tags, but most of its resources are not in the code of";

/// A state that is to be read with a root's code.
pub struct Wanted<'a> {
    pub file: &'a File,
    /// `None` if only its content tells.
    pub version: Option<&'a str>,
    /// Empty if it is not known.
    pub workspace: Str,
    pub owner: Str,
    pub context: Context,
}

#[derive(Clone)]
pub struct ReadState {
    version: String,
    pub found: Found,
    /// It has no resource of any type.
    pub is_empty: bool,
    /// It could not be read at all.
    pub is_broken: bool,
}

impl Root {
    fn known_states(&self) -> std::sync::MutexGuard<'_, HashMap<Arc<str>, ReadState>> {
        self.states.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The version of each state that need not be fetched again.
    pub fn known_versions(&self) -> HashMap<Arc<str>, String> {
        self.known_states().iter().map(|(name, state)| (name.clone(), state.version.clone())).collect()
    }

    pub fn forget_states_except(&self, names: &HashSet<&str>) {
        self.known_states().retain(|name, _| names.contains(&**name));
    }

    pub fn read_state(&self, wanted: &Wanted) -> Result<ReadState, Problem> {
        let name = &wanted.file.name;
        let known = self.known_states().remove(name);
        let mut state = match known {
            Some(known) if Some(known.version.as_str()) == wanted.version => known,
            known => {
                let bytes = wanted.file.read()?;
                let version = wanted.version.map_or_else(|| content_version(&bytes), str::to_owned);
                match known {
                    Some(known) if known.version == version => known,
                    _ => self.parse(&bytes, version, wanted)?,
                }
            }
        };
        self.label(&mut state.found, wanted);
        self.known_states().insert(name.clone(), state.clone());
        Ok(state)
    }

    fn parse(&self, bytes: &[u8], version: String, wanted: &Wanted) -> Result<ReadState, Problem> {
        let text = document::decode(bytes);
        let context = &wanted.context;
        let mut found = Found::default();
        if self.is_of_other_code(&text) {
            found.problems.warnings.push(context.problem(0, format!("{OF_OTHER_CODE} {}", self.name)));
            return Ok(ReadState { version, found, is_empty: true, is_broken: false });
        }

        let variables = self.variables(&wanted.workspace);
        // With a prefix, `terraform.workspace` depends on whether the run was remote.
        let has_two_names = matches!(self.backend.hcp_workspaces(), Some(HcpWorkspaces::Prefixed(_)));
        let name = if has_two_names { Str::default() } else { wanted.workspace.clone() };
        let workspace = Workspace { name, variables: variables.settled };
        let given = Given {
            code: &self.code,
            workspace: &workspace,
            reading: &self.reading,
            has_its_resources: self.has_code(),
        };
        // A unit whose source is elsewhere still has its provider's settings. With only some of its resources, the
        // rest would seem to have left the code.
        let has_some_resources = self.blocks_of("resource").chain(self.blocks_of("module")).next().is_some();
        let given = if self.has_code() || !has_some_resources { Some(&given) } else { None };
        let is_json = text.trim_start().starts_with('{');
        let of_terraform = if is_json { state::read(&text, wanted.file, given, context) } else { None };
        found = of_terraform.unwrap_or_else(|| file::read_as_named(wanted.file, bytes, context));
        self.note_locked_provider(&mut found);
        let is_broken = found.declarations.is_empty() && !found.problems.errors.is_empty();
        found.problems.errors.extend(variables.problems.errors.into_iter().map(|error| self.own(error)));
        found.problems.warnings.extend(variables.problems.warnings.into_iter().map(|warning| self.own(warning)));
        Ok(ReadState { version, found, is_empty: !is_broken && !text.contains("\"managed\""), is_broken })
    }

    fn note_locked_provider(&self, found: &mut Found) {
        match Release::locked_in(&self.folder, &self.reading) {
            Ok(Some(release)) => {
                for declaration in &mut found.declarations {
                    Arc::make_mut(declaration).policy.tool_version = Some(release.to_compact_string());
                }
            }
            Ok(None) => {}
            Err(problem) => {
                let message = format!("{}; the rules of the newest provider are used", problem.message);
                found.problems.warnings.push(self.own(Problem { message, ..problem }));
            }
        }
    }

    /// Several roots can give their workspaces the same tags.
    fn is_of_other_code(&self, text: &str) -> bool {
        if !matches!(self.backend.hcp_workspaces(), Some(HcpWorkspaces::Tagged { .. })) {
            return false;
        }
        let addresses = state::addresses(text);
        !addresses.is_empty() && self.fit(&addresses).is_none()
    }

    fn label(&self, found: &mut Found, wanted: &Wanted) {
        for declaration in &mut found.declarations {
            if declaration.at.root.is_some() && declaration.owner.name == wanted.owner {
                continue;
            }
            let declaration = Arc::make_mut(declaration);
            declaration.owner.name = wanted.owner.clone();
            declaration.at.root = Some(self.name.clone());
            declaration.at.state = Some(wanted.file.name.clone());
            if !wanted.workspace.is_empty() {
                declaration.at.workspace = Some(wanted.workspace.clone());
            }
        }
    }
}

/// It has the form of an ETag, since it is offered as one to a server that gave none.
fn content_version(bytes: &[u8]) -> String {
    format!("\"blake3-{}\"", blake3::hash(bytes))
}
