//! The calls that change an EKS node group.

use super::{NodeGroup, id};
use crate::clouds::audit::Evidence::{GivesFieldAfter, Judged, ListsKey, Name};
use crate::clouds::audit::Leaves::{Set, Unset};
use crate::clouds::audit::{Audited, Effect, Fit, Write, Writer, found_at, removes, sets};
use crate::document::Node;

const CONFIGURE: &str = "UpdateNodegroupConfig";
const SETTINGS: &[&str] = &["ScalingConfig", "UpdateConfig", "NodeRepairConfig", "WarmPoolConfig"];

const WRITERS: &[Writer] = &[
    removes("DeleteNodegroup").also_by_name(),
    sets("TagResource", &["Tags"], ListsKey("tags")).leaving(Set).also_by_name(),
    sets("UntagResource", &["Tags"], ListsKey("tagKeys")).leaving(Unset).also_by_name(),
    sets(CONFIGURE, SETTINGS, GivesFieldAfter("")).also_by_name(),
    sets(CONFIGURE, &["Labels"], ListsKey("labels.addOrUpdateLabels")).leaving(Set).also_by_name(),
    sets(CONFIGURE, &["Labels"], ListsKey("labels.removeLabels")).leaving(Unset).also_by_name(),
    sets(CONFIGURE, &["Taints"], Judged(gives_taints)).also_by_name(),
    sets("UpdateNodegroupVersion", &["Version", "ReleaseVersion"], Name).also_by_name(),
    sets("UpdateNodegroupVersion", &["LaunchTemplate"], GivesFieldAfter("")).also_by_name(),
];

/// A call lists only the taints that it adds or removes. Each must be there afterwards, or not.
fn gives_taints(write: &Write, effect: &Effect) -> Fit {
    let [after, _] = effect.snapshots;
    let live = after.shown();
    let is_live = |given: &&Node| {
        live["Taints"].as_array().into_iter().flatten().any(|taint| {
            let agrees = |name| {
                found_at(given, name)
                    .iter()
                    .all(|part| part.text().unwrap_or_default() == taint[name].as_str().unwrap_or_default())
            };
            ["Key", "Value", "Effect"].into_iter().all(agrees)
        })
    };
    let added = found_at(&write.request, "taints.addOrUpdateTaints");
    let removed = found_at(&write.request, "taints.removeTaints");
    (write.has("taints") && added.iter().all(is_live) && !removed.iter().any(is_live)).into()
}

impl Audited for NodeGroup {
    fn writers(&self) -> &'static [Writer] {
        WRITERS
    }

    /// A call gives the cluster and the node group apart, or within an ARN that may be percent-encoded.
    fn is_target(&self, write: &Write, wanted: &str) -> Option<bool> {
        if let Some(arn) = write.texts("resourceArn").first() {
            let arn = percent_encoding::percent_decode_str(arn).decode_utf8_lossy();
            return Some(arn.contains(&format!(":nodegroup/{wanted}/")));
        }
        let clusters = [write.texts("name"), write.texts("clusterName")].concat();
        Some(id::join(clusters.first()?, write.texts("nodegroupName").first()?) == wanted)
    }
}
