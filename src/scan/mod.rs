//! The pipeline that `check`, `serve` and `demo` share: plan the scopes, then scan and store each on its own.

mod annotate;
mod causes;
mod census;
mod clouds;
mod doctor;
mod download;
mod homes;
mod impact;
mod last_good;
mod lookups;
mod plan;
mod region;
mod roaming;
mod run;
mod shard;
mod sight;
mod sources;
mod specs;
mod targets;
mod template_search;
mod unplaced;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::SubsecRound;
use tokio::sync::{Mutex, Notify, Semaphore};
use tokio::task::JoinSet;

use crate::clouds::{Account, Meter, alibaba};
use crate::compare::Rule;
use crate::files::Input;
use crate::formats;
use crate::model::{Declaration, Digester, Problem, Problems, Report, Scope, Stack, Str, Time};
use crate::spec::Catalog;
use crate::store::Store;
pub use census::Census;
pub use clouds::Region;
pub use plan::{Job, Plan};
pub use run::Scanned;
pub use shard::Shard;
pub use sources::{Origin, Source};
pub use specs::{SpecSource, stored_spec};
pub use targets::{ALL_REGIONS, Accounts, Target};
pub use template_search::{FoundTemplate, TemplateSearch};
pub use unplaced::Concluded;

#[derive(Clone)]
pub struct Settings {
    pub sources: Vec<Source>,
    /// Names and patterns of stacks whose deployed templates are wanted.
    pub stacks: Vec<Str>,
    /// Recorded answers, in place of the cloud.
    pub live: Vec<Input>,
    /// Empty for those that the declarations name.
    pub regions: Vec<Region>,
    /// A provider that has none is scanned with its usual credentials.
    pub targets: Vec<Target>,
    pub shard: Shard,
    /// Scopes at once. One region takes at most half of them.
    pub concurrency: usize,
    /// How long a plan waits for the last few targets, once the others have answered; `None` until the deadline.
    pub patience: Option<Duration>,
    pub profile: Option<String>,
    pub alibaba_profile: Option<String>,
    pub alibaba_endpoints: alibaba::Endpoints,
    pub provider_configs: BTreeMap<Str, Str>,
    pub specs: Vec<SpecSource>,
    pub ignore: Vec<Rule>,
    pub deep: bool,
    /// Per-instance calls a scope and scan, unless `deep`.
    pub attribute_budget: usize,
    pub rate_share: f64,
    /// For reading one scope, unless `deep`.
    pub deadline: Duration,
    /// When to look in CloudTrail again after a finding opens; `None` for not at all.
    pub cloudtrail_retry: Option<Duration>,
    /// How long the past is kept; `None` for ever.
    pub retention: Option<Duration>,
    pub keep_user_data: bool,
    /// Keep declarations as they are written, even with no specification in `specs`.
    pub keep_bodies: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sources: Vec::new(),
            stacks: Vec::new(),
            live: Vec::new(),
            regions: Vec::new(),
            targets: Vec::new(),
            shard: Shard::ONLY,
            concurrency: 32,
            patience: None,
            profile: None,
            alibaba_profile: None,
            alibaba_endpoints: alibaba::Endpoints::default(),
            provider_configs: BTreeMap::new(),
            specs: Vec::new(),
            ignore: Vec::new(),
            deep: false,
            attribute_budget: 400,
            rate_share: 0.5,
            deadline: Duration::from_secs(600),
            cloudtrail_retry: Some(Duration::from_mins(5)),
            retention: None,
            keep_user_data: false,
            keep_bodies: false,
        }
    }
}

pub struct Scanner {
    settings: Settings,
    pub store: Option<Arc<Store>>,
    pub meter: Arc<Meter>,
    options: Arc<formats::Options>,
    parsed: Mutex<formats::Cache>,
    /// Each scope's stacks as they were last read.
    stacks: Mutex<HashMap<Scope, BTreeMap<Str, Stack>>>,
    library: specs::Library,
    /// The specifications and the accounts of the last plan.
    pub catalog: Mutex<Arc<Catalog>>,
    accounts: Mutex<HashMap<Scope, Arc<dyn Account>>>,
    trail_failed_at: Mutex<HashMap<Scope, Time>>,
    discovery: targets::Discovery,
    /// Told when a target that the last plan went without has answered.
    pub late: Arc<Notify>,
    slots: Semaphore,
    slots_by_region: Mutex<HashMap<Str, Arc<Semaphore>>>,
}

fn overdue(deadline: Duration) -> String {
    format!("it was not read within {}; raise scan.deadline", humantime::format_duration(deadline))
}

/// To the millisecond, as it is stored.
pub fn now() -> Time {
    chrono::Utc::now().trunc_subsecs(3)
}

/// A warning for each type that the given specifications say nothing of.
fn uncovered(catalog: &Catalog, declarations: &[Arc<Declaration>]) -> Vec<Problem> {
    let uncovered =
        declarations.iter().filter(|one| !catalog.is_empty() && !catalog.has_unread && !catalog.covers(one));
    let types: std::collections::BTreeSet<_> = uncovered.map(|one| &one.type_name).collect();
    types
        .into_iter()
        .map(|name| Problem::new(format!("no specification that was given has {name}, so it is not held against one")))
        .collect()
}

impl Scanner {
    pub fn new(settings: Settings, store: Option<Store>) -> Arc<Self> {
        Self::with(settings, store.map(Arc::new), Arc::default())
    }

    /// The same database, counts and pace, under other settings.
    pub fn reconfigured(&self, settings: Settings) -> Arc<Self> {
        Self::with(settings, self.store.clone(), self.meter.clone())
    }

    fn with(settings: Settings, store: Option<Arc<Store>>, meter: Arc<Meter>) -> Arc<Self> {
        meter.set_share(settings.rate_share);
        let late = Arc::<Notify>::default();
        let key = store.as_ref().map_or_else(Digester::random, |store| store.digester);
        let digester = Digester { keep_text: settings.keep_user_data, ..key };
        let keep_bodies = settings.keep_bodies || !settings.specs.is_empty();
        let options =
            Arc::new(formats::Options { digester, provider_configs: settings.provider_configs.clone(), keep_bodies });
        Arc::new(Self {
            discovery: targets::Discovery::new(&settings, meter.clone(), digester, late.clone()),
            meter,
            late,
            slots: Semaphore::new(settings.concurrency),
            slots_by_region: Mutex::default(),
            library: specs::Library::new(&settings.specs),
            settings,
            store,
            options,
            parsed: Mutex::default(),
            catalog: Mutex::default(),
            accounts: Mutex::default(),
            trail_failed_at: Mutex::default(),
            stacks: Mutex::default(),
        })
    }

    fn has_stacks(&self, loaded: &formats::Loaded) -> bool {
        !loaded.templates.is_empty() || !self.settings.stacks.is_empty()
    }

    /// Asks each specification's URL for a new version. Returns whether a scan would now say something else.
    pub async fn refresh_specs(&self) -> bool {
        self.library.refresh(self.store.as_deref()).await
    }

    /// Reads the declarations with no cloud, and holds them against the specifications.
    pub async fn validate(&self) -> (Vec<Arc<Declaration>>, Problems) {
        let loaded = self.load(false).await;
        let (declarations, mut problems) = (loaded.offline(), loaded.problems);
        let (catalog, _) = self.library.catalog(None, &mut problems).await;
        problems.errors.extend(declarations.iter().flat_map(|declaration| catalog.violations(declaration)));
        problems.warnings.extend(uncovered(&catalog, &declarations));
        problems.warnings.extend(catalog.lapses(declarations.iter()));
        problems.sort();
        (declarations, problems)
    }

    /// One scan of every scope.
    pub async fn scan(self: Arc<Self>) -> Result<Report> {
        let plan = self.plan().await;
        let mut census = Census::default();
        plan.announce(&mut census);
        let Plan { overview, mut jobs, .. } = plan;
        // No further scan needs what was parsed, and the estate can use its memory.
        *self.parsed.lock().await = Default::default();
        let mut report = Report { overview, ..Report::default() };
        loop {
            let mut scans = JoinSet::new();
            for job in jobs {
                let scanner = self.clone();
                scans.spawn(async move { scanner.run(job).await });
            }
            for scanned in scans.join_all().await {
                let Scanned { report: scope, heard, .. } = scanned?;
                census.hear(&scope.scan.scope, Some(heard));
                report.scopes.insert(scope.scan.scope.clone(), scope);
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
}
