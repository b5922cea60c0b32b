//! The SDK's types for launch templates.

use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::types as ec2;

use crate::clouds::aws::sdk::{pages, structs};

pages! {
    ops::describe_launch_templates::DescribeLaunchTemplatesOutput => launch_templates until next_token,
}

structs! {
    ec2::LaunchTemplate => { launch_template_id launch_template_name default_version_number latest_version_number tags }
}
