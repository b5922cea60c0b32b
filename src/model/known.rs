//! What is known of a per-instance attribute without reading it.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::{FieldId, Fields, Str, Time, Value};

/// An attribute that a comparison wants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WantedAttribute {
    pub instance: Str,
    pub field: FieldId,
    pub known: Option<Known>,
}

/// A value that an attribute once had. It has it still, if nothing has changed it since.
#[derive(Clone, Debug)]
pub struct Known {
    pub value: Value,
    pub at: Time,
    pub evidence: Evidence,
}

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// A state of that time has it. An apply need not refresh every resource, so earlier changes count too.
    State,
    /// It was read then, or the instance was launched with it.
    Exact,
    /// The instance has had no chance to change it since.
    Lasting,
}

/// The per-instance attributes as a declaration's tool last saw them, whatever its code asks for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sighting {
    pub values: Fields,
    /// When the tool wrote them down, if that is known. It is not stored, since every apply moves it.
    #[serde(skip)]
    pub written_at: Option<Time>,
}

/// The better known is the greater.
impl Ord for Known {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.evidence, self.at).cmp(&(other.evidence, other.at))
    }
}

impl PartialOrd for Known {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Known {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Known {}
