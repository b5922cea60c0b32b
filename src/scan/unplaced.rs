//! The findings of declarations that belong to no one scope: raised, joined to those that were open, and stored.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::census::{Census, Decision};
use super::plan::{Job, Shared, unknown};
use super::{Scanner, now};
use crate::compare::silence;
use crate::model::{
    Checked, Declaration, Finding, FindingKind, NotCompared, Problem, Resolution, Status, Str, Time, Unplaced, count,
};

const BEYOND_SHARD: &str = "it names no account and region, and is in no scope of this shard; no shard can tell \
    whether it is gone, so give its source an account and a region";

/// What came of a census.
pub struct Concluded {
    pub unplaced: Arc<Unplaced>,
    /// The scopes to scan again, now that it is known which declarations are theirs.
    pub jobs: Vec<Job>,
    pub opened: Vec<Finding>,
    pub resolved: Vec<(Finding, Resolution)>,
}

/// A declaration's source and address.
type Address<'a> = (&'a str, &'a str);

fn address(declaration: &Declaration) -> Address<'_> {
    (&declaration.at.source, &declaration.at.address)
}

impl Scanner {
    /// `None` until the census has heard every scope.
    pub async fn conclude(&self, census: &mut Census) -> Option<Concluded> {
        if !census.is_complete() {
            return None;
        }
        let shared = census.shared.clone()?;
        let decisions = census.decide(&shared);
        let at = now();
        let (mut unplaced, mut findings) = describe(&shared, &decisions.all, at);
        for scope in &decisions.silent {
            let message = "a listing is lacking, so declarations that name no account or region cannot be placed";
            unplaced.problems.errors.push(Problem::of(scope, message));
        }
        for scope in &decisions.behind {
            unplaced.problems.errors.push(Problem::of(scope, "its second scan has not finished"));
        }

        let before = match &self.store {
            Some(store) => store.unplaced_findings().await,
            None => Ok(Vec::new()),
        };
        let mut known = HashSet::new();
        let mut resolved = Vec::new();
        let is_recalled = before.is_ok();
        match before {
            Ok(before) => {
                known.extend(before.iter().map(|finding| finding.id.clone()));
                resolved = join(&shared, &decisions.all, &mut findings, before);
            }
            Err(error) => unplaced.problems.errors.push(Problem::new(format!("cannot read the database: {error}"))),
        }
        for finding in findings.into_values() {
            let (open, ignored) = silence(finding, &self.settings.ignore, at.date_naive());
            unplaced.findings.extend(open);
            unplaced.ignored.extend(ignored);
        }
        let mut unplaced = unplaced.sorted();
        let all = unplaced.findings.iter().chain(&unplaced.ignored);
        let mut opened = Vec::from_iter(all.filter(|finding| is_recalled && !known.contains(&finding.id)).cloned());

        if is_recalled
            && let Some(store) = &self.store
            && let Err(error) = store.commit_unplaced(&unplaced, &opened, &resolved, at).await
        {
            opened.clear();
            resolved.clear();
            unplaced.problems.errors.push(Problem::new(format!("cannot write to the database: {error}")));
        }
        Some(Concluded { unplaced: Arc::new(unplaced), jobs: decisions.jobs, opened, resolved })
    }
}

/// A line for each declaration that no scope judges, and the findings by id.
fn describe(shared: &Shared, decisions: &[Decision], at: Time) -> (Unplaced, BTreeMap<Str, Finding>) {
    let mut unplaced = Unplaced { resources: shared.unscanned.clone(), ..Unplaced::default() };
    let mut findings = BTreeMap::new();
    let mut twins: HashMap<Str, usize> = HashMap::new();
    let mut beyond_shard = 0;
    for (roamer, decision) in shared.roaming.all.iter().zip(decisions) {
        let declaration = &roamer.declaration;
        match decision {
            Decision::Placed => {}
            Decision::Undecided(reason) => unplaced.resources.push(unknown(declaration, reason)),
            Decision::BeyondShard => {
                beyond_shard += 1;
                unplaced.resources.push(unknown(declaration, BEYOND_SHARD));
                unplaced.problems.not_compared.push(passed_over(declaration, BEYOND_SHARD));
            }
            Decision::Unbound { message, candidates } => {
                let mut subject = declaration.subject();
                let number = twins.entry(subject.digest("")).or_default();
                *number += 1;
                if let (Some(declared), 2..) = (&mut subject.declared, *number) {
                    declared.address += &format!(" ({number})");
                }
                let mut finding = Finding::new(FindingKind::Unbound, subject.clone(), message.clone(), at);
                // A scope whose own account is not known would give its finding on this declaration the usual id.
                finding.id = subject.digest("unplaced");
                finding.candidates = candidates.clone();
                let tags = declaration.fields.tags().iter();
                finding.declared_tags =
                    tags.filter_map(|tag| Some((tag.path.key.clone(), tag.value.text()?.into()))).collect();
                findings.insert(finding.id.clone(), finding);
                unplaced.resources.push(Checked {
                    subject,
                    status: Status::Unbound,
                    launched_by: Vec::new(),
                    unverified: Vec::new(),
                    note: None,
                });
            }
        }
    }
    if beyond_shard > 0 {
        unplaced.problems.warnings.push(Problem::new(format!(
            "this shard cannot place {} that other shards' scopes may hold, so one that is deleted goes unnoticed; \
             give each source an account and a region",
            count(beyond_shard, "declaration")
        )));
    }
    unplaced.problems.sort();
    (unplaced, findings)
}

pub(super) fn passed_over(declaration: &Declaration, reason: &str) -> NotCompared {
    let source = declaration.at.source.clone();
    NotCompared {
        source,
        what: declaration.type_name.to_string(),
        count: 1,
        can_be_rendered: false,
        reason: reason.into(),
    }
}

/// Gives `findings` their ages, and adds those of `before` that are out of sight. Returns the rest of `before`.
fn join(
    shared: &Shared,
    decisions: &[Decision],
    findings: &mut BTreeMap<Str, Finding>,
    before: Vec<Finding>,
) -> Vec<(Finding, Resolution)> {
    if before.is_empty() {
        return Vec::new();
    }
    let loaded = &shared.loaded;
    let declared: HashSet<Address> =
        loaded.declarations.iter().chain(&loaded.undeployed).map(|one| address(one)).collect();
    let mut undecided = HashSet::new();
    let mut unscanned: HashSet<Address> = shared.unscanned.iter().filter_map(address_of).collect();
    for (roamer, decision) in shared.roaming.all.iter().zip(decisions) {
        match decision {
            Decision::Undecided(_) => undecided.insert(address(&roamer.declaration)),
            Decision::BeyondShard => unscanned.insert(address(&roamer.declaration)),
            Decision::Placed | Decision::Unbound { .. } => false,
        };
    }
    let twinned: HashSet<(Str, Str)> = before
        .iter()
        .filter_map(|old| old.subject.declared.as_ref())
        .filter_map(|at| Some((at.source.clone(), without_number(&at.address)?.into())))
        .collect();
    let mut resolved = Vec::new();
    for old in before {
        let Some(at) = &old.subject.declared else { continue };
        let address = without_number(&at.address).unwrap_or(&at.address);
        let key = (at.source.as_str(), address);
        let spots = loaded.blind_spots.get(&at.source);
        let is_broken = spots.is_some_and(|spots| spots.broken);
        // While one twin cannot be read, the others may have moved up a number.
        let may_be_renumbered = is_broken && twinned.contains(&(at.source.clone(), address.into()));
        if !may_be_renumbered && let Some(new) = findings.get_mut(&old.id) {
            new.since = old.since;
            continue;
        }
        let is_declared = declared.contains(&key);
        let is_unread =
            may_be_renumbered || spots.is_some_and(|spots| spots.hides(&at.file)) || (is_broken && !is_declared);
        if is_unread || undecided.contains(&key) || (is_declared && !shared.has_every_scope) {
            findings.insert(old.id.clone(), Finding { stale: true, reason: None, ..old });
        } else if unscanned.contains(&key) {
            resolved.push((old, Resolution::Unscanned));
        } else if is_declared {
            resolved.push((old, Resolution::Superseded));
        } else {
            resolved.push((old, Resolution::Undeclared));
        }
    }
    resolved
}

/// `None` unless the address ends in the number of a twin.
fn without_number(address: &str) -> Option<&str> {
    let (address, number) = address.strip_suffix(')')?.rsplit_once(" (")?;
    number.parse::<usize>().is_ok().then_some(address)
}

fn address_of(checked: &Checked) -> Option<Address<'_>> {
    checked.subject.declared.as_ref().map(|at| (at.source.as_str(), at.address.as_str()))
}
