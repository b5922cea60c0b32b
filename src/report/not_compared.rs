//! What a report says nothing about: resources that were seen and not compared, and what the sources passed over.

use std::collections::BTreeMap;

use super::names::title;
use crate::model::{Checked, EVERY_FIELD, Note, Report, Status, Subject, count, some_of};

pub struct Omission {
    pub what: String,
    pub reason: String,
    /// It is a template that a command would turn into declarations, so it is never folded away.
    pub can_be_rendered: bool,
    /// How many of the report's resources it names. 0 for what a source passed over.
    pub resources: usize,
}

pub struct Omissions {
    /// What can be rendered comes first.
    pub lines: Vec<Omission>,
    resources: usize,
    passed_over: usize,
}

/// Why nothing of this resource was compared.
pub fn reason(checked: &Checked) -> &str {
    match checked.unverified.iter().find(|unverified| unverified.field == EVERY_FIELD) {
        Some(every_field) => &every_field.reason,
        None => match &checked.note {
            Some(Note::Plain(text) | Note::Conflict(text)) => text,
            None => "none of its fields could be verified",
        },
    }
}

impl Omissions {
    /// Names up to `most_names` of the resources that share a reason.
    pub fn of(report: &Report, most_names: usize) -> Self {
        let mut omissions = Self { lines: Vec::new(), resources: 0, passed_over: 0 };
        for passed_over in report.not_compared() {
            omissions.passed_over += passed_over.count;
            let times = if passed_over.count > 1 { format!(" ({})", passed_over.count) } else { String::new() };
            omissions.lines.push(Omission {
                what: format!("{}{times} in source {}", passed_over.what, passed_over.source),
                can_be_rendered: passed_over.can_be_rendered,
                reason: passed_over.reason,
                resources: 0,
            });
        }
        let mut by_reason: BTreeMap<&str, Vec<&Subject>> = BTreeMap::new();
        for checked in report.resources() {
            if checked.status == Status::NotCompared {
                omissions.resources += 1;
                by_reason.entry(reason(checked)).or_default().push(&checked.subject);
            }
        }
        for (reason, subjects) in by_reason {
            let resources = subjects.len();
            let what = some_of(subjects.into_iter().map(title), most_names);
            omissions.lines.push(Omission { what, reason: reason.into(), can_be_rendered: false, resources });
        }
        omissions.lines.sort_by_key(|line| !line.can_be_rendered);
        omissions
    }

    /// `3 resources, and 12 declarations or files that were passed over`.
    pub fn headline(&self) -> String {
        let resources = count(self.resources, "resource");
        let passed_over = match self.passed_over {
            0 => return resources,
            1 => "1 declaration or file that was passed over".to_owned(),
            many => format!("{many} declarations or files that were passed over"),
        };
        if self.resources == 0 { passed_over } else { format!("{resources}, and {passed_over}") }
    }
}
