//! `Fn::ForEach`, which repeats the entries of a map with a name filled in.

use std::borrow::Cow;

use super::{Evaluator, Unknown, call};
use crate::document::{Data, Node, Str};

impl Evaluator<'_> {
    /// A map's entries with its loops written out, and why one of them could not be.
    pub fn unrolled<'n>(&self, map: &'n Node) -> (Vec<(Str, Cow<'n, Node>)>, Option<Unknown>) {
        let (mut entries, mut failure) = (Vec::new(), None);
        for (key, value) in map.entries() {
            if !key.starts_with("Fn::ForEach::") {
                entries.push((key.clone(), Cow::Borrowed(value)));
                continue;
            }
            match self.deeper(|| self.repeat(value)) {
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
        for item in self.list(collection)? {
            let filled = self.filled(body, &name, &super::as_string(item.data)?, false)?;
            match self.unrolled(&filled) {
                (_, Some(reason)) => return Err(reason),
                (more, None) => entries.extend(more.into_iter().map(|(key, value)| (key, value.into_owned()))),
            }
        }
        Ok(entries)
    }

    /// `${name}` and `&{name}` are filled in keys and under `Fn::Sub`, and `Ref: name` anywhere.
    fn filled(&self, node: &Node, name: &str, value: &str, in_sub: bool) -> Result<Node, Unknown> {
        let fill = |text: &str| {
            self.spend(1 + text.len() / 64 + text.matches('{').count() * value.len() / 64)?;
            let letters: String = value.chars().filter(char::is_ascii_alphanumeric).collect();
            Ok::<Str, Unknown>(
                text.replace(&format!("${{{name}}}"), value).replace(&format!("&{{{name}}}"), &letters).into(),
            )
        };
        self.spend(1 + node.text().map_or(0, str::len) / 64)?;
        let data = match (call(node), &node.data) {
            (Some(("Ref", argument)), _) if argument.text() == Some(name) => super::text(value),
            (_, Data::Scalar { text, .. }) if in_sub => super::text(fill(text)?),
            (_, Data::List(items)) => {
                Data::List(items.iter().map(|item| self.filled(item, name, value, in_sub)).collect::<Result<_, _>>()?)
            }
            (function, Data::Map(entries)) => {
                let in_sub = matches!(function, Some(("Sub", _)));
                let entry = |(key, inner): &(Str, Node)| Ok((fill(key)?, self.filled(inner, name, value, in_sub)?));
                Data::Map(entries.iter().map(entry).collect::<Result<_, Unknown>>()?)
            }
            (_, data) => data.clone(),
        };
        Ok(Node::new(node.line, data))
    }
}
