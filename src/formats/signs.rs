//! What can be told from a file's text alone, for when it does not parse or is in no format of ours.

use super::definition::in_reading_order;
use crate::document::Node;

/// Whether `key` stands anywhere as a key of YAML or JSON.
pub(super) fn has_key(text: &str, key: &str) -> bool {
    values_of(text, key).next().is_some()
}

/// For each place where `key` stands as a key, the word that follows it.
pub(super) fn values_of<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.match_indices(key).filter_map(move |(at, _)| {
        if text[..at].ends_with(char::is_alphanumeric) {
            return None;
        }
        let after_key = text[at + key.len()..].trim_start_matches(['"', '\'', ' ']);
        let value = after_key.strip_prefix(':')?.trim_start_matches(['"', '\'', ' ', '\t']);
        value.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').next()
    })
}

fn content_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| line.starts_with('#') || line.starts_with("//");
    text.lines().map(str::trim).filter(move |line| !is_comment(line) && !["", "---", "..."].contains(line))
}

pub(super) fn is_only_comments(text: &str) -> bool {
    content_lines(text).next().is_none()
}

/// Whether it starts as a manifest or a template does, which a script or a Makefile that quotes one does not.
pub(super) fn opens_as_a_declaration(text: &str) -> bool {
    let is_first_key = |key| in_reading_order().any(|format| format.signs().first_keys.contains(&key));
    let is_header = |line: &str| line.starts_with("%YAML") || line.starts_with("--- #");
    let first = content_lines(text).find(|line| !is_header(line)).unwrap_or_default();
    first.starts_with('{')
        || first.split_once(':').is_some_and(|(key, _)| is_first_key(key.trim_matches(['"', '\'', ' '])))
}

/// Whether it has the placeholders of Terraform's `templatefile`, and so is not meant to parse as it is.
pub(super) fn is_for_templatefile(text: &str) -> bool {
    text.contains("${") || text.contains("%{")
}

/// What to add to a syntax error on this line.
pub(super) fn rendering_hint(text: &str, line: u32) -> &'static str {
    let line = text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
    if line.contains("{{") {
        "; if this is a template, render it first: helm template … | fleetdrift check -"
    } else {
        ""
    }
}

/// What a file holds in place of declarations. Its text is never quoted, since another program printed it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Foreign {
    Empty,
    LfsPointer,
    Markup,
    Binary,
    ErrorBody,
    Other,
}

impl Foreign {
    /// For text that is not worth parsing.
    pub fn recognise(text: &str) -> Option<Self> {
        let text = text.trim_start();
        let opens_a_tag = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '?' || c == '!');
        if text.is_empty() {
            Some(Self::Empty)
        } else if text.starts_with("version https://git-lfs.") {
            Some(Self::LfsPointer)
        } else if text.strip_prefix('<').is_some_and(opens_a_tag) {
            Some(Self::Markup)
        } else if text.bytes().take(64).any(|byte| byte == 0) {
            Some(Self::Binary)
        } else {
            None
        }
    }

    pub fn of_document(document: &Node) -> Self {
        let is_error_key = |key: &str| ["error", "errors", "message", "__type"].contains(&&*key.to_lowercase());
        if document.entries().iter().any(|(key, _)| is_error_key(key)) { Self::ErrorBody } else { Self::Other }
    }

    pub fn message(self) -> &'static str {
        match self {
            Self::Empty => {
                "is empty, as after a command that failed; if it declares nothing, leave a comment in it, delete it \
                or --exclude it"
            }
            Self::LfsPointer => "is a Git LFS pointer, not the file itself; run `git lfs pull`",
            Self::Markup => {
                "holds XML or HTML, such as the error page of a download that failed; fetch it again, and check that \
                the download succeeds"
            }
            Self::Binary => "is not text; if it is compressed or encrypted, unpack it, and save it as UTF-8",
            Self::ErrorBody => {
                "holds an error message, as from a download or a command that failed; fetch it again, and check that \
                this succeeds"
            }
            Self::Other => {
                "is not a Kubernetes manifest, a CloudFormation or ROS template, or Terraform's state or plan; \
                check the path, and the command that wrote it"
            }
        }
    }
}
