//! What is wanted of a resource, under the paths by which the resource shows it.

use super::expect::{Expected, Layer};
use crate::model::{Fields, ResourceKind};

/// `template` is the data of the version that an instance launched from.
pub fn wanted(kind: ResourceKind, declared: &Fields, template: &Fields, live: &Fields) -> Fields {
    if kind != ResourceKind::Instance
        || declared.entries().iter().any(|entry| entry.path.field.table() == crate::kinds::alibaba::instance::TABLE)
    {
        return declared.clone();
    }
    Expected::of(&[(template, Layer::Template), (declared, Layer::Declaration)], live).into_entries().into()
}
