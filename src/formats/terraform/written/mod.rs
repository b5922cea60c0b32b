//! Each block of code as it is written, of any type, to be held against a provider's schema. It takes no state and no
//! variables, so a block counts whether or not anything is made from it.

mod arguments;
mod mentions;
mod modules;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use compact_str::format_compact;

use super::Type;
use super::code::Code;
use super::files::Module;
use super::hcl::{self, Block};
use crate::document::Str;
use crate::formats::{Context, Written};
use crate::model::{Body, Declaration, Format, Mention, NotCompared, ResourceKind, some_of};
use modules::Placed;

const NOT_ON_DISK: &str = "its code is not on disk, so it is not held against the specification; \
    to fetch it, run: terraform init -backend=false";

/// A folder of code. Any will do, since a repository of modules has no real root.
pub struct Root<'a> {
    pub code: &'a Code,
    pub name: Arc<str>,
    pub owner: Str,
    pub context: Context,
}

/// A block, and all that refers to it.
struct Used<'a> {
    name: BlockName,
    block: &'a Block,
    placed: &'a Placed<'a>,
    mentions: Vec<Mention>,
}

pub fn read(roots: &[Root]) -> Written {
    let modules = modules::of(roots);
    let mut mentions = mentions::find(&modules);
    let mut innermost_first = Vec::from_iter(modules.iter().enumerate());
    innermost_first.sort_by_key(|(_, placed)| Reverse(placed.depth()));

    let mut by_place = BTreeMap::new();
    for (position, placed) in innermost_first {
        for (name, block) in blocks_for_providers(placed.module) {
            let more = mentions.remove(&(position, name.address.clone())).unwrap_or_default();
            let place = (&block.at.file, block.at.line, name.address.clone());
            by_place.entry(place).or_insert(Used { name, block, placed, mentions: Vec::new() }).mentions.extend(more);
        }
    }
    let mut written = Written { blocks: by_place.into_values().map(declare).collect(), ..Written::default() };
    written.problems.not_compared = absent_modules(&modules);
    written
}

struct BlockName {
    /// As a specification has it, such as `data.aws_ami`.
    type_name: Str,
    /// Within its module.
    address: Str,
}

impl BlockName {
    /// `None` for a block that no provider reads, but for the one that is built into Terraform.
    fn of(block: &Block) -> Option<Self> {
        let (type_name, name) = match (block.kind.as_str(), &block.labels[..]) {
            (_, [type_name, _]) if type_name.starts_with("terraform_") => return None,
            ("resource", [type_name, name]) => (type_name.clone(), Some(name.clone())),
            (kind @ ("data" | "ephemeral"), [type_name, name]) => {
                (format_compact!("{kind}.{type_name}"), Some(name.clone()))
            }
            ("provider", [name]) => {
                let alias = block.body.argument("alias").and_then(|alias| hcl::constant(&alias.expression).text());
                (format_compact!("provider.{name}"), alias)
            }
            _ => return None,
        };
        let address = name.map_or(type_name.clone(), |name| format_compact!("{type_name}.{name}"));
        Some(Self { type_name, address })
    }
}

fn blocks_for_providers(module: &Module) -> impl Iterator<Item = (BlockName, &Block)> {
    let in_checks = module.blocks.iter().filter(|block| block.kind == "check").flat_map(|check| &check.body.blocks);
    module.blocks.iter().chain(in_checks).filter_map(|block| Some((BlockName::of(block)?, block)))
}

fn declare(Used { name, block, placed, mentions }: Used) -> Arc<Declaration> {
    let root = placed.root;
    let kind = Type::named(&name.type_name).map_or(ResourceKind::Other, |(kind, _)| kind);
    let address = match placed.call_path {
        "" => name.address,
        call_path => format_compact!("{call_path}.{}", name.address),
    };
    let mut declaration = root.context.declaration(Format::Terraform, kind, name.type_name, address, block.at.line);
    declaration.at.file = block.at.file.clone();
    declaration.at.root = Some(root.name.clone());
    declaration.owner.name = root.owner.clone();
    declaration.body = Some(Arc::new(Body { mentions, ..arguments::body(block) }));
    Arc::new(declaration)
}

/// The calls that no root has fetched, on one line for each root.
fn absent_modules(modules: &[Placed]) -> Vec<NotCompared> {
    let mut fetched = HashSet::new();
    let mut absent: BTreeMap<&str, (&Root, BTreeSet<String>)> = BTreeMap::new();
    for placed in modules {
        for block in &placed.module.blocks {
            let ("module", [name]) = (block.kind.as_str(), &block.labels[..]) else { continue };
            let call = format!("module.{name} ({})", block.at);
            if placed.calls.contains_key(name) {
                fetched.insert(call);
            } else {
                let (_, calls) = absent.entry(&placed.root.name).or_insert((placed.root, BTreeSet::new()));
                calls.insert(call);
            }
        }
    }
    let mut lines = Vec::new();
    for (root, mut calls) in absent.into_values() {
        calls.retain(|call| !fetched.contains(call));
        if !calls.is_empty() {
            let line = root.context.not_rendered(some_of(&calls, 3), NOT_ON_DISK.into());
            lines.push(NotCompared { count: calls.len(), ..line });
        }
    }
    lines
}
