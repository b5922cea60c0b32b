//! What a scan takes from the scope's earlier scans.

use std::collections::BTreeSet;

use anyhow::Result;

use super::ScopeScan;
use crate::clouds::Memory;
use crate::compare::{self, Claim};
use crate::model::{
    Estate, Finding, FindingKind, ImageUse, Need, OwnerKind, Resource, ResourceKind, Scan, TemplateHistory, VersionLine,
};
use crate::scan::placement::ResourceId;
use crate::store::{Recalled, Store};

/// The scope's last scan. It is empty where there was none, or there is no database.
#[derive(Default)]
pub struct Previous {
    pub scan: Option<Scan>,
    /// The findings that are open.
    pub findings: Vec<Finding>,
    pub images: Vec<ImageUse>,
    /// Read only if this scan can have a use for them.
    pub claims: Vec<Claim>,
    /// The declared resources with an open finding that have been seen in this scope. Read only for a search.
    pub seen_here: Vec<ResourceId>,
}

impl ScopeScan<'_> {
    pub(super) async fn recall(&self) -> Result<(Previous, Memory)> {
        let Some(store) = self.store else { return Ok(Default::default()) };
        let Recalled { scan, findings, memory } = store.recall(self.scope).await?;
        let mut previous = Previous { scan, findings, images: memory.images.clone(), ..Previous::default() };

        let loaded = &self.plan.loaded;
        let is_searching = !self.plan.placement.search.is_empty();
        let may_need_last_good = loaded.is_blind() || self.settings.has_stacks(loaded);
        if is_searching || may_need_last_good {
            previous.claims = store.claims(self.scope).await?;
        }
        if is_searching {
            previous.seen_here = seen_here(store, &previous.findings).await?;
        }
        Ok((previous, memory))
    }

    /// Answers each [`Need::Snapshot`]. The cloud cannot, since those instances are gone.
    pub(super) async fn add_last_snapshots(&self, estate: &mut Estate, needs: &BTreeSet<Need>) -> Result<()> {
        let Some(store) = self.store else { return Ok(()) };
        for need in needs {
            if let Need::Snapshot(id) = need
                && let Some(fields) = store.last_snapshot(self.scope, id).await?
            {
                estate.former.insert(id.clone(), fields);
            }
        }
        Ok(())
    }

    /// Groups and fleets that could not be listed are taken to launch what they did.
    pub(super) async fn template_histories(&self, store: &Store, estate: &Estate) -> Result<Vec<TemplateHistory>> {
        let mut histories = compare::template_histories(estate);
        let is_unlisted = |owner: OwnerKind| owner.resource_kind().is_some_and(|kind| estate.unlisted(kind).is_some());
        if !OwnerKind::ALL.iter().copied().any(is_unlisted) {
            return Ok(histories);
        }
        for old in store.templates(self.scope).await? {
            let Ok(position) = histories.binary_search_by(|new| new.id.cmp(&old.id)) else { continue };
            let versions = &mut histories[position].versions;
            for mut line in old.versions {
                line.launched_by.retain(|launcher| is_unlisted(launcher.owner.kind));
                for launcher in &mut line.launched_by {
                    launcher.stale = true;
                }
                match versions.binary_search_by(|new| line.number.cmp(&new.number)) {
                    Ok(at) => versions[at].launched_by.append(&mut line.launched_by),
                    Err(_) if line.launched_by.is_empty() => {}
                    Err(at) => versions.insert(at, VersionLine { default: false, latest: false, ..line }),
                }
            }
        }
        Ok(histories)
    }

    /// A failed listing of parts, such as volumes, must not look, in the snapshots, like a change to every instance.
    pub(super) async fn keep_unread_parts(&self, estate: &mut Estate) -> Result<()> {
        let Some(store) = self.store else { return Ok(()) };
        if !estate.has_unread_parts() || estate.unlisted(ResourceKind::Instance).is_some() {
            return Ok(());
        }
        for (id, last) in store.snapshots(self.scope, ResourceKind::Instance).await? {
            let mut kept = last.into_entries();
            kept.retain(|entry| estate.is_of_unread_parts(entry.path.field));
            if let Some(instance) = estate.all_mut(ResourceKind::Instance).get_mut(&id) {
                instance.extend(kept);
            }
        }
        Ok(())
    }
}

/// A resource that has a finding here and was never seen may be some other account's, so it is left out.
async fn seen_here(store: &Store, open: &[Finding]) -> Result<Vec<ResourceId>> {
    let mut seen = Vec::new();
    for finding in open.iter().filter(|finding| finding.subject.declared.is_some()) {
        let Resource { kind, id: Some(id), scope, .. } = &finding.subject.resource else { continue };
        let was_compared =
            matches!(finding.kind, FindingKind::Drift | FindingKind::Outdated) || finding.kind.is_inspected();
        if was_compared || store.last_snapshot(scope, id).await?.is_some() {
            seen.push(ResourceId { kind: *kind, id: id.clone() });
        }
    }
    Ok(seen)
}
