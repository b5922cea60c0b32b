//! What must hold of any expression.

use fastrand::Rng;
use fleetdrift::document::Unknown;
use fleetdrift::formats::terraform::hcl::{self, Value};

use super::random;
use super::scope::{TestScope, terraforms_answers};

const X: &str = "variable \"x\" { default = \"a\" }\n";

/// Whether each known part of `partial` is as in `whole`. We know no type of what is unknown or empty, so beside
/// it a number may turn out to be a string, and a list a set.
fn agrees(partial: &Value, whole: &Value) -> bool {
    match (partial, whole) {
        (Value::Unknown(_), _) | (_, Value::Unknown(_)) | (Value::Null, Value::Null) => true,
        (Value::List(items), Value::Set(_)) => agrees(&Value::set(items.to_vec()), whole),
        (Value::List(left) | Value::Set(left), Value::List(right) | Value::Set(right)) => {
            left.len() == right.len() && left.iter().zip(right.iter()).all(|(left, right)| agrees(left, right))
        }
        (Value::Map(left), Value::Map(right)) => {
            left.keys().eq(right.keys()) && left.values().zip(right.values()).all(|(left, right)| agrees(left, right))
        }
        _ => partial.text().is_some() && partial.text() == whole.text(),
    }
}

#[test]
fn what_is_known_without_a_secret_holds_whatever_it_is_and_what_rests_on_it_is_secret() {
    let mut random = Rng::with_seed(1);
    let mut scope = TestScope::new(X);
    let mut known_without_it = 0;
    let mut resting_on_it = 0;
    let expressions = std::iter::repeat_with(|| random::expression(&mut random));
    for expression in expressions.filter(|expression| expression.contains("var.x")).take(cases(1000)) {
        let [without, one, other] = [Unknown::secret("x is secret").into(), "a".into(), "1".into()].map(|x: Value| {
            scope.variables.insert("x".into(), x);
            scope.value(&expression)
        });
        assert!(agrees(&without, &one) && agrees(&without, &other), "{expression}: {without:?}, {one:?}, {other:?}");
        known_without_it += usize::from(without.is_known());
        if one.is_known() && other.is_known() && one != other {
            resting_on_it += 1;
            assert!(without.first_unknown().is_some_and(|unknown| unknown.is_secret), "{expression}: {without:?}");
        }
    }
    assert!(known_without_it > 25 && resting_on_it > 100, "{known_without_it} and {resting_on_it}");
}

#[test]
fn every_error_in_mangled_code_lies_within_it_and_quotes_none_of_it() {
    let sample = "a \"hush\" {\n  b = { hush = [1, \"hush${hush.x[0]}é\"], hush = 2 } # hush\n  \
        c = <<-HUSH\n  %{ if hush }hush%{ endif }\n  HUSH\n}\n";
    let mut random = Rng::with_seed(1);
    let mut errors = 0;
    for _ in 0..cases(3000) {
        let mut letters = Vec::from_iter(sample.chars());
        for _ in 0..2 {
            let at = random.usize(..letters.len());
            letters[at] = random.choice(Vec::from_iter("[]{}()\"\\$%~<=,.*/#\r\n é".chars())).unwrap();
        }
        let text = String::from_iter(letters);
        if let Err(error) = hcl::parse(&text, &"main.tf".into()) {
            errors += 1;
            assert!((1..=text.lines().count() as u32 + 1).contains(&error.line), "{error:?} in {text:?}");
            assert!(!error.message.to_lowercase().contains("hush") && !error.message.contains('\n'), "{error:?}");
        }
    }
    assert!(errors > 1000);
}

#[test]
#[ignore = "needs Terraform"]
fn a_random_expression_is_unknown_or_has_terraforms_answer() {
    let mut random = Rng::with_seed(1);
    let expressions = Vec::from_iter((0..cases(5000)).map(|_| random::expression(&mut random)));
    let mut scope = TestScope::new(X);
    let mut wrong = Vec::new();
    let mut values = 0;
    let mut known = 0;
    let mut missed_errors = 0;
    for (expression, theirs) in expressions.iter().zip(terraforms_answers(X, &expressions)) {
        let ours = scope.answer(expression);
        if theirs != "error" {
            values += 1;
            known += usize::from(ours.is_some());
        }
        let Some(ours) = ours else { continue };
        // Terraform also checks the types of the branch not taken, and of what a loop would make of an empty list.
        if theirs == "error" && ours != theirs && [" ? ", "[*]", "for "].iter().any(|sign| expression.contains(sign)) {
            missed_errors += 1;
        } else if ours != theirs && !agree_as_json(&ours, &theirs) {
            wrong.push(format!("{expression:?}: {ours} is not {theirs}"));
        }
    }
    wrong.sort_by_key(String::len);
    println!("we know {known} of the {values} values that Terraform gives, and miss {missed_errors} of its errors");
    assert!(wrong.is_empty(), "{} are wrong:\n{}", wrong.len(), wrong.join("\n"));
    assert!(known * 100 > values * 90 && missed_errors * 200 < expressions.len());
}

fn agree_as_json(ours: &str, theirs: &str) -> bool {
    match [ours, theirs].map(serde_json::from_str) {
        [Ok(ours), Ok(theirs)] => agrees(&Value::from_node(&ours), &Value::from_node(&theirs)),
        _ => false,
    }
}

/// For a longer search, set `CASES`. It also finds the rare cases that rest on the type of an empty or unknown value.
fn cases(usual: usize) -> usize {
    std::env::var("CASES").map_or(usual, |cases| cases.parse().unwrap())
}
