//! The tree of an expression, which is the same for the native syntax and for JSON.

use std::sync::Arc;

pub use hcl_edit::expr::BinaryOperator;

use super::{Step, Value};
use crate::document::Str;

#[derive(Clone, Debug)]
pub struct Expression(Arc<Form>);

#[derive(Debug)]
pub enum Form {
    Literal(Value),
    Template(Vec<Part>),
    Tuple(Vec<Expression>),
    Object(Vec<ObjectItem>),
    /// A name, its steps as far as they are literal, and the rest.
    Variable {
        root: Str,
        steps: Vec<Step>,
        rest: Vec<Accessor>,
        line: u32,
    },
    /// Accessors after anything but a name.
    Access(Expression, Vec<Accessor>),
    Call {
        name: Str,
        arguments: Vec<Expression>,
        /// The last argument is followed by `...`.
        expands_last: bool,
    },
    Not(Expression),
    Negative(Expression),
    Binary(Expression, BinaryOperator, Expression),
    Conditional {
        condition: Expression,
        if_true: Expression,
        if_false: Expression,
    },
    For(For),
}

#[derive(Debug)]
pub struct ObjectItem {
    pub key: Expression,
    pub value: Expression,
    pub line: u32,
}

#[derive(Debug)]
pub enum Accessor {
    Literal(Step),
    Index(Expression),
    /// Applies so many of the accessors after it to each item.
    Splat(usize),
}

/// `for key_name, value_name in collection`.
#[derive(Debug)]
pub struct Loop {
    pub key_name: Option<Str>,
    pub value_name: Str,
    pub collection: Expression,
}

#[derive(Debug)]
pub struct For {
    pub each: Loop,
    /// With a key it makes an object, and without one a tuple.
    pub key: Option<Expression>,
    pub value: Expression,
    pub condition: Option<Expression>,
    /// The value is followed by `...`.
    pub is_grouped: bool,
}

/// A part of a template. `%{ if }` is a conditional between two templates.
#[derive(Debug)]
pub enum Part {
    Text(Expression),
    For(Loop, Expression),
}

impl From<Form> for Expression {
    fn from(form: Form) -> Self {
        Self(Arc::new(form))
    }
}

impl Expression {
    pub fn literal(value: Value) -> Self {
        Form::Literal(value).into()
    }

    pub fn form(&self) -> &Form {
        &self.0
    }

    /// Its text, if it is a string with nothing to work out.
    pub fn literal_text(&self) -> Option<&str> {
        match self.form() {
            Form::Literal(Value::String(text)) => Some(text),
            _ => None,
        }
    }

    /// Its items, if it is written as a tuple.
    pub fn items(&self) -> Option<&[Expression]> {
        match self.form() {
            Form::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// Its arguments, if it is a call of this function with no `...`.
    pub fn arguments_of(&self, function: &str) -> Option<&[Expression]> {
        match self.form() {
            Form::Call { name, arguments, expands_last: false } if name == function => Some(arguments),
            _ => None,
        }
    }

    /// The line and value of a literal key, in an object that is the expression or an argument of its `merge`. The last
    /// one counts.
    pub fn entry(&self, key: &str) -> Option<(u32, &Expression)> {
        let objects = self.arguments_of("merge").unwrap_or(std::slice::from_ref(self));
        objects.iter().rev().find_map(|object| object.item(key)).map(|item| (item.line, &item.value))
    }

    fn item(&self, key: &str) -> Option<&ObjectItem> {
        let Form::Object(items) = self.form() else { return None };
        items.iter().rfind(|item| item.key.literal_text() == Some(key))
    }

    /// Where an object that is written anywhere in it has this literal key. The last one counts, as in `merge`.
    pub fn line_of_key(&self, key: &str) -> Option<u32> {
        if let Some(item) = self.item(key) {
            return Some(item.line);
        }
        let mut line = None;
        self.for_each_child(&mut |child, _| line = child.line_of_key(key).or(line));
        line
    }

    /// Visits each expression directly inside it, with the loop whose names that one can use.
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expression, Option<&'a Loop>)) {
        match self.form() {
            Form::Literal(_) => {}
            Form::Template(parts) => {
                for part in parts {
                    match part {
                        Part::Text(text) => visit(text, None),
                        Part::For(each, body) => {
                            visit(&each.collection, None);
                            visit(body, Some(each));
                        }
                    }
                }
            }
            Form::Tuple(items) | Form::Call { arguments: items, .. } => items.iter().for_each(|item| visit(item, None)),
            Form::Object(items) => {
                for item in items {
                    visit(&item.key, None);
                    visit(&item.value, None);
                }
            }
            Form::Variable { rest, .. } => indexes(rest).for_each(|index| visit(index, None)),
            Form::Access(source, accessors) => {
                visit(source, None);
                indexes(accessors).for_each(|index| visit(index, None));
            }
            Form::Not(operand) | Form::Negative(operand) => visit(operand, None),
            Form::Binary(left, _, right) => {
                visit(left, None);
                visit(right, None);
            }
            Form::Conditional { condition, if_true, if_false } => {
                visit(condition, None);
                visit(if_true, None);
                visit(if_false, None);
            }
            Form::For(whole) => {
                visit(&whole.each.collection, None);
                whole.inner().for_each(|inner| visit(inner, Some(&whole.each)));
            }
        }
    }
}

impl For {
    /// The expressions that are evaluated for each item.
    pub fn inner(&self) -> impl Iterator<Item = &Expression> {
        self.key.iter().chain([&self.value]).chain(&self.condition)
    }
}

fn indexes(accessors: &[Accessor]) -> impl Iterator<Item = &Expression> {
    accessors.iter().filter_map(|accessor| match accessor {
        Accessor::Index(index) => Some(index),
        _ => None,
    })
}
