//! Moves what was stored while the clock was ahead to just before the present, in the same order.

use anyhow::Result;
use sqlx::{Connection, SqliteConnection};

use super::clock::LONGEST_STEP;
use super::rewrite::{Rewrites, Wanted};
use super::{records, scopes, time};
use crate::model::{Finding, Scan, Time};

const FIRST_SCAN_AFTER: &str = "SELECT min((SELECT min(at) FROM scans WHERE scope_id = id AND at > ?)) FROM scopes";

const TIMES_AFTER: &str = "
    SELECT at FROM scans WHERE at > ?1
    UNION SELECT valid_from FROM records WHERE valid_from > ?1
    UNION SELECT valid_to FROM records WHERE valid_to > ?1
    UNION SELECT opened_at FROM findings WHERE opened_at > ?1
    UNION SELECT resolved_at FROM findings WHERE resolved_at > ?1
    ORDER BY 1";

/// `?` is a JSON list of each old time with its new one.
const MOVE_TIMES: &str = "
    CREATE TEMP TABLE moves (old INTEGER PRIMARY KEY, new INTEGER NOT NULL);
    INSERT INTO moves SELECT value ->> 0, value ->> 1 FROM json_each(?);
    UPDATE scans SET at = new FROM moves WHERE at = old;
    UPDATE records SET valid_from = new FROM moves WHERE valid_from = old;
    UPDATE records SET valid_to = new FROM moves WHERE valid_to = old;
    UPDATE findings SET opened_at = new FROM moves WHERE opened_at = old;
    UPDATE findings SET resolved_at = new FROM moves WHERE resolved_at = old;
    DROP TABLE moves";

#[derive(sqlx::FromRow)]
struct ScanRow {
    scope_id: i64,
    at: i64,
    body: String,
}

pub struct Redating {
    now: i64,
    /// The last scan before the clock went ahead.
    pub last_true_scan: i64,
    /// Each stored time that is later than `now`, with its new time. Oldest first.
    moves: Vec<(i64, i64)>,
}

impl Redating {
    /// `None` if it may as well be the present that is wrong. The clock was ahead if it jumped to the scans that are later
    /// than `now`, is back nearer to where it jumped from, and those scans lie further off than they span.
    pub async fn if_clock_was_ahead(db: &mut SqliteConnection, now: i64, latest: i64) -> Result<Option<Self>> {
        let Some(last_true_scan) = scopes::last_scan_up_to(db, now).await? else { return Ok(None) };
        let first: Option<i64> = sqlx::query_scalar(FIRST_SCAN_AFTER).bind(now).fetch_one(&mut *db).await?;
        let first = first.unwrap_or(latest);
        let has_jumped = first - last_true_scan > LONGEST_STEP;
        let ahead_by = first - now;
        if !has_jumped || ahead_by < now - last_true_scan || ahead_by < latest - first {
            return Ok(None);
        }
        let times: Vec<i64> = sqlx::query_scalar(TIMES_AFTER).bind(now).fetch_all(db).await?;
        Ok(moves(&times, last_true_scan, now).map(|moves| Self { now, last_true_scan, moves }))
    }

    pub async fn apply(&self, db: &mut SqliteConnection) -> Result<()> {
        let mut db = db.begin_with("BEGIN IMMEDIATE").await?;
        self.redate_scan_bodies(&mut db).await?;
        self.redate_finding_bodies(&mut db).await?;
        sqlx::query(MOVE_TIMES).bind(serde_json::to_string(&self.moves)?).execute(&mut *db).await?;
        for update in [
            "UPDATE findings SET look_up_at = ?1 WHERE look_up_at > ?1",
            // These causes were looked for between the wrong times.
            "UPDATE findings SET causes = NULL, look_up_at = opened_at
             WHERE EXISTS (SELECT 1 FROM json_each(causes) WHERE unixepoch(value ->> 'seen_at') * 1000 > ?1)",
            "UPDATE spec_versions SET stored_at = ?1 WHERE stored_at > ?1",
        ] {
            sqlx::query(update).bind(self.now).execute(&mut *db).await?;
        }
        let update = "UPDATE installation SET kept_from = min(kept_from, ?1), pruned_to = min(pruned_to, ?1)";
        sqlx::query(update).bind(self.last_true_scan).execute(&mut *db).await?;
        // A reading from the future would pass for newer than any change.
        sqlx::query("DELETE FROM readings").execute(&mut *db).await?;
        Ok(db.commit().await?)
    }

    async fn redate_scan_bodies(&self, db: &mut SqliteConnection) -> Result<()> {
        let query = sqlx::query_as::<_, ScanRow>("SELECT scope_id, at, body FROM scans WHERE at > ?");
        for row in query.bind(self.now).fetch_all(&mut *db).await? {
            let mut scan: Scan = serde_json::from_str(&row.body)?;
            for at in [&mut scan.started_at, &mut scan.finished_at]
                .into_iter()
                .chain(&mut scan.last_success_at)
                .chain(&mut scan.attributes_as_of)
            {
                self.redate(at);
            }
            let update = sqlx::query("UPDATE scans SET body = ? WHERE scope_id = ? AND at = ?");
            update.bind(serde_json::to_string(&scan)?).bind(row.scope_id).bind(row.at).execute(&mut *db).await?;
        }
        Ok(())
    }

    async fn redate_finding_bodies(&self, db: &mut SqliteConnection) -> Result<()> {
        let mut rewrites = Rewrites::default();
        let scopes: Vec<i64> = sqlx::query_scalar("SELECT id FROM scopes").fetch_all(&mut *db).await?;
        for scope in scopes {
            for series in [records::FINDING, records::IGNORED] {
                let wanted = Wanted { scope, series, after: self.now, texts: None };
                rewrites
                    .edit(db, wanted, |_, finding: &mut Finding| {
                        self.redate(&mut finding.since);
                        for difference in &mut finding.differences {
                            for at in difference.since.iter_mut().chain(&mut difference.changed_at) {
                                self.redate(at);
                            }
                        }
                    })
                    .await?;
            }
        }
        rewrites.apply(db).await?;
        Ok(())
    }

    /// A time within a body keeps its distance from the next stored time.
    fn redate(&self, at: &mut Time) {
        let millis = at.timestamp_millis();
        if millis > self.now {
            let next = self.moves.get(self.moves.partition_point(|(old, _)| *old < millis));
            let moved = next.map_or(self.now, |(old, new)| new - (old - millis));
            *at = time(moved.max(self.last_true_scan + 1));
        }
    }
}

/// Gives each of the sorted `times` its own new one between `after` and `before`, as late as can be, and as far apart
/// as they were if there is room. `None` if there is not a millisecond for each.
fn moves(times: &[i64], after: i64, before: i64) -> Option<Vec<(i64, i64)>> {
    let (Some(first), Some(last)) = (times.first(), times.last()) else { return Some(Vec::new()) };
    let room = before - after - times.len() as i64 - 1;
    if room < 0 {
        return None;
    }
    let span = (last - first).max(1);
    let mut moves = Vec::new();
    let mut next = before;
    for old in times.iter().rev() {
        let distance = i128::from(last - old) * i128::from(room.min(span)) / i128::from(span);
        next = (before - 1 - distance as i64).min(next - 1);
        moves.push((*old, next));
    }
    moves.reverse();
    Some(moves)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_keep_their_order_and_where_there_is_room_their_distances() {
        assert_eq!(moves(&[900, 905, 920], 0, 100), Some(vec![(900, 79), (905, 84), (920, 99)]));
        assert_eq!(moves(&[900, 901, 902, 5000], 0, 5), Some(vec![(900, 1), (901, 2), (902, 3), (5000, 4)]));
        assert_eq!(moves(&[900, 901, 902, 5000], 0, 4), None);
    }
}
