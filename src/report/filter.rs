//! Narrows a report. Its errors always stay, and a name that nothing has is refused, so that no filter gives an all
//! clear by accident.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;

use super::ownership::Ownership;
use crate::model::{
    Checked, Finding, FindingKind, Glob, NotCompared, Replacement, Report, ResourceKind, ScopeReport, Subject, nearest,
    some_of,
};

#[derive(Clone, Default, clap::Args, JsonSchema)]
#[command(next_help_heading = "Filters")]
pub struct Filter {
    /// Kinds of finding or of resource, separated by commas
    #[arg(long)]
    pub kind: Option<String>,
    /// required, by_tool, possible or none, separated by commas
    #[arg(long)]
    pub replacement: Option<String>,
    /// An account's id; here and in the names below, * stands for any text
    #[arg(long)]
    pub account: Option<String>,
    /// A region
    #[arg(skip)]
    pub region: Option<String>,
    /// A source's name; takes in the members of its groups and fleets
    #[arg(long)]
    pub source: Option<String>,
    /// A group or fleet, with its members and launch templates; or a stack or source
    #[arg(long)]
    pub owner: Option<String>,
    /// Findings on resources that have this tag, or are declared with it
    #[arg(long, value_name = "KEY[=VALUE]")]
    pub tag: Option<String>,
}

/// A filter that takes a name.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Part {
    Account,
    Region,
    Source,
    Owner,
}

impl Part {
    /// The names that take the subject in.
    fn names<'a>(self, subject: &'a Subject, ownership: &Ownership<'a>) -> Vec<&'a str> {
        match self {
            Self::Account => vec![&subject.resource.scope.account],
            Self::Region => vec![&subject.resource.scope.region],
            Self::Source => ownership.sources(subject),
            Self::Owner => ownership.owners(subject),
        }
    }
}

/// A filter that has been checked.
#[derive(Default)]
pub struct ParsedFilter {
    kinds: Vec<FindingKind>,
    resource_kinds: Vec<ResourceKind>,
    replacements: Vec<Replacement>,
    names: Vec<(Part, Glob)>,
    tag: Option<(Glob, Glob)>,
    words: Vec<String>,
}

fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|value| !value.is_empty())
}

impl Filter {
    /// By name, with an empty value for one that is not given.
    pub fn parts(&self) -> [(&'static str, &str); 7] {
        let Self { kind, replacement, account, region, source, owner, tag } = self;
        [
            ("kind", kind),
            ("replacement", replacement),
            ("account", account),
            ("region", region),
            ("source", source),
            ("owner", owner),
            ("tag", tag),
        ]
        .map(|(name, value)| (name, given(value).unwrap_or_default()))
    }

    pub fn parse(&self) -> Result<ParsedFilter, String> {
        let (mut sieve, listed) =
            (ParsedFilter::default(), |value| given(value).into_iter().flat_map(|all| all.split(',')).map(str::trim));
        for word in listed(&self.kind) {
            match (word.parse(), word.parse()) {
                (Ok(kind), _) => sieve.kinds.push(kind),
                (_, Ok(kind)) => sieve.resource_kinds.push(kind),
                (Err(why), Err(_)) => {
                    return Err(format!(
                        "kind: {why}, {}",
                        Vec::from_iter(ResourceKind::ALL.iter().map(|kind| kind.as_str())).join(", ")
                    ));
                }
            }
        }
        sieve.replacements = listed(&self.replacement)
            .map(str::parse)
            .collect::<Result<_, _>>()
            .map_err(|why| format!("replacement: {why}"))?;
        for (part, value) in [
            (Part::Account, &self.account),
            (Part::Region, &self.region),
            (Part::Source, &self.source),
            (Part::Owner, &self.owner),
        ] {
            if let Some(pattern) = given(value) {
                sieve.names.push((part, Glob::new(pattern)));
            }
        }
        sieve.tag = given(&self.tag)
            .map(|tag| tag.split_once('=').unwrap_or((tag, "*")))
            .map(|(key, value)| (Glob::new(key), Glob::new(value)));
        sieve.words = self
            .parts()
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("{name} {value}"))
            .collect();
        Ok(sieve)
    }
}

/// A filter, and the report that it is held against.
pub struct Selection<'a> {
    sieve: &'a ParsedFilter,
    ownership: Ownership<'a>,
}

impl Selection<'_> {
    pub fn admits_subject(&self, subject: &Subject) -> bool {
        let ParsedFilter { resource_kinds, names, .. } = self.sieve;
        let has_name =
            |(part, glob): &(Part, Glob)| part.names(subject, &self.ownership).iter().any(|name| glob.matches(name));
        (resource_kinds.is_empty() || resource_kinds.contains(&subject.resource.kind)) && names.iter().all(has_name)
    }

    pub fn admits(&self, finding: &Finding) -> bool {
        let ParsedFilter { kinds, replacements, .. } = self.sieve;
        (kinds.is_empty() || kinds.contains(&finding.kind))
            && (replacements.is_empty() || replacements.contains(&finding.replacement))
            && self.sieve.admits_tags(finding)
            && self.admits_subject(&finding.subject)
    }

    fn findings(&self, all: &[Finding]) -> Vec<Finding> {
        all.iter().filter(|finding| self.admits(finding)).cloned().collect()
    }

    fn resources(&self, all: &[Checked]) -> Vec<Checked> {
        all.iter().filter(|checked| self.admits_subject(&checked.subject)).cloned().collect()
    }

    /// Refuses a name that nothing in the report has.
    fn check_name(&self, part: Part, glob: &Glob, report: &Report) -> Result<(), String> {
        let mut known = BTreeSet::new();
        for scope in report.scopes.keys() {
            match part {
                Part::Account => known.insert(scope.account.as_str()),
                Part::Region => known.insert(scope.region.as_str()),
                Part::Source | Part::Owner => break,
            };
        }
        for checked in report.resources() {
            known.extend(part.names(&checked.subject, &self.ownership));
        }
        if known.iter().any(|name| glob.matches(name)) {
            return Ok(());
        }
        let hint = match nearest(&glob.to_string(), known.iter().copied()) {
            Some(guess) => format!("did you mean {guess}?"),
            None => format!("it has: {}", some_of(known, 8)),
        };
        Err(format!("the report has no {part} {:?}; {hint}", glob.to_string()))
    }
}

impl ParsedFilter {
    fn admits_tags(&self, finding: &Finding) -> bool {
        let Some((wanted_key, wanted_value)) = &self.tag else { return true };
        let mut tags = finding.tags.iter().chain(&finding.declared_tags);
        tags.any(|(key, value)| wanted_key.matches(key) && wanted_value.matches(value))
    }

    /// Refuses a name or tag that nothing in a whole report has.
    pub fn over<'a>(&'a self, report: &'a Report) -> Result<Selection<'a>, String> {
        let ownership = if self.names.is_empty() { Ownership::default() } else { Ownership::of(report) };
        let selection = Selection { sieve: self, ownership };
        if !report.errors().is_empty() {
            return Ok(selection);
        }
        if let Some((key, value)) = &self.tag
            && !report.scopes.values().any(|scope| {
                scope.tags.has(key, value)
                    || scope.findings.iter().chain(&scope.ignored).any(|one| self.admits_tags(one))
            })
        {
            return Err(format!("no resource has the tag {key}={value}; tags are exact text, and * stands for any"));
        }
        for (part, glob) in &self.names {
            selection.check_name(*part, glob, report)?;
        }
        Ok(selection)
    }

    pub fn apply(&self, report: Report) -> Result<Report, String> {
        if self.words.is_empty() {
            return Ok(report);
        }
        let selection = self.over(&report)?;
        let admitted = report.resources().into_iter().filter(|checked| selection.admits_subject(&checked.subject));
        let sources: BTreeSet<&str> =
            admitted.filter_map(|checked| Some(checked.subject.declared.as_ref()?.source.as_str())).collect();
        let concerns_it = |passed_over: &NotCompared| {
            self.names.iter().all(|(part, glob)| match part {
                Part::Account | Part::Region => true,
                Part::Source => glob.matches(&passed_over.source),
                Part::Owner => glob.matches(&passed_over.source) || sources.contains(passed_over.source.as_str()),
            })
        };

        let mut narrowed = report.clone();
        narrowed.filter = Some(self.words.join(" and "));
        for scope in narrowed.scopes.values_mut() {
            let mut scan = scope.scan.clone();
            scan.problems.not_compared.retain(concerns_it);
            *scope = Arc::new(ScopeReport {
                scan,
                resources: selection.resources(&scope.resources),
                findings: selection.findings(&scope.findings),
                ignored: selection.findings(&scope.ignored),
                tags: scope.tags.clone(),
            });
        }
        if let Some(unplaced) = narrowed.unplaced.as_mut().map(Arc::make_mut) {
            unplaced.resources = selection.resources(&unplaced.resources);
            unplaced.findings = selection.findings(&unplaced.findings);
            unplaced.ignored = selection.findings(&unplaced.ignored);
            unplaced.problems.not_compared.retain(concerns_it);
        }
        let overview = Arc::make_mut(&mut narrowed.overview);
        overview.unplaced = selection.resources(&overview.unplaced);
        overview.problems.not_compared.retain(concerns_it);
        // Some errors are worked out from the resources, and would go with those that are left out.
        let kept = BTreeSet::from_iter(narrowed.errors());
        let lost = report.errors().into_iter().filter(|error| !kept.contains(error));
        Arc::make_mut(&mut narrowed.overview).problems.errors.extend(lost);
        Ok(narrowed)
    }
}
