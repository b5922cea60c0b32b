//! What a launch template and its versions have besides their data.

use super::aws::launch_template::DESCRIBE_TEMPLATES;
use super::aws::launch_template_version::DESCRIBE_VERSIONS;
use crate::model::Action::{Ignore, InPlace, NewVersion, Replace};
use crate::model::Kind::*;
use crate::model::Seen::In;
use crate::model::{ABSENT, DERIVED, FREE_TEXT, Field, Rows, SAME, Table, fact, field, ids};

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

// Alibaba Cloud's two calls have the same actions as AWS's, so they are equal to them.
const FIELDS: &[Field] = &[
    field("LaunchTemplateName", Text, In(DESCRIBE_TEMPLATES, SAME), (Replace, "EC2 cannot rename a template"))
        .names_resource()
        .xp(SAME, Ignore)
        .tf("name", Replace),
    field(
        "Tags[Key].Value",
        Tag,
        In(DESCRIBE_TEMPLATES, SAME),
        (InPlace, "CreateTags and DeleteTags change it at any time"),
    )
    .optional()
    .xp("tags[key].value|tagSpecifications[].tags[key].value", Ignore)
    .cfn("TagSpecifications[].Tags[Key].Value")
    .ros("TemplateTags[Key].Value", None)
    .tf(SAME, InPlace),
    field("VersionDescription", Text, In(DESCRIBE_VERSIONS, SAME), (NewVersion, "versions are immutable"))
        .is(FREE_TEXT)
        .optional()
        .xp(SAME, Ignore)
        .tf("description", NewVersion),
    field("DefaultVersionNumber", Number, In(DESCRIBE_TEMPLATES, SAME), (InPlace, "ModifyLaunchTemplate moves it"))
        .xp(ABSENT, Ignore)
        .cfn(ABSENT)
        .ros(ABSENT, None)
        .tf("default_version", InPlace),
    fact("LatestVersionNumber", Number, In(DESCRIBE_TEMPLATES, SAME)),
    fact("CreateTime", Time, In(DESCRIBE_VERSIONS, SAME)),
    fact("CreatedBy", Text, In(DESCRIBE_VERSIONS, SAME)),
    // A version that is gone but remembered, and one that was gone before it was ever read.
    fact("Deleted", Flag, In(DESCRIBE_VERSIONS, DERIVED)),
    fact("Lost", Flag, In(DESCRIBE_VERSIONS, DERIVED)),
];
