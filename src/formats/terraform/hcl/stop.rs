//! The two ways in which an expression gives no value. `try` and `can` tell them apart.

use super::Value;
use crate::document::Unknown;

pub(super) type Outcome<T = Value> = Result<T, Stop>;

#[derive(Clone, Debug)]
pub(super) enum Stop {
    /// Terraform is sure to fail too. The message quotes no value.
    Error(&'static str),
    /// Terraform may give a value, or may fail.
    Unknown(Unknown),
}

impl From<Unknown> for Stop {
    fn from(unknown: Unknown) -> Self {
        Self::Unknown(unknown)
    }
}

impl From<Stop> for Value {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Error(message) => Value::unknown(format!("the expression fails: {message}")),
            Stop::Unknown(unknown) => Value::Unknown(unknown),
        }
    }
}

pub(super) fn error<T>(message: &'static str) -> Outcome<T> {
    Err(Stop::Error(message))
}

/// For what we cannot be sure to work out as Terraform does.
pub(super) fn unsure<T>(what: &str) -> Outcome<T> {
    Err(Stop::Unknown(format!("fleetdrift does not work out {what}").into()))
}
