//! A limit on what the references of one file expand to, which keeps the cost of reading it linear.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Real files need a small fraction of one.
const VALUES_PER_BYTE: usize = 2;
const VALUES_ALWAYS: usize = 1000;
const MOST_VALUES: usize = 10_000_000;

pub struct Budget {
    limit: usize,
    spent: AtomicUsize,
}

impl Budget {
    pub fn of(text: &str) -> Self {
        Self { limit: (VALUES_ALWAYS + VALUES_PER_BYTE * text.len()).min(MOST_VALUES), spent: AtomicUsize::new(0) }
    }

    /// Whether there is room for so many values, with long text counted by its length. Once there is none, a reader
    /// may leave anything out, since [`Self::check`] refuses the file.
    pub fn allows(&self, values: usize, bytes: usize) -> bool {
        let cost = values + bytes / 64;
        self.spent.fetch_add(cost, Relaxed) + cost <= self.limit
    }

    pub fn check(&self) -> Result<(), String> {
        self.allows(0, 0).then_some(()).ok_or_else(|| {
            format!(
                "its references expand to more than {VALUES_PER_BYTE} values for each byte, or {MOST_VALUES} in all"
            )
        })
    }
}
