//! `[[ignore]]` in the config file.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Value;

use crate::compare::{Pattern, Rule};
use crate::model::{FindingKind, Glob, ResourceKind};

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(try_from = "Written")]
#[schemars(!try_from, with = "Written", inline)]
pub struct IgnoreRule(pub Rule);

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "IgnoreRule")]
struct Written {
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

fn text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Datetime(time) => time.to_string(),
        other => other.to_string(),
    }
}

impl TryFrom<Written> for IgnoreRule {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let Written { field, value, equals, kind, id, address, source, owner, account, region, tag, reason, until } =
            written;
        let glob = |pattern: Option<String>| pattern.as_deref().map(Glob::new);
        if value.is_some() && equals.is_some() {
            return Err("give an ignore rule `value` or `equals`, not both".into());
        }
        let tags = match tag {
            Some(Tags::One(tag)) => vec![
                tag.split_once('=')
                    .map_or((Glob::new(&tag), Glob::new("*")), |(key, value)| (Glob::new(key), Glob::new(value))),
            ],
            Some(Tags::Several(tags)) => tags.iter().map(|(key, value)| (Glob::new(key), Glob::new(value))).collect(),
            None => Vec::new(),
        };
        let until = until.map(text).map(|until| {
            until
                .get(..10)
                .and_then(|date| date.parse().ok())
                .ok_or_else(|| format!("`until` must be a date such as 2027-06-30, not {until:?}"))
        });
        let rule = Rule {
            field: glob(field),
            value: glob(value.map(text)).map(Pattern::Glob).or(equals.map(Pattern::Exact)),
            kind: glob(kind),
            id: glob(id),
            address: glob(address),
            source: glob(source),
            owner: glob(owner),
            account: glob(account.map(text)),
            region: glob(region),
            tags,
            reason,
            until: until.transpose()?,
            number: 0,
        };
        let kinds: Vec<&str> = FindingKind::ALL
            .iter()
            .map(|kind| kind.as_str())
            .chain(ResourceKind::ALL.iter().map(|kind| kind.as_str()))
            .collect();
        let parts =
            [&rule.field, &rule.kind, &rule.id, &rule.address, &rule.source, &rule.owner, &rule.account, &rule.region];
        if rule.reason.trim().is_empty() {
            Err("an ignore rule needs a `reason`".into())
        } else if parts.iter().all(|part| part.is_none()) && rule.tags.is_empty() && rule.value.is_none() {
            Err("this ignore rule would silence everything; give it a field, kind, id, address, source, owner, tag, account or region".into())
        } else if rule.kind.as_ref().is_some_and(|glob| !kinds.iter().any(|kind| glob.matches(kind))) {
            Err(format!("an ignore rule's `kind` must match one of {}", kinds.join(", ")))
        } else {
            Ok(Self(rule))
        }
    }
}
