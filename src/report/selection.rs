//! Holds a filter against one report. A name that nothing has is refused, so that no filter gives an all clear by
//! accident.

use std::collections::{BTreeSet, HashSet};

use super::alert::Onsets;
use super::entries::is_member;
use super::filter::{NameFilter, NameOf, ParsedFilter, TagFilter};
use super::names::owner_name;
use super::ownership::Ownership;
use super::search::Search;
use super::tagging::Tagging;
use crate::model::{Finding, Report, Scope, Subject, SubjectKey, nearest, some_of};

pub(super) type Subjects<'a> = HashSet<(&'a Scope, SubjectKey<'a>)>;

/// A filter, with what it needs to know of one report.
pub struct Selection<'a> {
    pub(super) filter: &'a ParsedFilter,
    ownership: Ownership<'a>,
    pub(super) tagging: Tagging<'a>,
    /// Those of the losses that the filter's alert is one of the alerts on.
    onsets: Onsets,
    /// The subjects that the filter's tag and alert admit for a finding, or for the tags of their declaration.
    marked: Subjects<'a>,
    pub(super) search: Option<Search<'a>>,
}

impl<'a> Selection<'a> {
    /// Refuses a name or tag that nothing in a complete report has.
    pub fn new(filter: &'a ParsedFilter, report: &'a Report) -> Result<Self, String> {
        let selection = Self::unchecked(filter, report)?;
        selection.check(report)?;
        Ok(selection)
    }

    pub(super) fn check(&self, report: &Report) -> Result<(), String> {
        // What an incomplete report lacks may be in the part that was not read.
        if report.errors().is_empty() {
            if let Some(tag) = &self.filter.tag {
                self.check_tag(tag, report)?;
            }
            for name in &self.filter.names {
                self.check_name(name, report)?;
            }
            if let Some(scope) = &self.filter.scope {
                check_scope(scope, report)?;
            }
        }
        Ok(())
    }

    /// Takes names and tags that the report lacks too.
    pub fn unchecked(filter: &'a ParsedFilter, report: &'a Report) -> Result<Self, String> {
        // Working out ownership walks the whole report, and only names need it.
        let ownership = if filter.names.is_empty() { Ownership::default() } else { Ownership::of(report) };
        let search = filter.search.as_ref().map(|text| Search::new(text, report)).transpose()?;
        let mut selection = Self {
            filter,
            ownership,
            tagging: Tagging::default(),
            onsets: Onsets::default(),
            marked: HashSet::new(),
            search,
        };
        if filter.tag.is_some() || filter.alert.is_some() {
            selection.tagging = Tagging::of(report);
            selection.onsets = selection.onsets_in(report);
            selection.marked = selection.marked_subjects(report);
        }
        Ok(selection)
    }

    fn onsets_in(&self, report: &Report) -> Onsets {
        let Some(alert) = &self.filter.alert else { return Onsets::default() };
        Onsets::of(report.findings().into_iter().filter(|finding| {
            is_wanted(&self.filter.finding_kinds, &finding.kind)
                && self.has_names(&finding.subject)
                && alert.admits_at_any_time(finding, &self.tagging)
        }))
    }

    fn marked_subjects(&self, report: &'a Report) -> Subjects<'a> {
        let findings = report.findings().into_iter().chain(report.ignored());
        let mut subjects = Vec::from_iter(findings.filter(|one| self.is_marked(one)).map(|one| &one.subject));
        if let (Some(tag), None) = (&self.filter.tag, &self.filter.alert) {
            for checked in report.resources() {
                if checked.declared_tags.iter().any(|(key, value)| tag.matches(key, value)) {
                    subjects.push(&checked.subject);
                }
            }
        }
        subjects.into_iter().map(|subject| (&subject.resource.scope, subject.key())).collect()
    }

    /// Leaves the tag, the alert and the search aside.
    pub fn admits_subject(&self, subject: &Subject) -> bool {
        is_wanted(&self.filter.resource_kinds, &subject.resource.kind) && self.has_names(subject)
    }

    /// Whether the resource is admitted for what it is, whatever its findings.
    pub fn admits_resource(&self, subject: &Subject) -> bool {
        self.admits_subject(subject)
            && self.has_marks(subject)
            && self.search.as_ref().is_none_or(|search| search.finds_subject(subject))
    }

    /// Whether the filter's names and tag admit it, whatever kinds and text the filter asks for.
    pub(super) fn is_of_the_team(&self, subject: &Subject) -> bool {
        self.has_names(subject) && self.has_marks(subject)
    }

    /// Whether only what has a finding is wanted.
    pub fn asks_for_findings(&self) -> bool {
        !self.filter.finding_kinds.is_empty() || !self.filter.replacements.is_empty() || self.filter.alert.is_some()
    }

    pub fn admits(&self, finding: &Finding) -> bool {
        self.is_marked(finding) && self.admits_unmarked(finding)
    }

    /// Leaves the tag and the alert aside.
    pub(super) fn admits_unmarked(&self, finding: &Finding) -> bool {
        is_wanted(&self.filter.finding_kinds, &finding.kind)
            && is_wanted(&self.filter.replacements, &finding.replacement)
            && self.admits_subject(&finding.subject)
            && self.search.as_ref().is_none_or(|search| search.finds(finding))
    }

    fn is_marked(&self, finding: &Finding) -> bool {
        self.filter.tag.as_ref().is_none_or(|tag| tag.admits(&self.tagging.of_finding(finding)))
            && self.filter.alert.as_ref().is_none_or(|alert| alert.admits(finding, &self.tagging, &self.onsets))
    }

    fn has_marks(&self, subject: &Subject) -> bool {
        if self.marked.contains(&(&subject.resource.scope, subject.key())) {
            return true;
        }
        self.filter.alert.is_none()
            && self.filter.tag.as_ref().is_none_or(|tag| tag.admits(&self.tagging.of_subject(subject)))
    }

    fn has_names(&self, subject: &Subject) -> bool {
        self.filter.scope.as_ref().is_none_or(|scope| *scope == subject.resource.scope)
            && self.filter.members_of.as_ref().is_none_or(|owner| is_member(subject) && owner_name(subject) == owner)
            && self.filter.names.iter().all(|name| self.has_name(subject, name))
    }

    fn has_name(&self, subject: &Subject, filter: &NameFilter) -> bool {
        self.names(subject, filter.of).iter().any(|name| filter.pattern.matches(name))
    }

    fn names<'s>(&'s self, subject: &'s Subject, of: NameOf) -> Vec<&'s str> {
        match of {
            NameOf::Account => vec![&subject.resource.scope.account],
            NameOf::Region => vec![&subject.resource.scope.region],
            NameOf::Source => self.ownership.sources(subject),
            NameOf::Owner => self.ownership.owners(subject),
        }
    }

    fn check_name(&self, filter: &NameFilter, report: &Report) -> Result<(), String> {
        // A scope that was scanned is known even if it holds nothing.
        let scopes = report.scopes.keys();
        let mut known: BTreeSet<&str> = match filter.of {
            NameOf::Account => scopes.map(|scope| scope.account.as_str()).collect(),
            NameOf::Region => scopes.map(|scope| scope.region.as_str()).collect(),
            NameOf::Source | NameOf::Owner => BTreeSet::new(),
        };
        for checked in report.resources() {
            known.extend(self.names(&checked.subject, filter.of));
        }
        if known.iter().any(|name| filter.pattern.matches(name)) {
            return Ok(());
        }
        let wanted = filter.pattern.to_string();
        let hint = match nearest(&wanted, known.iter().copied()) {
            Some(guess) => format!("did you mean {guess}?"),
            None => format!("it has: {}", some_of(known, 8)),
        };
        Err(format!("the report has no {} {wanted:?}; {hint}", filter.of))
    }

    fn check_tag(&self, tag: &TagFilter, report: &Report) -> Result<(), String> {
        let TagFilter { key, value } = tag;
        if !self.marked.is_empty() || report.scopes.values().any(|scope| scope.tags.has(key, value)) {
            return Ok(());
        }
        Err(format!("no resource has the tag {key}={value}; check its spelling and case, or write * for any text"))
    }
}

fn is_wanted<T: PartialEq>(wanted: &[T], value: &T) -> bool {
    wanted.is_empty() || wanted.contains(value)
}

fn check_scope(scope: &Scope, report: &Report) -> Result<(), String> {
    if report.scopes.contains_key(scope) || report.resources().iter().any(|one| one.subject.resource.scope == *scope) {
        return Ok(());
    }
    Err(format!("the report has no scope {scope}; it has: {}", some_of(report.scopes.keys(), 8)))
}
