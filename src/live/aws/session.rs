//! One scan of one scope: the listings, and then whatever the comparison turns out to need.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use compact_str::ToCompactString;
use futures::{StreamExt, stream};

use super::Account;
use super::api::{Answer, Api};
use super::calls::FILTER_VALUES;
use super::failure::Failure;
use crate::live::assembly::Assembly;
use crate::live::memory::{lost, mark_deleted};
use crate::live::normalise::Item;
use crate::live::{Memory, Outcome, Reading};
use crate::model::{
    Call, Entry, Estate, FieldId, Need, Problem, Problems, ResourceKind, Str, Time, Value, split_version_id, version_id,
};

pub(super) const IN_FLIGHT: usize = 12;
/// Instance refreshes take a call a group, so a scan asks for the likeliest this many.
const ROLLOUTS_A_SCAN: usize = 30;
/// Finding the ids that spoil a batch takes further calls; past this many, the rest wait for the next scan.
const CALLS_A_BATCH: usize = 40;

pub struct Session {
    pub estate: Estate,
    pub problems: Problems,
    /// The per-instance attributes that this scan used.
    pub readings: HashMap<(Str, FieldId), Reading>,
    pub(super) api: Arc<Api>,
    assembly: Assembly,
    pub(super) memory: Memory,
    asked: BTreeSet<Need>,
    /// Per-instance calls that may still be made; `None` for no limit.
    budget: Option<usize>,
    now: Time,
}

/// Asks for ids in bulk. One that does not exist fails the whole call, so a failed batch is halved until it is found.
/// Returns the items, and the ids that were settled, whether found or not.
async fn by_ids<F: Future<Output = Answer>>(
    ids: Vec<Str>,
    size: usize,
    ask: impl Fn(Vec<Str>) -> F,
) -> Result<(Vec<Item>, Vec<Str>), Failure> {
    let (mut items, mut settled, mut batches): (_, _, Vec<&[Str]>) =
        (Vec::new(), Vec::new(), ids.chunks(size).collect());
    for _ in 0..batches.len() + CALLS_A_BATCH {
        let Some(batch) = batches.pop() else { break };
        match ask(batch.to_vec()).await {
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
    pub async fn open(account: &Account, region: &Str, memory: Memory, budget: Option<usize>, now: Time) -> Self {
        let api = account.api(region);
        let mut listings = tokio::task::JoinSet::new();
        for call in [Call::Instances, Call::Volumes, Call::Templates, Call::Versions, Call::Fleets, Call::Groups] {
            let api = api.clone();
            listings.spawn(async move {
                let answer = match call {
                    Call::Instances => api.instances(None).await,
                    Call::Volumes => api.volumes().await,
                    Call::Templates => api.templates().await,
                    Call::Versions => api.versions(None, &["$Latest".into(), "$Default".into()]).await,
                    Call::Fleets => api.fleets(&[]).await,
                    _ => api.groups().await,
                };
                (call, answer)
            });
        }
        let mut session = Self {
            estate: Estate::new(api.scope.clone()),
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
        for (call, answer) in listings.join_all().await {
            answer.map_or_else(|failure| session.fail(call, failure), |more| items.extend(more));
        }
        session.assembly.add(&mut session.estate, items);
        session.memory.recall(&mut session.estate);
        session
    }

    pub fn calls(&self) -> u64 {
        self.api.calls.load(Ordering::Relaxed)
    }

    /// A failed look-up that only resolves a value is a warning. Any other failure leaves the scan incomplete.
    pub(super) fn fail(&mut self, call: Call, failure: Failure) {
        let optional = matches!(call, Call::Parameters | Call::Aliases | Call::Refreshes | Call::Exports);
        let problems = if optional { &mut self.problems.warnings } else { &mut self.problems.errors };
        if self.estate.unseen.insert(call, failure.message.as_str().into()).is_none() {
            problems.push(Problem::of(&self.estate.scope, failure.message));
        }
    }

    /// Takes an answer in. Returns whether there was one.
    pub(super) fn take(&mut self, call: Call, answer: Answer) -> bool {
        match answer {
            Ok(items) => self.assembly.add(&mut self.estate, items),
            Err(failure) => {
                self.fail(call, failure);
                return false;
            }
        }
        true
    }

    /// Fetches what has not been asked for yet. Returns whether there was any such need.
    pub async fn fetch(&mut self, needs: BTreeSet<Need>) -> bool {
        let mut needs: Vec<Need> = needs.into_iter().filter(|need| !self.asked.contains(need)).collect();
        // Other answers can bring more needs, so those with a budget wait until all are known.
        if needs.iter().any(|need| !matches!(need, Need::Attribute(..) | Need::Rollout { .. } | Need::Credits(_))) {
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
        let credits = pick(&|need| if let Need::Credits(id) = need { Some(id) } else { None });
        let parameters = pick(&|need| if let Need::Parameter(name) = need { Some(name) } else { None });
        let rollouts = pick(&|need| if let Need::Rollout { group, .. } = need { Some(group) } else { None });

        self.instances_again("instance-id", instances, |id| Need::Again(ResourceKind::Instance, id)).await;
        self.instances_again("tag:Name", names, Need::Named).await;
        self.list_again(ResourceKind::Template, templates).await;
        self.list_again(ResourceKind::Group, groups).await;
        self.fleets(fleets).await;
        self.stacks(&needs).await;
        self.versions(&needs).await;
        self.credits(credits).await;
        for names in parameters.chunks(10) {
            if !self.take(Call::Parameters, self.api.parameters(names).await) {
                break;
            }
        }
        if needs.iter().any(|need| matches!(need, Need::Alias(_))) {
            self.take(Call::Aliases, self.api.aliases().await);
        }
        self.rollouts(rollouts).await;
        self.attributes(&needs).await;
        !needs.is_empty()
    }

    async fn instances_again(&mut self, filter: &str, values: Vec<Str>, need: fn(Str) -> Need) {
        for values in values.chunks(FILTER_VALUES) {
            if self.estate.unlisted(ResourceKind::Instance).is_none()
                && self.take(Call::Instances, self.api.instances(Some((filter, values))).await)
            {
                self.estate.answered.extend(values.iter().cloned().map(need));
            }
        }
    }

    async fn list_again(&mut self, kind: ResourceKind, ids: Vec<Str>) {
        if ids.is_empty() || self.estate.unlisted(kind).is_some() {
            return;
        }
        let answer = if kind == ResourceKind::Template { self.api.templates().await } else { self.api.groups().await };
        if self.take(kind.listing(), answer) {
            self.estate.answered.extend(ids.into_iter().map(|id| Need::Again(kind, id)));
        }
    }

    async fn fleets(&mut self, ids: Vec<Str>) {
        if self.estate.unlisted(ResourceKind::Fleet).is_some() {
            return;
        }
        let api = &self.api;
        match by_ids(ids, 100, |ids| async move { api.fleets(&ids).await }).await {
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
                    true => api.versions(Some(id), &[]).await.map(|items| (items, None)),
                    false => by_ids(numbers, 100, |numbers| async move { api.versions(Some(id), &numbers).await })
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

    async fn credits(&mut self, instances: Vec<Str>) {
        let api = &self.api;
        let answer = by_ids(instances, 1000, |ids| async move { api.credits(&ids).await }).await;
        self.take(Call::Credits, answer.map(|(items, _)| items));
    }

    async fn rollouts(&mut self, groups: Vec<Str>) {
        let (api, most) = (self.api.clone(), if self.budget.is_some() { ROLLOUTS_A_SCAN } else { usize::MAX });
        let ask = |group: Str| {
            let api = api.clone();
            async move { api.refreshes(&group).await }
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

    /// Reads those never seen first, then the oldest, within the budget. The rest keep their last reading.
    async fn attributes(&mut self, needs: &[Need]) {
        let mut due = Vec::new();
        for need in needs {
            let Need::Attribute(id, field) = need else { continue };
            let Some(instance) = self.estate.all_mut(ResourceKind::Instance).get_mut(id) else { continue };
            let (key, last) = ((id.clone(), *field), self.memory.readings.remove(&(id.clone(), *field)));
            let holds = last.as_ref().is_some_and(|last| last.still_holds(*field, instance));
            instance.extend(last.as_ref().map(|last| Entry::new(*field, last.value.clone())));
            if !holds {
                due.push((last.as_ref().map(|last| last.seen_at), key.clone()));
                self.estate.seen_at.extend(last.as_ref().map(|last| (key.clone(), last.seen_at)));
            }
            self.readings.extend(last.map(|last| (key, last)));
        }
        due.sort();
        let over_budget = self.budget.is_some_and(|budget| due.len() > budget);
        if let Some(budget) = &mut self.budget {
            due.truncate(*budget);
            *budget -= due.len();
        }
        if due.len() > 100 {
            tracing::info!(scope = %self.estate.scope, "reading {} per-instance attributes, a call each", due.len());
        }
        let api = self.api.clone();
        let ask = |(_, key): (Option<Time>, (Str, FieldId))| {
            let api = api.clone();
            async move { (api.attribute(&key.0, key.1).await, key) }
        };
        let mut answers = stream::iter(due).map(ask).buffer_unordered(IN_FLIGHT);
        while let Some((answer, key)) = answers.next().await {
            match answer {
                Err(failure) if failure.outcome == Outcome::NotFound => {}
                Err(failure) => return self.fail(Call::Attribute, failure),
                Ok(items) => self.note_reading(key, items),
            }
        }
        if over_budget {
            self.estate.unseen.insert(Call::Attribute, crate::model::OVER_BUDGET.into());
        }
    }

    fn note_reading(&mut self, key: (Str, FieldId), items: Vec<Item>) {
        let Some(instance) = self.estate.all_mut(ResourceKind::Instance).get_mut(&key.0) else { return };
        let mut entries = items
            .into_iter()
            .flat_map(|item| if let Item::Detail(_, _, entries) = item { entries } else { Vec::new() });
        let value = entries.rfind(|entry| entry.path.field == key.1).map(|entry| entry.value);
        if let Some(value) = value.or(key.1.optional.then_some(Value::None)) {
            instance.insert(Entry::new(key.1, value.clone()));
            self.readings.insert(key.clone(), Reading::new(value, instance, self.now));
            self.estate.seen_at.remove(&key);
        }
    }
}
