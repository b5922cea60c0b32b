//! Which fields one tree holds. Each kind defines its own parts, as statics in its `parts.rs`.

use std::sync::OnceLock;

use super::Dialect;
use super::key_tree::KeyTree;
use crate::document::{Node, Str};
use crate::model::{Call, DERIVED, FREE_TEXT, FieldId, Format, Kind, Position, SAME, Seen, Spelling, Table};

/// The fields that stand together in one tree, such as an instance's, or those of a launch template's data.
pub struct Part {
    sections: &'static [Section],
    lists: &'static [List],
    /// A format has only those fields whose rows give a spelling for it.
    needs_listed_spellings: bool,
    /// Where a format writes zero values for "unset", its `""` still means "none" here.
    pub(super) keeps_empty_text: bool,
    declared_trees: [OnceLock<KeyTree>; Format::ALL.len()],
    answer_trees: OnceLock<AnswerTrees>,
}

/// One field table of a part, and which of its rows' spellings apply.
#[derive(Clone, Copy)]
pub struct Section {
    table: Table,
    position: Position,
}

impl Section {
    pub const fn own(table: Table) -> Self {
        Self { table, position: Position::Resource }
    }

    pub const fn in_data(table: Table) -> Self {
        Self { table, position: Position::TemplateData }
    }
}

/// The key of a list's item, from the item and its place in the list.
pub type ItemKey = fn(&Node, usize) -> Str;

/// How to read a list, where its rows do not say enough.
#[derive(Clone, Copy)]
pub enum List {
    /// Each record of this field holds the fields of this part. Every row of the kind `Records` needs one.
    Records(FieldId, &'static Part),
    /// The items that hold this field have keys that must be worked out.
    Keyed(FieldId, ItemKey),
}

/// One way to write one field.
pub struct SpeltField {
    pub field: FieldId,
    pub position: Position,
    pub spelling: Spelling,
}

struct AnswerTrees {
    by_call: Vec<(Call, KeyTree)>,
    /// For a call that no row names. Only launch template data can be read from its answer.
    other: KeyTree,
}

impl Part {
    pub const fn new(sections: &'static [Section]) -> Self {
        Self {
            sections,
            lists: &[],
            needs_listed_spellings: false,
            keeps_empty_text: false,
            declared_trees: [const { OnceLock::new() }; Format::ALL.len()],
            answer_trees: OnceLock::new(),
        }
    }

    pub const fn with_lists(mut self, lists: &'static [List]) -> Self {
        self.lists = lists;
        self
    }

    pub const fn needing_listed_spellings(mut self) -> Self {
        self.needs_listed_spellings = true;
        self
    }

    pub const fn keeping_empty_text(mut self) -> Self {
        self.keeps_empty_text = true;
        self
    }

    /// Each way that `dialect` writes each field of this part.
    pub fn spellings(&self, dialect: Dialect) -> Vec<SpeltField> {
        match dialect {
            Dialect::Declared(format) if self.needs_listed_spellings => {
                self.spelt_by(|field, position| field.listed_spellings(format, position))
            }
            Dialect::Declared(format) => self.spelt_by(|field, position| field.spellings(format, position)),
            Dialect::Answer(call) => self.spelt_in_answer(Some(call)),
        }
    }

    /// The part that each record of `field` holds.
    pub fn records_of(&self, field: FieldId) -> Option<&'static Part> {
        self.lists.iter().find_map(|list| match *list {
            List::Records(of, part) if of == field => Some(part),
            _ => None,
        })
    }

    /// The property that tells apart the items of the list at this dotted path, if one does.
    pub fn list_key(&self, format: Format, path: &str) -> Option<&str> {
        self.tree_at(format, path)?.list_key.as_deref().filter(|key| !key.is_empty())
    }

    /// Whether people choose the text at this dotted path, so that it can be a secret.
    pub fn holds_free_text(&self, format: Format, path: &str) -> bool {
        let Some(tree) = self.tree_at(format, path) else { return false };
        let field = tree.target.as_ref().map(|target| target.field);
        tree.tag_value().is_some() || field.is_some_and(|field| field.kind == Kind::Tag || field.has(FREE_TEXT))
    }

    fn tree_at(&self, format: Format, path: &str) -> Option<&KeyTree> {
        path.split('.').try_fold(self.key_tree(Dialect::Declared(format)), KeyTree::child)
    }

    pub(super) fn item_key_of(&self, field: FieldId) -> Option<ItemKey> {
        self.lists.iter().find_map(|list| match *list {
            List::Keyed(of, key) if of == field => Some(key),
            _ => None,
        })
    }

    pub(super) fn key_tree(&self, dialect: Dialect) -> &KeyTree {
        match dialect {
            Dialect::Declared(format) => {
                self.declared_trees[format as usize].get_or_init(|| KeyTree::new(self, self.spellings(dialect)))
            }
            Dialect::Answer(call) => {
                let trees = self.answer_trees.get_or_init(|| self.build_answer_trees());
                trees.by_call.iter().find(|(other, _)| *other == call).map_or(&trees.other, |(_, tree)| tree)
            }
        }
    }

    fn build_answer_trees(&self) -> AnswerTrees {
        let mut by_call: Vec<(Call, KeyTree)> = Vec::new();
        let own_sections = self.sections.iter().filter(|section| section.position == Position::Resource);
        for field in own_sections.flat_map(|section| section.table.ids()) {
            if let Seen::In(call, _) = field.seen
                && by_call.iter().all(|(other, _)| *other != call)
            {
                by_call.push((call, KeyTree::new(self, self.spelt_in_answer(Some(call)))));
            }
        }
        AnswerTrees { by_call, other: KeyTree::new(self, self.spelt_in_answer(None)) }
    }

    fn spelt_in_answer(&self, call: Option<Call>) -> Vec<SpeltField> {
        self.spelt_by(|field, position| match (position, field.seen) {
            (Position::TemplateData, _) => field.spellings_in_returned_data(),
            (Position::Resource, Seen::In(seen_by, path)) if Some(seen_by) == call && path != DERIVED => {
                Spelling::each_of(if path == SAME { field.name } else { path }, None)
            }
            (Position::Resource, _) => Vec::new(),
        })
    }

    fn spelt_by(&self, spellings: impl Fn(FieldId, Position) -> Vec<Spelling>) -> Vec<SpeltField> {
        let mut all = Vec::new();
        for &Section { table, position } in self.sections {
            for field in table.ids().filter(|field| position == Position::Resource || field.in_data) {
                for spelling in spellings(field, position) {
                    all.push(SpeltField { field, position, spelling });
                }
            }
        }
        all
    }
}
