//! The limits on the work, memory and depth of evaluation, so that a small file cannot take much of any.

use std::cell::{Cell, OnceCell};

use super::Value;
use super::functions::Compiled;
use super::stop::Outcome;
use super::value::first_unknown;
use crate::document::Unknown;

/// A step is one expression that is evaluated, or one value that is made or looked through.
const MOST_STEPS: usize = 10_000_000;
const BYTES_PER_STEP: usize = 32;
/// A map takes as much memory as so many values, before its entries.
const STEPS_PER_MAP: usize = 8;
/// Expressions within expressions, counting those of the locals, variables and outputs that they refer to.
const DEEPEST_EVALUATION: usize = 1000;
const DEEPEST_VALUE: usize = 100;
/// Enough for one function, or one look-up, in a debug build.
const STACK_NEEDED: usize = 512 << 10;
const STACK_ADDED: usize = 4 << 20;

/// Once a limit is passed, all further work is refused.
#[derive(Default)]
pub struct Budget {
    steps: Cell<usize>,
    depth: Cell<usize>,
    passed: OnceCell<Unknown>,
    /// What has been paid for once, and need not be made again.
    pub(super) compiled: Compiled,
}

impl Budget {
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns whether there was room for the steps.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > MOST_STEPS {
            self.passed.get_or_init(|| format!("the code takes more than {MOST_STEPS} steps to work out").into());
        }
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.passed.get().is_some()
    }

    /// The limit that has been passed.
    pub fn exhausted(&self) -> Option<Unknown> {
        self.passed.get().cloned()
    }

    /// Pays for a value and all that is in it, and returns whether there was room. Values share their parts, so one
    /// that was cheap to make can be too large or too deep to look through.
    pub fn pay_for(&self, value: &Value) -> bool {
        self.pay_at(value, 0)
    }

    fn pay_at(&self, value: &Value, depth: usize) -> bool {
        if depth > DEEPEST_VALUE {
            self.passed.get_or_init(|| format!("a value is nested more than {DEEPEST_VALUE} levels deep").into());
        }
        match value {
            Value::String(text) => self.spend(1 + text.len() / BYTES_PER_STEP),
            Value::List(items) | Value::Set(items) => {
                self.spend(1) && items.iter().all(|item| self.pay_at(item, depth + 1))
            }
            Value::Map(entries) => {
                self.spend(STEPS_PER_MAP)
                    && entries
                        .iter()
                        .all(|(key, value)| self.spend(key.len() / BYTES_PER_STEP) && self.pay_at(value, depth + 1))
            }
            _ => self.spend(1),
        }
    }

    fn check(&self) -> Outcome<()> {
        self.exhausted().map_or(Ok(()), |limit| Err(limit.into()))
    }

    /// Whatever can be far larger than its arguments is paid for before it is made.
    pub(super) fn reserve(&self, values: usize, bytes: usize) -> Outcome<()> {
        self.spend(values.saturating_add(bytes / BYTES_PER_STEP));
        self.check()
    }

    pub(super) fn weigh(&self, value: &Value) -> Outcome<()> {
        self.pay_for(value);
        self.check()
    }

    /// Stops if any part of the values is unknown, with a secret if there is one among them.
    pub(super) fn require_known<'a>(&self, values: impl IntoIterator<Item = &'a Value> + Clone) -> Outcome<()> {
        for value in values.clone() {
            self.weigh(value)?;
        }
        first_unknown(values).map_or(Ok(()), |unknown| Err(unknown.clone().into()))
    }

    /// An unknown that rests on the values too, and so is secret if any part of them is.
    pub(super) fn resting_on<'a>(&self, unknown: Unknown, values: impl IntoIterator<Item = &'a Value>) -> Unknown {
        if unknown.is_secret {
            return unknown;
        }
        let paid_for = values.into_iter().take_while(|value| self.pay_for(value));
        match first_unknown(paid_for) {
            Some(other) if other.is_secret => other.clone(),
            _ => unknown,
        }
    }

    /// Does one step of work a level further down, with room for it on the stack.
    pub(super) fn deeper<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        if self.depth.get() >= DEEPEST_EVALUATION {
            let limit = format!("expressions and their references are nested more than {DEEPEST_EVALUATION} deep");
            self.passed.get_or_init(|| limit.into());
        }
        self.reserve(1, 0)?;
        self.depth.set(self.depth.get() + 1);
        let outcome = stacker::maybe_grow(STACK_NEEDED, STACK_ADDED, work);
        self.depth.set(self.depth.get() - 1);
        outcome
    }
}
