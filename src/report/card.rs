//! An entry in words, once for every format that people read.

use std::collections::BTreeSet;

use serde_json::Value;

use super::advice::Advice;
use super::entries::Entry;
use super::style::{in_url, plain};
use crate::model::{
    Action, Cause, Difference, Finding, FindingKind, OwnerKind, Provider, Replacement, Report, Subject, UNKNOWN,
    some_of,
};

pub struct Card<'a> {
    /// The worst of its findings.
    pub finding: &'a Finding,
    pub name: String,
    /// What follows the name: an id, or how many members differ.
    pub about: String,
    pub verdict: Option<&'static str>,
    /// It is gone, or has to be replaced.
    pub grave: bool,
    pub context: String,
    pub rows: Vec<Row<'a>>,
    /// Empty unless it is about the members of a group or fleet.
    pub members: Vec<&'a Subject>,
    pub rollout: Option<String>,
    pub advice: Advice<'a>,
    pub causes: Vec<&'a Cause>,
    /// The console's search of CloudTrail, where no cause is known.
    pub trail: Option<String>,
}

/// One field, of one resource or of several members.
pub struct Row<'a> {
    pub first: &'a Difference,
    pub notes: String,
    pub expected: String,
    pub live: String,
    /// What the cloud takes to change it, and why.
    pub fix: Option<&'static str>,
    pub why: &'a str,
    /// What its tool would do.
    pub on_apply: Option<&'a str>,
}

/// `Instance/web` or `stack/Web`, or the id where nothing declares it.
pub fn title(subject: &Subject) -> String {
    match (&subject.declared, &subject.owner) {
        (Some(declared), Some(owner)) if owner.kind == OwnerKind::Stack => {
            format!("{}/{}", owner.name, declared.address)
        }
        (Some(declared), _) => declared.address.to_string(),
        (None, _) => subject.resource.id.as_deref().unwrap_or_default().to_owned(),
    }
}

/// The id, where the title is not that already.
pub fn after_title(subject: &Subject) -> String {
    subject.declared.as_ref().and(subject.resource.id.as_ref()).map_or(String::new(), |id| format!(" ({id})"))
}

pub fn verdict(finding: &Finding) -> Option<&'static str> {
    Some(match finding.replacement {
        Replacement::Required => "replacement required",
        Replacement::ByTool => "its tool would replace it",
        Replacement::Possible => "its tool may replace it",
        Replacement::None if finding.differences.iter().any(|one| one.breaking == Some(true)) => {
            "the specification got stricter"
        }
        Replacement::None if finding.kind == FindingKind::SpecChange => "no edit needed",
        Replacement::None => return None,
    })
}

pub fn is_grave(finding: &Finding) -> bool {
    finding.kind == FindingKind::Missing || finding.replacement == Replacement::Required
}

/// A member that is also declared has its source as its owner, so only its tag tells.
fn is_in_a_group(finding: &Finding) -> bool {
    finding.subject.owner.as_ref().is_some_and(|owner| owner.kind == OwnerKind::Group)
        || finding.tags.contains_key("aws:autoscaling:groupName")
}

impl<'a> Card<'a> {
    pub fn of(entry: &Entry<'a>, report: &'a Report) -> Self {
        let (finding, subject) = (entry.worst(), &entry.worst().subject);
        let (name, about) = match (entry.members, &subject.owner) {
            (Some(members), Some(owner)) => (owner.name.to_string(), format!(": {}", entry.headline(members))),
            _ => (title(subject), after_title(subject)),
        };
        let rollout =
            entry.findings.iter().find_map(|finding| finding.lineage.as_ref()?.rollout.as_ref()).map(|rollout| {
                let done = rollout.percent.map_or(String::new(), |percent| format!(", {percent}% done"));
                format!("its instance refresh is {}{done}", rollout.status)
            });
        let causes = Vec::from_iter(
            entry.findings.iter().filter_map(|finding| report.causes.get(&finding.id)).flatten().take(3),
        );
        Self {
            finding,
            name,
            about,
            verdict: verdict(finding),
            grave: is_grave(finding),
            context: context(entry, report),
            rows: entry.fields().iter().map(|same| Row::of(finding, same, entry.findings.len())).collect(),
            members: entry
                .findings
                .iter()
                .filter(|_| entry.members.is_some())
                .map(|finding| &finding.subject)
                .collect(),
            advice: Advice::of(&entry.findings),
            rollout,
            trail: trail(finding).filter(|_| causes.is_empty()),
            causes,
        }
    }

    /// For one finding, even of a member.
    pub fn single(finding: &'a Finding, report: &'a Report) -> Self {
        Self::of(&Entry { findings: vec![finding], members: None }, report)
    }

    pub fn member_ids(&self, most: usize) -> String {
        some_of(self.members.iter().map(|member| title(member)), most)
    }

    pub fn has_footer(&self) -> bool {
        self.members.len() + self.advice.steps.len() + self.causes.len() > 0
            || self.rollout.is_some()
            || self.trail.is_some()
    }

    pub fn sentence(&self, row: &Row) -> String {
        let ([old, new], fix) = (self.sides(), row.fix.map_or(String::new(), |fix| format!("to fix, {fix}: ")));
        format!("{}: {old} {}, {new} {}; {fix}{}", row.first.field, row.expected, row.live, row.first.basis)
    }

    /// What its rows' two values are.
    pub fn sides(&self) -> [&'static str; 2] {
        if self.finding.kind == FindingKind::SpecChange { ["was", "now"] } else { ["expected", "live"] }
    }
}

fn trail(finding: &Finding) -> Option<String> {
    let (scope, id) = (&finding.subject.resource.scope, finding.subject.resource.id.as_deref()?);
    if !finding.has_a_cause() || scope.provider != Provider::Aws || scope.region == UNKNOWN {
        return None;
    }
    let host = crate::model::Partition::of(&scope.region).console?;
    let (region, id) = (in_url(&scope.region), in_url(id.split(':').next()?));
    Some(format!("https://{host}/cloudtrailv2/home?region={region}#/events?ResourceName={id}"))
}

/// Where it is declared, where it runs, and since when.
fn context(entry: &Entry, report: &Report) -> String {
    let (finding, subject) = (entry.worst(), &entry.worst().subject);
    let mut parts = Vec::new();
    match (&subject.declared, &subject.owner) {
        (Some(declared), _) if declared.line > 0 => parts.push(format!("{}:{}", declared.file, declared.line)),
        (Some(declared), _) => parts.push(declared.file.to_string()),
        (None, Some(owner)) if entry.members.is_none() => parts.push(format!("member of {}", owner.name)),
        (None, Some(owner)) => {
            parts.push(if owner.kind == OwnerKind::Group { "Auto Scaling group" } else { "fleet" }.to_owned())
        }
        (None, None) => {}
    }
    if let Some(lineage) = &finding.lineage {
        let launched =
            lineage.launched_version.filter(|launched| entry.members.is_none() && *launched != lineage.current_version);
        let versions = launched.map_or(String::new(), |launched| {
            format!(", launched from version {launched}, now {}", lineage.current_version)
        });
        parts.push(format!("template {}{versions}", lineage.template_name.as_ref().unwrap_or(&lineage.template_id)));
    }
    let scope = &subject.resource.scope;
    let known = Vec::from_iter([scope.account.as_str(), &scope.region].into_iter().filter(|part| *part != UNKNOWN));
    parts.extend((!known.is_empty()).then(|| known.join(" ")));
    let since = entry.findings.iter().map(|finding| finding.since).min();
    let older = since.filter(|since| report.scopes.get(scope).is_some_and(|scope| *since < scope.scan.started_at));
    parts.extend(older.map(|since| format!("since {}", since.format("%Y-%m-%d %H:%M UTC"))));
    parts.extend(
        entry
            .findings
            .iter()
            .any(|finding| finding.stale)
            .then(|| "stale: the last scan could not see all of this".to_owned()),
    );
    parts.join(" · ")
}

impl<'a> Row<'a> {
    fn of(finding: &Finding, same: &[&'a Difference], of: usize) -> Self {
        let first = same[0];
        let mut notes = Vec::new();
        let at = finding
            .subject
            .declared
            .as_ref()
            .zip(first.line)
            .map(|(declared, line)| format!("{}:{line}", declared.file));
        let written =
            Vec::from_iter(at.into_iter().chain(first.spelling.clone().filter(|spelling| *spelling != first.field)));
        notes.extend((!written.is_empty()).then(|| written.join(" ")));
        notes.extend((same.len() < of).then(|| format!("on {} of them", same.len())));
        notes.extend(first.seen_at.map(|seen| format!("as read at {}", seen.format("%Y-%m-%d %H:%M UTC"))));
        notes.extend(first.stale.then(|| "stale".to_owned()));

        let distinct = |value: fn(&Difference) -> &Value| {
            some_of(same.iter().map(|one| plain(value(one))).collect::<BTreeSet<_>>(), 4)
        };
        let (why, on_apply) =
            first.basis.split_once("; ").map_or((first.basis.as_str(), None), |(cloud, tool)| (cloud, Some(tool)));
        let fix = first.remedy.map(|remedy| match remedy {
            // A group takes a stopped member for unhealthy, and terminates it.
            Action::Restart if is_in_a_group(finding) => "restart, in Standby",
            Action::Restart => "stop and start",
            Action::NewVersion => "new version",
            Action::InPlace => "in place",
            other => other.as_str(),
        });
        Self {
            first,
            notes: notes.join(" · "),
            expected: distinct(|one| &one.expected),
            live: distinct(|one| &one.live),
            fix,
            why,
            on_apply,
        }
    }
}
