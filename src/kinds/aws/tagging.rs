//! The calls that tag every resource of EC2.

use crate::clouds::audit::Evidence::{Judged, ListsKey};
use crate::clouds::audit::{Effect, Fit, Leaves, Write, Writer, sets};

pub const CREATE_TAGS: Writer = create_tags(&["Tags"]);
pub const DELETE_TAGS: Writer = delete_tags(&["Tags"]);

pub const fn create_tags(fields: &'static [&'static str]) -> Writer {
    sets("CreateTags", fields, ListsKey("tagSet")).leaving(Leaves::Set)
}

pub const fn delete_tags(fields: &'static [&'static str]) -> Writer {
    sets("DeleteTags", fields, Judged(deletes_tag)).leaving(Leaves::Unset)
}

/// A request that names resources and no tag deletes all their tags.
fn deletes_tag(write: &Write, effect: &Effect) -> Fit {
    let deletes_all = write.has("resourcesSet") && !write.has("tagSet");
    (deletes_all || write.lists_key("tagSet", effect)).into()
}
