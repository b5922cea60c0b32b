//! Who may see more than the metrics and the probes.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use subtle::ConstantTimeEq;

use super::refusal::Refusal;
use super::sessions::Sessions;
use crate::scan::now;

const NO_TOKEN: &str = "send the daemon's FLEETDRIFT_TOKEN as `Authorization: Bearer …`";
const CLOSED: &str = "closed: the daemon listens beyond loopback, and FLEETDRIFT_TOKEN is not set";
const UNKNOWN_HOST: &str = "this host name is not in the config's allowed_hosts";
const CROSS_SITE: &str = "cross-site requests are refused; if this came from the daemon's own page, set external_url \
                          to that page's address";

#[derive(Clone, Default)]
pub struct Access {
    pub token: Option<String>,
    /// The names by which a proxy in front may call a daemon that listens on loopback and has no token.
    pub allowed_hosts: Vec<String>,
    /// Where people reach the pages, if that is not where the daemon listens.
    pub external_url: Option<reqwest::Url>,
}

/// Takes as long wherever the two differ.
pub(super) fn is_token(given: &str, token: &str) -> bool {
    given.trim().as_bytes().ct_eq(token.as_bytes()).into()
}

fn header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Each proxy on the way adds to such a header, so its first value is the one that the browser used.
fn forwarded<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    header_text(headers, name)?.split(',').next().map(str::trim)
}

fn has_bearer_token(headers: &HeaderMap, token: &str) -> bool {
    let authorization = header_text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    authorization.is_some_and(|(scheme, given)| scheme.eq_ignore_ascii_case("bearer") && is_token(given, token))
}

impl Access {
    /// A token that is set is needed on any address, since a proxy can bring anyone to loopback.
    pub(super) fn check(&self, listens_on: IpAddr, sessions: &Sessions, headers: &HeaderMap) -> Result<(), Refusal> {
        if let Some(token) = &self.token {
            if !has_bearer_token(headers, token) && !sessions.is_signed_in(token, headers, now()) {
                return Err(Refusal::new(StatusCode::UNAUTHORIZED, NO_TOKEN));
            }
        } else if !listens_on.is_loopback() {
            return Err(Refusal::new(StatusCode::FORBIDDEN, CLOSED));
        } else if header_text(headers, header::HOST).is_some_and(|host| !self.allows_host(host)) {
            // Otherwise any web page could point a name of its own at 127.0.0.1 and read the report.
            return Err(Refusal::new(StatusCode::FORBIDDEN, UNKNOWN_HOST));
        }
        Ok(())
    }

    /// For a request that changes something.
    pub(super) fn check_origin(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        if self.is_same_origin(headers) { Ok(()) } else { Err(Refusal::new(StatusCode::FORBIDDEN, CROSS_SITE)) }
    }

    fn is_same_origin(&self, headers: &HeaderMap) -> bool {
        // The browser's own word holds whatever a proxy does to `Host`. It gives it only over TLS and on loopback.
        if let Some(site) = header_text(headers, "sec-fetch-site") {
            return matches!(site, "same-origin" | "none");
        }
        let Some(origin) = header_text(headers, header::ORIGIN) else { return true };
        let Some((_, host)) = origin.split_once("://") else { return false };
        header_text(headers, header::HOST) == Some(host)
            || forwarded(headers, "x-forwarded-host") == Some(host)
            || self.external_url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == origin)
    }

    /// Whether the sender of a form reached the pages over TLS, which ends at a proxy.
    pub(super) fn is_https(&self, headers: &HeaderMap) -> bool {
        if let Some((scheme, _)) = header_text(headers, header::ORIGIN).and_then(|origin| origin.split_once("://")) {
            return scheme == "https";
        }
        forwarded(headers, "x-forwarded-proto") == Some("https")
            || self.external_url.as_ref().is_some_and(|url| url.scheme() == "https")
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
