//! What the tests and benchmarks share: a loopback AWS, estates to put in it, and the real binary to run against it.

pub mod accounts;
pub mod alibaba;
pub mod attributes;
pub mod binary;
pub mod browser;
pub mod churn;
pub mod client;
pub mod cloud;
pub mod ecs;
pub mod estate;
pub mod generate;
pub mod large;
pub mod launches;
pub mod machine;
pub mod monitor;
pub mod moto;
pub mod nginx;
mod node_groups;
pub mod plan;
pub mod security_groups;
pub mod services;
pub mod site;
pub mod source;
pub mod terraform;
pub mod trail;
mod xml;
