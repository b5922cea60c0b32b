//! Terraform's language, native or JSON: each argument is parsed and evaluated, and can refer to the others by name.

#![no_main]

use std::sync::Arc;

use fleetdrift::document::Unknown;
use fleetdrift::formats::terraform::hcl::{self, Body, Budget, Scope, Step, Value};

libfuzzer_sys::fuzz_target!(init: fleetdrift_fuzz::one_thread(), |bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let parse = if text.starts_with('{') { hcl::parse_json } else { hcl::parse };
    match parse(&text, &"main.tf".into()) {
        Ok(body) => evaluate_all(&body, &File { body: &body, budget: small_budget() }),
        Err(error) => assert!((1..=text.split(['\n', '\r']).count()).contains(&(error.line as usize)), "{error:?}"),
    }
});

/// Most of it is spent at the start, so that an endless input ends soon.
fn small_budget() -> Budget {
    let budget = Budget::new();
    assert!(budget.spend(9_900_000));
    budget
}

fn evaluate_all(body: &Body, scope: &File) {
    for argument in &body.arguments {
        let mut value = hcl::evaluate(&argument.expression, scope);
        if let Some(constraint) = body.argument("type") {
            value = hcl::convert(value, &constraint.expression, scope);
        }
        if scope.budget.pay_for(&value) {
            assert_eq!(Value::from_node(&value.to_node(1)).is_known(), value.is_known(), "{value:?}");
        }
        argument.expression.references();
        argument.expression.as_reference_in(scope);
    }
    body.blocks.iter().for_each(|block| evaluate_all(&block.body, scope));
}

struct File<'a> {
    body: &'a Body,
    budget: Budget,
}

impl Scope for File<'_> {
    fn look_up(&self, root: &str, _: &[Step]) -> (Value, usize) {
        match self.body.argument(root) {
            Some(argument) => (hcl::evaluate(&argument.expression, self), 0),
            None => (Value::unknown("it is not declared"), 0),
        }
    }

    /// A file's content is its name.
    fn read_file(&self, path: &str) -> Result<Arc<[u8]>, Unknown> {
        Ok(path.as_bytes().into())
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }
}
