//! The `ResourceTypes` layout: CloudFormation's resource specification, ROS's two layouts, and ROS's GetResourceType
//! answer. These run to many megabytes, so they are parsed straight into the few fields that matter.

mod layout;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::json_schema::{allowed_values, primitive_name};
use super::registry::cloudformation_docs;
use crate::document::ExpansionBudget;
use crate::model::Str;
use crate::spec::{ANYTHING, Family, Object, Property, ResourceType, Spec, Type};
use layout::{Constraint, NamedDefinition, PropertyDefinition, ResourceDefinition, SpecFile, entries};

/// An alias of an alias is rare, and a longer chain is a loop.
const MOST_ALIASES: usize = 8;

/// `None` if the JSON has some other layout.
pub fn read(text: &str, budget: &ExpansionBudget) -> serde_json::Result<Option<Spec>> {
    let mut file: SpecFile = serde_json::from_str(text)?;
    let complete = file.resource_types.is_some();
    let resources = match (file.resource_types.take(), file.resource_type) {
        (Some(all), _) => all,
        (None, Some(one)) if one.get().starts_with('{') => serde_json::from_str(one.get())?,
        (None, Some(name)) if name.get().contains("::") => {
            BTreeMap::from([(serde_json::from_str(name.get())?, serde_json::from_str(text)?)])
        }
        (None, _) => return Ok(None),
    };
    let is_ros = resources.iter().any(|(name, resource)| is_of_ros(name, resource));
    let family = if is_ros { Family::Ros } else { Family::CloudFormation };

    let mut reader =
        TypesReader { file: &file, budget, family, objects: Vec::new(), reserved: HashMap::new(), pending: Vec::new() };
    let mut types: BTreeMap<Str, ResourceType> =
        resources.iter().map(|(name, resource)| (name.clone(), reader.resource_type(name, resource))).collect();
    let objects = Arc::new(reader.finish());
    for resource in types.values_mut() {
        resource.objects = objects.clone();
    }
    let version = file.resource_specification_version.text().unwrap_or_default().to_owned();
    Ok(Some(Spec { family, version, date: None, complete, types }))
}

fn is_of_ros(name: &str, resource: &ResourceDefinition) -> bool {
    Family::of_template_type(name) == Family::Ros
        || entries(&resource.properties).iter().any(|(_, property)| property.update_allowed.is_some())
}

fn ros_docs(type_name: &str) -> String {
    let page = type_name.replace("::", "-").to_lowercase();
    format!("https://www.alibabacloud.com/help/en/ros/developer-reference/{page}")
}

/// Makes the objects that all the types of a file share.
struct TypesReader<'f, 'a> {
    file: &'f SpecFile<'a>,
    budget: &'f ExpansionBudget,
    family: Family,
    objects: Vec<Object>,
    /// The index of each property type's object, by the type's key in the file.
    reserved: HashMap<&'f str, usize>,
    pending: Vec<PendingObject<'f, 'a>>,
}

/// An object that has an index but no properties yet.
struct PendingObject<'f, 'a> {
    index: usize,
    /// The resource type that the names of property types are relative to.
    resource: &'f str,
    properties: &'f [NamedDefinition<'a>],
}

impl<'f, 'a> TypesReader<'f, 'a> {
    /// The type without its `objects`, which [`Self::finish`] gives.
    fn resource_type(&mut self, name: &'f str, resource: &'f ResourceDefinition<'a>) -> ResourceType {
        let docs = if self.family == Family::Ros {
            Some(ros_docs(name))
        } else {
            resource.documentation.clone().filter(|url| url.starts_with("http")).or_else(|| cloudformation_docs(name))
        };
        let attributes = entries(&resource.attributes).iter();
        ResourceType {
            docs,
            attributes: attributes.map(|(name, attribute)| (name.clone(), attribute_type(attribute))).collect(),
            lists_values: self.family == Family::Ros || self.file.value_types.is_some(),
            root: self.reserve_object(name, entries(&resource.properties)),
            ..ResourceType::default()
        }
    }

    fn reserve_object(&mut self, resource: &'f str, properties: &'f [NamedDefinition<'a>]) -> usize {
        let index = self.objects.len();
        self.objects.push(Object::default());
        self.pending.push(PendingObject { index, resource, properties });
        index
    }

    /// Reads each object that was reserved, and those that they lead to.
    fn finish(mut self) -> Vec<Object> {
        while let Some(PendingObject { index, resource, properties }) = self.pending.pop() {
            let properties: Vec<Property> =
                properties.iter().map(|(name, definition)| self.property(resource, name, definition)).collect();
            let is_open = properties.is_empty();
            self.objects[index] = Object::new(properties, is_open);
        }
        self.objects
    }

    fn property(&mut self, resource: &'f str, name: &Str, definition: &'f PropertyDefinition<'a>) -> Property {
        let mut constraints = definition.constraints.iter().flatten().chain(self.value_type(definition));
        let values = constraints.find_map(|constraint| constraint.allowed_values.as_deref());
        Property {
            allowed: values.and_then(|values| allowed_values(values, self.budget)),
            required: definition.required,
            update: definition.update(),
            ..Property::new(name.clone(), self.type_of(resource, definition, 0))
        }
    }

    /// The constraint that a property refers to by name.
    fn value_type(&self, definition: &PropertyDefinition) -> Option<&'f Constraint> {
        let name = definition.value.as_ref()?.value_type.as_deref()?;
        self.file.value_types.as_ref()?.get(name)
    }

    /// `aliases` is how many have been followed to get here.
    fn type_of(&mut self, resource: &'f str, definition: &'f PropertyDefinition<'a>, aliases: usize) -> Type {
        // A few properties have both `Type` and `PrimitiveType`, and then `Type` says more.
        let Some(name) = definition.r#type else { return definition.primitive_type.map_or(ANYTHING, primitive) };
        let inline = entries(&definition.properties);
        if name == "map" && inline.iter().any(|(key, _)| key != "*") {
            return Type::unnamed_object(self.reserve_object(resource, inline));
        }
        match name {
            "List" | "list" => Type::List(self.item_type(resource, definition, aliases).into()),
            "Map" | "map" => match self.item_type(resource, definition, aliases) {
                // ROS's second layout writes a block as a map of its type.
                block @ Type::Object { .. } if self.family == Family::Ros => block,
                item => Type::Map(item.into()),
            },
            "string" | "integer" | "number" | "boolean" => primitive(name),
            _ => match (self.named_type(resource, name, aliases), definition.primitive_type) {
                (Type::Object { index: None, .. }, Some(fallback)) => primitive(fallback),
                (named, _) => named,
            },
        }
    }

    /// The type of a list's or a map's items.
    fn item_type(&mut self, resource: &'f str, definition: &'f PropertyDefinition<'a>, aliases: usize) -> Type {
        if let Some(name) = definition.item_type {
            return self.named_type(resource, name, aliases);
        }
        match entries(&definition.properties) {
            [(key, item)] if key == "*" => self.type_of(resource, item, aliases),
            _ => definition.primitive_item_type.or(definition.primitive_type).map_or(ANYTHING, primitive),
        }
    }

    /// A property type is the resource's own, or else a global one such as `Tag`.
    fn named_type(&mut self, resource: &'f str, name: &str, aliases: usize) -> Type {
        if !self.budget.spend(1, resource.len() + name.len()) {
            return ANYTHING;
        }
        let types = &self.file.property_types;
        let found = types.get_key_value(&*[resource, name].join(".")).or_else(|| types.get_key_value(name));
        let index = match found {
            Some((key, object)) if object.properties.is_some() => Some(self.named_object(resource, key, object)),
            Some((_, alias)) if aliases < MOST_ALIASES => return self.type_of(resource, alias, aliases + 1),
            None if name == "Json" => return ANYTHING,
            _ => None,
        };
        // Only one of ROS's layouts names its objects, and the two must compare as equal.
        let name = if self.family == Family::Ros { Str::default() } else { name.into() };
        Type::Object { name, index }
    }

    fn named_object(&mut self, resource: &'f str, key: &'f str, definition: &'f PropertyDefinition<'a>) -> usize {
        if let Some(index) = self.reserved.get(key) {
            return *index;
        }
        let index = self.reserve_object(resource, entries(&definition.properties));
        self.reserved.insert(key, index);
        index
    }
}

/// The objects that an attribute names are not followed.
fn attribute_type(definition: &PropertyDefinition) -> Type {
    let item = || definition.primitive_item_type.map_or(ANYTHING, primitive);
    match (definition.primitive_type, definition.r#type) {
        (Some(name), _) => primitive(name),
        (None, Some("List")) => Type::List(item().into()),
        (None, Some("Map")) => Type::Map(item().into()),
        (None, _) => ANYTHING,
    }
}

fn primitive(name: &str) -> Type {
    match name {
        "Any" => ANYTHING,
        "Map" | "AnyDict" => Type::Map(ANYTHING.into()),
        name => Type::Primitive(primitive_name(name)),
    }
}
