//! Reads a tree into fields, guided by the field tables. Declared files and API answers both come through here, so
//! each value is normalised in one place.

mod leaf;
mod outline;

use std::sync::Arc;

use crate::document::{Data, Node, Str};
use crate::kinds::aws::instance;
use crate::model::{
    Call, Digester, EVERY_FIELD, Entry, FieldId, Format, Gap, KEY_SEPARATOR, Kind, Origin, Path, Problem, Problems,
    Unknown, Value, nearest, spelling,
};
pub use outline::Part;
use outline::{Leaf, Shape};

/// Whose spelling a tree is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Declared(Format),
    Answer(Call),
}

pub struct Reader<'a> {
    dialect: Dialect,
    pub digester: &'a Digester,
    file: Option<&'a Arc<str>>,
    /// Keys that are no fields of the resource, such as outputs and a tool's own settings.
    passed_over: &'a [&'a str],
    /// What is being read.
    part: Part,
    keys: Vec<Str>,
    pub entries: Vec<Entry>,
    pub gaps: Vec<Gap>,
    pub problems: Problems,
}

impl<'a> Reader<'a> {
    /// Reads an API's answer, in which whatever has no row is passed over.
    pub fn answer(call: Call, digester: &'a Digester) -> Self {
        Self::new(Dialect::Answer(call), digester)
    }

    fn new(dialect: Dialect, digester: &'a Digester) -> Self {
        Self {
            dialect,
            digester,
            file: None,
            passed_over: &[],
            part: Part::Instance,
            keys: Vec::new(),
            entries: Vec::new(),
            gaps: Vec::new(),
            problems: Problems::default(),
        }
    }

    /// Reads a declaration, in which whatever has no row is a gap and a warning.
    pub fn declared(format: Format, file: &'a Arc<str>, passed_over: &'a [&'a str], digester: &'a Digester) -> Self {
        Self { file: Some(file), passed_over, ..Self::new(Dialect::Declared(format), digester) }
    }

    pub fn read(&mut self, part: Part, node: &Node) -> &mut Self {
        self.part = part;
        self.walk(outline::of(self.dialect, part), node);
        self
    }

    /// Reads fields that all lie under a list key that is not known yet, as a volume's lie under its device.
    pub fn read_unattached(&mut self, part: Part, node: &Node) -> &mut Self {
        self.keys.push(Str::default());
        self.read(part, node).keys.pop();
        self
    }

    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }

    fn is_terraform(&self) -> bool {
        matches!(self.dialect, Dialect::Declared(format) if format.is_terraform())
    }

    fn walk(&mut self, shape: &Shape, node: &Node) {
        let depth = self.keys.len();
        self.keys.extend(shape.fixed_key.clone());
        match (&node.data, &shape.list_key) {
            (Data::Null, _) => {}
            (Data::Unknown(reason), _) if shape.leaf.is_none() || shape.list_key.is_some() => {
                self.gap(shape, reason.clone())
            }
            (Data::List(items), Some(key)) if items.is_empty() && key.is_empty() && self.is_terraform() => {
                // A set that is gathered from a list of blocks is empty when the list is.
                for (_, leaf) in shape.leaves() {
                    self.leaf(leaf, node);
                }
            }
            (Data::Map(tags), _) if self.is_terraform() && shape.tag().is_some() => self.tag_map(shape, tags),
            (Data::List(items), Some(key)) => {
                items.iter().enumerate().for_each(|(at, item)| self.item(shape, key, at, item))
            }
            // A list of at most one is a plain block in upjet's later versions.
            (Data::Map(_), Some(key)) if self.is_terraform() => self.item(shape, key, 0, node),
            (_, Some(_)) => self.misshapen(shape, node, "a list"),
            (_, None) => self.single(shape, node),
        }
        self.keys.truncate(depth);
    }

    fn single(&mut self, shape: &Shape, node: &Node) {
        if let Some(leaf) = &shape.leaf {
            self.leaf(leaf, node);
            // A block can count by being there, and have settings as well.
            if shape.children.is_empty() || leaf.field.kind != Kind::Marker {
                return;
            }
        }
        self.block(shape, node);
    }

    fn block(&mut self, shape: &Shape, node: &Node) {
        match &node.data {
            Data::Map(entries) => entries.iter().for_each(|(name, value)| self.property(shape, name, value)),
            // Terraform, and upjet's first version, write a block as a list of at most one.
            Data::List(items) if self.is_terraform() && items.len() <= 1 => {
                items.iter().for_each(|item| self.block(shape, item));
            }
            Data::Null => {}
            Data::Unknown(reason) => self.gap(shape, reason.clone()),
            _ => self.misshapen(shape, node, "a map"),
        }
    }

    fn item(&mut self, shape: &Shape, key_name: &str, position: usize, item: &Node) {
        if key_name.is_empty() || !matches!(item.data, Data::Map(_) | Data::Scalar { .. }) {
            return self.single(shape, item);
        }
        let key = if shape.leaf.is_some() { item } else { &item[key_name] };
        let key = match &key.data {
            Data::Unknown(unknown) => {
                // The gap stands for the whole item, which is as secret as any part of it.
                let is_secret = item.entries().iter().any(|(_, part)| part.is_secret());
                return self.gap(shape, Unknown { is_secret, ..unknown.clone() });
            }
            _ if shape.holds(instance::NIC_ID) => interface_key(item, position),
            Data::Scalar { text, .. } => text.clone(),
            _ if item.text().is_some() => return self.misshapen(shape, item, "a list of maps"),
            _ => return self.fault(shape, item.line, format!("each item of {} needs a `{key_name}`", shape.name)),
        };
        self.keys.push(key);
        self.single(shape, item);
        if let Some((name, tag)) = shape.tag().filter(|(name, _)| item[name].is_null()) {
            // A misspelt `value` has its own warning, and is not an empty tag.
            if item
                .entries()
                .iter()
                .all(|(other, _)| other == name || other == key_name || shape.child(other).is_some())
                || self.file.is_none()
            {
                self.leaf(tag, &Node::string(item.line, ""));
            }
        }
        self.keys.pop();
    }

    fn tag_map(&mut self, shape: &Shape, tags: &[(Str, Node)]) {
        let Some((_, leaf)) = shape.tag() else { return };
        for (key, value) in tags.iter().filter(|(_, value)| !value.is_null()) {
            self.keys.push(key.clone());
            self.leaf(leaf, value);
            self.keys.pop();
        }
    }

    fn property(&mut self, parent: &Shape, name: &str, value: &Node) {
        if let Some(child) = parent.child(name) {
            return self.walk(child, value);
        }
        let Some(file) = self.file else { return };
        if let (true, Data::Unknown(reason)) = (name.starts_with("Fn::"), &value.data) {
            // A macro or a loop may add any property here.
            return self.gap(parent, reason.clone());
        }
        let unset = self.dialect == Dialect::Declared(Format::Terraform)
            && (leaf::is_blank(value) || matches!(value.data, Data::Unknown(_)));
        if unset || parent.list_key.as_deref() == Some(name) || self.passed_over.contains(&name) {
            return;
        }
        let known = parent.children.iter().map(|child| child.name.as_str());
        // Terraform writes its state itself, so an attribute that we do not know is new, and never a typo.
        let guess = if self.dialect == Dialect::Declared(Format::Terraform) {
            None
        } else {
            nearest(name, known.chain(self.passed_over.iter().copied()))
        };
        let hint = guess.map_or(String::new(), |guess| format!("; did you mean `{guess}`?"));
        let name = &crate::model::name_in(name);
        let reason = format!("`{name}` is not a field that fleetdrift knows{hint}");
        self.problems.warnings.push(Problem::at(file, value.line, &reason));
        let field = match self.filled(parent) {
            outer if outer == EVERY_FIELD => name.to_owned(),
            outer => format!("{outer}.{name}"),
        };
        let meant = guess.and_then(|guess| parent.child(guess)).map(|child| self.filled(child));
        self.gaps.push(Gap { field, reason: reason.into(), meant });
    }

    fn leaf(&mut self, leaf: &Leaf, node: &Node) {
        let value = match (&node.data, leaf.field.kind) {
            (Data::Unknown(reason), _) => Ok(Some(Value::Unknown(reason.clone()))),
            _ if self.is_terraform() && leaf::means_none_in_terraform(leaf.field, node) => Ok(Some(Value::None)),
            (Data::List(items), Kind::Records) => Ok(self.records(leaf.field, items)),
            _ if self.is_terraform() && leaf::is_unset_in_terraform(leaf.field, node, self.part) => Ok(None),
            _ => leaf::value(leaf.field, node, self.digester),
        };
        let path = Path { field: leaf.field, key: self.key() };
        let value = value.unwrap_or_else(|wanted| {
            let message = format!("{} must be {wanted}", path.spelt(&leaf.spelling.path));
            self.problems.errors.extend(self.file.map(|file| Problem::at(file, node.line, &message)));
            Some(Value::unknown(message))
        });
        // An answer says "unset" by leaving a field out, and only an optional field can be declared unset.
        let Some(value) = value.filter(|value| *value != Value::None || (self.file.is_some() && leaf.field.optional))
        else {
            return;
        };
        let origin = self.file.map(|_| Origin { line: node.line, spelling: leaf.spelling.clone() });
        self.entries.push(Entry { path, value, origin });
    }

    fn records(&mut self, field: FieldId, items: &[Node]) -> Option<Value> {
        let part = Part::of_records(field);
        let outer = (self.take_entries(), std::mem::take(&mut self.keys), std::mem::replace(&mut self.part, part));
        let (gaps, shape) = (self.gaps.len(), outline::of(self.dialect, part));
        let mut records: Vec<crate::model::Fields> = Vec::new();
        for item in items.iter().filter(|item| !item.is_null()) {
            self.single(shape, item);
            records.push(self.take_entries().into());
        }
        (self.entries, self.keys, self.part) = outer;
        // Records are matched whole, so one that is known only in part leaves the list unknown.
        if let Some(gap) = self.gaps.drain(gaps..).next() {
            return Some(Value::Unknown(gap.reason));
        }

        if records.is_empty() {
            return None;
        }
        Some(if field.ordered { Value::Records(records.into()) } else { Value::sorted_records(records) })
    }

    fn key(&self) -> Str {
        let mut keys = self.keys.iter();
        let mut joined = keys.next().cloned().unwrap_or_default();
        for key in keys {
            joined.push(KEY_SEPARATOR);
            joined.push_str(key);
        }
        joined
    }

    /// The name that covers every field under `shape`.
    fn filled(&self, shape: &Shape) -> String {
        let name = spelling::fill(&shape.covers(), self.keys.iter().map(Str::as_str));
        if name.is_empty() { EVERY_FIELD.to_owned() } else { name }
    }

    fn gap(&mut self, shape: &Shape, reason: Unknown) {
        self.gaps.push(Gap { field: self.filled(shape), reason, meant: None });
    }

    fn misshapen(&mut self, shape: &Shape, node: &Node, wanted: &str) {
        let name = if shape.name.is_empty() { "this" } else { &shape.name };
        self.fault(shape, node.line, format!("{name} must be {wanted}, not {}", node.shape()));
    }

    fn fault(&mut self, shape: &Shape, line: u32, message: String) {
        self.problems.errors.extend(self.file.map(|file| Problem::at(file, line, &message)));
        self.gap(shape, message.into());
    }
}

/// An interface's device index, after its network card's where that is not the first. EC2 counts from 0 where none
/// is given.
pub fn interface_key(interface: &Node, position: usize) -> Str {
    let holder = interface.get("Attachment").unwrap_or(interface);
    let number = |names: [&str; 3]| names.iter().find_map(|name| holder[name].text()?.parse::<f64>().ok());
    let index = number(["DeviceIndex", "deviceIndex", "device_index"]).unwrap_or(position as f64) as u32;
    match number(["NetworkCardIndex", "networkCardIndex", "network_card_index"]).map(|card| card as u32) {
        None | Some(0) => compact_str::format_compact!("{index}"),
        Some(card) => compact_str::format_compact!("{card}:{index}"),
    }
}
