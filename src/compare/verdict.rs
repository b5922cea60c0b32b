//! What was found of one resource, and the builder that gathers it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::difference::name_loss;
use super::inspection::Inspected;
use super::{Target, is_gone};
use crate::model::{
    Checked, Difference, EVERY_FIELD, Entry, Finding, FindingKind, Kind, Lineage, Need, Note, Path, Status, Str,
    Subject, Time, Unverified, Value, within,
};

/// What was found of one resource, for one declaration or owner.
pub struct Verdict {
    pub checked: Checked,
    pub findings: Vec<Finding>,
    /// The fields that were seen equal, with their live values. They are listed only while the resource has a finding.
    pub equal: Vec<Entry>,
    /// The fields, blocks and lists that could not be compared this time. Silence on one of them proves nothing.
    pub unseen: Vec<String>,
    /// Nothing of it could be compared this time, though at another time it could.
    pub is_postponed: bool,
    /// The resource was seen to exist.
    pub exists: bool,
    /// Its declaration could not be held against the specifications.
    pub is_spec_unknown: bool,
    /// Its declaration only adds to the resource.
    pub is_contribution: bool,
    /// If it is the verdict that took the resource's inspection.
    pub(super) inspected: Option<Inspected>,
}

pub struct VerdictBuilder {
    pub subject: Subject,
    pub lineage: Option<Lineage>,
    pub note: Option<Note>,
    /// When it became outdated, where something other than our own scans has recorded that.
    pub outdated_since: Option<Time>,
    /// What would let more of it be compared.
    pub needs: Vec<Need>,
    pub is_spec_unknown: bool,
    now: Time,
    lists_equal_fields: bool,
    status: Status,
    findings: Vec<Finding>,
    differences: BTreeMap<FindingKind, Vec<Difference>>,
    unverified: Vec<Unverified>,
    unseen: Vec<String>,
    equal: Vec<Entry>,
    is_postponed: bool,
    has_compared: bool,
}

impl VerdictBuilder {
    pub fn new(target: &Target) -> Self {
        let circumstances = &target.context.circumstances;
        Self {
            subject: target.subject(),
            lineage: None,
            note: None,
            outdated_since: None,
            needs: Vec::new(),
            is_spec_unknown: false,
            now: circumstances.now,
            lists_equal_fields: circumstances.with_findings.contains(&target.id),
            status: Status::InSync,
            findings: Vec::new(),
            differences: BTreeMap::new(),
            unverified: Vec::new(),
            unseen: Vec::new(),
            equal: Vec::new(),
            is_postponed: false,
            has_compared: false,
        }
    }

    pub fn equal(&mut self, path: &Path, live: &Value) {
        self.has_compared = true;
        if self.lists_equal_fields {
            self.equal.push(Entry::new(path.clone(), live.clone()));
        }
    }

    /// A list was checked for items that nobody declares. That is a comparison, even if it is empty.
    pub fn checked_for_others(&mut self) {
        self.has_compared = true;
    }

    pub fn differs(&mut self, kind: FindingKind, difference: Difference) {
        self.has_compared |= kind != FindingKind::SpecChange;
        self.differences.entry(kind).or_default().push(difference);
    }

    /// Whether a difference has been found at this path, other than one that its declaration accepts.
    pub fn differs_in(&self, path: &Path) -> bool {
        let mut all = self.differences.values().flatten();
        all.any(|difference| difference.field.path() == Some(path) && difference.ignored_because.is_none())
    }

    /// Adds to its note, unless that tells of a conflict.
    pub fn remark(&mut self, remark: String) {
        match &mut self.note {
            Some(Note::Plain(note)) => *note += &format!("; {remark}"),
            Some(Note::Conflict(_)) => {}
            None => self.note = Some(Note::Plain(remark)),
        }
    }

    /// Only a part of what can be wrong with this field was seen, so an earlier difference in it stays open.
    pub fn keep_earlier_difference_in(&mut self, path: &Path) {
        self.equal.retain(|entry| entry.path != *path);
        self.unseen.push(path.to_string());
    }

    pub fn has_differences(&self) -> bool {
        !self.differences.is_empty()
    }

    /// A field could not be compared. An earlier difference in it stays open.
    pub fn unverified(&mut self, field: impl ToString, reason: impl Into<Arc<str>>) {
        self.unseen.push(field.to_string());
        self.unverified.push(Unverified { field: field.to_string(), reason: reason.into() });
    }

    /// More may be expected in this field, block or list than is known. An earlier difference in it stays open.
    pub fn may_expect_more_in(&mut self, extent: &str) {
        self.unseen.push(extent.into());
    }

    /// What was seen equal was compared with a stand-in, so every earlier difference stays open.
    pub fn keep_earlier_differences(&mut self) {
        self.equal.clear();
        self.may_expect_more_in(EVERY_FIELD);
    }

    pub fn is_unseen(&self, field: &str) -> bool {
        self.unseen.iter().any(|extent| within(field, extent))
    }

    /// The resource is passed over on purpose, so no earlier difference stays open.
    pub fn pass_over(&mut self, reason: impl Into<Arc<str>>) {
        self.unverified.push(Unverified { field: EVERY_FIELD.into(), reason: reason.into() });
    }

    /// The resource cannot be compared just now, so its earlier findings stay as they are.
    pub fn postpone(&mut self, reason: impl Into<Arc<str>>) {
        self.is_postponed = true;
        self.unverified(EVERY_FIELD, reason);
    }

    /// The scan goes without its whole kind, so no field is singled out as unverified. Its earlier findings stay.
    pub fn forgo(&mut self, reason: &str) {
        self.is_postponed = true;
        self.note = Some(Note::Plain(reason.into()));
        self.may_expect_more_in(EVERY_FIELD);
    }

    /// Not even whether it exists, or whose it is, is known.
    pub fn unknown(&mut self, reason: impl Into<Arc<str>>) {
        self.status = Status::Unknown;
        self.postpone(reason);
    }

    pub fn missing(&mut self, message: String) {
        self.status = Status::Missing;
        self.findings.push(self.finding(FindingKind::Missing, message));
    }

    pub fn unbound(&mut self, message: String, candidates: Vec<Str>) {
        self.status = Status::Unbound;
        self.findings.push(Finding { candidates, ..self.finding(FindingKind::Unbound, message) });
    }

    pub fn unmanaged(&mut self, message: String) {
        self.status = Status::Unmanaged;
        self.findings.push(self.finding(FindingKind::Unmanaged, message));
    }

    fn finding(&self, kind: FindingKind, message: String) -> Finding {
        Finding::new(kind, self.subject.clone(), message, self.now)
    }

    /// The verdict, and what it still needs.
    pub fn finish(mut self, target: &Target) -> (Verdict, Vec<Need>) {
        for (kind, mut differences) in std::mem::take(&mut self.differences) {
            for difference in &mut differences {
                name_loss(difference, target);
            }
            let mut finding = self.finding(kind, String::new());
            if let (FindingKind::Outdated, Some(since)) = (kind, self.outdated_since) {
                finding.since = since.min(self.now);
            }
            finding.set_differences(differences);
            if kind != FindingKind::SpecChange {
                finding.lineage = self.lineage.clone();
            }
            self.findings.push(finding);
        }
        for finding in &mut self.findings {
            add_tags(finding, target);
        }
        if self.status == Status::InSync && !self.has_compared {
            self.status = Status::NotCompared;
            if self.unverified.is_empty() && self.note.is_none() {
                self.note = Some(Note::Plain("no field is declared".into()));
            }
        }
        self.unverified.sort_by(|a, b| a.field.cmp(&b.field));
        self.unverified.dedup_by(|a, b| a.field == b.field);
        let declared_tags = match target.declaration {
            Some(declaration) if target.live.entries().is_empty() && self.findings.is_empty() => {
                declaration.fields.tag_texts().collect()
            }
            _ => BTreeMap::new(),
        };
        let verdict = Verdict {
            exists: self.status != Status::Unknown && !target.live.entries().is_empty() && !is_gone(target.live),
            checked: Checked {
                subject: self.subject,
                status: self.status,
                stale: false,
                unverified: self.unverified,
                note: self.note,
                launched_by: Vec::new(),
                declared_tags,
            },
            findings: self.findings,
            equal: self.equal,
            unseen: self.unseen,
            is_postponed: self.is_postponed,
            is_spec_unknown: self.is_spec_unknown,
            inspected: None,
            is_contribution: target.declaration.is_some_and(|declaration| declaration.policy.contributes),
        };
        (verdict, self.needs)
    }
}

/// Filters and ignore rules go by the live tags, and filters also by declared ones that the resource lacks.
pub(super) fn add_tags(finding: &mut Finding, target: &Target) {
    finding.tags.extend(target.live.tag_texts());
    let Some(declaration) = target.declaration else { return };
    let given_at_launch = declaration.fields.entries().iter().filter(|entry| {
        let field = entry.path.field;
        field.kind == Kind::Tag && field.has(super::lineage::TAGS_AT_LAUNCH)
    });
    for tag in declaration.fields.tags().iter().chain(given_at_launch) {
        let key = tag.path.inner_key();
        if let Some(value) = tag.value.text()
            && target.live.tag(key) != Some(value)
        {
            finding.declared_tags.insert(key.into(), value.into());
        }
    }
}
