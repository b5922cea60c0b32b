//! Which scopes have failed, when an account or its regions could not be found. A failed scope keeps its findings and
//! fires its alerts; one that was merely left out of the plan would do neither.

use std::collections::BTreeSet;

use crate::model::{Place, Scope};
use crate::scan::ALL_REGIONS;

/// Which credentials failed.
#[derive(Clone, Copy, PartialEq)]
pub enum Credentials {
    /// The provider has no targets, so these credentials reach all of its scopes.
    Usual,
    /// Other targets of the provider may still work.
    OfTarget,
}

/// `failure` is as much as is known of where it happened, `wanted` holds the places that this scan is for, and `stored`
/// the scopes of the last scan. The answer is empty if the failure cannot be pinned on any scope.
pub fn failed_scopes(
    failure: &Place,
    credentials: Credentials,
    wanted: &BTreeSet<Place>,
    stored: &[Scope],
) -> Vec<Scope> {
    if credentials == Credentials::OfTarget && failure.account.is_none() {
        // The target has never named its account, so any stored scope may be another target's.
        return Vec::new();
    }
    let of_last_scan =
        Vec::from_iter(stored.iter().filter(|scope| !scope.is_vague() && failure.admits(scope)).cloned());
    if !of_last_scan.is_empty() {
        return of_last_scan;
    }
    if credentials == Credentials::Usual {
        let of_wanted_regions = in_wanted_regions(failure, wanted);
        if !of_wanted_regions.is_empty() {
            return of_wanted_regions;
        }
    }
    if failure.account.is_some() { vec![failure.scope()] } else { Vec::new() }
}

fn in_wanted_regions(failure: &Place, wanted: &BTreeSet<Place>) -> Vec<Scope> {
    let mut scopes = Vec::new();
    for place in wanted.iter().filter(|place| place.provider == failure.provider) {
        if place.region.as_ref().is_some_and(|region| region != ALL_REGIONS) {
            scopes.push(Place { region: place.region.clone(), ..failure.clone() }.scope());
        }
    }
    scopes
}

#[cfg(test)]
mod tests {
    use super::Credentials::{OfTarget, Usual};
    use super::*;
    use crate::scan::fixtures::{place, scope};

    /// Places and scopes are written `account/region`, with `*` for a part that is not known.
    struct Case {
        name: &'static str,
        failure: &'static str,
        credentials: Credentials,
        wanted: &'static [&'static str],
        stored: &'static [&'static str],
        failed: &'static [&'static str],
    }

    const FIRST_SCAN: Case =
        Case { name: "", failure: "*/*", credentials: Usual, wanted: &[], stored: &[], failed: &[] };

    fn check(cases: &[Case]) {
        for case in cases {
            let wanted = case.wanted.iter().copied().map(place).collect();
            let stored = Vec::from_iter(case.stored.iter().copied().map(scope));
            let failed = failed_scopes(&place(case.failure), case.credentials, &wanted, &stored);
            assert_eq!(failed, Vec::from_iter(case.failed.iter().copied().map(scope)), "{}", case.name);
        }
    }

    #[test]
    fn when_the_usual_credentials_fail() {
        check(&[
            Case {
                name: "every scope of the last scan has failed",
                wanted: &["*/north"],
                stored: &["a/east", "a/west"],
                failed: &["a/east", "a/west"],
                ..FIRST_SCAN
            },
            Case { name: "at first, the wanted regions", wanted: &["a/east"], failed: &["*/east"], ..FIRST_SCAN },
            Case {
                name: "the stand-in of an earlier failure is no scope",
                wanted: &["*/west"],
                stored: &["*/east"],
                failed: &["*/west"],
                ..FIRST_SCAN
            },
            Case { name: "no region is named", wanted: &["*/*", "*/all"], ..FIRST_SCAN },
            Case { name: "only its regions", failure: "a/*", wanted: &["*/all"], failed: &["a/*"], ..FIRST_SCAN },
        ]);
    }

    #[test]
    fn when_a_target_fails() {
        const TARGET: Case = Case { credentials: OfTarget, wanted: &["*/north"], ..FIRST_SCAN };
        check(&[
            Case {
                name: "only its own account's scopes have failed",
                failure: "a/*",
                stored: &["a/east", "a/west", "b/east"],
                failed: &["a/east", "a/west"],
                ..TARGET
            },
            Case { name: "a new account", failure: "a/*", stored: &["b/east"], failed: &["a/*"], ..TARGET },
            Case { name: "an account that is not known takes no other's scope", stored: &["b/east"], ..TARGET },
        ]);
    }
}
