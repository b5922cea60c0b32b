//! Code past each limit is refused by name, and code at the limits fits on a thread's stack.

use fleetdrift::formats::terraform::hcl::{self, Value};

use super::scope::TestScope;

/// `inner` inside so many copies of `around`, where it stands in for `@`.
fn nested(around: &str, times: usize, inner: &str) -> String {
    let (before, after) = around.split_once('@').unwrap();
    format!("{}{inner}{}", before.repeat(times), after.repeat(times))
}

/// Locals from `l0` up, each made from the one before, which stands in for `@`.
fn chain(first: &str, next: &str, length: usize) -> TestScope {
    let local = |number| format!("l{number} = {}\n", next.replace('@', &format!("local.l{}", number - 1)));
    TestScope::new(&format!("locals {{\nl0 = {first}\n{}}}", String::from_iter((1..=length).map(local))))
}

#[track_caller]
fn assert_refused(value: Value, words: &str) {
    assert!(matches!(&value, Value::Unknown(unknown) if unknown.reason.contains(words)), "wanted {words:?}");
}

#[test]
fn syntax_past_a_limit_is_refused() {
    let many_keys = String::from_iter((0..=10_000).map(|number| format!("k{number} = 1\n")));
    for (expression, words) in [
        (nested("[@]", 100_000, "1"), "nested more than 64"),
        (nested("\"${@}\"", 100_000, "1"), "nested more than 64"),
        (nested("!@", 100_000, "true"), "nested more than 64"),
        (nested("a ? b : @", 10_000, "c"), "nested more than 64"),
        (format!("\"{}\"", nested("%{if a}@%{endif}", 10_000, "")), "nested more than 64"),
        (nested("<<E\n${@}\nE\n", 3, "1"), "heredocs are nested more than 2"),
        (nested("1+@", 1000, "1"), "128 chained"),
        (nested("1+1+(@)", 40, "1 & 1"), "chains of operators"),
        (format!("{{{many_keys}}}"), "10000 keys"),
        (format!("[{}]", "1,".repeat(1_000_001)), "more than 1000000 words"),
    ] {
        let error = hcl::parse(&format!("a = {expression}\n"), &"main.tf".into()).unwrap_err();
        assert!(error.message.contains(words), "{error:?} for {expression:.40}");
    }
    let error = hcl::parse_json(&nested("{\"a\":@}", 10_000, "1"), &"main.tf.json".into()).unwrap_err();
    assert!(error.message.contains("nested more than 100"), "{error:?}");
}

#[test]
fn the_deepest_code_fits_on_a_stack_of_2_mib() {
    let work = || {
        for around in ["[@]", "{a=@}", "\"a${@}\"", "try(@)", "[for a in [1] : @]", "true ? @ : null"] {
            assert!(TestScope::new("").value(&nested(around, 60, "var.name")).is_known(), "{around}");
        }
        let deepest = |inner: &str| format!("{}{}", nested("-@", 55, inner), "+1".repeat(128));
        let in_heredoc = |inner: &str| format!("(<<E\n${{{inner}~}}\nE\n)");
        let text = deepest(&in_heredoc(&deepest(&in_heredoc(&deepest("var.x")))));
        let expression = hcl::parse_expression(&text).unwrap();
        assert_eq!((expression.references().len(), expression.line_of_key("a")), (1, None));
        assert_eq!(chain("1", "@ + 1", 450).value("local.l450"), Value::Number(451.0));
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_constant_cannot_cost_more_than_its_length() {
    let constant = |text| hcl::constant(&hcl::parse_expression(text).unwrap());
    assert_eq!(constant("\"${1 + 1} GB\""), "2 GB".into());
    for text in ["[range(9)]", "{ a = [for a in [1] : a] }", "\"%{ for a in [1] }a%{ endfor }\"", "[1][*]"] {
        assert_refused(constant(text), "only a constant");
    }
}

#[test]
fn endless_references_and_deep_values_are_refused() {
    assert_refused(chain("local.l1", "try(@, @)", 1).value("local.l1"), "nested more than 1000 deep");
    assert_refused(chain("1", "[@]", 120).value("local.l120"), "nested more than 100 levels");
    assert_refused(TestScope::new("").value(&format!("1{}", "[*]".repeat(5000))), "nested more than");
}

#[test]
fn what_grows_beyond_its_code_is_refused() {
    let doubled = |first: &str, next: &str| {
        (0..30).fold(first.to_owned(), |inner, _| format!("[for a in [{inner}] : {next}][0]"))
    };
    let wide = "format(\"%1000000s\", \"\")";
    for expression in [
        doubled("1", "[a, a]"),
        doubled("\"0123456789\"", "\"${a}${a}\""),
        format!("[for a in range(1000) : [for b in range(1000) : length({wide})]]"),
        format!("replace({wide}, \" \", {wide})"),
        format!("replace({wide}, \"/ */\", replace({wide}, \" \", \"$0\"))"),
        format!("regexall(\".*a| \", {wide})"),
        format!("join({wide}, range(1000))"),
        "indent(1000000000000, \"a\\nb\")".into(),
        "setproduct([1], range(1000), [for a in range(1000) : format(\"%9000s\", a)])".into(),
    ] {
        assert_refused(TestScope::new("").value(&format!("try({expression}, 1)")), "more than 10000000 steps");
    }
}
