//! A card is an entry put into words, once for every format that people read.

use super::advice::Advice;
use super::entries::Entry;
use super::exposed::Exposed;
use super::names::{file_and_line, id_suffix, owner_name, title};
use super::row::Row;
use super::style::TO_THE_MINUTE;
use crate::model::{
    Cause, Difference, Finding, FindingKind, Lineage, Replacement, Report, ResourceKind, Rollout, RolloutState, Scope,
    Subject, UNKNOWN, some_of,
};

const MOST_CAUSES: usize = 3;

pub struct Card<'a> {
    /// The worst of the entry's findings.
    pub finding: &'a Finding,
    pub name: String,
    /// What follows the name: an id, or how many members differ.
    pub about: String,
    pub verdict: Option<&'static str>,
    /// Where the resource is declared, where it runs, and since when it has differed.
    pub context: String,
    pub rows: Vec<Row<'a>>,
    /// Empty unless the card is about the members of a group or fleet.
    pub members: Vec<&'a Subject>,
    /// How many members their owner has.
    pub group_size: usize,
    /// What is the matter with the members, or else the finding's message.
    pub headline: String,
    pub exposed: Option<Exposed>,
    pub rollout: Option<String>,
    pub rollout_state: Option<RolloutState>,
    pub advice: Advice<'a>,
    pub causes: Vec<Cause>,
    /// A link that searches the cloud's audit log, where no cause is known.
    pub trail: Option<String>,
}

/// What the two values of a row are called.
pub struct ValueLabels {
    pub expected: &'static str,
    pub live: &'static str,
}

/// What a finding means for its machine or its declaration, in a few words.
pub fn verdict(finding: &Finding) -> Option<&'static str> {
    if finding.is_open_to_world() && finding.replacement == Replacement::None {
        return Some("open to the world");
    }
    if is_to_be_destroyed(finding) {
        if finding.subject.resource.kind == ResourceKind::Group {
            return Some("its tool would destroy it, and terminate its members");
        }
        return Some("its tool would destroy it");
    }
    match finding.replacement {
        Replacement::Required => Some("replacement required"),
        Replacement::ByTool => Some("its tool would replace it"),
        Replacement::Possible => Some("its tool may replace it"),
        Replacement::None => {
            if finding.differences.iter().any(|difference| difference.breaking == Some(true)) {
                Some("the specification got stricter")
            } else if finding.kind == FindingKind::SpecChange {
                Some("no edit needed")
            } else {
                None
            }
        }
    }
}

/// Whether the next apply removes the resource, and puts nothing in its place.
pub fn is_to_be_destroyed(finding: &Finding) -> bool {
    finding.differences.iter().any(Difference::is_planned_destruction)
}

/// `, replacement required`, to end a heading. Empty where there is no [`verdict`].
pub fn verdict_suffix(finding: &Finding) -> String {
    verdict(finding).map(|verdict| format!(", {verdict}")).unwrap_or_default()
}

/// Whether the resource is gone, has to be replaced, or is open to the world.
pub fn is_severe(finding: &Finding) -> bool {
    finding.kind.is_loss() || finding.replacement == Replacement::Required || finding.is_open_to_world()
}

impl<'a> Card<'a> {
    pub fn of(entry: &Entry<'a>, report: &'a Report) -> Self {
        let finding = entry.worst();
        let causes = causes(entry, report);
        let mut card = Self {
            finding,
            name: title(&finding.subject),
            about: id_suffix(&finding.subject),
            verdict: verdict(finding),
            context: context(entry, report),
            rows: entry.differences_by_field().iter().map(|differences| Row::of(entry, differences)).collect(),
            members: Vec::new(),
            group_size: 0,
            headline: finding.message.clone(),
            exposed: Exposed::of(finding),
            rollout: rollout(entry).map(|rollout| format!("its {rollout}")),
            rollout_state: rollout(entry).map(|rollout| rollout.state),
            advice: Advice::of(&entry.findings),
            trail: if is_explained(finding, &causes) { None } else { trail(finding) },
            causes,
        };
        if let Some(group_size) = entry.group_size {
            card.members = entry.findings.iter().map(|finding| &finding.subject).collect();
            card.name = owner_name(&finding.subject).to_owned();
            card.group_size = group_size.max(card.members.len());
            card.headline = entry.headline();
            card.about = format!(": {} of {} {}", card.members.len(), card.group_size, card.headline);
        }
        card
    }

    /// The card of one finding alone, even if it is a member's.
    pub fn single(finding: &'a Finding, report: &'a Report) -> Self {
        Self::of(&Entry::single(finding), report)
    }

    pub fn member_ids(&self, most: usize) -> String {
        some_of(self.members.iter().map(|member| title(member)), most)
    }

    /// Whether anything follows the rows.
    pub fn has_footer(&self) -> bool {
        !self.members.is_empty()
            || !self.advice.steps.is_empty()
            || !self.causes.is_empty()
            || self.exposed.is_some()
            || self.rollout.is_some()
            || self.trail.is_some()
    }

    /// A row on one line, for formats that have no layout.
    pub fn sentence(&self, row: &Row) -> String {
        let labels = self.labels();
        let values = format!("{} {}, {} {}", labels.expected, row.expected, labels.live, row.live);
        match row.fix {
            Some(fix) => format!("{}: {values}; to fix, {fix}: {}", row.field, row.basis()),
            None => format!("{}: {values}; {}", row.field, row.basis()),
        }
    }

    /// What follows the rows, for formats that have no layout.
    pub fn closing_sentences(&self) -> Vec<String> {
        let exposed = self.exposed.iter().map(|exposed| format!("{}: {}", exposed.label, exposed.text));
        exposed.chain(self.advice.sentences()).collect()
    }

    pub fn labels(&self) -> ValueLabels {
        match self.finding.kind {
            FindingKind::SpecChange => ValueLabels { expected: "was", live: "now" },
            FindingKind::CannotLaunch => ValueLabels { expected: "needs", live: "names" },
            _ => ValueLabels { expected: "expected", live: "live" },
        }
    }
}

/// All of one finding's, since each field can have another author. Of a group's members, only the first few.
fn causes(entry: &Entry, report: &Report) -> Vec<Cause> {
    let mut causes = Vec::new();
    for finding in &entry.findings {
        if causes.len() >= MOST_CAUSES {
            break;
        }
        for cause in report.causes_of(finding) {
            if !causes.contains(&cause) {
                causes.push(cause);
            }
        }
    }
    causes
}

/// Whether somebody is named, and for each field that a call must have set.
fn is_explained(finding: &Finding, causes: &[Cause]) -> bool {
    let is_named = |field: &str| causes.iter().flat_map(|cause| &cause.fields).any(|named| named == field);
    !causes.is_empty() && finding.differences.iter().all(|one| one.is_removal() || is_named(&one.field))
}

/// A stored finding of an older release has it only in its lineage.
fn rollout<'a>(entry: &Entry<'a>) -> Option<&'a Rollout> {
    let own = entry.findings.iter().find_map(|finding| finding.rollout.as_ref());
    own.or_else(|| entry.lineages().find_map(|lineage| lineage.rollout.as_ref()))
}

fn trail(finding: &Finding) -> Option<String> {
    let scope = &finding.subject.resource.scope;
    let id = finding.subject.resource.id.as_deref()?;
    if !finding.has_a_cause() || scope.region == UNKNOWN {
        return None;
    }
    scope.provider.cloud().audit_log_url(&scope.region, id.split(':').next()?)
}

fn context(entry: &Entry, report: &Report) -> String {
    let finding = entry.worst();
    let mut parts = Vec::new();
    parts.extend(origin(entry));
    if let Some(lineage) = &finding.lineage {
        parts.push(template(entry, lineage));
    }
    parts.extend(account_and_region(&finding.subject.resource.scope));
    parts.extend(since(entry, report));
    if entry.findings.iter().any(|finding| finding.stale) {
        parts.push("stale: the last scan could not see all of this".to_owned());
    }
    parts.join(" · ")
}

/// The file that declares the resource, or else what owns it.
fn origin(entry: &Entry) -> Option<String> {
    let subject = &entry.worst().subject;
    if let Some(declared) = &subject.declared {
        return Some(file_and_line(declared));
    }
    let owner = subject.owner.as_ref()?;
    if entry.is_of_members() || subject.resource.kind.has_members() {
        // The card is named for the owner already.
        Some(owner.kind.noun().to_owned())
    } else {
        Some(format!("member of {}", owner.name))
    }
}

fn template(entry: &Entry, lineage: &Lineage) -> String {
    let name = lineage.template_name.as_ref().unwrap_or(&lineage.template_id);
    let current = lineage.current_version;
    // The headline of a group's members gives their versions.
    if !entry.is_of_members()
        && let Some(launched) = lineage.launched_version
        && launched != current
    {
        return format!("template {name}, launched from version {launched}, now {current}");
    }
    format!("template {name}")
}

fn account_and_region(scope: &Scope) -> Option<String> {
    let mut known = vec![scope.account.as_str(), scope.region.as_str()];
    known.retain(|part| *part != UNKNOWN);
    if known.is_empty() { None } else { Some(known.join(" ")) }
}

/// `None` if the last scan was the first to find it.
fn since(entry: &Entry, report: &Report) -> Option<String> {
    let oldest = entry.findings.iter().map(|finding| finding.since).min()?;
    let last_scan = &report.scopes.get(&entry.worst().subject.resource.scope)?.scan;
    if oldest < last_scan.started_at { Some(format!("since {}", oldest.format(TO_THE_MINUTE))) } else { None }
}
