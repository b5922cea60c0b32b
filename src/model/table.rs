//! Field tables, and the ids that stand for a table and for one of its rows. Each kind brings its own tables.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Field, Kind, LABELS, spelling};

/// A table's definition.
#[derive(Clone, Copy)]
pub struct Rows {
    /// Stored fields are named by it, so changing it takes a migration.
    name: &'static str,
    fields: &'static [Field],
    /// A function, because a field's id cannot be worked out until every table is known.
    list: Option<fn() -> FieldId>,
}

impl Rows {
    pub const fn new(name: &'static str, fields: &'static [Field]) -> Self {
        assert!(fields.len() <= u8::MAX as usize);
        Self { name, fields, list: None }
    }

    /// These are the fields of each record of a list, and its records differ one by one.
    pub const fn records_of(self, list: fn() -> FieldId) -> Self {
        Self { list: Some(list), ..self }
    }
}

const TABLE_COUNT: usize = {
    let mut count = 0;
    let mut kind = 0;
    while kind < crate::kinds::TABLES.len() {
        count += crate::kinds::TABLES[kind].len();
        kind += 1;
    }
    count
};

/// The tables of all kinds, in one list.
static TABLES: [Rows; TABLE_COUNT] = {
    let mut all = [Rows::new("", &[]); TABLE_COUNT];
    let mut next = 0;
    let mut kind = 0;
    while kind < crate::kinds::TABLES.len() {
        let mut own = 0;
        while own < crate::kinds::TABLES[kind].len() {
            all[next] = crate::kinds::TABLES[kind][own];
            next += 1;
            own += 1;
        }
        kind += 1;
    }
    all
};

/// Stands for a table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Table(u8);

impl Table {
    /// For constants: a name that no kind lists stops the build.
    pub const fn named(name: &str) -> Self {
        let mut index = 0;
        while !TABLES[index].name.eq_ignore_ascii_case(name) {
            index += 1;
        }
        Self(index as u8)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE_COUNT).map(|index| Self(index as u8))
    }

    const fn rows(self) -> &'static Rows {
        &TABLES[self.0 as usize]
    }

    pub fn ids(self) -> impl Iterator<Item = FieldId> {
        (0..self.rows().fields.len()).map(move |row| FieldId { table: self, row: row as u8 })
    }

    /// The list whose records have this table's fields, where they differ one by one.
    pub fn list(self) -> Option<FieldId> {
        self.rows().list.map(|list| list())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.rows().name)
    }
}

/// Stands for a row, and dereferences to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId {
    table: Table,
    row: u8,
}

/// Defines a constant for each row that code refers to.
macro_rules! ids {
    ($table:ident: $($constant:ident = $name:literal,)+) => {
        $(pub const $constant: $crate::model::FieldId = $crate::model::FieldId::named($table, $name);)+
    };
}
pub(crate) use ids;

impl FieldId {
    /// For constants: a name that has no row stops the build.
    pub const fn named(table: Table, name: &str) -> Self {
        let fields = table.rows().fields;
        let mut row = 0;
        while !fields[row].name.eq_ignore_ascii_case(name) {
            row += 1;
        }
        Self { table, row: row as u8 }
    }

    pub fn table(self) -> Table {
        self.table
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Table::all().flat_map(Table::ids)
    }

    /// The fields that hold a resource's own tags, as opposed to those of its volumes or of what it launches.
    pub fn of_own_tags() -> &'static [Self] {
        static FIELDS: LazyLock<Vec<FieldId>> = LazyLock::new(|| {
            let is_in_one_list =
                |field: &FieldId| spelling::steps(field.name).filter(|step| step.bracket.is_some()).count() == 1;
            FieldId::all()
                .filter(|field| field.kind == Kind::Tag && !field.has(LABELS))
                .filter(is_in_one_list)
                .collect()
        });
        &FIELDS
    }

    /// The fields that hold a resource's name.
    pub fn of_names() -> &'static [Self] {
        static FIELDS: LazyLock<Vec<FieldId>> = LazyLock::new(|| {
            let mut fields: Vec<FieldId> = FieldId::all().filter(|field| field.names_resource).collect();
            // A template's own name comes before the name that its data gives to instances.
            fields.reverse();
            fields
        });
        &FIELDS
    }
}

impl std::ops::Deref for FieldId {
    type Target = Field;

    fn deref(&self) -> &Field {
        &self.table.rows().fields[self.row as usize]
    }
}

impl fmt::Debug for FieldId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.table, self.name)
    }
}

/// A field is stored by its table's name and its own, so that rows can move.
static STORED_NAMES: LazyLock<Vec<Vec<String>>> =
    LazyLock::new(|| Table::all().map(|table| table.ids().map(|id| format!("{id:?}")).collect()).collect());

impl Serialize for FieldId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STORED_NAMES[self.table.0 as usize][self.row as usize])
    }
}

impl<'de> Deserialize<'de> for FieldId {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        static BY_STORED_NAME: LazyLock<HashMap<String, FieldId>> =
            LazyLock::new(|| FieldId::all().map(|id| (format!("{id:?}"), id)).collect());
        let text = String::deserialize(deserializer)?;
        let found = BY_STORED_NAME.get(&text).copied();
        found.ok_or_else(|| serde::de::Error::custom(format!("no field is called {text}")))
    }
}
