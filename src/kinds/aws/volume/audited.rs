//! The calls that change a volume.

use super::Volume;
use crate::clouds::audit::Evidence::{GivesFieldAfter, Judged, Name};
use crate::clouds::audit::Leaves::{Set, Unset};
use crate::clouds::audit::{Audited, Effect, Fit, Write, Writer, removes, sets};
use crate::kinds::aws::tagging::{CREATE_TAGS, DELETE_TAGS};

const MODIFIED: &[&str] = &["Size", "VolumeType", "Iops", "Throughput", "MultiAttachEnabled"];

const WRITERS: &[Writer] = &[
    removes("DeleteVolume"),
    CREATE_TAGS,
    DELETE_TAGS,
    sets("ModifyVolume", MODIFIED, GivesFieldAfter("")).also_by_name(),
    sets("ModifyVolume", &["Iops", "Throughput"], Name).also_by_name().possibly(),
    sets("ModifyVolumeAttribute", &["AutoEnableIO"], GivesFieldAfter("")),
    sets("AttachVolume", &["Attachments"], Judged(is_for_the_instance)).leaving(Set),
    sets("DetachVolume", &["Attachments"], Judged(is_for_the_instance)).leaving(Unset),
];

/// A volume that has one attachment can be detached without naming the instance.
fn is_for_the_instance(write: &Write, effect: &Effect) -> Fit {
    if effect.outer_key().is_some_and(|instance| write.mentions(instance)) {
        return Fit::Sure;
    }
    if write.has("instanceId") { Fit::No } else { Fit::Possible }
}

impl Audited for Volume {
    fn writers(&self) -> &'static [Writer] {
        WRITERS
    }
}
