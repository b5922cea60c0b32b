//! One resource as it was at a time.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Finding, Resource, Time};

#[derive(Serialize, JsonSchema)]
pub struct StoredResource {
    pub resource: Resource,
    /// The end of its scope's last scan up to the time.
    pub scanned_at: Option<Time>,
    /// That scan read all that it was asked to. If not, the fields may be older.
    pub complete: bool,
    /// The end of the scan that first saw it with these fields.
    pub unchanged_since: Time,
    /// The end of the scan that no longer found it. The fields are then the last that it had.
    pub gone_at: Option<Time>,
    /// A launch template's include those of its latest version.
    pub fields: BTreeMap<String, serde_json::Value>,
    /// Those that were open, and not ignored.
    pub findings: Vec<Finding>,
    /// Those that ignore rules accepted, each with its `reason`.
    pub ignored: Vec<Finding>,
}
