//! The pipeline that `check`, `serve` and `demo` share. [`Scanner::scan`] shows it whole:
//!
//! 1. [`Scanner::plan`] loads the sources, finds the scopes, and places each declaration.
//! 2. [`Scanner::run`] scans and stores one scope (`one_scope`). Scopes run side by side.
//! 3. [`Scanner::conclude`] settles the declarations that could be in several scopes (`placement`).
//! 4. [`Scanner::annotate`] adds what takes the whole report to tell.

mod audit_log;
mod concurrency;
mod doctor;
#[cfg(test)]
mod fixtures;
mod lookups;
mod notices;
mod offline;
mod one_scope;
mod placement;
mod plan;
mod preview;
mod proposal;
mod reader;
mod region;
mod scopes;
mod settings;
mod sources;
mod specs;
mod targets;
mod template_search;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::SubsecRound;
use tokio::task::JoinSet;

use crate::clouds::{Memory, Meter};
use crate::model::{Declaration, Digester, Estate, Need, Problem, Problems, Report, Time};
use crate::spec::Catalog;
use crate::store::Store;
use audit_log::AuditLog;
use concurrency::ConcurrencyLimit;
pub use one_scope::Scanned;
use one_scope::ScopeScan;
pub use placement::{Census, Concluded, SearchResult};
pub use plan::{Job, Plan};
use reader::ScopeReader;
pub use region::Region;
use scopes::ScopeFinder;
pub use scopes::Shard;
pub use settings::Settings;
use sources::{Connectivity, Sources};
pub use sources::{Origin, Source};
use specs::SpecLibrary;
pub use specs::{SpecSource, stored_spec};
pub use targets::{ALL_REGIONS, Accounts, Target};
pub use template_search::{FoundTemplate, TemplateSearch};

/// The parts of a scan. Each keeps what it needs from one scan to the next.
pub struct Scanner {
    settings: Arc<Settings>,
    configured_at: Time,
    pub store: Option<Arc<Store>>,
    pub meter: Arc<Meter>,
    digester: Digester,
    sources: Sources,
    scopes: ScopeFinder,
    specs: SpecLibrary,
    limit: ConcurrencyLimit,
    reader: ScopeReader,
    audit_log: AuditLog,
}

impl Scanner {
    pub fn new(settings: Settings, store: Option<Store>) -> Arc<Self> {
        let reader = ScopeReader::new(&settings);
        Self::assemble(settings, store.map(Arc::new), Arc::default(), reader)
    }

    /// A scanner with other settings, and the same database, call counts, pace and stacks.
    pub fn reconfigured(&self, settings: Settings) -> Arc<Self> {
        let reader = self.reader.reconfigured(&settings);
        Self::assemble(settings, self.store.clone(), self.meter.clone(), reader)
    }

    fn assemble(settings: Settings, store: Option<Arc<Store>>, meter: Arc<Meter>, reader: ScopeReader) -> Arc<Self> {
        meter.set_share(settings.rate_share);
        let key = store.as_ref().map_or_else(Digester::random, |store| store.digester);
        let digester = Digester { keep_text: settings.keep_user_data, ..key };
        let settings = Arc::new(settings);
        Arc::new(Self {
            sources: Sources::new(settings.clone(), digester),
            scopes: ScopeFinder::new(settings.clone(), meter.clone(), digester),
            specs: SpecLibrary::new(&settings.specs),
            limit: ConcurrencyLimit::new(settings.concurrency),
            reader,
            audit_log: AuditLog::default(),
            configured_at: now(),
            digester,
            settings,
            store,
            meter,
        })
    }

    /// One scan of every scope.
    pub async fn scan(self: Arc<Self>) -> Result<Report> {
        let plan = self.plan().await;
        // No further scan needs what was parsed, and the estate can use its memory.
        self.sources.forget().await;

        let mut census = Census::default();
        census.begin(&plan);
        let mut report = Report { overview: plan.overview, ..Report::default() };
        let mut jobs = plan.jobs;
        loop {
            for scanned in self.run_all(jobs).await? {
                let scope = scanned.report.scan.scope.clone();
                census.record(&scope, scanned.search_result);
                report.scopes.insert(scope, scanned.report);
            }
            let Some(concluded) = self.conclude(&mut census).await else { break };
            report.unplaced = Some(concluded.unplaced);
            jobs = concluded.jobs;
            if jobs.is_empty() {
                break;
            }
        }
        self.annotate(&mut report).await;
        Ok(report)
    }

    async fn run_all(self: &Arc<Self>, jobs: Vec<Job>) -> Result<Vec<Scanned>> {
        let mut scans = JoinSet::new();
        for job in jobs {
            let scanner = self.clone();
            scans.spawn(async move { scanner.run(job).await });
        }
        scans.join_all().await.into_iter().collect()
    }

    /// Scans one scope, once few enough others are being read. Fails only if the database cannot be read.
    pub async fn run(&self, job: Job) -> Result<Scanned> {
        let _slot = self.limit.acquire(&job.scope).await;
        let scan = ScopeScan {
            scope: &job.scope,
            plan: &job.context,
            assignment: job.assignment.as_ref(),
            settings: &self.settings,
            store: self.store.as_deref(),
            reader: &self.reader,
            started_at: now(),
        };
        scan.run(job.cloud).await
    }

    /// `None` until every scope has reported to the census.
    pub async fn conclude(&self, census: &mut Census) -> Option<Concluded> {
        census.conclude(self.store.as_deref(), &self.settings.ignore).await
    }

    /// Adds who caused each finding, and warnings of ignore rules that no longer do anything.
    pub async fn annotate(&self, report: &mut Report) {
        if let Some(store) = &self.store {
            report.causes = Arc::new(store.causes(None).await.unwrap_or_default());
        }
        report.notices = notices::of_ignore_rules(&self.settings.ignore, self.configured_at, report, now());
    }

    /// Ends when a target that the last plan went without has answered, so that it is worth planning again.
    pub async fn late_answer(&self) {
        self.scopes.late_answer().await;
    }

    /// Looks in the audit log for the cause of one due finding of each scope. Returns whether there was any.
    pub async fn look_up_causes(&self) -> bool {
        match (&self.store, self.settings.cloudtrail_retry) {
            (Some(store), Some(retry)) => self.audit_log.look_up_causes(store, retry).await,
            _ => false,
        }
    }

    /// Asks each specification's URL for a new version. Returns whether a scan would now say something else.
    pub async fn refresh_specs(&self) -> bool {
        self.specs.refresh(self.store.as_deref()).await
    }

    /// The specifications of the last plan.
    pub async fn catalog(&self) -> Arc<Catalog> {
        self.specs.last_catalog().await
    }

    /// Reads the declarations with no cloud, and holds them against the specifications.
    pub async fn validate(&self) -> (Vec<Arc<Declaration>>, Problems) {
        let loaded = self.sources.load(Connectivity::Validating, self.store.as_deref()).await;
        let mut declarations = loaded.offline();
        let mut problems = loaded.problems;
        let specs = self.specs.load(None, &mut problems).await;
        problems.append(offline::violations(&declarations, &specs.catalog));
        if specs.catalog.describes_code() {
            let written = self.sources.written().await;
            problems.append(offline::violations(&written.blocks, &specs.catalog));
            written.lend_bodies(&mut declarations);
            problems.warnings.extend(offline::lacking_code(&declarations, &specs.catalog));
            problems.append(written.problems);
        }
        problems.sort();
        (declarations, problems)
    }

    /// What the versions of a specification in `catalog` mean for the declarations, with no cloud.
    pub async fn impact(&self, catalog: &Catalog) -> Report {
        if catalog.describes_code() {
            let written = self.sources.load_only_code().await;
            return offline::impact(&written.blocks, written.problems, catalog, &self.settings.ignore, now());
        }
        let loaded = self.sources.load(Connectivity::Validating, self.store.as_deref()).await;
        offline::impact(&loaded.offline(), loaded.problems, catalog, &self.settings.ignore, now())
    }

    /// Each scope's estate, with what `needs` asks for. Nothing is judged or stored.
    pub async fn estates(&self, needs: impl Fn(&Estate) -> BTreeSet<Need>) -> Result<(Vec<Estate>, Problems)> {
        let store = self.store.as_deref();
        let loaded = self.sources.load(self.settings.connectivity(), store).await;
        let mut problems = Problems::default();
        let mut estates = Vec::new();
        for (scope, cloud) in self.scopes.find(&loaded, store, &mut problems).await.clouds {
            let memory = match store {
                Some(store) => store.recall(&scope).await?.memory,
                None => Memory::default(),
            };
            let mut open = self.reader.open(&scope, cloud, memory, now()).await;
            while open.fetch(needs(open.estate())).await {}
            let read = open.close();
            problems.append(read.problems);
            estates.push(read.estate);
        }
        Ok((estates, problems))
    }
}

/// To the millisecond, as it is stored.
pub fn now() -> Time {
    chrono::Utc::now().trunc_subsecs(3)
}

fn overdue(deadline: Duration) -> String {
    format!("it was not read within {}; raise scan.deadline", humantime::format_duration(deadline))
}

fn cannot_write(error: &anyhow::Error) -> Problem {
    Problem::new(format!("cannot write to the database: {error}"))
}
