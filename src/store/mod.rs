//! SQLite: snapshots by content and time range, and the life of findings. It does not know how findings are made.
//!
//! Within this module, a time is an `i64` of milliseconds since 1970, and a scope is its id in the `scopes` table.

mod backup;
mod bases;
mod body;
mod clock;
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
mod mark;
mod open;
mod oversize;
mod past;
mod patch;
mod place;
mod read;
mod readings;
mod records;
mod redate;
mod retention;
mod rewrite;
mod room;
mod roster;
mod scopes;
mod scrub;
mod secrets;
mod specs;
mod steps;
mod unplaced;
mod upkeep;
mod write;

use std::sync::Mutex;

use sqlx::SqlitePool;
use sqlx::migrate::Migrator;

use crate::model::{Digester, Time};
pub use body::Body;
pub use clock::Clock;
pub use commit::Commit;
pub use finding_counts::{FindingCounts, OpenCounts};
pub use history::{Span, Unanswerable};
pub use lookups::DueLookup;
pub use past::Held;
pub use place::Whereabouts;
pub use read::Recalled;
pub use retention::Forgotten;
pub use room::{MaxSize, Room};
pub use roster::{Depth, FormerInstance, FormerInstances};
pub use specs::SpecVersion;
pub use upkeep::{Limits, Status};

static MIGRATOR: Migrator = sqlx::migrate!();

/// Later than anything that is stored, so a read as of this time gives the latest.
const NOW: i64 = i64::MAX;

pub struct Store {
    /// One connection: SQLite has one writer at a time anyway.
    writer: SqlitePool,
    reader: SqlitePool,
    pub digester: Digester,
    /// Of a file that scans are stored in. It is locked before the writer is acquired.
    place: Option<tokio::sync::Mutex<place::Place>>,
    status: Mutex<Status>,
}

fn time(millis: i64) -> Time {
    Time::from_timestamp_millis(millis).unwrap_or_default()
}

fn millis_or_now(at: Option<Time>) -> i64 {
    at.map_or(NOW, |at| at.timestamp_millis())
}
