//! Who may see more than the metrics and the probes.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode, header};
use subtle::ConstantTimeEq;

#[derive(Clone, Default)]
pub struct Access {
    pub token: Option<String>,
    /// The names by which a proxy in front may call a daemon that listens on loopback.
    pub allowed_hosts: Vec<String>,
    /// Where people reach the pages, if that is not where the daemon listens.
    pub external_url: Option<reqwest::Url>,
}

impl Access {
    /// `public` says that the daemon listens beyond loopback.
    pub fn check(&self, public: bool, method: &Method, headers: &HeaderMap) -> Result<(), (StatusCode, &'static str)> {
        let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
        if public {
            let Some(token) = &self.token else {
                return Err((
                    StatusCode::FORBIDDEN,
                    "closed: the daemon listens beyond loopback, and FLEETDRIFT_TOKEN is not set",
                ));
            };
            let bearer = text(header::AUTHORIZATION)
                .and_then(|value| value.split_once(' '))
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));

            if bearer.is_none_or(|(_, given)| given.trim().as_bytes().ct_ne(token.as_bytes()).into()) {
                return Err((
                    StatusCode::UNAUTHORIZED,
                    "send the daemon's FLEETDRIFT_TOKEN as `Authorization: Bearer …`",
                ));
            }
        } else if !text(header::HOST).is_none_or(|host| self.allows_host(host)) {
            // Otherwise any web page could point a name of its own at 127.0.0.1 and read the report.
            return Err((StatusCode::FORBIDDEN, "this host name is not in the config's allowed_hosts"));
        }
        let same_origin = text(header::ORIGIN).is_none_or(|origin| {
            origin.split_once("://").map(|(_, host)| host) == text(header::HOST)
                || self.external_url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == origin)
        });
        if method == Method::GET || method == Method::HEAD || same_origin {
            Ok(())
        } else {
            Err((StatusCode::FORBIDDEN, "cross-site requests are refused"))
        }
    }

    fn allows_host(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host();
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || self
                .allowed_hosts
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .chain(self.external_url.as_ref().and_then(|url| url.host_str()))
                .any(|allowed| allowed.eq_ignore_ascii_case(name) || allowed.eq_ignore_ascii_case(host))
    }
}
