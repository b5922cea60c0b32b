//! Traces an instance back to the template version, or the launch configuration, that it was launched from.

use std::sync::Arc;

use super::expected::expected_of;
use crate::compare::lineage::{Launch, Launcher, Version, version_data};
use crate::compare::{Layer, Target, VerdictBuilder};
use crate::kinds::aws::auto_scaling_group as group;
use crate::kinds::template;
use crate::model::{EVERY_FIELD, Fields, Lineage, Need, ResourceKind, version_id};

/// The template's id and the version's number: from its tags, or else from its group's list.
pub fn launched_from<'a>(target: &Target<'a>, launcher: Option<&Launcher<'a>>) -> Option<(&'a str, u64)> {
    if let Some(tagged) = target.rules.launched_from(target.live) {
        return Some(tagged);
    }
    let listed = |field| launcher?.fields.keyed_text(field, &target.id);
    Some((listed(group::MEMBER_TEMPLATE)?, listed(group::MEMBER_VERSION)?.parse().ok()?))
}

/// Finds what the instance was launched with, and notes its lineage in the verdict.
pub fn trace_launch<'a>(
    target: &Target<'a>,
    today: &Version,
    launcher: Option<&Launcher<'a>>,
    verdict: &mut VerdictBuilder,
) -> Launch<'a> {
    let launched = launched_from(target, launcher);
    let todays_template = target.context.estate.get(ResourceKind::Template, &today.template);
    verdict.lineage = Some(Lineage {
        template_id: today.template.clone(),
        template_name: todays_template.and_then(|fields| fields.text(template::NAME)).map(Into::into),
        current_version: today.number,
        launched_template_id: launched.map(|(template, _)| template.into()),
        launched_version: launched.map(|(_, number)| number),
        rollout: None,
        command: None,
        warning: None,
    });
    let Some((template, number)) = launched else { return Launch::Lost };
    let data = version_data(target.context, template, number, &mut verdict.needs);
    launched_with(target, data, verdict)
}

/// Finds what a member was launched with. Its group forgets the name of a configuration that has been deleted.
pub fn trace_configuration<'a>(target: &Target<'a>, launcher: &Launcher, verdict: &mut VerdictBuilder) -> Launch<'a> {
    let Some(name) = launcher.fields.keyed_text(group::MEMBER_CONFIGURATION, &target.id) else { return Launch::Lost };
    let data = group::launch_configuration(target.context.estate, name, &mut verdict.needs);
    launched_with(target, data, verdict)
}

fn launched_with<'a>(
    target: &Target<'a>,
    data: Result<Option<&'a Fields>, Arc<str>>,
    verdict: &mut VerdictBuilder,
) -> Launch<'a> {
    match data {
        Ok(Some(data)) => Launch::Known(expected_of(&[(data, Layer::Template)], target.live)),
        Ok(None) => Launch::Lost,
        Err(_) => {
            // What that version gave it, and today's does not, is not known.
            verdict.may_expect_more_in(EVERY_FIELD);
            Launch::Unread
        }
    }
}

/// Why an instance that is ahead of `today` cannot be judged yet: its version may have been made, or chosen, after the
/// template and the owner were listed. Asks for both again.
pub fn why_ahead_of_listings<'a>(
    target: &Target<'a>,
    today: &Version,
    launcher: Option<&Launcher<'a>>,
    verdict: &mut VerdictBuilder,
) -> Option<String> {
    let (template, number) = launched_from(target, launcher)?;
    if template != today.template || number <= today.number {
        return None;
    }
    let estate = target.context.estate;
    if estate.recorded {
        let latest = estate.get(ResourceKind::Template, template)?.whole_number(template::LATEST)?;
        let version = estate.get(ResourceKind::Version, &version_id(template, number));
        if number <= latest || version.is_some_and(|version| version.is_true(template::DELETED)) {
            return None;
        }
        return Some(format!("it launched from version {number}, which is newer than the recording of its template"));
    }
    let mut again = vec![Need::Again(ResourceKind::Template, template.into())];
    if let Some(launcher) = launcher {
        again.push(Need::Again(launcher.kind, launcher.name.into()));
    }
    if again.iter().all(|need| estate.answered.contains(need)) {
        return None;
    }
    verdict.needs.extend(again);
    Some(format!("it launched from version {number}, and its template could not be read again"))
}
