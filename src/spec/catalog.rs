//! The specifications that a run was given. For each type, the first that has it is the baseline and the last is in
//! force; the built-in rules answer for the rest.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::{Family, ResourceType, Spec, TypeDiff, Update, builtin, diff_type, impact, sort_versions, validate};
use crate::model::{Declaration, Difference, Problem, Str};

/// A type's changes from its baseline, and the names of the two versions.
type Drift = Option<Arc<(TypeDiff, String)>>;

#[derive(Default)]
pub struct Catalog {
    /// Oldest first within each family.
    specs: Vec<Arc<Spec>>,
    /// One that was asked for could not be read, so the absence of a change proves nothing.
    pub blind: bool,
    diffs: Mutex<HashMap<Str, Result<Drift, String>>>,
}

impl Catalog {
    pub fn new(mut specs: Vec<Arc<Spec>>, blind: bool) -> Self {
        specs.sort_by_key(|spec| spec.family);
        specs.chunk_by_mut(|a, b| a.family == b.family).for_each(sort_versions);
        Self::in_order(specs, blind)
    }

    pub fn in_order(specs: Vec<Arc<Spec>>, blind: bool) -> Self {
        Self { specs, blind, diffs: Mutex::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.specs.is_empty() && !self.blind
    }

    /// The last version of each family.
    pub fn in_force(&self) -> Vec<(Str, String)> {
        let last = |family: &Family| {
            let given = self.specs.iter().rfind(|spec| spec.family == *family).map(|spec| spec.version.clone());
            Some((family.as_str().into(), given.or(builtin::version(*family).map(str::to_owned))?))
        };
        Family::ALL.iter().filter_map(last).collect()
    }

    fn having<'a>(&'a self, type_name: &'a str) -> impl DoubleEndedIterator<Item = (&'a Spec, &'a ResourceType)> {
        self.specs.iter().filter_map(move |spec| Some((&**spec, spec.types.get(type_name)?)))
    }

    /// What changing a CloudFormation or ROS property takes, and the version that says so.
    pub fn update(&self, type_name: &str, path: &str) -> (Update, String) {
        let (built_in, name) = builtin::update(type_name, path);
        let given = self.having(type_name).next_back().and_then(|(spec, resource)| {
            let update = resource.effective_update(spec.family, path)?;
            let is_unsaid =
                resource.silent_on_conditional && (update, built_in) == (Update::NoInterruption, Update::Conditional);
            (!is_unsaid).then(|| (update, format!("specification {}", spec.version)))
        });
        given.unwrap_or_else(|| (built_in, name.to_owned()))
    }

    fn changes(&self, type_name: &Str) -> Result<Drift, String> {
        let Some((baseline, old)) = self.having(type_name).next() else { return Ok(None) };
        // A CRD that no longer serves a version has removed it; a folder that lacks the CRD says nothing.
        let (group, kind) = type_name
            .split_once('/')
            .and_then(|(group, rest)| Some((group, rest.split_once(' ')?.1)))
            .unwrap_or_default();
        let knows_kind = |spec: &Spec| {
            !group.is_empty()
                && spec
                    .types
                    .keys()
                    .any(|name| name.split('/').next() == Some(group) && name.rsplit(' ').next() == Some(kind))
        };
        let speaks = |spec: &&Arc<Spec>| {
            spec.family == baseline.family && (spec.complete || spec.types.contains_key(type_name) || knows_kind(spec))
        };
        let Some(latest) = self.specs.iter().rfind(speaks).filter(|latest| !std::ptr::eq(&***latest, baseline)) else {
            return Ok(None);
        };
        let diff = diff_type(baseline.family, type_name, Some(old), latest.types.get(type_name))?;
        Ok(diff.map(|diff| Arc::new((diff, format!("{} → {}", baseline.version, latest.version)))))
    }

    /// The changes since the baseline that touch a declaration. `None` if they cannot be known.
    pub fn impact(&self, declaration: &Declaration) -> Option<Vec<Difference>> {
        if self.is_empty() {
            return Some(Vec::new());
        }
        let (body, name) = (declaration.body.as_ref().filter(|_| !self.blind)?, &declaration.type_name);
        // Not computed under the lock: a parallel caller may be waiting for it on this very thread.
        let known = self.diffs.lock().expect("no holder panics").get(name).cloned();
        let changes = known.unwrap_or_else(|| {
            let changes = self.changes(name);
            self.diffs.lock().expect("no holder panics").insert(name.clone(), changes.clone());
            changes
        });
        Some(changes.ok()?.map_or(Vec::new(), |changes| impact::of(declaration, body, &changes.0, &changes.1)))
    }

    /// Whether any specification has the declaration's type.
    pub fn covers(&self, declaration: &Declaration) -> bool {
        self.having(&declaration.type_name).next().is_some()
    }

    /// Where a declaration breaks the specification in force. With `only_unknown`, just the fields that neither it
    /// nor fleetdrift knows.
    pub fn violations(&self, declaration: &Declaration, only_unknown: bool) -> Vec<Problem> {
        let (Some(body), Some((spec, resource))) = (&declaration.body, self.having(&declaration.type_name).next_back())
        else {
            return Vec::new();
        };
        if only_unknown && declaration.gaps.is_empty() {
            return Vec::new();
        }
        let is_gap = |name: &Str| declaration.gaps.iter().any(|gap| gap.field.rsplit('.').next() == Some(name));
        let found = validate::violations(spec.family, resource, &body.properties).into_iter();
        let problem = |violation: validate::Violation| {
            let (at, line) = (&declaration.at, if violation.line > 0 { violation.line } else { declaration.at.line });
            Problem {
                source: Some(at.source.clone()),
                ..Problem::at(&at.file, line, format!("{}: in {}, {}", at.address, spec.version, violation.message))
            }
        };
        found.filter(|violation| !only_unknown || violation.unknown.as_ref().is_some_and(is_gap)).map(problem).collect()
    }
}
