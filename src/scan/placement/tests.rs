use std::collections::HashSet;

use super::decide::{Decision, Decisions, Evidence, decide};
use super::search::MOST_SECOND_LOOKS;
use super::*;
use crate::formats::stacks::Deployed;
use crate::model::{Estate, Identity, Removal};
use crate::scan::fixtures::Content::{Broken, Manifest, Named, Template};
use crate::scan::fixtures::{Files, estate, load, place, scope};

fn scope_map(scopes: &[&str]) -> ScopeMap {
    let scopes = Vec::from_iter(scopes.iter().copied().map(scope));
    let mut map = ScopeMap { has_every_scope: true, ..ScopeMap::default() };
    if scopes.iter().any(|scope| scope.account != scopes[0].account) {
        map.multi_account.insert(scopes[0].provider);
    }
    ScopeMap { scopes, ..map }
}

/// Places one declaration, whose source gives the account and region in `declared`.
#[track_caller]
fn check_placement(declared: &str, scanned: &[&str], expected: &str) {
    let loaded = load(&[("git/a.yaml", Manifest("i-a"))], &place(declared));
    let placement = Placement::new(&loaded, scope_map(scanned), Shard::ONLY);
    let mut outcomes = Vec::from_iter(placement.claims.keys().map(|scope| format!("claimed by {scope}")));
    outcomes.extend(placement.search.all.iter().map(|_| "sought".to_owned()));
    outcomes.extend(placement.not_compared().into_iter().map(|passed_over| passed_over.reason));
    assert_eq!(outcomes, [expected]);
    assert_eq!(placement.mismatch.is_some(), !placement.unscanned.is_empty());
}

#[test]
fn a_declaration_is_claimed_sought_or_unscanned() {
    check_placement("a/east", &["a/east", "a/west", "b/east"], "claimed by aws/a/east");
    check_placement("*/*", &["a/east"], "claimed by aws/a/east");
    check_placement("*/west", &["a/east", "a/west"], "claimed by aws/a/west");
    check_placement("b/*", &["a/east", "b/east"], "claimed by aws/b/east");
    check_placement("a/*", &["a/east", "a/west"], "sought");
    check_placement("*/east", &["a/east", "b/east"], "sought");
    // One scope fits, but the resource may as well be in the other account, in a region that is not scanned.
    check_placement("*/west", &["a/west", "b/east"], "sought");
    check_placement("*/north", &["a/east"], "it is in aws/*/north, which is not scanned");
    check_placement("c/east", &["a/east", "b/east"], "it is in aws/c/east, which is not scanned");
}

/// What a scope's scan sees.
#[derive(Clone, Copy)]
enum Sees {
    Instances(&'static [&'static str]),
    Nothing,
    /// The scope is another shard's, and does not report.
    OtherShard,
}
use Sees::{Instances, Nothing, OtherShard};

const SCOPES: [&str; 2] = ["a/east", "b/east"];
const EMPTY: [Sees; 2] = [Instances(&[]), Instances(&[])];

/// A census of two accounts, for a declaration that names neither.
struct Case {
    name: &'static str,
    files: Files,
    edit: fn(&mut Declaration),
    /// How many further instances are declared. They are all in the first scope.
    others: usize,
    has_every_scope: bool,
    is_unbound_already: bool,
    first_scan: [Sees; 2],
    /// What the scopes see if they are scanned again, where that is something else.
    second_scan: Option<[Sees; 2]>,
    /// After each round, the decision and the accounts that are to be scanned again.
    rounds: &'static [&'static str],
}

const BY_ID: Case = Case {
    name: "",
    files: &[("git/a.yaml", Manifest("i-a"))],
    edit: |_| {},
    others: 0,
    has_every_scope: true,
    is_unbound_already: false,
    first_scan: EMPTY,
    second_scan: None,
    rounds: &[],
};
const BY_NAME: Case = Case { files: &[("git/a.yaml", Named("web"))], ..BY_ID };

impl Case {
    fn other_ids(&self) -> Vec<String> {
        (0..self.others).map(|number| format!("i-other{number}")).collect()
    }

    fn load(&self) -> Loaded {
        let mut loaded = load(self.files, &place("*/east"));
        if let Some(first) = loaded.declarations.first_mut() {
            (self.edit)(Arc::make_mut(first));
        }
        for id in self.other_ids() {
            let mut other = Declaration::clone(&loaded.declarations[0]);
            other.at.address = id.as_str().into();
            other.identity = Identity::Id(id.into());
            loaded.declarations.push(Arc::new(other));
        }
        loaded
    }

    fn estate(&self, name: &str, sees: Sees) -> Option<Estate> {
        let others = if name == SCOPES[0] { self.other_ids() } else { Vec::new() };
        match sees {
            Instances(own) => {
                let instances = Vec::from_iter(own.iter().copied().chain(others.iter().map(String::as_str)));
                Some(estate(scope(name), &instances))
            }
            Nothing => Some(Estate::unreadable(scope(name), "denied")),
            OtherShard => None,
        }
    }
}

fn search_in(search: &Search, estate: &Estate, assignment: Option<&Assignment>) -> SearchResult {
    let own = assignment.map(|assignment| assignment.own.clone()).unwrap_or_default();
    let claims = search.claims(estate, &[], &[], &own);
    search.result(estate, &claims, &Deployed::default())
}

fn describe(decisions: &Decisions) -> String {
    let mut text = match &decisions.all[0] {
        Decision::Placed => "placed".to_owned(),
        Decision::Unbound { candidates, .. } if candidates.is_empty() => "unbound".to_owned(),
        Decision::Unbound { candidates, .. } => format!("unbound among {}", candidates.join(" ")),
        Decision::Undecided(_) => "undecided".to_owned(),
        Decision::NotCompared(_) => "not compared".to_owned(),
        Decision::BeyondShard => "beyond the shard".to_owned(),
    };
    for scope in decisions.rescans.keys() {
        text += &format!(", rescan {}", scope.account);
    }
    text
}

fn check(cases: &[Case]) {
    for case in cases {
        let loaded = case.load();
        let map = ScopeMap { has_every_scope: case.has_every_scope, ..scope_map(&SCOPES) };
        let placement = Placement::new(&loaded, map, Shard::ONLY);
        let conclude = |results: &BTreeMap<Scope, SearchResult>| {
            let unbound_before = if case.is_unbound_already { HashSet::from([0]) } else { HashSet::new() };
            decide(&Evidence { placement: &placement, loaded: &loaded, results, unbound_before })
        };

        let mut results = BTreeMap::new();
        for (name, sees) in SCOPES.into_iter().zip(case.first_scan) {
            if let Some(estate) = case.estate(name, sees) {
                results.insert(scope(name), search_in(&placement.search, &estate, None));
            }
        }
        let first = conclude(&results);
        let mut rounds = vec![describe(&first)];

        for (name, sees) in SCOPES.into_iter().zip(case.second_scan.unwrap_or(case.first_scan)) {
            if let Some(assignment) = first.rescans.get(&scope(name)) {
                let estate = case.estate(name, sees).unwrap();
                let mut result = search_in(&placement.search, &estate, Some(assignment));
                result.absent_before = Arc::new(first.absent.clone());
                results.insert(scope(name), result);
            }
        }
        if !first.rescans.is_empty() {
            rounds.push(describe(&conclude(&results)));
        }
        assert_eq!(rounds, case.rounds, "{}", case.name);
    }
}

#[test]
fn an_id_is_placed_where_it_is_seen_and_unbound_only_if_every_scope_was_read() {
    check(&[
        Case { name: "seen", first_scan: [Instances(&[]), Instances(&["i-a"])], rounds: &["placed"], ..BY_ID },
        Case {
            name: "seen in all that was read",
            first_scan: [Nothing, Instances(&["i-a"])],
            rounds: &["placed"],
            ..BY_ID
        },
        Case { name: "nowhere", rounds: &["unbound"], ..BY_ID },
        Case { name: "a scope is unread", first_scan: [Instances(&[]), Nothing], rounds: &["undecided"], ..BY_ID },
        Case { name: "a target failed", has_every_scope: false, rounds: &["undecided"], ..BY_ID },
        Case { name: "sharded", first_scan: [Instances(&[]), OtherShard], rounds: &["beyond the shard"], ..BY_ID },
        Case { name: "a template with no stack", files: &[("git/a.yaml", Template)], rounds: &["unbound"], ..BY_ID },
    ]);
}

#[test]
fn a_name_is_placed_by_a_second_scan_of_the_one_scope_that_has_it() {
    check(&[
        Case {
            name: "in one scope",
            first_scan: [Instances(&["i-a=db"]), Instances(&["i-b=web"])],
            rounds: &["undecided, rescan b", "placed"],
            ..BY_NAME
        },
        Case {
            name: "in both",
            first_scan: [Instances(&["i-a=web"]), Instances(&["i-b=web"])],
            rounds: &["unbound among i-a i-b"],
            ..BY_NAME
        },
        Case {
            name: "perhaps in both",
            first_scan: [Instances(&["i-a=web"]), Nothing],
            rounds: &["undecided"],
            ..BY_NAME
        },
        Case { name: "in neither", rounds: &["unbound"], ..BY_NAME },
        Case {
            name: "a broken source may give its id",
            files: &[("git/a.yaml", Named("web")), ("cluster/all.yaml", Broken)],
            rounds: &["undecided"],
            ..BY_NAME
        },
    ]);
}

#[test]
fn what_is_expected_to_go_is_not_unbound() {
    check(&[
        Case {
            name: "a planned destroy",
            edit: |declaration| declaration.policy.removal = Some(Removal::Destroy),
            rounds: &["undecided"],
            ..BY_ID
        },
        Case {
            name: "a Spot request",
            edit: |declaration| declaration.policy.spot_request = Some("sir-a".into()),
            rounds: &["undecided"],
            ..BY_ID
        },
        Case {
            name: "a planned replacement should still exist",
            edit: |declaration| declaration.policy.removal = Some(Removal::Replace { because: "tainted".into() }),
            rounds: &["unbound"],
            ..BY_ID
        },
    ]);
}

#[test]
fn past_the_limit_on_second_looks_a_second_scan_confirms_an_absence() {
    const MANY: Case = Case { others: MOST_SECOND_LOOKS, ..BY_ID };
    const RESCAN: &str = "undecided, rescan a, rescan b";
    const IN_SECOND: [Sees; 2] = [Instances(&[]), Instances(&["i-a"])];
    check(&[
        Case { name: "at the limit", others: MOST_SECOND_LOOKS - 1, rounds: &["unbound"], ..MANY },
        Case { name: "all are found", first_scan: IN_SECOND, rounds: &["placed"], ..MANY },
        Case { name: "absent twice", rounds: &[RESCAN, "unbound"], ..MANY },
        Case { name: "a name is absent twice", files: BY_NAME.files, rounds: &[RESCAN, "unbound"], ..MANY },
        Case { name: "overlooked once", second_scan: Some(IN_SECOND), rounds: &[RESCAN, "placed"], ..MANY },
        Case {
            name: "the second listing fails",
            second_scan: Some([Instances(&[]), Nothing]),
            rounds: &[RESCAN, "undecided"],
            ..MANY
        },
        Case { name: "an earlier scan confirmed it", is_unbound_already: true, rounds: &["unbound"], ..MANY },
    ]);
}
