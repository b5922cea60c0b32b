//! The modules of all the roots, each once.

use std::collections::HashMap;
use std::sync::Arc;

use super::Root;
use crate::document::Str;
use crate::formats::terraform::files::Module;

/// A module, as the outermost root that calls it sees it.
pub struct Placed<'a> {
    pub module: &'a Module,
    pub root: &'a Root<'a>,
    /// Such as `module.a.module.b`. Empty for a module that nothing calls.
    pub call_path: &'a str,
    /// The position of each module that it calls and that is on disk, by the call's name.
    pub calls: HashMap<Str, usize>,
}

impl Placed<'_> {
    pub fn depth(&self) -> usize {
        self.call_path.matches('.').count().div_ceil(2)
    }
}

/// A folder can give several modules, as Terragrunt adds files for each unit.
pub fn of<'a>(roots: &'a [Root]) -> Vec<Placed<'a>> {
    let mut all: Vec<Placed> = Vec::new();
    let mut positions: HashMap<*const Module, usize> = HashMap::new();
    for root in roots {
        let mut by_call_path: HashMap<&str, usize> = HashMap::new();
        for (call_path, module) in root.code.modules() {
            let position = *positions.entry(Arc::as_ptr(module)).or_insert(all.len());
            let from_here = Placed { module, root, call_path, calls: HashMap::new() };
            match all.get_mut(position) {
                None => all.push(from_here),
                Some(known) if from_here.depth() > known.depth() => {
                    known.root = root;
                    known.call_path = call_path;
                }
                Some(_) => {}
            }
            by_call_path.insert(call_path, position);
            if let Some((caller, name)) = split_last_call(call_path) {
                all[by_call_path[caller]].calls.insert(name.into(), position);
            }
        }
    }
    all
}

/// `module.a.module.b` is `module.a` and `b`.
fn split_last_call(call_path: &str) -> Option<(&str, &str)> {
    let (before, name) = call_path.rsplit_once("module.")?;
    Some((before.trim_end_matches('.'), name))
}
