//! The `http` backend, as GitLab offers it: one state at one address.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use reqwest::{StatusCode, Url};

use super::allowed::{self, Allowed};
use super::variable;
use super::web::{self, Credential, Secret, Web};
use crate::files::File;
use crate::formats::{DEFAULT_WORKSPACE, HttpBackend, StateAnswer, StateRequest, WorkspaceState};

pub async fn fetch(
    backend: &HttpBackend,
    request: &StateRequest,
    web: &Web,
    allowed: &Allowed,
) -> Result<StateAnswer, String> {
    if !request.workspaces.includes(DEFAULT_WORKSPACE) {
        return Ok(StateAnswer::default());
    }
    let url = Url::parse(&backend.address).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let mut url = url.ok_or("its address is not an http or https URL")?;
    let operators_url = variable("TF_HTTP_ADDRESS").and_then(|address| Url::parse(&address).ok());
    if operators_url.as_ref() != Some(&url) && !allowed.has_address(&url) {
        let cure = allowed::cure("allow_addresses", &url.origin().ascii_serialization());
        return Err(format!("an address that a repository names is not used unless you allow it; {cure}"));
    }
    let credential = credential(backend, &url, operators_url.as_ref());
    // Neither can fail on a URL that has a host.
    url.set_username("").and(url.set_password(None)).ok();

    let name: Arc<str> = backend.shown_address().into();
    let known = request.known.get(&name);
    let response = web.get(&url, credential.as_ref(), known.map(String::as_str)).await?;
    let file = match response.status() {
        StatusCode::OK => {
            let etag = web::etag(&response);
            File::fetched(name, web::body(response).await?, etag)
        }
        StatusCode::NOT_MODIFIED if known.is_some() => File::fetched(name, Arc::default(), known.cloned()),
        StatusCode::NO_CONTENT | StatusCode::NOT_FOUND => return Ok(StateAnswer::default()),
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
            return Err(format!("it answered HTTP {status}; set TF_HTTP_USERNAME and TF_HTTP_PASSWORD"));
        }
        status => return Err(format!("it answered HTTP {status}; check the address and the server")),
    };
    let state = WorkspaceState { workspace: DEFAULT_WORKSPACE.into(), file: Ok(file) };
    Ok(StateAnswer { states: vec![state], ..StateAnswer::default() })
}

/// Where the environment names an address as well, its password is for that host alone.
fn credential(backend: &HttpBackend, url: &Url, operators_url: Option<&Url>) -> Option<Credential> {
    let may_use_environment = operators_url.is_none_or(|own| own.origin() == url.origin());
    let of_environment = |name| if may_use_environment { variable(name) } else { None };
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let user_in_url = Some(url.username()).filter(|name| !name.is_empty());

    let username = backend.username.clone().or(user_in_url.map(decoded)).or(of_environment("TF_HTTP_USERNAME"))?;
    let password = backend.password.clone().or(url.password().map(decoded)).or(of_environment("TF_HTTP_PASSWORD"));
    Some(Credential { for_origin_of: url.clone(), secret: Secret::Password { username, password } })
}
