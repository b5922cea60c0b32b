//! Ignore rules that would silence a finding as it is now, and no later change.

use chrono::NaiveDate;

use super::style::is_unsafe;
use crate::compare::odd_values;
use crate::model::{Finding, HIDDEN, UNKNOWN};

/// The part of a finding that one rule matches. `None` matches any.
#[derive(Default)]
struct Match<'a> {
    field: Option<&'a str>,
    value: Option<String>,
}

/// The lines of TOML, with a blank one after each rule.
pub fn silencing(finding: &Finding, reason: &str, until: Option<NaiveDate>) -> Vec<String> {
    let mut lines = Vec::new();
    for Match { field, value } in matches(finding) {
        let mut pairs = subject_pairs(finding);
        if let Some(field) = field {
            pairs.push(("field", field));
        }
        if let Some(value) = &value {
            // `value` would read a star as a wildcard.
            let key = if value.contains('*') { "equals" } else { "value" };
            pairs.push((key, value));
        }
        pairs.push(("reason", reason));
        lines.push("[[ignore]]".to_owned());
        for (key, text) in pairs {
            lines.push(format!("{key} = {}", toml_string(text)));
        }
        if let Some(until) = until {
            lines.push(format!("until = {until}"));
        }
        lines.push(String::new());
    }
    lines
}

/// The keys and values that tie a rule to the finding's resource.
fn subject_pairs(finding: &Finding) -> Vec<(&'static str, &str)> {
    let resource = &finding.subject.resource;
    let mut pairs = vec![("kind", finding.kind.as_str())];
    for (key, part) in [("account", &resource.scope.account), ("region", &resource.scope.region)] {
        if part != UNKNOWN {
            pairs.push((key, part));
        }
    }
    if let Some(id) = &resource.id {
        pairs.push(("id", id));
    }
    if let Some(declared) = &finding.subject.declared {
        if resource.id.is_none() {
            pairs.push(("source", &declared.source));
        }
        pairs.push(("address", &declared.address));
    }
    pairs
}

fn matches(finding: &Finding) -> Vec<Match<'_>> {
    if finding.differences.is_empty() {
        return vec![Match::default()];
    }
    let mut matches = Vec::new();
    for difference in &finding.differences {
        let field = Some(&*difference.field);
        let mut values = odd_values(difference, finding.kind);
        values.retain(|value| value != HIDDEN);
        if values.is_empty() {
            matches.push(Match { field, value: None });
        }
        for value in values {
            matches.push(Match { field, value: Some(value) });
        }
    }
    matches
}

/// A TOML string on one line.
fn toml_string(text: &str) -> String {
    if !text.contains(is_unsafe) {
        return toml::Value::from(text).to_string();
    }
    // The toml crate writes line breaks and direction overrides as they are, where they could forge a line on screen.
    let mut escaped = String::new();
    for character in text.chars() {
        if is_unsafe(character) || character == '"' || character == '\\' {
            escaped += &format!("\\U{:08x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    format!("\"{escaped}\"")
}
