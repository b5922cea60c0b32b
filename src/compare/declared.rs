//! The steps that comparing a declaration takes, whatever its kind.

use std::sync::Arc;

use super::{Comparison, Excuse, Expected, Layer, Matching, OnApply, Target, VerdictBuilder, Want};
use crate::kinds::controllers;
use crate::kinds::echo::is_in_code;
use crate::model::{
    Action, Declaration, Difference, EVERY_FIELD, Finding, FindingKind, Kind, Path, Removal, Str, Value, within,
};

/// Compares a resource that shows each field at the path by which it is declared.
pub fn compare_as_written<'a>(target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
    let expected = as_written(target, declaration, verdict);
    Comparison::of(target).run(&expected, verdict);
}

/// The declared fields, what other declarations contribute to them, and no further tags. Lists the declaration's gaps.
pub fn as_written<'a>(target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) -> Expected<'a> {
    list_gaps(declaration, verdict);
    let mut expected = Expected::new();
    for entry in declaration.fields.entries() {
        expected.insert(entry.path.clone(), Want::of(entry, Layer::Declaration));
    }
    if !declaration.policy.contributes {
        // A contribution owns what it adds, and is compared in its own right.
        for entry in target.contributions().flat_map(|other| other.fields.entries()) {
            expected.remove(&entry.path);
        }
    }
    allow_contributed_members(&mut expected, target, declaration);
    forbid_other_tags(&mut expected, target, declaration, verdict);
    expected
}

/// Whether it is a contribution that its tool's next apply takes away.
pub fn is_withdrawn(declaration: &Declaration) -> bool {
    declaration.policy.contributes && declaration.policy.removal == Some(Removal::Destroy)
}

/// Of a contribution that [is withdrawn](is_withdrawn), expects the absence of what it added, and nothing else.
/// `still_holds` tells whether the resource has a value that was added at a path.
pub fn take_back_if_withdrawn(expected: &mut Expected, target: &Target, still_holds: impl Fn(&Path, &Value) -> bool) {
    if !target.declaration.is_some_and(is_withdrawn) {
        return;
    }
    let mut asked_for = Vec::new();
    for other in target.context.declarations_of(target.kind, &target.id).iter().filter(|other| !is_withdrawn(other)) {
        let own = other.fields.entries().iter().filter(|entry| other.policy.contributes || entry.is_in_code());
        asked_for.extend(own.map(|entry| entry.path.to_string()));
    }
    expected.retain(|path, want| {
        let is_asked_for = asked_for.iter().any(|field| within(field, &path.to_string()));
        !is_asked_for && still_holds(path, want.value())
    });
    for want in expected.values_mut() {
        *want = Want::unset(Layer::Declaration);
    }
}

/// Lists what is declared and cannot be compared as unverified.
pub fn list_gaps(declaration: &Declaration, verdict: &mut VerdictBuilder) {
    for gap in &declaration.gaps {
        verdict.unverified(&gap.field, gap.reason.reason.clone());
        verdict.may_expect_more_in(gap.extent());
    }
}

/// Whether something in the declaration that could not be read may be about this path.
pub fn is_in_a_gap(declaration: &Declaration, path: &Path) -> bool {
    declaration.gaps.iter().any(|gap| gap.covers(&path.to_string()))
}

/// Whether the tool sets this path at creation, and then leaves it alone.
pub fn is_seeded(declaration: &Declaration, path: &Path) -> bool {
    let seeded = &declaration.policy.seeded;
    !seeded.is_empty() && seeded.contains(&path.to_string())
}

/// Says that the launch template that a declaration names is not known. It might ask for any field.
pub fn note_unknown_template(reason: Arc<str>, verdict: &mut VerdictBuilder) {
    verdict.unverified("LaunchTemplate", reason);
    verdict.may_expect_more_in(EVERY_FIELD);
}

/// Expects each of the [`other_tags`] to be absent.
pub fn forbid_other_tags(
    expected: &mut Expected,
    target: &Target,
    declaration: &Declaration,
    verdict: &VerdictBuilder,
) {
    for path in other_tags(expected, target, declaration, verdict) {
        expected.insert(path, Want::unset(Layer::Declaration));
    }
}

/// The live tags that nobody asks for, where the declaring tool would remove them.
pub fn other_tags(
    expected: &Expected,
    target: &Target,
    declaration: &Declaration,
    verdict: &VerdictBuilder,
) -> Vec<Path> {
    let mut others = Vec::new();
    if !declaration.policy.extra_tags_drift {
        return others;
    }
    for tag in target.live.tags() {
        let path = &tag.path;
        let is_accounted_for = expected.contains_key(path)
            || controllers::adder_of_tag(&path.key).is_some()
            || declaration.policy.tolerated_tags.contains(&path.key)
            || declaration.contributions.iter().any(|other| other.fields.at(path).is_some())
            || is_seeded(declaration, path);
        let is_known = !matches!(tag.value, Value::Unknown(_));
        if !is_accounted_for && is_known && !verdict.is_unseen(&path.to_string()) {
            others.push(path.clone());
        }
    }
    others
}

/// A set that other declarations can add to may have what they add.
fn allow_contributed_members<'a>(expected: &mut Expected<'a>, target: &Target, declaration: &'a Declaration) {
    for (path, want) in expected {
        if !path.field.attachable || path.field.kind != Kind::Set {
            continue;
        }
        let contributed = declaration.contributions.iter().filter_map(|other| other.fields.at(path));
        let members: Vec<&Str> = contributed.flat_map(Value::members).collect();
        let live = target.live.at(path).map_or(&[][..], Value::members);
        if declaration.policy.last_seen && !is_in_code(want) && may_have_been_detached(want.value(), live, &members) {
            want.excuse =
                Some(Excuse::Any("Terraform saw one that an attachment may have added, and taken away since"));
        }
        want.matching = Matching::Allowing(members);
        let has_all = want.value().members().iter().all(|member| live.contains(member));
        if has_all && target.context.circumstances.sources_broken {
            want.excuse = Some(Excuse::Any("it has more, which a file that could not be read may attach"));
        }
    }
}

/// Whether a set that has attachments differs from what was `seen` only by lacking members that none of them adds.
/// An apply reads the set before it moves an attachment, so the state keeps the old member until the next refresh.
fn may_have_been_detached(seen: &Value, live: &[Str], attached: &[&Str]) -> bool {
    let seen = seen.members();
    let lacks_attached = seen.iter().any(|member| attached.contains(&member) && !live.contains(member));
    let has_other = live.iter().any(|member| !attached.contains(&member) && !seen.contains(member));
    let has_attached = attached.iter().any(|member| live.contains(member));
    has_attached && !lacks_attached && !has_other
}

/// Raises that the next apply will destroy or replace the resource.
pub(super) fn note_removal(declaration: &Declaration, removal: Option<&Removal>, verdict: &mut VerdictBuilder) {
    let Some(removal) = removal else { return };
    if declaration.policy.contributes {
        // The resource itself stays.
        return;
    }
    let tool = declaration.at.format.tool();
    let mut difference = Difference::of_removal(removal, tool);
    if let Some(protection) = &declaration.policy.protected_by {
        let OnApply { action, basis } = OnApply::prevented(tool, protection);
        difference.on_apply = Some(action);
        difference.basis.tool = Some(basis);
    }
    verdict.differs(FindingKind::Drift, difference);
}

/// A planned replacement needs no line of its own beside a field that brings it about. This comes after the ignore
/// rules, so that a rule on that field does not hide the replacement.
pub(super) fn drop_explained_replacement(finding: &mut Finding) {
    let explains = |one: &Difference| !one.is_removal() && one.on_apply == Some(Action::Replace);
    if finding.differences.iter().any(Difference::is_planned_replacement) && finding.differences.iter().any(explains) {
        let mut differences = std::mem::take(&mut finding.differences);
        differences.retain(|one| !one.is_planned_replacement());
        finding.set_differences(differences);
    }
}

/// Raises what a newer specification changes for the declaration.
pub(super) fn note_spec_changes(target: &Target, declaration: &Declaration, verdict: &mut VerdictBuilder) {
    let Ok(differences) = target.context.catalog.impact(declaration) else {
        verdict.is_spec_unknown = true;
        return;
    };
    for difference in differences {
        verdict.differs(FindingKind::SpecChange, difference);
    }
}
