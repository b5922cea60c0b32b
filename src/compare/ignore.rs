//! Ignore rules: what they match, and what a declaration itself ignores, leaves `findings` for `ignored`.

mod index;

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde_json::Value as Json;

use crate::model::{Difference, FieldId, Finding, FindingKind, Glob};
use index::Index;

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
    pub fn intended_field(&self) -> Option<&'static str> {
        let written = self.field.as_ref()?.to_string();
        let written = first_step(&written);
        let without_underscores = written.replace('_', "");
        let mut names = FieldId::all().map(|field| first_step(field.name));
        names.find(|name| name.eq_ignore_ascii_case(&without_underscores)).filter(|name| *name != written)
    }

    /// Whether it has a part in silencing a difference of a finding that it covers.
    fn has_part_in(&self, difference: &Difference, kind: FindingKind) -> bool {
        let matches_value = |pattern: &Pattern| odd_values(difference, kind).iter().any(|value| pattern.matches(value));
        self.covers_field(&difference.field) && self.value.as_ref().is_none_or(matches_value)
    }

    fn is_for_whole_findings(&self) -> bool {
        self.field.is_none() && self.value.is_none()
    }

    /// Whether the parts that choose a finding match this one.
    fn covers(&self, finding: &Finding) -> bool {
        let resource = &finding.subject.resource;
        let declared = finding.subject.declared.as_ref();
        let owner = finding.subject.owner.as_ref();
        let has_tag = |(key, value): &(Glob, Glob)| {
            finding.tags.iter().any(|(live_key, live_value)| key.matches(live_key) && value.matches(live_value))
        };
        // A rule that accepts another ImageId is not meant for a launch that would fail because of one.
        let has_kind = if finding.kind.is_inspected() && !self.is_for_whole_findings() {
            self.kind.as_ref().is_some_and(|kind| kind.matches(finding.kind.as_str()))
        } else {
            matches_any(&self.kind, &[Some(finding.kind.as_str()), Some(resource.kind.as_str())])
        };
        has_kind
            && matches_any(&self.id, &[resource.id.as_deref(), Some(&finding.id)])
            && matches_any(&self.address, &[declared.map(|declared| declared.address.as_str())])
            && matches_any(&self.source, &[declared.map(|declared| declared.source.as_str())])
            && matches_any(&self.owner, &[owner.map(|owner| owner.name.as_str())])
            && matches_any(&self.account, &[Some(&resource.scope.account)])
            && matches_any(&self.region, &[Some(&resource.scope.region)])
            && self.tags.iter().all(has_tag)
    }

    /// A rule for a block or a list covers what is in it.
    fn covers_field(&self, field: &str) -> bool {
        let Some(glob) = &self.field else { return true };
        let starts = field.match_indices(['.', '[']).map(|(end, _)| &field[..end]);
        // A dot or a bracket inside a list's key ends no block.
        let mut blocks = starts.filter(|start| start.matches('[').count() == start.matches(']').count());
        glob.matches(field) || blocks.any(|block| glob.matches(block))
    }
}

fn first_step(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}

/// A part of a rule that is not given matches anything.
fn matches_any(part: &Option<Glob>, texts: &[Option<&str>]) -> bool {
    part.as_ref().is_none_or(|glob| texts.iter().flatten().any(|text| glob.matches(text)))
}

/// The config's rules, filed so that a finding is held only against the few that could match it.
#[derive(Clone, Default)]
pub struct Rules {
    all: Vec<Rule>,
    index: Index,
}

impl FromIterator<Rule> for Rules {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        let all = Vec::from_iter(rules);
        Self { index: Index::of(&all), all }
    }
}

impl Rules {
    pub fn all(&self) -> &[Rule] {
        &self.all
    }

    /// For each rule, whether it has a part in silencing one of these findings.
    pub fn used_by<'f>(&self, ignored: impl Iterator<Item = &'f Finding>) -> Vec<bool> {
        let mut is_used = vec![false; self.all.len()];
        for finding in ignored {
            let of_finding = self.covering(self.index.for_finding(finding), finding);
            for &position in &of_finding {
                is_used[position] |= self.all[position].is_for_whole_findings();
            }
            for difference in &finding.differences {
                for position in self.for_difference(difference, finding, &of_finding) {
                    is_used[position] = is_used[position] || self.all[position].has_part_in(difference, finding.kind);
                }
            }
        }
        is_used
    }

    /// Those of these positions whose rules cover the finding.
    fn covering(&self, mut positions: Vec<usize>, finding: &Finding) -> Vec<usize> {
        positions.retain(|position| self.all[*position].covers(finding));
        positions
    }

    /// `of_finding`, with the rules that are filed under this difference and cover its finding, in the config's order.
    fn for_difference(&self, difference: &Difference, finding: &Finding, of_finding: &[usize]) -> Vec<usize> {
        let mut positions = self.covering(self.index.for_difference(difference, finding.kind), finding);
        positions.extend(of_finding);
        positions.sort_unstable();
        positions
    }

    fn in_force(&self, positions: &[usize], today: NaiveDate) -> Vec<&Rule> {
        positions.iter().map(|position| &self.all[*position]).filter(|rule| !rule.has_expired(today)).collect()
    }
}

/// Splits a finding into what stays open and what the rules silence.
pub fn silence(mut finding: Finding, rules: &Rules, today: NaiveDate) -> (Option<Finding>, Option<Finding>) {
    if rules.all.is_empty() && finding.differences.iter().all(|difference| difference.ignored_because.is_none()) {
        return (Some(finding), None);
    }
    let of_finding = rules.covering(rules.index.for_finding(&finding), &finding);
    if let Some(whole) = rules.in_force(&of_finding, today).into_iter().find(|rule| rule.is_for_whole_findings()) {
        finding.reason = Some(whole.reason.clone());
        return (None, Some(finding));
    }
    let mut reasons = BTreeSet::new();
    let mut open = Vec::new();
    let mut silenced = Vec::new();
    for difference in std::mem::take(&mut finding.differences) {
        let candidates = rules.in_force(&rules.for_difference(&difference, &finding, &of_finding), today);
        let silencers = silencers(&difference, finding.kind, &candidates);
        reasons.extend(silencers.iter().map(|rule| rule.reason.clone()));
        reasons.extend(difference.ignored_because.as_deref().map(str::to_owned));
        if silencers.is_empty() && difference.ignored_because.is_none() {
            open.push(difference);
        } else {
            silenced.push(difference);
        }
    }
    if silenced.is_empty() {
        finding.differences = open;
        return (Some(finding), None);
    }
    let mut ignored = Finding { reason: Some(Vec::from_iter(reasons).join("; ")), ..finding.clone() };
    ignored.set_differences(silenced);
    if open.is_empty() {
        return (None, Some(ignored));
    }
    finding.set_differences(open);
    (Some(finding), Some(ignored))
}

/// The rules that together silence a difference, or none. Each member that only one side has must match some rule.
fn silencers<'r>(difference: &Difference, kind: FindingKind, rules: &[&'r Rule]) -> Vec<&'r Rule> {
    let rules: Vec<&Rule> = rules.iter().copied().filter(|rule| rule.covers_field(&difference.field)).collect();
    if let Some(for_any_value) = rules.iter().find(|rule| rule.value.is_none()) {
        return vec![for_any_value];
    }
    if rules.is_empty() {
        return rules;
    }
    let mut silencers = Vec::new();
    for value in odd_values(difference, kind) {
        match rules.iter().find(|rule| rule.value.as_ref().is_some_and(|pattern| pattern.matches(&value))) {
            Some(rule) => silencers.push(*rule),
            None => return Vec::new(),
        }
    }
    silencers
}

/// What a rule's `value` is matched against, as reports show it: the live value, or each member that only one side has.
pub fn odd_values(difference: &Difference, kind: FindingKind) -> Vec<String> {
    if kind == FindingKind::SpecChange {
        return Vec::new();
    }
    let text = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let members = |value: &Json| value.as_array().into_iter().flatten().map(text).collect::<BTreeSet<_>>();
    let is_set = |value: &Json| value.is_array() || value.is_null();
    let expected = difference.expected.shown();
    let live = difference.live.shown();
    if is_set(&expected) && is_set(&live) {
        return members(&expected).symmetric_difference(&members(&live)).cloned().collect();
    }
    vec![text(&live)]
}

#[cfg(test)]
mod tests;
