//! SQLite: snapshots by content and time range, and the life of findings. It does not know how findings are made.
//!
//! Within this module, a time is an `i64` of milliseconds since 1970, and a scope is its id in the `scopes` table.

mod backup;
mod bases;
mod body;
mod commit;
mod diagnostics;
mod dropped;
mod errors;
mod files;
mod finding_counts;
mod hash;
mod history;
mod inspect;
mod items;
mod lookups;
mod open;
mod patch;
mod read;
mod readings;
mod records;
mod retention;
mod rewrite;
mod scopes;
mod scrub;
mod secrets;
mod specs;
mod unplaced;
mod write;

use std::fs::File;

use sqlx::SqlitePool;
use sqlx::migrate::Migrator;

use crate::model::{Digester, Time};
pub use body::Body;
pub use commit::Commit;
pub use finding_counts::{FindingCounts, OpenCounts};
pub use read::Recalled;
pub use retention::Forgotten;
pub use specs::SpecVersion;

static MIGRATOR: Migrator = sqlx::migrate!();

/// Later than anything that is stored, so a read as of this time gives the latest.
const NOW: i64 = i64::MAX;

pub struct Store {
    /// One connection: SQLite has one writer at a time anyway.
    writer: SqlitePool,
    reader: SqlitePool,
    pub digester: Digester,
    /// Keeps a second fleetdrift from scanning into the file.
    _lock: Option<File>,
}

fn time(millis: i64) -> Time {
    Time::from_timestamp_millis(millis).unwrap_or_default()
}

fn millis_or_now(at: Option<Time>) -> i64 {
    at.map_or(NOW, |at| at.timestamp_millis())
}
