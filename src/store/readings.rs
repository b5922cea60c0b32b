//! The last reading of each per-instance attribute, and what the audit log has said since.

use std::collections::HashMap;

use anyhow::Result;
use sqlx::SqliteConnection;

use crate::clouds::Readings;

/// The key of one row. Each other key is an instance and a field, as JSON.
const TRAIL: &str = "trail";
/// Comes before the key of a statement.
const STATEMENT: &str = "statement ";

pub async fn read(db: &mut SqliteConnection, scope: i64) -> Result<Readings> {
    let mut readings = Readings::default();
    for (key, body) in rows(db, scope).await? {
        if key == TRAIL {
            readings.trail = serde_json::from_str(&body)?;
        } else if let Some(key) = key.strip_prefix(STATEMENT) {
            readings.statements.insert(serde_json::from_str(key)?, serde_json::from_str(&body)?);
        } else {
            readings.by_attribute.insert(serde_json::from_str(&key)?, serde_json::from_str(&body)?);
        }
    }
    Ok(readings)
}

pub async fn replace(db: &mut SqliteConnection, scope: i64, readings: &Readings) -> Result<()> {
    let mut stored = HashMap::<String, String>::from_iter(rows(db, scope).await?);
    let mut wanted = vec![(TRAIL.to_owned(), serde_json::to_string(&readings.trail)?)];
    for (key, reading) in &readings.by_attribute {
        wanted.push((serde_json::to_string(key)?, serde_json::to_string(reading)?));
    }
    for (key, statement) in &readings.statements {
        wanted.push((format!("{STATEMENT}{}", serde_json::to_string(key)?), serde_json::to_string(statement)?));
    }
    for (key, body) in wanted {
        if stored.remove(&key).as_ref() != Some(&body) {
            let insert = "INSERT OR REPLACE INTO readings (scope_id, key, body) VALUES (?, ?, ?)";
            sqlx::query(insert).bind(scope).bind(key).bind(body).execute(&mut *db).await?;
        }
    }
    for key in stored.into_keys() {
        let delete = "DELETE FROM readings WHERE scope_id = ? AND key = ?";
        sqlx::query(delete).bind(scope).bind(key).execute(&mut *db).await?;
    }
    Ok(())
}

async fn rows(db: &mut SqliteConnection, scope: i64) -> Result<Vec<(String, String)>> {
    Ok(sqlx::query_as("SELECT key, body FROM readings WHERE scope_id = ?").bind(scope).fetch_all(db).await?)
}
