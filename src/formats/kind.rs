//! What the formats ask of a kind.

use super::manager::Manager;
use super::{DeclaredAs, Format};
use crate::document::{Data, Node};
use crate::model::{Declaration, Digester, Identity, ResourceKind};
use crate::reader::{Part, Reader};

pub trait Declarable {
    /// Each type that declares this kind, in any format. A format that is not among them cannot declare it.
    fn declared_as(&self) -> &'static [DeclaredAs];

    /// The types that run a resource of this kind for themselves.
    fn managers(&self) -> &'static [Manager] {
        &[]
    }
}

/// Where the body of a declaration has its fields, and which of its keys are no fields.
#[derive(Clone, Copy)]
pub struct Schema {
    pub part: &'static Part,
    /// A key under which another part stands. It must be among those that are passed over.
    pub nested: Option<(&'static str, &'static Part)>,
    /// Dotted paths, without brackets, of outputs, the tool's own settings, and what controllers move.
    pub passed_over: &'static [&'static str],
    /// Reads what no path of a field table can. The keys that it reads must be among those that are passed over.
    read_more: fn(&Node, &mut Reader),
    /// For a type that only adds to a resource: the keys that can have that resource's id, the best one first.
    adds_to: &'static [&'static str],
}

impl Schema {
    pub const fn new(part: &'static Part, passed_over: &'static [&'static str]) -> Self {
        Self { part, nested: None, passed_over, read_more: |_, _| {}, adds_to: &[] }
    }

    pub const fn with_reader(self, read_more: fn(&Node, &mut Reader)) -> Self {
        Self { read_more, ..self }
    }

    /// Makes the type a contribution, such as a standalone rule or an attachment.
    pub const fn adding_to(self, keys: &'static [&'static str]) -> Self {
        Self { adds_to: keys, ..self }
    }

    pub fn is_contribution(&self) -> bool {
        !self.adds_to.is_empty()
    }

    /// Ties a contribution to the resource that its body names. It leaves any other declaration as it is.
    pub(super) fn bind_contribution(&self, body: &Node, declaration: &mut Declaration) {
        if self.is_contribution() {
            declaration.policy.contributes = true;
            declaration.policy.extra_tags_drift = false;
            declaration.identity = self.resource_added_to(body);
        }
    }

    fn resource_added_to(&self, body: &Node) -> Identity {
        if let Some(id) = self.adds_to.iter().find_map(|key| body[key].word()) {
            return Identity::Id(id.trim().into());
        }
        for key in self.adds_to {
            if let Data::Unknown(why) = &body[key].data {
                return Identity::None(format!("its {key} is not known: {why}"));
            }
        }
        Identity::None(format!("it has no {}", self.adds_to.join(" or ")))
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
        (self.read_more)(body, &mut reader);
        reader
    }
}

/// Every type of every kind.
pub(super) fn declared_types() -> impl Iterator<Item = (ResourceKind, &'static DeclaredAs)> {
    ResourceKind::ALL.iter().flat_map(|&kind| {
        kind.in_clouds().iter().flat_map(|in_cloud| in_cloud.declared_as()).map(move |declared| (kind, declared))
    })
}
