//! The calls that change which version of a launch template is compared, or delete it.

use super::LaunchTemplateVersion;
use crate::clouds::audit::Evidence::{Judged, Name};
use crate::clouds::audit::{Audited, Effect, Fit, Write, Writer, found_at, removes, sets};
use crate::model::{EVERY_FIELD, Str, split_version_id};

/// A version never changes. It comes to differ by being made the default.
const WRITERS: &[Writer] = &[
    removes("DeleteLaunchTemplate").through(template).also_by_name(),
    removes("DeleteLaunchTemplateVersions").when(Judged(deletes_it)).through(template).also_by_name(),
    sets("ModifyLaunchTemplate", &[EVERY_FIELD], Name).through(template).also_by_name(),
];

fn template(effect: &Effect) -> Vec<Str> {
    split_version_id(effect.id).into_iter().map(|(template, _)| template.into()).collect()
}

fn deletes_it(write: &Write, effect: &Effect) -> Fit {
    let Some((_, number)) = split_version_id(effect.id) else { return Fit::No };
    let deleted = found_at(&write.response, "successfullyDeletedLaunchTemplateVersionSet.versionNumber");
    if deleted.is_empty() {
        return Fit::Possible;
    }
    deleted.iter().any(|one| one.text() == Some(&number.to_string())).into()
}

impl Audited for LaunchTemplateVersion {
    fn writers(&self) -> &'static [Writer] {
        WRITERS
    }
}
