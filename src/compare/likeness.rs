//! How one live value stands to one expected value.

use std::sync::Arc;

use crate::model::{FieldId, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Likeness {
    Equal,
    Different,
    /// One of the two is not known, for this reason.
    Unverified(Arc<str>),
}

impl Likeness {
    /// `is_equal` is asked only if both values are known.
    pub fn of(expected: &Value, live: &Value, is_equal: impl FnOnce() -> bool) -> Self {
        match (expected, live) {
            (Value::Unknown(unknown), _) | (_, Value::Unknown(unknown)) => Self::Unverified(unknown.reason.clone()),
            _ if is_equal() => Self::Equal,
            _ => Self::Different,
        }
    }
}

/// Compares two values by their field's row.
pub fn likeness(field: FieldId, expected: &Value, live: &Value) -> Likeness {
    Likeness::of(expected, live, || match (expected, live) {
        (Value::Number(least), Value::Number(number)) if field.floor => number >= least,
        (Value::Set(least), live) if field.floor => least.iter().all(|member| live.members().contains(member)),
        // The APIs leave out a count of nothing, and some flags that are off.
        (Value::Number(0.0), Value::None) => true,
        (Value::Flag(false), Value::None) => field.optional,
        (Value::None, Value::Number(0.0)) => field.enforced,
        _ => expected.same(live, field.kind),
    })
}
