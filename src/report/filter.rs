//! Narrows a report. Its errors always stay, and a name that nothing has is refused, so that no filter gives an all
//! clear by accident.

use std::sync::Arc;

use schemars::JsonSchema;

use crate::model::{
    Finding, FindingKind, Glob, Replacement, Report, ResourceKind, ScopeReport, Subject, nearest, some_of,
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
    /// A source's name
    #[arg(long)]
    pub source: Option<String>,
    /// A group, fleet, stack or source
    #[arg(long)]
    pub owner: Option<String>,
    /// Findings on resources that have this tag, or are declared with it
    #[arg(long, value_name = "KEY[=VALUE]")]
    pub tag: Option<String>,
}

type Part = for<'a> fn(&'a Subject) -> Option<&'a str>;

/// A filter that has been checked.
#[derive(Default)]
pub struct Sieve {
    kinds: Vec<FindingKind>,
    resource_kinds: Vec<ResourceKind>,
    replacements: Vec<Replacement>,
    names: Vec<(&'static str, Glob, Part)>,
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

    pub fn sieve(&self) -> Result<Sieve, String> {
        let (mut sieve, listed) =
            (Sieve::default(), |value| given(value).into_iter().flat_map(|all| all.split(',')).map(str::trim));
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
        let names: [(_, _, Part); 4] = [
            ("account", &self.account, |subject| Some(&subject.resource.scope.account)),
            ("region", &self.region, |subject| Some(&subject.resource.scope.region)),
            ("source", &self.source, |subject| Some(&subject.declared.as_ref()?.source)),
            ("owner", &self.owner, |subject| Some(&subject.owner.as_ref()?.name)),
        ];
        sieve.names =
            names.into_iter().filter_map(|(what, value, part)| Some((what, Glob::new(given(value)?), part))).collect();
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

impl Sieve {
    pub fn admits_subject(&self, subject: &Subject) -> bool {
        (self.resource_kinds.is_empty() || self.resource_kinds.contains(&subject.resource.kind))
            && self.names.iter().all(|(_, glob, part)| part(subject).is_some_and(|name| glob.matches(name)))
    }

    fn admits_tags(&self, finding: &Finding) -> bool {
        let mut tags = finding.tags.iter().chain(&finding.declared_tags);
        self.tag.as_ref().is_none_or(|(key, value)| tags.any(|tag| key.matches(tag.0) && value.matches(tag.1)))
    }

    pub fn admits(&self, finding: &Finding) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&finding.kind))
            && (self.replacements.is_empty() || self.replacements.contains(&finding.replacement))
            && self.admits_tags(finding)
            && self.admits_subject(&finding.subject)
    }

    /// Refuses a name that nothing in a whole report has.
    pub fn check(&self, report: &Report) -> Result<(), String> {
        if let Some((key, value)) = self.tag.as_ref().filter(|_| report.errors().is_empty())
            && !report.scopes.values().any(|scope| {
                scope.tags.has(key, value)
                    || scope.findings.iter().chain(&scope.ignored).any(|one| self.admits_tags(one))
            })
        {
            return Err(format!("no resource has the tag {key}={value}; tags are exact text, and * stands for any"));
        }
        for (what, glob, part) in self.names.iter().filter(|_| report.errors().is_empty()) {
            let of_scopes = report.scopes.keys().filter_map(|scope| match *what {
                "account" => Some(scope.account.as_str()),
                "region" => Some(scope.region.as_str()),
                _ => None,
            });
            let subjects = report.scopes.values().flat_map(|scope| &scope.resources).chain(&report.overview.unplaced);
            let known = of_scopes.chain(subjects.filter_map(|checked| part(&checked.subject)));
            if !known.clone().any(|name| glob.matches(name)) {
                let known = std::collections::BTreeSet::from_iter(known);
                let hint = match nearest(&glob.to_string(), known.iter().copied()) {
                    Some(guess) => format!("did you mean {guess}?"),
                    None => format!("it has: {}", some_of(known, 8)),
                };
                return Err(format!("the report has no {what} {:?}; {hint}", glob.to_string()));
            }
        }
        Ok(())
    }

    pub fn apply(&self, mut report: Report) -> Result<Report, String> {
        self.check(&report)?;
        if self.words.is_empty() {
            return Ok(report);
        }
        let findings = |all: &[Finding]| all.iter().filter(|finding| self.admits(finding)).cloned().collect();
        for scope in report.scopes.values_mut() {
            *scope = Arc::new(ScopeReport {
                scan: scope.scan.clone(),
                resources: scope.resources.iter().filter(|one| self.admits_subject(&one.subject)).cloned().collect(),
                findings: findings(&scope.findings),
                ignored: findings(&scope.ignored),
                tags: scope.tags.clone(),
            });
        }
        report.filter = Some(self.words.join(" and "));
        Arc::make_mut(&mut report.overview).unplaced.retain(|one| self.admits_subject(&one.subject));
        Ok(report)
    }
}
