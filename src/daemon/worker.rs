//! The daemon's one loop. It starts scans, never two of a scope at once, and publishes each as it ends.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::task::{Id, JoinError, JoinSet, block_in_place};

use super::{Current, Published, metrics};
use crate::model::{Finding, Problem, Problems, Report, Resolution, Scope};
use crate::scan::{Census, Concluded, Job, Plan, Scanned, Scanner};

struct Worker {
    current: Current,
    report: Report,
    scans: JoinSet<anyhow::Result<Scanned>>,
    running: HashMap<Id, Scope>,
    /// The newest scan that came due for a scope while it was being scanned.
    waiting: HashMap<Scope, (Arc<Scanner>, Job)>,
    census: Census,
}

pub async fn run(
    mut configured: watch::Receiver<Current>,
    report: Report,
    mut requests: mpsc::Receiver<()>,
    publish: watch::Sender<Arc<Published>>,
) {
    let current = configured.borrow_and_update().clone();
    let mut worker = Worker {
        current,
        report,
        scans: JoinSet::new(),
        running: HashMap::new(),
        waiting: HashMap::new(),
        census: Census::default(),
    };
    let (mut planning, mut lookups, (answered, mut answers)) = (JoinSet::new(), JoinSet::new(), mpsc::channel(1));
    lookups.spawn(look_up_causes(configured.clone(), answered));
    loop {
        let scanner = worker.current.scanner.clone();
        let asked = async {
            tokio::select! {
                _ = requests.recv() => {}
                () = scanner.late.notified() => {}
            }
        };
        let mut metrics = None;
        tokio::select! {
            // New settings come before the scan that is asked for with them.
            biased;
            Ok(()) = configured.changed() => {
                worker.current = configured.borrow_and_update().clone();
                if !Arc::ptr_eq(&scanner, &worker.current.scanner) {
                    // The old plan may be waiting for the very target that was taken out.
                    planning = JoinSet::new();
                }
            }
            Some(plan) = planning.join_next() => match plan {
                Ok((scanner, plan)) => {
                    worker.planned(&scanner, plan);
                    worker.conclude().await;
                }
                Err(error) => {
                    let error = Problem::new(format!("the scan could not be planned: {error}"));
                    tracing::error!("{error}");
                    Arc::make_mut(&mut worker.report.overview).problems.errors = vec![error];
                }
            },
            Some(ended) = worker.scans.join_next_with_id() => {
                worker.all_ended(ended);
                worker.conclude().await;
            }
            () = asked, if planning.is_empty() => {
                let scanner = scanner.clone();
                planning.spawn(async move { (scanner.clone(), scanner.plan().await) });
                continue;
            }
            // No metric depends on a cause.
            Some(()) = answers.recv() => metrics = Some(publish.borrow().metrics.clone()),
        }
        let (Current { scanner, settings, refused }, report) = (&worker.current, &mut worker.report);
        let known = report.notices.clone();
        scanner.annotate(report).await;
        for notice in report.notices.iter().filter(|notice| !known.contains(notice)) {
            tracing::warn!(warning = notice.to_string(), "warning");
        }
        report.notices.extend(refused.iter().map(|why| Problem::new(format!("the config was not reloaded: {why}"))));
        let render = || block_in_place(|| metrics::of_report(report, &settings.metrics, refused.is_some()));
        publish.send_replace(Arc::new(Published { metrics: metrics.unwrap_or_else(render), report: report.clone() }));
    }
}

async fn look_up_causes(current: watch::Receiver<Current>, answered: mpsc::Sender<()>) {
    loop {
        let scanner = current.borrow().scanner.clone();
        match scanner.look_up_causes().await {
            true => drop(answered.try_send(())),
            false => tokio::time::sleep(Duration::from_secs(1)).await,
        }
    }
}

impl Worker {
    fn planned(&mut self, scanner: &Arc<Scanner>, plan: Plan) {
        plan.announce(&mut self.census);
        log_lives(&[], plan.closed());
        let Plan { overview, jobs, .. } = plan;
        log_new(&overview.problems, Some(&self.report.overview.problems));
        self.report.scopes.retain(|scope, _| overview.scopes.contains(scope));
        self.report.overview = overview;
        self.waiting.clear();
        jobs.into_iter().for_each(|job| self.start(scanner.clone(), job));
    }

    /// Once every scope has been heard, settles the declarations that could be in several.
    async fn conclude(&mut self) {
        let scanner = self.current.scanner.clone();
        let Some(Concluded { unplaced, jobs, opened, resolved }) = scanner.conclude(&mut self.census).await else {
            return;
        };
        if jobs.is_empty() {
            log_new(&unplaced.problems, self.report.unplaced.as_ref().map(|last| &last.problems));
        }
        log_lives(&opened, &resolved);
        self.report.unplaced = Some(unplaced);
        jobs.into_iter().for_each(|job| self.start(scanner.clone(), job));
    }

    fn start(&mut self, scanner: Arc<Scanner>, job: Job) {
        let scope = job.scope.clone();
        if self.running.values().any(|running| *running == scope) {
            tracing::debug!(%scope, "its last scan is still running, so this one waits");
            self.waiting.insert(scope, (scanner, job));
        } else {
            self.running.insert(self.scans.spawn(async move { scanner.run(job).await }).id(), scope);
        }
    }

    /// Scans that ended together are published together.
    fn all_ended(&mut self, first: Result<(Id, anyhow::Result<Scanned>), JoinError>) {
        let mut next = Some(first);
        while let Some(ended) = next {
            match ended {
                Ok((id, result)) => self.ended(id, result),
                Err(error) => self.ended(error.id(), Err(error.into())),
            }
            next = self.scans.try_join_next_with_id();
        }
    }

    fn ended(&mut self, id: Id, result: anyhow::Result<Scanned>) {
        let Some(scope) = self.running.remove(&id) else { return };
        match result {
            Ok(scanned) => {
                log_scan(&scanned, self.report.scopes.get(&scope).map(|last| &last.scan.problems));
                self.census.hear(&scope, Some(scanned.heard));
                if self.report.overview.scopes.contains(&scope) {
                    self.report.scopes.insert(scope.clone(), scanned.report);
                }
            }
            Err(error) => {
                tracing::error!(%scope, "the scan failed: {error:#}");
                self.census.hear(&scope, None);
                if let Some(last) = self.report.scopes.get_mut(&scope) {
                    Arc::make_mut(last).scan.problems.errors = vec![Problem::of(&scope, format!("{error:#}"))];
                }
            }
        }
        if let Some((scanner, job)) = self.waiting.remove(&scope) {
            self.start(scanner, job);
        }
    }
}

/// Errors are logged at each scan; a warning only when it first appears.
fn log_new(problems: &Problems, before: Option<&Problems>) {
    for error in &problems.errors {
        tracing::error!(error = error.to_string(), "incomplete");
    }
    let known: std::collections::BTreeSet<_> = before.iter().flat_map(|before| &before.warnings).collect();
    for warning in problems.warnings.iter().filter(|warning| !known.contains(warning)) {
        tracing::warn!(warning = warning.to_string(), "warning");
    }
}

fn log_lives(opened: &[Finding], resolved: &[(Finding, Resolution)]) {
    let log = |finding: &Finding, resolution: Option<&str>, event: &str| {
        let subject = &finding.subject;
        tracing::info!(
            scope = %subject.resource.scope,
            finding = finding.id.as_str(),
            kind = finding.kind.as_str(),
            resource = subject.resource.id.as_deref(),
            address = subject.declared.as_ref().map(|declared| declared.address.as_str()),
            owner = subject.owner.as_ref().map(|owner| owner.name.as_str()),
            replacement = finding.replacement.as_str(),
            resolution,
            detail = finding.message,
            "{event}"
        );
    };
    opened.iter().filter(|finding| finding.reason.is_none()).for_each(|finding| log(finding, None, "finding opened"));
    resolved.iter().for_each(|(finding, resolution)| log(finding, Some(resolution.as_str()), "finding resolved"));
}

fn log_scan(Scanned { report, opened, resolved, .. }: &Scanned, before: Option<&Problems>) {
    let scan = &report.scan;
    log_new(&scan.problems, before);
    log_lives(opened, resolved);
    let seconds = (scan.finished_at - scan.started_at).as_seconds_f64();
    let (resources, findings) = (report.resources.len(), report.findings.len());
    tracing::info!(scope = %scan.scope, resources, findings, api_calls = scan.api_calls, seconds, "scan finished");
}
