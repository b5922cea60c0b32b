//! What `doctor` finds.

use serde::Serialize;

use super::{Problems, Scope, Str, words};

words! {
    /// Worst first.
    Health {
        /// Scans are incomplete.
        Failed = "failed",
        /// Scans are complete, but leave something unverified or unexplained.
        Limited = "limited",
        /// The scope has no resource to try the call on.
        Untried = "untried",
        Ok = "ok",
    }
}

#[derive(Serialize)]
pub struct Diagnosis {
    pub schema: u32,
    pub sources: Vec<SourceHealth>,
    pub scopes: Vec<ScopeHealth>,
    /// `None` if there is no such file yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub database: Option<DatabaseHealth>,
    #[serde(flatten)]
    pub problems: Problems,
}

#[derive(Serialize)]
pub struct SourceHealth {
    pub name: Str,
    pub status: Health,
    /// `None` for a specification.
    pub declarations: Option<usize>,
}

#[derive(Serialize)]
pub struct ScopeHealth {
    #[serde(flatten)]
    pub scope: Scope,
    pub status: Health,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Check {
    /// `None` for what is wrong with the whole scope.
    pub permission: Option<String>,
    pub status: Health,
    pub message: Option<String>,
    /// What scans cannot do without the permission.
    pub cost: Option<&'static str>,
}

#[derive(Serialize)]
pub struct DatabaseHealth {
    pub path: String,
    pub status: Health,
    /// `None` if it cannot be read.
    pub size_bytes: Option<u64>,
    /// The size at which the daemon prunes it.
    pub max_size_bytes: Option<u64>,
    pub disk_free_bytes: Option<u64>,
    pub messages: Vec<String>,
}

impl Diagnosis {
    pub fn worst(&self) -> Health {
        if !self.problems.errors.is_empty() {
            return Health::Failed;
        }
        let of_sources = self.sources.iter().map(|source| source.status);
        let of_scopes = self.scopes.iter().map(|scope| scope.status);
        let of_database = self.database.as_ref().map(|database| database.status);
        of_sources.chain(of_scopes).chain(of_database).min().unwrap_or(Health::Ok)
    }
}
