//! The findings of declarations that belong to no one scope: raising them, and settling those that were open.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::decide::{Decision, Decisions};
use super::{Index, Placement, Search, passed_over, unknown};
use crate::compare::{Rules, silence};
use crate::formats::Loaded;
use crate::model::{
    Checked, Declaration, Declared, Finding, FindingKind, Problem, Resolution, Status, Str, Subject, Time, Unplaced,
    count,
};

const BEYOND_SHARD: &str = "it names no account and region, and is in no scope of this shard; no shard can tell \
    whether it is gone, so give its source an account and a region";
const LISTING_LACKING: &str = "a listing is lacking, so declarations that name no account or region cannot be placed";

pub struct Settled {
    pub unplaced: Unplaced,
    pub opened: Vec<Finding>,
    pub resolved: Vec<(Finding, Resolution)>,
}

impl Settled {
    /// For a failure of the database. Findings are announced as opened or resolved only once that is on record.
    pub fn fail(&mut self, error: Problem) {
        self.opened.clear();
        self.resolved.clear();
        self.unplaced.problems.errors.push(error);
    }
}

/// `before` holds the findings that were open.
pub fn settle(
    placement: &Placement,
    loaded: &Loaded,
    decisions: &Decisions,
    before: &[Finding],
    ignore: &Rules,
    at: Time,
) -> Settled {
    let Raised { mut unplaced, mut findings, .. } = raise(placement, &decisions.all, at);
    for scope in &decisions.unreported {
        unplaced.problems.errors.push(Problem::of(scope, LISTING_LACKING));
    }
    for scope in decisions.rescans.keys() {
        unplaced.problems.errors.push(Problem::of(scope, "its second scan has not finished"));
    }

    let mut resolved = Vec::new();
    if !before.is_empty() {
        resolved = Lifecycle::new(placement, loaded, &decisions.all, before).carry_over(before, &mut findings);
    }
    for finding in findings.into_values() {
        let (open, ignored) = silence(finding, ignore, at.date_naive());
        unplaced.findings.extend(open);
        unplaced.ignored.extend(ignored);
    }
    let ignored: HashSet<_> = unplaced.ignored.iter().map(|finding| finding.subject.digest("")).collect();
    for checked in &mut unplaced.resources {
        if checked.status == Status::Unbound && ignored.contains(&checked.subject.digest("")) {
            checked.status = Status::Ignored;
        }
    }
    let unplaced = unplaced.sorted();

    let known: HashSet<&Str> = before.iter().map(|finding| &finding.id).collect();
    let all = unplaced.findings.iter().chain(&unplaced.ignored);
    let opened = all.filter(|finding| !known.contains(&finding.id)).cloned().collect();
    Settled { unplaced, opened, resolved }
}

/// The sought declarations that one of these findings is about, in the same file and with the same resource id.
pub fn unbound_before(search: &Search, before: &[Finding]) -> HashSet<Index> {
    let mut open = HashSet::new();
    for Finding { subject, .. } in before {
        if let Some(at) = &subject.declared {
            open.insert((Address::of_finding(at), at.read_from(), subject.resource.id.as_ref()));
        }
    }
    let is_open = |index: &Index| {
        let declaration = &search.all[*index].declaration;
        open.contains(&(Address::of(declaration), declaration.at.read_from(), declaration.identity.id()))
    };
    (0..search.all.len()).filter(is_open).collect()
}

/// What this scan has to say, before it is held against the last one.
#[derive(Default)]
struct Raised {
    unplaced: Unplaced,
    /// By id.
    findings: BTreeMap<Str, Finding>,
    /// How many unbound declarations have had each subject's digest.
    subject_counts: HashMap<Str, usize>,
}

fn raise(placement: &Placement, decisions: &[Decision], at: Time) -> Raised {
    let mut raised = Raised::default();
    raised.unplaced.resources.extend(placement.unscanned_resources());
    let mut beyond_shard = 0;
    for (sought, decision) in placement.search.all.iter().zip(decisions) {
        let declaration = &sought.declaration;
        match decision {
            Decision::Placed => {}
            Decision::Undecided(reason) => raised.unplaced.resources.push(unknown(declaration, reason)),
            Decision::NotCompared(reason) => {
                raised.unplaced.resources.push(Checked { status: Status::NotCompared, ..unknown(declaration, reason) });
            }
            Decision::BeyondShard => {
                beyond_shard += 1;
                raised.unplaced.resources.push(unknown(declaration, BEYOND_SHARD));
                raised.unplaced.problems.not_compared.push(passed_over(declaration, BEYOND_SHARD));
            }
            Decision::Unbound { message, candidates } => raised.add_unbound(declaration, message, candidates, at),
        }
    }
    if beyond_shard > 0 {
        raised.unplaced.problems.warnings.push(Problem::new(format!(
            "this shard cannot place {} that other shards' scopes may hold, so one that is deleted goes unnoticed; \
             give each source an account and a region",
            count(beyond_shard, "declaration")
        )));
    }
    raised.unplaced.problems.sort();
    raised
}

impl Raised {
    fn add_unbound(&mut self, declaration: &Declaration, message: &str, candidates: &[Str], at: Time) {
        let subject = self.unique_subject(declaration);
        let mut finding = Finding::new(FindingKind::Unbound, subject.clone(), message.to_owned(), at);
        // A scope whose own account is not known would give its finding on this declaration the usual id.
        finding.id = subject.digest("unplaced");
        finding.candidates = candidates.to_vec();
        finding.declared_tags = declaration.fields.tag_texts().collect();
        self.findings.insert(finding.id.clone(), finding);
        self.unplaced.resources.push(Checked {
            subject,
            status: Status::Unbound,
            stale: false,
            launched_by: Vec::new(),
            declared_tags: BTreeMap::new(),
            unverified: Vec::new(),
            note: None,
        });
    }

    /// Declarations can share an address, as overlays do. The later ones are numbered: `web (2)`.
    fn unique_subject(&mut self, declaration: &Declaration) -> Subject {
        let mut subject = declaration.subject();
        let number = self.subject_counts.entry(subject.digest("")).or_default();
        *number += 1;
        if *number > 1
            && let Some(declared) = &mut subject.declared
        {
            declared.address += &format!(" ({number})");
        }
        subject
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Address<'a> {
    source: &'a str,
    address: &'a str,
}

impl<'a> Address<'a> {
    fn of(declaration: &'a Declaration) -> Self {
        Self { source: &declaration.at.source, address: &declaration.at.address }
    }

    fn of_finding(at: &'a Declared) -> Self {
        Self { source: &at.source, address: at.written_address() }
    }
}

/// What it takes to say whether an open finding stays open.
struct Lifecycle<'a> {
    loaded: &'a Loaded,
    has_every_scope: bool,
    declared: HashSet<Address<'a>>,
    undecided: HashSet<Address<'a>>,
    unscanned: HashSet<Address<'a>>,
    /// The addresses that several open findings share.
    numbered: HashSet<Address<'a>>,
}

impl<'a> Lifecycle<'a> {
    fn new(placement: &'a Placement, loaded: &'a Loaded, decisions: &[Decision], before: &'a [Finding]) -> Self {
        let mut undecided = HashSet::new();
        let mut unscanned: HashSet<Address> = placement.unscanned.iter().map(|one| Address::of(one)).collect();
        for (sought, decision) in placement.search.all.iter().zip(decisions) {
            let addresses = match decision {
                Decision::Undecided(_) | Decision::NotCompared(_) => &mut undecided,
                Decision::BeyondShard => &mut unscanned,
                Decision::Placed | Decision::Unbound { .. } => continue,
            };
            addresses.insert(Address::of(&sought.declaration));
        }
        let of_findings = before.iter().filter_map(|old| old.subject.declared.as_ref());
        Self {
            loaded,
            has_every_scope: placement.map.has_every_scope,
            declared: loaded.declarations.iter().chain(&loaded.undeployed).map(|one| Address::of(one)).collect(),
            undecided,
            unscanned,
            numbered: of_findings.filter(|at| at.written_address() != at.address).map(Address::of_finding).collect(),
        }
    }

    /// Gives `findings` their ages, and adds those of `before` that could not be checked. Returns the rest of `before`.
    fn carry_over(&self, before: &[Finding], findings: &mut BTreeMap<Str, Finding>) -> Vec<(Finding, Resolution)> {
        let mut resolved = Vec::new();
        for old in before {
            let Some(at) = &old.subject.declared else { continue };
            if !self.may_be_renumbered(at)
                && let Some(new) = findings.get_mut(&old.id)
            {
                new.since = old.since;
            } else if let Some(resolution) = self.resolution(at) {
                resolved.push((old.clone(), resolution));
            } else {
                findings.insert(old.id.clone(), Finding { stale: true, reason: None, ..old.clone() });
            }
        }
        resolved
    }

    fn is_broken(&self, source: &str) -> bool {
        self.loaded.blind_spots.get(source).is_some_and(|source| source.broken)
    }

    /// While one of the declarations that share an address cannot be read, the others may have moved up a number.
    fn may_be_renumbered(&self, at: &Declared) -> bool {
        self.is_broken(&at.source) && self.numbered.contains(&Address::of_finding(at))
    }

    /// Why a finding that was not raised again closes; `None` if this scan cannot tell.
    fn resolution(&self, at: &Declared) -> Option<Resolution> {
        let address = Address::of_finding(at);
        let is_declared = self.declared.contains(&address);
        let file_is_unread = self.loaded.blind_spots.get(&at.source).is_some_and(|source| source.hides(at));
        let may_have_moved = !is_declared && self.is_broken(&at.source);
        if file_is_unread || may_have_moved || self.may_be_renumbered(at) {
            return None;
        }
        if self.undecided.contains(&address) || (is_declared && !self.has_every_scope) {
            None
        } else if self.unscanned.contains(&address) {
            Some(Resolution::Unscanned)
        } else if is_declared {
            Some(Resolution::Superseded)
        } else {
            Some(Resolution::Undeclared)
        }
    }
}
