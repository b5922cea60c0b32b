//! The specifications that a run was given. For each type, the first that has it is the baseline and the last is in
//! force; the built-in rules answer for the rest.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

use super::validate::{self, Violation};
use super::{DiffError, Family, ResourceType, Spec, TypeDiff, Update, builtin, diff_type, impact, sort_versions};
use crate::model::{Declaration, Difference, Problem, Str};

/// A type's changes from its baseline.
pub struct TypeDrift {
    pub diff: TypeDiff,
    /// The baseline and the version in force, as in `12.0.0 → 12.1.0`.
    pub versions: String,
    pub family: Family,
}

/// Why it is not known which changes touch a declaration.
#[derive(Clone, Debug)]
pub enum UnknownImpact {
    Unread,
    TypeLeftOut { version: String, type_name: Str },
    Diff(DiffError),
}

impl fmt::Display for UnknownImpact {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unread => formatter.write_str("it or a specification could not be read"),
            Self::TypeLeftOut { version, type_name } => write!(formatter, "{version} lacks {type_name}"),
            Self::Diff(error) => error.fmt(formatter),
        }
    }
}

/// `None` if the type has not changed.
type DriftResult = Result<Option<Arc<TypeDrift>>, UnknownImpact>;

/// A later version leaves out a type of an earlier one without saying that it is gone, and so may hide a change.
struct Lapse<'a> {
    earlier: &'a Spec,
    later: &'a Spec,
}

#[derive(Default)]
pub struct Catalog {
    /// Oldest first within each family.
    specs: Vec<Arc<Spec>>,
    /// Those that are versions of one specification whatever they hold, such as what one URL has served.
    pub series: Vec<Vec<Arc<Spec>>>,
    /// A specification that was asked for could not be read, so the absence of a change proves nothing.
    pub has_unread: bool,
    /// Each type that [`Self::impact`] has been asked about.
    drift_by_type: Mutex<HashMap<Str, DriftResult>>,
    /// Those of them that no specification has.
    absent_types: Mutex<BTreeSet<Str>>,
}

impl Catalog {
    /// Orders the specifications by their versions, where their names give an order.
    pub fn new(mut specs: Vec<Arc<Spec>>) -> Self {
        specs.sort_by_key(|spec| spec.family);
        for of_one_family in specs.chunk_by_mut(|a, b| a.family == b.family) {
            sort_versions(of_one_family);
        }
        Self::in_order(specs)
    }

    /// For specifications that are oldest first already.
    pub fn in_order(specs: Vec<Arc<Spec>>) -> Self {
        Self { specs, ..Self::default() }
    }

    /// For the versions of one specification, oldest first.
    pub fn of_versions(specs: Vec<Arc<Spec>>) -> Self {
        Self { series: vec![specs.clone()], ..Self::in_order(specs) }
    }

    pub fn is_empty(&self) -> bool {
        self.specs.is_empty() && !self.has_unread
    }

    /// Whether any specification has the declaration's type.
    pub fn covers(&self, declaration: &Declaration) -> bool {
        self.having(&declaration.type_name).next().is_some()
    }

    /// Whether any specification is of code, which is held against it block by block, with no state.
    pub fn describes_code(&self) -> bool {
        self.specs.iter().any(|spec| spec.family.describes_code())
    }

    /// Whether a specification of code has the declaration's type.
    pub fn takes_code(&self, declaration: &Declaration) -> bool {
        self.having(&declaration.type_name).any(|(spec, _)| spec.family.describes_code())
    }

    /// Each family with its last version.
    pub fn in_force(&self) -> Vec<(Str, String)> {
        let mut versions = Vec::new();
        for &family in Family::ALL {
            let given = self.specs.iter().rfind(|spec| spec.family == family).map(|spec| spec.version.as_str());
            if let Some(version) = given.or(builtin::version(family)) {
                versions.push((family.as_str().into(), version.to_owned()));
            }
        }
        versions
    }

    /// What changing a stack template's property takes, and the version that says so.
    pub fn update(&self, type_name: &str, path: &str) -> (Update, String) {
        let (built_in, built_in_version) = builtin::update(type_name, path);
        if let Some((spec, resource)) = self.having(type_name).next_back()
            && let Some(update) = resource.effective_update(spec.family, path)
            && !resource.may_mean(update, built_in)
        {
            return (update, format!("specification {}", spec.version));
        }
        (built_in, built_in_version.to_owned())
    }

    /// Whether a specification, or else the built-in rules, say what updating this type takes.
    pub fn has_update_rules(&self, type_name: &str) -> bool {
        self.having(type_name).next().is_some() || builtin::has_type(type_name)
    }

    /// What changing a property takes, if a specification that was given has its type.
    pub fn given_update(&self, type_name: &str, path: &str) -> Option<Update> {
        let (spec, resource) = self.having(type_name).next_back()?;
        resource.effective_update(spec.family, path)
    }

    /// A warning for each declared type that a later version leaves out.
    pub fn lapses<'a>(&self, declarations: impl Iterator<Item = &'a Arc<Declaration>>) -> Vec<Problem> {
        if self.is_empty() {
            return Vec::new();
        }
        let types: BTreeSet<&Str> = declarations.map(|declaration| &declaration.type_name).collect();
        let mut warnings = Vec::new();
        for name in types {
            if let Some(Lapse { earlier, later }) = self.lapse(name) {
                warnings.push(Problem::new(format!(
                    "{} has {name} and {} does not, so its changes are not known",
                    earlier.version, later.version
                )));
            }
        }
        warnings
    }

    /// The changes since the baseline that touch a declaration.
    pub fn impact(&self, declaration: &Declaration) -> Result<Vec<Difference>, UnknownImpact> {
        if self.has_unread {
            return Err(UnknownImpact::Unread);
        }
        if !self.covers(declaration) {
            if !self.specs.is_empty() {
                self.absent_types.lock().expect("no holder panics").insert(declaration.type_name.clone());
            }
            return Ok(Vec::new());
        }
        let body = declaration.body.as_ref().ok_or(UnknownImpact::Unread)?;
        match self.drift(&declaration.type_name)? {
            Some(drift) => Ok(impact::differences(declaration, body, &drift)),
            None => Ok(Vec::new()),
        }
    }

    /// The changes of each type that has been judged with this catalog. Only judging meets the types of templates that
    /// are read from their stacks, so no list made beforehand would be whole.
    pub fn declared_changes(&self) -> Vec<Arc<TypeDrift>> {
        let mut changed: Vec<_> = self.known_drift().values().filter_map(|drift| drift.clone().ok()?).collect();
        changed.sort_by(|a, b| a.diff.name.cmp(&b.diff.name));
        changed
    }

    /// The types that have been judged with this catalog, and that no specification has.
    pub fn absent_types(&self) -> BTreeSet<Str> {
        self.absent_types.lock().expect("no holder panics").clone()
    }

    /// The types that have been judged with this catalog, and whose baseline is the last version that speaks of them.
    pub fn types_with_one_version(&self) -> BTreeSet<Str> {
        let has_one_version = |name: &&Str| match (self.having(name).next(), self.latest(name)) {
            (Some((baseline, _)), Some(latest)) => std::ptr::eq(baseline, latest),
            _ => false,
        };
        self.known_drift().keys().filter(has_one_version).cloned().collect()
    }

    /// Whether any family has a version to hold against its baseline.
    pub fn has_later_version(&self) -> bool {
        Family::ALL.iter().any(|family| self.specs.iter().filter(|spec| spec.family == *family).count() > 1)
    }

    /// Where a declaration breaks the specification in force.
    pub fn violations(&self, declaration: &Declaration) -> Vec<Problem> {
        let Some(spec) = self.latest(&declaration.type_name) else { return Vec::new() };
        violations(spec, declaration).into_iter().map(|violation| problem(spec, declaration, violation)).collect()
    }

    /// The declaration's properties that neither the specification in force nor fleetdrift knows.
    pub fn unknown_properties(&self, declaration: &Declaration) -> Vec<Problem> {
        if declaration.gaps.is_empty() {
            return Vec::new();
        }
        let Some(spec) = self.latest(&declaration.type_name) else { return Vec::new() };
        let gaps: BTreeSet<&str> = declaration.gaps.iter().filter_map(|gap| gap.field.rsplit('.').next()).collect();
        violations(spec, declaration)
            .into_iter()
            .filter(|violation| violation.unknown_property.as_deref().is_some_and(|name| gaps.contains(name)))
            .map(|violation| problem(spec, declaration, violation))
            .collect()
    }

    /// The versions that have the type, oldest first.
    fn having<'a>(&'a self, type_name: &str) -> impl DoubleEndedIterator<Item = (&'a Spec, &'a ResourceType)> {
        self.specs.iter().filter_map(move |spec| Some((&**spec, spec.types.get(type_name)?)))
    }

    /// The last version that says whether the type exists.
    fn latest(&self, type_name: &str) -> Option<&Spec> {
        let family = self.having(type_name).next().map(|(spec, _)| spec.family);
        // Of a type that no version has, only its CRD or its provider says anything.
        let is_about_it = |spec: &Spec| family.map_or(!spec.complete, |family| spec.family == family);
        self.specs.iter().map(Arc::as_ref).rfind(|spec| is_about_it(spec) && spec.speaks_of(type_name))
    }

    fn lapse(&self, type_name: &str) -> Option<Lapse<'_>> {
        self.lapse_in_series(type_name).or_else(|| self.lapse_after_baseline(type_name))
    }

    fn lapse_in_series(&self, type_name: &str) -> Option<Lapse<'_>> {
        let earlier = self.latest(type_name).filter(|spec| spec.types.contains_key(type_name))?;
        let series = self.series.iter().find(|series| series.iter().any(|spec| std::ptr::eq(&**spec, earlier)))?;
        let later = &**series.last()?;
        if std::ptr::eq(later, earlier) { None } else { Some(Lapse { earlier, later }) }
    }

    fn lapse_after_baseline(&self, type_name: &str) -> Option<Lapse<'_>> {
        let position = self.specs.iter().position(|spec| spec.types.contains_key(type_name))?;
        let baseline = &self.specs[position];
        let mut later = self.specs[position + 1..].iter().filter(|spec| spec.family == baseline.family);
        if later.clone().any(|spec| spec.speaks_of(type_name)) {
            return None;
        }
        // A specification that shares no type with the baseline is about other things, and is no version of it.
        let later = later.rfind(|spec| baseline.types.keys().any(|name| spec.speaks_of(name)))?;
        Some(Lapse { earlier: baseline, later })
    }

    fn drift(&self, type_name: &Str) -> DriftResult {
        if let Some(known) = self.known_drift().get(type_name) {
            return known.clone();
        }
        // The lock is not held meanwhile: a parallel caller may be waiting for it on this very thread.
        let drift = self.work_out_drift(type_name);
        self.known_drift().insert(type_name.clone(), drift.clone());
        drift
    }

    fn known_drift(&self) -> MutexGuard<'_, HashMap<Str, DriftResult>> {
        self.drift_by_type.lock().expect("no holder panics")
    }

    fn work_out_drift(&self, type_name: &Str) -> DriftResult {
        let Some((baseline, old)) = self.having(type_name).next() else { return Ok(None) };
        let Some(latest) = self.latest(type_name) else { return Ok(None) };
        if let Some(Lapse { later, .. }) = self.lapse(type_name) {
            return Err(UnknownImpact::TypeLeftOut { version: later.version.clone(), type_name: type_name.clone() });
        }
        if std::ptr::eq(latest, baseline) {
            return Ok(None);
        }
        let family = baseline.family;
        let diff = diff_type(family, type_name, Some(old), latest.types.get(type_name)).map_err(UnknownImpact::Diff)?;
        let versions = format!("{} → {}", baseline.version, latest.version);
        Ok(diff.map(|diff| Arc::new(TypeDrift { diff, versions, family })))
    }
}

/// In the order of their lines, and once each though both branches of a condition have them.
fn violations(spec: &Spec, declaration: &Declaration) -> BTreeSet<Violation> {
    let Some(body) = &declaration.body else { return BTreeSet::new() };
    let Some(resource) = spec.types.get(&declaration.type_name) else {
        return BTreeSet::from([Violation::new("", 0, format!("there is no {}", declaration.type_name))]);
    };
    let branches = body.otherwise.iter().chain([&body.properties]);
    branches.flat_map(|properties| validate::violations(spec.family, resource, properties)).collect()
}

fn problem(spec: &Spec, declaration: &Declaration, violation: Violation) -> Problem {
    let at = &declaration.at;
    let line = if violation.line > 0 { violation.line } else { at.line };
    let message = format!("{}: in {}, {}", at.address, spec.version, violation.message);
    let file = declaration.body.as_ref().and_then(|body| body.file_of(&violation.path)).unwrap_or(&at.file);
    Problem { source: Some(at.source.clone()), ..Problem::at(file, line, message) }
}
