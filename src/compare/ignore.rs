//! Ignore rules: what they match leaves `findings` for `ignored`.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde_json::Value;

use crate::model::{Difference, FieldId, Finding, FindingKind, Glob};

/// Every part that is given must match.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub field: Option<Glob>,
    /// Only these members of a set, or only this live value.
    pub value: Option<Pattern>,
    pub kind: Option<Glob>,
    pub id: Option<Glob>,
    pub address: Option<Glob>,
    pub source: Option<Glob>,
    pub owner: Option<Glob>,
    pub account: Option<Glob>,
    pub region: Option<Glob>,
    /// Keys and values.
    pub tags: Vec<(Glob, Glob)>,
    pub reason: String,
    /// Its place among the config's rules, from 1.
    pub number: usize,
    /// The last day on which it holds.
    pub until: Option<NaiveDate>,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Glob(Glob),
    Exact(String),
}

impl Pattern {
    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Glob(glob) => glob.matches(text),
            Self::Exact(exact) => exact == text,
        }
    }
}

impl Rule {
    pub fn has_expired(&self, today: NaiveDate) -> bool {
        self.until.is_some_and(|until| until < today)
    }

    /// The field that it probably means, if it spells one as a declaration does and so matches nothing.
    pub fn slip(&self) -> Option<&'static str> {
        let first = |path: &'static str| path.split(['.', '[']).next();
        let written = self.field.as_ref()?.to_string();
        let written = written.split(['.', '[']).next()?;
        let mut names = FieldId::all().filter_map(|field| first(field.name));
        names.find(|name| name.eq_ignore_ascii_case(&written.replace('_', ""))).filter(|name| *name != written)
    }

    /// Whether it has a part in silencing an ignored finding.
    pub fn silences(&self, ignored: &Finding) -> bool {
        let has_value = |one: &Difference| {
            self.value.as_ref().is_none_or(|glob| odd_values(one, ignored.kind).iter().any(|value| glob.matches(value)))
        };
        self.covers(ignored)
            && ((self.field.is_none() && self.value.is_none())
                || ignored.differences.iter().any(|one| self.covers_field(&one.field) && has_value(one)))
    }

    fn covers(&self, finding: &Finding) -> bool {
        let fits = |glob: &Option<Glob>, texts: &[Option<&str>]| {
            glob.as_ref().is_none_or(|glob| texts.iter().flatten().any(|text| glob.matches(text)))
        };
        let (resource, declared) = (&finding.subject.resource, finding.subject.declared.as_ref());
        fits(&self.kind, &[Some(finding.kind.as_str()), Some(resource.kind.as_str())])
            && fits(&self.id, &[resource.id.as_deref(), Some(&finding.id)])
            && fits(&self.address, &[declared.map(|declared| declared.address.as_str())])
            && fits(&self.source, &[declared.map(|declared| declared.source.as_str())])
            && fits(&self.owner, &[finding.subject.owner.as_ref().map(|owner| owner.name.as_str())])
            && fits(&self.account, &[Some(&resource.scope.account)])
            && fits(&self.region, &[Some(&resource.scope.region)])
            && self
                .tags
                .iter()
                .all(|(key, value)| finding.tags.iter().any(|tag| key.matches(tag.0) && value.matches(tag.1)))
    }

    /// A rule for a block or a list covers what is in it.
    fn covers_field(&self, field: &str) -> bool {
        let outer = field
            .match_indices(['.', '['])
            .map(|(at, _)| &field[..at])
            .filter(|outer| outer.matches('[').count() == outer.matches(']').count());
        self.field.as_ref().is_none_or(|glob| outer.chain([field]).any(|name| glob.matches(name)))
    }
}

/// Splits a finding into what stays open and what the rules silence.
pub fn silence(mut finding: Finding, rules: &[Rule], today: NaiveDate) -> (Option<Finding>, Option<Finding>) {
    let rules: Vec<&Rule> = rules.iter().filter(|rule| !rule.has_expired(today) && rule.covers(&finding)).collect();
    if let Some(whole) = rules.iter().find(|rule| rule.field.is_none() && rule.value.is_none()) {
        finding.reason = Some(whole.reason.clone());
        return (None, Some(finding));
    }
    let mut reasons = BTreeSet::new();
    let is_silenced = |difference: &mut Difference| {
        let by = silenced_by(
            difference,
            finding.kind,
            rules.iter().copied().filter(|rule| rule.covers_field(&difference.field)).collect(),
        );
        reasons.extend(by.iter().map(|rule| rule.reason.as_str()));
        !by.is_empty()
    };
    let silenced: Vec<Difference> = finding.differences.extract_if(.., is_silenced).collect();
    if silenced.is_empty() {
        return (Some(finding), None);
    }
    let open = std::mem::take(&mut finding.differences);
    let mut ignored = Finding { reason: Some(Vec::from_iter(reasons).join("; ")), ..finding.clone() };
    ignored.set_differences(silenced);
    let is_open = !open.is_empty();
    finding.set_differences(open);
    (is_open.then_some(finding), Some(ignored))
}

/// The rules that together silence a difference: each member that only one side has must be matched by one.
fn silenced_by<'r>(difference: &Difference, kind: FindingKind, rules: Vec<&'r Rule>) -> Vec<&'r Rule> {
    if let Some(rule) = rules.iter().find(|rule| rule.value.is_none()) {
        return vec![rule];
    }
    let rule_for = |member: &String| {
        rules.iter().copied().find(|rule| rule.value.as_ref().is_some_and(|glob| glob.matches(member)))
    };
    odd_values(difference, kind).iter().map(rule_for).collect::<Option<_>>().unwrap_or_default()
}

/// What a rule's `value` is matched against: the live value, or each member that only one side has.
pub fn odd_values(difference: &Difference, kind: FindingKind) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let members = |value: &Value| value.as_array().into_iter().flatten().map(text).collect::<BTreeSet<_>>();
    let is_set = |value: &Value| value.is_array() || value.is_null();
    match (&difference.expected, &difference.live) {
        _ if kind == FindingKind::SpecChange => Vec::new(),
        (expected, live) if is_set(expected) && is_set(live) => {
            members(expected).symmetric_difference(&members(live)).cloned().collect()
        }
        (_, live) => vec![text(live)],
    }
}
