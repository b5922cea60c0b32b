//! What is looked up in a template again and again, found once.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::document::{Node, Str, by_key};
use crate::formats::template::{call, variables_in};

/// Each attribute with the line that reads it.
type Reads = Vec<(Str, u32)>;

pub struct TemplateIndex<'a> {
    body: &'a Node,
    pub parameters: HashMap<&'a str, ParameterDefinition<'a>>,
    pub resources: HashMap<&'a str, &'a Node>,
    /// A macro or a loop may add resources.
    pub may_grow: bool,
    reads: OnceCell<HashMap<&'a str, Reads>>,
}

pub struct ParameterDefinition<'a> {
    pub type_name: &'a str,
    pub no_echo: bool,
    pub default: &'a Node,
}

impl<'a> TemplateIndex<'a> {
    pub fn of(body: &'a Node) -> Self {
        let definition = |node: &'a Node| ParameterDefinition {
            type_name: node["Type"].text().unwrap_or_default(),
            no_echo: node["NoEcho"].flag() == Some(true),
            default: &node["Default"],
        };
        let resources = by_key(&body["Resources"]);
        Self {
            body,
            parameters: by_key(&body["Parameters"]).into_iter().map(|(name, node)| (name, definition(node))).collect(),
            may_grow: body.get("Transform").is_some() || resources.keys().any(|key| key.starts_with("Fn::")),
            resources,
            reads: OnceCell::new(),
        }
    }

    /// The attributes of `resource` that `Fn::GetAtt` or `Fn::Sub` read anywhere in the template.
    pub fn attributes_read(&self, resource: &str) -> &[(Str, u32)] {
        let reads = self.reads.get_or_init(|| {
            let mut found = HashMap::new();
            find_reads(self.body, &mut found);
            found
        });
        reads.get(resource).map_or(&[], Vec::as_slice)
    }
}

fn find_reads<'a>(node: &'a Node, found: &mut HashMap<&'a str, Reads>) {
    if let Some((function, argument)) = call(node) {
        for (resource, attribute) in read_by(function, argument) {
            found.entry(resource).or_default().push((attribute.into(), node.line));
        }
    }
    for item in node.items() {
        find_reads(item, found);
    }
    for (_, value) in node.entries() {
        find_reads(value, found);
    }
}

/// Each resource and attribute that one call names.
fn read_by<'a>(function: &str, argument: &'a Node) -> Vec<(&'a str, &'a str)> {
    let Some(first) = argument.items().first().unwrap_or(argument).text() else { return Vec::new() };
    match (function, argument.items()) {
        ("GetAtt", [_, attribute]) => Vec::from_iter(attribute.text().map(|attribute| (first, attribute))),
        ("GetAtt", _) => Vec::from_iter(first.trim().split_once('.')),
        ("Sub", _) => variables_in(first).filter_map(|name| name.split_once('.')).collect(),
        _ => Vec::new(),
    }
}
