//! When the daemon scans: a cron line in UTC, or an interval.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::mpsc;
use tokio_cron_scheduler::{Job, JobScheduler, JobSchedulerError};

#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    Every(Duration),
    /// With seconds.
    Cron(String),
}

const ACCEPTED: &str =
    "give a duration such as 30s or 5m, or a cron line of five or six fields such as \"*/5 * * * *\"";

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fields: Vec<&str> = text.split_whitespace().collect();
        let schedule = match (humantime::parse_duration(text), fields.len()) {
            // The scheduler counts whole seconds.
            (Ok(interval), _) if interval.subsec_nanos() != 0 || !(1..=366 * 86_400).contains(&interval.as_secs()) => {
                return Err(format!("the schedule {text:?} must be whole seconds, from 1s to a year"));
            }
            (Ok(interval), _) => Self::Every(interval),
            (_, 5 | 6) => {
                // The scheduler wants both days to match, where cron wants either.
                if [3, 1].iter().all(|back| !["*", "?"].contains(&fields[fields.len() - back])) {
                    return Err(format!(
                        "the schedule {text:?} restricts both the day of the month and the day of the week; leave one as *"
                    ));
                }
                Self::Cron(format!("{}{}", if fields.len() == 5 { "0 " } else { "" }, fields.join(" ")))
            }
            _ => return Err(format!("{text:?} is not a schedule; {ACCEPTED}")),
        };
        match schedule.job(|| ()) {
            Ok(_) => Ok(schedule),
            Err(_) => {
                Err(format!("the schedule {text:?} has a field that is out of range or not understood; {ACCEPTED}"))
            }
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
    fn job(&self, tick: impl Fn() + Send + Sync + 'static) -> Result<Job, JobSchedulerError> {
        match self {
            Self::Every(interval) => Job::new_repeated(*interval, move |_, _| tick()),
            Self::Cron(line) => Job::new(line, move |_, _| tick()),
        }
    }

    /// The scheduler has no guard against overlap, so its job only sends a request, for one worker to act on.
    pub async fn prepare(&self, request: mpsc::Sender<()>) -> Result<JobScheduler> {
        let scheduler = JobScheduler::new().await?;
        let job = scheduler.add(self.job(move || request.try_send(()).unwrap_or(()))?).await?;
        scheduler
            .clone()
            .next_tick_for_job(job)
            .await?
            .with_context(|| format!("the schedule \"{self}\" never comes due"))?;

        Ok(scheduler)
    }
}
