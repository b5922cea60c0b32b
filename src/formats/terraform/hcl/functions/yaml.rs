//! `yamldecode`. Terraform follows YAML 1.1 in part, so a plain scalar of a doubtful type is unknown.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::super::stop::{Outcome, unsure};
use super::super::{Value, number};
use super::{Call, Function, function};
use crate::document::{self, Data, Node};

const TRUE: [&str; 11] = ["y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"];
const FALSE: [&str; 11] = ["n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"];

pub const FUNCTIONS: &[Function] = &[function("yamldecode", 1..=1, yamldecode)];

fn yamldecode(call: &Call) -> Outcome {
    let text = call.text(0)?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
    // Aliases can stand for as many values as the reader allows.
    call.budget.reserve(if text.contains('*') { 4096 + 8 * text.len() } else { text.len() }, 0)?;
    let has_other_documents =
        text.lines().skip_while(|line| is_blank(line)).skip(1).any(|line| line.starts_with("---"));
    if has_other_documents || text.contains("!!") {
        return unsure("YAML with tags or several documents");
    }
    // Terraform lets a merged key win over one that is written before the `<<`.
    if has_late_merge(text) {
        return unsure("YAML with `<<` after other keys");
    }
    match document::parse(text).collect::<Vec<_>>().as_slice() {
        [Ok(node)] => value(node),
        _ => unsure("this YAML"),
    }
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

/// Whether any `<<` is not plainly the first key of its map, with one alias for its value.
fn has_late_merge(text: &str) -> bool {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let mut earlier = "";
    for line in text.lines().filter(|line| !is_blank(line)) {
        if let Some((before, after)) = line.split_once("<<:") {
            let opens_map = earlier.trim_end().ends_with(':') || earlier.contains(": &");
            let is_first =
                before.trim() == "-" || (before.trim().is_empty() && opens_map && indentation(earlier) < before.len());
            if !is_first || !after.trim_start().starts_with('*') {
                return true;
            }
        }
        earlier = line;
    }
    false
}

fn value(node: &Node) -> Outcome {
    match &node.data {
        Data::Scalar { text, quoted: false } => Ok(plain_scalar(text).unwrap_or_else(Value::from)),
        Data::List(items) => Ok(Value::list(items.iter().map(value).collect::<Outcome<_>>()?)),
        Data::Map(entries) => {
            let mut map = BTreeMap::new();
            for (key, member) in entries {
                // Whether a key was quoted is lost, so it must mean the same either way.
                let as_plain = plain_scalar(key)?.to_text()?;
                if as_plain != key || key == "null" || key.starts_with('!') {
                    return unsure("a key of YAML that may not be a string");
                }
                map.insert(as_plain, value(member)?);
            }
            Ok(Value::map(map))
        }
        _ => Ok(Value::from_node(node)),
    }
}

fn plain_scalar(text: &str) -> Outcome {
    if TRUE.contains(&text) || FALSE.contains(&text) {
        return Ok(TRUE.contains(&text).into());
    }
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return Ok(text.into());
    }
    let are_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    if are_digits(whole) && are_digits(fraction) && (whole == "0" || !whole.starts_with('0')) && text != "-0" {
        return number::parse(text).map(Value::Number);
    }
    let may_be_date = text.get(..4).is_some_and(are_digits) && text[4..].starts_with('-');
    let is_of_numbers = |letter: char| letter.is_ascii_hexdigit() || "+-._:xXoOiInN".contains(letter);
    let may_be_number = text.chars().all(is_of_numbers) && text.matches('.').count() < 2;
    if may_be_date || may_be_number { unsure("a YAML value that may be a number or a date") } else { Ok(text.into()) }
}
