//! AWS's kinds.

pub mod auto_scaling_group;
pub mod fleet;
pub mod instance;
pub mod launch_template;
pub mod launch_template_version;
pub mod launcher;
