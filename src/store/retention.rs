//! Forgets the past that is older than the retention.

use std::time::Duration;

use anyhow::Result;

use super::Store;
use crate::model::Time;

impl Store {
    pub async fn prune(&self, now: Time, retention: Duration) -> Result<()> {
        let before = now.timestamp_millis().saturating_sub(retention.as_millis().try_into().unwrap_or(i64::MAX));
        let old = "DELETE FROM scans WHERE at < (SELECT max(at) FROM scans kept WHERE kept.scope_id = scans.scope_id AND at <= ?)";
        sqlx::query(old).bind(before).execute(&self.writer).await?;
        Ok(())
    }
}
