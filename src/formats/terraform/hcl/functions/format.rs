//! `format` and `formatlist`.

use super::super::stop::{Outcome, error, unsure};
use super::super::{Budget, Value, number};
use super::{Call, Function, MANY, encodings, function, strings};

/// Go pads no wider.
const WIDEST: usize = 1_000_000;

pub const FUNCTIONS: &[Function] = &[
    function("format", 1..=MANY, |call| format(&call.text(0)?, &call.arguments[1..], call.budget)),
    function("formatlist", 1..=MANY, formatlist),
];

/// `%`, flags, width, `.precision`, `[argument]`, and a letter.
struct Verb<'a> {
    flags: &'a str,
    width: Option<usize>,
    precision: Option<usize>,
    argument: Option<usize>,
    letter: char,
}

fn formatlist(call: &Call) -> Outcome {
    let specification = call.text(0)?;
    let arguments = &call.arguments[1..];
    let mut lengths = arguments.iter().filter_map(|argument| argument.items().map(<[_]>::len));
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        return error("formatlist() needs lists of one length");
    }
    let mut lines = Vec::new();
    for index in 0..length {
        let row = Vec::from_iter(arguments.iter().map(|one| one.items().map_or(one, |items| &items[index]).clone()));
        row.iter().try_for_each(|value| call.budget.weigh(value))?;
        lines.push(format(&specification, &row, call.budget)?);
    }
    Ok(Value::list(lines))
}

fn format(specification: &str, arguments: &[Value], budget: &Budget) -> Outcome {
    budget.reserve(1, specification.len())?;
    let mut formatted = String::new();
    let mut rest = specification;
    let mut next_argument = 1;
    let mut highest_argument = 0;
    while let Some((before, after)) = rest.split_once('%') {
        formatted.push_str(before);
        if let Some(after_percent) = after.strip_prefix('%') {
            budget.reserve(1, 0)?;
            formatted.push('%');
            rest = after_percent;
            continue;
        }
        rest = after;
        let Some(verb) = Verb::take(&mut rest) else { return unsure("this format") };
        let position = verb.argument.unwrap_or(next_argument);
        let Some(argument) = arguments.get(position.wrapping_sub(1)) else {
            return error("format() has too few arguments");
        };
        budget.weigh(argument)?;
        budget.reserve(0, verb.width.unwrap_or(0) + verb.precision.unwrap_or(0))?;
        formatted.push_str(&verb.apply(argument, budget)?);
        next_argument = position + 1;
        highest_argument = highest_argument.max(position);
    }
    if highest_argument < arguments.len() {
        return error("format() has too many arguments");
    }
    formatted.push_str(rest);
    Ok(formatted.into())
}

impl<'a> Verb<'a> {
    fn take(rest: &mut &'a str) -> Option<Self> {
        let flags = take_while(rest, |letter| "0#-+ ".contains(letter));
        let width = take_number(rest);
        let mut precision = None;
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            precision = Some(take_number(rest)?);
        }
        let mut argument = None;
        if let Some(after) = rest.strip_prefix('[') {
            *rest = after;
            argument = Some(take_number(rest)?);
            *rest = rest.strip_prefix(']')?;
        }
        let letter = rest.chars().next().filter(char::is_ascii_alphabetic)?;
        *rest = &rest[1..];
        Some(Self { flags, width, precision, argument, letter })
    }

    fn apply(&self, argument: &Value, budget: &Budget) -> Outcome<String> {
        let is_as_json = self.flags.contains('#');
        match (self.letter, argument) {
            ('v', Value::String(text)) if !is_as_json => self.padded(text, budget),
            // Go gives the others an exponent.
            ('v', Value::Number(number)) if !is_as_json && *number != 0.0 && !(1e-4..1e6).contains(&number.abs()) => {
                unsure("%v of a very large or small number")
            }
            ('v', _) => self.padded(&encodings::json(argument), budget),
            (_, Value::Null) => error("format() cannot format null"),
            ('s' | 'q', _) => self.string(&argument.to_text()?, budget),
            ('t', _) if self.width.is_none() => Ok(argument.to_flag()?.to_string()),
            ('d' | 'b' | 'o' | 'x' | 'X' | 'f', _) if !is_as_json => self.number(argument.to_number()?),
            _ => unsure("this format"),
        }
    }

    fn string(&self, text: &str, budget: &Budget) -> Outcome<String> {
        let cut = match self.precision {
            Some(most @ 1..) => strings::characters(text, budget)?.into_iter().take(most).collect(),
            _ => text.to_owned(),
        };
        self.padded(&if self.letter == 'q' { encodings::json(&cut.into()) } else { cut }, budget)
    }

    fn padded(&self, text: &str, budget: &Budget) -> Outcome<String> {
        let Some(width) = self.width else { return Ok(text.into()) };
        let filler = if self.flags.contains('0') { "0" } else { " " };
        let padding = filler.repeat(width.saturating_sub(strings::characters(text, budget)?.len()));
        Ok(if self.flags.contains('-') { format!("{text}{padding}") } else { format!("{padding}{text}") })
    }

    fn number(&self, number: f64) -> Outcome<String> {
        let size = number.abs();
        let digits = match (self.letter, self.precision) {
            ('f', None | Some(..=20)) => format!("{:.*}", self.precision.unwrap_or(6), number::exact(size)?),
            (_, Some(_)) => return unsure("this precision"),
            ('b', _) => format!("{:b}", number::whole(size)?),
            ('o', _) => format!("{:o}", number::whole(size)?),
            ('x', _) => format!("{:x}", number::whole(size)?),
            ('X', _) => format!("{:X}", number::whole(size)?),
            _ => number::whole(size)?.to_string(),
        };
        if number == 0.0 && number.is_sign_negative() {
            return unsure("the sign of zero");
        }
        let sign = if number < 0.0 {
            "-"
        } else {
            ["+", " "].into_iter().find(|flag| self.flags.contains(flag)).unwrap_or("")
        };
        let missing = self.width.unwrap_or(0).saturating_sub(sign.len() + digits.len());
        match (self.flags.contains('-'), self.flags.contains('0')) {
            (true, true) => unsure("this format"),
            (true, false) => Ok(format!("{sign}{digits}{}", " ".repeat(missing))),
            (false, true) => Ok(format!("{sign}{}{digits}", "0".repeat(missing))),
            (false, false) => Ok(format!("{}{sign}{digits}", " ".repeat(missing))),
        }
    }
}

fn take_while<'a>(rest: &mut &'a str, is_wanted: fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.len() - rest.trim_start_matches(is_wanted).len());
    *rest = after;
    taken
}

/// A number that is too large is left in place.
fn take_number(rest: &mut &str) -> Option<usize> {
    let mut after = *rest;
    let number =
        take_while(&mut after, |letter| letter.is_ascii_digit()).parse().ok().filter(|size| *size <= WIDEST)?;
    *rest = after;
    Some(number)
}
