//! The structure of a file: arguments and blocks, each with its line.

use super::Expression;
use crate::document::Str;
use crate::model::Location;

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub arguments: Vec<Argument>,
    pub blocks: Vec<Block>,
}

/// `name = expression`.
#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Str,
    pub expression: Expression,
    pub at: Location,
}

/// `kind "label" { body }`.
#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Str,
    pub labels: Vec<Str>,
    pub body: Body,
    pub at: Location,
}

impl Body {
    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    pub fn blocks_of<'a>(&'a self, kind: &str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}
