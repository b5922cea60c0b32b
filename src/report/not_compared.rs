//! What a report says nothing about: resources that were seen and not compared, and what the sources passed over.

use std::collections::BTreeMap;

use super::card::title;
use crate::model::{Checked, EVERY_FIELD, Report, Status, Subject, count, some_of};

pub struct Omission {
    pub what: String,
    pub reason: String,
    /// It is a template that a command would turn into declarations, so it is never folded away.
    pub can_be_rendered: bool,
}

pub struct Omissions {
    /// What can be rendered comes first.
    pub lines: Vec<Omission>,
    resources: usize,
    passed_over: usize,
}

/// Why nothing of this resource was compared.
pub fn reason(checked: &Checked) -> &str {
    let whole = checked.unverified.iter().find(|one| one.field == EVERY_FIELD);
    whole.map(|one| &*one.reason).or(checked.note.as_deref()).unwrap_or("none of its fields could be verified")
}

impl Omissions {
    /// Names up to `most_names` of the resources that share a reason.
    pub fn of(report: &Report, most_names: usize) -> Self {
        let mut omissions = Self { lines: Vec::new(), resources: 0, passed_over: 0 };
        for one in report.not_compared() {
            omissions.passed_over += one.count;
            let times = if one.count > 1 { format!(" ({})", one.count) } else { String::new() };
            omissions.lines.push(Omission {
                what: format!("{}{times} in source {}", one.what, one.source),
                can_be_rendered: one.can_be_rendered,
                reason: one.reason,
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
            let what = some_of(subjects.into_iter().map(title), most_names);
            omissions.lines.push(Omission { what, reason: reason.into(), can_be_rendered: false });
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
