//! `k8s://CONTEXT`: Crossplane's managed resources as the Kubernetes API has them, ids and all.

use std::error::Error;
use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Duration;

use axum::http::Request;
use kube::client::AuthError;
use kube::config::{ExecInteractiveMode, KubeConfigOptions, KubeconfigError};
use kube::{Client, Config};
use serde::Deserialize;

use crate::files::File;
use crate::formats::{ClusterResource, cluster_resources};
use crate::model::Problem;

#[derive(Clone, Debug)]
pub struct Cluster {
    /// Empty for the kubeconfig's current context, or else the cluster that we run in.
    pub context: String,
}

impl std::fmt::Display for Cluster {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "k8s://{}", self.context)
    }
}

#[derive(Deserialize)]
struct ListPage {
    metadata: ListMetadata,
}

#[derive(Deserialize)]
struct ListMetadata {
    #[serde(rename = "continue")]
    next_token: Option<String>,
}

impl Cluster {
    /// A file for each page of each listing. Part of a listing is never returned.
    pub async fn fetch(&self) -> Vec<Result<File, Problem>> {
        match self.list_all().await {
            Ok(files) => files.into_iter().map(Ok).collect(),
            Err(message) => vec![Err(Problem::at(&self.to_string().into(), 0, message))],
        }
    }

    async fn connect(&self) -> anyhow::Result<Client> {
        let mut config = if self.context.is_empty() {
            Config::infer().await?
        } else {
            let options = KubeConfigOptions { context: Some(self.context.clone()), ..Default::default() };
            Config::from_kubeconfig(&options).await?
        };
        config.connect_timeout = Some(Duration::from_secs(10));
        config.read_timeout = Some(Duration::from_secs(60));
        // An interactive plugin writes to our standard error, which is a log unless someone is at the terminal.
        let is_attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        if !is_attended && let Some(plugin) = &mut config.auth_info.exec {
            plugin.interactive_mode = Some(ExecInteractiveMode::Never);
        }
        Ok(config.try_into()?)
    }

    async fn list_all(&self) -> Result<Vec<File>, String> {
        let client = self.connect().await.map_err(|error| {
            let why = error.chain().find_map(without_secrets).unwrap_or_else(|| error.to_string());
            format!("no cluster to connect to: {why}; check KUBECONFIG and the context's name")
        })?;
        let served = client.list_api_groups().await.map_err(|error| explain("its API groups", &error))?.groups;
        let resources = cluster_resources();
        let mut files = Vec::new();
        for group in &served {
            let versions: Vec<&str> = group.versions.iter().map(|version| version.group_version.as_str()).collect();
            for resource in resources.iter().filter(|resource| resource.group == group.name) {
                let name = format!("{}.{}", resource.plural, group.name);
                let pages = list_best_version(&client, resource, &versions).await;
                for (number, page) in pages.map_err(|error| explain(&name, &error))?.into_iter().enumerate() {
                    files.push(self.file(&name, number, page));
                }
            }
        }
        if files.is_empty() {
            return Err(
                "the cluster serves none of Crossplane's EC2 kinds, and no NodeClaims; check the context".into()
            );
        }
        Ok(files)
    }

    fn file(&self, resource: &str, page: usize, text: String) -> File {
        let separator = if self.context.is_empty() { "" } else { "/" };
        let name = format!("{self}{separator}{resource}");
        let mut file = File::fetched(name.into(), Arc::from(text.into_bytes()), None);
        file.path.push(page.to_string());
        File { generated: true, ..file }
    }
}

/// The pages of a resource in the first of its group's `versions` that serves it, or no pages if none does.
async fn list_best_version(
    client: &Client,
    resource: &ClusterResource,
    versions: &[&str],
) -> Result<Vec<String>, kube::Error> {
    for version in versions {
        match list(client, &format!("/apis/{version}/{}", resource.plural)).await {
            Err(kube::Error::Api(status)) if status.code == 404 => {}
            Err(kube::Error::Api(status)) if status.code == 403 && resource.is_optional => {
                return Ok(vec![resource.forbidden_status()]);
            }
            result => return result,
        }
    }
    Ok(Vec::new())
}

async fn list(client: &Client, path: &str) -> Result<Vec<String>, kube::Error> {
    let mut pages = Vec::new();
    let mut token = None;
    loop {
        let parameters = kube::api::ListParams { limit: Some(500), continue_token: token, ..Default::default() };
        let request: Request<Vec<u8>> =
            kube::core::Request::new(path).list(&parameters).map_err(kube::Error::BuildRequest)?;
        let text = client.request_text(request).await?;
        let page: ListPage = serde_json::from_str(&text).map_err(kube::Error::SerdeError)?;
        pages.push(text);
        token = page.metadata.next_token.filter(|token| !token.is_empty());
        if token.is_none() {
            return Ok(pages);
        }
    }
}

fn explain(what: &str, error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) if status.code == 403 => {
            format!("listing {what} is forbidden; grant it as config/rbac.yaml does")
        }
        kube::Error::Api(status) if status.code == 401 => {
            "the cluster refused our credentials; sign in again".to_owned()
        }
        kube::Error::Api(status) => format!("listing {what} failed: {}", status.message),
        other => {
            let causes = || std::iter::successors(Some(other as &(dyn Error + 'static)), |cause| (*cause).source());
            let why = causes().find_map(without_secrets).or(causes().last().map(ToString::to_string));
            format!("listing {what} failed: {}; check that the cluster can be reached", why.unwrap_or_default())
        }
    }
}

/// Our own words for the errors that would quote the kubeconfig, a plugin's output or a proxy's URL.
fn without_secrets(error: &(dyn Error + 'static)) -> Option<String> {
    if let Some(KubeconfigError::Parse(error)) = error.downcast_ref() {
        let line = error.location().map(|at| format!(" at line {}", at.line())).unwrap_or_default();
        return Some(format!("the kubeconfig cannot be parsed{line}"));
    }
    if let Some(kube::Error::ProxyProtocolDisabled { .. } | kube::Error::ProxyProtocolUnsupported { .. }) =
        error.downcast_ref()
    {
        return Some("it cannot be reached through a proxy, which HTTPS_PROXY or the kubeconfig names".into());
    }
    let what_happened = match error.downcast_ref()? {
        AuthError::AuthExecRun { out, .. } => format!("failed ({})", out.status),
        AuthError::AuthExecParse(_)
        | AuthError::AuthExec(_)
        | AuthError::MalformedTokenExpirationDate(_)
        | AuthError::ParseTokenKey(_) => "gave no credentials".to_owned(),
        _ => return None,
    };
    Some(format!(
        "the kubeconfig's credential plugin {what_happened}; \
         to see what it prints, run `kubectl get --raw /api` with the same context"
    ))
}
