//! What is looked up in a template again and again, found once.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::document::{Node, Str, by_key};
use crate::formats::template::call;

/// Each attribute with the line that reads it.
type Reads = Vec<(Str, u32)>;

pub struct Outline<'a> {
    body: &'a Node,
    pub parameters: HashMap<&'a str, Definition<'a>>,
    pub resources: HashMap<&'a str, &'a Node>,
    /// A macro or a loop may add resources.
    pub may_grow: bool,
    reads: OnceCell<HashMap<&'a str, Reads>>,
}

/// Of a parameter.
pub struct Definition<'a> {
    pub kind: &'a str,
    pub no_echo: bool,
    pub default: &'a Node,
}

impl<'a> Outline<'a> {
    pub fn of(body: &'a Node) -> Self {
        let definition = |node: &'a Node| Definition {
            kind: node["Type"].text().unwrap_or_default(),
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
    let dotted = |name: &'a str| name.trim().split_once('.');
    let add = |(resource, name): (&'a str, &str)| found.entry(resource).or_default().push((name.into(), node.line));
    match call(node).map(|(name, argument)| {
        (name, argument.text().or(argument.items().first().and_then(Node::text)), argument.items())
    }) {
        Some(("GetAtt", Some(first), [_, attribute])) => {
            attribute.text().map(|name| (first, name)).into_iter().for_each(add)
        }
        Some(("GetAtt", Some(whole), _)) => dotted(whole).into_iter().for_each(add),
        Some(("Sub", Some(pattern), _)) => {
            pattern.split("${").skip(1).filter_map(|rest| dotted(rest.split_once('}')?.0)).for_each(add)
        }
        _ => {}
    }
    node.items().iter().chain(node.entries().iter().map(|(_, value)| value)).for_each(|child| find_reads(child, found));
}
