//! Holds a declaration against a specification.

use super::{ANYTHING, Family, Object, ResourceType, Type};
use crate::document::{Data, Node};
use crate::model::{HIDDEN, Str, nearest};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Violation {
    pub line: u32,
    pub message: String,
    /// The property's name, if what is wrong is that there is no such property.
    pub unknown: Option<Str>,
}

struct Checker<'a> {
    family: Family,
    resource: &'a ResourceType,
    found: Vec<Violation>,
}

pub fn violations(family: Family, resource: &ResourceType, body: &Node) -> Vec<Violation> {
    let mut checker = Checker { family, resource, found: Vec::new() };
    checker.value(&Type::Object(Str::default(), Some(resource.root)), None, body, "");
    checker.found
}

impl Checker<'_> {
    fn say(&mut self, line: u32, message: String) {
        self.found.push(Violation { line, message, unknown: None });
    }

    fn value(&mut self, kind: &Type, allowed: Option<&[Str]>, node: &Node, path: &str) {
        match (kind, &node.data) {
            (_, Data::Null | Data::Unknown(_)) | (Type::Object(_, None), _) => {}
            (kind, _) if *kind == ANYTHING => {}
            (Type::List(item), Data::List(items)) => items.iter().for_each(|one| self.value(item, allowed, one, path)),
            (Type::Map(item), Data::Map(entries)) => {
                entries.iter().for_each(|(key, one)| self.value(item, None, one, &format!("{path}.{key}")))
            }
            (Type::Object(_, Some(object)), Data::Map(_)) => self.object(&self.resource.objects[*object], node, path),
            (Type::Primitive(names), _) if names.split(" or ").any(|name| self.fits(name, node)) => {
                let refused = allowed.zip(node.text()).filter(|(allowed, text)| {
                    !allowed
                        .iter()
                        .any(|value| value == text || (node.flag().is_some() && value.eq_ignore_ascii_case(text)))
                });
                if let Some((allowed, text)) = refused {
                    let text = if super::is_secret(path) { HIDDEN } else { text };
                    let hint = match nearest(text, allowed.iter().map(Str::as_str)) {
                        Some(guess) if allowed.len() > 8 => format!("did you mean {guess}?"),
                        _ => format!("it takes {}", Vec::from_iter(allowed.iter().take(8).map(Str::as_str)).join(", ")),
                    };
                    self.say(node.line, format!("{path} cannot be {text:?}: {hint}"));
                }
            }
            // Never the value itself: it may be user data.
            _ => self.say(node.line, format!("{path} must be of type {kind}, and this is {}", self.described(node))),
        }
    }

    fn described(&self, node: &Node) -> &'static str {
        match &node.data {
            Data::Scalar { quoted: false, .. } if self.fits("Double", node) => "a number",
            Data::Scalar { quoted: false, .. } if self.fits("Boolean", node) => "a boolean",
            Data::Scalar { .. } => "text",
            _ => node.description(),
        }
    }

    /// Templates convert between text, numbers and booleans. Kubernetes goes by the quotes.
    fn fits(&self, name: &str, node: &Node) -> bool {
        let Data::Scalar { text, quoted } = &node.data else {
            return name == if matches!(node.data, Data::List(_)) { "List" } else { "Object" };
        };
        let (strict, number) =
            (self.family == Family::Crd, text.trim().parse::<f64>().ok().filter(|number| number.is_finite()));
        match name {
            "Integer" | "Long" | "Double" | "Boolean" if strict && *quoted => false,
            "Integer" | "Long" => number.is_some_and(|number| number.fract() == 0.0),
            "Double" => number.is_some(),
            "Boolean" => node.flag().is_some(),
            "List" | "Object" => false,
            _ => !strict || *quoted || (number.is_none() && node.flag().is_none()),
        }
    }

    fn object(&mut self, object: &Object, node: &Node, path: &str) {
        let inside = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        for (name, value) in node.entries() {
            match object.get(name) {
                Some(property) => self.value(&property.kind, property.allowed.as_deref(), value, &inside(name)),
                None if object.open => {}
                None => {
                    let guess = nearest(name, object.properties.iter().map(|property| property.name.as_str()));
                    let hint = guess.map_or(String::new(), |guess| format!("; did you mean `{guess}`?"));
                    self.found.push(Violation {
                        line: value.line,
                        message: format!("there is no property {}{hint}", inside(name)),
                        unknown: Some(name.clone()),
                    });
                }
            }
        }
        for property in object.properties.iter().filter(|property| property.required && node[&property.name].is_null())
        {
            self.say(node.line, format!("{} is required", inside(&property.name)));
        }
    }
}
