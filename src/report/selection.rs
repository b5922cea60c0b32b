//! Narrows a report by a filter. Errors always stay, and a name that nothing has is refused, so that no filter gives
//! an all clear by accident.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::entries::is_member;
use super::filter::{NameFilter, NameOf, ParsedFilter, TagFilter};
use super::names::owner_name;
use super::ownership::Ownership;
use super::search::Search;
use crate::model::{Checked, Finding, NotCompared, Report, Scope, ScopeReport, Subject, nearest, some_of};

/// A filter, with what it needs to know of one report.
pub struct Selection<'a> {
    filter: &'a ParsedFilter,
    report: &'a Report,
    ownership: Ownership<'a>,
    pub(super) search: Option<Search<'a>>,
}

impl ParsedFilter {
    pub fn admits_all(&self) -> bool {
        self.description.is_none()
    }

    /// The part of the report that the filter admits.
    pub fn apply(&self, report: Report) -> Result<Report, String> {
        if self.admits_all() {
            return Ok(report);
        }
        let mut narrowed = Selection::new(self, &report)?.narrow(&report);
        restore_errors(&mut narrowed, &report);
        Ok(narrowed)
    }
}

/// Some errors are worked out from the resources, and would be lost with those that a filter leaves out.
fn restore_errors(narrowed: &mut Report, whole: &Report) {
    let kept = BTreeSet::from_iter(narrowed.errors());
    let lost = whole.errors().into_iter().filter(|error| !kept.contains(error));
    Arc::make_mut(&mut narrowed.overview).problems.errors.extend(lost);
}

impl<'a> Selection<'a> {
    /// Refuses a name or tag that nothing in a complete report has.
    pub fn new(filter: &'a ParsedFilter, report: &'a Report) -> Result<Self, String> {
        // Working out ownership walks the whole report, and only names need it.
        let ownership = if filter.names.is_empty() { Ownership::default() } else { Ownership::of(report) };
        let search = filter.search.as_ref().map(|text| Search::new(text, report)).transpose()?;
        let selection = Self { filter, report, ownership, search };
        // What an incomplete report lacks may be in the part that was not read.
        if report.errors().is_empty() {
            if let Some(tag) = &filter.tag {
                check_tag(tag, report)?;
            }
            for name in &filter.names {
                selection.check_name(name, report)?;
            }
            if let Some(scope) = &filter.scope {
                check_scope(scope, report)?;
            }
        }
        Ok(selection)
    }

    pub fn admits_subject(&self, subject: &Subject) -> bool {
        is_wanted(&self.filter.resource_kinds, &subject.resource.kind)
            && self.filter.scope.as_ref().is_none_or(|scope| *scope == subject.resource.scope)
            && self.filter.members_of.as_ref().is_none_or(|owner| is_member(subject) && owner_name(subject) == owner)
            && self.filter.names.iter().all(|name| self.has_name(subject, name))
    }

    /// Whether the resource is admitted for what it is, whatever its findings.
    pub fn admits_resource(&self, subject: &Subject) -> bool {
        let has_tag = |wanted: &TagFilter| {
            let instance = self.report.instance(&subject.resource);
            instance.is_some_and(|instance| instance.tags.iter().any(|(key, value)| wanted.matches(key, value)))
        };
        self.admits_subject(subject)
            && self.filter.tag.as_ref().is_none_or(has_tag)
            && self.search.as_ref().is_none_or(|search| search.finds_subject(subject))
    }

    /// Whether only what has a finding is wanted.
    pub fn asks_for_findings(&self) -> bool {
        !self.filter.finding_kinds.is_empty() || !self.filter.replacements.is_empty()
    }

    pub fn admits(&self, finding: &Finding) -> bool {
        is_wanted(&self.filter.finding_kinds, &finding.kind)
            && is_wanted(&self.filter.replacements, &finding.replacement)
            && self.filter.tag.as_ref().is_none_or(|tag| tag.admits(finding))
            && self.admits_subject(&finding.subject)
            && self.search.as_ref().is_none_or(|search| search.finds(finding))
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

    fn narrow(&self, report: &Report) -> Report {
        let sources = self.admitted_sources(report);
        let is_relevant = |passed_over: &NotCompared| self.admits_passed_over(passed_over, &sources);

        let mut narrowed = report.clone();
        narrowed.filter = self.filter.description.clone();
        for scope in narrowed.scopes.values_mut() {
            let mut scan = scope.scan.clone();
            scan.problems.not_compared.retain(is_relevant);
            *scope = Arc::new(ScopeReport {
                scan,
                resources: self.resources(&scope.resources),
                findings: self.findings(&scope.findings),
                ignored: self.findings(&scope.ignored),
                tags: scope.tags.clone(),
                images: scope.images.clone(),
                roster: scope.roster.clone(),
            });
        }
        if let Some(unplaced) = narrowed.unplaced.as_mut().map(Arc::make_mut) {
            unplaced.resources = self.resources(&unplaced.resources);
            unplaced.findings = self.findings(&unplaced.findings);
            unplaced.ignored = self.findings(&unplaced.ignored);
            unplaced.problems.not_compared.retain(is_relevant);
        }
        let overview = Arc::make_mut(&mut narrowed.overview);
        overview.unplaced = self.resources(&overview.unplaced);
        overview.problems.not_compared.retain(is_relevant);
        narrowed
    }

    fn findings(&self, all: &[Finding]) -> Vec<Finding> {
        all.iter().filter(|finding| self.admits(finding)).cloned().collect()
    }

    fn resources(&self, all: &[Checked]) -> Vec<Checked> {
        all.iter().filter(|checked| self.admits_subject(&checked.subject)).cloned().collect()
    }

    /// The sources that declare a resource which the filter admits.
    fn admitted_sources<'r>(&self, report: &'r Report) -> BTreeSet<&'r str> {
        let mut sources = BTreeSet::new();
        for checked in report.resources() {
            if let Some(declared) = &checked.subject.declared
                && self.admits_subject(&checked.subject)
            {
                sources.insert(declared.source.as_str());
            }
        }
        sources
    }

    /// What was passed over has a source and no scope, so no account or region rules it out.
    fn admits_passed_over(&self, passed_over: &NotCompared, admitted_sources: &BTreeSet<&str>) -> bool {
        let source = passed_over.source.as_str();
        self.filter.names.iter().all(|name| match name.of {
            NameOf::Account | NameOf::Region => true,
            NameOf::Source => name.pattern.matches(source),
            NameOf::Owner => name.pattern.matches(source) || admitted_sources.contains(source),
        })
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

fn check_tag(tag: &TagFilter, report: &Report) -> Result<(), String> {
    let TagFilter { key, value } = tag;
    for scope in report.scopes.values() {
        let mut findings = scope.findings.iter().chain(&scope.ignored);
        if scope.tags.has(key, value) || findings.any(|finding| tag.admits(finding)) {
            return Ok(());
        }
    }
    Err(format!("no resource has the tag {key}={value}; check its spelling and case, or write * for any text"))
}
