//! SQLite's errors, with what to do about them.

use anyhow::{Error, Result, anyhow};

pub const DAMAGED: &str = "it is damaged, or is no SQLite file; restore a backup, move it away, or give another --db";

// The result codes of <https://sqlite.org/rescode.html>. The low byte of an extended code is its primary code.
const BUSY: u32 = 5;
const READONLY: u32 = 8;
const IOERR: u32 = 10;
const CORRUPT: u32 = 11;
const FULL: u32 = 13;
const CANTOPEN: u32 = 14;
const NOTADB: u32 = 26;
const READONLY_ROLLBACK: u32 = 776;

/// Runs `work`. If it fails with a code of SQLite's that a user can act on, the error says how.
pub async fn explained<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    work.await.map_err(|error| with_advice(&error).unwrap_or(error))
}

/// A quota, and a limit on file size, show as an I/O error.
pub fn is_out_of_room(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|sqlite| sqlite.code()?.parse::<u32>().ok());
    code.is_some_and(|code| matches!(code & 0xff, FULL | IOERR))
}

fn with_advice(error: &Error) -> Option<Error> {
    let sqlite = error.chain().find_map(|cause| cause.downcast_ref::<sqlx::Error>()?.as_database_error())?;
    let code = sqlite.code()?.parse().ok()?;
    Some(anyhow!("{} (SQLite: {})", advice(code)?, sqlite.message()))
}

fn advice(code: u32) -> Option<&'static str> {
    if code == READONLY_ROLLBACK {
        return Some("a write to it was cut short; `fleetdrift serve` or `fleetdrift check --db` will undo that");
    }
    Some(match code & 0xff {
        BUSY => "another program has locked it; end that program, or its transaction",
        READONLY | CANTOPEN => {
            "it cannot be opened or written; check the owner and the mode of the file and of its folder"
        }
        IOERR => "the disk failed, or a quota or a limit on file size was reached; check the disk, or make room",
        CORRUPT | NOTADB => DAMAGED,
        FULL => "the disk is full; make room on it, or lower max_db_size or retention",
        _ => return None,
    })
}
