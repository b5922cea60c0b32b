//! One row of a field table.

use super::{Action, Call, Written};

/// How a field's values are read and compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    /// One of a few words, whatever its case or hyphens.
    Word,
    Flag,
    /// A count, size or price.
    Number,
    Time,
    /// A time, to the minute.
    Minute,
    /// An ECS name, which ROS can give as `prefix[begin,bits]suffix`.
    NamePattern,
    /// An ECS image, which ROS can give by a part of its name.
    LooseImage,
    /// An instance profile's name or ARN.
    Profile,
    /// A KMS key's id, ARN or alias.
    Key,
    /// Text in no particular order.
    Set,
    /// Text whose order matters.
    Sequence,
    /// Exact text, which may be empty.
    Tag,
    /// Secret: kept as digests.
    UserData,
    /// Counts by being there, whatever it holds.
    Marker,
    /// A list of blocks, in no particular order.
    Records,
}

/// Where a field of a live resource is seen. Launch template data is always read whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen {
    /// In this call's answer, at this path: [`SAME`] as the field's name, or [`DERIVED`].
    In(Call, &'static str),
    Never(&'static str),
}

/// The field's name, in the format's regular spelling.
pub const SAME: &str = "=";
/// The format has no such field.
pub const ABSENT: &str = "";
/// No one path holds it: the kind works it out from the answer.
pub const DERIVED: &str = "";

/// Something that some rows have in common. The code that asks for it defines it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column(pub &'static str);

/// No message may quote its value. User data is secret by its kind.
pub const SECRET: Column = Column("secret");
/// People choose its text, so it can hold a secret, as a tag can. Other fields hold ids and settings.
pub const FREE_TEXT: Column = Column("free text");
/// It names the instance that its resource is cloned from, whose last snapshot is kept while that is declared.
pub const NAMES_CLONE_SOURCE: Column = Column("names the source of a clone");
/// It is a fact of one member of a group, and its key is the member's id.
pub const OF_MEMBER: Column = Column("of a member");
/// The resource takes the change in place, and then replaces each of its members.
pub const ROLLS_MEMBERS: Column = Column("rolls members");
/// Tags that the API and every format write as a map from key to value.
pub const WRITTEN_AS_MAP: Column = Column("written as a map");
/// They are compared as tags are, but are not the resource's tags.
pub const LABELS: Column = Column("labels");

/// A path is dotted. `List[Key]` is a list matched by each item's `Key`, `List[]` gathers a set from the items, and
/// `block[=k]` stands for the item with the key `k`.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub kind: Kind,
    pub seen: Seen,
    pub remedy: Action,
    /// The call that makes the change, or why none can.
    pub how: &'static str,
    /// An answer that leaves it out means that it is unset, not that it went unreported.
    pub optional: bool,
    /// Controllers add to it, so on an instance more than was declared is no drift.
    pub floor: bool,
    /// Launch template data can hold it.
    pub in_data: bool,
    /// Observed and stored for the verdicts' sake; nothing declares it.
    pub fact: bool,
    /// Terraform's `0` or `false` is a value here, not its way to write "unset".
    pub literal: bool,
    /// Terraform enforces it when it is left out, so its `[]`, `""` or `0` means "none".
    pub enforced: bool,
    /// Resources of their own can add members to it.
    pub attachable: bool,
    /// A CNI assigns and releases its members.
    pub rotates: bool,
    /// Its records keep the order that they are given in.
    pub ordered: bool,
    /// It is the name that people know the resource by.
    pub names_resource: bool,
    /// What else it has in common with other rows.
    columns: [Option<Column>; 4],
    pub written: [Option<Written>; 8],
}

pub const fn field(name: &'static str, kind: Kind, seen: Seen, (remedy, how): (Action, &'static str)) -> Field {
    Field {
        name,
        kind,
        seen,
        remedy,
        how,
        optional: false,
        floor: false,
        in_data: true,
        fact: false,
        literal: false,
        enforced: false,
        attachable: false,
        rotates: false,
        ordered: false,
        names_resource: false,
        columns: [None; 4],
        written: [None; 8],
    }
}

pub const fn fact(name: &'static str, kind: Kind, seen: Seen) -> Field {
    Field { fact: true, in_data: false, ..field(name, kind, seen, (Action::InPlace, "")) }
}

impl Field {
    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub const fn floor(self) -> Self {
        Self { floor: true, optional: true, ..self }
    }

    pub const fn literal(self) -> Self {
        Self { literal: true, ..self }
    }

    pub const fn enforced(self) -> Self {
        Self { enforced: true, optional: true, ..self }
    }

    pub const fn attachable(self) -> Self {
        Self { attachable: true, ..self.enforced() }
    }

    pub const fn rotates(self) -> Self {
        Self { rotates: true, ..self.floor() }
    }

    pub const fn ordered(self) -> Self {
        Self { ordered: true, ..self }
    }

    pub const fn names_resource(self) -> Self {
        Self { names_resource: true, ..self }
    }

    pub const fn is(mut self, column: Column) -> Self {
        let mut free = 0;
        while self.columns[free].is_some() {
            free += 1;
        }
        self.columns[free] = Some(column);
        self
    }

    pub fn has(&self, column: Column) -> bool {
        self.columns.contains(&Some(column))
    }

    pub const fn not_in_data(self) -> Self {
        Self { in_data: false, ..self }
    }
}
