//! Finds the lines that refer to each resource, also through loops, local values and modules' outputs.

use std::collections::HashMap;

use compact_str::format_compact;

use super::modules::Placed;
use super::{BlockName, blocks_for_providers};
use crate::document::Str;
use crate::formats::terraform::hcl::{self, Argument, Block, Traversal};
use crate::model::{Access, Location, Mention, MentionedBy};

/// How many local values and outputs one reference is followed through, on all its branches.
const MOST_ALIASES: usize = 64;

/// A block, by its module's position and its address there.
pub type Target = (usize, Str);

pub fn find(modules: &[Placed]) -> HashMap<Target, Vec<Mention>> {
    let names: Vec<Names> = modules.iter().map(Names::of).collect();
    let mut found = HashMap::new();
    for (position, placed) in modules.iter().enumerate() {
        for block in &placed.module.blocks {
            let own = BlockName::of(block).map(|name| (position, name.address));
            let mut finder = Finder { modules, names: &names, position, own, iterators: Vec::new(), found: &mut found };
            finder.visit_top_level(block);
        }
    }
    found
}

/// What the names in one module stand for.
struct Names {
    /// Whether each resource has `for_each`, so that the first step into it is a key.
    is_keyed: HashMap<Str, bool>,
    locals: HashMap<Str, Vec<Traversal>>,
    outputs: HashMap<Str, Vec<Traversal>>,
}

impl Names {
    fn of(placed: &Placed) -> Self {
        let mut names = Self { is_keyed: HashMap::new(), locals: HashMap::new(), outputs: HashMap::new() };
        for (name, block) in blocks_for_providers(placed.module) {
            names.is_keyed.insert(name.address, block.body.argument("for_each").is_some());
        }
        for block in &placed.module.blocks {
            match (block.kind.as_str(), &block.labels[..]) {
                ("locals", _) => {
                    let locals = block.body.arguments.iter();
                    names.locals.extend(locals.map(|local| (local.name.clone(), local.expression.trace().origins)));
                }
                ("output", [name]) => {
                    names.outputs.insert(name.clone(), origins_of(block, "value"));
                }
                ("module", [name]) => {
                    names.is_keyed.insert(format_compact!("module.{name}"), block.body.argument("for_each").is_some());
                }
                _ => {}
            }
        }
        names
    }

    /// The steps into one instance of a resource or a module.
    fn within_instance<'a>(&self, address: &str, steps: &'a [Access]) -> Option<&'a [Access]> {
        let is_keyed = *self.is_keyed.get(address)?;
        Some(match steps {
            [Access::Index | Access::Each, rest @ ..] => rest,
            [_, rest @ ..] if is_keyed => rest,
            _ => steps,
        })
    }
}

fn origins_of(block: &Block, argument: &str) -> Vec<Traversal> {
    block.body.argument(argument).map_or(Vec::new(), |argument| argument.expression.trace().origins)
}

/// Goes through one top-level block.
struct Finder<'a> {
    modules: &'a [Placed<'a>],
    names: &'a [Names],
    position: usize,
    /// What `self` and `ignore_changes` speak of.
    own: Option<Target>,
    /// `each`, and those of the dynamic blocks on the way here, with what their `value` stands for.
    iterators: Vec<(Str, Vec<Traversal>)>,
    found: &'a mut HashMap<Target, Vec<Mention>>,
}

impl Finder<'_> {
    fn visit_top_level(&mut self, block: &Block) {
        self.add_iterator("each".into(), block);
        self.visit(&block.body);
    }

    fn add_iterator(&mut self, name: Str, block: &Block) {
        let items = origins_of(block, "for_each").iter().map(Traversal::each_item).collect();
        self.iterators.push((name, items));
    }

    fn visit(&mut self, body: &hcl::Body) {
        for argument in &body.arguments {
            for traversal in argument.expression.trace().traversals {
                self.follow(traversal, argument);
            }
        }
        for block in &body.blocks {
            let outer = self.iterators.len();
            if let ("dynamic", [label]) = (block.kind.as_str(), &block.labels[..]) {
                let named = block.body.argument("iterator").and_then(|iterator| iterator.expression.as_reference());
                self.add_iterator(named.map_or(label.clone(), |named| named.root), block);
            }
            if let ("lifecycle", Some(ignored)) = (block.kind.as_str(), block.body.argument("ignore_changes")) {
                self.add_ignored(ignored);
            }
            self.visit(&block.body);
            self.iterators.truncate(outer);
        }
    }

    fn add_ignored(&mut self, ignore_changes: &Argument) {
        let Some(own) = &self.own else { return };
        for item in ignore_changes.expression.items().unwrap_or_default() {
            let Some(reference) = item.as_reference() else { continue };
            let mut path = vec![Access::Name(reference.root)];
            path.extend(reference.steps.iter().map(Access::from));
            // One in quotes is a string, which has no line of its own.
            let line = item.trace().traversals.first().map_or(ignore_changes.at.line, |traversal| traversal.line);
            let at = Location { file: ignore_changes.at.file.clone(), line };
            let mention = Mention { own_steps: path.len(), path, at, by: MentionedBy::IgnoreChanges };
            self.found.entry(own.clone()).or_default().push(mention);
        }
    }

    fn follow(&mut self, written: Traversal, argument: &Argument) {
        let at = Location { file: argument.at.file.clone(), line: written.line };
        let mut own_steps = written.own_steps;
        let mut pending = vec![(self.position, written)];
        for _ in 0..MOST_ALIASES {
            let Some((position, traversal)) = pending.pop() else { return };
            if let Some(alias) = self.alias(position, &traversal) {
                own_steps = own_steps.min(alias.rest.len());
                let origins = alias.origins.iter().map(|origin| origin.continued(alias.rest, at.line));
                pending.extend(origins.map(|origin| (alias.position, origin)));
            } else if let Some((target, path)) = self.target(position, &traversal) {
                let mention = Mention { path: path.to_vec(), own_steps, at: at.clone(), by: MentionedBy::Expression };
                self.found.entry(target).or_default().push(mention);
            }
        }
    }

    /// What the traversal's first steps stand for, if they name an iterator's value, a local value or an output.
    fn alias<'t>(&'t self, position: usize, traversal: &'t Traversal) -> Option<Alias<'t>> {
        let [Access::Name(name), rest @ ..] = &traversal.path[..] else { return None };
        let names = &self.names[position];
        match traversal.root.as_str() {
            "local" => Some(Alias { position, origins: names.locals.get(name)?, rest }),
            "module" => {
                let called = *self.modules[position].calls.get(name)?;
                let [Access::Name(output), rest @ ..] = names.within_instance(&format!("module.{name}"), rest)? else {
                    return None;
                };
                Some(Alias { position: called, origins: self.names[called].outputs.get(output)?, rest })
            }
            root if name == "value" && position == self.position => {
                let (_, origins) = self.iterators.iter().rfind(|(iterator, _)| iterator == root)?;
                Some(Alias { position, origins, rest })
            }
            _ => None,
        }
    }

    /// The resource that the traversal leads into, and the steps into it.
    fn target<'t>(&self, position: usize, traversal: &'t Traversal) -> Option<(Target, &'t [Access])> {
        let root = &traversal.root;
        let (address, steps) = match (root.as_str(), &traversal.path[..]) {
            ("self", steps) => return Some((self.own.clone()?, steps)),
            ("data" | "ephemeral", [Access::Name(type_name), Access::Name(name), steps @ ..]) => {
                (format_compact!("{root}.{type_name}.{name}"), steps)
            }
            (_, [Access::Name(name), steps @ ..]) => (format_compact!("{root}.{name}"), steps),
            _ => return None,
        };
        let steps = self.names[position].within_instance(&address, steps)?;
        Some(((position, address), steps))
    }
}

struct Alias<'a> {
    /// Of the module that the origins are written in.
    position: usize,
    origins: &'a [Traversal],
    /// The steps into its value.
    rest: &'a [Access],
}
