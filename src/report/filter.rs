//! A filter as the user writes it, and as it is once parsed. `selection` holds one against a report.

use schemars::JsonSchema;

use super::alert::AlertFilter;
use super::tagging::Tags;
use crate::model::{FindingKind, Glob, Replacement, ResourceKind, Scope};

/// The doc comments of the fields describe the API's query parameters.
#[derive(Clone, Default, JsonSchema)]
pub struct Filter {
    /// Only these kinds of finding or of resource, such as drift,instance
    pub kind: Option<String>,
    /// Only findings with this need of replacement: required, by_tool, possible or none, separated by commas
    pub replacement: Option<String>,
    /// Only this account; here and in the other names, * stands for any text
    pub account: Option<String>,
    /// Only this region
    pub region: Option<String>,
    /// Only what this source declares, and the members of its groups and fleets
    pub source: Option<String>,
    /// Only this group or fleet, with its members and launch templates; or only this stack or source
    pub owner: Option<String>,
    /// Only the resources that have this tag, or are declared with it: KEY or KEY=VALUE
    pub tag: Option<String>,
    /// Only what has this text, in any case, in an id, name, file, tag, image, field or value
    pub q: Option<String>,
    /// Only this scope, written provider/account/region
    pub scope: Option<String>,
    /// Only the instances that no source declares, and whose own owner has just this name; "no owner" for those with none
    pub members_of: Option<String>,
    /// Only the findings of one alert, as its label `selection` gives them
    pub alert: Option<String>,
}

/// An empty list admits everything.
#[derive(Clone, Default)]
pub struct ParsedFilter {
    pub(super) finding_kinds: Vec<FindingKind>,
    pub(super) resource_kinds: Vec<ResourceKind>,
    pub(super) replacements: Vec<Replacement>,
    pub(super) names: Vec<NameFilter>,
    pub(super) tag: Option<TagFilter>,
    pub(super) alert: Option<AlertFilter>,
    pub(super) search: Option<String>,
    pub(super) scope: Option<Scope>,
    pub(super) members_of: Option<String>,
    /// Such as `kind drift and owner web`. `None` if no part was given.
    pub(super) description: Option<String>,
}

#[derive(Clone)]
pub(super) struct NameFilter {
    pub of: NameOf,
    pub pattern: Glob,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum NameOf {
    Account,
    Region,
    Source,
    Owner,
}

#[derive(Clone)]
pub(super) struct TagFilter {
    pub key: Glob,
    pub value: Glob,
}

impl Filter {
    /// `value_of` is asked for each part by its name.
    pub fn from_parts(mut value_of: impl FnMut(&str) -> Option<String>) -> Self {
        let [kind, replacement, account, region, source, owner, tag, q, scope, members_of, alert] =
            Self::default().parts().map(|(name, _)| value_of(name));
        Self { kind, replacement, account, region, source, owner, tag, q, scope, members_of, alert }
    }

    /// Each part's name and value. The value is empty where the part is not given.
    pub fn parts(&self) -> [(&'static str, &str); 11] {
        let Self { kind, replacement, account, region, source, owner, tag, q, scope, members_of, alert } = self;
        [
            ("kind", kind),
            ("replacement", replacement),
            ("account", account),
            ("region", region),
            ("source", source),
            ("owner", owner),
            ("tag", tag),
            ("q", q),
            ("scope", scope),
            ("members_of", members_of),
            ("alert", alert),
        ]
        .map(|(name, value)| (name, value.as_deref().unwrap_or_default()))
    }

    pub(super) fn given_parts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.parts().into_iter().filter(|(_, value)| !value.is_empty())
    }

    pub fn parse(&self) -> Result<ParsedFilter, String> {
        let mut parsed = ParsedFilter::default();
        for word in listed(&self.kind) {
            parsed.add_kind(word)?;
        }
        for word in listed(&self.replacement) {
            parsed.replacements.push(word.parse().map_err(|why| format!("replacement: {why}"))?);
        }
        parsed.add_name(NameOf::Account, &self.account);
        parsed.add_name(NameOf::Region, &self.region);
        parsed.add_name(NameOf::Source, &self.source);
        parsed.add_name(NameOf::Owner, &self.owner);
        parsed.tag = given(&self.tag).map(TagFilter::parse);
        parsed.alert = given(&self.alert).map(AlertFilter::parse).transpose()?;
        parsed.search = given(&self.q).map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
        parsed.scope = given(&self.scope).map(str::parse).transpose()?;
        parsed.members_of = given(&self.members_of).map(str::to_owned);

        let describe = |(name, value)| match &parsed.alert {
            Some(alert) if name == "alert" => alert.to_string(),
            _ => format!("{name} {value}"),
        };
        let parts: Vec<String> = self.given_parts().map(describe).collect();
        if !parts.is_empty() {
            parsed.description = Some(parts.join(" and "));
        }
        Ok(parsed)
    }
}

/// A page's form sends an empty value for a part that was left blank.
fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|value| !value.is_empty())
}

fn listed(value: &Option<String>) -> impl Iterator<Item = &str> {
    given(value).into_iter().flat_map(|list| list.split(',')).map(str::trim)
}

impl ParsedFilter {
    pub fn admits_all(&self) -> bool {
        self.description.is_none()
    }

    /// Whether the user asked for findings of this kind by name.
    pub fn names_kind(&self, kind: FindingKind) -> bool {
        self.finding_kinds.contains(&kind)
    }

    /// Tags are in the rosters, which a report has only if they were asked for.
    pub fn needs_rosters(&self) -> bool {
        self.tag.is_some() || self.alert.is_some() || self.search.is_some()
    }

    /// Whether it says whose resources are wanted, and not only which kinds.
    pub(super) fn names_a_team(&self) -> bool {
        !self.names.is_empty() || self.scope.is_some() || !self.names_only_places()
    }

    pub(super) fn names_only_places(&self) -> bool {
        self.tag.is_none()
            && self.alert.is_none()
            && self.members_of.is_none()
            && self.names.iter().all(|name| matches!(name.of, NameOf::Account | NameOf::Region))
    }

    fn add_kind(&mut self, word: &str) -> Result<(), String> {
        if let Ok(kind) = word.parse::<ResourceKind>() {
            self.resource_kinds.push(kind);
            return Ok(());
        }
        let kind = word.parse::<FindingKind>().map_err(|not_a_finding_kind| {
            let resource_kinds: Vec<&str> = ResourceKind::ALL.iter().map(|kind| kind.as_str()).collect();
            format!("kind: {not_a_finding_kind}, {}", resource_kinds.join(", "))
        })?;
        self.finding_kinds.push(kind);
        Ok(())
    }

    fn add_name(&mut self, of: NameOf, pattern: &Option<String>) {
        if let Some(pattern) = given(pattern) {
            self.names.push(NameFilter { of, pattern: Glob::new(pattern) });
        }
    }
}

impl TagFilter {
    fn parse(text: &str) -> Self {
        let (key, value) = text.split_once('=').unwrap_or((text, "*"));
        Self { key: Glob::new(key), value: Glob::new(value) }
    }

    pub fn admits(&self, tags: &Tags) -> bool {
        tags.iter().any(|(key, value)| self.matches(key, value))
    }

    pub fn matches(&self, key: &str, value: &str) -> bool {
        self.key.matches(key) && self.value.matches(value)
    }
}
