//! Functions of regular expressions. Go's and the regex crate's agree, but for the forms that are refused here.

use std::sync::Arc;

use regex::{Captures, Regex, RegexBuilder};

use super::super::Value;
use super::super::stop::{Outcome, error, unsure};
use super::{Call, Function, function, list_of, strings};

const LONGEST_PATTERN: usize = 1000;
const MOST_COMPILED_BYTES: usize = 512 << 10;
/// About as many as fit in those bytes.
const MOST_STATES: usize = 30_000;
const STEPS_TO_COMPILE: usize = 20_000;
/// The regex crate gives these a meaning that Go does not.
const FORMS_THAT_DIFFER: [&str; 8] = ["&&", "--", "~~", r"\<", r"\>", r"\b{", r"\u", r"\U"];
/// These match only ASCII in Go.
const ASCII_CLASSES: [&str; 8] = [r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\b", r"\B"];

pub const FUNCTIONS: &[Function] =
    &[function("regex", 2..=2, regex), function("regexall", 2..=2, regexall), function("replace", 3..=3, replace)];

fn regex(call: &Call) -> Outcome {
    let text = call.text(1)?;
    let regex = compiled(&call.text(0)?, &text, call)?;
    regex.captures(&text).map_or(error("regex() does not match"), |captures| result(&regex, &captures, call))
}

fn regexall(call: &Call) -> Outcome {
    let text = call.text(1)?;
    let regex = compiled(&call.text(0)?, &text, call)?;
    let mut results = Vec::new();
    for captures in regex.captures_iter(&text) {
        pay_for_next_match(&regex, &text, call)?;
        results.push(result(&regex, &captures, call)?);
    }
    Ok(Value::list(results))
}

fn replace(call: &Call) -> Outcome {
    let text = call.text(0)?;
    let old = call.text(1)?;
    let new = call.text(2)?;
    let Some(pattern) = old.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        return strings::replace(&text, &old, &new, call.budget);
    };
    let regex = compiled(pattern, &text, call)?;
    if has_odd_reference(&new) {
        return unsure("this replacement");
    }
    let mut replaced = String::new();
    let mut copied = 0;
    for captures in regex.captures_iter(&text) {
        let whole = captures.get_match();
        pay_for_next_match(&regex, &text, call)?;
        call.budget.reserve(1, new.len() + new.matches('$').count().saturating_mul(whole.len()))?;
        replaced.push_str(&text[copied..whole.start()]);
        captures.expand(&new, &mut replaced);
        copied = whole.end();
    }
    replaced.push_str(&text[copied..]);
    Ok(replaced.into())
}

/// Whether a `$` in a replacement is followed by a name that Go and the regex crate might read differently.
fn has_odd_reference(replacement: &str) -> bool {
    replacement.split('$').skip(1).any(|after| {
        let braced = after.strip_prefix('{');
        let start = braced.unwrap_or(after);
        let rest = start.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
        let name = &start[..start.len() - rest.len()];
        let is_badly_braced = braced.is_some() && (name.is_empty() || !rest.starts_with('}'));
        is_badly_braced || !name.is_ascii() || (name.len() > 1 && name.starts_with('0'))
    })
}

/// The match, or its unnamed groups as a list, or its named groups as a map.
fn result(regex: &Regex, captures: &Captures, call: &Call) -> Outcome {
    call.budget.reserve(captures.len(), captures.len().saturating_mul(captures.get_match().len()))?;
    let groups = captures.iter().skip(1).map(|group| group.map_or(Value::Null, |group| group.as_str().into()));
    let names = Vec::from_iter(regex.capture_names().flatten().map(Into::into));
    if captures.len() == 1 {
        Ok(captures.get_match().as_str().into())
    } else if names.is_empty() {
        Ok(list_of(groups))
    } else if names.len() == captures.len() - 1 {
        Ok(Value::map(names.into_iter().zip(groups).collect()))
    } else {
        error("a pattern has both named and unnamed groups")
    }
}

/// At worst, a search holds each state of the pattern against each byte of the text. `{n}` makes n copies of states.
fn pay_for_search(regex: &Regex, text: &str, call: &Call) -> Outcome<()> {
    let counts = regex.as_str().split('{').skip(1).filter_map(|after| {
        let bounds = after.split('}').next()?.split(',');
        bounds.filter_map(|bound| bound.trim().parse::<usize>().ok()).max()
    });
    let states = counts.fold(regex.as_str().len() + 1, |states, count| states.saturating_mul(count.max(1)));
    call.budget.reserve(1, text.len().saturating_mul(states.min(MOST_STATES)))
}

/// A pattern that repeats may read to the end of the text for each match.
fn pay_for_next_match(regex: &Regex, text: &str, call: &Call) -> Outcome<()> {
    if regex.as_str().contains(['*', '+', '{']) {
        return pay_for_search(regex, text, call);
    }
    call.budget.reserve(1, regex.as_str().len().pow(2))
}

fn compiled(pattern: &str, text: &str, call: &Call) -> Outcome<Arc<Regex>> {
    let is_beyond_ascii = !text.is_ascii() || text.contains('\x0b');
    if is_beyond_ascii && ASCII_CLASSES.iter().any(|class| pattern.contains(class)) {
        return unsure("this pattern on text that is not ASCII");
    }
    let mut patterns = call.budget.compiled.patterns.borrow_mut();
    let regex = patterns.entry(pattern.into()).or_insert_with(|| {
        call.budget.reserve(STEPS_TO_COMPILE, 0)?;
        compile(pattern).map_or_else(|| unsure("this pattern"), |regex| Ok(Arc::new(regex)))
    });
    let regex = regex.clone()?;
    pay_for_search(&regex, text, call)?;
    Ok(regex)
}

fn compile(pattern: &str) -> Option<Regex> {
    let has_form_that_differs = FORMS_THAT_DIFFER.iter().any(|form| pattern.contains(form));
    if pattern.len() > LONGEST_PATTERN || has_form_that_differs || has_nested_class(pattern) {
        return None;
    }
    // The text is ASCII wherever these are used, and Unicode's are far larger.
    let mut narrowed = String::new();
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        match (letter, letters.clone().next()) {
            ('\\', Some('w')) => narrowed.push_str("[[:word:]]"),
            ('\\', Some('d')) => narrowed.push_str("[[:digit:]]"),
            ('\\', Some(escaped)) => narrowed.extend([letter, escaped]),
            _ => {
                narrowed.push(letter);
                continue;
            }
        }
        letters.next();
    }
    let mut builder = RegexBuilder::new(&narrowed);
    builder.size_limit(MOST_COMPILED_BYTES).dfa_size_limit(MOST_COMPILED_BYTES).nest_limit(30).build().ok()
}

/// Inside a class, `[` is itself in Go, and opens another class in the regex crate.
fn has_nested_class(pattern: &str) -> bool {
    let mut rest = pattern.as_bytes();
    let mut is_in_class = false;
    loop {
        rest = match rest {
            [] => return false,
            [b'\\', _, after @ ..] => after,
            [b'[', b':', after @ ..] if is_in_class => match after.iter().position(|byte| *byte == b']') {
                Some(end) if after[..end].ends_with(b":") => &after[end + 1..],
                _ => return true,
            },
            [b'[', ..] if is_in_class => return true,
            [b'[', b'^', b']', after @ ..] | [b'[', b']', after @ ..] | [b'[', after @ ..] => {
                is_in_class = true;
                after
            }
            [first, after @ ..] => {
                is_in_class &= *first != b']';
                after
            }
        };
    }
}
