//! The names that will mean something else once a proposed template is deployed than they do in the stack today.

use std::collections::HashMap;

use super::{Evaluated, call, text, variables_in};
use crate::document::{Node, Str};

#[derive(Clone, Default, PartialEq)]
pub struct Upcoming {
    pub parameters: HashMap<Str, Evaluated>,
    /// By logical id.
    pub resources: HashMap<Str, Becomes>,
    pub has_other_mappings: bool,
    pub has_other_conditions: bool,
}

#[derive(Clone, PartialEq)]
pub enum Becomes {
    /// It is made, or replaced. The text stands for its id.
    New(Str),
    MaybeNew,
    /// A launch template that gains a version, with this number if that is certain.
    NextVersion(Option<u64>),
}

impl Upcoming {
    /// `None` if it means what it does today.
    pub fn reference(&self, name: &str) -> Option<Evaluated> {
        if let Some(value) = self.parameters.get(name) {
            return Some(value.clone());
        }
        match self.resources.get(name)? {
            Becomes::New(id) => Some(Ok(text(id.clone()))),
            Becomes::MaybeNew => Some(Err(format!("{name} may be replaced").into())),
            Becomes::NextVersion(_) => None,
        }
    }

    /// `None` if it means what it does today.
    pub fn attribute(&self, name: &str, attribute: &str) -> Option<Evaluated> {
        let is_an_id = ["Id", "Arn"].iter().any(|ending| attribute.ends_with(ending)) && attribute != "VpcId";
        Some(match self.resources.get(name)? {
            Becomes::New(_) if attribute.ends_with("VersionNumber") => Ok(text("1")),
            Becomes::New(id) if is_an_id => Ok(text(id.clone())),
            Becomes::New(_) => Err(format!("{name} is yet to be made").into()),
            Becomes::MaybeNew => Err(format!("{name} may be replaced").into()),
            Becomes::NextVersion(_) if attribute != "LatestVersionNumber" => return None,
            Becomes::NextVersion(Some(number)) => Ok(text(number.to_string())),
            Becomes::NextVersion(None) => Err(format!("{name} may gain a version").into()),
        })
    }

    /// `Name`, or `Resource.Attribute`.
    fn changes(&self, name: &str) -> bool {
        match name.split_once('.') {
            Some((resource, attribute)) => self.attribute(resource, attribute).is_some(),
            None => self.reference(name).is_some(),
        }
    }

    /// Whether an expression that is written as before may come to something else.
    pub fn reaches(&self, node: &Node) -> bool {
        if let Some((function, argument)) = call(node) {
            let first = argument.items().first().unwrap_or(argument).text().unwrap_or_default();
            let is_reached = match (function, argument.items()) {
                ("GetAtt", [_, attribute, ..]) => self.attribute(first, attribute.text().unwrap_or_default()).is_some(),
                ("Ref" | "GetAtt", _) => self.changes(first),
                ("Sub", _) => variables_in(first).any(|name| self.changes(name)),
                ("FindInMap", _) => self.has_other_mappings,
                ("If", _) => self.has_other_conditions,
                _ => false,
            };
            if is_reached {
                return true;
            }
        }
        node.items().iter().chain(node.entries().iter().map(|(_, value)| value)).any(|inner| self.reaches(inner))
    }
}
