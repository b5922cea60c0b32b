//! A value that could not be worked out or read.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Unknown {
    /// Why, for people to read.
    pub reason: Arc<str>,
    /// The value is made from a secret, so its live counterpart must not be stored or shown.
    pub is_secret: bool,
}

impl Unknown {
    pub fn secret(reason: impl Into<Arc<str>>) -> Self {
        Self { reason: reason.into(), is_secret: true }
    }
}

impl<Reason: Into<Arc<str>>> From<Reason> for Unknown {
    fn from(reason: Reason) -> Self {
        Self { reason: reason.into(), is_secret: false }
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.reason)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Plain(Arc<str>),
    Secret { secret: Arc<str> },
}

/// Database formats 1 and 2 have no mark for a secret, only reasons that end so.
pub const UNMARKED_SECRETS: [&str; 3] =
    ["is NoEcho", "Terraform marks it as sensitive", "a dynamic reference, which is resolved only at deployment"];

impl From<Stored> for Unknown {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Secret { secret } => Self::secret(secret),
            Stored::Plain(reason) => {
                let is_secret = UNMARKED_SECRETS.iter().any(|ending| reason.ends_with(ending));
                Self { reason, is_secret }
            }
        }
    }
}

impl From<Unknown> for Stored {
    fn from(unknown: Unknown) -> Self {
        if unknown.is_secret { Self::Secret { secret: unknown.reason } } else { Self::Plain(unknown.reason) }
    }
}
