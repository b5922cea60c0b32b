//! The specifications that a run was given. For each type, the first that has it is the baseline and the last is in
//! force; the built-in rules answer for the rest.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use super::{Family, ResourceType, Spec, TypeDiff, Update, builtin, diff_type, impact, sort_versions, validate};
use crate::model::{Declaration, Difference, Problem, Str};

/// A type's changes from its baseline.
pub struct TypeDrift {
    pub diff: TypeDiff,
    /// The names of the two.
    pub versions: String,
    pub family: Family,
}

type Drift = Option<Arc<TypeDrift>>;

#[derive(Default)]
pub struct Catalog {
    /// Oldest first within each family.
    specs: Vec<Arc<Spec>>,
    /// One that was asked for could not be read, so the absence of a change proves nothing.
    pub has_unread: bool,
    diffs: Mutex<HashMap<Str, Result<Drift, String>>>,
}

impl Catalog {
    pub fn new(mut specs: Vec<Arc<Spec>>) -> Self {
        specs.sort_by_key(|spec| spec.family);
        specs.chunk_by_mut(|a, b| a.family == b.family).for_each(sort_versions);
        Self::in_order(specs)
    }

    pub fn in_order(specs: Vec<Arc<Spec>>) -> Self {
        Self { specs, has_unread: false, diffs: Mutex::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.specs.is_empty() && !self.has_unread
    }

    /// The last version of each family.
    pub fn in_force(&self) -> Vec<(Str, String)> {
        let last = |family: &Family| {
            let given = self.specs.iter().rfind(|spec| spec.family == *family).map(|spec| spec.version.clone());
            Some((family.as_str().into(), given.or(builtin::version(*family).map(str::to_owned))?))
        };
        Family::ALL.iter().filter_map(last).collect()
    }

    fn having<'a>(&'a self, type_name: &str) -> impl DoubleEndedIterator<Item = (&'a Spec, &'a ResourceType)> {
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

    /// A later version than the only one that speaks of the type, which lacks it and so may hide a change.
    fn lapse(&self, type_name: &str) -> Option<(&Spec, &Spec)> {
        let (baseline, _) = self.having(type_name).next()?;
        let later = self
            .specs
            .iter()
            .skip_while(|spec| !std::ptr::eq(&***spec, baseline))
            .skip(1)
            .filter(|spec| spec.family == baseline.family);
        if later.clone().any(|spec| spec.speaks_of(type_name)) {
            return None;
        }
        Some((baseline, later.filter(|spec| baseline.types.keys().any(|name| spec.speaks_of(name))).last()?))
    }

    /// A warning for each declared type that a later version leaves out.
    pub fn lapses<'a>(&self, declarations: impl Iterator<Item = &'a Arc<Declaration>>) -> Vec<Problem> {
        let types: BTreeSet<&Str> = declarations.filter(|_| !self.is_empty()).map(|one| &one.type_name).collect();
        let warning = |name: &Str| {
            let (baseline, later) = self.lapse(name)?;
            Some(Problem::new(format!(
                "{} has {name} and {} does not, so its changes are not known",
                baseline.version, later.version
            )))
        };
        types.into_iter().filter_map(warning).collect()
    }

    /// The last version that says whether the type exists.
    fn latest(&self, type_name: &str) -> Option<&Spec> {
        let family = self.having(type_name).next().map_or(Family::Crd, |(spec, _)| spec.family);
        self.specs.iter().map(Arc::as_ref).rfind(|spec| spec.family == family && spec.speaks_of(type_name))
    }

    fn changes(&self, type_name: &Str) -> Result<Drift, String> {
        let Some(((baseline, old), latest)) = self.having(type_name).next().zip(self.latest(type_name)) else {
            return Ok(None);
        };
        if std::ptr::eq(latest, baseline) {
            return self
                .lapse(type_name)
                .map_or(Ok(None), |(_, later)| Err(format!("{} lacks {type_name}", later.version)));
        }
        let diff = diff_type(baseline.family, type_name, Some(old), latest.types.get(type_name))?;
        Ok(diff.map(|diff| {
            Arc::new(TypeDrift {
                diff,
                versions: format!("{} → {}", baseline.version, latest.version),
                family: baseline.family,
            })
        }))
    }

    /// The changes since the baseline that touch a declaration. The error is why they cannot be known.
    pub fn impact(&self, declaration: &Declaration) -> Result<Vec<Difference>, String> {
        if !self.has_unread && !self.covers(declaration) {
            return Ok(Vec::new());
        }
        let (body, name) = (
            declaration.body.as_ref().filter(|_| !self.has_unread).ok_or("it or a specification could not be read")?,
            &declaration.type_name,
        );
        // Not computed under the lock: a parallel caller may be waiting for it on this very thread.
        let known = self.diffs.lock().expect("no holder panics").get(name).cloned();
        let changes = known.unwrap_or_else(|| {
            let changes = self.changes(name);
            self.diffs.lock().expect("no holder panics").insert(name.clone(), changes.clone());
            changes
        });
        Ok(changes?.map_or(Vec::new(), |changes| impact::of(declaration, body, &changes.diff, &changes.versions)))
    }

    /// The changes of each type that has been declared so far.
    pub fn declared_changes(&self) -> Vec<Arc<TypeDrift>> {
        let mut all: Vec<_> =
            self.diffs.lock().expect("no holder panics").values().flatten().flatten().cloned().collect();
        all.sort_by(|a, b| a.diff.name.cmp(&b.diff.name));
        all
    }

    /// Whether any specification has the declaration's type.
    pub fn covers(&self, declaration: &Declaration) -> bool {
        self.having(&declaration.type_name).next().is_some()
    }

    /// Where a declaration breaks the specification in force. With `only_unknown`, just the fields that neither it
    /// nor fleetdrift knows.
    pub fn violations(&self, declaration: &Declaration) -> Vec<Problem> {
        self.check(declaration, false)
    }

    pub fn unknown_properties(&self, declaration: &Declaration) -> Vec<Problem> {
        self.check(declaration, true)
    }

    fn check(&self, declaration: &Declaration, only_unknown: bool) -> Vec<Problem> {
        let Some(body) = declaration.body.as_ref().filter(|_| !only_unknown || !declaration.gaps.is_empty()) else {
            return Vec::new();
        };
        let Some(spec) = self.latest(&declaration.type_name) else { return Vec::new() };
        let gaps: BTreeSet<&str> = declaration.gaps.iter().filter_map(|gap| gap.field.rsplit('.').next()).collect();
        let is_gap = |name: &Str| gaps.contains(name.as_str());
        let found: BTreeSet<_> = match spec.types.get(&declaration.type_name) {
            Some(resource) => body
                .otherwise
                .iter()
                .chain([&body.properties])
                .flat_map(|body| validate::violations(spec.family, resource, body))
                .collect(),
            None => [validate::Violation {
                line: 0,
                message: format!("there is no {}", declaration.type_name),
                unknown: None,
            }]
            .into(),
        };
        let problem = |violation: validate::Violation| {
            let (at, line) = (&declaration.at, if violation.line > 0 { violation.line } else { declaration.at.line });
            Problem {
                source: Some(at.source.clone()),
                ..Problem::at(&at.file, line, format!("{}: in {}, {}", at.address, spec.version, violation.message))
            }
        };
        found
            .into_iter()
            .filter(|violation| !only_unknown || violation.unknown.as_ref().is_some_and(is_gap))
            .map(problem)
            .collect()
    }
}
