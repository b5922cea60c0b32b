//! Ignore rules that would silence a finding as it is now, and no later change.

use chrono::NaiveDate;

use super::style::is_unsafe;
use crate::compare::odd_values;
use crate::model::{Finding, HIDDEN, UNKNOWN};

/// What one rule matches, of all that its finding has.
#[derive(Default)]
struct Match<'a> {
    field: Option<&'a str>,
    value: Option<String>,
}

/// The lines of TOML, with a blank one after each rule.
pub fn silencing(finding: &Finding, reason: &str, until: Option<NaiveDate>) -> Vec<String> {
    let mut lines = Vec::new();
    for Match { field, value } in matches(finding) {
        let mut pairs = subject(finding);
        if let Some(field) = field {
            pairs.push(("field", field));
        }
        if let Some(value) = &value {
            // `value` would read a star as a wildcard.
            pairs.push((if value.contains('*') { "equals" } else { "value" }, value));
        }
        pairs.push(("reason", reason));
        lines.push("[[ignore]]".to_owned());
        lines.extend(pairs.into_iter().map(|(key, text)| format!("{key} = {}", string(text))));
        if let Some(until) = until {
            lines.push(format!("until = {until}"));
        }
        lines.push(String::new());
    }
    lines
}

fn subject(finding: &Finding) -> Vec<(&'static str, &str)> {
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
        let field = Some(difference.field.as_str());
        let mut values = odd_values(difference, finding.kind);
        values.retain(|value| value != HIDDEN);
        if values.is_empty() {
            matches.push(Match { field, value: None });
        }
        matches.extend(values.into_iter().map(|value| Match { field, value: Some(value) }));
    }
    matches
}

/// A TOML string on one line.
fn string(text: &str) -> String {
    if !text.contains(is_unsafe) {
        return toml::Value::from(text).to_string();
    }
    // The toml crate writes line breaks and direction overrides as they are, where they could forge a line on screen.
    let escape = |c: char| match c {
        _ if is_unsafe(c) || c == '"' || c == '\\' => format!("\\U{:08x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}
