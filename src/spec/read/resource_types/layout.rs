//! The parts of the JSON that matter. A file has tens of thousands of definitions, so they borrow their text from it.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::document::Node;
use crate::model::Str;
use crate::spec::Update;
use crate::spec::read::entries::Entries;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct SpecFile<'a> {
    pub resource_specification_version: Node,
    #[serde(borrow)]
    pub resource_types: Option<BTreeMap<Str, ResourceDefinition<'a>>>,
    #[serde(borrow)]
    pub property_types: HashMap<&'a str, Box<PropertyDefinition<'a>>>,
    pub value_types: Option<HashMap<&'a str, Constraint>>,
    /// A type's name in ROS's answer, and a map of one type in CloudFormation's single-service files.
    #[serde(borrow)]
    pub resource_type: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct ResourceDefinition<'a> {
    pub documentation: Option<String>,
    #[serde(borrow)]
    pub properties: Option<Definitions<'a>>,
    pub attributes: Option<Definitions<'a>>,
}

/// A property type, a property or an attribute.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct PropertyDefinition<'a> {
    #[serde(borrow, alias = "Schema")]
    pub properties: Option<Definitions<'a>>,
    pub r#type: Option<&'a str>,
    pub item_type: Option<&'a str>,
    pub primitive_type: Option<&'a str>,
    pub primitive_item_type: Option<&'a str>,
    #[serde(deserialize_with = "flag_in_any_spelling")]
    pub required: bool,
    /// CloudFormation's update rule.
    update_type: Option<UpdateType>,
    /// ROS's update rule.
    pub update_allowed: Option<bool>,
    pub constraints: Option<Box<[Constraint]>>,
    pub value: Option<Box<Constraint>>,
}

#[derive(Deserialize)]
enum UpdateType {
    Mutable,
    Conditional,
    Immutable,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Constraint {
    pub allowed_values: Option<Vec<Node>>,
    pub value_type: Option<Str>,
}

pub type NamedDefinition<'a> = (Str, PropertyDefinition<'a>);

pub type Definitions<'a> = Entries<PropertyDefinition<'a>>;

pub fn entries<'f, 'a>(definitions: &'f Option<Definitions<'a>>) -> &'f [NamedDefinition<'a>] {
    match definitions {
        Some(Entries(entries)) => entries,
        None => &[],
    }
}

impl PropertyDefinition<'_> {
    pub fn update(&self) -> Option<Update> {
        if let Some(is_allowed) = self.update_allowed {
            return Some(if is_allowed { Update::Allowed } else { Update::NotAllowed });
        }
        match self.update_type.as_ref()? {
            UpdateType::Mutable => Some(Update::NoInterruption),
            UpdateType::Conditional => Some(Update::Conditional),
            UpdateType::Immutable => Some(Update::Replacement),
            UpdateType::Other => None,
        }
    }
}

fn flag_in_any_spelling<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(Node::deserialize(deserializer)?.flag() == Some(true))
}
