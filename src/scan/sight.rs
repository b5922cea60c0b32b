//! Reads one scope, and whatever more is asked for.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::Result;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use super::clouds::Cloud;
use super::{Scanner, now};
use crate::clouds::{Memory, Reading, Session};
use crate::model::{Estate, FieldId, Need, Problem, Problems, Scope, Str, Time};

/// Whether a need that is returned now will be fetched, and so lead to another look.
pub type IsNew<'a> = &'a dyn Fn(&Need) -> bool;

/// What was read of a scope.
pub struct Sight {
    pub estate: Estate,
    pub problems: Problems,
    pub readings: HashMap<(Str, FieldId), Reading>,
    pub api_calls: u64,
}

impl Sight {
    fn of(estate: Estate) -> Self {
        Self { estate, problems: Problems::default(), readings: HashMap::new(), api_calls: 0 }
    }

    fn none(scope: &Scope, reason: &str) -> Self {
        let mut sight = Self::of(Estate::unreadable(scope.clone(), "its scope could not be read"));
        sight.problems.errors.push(Problem::of(scope, reason));
        sight
    }
}

impl Scanner {
    /// Waits until few enough scopes are being read. A region that hangs leaves half of the places to the others.
    pub(super) async fn turn(&self, scope: &Scope) -> Result<(OwnedSemaphorePermit, SemaphorePermit<'_>)> {
        let half = || Arc::new(Semaphore::new(self.settings.concurrency.div_ceil(2)));
        let of_region = self.slots_by_region.lock().await.entry(scope.region.clone()).or_insert_with(half).clone();
        Ok((of_region.acquire_owned().await?, self.slots.acquire().await?))
    }

    /// Reads the scope, and then whatever `look` asks for, until it asks for nothing new. `look` sees the final estate.
    pub(super) async fn read(
        &self,
        scope: &Scope,
        cloud: Cloud,
        mut memory: Memory,
        now: Time,
        mut look: impl FnMut(&Estate, IsNew) -> BTreeSet<Need>,
    ) -> Sight {
        let settings = &self.settings;
        let sight = match cloud {
            Cloud::Unreachable(reason) => Sight::none(scope, &reason),
            Cloud::Recorded(recording) => {
                let mut sight = Sight::of(recording.estate);
                memory.recall(&mut sight.estate);
                let of_scope = |error| Problem { scope: Some(scope.to_string()), ..error };
                sight.problems.errors.extend(recording.errors.into_iter().map(of_scope));
                sight
            }
            Cloud::Live(account) => {
                let read = async {
                    let budget = (!settings.deep).then_some(settings.attribute_budget);
                    let mut session = Session::open(&*account, &scope.region, memory, budget, now).await;
                    loop {
                        let needs = look(&session.estate, &|need| session.is_new(need));
                        if !session.fetch(needs).await {
                            break;
                        }
                    }
                    Sight {
                        api_calls: session.calls(),
                        estate: session.estate,
                        problems: session.problems,
                        readings: session.readings,
                    }
                };
                let deadline = if settings.deep { std::time::Duration::MAX } else { settings.deadline };
                match tokio::time::timeout(deadline, read).await {
                    Ok(sight) => return sight,
                    Err(_) => Sight::none(scope, &super::overdue(deadline)),
                }
            }
        };
        look(&sight.estate, &|_| false);
        sight
    }

    /// Each scope's estate, with what `needs` asks for. Nothing is judged or stored.
    pub async fn estates(&self, needs: impl Fn(&Estate) -> BTreeSet<Need>) -> Result<(Vec<Estate>, Problems)> {
        let (mut estates, mut problems) = (Vec::new(), Problems::default());
        for (scope, cloud) in self.survey(&self.load(self.settings.live.is_empty()).await, &mut problems).await.clouds {
            let memory = match &self.store {
                Some(store) => store.recall(&scope).await?.memory,
                None => Memory::default(),
            };
            let sight = self.read(&scope, cloud, memory, now(), |estate, _| needs(estate)).await;
            problems.append(sight.problems);
            estates.push(sight.estate);
        }
        Ok((estates, problems))
    }
}
