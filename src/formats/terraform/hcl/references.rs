//! What an expression refers to.

use super::expression::{Accessor, Form};
use super::{Expression, Scope, Value, evaluate, parse_expression};
use crate::document::Str;

/// `.name` or `[key]`.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Name(Str),
    Index(Value),
}

/// `root.step[step]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub root: Str,
    pub steps: Vec<Step>,
}

impl Step {
    /// The name, or the key as text.
    pub fn text(&self) -> Option<Str> {
        match self {
            Self::Name(name) => Some(name.clone()),
            Self::Index(key) => key.text(),
        }
    }
}

impl Expression {
    /// The references that no `for` in it binds, each as far as its steps are literal.
    pub fn references(&self) -> Vec<Reference> {
        let mut found = Vec::new();
        self.collect_references(&mut Vec::new(), &mut found);
        found
    }

    fn collect_references<'a>(&'a self, bound: &mut Vec<&'a str>, found: &mut Vec<Reference>) {
        if let Form::Variable { root, steps, .. } = self.form()
            && !bound.contains(&root.as_str())
        {
            found.push(Reference { root: root.clone(), steps: steps.clone() });
        }
        self.for_each_child(&mut |child, each| {
            let outer = bound.len();
            if let Some(each) = each {
                bound.extend(each.key_name.as_deref());
                bound.push(&each.value_name);
            }
            child.collect_references(bound, found);
            bound.truncate(outer);
        });
    }

    /// The reference, if it is nothing else. It may be in quotes, as in JSON. An index that is no literal is unknown.
    pub fn as_reference(&self) -> Option<Reference> {
        self.reference_with(&|_| Value::unknown("the index is not a literal"))
    }

    /// As [`Self::as_reference`], with its indexes evaluated.
    pub fn as_reference_in(&self, scope: &dyn Scope) -> Option<Reference> {
        self.reference_with(&|index| evaluate(index, scope))
    }

    fn reference_with(&self, value_of: &dyn Fn(&Expression) -> Value) -> Option<Reference> {
        let unquoted = self.unquoted()?;
        let Form::Variable { root, steps, rest, .. } = unquoted.form() else { return None };
        let mut steps = steps.clone();
        for accessor in rest {
            steps.push(match accessor {
                Accessor::Literal(step) => step.clone(),
                Accessor::Index(index) => Step::Index(value_of(index)),
                Accessor::Splat(_) => return None,
            });
        }
        Some(Reference { root: root.clone(), steps })
    }

    /// Itself, or the expression that a string holds. JSON and old code write references and types in strings.
    pub(super) fn unquoted(&self) -> Option<Expression> {
        match self.literal_text() {
            Some(text) => parse_expression(text).ok(),
            None => Some(self.clone()),
        }
    }
}
