//! Judges a member of a group or fleet by what its owner would launch today.

use super::expected::{expected_of, is_device};
use super::launch::{launched_from, trace_configuration, trace_launch, why_ahead_of_listings};
use super::overrides::overrule;
use super::{HIDDEN_IN_INSTANT_FLEETS, IMAGE, SUBNET, TAGS, TYPE, ZONE, known};
use crate::compare::lineage::{Launch, LaunchOption, Launcher};
use crate::compare::{Comparison, Excuse, Expected, Layer, Target, VerdictBuilder};
use crate::kinds::aws::{auto_scaling_group as group, launcher as overrides};
use crate::model::{Fields, FindingKind, Need, ResourceKind, within};

pub fn compare<'a>(target: &Target<'a>, launcher: &Launcher<'a>, verdict: &mut VerdictBuilder) {
    if let Some(reason) = why_in_transition(target, launcher) {
        return verdict.postpone(reason);
    }
    let options = fitting_options(target, launcher);
    let traced = match options.first() {
        Some(first) => from_template(target, launcher, first, verdict),
        None => from_configuration(target, launcher, verdict),
    };
    let Some((data, launch)) = traced else { return };
    let mut today = expected_of(&[(data, Layer::Template)], target.live);
    let of_its_template = options.iter().filter(|option| option.template == options[0].template);
    let overrides: Vec<&Fields> = of_its_template.map(|option| option.overrides).collect();
    overrule(&mut today, target.live, launcher, &overrides, verdict);
    launch.expect_dropped_fields(&mut today);
    if launcher.is_spent {
        excuse_hidden_overrides(&mut today);
    }
    let type_at_launch = launcher.fields.keyed_text(group::MEMBER_TYPE, &target.id);
    let was_resized = type_at_launch.is_some() && type_at_launch != target.live.text(TYPE);
    if was_resized && let Some(want) = today.get_mut(&TYPE.into()) {
        want.differs_as = Some(FindingKind::Drift);
    }
    Comparison { launch: &launch, ..Comparison::of(target) }.run(&today, verdict);
    known::offer_from_launch(target, launcher, &launch, &mut verdict.needs);
    if launcher.kind == ResourceKind::Group && verdict.has_differences() {
        ask_about_its_group(target, launcher, verdict);
    }
}

/// The data that its owner launches today, and what it was launched with. With `None`, the verdict says why not.
fn from_template<'a>(
    target: &Target<'a>,
    launcher: &Launcher<'a>,
    option: &LaunchOption,
    verdict: &mut VerdictBuilder,
) -> Option<(&'a Fields, Launch<'a>)> {
    let reason = match option.template.resolve(target.context, &mut verdict.needs) {
        Err(reason) => reason,
        Ok(version) => match why_ahead_of_listings(target, &version, Some(launcher), verdict) {
            Some(reason) => reason.into(),
            None => return Some((version.data, trace_launch(target, &version, Some(launcher), verdict))),
        },
    };
    verdict.postpone(reason);
    None
}

/// The same, for a group on a launch configuration.
fn from_configuration<'a>(
    target: &Target<'a>,
    launcher: &Launcher<'a>,
    verdict: &mut VerdictBuilder,
) -> Option<(&'a Fields, Launch<'a>)> {
    let Some(name) = launcher.fields.text(group::LAUNCH_CONFIGURATION) else {
        verdict.pass_over("its owner launches from no known template");
        return None;
    };
    let launch = trace_configuration(target, launcher, verdict);
    let why = match group::launch_configuration(target.context.estate, name, &mut verdict.needs) {
        Ok(Some(data)) => return Some((data, launch)),
        Ok(None) => "it is not among the answers".into(),
        Err(why) => why,
    };
    verdict.postpone(format!("its owner launches from launch configuration {name}, which is not known: {why}"));
    None
}

fn why_in_transition(target: &Target, launcher: &Launcher) -> Option<String> {
    let state = launcher.fields.keyed_text(group::MEMBER_STATE, &target.id).unwrap_or_default();
    if ["Pending", "Terminat", "Detach"].iter().any(|word| state.contains(word)) {
        return Some(format!("its group has it as {state}"));
    }
    if group::is_being_deleted(launcher.fields) {
        return Some("its group is being deleted".into());
    }
    None
}

fn ask_about_its_group(target: &Target, launcher: &Launcher, verdict: &mut VerdictBuilder) {
    if launcher.fields.keyed_text(group::MEMBER_STATE, &target.id).is_none() {
        // The listing of groups may be older than this member, and than a change to the group.
        verdict.needs.push(Need::Again(ResourceKind::Group, launcher.name.into()));
    }
    verdict.needs.push(Need::Rollout { is_hunch: false, settled: launcher.is_settled, group: launcher.name.into() });
}

/// The owner's options that best explain this member: by its type, then its template, then its place.
fn fitting_options<'a>(target: &Target<'a>, launcher: &Launcher<'a>) -> Vec<LaunchOption<'a>> {
    let context = target.context;
    let live = target.live;
    let launched = launched_from(target, Some(launcher));
    let template_of = |option: &LaunchOption| context.template_id(option.template.id_or_name);
    let number_of = |option: &LaunchOption| {
        option.template.number(context.estate.get(ResourceKind::Template, template_of(option)?))
    };
    let allows = |option: &LaunchOption, in_override, on_instance| match option.overrides.text(in_override) {
        Some(values) => values.split(',').any(|value| Some(value.trim()) == live.text(on_instance)),
        None => true,
    };
    let tests: [&dyn Fn(&LaunchOption) -> bool; 5] = [
        &|option| allows(option, TYPE, TYPE),
        &|option| template_of(option) == launched.map(|(template, _)| template),
        &|option| allows(option, overrides::SUBNET, SUBNET) && allows(option, overrides::ZONE, ZONE),
        &|option| option.overrides.text(TYPE).is_some_and(|name| Some(name) == live.text(TYPE)),
        &|option| number_of(option) == launched.map(|(_, number)| number),
    ];
    let mut options = launcher.options.clone();
    for test in tests {
        if options.len() > 1 && options.iter().any(test) {
            options.retain(test);
        }
    }
    options
}

/// Some overrides of an instant fleet are never returned. The others may not be either, but they cannot explain a
/// member that equals its launch version.
fn excuse_hidden_overrides(today: &mut Expected) {
    const REASON: &str = "an instant fleet's request may have overridden it, which cannot be read";
    for (path, want) in today.iter_mut().filter(|(_, want)| want.excuse.is_none()) {
        let field = path.field;
        if field.has(HIDDEN_IN_INSTANT_FLEETS) {
            want.excuse = Some(Excuse::Any(REASON));
        } else if matches!(field, TYPE | IMAGE | SUBNET | TAGS) || is_device(path) || within(field.name, "Placement") {
            want.excuse = Some(Excuse::Drift(REASON));
        }
    }
}
