//! When the daemon scans: a cron line in UTC, or an interval.

use std::fmt;
use std::pin::pin;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use tokio::sync::mpsc;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};
use tokio_cron_scheduler::{Job, JobScheduler};

#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    Every(Duration),
    /// Six fields, of which the first is the second.
    Cron(String),
}

const LONGEST_INTERVAL: Duration = Duration::from_hours(366 * 24);
/// More often than the scheduler looks at the clock.
const CLOCK_CHECK: Duration = Duration::from_millis(250);
const ACCEPTED: &str =
    "give a duration such as 30s or 5m, or a cron line of five or six fields such as \"*/5 * * * *\"";

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match humantime::parse_duration(text) {
            Ok(interval) => Self::every(interval, text),
            Err(_) => Self::cron(text),
        }
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Every(interval) => humantime::format_duration(*interval).fmt(formatter),
            Self::Cron(line) => line.fmt(formatter),
        }
    }
}

impl Schedule {
    fn every(interval: Duration, text: &str) -> Result<Self, String> {
        if interval.subsec_nanos() != 0 || interval.is_zero() || interval > LONGEST_INTERVAL {
            return Err(format!("the schedule {text:?} must be whole seconds, from 1s to a year"));
        }
        Ok(Self::Every(interval))
    }

    fn cron(text: &str) -> Result<Self, String> {
        let mut fields: Vec<&str> = text.split_whitespace().collect();
        if fields.len() == 5 {
            fields.insert(0, "0");
        }
        let [_second, _minute, _hour, day_of_month, _month, day_of_week] = fields[..] else {
            return Err(format!("{text:?} is not a schedule; {ACCEPTED}"));
        };
        // The scheduler wants both days to match, where cron wants either.
        let is_restricted = |field| !matches!(field, "*" | "?");
        if is_restricted(day_of_month) && is_restricted(day_of_week) {
            return Err(format!(
                "the schedule {text:?} restricts both the day of the month and the day of the week; leave one as *"
            ));
        }
        let line = fields.join(" ");
        match Job::new(line.as_str(), |_, _| ()).and_then(|mut job| job.job_data()) {
            Ok(job) if job.next_tick == 0 => Err(format!("the schedule {text:?} never comes due")),
            Ok(_) => Ok(Self::Cron(line)),
            Err(_) => {
                Err(format!("the schedule {text:?} has a field that is out of range or not understood; {ACCEPTED}"))
            }
        }
    }

    /// Sends a request each time that it comes due, until `stop` ends. One worker acts on them, so no scans overlap.
    pub async fn run_until(&self, request: &mpsc::Sender<()>, stop: impl Future<Output = ()>) -> Result<()> {
        match self {
            Self::Every(interval) => {
                tokio::select! {
                    () = run_every(*interval, request) => {}
                    () = stop => {}
                }
                Ok(())
            }
            Self::Cron(line) => run_cron(line, request, stop).await,
        }
    }
}

/// It goes by the time that has passed, so no step of the clock affects it.
async fn run_every(interval: Duration, request: &mpsc::Sender<()>) {
    let mut ticks = interval_at(Instant::now() + interval, interval);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        request.try_send(()).ok();
    }
}

/// A scheduler waits for the time that it has worked out, however far back the clock goes, so it is then replaced.
async fn run_cron(line: &str, request: &mpsc::Sender<()>, stop: impl Future<Output = ()>) -> Result<()> {
    let mut stop = pin!(stop);
    loop {
        let started_at = SystemTime::now();
        let request = request.clone();
        let job = Job::new(line, move |_, _| {
            request.try_send(()).ok();
        })?;
        let mut scheduler = JobScheduler::new().await?;
        scheduler.add(job).await?;
        scheduler.start().await?;
        let is_stopped = tokio::select! {
            () = clock_steps_back(started_at) => false,
            () = &mut stop => true,
        };
        scheduler.shutdown().await?;
        if is_stopped {
            return Ok(());
        }
    }
}

async fn clock_steps_back(mut latest: SystemTime) {
    loop {
        sleep(CLOCK_CHECK).await;
        let now = SystemTime::now();
        if let Ok(step) = latest.duration_since(now)
            && !step.is_zero()
        {
            tracing::warn!(seconds = step.as_secs(), "the clock was set back, and the schedule follows it");
            return;
        }
        latest = now;
    }
}
