//! What specifications say of declarations, with no cloud: `validate` and `spec impact`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::compare::{Rules, silence};
use crate::formats::Written;
use crate::model::{
    Checked, Declaration, Finding, FindingKind, Overview, Problem, Problems, Report, Scan, Scope, ScopeReport, Status,
    Time, count, some_of,
};
use crate::spec::Catalog;

pub fn violations(declarations: &[Arc<Declaration>], catalog: &Catalog) -> Problems {
    let mut problems = Problems::default();
    problems.errors.extend(declarations.iter().flat_map(|declaration| catalog.violations(declaration)));
    problems.warnings.extend(uncovered(declarations, catalog));
    problems.warnings.extend(catalog.lapses(declarations.iter()));
    problems
}

/// A `spec_change` finding for each declaration that the change between the catalog's versions touches.
pub fn impact(
    declarations: &[Arc<Declaration>],
    mut problems: Problems,
    catalog: &Catalog,
    ignore: &Rules,
    at: Time,
) -> Report {
    let mut scopes = BTreeMap::new();
    for declaration in declarations {
        let subject = declaration.subject();
        let report = scopes.entry(declaration.place.scope()).or_insert_with_key(|scope| empty_report(scope, at));
        match catalog.impact(declaration) {
            Ok(differences) if differences.is_empty() => {}
            Ok(differences) => {
                let mut finding = Finding::new(FindingKind::SpecChange, subject.clone(), String::new(), at);
                finding.set_differences(differences);
                let (open, ignored) = silence(finding, ignore, at.date_naive());
                report.findings.extend(open);
                report.ignored.extend(ignored);
            }
            Err(reason) => {
                let message = format!("what changed for {} is not known: {reason}", declaration.at.address);
                problems.errors.push(Problem::at(&declaration.at.file, declaration.at.line, message));
            }
        }
        let status = Status::Unknown;
        report.resources.push(Checked {
            subject,
            status,
            stale: false,
            unverified: Vec::new(),
            note: None,
            launched_by: Vec::new(),
            declared_tags: declaration.fields.tag_texts().collect(),
        });
    }
    problems.warnings.extend(uncovered(declarations, catalog));

    let overview =
        Overview { scopes: scopes.keys().cloned().collect(), problems, offline: true, ..Overview::default() };
    Report {
        overview: Arc::new(overview),
        scopes: scopes.into_iter().map(|(scope, report)| (scope, Arc::new(report.sorted()))).collect(),
        ..Report::default()
    }
}

/// Lets a scan hold the declarations against a specification of code, and warns of what that leaves out.
pub fn add_code(declarations: &mut [Arc<Declaration>], written: &Written, catalog: &Catalog) -> Vec<Problem> {
    let mut others = written.lend_bodies(declarations);
    others.retain(|block| catalog.impact(block).is_ok_and(|differences| !differences.is_empty()));
    let mut warnings = Vec::from_iter(lacking_code(declarations, catalog));
    if !others.is_empty() {
        let addresses = some_of(others.iter().map(|block| &block.at.address), 3);
        warnings.push(Problem::new(format!(
            "the change of the specification also hits code that is not compared ({addresses}); \
            `fleetdrift spec impact` lists the lines"
        )));
    }
    warnings
}

/// A state has every attribute, so it cannot tell which ones are used.
pub fn lacking_code(declarations: &[Arc<Declaration>], catalog: &Catalog) -> Option<Problem> {
    let lacks_code = |one: &&Arc<Declaration>| one.body.is_none() && catalog.takes_code(one);
    let lacking = declarations.iter().filter(lacks_code).count();
    if lacking == 0 {
        return None;
    }
    let resources = count(lacking, "resource");
    Some(Problem::new(format!("{resources} cannot be held against the specification without code; give its folder")))
}

fn empty_report(scope: &Scope, at: Time) -> ScopeReport {
    let scan = Scan {
        scope: scope.clone(),
        started_at: at,
        finished_at: at,
        last_success_at: None,
        observed: false,
        api_calls: 0,
        attributes_as_of: None,
        stacks: BTreeSet::new(),
        broken_sources: BTreeSet::new(),
        rollouts: Vec::new(),
        lacks_templates: false,
        unchecked: BTreeSet::new(),
        problems: Problems::default(),
    };
    ScopeReport {
        scan,
        resources: Vec::new(),
        findings: Vec::new(),
        ignored: Vec::new(),
        tags: Arc::default(),
        images: Arc::default(),
        roster: Arc::default(),
    }
}

/// A warning for each type that the given specifications say nothing of.
fn uncovered(declarations: &[Arc<Declaration>], catalog: &Catalog) -> Vec<Problem> {
    if catalog.is_empty() || catalog.has_unread {
        return Vec::new();
    }
    let types: BTreeSet<_> = declarations.iter().filter(|one| !catalog.covers(one)).map(|one| &one.type_name).collect();
    let warning = |name| format!("no specification that was given has {name}, so it is not held against one");
    types.into_iter().map(warning).map(Problem::new).collect()
}
