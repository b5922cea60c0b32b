//! Works out an expression's value in a scope.

mod access;
mod calls;
mod loops;
mod operators;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::expression::{Form, ObjectItem, Part};
use super::stop::{Outcome, Stop};
use super::types::Type;
use super::{Budget, Expression, Step, Value};
use crate::document::{Str, Unknown};

/// What the names in an expression mean.
pub trait Scope {
    /// The value of `root` and its first steps, and how many steps that used. The evaluator takes the rest. `steps` has
    /// its indexes evaluated, and ends before any splat.
    ///
    /// A key that a map lacks is an error, which `try` catches. So a map must have all its keys, or be unknown.
    fn look_up(&self, root: &str, steps: &[Step]) -> (Value, usize);

    /// For `file`, `templatefile` and the like.
    fn read_file(&self, path: &str) -> Result<Arc<[u8]>, Unknown>;

    /// The result of a function that Terraform does not have.
    fn call(&self, _name: &str, _arguments: &[Value]) -> Option<Value> {
        None
    }

    fn budget(&self) -> &Budget;
}

/// A failure, or a limit that is passed, gives an unknown with its reason.
pub fn evaluate(expression: &Expression, scope: &dyn Scope) -> Value {
    let doubt = RefCell::new(None);
    let evaluator = Evaluator { scope, budget: scope.budget(), names: Names::Scope, doubt: &doubt, is_attempt: false };
    evaluator.value(expression).unwrap_or_else(Value::from)
}

/// Evaluates an expression that can refer to nothing, such as one in a `.tfvars` file. No budget is shared between two
/// of these, so whatever could cost more than its length is unknown.
pub fn constant(expression: &Expression) -> Value {
    if can_grow(expression) {
        return Value::unknown("it has a function, a loop or an index, where only a constant is read");
    }
    evaluate(expression, &EmptyScope(Budget::new()))
}

fn can_grow(expression: &Expression) -> bool {
    let mut grows = matches!(expression.form(), Form::Call { .. } | Form::Access(..));
    expression.for_each_child(&mut |child, each| grows = grows || each.is_some() || can_grow(child));
    grows
}

/// Converts a variable's value to its `type`, and fills in the defaults of optional attributes.
pub fn convert(value: Value, type_constraint: &Expression, scope: &dyn Scope) -> Value {
    if matches!(value, Value::Null | Value::Unknown(_)) {
        return value;
    }
    let budget = scope.budget();
    let converted = budget.deeper(|| {
        let constraint = type_constraint.unquoted().unwrap_or(type_constraint.clone());
        match Type::written(&constraint, &|default| evaluate(default, scope), budget)? {
            Type::Any => Ok(value.clone()),
            of_type => {
                budget.weigh(&value)?;
                of_type.convert(&value, budget)
            }
        }
    });
    converted.unwrap_or_else(|stop| match Value::from(stop) {
        Value::Unknown(unknown) => budget.resting_on(unknown, [&value]).into(),
        other => other,
    })
}

struct EmptyScope(Budget);

impl Scope for EmptyScope {
    fn look_up(&self, root: &str, _: &[Step]) -> (Value, usize) {
        (Value::unknown(format!("it refers to {root}, where only a constant is read")), 0)
    }

    fn read_file(&self, _: &str) -> Result<Arc<[u8]>, Unknown> {
        Err("it reads a file, where only a constant is read".into())
    }

    fn budget(&self) -> &Budget {
        &self.0
    }
}

#[derive(Clone, Copy)]
pub(super) struct Evaluator<'a> {
    pub scope: &'a dyn Scope,
    pub budget: &'a Budget,
    names: Names<'a>,
    /// Set when something is evaluated that Terraform might fail on, so that `try` and `can` cannot be sure.
    doubt: &'a RefCell<Option<Unknown>>,
    /// An error would be caught, so code that works can have one here.
    is_attempt: bool,
}

/// Where a name is looked up.
#[derive(Clone, Copy)]
enum Names<'a> {
    Scope,
    /// A template file sees only the variables that it is given.
    Only(&'a BTreeMap<Str, Value>),
    /// A name that a `for` binds.
    Bound {
        name: &'a str,
        value: &'a Value,
        outer: &'a Names<'a>,
    },
}

impl Evaluator<'_> {
    /// An unknown is a value here, so the only `Err` is an error.
    fn value(&self, expression: &Expression) -> Outcome {
        let outcome = self.budget.deeper(|| {
            let value = self.value_of_form(expression.form())?;
            // A string is copied, where a collection is shared.
            if let Value::String(text) = &value {
                self.budget.reserve(0, text.len())?;
            }
            Ok(value)
        });
        match outcome {
            Ok(Value::Unknown(unknown)) | Err(Stop::Unknown(unknown)) => {
                self.raise_doubt(&unknown);
                Ok(Value::Unknown(unknown))
            }
            other => other,
        }
    }

    fn value_of_form(&self, form: &Form) -> Outcome {
        match form {
            Form::Literal(value) => Ok(value.clone()),
            Form::Template(parts) => self.template(parts),
            Form::Tuple(items) => self.made(Value::list(self.values(items)?)),
            Form::Object(items) => self.object(items),
            Form::Variable { root, steps, rest, .. } => self.variable(root, steps, rest),
            Form::Access(source, accessors) => self.access(self.value(source)?, accessors),
            Form::Call { name, arguments, expands_last } => self.call(name, arguments, *expands_last),
            Form::Not(operand) => Ok(Value::Bool(!self.value(operand)?.to_flag()?)),
            Form::Negative(operand) => Ok(Value::Number(-self.value(operand)?.to_number()?)),
            Form::Binary(left, operator, right) => self.binary(left, *operator, right),
            Form::Conditional { condition, if_true, if_false } => self.conditional(condition, if_true, if_false),
            Form::For(whole) => self.for_expression(whole),
        }
    }

    fn values(&self, expressions: &[Expression]) -> Outcome<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    /// Pays for a new collection.
    fn made(&self, value: Value) -> Outcome {
        self.budget.weigh(&value)?;
        Ok(value)
    }

    fn raise_doubt(&self, unknown: &Unknown) {
        let mut doubt = self.doubt.borrow_mut();
        if doubt.as_ref().is_none_or(|earlier| unknown.is_secret && !earlier.is_secret) {
            *doubt = Some(unknown.clone());
        }
    }

    /// Evaluates an expression whose errors do not count, and returns the doubt that it raised.
    fn attempt(&self, expression: &Expression) -> (Outcome, Option<Unknown>) {
        let doubt = RefCell::new(None);
        let outcome = Evaluator { doubt: &doubt, is_attempt: true, ..*self }.value(expression);
        (outcome, doubt.into_inner())
    }

    /// An unknown that might turn out to be made from any of the expressions, and so is secret if one of them is.
    fn resting_on<'e>(&self, unknown: Unknown, expressions: impl IntoIterator<Item = &'e Expression>) -> Unknown {
        if unknown.is_secret {
            return unknown;
        }
        let values = Vec::from_iter(expressions.into_iter().filter_map(|expression| self.attempt(expression).0.ok()));
        self.budget.resting_on(unknown, &values)
    }

    fn object(&self, items: &[ObjectItem]) -> Outcome {
        let mut entries = BTreeMap::new();
        let mut with_unknown_keys = Vec::new();
        for item in items {
            let key = self.value(&item.key)?;
            let value = self.value(&item.value)?;
            if matches!(key, Value::Unknown(_)) {
                with_unknown_keys.extend([key, value]);
            } else {
                entries.insert(key.to_text()?, value);
            }
        }
        if !with_unknown_keys.is_empty() {
            self.budget.require_known(with_unknown_keys.iter().chain(entries.values()))?;
        }
        self.made(Value::map(entries))
    }

    fn template(&self, parts: &[Part]) -> Outcome {
        let mut pieces = Vec::with_capacity(parts.len());
        for part in parts {
            match part {
                Part::Text(text) => pieces.push(self.value(text)?),
                Part::For(each, body) => pieces.extend(self.repeated(each, body)?),
            }
        }
        let mut text = Str::default();
        for piece in &pieces {
            match piece {
                Value::String(piece) => text.push_str(piece),
                Value::Unknown(unknown) => return Err(self.budget.resting_on(unknown.clone(), &pieces).into()),
                other => text.push_str(&other.to_text()?),
            }
        }
        Ok(text.into())
    }

    /// Evaluates a template that can see only these variables.
    pub fn render(&self, template: &Expression, variables: &BTreeMap<Str, Value>) -> Outcome {
        Evaluator { names: Names::Only(variables), ..*self }.value(template)
    }
}
