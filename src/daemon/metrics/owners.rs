//! The series of each group, fleet, stack or source. They carry the tags' labels, and are never capped.

use std::collections::HashMap;

use super::alerts::AlertSeries;
use super::tag_labels::TagLabels;
use super::{Families, SCOPE, labels, seconds};
use crate::compare::main_subjects;
use crate::model::{Finding, Instance, OwnersRollout, Replacement, ScopeReport, Subject};
use crate::report::{Tagging, Tags};

pub struct Owners<'a> {
    pub families: &'a Families,
    pub tag_labels: &'a TagLabels,
    pub tagging: &'a Tagging<'a>,
}

impl<'a> Owners<'a> {
    pub fn findings(&self, findings: impl Iterator<Item = &'a Finding>) {
        let tags = self.tag_labels.names();
        let names: &[&[&str]] = &[&SCOPE, &["owner", "kind", "replacement"], &tags];
        let number = self.families.gauge("owner_findings", "Open findings of a group, fleet, stack or source.", names);
        let oldest =
            self.families.gauge("owner_oldest_finding_timestamp_seconds", "When the oldest of them opened.", names);
        let stricter = self.families.gauge(
            "owner_breaking_spec_changes",
            "Declarations that a stricter specification touches.",
            &[&SCOPE, &["owner"], &tags],
        );
        let alerts = AlertSeries::new(self.families, self.tag_labels);

        let mut by_owner: HashMap<_, Vec<&Finding>> = HashMap::new();
        for finding in findings {
            let key = (&finding.subject.resource.scope, finding.subject.owner_or_empty(), finding.kind);
            by_owner.entry(key).or_default().push(finding);
        }
        for ((scope, owner, kind), findings) in by_owner {
            for (values, findings) in self.tag_labels.split(findings, |finding| self.tagging.of_finding(finding)) {
                for replacement in Replacement::ALL {
                    let alike = findings.iter().filter(|finding| finding.replacement == *replacement);
                    let Some(since) = alike.clone().map(|finding| finding.since).min() else { continue };
                    let labels =
                        [labels(scope, &[owner, kind.as_str(), replacement.as_str()]), values.clone()].concat();
                    number.with_label_values(&labels).set(alike.count() as f64);
                    oldest.with_label_values(&labels).set(seconds(since));
                }
                let breaking = findings.iter().filter(|finding| is_breaking(finding)).count();
                if breaking > 0 {
                    stricter
                        .with_label_values(&[labels(scope, &[owner]), values.clone()].concat())
                        .set(breaking as f64);
                }
                alerts.add(&findings, &values);
            }
        }
    }

    pub fn images(&self, observed: &[&'a ScopeReport]) {
        let tags = self.tag_labels.names();
        let names: &[&[&str]] = &[&SCOPE, &["owner", "image_id"], &tags];
        let number = self.families.gauge("image_instances", "An owner's instances that run an image.", names);
        let created = self.families.gauge("image_created_timestamp_seconds", "When that image was created.", names);
        for scope in observed {
            let subjects = main_subjects(&scope.resources);
            let mut by_owner: HashMap<_, Vec<Option<&Subject>>> = HashMap::new();
            for Instance { id, setup, .. } in &scope.roster.instances {
                let Some(image) = setup.image.as_deref() else { continue };
                let subject = subjects.get(id.as_str()).copied();
                by_owner.entry((subject.map_or("", Subject::owner_or_empty), image)).or_default().push(subject);
            }
            let creations: HashMap<&str, _> =
                scope.images.iter().filter_map(|used| Some((used.image.id.as_str(), used.image.created_at?))).collect();
            let tags_of = |subject: &Option<&'a Subject>| match *subject {
                Some(subject) => self.tagging.of_subject(subject),
                None => Tags::default(),
            };
            for ((owner, image), instances) in by_owner {
                for (values, instances) in self.tag_labels.split(instances, tags_of) {
                    let labels = [labels(&scope.scan.scope, &[owner, image]), values].concat();
                    number.with_label_values(&labels).set(instances.len() as f64);
                    if let Some(created_at) = creations.get(image) {
                        created.with_label_values(&labels).set(seconds(*created_at));
                    }
                }
            }
        }
    }

    pub fn rollouts(&self, observed: &[&ScopeReport]) {
        let tags = self.tag_labels.names();
        let names: &[&[&str]] = &[&SCOPE, &["owner"], &tags];
        let progress =
            self.families.gauge("rollout_progress_ratio", "How far a rollout that is under way has come.", names);
        let failed = self.families.gauge("rollout_failed", "1 if a rollout failed, stalled or was rolled back.", names);
        for ScopeReport { scan, .. } in observed {
            for OwnersRollout { owner, rollout } in &scan.rollouts {
                let mut labels = labels(&scan.scope, &[&owner.name]);
                labels.extend(self.tag_labels.values(&self.tagging.of_owner(&scan.scope, owner)));
                failed.with_label_values(&labels).set(f64::from(rollout.is_in_trouble()));
                if rollout.is_running() {
                    progress.with_label_values(&labels).set(rollout.percent.unwrap_or(0) as f64 / 100.0);
                }
            }
        }
    }
}

fn is_breaking(finding: &Finding) -> bool {
    finding.differences.iter().any(|difference| difference.breaking == Some(true))
}
