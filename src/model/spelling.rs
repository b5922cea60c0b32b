//! Paths as the field tables write them, and what a format says of the way it writes them.

use super::{Format, Position, Str};

/// How a format writes fields and values.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// Spells one step of a field's name, for rows that list no other spelling.
    pub regular_name: fn(&str, Position) -> String,
    pub derived: Option<DerivedSpelling>,
    pub habits: Habits,
}

/// For a format whose spellings follow from another's, so that rows list only its exceptions.
#[derive(Clone, Copy)]
pub struct DerivedSpelling {
    pub from: Format,
    /// Respells one step of the other format's path.
    pub respell: fn(&str) -> String,
}

/// Where a format's documents differ from plain nested maps and lists.
#[derive(Clone, Copy)]
pub struct Habits {
    /// A block may be written as a list of at most one, and such a list as a block.
    pub blocks_as_lists: bool,
    /// Tags may be written as a map from key to value.
    pub tags_as_maps: bool,
    /// `0`, `false`, `""` and `[]` stand for a value that was not set.
    pub zero_for_unset: bool,
    /// A program writes it, with every key that it knows. So an unknown key is new, and never a typo.
    pub machine_written: bool,
    /// A key that starts with this is a macro or a loop, which may add any key beside it.
    pub macro_prefix: Option<&'static str>,
}

impl Habits {
    pub const NONE: Self = Self {
        blocks_as_lists: false,
        tags_as_maps: false,
        zero_for_unset: false,
        machine_written: false,
        macro_prefix: None,
    };
}

/// One step of a path: a name, and what stands in its brackets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<'a> {
    pub name: &'a str,
    pub bracket: Option<&'a str>,
}

pub fn steps(mut path: &str) -> impl Iterator<Item = Step<'_>> {
    std::iter::from_fn(move || {
        let (name, mut rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        let mut bracket = None;
        if let Some((inside, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            bracket = Some(inside);
            rest = after;
        }
        path = rest.trim_start_matches('.');
        if name.is_empty() { None } else { Some(Step { name, bracket }) }
    })
}

/// Puts keys in a path's brackets. It ends at a set, or at the first list for which no key is left.
pub fn fill<'a>(pattern: &str, mut keys: impl Iterator<Item = &'a str>) -> String {
    let mut path = String::new();
    for step in steps(pattern) {
        if !path.is_empty() {
            path.push('.');
        }
        path.push_str(step.name);
        let Some(bracket) = step.bracket else { continue };
        let Some(key) = keys.next() else { break };
        if bracket.is_empty() {
            break;
        }
        if !bracket.starts_with('=') {
            path.extend(["[", key, "]"]);
        }
    }
    path
}

/// A path as specifications write it: `List[].Child`, and a list's own path without brackets.
pub fn unkeyed(pattern: &str) -> String {
    let step = |step: Step| match step.bracket {
        Some(bracket) if !bracket.starts_with('=') => format!("{}[]", step.name),
        _ => step.name.to_owned(),
    };
    steps(pattern).map(step).collect::<Vec<_>>().join(".").trim_end_matches("[]").to_owned()
}

/// Respells each name in a path, those in brackets included.
pub fn each_name(path: &str, respell: impl Fn(&str) -> String) -> String {
    const DELIMITERS: [char; 3] = ['.', '[', ']'];
    let mut respelt = String::new();
    for piece in path.split_inclusive(DELIMITERS) {
        let name = piece.trim_end_matches(DELIMITERS);
        respelt += &respell(name);
        respelt += &piece[name.len()..];
    }
    respelt
}

/// `DnsAAAARecord` is `Dns`, `AAAA` and `Record`.
pub fn pascal_words(name: &str) -> Vec<&str> {
    let bytes = name.as_bytes();
    let mut words = Vec::new();
    let mut start = 0;
    for at in 1..bytes.len() {
        let follows_capital = bytes[at - 1].is_ascii_uppercase();
        let precedes_small = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if bytes[at].is_ascii_uppercase() && (!follows_capital || precedes_small) {
            words.push(&name[start..at]);
            start = at;
        }
    }
    words.push(&name[start..]);
    words
}

pub fn snake_to_pascal(name: &str) -> Str {
    let mut pascal = Str::default();
    for (first, rest) in name.split('_').filter_map(|word| word.split_at_checked(1)) {
        pascal.extend(first.chars().map(|letter| letter.to_ascii_uppercase()));
        pascal.push_str(rest);
    }
    pascal
}
