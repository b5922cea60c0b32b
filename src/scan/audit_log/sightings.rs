//! What happened to a resource in the life of a finding, and when each thing was first seen.

use std::collections::HashMap;

use crate::clouds::audit::Happened;
use crate::model::{Finding, FindingKind, Subject, Time};
use crate::store::Held;

/// A launch, a removal, or a field that came to differ or took yet another value.
pub struct Sighting<'a> {
    pub subject: &'a Subject,
    pub what: Happened,
    /// The end of the scan that first saw it.
    pub seen_at: Time,
    /// The end of the first scan that saw it and did not ignore it.
    pub reported_at: Time,
}

/// An unbroken run of forms that show the same thing.
struct Run {
    seen_at: Time,
    until: Option<Time>,
    is_reported: bool,
}

impl Sighting<'_> {
    pub fn field(&self) -> Option<&str> {
        match &self.what {
            Happened::Set { field, .. } => Some(field),
            Happened::Created | Happened::Removed => None,
        }
    }
}

/// `forms` are one finding's, oldest first. What has always been ignored is left out.
pub fn of(forms: &[Held<Finding>]) -> Vec<Sighting<'_>> {
    let mut sightings = Vec::new();
    let mut runs: HashMap<String, Run> = HashMap::new();
    for form in forms {
        let finding = &form.content;
        for what in shown_by(finding) {
            let name = match &what {
                Happened::Set { field, live } => format!("{field} {live}"),
                Happened::Created | Happened::Removed => String::new(),
            };
            let new_run = || Run { seen_at: form.from, until: Some(form.from), is_reported: false };
            let run = runs.entry(name).or_insert_with(new_run);
            if run.until != Some(form.from) {
                *run = new_run();
            }
            run.until = form.to;
            if finding.reason.is_none() && !run.is_reported {
                run.is_reported = true;
                let subject = &finding.subject;
                sightings.push(Sighting { subject, what, seen_at: run.seen_at, reported_at: form.from });
            }
        }
    }
    sightings
}

fn shown_by(finding: &Finding) -> Vec<Happened> {
    match finding.kind {
        FindingKind::Unmanaged => vec![Happened::Created],
        FindingKind::Missing => vec![Happened::Removed],
        _ => {
            // No call is behind what the next apply would do.
            let differences = finding.differences.iter().filter(|difference| !difference.is_removal());
            differences.map(|one| Happened::Set { field: one.field.clone(), live: one.live.shown() }).collect()
        }
    }
}
