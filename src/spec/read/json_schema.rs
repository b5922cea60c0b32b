//! JSON Schema, as registry schemas and CRDs use it, into objects and types.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::budget::Budget;
use crate::document::{NULL, Node, by_key};
use crate::model::Str;
use crate::model::spelling::snake_to_pascal;
use crate::spec::{ANYTHING, Object, Property, Type};

/// References and lists within one another; past this they are a loop.
const DEEPEST: usize = 16;
/// A map of more keys than this is worth an index.
const FEW_KEYS: usize = 16;
/// No real type has a longer name, with all its alternatives.
const LONGEST_TYPE: usize = 100;

pub struct Builder<'a> {
    /// What `#` stands for.
    document: &'a Node,
    /// In JSON Schema an object takes other properties unless it says not; Kubernetes has it the other way round.
    open_by_default: bool,
    objects: Vec<Object>,
    /// By the address of the schema that each object was made from.
    made: HashMap<*const Node, usize>,
    waiting: Vec<(usize, &'a Node)>,
    /// Of each large map that has been looked into, by its address.
    indexes: RefCell<HashMap<*const Node, HashMap<&'a str, &'a Node>>>,
    budget: &'a Budget,
}

pub fn primitive_name(name: &str) -> Str {
    match name {
        "number" | "Number" => "Double".into(),
        "array" => "List".into(),
        name if name.len() > LONGEST_TYPE => "Json".into(),
        name => snake_to_pascal(name),
    }
}

pub fn allowed_values(values: &[Node], budget: &Budget) -> Option<Arc<[Str]>> {
    let values = values.iter().take_while(|value| budget.allows(1, value.text().map_or(0, str::len)));
    let values: BTreeSet<Str> = values.filter_map(Node::text).map(Str::from).collect();
    (!values.is_empty()).then(|| values.into_iter().collect())
}

impl<'a> Builder<'a> {
    pub fn new(document: &'a Node, open_by_default: bool, budget: &'a Budget) -> Self {
        Self {
            document,
            open_by_default,
            objects: Vec::new(),
            made: HashMap::new(),
            waiting: Vec::new(),
            indexes: RefCell::default(),
            budget,
        }
    }

    /// The place that the schema's object will have.
    pub fn object(&mut self, schema: &'a Node) -> usize {
        *self.made.entry(schema).or_insert_with(|| {
            self.waiting.push((self.objects.len(), schema));
            self.objects.push(Object::default());
            self.objects.len() - 1
        })
    }

    pub fn finish(mut self) -> Vec<Object> {
        while let Some((at, schema)) = self.waiting.pop() {
            let required: BTreeSet<&str> = self.paid(&schema["required"]).filter_map(Node::text).collect();
            let mut properties = Vec::new();
            let all = self.variants(schema).flat_map(|variant| variant["properties"].entries());
            for (name, property) in Vec::from_iter(all.take_while(|(name, _)| self.budget.allows(1, name.len()))) {
                let resolved = self.resolved(property);
                let values = resolved.get("enum").unwrap_or(&self.resolved(&resolved["items"])["enum"]);
                // What has a default need not be given.
                let required =
                    required.contains(name.as_str()) && (self.open_by_default || resolved["default"].is_null());
                properties.push(Property {
                    name: name.clone(),
                    kind: self.kind(property, 0),
                    required,
                    update: None,
                    allowed: allowed_values(values.items(), self.budget),
                });
            }
            let more = &schema["additionalProperties"];
            let open = schema["x-kubernetes-preserve-unknown-fields"]
                .flag()
                .or(more.flag())
                .unwrap_or(self.open_by_default || !more.is_null());
            self.objects[at] = Object::new(properties, open || !schema["patternProperties"].is_null());
        }
        self.objects
    }

    /// As `map[key]`, for a map that may be large and looked into often.
    pub fn entry(&self, map: &'a Node, key: &str) -> &'a Node {
        if map.entries().len() <= FEW_KEYS {
            return &map[key];
        }
        self.indexes.borrow_mut().entry(map).or_insert_with(|| by_key(map)).get(key).copied().unwrap_or(&NULL)
    }

    /// A list's items, as far as the budget goes.
    fn paid(&self, list: &'a Node) -> impl Iterator<Item = &'a Node> {
        list.items().iter().take_while(|item| self.budget.allows(1, item.text().map_or(0, str::len)))
    }

    /// Follows `$ref`. One that dangles, or leads elsewhere, gives null.
    pub fn resolved(&self, mut schema: &'a Node) -> &'a Node {
        for _ in 0..DEEPEST {
            // Whoever asked goes on to search its keys.
            if !self.budget.allows(schema.entries().len() / FEW_KEYS, 0) {
                return &NULL;
            }
            let Some(pointer) = schema["$ref"].text().filter(|pointer| self.budget.allows(1, pointer.len())) else {
                break;
            };
            schema = pointer
                .split('/')
                .fold(self.document, |node, step| if step == "#" { node } else { self.entry(node, step) });
        }
        schema
    }

    /// The schema, and its alternatives.
    fn variants(&self, schema: &'a Node) -> impl Iterator<Item = &'a Node> {
        let others = ["allOf", "oneOf", "anyOf"].into_iter().flat_map(|key| self.paid(&schema[key]));
        [schema].into_iter().chain(others.map(|variant| self.resolved(variant)))
    }

    pub fn kind(&mut self, schema: &'a Node, depth: usize) -> Type {
        let schema = self.resolved(schema);
        let variants: Vec<&Node> = self.variants(schema).collect();
        let names = variants.iter().flat_map(|variant| self.paid(&variant["type"]).chain([&variant["type"]]));
        let names = names.filter_map(Node::text).filter(|name| self.budget.allows(0, name.len()));
        let names: BTreeSet<&str> = names.filter(|name| *name != "null").collect();
        let first = |key| variants.iter().find_map(|variant| variant.get(key));
        match Vec::from_iter(names)[..] {
            _ if depth > DEEPEST || !self.budget.allows(1, 0) => ANYTHING,
            [] | ["object"] if variants.iter().any(|variant| !variant["properties"].entries().is_empty()) => {
                Type::Object(Str::default(), Some(self.object(schema)))
            }
            [] | ["array"] if first("items").is_some() => {
                Type::List(first("items").map_or(ANYTHING, |item| self.kind(item, depth + 1)).into())
            }
            ["array"] => Type::List(ANYTHING.into()),
            [] | ["object"] => {
                let patterned =
                    first("patternProperties").and_then(|patterns| patterns.entries().first()).map(|(_, item)| item);
                let item = patterned.or(first("additionalProperties").filter(|item| !item.entries().is_empty()));
                item.map_or(ANYTHING, |item| Type::Map(self.kind(item, depth + 1).into()))
            }
            ref several => {
                let name = Vec::from_iter(several.iter().map(|name| primitive_name(name))).join(" or ");
                if name.len() > LONGEST_TYPE { ANYTHING } else { Type::Primitive(name.into()) }
            }
        }
    }
}
