//! What an answer can say.

use super::stacks::StackItem;
use super::versions::TemplateHint;
use crate::document::Node;
use crate::model::{Call, Entry, Fields, Image, NodeClaim, ResourceKind, Rollout, ScheduledEvent, Str, Value};

/// One thing that an answer says. A listing holds one for each resource, so the large and rare sorts are boxed.
#[derive(Clone)]
pub enum Item {
    Resource {
        kind: ResourceKind,
        id: Str,
        fields: Fields,
    },
    /// Something that a resource refers to by id, as an instance does to a volume. Its fields become that resource's.
    Part {
        id: Str,
        fields: Fields,
    },
    /// More fields of a resource, from a call of their own.
    Detail {
        kind: ResourceKind,
        id: Str,
        entries: Vec<Entry>,
    },
    TemplateHint(TemplateHint),
    /// What a parameter or an alias stands for.
    Resolved {
        name: Str,
        value: Value,
    },
    Rollout {
        group: Str,
        /// `None` if it has succeeded.
        rollout: Option<Box<Rollout>>,
    },
    LaunchConfiguration {
        name: Str,
        data: Fields,
    },
    NodeClaim(NodeClaim),
    Image(Box<Image>),
    /// Something of which it matters only that it exists, such as a key pair. `call` is the one that lists it.
    Existing {
        call: Call,
        id: Str,
    },
    Scheduled {
        instance: Str,
        event: ScheduledEvent,
    },
    Stack(Box<StackItem>),
    /// An entry that lacks the key which identifies it. A recording with one is refused, since the resource would
    /// look as if it were gone.
    Unidentified {
        key: &'static str,
    },
    /// An entry that is of no use but to show that the listing has content.
    Nothing,
}

impl Item {
    /// The resource that an entry of a listing describes. Its id is under `key`.
    pub fn resource(kind: ResourceKind, entry: &Node, key: &'static str, fields: Vec<Entry>) -> Self {
        match entry[key].word() {
            Some(id) => Self::Resource { kind, id: id.into(), fields: fields.into() },
            None => Self::Unidentified { key },
        }
    }

    /// More fields for each of the resources that an entry names.
    pub fn details<'a>(kind: ResourceKind, ids: impl IntoIterator<Item = &'a str>, entries: Vec<Entry>) -> Vec<Self> {
        ids.into_iter().map(|id| Self::Detail { kind, id: id.into(), entries: entries.clone() }).collect()
    }
}

/// The items of several answers, in a list that has no room to spare.
pub fn concatenated(answers: Vec<Vec<Item>>) -> Vec<Item> {
    let mut all = Vec::with_capacity(answers.iter().map(Vec::len).sum());
    all.extend(answers.into_iter().flatten());
    all
}
