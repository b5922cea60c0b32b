//! One scan of one scope: the listings, and then whatever the comparison turns out to need.

mod attributes;
mod parameters;
mod stacks;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use compact_str::ToCompactString;
use futures::{StreamExt, stream};

use super::api::{Account, Answer, Api, Failure};
use crate::clouds::assembly::Assembly;
use crate::clouds::legacy::Call;
use crate::clouds::memory::{lost, mark_deleted};
use crate::clouds::normalise::Item;
use crate::clouds::{Memory, Outcome, Reading};
use crate::model::{Estate, FieldId, Need, Problem, Problems, ResourceKind, Str, Time, split_version_id, version_id};

const IN_FLIGHT: usize = 12;
/// Instance refreshes take a call a group, so a scan asks for the likeliest this many.
const ROLLOUTS_A_SCAN: usize = 30;
/// Finding the ids that spoil a batch takes further calls; past this many, the rest wait for the next scan.
const CALLS_A_BATCH: usize = 40;

pub struct Session {
    pub estate: Estate,
    pub problems: Problems,
    /// The per-instance attributes that this scan used.
    pub readings: HashMap<(Str, FieldId), Reading>,
    api: Arc<dyn Api>,
    assembly: Assembly,
    memory: Memory,
    asked: BTreeSet<Need>,
    /// Per-instance calls that may still be made; `None` for no limit.
    budget: Option<usize>,
    now: Time,
}

/// Asks for ids in bulk. One that does not exist fails the whole call, so a failed batch is halved until it is found.
/// Returns the items, and the ids that were settled, whether found or not.
async fn by_ids(
    api: &dyn Api,
    call: Call,
    about: Option<&str>,
    ids: Vec<Str>,
) -> Result<(Vec<Item>, Vec<Str>), Failure> {
    let (mut items, mut settled, mut batches): (_, _, Vec<&[Str]>) =
        (Vec::new(), Vec::new(), ids.chunks(api.batch(call)).collect());
    for _ in 0..batches.len() + CALLS_A_BATCH {
        let Some(batch) = batches.pop() else { break };
        match api.ask(call, about, batch).await {
            Ok(more) => items.extend(more),
            Err(failure) if failure.outcome != Outcome::NotFound => return Err(failure),
            Err(_) if batch.len() > 1 => {
                batches.extend(batch.chunks(batch.len().div_ceil(2)));
                continue;
            }
            Err(_) => {}
        }
        settled.extend_from_slice(batch);
    }
    Ok((items, settled))
}

impl Session {
    /// Reads the listings, side by side.
    pub async fn open(account: &dyn Account, region: &Str, memory: Memory, budget: Option<usize>, now: Time) -> Self {
        let api = account.api(region);
        let mut listings = tokio::task::JoinSet::new();
        for call in api.listings() {
            let api = api.clone();
            listings.spawn(async move { (*call, api.ask(*call, None, &[]).await) });
        }
        let mut session = Self {
            estate: Estate::new(api.caller().scope.clone()),
            problems: Problems::default(),
            readings: HashMap::new(),
            api,
            assembly: Assembly::default(),
            memory,
            asked: BTreeSet::new(),
            budget,
            now,
        };
        let mut items = Vec::new();
        session.estate.unseen.clear();
        for (call, answer) in listings.join_all().await {
            answer.map_or_else(|failure| session.fail(call, failure), |more| items.extend(more));
        }
        tokio::task::block_in_place(|| session.assembly.add(&mut session.estate, items));
        session.memory.recall(&mut session.estate);
        session
    }

    pub fn calls(&self) -> u64 {
        self.api.caller().calls()
    }

    /// A failed look-up that only resolves a value is a warning. Any other failure leaves the scan incomplete.
    fn fail(&mut self, call: Call, failure: Failure) {
        let problems = if call.is_optional() { &mut self.problems.warnings } else { &mut self.problems.errors };
        if self.estate.unseen.insert(call.of(self.estate.scope.provider), failure.message.as_str().into()).is_none() {
            problems.push(Problem::of(&self.estate.scope, failure.message));
        }
    }

    /// Returns whether there was an answer.
    async fn ask(&mut self, call: Call, about: Option<&str>, values: &[Str]) -> bool {
        let answer = self.api.ask(call, about, values).await;
        self.take(call, answer)
    }

    /// Takes an answer in. Returns whether there was one.
    fn take(&mut self, call: Call, answer: Answer) -> bool {
        match answer {
            Ok(items) => self.assembly.add(&mut self.estate, items),
            Err(failure) => {
                self.fail(call, failure);
                return false;
            }
        }
        true
    }

    pub fn is_new(&self, need: &Need) -> bool {
        !self.asked.contains(need)
    }

    /// Fetches what has not been asked for yet. Returns whether there was any such need.
    pub async fn fetch(&mut self, needs: BTreeSet<Need>) -> bool {
        let mut needs: Vec<Need> = needs.into_iter().filter(|need| self.is_new(need)).collect();
        // Other answers can bring more needs, so those with a budget wait until all are known.
        if needs.iter().any(|need| !matches!(need, Need::Attribute(..) | Need::Rollout { .. } | Need::Batch(..))) {
            needs.retain(|need| !matches!(need, Need::Attribute(..) | Need::Rollout { .. }));
        }
        self.asked.extend(needs.iter().cloned());
        let pick = |part: &dyn Fn(&Need) -> Option<&Str>| needs.iter().filter_map(part).cloned().collect::<Vec<Str>>();
        let again =
            |kind| pick(&|need| if let Need::Again(of, id) = need { (*of == kind).then_some(id) } else { None });
        let (instances, templates, fleets, groups) = (
            again(ResourceKind::Instance),
            again(ResourceKind::Template),
            again(ResourceKind::Fleet),
            again(ResourceKind::Group),
        );
        let names = pick(&|need| if let Need::Named(name) = need { Some(name) } else { None });
        let batch = |call: Call| {
            (
                call,
                pick(&|need| {
                    if let Need::Batch(of, id) = need { (of.action == call.as_str()).then_some(id) } else { None }
                }),
            )
        };
        let batches = [batch(Call::Credits), batch(Call::Roles)];
        let parameters = pick(&|need| if let Need::Parameter(name) = need { Some(name) } else { None });
        let rollouts = pick(&|need| if let Need::Rollout { group, .. } = need { Some(group) } else { None });

        self.instances_again("instance-id", instances, |id| Need::Again(ResourceKind::Instance, id)).await;
        self.instances_again("tag:Name", names, Need::Named).await;
        self.list_again(ResourceKind::Template, templates).await;
        self.list_again(ResourceKind::Group, groups).await;
        self.fleets(fleets).await;
        self.stacks(&needs).await;
        self.versions(&needs).await;
        for (call, ids) in batches {
            self.in_batches(call, ids).await;
        }
        self.parameters(&parameters).await;
        if needs.iter().any(|need| matches!(need, Need::Alias(_))) {
            self.ask(Call::Aliases, None, &[]).await;
        }
        self.rollouts(rollouts).await;
        self.attributes(&needs).await;
        !needs.is_empty()
    }

    async fn instances_again(&mut self, filter: &str, values: Vec<Str>, need: fn(Str) -> Need) {
        for values in values.chunks(self.api.batch(Call::Instances)) {
            if self.estate.unlisted(ResourceKind::Instance).is_none()
                && self.ask(Call::Instances, Some(filter), values).await
            {
                self.estate.answered.extend(values.iter().cloned().map(need));
            }
        }
    }

    async fn list_again(&mut self, kind: ResourceKind, ids: Vec<Str>) {
        if ids.is_empty() || self.estate.unlisted(kind).is_some() {
            return;
        }
        if self.ask(if kind == ResourceKind::Group { Call::Groups } else { Call::Templates }, None, &ids).await {
            self.estate.answered.extend(ids.into_iter().map(|id| Need::Again(kind, id)));
        }
    }

    async fn fleets(&mut self, ids: Vec<Str>) {
        if self.estate.unlisted(ResourceKind::Fleet).is_some() {
            return;
        }
        let api = &self.api;
        match by_ids(&**api, Call::Fleets, None, ids).await {
            Err(failure) => self.fail(Call::Fleets, failure),
            Ok((items, settled)) => {
                self.take(Call::Fleets, Ok(items));
                for id in settled {
                    self.estate.all_mut(ResourceKind::Fleet).entry(id.clone()).or_insert_with(lost);
                    self.estate.answered.insert(Need::Again(ResourceKind::Fleet, id));
                }
            }
        }
    }

    async fn versions(&mut self, needs: &[Need]) {
        // No numbers stands for the whole history.
        let mut wanted: BTreeMap<Str, Vec<Str>> = BTreeMap::new();
        for need in needs.iter().filter(|_| self.estate.unlisted(ResourceKind::Version).is_none()) {
            match need {
                Need::Version(template, number) => {
                    wanted.entry(template.clone()).or_default().push(number.to_compact_string())
                }
                Need::History(template) => wanted.entry(template.clone()).or_default().clear(),
                _ => {}
            }
        }
        let api = self.api.clone();
        let ask = |(template, numbers): (Str, Vec<Str>)| {
            let api = api.clone();
            async move {
                let (api, id) = (&api, template.as_str());
                let answer = match numbers.is_empty() {
                    true => api.ask(Call::Versions, Some(id), &[]).await.map(|items| (items, None)),
                    false => by_ids(&**api, Call::Versions, Some(id), numbers)
                        .await
                        .map(|(items, settled)| (items, Some(settled))),
                };
                (template, answer)
            }
        };
        let mut answers = stream::iter(wanted).map(ask).buffer_unordered(IN_FLIGHT);
        while let Some((template, answer)) = answers.next().await {
            let (items, settled) = match answer {
                Ok(answer) => answer,
                // The template went between two calls.
                Err(failure) if failure.outcome == Outcome::NotFound => continue,
                Err(failure) => return self.fail(Call::Versions, failure),
            };
            let versions = self.estate.all_mut(ResourceKind::Version);
            if let Some(numbers) = settled {
                versions.extend(
                    numbers.iter().filter_map(|number| Some((version_id(&template, number.parse().ok()?), lost()))),
                );
            } else {
                let remembered =
                    versions.iter_mut().filter(|(id, _)| split_version_id(id).is_some_and(|(of, _)| of == template));
                remembered.for_each(|(_, fields)| mark_deleted(fields));
                self.estate.answered.insert(Need::History(template));
            }
            self.take(Call::Versions, Ok(items));
        }
    }

    async fn in_batches(&mut self, call: Call, instances: Vec<Str>) {
        let answer = by_ids(&*self.api, call, None, instances).await;
        self.take(call, answer.map(|(items, _)| items));
    }

    async fn rollouts(&mut self, groups: Vec<Str>) {
        let (api, most) = (self.api.clone(), if self.budget.is_some() { ROLLOUTS_A_SCAN } else { usize::MAX });
        let ask = |group: Str| {
            let api = api.clone();
            async move { api.ask(Call::Refreshes, Some(&group), &[]).await }
        };
        let mut groups = groups.into_iter().take(most);
        // One goes first, so that a denial costs one call.
        let Some(first) = groups.next() else { return };
        if self.take(Call::Refreshes, ask(first).await) {
            let mut answers = stream::iter(groups).map(ask).buffer_unordered(IN_FLIGHT);
            while let Some(answer) = answers.next().await {
                self.take(Call::Refreshes, answer);
            }
        }
    }
}
