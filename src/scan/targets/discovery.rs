//! Finds the scopes of the targets: first each target's accounts, and then each account's regions.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use futures::FutureExt;
use tokio::sync::Notify;

use super::{ALL_REGIONS, Target};
use crate::clouds::{Access, Account, CloudSettings, Meter, Reached};
use crate::model::{Digester, Place, Problem, Problems, Provider, Scope, Str};
use crate::scan::Settings;
use crate::scan::lookups::Lookups;

/// Each target's accounts, by its stored key.
type AccountsByTarget = BTreeMap<String, Vec<Str>>;

/// It outlives scans, so that a slow target's last answer can stand in for the next.
pub struct Discovery {
    targets: Vec<Target>,
    settings: CloudSettings,
    meter: Arc<Meter>,
    digester: Digester,
    accounts: Lookups<Target, Reached>,
    /// The enabled regions of each account, by the scope in which it is asked.
    regions: Lookups<Scope, Vec<Str>>,
}

/// What could be found out about the targets.
#[derive(Default)]
pub struct Discovered {
    pub scopes: Vec<(Scope, Arc<dyn Account>)>,
    /// As much as is known of where something could not be found, and why.
    pub failures: Vec<(Place, String)>,
    /// As far as they are known. The next scan is given these.
    pub targets: AccountsByTarget,
    /// A target has failed and has never named its account. An organization may have claimed that account, and scan
    /// it in fewer regions than the target would.
    pub may_lack_regions: bool,
}

/// An account that is to be scanned.
struct TargetAccount<'a> {
    target: &'a Target,
    account: Arc<dyn Account>,
    /// Where to ask about the account as a whole.
    entry: Scope,
    /// These can include [`ALL_REGIONS`].
    regions: BTreeSet<Str>,
}

impl Discovery {
    /// `late` is told when a target that a plan went without has answered.
    pub fn new(settings: &Settings, meter: Arc<Meter>, digester: Digester, late: Arc<Notify>) -> Self {
        Self {
            targets: settings.targets.clone(),
            settings: settings.clouds.clone(),
            meter,
            digester,
            accounts: Lookups::new(settings.deadline, settings.patience, late.clone()),
            regions: Lookups::new(settings.deadline, settings.patience, late),
        }
    }

    /// A cloud that has no target is scanned with its usual credentials.
    pub fn has_targets(&self, provider: Provider) -> bool {
        self.targets.iter().any(|target| target.provider == provider)
    }

    /// `places` are those that the declarations and the settings name, and `last` is what the last scan found.
    pub async fn find(&self, places: &BTreeSet<Place>, last: &AccountsByTarget, problems: &mut Problems) -> Discovered {
        let targets = self.targets_for(places);
        let answers = self.reach(&targets, places, last).await;

        let mut found = Discovered::default();
        let mut accounts = Vec::new();
        let mut claimed = HashSet::new();
        for (target, answer) in targets.iter().zip(answers) {
            let ids = answer.as_ref().map_or_else(|_| last_accounts(target, last), Reached::ids);
            let own_ids = claim(target, &ids, &mut claimed);
            found.targets.entry(target.stored_key()).or_insert(ids);
            match answer {
                Ok(reached) => {
                    accounts.extend(accounts_to_scan(target, &reached, &own_ids, places));
                    problems.errors.extend(reached.error.map(Problem::new));
                }
                Err(why) => self.note_failure(target, own_ids, why, &mut found),
            }
        }
        let enabled = self.enabled_regions(&accounts).await;
        add_scopes(accounts, &enabled, &mut found);
        found
    }

    /// The configured targets, and one for each other cloud that `places` name.
    fn targets_for(&self, places: &BTreeSet<Place>) -> Vec<Target> {
        let mut targets = self.targets.clone();
        let providers: BTreeSet<Provider> = places.iter().map(|place| place.provider).collect();
        for provider in providers {
            if !self.has_targets(provider) {
                targets.push(Target::own(provider));
            }
        }
        // Organizations come last, so that an account with a target of its own is claimed by that one.
        targets.sort_by_key(Target::is_organization);
        targets
    }

    /// An answer for each target, in order.
    async fn reach(
        &self,
        targets: &[Target],
        places: &BTreeSet<Place>,
        last: &AccountsByTarget,
    ) -> Vec<Result<Reached, String>> {
        let mut questions = Vec::new();
        for target in targets {
            let access = Access {
                profile: target.profile.clone(),
                accounts: target.accounts.clone(),
                last_accounts: last_accounts(target, last),
                regions: target.wanted_regions(places),
                is_only_cloud: targets.iter().all(|other| other.provider == target.provider),
                settings: self.settings.clone(),
                meter: self.meter.clone(),
                digester: self.digester,
            };
            questions.push((target.clone(), target.provider.cloud().reach(access)));
        }
        self.accounts.ask(questions).await
    }

    /// `last_ids` are the accounts that the target had when it last answered.
    fn note_failure(&self, target: &Target, last_ids: BTreeSet<Str>, why: String, found: &mut Discovered) {
        let place = |account| Place { provider: target.provider, account, region: None };
        if !self.has_targets(target.provider) {
            // The usual credentials may be of another account by now.
            found.failures.push((place(None), why));
            return;
        }
        let why = format!("{}: {why}", target.name());
        if last_ids.is_empty() {
            found.may_lack_regions |= self.targets.iter().any(|other| other.is_organization() && other != target);
            found.failures.push((place(None), why.clone()));
        }
        for id in last_ids {
            found.failures.push((place(Some(id)), why.clone()));
        }
    }

    /// The regions of each account of which all are wanted, by its entry scope.
    async fn enabled_regions(&self, accounts: &[TargetAccount<'_>]) -> HashMap<Scope, Result<Vec<Str>, String>> {
        let mut questions = Vec::new();
        for one in accounts.iter().filter(|one| one.regions.contains(ALL_REGIONS)) {
            let account = one.account.clone();
            let region = one.entry.region.clone();
            let question = async move { account.regions(&region).await.map_err(|failure| failure.message) };
            questions.push((one.entry.clone(), question.boxed()));
        }
        let entries: Vec<Scope> = questions.iter().map(|(entry, _)| entry.clone()).collect();
        entries.into_iter().zip(self.regions.ask(questions).await).collect()
    }
}

fn last_accounts(target: &Target, last: &AccountsByTarget) -> Vec<Str> {
    last.get(&target.stored_key()).cloned().unwrap_or_default()
}

/// Those of `ids` that are this target's to scan. An organization leaves out what an earlier target has claimed.
fn claim(target: &Target, ids: &[Str], claimed: &mut HashSet<Str>) -> BTreeSet<Str> {
    let mut own = BTreeSet::new();
    for id in ids {
        let was_claimed = !claimed.insert(id.clone());
        let is_left_out = target.exclude.contains(id) || (was_claimed && target.is_organization());
        if !is_left_out {
            own.insert(id.clone());
        }
    }
    own
}

fn accounts_to_scan<'a>(
    target: &'a Target,
    reached: &Reached,
    own_ids: &BTreeSet<Str>,
    places: &BTreeSet<Place>,
) -> Vec<TargetAccount<'a>> {
    let mut accounts = Vec::new();
    for account in &reached.accounts {
        let entry = account.scope(&reached.entry_region);
        if !own_ids.contains(&entry.account) {
            continue;
        }
        let mut regions = BTreeSet::new();
        for region in target.regions_of(places, Some(&entry.account)) {
            regions.insert(region.unwrap_or(&reached.default_region).clone());
        }
        if regions.is_empty() {
            regions.insert(reached.default_region.clone());
        }
        accounts.push(TargetAccount { target, account: account.clone(), entry, regions });
    }
    accounts
}

/// A scope that two targets have goes to the first.
fn add_scopes(
    accounts: Vec<TargetAccount>,
    enabled: &HashMap<Scope, Result<Vec<Str>, String>>,
    found: &mut Discovered,
) {
    let mut seen = HashSet::new();
    for TargetAccount { target, account, entry, mut regions } in accounts {
        if regions.remove(ALL_REGIONS) {
            match &enabled[&entry] {
                Ok(all) => regions.extend(all.iter().cloned()),
                Err(why) => {
                    let place = Place { provider: target.provider, account: Some(entry.account), region: None };
                    found.failures.push((place, format!("its regions are not known: {why}")));
                }
            }
        }
        for region in regions.iter().filter(|region| !target.exclude.contains(region)) {
            let scope = account.scope(region);
            if seen.insert(scope.clone()) {
                found.scopes.push((scope, account.clone()));
            }
        }
    }
}
