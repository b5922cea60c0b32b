//! What each type of backend makes of its settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::backend_settings::BackendSettings;
use crate::files::without_dots;
use crate::formats::{HcpBackend, HcpWorkspaces, HttpBackend, RemoteBackend, S3Backend};
use crate::model::Str;

const LOCAL_STATE: &str = "terraform.tfstate";
const LOCAL_WORKSPACES: &str = "terraform.tfstate.d";

pub enum Backend {
    Local(LocalBackend),
    Remote(RemoteBackend),
    /// A type that we do not read, such as `gcs`.
    Other(Str),
    /// Its settings do not say where the state is. The text says why, and what to do.
    Incomplete(String),
}

pub struct LocalBackend {
    /// The default workspace's state.
    pub path: PathBuf,
    pub workspace_dir: PathBuf,
}

impl LocalBackend {
    pub fn path_of(&self, workspace: &str) -> PathBuf {
        self.workspace_dir.join(workspace).join(LOCAL_STATE)
    }
}

impl Backend {
    pub fn default_in(folder: &Path) -> Self {
        Self::Local(LocalBackend { path: folder.join(LOCAL_STATE), workspace_dir: folder.join(LOCAL_WORKSPACES) })
    }

    pub fn hcp_workspaces(&self) -> Option<&HcpWorkspaces> {
        match self {
            Self::Remote(RemoteBackend::Hcp(hcp)) => Some(&hcp.workspaces),
            _ => None,
        }
    }

    /// Whether the code names its one workspace, so that the name tells people nothing more.
    pub fn names_its_workspace(&self) -> bool {
        matches!(self.hcp_workspaces(), Some(HcpWorkspaces::Named(_)))
    }

    /// The same for two backends that have the same states. Roots may share tags, so those give none.
    pub fn identity(&self) -> Option<String> {
        match self {
            Self::Remote(remote @ RemoteBackend::S3(s3)) => {
                Some(format!("{remote} {} {:?}", s3.workspace_key_prefix, s3.endpoint))
            }
            Self::Remote(RemoteBackend::Http(http)) => Some(http.address.clone()),
            Self::Remote(RemoteBackend::Hcp(HcpBackend { workspaces: HcpWorkspaces::Tagged { .. }, .. })) => None,
            Self::Remote(remote) => Some(remote.to_string()),
            Self::Local(local) => Some(local.path.to_string_lossy().into()),
            Self::Other(_) | Self::Incomplete(_) => None,
        }
    }
}

impl BackendSettings {
    /// `folder` is the root's.
    pub fn backend(&self, folder: &Path) -> Result<Backend, String> {
        Ok(match self.kind.as_str() {
            "local" => Backend::Local(self.local(folder)?),
            "s3" => Backend::Remote(RemoteBackend::S3(self.s3()?)),
            "http" => Backend::Remote(RemoteBackend::Http(self.http()?)),
            "cloud" | "remote" => Backend::Remote(RemoteBackend::Hcp(self.hcp()?)),
            "" => return Err("its backend cannot be worked out from files alone".into()),
            _ => Backend::Other(self.kind.clone()),
        })
    }

    fn lacks(&self, name: &str) -> String {
        let kind = &self.kind;
        format!("its {kind} backend has no {name}; run `terraform init` there, or set backend_config on its [[source]]")
    }

    /// For a setting that a read may well do without.
    fn if_known(&self, path: &[&str]) -> Option<String> {
        self.text(path).ok().flatten()
    }

    fn text_or_variable(&self, path: &[&str], variable: &str) -> Result<Option<String>, String> {
        Ok(self.text(path)?.or(std::env::var(variable).ok().filter(|value| !value.is_empty())))
    }

    fn local(&self, folder: &Path) -> Result<LocalBackend, String> {
        let path = self.text(&["path"])?.unwrap_or(LOCAL_STATE.into());
        let workspace_dir = self.text(&["workspace_dir"])?.unwrap_or(LOCAL_WORKSPACES.into());
        Ok(LocalBackend {
            path: without_dots(&folder.join(path)),
            workspace_dir: without_dots(&folder.join(workspace_dir)),
        })
    }

    fn s3(&self) -> Result<S3Backend, String> {
        let bucket = self.text(&["bucket"])?.ok_or_else(|| self.lacks("bucket"))?;
        let region = self.if_known(&["region"]);
        // Both become part of a host's name.
        if !is_made_of(&bucket, "-._") || region.as_ref().is_some_and(|region| !is_made_of(region, "-")) {
            return Err("its s3 backend's bucket or region is not a name that S3 takes; correct it".into());
        }
        let workspace_key_prefix = match self.get(&["workspace_key_prefix"]) {
            Some(prefix) if !prefix.is_null() => self.text(&["workspace_key_prefix"])?.unwrap_or_default(),
            _ => "env:".into(),
        };
        let endpoint = self.text(&["endpoints", "s3"])?.or(self.text(&["endpoint"])?);
        Ok(S3Backend {
            bucket,
            key: self.text(&["key"])?.ok_or_else(|| self.lacks("key"))?,
            workspace_key_prefix,
            region,
            endpoint: endpoint.map(|url| if url.contains("://") { url } else { format!("https://{url}") }),
            profile: self.if_known(&["profile"]),
            role_arn: self.if_known(&["assume_role", "role_arn"]).or(self.if_known(&["role_arn"])),
            external_id: self.if_known(&["assume_role", "external_id"]).or(self.if_known(&["external_id"])),
        })
    }

    fn http(&self) -> Result<HttpBackend, String> {
        Ok(HttpBackend {
            address: self.text_or_variable(&["address"], "TF_HTTP_ADDRESS")?.ok_or_else(|| self.lacks("address"))?,
            username: self.if_known(&["username"]),
            password: self.if_known(&["password"]),
        })
    }

    fn hcp(&self) -> Result<HcpBackend, String> {
        let hostname = self.text_or_variable(&["hostname"], "TF_CLOUD_HOSTNAME")?;
        let organization = self.text_or_variable(&["organization"], "TF_CLOUD_ORGANIZATION")?;
        Ok(HcpBackend {
            hostname: hostname.unwrap_or("app.terraform.io".into()),
            organization: organization.ok_or_else(|| self.lacks("organization"))?,
            workspaces: self.hcp_workspaces()?,
        })
    }

    fn hcp_workspaces(&self) -> Result<HcpWorkspaces, String> {
        if let Some(prefix) = self.text(&["workspaces", "prefix"])? {
            return Ok(HcpWorkspaces::Prefixed(prefix));
        }
        let tags = self.hcp_tags()?;
        if !tags.is_empty() {
            let project = self.text_or_variable(&["workspaces", "project"], "TF_CLOUD_PROJECT")?;
            return Ok(HcpWorkspaces::Tagged { tags, project });
        }
        let name = self.text_or_variable(&["workspaces", "name"], "TF_WORKSPACE")?;
        name.map(HcpWorkspaces::Named).ok_or_else(|| self.lacks("workspaces"))
    }

    fn hcp_tags(&self) -> Result<BTreeMap<String, Option<String>>, String> {
        let path = ["workspaces", "tags"];
        self.text(&path)?;
        let Some(mut written) = self.get(&path) else { return Ok(BTreeMap::new()) };
        // `.terraform` keeps a setting that can have several types together with its type.
        if let (Some(value), Some(_)) = (written.get("value"), written.get("type").and_then(|kind| kind.items())) {
            written = value;
        }
        let mut tags = BTreeMap::new();
        for name in written.items().unwrap_or_default() {
            tags.extend(name.text().map(|name| (name.into(), None)));
        }
        for (name, value) in written.entries().into_iter().flatten() {
            tags.insert(name.to_string(), value.text().map(String::from));
        }
        Ok(tags)
    }
}

fn is_made_of(name: &str, punctuation: &str) -> bool {
    name.chars().all(|letter| letter.is_ascii_alphanumeric() || punctuation.contains(letter))
}
