//! SQLite's errors as a cause and a cure.

use anyhow::{Result, anyhow};

pub const DAMAGED: &str = "it is damaged, or is no SQLite file; restore a backup, move it away, or give another --db";

/// Runs `work`, and words its failure in one line if SQLite's code tells what to do about it.
pub async fn explained<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    work.await.map_err(|error| {
        let sqlite = error.chain().find_map(|cause| cause.downcast_ref::<sqlx::Error>()?.as_database_error());
        let worded = sqlite.and_then(|sqlite| {
            Some(anyhow!("{} (SQLite: {})", advice(sqlite.code()?.parse().ok()?)?, sqlite.message()))
        });
        worded.unwrap_or(error)
    })
}

/// By the codes of <https://sqlite.org/rescode.html>, whose low byte is the family.
fn advice(code: u32) -> Option<&'static str> {
    Some(match (code & 0xff, code) {
        (5, _) => "another program has locked it; end that program, or its transaction",
        (8, 776) => "a write to it was cut short; `fleetdrift serve` or `fleetdrift check --db` will undo that",
        (8 | 14, _) => "it cannot be opened or written; check the owner and the mode of the file and of its folder",
        (10, _) => "the disk failed, or a quota or a limit on file size was reached; check the disk, or make room",
        (11 | 26, _) => DAMAGED,
        (13, _) => "the disk is full; make room on it",
        _ => return None,
    })
}
