//! How large the database is, how large it may be, and how much room its disk has.

use std::fs::File;
use std::path::Path;
use std::str::FromStr;

use anyhow::Result;
use rustix::fs::{FallocateFlags, StatVfs, fallocate, fstatvfs, statvfs};
use sqlx::{Row, SqliteConnection};

use super::Store;
use super::errors::explained;
use crate::model::Size;

const MIB: u64 = 1 << 20;
/// An empty database takes more than half of this.
const SMALLEST_LIMIT: Size = Size(MIB);
/// From this share of its limit on, the database is nearly full.
const NEARLY_FULL_PERCENT: u64 = 80;
/// A disk is nearly full with less free than this, or than a quarter of the database's size.
const LEAST_FREE: u64 = 64 * MIB;
/// Enough for the write-ahead log of a pruning's steps, and to fold in that of the last scans.
const RESERVE: u64 = 16 * MIB;

/// The size at which the oldest history is pruned, whatever its age.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaxSize {
    Unlimited,
    /// The other half is for the log, a backup, and the rebuilding that takes a secret out.
    HalfOfVolume,
    Given(Size),
}

impl FromStr for MaxSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "unlimited" {
            return Ok(Self::Unlimited);
        }
        let size = text.parse().map_err(|why| format!("{why}, or \"unlimited\""))?;
        if size < SMALLEST_LIMIT {
            return Err(format!("{text:?} is too small for a database; give at least 1MiB, or \"unlimited\""));
        }
        Ok(Self::Given(size))
    }
}

#[derive(Clone, Copy)]
struct Disk {
    total: u64,
    free: u64,
}

impl Disk {
    /// `None` if the file system does not say.
    fn of(answer: rustix::io::Result<StatVfs>) -> Option<Self> {
        let disk = answer.ok().filter(|disk| disk.f_blocks > 0)?;
        Some(Self { total: disk.f_blocks * disk.f_frsize, free: disk.f_bavail * disk.f_frsize })
    }

    fn reserve(self) -> u64 {
        RESERVE.min(self.total / 16)
    }
}

#[derive(Clone, Copy)]
pub struct Room {
    pub size: u64,
    /// The size at which it is pruned.
    pub limit: Option<u64>,
    /// The default limit, if the database was found too large for it. Only the user may choose to lose that history.
    waived_limit: Option<u64>,
    disk: Option<Disk>,
}

impl Room {
    pub(super) async fn measure(db: &mut SqliteConnection, path: &Path, max_size: MaxSize) -> Result<Self> {
        let query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        let size = sqlx::query_scalar::<_, i64>(query).fetch_one(&mut *db).await? as u64;
        let mut room = Self { size, limit: None, waived_limit: None, disk: Disk::of(statvfs(path)) };
        match (max_size, room.disk) {
            (MaxSize::Given(Size(limit)), _) => room.limit = Some(limit),
            (MaxSize::HalfOfVolume, Some(disk)) => {
                let limit = disk.total / 2;
                let installation = sqlx::query("SELECT * FROM installation").persistent(false).fetch_one(db).await?;
                // Older formats have no such column.
                let fitted_in: Option<i64> = installation.try_get("fitted_in").unwrap_or(None);
                let has_grown_here = fitted_in.is_some_and(|earlier| nearly_all(earlier as u64) <= limit);
                if has_grown_here || size < nearly_all(limit) {
                    room.limit = Some(limit);
                } else {
                    room.waived_limit = Some(limit);
                }
            }
            _ => {}
        }
        Ok(room)
    }

    pub fn free(&self) -> Option<u64> {
        self.disk.map(|disk| disk.free)
    }

    /// What the user should know, and do. No figure in it changes from scan to scan, since it is stored with each.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(limit) = self.limit
            && self.size >= nearly_all(limit)
        {
            warnings.push(format!(
                "the database is near its limit of {}, at which the oldest history is pruned whatever its age; raise \
                 max_db_size and enlarge the volume, or shorten retention",
                Size(limit)
            ));
        }
        if self.waived_limit.is_some() {
            warnings.push(
                "the database was found too large for the default limit of half its volume, so only retention bounds \
                 it; enlarge the volume, or set max_db_size to have the oldest history pruned"
                    .into(),
            );
        }
        if let Some(disk) = self.disk
            && disk.free < LEAST_FREE.min(disk.total / 8).max(self.size / 4)
        {
            warnings.push(
                "the database's disk is nearly full, and scans are not stored once it is; make room on it, or lower \
                 max_db_size or retention"
                    .into(),
            );
        }
        warnings
    }

    /// Records that the default limit is in force, so that it stays so when the database has grown to it.
    pub(super) async fn note_fit(&self, db: &mut SqliteConnection) -> Result<()> {
        if let Some(limit) = self.limit
            && self.size < nearly_all(limit)
        {
            let update = "UPDATE installation SET fitted_in = ?1 WHERE fitted_in IS NOT ?1";
            sqlx::query(update).bind(limit as i64).execute(db).await?;
        }
        Ok(())
    }
}

fn nearly_all(limit: u64) -> u64 {
    limit / 100 * NEARLY_FULL_PERCENT
}

impl Store {
    pub async fn room(&self, max_size: MaxSize) -> Result<Room> {
        let path = self.reader.connect_options().get_filename().to_owned();
        explained(async { Room::measure(&mut *self.reader.acquire().await?, &path, max_size).await }).await
    }
}

/// SQLite needs a little room even to open a database.
pub fn free_for_opening(lock: &File) {
    if Disk::of(fstatvfs(lock)).is_some_and(|disk| disk.free < MIB) {
        lock.set_len(0).ok();
    }
}

/// Room on the disk that is held back in the lock file, since SQLite cannot delete without first writing its log.
pub struct Reserve<'a> {
    file: &'a File,
    held: u64,
}

impl<'a> Reserve<'a> {
    pub fn in_file(file: &'a File) -> Self {
        Self { file, held: file.metadata().map_or(0, |file| file.len()) }
    }

    /// Gives the room up if the disk has little else. Returns whether that is so.
    pub fn release_if_needed(&self) -> bool {
        let is_needed = Disk::of(fstatvfs(self.file)).is_some_and(|disk| disk.free < disk.reserve());
        if is_needed {
            self.file.set_len(0).ok();
        }
        is_needed
    }

    /// Takes back what it held, or more if that leaves as much again free. Pruning may do without, so it cannot fail.
    pub fn take(&self) {
        let Some(disk) = Disk::of(fstatvfs(self.file)) else { return };
        let available = disk.free + Self::in_file(self.file).held;
        let wanted = disk.reserve().min(available / 2).max(self.held.min(available));
        if wanted > 0 {
            fallocate(self.file, FallocateFlags::empty(), 0, wanted).ok();
        }
    }
}
