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
    /// `None` for a member, which nothing is applied to.
    pub statement: Option<Statement>,
}

/// A digest of what a declaration and its state say of an attribute. When it changes, an apply has been tried or is
/// about to be. Its event may be late, and one that failed can leave its planned value in the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Statement(u64);

impl Statement {
    pub fn new(declared: Option<&Value>, in_state: Option<&Value>) -> Self {
        let text = serde_json::to_vec(&(declared, in_state)).expect("values can be written");
        let hash = blake3::hash(&text);
        Self(u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes")))
    }

    /// Of two declarations of one instance.
    pub fn and(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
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
