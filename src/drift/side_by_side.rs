//! What is wanted of a resource, under the paths by which the resource shows it.

use super::expect::{Expected, Layer};
use crate::model::{Entry, Fields, ResourceKind};

/// `template` is the data of the version that an instance launched from.
pub fn wanted(kind: ResourceKind, declared: &Fields, template: &Fields, live: &Fields) -> Fields {
    if kind != ResourceKind::Instance
        || declared.entries().iter().any(|entry| entry.path.field.table() == crate::model::Table::Ecs)
    {
        return declared.clone();
    }
    let expected = Expected::of(&[(template, Layer::Template), (declared, Layer::Declaration)], live).0.into_iter();
    Vec::from_iter(expected.map(|(path, want)| Entry::new(path, want.values[0].clone().into_owned()))).into()
}
