//! A browser's cookie. It is signed with the token, so it does not give the token away, outlives a restart, and ends
//! when the token changes.

use std::collections::HashMap;
use std::sync::Mutex;

use axum::http::{HeaderMap, header};
use chrono::TimeDelta;

use crate::model::Time;

const NAME: &str = "fleetdrift";
/// The browser drops the cookie when it closes. This ends one that it restores, or that was copied.
const LIFETIME: TimeDelta = TimeDelta::days(30);

#[derive(Default)]
pub struct Sessions {
    /// The sessions that were signed out of, and when each would have ended.
    ended: Mutex<HashMap<String, Time>>,
}

struct Session<'a> {
    id: &'a str,
    ends_at: Time,
}

impl Sessions {
    /// The `Set-Cookie` of a new session.
    pub fn begin(token: &str, now: Time, is_https: bool) -> String {
        let mut id = [0; 16];
        getrandom::fill(&mut id).expect("the system has a random number generator");
        let signed = format!("{}.{}", hex::encode(id), (now + LIFETIME).timestamp());
        set_cookie(&format!("{signed}.{}", signature(token, &signed)), is_https)
    }

    pub fn is_signed_in(&self, token: &str, headers: &HeaderMap, now: Time) -> bool {
        let ended = self.ended.lock().expect("nothing panics with the lock");
        sessions(token, headers).any(|session| now < session.ends_at && !ended.contains_key(session.id))
    }

    /// Ends the request's session, and gives the `Set-Cookie` that removes it from the browser.
    pub fn end(&self, token: &str, headers: &HeaderMap, now: Time, is_https: bool) -> String {
        let mut ended = self.ended.lock().expect("nothing panics with the lock");
        ended.retain(|_, ends_at| now < *ends_at);
        ended.extend(sessions(token, headers).map(|session| (session.id.to_owned(), session.ends_at)));
        set_cookie("", is_https) + "; Max-Age=0"
    }
}

/// With no `Path`, it holds for the folder of the page that set it, wherever a proxy mounts the pages. `Lax` lets it
/// come with a link from an alert, and not with another site's form.
fn set_cookie(value: &str, is_https: bool) -> String {
    let secure = if is_https { "; Secure" } else { "" };
    format!("{NAME}={value}; HttpOnly; SameSite=Lax{secure}")
}

fn signature(token: &str, signed: &str) -> blake3::Hash {
    blake3::keyed_hash(&blake3::derive_key("fleetdrift session cookie", token.as_bytes()), signed.as_bytes())
}

/// Those of a request's cookies that were signed with the token.
fn sessions<'a>(token: &'a str, headers: &'a HeaderMap) -> impl Iterator<Item = Session<'a>> {
    let lines = headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    lines.filter_map(move |cookie| Session::parse(token, str::from_utf8(cookie).ok()?))
}

impl<'a> Session<'a> {
    fn parse(token: &str, cookie: &'a str) -> Option<Self> {
        let (signed, given) = cookie.trim().strip_prefix(NAME)?.strip_prefix('=')?.rsplit_once('.')?;
        // Hashes take as long to compare wherever they differ.
        if blake3::Hash::from_hex(given).ok()? != signature(token, signed) {
            return None;
        }
        let (id, ends_at) = signed.split_once('.')?;
        Some(Self { id, ends_at: Time::from_timestamp(ends_at.parse().ok()?, 0)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent_back(set_cookie: &str) -> HeaderMap {
        let cookie = set_cookie.split(';').next().unwrap();
        let line = format!("theme=café; {cookie}");
        HeaderMap::from_iter([(header::COOKIE, header::HeaderValue::from_bytes(line.as_bytes()).unwrap())])
    }

    #[test]
    fn a_session_ends_with_its_time_or_its_token_and_cannot_be_extended() {
        let sessions = Sessions::default();
        let start = Time::UNIX_EPOCH;
        let cookie = Sessions::begin("right", start, false);
        assert!(sessions.is_signed_in("right", &sent_back(&cookie), start + LIFETIME - TimeDelta::seconds(1)));
        assert!(!sessions.is_signed_in("right", &sent_back(&cookie), start + LIFETIME));
        assert!(!sessions.is_signed_in("new", &sent_back(&cookie), start));
        assert!(!sessions.is_signed_in("right", &sent_back(&cookie.replacen('.', ".9", 1)), start));
    }
}
