//! The config's settings for root modules: the `[terraform]` table, and the keys of a `[[source]]`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::config::SourceTable;
use super::values::Parsed;
use crate::formats::{RootSettings, VarFile, Workspaces};
use crate::remote::backends::Allowed;

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Terraform")]
pub struct TerraformTable {
    /// The http backends and S3 endpoints that a repository may name. Each URL allows all that lies under it.
    pub allow_addresses: Vec<Parsed<WebAddress>>,
    /// The AWS profiles that a backend may name, by name or pattern.
    pub allow_profiles: Vec<String>,
    /// The roles that a backend may name, by ARN or pattern.
    pub allow_roles: Vec<String>,
}

pub struct WebAddress(reqwest::Url);

impl std::str::FromStr for WebAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match reqwest::Url::parse(text) {
            Ok(url) if ["http", "https"].contains(&url.scheme()) && !text.contains('*') => Ok(Self(url)),
            _ => Err("give a URL with no *, such as https://gitlab.example.com; it allows all that lies under it"),
        }
    }
}

impl From<TerraformTable> for Allowed {
    fn from(table: TerraformTable) -> Self {
        let addresses = table.allow_addresses.into_iter().map(|Parsed(WebAddress(url))| url).collect();
        Self { addresses, profiles: table.allow_profiles, roles: table.allow_roles }
    }
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "give a list of files, or a table that has such a list for each workspace")]
pub enum VarFiles {
    ForAll(Vec<String>),
    ByWorkspace(BTreeMap<String, Vec<String>>),
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "give a list of files and \"KEY=VALUE\", or a table of strings")]
pub enum BackendConfig {
    Arguments(Vec<String>),
    Values(BTreeMap<String, String>),
}

impl SourceTable {
    pub fn root_settings(&self) -> RootSettings {
        RootSettings {
            workspaces: Workspaces(self.workspaces.clone()),
            var_files: self.var_files.as_ref().map(VarFiles::in_order).unwrap_or_default(),
            backend_config: self.backend_config.as_ref().map(BackendConfig::arguments).unwrap_or_default(),
            config_folder: self.config_folder.clone(),
        }
    }
}

impl VarFiles {
    /// A later file wins, so those for one workspace come after those for a pattern.
    fn in_order(&self) -> Vec<VarFile> {
        let mut files = Vec::new();
        let mut add = |paths: &[String], workspaces: Workspaces| {
            files.extend(paths.iter().map(|path| VarFile { path: path.clone(), workspaces: workspaces.clone() }));
        };
        match self {
            Self::ForAll(paths) => add(paths, Workspaces::default()),
            Self::ByWorkspace(lists) => {
                for (pattern, paths) in lists {
                    add(paths, Workspaces(vec![pattern.clone()]));
                }
            }
        }
        files.sort_by_key(|file| file.workspaces.names().is_some());
        files
    }
}

impl BackendConfig {
    fn arguments(&self) -> Vec<String> {
        match self {
            Self::Arguments(arguments) => arguments.clone(),
            Self::Values(values) => values.iter().map(|(key, value)| format!("{key}={value}")).collect(),
        }
    }
}
