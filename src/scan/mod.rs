//! The pipeline that `check`, `serve` and `demo` share: plan the scopes, then scan and store each on its own.

mod last_good;
mod plan;
mod run;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::SubsecRound;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use crate::declared::Source;
use crate::drift::Rule;
use crate::files::Input;
use crate::live::Meter;
use crate::model::{Digester, Report, Str, Time};
use crate::store::Store;
pub use plan::{Job, Plan};
pub use run::Scanned;

const SCOPES_AT_ONCE: usize = 16;

#[derive(Clone)]
pub struct Settings {
    pub sources: Vec<Source>,
    /// Recorded answers, in place of the cloud.
    pub live: Vec<Input>,
    /// Empty for those that the declarations name.
    pub regions: Vec<Str>,
    pub profile: Option<String>,
    pub provider_configs: BTreeMap<Str, Str>,
    pub ignore: Vec<Rule>,
    pub deep: bool,
    /// Per-instance calls a scope and scan, unless `deep`.
    pub attribute_budget: usize,
    pub rate_share: f64,
    /// For reading one scope, unless `deep`.
    pub deadline: Duration,
    pub keep_user_data: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sources: Vec::new(),
            live: Vec::new(),
            regions: Vec::new(),
            profile: None,
            provider_configs: BTreeMap::new(),
            ignore: Vec::new(),
            deep: false,
            attribute_budget: 400,
            rate_share: 0.5,
            deadline: Duration::from_secs(600),
            keep_user_data: false,
        }
    }
}

pub struct Scanner {
    settings: Settings,
    pub store: Option<Store>,
    pub meter: Arc<Meter>,
    digester: Digester,
    slots: Semaphore,
}

/// To the millisecond, as it is stored.
pub fn now() -> Time {
    chrono::Utc::now().trunc_subsecs(3)
}

impl Scanner {
    pub fn new(settings: Settings, store: Option<Store>) -> Arc<Self> {
        let key = store.as_ref().map_or_else(Digester::random, |store| store.digester);
        let digester = Digester { keep_text: settings.keep_user_data, ..key };
        Arc::new(Self {
            meter: Arc::new(Meter::new(settings.rate_share)),
            settings,
            store,
            digester,
            slots: Semaphore::new(SCOPES_AT_ONCE),
        })
    }

    /// One scan of every scope.
    pub async fn scan(self: Arc<Self>) -> Result<Report> {
        let Plan { overview, jobs } = self.plan().await;
        let mut scans = JoinSet::new();
        for job in jobs {
            let scanner = self.clone();
            scans.spawn(async move { scanner.run(job).await });
        }
        let mut report = Report { overview, ..Report::default() };
        for scanned in scans.join_all().await {
            let scope = scanned?.report;
            report.scopes.insert(scope.scan.scope.clone(), scope);
        }
        Ok(report)
    }
}
