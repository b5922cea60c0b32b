//! A page as its reader sees it: its words, its links and its rows.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::binary::Daemon;

static LINK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?s)<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>"#).unwrap());
static BREAK: LazyLock<Regex> = LazyLock::new(|| Regex::new("</?(td|tr|p|dt|dd|div|br|h[1-3])( [^>]*)?>").unwrap());
static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new("<[^>]*>").unwrap());

pub struct Page {
    pub link: String,
    pub status: u16,
    /// What is under the header.
    pub html: String,
}

pub struct Anchor {
    pub link: String,
    pub text: String,
}

impl Page {
    /// `link` is relative, as the pages write theirs.
    #[track_caller]
    pub fn open(daemon: &Daemon, link: &str) -> Self {
        let page = Self::ask_for(daemon, link);
        assert_eq!(page.status, 200, "{link}: {}", page.text());
        page
    }

    pub fn ask_for(daemon: &Daemon, link: &str) -> Self {
        let (status, whole) = daemon.get(&format!("/{link}"));
        assert!(!whole.contains("<script") && !whole.contains('\u{1b}'), "{link}: {whole}");
        let (_, html) = whole.split_once("<main").unwrap_or_else(|| panic!("{link}: {status} {whole}"));
        Self { link: link.into(), status, html: format!("<main{html}") }
    }

    pub fn text(&self) -> String {
        words(&self.html)
    }

    pub fn heading(&self) -> String {
        words(self.html.split_once("<h1>").unwrap().1.split_once("</h1>").unwrap().0)
    }

    pub fn anchors(&self) -> Vec<Anchor> {
        let anchor = |found: regex::Captures| Anchor { link: unescaped(&found[1]), text: words(&found[2]) };
        LINK.captures_iter(&self.html).map(anchor).collect()
    }

    /// Opens the first link that has just this text.
    #[track_caller]
    pub fn follow(&self, daemon: &Daemon, text: &str) -> Self {
        let anchor = self.anchors().into_iter().find(|anchor| anchor.text == text);
        Self::open(
            daemon,
            &anchor.unwrap_or_else(|| panic!("{} has no link {text:?}: {}", self.link, self.text())).link,
        )
    }

    /// Each part of it that starts with this markup, up to `end`.
    pub fn parts(&self, start: &str, end: &str) -> Vec<Self> {
        let part = |rest: &str| {
            let html = format!("{start}{}", rest.split(end).next().unwrap());
            Self { link: self.link.clone(), status: self.status, html }
        };
        self.html.split(start).skip(1).map(part).collect()
    }

    /// The words of each row of the list that its heading counts.
    pub fn rows(&self) -> Vec<String> {
        let tables = self.parts("<table class=\"stack listed\"", "</table>");
        tables.iter().flat_map(|table| table.parts("<tr class=\"item", "</table>")).map(|row| row.text()).collect()
    }

    #[track_caller]
    pub fn says(&self, all: &[&str]) -> &Self {
        let text = self.text();
        for wanted in all {
            assert!(text.contains(wanted), "{} lacks {wanted:?}: {text}", self.link);
        }
        self
    }

    #[track_caller]
    pub fn does_not_say(&self, all: &[&str]) -> &Self {
        let text = self.text();
        for unwanted in all {
            assert!(!text.contains(unwanted), "{} says {unwanted:?}: {text}", self.link);
        }
        self
    }
}

/// Every page that links lead to from the navigation bar's, by its link.
pub fn crawl(daemon: &Daemon) -> BTreeMap<String, Page> {
    let mut pages = BTreeMap::new();
    let mut waiting = Vec::from(["", "findings", "inventory", "templates", "specs", "runbook"].map(String::from));
    while let Some(link) = waiting.pop() {
        let is_a_page = !link.starts_with(['#', '.']) && !link.contains(':') && !link.starts_with("api/");
        if is_a_page && !pages.contains_key(&link) {
            let page = Page::open(daemon, &link);
            // Filters combine without end, so of a filtered list only its numbers and its resources are followed.
            let is_filtered = !page.parts("<p class=\"in-force\"", "</p>").is_empty();
            let is_followed = |anchor: &Anchor| {
                !is_filtered || anchor.link.starts_with("resource?") || anchor.text.starts_with(char::is_numeric)
            };
            waiting.extend(page.anchors().into_iter().filter(is_followed).map(|anchor| anchor.link));
            pages.insert(link, page);
        }
    }
    pages
}

fn words(html: &str) -> String {
    let text = unescaped(&TAG.replace_all(&BREAK.replace_all(html, " "), ""));
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn unescaped(text: &str) -> String {
    let entities = [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    entities.iter().fold(text.to_owned(), |text, (entity, character)| text.replace(entity, character))
}
