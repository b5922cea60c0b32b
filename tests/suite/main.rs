//! The real binary over real HTTP and real SQLite. One test binary, because each would link the SDK again.
//!
//! Tests marked `#[ignore]` are slow, or need `../shared` or real servers; `.ci/run` runs them.

mod accounts;
mod advice;
mod alerts;
mod alibaba;
mod alibaba_credentials;
mod bad_input;
mod cases;
mod check;
mod cloudformation;
mod cluster;
mod credentials;
mod crossplane;
mod daemon;
mod doctor;
mod every_field;
mod faults;
mod filters;
mod formats;
mod generated;
mod history;
mod imports;
mod lineage;
mod listings;
mod moto;
mod pages;
mod placement;
mod recordings;
mod reload;
mod repository;
mod requests;
mod ros;
mod ros_shared;
mod secrets;
mod shared;
mod soak;
mod spec;
mod spec_order;
mod spec_shared;
mod store;
mod support;
mod terraform;
mod text;
mod upgrade;
mod verdicts;
