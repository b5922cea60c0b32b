//! A launch template's versions, and who runs each.

use serde::{Deserialize, Serialize};

use super::{Owner, Scope, Str};

#[derive(Serialize, Deserialize)]
pub struct TemplateHistory {
    pub id: Str,
    pub name: Str,
    #[serde(flatten)]
    pub scope: Scope,
    /// Newest first.
    pub versions: Vec<VersionLine>,
}

#[derive(Serialize, Deserialize)]
pub struct VersionLine {
    pub number: u64,
    pub default: bool,
    pub latest: bool,
    pub deleted: bool,
    pub created_at: Option<Str>,
    pub created_by: Option<Str>,
    pub description: Option<Str>,
    /// `None` if the instances were not listed, or as on ECS do not say where they came from.
    pub instances: Option<usize>,
    /// Some of those instances.
    pub examples: Vec<Str>,
    pub launched_by: Vec<LaunchedBy>,
    /// The fields that differ from the known version before it.
    pub changes: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct LaunchedBy {
    #[serde(flatten)]
    pub owner: Owner,
    /// As the owner asks for it: a number, `$Latest` or `$Default`.
    pub version: Str,
    /// The last scan could not list owners of its kind, so it stands as it was.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
}
