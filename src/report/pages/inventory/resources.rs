//! Chooses the report's resources for the inventory, just as the overview counts them.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::Line;
use crate::model::{Checked, Finding, Report, Status, Time};
use crate::report::pages::ROWS_ON_A_PAGE;
use crate::report::pages::link::Link;
use crate::report::pages::paging::Paged;
use crate::report::selection::Selection;
use crate::report::{not_compared, unverified};

/// Asked for as a status: some of its fields could be called neither equal nor different.
pub const UNVERIFIED: &str = "unverified";

pub fn page<'a>(
    report: &'a Report,
    selection: &Selection,
    request: &Link,
    now: Time,
) -> Result<Paged<Line<'a>>, String> {
    let wants_unverified = request.get("status") == Some(UNVERIFIED);
    let status: Option<Status> =
        if wants_unverified { None } else { request.get("status").map(str::parse).transpose()? };
    let is_wanted = |checked: &Checked| {
        status.is_none_or(|status| checked.status == status)
            && (!wants_unverified || unverified::is_listed(checked))
            && request.get("reason").is_none_or(|reason| has_reason(checked, reason))
    };

    let unjudged: Vec<Checked>;
    let mut resources = report.resources();
    if selection.asks_for_findings() {
        let findings = each_resource_once(report.findings().into_iter().filter(|finding| selection.admits(finding)));
        let judged: HashMap<_, _> = resources.iter().map(|checked| (checked.subject.identity(), *checked)).collect();
        let verdict_on = |finding: &&Finding| judged.get(&finding.subject.identity()).copied();
        // A finding can outlive the verdict on its resource, while that cannot be seen.
        unjudged = findings.iter().filter(|finding| verdict_on(finding).is_none()).map(|one| unknown(one)).collect();
        resources = findings.iter().filter_map(verdict_on).chain(&unjudged).collect();
    } else {
        resources = resources.into_par_iter().filter(|checked| selection.admits_resource(&checked.subject)).collect();
    }
    let Paged { items, total, pager } =
        Paged::of(resources.into_iter().filter(|checked| is_wanted(checked)), request, ROWS_ON_A_PAGE);
    Ok(Paged { items: Line::of_resources(report, &items, now), total, pager })
}

/// The first finding of each resource, however many declarations and findings it has.
pub fn each_resource_once<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<&'a Finding> {
    let mut seen = HashSet::new();
    let is_first = |finding: &&'a Finding| {
        let resource = &finding.subject.resource;
        seen.insert((&resource.scope, resource.kind, finding.subject.handle()))
    };
    findings.filter(is_first).collect()
}

fn unknown(finding: &Finding) -> Checked {
    let subject = finding.subject.clone();
    Checked {
        subject,
        status: Status::Unknown,
        stale: false,
        unverified: Vec::new(),
        note: None,
        launched_by: Vec::new(),
        declared_tags: finding.declared_tags.clone(),
    }
}

fn has_reason(checked: &Checked, reason: &str) -> bool {
    if checked.status == Status::NotCompared {
        return not_compared::reason(checked) == reason;
    }
    checked.unverified.iter().any(|unverified| *unverified.reason == *reason)
}
