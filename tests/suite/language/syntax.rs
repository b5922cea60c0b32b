//! Lines, references, the JSON syntax and syntax errors.

use fleetdrift::formats::terraform::hcl::{self, Body, Reference, Step, Value};

use super::scope::TestScope;

/// A line for each argument and block, with its line number and its value.
pub fn outline(body: &Body) -> Vec<String> {
    let mut lines = Vec::new();
    for argument in &body.arguments {
        let value = hcl::evaluate(&argument.expression, &TestScope::new("")).to_node(0).to_json();
        lines.push(format!("{} {} = {value}", argument.at.line, argument.name));
    }
    for block in &body.blocks {
        lines.push(format!("{} {} {}", block.at.line, block.kind, block.labels.join(".")).trim_end().into());
        lines.extend(outline(&block.body).iter().map(|line| format!("  {line}")));
    }
    lines
}

fn written(reference: &Reference) -> String {
    let steps = reference.steps.iter().map(|step| match step {
        Step::Name(name) => format!(".{name}"),
        Step::Index(key) => format!("[{}]", key.text().unwrap_or("?".into())),
    });
    format!("{}{}", reference.root, String::from_iter(steps))
}

#[test]
fn lines_are_the_same_however_the_file_was_saved() {
    let text = "/* a\ncomment */\nresource aws_instance \"web\" {\n  a = length(<<E\nE\n  )\n\n  \
        tags = merge({ A = 1 }, {\n    A = 2\n    A = 3 # é\n  })\n  lifecycle { b = true }\n}";
    for text in [text.to_owned(), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))] {
        let body = hcl::parse(&text, &"main.tf".into()).unwrap();
        let wanted =
            ["3 resource aws_instance.web", "  4 a = 0", "  8 tags = {\"A\":3}", "  12 lifecycle", "    12 b = true"];
        assert_eq!(outline(&body), wanted);
        let tags = &body.blocks[0].body.argument("tags").unwrap().expression;
        assert_eq!((tags.line_of_key("A"), tags.line_of_key("B")), (Some(10), None));
    }
}

#[test]
fn a_syntax_error_has_its_line_and_says_what_is_wrong() {
    for (text, line, words) in [
        ("a {\n  b = 1\n", 1, "this `{` is never closed"),
        ("a {\n  b = [1\n}\n", 3, "expected `]` before this `}`"),
        ("a {}\n}\n", 2, "this `}` closes nothing"),
        ("\na = \"b\nc = \"d\"\n", 2, "this string is not closed on its line"),
        ("\na = <<E\nb\nE;\n", 2, "this heredoc is never closed"),
        ("a = <<E\nb\n${1 +}\nE\n", 3, "expected a value"),
        ("a = 1\n/* b\n", 2, "this comment is never closed"),
        ("a = 1\n\na = 2\n", 3, "this argument is given twice"),
        ("a {\n  b =\n}\n", 2, "expected a value"),
        ("a {\n  b: 1\n}\n", 2, "expected `=`"),
        ("a = 1 2\n", 1, "expected the end of the line"),
        ("\na = \"\\d\"\n", 2, "invalid escape sequence"),
        ("a = 1\n<<<<<<< HEAD\n", 2, "unresolved merge conflict"),
        ("a {\n\u{a0} b = 1\n}\n", 2, "typographic space or quote, U+00A0"),
        ("# a\rb {}\r", 1, "save the file with LF or CRLF"),
    ] {
        let error = hcl::parse(text, &"main.tf".into()).unwrap_err();
        assert!(error.line == line && error.message.contains(words), "{error:?} for {text:?}");
    }
}

#[test]
fn json_has_terraforms_own_blocks_and_templates_where_terraform_evaluates_them() {
    let text = r#"{
  "//": "one", "//": "two",
  "variable": {"a": {"default": "${1}"}},
  "terraform": {"backend": {"s3": {"assume_role": {"role_arn": "r"}}}},
  "provider": {"aws": [{"default_tags": {"tags": {"${\"a\"}": "b"}}}, {"alias": "b"}]},
  "resource": {"aws_instance": {"web": {
    "count": "${1 + 1}", "ami": "a-$${b}", "root_block_device": [{"iops": 1}],
    "lifecycle": {"ignore_changes": "all"},
    "outer": {"dynamic": {"inner": {"for_each": [], "content": {"a": null}}}}
  }}},
  "resource": [{"aws_eip": {"a": {}}}]
}"#;
    let wanted = r#"3 variable a
  3 default = "${1}"
4 terraform
  4 backend s3
    4 assume_role = {"role_arn":"r"}
5 provider aws
  5 default_tags
    5 tags = {"a":"b"}
5 provider aws
  5 alias = "b"
6 resource aws_instance.web
  7 count = 2
  7 ami = "a-${b}"
  7 root_block_device = [{"iops":1}]
  8 lifecycle
    8 ignore_changes = "all"
  9 outer
    9 dynamic inner
      9 for_each = []
      9 content
        9 a = null
11 resource aws_eip.a"#;
    let file = "main.tf.json".into();
    assert_eq!(outline(&hcl::parse_json(text, &file).unwrap()).join("\n"), wanted);
    let variables = hcl::parse_json_variables(r#"{"module": {"a": "${b}"}}"#, &file).unwrap();
    assert_eq!(outline(&variables), [r#"1 module = {"a":"${b}"}"#]);
    for (text, line) in [("{\n\"a\": 1,\n}", 3), ("{\n\"resource\": 1}", 2), ("a: 1", 1), ("", 1), ("null", 1)] {
        assert_eq!(hcl::parse_json(text, &file).unwrap_err().line, line, "{text}");
    }
}

#[test]
fn references_leave_out_what_a_loop_binds_and_stop_where_steps_are_not_literal() {
    let text = r#"[for key, a in a.b[0][*].c : "${a.d}${key}%{ for e in e.f }${e}%{ endfor }" if g["h"][i.j].k]"#;
    let references = hcl::parse_expression(text).unwrap().references();
    assert_eq!(Vec::from_iter(references.iter().map(written)), ["a.b[0]", "e.f", "g[h]", "i.j"]);
}

#[test]
fn a_traversal_is_a_reference_in_each_of_its_spellings() {
    for (text, wanted) in [
        ("a.0.b", Some("a[0].b")),
        (r#""tags[\"a\"]""#, Some("tags[a]")),
        (r#""${a.b}""#, Some("a.b")),
        ("a[var.name].b", Some("a[?].b")),
        ("a[*].b", None),
        ("f(a)", None),
        (r#""*""#, None),
    ] {
        assert_eq!(hcl::parse_expression(text).unwrap().as_reference().as_ref().map(written).as_deref(), wanted);
    }
    let reference = hcl::parse_expression("a[var.name]").unwrap().as_reference_in(&TestScope::new("")).unwrap();
    assert_eq!(reference.steps, [Step::Index(Value::from("web"))]);
}
