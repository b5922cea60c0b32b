//! Calls of functions, and the few functions that need their arguments as they are written.

use super::super::expression::{BinaryOperator, Form};
use super::super::stop::{Outcome, Stop, error};
use super::super::{Expression, Value, functions, number};
use super::Evaluator;
use crate::document::Unknown;

impl Evaluator<'_> {
    pub(super) fn call(&self, name: &str, arguments: &[Expression], expands_last: bool) -> Outcome {
        self.budget.reserve(0, name.len())?;
        let name = name.strip_prefix("core::").unwrap_or(name);
        match (name, arguments) {
            _ if expands_last => {}
            ("try", _) => return self.first_that_works(arguments),
            ("can", [argument]) => return self.can(argument),
            ("ceil" | "floor", [argument]) => {
                if let Form::Binary(dividend, BinaryOperator::Div, divisor) = argument.form() {
                    return self.rounded_quotient(name, dividend, divisor);
                }
            }
            _ => {}
        }
        let mut values = self.values(arguments)?;
        if expands_last && let Some(last) = values.pop() {
            match &last {
                Value::Unknown(unknown) => return Err(self.budget.resting_on(unknown.clone(), &values).into()),
                Value::List(items) | Value::Set(items) => {
                    self.budget.weigh(&last)?;
                    values.extend(items.iter().cloned());
                }
                _ => return error("`...` needs a list"),
            }
        }
        let outcome = match functions::named(name) {
            Some(function) => function.call(&values, self),
            None => self.scope.call(name, &values).ok_or_else(|| not_evaluated(name).into()),
        };
        match outcome {
            Ok(Value::Unknown(unknown)) | Err(Stop::Unknown(unknown)) => {
                Err(self.budget.resting_on(unknown, &values).into())
            }
            Ok(value) => self.made(value),
            Err(error) => Err(error),
        }
    }

    /// `try`. An unknown is not a failure, but it might hide one.
    fn first_that_works(&self, arguments: &[Expression]) -> Outcome {
        for (index, argument) in arguments.iter().enumerate() {
            match self.attempt(argument) {
                (Err(_), _) => {}
                (Ok(value), None) => return Ok(value),
                (Ok(value), Some(doubt)) => {
                    let doubt = self.budget.resting_on(doubt, [&value]);
                    return Err(self.resting_on(doubt, &arguments[index + 1..]).into());
                }
            }
        }
        error("no argument of try() works")
    }

    fn can(&self, argument: &Expression) -> Outcome {
        match self.attempt(argument) {
            (Err(_), _) => Ok(Value::Bool(false)),
            (Ok(_), None) => Ok(Value::Bool(true)),
            (Ok(_), Some(doubt)) => Err(doubt.into()),
        }
    }

    /// `ceil(a / b)` or `floor(a / b)`, which is exact even where the quotient is not.
    fn rounded_quotient(&self, name: &str, dividend: &Expression, divisor: &Expression) -> Outcome {
        let operands = [self.value(dividend)?, self.value(divisor)?];
        self.budget.require_known(&operands)?;
        let dividend = operands[0].to_number()?;
        let divisor = operands[1].to_number()?;
        let remainder = number::calculate(dividend.abs(), BinaryOperator::Mod, divisor.abs())?;
        let divisible = number::calculate(dividend.abs(), BinaryOperator::Minus, remainder)?;
        let mut size = number::calculate(divisible, BinaryOperator::Div, divisor.abs())?;
        let is_negative = (dividend < 0.0) != (divisor < 0.0);
        if remainder != 0.0 && (name == "floor") == is_negative {
            size += 1.0;
        }
        Ok(Value::Number(if is_negative { 0.0 - size } else { size }))
    }
}

fn not_evaluated(name: &str) -> Unknown {
    format!("fleetdrift does not work out {name:.100}()").into()
}
