//! Limits how many scopes are read at once.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::model::{Scope, Str};

pub struct ConcurrencyLimit {
    overall: Semaphore,
    /// One region gets at most half of the slots, so that one that hangs leaves the rest to the others.
    slots_a_region: usize,
    by_region: Mutex<HashMap<Str, Arc<Semaphore>>>,
}

/// The right to read one scope, until it is dropped.
pub struct Slot<'a> {
    _of_region: OwnedSemaphorePermit,
    _overall: SemaphorePermit<'a>,
}

impl ConcurrencyLimit {
    pub fn new(slots: usize) -> Self {
        Self { overall: Semaphore::new(slots), slots_a_region: slots.div_ceil(2), by_region: Mutex::default() }
    }

    pub async fn acquire(&self, scope: &Scope) -> Slot<'_> {
        let new_region = || Arc::new(Semaphore::new(self.slots_a_region));
        let of_region = self.by_region.lock().await.entry(scope.region.clone()).or_insert_with(new_region).clone();
        Slot {
            _of_region: of_region.acquire_owned().await.expect("the semaphore is never closed"),
            _overall: self.overall.acquire().await.expect("the semaphore is never closed"),
        }
    }
}
