//! Merges the blocks of override files into a module's others, as Terraform does.

use std::collections::{HashMap, HashSet};

use super::super::hcl::{Argument, Block, Body, constant};
use super::module::problem;
use crate::document::Str;
use crate::model::Problem;

/// Each takes time in proportion to the block that it changes.
const MOST_OVERRIDES: usize = 1000;

/// What an override must have in common with the block that it changes.
#[derive(PartialEq, Eq, Hash)]
struct Header {
    kind: Str,
    labels: Vec<Str>,
    alias: Option<Str>,
}

impl Header {
    fn of(block: &Block) -> Self {
        let alias = if block.kind == "provider" { block.body.argument("alias") } else { None };
        let alias = alias.and_then(|alias| constant(&alias.expression).text());
        Self { kind: block.kind.clone(), labels: block.labels.clone(), alias }
    }
}

/// Returns an error for each override that has nothing to change.
pub fn apply(overriding: Vec<Block>, blocks: &mut Vec<Block>) -> Vec<Problem> {
    let mut problems = Vec::new();
    if overriding.is_empty() {
        return problems;
    }
    if let Some(one_too_many) = overriding.get(MOST_OVERRIDES) {
        return vec![problem(&one_too_many.at, format!("the module has more than {MOST_OVERRIDES} overriding blocks"))];
    }
    gather("locals", blocks);
    gather("terraform", blocks);
    let mut positions: HashMap<Header, usize> = blocks.iter().map(Header::of).zip(0..).collect();
    for block in overriding {
        let header = Header::of(&block);
        let needs_no_base = block.kind == "terraform" || (block.kind == "provider" && header.alias.is_none());
        match positions.get(&header) {
            Some(position) => merge(&block.kind, block.body, &mut blocks[*position].body),
            None if needs_no_base => {
                positions.insert(header, blocks.len());
                blocks.push(block);
            }
            None => problems.push(problem(&block.at, "no other file has the block that this one overrides".into())),
        }
    }
    problems
}

/// Makes one block of all those of a kind, since an override speaks of them all.
fn gather(kind: &str, blocks: &mut Vec<Block>) {
    let mut of_kind = Vec::from_iter(blocks.extract_if(.., |block| block.kind == kind)).into_iter();
    let Some(mut gathered) = of_kind.next() else { return };
    for other in of_kind {
        gathered.body.arguments.extend(other.body.arguments);
        gathered.body.blocks.extend(other.body.blocks);
    }
    blocks.push(gathered);
}

/// An argument replaces its namesake, and nested blocks replace all those of their type.
fn merge(kind: &str, mut overriding: Body, base: &mut Body) {
    for nested in overriding.blocks.extract_if(.., |nested| is_merged_by_argument(kind, nested)) {
        let arguments = nested.body.arguments.iter().filter(|argument| has_effect(argument, None));
        match base.blocks.iter_mut().find(|other| other.kind == nested.kind) {
            Some(other) => {
                let earlier = other.body.argument("ignore_changes");
                let arguments = arguments.filter(|argument| has_effect(argument, earlier)).cloned().collect();
                merge(&nested.kind, Body { arguments, blocks: Vec::new() }, &mut other.body);
            }
            None => {
                let body = Body { arguments: arguments.cloned().collect(), blocks: Vec::new() };
                base.blocks.push(Block { body, ..nested });
            }
        }
    }
    // In JSON, a provider's nested block is an argument, so the two replace each other.
    let argument_names = overriding.arguments.iter().map(|argument| argument.name.as_str());
    let replaced: HashSet<&str> = argument_names.chain(overriding.blocks.iter().map(type_of)).collect();
    base.arguments.retain(|argument| !replaced.contains(argument.name.as_str()));
    base.blocks.retain(|block| !replaced.contains(type_of(block)));
    base.arguments.extend(overriding.arguments);
    base.blocks.extend(overriding.blocks);
}

fn is_merged_by_argument(parent: &str, nested: &Block) -> bool {
    matches!((parent, nested.kind.as_str()), ("resource" | "data", "lifecycle") | ("terraform", "required_providers"))
}

/// An override cannot clear `ignore_changes`, undo its `all`, or set `replace_triggered_by`.
fn has_effect(argument: &Argument, earlier_ignore_changes: Option<&Argument>) -> bool {
    match argument.name.as_str() {
        "replace_triggered_by" => false,
        "ignore_changes" => {
            let is_empty = argument.expression.items().is_some_and(<[_]>::is_empty);
            let was_all = earlier_ignore_changes.is_some_and(|earlier| earlier.expression.items().is_none());
            !is_empty && !was_all
        }
        _ => true,
    }
}

fn type_of(block: &Block) -> &str {
    match (block.kind.as_str(), block.labels.first()) {
        ("dynamic", Some(label)) => label,
        // A module has one or the other.
        ("cloud", _) => "backend",
        (kind, _) => kind,
    }
}
