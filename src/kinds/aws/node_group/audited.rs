//! The calls that change an EKS node group.

use super::{NodeGroup, id};
use crate::clouds::audit::Evidence::{GivesFieldAfter, Has, ListsKey, Name};
use crate::clouds::audit::Leaves::{Set, Unset};
use crate::clouds::audit::{Audited, Write, Writer, removes, sets};

const CONFIGURE: &str = "UpdateNodegroupConfig";
const SETTINGS: &[&str] = &["ScalingConfig", "UpdateConfig", "NodeRepairConfig", "WarmPoolConfig"];

const WRITERS: &[Writer] = &[
    removes("DeleteNodegroup").also_by_name(),
    sets("TagResource", &["Tags"], ListsKey("tags")).leaving(Set).also_by_name(),
    sets("UntagResource", &["Tags"], ListsKey("tagKeys")).leaving(Unset).also_by_name(),
    sets(CONFIGURE, SETTINGS, GivesFieldAfter("")).also_by_name(),
    sets(CONFIGURE, &["Labels"], ListsKey("labels.addOrUpdateLabels")).leaving(Set).also_by_name(),
    sets(CONFIGURE, &["Labels"], ListsKey("labels.removeLabels")).leaving(Unset).also_by_name(),
    sets(CONFIGURE, &["Taints"], Has("taints")).also_by_name(),
    sets("UpdateNodegroupVersion", &["Version", "ReleaseVersion"], Name).also_by_name(),
    sets("UpdateNodegroupVersion", &["LaunchTemplate"], Has("launchTemplate")).also_by_name(),
];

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
