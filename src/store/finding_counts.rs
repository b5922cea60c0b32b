//! How many findings were open, over time.

use anyhow::Result;

use super::{Store, scopes, time};
use crate::model::{Scope, Time};

/// Neither count includes ignored or unmanaged findings.
#[derive(Clone, Copy, Default)]
pub struct OpenCounts {
    pub findings: i64,
    /// The findings that require a replacement.
    pub replacements: i64,
}

pub struct FindingCounts {
    /// When the first span starts.
    pub start: Time,
    /// The highest counts in each span of time, oldest first.
    pub spans: Vec<OpenCounts>,
}

/// One scope's scans in one span of time.
#[derive(sqlx::FromRow)]
struct SpanRow {
    span: i64,
    peak_findings: i64,
    peak_replacements: i64,
    last_findings: i64,
    last_replacements: i64,
}

const SPANS: &str = "
    SELECT span, peak_findings, peak_replacements,
        last.open_findings AS last_findings,
        last.open_replacements AS last_replacements
    FROM (
        SELECT (at - ?2) / ?3 AS span,
            max(open_findings) AS peak_findings,
            max(open_replacements) AS peak_replacements,
            max(at) AS last_at
        FROM scans
        WHERE scope_id = ?1 AND at >= ?2
        GROUP BY span
    )
    JOIN scans AS last ON scope_id = ?1 AND at = last_at";

impl Store {
    /// Sums the scopes' counts in equal spans of time up to `now`. The first span starts at `since`, or at the first
    /// scan if that is later.
    pub async fn finding_counts(&self, of: &[Scope], since: Time, now: Time, spans: usize) -> Result<FindingCounts> {
        let mut db = self.reader.begin().await?;
        let mut scopes = scopes::all(&mut db).await?;
        scopes.retain(|_, stored| of.contains(&stored.scope));
        let first_scan = scopes.values().map(|stored| stored.oldest_scan).min().unwrap_or(0);
        let start = first_scan.max(since.timestamp_millis());
        let span_millis = (now.timestamp_millis() - start).max(0) / spans as i64 + 1;

        let mut totals = vec![OpenCounts::default(); spans];
        for id in scopes.keys() {
            let rows = sqlx::query_as(SPANS).bind(id).bind(start).bind(span_millis).fetch_all(&mut *db).await?;
            add_scope(&mut totals, &rows);
        }
        Ok(FindingCounts { start: time(start), spans: totals })
    }
}

/// A span with no scan keeps the counts of the last scan before it.
fn add_scope(totals: &mut [OpenCounts], rows: &[SpanRow]) {
    let mut carried = OpenCounts::default();
    for (span, total) in (0..).zip(totals) {
        let mut peak = carried;
        if let Some(row) = rows.iter().find(|row| row.span == span) {
            peak = OpenCounts { findings: row.peak_findings, replacements: row.peak_replacements };
            carried = OpenCounts { findings: row.last_findings, replacements: row.last_replacements };
        }
        total.findings += peak.findings;
        total.replacements += peak.replacements;
    }
}
