//! Numbers. Terraform's have 512 bits and ours 64, so a number is known only where the two must agree.

use super::expression::BinaryOperator;
use super::stop::{Outcome, error, unsure};

/// Every whole number below this has an `f64` of its own.
const LARGEST: f64 = (1u64 << 53) as f64;
/// A decimal of so many digits is printed again as it was written.
const MOST_DIGITS: usize = 15;
/// Fractions are exact if they are multiples of one over this.
const FINEST_FRACTION: f64 = 1024.0;
const INEXACT: &str = "a number that needs more than 15 digits";

/// A decimal number, as Terraform reads one from a string.
pub(super) fn parse(text: &str) -> Outcome<f64> {
    let is_decimal = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    if !is_decimal {
        let is_infinity = text.trim_start_matches(['+', '-']).eq_ignore_ascii_case("inf");
        let has_binary_exponent = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.pP".contains(&byte));
        if is_infinity || has_binary_exponent {
            return unsure("a number that is not decimal");
        }
        return error("a number is required");
    }
    let Ok(number) = text.parse::<f64>() else { return error("a number is required") };
    let mantissa = text.split(['e', 'E']).next().unwrap_or(text);
    let digits = mantissa.trim_matches(['+', '-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    let is_whole = !text.contains(['.', 'e', 'E']);
    let has_vanished = digits > 0 && !number.is_normal();
    if number.abs() >= LARGEST || has_vanished || (digits > MOST_DIGITS && !is_whole) {
        return unsure(INEXACT);
    }
    Ok(number)
}

pub(super) fn whole(number: f64) -> Outcome<i64> {
    if number.fract() != 0.0 {
        return error("a whole number is required");
    }
    Ok(number as i64)
}

/// The number, if it is the same in binary as in decimal, with room to spare.
pub(super) fn exact(number: f64) -> Outcome<f64> {
    let is_whole = number.fract() == 0.0 && number.abs() < LARGEST;
    let is_plain_fraction = (number * FINEST_FRACTION).fract() == 0.0 && number.abs() < 1e5;
    if is_whole || is_plain_fraction { Ok(number) } else { unsure(INEXACT) }
}

/// `+`, `-`, `*`, `/` or `%`.
pub(super) fn calculate(left: f64, operator: BinaryOperator, right: f64) -> Outcome<f64> {
    let left = exact(left)?;
    let right = exact(right)?;
    let result = match operator {
        BinaryOperator::Plus => left + right,
        BinaryOperator::Minus => left - right,
        BinaryOperator::Mul => left * right,
        _ if right == 0.0 => return unsure("a division by zero"),
        BinaryOperator::Div => left / right,
        _ => left % right,
    };
    let has_fraction = left.fract() != 0.0 || right.fract() != 0.0;
    let is_rounded = match operator {
        BinaryOperator::Div => result.mul_add(right, -left) != 0.0,
        _ => has_fraction && result.abs() >= LARGEST / FINEST_FRACTION / FINEST_FRACTION,
    };
    if is_rounded {
        return unsure(INEXACT);
    }
    if result == 0.0 && (left.is_sign_negative() || right.is_sign_negative()) && result.is_sign_negative() {
        return unsure("the sign of zero");
    }
    exact(result)
}
