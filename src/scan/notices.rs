//! Warnings of ignore rules that no longer do anything. It takes a whole report to tell.

use crate::compare::Rules;
use crate::model::{Problem, Report, Time};

/// `read_at` is when the rules came into force.
pub fn of_ignore_rules(rules: &Rules, read_at: Time, report: &Report, now: Time) -> Vec<Problem> {
    // What could not be read, is another shard's, or was last scanned under other rules may be just what a rule is for.
    let has_every_finding = report.errors().is_empty()
        && report.overview.elsewhere.is_empty()
        && !report.is_awaited()
        && report.scans().all(|scan| scan.started_at >= read_at);

    let mut notices = Vec::new();
    for (rule, is_used) in rules.all().iter().zip(rules.used_by(report.ignored())) {
        let fault = if let Some(until) = rule.until
            && rule.has_expired(now.date_naive())
        {
            format!("expired on {until}; renew or remove it")
        } else if is_used {
            continue;
        } else if let Some(meant) = rule.intended_field() {
            format!("matches no field; did you mean {meant}?")
        } else if has_every_finding {
            "matches no finding; remove it, unless what it is for comes and goes".to_owned()
        } else {
            continue;
        };
        notices.push(Problem::new(format!("ignore rule {} ({:?}) {fault}", rule.number, rule.reason)));
    }
    notices
}
