//! Reads a scope: its listings first, and then whatever else is asked for, within the deadline.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

use super::scopes::LiveSource;
use super::{Settings, overdue};
use crate::clouds::recorded::Recording;
use crate::clouds::{Account, KnownStacks, Limits, Memory, Readings, Session};
use crate::model::{Estate, Need, Problem, Problems, Scope, Time};

pub struct ScopeReader {
    limits: Limits,
    deadline: Duration,
    /// Each scope's stacks as they were last read, so that one that has not changed costs no further call.
    stacks: Arc<Mutex<HashMap<Scope, KnownStacks>>>,
}

/// A scope that is being read.
pub enum OpenScope {
    Live {
        session: Box<Session>,
        opened_at: Instant,
        deadline: Duration,
    },
    /// A recording, or a scope that could not be read. Nothing more can be fetched.
    Finished(Box<ScopeRead>),
}

/// All that was read of a scope.
pub struct ScopeRead {
    pub estate: Estate,
    pub problems: Problems,
    pub readings: Readings,
    pub attributes_as_of: Option<Time>,
    pub api_calls: u64,
}

impl ScopeReader {
    pub fn new(settings: &Settings) -> Self {
        let limits = Limits {
            deep: settings.deep,
            attribute_budget: if settings.deep { None } else { settings.attribute_budget },
            asks_audit_log: settings.cloudtrail_retry.is_some(),
            read_until: None,
        };
        let deadline = if settings.deep { Duration::MAX } else { settings.deadline };
        Self { limits, deadline, stacks: Arc::default() }
    }

    /// With other settings, and the stacks that this one has read.
    pub fn reconfigured(&self, settings: &Settings) -> Self {
        Self { stacks: self.stacks.clone(), ..Self::new(settings) }
    }

    /// Reads the listings. `memory` is what the database holds from earlier scans.
    pub async fn open(&self, scope: &Scope, cloud: LiveSource, mut memory: Memory, now: Time) -> OpenScope {
        memory.stacks = self.stacks.lock().await.entry(scope.clone()).or_default().clone();
        match cloud {
            LiveSource::Live(account) => self.open_live(scope, account, memory, now).await,
            LiveSource::Recorded(recording) => OpenScope::recorded(*recording, memory),
            LiveSource::Unreachable(reason) => OpenScope::unread(scope, &reason),
        }
    }

    async fn open_live(&self, scope: &Scope, account: Arc<dyn Account>, memory: Memory, now: Time) -> OpenScope {
        let opened_at = Instant::now();
        let read_until = opened_at.checked_add(self.deadline - self.deadline / 10);
        let listings = Session::open(&*account, &scope.region, memory, Limits { read_until, ..self.limits }, now);
        match timeout(self.deadline, listings).await {
            Ok(session) => OpenScope::Live { session: Box::new(session), opened_at, deadline: self.deadline },
            Err(_) => OpenScope::unread(scope, &overdue(self.deadline)),
        }
    }
}

impl OpenScope {
    fn recorded(recording: Recording, mut memory: Memory) -> Self {
        let mut estate = recording.estate;
        memory.recall(&mut estate);
        let of_scope = |error| Problem { scope: Some(estate.scope.to_string()), ..error };
        let errors = recording.errors.into_iter().map(of_scope).collect();
        Self::without_calls(estate, errors)
    }

    fn unread(scope: &Scope, reason: &str) -> Self {
        let estate = Estate::unreadable(scope.clone(), "its scope could not be read");
        Self::without_calls(estate, vec![Problem::of(scope, reason)])
    }

    fn without_calls(estate: Estate, errors: Vec<Problem>) -> Self {
        let problems = Problems { errors, ..Problems::default() };
        Self::Finished(Box::new(ScopeRead {
            estate,
            problems,
            readings: Readings::default(),
            attributes_as_of: None,
            api_calls: 0,
        }))
    }

    pub fn estate(&self) -> &Estate {
        match self {
            Self::Live { session, .. } => &session.estate,
            Self::Finished(read) => &read.estate,
        }
    }

    /// Whether more can be fetched.
    pub fn is_live(&self) -> bool {
        matches!(self, Self::Live { .. })
    }

    /// Whether [`Self::fetch`] would do anything about this need.
    pub fn would_fetch(&self, need: &Need) -> bool {
        match self {
            Self::Live { session, .. } => session.is_new(need),
            Self::Finished(_) => false,
        }
    }

    /// Fetches the needs that are new. Returns whether the estate may have changed, as it does when the deadline
    /// passes: the whole scope then counts as unread.
    pub async fn fetch(&mut self, needs: BTreeSet<Need>) -> bool {
        let Self::Live { session, opened_at, deadline } = self else { return false };
        let time_left = deadline.saturating_sub(opened_at.elapsed());
        if let Ok(fetched_any) = timeout(time_left, session.fetch(needs)).await {
            return fetched_any;
        }
        *self = Self::unread(&session.estate.scope, &overdue(*deadline));
        true
    }

    pub fn close(self) -> ScopeRead {
        match self {
            Self::Live { mut session, .. } => ScopeRead {
                api_calls: session.calls(),
                readings: session.take_readings(),
                estate: session.estate,
                problems: session.problems,
                attributes_as_of: session.attributes_as_of,
            },
            Self::Finished(read) => *read,
        }
    }
}
