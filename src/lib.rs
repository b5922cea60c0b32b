//! fleetdrift compares a compute estate with what was declared for it, and never changes either.
//!
//! The library exists for the binary and its tests, and has no stable interface. `ARCHITECTURE.md` is the map.

pub mod cli;
pub mod clouds;
pub mod compare;
pub mod daemon;
pub mod document;
pub mod exclude;
pub mod files;
pub mod formats;
pub mod kinds;
pub mod model;
pub mod reader;
pub mod remote;
pub mod report;
pub mod scan;
pub mod spec;
pub mod store;
