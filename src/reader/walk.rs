//! Walks a document and a part's key tree side by side.

use super::key_tree::{KeyTree, Target};
use super::{Dialect, InvalidValue, Part, Reader, UnknownKey, values};
use crate::document::{Data, Node, Str};
use crate::model::spelling::{self, Habits};
use crate::model::{
    EVERY_FIELD, Entry, FieldId, Fields, Gap, KEY_SEPARATOR, Kind, Origin, Path, Unknown, Value, WRITTEN_AS_MAP,
    name_in, nearest,
};

pub struct Walk<'r, 'a> {
    reader: &'r mut Reader<'a>,
    part: &'static Part,
    habits: Habits,
    /// The key of each list item on the way to where the walk is.
    item_keys: Vec<Str>,
    /// The name of each property on the way to where the walk is.
    names: Vec<&'static str>,
}

impl<'r, 'a> Walk<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>, part: &'static Part) -> Self {
        let habits = match reader.dialect {
            Dialect::Declared(format) => format.definition().syntax().habits,
            Dialect::Answer(_) => Habits::NONE,
        };
        Self { reader, part, habits, item_keys: Vec::new(), names: Vec::new() }
    }

    pub fn under(mut self, name: &'static str) -> Self {
        self.names.push(name);
        self
    }

    pub fn in_unknown_item(mut self) -> Self {
        self.item_keys.push(Str::default());
        self
    }

    pub fn run(mut self, node: &Node) {
        self.walk(self.part.key_tree(self.reader.dialect), node);
    }

    fn is_declaration(&self) -> bool {
        matches!(self.reader.dialect, Dialect::Declared(_))
    }

    fn takes_tag_map(&self, tree: &KeyTree) -> bool {
        tree.tag_value().is_some_and(|(_, target)| self.habits.tags_as_maps || target.field.has(WRITTEN_AS_MAP))
    }

    fn walk(&mut self, tree: &'static KeyTree, node: &Node) {
        let depth = self.item_keys.len();
        self.item_keys.extend(tree.fixed_key.clone());
        match (&node.data, &tree.list_key) {
            (Data::Null, _) => {}
            (Data::Unknown(reason), _) if tree.target.is_none() || tree.list_key.is_some() => {
                self.add_gap(tree, reason.clone());
            }
            (Data::Map(tags), _) if self.takes_tag_map(tree) => self.tag_map(tree, tags),
            (Data::List(items), Some(key)) if items.is_empty() && key.is_empty() && self.habits.zero_for_unset => {
                // A set that is gathered from a list of blocks is empty when the list is.
                for (_, target) in tree.targets() {
                    self.value(target, node);
                }
            }
            (Data::List(items), Some(key)) => {
                for (index, item) in items.iter().enumerate() {
                    self.item(tree, key, index, item);
                }
            }
            // A list of at most one is a plain block in upjet's later versions.
            (Data::Map(_), Some(key)) if self.habits.blocks_as_lists => self.item(tree, key, 0, node),
            (_, Some(_)) => self.wrong_type(tree, node, "a list"),
            (_, None) => self.value_or_block(tree, node),
        }
        self.item_keys.truncate(depth);
    }

    fn value_or_block(&mut self, tree: &'static KeyTree, node: &Node) {
        if let Some(target) = &tree.target {
            self.value(target, node);
            // A block can count by being there, and have settings as well.
            if tree.children.is_empty() || target.field.kind != Kind::Marker {
                return;
            }
        }
        self.block(tree, node);
    }

    fn block(&mut self, tree: &'static KeyTree, node: &Node) {
        match &node.data {
            Data::Map(entries) => {
                for (name, value) in entries {
                    self.property(tree, name, value);
                }
            }
            Data::List(items) if self.habits.zero_for_unset && items.is_empty() => {
                // With no block, the tool clears those of its fields that it enforces.
                for (_, target) in tree.targets().filter(|(_, target)| target.field.enforced) {
                    self.value(target, node);
                }
            }
            Data::List(items) if self.habits.blocks_as_lists && items.len() <= 1 => {
                if let Some(only) = items.first() {
                    self.block(tree, only);
                }
            }
            Data::Null => {}
            Data::Unknown(reason) => self.add_gap(tree, reason.clone()),
            _ => self.wrong_type(tree, node, "a map"),
        }
    }

    fn item(&mut self, list: &'static KeyTree, key_name: &str, index: usize, item: &Node) {
        if key_name.is_empty() || !matches!(item.data, Data::Map(_) | Data::Scalar { .. }) {
            return self.value_or_block(list, item);
        }
        let written_key = if list.target.is_some() { item } else { &item[key_name] };
        let key = match (&written_key.data, list.item_key) {
            (Data::Unknown(unknown), _) => {
                // The gap stands for the whole item, which is as secret as any part of it.
                let is_secret = item.entries().iter().any(|(_, value)| value.is_secret());
                return self.add_gap(list, Unknown { is_secret, ..unknown.clone() });
            }
            (_, Some(item_key)) => item_key(item, index),
            (Data::Scalar { text, .. }, None) => text.clone(),
            (_, None) => return self.item_without_key(list, key_name, item),
        };
        self.item_keys.push(key);
        self.value_or_block(list, item);
        self.tag_without_value(list, key_name, item);
        self.item_keys.pop();
    }

    fn item_without_key(&mut self, list: &KeyTree, key_name: &str, item: &Node) {
        if item.text().is_some() {
            self.wrong_type(list, item, "a list of maps");
        } else {
            self.invalid_block(list, item.line, format!("each item of {} needs a `{key_name}`", list.name));
        }
    }

    /// A tag that gives no value has the empty one.
    fn tag_without_value(&mut self, list: &KeyTree, key_name: &str, item: &Node) {
        let Some((value_name, target)) = list.tag_value() else { return };
        if !item[value_name].is_null() {
            return;
        }
        // A misspelt `value` has its own warning, and is not an empty tag.
        let is_known = |name: &str| name == key_name || list.child(name).is_some();
        if !self.is_declaration() || item.entries().iter().all(|(name, _)| is_known(name)) {
            self.value(target, &Node::string(item.line, ""));
        }
    }

    fn tag_map(&mut self, list: &KeyTree, tags: &[(Str, Node)]) {
        let Some((_, target)) = list.tag_value() else { return };
        for (key, value) in tags.iter().filter(|(_, value)| !value.is_null()) {
            self.item_keys.push(key.clone());
            self.value(target, value);
            self.item_keys.pop();
        }
    }

    fn property(&mut self, parent: &'static KeyTree, name: &str, value: &Node) {
        match parent.child(name) {
            Some(child) if self.is_declaration() => {
                self.names.push(&child.name);
                self.walk(child, value);
                self.names.pop();
            }
            Some(child) => self.walk(child, value),
            None if self.is_declaration() => self.property_without_row(parent, name, value),
            None => {}
        }
    }

    fn property_without_row(&mut self, parent: &KeyTree, name: &str, value: &Node) {
        if let Data::Unknown(reason) = &value.data
            && self.habits.macro_prefix.is_some_and(|prefix| name.starts_with(prefix))
        {
            // A macro or a loop may add any property here.
            return self.add_gap(parent, reason.clone());
        }
        let is_unset =
            self.habits.machine_written && (values::is_blank(value) || matches!(value.data, Data::Unknown(_)));
        if is_unset || parent.list_key.as_deref() == Some(name) || self.passed_over_here().any(|key| key == name) {
            return;
        }
        let known = parent.children.iter().map(|child| child.name.as_str());
        let guess =
            if self.habits.machine_written { None } else { nearest(name, known.chain(self.passed_over_here())) };
        let hint = guess.map_or(String::new(), |guess| format!("; did you mean `{guess}`?"));
        let meant = guess.and_then(|guess| parent.child(guess)).map(|child| self.extent(child));

        let name = name_in(name).to_string();
        let message = format!("`{name}` is not a field that fleetdrift knows{hint}");
        let outer = self.extent(parent);
        let field = if outer == EVERY_FIELD { name.clone() } else { format!("{outer}.{name}") };
        self.reader.gaps.push(Gap { field, reason: message.clone().into(), meant });
        self.reader.unknown_keys.push(UnknownKey { name, line: value.line, message });
    }

    /// The keys that are passed over in the block where the walk is.
    fn passed_over_here(&self) -> impl Iterator<Item = &str> {
        self.reader.passed_over.iter().filter_map(|path| {
            let key = self.names.iter().try_fold(*path, |rest, name| rest.strip_prefix(name)?.strip_prefix('.'))?;
            if key.contains('.') { None } else { Some(key) }
        })
    }

    fn value(&mut self, target: &Target, node: &Node) {
        let path = Path { field: target.field, key: self.joined_keys() };
        let value = match self.normal_form(target, node) {
            Ok(Some(value)) => value,
            Ok(None) => return,
            Err(wanted) => {
                let message = format!("{} must be {wanted}", path.spelt(&target.spelling.path));
                self.add_invalid_value(node.line, &message);
                Value::unknown(message)
            }
        };
        // An answer says "unset" by leaving a field out, and only an optional field can be declared unset.
        if value == Value::None && !(self.is_declaration() && target.field.optional) {
            return;
        }
        let origin = self.is_declaration().then(|| Origin::new(node.line, target.spelling.clone()));
        self.reader.entries.push(Entry { path, value, origin });
    }

    fn normal_form(&mut self, target: &Target, node: &Node) -> Result<Option<Value>, String> {
        let field = target.field;
        if let Data::Unknown(reason) = &node.data {
            Ok(Some(Value::Unknown(reason.clone())))
        } else if self.habits.zero_for_unset && values::is_enforced_zero(field, node) {
            Ok(Some(Value::None))
        } else if let (Data::List(items), Kind::Records) = (&node.data, field.kind) {
            Ok(self.records(field, items))
        } else if self.habits.zero_for_unset && values::is_unset_zero(target, node, self.part) {
            Ok(None)
        } else {
            values::normal_form(field, node, self.reader.digester)
        }
    }

    fn records(&mut self, field: FieldId, items: &[Node]) -> Option<Value> {
        let Some(part) = self.part.records_of(field) else {
            return Some(Value::unknown("fleetdrift does not read its records"));
        };
        let tree = part.key_tree(self.reader.dialect);
        let outer_entries = self.reader.take_entries();
        let outer_gaps = self.reader.gaps.len();

        let mut records: Vec<Fields> = Vec::new();
        let mut walk = Walk { names: self.names.clone(), ..Walk::new(self.reader, part) };
        for item in items.iter().filter(|item| !item.is_null()) {
            walk.value_or_block(tree, item);
            records.push(walk.reader.take_entries().into());
        }
        self.reader.entries = outer_entries;

        // Records are matched whole, so one that is known only in part leaves the list unknown.
        if let Some(gap) = self.reader.gaps.drain(outer_gaps..).next() {
            Some(Value::Unknown(gap.reason))
        } else if records.is_empty() {
            None
        } else if field.ordered {
            Some(Value::Records(records.into()))
        } else {
            Some(Value::sorted_records(records))
        }
    }

    fn joined_keys(&self) -> Str {
        let mut keys = self.item_keys.iter();
        let mut joined = keys.next().cloned().unwrap_or_default();
        for key in keys {
            joined.push(KEY_SEPARATOR);
            joined.push_str(key);
        }
        joined
    }

    /// The name that covers every field under `tree`.
    fn extent(&self, tree: &KeyTree) -> String {
        let name = spelling::fill(&tree.common_prefix(), self.item_keys.iter().map(Str::as_str));
        if name.is_empty() { EVERY_FIELD.to_owned() } else { name }
    }

    fn add_gap(&mut self, tree: &KeyTree, reason: Unknown) {
        let field = self.extent(tree);
        self.reader.gaps.push(Gap { field, reason, meant: None });
    }

    fn add_invalid_value(&mut self, line: u32, message: &str) {
        if self.is_declaration() {
            self.reader.invalid_values.push(InvalidValue { line, message: message.to_owned() });
        }
    }

    fn wrong_type(&mut self, tree: &KeyTree, node: &Node, wanted: &str) {
        let name = if tree.name.is_empty() { "this" } else { &tree.name };
        self.invalid_block(tree, node.line, format!("{name} must be {wanted}, not {}", node.description()));
    }

    fn invalid_block(&mut self, tree: &KeyTree, line: u32, message: String) {
        self.add_invalid_value(line, &message);
        self.add_gap(tree, message.into());
    }
}
