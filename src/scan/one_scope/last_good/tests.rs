use super::*;
use crate::scan::fixtures::Content::{Broken, Comment, EmptyState, Manifest, Named, State, Template};
use crate::scan::fixtures::{Files, estate, load, place, scope};

/// Two scans of one scope, of which the first read everything.
struct Case {
    name: &'static str,
    before: Files,
    now: Files,
    /// The account and region that the sources give.
    place: &'static str,
    live: &'static [&'static str],
    stacks_unread: Option<&'static str>,
    /// What the second scan judges, as `file id`, followed by `held` if it is not compared.
    claims: &'static [&'static str],
    /// The files that are said to be stood in for.
    warnings: &'static [&'static str],
}

const BASE: Case = Case {
    name: "",
    before: &[("git/a.yaml", Manifest("i-a"))],
    now: &[],
    place: "a/east",
    live: &["i-a"],
    stacks_unread: None,
    claims: &[],
    warnings: &[],
};

fn claims_of(loaded: &Loaded) -> Vec<Claim> {
    loaded.declarations.iter().chain(&loaded.undeployed).cloned().map(Claim::sure).collect()
}

fn describe(claim: &Claim) -> String {
    let declaration = &claim.declaration;
    let held = if declaration.policy.busy.is_some() { " held" } else { "" };
    format!("{} {}{held}", declaration.at.file, resource_name(declaration).unwrap_or("-"))
}

fn check(cases: &[Case]) {
    for case in cases {
        let stored = claims_of(&load(case.before, &place(case.place)));
        let loaded = load(case.now, &place(case.place));
        let estate = estate(scope("a/east"), case.live);
        let mut claims = claims_of(&loaded);

        let warnings = restore(&mut claims, &stored, &loaded, case.stacks_unread, &estate);
        hold_those_of_no_region(&mut claims, &stored, &loaded, &estate);

        assert_eq!(Vec::from_iter(claims.iter().map(describe)), case.claims, "{}", case.name);
        let files = Vec::from_iter(warnings.iter().filter_map(|warning| warning.file.as_deref()));
        assert_eq!(files, case.warnings, "{}", case.name);
    }
}

#[test]
fn a_broken_file_is_stood_in_for_and_no_other() {
    check(&[
        Case {
            name: "its last good content stands",
            now: &[("git/a.yaml", Broken)],
            claims: &["git/a.yaml i-a"],
            warnings: &["git/a.yaml"],
            ..BASE
        },
        Case {
            name: "an edit to its neighbour counts",
            now: &[("git/a.yaml", Manifest("i-new")), ("git/b.yaml", Broken)],
            claims: &["git/a.yaml i-new"],
            ..BASE
        },
        Case { name: "nothing is broken", now: &[("git/a.yaml", Comment)], ..BASE },
        Case { name: "another source is broken", now: &[("git/a.yaml", Comment), ("other/b.yaml", Broken)], ..BASE },
    ]);
}

#[test]
fn a_declaration_that_left_its_file_may_be_in_a_broken_one() {
    const MOVED: Files = &[("git/a.yaml", Comment), ("git/b.yaml", Broken)];
    check(&[
        Case { name: "it is held", now: MOVED, claims: &["git/a.yaml i-a held"], ..BASE },
        Case { name: "its instance is gone too", now: MOVED, live: &[], ..BASE },
        Case {
            name: "it has turned up in a good file",
            now: &[("git/b.yaml", Broken), ("git/c.yaml", Manifest("i-a"))],
            claims: &["git/c.yaml i-a"],
            ..BASE
        },
        Case {
            name: "what leaves a state was removed on purpose",
            before: &[("git/a.tfstate", State("i-a"))],
            now: &[("git/a.tfstate", EmptyState), ("git/b.yaml", Broken)],
            ..BASE
        },
        Case {
            name: "a whole state may have been renamed",
            before: &[("git/a.tfstate", State("i-a"))],
            now: &[("git/b.yaml", Broken)],
            claims: &["git/a.tfstate i-a held"],
            ..BASE
        },
    ]);
}

#[test]
fn an_id_outlasts_the_source_that_gave_it() {
    check(&[
        Case {
            name: "a cluster's copy may be in the broken source",
            now: &[("git/a.yaml", Named("web")), ("cluster/all.yaml", Broken)],
            claims: &["git/a.yaml i-a"],
            ..BASE
        },
        Case { name: "no source is broken", now: &[("git/a.yaml", Named("web"))], claims: &["git/a.yaml web"], ..BASE },
        Case {
            name: "a stack that cannot be read holds its declarations",
            before: &[("git/a.yaml", Template)],
            now: &[("git/a.yaml", Comment)],
            stacks_unread: Some("denied"),
            claims: &["git/a.yaml - held"],
            ..BASE
        },
    ]);
}

#[test]
fn a_declaration_with_no_region_may_be_in_one_that_a_broken_source_names() {
    const NEW: Case =
        Case { before: &[], now: &[("git/a.yaml", Manifest("i-a")), ("other/b.yaml", Broken)], place: "*/*", ..BASE };
    check(&[
        Case { name: "nothing ties it to this scope", live: &[], claims: &["git/a.yaml i-a held"], ..NEW },
        Case { name: "its instance is here", claims: &["git/a.yaml i-a"], ..NEW },
        Case { name: "it was judged here", before: BASE.before, live: &[], claims: &["git/a.yaml i-a"], ..NEW },
        Case { name: "it names its region", place: "*/east", live: &[], claims: &["git/a.yaml i-a"], ..NEW },
    ]);
}
