//! A random number in the header of the open database, by which it is noticed that a copy was written over the file.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::Path;

use sqlx::{AssertSqlSafe, SqliteConnection};

// From <https://sqlite.org/fileformat.html>.
const WRITE_VERSION_AT: usize = 18;
const WAL_MODE: u8 = 2;
const USER_VERSION_AT: usize = 60;
const HEADER_BYTES: usize = 64;

/// Gives the database a new mark. If the disk has no room for that, [`Mark`] never sees it, and so never misses it.
pub async fn set(db: &mut SqliteConnection) -> i32 {
    let mark = fastrand::i32(1..);
    let statements = format!("PRAGMA user_version = {mark}; PRAGMA wal_checkpoint");
    sqlx::query(AssertSqlSafe(statements)).persistent(false).execute(db).await.ok();
    mark
}

pub struct Mark {
    /// Closing it drops SQLite's locks on the file too, so it must outlive every connection.
    file: File,
    number: i32,
    was_seen: bool,
}

impl Mark {
    pub fn watch(database: &Path, number: i32) -> io::Result<Self> {
        let mut mark = Self { file: File::open(database)?, number, was_seen: false };
        mark.is_gone();
        Ok(mark)
    }

    pub fn is_gone(&mut self) -> bool {
        let mut header = [0; HEADER_BYTES];
        let is_there = match self.file.read_exact_at(&mut header, 0) {
            // A backup has the same number, but no write-ahead log.
            Ok(()) => header[USER_VERSION_AT..] == self.number.to_be_bytes() && header[WRITE_VERSION_AT] == WAL_MODE,
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => false,
            Err(_) => return false,
        };
        self.was_seen |= is_there;
        self.was_seen && !is_there
    }
}
