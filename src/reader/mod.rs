//! Reads a tree into fields, guided by the field tables. Declared files and API answers both come through here, so
//! each value is normalised in one place.

mod key_tree;
mod part;
mod values;
mod walk;

use std::sync::Arc;

use crate::document::{Data, Node};
use crate::model::{Action, Call, Digester, Entry, Format, Gap, Origin, Path, Spelling, Value};
pub use part::{List, Part, Section, SpeltField};
pub use values::is_blank;
use walk::Walk;

/// Whose spelling a tree is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Declared(Format),
    Answer(Call),
}

/// Gathers the fields of one resource, from one tree or several.
pub struct Reader<'a> {
    dialect: Dialect,
    pub digester: &'a Digester,
    /// The dotted paths of keys that are no fields of the resource, such as outputs and a tool's own settings.
    passed_over: &'a [&'a str],
    pub entries: Vec<Entry>,
    pub gaps: Vec<Gap>,
    /// Only a declaration has these.
    pub invalid_values: Vec<InvalidValue>,
    /// Only a declaration has these.
    pub unknown_keys: Vec<UnknownKey>,
}

pub struct InvalidValue {
    pub line: u32,
    pub message: String,
}

/// A key that no row spells.
pub struct UnknownKey {
    pub name: String,
    pub line: u32,
    pub message: String,
}

impl<'a> Reader<'a> {
    /// Reads an API's answer, in which whatever has no row is passed over.
    pub fn answer(call: Call, digester: &'a Digester) -> Self {
        Self::new(Dialect::Answer(call), &[], digester)
    }

    /// Reads a declaration, in which whatever has no row is a gap and an unknown key.
    pub fn declared(format: Format, passed_over: &'a [&'a str], digester: &'a Digester) -> Self {
        Self::new(Dialect::Declared(format), passed_over, digester)
    }

    fn new(dialect: Dialect, passed_over: &'a [&'a str], digester: &'a Digester) -> Self {
        Self {
            dialect,
            digester,
            passed_over,
            entries: Vec::new(),
            gaps: Vec::new(),
            invalid_values: Vec::new(),
            unknown_keys: Vec::new(),
        }
    }

    pub fn read(&mut self, part: &'static Part, node: &Node) -> &mut Self {
        Walk::new(self, part).run(node);
        self
    }

    /// Reads what `node` has under `key`.
    pub fn read_under(&mut self, key: &'static str, part: &'static Part, node: &Node) -> &mut Self {
        Walk::new(self, part).under(key).run(&node[key]);
        self
    }

    /// Reads fields that all lie under a list key that is not known yet, as a volume's lie under its device.
    pub fn read_unattached(&mut self, part: &'static Part, node: &Node) -> &mut Self {
        Walk::new(self, part).in_unknown_item().run(node);
        self
    }

    /// Adds a declared value that a kind has read for itself. `spelling` is the key that the declaration has it under.
    pub fn add(&mut self, path: Path, value: Value, line: u32, spelling: &str, on_apply: Action) {
        let spelling = Arc::new(Spelling { path: spelling.into(), on_apply: Some(on_apply) });
        self.entries.push(Entry { path, value, origin: Some(Origin::new(line, spelling)) });
    }

    /// The id that a declaration must have under `key`. Without it, there is a gap in `field`.
    pub fn required_id<'n>(&mut self, body: &'n Node, key: &str, field: &str) -> Option<&'n str> {
        let id = body[key].word().map(str::trim);
        if id.is_none() && !body.is_null() {
            let reason = match &body[key].data {
                Data::Unknown(why) => why.clone(),
                _ => format!("it has no {key}").into(),
            };
            self.gaps.push(Gap { field: field.into(), reason, meant: None });
        }
        id
    }

    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }
}
