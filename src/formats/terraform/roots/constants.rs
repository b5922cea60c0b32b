//! A scope for what is worked out before any state is read: a backend, and Terragrunt's files.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use crate::document::Unknown;
use crate::formats::terraform::files::Reading;
use crate::formats::terraform::hcl::{Block, Body, Budget, Expression, Scope, Step, Value, evaluate};
use crate::model::Str;

/// Gives the result of a function that the language lacks.
pub type Functions<'a> = &'a dyn Fn(&str, &[Value]) -> Option<Value>;

pub struct Constants<'a> {
    locals: HashMap<&'a str, &'a Expression>,
    known_locals: RefCell<HashMap<Str, Value>>,
    /// By the first two names of a reference, such as `var` and `region`.
    pub named: HashMap<(Str, Str), Value>,
    pub functions: Option<Functions<'a>>,
    /// Where a relative path starts.
    folder: &'a Path,
    reading: &'a Reading,
    budget: &'a Budget,
}

impl<'a> Constants<'a> {
    pub fn new(blocks: &'a [Block], folder: &'a Path, reading: &'a Reading, budget: &'a Budget) -> Self {
        let locals = blocks.iter().filter(|block| block.kind == "locals").flat_map(|block| &block.body.arguments);
        Self {
            locals: locals.map(|local| (local.name.as_str(), &local.expression)).collect(),
            known_locals: RefCell::default(),
            named: HashMap::new(),
            functions: None,
            folder,
            reading,
            budget,
        }
    }

    pub fn value(&self, expression: &Expression) -> Value {
        let value = evaluate(expression, self);
        if self.budget.pay_for(&value) { value } else { Value::unknown("it takes too much to work out") }
    }

    /// Its arguments, and each nested block as a map.
    pub fn values(&self, body: &Body) -> BTreeMap<Str, Value> {
        let arguments = body.arguments.iter().map(|argument| (argument.name.clone(), self.value(&argument.expression)));
        let blocks = body.blocks.iter().map(|block| (block.kind.clone(), Value::map(self.values(&block.body))));
        arguments.chain(blocks).collect()
    }

    pub fn all_locals(&self) -> Value {
        Value::map(self.locals.keys().filter_map(|name| Some((Str::from(*name), self.local(name)?))).collect())
    }

    fn local(&self, name: &str) -> Option<Value> {
        if let Some(known) = self.known_locals.borrow().get(name) {
            return Some(known.clone());
        }
        let expression = self.locals.get(name)?;
        self.known_locals.borrow_mut().insert(name.into(), Value::unknown(format!("local.{name} refers to itself")));
        let value = evaluate(expression, self);
        self.known_locals.borrow_mut().insert(name.into(), value.clone());
        Some(value)
    }
}

impl Scope for Constants<'_> {
    fn look_up(&self, root: &str, steps: &[Step]) -> (Value, usize) {
        let Some(name) = steps.first().and_then(Step::text) else {
            return (Value::unknown(format!("files do not settle {root}")), steps.len());
        };
        let value =
            if root == "local" { self.local(&name) } else { self.named.get(&(root.into(), name.clone())).cloned() };
        match value {
            Some(value) => (value, 1),
            None => (Value::unknown(format!("files do not settle {root}.{name}")), steps.len()),
        }
    }

    fn read_file(&self, path: &str) -> Result<Arc<[u8]>, Unknown> {
        self.reading.file(&self.folder.join(path))
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        self.functions?(name, arguments)
    }

    fn budget(&self) -> &Budget {
        self.budget
    }
}
