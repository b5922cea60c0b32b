//! A volume's fields.

use super::DESCRIBE_VOLUMES;
use crate::model::Action::{self, Ignore, InPlace, Refuse, Replace};
use crate::model::Kind::{self, *};
use crate::model::Seen::{self, In, Never};
use crate::model::{DERIVED, Field, Rows, SAME, Table, fact, field, ids};

pub const TABLE: Table = Table::named("volume");
pub(in crate::kinds) const ROWS: Rows = Rows::new("volume", FIELDS);

ids! { TABLE:
    SIZE = "Size",
    TYPE = "VolumeType",
    IOPS = "Iops",
    THROUGHPUT = "Throughput",
    ENCRYPTED = "Encrypted",
    ZONE = "AvailabilityZone",
    ATTACHMENTS = "Attachments[InstanceId]",
    TAGS = "Tags[Key].Value",
    STATE = "State",
}

type Remedy = (Action, &'static str);

const LISTED: Seen = In(DESCRIBE_VOLUMES, SAME);
const NOT_READ: Seen = Never("fleetdrift does not read it from volumes");
const MODIFY: Remedy = (InPlace, "ModifyVolume changes it while attached, up to four times in 24 hours");
const FIXED: Remedy = (Replace, "EC2 cannot change it on an existing volume");

/// provider-aws never updates a volume.
const fn modifiable(name: &'static str, kind: Kind) -> Field {
    field(name, kind, LISTED, MODIFY).xp(SAME, Ignore).cfn_applies(SAME, InPlace)
}

/// CloudFormation's schema calls these mutable, but it fails the update.
const fn fixed(name: &'static str, kind: Kind) -> Field {
    field(name, kind, LISTED, FIXED).cfn_applies(SAME, Refuse)
}

const FIELDS: &[Field] = &[
    modifiable("Size", Number).tf(SAME, InPlace),
    modifiable("VolumeType", Word).tf("type", InPlace),
    modifiable("Iops", Number).tf(SAME, InPlace),
    modifiable("Throughput", Number).tf(SAME, InPlace),
    field("MultiAttachEnabled", Flag, LISTED, (InPlace, "ModifyVolume changes it on a detached io2 volume"))
        .optional()
        .xp(SAME, Ignore)
        .cfn(SAME)
        .tf(SAME, Replace),
    fixed("Encrypted", Flag).xp(SAME, Ignore).tf(SAME, Replace),
    fixed("KmsKeyId", Key).optional().xp(SAME, Ignore).tf(SAME, Replace),
    fixed("SnapshotId", Text).optional().xp("snapshotID", Ignore).tf(SAME, Replace),
    fixed("SourceVolumeId", Text).optional(),
    fixed("AvailabilityZone", Text).xp(SAME, Ignore).tf(SAME, Replace),
    fixed("AvailabilityZoneId", Text),
    fixed("OutpostArn", Text).optional().xp("outpostARN", Ignore).tf(SAME, Replace),
    field("VolumeInitializationRate", Number, Never("it acts only while the volume is made"), FIXED)
        .cfn(SAME)
        .tf(SAME, InPlace),
    field("AutoEnableIO", Flag, NOT_READ, (InPlace, "ModifyVolumeAttribute changes it")).cfn(SAME),
    field("TrimOnAttach", Marker, NOT_READ, MODIFY).cfn(SAME),
    field("MultiAvailabilityZoneConfiguration", Marker, NOT_READ, MODIFY).cfn(SAME),
    // Its value is the device.
    field(
        "Attachments[InstanceId]",
        Text,
        In(DESCRIBE_VOLUMES, DERIVED),
        (InPlace, "AttachVolume attaches it to a running instance"),
    )
    .optional(),
    field("Tags[Key].Value", Tag, LISTED, (InPlace, "CreateTags and DeleteTags change it at any time"))
        .optional()
        .xp("tagSpecifications[].tags[key].value", Ignore)
        .cfn(SAME)
        .tf(SAME, InPlace),
    fact("State", Text, LISTED),
];
