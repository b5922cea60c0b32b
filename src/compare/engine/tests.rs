use std::borrow::Cow;

use serde_json::json;

use self::Judged::{Drift, Equal, Outdated, Unverified};
use super::*;
use crate::compare::Verdict;
use crate::compare::examples::{self, ID, estate_with, fields, set, text};
use crate::kinds::alibaba::instance::{DISK_CATEGORY, DISK_DEVICE, DISK_SIZE, DISKS};
use crate::kinds::aws::auto_scaling_group::OVERRIDES;
use crate::kinds::aws::instance::{
    GROUP_IDS, HTTP_HOP_LIMIT, HTTP_TOKENS, IPV6_ADDRESSES, IPV6_COUNT, KEY_PAIR, MONITORING, SHUTDOWN_BEHAVIOR,
    TERMINATION_PROTECTION, TYPE,
};
use crate::kinds::aws::launcher::SUBNET;
use crate::model::Value::{Flag, Number};
use crate::model::{FieldId, Provider, ResourceKind, Status};

/// What a verdict says of its only field.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Judged {
    Equal,
    Drift,
    Outdated,
    Unverified,
}

impl Judged {
    #[track_caller]
    fn of(verdict: &Verdict) -> Self {
        let kinds: Vec<FindingKind> = verdict.findings.iter().map(|finding| finding.kind).collect();
        match (&verdict.equal[..], &kinds[..], &verdict.checked.unverified[..]) {
            ([_], [], []) => Equal,
            ([], [FindingKind::Drift], []) => Drift,
            ([], [FindingKind::Outdated], []) => Outdated,
            ([], [], [_]) => Unverified,
            several => panic!("one field must have one outcome: {several:?}"),
        }
    }
}

fn unknown() -> Value {
    Value::unknown("it could not be worked out")
}

fn want(value: Value, layer: Layer) -> Want<'static> {
    Want::new(Cow::Owned(value), layer)
}

fn declared(value: Value) -> Want<'static> {
    want(value, Layer::Declaration)
}

fn launched_with(field: FieldId, want: Want) -> Launch {
    Launch::Known(Expected::from([(field.into(), want)]))
}

fn compare(provider: Provider, kind: ResourceKind, expected: &Expected, live: Fields, launch: &Launch) -> Verdict {
    examples::verdict(&estate_with(provider, kind, live), kind, ID, None, |target, verdict| {
        Comparison { target, observed: Observed::Resource, launch }.run(expected, verdict);
    })
}

/// Compares one field of an EC2 instance.
fn compare_field(field: FieldId, want: Want, live: Value, launch: &Launch) -> Verdict {
    let expected = Expected::from([(field.into(), want)]);
    compare(Provider::Aws, ResourceKind::Instance, &expected, fields(&[(field, live)]), launch)
}

fn judge(field: FieldId, want: Want, live: Value, launch: &Launch) -> Judged {
    Judged::of(&compare_field(field, want, live, launch))
}

#[test]
fn values_are_compared_as_their_row_says() {
    for (field, expected, live, outcome) in [
        (TYPE, text("t3.small"), text("t3.small"), Equal),
        (TYPE, text("t3.small"), text("t3.large"), Drift),
        (TYPE, unknown(), text("t3.small"), Unverified),
        (TYPE, text("t3.small"), unknown(), Unverified),
        (TYPE, unknown(), unknown(), Unverified),
        // Case matters in a name, and not in one of the API's words.
        (KEY_PAIR, text("Ops"), text("ops"), Drift),
        (HTTP_TOKENS, text("Required"), text("required"), Equal),
        (KEY_PAIR, Value::None, Value::None, Equal),
        (KEY_PAIR, Value::None, text("ops"), Drift),
        (KEY_PAIR, text("ops"), Value::None, Drift),
        (MONITORING, Flag(false), Flag(true), Drift),
        (HTTP_HOP_LIMIT, Number(1.0), Number(2.0), Drift),
        (GROUP_IDS, set(&["sg-a", "sg-b"]), set(&["sg-b", "sg-a"]), Equal),
        (GROUP_IDS, set(&["sg-a"]), set(&["sg-a", "sg-b"]), Drift),
        // Controllers add addresses, so only having too few is drift.
        (IPV6_COUNT, Number(1.0), Number(2.0), Equal),
        (IPV6_COUNT, Number(2.0), Number(1.0), Drift),
        (IPV6_COUNT, Number(0.0), Value::None, Equal),
        (IPV6_ADDRESSES, set(&["::1"]), set(&["::1", "::2"]), Equal),
        (IPV6_ADDRESSES, set(&["::1"]), set(&["::2"]), Drift),
    ] {
        let case = format!("{field:?}: {expected:?} against {live:?}");
        assert_eq!(judge(field, declared(expected), live, &Launch::Irrelevant), outcome, "{case}");
    }
}

#[test]
fn a_field_that_an_answer_lacks_is_unset_only_if_it_is_optional() {
    for (field, outcome) in [(KEY_PAIR, Drift), (TYPE, Unverified)] {
        let expected = Expected::from([(field.into(), declared(text("any")))]);
        let verdict = compare(Provider::Aws, ResourceKind::Instance, &expected, fields(&[]), &Launch::Irrelevant);
        assert_eq!(Judged::of(&verdict), outcome, "{field:?}");
    }
}

#[test]
fn a_field_that_template_data_lacks_is_unset() {
    let estate = estate_with(Provider::Aws, ResourceKind::Template, fields(&[]));
    for (value, outcome) in [(text("t3.small"), Drift), (Value::None, Equal)] {
        let expected = Expected::from([(TYPE.into(), declared(value))]);
        let verdict = examples::verdict(&estate, ResourceKind::Template, ID, None, |target, verdict| {
            Comparison { observed: Observed::Data(Fields::EMPTY), ..Comparison::of(target) }.run(&expected, verdict);
        });
        assert_eq!(Judged::of(&verdict), outcome);
    }
}

#[test]
fn a_matching_overrules_the_row() {
    let attached = Str::from("c");
    let allowing = || Matching::Allowing(vec![&attached]);
    for (matching, live, outcome) in [
        (Matching::Usual, set(&["a", "b", "c"]), Equal),
        (Matching::Exact, set(&["a", "b"]), Equal),
        (Matching::Exact, set(&["a", "b", "c"]), Drift),
        (Matching::Exact, unknown(), Unverified),
        (Matching::Among, set(&["b"]), Equal),
        (Matching::Among, set(&["b", "c"]), Drift),
        (Matching::Among, Value::None, Drift),
        (Matching::Among, unknown(), Unverified),
        (allowing(), set(&["a", "b"]), Equal),
        (allowing(), set(&["a", "b", "c"]), Equal),
        (allowing(), set(&["a", "b", "d"]), Drift),
        (allowing(), set(&["a", "c"]), Drift),
        (allowing(), unknown(), Unverified),
    ] {
        let case = format!("{matching:?} against {live:?}");
        let mut want = declared(set(&["a", "b"]));
        want.matching = matching;
        assert_eq!(judge(IPV6_ADDRESSES, want, live, &Launch::Irrelevant), outcome, "{case}");
    }
}

#[test]
fn any_one_of_several_values_will_do() {
    for (second, live, outcome) in [
        (text("b"), "a", Equal),
        (text("b"), "b", Equal),
        (text("b"), "c", Outdated),
        (unknown(), "a", Equal),
        (unknown(), "c", Unverified),
    ] {
        let case = format!("a or {second:?} against {live}");
        let want = Want::any_of(vec![Cow::Owned(text("a")), Cow::Owned(second)], Layer::Owner).unwrap();
        assert_eq!(judge(TYPE, want, text(live), &Launch::Lost), outcome, "{case}");
    }
}

#[test]
fn a_difference_shows_every_value_that_would_do() {
    let want = Want::any_of(vec![Cow::Owned(text("b")), Cow::Owned(text("a"))], Layer::Owner).unwrap();
    let verdict = compare_field(TYPE, want, text("c"), &Launch::Lost);
    let difference = &verdict.findings[0].differences[0];
    assert_eq!(&*difference.field, "InstanceType");
    assert_eq!(difference.expected.shown(), json!(["a", "b"]));
    assert_eq!(difference.live.shown(), json!("c"));
}

#[test]
fn the_layer_and_the_launch_tell_drift_from_outdated() {
    let launched = |value| launched_with(TYPE, want(value, Layer::Template));
    let mut looked_up = want(text("other"), Layer::Template);
    looked_up.differs_as = Some(FindingKind::Outdated);
    for (case, layer, launch, outcome) in [
        ("declared", Layer::Declaration, launched(text("live")), Drift),
        ("declared, with no version", Layer::Declaration, Launch::Lost, Drift),
        ("declared, with an unread version", Layer::Declaration, Launch::Unread, Drift),
        ("the past does not matter", Layer::Template, Launch::Irrelevant, Drift),
        ("launched that way", Layer::Template, launched(text("live")), Outdated),
        ("edited after launch", Layer::Template, launched(text("today")), Drift),
        ("edited, and the template has moved on", Layer::Template, launched(text("other")), Drift),
        ("the launch's value is unknown", Layer::Template, launched(unknown()), Outdated),
        ("the launch's value was looked up", Layer::Template, launched_with(TYPE, looked_up), Outdated),
        ("the launch did not set it", Layer::Template, Launch::Known(Expected::new()), Outdated),
        ("the version is gone", Layer::Template, Launch::Lost, Outdated),
        ("the version was not read", Layer::Template, Launch::Unread, Unverified),
        ("the owner's choice", Layer::Owner, launched(text("today")), Outdated),
        ("the source's value", Layer::Source, launched(text("today")), Outdated),
    ] {
        assert_eq!(judge(TYPE, want(text("today"), layer), text("live"), &launch), outcome, "{case}");
        assert_eq!(judge(TYPE, want(text("live"), layer), text("live"), &launch), Equal, "{case}, but equal");
    }
}

#[test]
fn a_want_can_say_what_kind_its_difference_is() {
    for (kind, layer, launch, outcome) in [
        (FindingKind::Outdated, Layer::Declaration, Launch::Irrelevant, Outdated),
        (FindingKind::Drift, Layer::Template, Launch::Unread, Drift),
    ] {
        let mut want = want(text("today"), layer);
        want.differs_as = Some(kind);
        assert_eq!(judge(TYPE, want, text("live"), &launch), outcome, "{kind}");
    }
}

#[test]
fn the_value_at_launch_stands_in_for_one_that_was_not_read() {
    let launched = |value| launched_with(SHUTDOWN_BEHAVIOR, want(value, Layer::Template));
    for (case, layer, launch, outcome) in [
        ("the template has moved on", Layer::Template, launched(text("stop")), Outdated),
        ("the template has not changed", Layer::Template, launched(text("terminate")), Unverified),
        ("the launch's value is unknown", Layer::Template, launched(unknown()), Unverified),
        ("the launch left it to a default", Layer::Template, Launch::Known(Expected::new()), Unverified),
        ("the version is gone", Layer::Template, Launch::Lost, Unverified),
        ("it is declared", Layer::Declaration, launched(text("stop")), Unverified),
    ] {
        assert_eq!(judge(SHUTDOWN_BEHAVIOR, want(text("terminate"), layer), unknown(), &launch), outcome, "{case}");
    }
}

#[test]
fn a_flag_that_the_launch_did_not_set_was_off() {
    let launch = Launch::Known(Expected::new());
    for (today, outcome) in [(true, Outdated), (false, Unverified)] {
        let want = want(Flag(today), Layer::Template);
        assert_eq!(judge(TERMINATION_PROTECTION, want, unknown(), &launch), outcome, "{today}");
    }
}

#[test]
fn an_excuse_turns_a_difference_into_an_unverified_field() {
    for (excuse, live, launch, outcome) in [
        (Excuse::Any("why"), "today", Launch::Irrelevant, Equal),
        (Excuse::Any("why"), "other", Launch::Irrelevant, Unverified),
        (Excuse::Any("why"), "other", Launch::Lost, Unverified),
        (Excuse::Drift("why"), "today", Launch::Irrelevant, Equal),
        (Excuse::Drift("why"), "other", Launch::Irrelevant, Unverified),
        (Excuse::Drift("why"), "other", Launch::Lost, Outdated),
    ] {
        let mut want = want(text("today"), Layer::Template);
        want.excuse = Some(excuse);
        let verdict = compare_field(TYPE, want, text(live), &launch);
        assert_eq!(Judged::of(&verdict), outcome, "{excuse:?} against {live}");
        assert!(verdict.checked.unverified.iter().all(|field| &*field.reason == "why"));
    }
}

#[test]
fn an_unknown_field_hides_no_other() {
    let expected = Expected::from([
        (TYPE.into(), declared(unknown())),
        (KEY_PAIR.into(), declared(text("ops"))),
        (MONITORING.into(), declared(Flag(true))),
    ]);
    let live = fields(&[(TYPE, text("t3.small")), (KEY_PAIR, text("dev")), (MONITORING, Flag(true))]);
    let verdict = compare(Provider::Aws, ResourceKind::Instance, &expected, live, &Launch::Irrelevant);
    assert_eq!(verdict.unseen, ["InstanceType"]);
    assert_eq!(differing_fields(&verdict), ["KeyName"]);
    assert_eq!(Vec::from_iter(verdict.equal.iter().map(|entry| entry.path.field)), [MONITORING]);
}

#[test]
fn a_resource_is_not_compared_until_one_field_is() {
    for (expected, status) in [(unknown(), Status::NotCompared), (text("a"), Status::InSync)] {
        assert_eq!(compare_field(TYPE, declared(expected), text("a"), &Launch::Irrelevant).checked.status, status);
    }
}

fn differing_fields(verdict: &Verdict) -> Vec<String> {
    let differences = verdict.findings.iter().flat_map(|finding| &finding.differences);
    let mut names: Vec<String> = differences.map(|difference| difference.field.to_string()).collect();
    names.sort();
    names
}

/// A group's overrides, each with one subnet. `?` is a subnet that is not known.
fn overrides(subnets: &[&str]) -> Value {
    let record = |subnet: &&str| fields(&[(SUBNET, if *subnet == "?" { unknown() } else { text(subnet) })]);
    Value::Records(subnets.iter().map(record).collect())
}

#[test]
fn records_are_matched_as_a_whole() {
    for (matching, expected, live, outcome) in [
        (Matching::Usual, overrides(&["a", "b"]), overrides(&["b", "a"]), Equal),
        (Matching::Usual, overrides(&["a", "b"]), overrides(&["a", "c"]), Drift),
        (Matching::Usual, overrides(&["a", "a"]), overrides(&["a", "b"]), Drift),
        (Matching::Usual, overrides(&["a"]), overrides(&["a", "b"]), Drift),
        (Matching::Usual, overrides(&["a"]), Value::None, Drift),
        (Matching::Usual, overrides(&["a"]), unknown(), Unverified),
        (Matching::Usual, overrides(&["?", "a"]), overrides(&["a", "b"]), Unverified),
        (Matching::Usual, overrides(&["?", "c"]), overrides(&["a", "b"]), Drift),
        (Matching::InOrder, overrides(&["a", "b"]), overrides(&["a", "b"]), Equal),
        (Matching::InOrder, overrides(&["a", "b"]), overrides(&["b", "a"]), Drift),
        (Matching::InOrder, overrides(&["a", "?"]), overrides(&["a", "b"]), Unverified),
        (Matching::InOrder, overrides(&["?", "a"]), overrides(&["a", "b"]), Drift),
    ] {
        let case = format!("{matching:?}: {} against {}", expected.shown(), live.shown());
        let mut want = declared(expected);
        want.matching = matching;
        let expected = Expected::from([(OVERRIDES.into(), want)]);
        let live = fields(&[(OVERRIDES, live)]);
        let verdict = compare(Provider::Aws, ResourceKind::Group, &expected, live, &Launch::Irrelevant);
        assert_eq!(Judged::of(&verdict), outcome, "{case}");
    }
}

fn disk(size: u32, category: &str) -> Fields {
    fields(&[(DISK_SIZE, Number(size.into())), (DISK_CATEGORY, text(category))])
}

fn disk_at(device: &str, size: u32) -> Fields {
    fields(&[(DISK_DEVICE, text(device)), (DISK_SIZE, Number(size.into()))])
}

fn compare_disks(expected: Vec<Fields>, live: Value) -> Verdict {
    let mut want = declared(Value::Records(expected.into()));
    want.matching = Matching::OneByOne;
    let expected = Expected::from([(DISKS.into(), want)]);
    compare(Provider::Alibaba, ResourceKind::Instance, &expected, fields(&[(DISKS, live)]), &Launch::Irrelevant)
}

#[test]
fn records_that_are_compared_one_by_one_differ_field_by_field() {
    for (case, expected, live, differing) in [
        ("in another order", vec![disk(20, "ssd"), disk(40, "ssd")], vec![disk(40, "ssd"), disk(20, "ssd")], vec![]),
        ("a further live one", vec![disk(20, "ssd")], vec![disk(40, "ssd"), disk(20, "ssd")], vec![]),
        ("the nearest", vec![disk(20, "ssd")], vec![disk(40, "hdd"), disk(30, "ssd")], vec!["DiskMappings[0].Size"]),
        ("by device", vec![disk_at("b", 20)], vec![disk_at("c", 20), disk_at("b", 30)], vec!["DiskMappings[b].Size"]),
        ("none is left", vec![disk(20, "ssd")], vec![], vec!["DiskMappings[0].Category", "DiskMappings[0].Size"]),
    ] {
        let verdict = compare_disks(expected, Value::Records(live.into()));
        assert_eq!(differing_fields(&verdict), differing, "{case}");
        assert!(verdict.unseen.is_empty(), "{case}");
    }
}

#[test]
fn records_that_were_not_read_are_unverified_and_not_missing() {
    assert_eq!(Judged::of(&compare_disks(vec![disk(20, "ssd")], unknown())), Unverified);
}
