//! Launch templates: which version a reference means, who launches from it, and what an instance was launched with.

mod contents;
mod following;
mod history;
mod launch;
mod launched_by;
mod launchers;
mod reference;
mod templates;

pub(super) use contents::Versions;
pub(super) use following::why_version_may_follow;
pub use history::{VersionChange, find_template, find_version, template_histories, version_changes};
pub use launch::{Launch, OFF_BY_DEFAULT, STAYS_WHEN_DROPPED, TAGS_AT_LAUNCH};
pub(super) use launched_by::note_launchers;
pub use launchers::{LaunchOption, Launcher, Launchers};
pub use reference::{ReferenceFields, TemplateRef, Version, version_data};
pub(super) use templates::older_default_in_use;
pub use templates::{ComparedAsTemplate, DataCompared};
