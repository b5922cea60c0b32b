//! The arguments and nested blocks that one block writes for its provider.

use crate::document::{Data, Node, Str};
use crate::formats::terraform::hcl::{self, Block};
use crate::model::{Body, Location};

/// Terraform's own, which no provider's schema has.
const OF_RESOURCES: &[&str] =
    &["connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner"];
const OF_PROVIDERS: &[&str] = &["alias", "for_each", "version"];
const JSON_COMMENT: &str = "//";

pub fn body(block: &Block) -> Body {
    let not_the_providers = if block.kind == "provider" { OF_PROVIDERS } else { OF_RESOURCES };
    let mut body = Body::default();
    let mut entries = Vec::new();
    for Entry { name, value, at } in entries_of(&block.body, &mut body) {
        if not_the_providers.contains(&name.as_str()) {
            continue;
        }
        // An override file replaces an argument, or all the blocks of one type.
        if at.file != block.at.file {
            body.other_files.insert(name.clone(), at.file.clone());
        }
        entries.push((name, value));
    }
    body.properties = Node::map(block.at.line, entries);
    body
}

struct Entry<'a> {
    name: Str,
    value: Node,
    at: &'a Location,
}

fn entries_of<'a>(written: &'a hcl::Body, body: &mut Body) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for argument in &written.arguments {
        let at = &argument.at;
        let mut values = vec![(argument.name.clone(), argument.expression.as_written(at.line))];
        if at.file.ends_with(".json") {
            values = with_json_blocks(values, body);
        }
        entries.extend(values.into_iter().map(|(name, value)| Entry { name, value, at }));
    }
    for block in &written.blocks {
        let mut name = &block.kind;
        let mut content = Some(block);
        if let ("dynamic", [label]) = (block.kind.as_str(), &block.labels[..]) {
            body.dynamic_blocks.insert(block.at.line);
            name = label;
            content = block.body.blocks_of("content").next();
        }
        let inner = content.map_or(Vec::new(), |content| entries_of(&content.body, body));
        let value = Node::map(block.at.line, inner.into_iter().map(|entry| (entry.name, entry.value)).collect());
        entries.push(Entry { name: name.clone(), value, at: &block.at });
    }
    entries
}

/// In JSON, blocks are written as objects. This makes an entry of each, as the native syntax gives.
fn with_json_blocks(entries: Vec<(Str, Node)>, body: &mut Body) -> Vec<(Str, Node)> {
    let is_object = |node: &Node| matches!(node.data, Data::Map(_));
    let mut all = Vec::new();
    for (name, Node { line, data }) in entries {
        let blocks = match data {
            _ if name == JSON_COMMENT => continue,
            Data::Map(dynamic) if name == "dynamic" => {
                body.dynamic_blocks.extend(dynamic.iter().map(|(_, block)| block["content"].line));
                dynamic.into_iter().map(|(label, mut block)| (label, block.take("content"))).collect()
            }
            Data::List(items) if !items.is_empty() && items.iter().all(is_object) => {
                items.into_iter().map(|item| (name.clone(), item)).collect()
            }
            Data::Map(inner) => {
                all.push((name, Node::map(line, with_json_blocks(inner, body))));
                continue;
            }
            other => {
                all.push((name, Node::new(line, other)));
                continue;
            }
        };
        all.extend(with_json_blocks(blocks, body));
    }
    all
}
