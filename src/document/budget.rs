//! A limit on what aliases, references and functions expand to, so that a small file cannot take much time or memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Text counts as one value for every so many bytes.
pub const BYTES_PER_VALUE: usize = 64;

/// Counts values against a limit. The threads that read one file share it.
pub struct ExpansionBudget {
    limit: usize,
    spent: AtomicUsize,
}

impl ExpansionBudget {
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: AtomicUsize::new(0) }
    }

    /// Pays for so many values and bytes of text, and returns whether there was room for them. After one refusal, it
    /// refuses everything.
    pub fn spend(&self, values: usize, bytes: usize) -> bool {
        // Capped, so that an absurd request cannot wrap the total around.
        let cost = values.saturating_add(bytes / BYTES_PER_VALUE).min(self.limit + 1);
        self.spent.fetch_add(cost, Relaxed) + cost <= self.limit
    }

    pub fn is_exceeded(&self) -> bool {
        self.spent.load(Relaxed) > self.limit
    }
}
