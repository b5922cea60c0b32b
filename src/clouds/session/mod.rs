//! One scan of one scope: the listings, and then whatever the comparison turns out to need.

mod attributes;
mod batches;
mod look_ups;
mod parameters;
mod proof;
mod rollouts;
mod second_look;
mod stacks;
mod versions;
mod wanted;

use std::collections::BTreeSet;
use std::sync::Arc;

use tokio::task::{JoinSet, block_in_place};
use tokio::time::Instant;

use super::assembly::Assembly;
use super::{Account, Answer, Api, Failure, Memory, Question, Readings};
use crate::model::{Call, Estate, Need, Problem, Problems, Provider, Purpose, ResourceKind, Str, Time};
use wanted::Wanted;

/// Calls at once, where each is about one resource.
const IN_FLIGHT: usize = 12;

/// How far one scan of one scope goes.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Everything is read, and nothing taken as proved.
    pub deep: bool,
    /// How many per-instance calls may still be made, if the user has set a limit.
    pub attribute_budget: Option<usize>,
    pub asks_audit_log: bool,
    /// When to stop reading stacks and attributes, so that what has been read can still be judged.
    pub read_until: Option<Instant>,
}

pub struct Session {
    pub estate: Estate,
    pub problems: Problems,
    /// The per-instance attributes that this scan used.
    readings: Readings,
    /// Up to when the audit log shows the attributes that were not read to be unchanged.
    pub attributes_as_of: Option<Time>,
    api: Arc<dyn Api>,
    assembly: Assembly,
    memory: Memory,
    asked: BTreeSet<Need>,
    /// The calls whose failure is among `problems`.
    failed: BTreeSet<Call>,
    limits: Limits,
    now: Time,
}

impl Session {
    /// Reads the listings that every scan starts with.
    pub async fn open(account: &dyn Account, region: &Str, mut memory: Memory, limits: Limits, now: Time) -> Self {
        let api = account.api(region);
        let mut session = Self {
            estate: Estate::new(api.caller().scope.clone()),
            problems: Problems::default(),
            readings: Readings { trail: std::mem::take(&mut memory.readings.trail), ..Readings::default() },
            attributes_as_of: None,
            api,
            assembly: Assembly::default(),
            memory,
            asked: BTreeSet::new(),
            failed: BTreeSet::new(),
            limits,
            now,
        };
        let listings = session.provider().calls().iter().copied().filter(|call| call.starts_scan());
        session.list(listings.collect()).await;
        session.list_those_found_through_others().await;
        session.memory.recall(&mut session.estate);
        session
    }

    /// How many requests it has sent.
    pub fn calls(&self) -> u64 {
        self.api.caller().calls()
    }

    pub fn is_new(&self, need: &Need) -> bool {
        !self.asked.contains(need)
    }

    /// Fetches what has not been asked for yet. Returns whether there was any such need.
    pub async fn fetch(&mut self, needs: BTreeSet<Need>) -> bool {
        let mut needs: Vec<Need> = needs.into_iter().filter(|need| self.is_new(need)).collect();
        // These are best answered once all of them are known.
        if needs.iter().any(wanted::can_bring_more) {
            needs.retain(|need| !wanted::has_budget(need));
        }
        if needs.is_empty() {
            return false;
        }
        self.asked.extend(needs.iter().cloned());

        let wanted = Wanted::from(needs);
        self.list_on_demand(&wanted.listings).await;
        for (kind, ids) in &wanted.again {
            self.look_again(*kind, ids).await;
        }
        self.look_for_name_tags(&wanted.name_tags).await;
        self.read_stacks(wanted.stacks).await;
        self.read_versions(wanted.versions).await;
        for (call, ids) in &wanted.batches {
            self.read_in_batches(*call, ids).await;
        }
        self.look_up(wanted.look_ups).await;
        self.resolve_parameters(&wanted.parameters).await;
        if wanted.aliases {
            self.ask_for(Purpose::Aliases).await;
        }
        self.read_rollouts(wanted.rollouts).await;
        self.read_attributes(wanted.attributes).await;
        true
    }

    fn provider(&self) -> Provider {
        self.estate.scope.provider
    }

    /// Reads these listings side by side. Each is unread until it has been answered whole.
    async fn list(&mut self, calls: Vec<Call>) {
        let mut listings = JoinSet::new();
        for call in calls {
            let api = self.api.clone();
            listings.spawn(async move { (call, api.ask(call, Question::default()).await) });
        }
        let mut items = Vec::new();
        for (call, answer) in listings.join_all().await {
            match answer {
                Ok(listed) => {
                    items.extend(listed);
                    self.estate.unseen.remove(&call);
                }
                Err(failure) => self.fail(call, failure),
            }
        }
        block_in_place(|| self.assembly.add(&mut self.estate, items));
    }

    async fn list_those_found_through_others(&mut self) {
        let kinds = Vec::from_iter(crate::kinds::of_cloud(self.provider()));
        for (_, listed) in kinds {
            let Some(through) = listed.found_through() else { continue };
            let call = listed.listing();
            if let Some(reason) = self.estate.unlisted(through.kind).cloned() {
                self.estate.unseen.insert(call, reason);
                continue;
            }
            let ids: BTreeSet<Str> = self.estate.all(through.kind).values().filter_map(through.id).collect();
            let ids = Vec::from_iter(ids);
            if self.ask(call, Question::for_ids(&ids)).await {
                self.estate.unseen.remove(&call);
            }
        }
    }

    async fn list_on_demand(&mut self, kinds: &[ResourceKind]) {
        let kinds = kinds.iter().filter_map(|kind| kind.in_cloud(self.provider()));
        let mut calls: Vec<Call> =
            kinds.filter(|kind| kind.found_through().is_none()).map(|kind| kind.listing()).collect();
        calls.retain(|call| call.purpose == Purpose::ListingOnDemand);
        if !calls.is_empty() {
            self.list(calls).await;
        }
    }

    /// Sends the cloud's call for this purpose, with nothing to narrow it. Returns whether there was an answer.
    async fn ask_for(&mut self, purpose: Purpose) -> bool {
        match self.provider().call_for(purpose) {
            Some(call) => self.ask(call, Question::default()).await,
            None => false,
        }
    }

    /// Returns whether there was an answer.
    async fn ask(&mut self, call: Call, question: Question<'_>) -> bool {
        let answer = self.api.ask(call, question).await;
        self.take(call, answer)
    }

    /// Adds an answer to the estate, or notes its failure. Returns whether there was an answer.
    fn take(&mut self, call: Call, answer: Answer) -> bool {
        match answer {
            Ok(items) => {
                self.assembly.add(&mut self.estate, items);
                true
            }
            Err(failure) => {
                self.fail(call, failure);
                false
            }
        }
    }

    /// A failure that a scan can be whole with is a warning. Any other leaves the scan incomplete.
    fn fail(&mut self, call: Call, failure: Failure) {
        self.estate.unseen.insert(call, failure.message.as_str().into());
        if failure.forgoes(call) {
            self.estate.forgone.insert(call);
        }
        if self.failed.insert(call) {
            let is_warning = call.is_optional || failure.forgoes(call);
            let problems = if is_warning { &mut self.problems.warnings } else { &mut self.problems.errors };
            let mut message = failure.message;
            if is_warning && (call.purpose == Purpose::LookUp || call.serves_inspections) {
                message += &format!("; without it, {}", call.loss);
            }
            problems.push(Problem { affects_all: is_warning, ..Problem::of(&self.estate.scope, message) });
        }
    }
}
