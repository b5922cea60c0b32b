//! Lays a resource's code over its state. What the code gives is wanted, whatever a refresh has put in the state. Where
//! the code's value is not known, the state's stands.

use std::collections::{HashMap, VecDeque};

use compact_str::format_compact;

use super::code::{InCode, Source, Written};
use super::{LeftOut, Type, Unwritten};
use crate::document::{Data, NULL, Node, Str};
use crate::model::Format;

const ADDED_BY_A_REFRESH: &str =
    "the state has more of them than the code, and which of them the code gives is not known";

pub struct Merged {
    pub attributes: Node,
    /// One for each argument that the code leaves to the provider.
    pub left_out: Vec<Source>,
}

/// `of_type` is `None` for a resource that only adds to one of ours.
pub fn merge(state: &Node, in_code: &InCode, written: &Written, of_type: Option<&Type>) -> Merged {
    let mut overlay = Overlay { state, in_code, written, of_type, left_out: Vec::new() };
    let attributes = overlay.block("", state, &written.arguments);
    Merged { attributes, left_out: overlay.left_out }
}

struct Overlay<'a> {
    state: &'a Node,
    in_code: &'a InCode,
    written: &'a Written,
    of_type: Option<&'a Type>,
    left_out: Vec<Source>,
}

/// Providers take null and the empty string for no argument at all.
pub fn is_written(argument: &Node) -> bool {
    !argument.is_null() && argument.text() != Some("")
}

fn has_unknown(node: &Node) -> bool {
    matches!(node.data, Data::Unknown(_))
        || node.items().iter().any(has_unknown)
        || node.entries().iter().any(|(_, value)| has_unknown(value))
}

/// What is marked as a secret stays, even where the code has dropped it, or its live value would be shown.
fn has_secret(node: &Node) -> bool {
    node.is_secret() || node.items().iter().any(has_secret) || node.entries().iter().any(|(_, value)| has_secret(value))
}

impl Overlay<'_> {
    /// `above` is the block's path, and is empty for the resource.
    fn block(&mut self, above: &str, state: &Node, code: &Node) -> Node {
        let path_of = |name: &str| if above.is_empty() { name.into() } else { format_compact!("{above}.{name}") };
        let mut entries = Vec::with_capacity(state.entries().len());
        for (name, stored) in state.entries() {
            let path = path_of(name);
            let merged = if self.is_left_to_the_kind(&path) {
                Some(stored.clone())
            } else if is_written(&code[name]) {
                Some(self.value(&path, Some(stored), &code[name]))
            } else {
                self.leave_out(&path, stored)
            };
            entries.extend(merged.map(|merged| (name.clone(), merged)));
        }
        for (name, written) in code.entries().iter().filter(|(name, _)| state.get(name).is_none()) {
            let path = path_of(name);
            if is_written(written) && !self.is_left_to_the_kind(&path) {
                entries.push((name.clone(), self.value(&path, None, written)));
            }
        }
        let mut merged = Node::map(code.line, entries);
        self.merge_tags(&mut merged, state, above.is_empty());
        merged
    }

    fn is_left_to_the_kind(&self, path: &str) -> bool {
        let is_its_own = |of_type: &Type| of_type.merges_itself.contains(&path);
        path.ends_with("tags_all") || self.of_type.is_some_and(is_its_own)
    }

    /// `None` drops the attribute.
    fn leave_out(&mut self, path: &str, stored: &Node) -> Option<Node> {
        let rule = match self.of_type {
            Some(_) if path == "tags" => LeftOut::Cleared,
            // A contribution may pass over its keys only to read them for itself.
            Some(of_type) if of_type.schema.is_contribution() || !of_type.schema.passed_over.contains(&path) => {
                (of_type.left_out)(&Unwritten { path, code: &self.written.arguments, state: self.state })
            }
            _ => LeftOut::Stands,
        };
        match rule {
            LeftOut::Stands => Some(stored.clone()),
            LeftOut::Accepted => {
                self.left_out.push(Source::left_out(path));
                Some(stored.clone())
            }
            LeftOut::NotCompared => None,
            LeftOut::Cleared => Some(cleared(stored)),
            LeftOut::Emptied => Some(Node::list(0, Vec::new())),
            LeftOut::Default(text) => Some(like(Some(stored), &Node::plain(0, text))),
        }
    }

    fn value(&mut self, path: &str, stored: Option<&Node>, written: &Node) -> Node {
        let stored_items = stored.map_or(&[][..], Node::items);
        let is_block = |item: &Node| matches!(item.data, Data::Map(_));
        match (&written.data, stored) {
            // The state has no mark if the value was made sensitive after the last apply.
            (Data::Unknown(why), Some(stored)) if why.is_secret && !has_secret(stored) && self.is_free_text(path) => {
                withheld(stored, written)
            }
            (Data::Unknown(_), Some(stored)) => on_line(stored, written.line),
            (_, Some(stored)) if stored.is_secret() => on_line(stored, written.line),
            // JSON syntax can give one block without a list around it.
            (Data::Map(_), Some(Node { data: Data::List(_), .. })) => {
                self.blocks(path, stored_items, &Node::list(written.line, vec![written.clone()]))
            }
            (Data::Map(entries), _) => {
                let stored = stored.unwrap_or(&NULL);
                let mut merged = cleared(stored).entries().to_vec();
                merged.retain(|(key, _)| written[key].is_null());
                for (key, value) in entries.iter().filter(|(_, value)| !value.is_null()) {
                    merged.push((key.clone(), self.value(path, stored.get(key), value)));
                }
                Node::map(written.line, merged)
            }
            (Data::List(items), _) if items.iter().chain(stored_items).any(is_block) || self.is_block_list(path) => {
                self.blocks(path, stored_items, written)
            }
            (Data::List(_), Some(stored)) if has_unknown(written) => members(stored, written),
            _ => like(stored, written),
        }
    }

    fn is_free_text(&self, path: &str) -> bool {
        let in_table = |of_type: &Type| of_type.schema.part.holds_free_text(Format::Terraform, path);
        path.ends_with("description") || self.of_type.is_some_and(in_table)
    }

    /// Whether the code writes blocks here, even if none of them is known.
    fn is_block_list(&self, path: &str) -> bool {
        self.written.sources.iter().any(|source| source.is_block && source.path == path)
    }

    fn blocks(&mut self, path: &str, stored: &[Node], written: &Node) -> Node {
        let items = match self.of_type.and_then(|of_type| of_type.list_key(path)) {
            Some(key) => self.blocks_by_key(path, key, stored, written),
            None => self.blocks_in_order(path, stored, written),
        };
        Node::list(written.line, items)
    }

    fn blocks_in_order(&mut self, path: &str, stored: &[Node], written: &Node) -> Vec<Node> {
        let can_be_paired = match written.items() {
            _ if stored.iter().skip(written.items().len()).any(has_secret) => false,
            [only] => !matches!(only.data, Data::Unknown(_)),
            // A set has no order, so it is not known which of the state's blocks fills in which.
            _ => !has_unknown(written),
        };
        if !can_be_paired {
            return stored.iter().map(|item| on_line(item, written.line)).collect();
        }
        let pairs = written.items().iter().enumerate();
        pairs.map(|(position, item)| self.block(path, stored.get(position).unwrap_or(&NULL), item)).collect()
    }

    fn blocks_by_key(&mut self, path: &str, key: &str, stored: &[Node], written: &Node) -> Vec<Node> {
        // The state has 0 for a number that the code leaves out.
        let key_of = |item: &Node| Str::from(item[key].text().filter(|text| *text != "0").unwrap_or_default());
        let mut unpaired: HashMap<Str, VecDeque<usize>> = HashMap::new();
        for (position, item) in stored.iter().enumerate() {
            unpaired.entry(key_of(item)).or_default().push_back(position);
        }
        let mut merged = Vec::new();
        let mut may_have_more = false;
        for item in written.items() {
            if matches!(item.data, Data::Unknown(_)) || has_unknown(&item[key]) {
                may_have_more = true;
                continue;
            }
            let position = unpaired.get_mut(&key_of(item)).and_then(VecDeque::pop_front);
            merged.push(self.block(path, position.map_or(&NULL, |position| &stored[position]), item));
        }
        let mut others: Vec<usize> = unpaired.into_values().flatten().collect();
        others.retain(|position| may_have_more || has_secret(&stored[*position]));
        others.sort_unstable();
        merged.extend(others.into_iter().map(|position| on_line(&stored[position], written.line)));
        merged
    }

    /// Makes `tags_all` follow from the merged `tags`. A refresh puts a tag that was added or edited by hand in both,
    /// so what only `tags_all` had is the provider's.
    fn merge_tags(&self, merged: &mut Node, state: &Node, is_resource: bool) {
        let mut own = merged["tags"].clone();
        if is_resource && !self.written.some_tags.is_empty() {
            own = Node::map(own.line, own.entries().to_vec());
            set_tags(&mut own, &self.written.some_tags, state);
            merged.set("tags", own.clone());
        }
        let Some(all) = state.get("tags_all") else { return };
        let from_provider = all.entries().iter().filter(|(key, _)| state["tags"].get(key).is_none());
        let mut all = Node::map(0, from_provider.cloned().collect());
        let mut defaults = self.in_code.provider.default_tags.clone();
        if !is_resource {
            // The plan corrects a default tag on an instance's volume, but does not miss one that the volume lacks.
            defaults.retain(|(key, _)| all.get(key).is_some());
        }
        set_tags(&mut all, &defaults, state);
        set_tags(&mut all, own.entries(), state);
        merged.set("tags_all", all);
    }
}

fn set_tags(tags: &mut Node, more: &[(Str, Node)], state: &Node) {
    for (key, value) in more.iter().filter(|(_, value)| !value.is_null()) {
        let is_open = matches!(&value.data, Data::Unknown(why) if !why.is_secret);
        match state["tags_all"].get(key).or(state["tags"].get(key)) {
            Some(stored) if is_open || stored.is_secret() => tags.set(key, on_line(stored, value.line)),
            _ => tags.set(key, value.clone()),
        }
    }
}

/// A list of single values, of which some are not known: the state's, and the known ones that it lacks.
fn members(stored: &Node, written: &Node) -> Node {
    let mut members = stored.items().to_vec();
    for known in written.items().iter().filter(|item| item.word().is_some()) {
        if !stored.items().iter().any(|member| member.text() == known.text()) {
            members.push(known.clone());
        }
    }
    if members.len() == stored.items().len() && members.len() > written.items().len() {
        return Node::unknown(written.line, ADDED_BY_A_REFRESH);
    }
    Node::list(written.line, members)
}

/// The written value, with the type that the state gives it. The reader tells `"false"` from `false`.
fn like(stored: Option<&Node>, written: &Node) -> Node {
    match (&written.data, stored.map(|stored| &stored.data)) {
        (Data::Scalar { text, .. }, Some(Data::Scalar { quoted, .. })) => {
            Node::new(written.line, Data::Scalar { text: text.clone(), quoted: *quoted })
        }
        _ => written.clone(),
    }
}

/// The stored value, or each value of a stored map, gives way to the secret.
fn withheld(stored: &Node, secret: &Node) -> Node {
    match &stored.data {
        Data::Map(entries) => {
            Node::map(secret.line, entries.iter().map(|(key, _)| (key.clone(), secret.clone())).collect())
        }
        _ => secret.clone(),
    }
}

fn cleared(stored: &Node) -> Node {
    match &stored.data {
        Data::Null | Data::Unknown(_) => stored.clone(),
        Data::Scalar { quoted: true, .. } => Node::string(0, ""),
        Data::Scalar { .. } if stored.flag().is_some() => Node::plain(0, "false"),
        Data::Scalar { .. } => Node::plain(0, "0"),
        Data::List(items) => Node::list(0, items.iter().filter(|item| has_secret(item)).cloned().collect()),
        Data::Map(entries) => Node::map(0, entries.iter().filter(|(_, value)| has_secret(value)).cloned().collect()),
    }
}

fn on_line(stored: &Node, line: u32) -> Node {
    let data = match &stored.data {
        Data::List(items) => Data::List(items.iter().map(|item| on_line(item, line)).collect()),
        Data::Map(entries) => {
            Data::Map(entries.iter().map(|(key, value)| (key.clone(), on_line(value, line))).collect())
        }
        other => other.clone(),
    };
    Node::new(line, data)
}
