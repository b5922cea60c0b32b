//! A resource's block into the tree that its state would have, with where each value comes from.

use compact_str::format_compact;

use super::super::hcl::{Argument, Block, Body, Expression, Scope, Value, evaluate};
use super::expansion::why_unknown;
use super::scope::{Site, object};
use super::suppliers::{Loop, provenance};
use super::{Source, Written};
use crate::document::{Data, Node, Str, Unknown};

/// These steer Terraform, and say nothing of the resource.
const META_ARGUMENTS: [&str; 9] =
    ["count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection", "timeouts", "_"];

pub fn written(site: &Site, block: &Block) -> Written {
    let mut walk = Walk { loops: Vec::from_iter(Loop::of(block)), sources: Vec::new() };
    let arguments = walk.body(site, &block.body, block.at.line, "");
    let some_tags = match (&arguments["tags"].data, block.body.argument("tags")) {
        (Data::Unknown(_), Some(tags)) => known_entries(site, tags),
        _ => Vec::new(),
    };
    Written { arguments, sources: walk.sources, some_tags }
}

/// Of `merge(unknown, { Name = "web" })`, the entries that nothing unknown can overrule.
pub fn known_entries(site: &Site, map: &Argument) -> Vec<(Str, Node)> {
    let mut known = Vec::new();
    for part in map.expression.arguments_of("merge").unwrap_or_default() {
        match evaluate(part, site) {
            value @ Value::Map(_) if site.budget().pay_for(&value) => {
                let entries = value.entries().into_iter().flatten();
                known.extend(entries.map(|(key, value)| (key.clone(), value.to_node(line_of(map, key)))));
            }
            Value::Null => {}
            _ => known.clear(),
        }
    }
    known
}

fn line_of(map: &Argument, key: &str) -> u32 {
    map.expression.entry(key).map_or(map.at.line, |(line, _)| line)
}

/// An argument's value, with each key of a map on its own line. Adds where they come from to `sources`.
pub fn argument(site: &Site, argument: &Argument, path: &str, loops: &[Loop], sources: &mut Vec<Source>) -> Node {
    let mut value = site.value_of(argument);
    if !site.budget().pay_for(&value) {
        value = Value::unknown("it is too large");
    }
    let mut add = |key: Option<&Str>, line, expression: &Expression, value: &Value| {
        let provenance = provenance(site, argument, expression, loops, value.is_known());
        sources.push(Source { path: path.into(), key: key.cloned(), is_block: false, line, provenance });
    };
    add(None, argument.at.line, &argument.expression, &value);
    let Value::Map(entries) = &value else { return value.to_node(argument.at.line) };
    let mut nodes = Vec::with_capacity(entries.len());
    for (key, value) in entries.iter() {
        let (line, expression) = argument.expression.entry(key).unwrap_or((argument.at.line, &argument.expression));
        add(Some(key), line, expression, value);
        nodes.push((key.clone(), value.to_node(line)));
    }
    Node::map(argument.at.line, nodes)
}

struct Walk<'b> {
    loops: Vec<Loop<'b>>,
    sources: Vec<Source>,
}

impl<'b> Walk<'b> {
    /// `above` is the path of the block, and is empty for the resource.
    fn body(&mut self, site: &Site, body: &'b Body, line: u32, above: &str) -> Node {
        let is_meta = |name: &str| above.is_empty() && META_ARGUMENTS.contains(&name);
        let path_of = |name: &str| if above.is_empty() { name.into() } else { format_compact!("{above}.{name}") };
        let mut entries: Vec<(Str, Node)> = Vec::new();
        for written in body.arguments.iter().filter(|written| !is_meta(&written.name)) {
            let node = argument(site, written, &path_of(&written.name), &self.loops, &mut self.sources);
            entries.push((written.name.clone(), node));
        }
        for block in &body.blocks {
            let name = if block.kind == "dynamic" { block.labels.first().unwrap_or(&block.kind) } else { &block.kind };
            if is_meta(name) || !site.budget().spend(1) {
                continue;
            }
            let path = path_of(name);
            self.sources.push(Source::of_block(path.clone(), &block.at));
            let items = if block.kind == "dynamic" {
                self.dynamic(site, block, name, &path).unwrap_or_else(|why| vec![Node::unknown(block.at.line, why)])
            } else {
                vec![self.body(site, &block.body, block.at.line, &path)]
            };
            add_items(&mut entries, name, items);
        }
        Node::map(line, entries)
    }

    fn dynamic(&mut self, site: &Site, block: &'b Block, name: &Str, path: &str) -> Result<Vec<Node>, Unknown> {
        let (Some(for_each), Some(content)) = (block.body.argument("for_each"), block.body.blocks_of("content").next())
        else {
            return Err("a dynamic block needs for_each and content".into());
        };
        let iterator = block.body.argument("iterator").and_then(|iterator| iterator.expression.as_reference());
        let iterator = iterator.map_or(name.clone(), |reference| reference.root);
        let elements = elements(&site.value_of(for_each))?;

        self.loops.push(Loop { name: iterator.clone(), for_each });
        let mut items = Vec::with_capacity(elements.len());
        for (key, value) in elements {
            if !site.budget().spend(1) {
                break;
            }
            let mut inner = site.clone();
            inner.iterators.push((iterator.clone(), object([("key", key), ("value", value)])));
            items.push(self.body(&inner, &content.body, content.at.line, path));
        }
        self.loops.pop();
        Ok(items)
    }
}

/// The key and the value of each block that `for_each` makes.
fn elements(for_each: &Value) -> Result<Vec<(Value, Value)>, Unknown> {
    match for_each {
        Value::List(items) => {
            Ok(items.iter().enumerate().map(|(index, item)| (Value::Number(index as f64), item.clone())).collect())
        }
        Value::Set(members) if for_each.is_known() => {
            Ok(members.iter().map(|member| (member.clone(), member.clone())).collect())
        }
        Value::Map(entries) => {
            Ok(entries.iter().map(|(key, value)| (Value::String(key.clone()), value.clone())).collect())
        }
        other => Err(why_unknown(other, "the for_each of a dynamic block is not known")),
    }
}

/// A `dynamic` block that makes none leaves its name out.
fn add_items(entries: &mut Vec<(Str, Node)>, name: &Str, mut items: Vec<Node>) {
    let Some(first) = items.first() else { return };
    match entries.iter_mut().find(|(other, _)| other == name) {
        Some((_, Node { data: Data::List(earlier), .. })) => earlier.append(&mut items),
        Some(_) => {}
        None => entries.push((name.clone(), Node::list(first.line, items))),
    }
}
