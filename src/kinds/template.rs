//! What a launch template and its versions have besides their data.

use crate::model::Action::{Ignore, InPlace, NewVersion, Replace};
use crate::model::Kind::*;
use crate::model::Seen::In;
use crate::model::{ABSENT, Call, DERIVED, Field, Rows, SAME, Table, fact, field, ids};

pub const TABLE: Table = Table::named("template");
pub(in crate::kinds) const ROWS: Rows = Rows::new("template", FIELDS);

ids! { TABLE:
    NAME = "LaunchTemplateName",
    TAGS = "Tags[Key].Value",
    DESCRIPTION = "VersionDescription",
    DEFAULT = "DefaultVersionNumber",
    LATEST = "LatestVersionNumber",
    CREATED = "CreateTime",
    CREATOR = "CreatedBy",
    DELETED = "Deleted",
    LOST = "Lost",
}

const FIELDS: &[Field] = &[
    field("LaunchTemplateName", Text, In(Call::Templates, SAME), (Replace, "EC2 cannot rename a template"))
        .names_resource()
        .xp(SAME, Ignore)
        .tf("name", Replace),
    field(
        "Tags[Key].Value",
        Tag,
        In(Call::Templates, SAME),
        (InPlace, "CreateTags and DeleteTags change it at any time"),
    )
    .optional()
    .xp("tags[key].value|tagSpecifications[].tags[key].value", Ignore)
    .cfn("TagSpecifications[].Tags[Key].Value")
    .ros("TemplateTags[Key].Value", None)
    .tf(SAME, InPlace),
    field("VersionDescription", Text, In(Call::Versions, SAME), (NewVersion, "versions are immutable"))
        .optional()
        .xp(SAME, Ignore)
        .tf("description", NewVersion),
    field("DefaultVersionNumber", Number, In(Call::Templates, SAME), (InPlace, "ModifyLaunchTemplate moves it"))
        .xp(ABSENT, Ignore)
        .cfn(ABSENT)
        .ros(ABSENT, None)
        .tf("default_version", InPlace),
    fact("LatestVersionNumber", Number, In(Call::Templates, SAME)),
    fact("CreateTime", Time, In(Call::Versions, SAME)),
    fact("CreatedBy", Text, In(Call::Versions, SAME)),
    // A version that is gone but remembered, and one that was gone before it was ever read.
    fact("Deleted", Flag, In(Call::Versions, DERIVED)),
    fact("Lost", Flag, In(Call::Versions, DERIVED)),
];
