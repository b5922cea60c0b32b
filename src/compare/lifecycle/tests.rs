use serde_json::json;

use super::*;
use crate::compare::Rule;
use crate::compare::VerdictBuilder;
use crate::compare::examples::{
    self, ID, declaration, declared, difference, empty_estate, estate_with, fields, finding, now, scope, text,
    undeclared, yesterday,
};
use crate::kinds::aws::instance::{KEY_PAIR, STATE, TYPE};
use crate::model::FindingKind::{Drift, Missing, Outdated, SpecChange, Unbound, Unmanaged};
use crate::model::ResourceKind::{Group, Instance, Template, Version};
use crate::model::{Declaration, FieldId, Glob, Lineage, Owner, OwnerKind, Provider};

/// One thing that a scan found of a resource.
#[derive(Clone, Copy, Debug)]
enum Saw {
    Equal(FieldId),
    Differs(FindingKind, &'static str),
    Unverified(&'static str),
    PassedOver,
    Postponed,
    Unknown,
    Absent,
    NoOwner,
    Owner,
    NoSpecification,
}

impl Saw {
    fn note_in(self, verdict: &mut VerdictBuilder) {
        match self {
            Self::Equal(field) => verdict.equal(&field.into(), &crate::model::Value::Text("put right".into())),
            Self::Differs(kind, field) => verdict.differs(kind, changed(field)),
            Self::Unverified(field) => verdict.unverified(field, "it was not read"),
            Self::PassedOver => verdict.pass_over("it is only observed"),
            Self::Postponed => verdict.postpone("its stack is updating"),
            Self::Unknown => verdict.unknown("the listing failed"),
            Self::Absent => verdict.missing("it is gone".into()),
            Self::NoOwner => verdict.unmanaged("nothing owns it".into()),
            Self::Owner => verdict.subject.owner = Some(Owner { name: "web".into(), kind: OwnerKind::Group }),
            Self::NoSpecification => verdict.is_spec_unknown = true,
        }
    }
}

fn changed(field: &str) -> Difference {
    difference(field, json!("expected"), json!("live"))
}

/// Yesterday's finding on the declared instance.
fn old(kind: FindingKind, fields: &[&str]) -> Finding {
    finding(kind, declared(), fields.iter().copied().map(changed).collect())
}

fn instance_in_state(state: &str) -> Estate {
    estate_with(Provider::Aws, Instance, fields(&[(STATE, text(state))]))
}

fn running() -> Estate {
    instance_in_state("running")
}

fn without_listing(kind: ResourceKind, mut estate: Estate) -> Estate {
    estate.unseen.insert(kind.listing(Provider::Aws).unwrap(), "access was denied".into());
    estate
}

fn verdict(estate: &Estate, id: &str, declaration: Option<&Declaration>, seen: &[Saw]) -> Verdict {
    examples::verdict(estate, Instance, id, declaration, |_, verdict| {
        for saw in seen {
            saw.note_in(verdict);
        }
    })
}

fn settle_after(findings: Vec<Finding>, verdicts: Vec<Verdict>, estate: &Estate, rules: &[Rule]) -> Outcome {
    settle(verdicts, Past { findings, resources: Vec::new() }, estate, &rules.iter().cloned().collect(), now())
}

/// Settles an old finding with a verdict on the same subject.
fn rescan(old: Finding, estate: &Estate, seen: &[Saw]) -> Outcome {
    let declaration = old.subject.declared.as_ref().map(|_| declaration());
    let id = old.subject.resource.id.clone().unwrap_or_default();
    settle_after(vec![old], vec![verdict(estate, &id, declaration.as_ref(), seen)], estate, &[])
}

/// Such as `new drift KeyName; outdated resolved as equal`. A `?` follows a field whose difference is stale.
fn summary(outcome: &Outcome) -> String {
    let mut parts = Vec::new();
    for finding in &outcome.findings {
        let state = if finding.stale { "stale" } else { "open" };
        let state = if finding.since == yesterday() { state } else { "new" };
        parts.push(format!("{state} {}", kind_and_fields(finding)));
    }
    for finding in &outcome.ignored {
        parts.push(format!("ignored {}", kind_and_fields(finding)));
    }
    for (finding, resolution) in &outcome.resolved {
        parts.push(format!("{} resolved as {resolution}", finding.kind));
    }
    parts.join("; ")
}

fn kind_and_fields(finding: &Finding) -> String {
    let mut text = finding.kind.to_string();
    for difference in &finding.differences {
        text += &format!(" {}{}", difference.field, if difference.stale { "?" } else { "" });
    }
    text
}

#[test]
fn drift_in_one_field_closes_only_when_that_field_is_seen_or_no_longer_wanted() {
    for (seen, outcome) in [
        (vec![Saw::Differs(Drift, "KeyName")], "open drift KeyName"),
        (vec![Saw::Equal(KEY_PAIR)], "drift resolved as equal"),
        (vec![Saw::Equal(KEY_PAIR), Saw::Unverified("InstanceType")], "drift resolved as equal"),
        (vec![Saw::Equal(KEY_PAIR), Saw::Unverified("*")], "drift resolved as equal"),
        (vec![Saw::Equal(KEY_PAIR), Saw::Differs(Drift, "InstanceType")], "open drift InstanceType"),
        (vec![Saw::Equal(TYPE)], "drift resolved as undeclared"),
        (vec![Saw::PassedOver], "drift resolved as undeclared"),
        (vec![Saw::Unverified("KeyName")], "stale drift KeyName?"),
        (vec![Saw::Unverified("KeyName"), Saw::Differs(Drift, "ImageId")], "stale drift ImageId KeyName?"),
        (vec![Saw::Postponed], "stale drift KeyName?"),
        (vec![Saw::Unknown], "stale drift KeyName?"),
        (vec![Saw::Differs(Outdated, "KeyName")], "new outdated KeyName; drift resolved as superseded"),
        (
            vec![Saw::Equal(KEY_PAIR), Saw::Differs(SpecChange, "KeyName")],
            "new spec_change KeyName; drift resolved as equal",
        ),
        (vec![Saw::Absent], "new missing; drift resolved as gone"),
    ] {
        assert_eq!(summary(&rescan(old(Drift, &["KeyName"]), &running(), &seen)), outcome, "{seen:?}");
    }
}

#[test]
fn only_the_differences_that_could_not_be_seen_are_kept() {
    for (unverified, outcome) in [
        ("Placement.Tenancy", "stale outdated Placement.Tenancy?"),
        ("Placement", "stale outdated Placement.Tenancy?"),
        ("Tags", "stale outdated Tags[team]?"),
        ("*", "stale outdated Placement.Tenancy? Tags[team]?"),
        ("Place", "outdated resolved as equal"),
        ("Tags[other]", "outdated resolved as equal"),
    ] {
        let old = old(Outdated, &["KeyName", "Placement.Tenancy", "Tags[team]"]);
        let seen = [Saw::Equal(KEY_PAIR), Saw::Unverified(unverified)];
        assert_eq!(summary(&rescan(old, &running(), &seen)), outcome, "{unverified}");
    }
}

#[test]
fn a_stale_finding_is_fresh_again_once_it_is_seen() {
    let outcome = rescan(stale(old(Drift, &["KeyName"])), &running(), &[Saw::Differs(Drift, "KeyName")]);
    assert_eq!(summary(&outcome), "open drift KeyName");
}

#[test]
fn a_tag_that_should_be_absent_is_equal_once_it_is_removed() {
    let old = finding(Drift, declared(), vec![difference("Tags[extra]", json!(null), json!("x"))]);
    assert_eq!(summary(&rescan(old, &running(), &[Saw::Equal(TYPE)])), "drift resolved as equal");
}

#[test]
fn a_finding_on_a_whole_resource_stays_until_the_resource_is_judged() {
    let nothing = || empty_estate(Provider::Aws);
    let missing = || old(Missing, &[]);
    let unmanaged = || finding(Unmanaged, undeclared(), Vec::new());
    let spec_change = || old(SpecChange, &["KeyName"]);
    for (old, estate, seen, outcome) in [
        (missing(), nothing(), vec![Saw::Absent], "open missing"),
        (missing(), nothing(), vec![Saw::Unknown], "stale missing"),
        (missing(), instance_in_state("terminated"), vec![Saw::Postponed], "stale missing"),
        (missing(), running(), vec![Saw::Postponed], "missing resolved as superseded"),
        (missing(), running(), vec![Saw::Equal(TYPE)], "missing resolved as superseded"),
        (unmanaged(), running(), vec![Saw::NoOwner], "open unmanaged"),
        (unmanaged(), running(), vec![Saw::Unknown], "stale unmanaged"),
        (unmanaged(), running(), vec![Saw::Owner], "unmanaged resolved as superseded"),
        (unmanaged(), running(), vec![Saw::Owner, Saw::Postponed], "unmanaged resolved as superseded"),
        (spec_change(), running(), vec![Saw::Differs(SpecChange, "KeyName")], "open spec_change KeyName"),
        (spec_change(), running(), vec![Saw::NoSpecification], "stale spec_change KeyName?"),
        (spec_change(), running(), vec![Saw::Unverified("KeyName")], "spec_change resolved as superseded"),
    ] {
        assert_eq!(summary(&rescan(old, &estate, &seen)), outcome, "{seen:?}");
    }
}

#[test]
fn an_instance_without_a_verdict_is_gone_only_when_that_is_confirmed() {
    let nothing = || empty_estate(Provider::Aws);
    let mut asked_again = nothing();
    asked_again.answered.insert(Need::Again(Instance, ID.into()));
    let mut recorded = nothing();
    recorded.recorded = true;
    for (case, estate, outcome) in [
        ("nothing was read", Estate::new(scope(Provider::Aws)), "stale unmanaged"),
        ("its listing broke off", without_listing(Instance, running()), "stale unmanaged"),
        ("one listing lacks it", nothing(), "stale unmanaged"),
        ("a second look lacks it too", asked_again, "unmanaged resolved as gone"),
        ("a recording lacks it", recorded, "unmanaged resolved as gone"),
        ("it is terminated", instance_in_state("terminated"), "unmanaged resolved as gone"),
        ("it is another subject now", running(), "unmanaged resolved as superseded"),
        ("another listing failed", without_listing(Group, running()), "unmanaged resolved as superseded"),
    ] {
        let old = finding(Unmanaged, undeclared(), Vec::new());
        assert_eq!(summary(&settle_after(vec![old], Vec::new(), &estate, &[])), outcome, "{case}");
    }
}

#[test]
fn a_second_look_is_asked_for_only_where_the_listing_lacks_the_instance() {
    let open = [old(Drift, &["KeyName"])];
    assert_eq!(vanished(&running(), open.iter()), BTreeSet::new());
    assert_eq!(vanished(&empty_estate(Provider::Aws), open.iter()), [Need::Again(Instance, ID.into())].into());
}

#[test]
fn a_finding_follows_what_became_of_its_declaration() {
    let estate = running();
    let declaration = declaration();
    let bound_to = |id, saw| vec![verdict(&estate, id, Some(&declaration), &[saw])];
    let drift = || old(Drift, &["KeyName"]);
    let mut without_id = declared();
    without_id.resource.id = None;
    let unbound = || finding(Unbound, without_id.clone(), Vec::new());
    for (case, old, verdicts, outcome) in [
        ("it was deleted", drift(), Vec::new(), "drift resolved as undeclared"),
        ("it names another instance", drift(), bound_to("i-2", Saw::Equal(TYPE)), "drift resolved as superseded"),
        ("it could not be bound", drift(), bound_to("", Saw::Unknown), "stale drift KeyName?"),
        ("it is bound now", unbound(), bound_to(ID, Saw::Equal(TYPE)), "unbound resolved as superseded"),
        ("it still could not be bound", unbound(), bound_to("", Saw::Unknown), "stale unbound"),
    ] {
        assert_eq!(summary(&settle_after(vec![old], verdicts, &estate, &[])), outcome, "{case}");
    }
}

#[test]
fn a_finding_on_a_version_needs_the_listings_of_all_that_launches_from_it() {
    let mut subject = undeclared();
    subject.resource.kind = Version;
    subject.resource.id = Some("lt-1:1".into());
    for (unlisted, outcome) in
        [(Template, "stale drift KeyName?"), (Group, "stale drift KeyName?"), (Instance, "drift resolved as gone")]
    {
        let old = finding(Drift, subject.clone(), vec![changed("KeyName")]);
        let estate = without_listing(unlisted, empty_estate(Provider::Aws));
        assert_eq!(summary(&settle_after(vec![old], Vec::new(), &estate, &[])), outcome, "{unlisted}");
    }
}

#[test]
fn a_stale_finding_offers_no_command() {
    let mut old = old(Outdated, &["ImageId"]);
    old.lineage = Some(Lineage {
        template_id: "lt-1".into(),
        template_name: None,
        current_version: 2,
        launched_template_id: None,
        launched_version: Some(1),
        rollout: None,
        command: Some("aws autoscaling start-instance-refresh".into()),
        warning: Some("it replaces every member".into()),
    });
    let outcome = rescan(old, &running(), &[Saw::Postponed]);
    let lineage = outcome.findings[0].lineage.as_ref().unwrap();
    assert_eq!(lineage.command, None);
    assert_eq!(lineage.warning, None);
}

fn ignoring(field: &str) -> Rule {
    Rule { field: Some(Glob::new(field)), reason: "agreed".into(), ..Rule::default() }
}

#[test]
fn the_open_and_the_ignored_part_are_one_finding() {
    for (rules, saw, outcome) in [
        (vec![ignoring("KeyName")], Saw::Postponed, "stale drift ImageId?; ignored drift KeyName?"),
        (vec![], Saw::Postponed, "stale drift ImageId? KeyName?"),
        (vec![], Saw::Differs(Drift, "KeyName"), "open drift KeyName"),
        (vec![ignoring("KeyName")], Saw::Equal(KEY_PAIR), "drift resolved as equal"),
    ] {
        let estate = running();
        let ignored = Finding { reason: Some("agreed".into()), ..old(Drift, &["KeyName"]) };
        let verdicts = vec![verdict(&estate, ID, Some(&declaration()), &[saw])];
        let settled = settle_after(vec![old(Drift, &["ImageId"]), ignored], verdicts, &estate, &rules);
        assert_eq!(summary(&settled), outcome, "{saw:?}");
        assert!(settled.findings.iter().all(|open| open.reason.is_none()), "{saw:?}");
    }
}

#[test]
fn a_status_follows_from_the_findings_that_are_left_open() {
    for (seen, status) in [
        (vec![], Status::NotCompared),
        (vec![Saw::Unverified("KeyName")], Status::NotCompared),
        (vec![Saw::Equal(TYPE)], Status::InSync),
        (vec![Saw::Equal(TYPE), Saw::Unverified("KeyName")], Status::Partial),
        (vec![Saw::Differs(Outdated, "KeyName")], Status::Outdated),
        (vec![Saw::Differs(Outdated, "KeyName"), Saw::Differs(Drift, "ImageId")], Status::Drifted),
        (vec![Saw::Differs(Drift, "Tags[ignored]")], Status::Ignored),
        (vec![Saw::Differs(SpecChange, "KeyName")], Status::NotCompared),
        (vec![Saw::Absent], Status::Missing),
        (vec![Saw::Unknown], Status::Unknown),
    ] {
        let estate = running();
        let verdicts = vec![verdict(&estate, ID, Some(&declaration()), &seen)];
        let outcome = settle_after(Vec::new(), verdicts, &estate, &[ignoring("Tags")]);
        assert_eq!(outcome.resources[0].status, status, "{seen:?}");
    }
}

#[test]
fn an_undeclared_resource_stays_in_the_report_while_its_listing_fails() {
    for (estate, statuses) in
        [(Estate::new(scope(Provider::Aws)), vec![Status::Unknown]), (empty_estate(Provider::Aws), vec![])]
    {
        let resources = vec![verdict(&running(), ID, None, &[Saw::Equal(TYPE)]).checked];
        let outcome = settle(Vec::new(), Past { findings: Vec::new(), resources }, &estate, &Rules::default(), now());
        assert_eq!(Vec::from_iter(outcome.resources.iter().map(|resource| resource.status)), statuses);
    }
}
