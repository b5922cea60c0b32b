//! Checks a declaration against a specification.

use super::{ANYTHING, Family, Object, ResourceType, Shape, Type, secrecy};
use crate::document::{Data, Node};
use crate::model::{Str, nearest};

const MOST_VALUES_LISTED: usize = 8;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Violation {
    pub line: u32,
    pub message: String,
    /// Of what is written on that line. Empty for the resource itself.
    pub path: String,
    /// The property's name, if what is wrong is that there is no such property.
    pub unknown_property: Option<Str>,
}

impl Violation {
    pub fn new(path: &str, line: u32, message: String) -> Self {
        Self { line, message, path: path.into(), unknown_property: None }
    }
}

pub fn violations(family: Family, resource: &ResourceType, body: &Node) -> Vec<Violation> {
    let mut validator = Validator { family, resource, violations: Vec::new() };
    validator.check_value(&Type::unnamed_object(resource.root), None, body, "");
    validator.violations
}

struct Validator<'a> {
    family: Family,
    resource: &'a ResourceType,
    violations: Vec<Violation>,
}

impl Validator<'_> {
    fn check_value(&mut self, kind: &Type, allowed: Option<&[Str]>, node: &Node, path: &str) {
        if *kind == ANYTHING {
            return;
        }
        match (kind, &node.data) {
            (_, Data::Null | Data::Unknown(_)) | (Type::Object { index: None, .. }, _) => {}
            (Type::List(item_type) | Type::Set(item_type), Data::List(items)) => {
                for item in items {
                    self.check_value(item_type, allowed, item, path);
                }
            }
            // Each of a list's blocks is written on its own.
            (Type::List(item_type) | Type::Set(item_type), Data::Map(_))
                if self.family.describes_code() && item_type.shape() == Shape::Named =>
            {
                self.check_value(item_type, None, node, path);
            }
            (Type::Map(item_type), Data::Map(entries)) => {
                for (key, value) in entries {
                    self.check_value(item_type, None, value, &format!("{path}.{key}"));
                }
            }
            (Type::Object { index: Some(index), .. }, Data::Map(_)) => {
                self.check_object(&self.resource.objects[*index], node, path);
            }
            (Type::Primitive(names), _) if names.split(" or ").any(|name| self.fits(name, node)) => {
                if let Some(allowed) = allowed {
                    self.check_allowed(allowed, node, path);
                }
            }
            _ => {
                // The value itself is not quoted, since it may be user data.
                let message = format!("{path} must be of type {kind}, and this is {}", self.describe(node));
                self.violations.push(Violation::new(path, node.line, message));
            }
        }
    }

    fn check_allowed(&mut self, allowed: &[Str], node: &Node, path: &str) {
        let Some(text) = node.text() else { return };
        let is_flag = node.flag().is_some();
        if allowed.iter().any(|value| value == text || (is_flag && value.eq_ignore_ascii_case(text))) {
            return;
        }
        let text = secrecy::shown(path, text);
        let values = allowed.iter().map(Str::as_str);
        let hint = if allowed.len() > MOST_VALUES_LISTED
            && let Some(guess) = nearest(text, values.clone())
        {
            format!("did you mean {guess}?")
        } else {
            format!("it takes {}", Vec::from_iter(values.take(MOST_VALUES_LISTED)).join(", "))
        };
        self.violations.push(Violation::new(path, node.line, format!("{path} cannot be {text:?}: {hint}")));
    }

    fn check_object(&mut self, object: &Object, node: &Node, path: &str) {
        let path_of = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        for (name, value) in node.entries() {
            if let Some(property) = object.get(name) {
                self.check_value(&property.kind, property.allowed.as_deref(), value, &path_of(name));
            } else if !object.open {
                let mut message = format!("there is no property {}", path_of(name));
                if let Some(guess) = nearest(name, object.properties.iter().map(|property| property.name.as_str())) {
                    message += &format!("; did you mean `{guess}`?");
                }
                let violation = Violation::new(&path_of(name), value.line, message);
                self.violations.push(Violation { unknown_property: Some(name.clone()), ..violation });
            }
        }
        for property in &object.properties {
            if property.required && node[&property.name].is_null() {
                self.violations.push(Violation::new(
                    path,
                    node.line,
                    format!("{} is required", path_of(&property.name)),
                ));
            }
        }
    }

    /// Whether the value is of the primitive type with this name.
    fn fits(&self, name: &str, node: &Node) -> bool {
        let (text, quoted) = match &node.data {
            Data::Scalar { text, quoted } => (text, *quoted),
            Data::List(_) => return name == "List",
            Data::Map(_) | Data::Null | Data::Unknown(_) => return name == "Object",
        };
        let converts = self.family.converts_scalars();
        let is_only_text = quoted && !converts;
        let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        match name {
            "Integer" | "Long" => !is_only_text && number.is_some_and(|number| number.fract() == 0.0),
            "Double" | "Number" => !is_only_text && number.is_some(),
            "Boolean" => !is_only_text && node.flag().is_some(),
            "List" | "Object" => false,
            _ => converts || quoted || (number.is_none() && node.flag().is_none()),
        }
    }

    fn describe(&self, node: &Node) -> &'static str {
        match &node.data {
            Data::Scalar { quoted: false, .. } if self.fits("Double", node) => "a number",
            Data::Scalar { quoted: false, .. } if self.fits("Boolean", node) => "a boolean",
            Data::Scalar { .. } => "text",
            _ => node.description(),
        }
    }
}
