//! What a template may expand to.

use super::{capped, each, nested, passes, validate};
use crate::support::binary::Sandbox;

const EXPANDS: &str = "expands to more than 2000000 values, or 128 MB of text";

fn aws(sections: &str, key_name: &str) -> String {
    format!("{sections}\nResources: {{Web: {{Type: AWS::EC2::Instance, Properties: {{KeyName: {key_name}}}}}}}")
}

fn ros(count: usize, properties: &str) -> String {
    format!("Resources: {{Web: {{Type: ALIYUN::ECS::Instance, Count: {count}, Properties: {{{properties}}}}}}}")
}

/// Ten to the power of `levels` copies of `text`.
fn copies(levels: usize, text: &str) -> String {
    nested(levels, text, |inner| format!("{{Fn::Sub: ['{}', {{v: {inner}}}]}}", "${v}".repeat(10)))
}

/// A list of ten to the power of `levels` items.
fn long_list(levels: usize) -> String {
    format!("{{Fn::Split: [',', {}]}}", copies(levels, "'a,'"))
}

#[test]
fn text_that_doubles_is_refused() {
    passes(validate(&aws("", &copies(7, "x"))), "1 resource,");
    for value in [
        copies(12, "x"),
        nested(12, "x", |inner| format!("{{Fn::Join: [{inner}, [{}]]}}", each(11, |_| "''".into()))),
        nested(40, &copies(6, "x"), |inner| format!("{{Fn::Base64: {inner}}}")),
        format!("{{Fn::Split: ['', {}]}}", copies(7, "x")),
    ] {
        validate(&aws("", &value)).refused(&[EXPANDS]);
    }
}

#[test]
fn ros_functions_that_multiply_are_refused() {
    for value in [
        nested(12, "x", |inner| format!("{{Fn::Replace: [{{x: xxxxxxxxxx}}, {inner}]}}")),
        format!("{{Fn::MergeMapToList: [{{a: {}}}, {{b: [{}]}}]}}", long_list(4), copies(6, "x")),
        format!("{{Fn::Select: [0, {{Fn::Join: ['', ['[', {}, '0]']]}}]}}", copies(6, "'0,0,0,0,0,0,0,0,'")),
    ] {
        validate(&ros(1, &format!("KeyPairName: {value}"))).refused(&[EXPANDS]);
    }
}

#[test]
fn functions_that_are_not_evaluated_make_nothing() {
    for value in ["{Fn::Cidr: [10.0.0.0/8, 99999999999, 1]}", "{Fn::Repeat: [x, 99999999999]}"] {
        passes(validate(&aws("", value)), "1 resource,");
        passes(validate(&ros(1, &format!("KeyPairName: {value}"))), "1 resource,");
    }
}

#[test]
fn loops_are_refused_for_their_turns_and_for_what_they_fill_in() {
    let looped = |list: &str, body: &str| format!("Resources: {{Fn::ForEach::L: [n, {list}, {{{body}}}]}}");
    let instance = "'R${n}': {Type: AWS::EC2::Instance}";
    passes(validate(&looped(&format!("[{}]", each(10_000, |n| n.to_string())), instance)), "10000 resources,");
    for bomb in [
        looped(&long_list(5), instance),
        looped(
            &long_list(3),
            &format!("Fn::ForEach::M: [m, {}, {{{instance}}}]", format_args!("[{}]", each(1000, |n| n.to_string()))),
        ),
        looped(&format!("[{}]", copies(6, "x")), &format!("R: [{}]", each(2000, |_| "{Ref: n}".into()))),
        looped(&format!("[{}]", copies(5, "'&{n}'")), "'${n}': x"),
    ] {
        validate(&bomb).refused(&[EXPANDS]);
    }
}

#[test]
fn what_is_used_many_times_is_paid_for_each_time() {
    let uses = |one: &str| format!("[{}]", each(5000, |_| one.into()));
    let long_key = format!("Mappings: {{a: {{b: {{c: {{? {}: x}}}}}}}}", "k".repeat(500_000));
    validate(&aws(&long_key, &uses("!FindInMap [a, b, c]"))).refused(&[EXPANDS]);
    let mappings = each(40, |n| format!("m{n}: [!FindInMap [a, b, m{0}], !FindInMap [a, b, m{0}]]", n + 1));
    validate(&aws(&format!("Mappings: {{a: {{b: {{{mappings}}}}}}}"), "!FindInMap [a, b, m0]")).refused(&[EXPANDS]);
    let list = format!("Parameters: {{P: {{Type: CommaDelimitedList, Default: '{}'}}}}", ",".repeat(100_000));
    validate(&format!("{list}\nResources: {{Fn::ForEach::L: [n, {}, {{}}]}}", uses("!Ref P"))).refused(&[EXPANDS]);
}

#[test]
fn count_has_a_limit_and_its_copies_and_their_messages_are_paid_for() {
    passes(validate(&ros(10_000, "")), "10000 resources,");
    validate(&ros(10_001, "")).refused(&["the Count of Web is more than the limit of 10000"]);
    let groups = each(1000, |n| format!("R{n}: {{Type: ALIYUN::ECS::Instance, Count: 10000}}"));
    validate(&format!("Resources: {{{groups}}}")).refused(&[EXPANDS]);
    validate(&ros(10_000, &format!("Tags: [{}]", each(100, |_| "x".into())))).refused(&[EXPANDS]);
}

#[test]
fn a_logical_id_has_a_limit() {
    let named = |length| format!("Resources: {{{}: {{Type: AWS::EC2::Instance}}}}", "R".repeat(length));
    passes(validate(&named(1024)), "1 resource,");
    validate(&named(1025)).refused(&["limit of 1024 bytes"]);
}

#[test]
fn chains_have_a_limit_and_cycles_end() {
    let chain = |length, last: &str| {
        let links = each(length, |n| format!("C{n}: !Condition C{}", n + 1));
        aws(&format!("Conditions: {{{links}, C{length}: {last}}}"), "!If [C0, a, b]")
    };
    passes(validate(&chain(190, "true")), "1 resource,");
    passes(validate(&chain(190, "!Condition C0")), "1 resource,");
    for deep in [chain(10_000, "true"), aws("Mappings: {a: {b: {c: !FindInMap [a, b, c]}}}", "!FindInMap [a, b, c]")] {
        validate(&deep).refused(&["nested more than 200 deep"]);
    }
}

#[test]
fn a_wide_template_is_read_whole() {
    let all = |item: &str| each(5000, |n| item.replace('#', &n.to_string()));
    let text = format!(
        "Parameters: {{{}}}\nMappings: {{{}}}\nConditions: {{{}}}\nResources: {{{}}}",
        all("P#: {Type: String}"),
        all("M#: {a: {b: c}}"),
        all("C#: !Equals [!Ref P#, x]"),
        all("R#: {Type: AWS::EC2::Instance, Properties: {KeyName: !If [C#, !GetAtt R#.Id, !FindInMap [M#, a, b]]}}"),
    );
    let schema = r#"{"typeName": "AWS::EC2::Instance", "properties": {}}"#;
    let sandbox = Sandbox::offline();
    sandbox.write("in.yaml", text).write("schema.json", schema);
    passes(capped(&sandbox, "validate in.yaml --spec schema.json"), "5000 resources, 0 errors");
}
