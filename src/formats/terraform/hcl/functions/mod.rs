//! Terraform's pure functions. Each file has a table of its own.

mod collections;
mod encodings;
mod files;
mod format;
mod networks;
mod numbers;
mod patterns;
mod sets;
mod strings;
mod yaml;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::evaluate::Evaluator;
use super::stop::{Outcome, error};
use super::types::Type;
use super::{Budget, Expression, Value, number};
use crate::document::Str;

const TABLES: [&[Function]; 10] = [
    collections::FUNCTIONS,
    encodings::FUNCTIONS,
    files::FUNCTIONS,
    format::FUNCTIONS,
    networks::FUNCTIONS,
    numbers::FUNCTIONS,
    patterns::FUNCTIONS,
    sets::FUNCTIONS,
    strings::FUNCTIONS,
    yaml::FUNCTIONS,
];
/// As the most arguments that a function takes.
const MANY: usize = usize::MAX;

static BY_NAME: LazyLock<HashMap<&str, &Function>> =
    LazyLock::new(|| TABLES.into_iter().flatten().map(|function| (function.name, function)).collect());

/// Patterns and templates, by their text.
#[derive(Default)]
pub(super) struct Compiled {
    patterns: RefCell<HashMap<Str, Outcome<Arc<Regex>>>>,
    templates: RefCell<HashMap<Str, Outcome<Expression>>>,
}

pub(super) struct Function {
    name: &'static str,
    argument_count: RangeInclusive<usize>,
    /// It is run even if a part of an argument is unknown, and pays for what it looks through by itself.
    takes_unknowns: bool,
    run: fn(&Call) -> Outcome,
}

/// A function that needs all of every argument.
const fn function(name: &'static str, argument_count: RangeInclusive<usize>, run: fn(&Call) -> Outcome) -> Function {
    Function { name, argument_count, takes_unknowns: false, run }
}

/// A function that can do without some parts of its arguments.
const fn partial(name: &'static str, argument_count: RangeInclusive<usize>, run: fn(&Call) -> Outcome) -> Function {
    Function { name, argument_count, takes_unknowns: true, run }
}

pub(super) fn named(name: &str) -> Option<&'static Function> {
    BY_NAME.get(name).copied()
}

/// Every function that is evaluated, in order.
pub fn function_names() -> Vec<&'static str> {
    let mut names = Vec::from_iter(BY_NAME.keys().copied().chain(["can", "try"]));
    names.sort_unstable();
    names
}

impl Function {
    pub fn call(&self, arguments: &[Value], evaluator: &Evaluator) -> Outcome {
        if !self.argument_count.contains(&arguments.len()) {
            return error("a function has too many or too few arguments");
        }
        if !self.takes_unknowns {
            evaluator.budget.require_known(arguments)?;
        }
        (self.run)(&Call { arguments, evaluator, budget: evaluator.budget })
    }
}

/// The arguments of one call, each converted to the type that the function asks for.
struct Call<'a> {
    arguments: &'a [Value],
    evaluator: &'a Evaluator<'a>,
    budget: &'a Budget,
}

impl Call<'_> {
    fn text(&self, index: usize) -> Outcome<Str> {
        self.arguments[index].to_text()
    }

    fn number(&self, index: usize) -> Outcome<f64> {
        self.arguments[index].to_number()
    }

    fn whole(&self, index: usize) -> Outcome<i64> {
        number::whole(self.number(index)?)
    }

    /// A list, and not a set.
    fn list(&self, index: usize) -> Outcome<&[Value]> {
        match &self.arguments[index] {
            Value::List(items) => Ok(items),
            other => other.unfit("a list is required"),
        }
    }

    /// A list or a set.
    fn items(&self, index: usize) -> Outcome<&[Value]> {
        let argument = &self.arguments[index];
        argument.items().map_or_else(|| argument.unfit("a list or a set is required"), Ok)
    }

    /// The items of a list or a set, converted to one type.
    fn alike_items(&self, index: usize) -> Outcome<Vec<Value>> {
        Type::Any.convert_all(self.items(index)?.iter(), self.budget)
    }

    fn texts(&self, index: usize) -> Outcome<Vec<Str>> {
        self.items(index)?.iter().map(Value::to_text).collect()
    }

    fn map(&self, index: usize) -> Outcome<&BTreeMap<Str, Value>> {
        let argument = &self.arguments[index];
        argument.entries().map_or_else(|| argument.unfit("a map is required"), Ok)
    }

    fn convert(&self, index: usize, of_type: Type) -> Outcome {
        self.budget.weigh(&self.arguments[index])?;
        of_type.convert(&self.arguments[index], self.budget)
    }

    fn indexes(&self) -> std::ops::Range<usize> {
        0..self.arguments.len()
    }
}

fn list_of<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::list(items.into_iter().map(Into::into).collect())
}
