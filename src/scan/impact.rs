//! `spec impact`: the report of what two versions of a specification mean for declarations, with no cloud.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Scanner, now};
use crate::model::{
    Checked, Finding, FindingKind, Overview, Problem, Problems, Report, Scan, Scope, ScopeReport, Status,
};
use crate::spec::Catalog;

impl Scanner {
    pub async fn impact(&self, catalog: &Catalog) -> Report {
        let (at, loaded) = (now(), self.load(false).await);
        let (mut problems, mut scopes) = (loaded.problems.clone(), BTreeMap::<Scope, ScopeReport>::new());
        let declarations = loaded.offline();
        for declaration in &declarations {
            let (subject, scope) = (declaration.subject(), declaration.place.scope());
            let scan = Scan {
                scope: scope.clone(),
                started_at: at,
                finished_at: at,
                last_success_at: None,
                observed: false,
                api_calls: 0,
                stacks: Default::default(),
                broken_sources: Default::default(),
                problems: Problems::default(),
            };
            let report = scopes.entry(scope).or_insert(ScopeReport {
                scan,
                resources: Vec::new(),
                findings: Vec::new(),
                ignored: Vec::new(),
                tags: Arc::default(),
            });
            match catalog.impact(declaration) {
                Ok(differences) if differences.is_empty() => {}
                Ok(differences) => {
                    let mut finding = Finding::new(FindingKind::SpecChange, subject.clone(), String::new(), at);
                    finding.set_differences(differences);
                    let (open, ignored) = crate::compare::silence(finding, &self.settings.ignore, at.date_naive());
                    report.findings.extend(open);
                    report.ignored.extend(ignored);
                }
                Err(why) => problems.errors.push(Problem::at(
                    &declaration.at.file,
                    declaration.at.line,
                    format!("what changed for {} is not known: {why}", declaration.at.address),
                )),
            }
            report.resources.push(Checked {
                subject,
                status: Status::Unknown,
                unverified: Vec::new(),
                note: None,
                launched_by: Vec::new(),
            });
        }
        problems.warnings.extend(super::uncovered(catalog, &declarations));
        let overview =
            Overview { scopes: scopes.keys().cloned().collect(), problems, offline: true, ..Overview::default() };
        Report {
            overview: Arc::new(overview),
            scopes: scopes.into_iter().map(|(scope, report)| (scope, Arc::new(report.sorted()))).collect(),
            ..Report::default()
        }
    }
}
