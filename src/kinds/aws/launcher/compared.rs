//! How the template references and the overrides of groups and fleets are read.

use std::borrow::Cow;

use super::{TEMPLATE_ID, TEMPLATE_NAME, TEMPLATE_VERSION, USER_DATA};
use crate::compare::lineage::{LaunchOption, ReferenceFields, TemplateRef};
use crate::compare::{Context, listed_value};
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{DEFAULT_ALIAS, Fields, Path, ResourceKind, Value};

/// In a fleet's launch configuration, and in an override.
pub const REFERENCE: ReferenceFields =
    ReferenceFields { id: TEMPLATE_ID, name: TEMPLATE_NAME, version: TEMPLATE_VERSION };

/// One way to launch for each override, or the template alone if there is none. An override can name its own template.
pub fn launch_options<'a>(template: Option<TemplateRef<'a>>, overrides: &'a [Fields]) -> Vec<LaunchOption<'a>> {
    let overrides = if overrides.is_empty() { std::slice::from_ref(Fields::EMPTY) } else { overrides };
    let option = |overrides| Some(LaunchOption { template: REFERENCE.known(overrides).or(template)?, overrides });
    overrides.iter().filter_map(option).collect()
}

/// A value of a launch configuration or an override.
pub fn record_value<'r>(context: &Context, record: &'r Fields, path: &Path) -> Cow<'r, Value> {
    let field = path.field;
    if REFERENCE.contains(field) {
        return reference_value(context, record, REFERENCE, path);
    }
    let is_of_an_instance = matches!(field.table(), instance::TABLE | instance::REQUIREMENTS);
    if record.at(path).is_some() || !(is_of_an_instance || field == USER_DATA) {
        return listed_value(record, path);
    }
    let is_returned = field.table() == instance::REQUIREMENTS
        || instance::is_device(path)
        || matches!(field, instance::TYPE | instance::IMAGE | instance::PLACEMENT_GROUP);
    if is_returned {
        return Cow::Owned(Value::None);
    }
    Cow::Owned(Value::unknown(format!("the API does not return an override's {path}")))
}

/// One part of a reference. An answer may name a template by only its id or its name, and leave out a default version.
pub fn reference_value<'f>(context: &Context, live: &'f Fields, parts: ReferenceFields, path: &Path) -> Cow<'f, Value> {
    let (None, Some(reference)) = (live.at(path), parts.known(live)) else { return listed_value(live, path) };
    let id = context.template_id(reference.id_or_name);
    let implied = if path.field == parts.id {
        id
    } else if path.field == parts.name {
        id.and_then(|id| context.estate.get(ResourceKind::Template, id)?.text(template::NAME))
    } else {
        Some(DEFAULT_ALIAS)
    };
    Cow::Owned(match implied {
        Some(text) => Value::Text(text.into()),
        None => Value::unknown(format!("launch template {} was not read", reference.id_or_name)),
    })
}
