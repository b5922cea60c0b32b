//! The keys that a dialect uses for a part's fields, nested as its documents nest them.

use std::sync::Arc;

use super::part::{ItemKey, Part, SpeltField};
use crate::model::spelling::{Step, steps};
use crate::model::{FieldId, Kind, Position, Spelling, Str};

/// One key, and the keys under it.
#[derive(Default)]
pub struct KeyTree {
    pub name: String,
    /// Set for a block that stands for one item of a list, as `root_block_device` does: that item's key.
    pub fixed_key: Option<Str>,
    /// Set for a list: the property that tells its items apart, or empty where their values are gathered.
    pub list_key: Option<String>,
    /// Works out an item's key, in place of reading `list_key`.
    pub item_key: Option<ItemKey>,
    pub target: Option<Target>,
    pub children: Vec<KeyTree>,
}

/// The field that a key's value is read into.
pub struct Target {
    pub field: FieldId,
    pub position: Position,
    pub spelling: Arc<Spelling>,
}

impl KeyTree {
    pub fn new(part: &Part, fields: Vec<SpeltField>) -> Self {
        let mut root = Self::default();
        for SpeltField { field, position, spelling } in fields {
            let mut tree = &mut root;
            for step in steps(&spelling.path) {
                tree = tree.child_or_new(step);
            }
            tree.target = Some(Target { field, position, spelling: Arc::new(spelling) });
        }
        root.set_item_keys(part);
        root
    }

    fn child_or_new(&mut self, step: Step) -> &mut Self {
        if let Some(index) = self.children.iter().position(|child| child.name == step.name) {
            return &mut self.children[index];
        }
        let mut child = Self { name: step.name.to_owned(), ..Self::default() };
        match step.bracket.and_then(|bracket| bracket.strip_prefix('=')) {
            Some(key) => child.fixed_key = Some(key.into()),
            None => child.list_key = step.bracket.map(str::to_owned),
        }
        let index = self.children.len();
        self.children.push(child);
        &mut self.children[index]
    }

    fn set_item_keys(&mut self, part: &Part) {
        let item_key = self.targets().find_map(|(_, target)| part.item_key_of(target.field));
        self.item_key = item_key;
        for child in &mut self.children {
            child.set_item_keys(part);
        }
    }

    pub fn child(&self, name: &str) -> Option<&KeyTree> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The keys right under this one that hold a field.
    pub fn targets(&self) -> impl Iterator<Item = (&str, &Target)> {
        self.children.iter().filter_map(|child| Some((child.name.as_str(), child.target.as_ref()?)))
    }

    /// For a list of tags: the property that holds a tag's value.
    pub fn tag_value(&self) -> Option<(&str, &Target)> {
        self.targets().find(|(_, target)| target.field.kind == Kind::Tag)
    }

    /// The steps that the names of all fields under this key start with.
    pub fn common_prefix(&self) -> String {
        let own = self.target.iter().map(|target| match target.field.name.rsplit_once('.') {
            // A tag goes by its list and key, without the step to its value.
            Some((list, _)) if target.field.kind == Kind::Tag => list.to_owned(),
            _ => target.field.name.to_owned(),
        });
        own.chain(self.children.iter().map(Self::common_prefix)).reduce(shared_steps).unwrap_or_default()
    }
}

fn shared_steps(first: String, second: String) -> String {
    let pairs = first.split('.').zip(second.split('.'));
    let shared: Vec<&str> = pairs.take_while(|(one, other)| one == other).map(|(step, _)| step).collect();
    shared.join(".")
}
