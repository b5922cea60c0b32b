//! Gathers what is found of one resource, and turns it into a verdict.

use std::sync::Arc;

use super::bind::Unbound;
use super::{Judge, Verdict};
use crate::kinds::aws::instance::LAUNCH_TAGS;
use crate::model::{
    Action, Checked, Declaration, Difference, EVERY_FIELD, Entry, Fields, Finding, FindingKind, KEY_SEPARATOR, Kind,
    Lineage, Need, Path, Removal, Resource, ResourceKind, Status, Subject, Unverified, Value, split_version_id, within,
};

pub struct Sheet<'a> {
    pub judge: &'a Judge<'a>,
    pub declaration: Option<&'a Declaration>,
    /// Empty when there is no live resource.
    pub live: &'a Fields,
    pub subject: Subject,
    pub lineage: Option<Lineage>,
    pub needs: Vec<Need>,
    /// See [`Verdict::unseen`].
    pub unseen: Vec<String>,
    blind: bool,
    /// Some field was found equal or different.
    has_compared: bool,
    spec_blind: bool,
    status: Status,
    note: Option<String>,
    findings: Vec<Finding>,
    differences: Vec<(FindingKind, Difference)>,
    unverified: Vec<Unverified>,
    equal: Vec<Path>,
}

/// A field that differs, before it is judged.
pub struct Mismatch<'a> {
    pub kind: FindingKind,
    pub path: &'a Path,
    pub expected: &'a Value,
    pub live: &'a Value,
    /// The declaration's entry that asks for it: its own, or its reference to a launch template.
    pub asked_by: Option<&'a Entry>,
    /// The value comes from a launch template, not from the declaration.
    pub inherited: bool,
}

impl<'a> Sheet<'a> {
    pub fn new(
        judge: &'a Judge<'a>,
        kind: ResourceKind,
        id: Option<&str>,
        declaration: Option<&'a Declaration>,
    ) -> Self {
        let live = id.and_then(|id| match kind {
            ResourceKind::Version => judge.estate.get(ResourceKind::Template, split_version_id(id)?.0),
            _ => judge.estate.get(kind, id),
        });
        let live = live.unwrap_or(Fields::EMPTY);
        let name = live.name().map(Into::into);
        let resource = Resource { kind, id: id.map(Into::into), scope: judge.estate.scope.clone(), name };
        let (declared, owner) =
            declaration.map(|declaration| (declaration.at.clone(), declaration.owner.clone())).unzip();
        Self {
            judge,
            declaration,
            live,
            subject: Subject { resource, declared, owner },
            lineage: None,
            needs: Vec::new(),
            unseen: Vec::new(),
            blind: false,
            has_compared: false,
            spec_blind: false,
            status: Status::InSync,
            note: None,
            findings: Vec::new(),
            differences: Vec::new(),
            unverified: Vec::new(),
            equal: Vec::new(),
        }
    }

    pub fn not_bound(judge: &'a Judge<'a>, declaration: &'a Declaration, why: &Unbound) -> Self {
        let id = match why {
            Unbound::Missing { id, .. } => Some(id.as_str()),
            Unbound::Unseen { id, .. } => id.as_deref(),
            Unbound::Ambiguous { .. } => None,
        };
        let mut sheet = Self::new(judge, declaration.kind, id, Some(declaration));
        match why {
            // Its finding is filed under a resource that is not known just now.
            Unbound::Unseen { id: None, .. } if !judge.estate.recorded => sheet.spec_blind = true,
            _ => sheet.spec_changes(declaration),
        }
        match (why, &declaration.policy.busy) {
            (Unbound::Unseen { reason, .. }, _) => sheet.unknown(reason.clone()),
            (_, Some(reason)) => sheet.cannot_compare(reason.as_str()),
            (Unbound::Missing { .. }, _) if declaration.policy.removal == Some(Removal::Destroy) => {
                sheet.not_compared("the plan destroys it, and it is gone");
            }
            (Unbound::Missing { .. }, _) if declaration.policy.spot_request.is_some() => {
                sheet.not_compared("no instance fulfils its Spot request at present");
            }
            (Unbound::Missing { message, .. }, _) => {
                sheet.raise(FindingKind::Missing, Status::Missing, message.clone());
            }
            (Unbound::Ambiguous { message, candidates }, _) => {
                sheet.raise(FindingKind::Unbound, Status::Unbound, message.clone()).candidates = candidates.clone();
            }
        }
        sheet
    }

    pub fn id(&self) -> &str {
        self.subject.resource.id.as_deref().unwrap_or_default()
    }

    pub fn note(&mut self, note: String) {
        self.note = Some(note);
    }

    pub fn raise(&mut self, kind: FindingKind, status: Status, message: String) -> &mut Finding {
        self.status = status;
        self.findings.push_mut(Finding::new(kind, self.subject.clone(), message, self.judge.terms.now))
    }

    pub fn unknown(&mut self, reason: impl Into<Arc<str>>) {
        self.status = Status::Unknown;
        self.cannot_compare(reason);
    }

    pub fn cannot_compare(&mut self, reason: impl Into<Arc<str>>) {
        self.blind = true;
        self.unverified(EVERY_FIELD, reason);
    }

    /// It is passed over on purpose, so no earlier difference is kept open for it.
    pub fn not_compared(&mut self, reason: impl Into<Arc<str>>) {
        self.unverified.push(Unverified { field: EVERY_FIELD.into(), reason: reason.into() });
    }

    pub fn unverified(&mut self, field: impl ToString, reason: impl Into<Arc<str>>) {
        self.unseen.push(field.to_string());
        self.unverified.push(Unverified { field: field.to_string(), reason: reason.into() });
    }

    /// Its launch template could not be read, and might ask for any field.
    pub fn template_unknown(&mut self, reason: Arc<str>) {
        self.unverified("LaunchTemplate", reason);
        self.unseen.push(EVERY_FIELD.into());
    }

    pub fn is_unseen(&self, field: &str) -> bool {
        self.unseen.iter().any(|outer| within(field, outer))
    }

    pub fn equal(&mut self, path: &Path) {
        self.has_compared = true;
        if self.judge.terms.has_findings {
            self.equal.push(path.clone());
        }
    }

    /// Raises that the next apply will destroy or replace it, unless a field that differs already says so.
    pub fn removal(&mut self, declaration: &Declaration) {
        let Some(removal) = &declaration.policy.removal else { return };
        let replaces = |(kind, one): &(FindingKind, Difference)| {
            *kind == FindingKind::Drift && one.on_apply == Some(Action::Replace)
        };
        if self.differences.iter().any(replaces) {
            return;
        }
        let tool = declaration.at.format.tool();
        let (fate, basis) = match removal {
            Removal::Destroy => ("destroyed", format!("{tool} destroys it at the next apply")),
            Removal::Replace { because } => ("replaced", format!("{tool} replaces it at the next apply, as {because}")),
        };
        let difference = Difference {
            field: "Lifecycle".into(),
            expected: fate.into(),
            live: "exists".into(),
            on_apply: Some(Action::Replace),
            basis,
            ..Difference::default()
        };
        self.differences.push((FindingKind::Drift, difference));
    }

    pub fn spec_changes(&mut self, declaration: &Declaration) {
        let differences = self.judge.catalog.impact(declaration);
        self.spec_blind = differences.is_err();
        self.differences
            .extend(differences.into_iter().flatten().map(|difference| (FindingKind::SpecChange, difference)));
    }

    /// Lists the declaration's gaps as unverified.
    pub fn list_gaps(&mut self, declaration: &Declaration) {
        for gap in &declaration.gaps {
            self.unverified(&gap.field, gap.reason.reason.clone());
            self.unseen.push(gap.extent().into());
        }
    }

    pub fn differ(&mut self, mismatch: Mismatch) {
        let Mismatch { kind, path, expected, live, asked_by, inherited } = mismatch;
        if self.may_be_garbled(&mismatch) {
            return self
                .unverified(path, "CloudFormation returns text beyond ASCII as ?, so what was deployed is not known");
        }
        self.has_compared = true;
        let (remedy, mut basis) = self.remedy(&mismatch);
        let on_apply = self.declaration.map(|declaration| self.on_apply(declaration, &mismatch, remedy));
        if let Some((_, why)) = &on_apply {
            basis = format!("{basis}; {why}");
        }
        let origin = asked_by.and_then(|entry| entry.origin.as_ref());
        let spelling = if path.field.table().list().is_some() && !inherited {
            Some(path.to_string())
        } else {
            self.written_as(&mismatch).map(|written| asked_by.map_or(path, |entry| &entry.path).spelt(&written.path))
        };
        let difference = Difference {
            field: path.to_string(),
            expected: expected.shown(),
            live: live.shown(),
            remedy: Some(remedy),
            on_apply: on_apply.map(|(action, _)| action),
            basis,
            line: origin.map(|origin| origin.line).filter(|line| *line > 0),
            accept: spelling
                .as_ref()
                // An older default version is accepted by no edit: the latest one would then differ.
                .filter(|_| self.declaration.is_some_and(|declaration| declaration.kind == self.subject.resource.kind))
                .filter(|_| kind == FindingKind::Drift && !inherited && (origin.is_some() || *expected == Value::None))
                .map(|spelling| accepting(spelling, &mismatch)),
            spelling,
            seen_at: self.judge.estate.seen_at.get(&(self.id().into(), path.field)).copied(),
            stale: false,
            breaking: None,
            path: Some(path.clone()),
            texts: Value::secret_texts(expected, live),
        };
        self.differences.push((kind, difference));
    }

    pub fn has_differences(&self) -> bool {
        !self.differences.is_empty()
    }

    pub fn finish(mut self) -> (Verdict, Vec<Need>) {
        for kind in [FindingKind::Drift, FindingKind::Outdated, FindingKind::SpecChange] {
            let differences: Vec<_> =
                self.differences.extract_if(.., |(other, _)| *other == kind).map(|(_, one)| one).collect();
            if !differences.is_empty() {
                let mut finding = Finding::new(kind, self.subject.clone(), String::new(), self.judge.terms.now);
                if kind != FindingKind::SpecChange {
                    finding.lineage = self.lineage.clone();
                }
                finding.set_differences(differences);
                self.findings.push(finding);
            }
        }
        for finding in &mut self.findings {
            let tags = self.live.tags().iter();
            finding.tags = tags.filter_map(|tag| Some((tag.path.key.clone(), tag.value.text()?.into()))).collect();
            let declared =
                self.declaration.iter().flat_map(|one| one.fields.tags().iter().chain(one.fields.each(LAUNCH_TAGS)));
            let pairs =
                declared.filter_map(|tag| Some((tag.path.key.rsplit(KEY_SEPARATOR).next()?, tag.value.text()?)));
            let lacking = pairs.filter(|(key, value)| self.live.tag(key) != Some(value));
            finding.declared_tags = lacking.map(|(key, value)| (key.into(), value.into())).collect();
        }
        if self.status == Status::InSync && !self.has_compared {
            self.status = Status::NotCompared;
            if self.unverified.is_empty() {
                self.note.get_or_insert_with(|| "no field is declared".into());
            }
        }
        self.unverified.sort_by(|a, b| a.field.cmp(&b.field));
        self.unverified.dedup_by(|a, b| a.field == b.field);
        let checked = Checked {
            subject: self.subject,
            status: self.status,
            unverified: self.unverified,
            note: self.note,
            launched_by: Vec::new(),
        };
        let seen = checked.status != Status::Unknown && !self.live.entries().is_empty() && !super::is_gone(self.live);
        (
            Verdict {
                checked,
                findings: self.findings,
                equal: self.equal,
                unseen: self.unseen,
                blind: self.blind,
                seen,
                spec_blind: self.spec_blind,
            },
            self.needs,
        )
    }
}

fn accepting(spelling: &str, mismatch: &Mismatch) -> String {
    match (mismatch.live, mismatch.path.field.kind) {
        (Value::None, _) => format!("remove {spelling}"),
        (_, Kind::UserData) => format!("copy the live user data into {spelling}"),
        (live, Kind::Profile) if spelling.to_lowercase().ends_with(".arn") => {
            format!("set {spelling} to the ARN of {}", live.shown())
        }
        (live, _) => format!("set {spelling} to {}", live.shown()),
    }
}
