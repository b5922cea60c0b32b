//! What to do about a launcher whose next launch would fail.

use crate::model::{Advice, Finding, FindingKind, ResourceKind};

/// Advises the open `cannot_launch` findings of one kind of launcher. Only its owner knows what it should launch.
pub fn advise_mending(open: &mut [Finding], kind: ResourceKind) {
    for finding in open {
        if finding.kind == FindingKind::CannotLaunch && finding.subject.resource.kind == kind && !finding.stale {
            finding.advice = vec![Advice::instead(
                "restore what it names, or have it name another; until then do not refresh it, scale it in, or stop \
                 or terminate a member, since none may be launched in its place",
            )];
        }
    }
}
