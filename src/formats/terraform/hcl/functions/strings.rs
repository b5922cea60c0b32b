//! Functions of strings.

use std::collections::HashSet;

use super::super::stop::{Outcome, error, unsure};
use super::super::{Budget, Value};
use super::{Call, Function, MANY, function, list_of};

pub const FUNCTIONS: &[Function] = &[
    function("chomp", 1..=1, |call| Ok(call.text(0)?.trim_end_matches(['\r', '\n']).into())),
    function("endswith", 2..=2, |call| Ok(call.text(0)?.ends_with(&*call.text(1)?).into())),
    function("indent", 2..=2, indent),
    function("join", 2..=MANY, join),
    function("lower", 1..=1, |call| in_case(&call.text(0)?, char::to_lowercase)),
    function("split", 2..=2, split),
    function("startswith", 2..=2, |call| Ok(call.text(0)?.starts_with(&*call.text(1)?).into())),
    function("strcontains", 2..=2, |call| Ok(call.text(0)?.contains(&*call.text(1)?).into())),
    function("strrev", 1..=1, strrev),
    function("substr", 3..=3, substr),
    function("title", 1..=1, title),
    function("trim", 2..=2, trim),
    function("trimprefix", 2..=2, |call| trim_once(call, |text, prefix| text.strip_prefix(prefix))),
    function("trimspace", 1..=1, |call| Ok(call.text(0)?.trim().into())),
    function("trimsuffix", 2..=2, |call| trim_once(call, |text, suffix| text.strip_suffix(suffix))),
    function("upper", 1..=1, |call| in_case(&call.text(0)?, char::to_uppercase)),
];

/// What Terraform counts as characters are grapheme clusters. We tell them only in scripts that have no joining marks.
pub fn characters<'a>(text: &'a str, budget: &Budget) -> Outcome<Vec<&'a str>> {
    budget.reserve(text.len() / 2, 0)?;
    let mut characters = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let is_latin_greek_or_cyrillic = matches!(first, '\0'..='\u{2ff}' | '\u{370}'..='\u{482}');
        let is_kana_or_han =
            matches!(first, '\u{3041}'..='\u{3096}' | '\u{30a0}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}');
        if !is_latin_greek_or_cyrillic && !is_kana_or_han {
            return unsure("where characters end in this script");
        }
        let (character, after) = rest.split_at(if rest.starts_with("\r\n") { 2 } else { first.len_utf8() });
        characters.push(character);
        rest = after;
    }
    Ok(characters)
}

/// `text` with each `old` replaced.
pub fn replace(text: &str, old: &str, new: &str, budget: &Budget) -> Outcome {
    let count = text.matches(old).count();
    budget.reserve(count / 4, count.saturating_mul(new.len()))?;
    Ok(text.replace(old, new).into())
}

fn indent(call: &Call) -> Outcome {
    let Ok(width) = usize::try_from(call.whole(0)?) else {
        return error("indent() needs a width that is not negative");
    };
    call.budget.reserve(0, width)?;
    replace(&call.text(1)?, "\n", &format!("\n{}", " ".repeat(width)), call.budget)
}

fn join(call: &Call) -> Outcome {
    let separator = call.text(0)?;
    let mut texts = Vec::new();
    for index in call.indexes().skip(1) {
        texts.extend(call.texts(index)?);
    }
    call.budget.reserve(0, separator.len().saturating_mul(texts.len()))?;
    Ok(texts.join(&separator).into())
}

/// Go changes a character to one character, where Rust may give several.
fn in_case<Changed: ExactSizeIterator<Item = char>>(text: &str, change: fn(char) -> Changed) -> Outcome {
    if text.chars().any(|character| change(character).len() != 1) {
        return unsure("the case of this letter");
    }
    Ok(String::from_iter(text.chars().flat_map(change)).into())
}

fn split(call: &Call) -> Outcome {
    let separator = call.text(0)?;
    let text = call.text(1)?;
    call.budget.reserve(text.matches(&*separator).count(), 0)?;
    Ok(list_of(text.split(&*separator).filter(|piece| !separator.is_empty() || !piece.is_empty())))
}

fn strrev(call: &Call) -> Outcome {
    Ok(String::from_iter(characters(&call.text(0)?, call.budget)?.into_iter().rev()).into())
}

fn substr(call: &Call) -> Outcome {
    let text = call.text(0)?;
    let offset = call.whole(1)?;
    let length = call.whole(2)?;
    if offset < 0 && length == 0 {
        return unsure("substr() of no length from the end");
    }
    let characters = characters(&text, call.budget)?;
    let start = if offset < 0 { offset + characters.len() as i64 } else { offset };
    let length = usize::try_from(length).unwrap_or(usize::MAX);
    Ok(String::from_iter(characters.into_iter().skip(start.max(0) as usize).take(length)).into())
}

fn title(call: &Call) -> Outcome {
    let text = call.text(0)?;
    if !text.is_ascii() {
        return unsure("title() beyond ASCII");
    }
    let mut titled = String::new();
    let mut starts_word = true;
    for character in text.chars() {
        titled.push(if starts_word { character.to_ascii_uppercase() } else { character });
        starts_word = !character.is_ascii_alphanumeric() && character != '_';
    }
    Ok(titled.into())
}

fn trim(call: &Call) -> Outcome {
    let unwanted: HashSet<char> = call.text(1)?.chars().collect();
    Ok(call.text(0)?.trim_matches(|character| unwanted.contains(&character)).into())
}

fn trim_once(call: &Call, strip: for<'a> fn(&'a str, &str) -> Option<&'a str>) -> Outcome {
    let text = call.text(0)?;
    Ok(Value::from(strip(&text, &call.text(1)?).unwrap_or(&text)))
}
