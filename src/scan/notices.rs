//! Warnings of ignore rules that no longer do anything. It takes a whole report to tell.

use std::collections::HashMap;

use chrono::NaiveDate;

use crate::compare::Rule;
use crate::model::{Finding, Problem, Report};

pub fn of_ignore_rules(rules: &[Rule], report: &Report, today: NaiveDate) -> Vec<Problem> {
    let mut ignored_by_id: HashMap<&str, Vec<&Finding>> = HashMap::new();
    for finding in report.ignored() {
        ignored_by_id.entry(finding.subject.resource.id.as_deref().unwrap_or_default()).or_default().push(finding);
    }
    let is_used = |rule: &Rule| {
        // Trying the findings of the rule's own id first keeps thousands of rules quick.
        let likely = rule.id.as_ref().and_then(|id| ignored_by_id.get(id.to_string().as_str()));
        likely.into_iter().flatten().copied().chain(report.ignored()).any(|finding| rule.silences(finding))
    };
    // What could not be read, or is another shard's, may be just what a rule is for.
    let has_every_finding = report.errors().is_empty() && report.overview.elsewhere.is_empty();

    let mut notices = Vec::new();
    for rule in rules {
        let fault = if let Some(until) = rule.until
            && rule.has_expired(today)
        {
            format!("expired on {until}; renew or remove it")
        } else if let Some(meant) = rule.intended_field() {
            format!("matches no field; did you mean {meant}?")
        } else if has_every_finding && !is_used(rule) {
            "matches no finding; remove it, unless what it is for comes and goes".to_owned()
        } else {
            continue;
        };
        notices.push(Problem::new(format!("ignore rule {} ({:?}) {fault}", rule.number, rule.reason)));
    }
    notices
}
