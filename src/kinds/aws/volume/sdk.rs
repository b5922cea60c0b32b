//! The SDK's types for volumes.

use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::types as ec2;

use crate::clouds::aws::sdk::{enums, pages, structs};

enums!(ec2::VolumeAttachmentState, ec2::VolumeState, ec2::VolumeType);

pages! {
    ops::describe_volumes::DescribeVolumesOutput => volumes until next_token,
}

structs! {
    ec2::Volume => {
        volume_id size volume_type iops throughput multi_attach_enabled encrypted kms_key_id snapshot_id
        source_volume_id availability_zone availability_zone_id outpost_arn attachments tags state
    }
    ec2::VolumeAttachment => { instance_id device state }
}
