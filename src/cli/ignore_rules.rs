//! `[[ignore]]` in the config file.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Deserialize;
use toml::Value;

use crate::compare::{Pattern, Rule};
use crate::model::{FindingKind, Glob, ResourceKind};

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(try_from = "IgnoreTable")]
#[schemars(!try_from, with = "IgnoreTable", inline)]
pub struct IgnoreRule(pub Rule);

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "IgnoreRule")]
struct IgnoreTable {
    field: Option<String>,
    #[schemars(with = "Option<serde_json::Value>")]
    value: Option<Value>,
    /// As `value`, but a * in it stands for itself.
    equals: Option<String>,
    kind: Option<String>,
    id: Option<String>,
    address: Option<String>,
    source: Option<String>,
    owner: Option<String>,
    #[schemars(with = "Option<serde_json::Value>")]
    account: Option<Value>,
    region: Option<String>,
    tag: Option<Tags>,
    reason: String,
    #[schemars(with = "Option<String>")]
    until: Option<Value>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "`tag` must be \"key\", \"key=value\" or a table of keys and values")]
enum Tags {
    One(String),
    Several(BTreeMap<String, String>),
}

impl TryFrom<IgnoreTable> for IgnoreRule {
    type Error = String;

    fn try_from(table: IgnoreTable) -> Result<Self, String> {
        let glob = |pattern: Option<String>| pattern.as_deref().map(Glob::new);
        let value = match (table.value, table.equals) {
            (Some(_), Some(_)) => return Err("give an ignore rule `value` or `equals`, not both".into()),
            (Some(pattern), None) => Some(Pattern::Glob(Glob::new(&unquoted(pattern)))),
            (None, Some(exact)) => Some(Pattern::Exact(exact)),
            (None, None) => None,
        };
        let rule = Rule {
            field: glob(table.field),
            value,
            kind: glob(table.kind),
            id: glob(table.id),
            address: glob(table.address),
            source: glob(table.source),
            owner: glob(table.owner),
            account: glob(table.account.map(unquoted)),
            region: glob(table.region),
            tags: table.tag.map(Tags::patterns).unwrap_or_default(),
            reason: table.reason,
            until: table.until.map(date).transpose()?,
            // Rules are numbered once the whole file has been read.
            number: 0,
        };
        check(&rule)?;
        Ok(Self(rule))
    }
}

impl Tags {
    /// A pattern for each key, and one for its value.
    fn patterns(self) -> Vec<(Glob, Glob)> {
        match self {
            Self::One(tag) => {
                let (key, value) = tag.split_once('=').unwrap_or((&tag, "*"));
                vec![(Glob::new(key), Glob::new(value))]
            }
            Self::Several(tags) => tags.iter().map(|(key, value)| (Glob::new(key), Glob::new(value))).collect(),
        }
    }
}

/// A number or a date means the same with and without quotes.
fn unquoted(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Datetime(time) => time.to_string(),
        other => other.to_string(),
    }
}

/// Any time of day after the date is dropped.
fn date(until: Value) -> Result<NaiveDate, String> {
    let text = unquoted(until);
    let date = text.get(.."2027-06-30".len()).and_then(|date| date.parse().ok());
    date.ok_or_else(|| format!("`until` must be a date such as 2027-06-30, not {text:?}"))
}

fn check(rule: &Rule) -> Result<(), String> {
    if rule.reason.trim().is_empty() {
        return Err("an ignore rule needs a `reason`".into());
    }
    if matches_everything(rule) {
        let keys = "field, kind, id, address, source, owner, tag, account or region";
        return Err(format!("this ignore rule would silence everything; give it a {keys}"));
    }
    if let Some(pattern) = &rule.kind {
        let mut kinds: Vec<&str> = FindingKind::ALL.iter().map(|kind| kind.as_str()).collect();
        kinds.extend(ResourceKind::ALL.iter().map(|kind| kind.as_str()));
        if !kinds.iter().any(|kind| pattern.matches(kind)) {
            return Err(format!("an ignore rule's `kind` must match one of {}", kinds.join(", ")));
        }
    }
    Ok(())
}

fn matches_everything(rule: &Rule) -> bool {
    let patterns =
        [&rule.field, &rule.kind, &rule.id, &rule.address, &rule.source, &rule.owner, &rule.account, &rule.region];
    patterns.iter().all(|pattern| pattern.is_none()) && rule.tags.is_empty() && rule.value.is_none()
}
