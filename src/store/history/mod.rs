//! The past, as events: snapshots against the ones before them, and the lives of findings.
//!
//! Events are read a page at a time, each page in a transaction of its own. A page has whole scans.

mod findings;
mod names;
mod snapshots;

use std::fmt;

use anyhow::{Result, bail};
use sqlx::SqliteConnection;
use tokio::runtime::Handle;

use super::errors::explained;
use super::retention::forgotten;
use super::{NOW, Store, time};
use crate::model::{Event, Time};
use snapshots::Upgrades;

/// A page ends with the scan that stored this many more records. One resource's can each be as large as a group.
const RECORDS_PER_PAGE: i64 = 1000;
const RECORDS_PER_PAGE_OF_RESOURCE: i64 = 50;

/// Which events are asked for: those later than `after`, and no later than `until`.
#[derive(Clone)]
pub struct Span {
    /// Only those of the resource with this id, and of its versions.
    id: Option<String>,
    after: i64,
    until: i64,
}

/// The error for a question that has no answer, through no fault of the database.
#[derive(Debug)]
pub struct Unanswerable(pub String);

impl fmt::Display for Unanswerable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Unanswerable {}

#[derive(sqlx::FromRow)]
struct ScanTimes {
    first: Option<i64>,
    last: Option<i64>,
}

const SCAN_TIMES: &str = "
    SELECT min((SELECT min(at) FROM scans WHERE scope_id = id)) AS first,
        max((SELECT max(at) FROM scans WHERE scope_id = id)) AS last
    FROM scopes";

/// A version's id is its template's, a colon and a number. `;` is the character after the colon.
/// As one range, so that the index of keys is used.
const OF_RESOURCE: &str = "series != 'checked' AND key >= ?3 AND key < ?3 || ';' AND (key = ?3 OR key >= ?3 || ':')";

impl Span {
    pub fn of_resource(id: &str) -> Self {
        Self { id: Some(id.into()), after: 0, until: NOW }
    }

    fn includes(&self, at: i64) -> bool {
        self.after < at && at <= self.until
    }

    /// A query whose `?1` is `after`, `?2` `until` and `?3` the id.
    fn query<'q, T>(&self, sql: String) -> sqlx::query::QueryAs<'q, sqlx::Sqlite, T, sqlx::sqlite::SqliteArguments>
    where
        T: for<'r> sqlx::FromRow<'r, sqlx::sqlite::SqliteRow>,
    {
        sqlx::query_as(sqlx::AssertSqlSafe(sql)).bind(self.after).bind(self.until).bind(self.id.clone())
    }

    /// When the record began that has `skipped` others before it, in this `order` of time.
    async fn start_of_record(&self, db: &mut SqliteConnection, order: &str, skipped: i64) -> Result<Option<i64>> {
        let which = if self.id.is_some() { OF_RESOURCE } else { "series != 'checked'" };
        // The plus keeps SQLite from the index of times where the index of keys is the narrower.
        let start = if self.id.is_some() { "+valid_from" } else { "valid_from" };
        let sql = format!(
            "SELECT valid_from FROM records WHERE {which} AND {start} > ?1 AND {start} <= ?2
             ORDER BY {start} {order} LIMIT 1 OFFSET ?4"
        );
        Ok(self.query::<(i64,)>(sql).bind(skipped).fetch_optional(db).await?.map(|(at,)| at))
    }
}

/// A reading of a span, oldest first.
struct Pages {
    rest: Span,
    /// Read with the first page.
    upgrades: Option<Upgrades>,
}

impl Store {
    /// What happened to any resource after `from` and up to `to`. The error can be [`Unanswerable`].
    pub async fn period(&self, from: Time, to: Time) -> Result<Span> {
        let mut db = self.reader.begin().await?;
        ensure_kept(&mut db, from.timestamp_millis()).await?;
        if from > to {
            bail!(Unanswerable("the span's start must be before its end, which is now unless it is given".into()));
        }
        let scans: ScanTimes = sqlx::query_as(SCAN_TIMES).fetch_one(&mut *db).await?;
        let (Some(first), Some(last)) = (scans.first.map(time), scans.last.map(time)) else {
            bail!(Unanswerable("no scan is stored yet".into()));
        };
        if from >= last || to < first {
            let first = first.format("%FT%TZ");
            let last = last.format("%FT%TZ");
            bail!(Unanswerable(format!("no scan ended between those times; those stored are from {first} to {last}")));
        }
        Ok(Span { id: None, after: from.timestamp_millis(), until: to.timestamp_millis() })
    }

    /// Oldest first. It blocks while it reads a page, and holds no connection between pages. It ends at an error.
    pub fn events(&self, span: Span) -> impl Iterator<Item = Result<Event>> + use<'_> {
        let mut pages = Some(Pages { rest: span, upgrades: None });
        let mut page = Vec::new().into_iter();
        std::iter::from_fn(move || {
            loop {
                if let Some(event) = page.next() {
                    return Some(Ok(event));
                }
                match Handle::current().block_on(explained(self.next_page(pages.as_mut()?))) {
                    Ok(events) => page = events?.into_iter(),
                    Err(error) => {
                        pages = None;
                        return Some(Err(error));
                    }
                }
            }
        })
    }

    /// The events of about the last `records` of one resource, oldest first, and whether it has older ones.
    pub async fn recent_history(&self, id: &str, records: i64) -> Result<(Vec<Event>, bool)> {
        explained(async {
            let mut span = Span::of_resource(id);
            let left_out = span.start_of_record(&mut *self.reader.begin().await?, "DESC", records).await?;
            span.after = left_out.unwrap_or(span.after);
            let mut pages = Pages { rest: span, upgrades: None };
            let mut events = Vec::new();
            while let Some(page) = self.next_page(&mut pages).await? {
                events.extend(page);
            }
            Ok((events, left_out.is_some()))
        })
        .await
    }

    async fn next_page(&self, pages: &mut Pages) -> Result<Option<Vec<Event>>> {
        let rest = &mut pages.rest;
        if rest.after >= rest.until {
            return Ok(None);
        }
        let mut db = self.reader.begin().await?;
        let mut records = RECORDS_PER_PAGE_OF_RESOURCE;
        if rest.id.is_none() {
            // A pruning may have overtaken a slow reader.
            ensure_kept(&mut db, rest.after).await?;
            records = RECORDS_PER_PAGE;
        }
        let until = rest.start_of_record(&mut db, "ASC", records).await?.unwrap_or(rest.until);
        let page = Span { until, ..rest.clone() };
        rest.after = until;

        let upgrades = match &mut pages.upgrades {
            Some(known) => known,
            unread => unread.insert(Upgrades::read(&mut db).await?),
        };
        let mut events = snapshots::events(&mut db, &page, upgrades).await?;
        events.extend(findings::openings_and_resolutions(&mut db, &page).await?);
        events.extend(findings::revisions(&mut db, &page).await?);
        events.sort_by(|a, b| (a.at, &a.resource.id, a.event).cmp(&(b.at, &b.resource.id, b.event)));
        Ok(Some(events))
    }
}

async fn ensure_kept(db: &mut SqliteConnection, at: i64) -> Result<()> {
    match forgotten(db, at).await? {
        Some(forgotten) => bail!(Unanswerable(forgotten.to_string())),
        None => Ok(()),
    }
}
