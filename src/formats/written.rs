//! Code as it is written, block by block, apart from any state.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::model::{Declaration, Problems, Str};

#[derive(Default)]
pub struct Written {
    /// Of every type, compared or not. Each has a body, and no identity or fields.
    pub blocks: Vec<Arc<Declaration>>,
    /// Those that have any code.
    pub sources: HashSet<Str>,
    pub problems: Problems,
}

impl Written {
    /// Gives each declaration the body of the block that it stands at. Returns the blocks that none stands at.
    pub fn lend_bodies(&self, declarations: &mut [Arc<Declaration>]) -> Vec<&Declaration> {
        let place = |one: &Declaration| (one.at.file.clone(), one.at.line, one.type_name.clone());
        let by_place: HashMap<_, usize> = self.blocks.iter().map(|block| place(block)).zip(0..).collect();
        let mut unused: Vec<Option<&Declaration>> = self.blocks.iter().map(|block| Some(&**block)).collect();
        for declaration in declarations {
            if let Some(&position) = by_place.get(&place(declaration)) {
                Arc::make_mut(declaration).body = self.blocks[position].body.clone();
                unused[position] = None;
            }
        }
        unused.into_iter().flatten().collect()
    }
}
