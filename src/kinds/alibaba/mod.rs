//! Alibaba Cloud's kinds.

pub mod instance;
pub mod instance_group;
pub mod launch_template;
pub mod launch_template_version;
