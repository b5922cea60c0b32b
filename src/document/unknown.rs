//! A value that could not be worked out or read.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredUnknown", into = "StoredUnknown")]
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
enum StoredUnknown {
    Plain(Arc<str>),
    Secret { secret: Arc<str> },
}

/// Database formats 1 and 2 have no mark for a secret. There, a value is secret if its reason has one of these endings.
pub const UNMARKED_SECRETS: [&str; 3] =
    ["is NoEcho", "Terraform marks it as sensitive", "a dynamic reference, which is resolved only at deployment"];

fn is_unmarked_secret(reason: &str) -> bool {
    UNMARKED_SECRETS.iter().any(|ending| reason.ends_with(ending))
}

impl From<StoredUnknown> for Unknown {
    fn from(stored: StoredUnknown) -> Self {
        match stored {
            StoredUnknown::Secret { secret } => Self::secret(secret),
            StoredUnknown::Plain(reason) => Self { is_secret: is_unmarked_secret(&reason), reason },
        }
    }
}

impl From<Unknown> for StoredUnknown {
    fn from(unknown: Unknown) -> Self {
        // The mark is left out where the value reads back as secret without it, so that the release that wrote an
        // older database can still read a scrubbed backup of it.
        if unknown.is_secret && !is_unmarked_secret(&unknown.reason) {
            Self::Secret { secret: unknown.reason }
        } else {
            Self::Plain(unknown.reason)
        }
    }
}
