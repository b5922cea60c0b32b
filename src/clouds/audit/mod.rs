//! A cloud's audit log: what is asked of it, what it gives, and what each kind says of the calls that change it.

mod fit;
mod holds;
mod writer;

use serde_json::Value as Json;

use crate::document::Node;
use crate::model::{Cause, FieldName, Fields, Str, Time};
pub use fit::{Fit, found_at};
pub use writer::{Evidence, Leaves, Writer, creates, removes, sets};

/// What finding the author of a change needs to know of a kind. The defaults suit a cloud whose log is not read.
pub trait Audited {
    /// The calls that create it, change its compared fields or remove it.
    fn writers(&self) -> &'static [Writer] {
        &[]
    }

    /// Whether this resource is the one that the call was made on, for a kind whose id a call can give for other
    /// reasons. `None` if the call does not say.
    fn is_target(&self, _write: &Write, _id: &str) -> Option<bool> {
        None
    }

    fn created_at(&self, _fields: &Fields) -> Option<Time> {
        None
    }
}

pub struct LogQuery<'a> {
    pub by: &'a LogKey,
    /// `None` for as far back as the log goes.
    pub from: Option<Time>,
    pub until: Time,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum LogKey {
    Resource(Str),
    Call(&'static str),
}

/// A call that succeeded, and was no read. Its parameters can hold secrets, so only its cause is ever stored or shown.
pub struct Write {
    pub cause: Cause,
    /// What the permissions of its service start with.
    pub service: Str,
    pub request: Node,
    pub response: Node,
}

/// Something that happened to a resource, and that some call must have done.
pub struct Effect<'a> {
    pub id: &'a str,
    pub what: &'a Happened,
    /// The resource as it was afterwards, and then as it was before. Either may be empty.
    pub snapshots: [&'a Fields; 2],
}

pub enum Happened {
    Created,
    Removed,
    /// `live` is the field's new value, as reports show it.
    Set {
        field: FieldName,
        live: Json,
    },
}

impl Effect<'_> {
    /// Empty unless a field was set.
    pub fn field(&self) -> &str {
        match self.what {
            Happened::Set { field, .. } => field,
            Happened::Created | Happened::Removed => "",
        }
    }

    pub fn live(&self) -> &Json {
        match self.what {
            Happened::Set { live, .. } => live,
            Happened::Created | Happened::Removed => &Json::Null,
        }
    }

    /// The key of the field's first list, such as a device's name.
    pub fn outer_key(&self) -> Option<&str> {
        let (_, rest) = self.field().split_once('[')?;
        Some(rest.split_once(']')?.0)
    }

    /// The key of a tag, or else of the field's only list. It can hold brackets.
    pub fn inner_key(&self) -> Option<&str> {
        let field = self.field();
        let (_, rest) = field.split_once("Tags[").or(field.split_once('['))?;
        Some(rest.rsplit_once(']')?.0)
    }
}
