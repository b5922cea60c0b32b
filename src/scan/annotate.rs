//! What is added to a report once its scopes are in: causes, and ignore rules that no longer do anything.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Scanner, now};
use crate::compare::Rule;
use crate::model::{Finding, Problem, Report};

impl Scanner {
    pub async fn annotate(&self, report: &mut Report) {
        if let Some(store) = &self.store {
            report.causes = Arc::new(store.causes(None).await.unwrap_or_default());
        }
        let mut by_id: HashMap<&str, Vec<&Finding>> = HashMap::new();
        for finding in report.ignored() {
            by_id.entry(finding.subject.resource.id.as_deref().unwrap_or_default()).or_default().push(finding);
        }
        let is_used = |rule: &Rule| {
            let likely = rule.id.as_ref().and_then(|id| by_id.get(id.to_string().as_str()));
            likely.into_iter().flatten().copied().chain(report.ignored()).any(|finding| rule.silences(finding))
        };
        // What could not be read may be just what a rule is for.
        let (today, is_whole) =
            (now().date_naive(), report.errors().is_empty() && report.overview.elsewhere.is_empty());
        let notice = |rule: &Rule| {
            let what = match (rule.until.filter(|_| rule.has_expired(today)), rule.slip()) {
                (Some(until), _) => format!("expired on {until}; renew or remove it"),
                (_, Some(meant)) => format!("matches no field; did you mean {meant}?"),
                _ if is_whole && !is_used(rule) => {
                    "matches no finding; remove it, unless what it is for comes and goes".to_owned()
                }
                _ => return None,
            };
            Some(Problem::new(format!("ignore rule {} ({:?}) {what}", rule.number, rule.reason)))
        };
        report.notices = self.settings.ignore.iter().filter_map(notice).collect();
    }
}
