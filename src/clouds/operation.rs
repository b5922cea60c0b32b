//! A call, with how it is sent and how its answer is read. Live answers and recorded ones are read by the same code.

use futures::future::BoxFuture;

use super::{Answer, Api, Item, Page, Question};
use crate::document::{Data, Node};
use crate::model::{Call, Digester, FieldId, Place, ResourceKind};
use crate::reader::Reader;

/// Sends a call, and reads every page of its answer.
pub type Sender = for<'a> fn(&'a dyn Api, Question<'a>) -> BoxFuture<'a, Answer>;

pub struct Operation {
    pub call: Call,
    /// `None` for a call that is only ever read from recordings.
    pub send: Option<Sender>,
    /// The entries of a body that is this call's answer, and `None` for any other body. Recordings of all clouds can
    /// lie side by side, so it must not take another cloud's answer for its own.
    pub entries: fn(&Node) -> Option<&[Node]>,
    /// What one entry says.
    pub read: fn(&Node, &mut Reader) -> Vec<Item>,
    /// As much of its account and region as a recorded entry gives away.
    pub place: fn(&Node) -> Place,
    /// What a recorded body and its entries say of the listing that they are a page of.
    pub page: fn(&Node, &[Node]) -> Page,
    pub trial: Trial,
}

/// How `doctor` tries a call.
#[derive(Clone, Copy)]
pub enum Trial {
    /// With nothing to narrow it.
    Whole,
    /// About one listed resource of this kind.
    About(ResourceKind),
    /// With the id of one listed resource of this kind.
    WithIdOf(ResourceKind),
    /// For this field of one listed instance.
    Field(FieldId),
    AboutStack,
    /// With a name that every account can ask for.
    WithName(&'static str),
    /// A scan never sends it, or sends it only as part of a call that is tried.
    Skip,
}

impl Operation {
    /// What these live answers say.
    pub fn items(&self, bodies: impl IntoIterator<Item = Node>, digester: &Digester) -> Vec<Item> {
        let mut reader = Reader::answer(self.call, digester);
        let mut items = Vec::new();
        for body in bodies {
            for entry in (self.entries)(&body).unwrap_or_default() {
                items.extend((self.read)(entry, &mut reader));
            }
        }
        items
    }
}

/// For [`Operation::entries`]: the items of a node that is a list.
pub fn as_list(node: &Node) -> Option<&[Node]> {
    matches!(node.data, Data::List(_)).then(|| node.items())
}

/// For [`Operation::entries`]: the items of a list, if each has this key. Other files can have a list of its name.
pub fn as_list_with<'a>(node: &'a Node, key: &str) -> Option<&'a [Node]> {
    as_list(node).filter(|items| items.iter().all(|item| item[key].word().is_some()))
}

/// For [`Operation::entries`]: a body that is about one thing is its own only entry, if it passes `is_answer`.
pub fn as_single(body: &Node, is_answer: impl Fn(&Node) -> bool) -> Option<&[Node]> {
    is_answer(body).then(|| std::slice::from_ref(body))
}

/// For [`Operation::place`]: an entry that names neither its account nor its region.
pub fn unplaced(_entry: &Node) -> Place {
    Place::default()
}
