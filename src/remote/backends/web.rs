//! GET requests whose credential goes only to the origin that it is for, wherever they are redirected.

use std::error::Error;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::header::{ETAG, IF_NONE_MATCH, LOCATION};
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url, redirect};

use crate::files::check_size;

const MOST_REDIRECTS: usize = 5;
const MOST_ATTEMPTS: u32 = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub enum Secret {
    Token(String),
    Password { username: String, password: Option<String> },
}

pub struct Credential {
    /// It is sent to this URL's scheme, host and port, and to no other.
    pub for_origin_of: Url,
    pub secret: Secret,
}

/// The client is made at its first use, since that loads the system's certificates.
#[derive(Default)]
pub struct Web {
    client: OnceLock<Result<Client, String>>,
}

impl Web {
    /// The last answer, whatever its status. No error quotes a URL or a body.
    pub async fn get(
        &self,
        url: &Url,
        credential: Option<&Credential>,
        etag: Option<&str>,
    ) -> Result<Response, String> {
        let client = self.client.get_or_init(new_client).as_ref()?;
        let mut url = url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let response = send_patiently(|| request(client, &url, credential, etag)).await?;
            let Some(location) = header(&response, LOCATION.as_str()).filter(|_| is_redirect(&response)) else {
                return Ok(response);
            };
            url = follow(&url, location)?;
        }
        Err(format!("it redirects more than {MOST_REDIRECTS} times"))
    }
}

fn new_client() -> Result<Client, String> {
    let builder = Client::builder()
        .user_agent(concat!("fleetdrift/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .read_timeout(Duration::from_secs(60));
    builder.build().map_err(cause)
}

fn request(client: &Client, url: &Url, credential: Option<&Credential>, etag: Option<&str>) -> RequestBuilder {
    let mut request = client.get(url.clone());
    if let Some(etag) = etag {
        request = request.header(IF_NONE_MATCH, etag);
    }
    match credential {
        Some(Credential { for_origin_of, secret }) if for_origin_of.origin() == url.origin() => match secret {
            Secret::Token(token) => request.bearer_auth(token),
            Secret::Password { username, password } => request.basic_auth(username, password.as_ref()),
        },
        _ => request,
    }
}

/// Asks again while the server is throttling or failing.
async fn send_patiently(request: impl Fn() -> RequestBuilder) -> Result<Response, String> {
    let mut attempt = 1;
    loop {
        let sent = request().send().await;
        let response = sent.map_err(|error| format!("it cannot be reached: {}; check the network", cause(error)))?;
        let may_pass = response.status() == StatusCode::TOO_MANY_REQUESTS || response.status().is_server_error();
        if !may_pass || attempt == MOST_ATTEMPTS {
            return Ok(response);
        }
        let asked = header(&response, "retry-after").or(header(&response, "x-ratelimit-reset"));
        let asked = asked.and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
        let jitter = Duration::from_millis(fastrand::u64(50..150)) * attempt;
        tokio::time::sleep(asked.unwrap_or_default().min(LONGEST_PAUSE) + jitter).await;
        attempt += 1;
    }
}

fn is_redirect(response: &Response) -> bool {
    response.status().is_redirection() && response.status() != StatusCode::NOT_MODIFIED
}

/// Where a link or a redirect from `url` leads.
pub fn follow(url: &Url, location: &str) -> Result<Url, String> {
    let next = url.join(location).map_err(|_| "it leads on to something that is not a URL")?;
    if next.scheme() != "https" && next.scheme() != url.scheme() {
        return Err("it leads on to an address that is not https".into());
    }
    Ok(next)
}

fn header<'r>(response: &'r Response, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

pub fn etag(response: &Response) -> Option<String> {
    header(response, ETAG.as_str()).map(str::to_owned)
}

pub async fn body(mut response: Response) -> Result<Arc<[u8]>, String> {
    let announced = response.content_length().unwrap_or(0);
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| format!("it was cut short: {}", cause(error)))? {
        check_size(announced.max((body.len() + chunk.len()) as u64)).map_err(|error| error.to_string())?;
        body.extend_from_slice(&chunk);
    }
    Ok(body.into())
}

fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &(dyn Error + 'static)), |cause| (*cause).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
