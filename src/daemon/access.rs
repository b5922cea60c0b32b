//! Who may see more than the metrics and the probes.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode, header};
use subtle::ConstantTimeEq;

#[derive(Clone, Default)]
pub struct Access {
    pub token: Option<String>,
    /// The names by which a proxy in front may call a daemon that listens on loopback and has no token.
    pub allowed_hosts: Vec<String>,
    /// Where people reach the pages, if that is not where the daemon listens.
    pub external_url: Option<reqwest::Url>,
}

fn is_same(given: &str, secret: &str) -> bool {
    given.trim().as_bytes().ct_eq(secret.as_bytes()).into()
}

/// A browser's cookie, which does not give the token away and ends when the token changes.
fn session(token: &str) -> String {
    format!("fleetdrift={}", crate::model::hex(&blake3::derive_key("fleetdrift session cookie", token.as_bytes())))
}

impl Access {
    /// The `Set-Cookie` for a browser that has given the token.
    pub fn sign_in(&self, given: &str) -> Option<String> {
        let token = self.token.as_ref().filter(|token| is_same(given, token))?;
        let secure =
            if self.external_url.as_ref().is_some_and(|url| url.scheme() == "https") { "; Secure" } else { "" };
        Some(format!("{}; HttpOnly; SameSite=Lax{secure}", session(token)))
    }

    /// A token that is set is needed on any address, since a proxy can bring anyone to loopback. `public` says that
    /// the daemon listens beyond loopback.
    pub fn check(&self, public: bool, method: &Method, headers: &HeaderMap) -> Result<(), (StatusCode, &'static str)> {
        let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
        if let Some(token) = &self.token {
            let bearer = text(header::AUTHORIZATION)
                .and_then(|value| value.split_once(' '))
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));

            let mut cookies = headers
                .get_all(header::COOKIE)
                .iter()
                .filter_map(|value| value.to_str().ok())
                .flat_map(|all| all.split(';'));
            if !bearer.is_some_and(|(_, given)| is_same(given, token))
                && !cookies.any(|given| is_same(given, &session(token)))
            {
                return Err((
                    StatusCode::UNAUTHORIZED,
                    "send the daemon's FLEETDRIFT_TOKEN as `Authorization: Bearer …`",
                ));
            }
        } else if public {
            return Err((
                StatusCode::FORBIDDEN,
                "closed: the daemon listens beyond loopback, and FLEETDRIFT_TOKEN is not set",
            ));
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
