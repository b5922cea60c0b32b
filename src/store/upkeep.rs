//! What is done before each scan so that the database can be left running, and what is known of its health.

use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use sqlx::SqliteConnection;

use super::clock::{self, Clock};
use super::errors::explained;
use super::place::{Place, Rescue};
use super::room::{MaxSize, Reserve, Room};
use super::{Store, oversize, retention, steps, time};
use crate::model::{Problem, Problems, Time};

/// How long reports say that the database's files had to be written again.
const RESTORED_NOTICE: Duration = Duration::from_hours(24);

/// How much of the past is kept.
#[derive(Clone, Copy)]
pub struct Limits {
    /// `None` for ever.
    pub retention: Option<Duration>,
    pub max_size: MaxSize,
}

/// As of the last upkeep.
#[derive(Clone, Default)]
pub struct Status {
    pub room: Option<Room>,
    pub clock: Clock,
    /// How often the files were taken away and written again, and what came of the last time.
    pub rescues: u64,
    pub(super) rescue: Option<Rescue>,
}

impl Status {
    /// Whether a restart would find the database that is in use.
    pub fn is_in_place(&self) -> bool {
        matches!(self.rescue, None | Some(Rescue::Restored { .. }))
    }

    /// The time that the age of the past is counted from.
    pub fn believed(&self, now: Time) -> Time {
        time(self.clock.believed(now.timestamp_millis()))
    }

    /// The time to date new findings by, which is not in the stored past.
    pub fn present(&self, now: Time) -> Time {
        match self.clock {
            Clock::Behind { latest } => now.max(time(latest)),
            _ => now,
        }
    }

    fn problems(&self) -> Problems {
        let mut problems = Problems::default();
        let of_room = self.room.iter().flat_map(Room::warnings);
        problems.warnings.extend(of_room.chain(self.clock.warning()).map(Problem::new));
        match &self.rescue {
            Some(failed @ Rescue::Failed { .. }) => problems.errors.push(Problem::new(failed.message())),
            Some(Rescue::Restored { at }) if at.elapsed() > RESTORED_NOTICE => {}
            Some(rescue) => problems.warnings.push(Problem::new(rescue.message())),
            None => {}
        }
        problems
    }
}

impl Store {
    pub fn status(&self) -> Status {
        self.status_mut().clone()
    }

    pub(super) fn status_mut(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Checks the clock, and prunes the past. Returns what the user should know.
    ///
    /// The database is sound after each step, and the next pruning finishes one that was cut short.
    pub async fn keep_up(&self, limits: Limits) -> Problems {
        let Some(place) = &self.place else { return Problems::default() };
        let place = place.lock().await;
        let outcome = explained(self.keep_up_with_reserve(&place, limits)).await;
        let mut problems = self.status().problems();
        if let Err(error) = outcome {
            problems.errors.push(Problem::new(format!("cannot maintain the database: {error}")));
        }
        problems
    }

    async fn keep_up_with_reserve(&self, place: &Place, limits: Limits) -> Result<()> {
        // The one writer is held throughout, so that no scan takes the reserve or uses a content that was found unused.
        let mut db = self.writer.acquire().await?;
        let reserve = Reserve::in_file(&place.lock);
        let is_disk_full = reserve.release_if_needed();
        if is_disk_full {
            steps::empty_log(&mut db).await;
        }
        let outcome = self.prune(&mut db, place, limits, is_disk_full).await;
        if is_disk_full {
            steps::empty_log(&mut db).await;
        }
        if limits.retention.is_some() || limits.max_size != MaxSize::Unlimited {
            reserve.take();
        }
        let room = Room::measure(&mut db, &place.path, limits.max_size).await?;
        self.status_mut().room = Some(room);
        outcome
    }

    async fn prune(&self, db: &mut SqliteConnection, place: &Place, limits: Limits, is_urgent: bool) -> Result<()> {
        // Read with the writer held, so that no scan can have been stored since.
        let now = chrono::Utc::now().timestamp_millis();
        let clock = clock::check(db, now, limits.retention).await?;
        self.status_mut().clock = clock;
        if let Some(retention) = limits.retention {
            retention::prune_by_age(db, clock.believed(now), retention, is_urgent).await?;
        }
        let room = Room::measure(db, &place.path, limits.max_size).await?;
        if limits.max_size == MaxSize::HalfOfVolume {
            room.note_fit(db).await?;
        }
        if let Some(limit) = room.limit {
            oversize::prune_to_fit(db, limit).await?;
        }
        Ok(())
    }
}
