//! The calls that change a launch template, or what its latest version says.

use super::LaunchTemplate;
use crate::clouds::audit::Evidence::{Judged, Name};
use crate::clouds::audit::{Audited, Effect, Fit, Write, Writer, removes, sets};
use crate::kinds::aws::tagging::{CREATE_TAGS, DELETE_TAGS};
use crate::model::{EVERY_FIELD, within};

/// The fields that are the template's own, and no version's.
const OWN_FIELDS: [&str; 3] = ["LaunchTemplateName", "Tags", "DefaultVersionNumber"];

const WRITERS: &[Writer] = &[
    removes("DeleteLaunchTemplate").also_by_name(),
    CREATE_TAGS,
    DELETE_TAGS,
    sets("ModifyLaunchTemplate", &["DefaultVersionNumber"], Name).also_by_name(),
    sets("CreateLaunchTemplateVersion", &[EVERY_FIELD], Judged(new_version)).also_by_name(),
    sets("DeleteLaunchTemplateVersions", &[EVERY_FIELD], Judged(uncovers_version)).also_by_name(),
];

fn is_of_a_version(effect: &Effect) -> bool {
    !OWN_FIELDS.iter().any(|own| within(effect.field(), own))
}

/// What the request leaves out comes from its source version, or is unset if it has none.
fn new_version(write: &Write, effect: &Effect) -> Fit {
    if !is_of_a_version(effect) {
        return Fit::No;
    }
    let gives_it = write.gives_field("", "LaunchTemplateData.", effect) || write.gives_field("", "", effect);
    let drops_it = effect.live().is_null() && !write.has("SourceVersion");
    if gives_it || drops_it { Fit::Sure } else { Fit::Possible }
}

/// Deleting the latest version makes an older one the latest.
fn uncovers_version(_: &Write, effect: &Effect) -> Fit {
    if is_of_a_version(effect) { Fit::Possible } else { Fit::No }
}

impl Audited for LaunchTemplate {
    fn writers(&self) -> &'static [Writer] {
        WRITERS
    }
}
