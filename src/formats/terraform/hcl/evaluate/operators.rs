//! Binary operators and conditionals.

use super::super::expression::{BinaryOperator, For, Form};
use super::super::stop::{Outcome, unsure};
use super::super::types::Type;
use super::super::{Expression, Value, number};
use super::Evaluator;

impl Evaluator<'_> {
    pub(super) fn binary(&self, left: &Expression, operator: BinaryOperator, right: &Expression) -> Outcome {
        match operator {
            BinaryOperator::And => return self.logical(left, right, false),
            BinaryOperator::Or => return self.logical(left, right, true),
            _ => {}
        }
        let left = self.value(left)?;
        let right = self.value(right)?;
        match operator {
            BinaryOperator::Eq => return self.equals(&left, &right).map(Value::Bool),
            BinaryOperator::NotEq => return self.equals(&left, &right).map(|is_equal| Value::Bool(!is_equal)),
            _ => self.budget.require_known([&left, &right])?,
        }
        let left = left.to_number()?;
        let right = right.to_number()?;
        Ok(match operator {
            BinaryOperator::Less => Value::Bool(left < right),
            BinaryOperator::LessEq => Value::Bool(left <= right),
            BinaryOperator::Greater => Value::Bool(left > right),
            BinaryOperator::GreaterEq => Value::Bool(left >= right),
            _ => Value::Number(number::calculate(left, operator, right)?),
        })
    }

    /// Either side settles `&&` if it is false, and `||` if it is true.
    fn logical(&self, left: &Expression, right: &Expression, settling: bool) -> Outcome {
        let sides = [self.attempt(left), self.attempt(right)];
        let flags = sides.each_ref().map(|(outcome, _)| outcome.clone().and_then(|value| value.to_flag()));
        for (_, doubt) in &sides {
            doubt.iter().for_each(|doubt| self.raise_doubt(doubt));
        }
        if flags.iter().any(|flag| matches!(flag, Ok(flag) if *flag == settling)) {
            if flags.iter().any(Result::is_err) {
                self.raise_doubt(&"before version 1.12, Terraform fails if either side of && or || does".into());
            }
            return Ok(Value::Bool(settling));
        }
        self.budget.require_known(sides.iter().filter_map(|(outcome, _)| outcome.as_ref().ok()))?;
        for (outcome, _) in &sides {
            if matches!(outcome, Ok(Value::Null)) {
                return unsure("null beside && or ||");
            }
        }
        for flag in flags {
            flag?;
        }
        Ok(Value::Bool(!settling))
    }

    /// Terraform also compares types: a list is never equal to a tuple, nor 1 to "1". We do not know types well enough
    /// for that, so values that look alike are equal only if they are the same string, number or boolean.
    pub(in super::super) fn equals(&self, left: &Value, right: &Value) -> Outcome<bool> {
        match (left, right) {
            (Value::Unknown(unknown), other) | (other, Value::Unknown(unknown)) => {
                return Err(self.budget.resting_on(unknown.clone(), [left, other]).into());
            }
            (Value::Null, other) | (other, Value::Null) => return Ok(other.is_null()),
            (Value::String(left), Value::String(right)) => return Ok(left == right),
            (Value::Number(left), Value::Number(right)) => return Ok(left == right),
            (Value::Bool(left), Value::Bool(right)) => return Ok(left == right),
            _ => {}
        }
        if left.items().map(<[_]>::len) != right.items().map(<[_]>::len) {
            return Ok(false);
        }
        self.budget.require_known([left, right])?;
        if look_alike(left, right) { unsure("an equality that depends on exact types") } else { Ok(false) }
    }

    pub(super) fn conditional(&self, condition: &Expression, if_true: &Expression, if_false: &Expression) -> Outcome {
        let (chosen, other) = match self.value(condition)? {
            Value::Unknown(unknown) => return Err(self.resting_on(unknown, [if_true, if_false]).into()),
            known if known.to_flag()? => (if_true, if_false),
            _ => (if_false, if_true),
        };
        let value = self.value(chosen)?;
        // The other branch matters only for its type, which can make a string fail but cannot change it.
        if matches!(value, Value::Null | Value::Unknown(_)) || (matches!(value, Value::String(_)) && !self.is_attempt) {
            return Ok(value);
        }
        let (Ok(other_value), _) = self.attempt(other) else { return Ok(value) };
        match (&value, &other_value) {
            (_, Value::Null | Value::Unknown(_)) => Ok(value),
            (Value::Set(_), Value::List(_)) => self.set_or_list(value, &other_value, other),
            (Value::List(_), Value::Set(_)) => self.set_or_list(value, &other_value, chosen),
            _ => self.unified(value, &other_value),
        }
    }

    /// The value, in the type that it has in common with the other.
    fn unified(&self, value: Value, other: &Value) -> Outcome {
        self.budget.weigh(&value)?;
        self.budget.weigh(other)?;
        match Type::common(&[&value, other]) {
            Some(common) => common.widen(&value),
            None => {
                self.raise_doubt(&"the results of a conditional may have unlike types".into());
                Ok(value)
            }
        }
    }

    /// A set and a tuple make a set of the set's type, but a set and a list make a list.
    fn set_or_list(&self, value: Value, other: &Value, list: &Expression) -> Outcome {
        self.budget.require_known([&value])?;
        self.budget.weigh(other)?;
        let is_tuple = matches!(list.form(), Form::Tuple(_) | Form::For(For { key: None, .. }));
        let items = Vec::from_iter(value.children().cloned());
        let common = Type::common(&Vec::from_iter(value.children().chain(other.children())));
        let keeps_types = common.is_some_and(|common| {
            value.children().chain(other.children()).all(|item| common.widen(item).is_ok_and(|wide| wide == *item))
        });
        let is_empty = items.is_empty();
        let as_set = Value::set(items);
        if keeps_types && (is_tuple || is_empty) {
            Ok(as_set)
        } else if keeps_types && as_set.items() == value.items() {
            // We cannot tell which it is, but either has these items in this order.
            Ok(value)
        } else {
            unsure("a conditional between a set and a list")
        }
    }
}

/// Whether two known values are the same but for their types.
fn look_alike(left: &Value, right: &Value) -> bool {
    let children_look_alike = || left.children().zip(right.children()).all(|(left, right)| look_alike(left, right));
    match (left, right) {
        (Value::Map(left), Value::Map(right)) => left.keys().eq(right.keys()) && children_look_alike(),
        (Value::List(left), Value::List(right)) => left.len() == right.len() && children_look_alike(),
        (Value::List(left) | Value::Set(left), Value::List(right) | Value::Set(right)) => {
            Value::set(left.to_vec()) == Value::set(right.to_vec())
        }
        (Value::Null, Value::Null) => true,
        _ => left.text().is_some() && left.text() == right.text(),
    }
}
