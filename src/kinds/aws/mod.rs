//! AWS's kinds.

pub mod address;
pub mod auto_scaling_group;
mod command;
pub mod fleet;
pub mod image;
pub mod instance;
pub mod launch_template;
pub mod launch_template_version;
pub mod launcher;
pub mod network_interface;
pub mod node_group;
pub mod security_group;
mod tagging;
pub mod volume;
