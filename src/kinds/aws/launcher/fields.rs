//! One of a fleet's launch configurations, or one override of a fleet or group. An override can also hold the fields
//! of launch template data.

use crate::kinds::aws::fleet::DESCRIBE_FLEETS;
use crate::model::Format::Terraform;
use crate::model::Kind::{self, *};
use crate::model::{Action, Field, Rows, SAME, Seen, Table, field, ids};

pub const TABLE: Table = Table::named("launch");
pub(in crate::kinds) const ROWS: Rows = Rows::new("launch", FIELDS);

ids! { TABLE:
    TEMPLATE_ID = "LaunchTemplateSpecification.LaunchTemplateId",
    TEMPLATE_NAME = "LaunchTemplateSpecification.LaunchTemplateName",
    TEMPLATE_VERSION = "LaunchTemplateSpecification.Version",
    USER_DATA = "LaunchTemplateSpecification.LaunchTemplateSpecificationUserData",
    OVERRIDES = "Overrides",
    SUBNET = "SubnetId",
    ZONE = "AvailabilityZone",
    ZONE_ID = "AvailabilityZoneId",
}

const fn row(name: &'static str, kind: Kind) -> Field {
    field(name, kind, Seen::In(DESCRIBE_FLEETS, SAME), (Action::InPlace, "it changes with the list that holds it"))
        .optional()
}

const FIELDS: &[Field] = &[
    row("LaunchTemplateSpecification.LaunchTemplateId", Text),
    row("LaunchTemplateSpecification.LaunchTemplateName", Text),
    row("LaunchTemplateSpecification.Version", Text),
    row("LaunchTemplateSpecification.LaunchTemplateSpecificationUserData", UserData),
    row("Overrides", Records).data(Terraform, "override"),
    row("SubnetId", Text),
    row("AvailabilityZone", Text),
    row("AvailabilityZoneId", Text),
    row("MaxPrice", Number),
    row("Priority", Number),
    row("WeightedCapacity", Number),
];
