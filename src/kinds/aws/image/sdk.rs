//! The SDK's types for images.

use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::types as ec2;

use crate::clouds::aws::sdk::{enums, pages, structs};

enums! { ec2::ImageState }

pages! {
    ops::describe_images::DescribeImagesOutput => images until next_token,
    ops::describe_instance_image_metadata::DescribeInstanceImageMetadataOutput
        => instance_image_metadata until next_token,
}

structs! {
    ec2::Image, ec2::ImageMetadata => { image_id name state creation_date deprecation_time image_allowed }
    ec2::InstanceImageMetadata => { instance_id image_metadata }
}
