//! What `doctor` finds.

use serde::Serialize;

use super::{Problems, Scope, Str, words};

words! {
    /// Worst first.
    Health {
        /// Scans are incomplete.
        Failed = "failed",
        /// Scans are complete, and say less.
        Limited = "limited",
        Untried = "untried",
        Ok = "ok",
    }
}

#[derive(Serialize)]
pub struct Diagnosis {
    pub schema: u32,
    pub sources: Vec<SourceHealth>,
    pub scopes: Vec<ScopeHealth>,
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
    /// What is lost without it.
    pub cost: Option<&'static str>,
}

impl Diagnosis {
    pub fn worst(&self) -> Health {
        let parts = self.sources.iter().map(|one| one.status).chain(self.scopes.iter().map(|one| one.status));
        parts.chain(self.problems.errors.first().map(|_| Health::Failed)).min().unwrap_or(Health::Ok)
    }
}
