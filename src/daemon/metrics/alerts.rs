//! The series that the alerts on findings are made of: one for each alert that there can be.

use std::collections::{BTreeMap, BTreeSet};

use prometheus::GaugeVec;

use super::tag_labels::{MANY, TagLabels};
use super::{Families, SCOPE, labels, seconds};
use crate::model::{Concern, Finding, FindingKind, Time, some_of};
use crate::report::{AlertFilter, Onsets, title};

const MOST_FIELDS: usize = 10;
const MOST_RESOURCES: usize = 3;

pub struct AlertSeries<'a> {
    tag_labels: &'a TagLabels,
    number: GaugeVec,
    oldest: GaugeVec,
    /// What changes while an alert fires is kept out of the others' labels, or the alert would end and begin again.
    info: GaugeVec,
}

impl<'a> AlertSeries<'a> {
    pub fn new(families: &Families, tag_labels: &'a TagLabels) -> Self {
        let tags = tag_labels.names();
        let names: &[&[&str]] = &[&SCOPE, &["owner", "kind", "concern", "selection"], &tags];
        Self {
            tag_labels,
            number: families.gauge("owner_concern_findings", "An owner's open findings that have a concern.", names),
            oldest: families.gauge("owner_concern_since_timestamp_seconds", "When the oldest of them began.", names),
            info: families.gauge(
                "owner_concern_info",
                "The fields or resources that they are about, for an alert's summary.",
                &[&SCOPE, &["kind", "selection", "names"]],
            ),
        }
    }

    /// The findings are of one scope, owner and kind, and have these values for the tags' labels.
    pub fn add(&self, findings: &[&Finding], tag_values: &[&str]) {
        let Some(Finding { kind, subject, .. }) = findings.first() else { return };
        if matches!(kind, FindingKind::Unmanaged | FindingKind::Unbound | FindingKind::SpecChange) {
            return;
        }
        let scope = &subject.resource.scope;
        let owner = subject.owner_or_empty();
        let tags = self.tag_labels.keys().zip(tag_values).filter(|(_, value)| **value != MANY);
        let tags = Vec::from_iter(tags.map(|(key, value)| (key.to_owned(), (*value).to_owned())));
        for &concern in Concern::ALL {
            for (began, concerned) in by_alert(findings, concern) {
                let Some(since) = concerned.iter().map(|finding| finding.since_of(concern)).min() else { continue };
                let selection = AlertFilter { concern, owner: owner.to_owned(), tags: tags.clone(), began }.encode();
                let mut values = labels(scope, &[owner, kind.as_str(), concern.as_str(), &selection]);
                values.extend_from_slice(tag_values);
                self.number.with_label_values(&values).set(concerned.len() as f64);
                self.oldest.with_label_values(&values).set(seconds(since));
                let names = names(*kind, &concerned, concern);
                self.info.with_label_values(&labels(scope, &[kind.as_str(), &selection, &names])).set(1.0);
            }
        }
    }
}

/// Those that have the concern. Losses go by when they began, so that a new one is a new alert.
fn by_alert<'f>(findings: &[&'f Finding], concern: Concern) -> BTreeMap<Option<Time>, Vec<&'f Finding>> {
    let concerned = Vec::from_iter(findings.iter().copied().filter(|finding| finding.has_concern(concern)));
    if concern != Concern::Loss {
        return BTreeMap::from([(None, concerned)]);
    }
    let onsets = Onsets::of(concerned.iter().copied());
    let mut alerts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for finding in concerned {
        alerts.entry(onsets.of_alert(finding)).or_default().push(finding);
    }
    alerts
}

/// The fields are without their keys, since anyone may read the metrics, and a key can be a rule's ports and peer.
fn names(kind: FindingKind, findings: &[&Finding], concern: Concern) -> String {
    if matches!(kind, FindingKind::Drift | FindingKind::Outdated | FindingKind::CannotLaunch) {
        let differences = findings.iter().flat_map(|finding| finding.differences_of(concern));
        return some_of(BTreeSet::from_iter(differences.map(|difference| difference.field.unkeyed())), MOST_FIELDS);
    }
    some_of(findings.iter().map(|finding| title(&finding.subject)), MOST_RESOURCES)
}
