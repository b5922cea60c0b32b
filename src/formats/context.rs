//! What a format needs to know about the file that it reads.

use std::sync::Arc;

use super::{Format, Options, SourceInfo};
use crate::model::{
    Declaration, Declared, Fields, Identity, NotCompared, Owner, OwnerKind, Problem, Problems, ResourceKind,
    SharedPolicy, Str,
};
use crate::reader::Reader;

pub const HAS_ERRORS: &str = "its declaration has errors";
const TYPE_NOT_COMPARED: &str = "fleetdrift does not compare this type";

#[derive(Clone)]
pub struct Context {
    pub source: Arc<SourceInfo>,
    pub file: Arc<str>,
    pub options: Arc<Options>,
}

impl Context {
    pub fn problem(&self, line: u32, message: impl Into<String>) -> Problem {
        Problem { source: Some(self.source.name.clone()), ..Problem::at(&self.file, line, message) }
    }

    /// A problem with one declaration. Where the format gives no line for it, it has the declaration's.
    pub fn problem_in(&self, at: &Declared, line: u32, message: &str) -> Problem {
        let problem =
            Problem::at(&at.file, if line > 0 { line } else { at.line }, format!("{}: {message}", at.address));
        Problem { source: Some(self.source.name.clone()), ..problem }
    }

    /// One resource of a type that we pass over.
    pub fn not_compared(&self, type_name: &str) -> NotCompared {
        NotCompared {
            source: self.source.name.clone(),
            what: format!("{type_name:.200}"),
            count: 1,
            can_be_rendered: false,
            reason: TYPE_NOT_COMPARED.into(),
        }
    }

    /// Something that can be compared once it is rendered, with the command for that in `reason`.
    pub fn not_rendered(&self, what: String, reason: String) -> NotCompared {
        NotCompared { source: self.source.name.clone(), what, count: 1, can_be_rendered: true, reason }
    }

    /// A declaration that so far has no identity and says nothing.
    pub fn declaration(
        &self,
        format: Format,
        kind: ResourceKind,
        type_name: Str,
        address: Str,
        line: u32,
    ) -> Declaration {
        let source = self.source.name.clone();
        Declaration {
            owner: Owner { name: source.clone(), kind: OwnerKind::Source },
            at: Declared {
                source,
                format,
                address,
                file: self.file.clone(),
                line,
                workspace: None,
                root: None,
                state: None,
                twin: false,
            },
            type_name,
            kind,
            place: self.source.place.clone(),
            identity: Identity::None(String::new()),
            fields: Fields::default(),
            lines_before: 0,
            gaps: Vec::new(),
            policy: SharedPolicy::default(),
            contributions: Vec::new(),
            sighting: None,
            body: None,
        }
    }

    /// Moves the fields that a reader found into the declaration, and its errors and warnings into `problems`.
    pub fn fill(&self, declaration: &mut Declaration, reader: Reader, problems: &mut Problems) {
        for invalid in &reader.invalid_values {
            problems.errors.push(self.problem_in(&declaration.at, invalid.line, &invalid.message));
        }
        for key in &reader.unknown_keys {
            problems.warnings.push(self.problem_in(&declaration.at, key.line, &key.message));
        }
        if !reader.invalid_values.is_empty() {
            declaration.policy.busy = Some(HAS_ERRORS.into());
        }
        declaration.fields = reader.entries.into();
        declaration.gaps.extend(reader.gaps);
    }
}
