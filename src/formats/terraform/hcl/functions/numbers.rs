//! Functions of numbers.

use super::super::expression::BinaryOperator;
use super::super::stop::{Outcome, error, unsure};
use super::super::{Value, number};
use super::{Call, Function, MANY, function, list_of};

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;

pub const FUNCTIONS: &[Function] = &[
    function("abs", 1..=1, |call| Ok(call.number(0)?.abs().into())),
    // Adding zero takes the sign from -0.
    function("ceil", 1..=1, |call| Ok((call.number(0)?.ceil() + 0.0).into())),
    function("floor", 1..=1, |call| Ok((call.number(0)?.floor() + 0.0).into())),
    function("max", 1..=MANY, |call| fold(call.arguments, |left, right| Ok(left.max(right)))),
    function("min", 1..=MANY, |call| fold(call.arguments, |left, right| Ok(left.min(right)))),
    function("parseint", 2..=2, parseint),
    function("pow", 2..=2, pow),
    function("range", 1..=3, range),
    function("signum", 1..=1, |call| Ok((call.whole(0)?.signum() as f64).into())),
    function("sum", 1..=1, |call| fold(call.items(0)?, add)),
];

fn add(left: f64, right: f64) -> Outcome<f64> {
    number::calculate(left, BinaryOperator::Plus, right)
}

fn fold(values: &[Value], combine: fn(f64, f64) -> Outcome<f64>) -> Outcome {
    let Some((first, rest)) = values.split_first() else { return error("a list of numbers is empty") };
    rest.iter().try_fold(first.to_number()?, |so_far, value| combine(so_far, value.to_number()?)).map(Value::Number)
}

fn parseint(call: &Call) -> Outcome {
    let Value::String(text) = &call.arguments[0] else { return error("parseint() needs a string") };
    let base = match call.whole(1)? {
        base @ 2..=36 => base as u32,
        _ => return unsure("parseint() in this base"),
    };
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(base)) {
        return error("parseint() cannot parse the string");
    }
    number::exact(i64::from_str_radix(text, base).map_or(f64::INFINITY, |whole| whole as f64)).map(Value::Number)
}

fn pow(call: &Call) -> Outcome {
    let base = call.number(0)?;
    let exponent = call.number(1)?;
    if exponent.fract() != 0.0 || !(0.0..=64.0).contains(&exponent) {
        return unsure("pow() of this exponent");
    }
    (0..exponent as u32)
        .try_fold(1.0, |power, _| number::calculate(power, BinaryOperator::Mul, base))
        .map(Value::Number)
}

fn range(call: &Call) -> Outcome {
    let (start, limit) = match call.arguments.len() {
        1 => (0.0, call.number(0)?),
        _ => (call.number(0)?, call.number(1)?),
    };
    let step = match call.arguments.len() {
        3 => call.number(2)?,
        _ if limit < start => -1.0,
        _ => 1.0,
    };
    if step == 0.0 {
        return unsure("range() with a step of zero");
    }
    if (limit - start) * step < 0.0 {
        return error("range() steps away from its limit");
    }
    let mut numbers = Vec::new();
    let mut next = start;
    while (limit - next) * step > 0.0 {
        if numbers.len() == LONGEST_RANGE {
            call.budget.reserve(LONGEST_RANGE, 0)?;
            return error("range() makes more than 1024 numbers");
        }
        numbers.push(next);
        next = add(next, step)?;
    }
    Ok(list_of(numbers))
}
