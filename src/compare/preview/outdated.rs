//! Whether a change leaves a member behind. The member is judged as a check would judge it, today and after the apply,
//! and only what is new counts.

use std::collections::BTreeSet;

use super::effect::Judged;
use super::fields::is_certain;
use crate::compare::lineage::{Version, version_changes};
use crate::compare::{Context, Target, Verdict};
use crate::kinds::template;
use crate::model::{Action, ChangedField, Difference, EVERY_FIELD, FindingKind, NOT_KNOWN, Need, ResourceKind, Str};

/// How what a group or fleet launches after the apply stands to what it launches today.
pub struct Launches {
    /// It launches other versions, or from another source.
    pub differ: bool,
    /// It would launch something else, or that cannot be ruled out.
    may_differ_in_content: bool,
    /// The fields of the new version that may change, and that no comparison can show.
    uncertain: Vec<ChangedField>,
    /// The template and number of each version that it would launch.
    after: BTreeSet<(Str, u64)>,
}

impl Launches {
    pub fn new(
        today: &Context,
        after: &Context,
        kind: ResourceKind,
        name: &str,
        own: Option<&Judged>,
        templates: &[&Judged],
    ) -> Self {
        let launching = today.rules(kind).launching();
        let changes_own = |field: &Difference| {
            field.field.path().is_some_and(|path| {
                let is_reference = launching.references.iter().any(|parts| parts.contains(path.field));
                is_reference || launching.other_sources.contains(&path.field)
            })
        };
        let is_pointed_elsewhere = own.is_some_and(|own| own.fields.iter().any(changes_own));
        let launched_after = versions(after, kind, name);
        let (differ, differ_in_content) = match (&versions(today, kind, name), &launched_after) {
            (Some(old), Some(new)) => {
                let is_like_an_old_one =
                    |new: &Version| old.iter().any(|old| version_changes(old.data, new.data).is_empty());
                (numbers(old) != numbers(new), !new.iter().all(is_like_an_old_one))
            }
            _ => {
                let differ = is_pointed_elsewhere || templates.iter().any(|template| template.may_add_version());
                (differ, differ)
            }
        };
        let is_data = |field: &&Difference| {
            let is_own = field.field.path().is_some_and(|path| path.field.table() == template::TABLE);
            field.on_apply == Some(Action::NewVersion) && !is_own
        };
        let fields = templates.iter().flat_map(|template| &template.fields).filter(is_data);
        let uncertain: Vec<ChangedField> = fields.filter(|field| differ && !is_certain(field)).map(of_member).collect();
        let after = numbers(&launched_after.unwrap_or_default());
        Self { differ, may_differ_in_content: differ_in_content || !uncertain.is_empty(), uncertain, after }
    }
}

/// The versions that it launches. `None` if it launches from no template, or from one that is not known.
fn versions<'a>(context: &Context<'a>, kind: ResourceKind, name: &str) -> Option<Vec<Version<'a>>> {
    let options = &context.launchers.named(kind, name)?.options;
    let mut references = Vec::from_iter(options.iter().map(|option| option.template));
    references.dedup();
    let resolved = references.iter().map(|reference| reference.resolve(context, &mut Vec::new()).ok());
    resolved.collect::<Option<Vec<_>>>().filter(|versions| !versions.is_empty())
}

fn numbers(versions: &[Version]) -> BTreeSet<(Str, u64)> {
    versions.iter().map(|version| (version.template.clone(), version.number)).collect()
}

/// A member's field has no line of its own.
fn of_member(field: &Difference) -> ChangedField {
    ChangedField { line: None, file: None, ..ChangedField::of(field) }
}

#[derive(Default)]
pub struct Member {
    /// How it would newly differ from what is launched.
    pub fields: Vec<ChangedField>,
    pub falls_behind: bool,
    /// It was launched from the version that would be launched, and is like it.
    pub would_match: bool,
    pub has_drifted: bool,
    pub needs: Vec<Need>,
}

impl Member {
    pub fn judge(target: &Target, after: &Context, launches: &Launches) -> Self {
        let mut member = Self::default();
        let Some((today, needs)) = verdict(target) else { return member };
        let Some((then, more_needs)) = verdict(&Target::new(after, target.kind, &target.id, None)) else {
            return member;
        };
        member.needs = needs;
        // A second look would be for what the apply has yet to make.
        let is_about_values =
            |need: &Need| matches!(need, Need::Version(..) | Need::Parameter(_) | Need::Alias(_) | Need::Batch(..));
        member.needs.extend(more_needs.into_iter().filter(is_about_values));
        member.has_drifted = today.findings.iter().any(|finding| finding.kind == FindingKind::Drift);

        let is_old = |new: &&Difference| {
            let Some(path) = new.field.path() else { return false };
            differences(&today).any(|old| {
                old.field == new.field && old.expected.value().says_the_same_as(new.expected.value(), path.field.kind)
            })
        };
        member.fields.extend(differences(&then).filter(|new| !is_old(new)).map(of_member));
        member.fields.extend(launches.uncertain.iter().cloned());
        if launches.may_differ_in_content && is_compared(&today) {
            for new in then.checked.unverified.iter().filter(|new| new.field != EVERY_FIELD) {
                let was_unverified = today.checked.unverified.iter().any(|old| old.field == new.field);
                if !was_unverified && member.fields.iter().all(|field| field.field != new.field) {
                    member.fields.push(ChangedField::new(&new.field, NOT_KNOWN.into(), NOT_KNOWN.into()));
                }
            }
        }
        member.falls_behind = !member.fields.is_empty() || (!is_compared(&then) && launches.may_differ_in_content);

        let launched = target.rules.launched_from(target.live);
        let is_from_that_version =
            launched.is_some_and(|(template, number)| launches.after.contains(&(template.into(), number)));
        member.would_match = is_from_that_version && !member.falls_behind;
        member
    }
}

fn verdict(target: &Target) -> Option<(Verdict, Vec<Need>)> {
    Some(target.rules.compare_undeclared(target, &[])?.finish(target))
}

fn differences(verdict: &Verdict) -> impl Iterator<Item = &Difference> {
    verdict.findings.iter().flat_map(|finding| &finding.differences)
}

fn is_compared(verdict: &Verdict) -> bool {
    verdict.checked.unverified.iter().all(|unverified| unverified.field != EVERY_FIELD)
}
