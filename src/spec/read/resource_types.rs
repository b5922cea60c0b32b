//! The `ResourceTypes` layout: CloudFormation's resource specification, ROS's two layouts, and ROS's GetResourceType
//! answer. These run to many megabytes, so they are parsed straight into the few fields that matter.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::budget::Budget;
use super::registry::cloudformation_docs;
use crate::document::Node;
use crate::model::Str;
use crate::spec::{ANYTHING, Family, Object, Property, ResourceType, Spec, Type, Update};

/// An alias of an alias is rare, and a longer chain is a loop.
const MOST_ALIASES: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct File<'a> {
    resource_specification_version: Node,
    #[serde(borrow)]
    resource_types: Option<BTreeMap<Str, Resource<'a>>>,
    #[serde(borrow)]
    property_types: HashMap<&'a str, Box<Definition<'a>>>,
    value_types: Option<HashMap<&'a str, Constraint>>,
    /// A type's name in ROS's answer, and a map of one type in CloudFormation's single-service files.
    #[serde(borrow)]
    resource_type: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Resource<'a> {
    documentation: Option<String>,
    #[serde(borrow)]
    properties: Option<Members<'a>>,
    attributes: Option<Members<'a>>,
}

/// A property type, a property or an attribute. There are tens of thousands, so it borrows its words from the file.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Definition<'a> {
    #[serde(borrow, alias = "Schema")]
    properties: Option<Members<'a>>,
    r#type: Option<&'a str>,
    item_type: Option<&'a str>,
    primitive_type: Option<&'a str>,
    primitive_item_type: Option<&'a str>,
    #[serde(deserialize_with = "flag")]
    required: bool,
    update_type: Option<UpdateType>,
    update_allowed: Option<bool>,
    constraints: Option<Box<[Constraint]>>,
    value: Option<Box<Constraint>>,
}

#[derive(Deserialize)]
enum UpdateType {
    Mutable,
    Conditional,
    Immutable,
    #[serde(other)]
    Other,
}

fn flag<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(Node::deserialize(deserializer)?.flag() == Some(true))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Constraint {
    allowed_values: Option<Vec<Node>>,
    value_type: Option<Str>,
}

type Member<'a> = (Str, Definition<'a>);

/// A map's entries, in a list: a tree of a few large values would be mostly empty space.
struct Members<'a>(Box<[(Str, Definition<'a>)]>);

impl<'de: 'a, 'a> Deserialize<'de> for Members<'a> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;
        impl<'de> serde::de::Visitor<'de> for Entries {
            type Value = Members<'de>;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("a map of definitions")
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Members)
            }
        }
        deserializer.deserialize_map(Entries)
    }
}

fn members<'m, 'a>(members: &'m Option<Members<'a>>) -> &'m [(Str, Definition<'a>)] {
    members.as_ref().map_or(&[], |members| &members.0)
}

/// `None` if the JSON has some other layout.
pub fn read(text: &str, budget: &Budget) -> serde_json::Result<Option<Spec>> {
    let mut file: File = serde_json::from_str(text)?;
    let (complete, definitions) = match (file.resource_types.take(), file.resource_type) {
        (Some(all), _) => (true, all),
        (None, Some(one)) if one.get().starts_with('{') => (false, serde_json::from_str(one.get())?),
        (None, Some(name)) if name.get().contains("::") => {
            (false, [(serde_json::from_str(name.get())?, serde_json::from_str(text)?)].into())
        }
        _ => return Ok(None),
    };
    let is_ros = |(name, definition): (&Str, &Resource)| {
        name.starts_with("ALIYUN::")
            || members(&definition.properties).iter().any(|(_, property)| property.update_allowed.is_some())
    };
    let family = if definitions.iter().any(is_ros) { Family::Ros } else { Family::CloudFormation };
    let mut builder =
        Builder { file: &file, budget, family, objects: Vec::new(), named: HashMap::new(), waiting: Vec::new() };
    let mut types = Vec::new();
    for (name, definition) in &definitions {
        let attribute =
            |(attribute, definition): &(Str, Definition)| (attribute.clone(), builder.primitive_only(definition));
        let given = definition.documentation.clone().filter(|url| url.starts_with("http"));
        let docs = match family {
            Family::Ros => Some(format!(
                "https://www.alibabacloud.com/help/en/ros/developer-reference/{}",
                name.replace("::", "-").to_lowercase()
            )),
            _ => given.or_else(|| cloudformation_docs(name)),
        };
        let (attributes, lists_values) = (
            members(&definition.attributes).iter().map(attribute).collect(),
            family == Family::Ros || file.value_types.is_some(),
        );
        types.push((
            name.clone(),
            ResourceType {
                docs,
                attributes,
                lists_values,
                root: builder.reserve(name, members(&definition.properties)),
                ..ResourceType::default()
            },
        ));
    }
    let objects = Arc::new(builder.finish());
    let types = types
        .into_iter()
        .map(|(name, resource)| (name, ResourceType { objects: objects.clone(), ..resource }))
        .collect();
    Ok(Some(Spec {
        family,
        version: file.resource_specification_version.text().unwrap_or_default().to_owned(),
        date: None,
        complete,
        types,
    }))
}

struct Builder<'f, 'a> {
    file: &'f File<'a>,
    budget: &'f Budget,
    family: Family,
    objects: Vec<Object>,
    named: HashMap<&'f str, usize>,
    /// Objects that have their place but not yet their properties, each with the resource type that it is of.
    waiting: Vec<(usize, &'f str, &'f [Member<'a>])>,
}

impl<'f, 'a> Builder<'f, 'a> {
    fn reserve(&mut self, resource: &'f str, properties: &'f [(Str, Definition<'a>)]) -> usize {
        self.waiting.push((self.objects.len(), resource, properties));
        self.objects.push(Object::default());
        self.objects.len() - 1
    }

    fn finish(mut self) -> Vec<Object> {
        while let Some((at, resource, properties)) = self.waiting.pop() {
            let properties: Vec<_> =
                properties.iter().map(|(name, property)| self.property(resource, name, property)).collect();
            let open = properties.is_empty();
            self.objects[at] = Object::new(properties, open);
        }
        self.objects
    }

    fn property(&mut self, resource: &'f str, name: &Str, definition: &'f Definition<'a>) -> Property {
        let update = match (&definition.update_type, definition.update_allowed) {
            (_, Some(allowed)) => Some(if allowed { Update::Allowed } else { Update::NotAllowed }),
            (Some(UpdateType::Mutable), _) => Some(Update::NoInterruption),
            (Some(UpdateType::Conditional), _) => Some(Update::Conditional),
            (Some(UpdateType::Immutable), _) => Some(Update::Replacement),
            _ => None,
        };
        let named = || self.file.value_types.as_ref()?.get(definition.value.as_ref()?.value_type.as_deref()?);
        let values = definition
            .constraints
            .iter()
            .flatten()
            .chain(named())
            .find_map(|constraint| constraint.allowed_values.as_deref());
        let allowed = values.and_then(|values| super::json_schema::allowed_values(values, self.budget));
        Property {
            name: name.clone(),
            kind: self.kind(resource, definition, 0),
            required: definition.required,
            update,
            allowed,
        }
    }

    /// An attribute's type, which names no object that we follow.
    fn primitive_only(&self, definition: &Definition) -> Type {
        let item = || definition.primitive_item_type.map_or(ANYTHING, primitive);
        match (&definition.primitive_type, definition.r#type) {
            (Some(name), _) => primitive(name),
            (_, Some("List")) => Type::List(item().into()),
            (_, Some("Map")) => Type::Map(item().into()),
            _ => ANYTHING,
        }
    }

    fn kind(&mut self, resource: &'f str, definition: &'f Definition<'a>, aliases: usize) -> Type {
        let inline = members(&definition.properties);
        let mut item = || match (&definition.item_type, inline) {
            (Some(name), _) => self.named(resource, name, aliases),
            (None, [(key, item)]) if key == "*" => self.kind(resource, item, aliases),
            _ => definition.primitive_item_type.or(definition.primitive_type).map_or(ANYTHING, primitive),
        };
        // A few properties have both, and then `Type` says more.
        match (&definition.primitive_type, definition.r#type) {
            (Some(name), None) => primitive(name),
            (_, Some("List" | "list")) => Type::List(item().into()),
            (_, Some("map")) if inline.iter().any(|(key, _)| key != "*") => {
                Type::Object(Str::default(), Some(self.reserve(resource, inline)))
            }
            (_, Some("Map" | "map")) => match (item(), self.family) {
                // ROS's second layout writes a block as a map of its type.
                (block @ Type::Object(..), Family::Ros) => block,
                (item, _) => Type::Map(item.into()),
            },
            (_, Some(name @ ("string" | "integer" | "number" | "boolean"))) => primitive(name),
            (Some(fallback), Some(name)) => Some(self.named(resource, name, aliases))
                .filter(|kind| !matches!(kind, Type::Object(_, None)))
                .unwrap_or_else(|| primitive(fallback)),
            (_, Some(name)) => self.named(resource, name, aliases),
            (None, None) => ANYTHING,
        }
    }

    /// A property type is the resource's own, or else a global one such as `Tag`.
    fn named(&mut self, resource: &'f str, name: &str, aliases: usize) -> Type {
        if !self.budget.allows(1, resource.len() + name.len()) {
            return ANYTHING;
        }
        let types = &self.file.property_types;
        let shown = if self.family == Family::Ros { Str::default() } else { name.into() };
        match types.get_key_value(&*[resource, name].join(".")).or_else(|| types.get_key_value(name)) {
            None if name == "Json" => ANYTHING,
            Some((_, alias)) if alias.properties.is_none() && aliases < MOST_ALIASES => {
                self.kind(resource, alias, aliases + 1)
            }
            Some((key, definition)) if definition.properties.is_some() => {
                let at = self
                    .named
                    .get(key)
                    .copied()
                    .unwrap_or_else(|| self.reserve(resource, members(&definition.properties)));
                self.named.insert(key, at);
                Type::Object(shown, Some(at))
            }
            _ => Type::Object(shown, None),
        }
    }
}

fn primitive(name: &str) -> Type {
    match name {
        "Any" => ANYTHING,
        "Map" | "AnyDict" => Type::Map(ANYTHING.into()),
        name => Type::Primitive(super::json_schema::primitive_name(name)),
    }
}
