//! The types of a volume and of its attachment in each format. provider-aws has no attachment.

use super::parts::VOLUME;
use super::{ATTACHMENTS, TAGS, Volume};
use crate::document::Node;
use crate::formats::crossplane::referents::{INSTANCE, IdSource, KEY, Referent};
use crate::formats::crossplane::{self, Reference};
use crate::formats::terraform::{LeftOut, Unwritten};
use crate::formats::{Declarable, DeclaredAs, Schema, cloudformation, terraform};
use crate::model::{Action, Path, Value};
use crate::reader::Reader;

/// What is expected of an attachment whose device is not known.
pub(super) const ANY_DEVICE: &str = "any device";

impl Declarable for Volume {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 7] = [
    DeclaredAs::Crossplane(crossplane::Type {
        references: &[Reference::one("kmsKeyId", KEY)],
        is_optional_in_cluster: true,
        ..crossplane::Type::new(
            "ec2",
            "Volume",
            "volumes",
            Schema::new(&VOLUME, &["region", "tagSpecifications.resourceType"]),
        )
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[Reference::one("kmsKeyId", KEY)],
        is_optional_in_cluster: true,
        ..crossplane::Type::new(
            "ec2",
            "EBSVolume",
            "ebsvolumes",
            Schema::new(&VOLUME, &["region", "finalSnapshot", "tagsAll"]),
        )
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[
            Reference::one("volumeId", Referent::new("EBSVolume", IdSource::ExternalNameStarting("vol-"))),
            Reference::one("instanceId", INSTANCE),
        ],
        is_optional_in_cluster: true,
        ..crossplane::Type::new("ec2", "VolumeAttachment", "volumeattachments", UPJET_ATTACHMENT)
    }),
    DeclaredAs::CloudFormation(cloudformation::Type::new("AWS::EC2::Volume", Schema::new(&VOLUME, &[]))),
    DeclaredAs::CloudFormation(cloudformation::Type::new("AWS::EC2::VolumeAttachment", CLOUDFORMATION_ATTACHMENT)),
    DeclaredAs::Terraform(terraform::Type {
        contributors: &[terraform::Contributor {
            name: "aws_ec2_tag",
            target: "resource_id",
            read: |tag| terraform::contributed_tag(TAGS, &tag["key"]),
        }],
        left_out,
        ..terraform::Type::new(
            "aws_ebs_volume",
            Schema::new(&VOLUME, &["id", "arn", "region", "timeouts", "create_time", "final_snapshot"]),
        )
    }),
    DeclaredAs::Terraform(terraform::Type::new("aws_volume_attachment", TERRAFORM_ATTACHMENT)),
];

const UPJET_ATTACHMENT: Schema = Schema::new(
    &VOLUME,
    &["region", "volumeId", "instanceId", "deviceName", "forceDetach", "skipDestroy", "stopInstanceBeforeDetaching"],
)
.adding_to(&["volumeId"])
.with_reader(|body, reader| read_attachment(body, "instanceId", "deviceName", reader));

const CLOUDFORMATION_ATTACHMENT: Schema = Schema::new(&VOLUME, &["VolumeId", "InstanceId", "Device", "EbsCardIndex"])
    .adding_to(&["VolumeId"])
    .with_reader(|body, reader| read_attachment(body, "InstanceId", "Device", reader));

const TERRAFORM_ATTACHMENT: Schema = Schema::new(
    &VOLUME,
    &[
        "id",
        "region",
        "timeouts",
        "volume_id",
        "instance_id",
        "device_name",
        "force_detach",
        "skip_destroy",
        "stop_instance_before_detaching",
    ],
)
.adding_to(&["volume_id"])
.with_reader(|body, reader| read_attachment(body, "instance_id", "device_name", reader));

fn left_out(unwritten: &Unwritten) -> LeftOut {
    match unwritten.path {
        "multi_attach_enabled" | "volume_initialization_rate" => LeftOut::Cleared,
        _ => LeftOut::Accepted,
    }
}

/// A tool makes a new attachment for any change, and that keeps the volume.
fn read_attachment(body: &Node, instance_key: &str, device_key: &str, reader: &mut Reader) {
    if let Some(id) = reader.required_id(body, instance_key, "Attachments") {
        let device = &body[device_key];
        let value = Value::Text(device.word().unwrap_or(ANY_DEVICE).trim().into());
        reader.add(Path::new(ATTACHMENTS, id), value, device.line, device_key, Action::InPlace);
    }
}
