//! A few variables and files, given alike to our evaluator and to the real Terraform.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use fleetdrift::document::{Str, Unknown};
use fleetdrift::formats::terraform::hcl::{self, Budget, Expression, Scope, Step, Value};

use crate::support::binary::Sandbox;
use crate::support::terraform::Terraform;

const VARIABLES: &str = r#"
variable "name" { default = "web" }
variable "template" { default = "hello $${name}" }
variable "names" {
  type    = list(string)
  default = ["b", "a", "b"]
}
variable "ports" {
  type    = set(number)
  default = [443, 80]
}
variable "tags" {
  type    = map(string)
  default = { Name = "web", a = 1 }
}
variable "disks" {
  type    = list(object({ size = number, paths = list(string) }))
  default = [{ size = 8, paths = ["/"] }, { size = 20, paths = ["/var", "/srv"] }]
}
"#;

const FILES: [(&str, &[u8]); 3] = [
    ("binary", b"\x00\xff\n"),
    ("windows.txt", b"\xef\xbb\xbfhello\r\n%{ if true ~}\r\n  ${name}\r\n%{ endif ~}\r\n"),
    (
        "boot.tftpl",
        b"#!/bin/sh\necho \"$HOME $${x}\\n\"\n%{ for name in names ~}\n  add ${name}\n%{ endfor ~}\n${port}",
    ),
];

/// The variables above, and those of some more code. A local is evaluated anew each time.
pub struct TestScope {
    pub variables: BTreeMap<Str, Value>,
    locals: BTreeMap<Str, Expression>,
    budget: Budget,
}

impl TestScope {
    pub fn new(code: &str) -> Self {
        let body = hcl::parse(&format!("{VARIABLES}{code}"), &"main.tf".into()).unwrap();
        let mut scope = Self { variables: BTreeMap::new(), locals: BTreeMap::new(), budget: Budget::new() };
        for variable in body.blocks_of("variable") {
            let mut value = hcl::constant(&variable.body.argument("default").unwrap().expression);
            if let Some(constraint) = variable.body.argument("type") {
                value = hcl::convert(value, &constraint.expression, &scope);
            }
            scope.variables.insert(variable.labels[0].clone(), value);
        }
        for local in body.blocks_of("locals").flat_map(|locals| &locals.body.arguments) {
            scope.locals.insert(local.name.clone(), local.expression.clone());
        }
        scope
    }

    /// With a whole budget.
    pub fn value(&mut self, expression: &str) -> Value {
        self.budget = Budget::new();
        let parsed = hcl::parse_expression(expression).unwrap_or_else(|error| panic!("{expression}: {error:?}"));
        hcl::evaluate(&parsed, self)
    }

    /// JSON, or `error`, or nothing if it is unknown.
    pub fn answer(&mut self, expression: &str) -> Option<String> {
        self.value(&as_answer(expression)).text().map(String::from)
    }
}

impl Scope for TestScope {
    fn look_up(&self, root: &str, steps: &[Step]) -> (Value, usize) {
        let name = steps[0].text().unwrap();
        match root {
            "local" => (hcl::evaluate(&self.locals[&name], self), 1),
            _ => (self.variables[&name].clone(), 1),
        }
    }

    fn read_file(&self, path: &str) -> Result<Arc<[u8]>, Unknown> {
        FILES.iter().find(|(name, _)| *name == path).map(|(_, bytes)| Arc::from(*bytes)).ok_or("it is absent".into())
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }
}

fn as_answer(expression: &str) -> String {
    format!("try(jsonencode({expression}\n), \"error\")")
}

/// What `terraform console` makes of each expression: JSON, or `error`.
pub fn terraforms_answers(code: &str, expressions: &[String]) -> Vec<String> {
    let sandbox = Sandbox::offline();
    for (name, bytes) in FILES {
        sandbox.write(&format!("root/{name}"), bytes);
    }
    let answers = Vec::from_iter(expressions.iter().map(|expression| as_answer(expression))).join(",\n");
    sandbox.write("root/main.tf", format!("{VARIABLES}{code}\nlocals {{\nanswers = [{answers}]\n}}\n"));
    let printed = Terraform::console(&sandbox, "root", "base64encode(jsonencode(local.answers))");
    let encoded = printed.lines().last().unwrap().trim_matches('"');
    serde_json::from_slice(&BASE64_STANDARD.decode(encoded).expect(&printed)).unwrap()
}
