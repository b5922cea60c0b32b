//! The daemon's one loop. It starts scans, never two of a scope at once, and publishes each as it ends.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use tokio::sync::{mpsc, watch};
use tokio::task::{Id, JoinError, JoinSet, block_in_place};

use super::{Current, Published, log, metrics};
use crate::model::{Problem, Report, Scope};
use crate::scan::{Census, Job, Plan, Scanned, Scanner, SearchResult};

/// How long the audit log is left alone when no finding is due to be looked up.
const LOOKUP_PAUSE: Duration = Duration::from_secs(1);
/// How long a reload waits for the plan that it makes obsolete to stop.
const TIME_TO_ABANDON: Duration = Duration::from_secs(30);

pub struct Worker {
    configured: watch::Receiver<Current>,
    requests: mpsc::Receiver<()>,
    publisher: watch::Sender<Arc<Published>>,
    current: Current,
    report: Report,
    /// Holds at most one task, which plans with the current scanner.
    planning: JoinSet<Plan>,
    scans: JoinSet<anyhow::Result<Scanned>>,
    /// The scope of each task in `scans`.
    running: HashMap<Id, Scope>,
    /// The newest scan that came due for a scope while it was being scanned.
    waiting: HashMap<Scope, PendingScan>,
    census: Census,
    /// How many plans have been started.
    round: u64,
}

/// A job, with the scanner whose settings it was planned under.
struct PendingScan {
    scanner: Arc<Scanner>,
    job: Job,
}

type EndedScan = Result<(Id, anyhow::Result<Scanned>), JoinError>;

/// All that can give the worker something to do.
enum Trigger {
    Reconfigured,
    Planned(Result<Plan, JoinError>),
    ScanEnded(Box<EndedScan>),
    ScanRequested,
    CausesFound,
}

impl Worker {
    /// It starts from the report that is published.
    pub fn new(
        mut configured: watch::Receiver<Current>,
        requests: mpsc::Receiver<()>,
        publisher: watch::Sender<Arc<Published>>,
    ) -> Self {
        let current = configured.borrow_and_update().clone();
        let report = publisher.borrow().report.clone();
        Self {
            configured,
            requests,
            publisher,
            current,
            report,
            planning: JoinSet::new(),
            scans: JoinSet::new(),
            running: HashMap::new(),
            waiting: HashMap::new(),
            census: Census::default(),
            round: 0,
        }
    }

    pub async fn run(mut self) {
        let (causes_sender, mut causes_found) = mpsc::channel(1);
        // In a set, so that the task ends when the worker is dropped.
        let mut lookups = JoinSet::new();
        lookups.spawn(look_up_causes(self.configured.clone(), causes_sender));
        loop {
            match self.next_trigger(&mut causes_found).await {
                Trigger::ScanRequested => {
                    let scanner = self.current.scanner.clone();
                    self.planning.spawn(async move { scanner.plan().await });
                }
                Trigger::Planned(Ok(plan)) => {
                    self.start_plan(plan);
                    self.conclude().await;
                    self.publish().await;
                }
                Trigger::Planned(Err(error)) => {
                    self.fail_plan(&error);
                    self.publish().await;
                }
                Trigger::ScanEnded(first) => {
                    self.record_ended_scans(*first);
                    self.conclude().await;
                    self.publish().await;
                }
                Trigger::Reconfigured => {
                    self.reconfigure().await;
                    self.publish().await;
                }
                Trigger::CausesFound => self.publish_causes().await,
            }
        }
    }

    async fn next_trigger(&mut self, causes_found: &mut mpsc::Receiver<()>) -> Trigger {
        let can_plan = self.planning.is_empty();
        tokio::select! {
            // New settings come before the scan that is asked for with them.
            biased;
            Ok(()) = self.configured.changed() => Trigger::Reconfigured,
            Some(plan) = self.planning.join_next() => Trigger::Planned(plan),
            Some(ended) = self.scans.join_next_with_id() => Trigger::ScanEnded(Box::new(ended)),
            Some(()) = self.requests.recv(), if can_plan => Trigger::ScanRequested,
            () = self.current.scanner.late_answer(), if can_plan => Trigger::ScanRequested,
            Some(()) = causes_found.recv() => Trigger::CausesFound,
        }
    }

    async fn reconfigure(&mut self) {
        let new = self.configured.borrow_and_update().clone();
        if !Arc::ptr_eq(&new.scanner, &self.current.scanner) {
            // The old plan may be waiting for the very target that was taken out.
            // It cannot stop in the middle of parsing, though. Plans that piled up would each take their memory, and
            // the threads of the pool that they share would nest their work until a stack overflowed.
            tokio::time::timeout(TIME_TO_ABANDON, self.planning.shutdown()).await.ok();
            self.planning = JoinSet::new();
        }
        self.current = new;
    }

    fn start_plan(&mut self, plan: Plan) {
        self.round += 1;
        self.census.begin(&plan);
        log::resolved(&plan.closed);
        log::problems(&plan.overview.problems, Some(&self.report.overview.problems));
        self.report.scopes.retain(|scope, _| plan.overview.scopes.contains(scope));
        self.report.overview = plan.overview;
        self.waiting.clear();
        self.start_jobs(plan.jobs);
    }

    fn fail_plan(&mut self, error: &JoinError) {
        let error = Problem::new(format!("the scan could not be planned: {error}"));
        tracing::error!("{error}");
        Arc::make_mut(&mut self.report.overview).problems.errors = vec![error];
    }

    /// Once every scope has reported, settles the declarations that could be in several.
    async fn conclude(&mut self) {
        let Some(concluded) = self.current.scanner.conclude(&mut self.census).await else { return };
        if concluded.jobs.is_empty() {
            log::problems(&concluded.unplaced.problems, self.report.unplaced.as_ref().map(|last| &last.problems));
        }
        log::opened(&concluded.opened);
        log::resolved(&concluded.resolved);
        self.report.unplaced = Some(concluded.unplaced);
        self.start_jobs(concluded.jobs);
    }

    fn start_jobs(&mut self, jobs: Vec<Job>) {
        for job in jobs {
            self.start(PendingScan { scanner: self.current.scanner.clone(), job });
        }
    }

    fn start(&mut self, scan: PendingScan) {
        let scope = scan.job.scope.clone();
        if self.running.values().any(|running| *running == scope) {
            tracing::debug!(%scope, "its last scan is still running, so this one waits");
            self.waiting.insert(scope, scan);
        } else {
            let task = self.scans.spawn(async move { scan.scanner.run(scan.job).await });
            self.running.insert(task.id(), scope);
        }
    }

    /// Scans that ended together are published together.
    fn record_ended_scans(&mut self, first: EndedScan) {
        self.record_ended_scan(first);
        while let Some(ended) = self.scans.try_join_next_with_id() {
            self.record_ended_scan(ended);
        }
    }

    fn record_ended_scan(&mut self, ended: EndedScan) {
        let (id, result) = ended.unwrap_or_else(|panic| (panic.id(), Err(panic.into())));
        let Some(scope) = self.running.remove(&id) else { return };
        match result {
            Ok(scanned) => {
                log::scan(&scanned, self.report.scopes.get(&scope).map(|last| &last.scan.problems));
                self.census.record(&scope, scanned.search_result);
                if self.report.overview.scopes.contains(&scope) {
                    self.report.scopes.insert(scope.clone(), scanned.report);
                }
            }
            Err(error) => {
                tracing::error!(%scope, "the scan failed: {error:#}");
                self.census.record(&scope, SearchResult::of_failed_scan());
                if let Some(last) = self.report.scopes.get_mut(&scope) {
                    Arc::make_mut(last).scan.problems.errors = vec![Problem::of(&scope, format!("{error:#}"))];
                }
            }
        }
        if let Some(next) = self.waiting.remove(&scope) {
            self.start(next);
        }
    }

    async fn publish(&mut self) {
        self.annotate().await;
        let settings = &self.current.settings.metrics;
        let metrics = block_in_place(|| metrics::of_report(&self.report, settings, self.current.refused.as_deref()));
        self.send(metrics.into());
    }

    /// No metric depends on a cause, so the metrics are not worked out again.
    async fn publish_causes(&mut self) {
        self.annotate().await;
        let metrics = self.publisher.borrow().metrics.clone();
        self.send(metrics);
    }

    fn send(&self, metrics: Bytes) {
        self.publisher.send_replace(Arc::new(Published { report: self.report.clone(), metrics, round: self.round }));
    }

    async fn annotate(&mut self) {
        let notices_before = self.report.notices.clone();
        self.current.scanner.annotate(&mut self.report).await;
        log::new_warnings(&self.report.notices, &notices_before);
        if let Some(reason) = &self.current.refused {
            self.report.notices.push(Problem::new(format!("the config was not reloaded: {reason}")));
        }
    }
}

async fn look_up_causes(current: watch::Receiver<Current>, found: mpsc::Sender<()>) {
    loop {
        let scanner = current.borrow().scanner.clone();
        if scanner.look_up_causes().await {
            found.try_send(()).ok();
        } else {
            tokio::time::sleep(LOOKUP_PAUSE).await;
        }
    }
}
