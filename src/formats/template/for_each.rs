//! `Fn::ForEach`, which repeats the entries of a map with a name filled in.

use std::borrow::Cow;

use super::{Evaluator, RECORD, Unknown, call};
use crate::document::{Data, Node, Str};

/// One turn of a loop.
struct Turn<'a> {
    name: &'a str,
    value: &'a str,
    /// `${name}` and `&{name}`, each with what it stands for.
    marks: [(&'a str, &'a str); 2],
}

impl Evaluator<'_> {
    /// A map's entries with its loops written out, and why one of them could not be.
    pub fn unrolled<'n>(&self, map: &'n Node) -> (Vec<(Str, Cow<'n, Node>)>, Option<Unknown>) {
        let (mut entries, mut failure) = (Vec::new(), None);
        for (key, value) in map.entries() {
            if !key.starts_with("Fn::ForEach::") {
                entries.push((key.clone(), Cow::Borrowed(value)));
                continue;
            }
            match self.budget.deeper(|| self.repeat(value)) {
                Ok(more) => entries.extend(more.into_iter().map(|(key, value)| (key, Cow::Owned(value)))),
                Err(reason) => failure = Some(reason),
            }
        }
        (entries, failure)
    }

    fn repeat(&self, arguments: &Node) -> Result<Vec<(Str, Node)>, Unknown> {
        let [name, collection, body] = arguments.items() else {
            return Err("Fn::ForEach takes a name, a list and a map".into());
        };
        let (name, mut entries) = (self.string(name)?, Vec::new());
        let (whole, bare) = (format!("${{{name}}}"), format!("&{{{name}}}"));
        for item in self.list(collection)? {
            let value = super::as_string(item.data)?;
            let letters: String = value.chars().filter(char::is_ascii_alphanumeric).collect();
            let turn = Turn { name: &name, value: &value, marks: [(&whole, &value), (&bare, &letters)] };
            // Each entry may become a declaration or a message.
            self.budget.spend(RECORD * body.entries().len(), 0)?;
            let filled = self.filled(body, &turn, false)?;
            match self.unrolled(&filled) {
                (_, Some(reason)) => return Err(reason),
                (more, None) => entries.extend(more.into_iter().map(|(key, value)| (key, value.into_owned()))),
            }
        }
        Ok(entries)
    }

    /// `${name}` and `&{name}` are filled in keys and under `Fn::Sub`, and `Ref: name` anywhere.
    fn filled(&self, node: &Node, turn: &Turn, in_sub: bool) -> Result<Node, Unknown> {
        let fill = |text: &str| {
            let [(whole, value), (bare, letters)] = turn.marks;
            self.budget.replace(&self.budget.replace(text, whole, value)?, bare, letters).map(Str::from)
        };
        self.budget.spend(1, node.text().map_or(0, str::len))?;
        let data = match (call(node), &node.data) {
            (Some(("Ref", argument)), _) if argument.text() == Some(turn.name) => {
                self.budget.spend(0, turn.name.len() + turn.value.len()).map(|()| super::text(turn.value))?
            }
            (_, Data::Scalar { text, .. }) if in_sub => super::text(fill(text)?),
            (_, Data::List(items)) => {
                Data::List(items.iter().map(|item| self.filled(item, turn, in_sub)).collect::<Result<_, _>>()?)
            }
            (function, Data::Map(entries)) => {
                let in_sub = matches!(function, Some(("Sub", _)));
                let entry = |(key, inner): &(Str, Node)| Ok((fill(key)?, self.filled(inner, turn, in_sub)?));
                Data::Map(entries.iter().map(entry).collect::<Result<_, Unknown>>()?)
            }
            (_, data) => data.clone(),
        };
        Ok(Node::new(node.line, data))
    }
}
