//! Works out what a declaration, and the launch template that it names, expect of an instance.

use std::borrow::Cow;

use super::attached::leave_to_owners;
use super::expected::{REFERENCE, device, expected_of};
use super::launch::{trace_launch, why_ahead_of_listings};
use super::observe::ssm_parameter;
use super::{FOLLOWS_TYPE, LAUNCH_TAGS, ROOT, TAGS, TEMPLATE_VERSION, TYPE, VOLUME_TAGS, known, why_too_new};
use crate::compare::declared::{is_in_a_gap, is_seeded, is_withdrawn, list_gaps, note_unknown_template, other_tags};
use crate::compare::lineage::Launch;
use crate::compare::{Comparison, Expected, Layer, Target, VerdictBuilder, Want};
use crate::kinds::controllers;
use crate::kinds::echo::excuse_rotated_addresses;
use crate::model::{Declaration, EVERY_FIELD, Fields, Format, Path};

pub fn compare<'a>(target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
    if is_withdrawn(declaration) {
        return verdict.pass_over("the code no longer has it, and destroying it leaves the instance as it is");
    }
    if let Some(reason) = why_too_new(target) {
        return verdict.postpone(reason);
    }
    list_gaps(declaration, verdict);
    if is_in_a_gap(declaration, &TEMPLATE_VERSION.into()) {
        // The template that is not known might ask for any field.
        verdict.may_expect_more_in(EVERY_FIELD);
    }
    let mut template_data = Fields::EMPTY;
    let mut launch = Launch::Irrelevant;
    match REFERENCE.read(&declaration.fields) {
        None => {}
        Some(Err(reason)) => note_unknown_template(reason, verdict),
        Some(Ok(reference)) => match reference.resolve(target.context, &mut verdict.needs) {
            Err(reason) => note_unknown_template(reason, verdict),
            Ok(version) => {
                template_data = version.data;
                if reference.floats() {
                    launch = trace_launch(target, &version, None, verdict);
                    if let Some(reason) = why_ahead_of_listings(target, &version, None, verdict) {
                        return verdict.postpone(reason);
                    }
                }
            }
        },
    }

    let mut today = over_template(declaration, template_data, &launch, target.live);
    drop_what_is_not_asked_for(&mut today, declaration, target.live);
    leave_to_owners(&mut today, target, declaration);
    if declaration.at.format.is_terraform() {
        accept_tags_on_any_volume(&mut today, target.live, verdict);
    }
    if declaration.policy.echoes_addresses {
        excuse_rotated_addresses(&mut today, target.live, target.live);
    }
    let knows_tags_at_launch =
        !verdict.is_unseen("TagSpecifications[instance].Tags") && !matches!(launch, Launch::Unread);
    if knows_tags_at_launch {
        for path in other_tags(&today, target, declaration, verdict) {
            if launch.gave(&path).is_none() {
                today.insert(path, Want::unset(Layer::Declaration));
            }
        }
    }
    if declaration.policy.extra_root_volume_tags_drift {
        forbid_other_root_volume_tags(&mut today, declaration, target.live);
    }
    launch.expect_dropped_fields(&mut today);
    for want in today.values_mut().filter(|want| want.is_inherited()) {
        want.asked_by = REFERENCE.entry(&declaration.fields);
    }
    Comparison { launch: &launch, ..Comparison::of(target) }.run(&today, verdict);
    known::offer_from_declaration(target, declaration, &mut verdict.needs);
}

/// The template's data with the declaration's own fields laid over it.
fn over_template<'a>(declaration: &'a Declaration, data: &'a Fields, launch: &Launch, live: &Fields) -> Expected<'a> {
    let template = (data, Layer::Template);
    let own = (&declaration.fields, Layer::Declaration);
    if !declaration.policy.last_seen || !matches!(launch, Launch::Known(_)) {
        return expected_of(&[template, own], live);
    }
    // What was last seen includes all that the launch version gave it, which is not the declaration's own.
    let mut own = expected_of(&[own], live);
    own.retain(|path, want| match launch.gave(path).map(Want::value) {
        Some(_) if is_constant_in_code(want) => true,
        Some(given) => !given.same(want.value(), path.field.kind) && ssm_parameter(given).is_none(),
        None => true,
    });
    let mut today = expected_of(&[template], live);
    today.append(&mut own);
    today
}

fn is_constant_in_code(want: &Want) -> bool {
    let origin = want.asked_by.and_then(|entry| entry.origin.as_ref());
    origin.and_then(|origin| origin.argument()).is_some_and(|argument| argument.is_constant)
}

fn drop_what_is_not_asked_for(today: &mut Expected, declaration: &Declaration, live: &Fields) {
    let has_other_type = today.get(&TYPE.into()).is_some_and(|want| want.value() != live.value(TYPE));
    if declaration.at.format == Format::Terraform && has_other_type {
        today.retain(|path, _| !path.field.has(FOLLOWS_TYPE));
    }
    // A value that the tool leaves alone, or one that could not be read, may overrule the template's.
    let may_be_overruled = |path: &Path| is_seeded(declaration, path) || is_in_a_gap(declaration, path);
    today.retain(|path, want| !want.is_inherited() || !may_be_overruled(path));
}

/// Terraform reads `volume_tags` from all attached volumes at once, so a tag that any of them has is there.
fn accept_tags_on_any_volume(today: &mut Expected, live: &Fields, verdict: &mut VerdictBuilder) {
    let is_on_some_volume = |path: &Path, want: &mut Want| {
        let is_from_volume_tags = want.asked_by.is_some_and(|entry| entry.path.field == LAUNCH_TAGS);
        let mut tags = live.each(VOLUME_TAGS).iter();
        path.field == VOLUME_TAGS
            && is_from_volume_tags
            && tags.any(|tag| tag.path.inner_key() == path.inner_key() && tag.value == *want.value())
    };
    for (path, want) in today.extract_if(.., is_on_some_volume) {
        verdict.equal(&path, want.value());
    }
}

/// A key that the instance has too may be one of the provider's default tags, which it also puts on the volume.
/// The volume may lack such a tag, but Terraform corrects one that has another value.
fn forbid_other_root_volume_tags<'a>(today: &mut Expected<'a>, declaration: &'a Declaration, live: &Fields) {
    let root = device(ROOT, live);
    for tag in live.each(VOLUME_TAGS).iter().filter(|tag| tag.path.outer_key() == root) {
        let key = tag.path.inner_key();
        let is_accounted_for = declaration.fields.each(LAUNCH_TAGS).iter().any(|given| given.path.inner_key() == key)
            || controllers::adder_of_tag(key).is_some()
            || is_in_a_gap(declaration, &tag.path);
        if is_accounted_for {
            continue;
        }
        let want = match declaration.fields.entry(TAGS, key) {
            None => Want::unset(Layer::Declaration),
            Some(default) if declaration.policy.default_tag_keys.iter().any(|default_key| default_key == key) => {
                Want::new(Cow::Borrowed(&default.value), Layer::Declaration)
            }
            Some(_) => continue,
        };
        today.entry(tag.path.clone()).or_insert(want);
    }
}
