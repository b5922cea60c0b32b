//! `Fn::ForEach`, which repeats the entries of a map with a name filled in.

use std::borrow::Cow;

use super::{Evaluator, RECORD, Unknown, call};
use crate::document::{Data, Node, Str};

/// A map's entries with its loops written out.
pub struct Unrolled<'n> {
    pub entries: Vec<(Str, Cow<'n, Node>)>,
    /// Why one of the loops could not be written out.
    pub failure: Option<Unknown>,
}

/// One turn of a loop.
struct Turn<'a> {
    name: &'a str,
    value: &'a str,
    /// `${name}`, which stands for the value.
    whole_mark: &'a str,
    /// `&{name}`, which stands for `letters`.
    letters_mark: &'a str,
    /// The value's letters and digits.
    letters: &'a str,
}

/// Where a node stands. Text is filled in only under `Fn::Sub`.
#[derive(Clone, Copy, PartialEq)]
enum Under {
    Sub,
    Other,
}

impl Evaluator<'_> {
    pub fn unrolled<'n>(&self, map: &'n Node) -> Unrolled<'n> {
        let mut unrolled = Unrolled { entries: Vec::new(), failure: None };
        for (key, value) in map.entries() {
            if !key.starts_with("Fn::ForEach::") {
                unrolled.entries.push((key.clone(), Cow::Borrowed(value)));
                continue;
            }
            match self.budget.deeper(|| self.repeat(value)) {
                Ok(more) => unrolled.entries.extend(more.into_iter().map(|(key, value)| (key, Cow::Owned(value)))),
                Err(reason) => unrolled.failure = Some(reason),
            }
        }
        unrolled
    }

    fn repeat(&self, arguments: &Node) -> Result<Vec<(Str, Node)>, Unknown> {
        let [name, collection, body] = arguments.items() else {
            return Err("Fn::ForEach takes a name, a list and a map".into());
        };
        let name = &self.string(name)?;
        let whole_mark = &format!("${{{name}}}");
        let letters_mark = &format!("&{{{name}}}");
        let mut entries = Vec::new();
        for item in self.list(collection)? {
            let value = &super::as_string(item.data)?;
            let letters = &value.chars().filter(char::is_ascii_alphanumeric).collect::<String>();
            // Each entry may become a declaration or a message.
            self.budget.spend(RECORD * body.entries().len(), 0)?;
            let filled = self.filled(body, &Turn { name, value, whole_mark, letters_mark, letters }, Under::Other)?;
            let inner = self.unrolled(&filled);
            if let Some(reason) = inner.failure {
                return Err(reason);
            }
            entries.extend(inner.entries.into_iter().map(|(key, value)| (key, value.into_owned())));
        }
        Ok(entries)
    }

    /// `${name}` and `&{name}` are filled in keys and under `Fn::Sub`, and `Ref: name` anywhere.
    fn filled(&self, node: &Node, turn: &Turn, under: Under) -> Result<Node, Unknown> {
        self.budget.spend(1, node.text().map_or(0, str::len))?;
        let data = match (call(node), &node.data) {
            (Some(("Ref", argument)), _) if argument.text() == Some(turn.name) => {
                self.budget.spend(0, turn.name.len() + turn.value.len())?;
                super::text(turn.value)
            }
            (_, Data::Scalar { text, .. }) if under == Under::Sub => super::text(self.filled_text(text, turn)?),
            (_, Data::List(items)) => {
                Data::List(items.iter().map(|item| self.filled(item, turn, under)).collect::<Result<_, _>>()?)
            }
            (function, Data::Map(entries)) => {
                let under = if matches!(function, Some(("Sub", _))) { Under::Sub } else { Under::Other };
                let mut filled = Vec::with_capacity(entries.len());
                for (key, value) in entries {
                    filled.push((self.filled_text(key, turn)?, self.filled(value, turn, under)?));
                }
                Data::Map(filled)
            }
            (_, data) => data.clone(),
        };
        Ok(Node::new(node.line, data))
    }

    fn filled_text(&self, text: &str, turn: &Turn) -> Result<Str, Unknown> {
        let with_values = self.budget.replace(text, turn.whole_mark, turn.value)?;
        Ok(self.budget.replace(&with_values, turn.letters_mark, turn.letters)?.into())
    }
}
