//! Acts on the schedules and on SIGHUP, by asking for scans and by changing the settings in force.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, ensure};
use tokio::signal::unix::Signal;
use tokio::sync::{mpsc, watch};

use super::{Current, Reload, Schedule, Settings};

/// Each reload starts the next scan afresh, so in a storm of signals the pause between two doubles up to the longest.
/// The signals that arrive during a pause count as one.
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub struct Control {
    /// Each of these channels has one slot: requests that arrive while one waits are the same request.
    pub request_scan: mpsc::Sender<()>,
    pub request_spec_refresh: mpsc::Sender<()>,
    pub current: watch::Sender<Current>,
}

impl Control {
    /// Ends only if it fails.
    pub async fn follow_schedules(&self) -> Error {
        tokio::select! {
            error = self.follow(|settings| &settings.schedule, &self.request_scan) => error,
            error = self.follow(|settings| &settings.spec_schedule, &self.request_spec_refresh) => error,
        }
    }

    /// A reload that leaves the schedule as it is does not put off its next turn.
    async fn follow(&self, schedule_of: fn(&Settings) -> &Schedule, request: &mpsc::Sender<()>) -> Error {
        let mut current = self.current.subscribe();
        loop {
            let schedule = schedule_of(&current.borrow().settings).clone();
            let changed = async {
                current.wait_for(|new| *schedule_of(&new.settings) != schedule).await.ok();
            };
            if let Err(error) = schedule.run_until(request, changed).await {
                return error;
            }
        }
    }

    pub async fn refresh_specs(&self, mut requests: mpsc::Receiver<()>) {
        while requests.recv().await.is_some() {
            let scanner = self.current.borrow().scanner.clone();
            if scanner.refresh_specs().await {
                self.request_scan.try_send(()).ok();
            }
        }
    }

    /// With nothing to reload, it returns at the first SIGHUP, which then stops the daemon.
    pub async fn reload_on(&self, mut hangup: Signal, reload: Option<Reload<'_>>) {
        let mut pause = Duration::ZERO;
        let mut idle_since = Instant::now();
        while hangup.recv().await.is_some() {
            let Some(reload) = reload else { return };
            let last_pause = pause;
            pause = if idle_since.elapsed() < pause { LONGEST_PAUSE.min(pause * 2) } else { SHORTEST_PAUSE };
            if pause > Duration::from_secs(1) && pause > last_pause {
                tracing::warn!(seconds = pause.as_secs(), "SIGHUP keeps arriving, so the next reload waits");
            }
            if let Err(error) = self.reload(reload) {
                let error = format!("{error:#}");
                tracing::error!(error, "the config is refused, and the old one stays");
                self.current.send_modify(|current| current.refused = Some(error));
            }
            tokio::time::sleep(pause).await;
            idle_since = Instant::now();
        }
    }

    /// Changes nothing unless it succeeds. Scans that are under way end under the old settings.
    fn reload(&self, reload: Reload<'_>) -> Result<()> {
        let (scan_settings, settings) = reload()?;
        let old = self.current.borrow().clone();
        ensure!(settings.listen == old.settings.listen, "a change to `listen` takes a restart");
        let scanner = old.scanner.reconfigured(scan_settings);
        self.current.send_replace(Current { scanner, settings: Arc::new(settings), refused: None });
        tracing::info!("config reloaded");
        self.request_scan.try_send(()).ok();
        Ok(())
    }
}
