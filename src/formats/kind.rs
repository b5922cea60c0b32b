//! What the formats ask of a kind.

use super::{DeclaredAs, Format};
use crate::document::Node;
use crate::model::{Digester, ResourceKind};
use crate::reader::{Part, Reader};

pub trait Declarable {
    /// Each type that declares this kind, in any format. A format that is not among them cannot declare it.
    fn declared_as(&self) -> &'static [DeclaredAs];
}

/// Where the body of a declaration has its fields, and which of its keys are no fields.
#[derive(Clone, Copy)]
pub struct Schema {
    pub part: &'static Part,
    /// A key under which another part stands. It must be among those that are passed over.
    pub nested: Option<(&'static str, &'static Part)>,
    /// Dotted paths, without brackets, of outputs, the tool's own settings, and what controllers move.
    pub passed_over: &'static [&'static str],
}

impl Schema {
    pub const fn new(part: &'static Part, passed_over: &'static [&'static str]) -> Self {
        Self { part, nested: None, passed_over }
    }

    pub const fn with_nested(self, key: &'static str, part: &'static Part) -> Self {
        Self { nested: Some((key, part)), ..self }
    }

    pub(super) fn read<'a>(&self, format: Format, body: &Node, digester: &'a Digester) -> Reader<'a> {
        let mut reader = Reader::declared(format, self.passed_over, digester);
        reader.read(self.part, body);
        if let Some((key, part)) = self.nested {
            reader.read_under(key, part, body);
        }
        reader
    }
}

/// Every type of every kind.
pub(super) fn declared_types() -> impl Iterator<Item = (ResourceKind, &'static DeclaredAs)> {
    ResourceKind::ALL.iter().flat_map(|&kind| {
        kind.in_clouds().iter().flat_map(|in_cloud| in_cloud.declared_as()).map(move |declared| (kind, declared))
    })
}
