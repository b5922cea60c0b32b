//! The commands for a volume's findings. None detaches or deletes, so none can lose data.

use super::declared::ANY_DEVICE;
use super::{ATTACHMENTS, STATE, ZONE};
use crate::kinds::aws::command::Command;
use crate::kinds::aws::instance;
use crate::model::{Advice, Difference, Estate, Fields, Finding, Replacement, ResourceKind};

const BEFORE_REPLACING: &str =
    "a new volume does not have this one's data: take this snapshot before the volume is replaced or destroyed";
const AFTER_ATTACHING: &str =
    "the instance may mount it and write to it; if it was detached on purpose, remove its attachment instead";

pub fn add(open: &mut [Finding], estate: &Estate) {
    for finding in open.iter_mut().filter(|finding| finding.subject.resource.kind == ResourceKind::Volume) {
        let Some(id) = finding.subject.resource.id.as_deref() else { continue };
        let Some(live) = estate.get(ResourceKind::Volume, id).filter(|_| !finding.stale) else { continue };
        let command = |action| Command::ec2(action, &estate.scope.region).option("volume-id", id);
        let mut advice = Vec::new();
        if finding.replacement != Replacement::None {
            advice.push(Advice::run(command("create-snapshot"), BEFORE_REPLACING));
        }
        for difference in &finding.differences {
            if let Some((instance, device)) = free_place(difference, live, estate) {
                let attach = command("attach-volume").option("instance-id", instance).option("device", device);
                advice.push(Advice::run(attach, AFTER_ATTACHING));
            }
        }
        finding.advice = advice;
    }
}

/// The instance and the device of an attachment that is gone, if EC2 would attach the volume there now.
fn free_place<'d>(difference: &'d Difference, volume: &Fields, estate: &Estate) -> Option<(&'d str, String)> {
    let id = difference.field.path().filter(|path| path.field == ATTACHMENTS)?.key.as_str();
    let device = difference.expected.shown().as_str()?.to_owned();
    let live = estate.get(ResourceKind::Instance, id)?;

    // The CLI gives some text a meaning of its own, such as `file://`.
    let is_plain = device != ANY_DEVICE && device.chars().all(|c| c.is_ascii_alphanumeric() || c == '/');
    let is_taken =
        live.each(instance::VOLUME_ID).iter().any(|other| instance::is_same_device(&other.path.key, &device));
    let can_attach = volume.text(STATE) == Some("available")
        && instance::final_state(live).is_none()
        && volume.text(ZONE) == live.text(instance::ZONE);
    if is_plain && !is_taken && can_attach { Some((id, device)) } else { None }
}
