//! Where a root module keeps its states, and what comes back from there. `remote` does the fetching.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::files::File;
use crate::model::{Glob, Problem, Str};

pub const DEFAULT_WORKSPACE: &str = "default";

/// What the config says of one source's root modules.
#[derive(Clone, Debug, Default)]
pub struct RootSettings {
    pub workspaces: Workspaces,
    pub var_files: Vec<VarFile>,
    /// Each is a file or `KEY=VALUE`, as `terraform init -backend-config` takes them.
    pub backend_config: Vec<String>,
    /// Where a file is looked for if the root's own folder lacks it.
    pub config_folder: PathBuf,
}

#[derive(Clone, Debug)]
pub struct VarFile {
    pub path: String,
    pub workspaces: Workspaces,
}

/// Names and patterns of workspaces. With none, it stands for them all.
#[derive(Clone, Debug, Default)]
pub struct Workspaces(pub Vec<String>);

impl Workspaces {
    pub fn includes(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|pattern| Glob::new(pattern).matches(name))
    }

    /// `None` if it takes a listing to know them.
    pub fn names(&self) -> Option<&[String]> {
        let has_patterns = self.0.iter().any(|name| name.contains(['*', '?']));
        if self.0.is_empty() || has_patterns { None } else { Some(&self.0) }
    }
}

/// A backend that is not on disk. All of it comes from the repository, and none of it is trusted.
#[derive(Clone)]
pub enum RemoteBackend {
    S3(S3Backend),
    Http(HttpBackend),
    Hcp(HcpBackend),
}

#[derive(Clone)]
pub struct S3Backend {
    pub bucket: String,
    pub key: String,
    pub workspace_key_prefix: String,
    pub region: Option<String>,
    pub endpoint: Option<String>,
    pub profile: Option<String>,
    pub role_arn: Option<String>,
    pub external_id: Option<String>,
}

#[derive(Clone)]
pub struct HttpBackend {
    pub address: String,
    pub username: Option<String>,
    pub password: Option<String>,
}

/// HCP Terraform or Terraform Enterprise.
#[derive(Clone)]
pub struct HcpBackend {
    pub hostname: String,
    pub organization: String,
    pub workspaces: HcpWorkspaces,
}

#[derive(Clone, Debug)]
pub enum HcpWorkspaces {
    Named(String),
    Prefixed(String),
    /// A tag's value is `None` where only its name is given.
    Tagged {
        tags: BTreeMap<String, Option<String>>,
        project: Option<String>,
    },
}

impl S3Backend {
    /// What the keys of the workspaces other than the default one start with.
    pub fn workspaces_prefix(&self) -> String {
        if self.workspace_key_prefix.is_empty() { String::new() } else { format!("{}/", self.workspace_key_prefix) }
    }

    pub fn key_of(&self, workspace: &str) -> String {
        if workspace == DEFAULT_WORKSPACE {
            return self.key.clone();
        }
        format!("{}{workspace}/{}", self.workspaces_prefix(), self.key)
    }

    /// `None` if the object is no state of this backend.
    pub fn workspace_of<'k>(&self, key: &'k str) -> Option<&'k str> {
        if key == self.key {
            return Some(DEFAULT_WORKSPACE);
        }
        let (workspace, rest) = key.strip_prefix(&self.workspaces_prefix())?.split_once('/')?;
        if rest == self.key && !workspace.is_empty() { Some(workspace) } else { None }
    }
}

impl HttpBackend {
    /// The address without its user and query, which may hold secrets.
    pub fn shown_address(&self) -> String {
        let address = self.address.split(['?', '#']).next().unwrap_or_default();
        let Some((scheme, rest)) = address.split_once("://") else { return address.into() };
        let authority = rest.split('/').next().unwrap_or_default();
        let user_length = authority.rfind('@').map_or(0, |at| at + 1);
        format!("{scheme}://{}", &rest[user_length..])
    }
}

impl fmt::Display for RemoteBackend {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::S3(s3) => write!(formatter, "s3://{}/{}", s3.bucket, s3.key),
            Self::Http(http) => formatter.write_str(&http.shown_address()),
            Self::Hcp(HcpBackend { hostname, organization, workspaces }) => {
                write!(formatter, "{hostname}/{organization}")?;
                match workspaces {
                    HcpWorkspaces::Named(name) => write!(formatter, "/{name}"),
                    HcpWorkspaces::Prefixed(prefix) => write!(formatter, "/{prefix}*"),
                    HcpWorkspaces::Tagged { .. } => Ok(()),
                }
            }
        }
    }
}

/// Asks for the states of one root module.
pub struct StateRequest {
    pub backend: RemoteBackend,
    pub workspaces: Workspaces,
    /// By a state's name, the version that need not be sent again.
    pub known: HashMap<Arc<str>, String>,
}

#[derive(Default)]
pub struct StateAnswer {
    pub states: Vec<WorkspaceState>,
    /// Why there may be more, and what to do about it.
    pub failure: Option<String>,
}

/// What a load has from the remote backends.
pub enum Answers {
    /// One for each request, in their order.
    Fetched(Vec<StateAnswer>),
    /// The command needs the states, and loads no credentials.
    Unavailable,
    /// The command only checks what is written, so no root must have a state.
    Unneeded,
}

pub struct WorkspaceState {
    pub workspace: Str,
    pub file: Result<File, Problem>,
}

impl StateAnswer {
    pub fn failed(why: impl Into<String>) -> Self {
        Self { failure: Some(why.into()), ..Self::default() }
    }
}
