//! A module's blocks, by the names that refer to them: `var.a`, `module.b`, `aws_instance.web`, and `output.c`.

use std::collections::HashMap;

use super::super::address::block_name;
use super::super::hcl::{Argument, Block};
use super::Module;
use crate::document::Str;

#[derive(Debug)]
pub struct Names {
    /// Each block's name and position, in the order of the names.
    blocks: Vec<(Str, usize)>,
    locals: HashMap<Str, Argument>,
}

impl Names {
    fn of(module: &Module) -> Self {
        let mut blocks = Vec::with_capacity(module.blocks.len());
        let mut locals = HashMap::new();
        for (position, block) in module.blocks.iter().enumerate() {
            let name = match (block.kind.as_str(), &block.labels[..]) {
                ("resource", [type_name, name]) => block_name(type_name, name),
                ("data", [type_name, name]) => block_name("data", &block_name(type_name, name)),
                ("variable", [name]) => block_name("var", name),
                ("module" | "output", [name]) => block_name(&block.kind, name),
                ("locals", _) => {
                    locals.extend(block.body.arguments.iter().map(|local| (local.name.clone(), local.clone())));
                    continue;
                }
                _ => continue,
            };
            blocks.push((name, position));
        }
        blocks.sort_unstable();
        blocks.dedup_by(|later, first| later.0 == first.0);
        Self { blocks, locals }
    }
}

impl Module {
    fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(self))
    }

    pub fn get(&self, name: &str) -> Option<&Block> {
        let named = &self.names().blocks;
        let (_, position) = named[named.binary_search_by_key(&name, |(name, _)| name.as_str()).ok()?];
        Some(&self.blocks[position])
    }

    pub fn local(&self, name: &str) -> Option<&Argument> {
        self.names().locals.get(name)
    }

    /// The named blocks of one kind, such as `resource`.
    pub fn named(&self, kind: &str) -> impl Iterator<Item = (&Str, &Block)> {
        let all = self.names().blocks.iter().map(|(name, position)| (name, &self.blocks[*position]));
        all.filter(move |(_, block)| block.kind == kind)
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}
