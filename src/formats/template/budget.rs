//! The limits on what one template expands to.

use std::cell::{Cell, OnceCell};

use super::Unknown;
use crate::document::{BYTES_PER_VALUE, Data, ExpansionBudget};

/// Real templates expand to some thousands of values.
const MOST_VALUES: usize = 2_000_000;
/// A declaration or a message takes as much memory as so many values.
pub const RECORD: usize = 20;
const DEEPEST: usize = 200;

pub struct Budget {
    values: ExpansionBudget,
    depth: Cell<usize>,
    passed: OnceCell<Unknown>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { values: ExpansionBudget::new(MOST_VALUES), depth: Cell::new(0), passed: OnceCell::new() }
    }
}

impl Budget {
    /// The limit that the template has passed. From then on all work fails at once.
    pub fn exhausted(&self) -> Option<&Unknown> {
        self.passed.get()
    }

    pub fn refuse(&self, why: String) {
        self.passed.get_or_init(|| why.into());
    }

    /// Whatever can be far larger than its arguments is paid for before it is made.
    pub fn spend(&self, values: usize, bytes: usize) -> Result<(), Unknown> {
        if !self.values.spend(values, bytes) && self.exhausted().is_none() {
            let megabytes = (MOST_VALUES * BYTES_PER_VALUE) / 1_000_000;
            self.refuse(format!("the template expands to more than {MOST_VALUES} values, or {megabytes} MB of text"));
        }
        self.exhausted().cloned().map_or(Ok(()), Err)
    }

    /// Pays for a value and all that is in it.
    pub fn spend_on(&self, data: &Data) -> Result<(), Unknown> {
        match data {
            Data::Null => self.spend(1, 0),
            Data::Scalar { text, .. } => self.spend(1, text.len()),
            Data::Unknown(unknown) => self.spend(1, unknown.reason.len()),
            Data::List(items) => {
                for item in items {
                    self.spend_on(&item.data)?;
                }
                self.spend(1, 0)
            }
            Data::Map(entries) => {
                for (key, value) in entries {
                    self.spend(0, key.len())?;
                    self.spend_on(&value.data)?;
                }
                self.spend(1, 0)
            }
        }
    }

    pub fn deeper<T>(&self, work: impl FnOnce() -> Result<T, Unknown>) -> Result<T, Unknown> {
        self.depth.set(self.depth.get() + 1);
        if self.depth.get() > DEEPEST {
            self.refuse(format!("the template's functions and conditions are nested more than {DEEPEST} deep"));
        }
        let result = self.spend(1, 0).and_then(|()| work());
        self.depth.set(self.depth.get() - 1);
        result
    }

    /// `whole` with each `old` replaced.
    pub fn replace(&self, whole: &str, old: &str, new: &str) -> Result<String, Unknown> {
        self.spend(1, whole.len() + old.len() + whole.matches(old).count() * new.len())?;
        Ok(whole.replace(old, new))
    }
}
