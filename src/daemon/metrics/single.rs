//! A series for each finding, up to a cap.

use super::{Families, MetricSettings, SCOPE, labels, seconds};
use crate::model::{Finding, Replacement, Report};
use crate::report::Tagging;

const FINDING: [&str; 6] = ["kind", "resource_kind", "resource_id", "source", "address", "owner"];

/// Those of replacements come first.
pub fn findings(families: &Families, report: &Report, settings: &MetricSettings, tagging: &Tagging) {
    let tags = settings.tag_labels.names();
    let since =
        families.gauge("finding_since_timestamp_seconds", "When an open finding opened.", &[&SCOPE, &FINDING, &tags]);
    let needed = families.gauge(
        "replacement_needed",
        "1 for a finding that takes, or may take, a replacement.",
        &[&SCOPE, &FINDING, &tags, &["reason"]],
    );
    let dropped = families.gauge("series_dropped", "Per-resource series left out because of metrics.max_series.", &[]);

    let mut findings = report.findings();
    findings.sort_by_key(|finding| finding.replacement);
    let replacements = Vec::from_iter(findings.iter().filter(|finding| finding.replacement != Replacement::None));
    for finding in replacements.iter().take(settings.max_series) {
        let mut values = finding_labels(finding, settings, tagging);
        values.push(finding.replacement.as_str());
        needed.with_label_values(&values).set(1.0);
    }
    let room_left = settings.max_series.saturating_sub(replacements.len());
    for finding in findings.iter().take(room_left) {
        since.with_label_values(&finding_labels(finding, settings, tagging)).set(seconds(finding.since));
    }
    let left_out = (replacements.len() + findings.len()).saturating_sub(settings.max_series);
    dropped.with_label_values::<&str>(&[]).set(left_out as f64);
}

/// The values of [`SCOPE`], [`FINDING`] and the tags' labels.
fn finding_labels<'a>(finding: &'a Finding, settings: &MetricSettings, tagging: &'a Tagging) -> Vec<&'a str> {
    let resource = &finding.subject.resource;
    let id = resource.id.as_deref().unwrap_or_default();
    let declared = finding.subject.declared.as_ref();
    let source = declared.map_or("", |declared| &declared.source);
    let address = declared.map_or("", |declared| &declared.address);
    let mut values = labels(
        &resource.scope,
        &[finding.kind.as_str(), resource.kind.as_str(), id, source, address, finding.subject.owner_or_empty()],
    );
    values.extend(settings.tag_labels.values(&tagging.of_finding(finding)));
    values
}
