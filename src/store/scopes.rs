//! The table of scopes, whose ids the other tables use.

use std::collections::HashMap;

use anyhow::Result;
use sqlx::SqliteConnection;

use crate::model::Scope;

/// The scope id of records that belong to no one scope.
pub const SHARED: i64 = 0;
/// The id of a scope that was never stored. No row has it, so every query about it finds nothing.
pub const NEVER_STORED: i64 = -1;

pub struct StoredScope {
    pub scope: Scope,
    /// The time of its oldest scan that is kept, or 0.
    pub oldest_scan: i64,
}

#[derive(sqlx::FromRow)]
struct ScopeRow {
    id: i64,
    provider: String,
    account: String,
    region: String,
    oldest_scan: i64,
}

/// The scope's id, or [`NEVER_STORED`].
pub async fn id(db: &mut SqliteConnection, scope: &Scope) -> Result<i64> {
    let id = sqlx::query_scalar("SELECT id FROM scopes WHERE provider = ? AND account = ? AND region = ?")
        .bind(scope.provider.as_str())
        .bind(scope.account.as_str())
        .bind(scope.region.as_str())
        .fetch_optional(db)
        .await?;
    Ok(id.unwrap_or(NEVER_STORED))
}

/// Stores the scope if it is new, and returns its id.
pub async fn add(db: &mut SqliteConnection, scope: &Scope) -> Result<i64> {
    sqlx::query("INSERT OR IGNORE INTO scopes (provider, account, region) VALUES (?, ?, ?)")
        .bind(scope.provider.as_str())
        .bind(scope.account.as_str())
        .bind(scope.region.as_str())
        .execute(&mut *db)
        .await?;
    id(db, scope).await
}

/// The time of the last scan, of any scope, that is no later than `at`.
pub async fn last_scan_up_to(db: &mut SqliteConnection, at: i64) -> Result<Option<i64>> {
    let query = "SELECT max((SELECT max(at) FROM scans WHERE scope_id = id AND at <= ?)) FROM scopes";
    Ok(sqlx::query_scalar(query).bind(at).fetch_one(db).await?)
}

/// Each scope by its id.
pub async fn all(db: &mut SqliteConnection) -> Result<HashMap<i64, StoredScope>> {
    let query = "
        SELECT id, provider, account, region,
            coalesce((SELECT min(at) FROM scans WHERE scope_id = id), 0) AS oldest_scan
        FROM scopes
        WHERE id > 0";
    let rows: Vec<ScopeRow> = sqlx::query_as(query).fetch_all(db).await?;
    let mut scopes = HashMap::new();
    for row in rows {
        let provider = row.provider.parse().map_err(anyhow::Error::msg)?;
        let scope = Scope { provider, account: row.account.into(), region: row.region.into() };
        scopes.insert(row.id, StoredScope { scope, oldest_scan: row.oldest_scan });
    }
    Ok(scopes)
}
