//! JSON Schema, as registry schemas and CRDs use it, into objects and types.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::document::Node;
use crate::model::Str;
use crate::model::spelling::snake_to_pascal;
use crate::spec::{ANYTHING, Object, Property, Type};

/// References and lists within one another; past this they are a loop.
const DEEPEST: usize = 16;

pub struct Builder<'a> {
    /// What `#` stands for.
    document: &'a Node,
    /// In JSON Schema an object takes other properties unless it says not; Kubernetes has it the other way round.
    open_by_default: bool,
    objects: Vec<Object>,
    /// By the address of the schema that each object was made from.
    made: HashMap<*const Node, usize>,
    waiting: Vec<(usize, &'a Node)>,
}

pub fn primitive_name(name: &str) -> Str {
    match name {
        "number" | "Number" => "Double".into(),
        "array" => "List".into(),
        name => snake_to_pascal(name),
    }
}

pub fn allowed_values(values: &[Node]) -> Option<Arc<[Str]>> {
    let values: BTreeSet<Str> = values.iter().filter_map(Node::text).map(Str::from).collect();
    (!values.is_empty()).then(|| values.into_iter().collect())
}

impl<'a> Builder<'a> {
    pub fn new(document: &'a Node, open_by_default: bool) -> Self {
        Self { document, open_by_default, objects: Vec::new(), made: HashMap::new(), waiting: Vec::new() }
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
            let required: BTreeSet<&str> = schema["required"].items().iter().filter_map(Node::text).collect();
            let mut properties = Vec::new();
            for (name, property) in
                self.variants(schema).flat_map(|variant| variant["properties"].entries()).collect::<Vec<_>>()
            {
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
                    allowed: allowed_values(values.items()),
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

    /// Follows `$ref`. One that dangles, or leads elsewhere, gives null.
    pub fn resolved(&self, mut schema: &'a Node) -> &'a Node {
        for _ in 0..DEEPEST {
            let Some(pointer) = schema["$ref"].text() else { break };
            schema = pointer.split('/').fold(self.document, |node, step| if step == "#" { node } else { &node[step] });
        }
        schema
    }

    /// The schema, and its alternatives.
    fn variants(&self, schema: &'a Node) -> impl Iterator<Item = &'a Node> {
        let others = ["allOf", "oneOf", "anyOf"].into_iter().flat_map(|key| schema[key].items());
        [schema].into_iter().chain(others.map(|variant| self.resolved(variant)))
    }

    pub fn kind(&mut self, schema: &'a Node, depth: usize) -> Type {
        let schema = self.resolved(schema);
        let variants: Vec<&Node> = self.variants(schema).collect();
        let names =
            variants.iter().flat_map(|variant| crate::spec::usage::items(&variant["type"])).filter_map(Node::text);
        let names: BTreeSet<&str> = names.filter(|name| *name != "null").collect();
        let first = |key| variants.iter().find_map(|variant| variant.get(key));
        match Vec::from_iter(names)[..] {
            _ if depth > DEEPEST => ANYTHING,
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
                Type::Primitive(Vec::from_iter(several.iter().map(|name| primitive_name(name))).join(" or ").into())
            }
        }
    }
}
