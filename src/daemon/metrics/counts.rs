//! The counts of each scope.

use super::{Families, SCOPE, labels, unplaced};
use crate::model::{FindingKind, Replacement, Report, ResourceKind, ScopeReport, Status};

pub fn findings(families: &Families, observed: &[&ScopeReport], report: &Report) {
    let findings = families.gauge("findings", "Open findings.", &[&SCOPE, &["kind", "replacement"]]);
    for scope in observed {
        // Each series that can occur is there even at zero.
        for kind in FindingKind::ALL {
            let replacements = match kind {
                FindingKind::Drift | FindingKind::Outdated => Replacement::ALL,
                FindingKind::Retiring => &[Replacement::Required, Replacement::None],
                FindingKind::OldImage => &[Replacement::Required],
                _ => &[Replacement::None],
            };
            for replacement in replacements {
                let open = scope.findings.iter().filter(|one| one.kind == *kind && one.replacement == *replacement);
                let labels = labels(&scope.scan.scope, &[kind.as_str(), replacement.as_str()]);
                findings.with_label_values(&labels).set(open.count() as f64);
            }
        }
    }
    for finding in unplaced(report) {
        let scope = &finding.subject.resource.scope;
        findings.with_label_values(&labels(scope, &[finding.kind.as_str(), finding.replacement.as_str()])).inc();
    }
}

pub fn differences(families: &Families, observed: &[&ScopeReport]) {
    let differences =
        families.gauge("differences", "Differing fields of open findings.", &[&SCOPE, &["field", "remedy"]]);
    for ScopeReport { scan, findings, .. } in observed {
        for difference in findings.iter().flat_map(|finding| &finding.differences) {
            if let Some(remedy) = difference.remedy {
                differences
                    .with_label_values(&labels(&scan.scope, &[&difference.field.unkeyed(), remedy.as_str()]))
                    .inc();
            }
        }
    }
}

pub fn resources(families: &Families, observed: &[&ScopeReport], report: &Report) {
    let resources = families.gauge("resources", "Resources, by status.", &[&SCOPE, &["resource_kind", "status"]]);
    let unverified =
        families.gauge("unverified_fields", "Fields that could be called neither equal nor different.", &[&SCOPE]);
    for ScopeReport { scan, .. } in observed {
        unverified.with_label_values(&labels(&scan.scope, &[])).set(0.0);
        for status in Status::ALL.iter().filter(|status| **status != Status::CannotLaunch) {
            let labels = labels(&scan.scope, &[ResourceKind::Instance.as_str(), status.as_str()]);
            resources.with_label_values(&labels).set(0.0);
        }
    }
    for checked in report.resources() {
        let resource = &checked.subject.resource;
        resources.with_label_values(&labels(&resource.scope, &[resource.kind.as_str(), checked.status.as_str()])).inc();
        unverified.with_label_values(&labels(&resource.scope, &[])).add(checked.unverified.len() as f64);
    }
}
