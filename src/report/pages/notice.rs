//! The pages that show nothing of the estate: the runbook, the sign-in form, and refusals.

use askama::Template;
use pulldown_cmark::{Event, Parser, Tag};

use super::SECTIONS;
use crate::model::nearest;

#[derive(Template)]
#[template(path = "pages/notice.html")]
pub struct Notice<'a> {
    title: &'a str,
    body: Body<'a>,
}

enum Body<'a> {
    Text(&'a str),
    /// Shown unescaped, so it must hold nothing from outside the binary.
    TrustedHtml(String),
    /// Why the token is asked for.
    SignIn(&'a str),
    NoSuchPage(WrongPath<'a>),
}

struct WrongPath<'a> {
    path: &'a str,
    /// The way from that path to the folder of the pages, such as `../../`.
    up: String,
    guess: Option<Guess>,
}

/// The page that was likely meant.
struct Guess {
    name: &'static str,
    link: String,
}

impl<'a> Notice<'a> {
    pub fn refusal(title: &'a str, why: &'a str) -> Self {
        Self { title, body: Body::Text(why) }
    }

    pub fn sign_in(why: &'a str) -> Self {
        Self { title: "Sign in", body: Body::SignIn(why) }
    }

    pub fn no_such_page(path: &'a str, query: Option<&str>) -> Self {
        let up = "../".repeat(path.matches('/').count().saturating_sub(1));
        let meant = path.rsplit('/').find_map(|part| nearest(part, SECTIONS.iter().map(|(_, name)| *name)));
        let guess = SECTIONS.iter().find(|(_, name)| Some(*name) == meant).map(|(target, name)| {
            let query = query.map(|query| format!("?{query}")).unwrap_or_default();
            Guess { name, link: format!("{up}{target}{query}") }
        });
        Self { title: "No such page", body: Body::NoSuchPage(WrongPath { path, up, guess }) }
    }

    /// The manual's page on alerts, with an anchor for each.
    pub fn runbook() -> Self {
        let mut events: Vec<Event> = Parser::new(include_str!("../../../docs/alerts.md")).collect();
        for index in 1..events.len() {
            if let [Event::Start(Tag::Heading { id, .. }), Event::Text(name)] = &mut events[index - 1..=index] {
                *id = Some(name.to_lowercase().replace(' ', "-").into());
            }
        }
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events.into_iter());
        Self { title: "Runbook", body: Body::TrustedHtml(html) }
    }

    fn section(&self) -> &str {
        self.title
    }

    /// The header's links and buttons work only for one who is signed in, and only from the folder of the pages.
    fn has_navigation(&self) -> bool {
        matches!(self.body, Body::Text(_) | Body::TrustedHtml(_))
    }
}
