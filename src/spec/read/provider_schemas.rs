//! What `terraform providers schema -json` prints. Types are named as code refers to them: `aws_instance`,
//! `data.aws_ami`, `ephemeral.aws_kms_secrets` and `provider.aws`.

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::format_compact;
use serde::Deserialize;

use super::entries::Entries;
use crate::document::{ExpansionBudget, Node};
use crate::model::Str;
use crate::spec::{ANYTHING, BLOCK, Family, Object, Property, ResourceType, Spec, Type};

#[derive(Deserialize)]
struct SchemaFile {
    /// By address, such as `registry.terraform.io/hashicorp/aws`.
    provider_schemas: Option<Entries<Provider>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Provider {
    provider: Option<Schema>,
    resource_schemas: Entries<Schema>,
    data_source_schemas: Entries<Schema>,
    ephemeral_resource_schemas: Entries<Schema>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Schema {
    block: Block,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    attributes: Entries<Attribute>,
    block_types: Entries<NestedBlock>,
    deprecated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attribute {
    /// Such as `"string"` or `["list", ["object", {"name": "string"}]]`.
    r#type: Node,
    nested_type: Option<Box<NestedType>>,
    required: bool,
    optional: bool,
    computed: bool,
    deprecated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NestedType {
    attributes: Entries<Attribute>,
    nesting_mode: Nesting,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NestedBlock {
    block: Block,
    nesting_mode: Nesting,
    min_items: u32,
    /// 0 where there is no limit.
    max_items: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Nesting {
    List,
    Set,
    Map,
    #[default]
    #[serde(other)]
    Single,
}

impl Nesting {
    fn of(self, object: Type) -> Type {
        match self {
            Self::List => Type::List(object.into()),
            Self::Set => Type::Set(object.into()),
            Self::Map => Type::Map(object.into()),
            Self::Single => object,
        }
    }
}

/// `None` if the JSON has some other layout.
pub fn read(text: &str, budget: &ExpansionBudget) -> serde_json::Result<Option<Spec>> {
    if !text.contains("\"provider_schemas\"") {
        return Ok(None);
    }
    let file: SchemaFile = serde_json::from_str(text)?;
    let Some(Entries(providers)) = file.provider_schemas else { return Ok(None) };
    let mut types = BTreeMap::new();
    for (address, provider) in providers {
        if let Some(schema) = provider.provider {
            let name = address.rsplit('/').next().unwrap_or_default();
            types.insert(format_compact!("provider.{name}"), resource_type(schema, docs(&address, ""), budget));
        }
        for (prefix, section, Entries(schemas)) in [
            ("", "resources", provider.resource_schemas),
            ("data.", "data-sources", provider.data_source_schemas),
            ("ephemeral.", "ephemeral-resources", provider.ephemeral_resource_schemas),
        ] {
            for (name, schema) in schemas {
                let page = name.split_once('_').map_or(name.as_str(), |(_, page)| page);
                let docs = docs(&address, &format!("/{section}/{page}"));
                types.insert(format_compact!("{prefix}{name}"), resource_type(schema, docs, budget));
            }
        }
    }
    Ok(Some(Spec { family: Family::Terraform, version: String::new(), date: None, complete: false, types }))
}

fn docs(address: &str, page: &str) -> Option<String> {
    // The registry allows 64 characters each for a namespace and a name.
    const LONGEST_NAME: usize = 129;
    let provider = address.strip_prefix("registry.terraform.io/").filter(|name| name.len() <= LONGEST_NAME)?;
    Some(format!("https://registry.terraform.io/providers/{provider}/latest/docs{page}"))
}

fn resource_type(schema: Schema, docs: Option<String>, budget: &ExpansionBudget) -> ResourceType {
    let mut reader = TypeReader { budget, objects: Vec::new(), attributes: BTreeMap::new(), path: String::new() };
    let root = reader.block(schema.block);
    let TypeReader { objects, attributes, .. } = reader;
    ResourceType { docs, root, objects: Arc::new(objects), attributes, ..ResourceType::default() }
}

/// Makes properties of what code can set, and attributes of what it can only read.
struct TypeReader<'a> {
    budget: &'a ExpansionBudget,
    objects: Vec<Object>,
    attributes: BTreeMap<Str, Type>,
    /// Of the block that is being read, with a dot at the end unless it is empty.
    path: String,
}

impl TypeReader<'_> {
    /// Returns the index of its object.
    fn block(&mut self, block: Block) -> usize {
        let mut properties = Vec::with_capacity(block.attributes.0.len() + block.block_types.0.len());
        for (name, attribute) in block.attributes.0 {
            let is_read_only = attribute.computed && !attribute.optional && !attribute.required;
            let kind = match attribute.nested_type {
                Some(nested) => {
                    let inner = Block { attributes: nested.attributes, ..Block::default() };
                    self.nested(&name, nested.nesting_mode, "", inner)
                }
                None => self.value_type(&attribute.r#type),
            };
            if is_read_only {
                self.add_attribute(format_compact!("{}{name}", self.path), kind);
            } else {
                let property = Property::new(name, kind);
                properties.push(Property {
                    required: attribute.required,
                    deprecated: attribute.deprecated,
                    ..property
                });
            }
        }
        for (name, NestedBlock { block, nesting_mode, min_items, max_items }) in block.block_types.0 {
            let max_blocks = match max_items {
                _ if nesting_mode == Nesting::Single => Some(1),
                0 => None,
                limit => Some(limit),
            };
            let deprecated = block.deprecated;
            let kind = self.nested(&name, nesting_mode, BLOCK, block);
            properties.push(Property { required: min_items > 0, max_blocks, deprecated, ..Property::new(name, kind) });
        }
        self.add_object(properties)
    }

    fn nested(&mut self, name: &str, nesting: Nesting, object_name: &str, block: Block) -> Type {
        let parent_length = self.path.len();
        self.path.extend([name, if nesting == Nesting::Map { ".*." } else { "." }]);
        let index = self.block(block);
        self.path.truncate(parent_length);
        nesting.of(Type::Object { name: object_name.into(), index: Some(index) })
    }

    fn value_type(&mut self, written: &Node) -> Type {
        let [collection, inner, ..] = written.items() else {
            return match written.text() {
                Some("string") => Type::Primitive(Str::const_new("String")),
                Some("number") => Type::Primitive(Str::const_new("Number")),
                Some("bool") => Type::Primitive(Str::const_new("Boolean")),
                _ => ANYTHING,
            };
        };
        match collection.text() {
            Some("list") => Type::List(self.value_type(inner).into()),
            Some("set") => Type::Set(self.value_type(inner).into()),
            Some("map") => Type::Map(self.value_type(inner).into()),
            Some("object") => {
                let members = inner.entries().iter();
                let properties =
                    members.map(|(name, kind)| Property::new(name.clone(), self.value_type(kind))).collect();
                Type::unnamed_object(self.add_object(properties))
            }
            _ => ANYTHING,
        }
    }

    fn add_object(&mut self, properties: Vec<Property>) -> usize {
        self.objects.push(Object::new(properties, false));
        self.objects.len() - 1
    }

    /// Adds it, and all that lies inside it. The paths have no `[]`, so they stay when a block becomes a list of one.
    fn add_attribute(&mut self, path: Str, kind: Type) {
        if !self.budget.spend(1, path.len()) {
            return;
        }
        if let Some(index) = kind.object() {
            let step = if matches!(kind, Type::Map(_)) { ".*." } else { "." };
            for property in self.objects[index].properties.clone() {
                self.add_attribute(format_compact!("{path}{step}{}", property.name), property.kind);
            }
        }
        self.attributes.insert(path, kind);
    }
}
