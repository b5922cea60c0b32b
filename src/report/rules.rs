//! Ignore rules that would silence a finding as it is now, and no later change.

use chrono::NaiveDate;

use crate::drift::odd_values;
use crate::model::{Finding, HIDDEN, UNKNOWN};

/// A TOML string on one line.
fn quoted(text: &str) -> String {
    let each = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if super::style::is_unsafe(c) => format!("\\U{:08x}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(each)))
}

/// The lines of TOML, with a blank one after each rule.
pub fn silencing(finding: &Finding, reason: &str, until: Option<NaiveDate>) -> Vec<String> {
    let (resource, declared) = (&finding.subject.resource, finding.subject.declared.as_ref());
    let known = |part: &'_ str| Some(part.to_owned()).filter(|part| part != UNKNOWN);
    let subject = [
        ("kind", Some(finding.kind.to_string())),
        ("account", known(&resource.scope.account)),
        ("region", known(&resource.scope.region)),
        ("id", resource.id.as_deref().map(str::to_owned)),
        ("source", declared.filter(|_| resource.id.is_none()).map(|at| at.source.to_string())),
        ("address", declared.map(|at| at.address.to_string())),
    ];
    let mut parts = Vec::new();
    for difference in &finding.differences {
        let values = odd_values(difference, finding.kind).into_iter().filter(|value| value != HIDDEN);
        let (field, before) = (Some(difference.field.clone()), parts.len());
        parts.extend(values.map(|value| (field.clone(), Some(value))));
        parts.extend((parts.len() == before).then_some((field, None)));
    }
    parts.extend(parts.is_empty().then_some((None, None)));
    let rule = |(field, value): (_, Option<String>)| {
        let key = if value.as_ref().is_some_and(|value| value.contains('*')) { "equals" } else { "value" };
        let pairs =
            subject.clone().into_iter().chain([("field", field), (key, value), ("reason", Some(reason.to_owned()))]);
        let lines = pairs.filter_map(|(key, value)| Some(format!("{key} = {}", quoted(&value?))));
        ["[[ignore]]".to_owned()]
            .into_iter()
            .chain(lines)
            .chain(until.map(|until| format!("until = {until}")))
            .chain([String::new()])
    };
    parts.into_iter().flat_map(rule).collect()
}
