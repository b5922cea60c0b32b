//! AWS's kinds.

pub mod auto_scaling_group;
mod command;
pub mod fleet;
pub mod instance;
pub mod launch_template;
pub mod launch_template_version;
pub mod launcher;
pub mod security_group;
