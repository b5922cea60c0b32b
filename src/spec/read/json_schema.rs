//! JSON Schema, as registry schemas and CRDs use it, into objects and types.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::document::{ExpansionBudget, NULL, Node, by_key};
use crate::model::Str;
use crate::model::spelling::snake_to_pascal;
use crate::spec::{ANYTHING, Object, Property, Type};

/// References or lists that are nested deeper than this are a loop.
const DEEPEST: usize = 16;
/// A map of more keys than this is worth an index.
const FEW_KEYS: usize = 16;
/// No real type has a longer name, with all its alternatives.
const LONGEST_TYPE: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// An object takes other properties unless it says not.
    JsonSchema,
    /// An object takes no other properties unless it says so, and a property that has a default need not be given.
    Kubernetes,
}

pub struct SchemaReader<'a> {
    /// What `#` stands for.
    document: &'a Node,
    dialect: Dialect,
    budget: &'a ExpansionBudget,
    objects: Vec<Object>,
    /// The index of each object, by the address of its schema.
    reserved: HashMap<*const Node, usize>,
    /// The objects that have an index but no properties yet, with their schemas.
    pending: Vec<(usize, &'a Node)>,
    /// The keys of each large map that has been searched, by the map's address.
    key_indexes: RefCell<HashMap<*const Node, HashMap<&'a str, &'a Node>>>,
}

pub fn primitive_name(name: &str) -> Str {
    match name {
        "number" | "Number" => "Double".into(),
        "array" => "List".into(),
        name if name.len() > LONGEST_TYPE => "Json".into(),
        name => snake_to_pascal(name),
    }
}

/// `None` for an empty list, which allows any value.
pub fn allowed_values(values: &[Node], budget: &ExpansionBudget) -> Option<Arc<[Str]>> {
    let values: BTreeSet<Str> = within_budget(values, budget).filter_map(Node::text).map(Str::from).collect();
    (!values.is_empty()).then(|| values.into_iter().collect())
}

fn within_budget<'a>(items: &'a [Node], budget: &ExpansionBudget) -> impl Iterator<Item = &'a Node> {
    items.iter().take_while(|item| budget.spend(1, item.text().map_or(0, str::len)))
}

impl<'a> SchemaReader<'a> {
    pub fn new(document: &'a Node, dialect: Dialect, budget: &'a ExpansionBudget) -> Self {
        Self {
            document,
            dialect,
            budget,
            objects: Vec::new(),
            reserved: HashMap::new(),
            pending: Vec::new(),
            key_indexes: RefCell::default(),
        }
    }

    /// The index that the schema's object will have. Objects are read later, since they can refer to themselves.
    pub fn reserve_object(&mut self, schema: &'a Node) -> usize {
        *self.reserved.entry(schema).or_insert_with(|| {
            let index = self.objects.len();
            self.objects.push(Object::default());
            self.pending.push((index, schema));
            index
        })
    }

    /// Reads each object that was reserved, and those that they lead to.
    pub fn finish(mut self) -> Vec<Object> {
        while let Some((index, schema)) = self.pending.pop() {
            self.objects[index] = self.read_object(schema);
        }
        self.objects
    }

    pub fn type_of(&mut self, schema: &'a Node) -> Type {
        self.type_at_depth(schema, 0)
    }

    /// The schema of the document's property at a path such as `A[].B`, or null.
    pub fn property_at(&self, path: &str) -> &'a Node {
        let mut schema = self.document;
        for step in path.split('.') {
            schema = self.entry(&self.resolve(schema)["properties"], step.trim_end_matches("[]"));
            if step.ends_with("[]") {
                schema = &self.resolve(schema)["items"];
            }
        }
        schema
    }

    fn read_object(&mut self, schema: &'a Node) -> Object {
        let required: BTreeSet<&str> = self.items(&schema["required"]).filter_map(Node::text).collect();
        let entries: Vec<&(Str, Node)> = self
            .variants(schema)
            .flat_map(|variant| variant["properties"].entries())
            .take_while(|(name, _)| self.budget.spend(1, name.len()))
            .collect();
        let mut properties = Vec::new();
        for (name, property) in entries {
            let resolved = self.resolve(property);
            let values = resolved.get("enum").unwrap_or(&self.resolve(&resolved["items"])["enum"]);
            let has_default = self.dialect == Dialect::Kubernetes && !resolved["default"].is_null();
            properties.push(Property {
                required: required.contains(name.as_str()) && !has_default,
                allowed: allowed_values(values.items(), self.budget),
                ..Property::new(name.clone(), self.type_of(property))
            });
        }
        Object::new(properties, self.is_open(schema))
    }

    /// Whether an object takes properties that it does not list.
    fn is_open(&self, schema: &Node) -> bool {
        if !schema["patternProperties"].is_null() {
            return true;
        }
        let additional = &schema["additionalProperties"];
        let stated = schema["x-kubernetes-preserve-unknown-fields"].flag().or(additional.flag());
        stated.unwrap_or(self.dialect == Dialect::JsonSchema || !additional.is_null())
    }

    fn type_at_depth(&mut self, schema: &'a Node, depth: usize) -> Type {
        let schema = self.resolve(schema);
        let variants: Vec<&Node> = self.variants(schema).collect();
        let names = self.type_names(&variants);
        if depth > DEEPEST || !self.budget.spend(1, 0) {
            return ANYTHING;
        }
        let may_be_object = matches!(names[..], [] | ["object"]);
        let may_be_list = matches!(names[..], [] | ["array"]);
        if may_be_object && variants.iter().any(|variant| !variant["properties"].entries().is_empty()) {
            return Type::unnamed_object(self.reserve_object(schema));
        }
        if may_be_list && let Some(item) = first_with(&variants, "items") {
            return Type::List(self.type_at_depth(item, depth + 1).into());
        }
        if may_be_object {
            return match map_item(&variants) {
                Some(item) => Type::Map(self.type_at_depth(item, depth + 1).into()),
                None => ANYTHING,
            };
        }
        if may_be_list {
            return Type::List(ANYTHING.into());
        }
        let name = Vec::from_iter(names.into_iter().map(primitive_name)).join(" or ");
        if name.len() > LONGEST_TYPE { ANYTHING } else { Type::Primitive(name.into()) }
    }

    /// The sorted names under `type`, which is a name or a list of them.
    fn type_names(&self, variants: &[&'a Node]) -> Vec<&'a str> {
        let names: BTreeSet<&str> = variants
            .iter()
            .flat_map(|variant| self.items(&variant["type"]).chain([&variant["type"]]))
            .filter_map(Node::text)
            .filter(|name| self.budget.spend(0, name.len()) && *name != "null")
            .collect();
        Vec::from_iter(names)
    }

    /// The schema, and its alternatives.
    fn variants(&self, schema: &'a Node) -> impl Iterator<Item = &'a Node> {
        let alternatives = ["allOf", "oneOf", "anyOf"].into_iter().flat_map(|key| self.items(&schema[key]));
        [schema].into_iter().chain(alternatives.map(|alternative| self.resolve(alternative)))
    }

    /// Follows `$ref`. A reference that dangles, or leads out of the document, gives null.
    fn resolve(&self, mut schema: &'a Node) -> &'a Node {
        for _ in 0..DEEPEST {
            // The caller goes on to search the schema's keys, which takes time in their number.
            if !self.budget.spend(schema.entries().len() / FEW_KEYS, 0) {
                return &NULL;
            }
            let Some(pointer) = schema["$ref"].text() else { break };
            if !self.budget.spend(1, pointer.len()) {
                break;
            }
            schema = self.document;
            for step in pointer.split('/').filter(|step| *step != "#") {
                schema = self.entry(schema, step);
            }
        }
        schema
    }

    /// As `map[key]`, for a map that may be large and searched often.
    fn entry(&self, map: &'a Node, key: &str) -> &'a Node {
        if map.entries().len() <= FEW_KEYS {
            return &map[key];
        }
        let mut indexes = self.key_indexes.borrow_mut();
        let index = indexes.entry(map).or_insert_with(|| by_key(map));
        index.get(key).copied().unwrap_or(&NULL)
    }

    fn items(&self, list: &'a Node) -> impl Iterator<Item = &'a Node> {
        within_budget(list.items(), self.budget)
    }
}

fn first_with<'a>(variants: &[&'a Node], key: &str) -> Option<&'a Node> {
    variants.iter().find_map(|variant| variant.get(key))
}

/// The schema of a map's values.
fn map_item<'a>(variants: &[&'a Node]) -> Option<&'a Node> {
    if let Some((_, item)) = first_with(variants, "patternProperties").and_then(|patterns| patterns.entries().first()) {
        return Some(item);
    }
    first_with(variants, "additionalProperties").filter(|item| !item.entries().is_empty())
}
