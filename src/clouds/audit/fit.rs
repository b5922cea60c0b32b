//! Whether a logged call is one that had an effect.

use serde_json::Value as Json;

use super::writer::Does;
use super::{Effect, Evidence, Happened, Leaves, LogKey, Write, Writer};
use crate::document::{Data, Node};
use crate::model::{HIDDEN, Kind, Str, Value, within};

/// What the log has in place of a value that it withholds.
const WITHHELD: &str = "HIDDEN_DUE_TO_SECURITY_REASONS";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// It could have, but its record does not say so.
    Possible,
    Sure,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Self::Sure } else { Self::No }
    }
}

impl Writer {
    /// Whether some call of this row could have had the effect.
    pub fn could_have(&self, effect: &Effect) -> bool {
        match (self.does, effect.what) {
            (Does::Create, Happened::Created) | (Does::Remove, Happened::Removed) => true,
            (Does::Set(fields), Happened::Set { field, live }) => {
                let name = field.unkeyed();
                fields.iter().any(|set| within(&name, set)) && self.leaves.allows(live)
            }
            _ => false,
        }
    }

    /// The resources that such a call would have been made on.
    pub fn targets(&self, effect: &Effect) -> Vec<Str> {
        match self.through {
            Some(ids) => ids(effect),
            None => vec![effect.id.into()],
        }
    }

    /// Where the log has this row's calls on a resource.
    pub fn log_keys(&self, target: &Str) -> Vec<LogKey> {
        let mut keys = vec![LogKey::Resource(target.clone())];
        if self.is_also_by_name {
            keys.push(LogKey::Call(self.call));
        }
        keys
    }

    /// `write` is a call on one of the [targets](Self::targets).
    pub fn fit(&self, write: &Write, effect: &Effect) -> Fit {
        if write.cause.call != self.call {
            return Fit::No;
        }
        let fit = match self.evidence {
            Evidence::Name => Fit::Sure,
            Evidence::Holds { parameter, block } => write.holds(parameter, block, effect).into(),
            Evidence::Gives(path) => write.gives(path, effect.live()).into(),
            Evidence::GivesFieldAfter(start) => write.gives_field(start, "", effect).into(),
            Evidence::NamesItem(path) => write.names_item(path, effect).into(),
            Evidence::ListsKey(path) => write.lists_key(path, effect).into(),
            Evidence::Judged(judge) => judge(write, effect),
        };
        fit.min(self.at_best)
    }
}

impl Leaves {
    fn allows(self, live: &Json) -> bool {
        match self {
            Self::Anything => true,
            Self::Set => !live.is_null(),
            Self::Unset => live.is_null(),
            Self::OneOf(values) => values.iter().any(|value| agrees(value, live)),
        }
    }
}

impl Write {
    /// Whether the request or the response has this text as a value.
    pub fn mentions(&self, text: &str) -> bool {
        has_value(&self.request, text) || has_value(&self.response, text)
    }

    pub fn has(&self, path: &str) -> bool {
        !found_at(&self.request, path).is_empty()
    }

    /// The request's values at a path.
    pub fn texts(&self, path: &str) -> Vec<&str> {
        found_at(&self.request, path).into_iter().filter_map(Node::text).collect()
    }

    /// Whether the request gives the field's live value, under the field's name with `put` in place of `cut` at its
    /// start.
    pub fn gives_field(&self, cut: &str, put: &str, effect: &Effect) -> bool {
        let Happened::Set { field, live } = effect.what else { return false };
        let name = field.unkeyed();
        let path = format!("{put}{}", name.strip_prefix(cut).unwrap_or(&name));
        if field.tag_key().is_some() { self.lists_key(&path, effect) } else { self.gives(&path, live) }
    }

    fn gives(&self, path: &str, live: &Json) -> bool {
        found_at(&self.request, path).into_iter().any(|given| {
            let value = member(given, "value").unwrap_or(given);
            value.text().is_none_or(|text| agrees(text, live))
        })
    }

    fn names_item(&self, path: &str, effect: &Effect) -> bool {
        let Some(key) = effect.outer_key() else { return false };
        let named = [&self.request, &self.response].into_iter().flat_map(|part| found_at(part, path));
        // A device can be written with or without its folder.
        named.filter_map(Node::text).any(|name| name.rsplit('/').next() == key.rsplit('/').next())
    }

    /// Whether a list or map of the request has the field's tag or label, with its live value.
    pub fn lists_key(&self, path: &str, effect: &Effect) -> bool {
        let Some(key) = effect.inner_key() else { return false };
        let is_live = |value: Option<&Node>| match (value.and_then(Node::text), effect.live().as_str()) {
            (Some(given), Some(live)) => given == live || given == WITHHELD || live == HIDDEN,
            _ => true,
        };
        found_at(&self.request, path).into_iter().any(|item| match (item.text(), member(item, "key")) {
            (Some(only_key), _) => only_key == key,
            (None, Some(given)) => given.text() == Some(key) && is_live(member(item, "value")),
            (None, None) => item.get(key).is_some_and(|value| is_live(Some(value))),
        })
    }
}

/// False only if a parameter is sure to be another value than the live one.
pub(super) fn agrees(given: &str, live: &Json) -> bool {
    if given == WITHHELD {
        return true;
    }
    match live {
        Json::Bool(flag) => given.to_lowercase().parse::<bool>().ok().is_none_or(|given| given == *flag),
        Json::Number(number) => given.parse::<f64>().ok().is_none_or(|given| Some(given) == number.as_f64()),
        Json::String(text) => text == HIDDEN || Value::Text(given.into()).same(&Value::Text(text.into()), Kind::Word),
        Json::Null | Json::Array(_) | Json::Object(_) => true,
    }
}

/// What a record has at a dotted path, with each list on the way taken item by item. Empty blocks are left out.
pub fn found_at<'a>(node: &'a Node, path: &str) -> Vec<&'a Node> {
    let mut found = vec![node];
    for name in path.split('.') {
        found = found.into_iter().filter_map(|node| member(node, name)).flat_map(items).collect();
    }
    found
}

/// Older calls are logged in camel case, and newer ones capitalised.
pub(super) fn member<'a>(node: &'a Node, name: &str) -> Option<&'a Node> {
    node.entries().iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// A list can be wrapped in `items` or `item`, and a list of one can be its item.
pub(super) fn items(node: &Node) -> Vec<&Node> {
    match &node.data {
        Data::Null => Vec::new(),
        Data::List(list) => list.iter().collect(),
        Data::Map(entries) => match &entries[..] {
            [] => Vec::new(),
            [(wrapper, list)] if matches!(wrapper.as_str(), "items" | "item") && list.text().is_none() => items(list),
            _ => vec![node],
        },
        Data::Scalar { .. } | Data::Unknown(_) => vec![node],
    }
}

fn has_value(node: &Node, text: &str) -> bool {
    node.text() == Some(text)
        || node.items().iter().any(|item| has_value(item, text))
        || node.entries().iter().any(|(_, value)| has_value(value, text))
}
