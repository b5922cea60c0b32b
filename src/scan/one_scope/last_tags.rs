//! Gives a resource that is gone the tags that it last had, so that it is still its team's.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::Duration;

use super::ScopeScan;
use crate::compare::{Verdict, is_gone};
use crate::model::{Checked, Finding, FindingKind, ResourceKind, Status, Str, Subject, Time};
use crate::store::Store;

type Tags = BTreeMap<Str, Str>;

impl ScopeScan<'_> {
    /// They come from the open finding, which outlasts the snapshots, or else from the last snapshot.
    pub(super) async fn keep_last_tags(&self, verdicts: &mut [Verdict], open: &[Finding]) -> Result<()> {
        let Some(store) = self.store else { return Ok(()) };
        let missing = open.iter().filter(|finding| finding.kind == FindingKind::Missing);
        let known: HashMap<_, _> = missing.map(|finding| (finding.subject.key(), &finding.tags)).collect();
        let mut last_report = None;
        for Verdict { checked, findings, .. } in verdicts {
            if checked.status != Status::Missing || findings.iter().any(|finding| !finding.tags.is_empty()) {
                continue;
            }
            let subject = &checked.subject;
            let Some(mut id) = subject.resource.id.clone() else { continue };
            let kept = known.get(&subject.key());
            if kept.is_none() && subject.resource.kind != ResourceKind::Instance {
                if last_report.is_none() {
                    last_report = Some(store.checked(self.scope).await?);
                }
                id = id_behind_name(subject, last_report.as_deref().unwrap_or_default()).unwrap_or(id);
            }
            let mut tags = match kept {
                Some(&tags) if !tags.is_empty() => tags.clone(),
                _ => self.stored_tags(store, subject.resource.kind, &id).await?,
            };
            if kept.is_none() && subject.resource.kind.has_members() {
                let last_report = last_report.as_deref().unwrap_or_default();
                for (key, value) in self.shared_by_members(store, subject.resource.kind, &id, last_report).await? {
                    tags.entry(key).or_insert(value);
                }
            }
            for finding in findings {
                finding.declared_tags.retain(|key, value| tags.get(key) != Some(value));
                finding.tags = tags.clone();
            }
        }
        Ok(())
    }

    /// A group goes by these too.
    async fn shared_by_members(&self, store: &Store, kind: ResourceKind, id: &str, report: &[Checked]) -> Result<Tags> {
        let mut shared: Option<Tags> = None;
        for Checked { subject, .. } in report {
            let is_its =
                subject.owner.as_ref().is_some_and(|of| of.name == id && of.kind.resource_kind() == Some(kind));
            if is_its
                && subject.resource.kind == ResourceKind::Instance
                && let Some(member) = &subject.resource.id
            {
                let tags = self.stored_tags(store, ResourceKind::Instance, member).await?;
                shared.get_or_insert_with(|| tags.clone()).retain(|key, value| tags.get(key) == Some(value));
            }
        }
        Ok(shared.unwrap_or_default())
    }

    /// A terminated instance can lose its tags while it is still listed.
    async fn stored_tags(&self, store: &Store, kind: ResourceKind, id: &str) -> Result<Tags> {
        let mut at = Time::MAX_UTC;
        while let Some(held) = store.snapshot_at(self.scope, kind, id, at).await? {
            if !held.content.tags().is_empty() || !is_gone(&held.content) {
                return Ok(held.content.tag_texts().collect());
            }
            at = held.from - Duration::milliseconds(1);
        }
        Ok(Tags::new())
    }
}

/// What is declared by its name is stored under its id, and is missing under its name.
fn id_behind_name(missing: &Subject, last_report: &[Checked]) -> Option<Str> {
    let wanted = &missing.resource;
    let mut resources = last_report.iter().map(|checked| &checked.subject.resource);
    resources.find(|resource| resource.kind == wanted.kind && resource.name == wanted.id)?.id.clone()
}
