//! The list of findings: searched, filtered and paged.

use std::collections::HashSet;

use askama::Template;
use rayon::prelude::*;

use super::{FINDINGS_ON_A_PAGE, SECTIONS};
use crate::model::{Checked, Difference, Finding, FindingKind, Problem, Replacement, Report, Subject, count};
use crate::report::card::verdict;
use crate::report::names::title;
use crate::report::row::{expected_text, live_text};
use crate::report::selection::Selection;
use crate::report::style::in_url;
use crate::report::{Filter, ReportFormat};

const MOST_OTHERS: usize = 20;

#[derive(Template)]
#[template(path = "pages/findings.html")]
pub struct FindingsPage<'a> {
    filter: &'a Filter,
    search: &'a str,
    /// Counts from 1.
    page: usize,
    /// The findings on all pages.
    total: usize,
    findings: Vec<&'a Finding>,
    /// Resources that the search finds, and that have no finding.
    others: Vec<&'a Checked>,
    errors: Vec<Problem>,
    /// Whether any resource that the filter admits was compared.
    anything_compared: bool,
    /// What is wrong with the filter.
    pub refusal: Option<String>,
}

impl<'a> FindingsPage<'a> {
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
        if let Err(why) = list.fill(report, page) {
            list.refusal = Some(why);
        }
        list
    }

    fn fill(&mut self, report: &'a Report, page: usize) -> Result<(), String> {
        let filter = self.filter.parse()?;
        let selection = Selection::new(&filter, report)?;
        let search = Search::new(self.search);
        let resources = report.resources();
        let findings = report.findings();

        self.anything_compared =
            resources.iter().any(|checked| checked.status.was_compared() && selection.admits_subject(&checked.subject));
        if !search.is_blank() {
            let with_findings: HashSet<_> = findings.iter().map(|finding| finding.subject.key()).collect();
            self.others = resources
                .into_par_iter()
                .filter(|checked| search.finds_subject(&checked.subject) && selection.admits_subject(&checked.subject))
                .filter(|checked| !with_findings.contains(&checked.subject.key()))
                .collect();
            self.others.truncate(MOST_OTHERS);
        }

        let found: Vec<&Finding> =
            findings.into_par_iter().filter(|finding| selection.admits(finding) && search.finds(finding)).collect();
        self.total = found.len();
        self.page = page.clamp(1, self.pages());
        let on_earlier_pages = (self.page - 1) * FINDINGS_ON_A_PAGE;
        self.findings = found.into_iter().skip(on_earlier_pages).take(FINDINGS_ON_A_PAGE).collect();
        Ok(())
    }

    fn section(&self) -> &str {
        "Findings"
    }

    fn pages(&self) -> usize {
        self.total.div_ceil(FINDINGS_ON_A_PAGE).max(1)
    }

    /// The filter, as the start of a URL's query.
    fn query(&self) -> String {
        self.filter.given_parts().map(|(name, value)| format!("{name}={}&", in_url(value))).collect()
    }
}

/// The options of a filter's drop-down list. Empty for a filter that takes free text.
fn choices<'a>(filter_name: &str, chosen: &'a str) -> Vec<&'a str> {
    let mut choices: Vec<&str> = match filter_name {
        "kind" => FindingKind::ALL.iter().map(|kind| kind.as_str()).collect(),
        "replacement" => Replacement::ALL.iter().map(|replacement| replacement.as_str()).collect(),
        _ => return Vec::new(),
    };
    // A URL can ask for what the list lacks, such as two kinds at once.
    if !chosen.is_empty() && !choices.contains(&chosen) {
        choices.push(chosen);
    }
    choices
}

/// What was typed in the search box. Case does not matter.
struct Search {
    lowercase: String,
}

impl Search {
    fn new(typed: &str) -> Self {
        Self { lowercase: typed.trim().to_lowercase() }
    }

    fn is_blank(&self) -> bool {
        self.lowercase.is_empty()
    }

    fn is_in(&self, text: &str) -> bool {
        text.to_lowercase().contains(&self.lowercase)
    }

    fn finds(&self, finding: &Finding) -> bool {
        self.is_blank()
            || self.finds_subject(&finding.subject)
            || self.is_in(&finding.message)
            || finding.differences.iter().any(|difference| self.finds_difference(difference))
    }

    fn finds_subject(&self, subject: &Subject) -> bool {
        let names = [
            subject.resource.id.as_ref(),
            subject.resource.name.as_ref(),
            subject.declared.as_ref().map(|declared| &declared.address),
            subject.owner.as_ref().map(|owner| &owner.name),
        ];
        names.into_iter().flatten().any(|name| self.is_in(name))
    }

    fn finds_difference(&self, difference: &Difference) -> bool {
        self.is_in(&difference.field) || self.is_in(&expected_text(difference)) || self.is_in(&live_text(difference))
    }
}
