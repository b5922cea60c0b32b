//! Targets: which accounts to scan, with which credentials, and in which regions.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use futures::FutureExt;

use tokio::sync::Notify;

use super::Settings;
use super::lookups::{Lookups, Question};
use crate::clouds::{Account, Meter, alibaba, aws};
use crate::model::{Digester, Place, Problem, Problems, Provider, Scope, Str, some_of};

/// In place of a region's name: each one that the account has enabled.
pub const ALL_REGIONS: &str = "all";

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Target {
    pub provider: Provider,
    pub profile: Option<String>,
    pub accounts: Accounts,
    /// Empty for those of the other settings, or of the declarations.
    pub regions: Vec<Str>,
    /// Accounts and regions.
    pub exclude: Vec<Str>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Accounts {
    /// The one that the credentials are of.
    Own,
    Listed(aws::Role, Vec<Str>),
    Organization(aws::Role),
}

/// The accounts of a target.
#[derive(Clone)]
pub struct Reached {
    accounts: Vec<Arc<dyn Account>>,
    /// The region for declarations that name none.
    home: Str,
    /// The region in which to ask about a whole account.
    entry: Str,
    /// Why there may be more.
    error: Option<String>,
}

impl Reached {
    fn ids(&self) -> Vec<Str> {
        self.accounts.iter().map(|account| account.scope(&self.home).account).collect()
    }
}

/// What could be found out about the targets.
#[derive(Default)]
pub struct Found {
    pub scopes: Vec<(Scope, Arc<dyn Account>)>,
    /// As much as is known of where something could not be found, and why.
    pub failures: Vec<(Place, String)>,
    /// The accounts of each target, as far as they are known.
    pub targets: BTreeMap<String, Vec<Str>>,
    /// A target has never named its account, which an organization may have taken for one of its own.
    pub is_in_doubt: bool,
}

impl Target {
    pub fn own(provider: Provider) -> Self {
        Self { provider, profile: None, accounts: Accounts::Own, regions: Vec::new(), exclude: Vec::new() }
    }

    /// What messages call it, and what its accounts are remembered by.
    fn name(&self) -> String {
        let of = self.profile.as_ref().map_or("the usual credentials".into(), |name| format!("the profile {name}"));
        let of = if self.provider == Provider::Aws { of } else { format!("{of} of Alibaba Cloud") };
        match &self.accounts {
            Accounts::Own => of,
            Accounts::Listed(role, accounts) => {
                format!("the role {} in {}, from {of}", role.name, some_of(accounts, 1))
            }
            Accounts::Organization(_) => format!("the organization of {of}"),
        }
    }

    fn is_organization(&self) -> bool {
        matches!(self.accounts, Accounts::Organization(_))
    }

    pub fn is_of_many(&self) -> bool {
        match &self.accounts {
            Accounts::Own => false,
            Accounts::Listed(_, accounts) => accounts.len() > 1,
            Accounts::Organization(_) => true,
        }
    }

    /// The regions that are wanted of an account, or of any. `None` stands for the default one.
    fn wanted<'a>(&'a self, places: &'a BTreeSet<Place>, account: Option<&Str>) -> BTreeSet<Option<&'a Str>> {
        if !self.regions.is_empty() {
            return self.regions.iter().map(Some).collect();
        }
        let is_ours = |place: &&Place| place.account.as_ref().zip(account).is_none_or(|(one, other)| one == other);
        places
            .iter()
            .filter(|place| place.provider == self.provider)
            .filter(is_ours)
            .map(|place| place.region.as_ref())
            .collect()
    }
}

/// Finds the accounts and regions of the targets. It outlives scans, so that a slow target's last answer can stand in.
pub struct Discovery {
    settings: Settings,
    meter: Arc<Meter>,
    digester: Digester,
    reached: Lookups<Target, Reached>,
    /// The regions of each account.
    enabled: Lookups<Scope, Vec<Str>>,
}

impl Discovery {
    /// `late` is told when a target that a plan went without has answered.
    pub fn new(settings: &Settings, meter: Arc<Meter>, digester: Digester, late: Arc<Notify>) -> Self {
        Self {
            settings: settings.clone(),
            meter,
            digester,
            reached: Lookups::new(settings.deadline, settings.patience, late.clone()),
            enabled: Lookups::new(settings.deadline, settings.patience, late),
        }
    }

    /// Otherwise it is scanned with its usual credentials.
    pub(super) fn has_targets(&self, provider: Provider) -> bool {
        self.settings.targets.iter().any(|target| target.provider == provider)
    }

    /// `places` are those that the declarations and the settings name, and `last` each target's accounts so far.
    pub(super) async fn find(
        &self,
        places: &BTreeSet<Place>,
        last: &BTreeMap<String, Vec<Str>>,
        problems: &mut Problems,
    ) -> Found {
        let mut targets = self.settings.targets.clone();
        let providers: BTreeSet<Provider> = places.iter().map(|place| place.provider).collect();
        targets.extend(providers.into_iter().filter(|provider| !self.has_targets(*provider)).map(Target::own));
        // An account that has a target of its own is no longer its organization's.
        targets.sort_by_key(Target::is_organization);
        let known = |target: &Target| last.get(&target.name()).cloned().unwrap_or_default();
        let alone = targets.iter().all(|target| target.provider == targets[0].provider);
        let questions = targets.iter().map(|target| (target.clone(), self.reach(target, places, known(target), alone)));
        let reached = self.reached.ask(questions.collect()).await;

        let (mut found, mut accounts, mut taken) = (Found::default(), Vec::new(), HashSet::new());
        for (target, reached) in targets.iter().zip(reached) {
            let ids = reached.as_ref().map_or_else(|_| known(target), Reached::ids);
            let is_new = |id: &&Str| taken.insert((*id).clone()) || !target.is_organization();
            let ours: BTreeSet<Str> =
                ids.iter().filter(is_new).filter(|id| !target.exclude.contains(id)).cloned().collect();
            found.targets.entry(target.name()).or_insert(ids);
            let place = |account| Place { provider: target.provider, account, region: None };
            match reached {
                // The usual credentials may be of another account by now.
                Err(why) if !self.has_targets(target.provider) => found.failures.push((place(None), why)),
                Err(why) => {
                    found.is_in_doubt |=
                        ours.is_empty() && targets.iter().any(|other| other.is_organization() && other != target);
                    let ids = ours.iter().cloned().map(Some).chain(ours.is_empty().then_some(None));
                    found.failures.extend(ids.map(|id| (place(id), format!("{}: {why}", target.name()))));
                }
                Ok(Reached { accounts: all, home, entry, error }) => {
                    problems.errors.extend(error.map(Problem::new));
                    for account in all.into_iter().filter(|account| ours.contains(&account.scope(&home).account)) {
                        let wanted = target.wanted(places, Some(&account.scope(&home).account));
                        let mut wanted =
                            BTreeSet::from_iter(wanted.into_iter().map(|one| one.unwrap_or(&home).clone()));
                        wanted.extend(wanted.is_empty().then(|| home.clone()));
                        accounts.push((target, account, entry.clone(), wanted));
                    }
                }
            }
        }

        let open = accounts.iter().filter(|(.., wanted)| wanted.contains(ALL_REGIONS)).map(|(_, account, entry, _)| {
            let (key, account, entry) = (account.scope(entry), account.clone(), entry.clone());
            (key, async move { account.regions(&entry).await.map_err(|failure| failure.message) }.boxed())
        });
        let (mut enabled, mut seen) = (self.enabled.ask(open.collect()).await.into_iter(), HashSet::new());
        for (target, account, entry, mut wanted) in accounts {
            match wanted.take(ALL_REGIONS).and_then(|_| enabled.next()) {
                Some(Ok(regions)) => wanted.extend(regions),
                Some(Err(why)) => {
                    let id = Some(account.scope(&entry).account);
                    found.failures.push((
                        Place { provider: target.provider, account: id, region: None },
                        format!("its regions are not known: {why}"),
                    ));
                }
                None => {}
            }
            let scopes = wanted.iter().filter(|region| !target.exclude.contains(region)).map(|one| account.scope(one));
            found
                .scopes
                .extend(scopes.filter(|scope| seen.insert(scope.clone())).map(|scope| (scope, account.clone())));
        }
        found
    }

    /// `known` are its accounts so far. `alone` says that no other provider is scanned.
    fn reach(&self, target: &Target, places: &BTreeSet<Place>, known: Vec<Str>, alone: bool) -> Question<Reached> {
        let (settings, meter, digester) = (&self.settings, self.meter.clone(), self.digester);
        let wanted = target.wanted(places, None);
        let exclude = target.exclude.clone();
        let mut scanned: Vec<Str> = wanted.iter().flatten().map(|region| (*region).clone()).collect();
        scanned.retain(|region| region != ALL_REGIONS && !exclude.contains(region));
        let named = scanned.first().cloned();
        let given = if wanted.contains(&None) { None } else { named.clone() };
        let wants_all = wanted.iter().flatten().any(|region| *region == ALL_REGIONS);
        let home = move |default: Option<Str>, usual: &str, variable: &str| {
            let home = [default, named, wants_all.then(|| usual.into())]
                .into_iter()
                .flatten()
                .find(|one| !exclude.contains(one));
            let but = if exclude.is_empty() { "" } else { " that is not excluded" };
            home.ok_or(format!("no region is known{but}; give --region, or set {variable}"))
        };
        if target.provider == Provider::Alibaba {
            let profile = target.profile.as_ref().or(settings.alibaba_profile.as_ref());
            let profile = profile.or(settings.profile.as_ref().filter(|_| alone)).cloned();
            let endpoints = settings.alibaba_endpoints.clone();
            return Box::pin(async move {
                let (credentials, default) = alibaba::credentials::find(profile.as_deref())?;
                let home = home(given.or(default), "cn-hangzhou", "ALIBABA_CLOUD_REGION_ID")?;
                let account = alibaba::Account::identify(credentials, endpoints, &home, meter, digester).await;
                let account = account.map_err(|failure| failure.message)?;
                Ok(Reached { accounts: vec![Arc::new(account)], entry: home.clone(), home, error: None })
            });
        }
        let profile =
            target.profile.clone().map(aws::Profile::Only).or(settings.profile.clone().map(aws::Profile::First));
        let accounts = target.accounts.clone();
        let exclude = target.exclude.clone();
        // If its one region refuses the account, there is nothing to scan anyway; and it may be the only one in reach.
        let needs_no_other_region = accounts == Accounts::Own && wanted.len() <= 1 && !wants_all;

        Box::pin(async move {
            let configured = aws::configured_region(profile.as_ref()).await;
            let known_entry = match given {
                Some(_) => aws::entry_region(&scanned, configured.as_deref(), &exclude),
                None => None,
            };
            let config = aws::settings(profile, known_entry.as_deref()).await;
            let default = given.or(config.region().map(|region| region.as_ref().into()));
            let home = home(default, "us-east-1", "AWS_REGION")?;
            let entry = if needs_no_other_region {
                home.clone()
            } else {
                scanned.push(home.clone());
                known_entry.or_else(|| aws::entry_region(&scanned, Some(&home), &exclude)).unwrap_or(home.clone())
            };
            let (own, mut error) = (aws::Account::new(config, meter, digester), None);
            let accounts = match accounts {
                Accounts::Listed(role, ids) => ids.iter().map(|id| own.assume(&role, id, &entry)).collect(),
                Accounts::Own => vec![own.identify(&entry).await.map_err(|failure| failure.message)?],
                Accounts::Organization(role) => {
                    let own = own.identify(&entry).await.map_err(|failure| failure.message)?;
                    let ids = match own.organization(&entry).await {
                        Ok(ids) => ids,
                        Err(failure) if known.is_empty() => return Err(failure.message),
                        Err(failure) => {
                            error =
                                Some(format!("only the accounts of the last scan are scanned: {}", failure.message));
                            known
                        }
                    };
                    // A StackSet does not reach the management account, so the caller's own needs no role.
                    ids.iter()
                        .map(|id| if *id == own.id { own.clone() } else { own.assume(&role, id, &entry) })
                        .collect()
                }
            };
            let accounts = accounts.into_iter().map(|account: aws::Account| Arc::new(account) as Arc<dyn Account>);
            Ok(Reached { accounts: accounts.collect(), home, entry, error })
        })
    }
}
