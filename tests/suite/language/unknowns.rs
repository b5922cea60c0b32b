//! What is still known beside an unknown or a secret, and what is not.

use fleetdrift::document::Unknown;
use fleetdrift::formats::terraform::hcl::{self, Value};

use super::scope::TestScope;

fn scope() -> TestScope {
    let mut scope = TestScope::new("");
    scope.variables.insert("open".into(), Value::unknown("it is open"));
    scope.variables.insert("secret".into(), Unknown::secret("it is secret").into());
    scope
}

/// `?` for an unknown, and `!` for a secret.
fn shown(value: &Value) -> String {
    match value {
        Value::Unknown(unknown) => if unknown.is_secret { "!" } else { "?" }.into(),
        Value::List(items) | Value::Set(items) => format!("[{}]", Vec::from_iter(items.iter().map(shown)).join(" ")),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{key}={}", shown(value)));
            format!("{{{}}}", Vec::from_iter(entries).join(" "))
        }
        _ => value.text().unwrap_or("null".into()).into(),
    }
}

#[test]
fn an_unknown_spoils_only_what_rests_on_it() {
    let mut scope = scope();
    for (expression, wanted) in [
        ("merge({ a = var.open }, { b = 1 })", "{a=? b=1}"),
        ("merge(var.open, { b = 1 })", "?"),
        ("lookup({ a = 1, b = var.open }, \"a\", var.open)", "1"),
        ("length([var.open, 1])", "2"),
        ("length(toset([var.open, 1]))", "?"),
        ("flatten([[{ a = var.open }]])", "[{a=?}]"),
        ("flatten([var.open])", "?"),
        ("coalesce(\"a\", var.open)", "a"),
        ("coalesce(var.open, \"a\")", "?"),
        ("contains([var.open, \"a\"], \"a\")", "true"),
        ("contains([var.open], \"a\")", "?"),
        ("[var.open && false, var.open || true, var.open && true]", "[false true ?]"),
        ("[true ? 1 : var.open, var.open ? 1 : 2]", "[1 ?]"),
        ("[var.open == null, [var.open] == null]", "[? false]"),
        ("[for item in [1, var.open] : item + 1]", "[2 ?]"),
        ("[for item in [1, var.open] : item if item > 0]", "?"),
        ("{ (var.open) = 1, b = 2 }", "?"),
        ("templatefile(\"windows.txt\", { name = var.open })", "?"),
        ("[timestamp(), uuid(), provider::aws::arn_parse(\"a\"), abspath(\".\")]", "[? ? ? ?]"),
    ] {
        assert_eq!(shown(&scope.value(expression)), wanted, "{expression}");
    }
}

#[test]
fn try_passes_over_an_error_and_never_over_an_unknown() {
    let mut scope = scope();
    for (expression, wanted) in [
        ("try(var.open, 1)", "?"),
        ("try(var.open.a, 1)", "?"),
        ("try(1, var.open)", "1"),
        ("try(var.tags.absent, 1)", "1"),
        ("try([var.open, var.tags.absent], 1)", "1"),
        ("try(length([var.open.a]), 0)", "?"),
        ("try(timestamp(), 1)", "?"),
        ("try(file(\"absent\"), 1)", "?"),
        ("[for item in [{ a = [var.open] }] : try(item.a, 1)]", "[[?]]"),
        ("[can(var.open), can(var.tags.absent), can(var.name)]", "[? false true]"),
    ] {
        assert_eq!(shown(&scope.value(expression)), wanted, "{expression}");
    }
}

#[test]
fn a_secret_wins_over_any_other_unknown() {
    let mut scope = scope();
    for expression in [
        "sensitive(\"a\")",
        "nonsensitive(var.secret)",
        "\"${var.open}${var.secret}\"",
        "var.open ? \"a\" : var.secret",
        "var.open + var.secret",
        "{ a = var.secret }[var.open]",
        "var.open[var.secret]",
        "[for item in var.open : var.secret]",
        "\"%{ for item in var.open }${var.secret}%{ endfor }\"",
        "merge(var.open, { a = [var.secret] })",
        "try(var.open, var.secret)",
        "base64gzip(var.secret)",
        "templatefile(\"absent\", { a = var.secret })",
        "{ (var.open) = 1, a = var.secret }",
    ] {
        assert_eq!(shown(&scope.value(expression)), "!", "{expression}");
    }
}

#[test]
fn a_variable_is_converted_around_its_unknown_parts() {
    let mut scope = scope();
    for (value, constraint, wanted) in [
        ("{ a = var.open, c = 1 }", "object({ a = optional(string, 1), b = optional(number, 2) })", "{a=? b=2}"),
        ("[var.open, 1]", "\"list(string)\"", "[? 1]"),
        ("[var.open, var.secret]", "set(string)", "!"),
        ("{ a = var.secret }", "object({ a = string, b = string })", "!"),
        ("\"a\"", "number", "?"),
    ] {
        let converted = hcl::convert(scope.value(value), &hcl::parse_expression(constraint).unwrap(), &scope);
        assert_eq!(shown(&converted), wanted, "{value}");
    }
}
