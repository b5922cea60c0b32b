//! Who may see more than the metrics and the probes.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, header};
use subtle::ConstantTimeEq;

use super::refusal::Refusal;

const NO_TOKEN: &str = "send the daemon's FLEETDRIFT_TOKEN as `Authorization: Bearer …`";
const CLOSED: &str = "closed: the daemon listens beyond loopback, and FLEETDRIFT_TOKEN is not set";
const UNKNOWN_HOST: &str = "this host name is not in the config's allowed_hosts";
const CROSS_SITE: &str = "cross-site requests are refused";

#[derive(Clone, Default)]
pub struct Access {
    pub token: Option<String>,
    /// The names by which a proxy in front may call a daemon that listens on loopback and has no token.
    pub allowed_hosts: Vec<String>,
    /// Where people reach the pages, if that is not where the daemon listens.
    pub external_url: Option<reqwest::Url>,
}

/// Takes as long wherever the two differ.
fn is_same(given: &str, secret: &str) -> bool {
    given.trim().as_bytes().ct_eq(secret.as_bytes()).into()
}

/// A browser's cookie, which does not give the token away and ends when the token changes.
fn session(token: &str) -> String {
    format!("fleetdrift={}", hex::encode(blake3::derive_key("fleetdrift session cookie", token.as_bytes())))
}

fn header_text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn has_bearer_token(headers: &HeaderMap, token: &str) -> bool {
    let authorization = header_text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    authorization.is_some_and(|(scheme, given)| scheme.eq_ignore_ascii_case("bearer") && is_same(given, token))
}

fn has_session_cookie(headers: &HeaderMap, token: &str) -> bool {
    let expected = session(token);
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|value| value.to_str().ok());
    lines.flat_map(|line| line.split(';')).any(|given| is_same(given, &expected))
}

impl Access {
    /// The `Set-Cookie` for a browser that has given the token.
    pub fn sign_in(&self, given: &str) -> Option<String> {
        let token = self.token.as_ref().filter(|token| is_same(given, token))?;
        let is_https = self.external_url.as_ref().is_some_and(|url| url.scheme() == "https");
        let secure = if is_https { "; Secure" } else { "" };
        Some(format!("{}; HttpOnly; SameSite=Lax{secure}", session(token)))
    }

    /// A token that is set is needed on any address, since a proxy can bring anyone to loopback.
    pub(super) fn check(&self, listens_on: IpAddr, method: &Method, headers: &HeaderMap) -> Result<(), Refusal> {
        if let Some(token) = &self.token {
            if !has_bearer_token(headers, token) && !has_session_cookie(headers, token) {
                return Err(Refusal::new(StatusCode::UNAUTHORIZED, NO_TOKEN));
            }
        } else if !listens_on.is_loopback() {
            return Err(Refusal::new(StatusCode::FORBIDDEN, CLOSED));
        } else if header_text(headers, header::HOST).is_some_and(|host| !self.allows_host(host)) {
            // Otherwise any web page could point a name of its own at 127.0.0.1 and read the report.
            return Err(Refusal::new(StatusCode::FORBIDDEN, UNKNOWN_HOST));
        }
        let only_reads = method == Method::GET || method == Method::HEAD;
        if !only_reads && !self.is_same_origin(headers) {
            return Err(Refusal::new(StatusCode::FORBIDDEN, CROSS_SITE));
        }
        Ok(())
    }

    fn is_same_origin(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = header_text(headers, header::ORIGIN) else { return true };
        origin.split_once("://").map(|(_, host)| host) == header_text(headers, header::HOST)
            || self.external_url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == origin)
    }

    fn allows_host(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host();
        if name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() {
            return true;
        }
        let mut allowed = vec!["localhost"];
        allowed.extend(self.allowed_hosts.iter().map(String::as_str));
        allowed.extend(self.external_url.as_ref().and_then(|url| url.host_str()));
        allowed.iter().any(|allowed| allowed.eq_ignore_ascii_case(name) || allowed.eq_ignore_ascii_case(host))
    }
}
