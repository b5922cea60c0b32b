//! Follows a value back through variables and local values, to the lines that a person would edit.

use std::sync::Arc;

use super::super::address::block_name;
use super::super::hcl::{Argument, Block, Expression, Step};
use super::scope::Site;
use crate::document::Str;
use crate::model::{self, Provenance, Supplier};

const MAX_FOLLOWED: usize = 32;
const MAX_SHOWN: usize = 3;

/// A `for_each` around an expression, and the name by which the expression gets its element.
pub struct Loop<'b> {
    pub name: Str,
    pub for_each: &'b Argument,
}

/// The addresses in memory of a module's place in the tree and of an expression, and whether its value is known.
pub type ProvenanceKey = (usize, usize, bool);

impl<'b> Loop<'b> {
    /// Of a resource or a module call.
    pub fn of(block: &'b Block) -> Option<Self> {
        Some(Self { name: "each".into(), for_each: block.body.argument("for_each")? })
    }
}

/// `expression` is the argument's, or a part of it. All instances of a block share the answer.
pub fn provenance(
    site: &Site,
    argument: &Argument,
    expression: &Expression,
    loops: &[Loop],
    is_constant: bool,
) -> Arc<Provenance> {
    let key = (std::ptr::from_ref(site.module.called).addr(), std::ptr::from_ref(expression).addr(), is_constant);
    let mut known = site.evaluation.provenances.borrow_mut();
    let trace = || {
        let mut found = Suppliers::default();
        follow(site, expression, loops, &mut found);
        let follows_a_resource = found.has_a_resource;
        let supplied_by = found.nearest();
        Arc::new(Provenance::Written(model::Argument {
            file: argument.at.file.clone(),
            is_constant,
            follows_a_resource,
            supplied_by,
        }))
    };
    known.entry(key).or_insert_with(trace).clone()
}

fn follow(site: &Site, expression: &Expression, loops: &[Loop], found: &mut Suppliers) {
    for reference in expression.references() {
        if let Some(position) = loops.iter().rposition(|around| around.name == reference.root) {
            // Editing a key would make another resource.
            if !matches!(reference.steps.first(), Some(Step::Name(name)) if name == "key") {
                through(site, "for_each".into(), loops[position].for_each, &loops[..position], found);
            }
            continue;
        }
        match (reference.root.as_str(), reference.steps.first()) {
            ("var", Some(Step::Name(name))) => variable(site, name, found),
            ("local", Some(Step::Name(name))) => {
                if let Some(local) = site.module.called.module.local(name) {
                    through(site, block_name("local", name), local, &[], found);
                }
            }
            ("count" | "each" | "path" | "terraform", _) => {}
            _ => found.has_a_resource = true,
        }
    }
}

fn variable(site: &Site, name: &str, found: &mut Suppliers) {
    let full_name = block_name("var", name);
    let Some((caller, call)) = site.at_call() else {
        if let Some(setting) = site.evaluation.given.workspace.variables.get(name) {
            found.add(Supplier::new(full_name, &setting.at), Sort::Given);
        }
        return;
    };
    if let Some(argument) = call.body.argument(name) {
        let name = format!("{name} of module.{}", call.labels[0]);
        through(&caller, name.into(), argument, Loop::of(call).as_slice(), found);
    } else if let Some(default) = site.block(&full_name).and_then(|block| block.body.argument("default")) {
        found.add(Supplier::new(format!("the default of {full_name}"), &default.at), Sort::Default);
    }
}

fn through(site: &Site, name: Str, argument: &Argument, loops: &[Loop], found: &mut Suppliers) {
    let sort = if site.module.call.is_none() { Sort::Given } else { Sort::PassedOn };
    if found.add(Supplier::new(name, &argument.at), sort) {
        follow(site, &argument.expression, loops, found);
    }
}

/// From the one that a person would rather edit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    /// In the root module or its variables' files.
    Given,
    /// In a module that it calls.
    PassedOn,
    Default,
}

#[derive(Default)]
struct Suppliers {
    all: Vec<(Supplier, Sort)>,
    has_a_resource: bool,
}

impl Suppliers {
    /// Whether it was new, and there was room.
    fn add(&mut self, supplier: Supplier, sort: Sort) -> bool {
        let is_added = self.all.len() < MAX_FOLLOWED && self.all.iter().all(|(other, _)| *other != supplier);
        if is_added {
            self.all.push((supplier, sort));
        }
        is_added
    }

    /// The first few of the best sort that there is.
    fn nearest(self) -> Vec<Supplier> {
        let best = self.all.iter().map(|(_, sort)| *sort).min();
        let of_best = self.all.into_iter().filter(|(_, sort)| Some(*sort) == best);
        of_best.map(|(supplier, _)| supplier).take(MAX_SHOWN).collect()
    }
}
