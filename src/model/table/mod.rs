//! The field tables. Adding a field is adding a row; `docs/fields.md` is generated from them.
//!
//! A row gives the field's name, how its values compare, where it is seen, the cloud's remedy, and then each format's
//! spelling with what its tool does on a change: `xp` for Crossplane's provider-aws v0.58.0, `cfn` for CloudFormation
//! (whose specification gives the behaviour), `tf` for Terraform's AWS provider and upjet.

pub mod ecs;
pub mod fleet;
pub mod group;
pub mod instance;
pub mod launch;
mod requirements;
pub mod template;

use super::Field;

pub(super) static TABLES: [&[Field]; 9] = [
    instance::ROWS,
    requirements::ROWS,
    template::ROWS,
    launch::ROWS,
    fleet::ROWS,
    group::ROWS,
    ecs::ROWS,
    ecs::DISK_ROWS,
    ecs::INTERFACE_ROWS,
];

/// Constants for the rows that code refers to.
macro_rules! ids {
    ($table:ident: $($constant:ident = $name:literal,)+) => {
        $(pub const $constant: $crate::model::FieldId = $crate::model::FieldId::named($crate::model::Table::$table, $name);)+
    };
}
use ids;
