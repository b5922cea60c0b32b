//! When the daemon scans: a cron line in UTC, or an interval.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::sync::mpsc;
use tokio_cron_scheduler::{Job, JobScheduler, JobSchedulerError};

#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    Every(Duration),
    /// Six fields, of which the first is the second.
    Cron(String),
}

const LONGEST_INTERVAL: Duration = Duration::from_hours(366 * 24);
const ACCEPTED: &str =
    "give a duration such as 30s or 5m, or a cron line of five or six fields such as \"*/5 * * * *\"";

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let schedule = match humantime::parse_duration(text) {
            Ok(interval) => Self::every(interval, text)?,
            Err(_) => Self::cron(text)?,
        };
        if schedule.job(|| ()).is_err() {
            return Err(format!(
                "the schedule {text:?} has a field that is out of range or not understood; {ACCEPTED}"
            ));
        }
        Ok(schedule)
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
        // The scheduler counts whole seconds.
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
        Ok(Self::Cron(fields.join(" ")))
    }

    fn job(&self, tick: impl Fn() + Send + Sync + 'static) -> Result<Job, JobSchedulerError> {
        match self {
            Self::Every(interval) => Job::new_repeated(*interval, move |_, _| tick()),
            Self::Cron(line) => Job::new(line, move |_, _| tick()),
        }
    }

    /// The scheduler has no guard against overlap, so its job only sends a request, for one worker to act on.
    pub async fn prepare(&self, request: mpsc::Sender<()>) -> Result<JobScheduler> {
        let mut scheduler = JobScheduler::new().await?;
        let job = self.job(move || {
            request.try_send(()).ok();
        })?;
        let id = scheduler.add(job).await?;
        let next_tick = scheduler.next_tick_for_job(id).await?;
        ensure!(next_tick.is_some(), "the schedule \"{self}\" never comes due");
        Ok(scheduler)
    }
}
