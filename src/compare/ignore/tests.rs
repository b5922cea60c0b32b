use serde_json::json;

use super::*;
use crate::compare::examples::{declared, difference, finding, now, undeclared, yesterday};
use crate::model::FindingKind::{Drift, Missing, SpecChange, Unmanaged};
use crate::model::{Action, Replacement};

/// From parts such as `field=Tags value=web tag=team:*`. Its reason is its own text.
fn rule(text: &str) -> Rule {
    let mut rule = Rule { reason: text.into(), ..Rule::default() };
    for part in text.split_whitespace() {
        let (name, pattern) = part.split_once('=').unwrap();
        let glob = Some(Glob::new(pattern));
        match name {
            "field" => rule.field = glob,
            "value" => rule.value = glob.map(Pattern::Glob),
            "exactly" => rule.value = Some(Pattern::Exact(pattern.into())),
            "kind" => rule.kind = glob,
            "id" => rule.id = glob,
            "address" => rule.address = glob,
            "source" => rule.source = glob,
            "owner" => rule.owner = glob,
            "account" => rule.account = glob,
            "region" => rule.region = glob,
            "tag" => {
                let (key, value) = pattern.split_once(':').unwrap();
                rule.tags.push((Glob::new(key), Glob::new(value)));
            }
            _ => panic!("a rule has no {name}"),
        }
    }
    rule
}

fn drift_in(fields: &[&str]) -> Finding {
    finding(Drift, declared(), fields.iter().map(|field| difference(field, json!("a"), json!("b"))).collect())
}

fn apply(rules: &[&str], finding: &Finding) -> (Option<Finding>, Option<Finding>) {
    let rules: Rules = rules.iter().copied().map(rule).collect();
    silence(finding.clone(), &rules, now().date_naive())
}

/// Whether all of it is ignored. If not, it must stay open just as it was.
#[track_caller]
fn is_ignored(rules: &[&str], finding: &Finding) -> bool {
    match apply(rules, finding) {
        (None, Some(_)) => true,
        (Some(open), None) if open == *finding => false,
        parts => panic!("{rules:?} left {parts:?}"),
    }
}

fn fields_of(part: Option<&Finding>) -> Vec<&str> {
    part.iter().flat_map(|part| &part.differences).map(|difference| &*difference.field).collect()
}

#[test]
fn every_part_of_a_rule_must_match() {
    let mut drift = drift_in(&["KeyName"]);
    drift.tags = [("team".into(), "web".into()), ("stage".into(), "prod".into())].into();
    drift.declared_tags = [("cost".into(), "shared".into())].into();
    for (text, ignored) in [
        ("kind=drift", true),
        ("kind=instance", true),
        ("kind=outdated", false),
        ("id=i-1", true),
        (&format!("id={}", drift.id), true),
        ("id=i-", false),
        ("id=i-?", false),
        ("address=aws_instance.*", true),
        ("address=aws_instance.db", false),
        ("source=infra", true),
        ("source=Infra", false),
        ("owner=infra", true),
        ("owner=web", false),
        ("account=111111111111", true),
        ("account=222222222222", false),
        ("region=eu-*", true),
        ("region=us-*", false),
        ("tag=team:web", true),
        ("tag=team:* tag=stage:prod", true),
        ("tag=team:web tag=stage:test", false),
        ("tag=team:prod", false),
        ("tag=cost:shared", false),
        ("kind=drift region=eu-* field=KeyName", true),
        ("kind=drift region=us-* field=KeyName", false),
    ] {
        assert_eq!(is_ignored(&[text], &drift), ignored, "{text}");
        assert_eq!(Rules::from_iter([rule(text)]).used_by([&drift].into_iter()), [ignored], "{text}");
    }
}

#[test]
fn a_rule_does_not_match_what_a_finding_lacks() {
    let unmanaged = finding(Unmanaged, undeclared(), Vec::new());
    let missing = finding(Missing, declared(), Vec::new());
    for (text, finding, ignored) in [
        ("id=*", &unmanaged, true),
        ("address=*", &unmanaged, false),
        ("source=*", &unmanaged, false),
        ("owner=*", &unmanaged, false),
        ("tag=*:*", &unmanaged, false),
        ("source=*", &missing, true),
        ("field=*", &missing, false),
        ("value=*", &missing, false),
    ] {
        assert_eq!(is_ignored(&[text], finding), ignored, "{text} on {}", finding.kind);
    }
}

#[test]
fn a_rule_for_a_block_covers_what_is_in_it() {
    const VOLUME_SIZE: &str = "BlockDeviceMappings[/dev/xvda].Ebs.VolumeSize";
    for (text, field, ignored) in [
        ("field=KeyName", "KeyName", true),
        ("field=Key", "KeyName", false),
        ("field=keyname", "KeyName", false),
        ("field=Placement", "Placement.Tenancy", true),
        ("field=Placement.Tenancy", "Placement", false),
        ("field=Tags", "Tags[team]", true),
        ("field=Tags[team]", "Tags[team2]", false),
        ("field=Tags[kubernetes.io/*]", "Tags[kubernetes.io/role]", true),
        ("field=*kubernetes", "Tags[kubernetes.io/role]", false),
        ("field=Tags", "BlockDeviceMappings[/dev/xvda].Tags[team]", false),
        ("field=BlockDeviceMappings[*].Ebs", VOLUME_SIZE, true),
        ("field=BlockDeviceMappings[/dev/xvdb]", VOLUME_SIZE, false),
    ] {
        assert_eq!(is_ignored(&[text], &drift_in(&[field])), ignored, "{text} on {field}");
    }
}

#[test]
fn a_value_matches_the_live_value_or_each_member_that_one_side_lacks() {
    for (rules, expected, live, ignored) in [
        (vec!["value=t3.*"], json!("m5.large"), json!("t3.small"), true),
        (vec!["value=m5.*"], json!("m5.large"), json!("t3.small"), false),
        (vec!["exactly=t3.*"], json!("m5.large"), json!("t3.small"), false),
        (vec!["exactly=t3.*"], json!("m5.large"), json!("t3.*"), true),
        (vec!["value=2"], json!(1), json!(2), true),
        (vec!["value=true"], json!(false), json!(true), true),
        (vec!["value=null"], json!("ops"), json!(null), true),
        (vec!["value=b"], json!(["a"]), json!(["a", "b"]), true),
        (vec!["value=b"], json!(["a", "b"]), json!(["a"]), true),
        (vec!["value=b"], json!(null), json!(["b"]), true),
        (vec!["value=a"], json!(["a"]), json!(["a", "b"]), false),
        (vec!["value=b"], json!(["a"]), json!(["a", "b", "c"]), false),
        (vec!["value=b"], json!(["a"]), json!(["b"]), false),
        (vec!["value=b", "value=c"], json!(["a"]), json!(["a", "b", "c"]), true),
        (vec!["value=b", "field=Other value=c"], json!(["a"]), json!(["a", "b", "c"]), false),
        // A change of order alone has no member for a rule to match.
        (vec!["value=*"], json!(["a", "b"]), json!(["b", "a"]), false),
    ] {
        let case = format!("{rules:?}: {expected} against {live}");
        let drift = finding(Drift, declared(), vec![difference("Field", expected, live)]);
        assert_eq!(is_ignored(&rules, &drift), ignored, "{case}");
    }
}

#[test]
fn a_change_of_specification_has_a_field_and_no_value() {
    let change = finding(SpecChange, declared(), vec![difference("KeyName", json!("optional"), json!("required"))]);
    assert!(is_ignored(&["field=KeyName"], &change));
    assert!(!is_ignored(&["value=*"], &change));
}

#[test]
fn a_finding_is_split_by_field_and_the_ignored_part_has_the_reasons() {
    let drift = drift_in(&["ImageId", "KeyName"]);
    for (rules, open_fields, ignored_fields, reason) in [
        (vec![], vec!["ImageId", "KeyName"], vec![], None),
        (vec!["field=KeyName"], vec!["ImageId"], vec!["KeyName"], Some("field=KeyName")),
        (vec!["field=Tags", "field=KeyName"], vec!["ImageId"], vec!["KeyName"], Some("field=KeyName")),
        (vec!["field=*"], vec![], vec!["ImageId", "KeyName"], Some("field=*")),
        (vec!["field=Key*", "field=Image*"], vec![], vec!["ImageId", "KeyName"], Some("field=Image*; field=Key*")),
        (vec!["field=KeyName", "id=i-1"], vec![], vec!["ImageId", "KeyName"], Some("id=i-1")),
    ] {
        let (open, ignored) = apply(&rules, &drift);
        assert_eq!(fields_of(open.as_ref()), open_fields, "{rules:?}");
        assert_eq!(fields_of(ignored.as_ref()), ignored_fields, "{rules:?}");
        assert_eq!(ignored.and_then(|part| part.reason).as_deref(), reason, "{rules:?}");
        assert_eq!(open.and_then(|part| part.reason), None, "{rules:?}");
    }
}

#[test]
fn each_part_keeps_the_id_and_age_and_has_its_own_replacement_and_message() {
    let image = Difference { remedy: Some(Action::Replace), ..difference("ImageId", json!("a"), json!("b")) };
    let drift = finding(Drift, declared(), vec![image, difference("Tags[team]", json!("a"), json!("b"))]);
    let (open, ignored) = apply(&["field=ImageId"], &drift);
    for (part, replacement, field, other_field) in [
        (open.unwrap(), Replacement::None, "Tags[team]", "ImageId"),
        (ignored.unwrap(), Replacement::Required, "ImageId", "Tags[team]"),
    ] {
        assert_eq!(part.id, drift.id);
        assert_eq!(part.since, drift.since);
        assert_eq!(part.replacement, replacement);
        assert!(part.message.contains(field) && !part.message.contains(other_field), "{}", part.message);
    }
}

#[test]
fn a_rule_holds_through_its_last_day() {
    let today = now().date_naive();
    for (until, holds) in [(None, true), (Some(today), true), (Some(yesterday().date_naive()), false)] {
        let (open, ignored) =
            silence(drift_in(&["KeyName"]), &Rules::from_iter([Rule { until, ..rule("id=*") }]), today);
        assert_eq!(ignored.is_some(), holds, "{until:?}");
        assert_eq!(open.is_none(), holds, "{until:?}");
    }
}

#[test]
fn a_field_in_a_formats_spelling_is_recognised() {
    for (text, intended) in [
        ("field=instance_type", Some("InstanceType")),
        ("field=tags.team", Some("Tags")),
        ("field=metadataOptions.httpTokens", Some("MetadataOptions")),
        ("field=InstanceType", None),
        ("field=*Type", None),
        ("id=i-1", None),
    ] {
        assert_eq!(rule(text).intended_field(), intended, "{text}");
    }
}

#[test]
fn the_index_offers_every_rule_that_matches_and_few_of_many_that_do_not() {
    let mut drift = drift_in(&["KeyName", "Tags[é]"]);
    drift.tags.insert("team".into(), "core".into());
    let id = drift.subject.resource.id.clone().unwrap();
    let parts = [("id", &*id), ("field", "KeyName"), ("field", "Tags[é]"), ("value", "b"), ("kind", "drift")];
    let mut random = fastrand::Rng::with_seed(1);
    let mut starred = |text: &str| -> String {
        text.chars().map(|character| [character, character, character, '*', 'x'][random.usize(..5)]).collect()
    };
    let mut rules = Vec::new();
    for round in 0..3000 {
        let (name, text) = parts[round % parts.len()];
        let tag = if round % 2 == 0 { format!("tag={}:{}", starred("team"), starred("core")) } else { String::new() };
        rules.push(rule(&format!("{name}={} {tag}", starred(text))));
    }
    let matches = |rule: &Rule| {
        let has_part = drift.differences.iter().any(|difference| rule.has_part_in(difference, Drift));
        rule.covers(&drift) && has_part
    };
    let one_by_one = Vec::from_iter(rules.iter().map(matches));
    assert!(one_by_one.iter().filter(|matches| **matches).count() > 300);
    assert_eq!(Rules::from_iter(rules).used_by([&drift].into_iter()), one_by_one);

    let others = Vec::from_iter((0..3000).map(|number| rule(&format!("id=*other-{number} field=KeyName value=b"))));
    let index = Index::of(&others);
    assert!(index.for_finding(&drift).is_empty() && index.for_difference(&drift.differences[0], Drift).is_empty());
}
