//! The list of findings: searched, filtered and paged.

use std::collections::HashSet;

use askama::Template;
use rayon::prelude::*;

use super::{PAGE, SECTIONS};
use crate::model::{Checked, Finding, FindingKind, Problem, Replacement, Report, Subject, count};
use crate::report::card::{title, verdict};
use crate::report::style::{in_url, plain};
use crate::report::{Filter, ReportFormat};

const MOST_OTHERS: usize = 20;

#[derive(Template)]
#[template(path = "pages/findings.html")]
pub struct FindingsPage<'a> {
    filter: &'a Filter,
    search: &'a str,
    page: usize,
    total: usize,
    findings: Vec<&'a Finding>,
    /// Resources that the search finds, and that have no finding.
    others: Vec<&'a Checked>,
    errors: Vec<Problem>,
    /// Of the resources that the filter takes in.
    anything_compared: bool,
    /// What is wrong with the filter.
    pub refusal: Option<String>,
}

/// For a filter that is one of a few words.
fn choices<'a>(name: &str, value: &'a str) -> Vec<&'a str> {
    let mut words: Vec<&str> = match name {
        "kind" => FindingKind::ALL.iter().map(|kind| kind.as_str()).collect(),
        "replacement" => Replacement::ALL.iter().map(|replacement| replacement.as_str()).collect(),
        _ => return Vec::new(),
    };
    words.extend((!value.is_empty() && !words.contains(&value)).then_some(value));
    words
}

impl<'a> FindingsPage<'a> {
    fn section(&self) -> &str {
        "Findings"
    }

    pub fn new(report: &'a Report, filter: &'a Filter, search: &'a str, page: usize) -> Self {
        let mut list = Self {
            filter,
            search,
            page: 1,
            total: 0,
            findings: Vec::new(),
            others: Vec::new(),
            errors: report.errors(),
            anything_compared: false,
            refusal: None,
        };
        let sieve = match filter.parse() {
            Ok(sieve) => sieve,
            Err(why) => return Self { refusal: Some(why), ..list },
        };
        let selection = match sieve.over(report) {
            Ok(selection) => selection,
            Err(why) => return Self { refusal: Some(why), ..list },
        };
        let is_compared = |one: &&Checked| one.status.was_compared() && selection.admits_subject(&one.subject);
        list.anything_compared = report.resources().iter().any(is_compared);
        let wanted = search.trim().to_lowercase();
        let has = |text: &str| wanted.is_empty() || text.to_lowercase().contains(&wanted);
        let names = |Subject { resource, declared, owner }: &Subject| {
            let texts = [
                resource.id.as_ref(),
                resource.name.as_ref(),
                declared.as_ref().map(|at| &at.address),
                owner.as_ref().map(|owner| &owner.name),
            ];
            texts.into_iter().flatten().any(|text| has(text))
        };
        let says = |finding: &Finding| {
            has(&finding.message)
                || finding
                    .differences
                    .iter()
                    .any(|one| has(&one.field) || has(&plain(&one.expected)) || has(&plain(&one.live)))
        };
        let all = report.findings();
        if !wanted.is_empty() {
            let open: HashSet<_> = all.iter().map(|finding| finding.subject.key()).collect();
            let is_other = |one: &&Checked| {
                names(&one.subject) && selection.admits_subject(&one.subject) && !open.contains(&one.subject.key())
            };
            list.others = report.resources().into_par_iter().filter(is_other).collect();
            list.others.truncate(MOST_OTHERS);
        }
        let found: Vec<_> = all
            .into_par_iter()
            .filter(|finding| selection.admits(finding) && (names(&finding.subject) || says(finding)))
            .collect();
        list.total = found.len();
        list.page = page.clamp(1, list.pages());
        list.findings = found.into_iter().skip((list.page - 1) * PAGE).take(PAGE).collect();
        list
    }

    fn pages(&self) -> usize {
        self.total.div_ceil(PAGE).max(1)
    }

    /// The filter, as the start of a query.
    fn query(&self) -> String {
        let given = self.filter.parts().into_iter().filter(|(_, value)| !value.is_empty());
        given.map(|(name, value)| format!("{name}={}&", in_url(value))).collect()
    }
}
