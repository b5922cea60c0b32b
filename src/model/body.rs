//! A declaration as it is written, to be held against a specification.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Location, Str};
use crate::document::Node;

#[derive(Debug, Default)]
pub struct Body {
    /// In code, a block that is written several times is an entry each time.
    pub properties: Node,
    /// The same, but where the branches of an undecided condition both give a value, with the second one.
    pub otherwise: Option<Node>,
    /// The attributes of it that its template reads, each with a line.
    pub attributes: Vec<(Str, u32)>,
    /// Where code refers to it.
    pub mentions: Vec<Mention>,
    /// The file of each top-level property that is not written in the declaration's own.
    pub other_files: HashMap<Str, Arc<str>>,
    /// The lines of the blocks that each stand for any number of blocks.
    pub dynamic_blocks: HashSet<u32>,
}

impl Body {
    /// The file that has the property at `path`, if that is not the declaration's own.
    pub fn file_of(&self, path: &str) -> Option<&Arc<str>> {
        self.other_files.get(path.split(['.', '[']).next()?)
    }
}

/// A line that names a resource, or a part of it, without setting it.
#[derive(Clone, Debug)]
pub struct Mention {
    /// From one instance of the resource.
    pub path: Vec<Access>,
    /// How many of the last steps are written on this line, which is more than `path` has where the line names the
    /// resource. The others lead to a local value, or the like.
    pub own_steps: usize,
    pub at: Location,
    pub by: MentionedBy,
}

impl Mention {
    /// Whether it is an expression that has the resource's own name in it.
    pub fn is_direct(&self) -> bool {
        self.by == MentionedBy::Expression && self.own_steps > self.path.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MentionedBy {
    Expression,
    IgnoreChanges,
}

/// One step into a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    Name(Str),
    /// One item, by its position or by a key that is worked out.
    Index,
    /// Every item, as in a loop.
    Each,
}
