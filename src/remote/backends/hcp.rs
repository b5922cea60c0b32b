//! HCP Terraform and Terraform Enterprise: a root's workspaces, and the current state of each.

use std::sync::Arc;

use futures::{StreamExt, stream};
use reqwest::{Response, StatusCode, Url};
use serde_json::Value;

use super::allowed::Allowed;
use super::token;
use super::web::{self, Credential, Secret, Web};
use crate::files::File;
use crate::formats::{HcpBackend, HcpWorkspaces, StateAnswer, StateRequest, WorkspaceState};
use crate::model::Problem;

const WORKSPACES_AT_ONCE: usize = 2;
const MOST_PAGES: u64 = 100;
const NOT_THE_API: &str = "its answer is not that of Terraform's API; check the hostname";

pub async fn fetch(
    backend: &HcpBackend,
    request: &StateRequest,
    web: &Web,
    allowed: &Allowed,
) -> Result<StateAnswer, String> {
    let base = base_url(&backend.hostname, allowed)?;
    let token = token::for_host(&backend.hostname)?;
    let credential = Credential { for_origin_of: base.clone(), secret: Secret::Token(token) };
    let api = Api { backend, request, web, base, credential };

    let listed = api.workspaces().await?;
    let states = stream::iter(listed).map(|workspace| api.state_of(workspace)).buffered(WORKSPACES_AT_ONCE);
    let states: Vec<Option<WorkspaceState>> = states.collect().await;
    Ok(StateAnswer { states: states.into_iter().flatten().collect(), ..StateAnswer::default() })
}

/// It is https, unless the operator allows this very host over http.
fn base_url(hostname: &str, allowed: &Allowed) -> Result<Url, String> {
    let is_host = hostname.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-:".contains(letter));
    let with_scheme = |scheme: &str| Url::parse(&format!("{scheme}://{hostname}/api/v2")).ok().filter(|_| is_host);
    let plain = with_scheme("http").filter(|url| allowed.has_address(url));
    plain.or(with_scheme("https")).ok_or("its hostname is not the name of a host".into())
}

struct Api<'a> {
    backend: &'a HcpBackend,
    request: &'a StateRequest,
    web: &'a Web,
    base: Url,
    credential: Credential,
}

impl Api<'_> {
    fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend(segments);
        }
        url
    }

    fn organization_url(&self, segments: &[&str]) -> Url {
        self.url(&[&["organizations", self.backend.organization.as_str()], segments].concat())
    }

    async fn get(&self, url: &Url) -> Result<Response, String> {
        let response = self.web.get(url, Some(&self.credential), None).await?;
        let cure = match response.status() {
            StatusCode::OK => return Ok(response),
            StatusCode::UNAUTHORIZED => "the token is wrong or has expired",
            StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => {
                "check the names, and that the token may read the workspace and its state versions"
            }
            _ => "try again later",
        };
        Err(format!("it answered HTTP {}; {cure}", response.status()))
    }

    async fn json(&self, url: &Url) -> Result<Value, String> {
        serde_json::from_slice(&web::body(self.get(url).await?).await?).map_err(|_| NOT_THE_API.into())
    }

    async fn workspaces(&self) -> Result<Vec<Value>, String> {
        let mut filters: Vec<(String, String)> = Vec::new();
        match &self.backend.workspaces {
            HcpWorkspaces::Named(name) => {
                let mut answer = self.json(&self.organization_url(&["workspaces", name])).await?;
                return Ok(vec![answer.get_mut("data").ok_or(NOT_THE_API)?.take()]);
            }
            HcpWorkspaces::Prefixed(prefix) => filters.push(("search[name]".into(), prefix.clone())),
            HcpWorkspaces::Tagged { tags, project } => {
                let mut names = Vec::new();
                for (index, (key, value)) in tags.iter().enumerate() {
                    match value {
                        Some(value) => {
                            filters.push((format!("filter[tagged][{index}][key]"), key.clone()));
                            filters.push((format!("filter[tagged][{index}][value]"), value.clone()));
                        }
                        None => names.push(key.as_str()),
                    }
                }
                if !names.is_empty() {
                    filters.push(("search[tags]".into(), names.join(",")));
                }
                if let Some(project) = project {
                    filters.push(("filter[project][id]".into(), self.project_id(project).await?));
                }
            }
        }
        self.list("workspaces", &filters).await
    }

    async fn project_id(&self, name: &str) -> Result<String, String> {
        let projects = self.list("projects", &[("filter[names]".into(), name.into())]).await?;
        let named = projects.iter().find(|project| project["attributes"]["name"] == name);
        let id = named.and_then(|project| project["id"].as_str());
        id.map(str::to_owned).ok_or(format!("the token sees no project that is named {name:?}"))
    }

    async fn list(&self, collection: &str, filters: &[(String, String)]) -> Result<Vec<Value>, String> {
        let mut all = Vec::new();
        for page in 1..=MOST_PAGES {
            let mut url = self.organization_url(&[collection]);
            let paging = [("page[size]", "100".to_owned()), ("page[number]", page.to_string())];
            url.query_pairs_mut().extend_pairs(filters).extend_pairs(paging);
            let answer = self.json(&url).await?;
            all.extend_from_slice(answer["data"].as_array().ok_or(NOT_THE_API)?);
            if answer["meta"]["pagination"]["next-page"].is_null() {
                return Ok(all);
            }
        }
        Err(format!("it lists more than {MOST_PAGES} pages of {collection}"))
    }

    /// `None` for a workspace that is not wanted, or has never had a state.
    async fn state_of(&self, workspace: Value) -> Option<WorkspaceState> {
        let full_name = workspace["attributes"]["name"].as_str().unwrap_or_default();
        let name = match &self.backend.workspaces {
            HcpWorkspaces::Prefixed(prefix) => full_name.strip_prefix(prefix.as_str())?,
            HcpWorkspaces::Named(_) | HcpWorkspaces::Tagged { .. } => full_name,
        };
        let current = workspace.pointer("/relationships/current-state-version/data");
        if !self.request.workspaces.includes(name) || current.is_some_and(Value::is_null) {
            return None;
        }
        let file_name: Arc<str> = format!("{}/{}/{full_name}", self.backend.hostname, self.backend.organization).into();
        let known = self.request.known.get(&file_name).map(String::as_str);
        let file = if known.is_some() && known == current.and_then(|version| version["id"].as_str()) {
            Ok(File::fetched(file_name, Arc::default(), known.map(str::to_owned)))
        } else {
            let downloaded = self.download(&workspace, &file_name, known).await;
            downloaded.map_err(|why| Problem::at(&file_name, 0, format!("cannot be read: {why}")))
        };
        Some(WorkspaceState { workspace: name.into(), file })
    }

    async fn download(&self, workspace: &Value, name: &Arc<str>, known: Option<&str>) -> Result<File, String> {
        let workspace_id = workspace["id"].as_str().ok_or(NOT_THE_API)?;
        let current = self.json(&self.url(&["workspaces", workspace_id, "current-state-version"])).await?;
        let version = current["data"]["id"].as_str().ok_or(NOT_THE_API)?;
        if known == Some(version) {
            return Ok(File::fetched(name.clone(), Arc::default(), Some(version.into())));
        }
        let link = current["data"]["attributes"]["hosted-state-download-url"].as_str().filter(|link| !link.is_empty());
        let link = link.ok_or("its state version has no download; let the token read state, not only outputs")?;
        let bytes = web::body(self.get(&web::follow(&self.base, link)?).await?).await?;
        let written_at = current["data"]["attributes"]["created-at"].as_str().and_then(|time| time.parse().ok());
        Ok(File { written_at, ..File::fetched(name.clone(), bytes, Some(version.into())) })
    }
}
