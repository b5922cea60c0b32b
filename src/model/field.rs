//! One row of a field table, and the id that stands for it.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::table::TABLES;
use super::{Action, Format, Provider, words};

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

words! {
    /// An API call, by its name on AWS, or else on Alibaba Cloud.
    Call {
        Identity = "GetCallerIdentity",
        Role = "AssumeRole",
        Accounts = "ListAccounts",
        Regions = "DescribeRegions",
        Instances = "DescribeInstances",
        Volumes = "DescribeVolumes",
        Attribute = "DescribeInstanceAttribute",
        Credits = "DescribeInstanceCreditSpecifications",
        Templates = "DescribeLaunchTemplates",
        Versions = "DescribeLaunchTemplateVersions",
        Fleets = "DescribeFleets",
        FleetMembers = "DescribeFleetInstances",
        Groups = "DescribeAutoScalingGroups",
        Refreshes = "DescribeInstanceRefreshes",
        Parameters = "GetParameters",
        Aliases = "ListAliases",
        Stacks = "DescribeStacks",
        StackResources = "ListStackResources",
        StackTemplate = "GetTemplate",
        Exports = "ListExports",
        Events = "LookupEvents",
        Interfaces = "DescribeNetworkInterfaces",
        Roles = "DescribeInstanceRamRole",
        StackDetail = "GetStack",
        StackMembers = "GetStackResource",
        ListObjects = "ListObjectsV2",
        GetObject = "GetObject",
    }
}

impl Call {
    pub fn action(self, provider: Provider) -> &'static str {
        match (provider, self) {
            (Provider::Alibaba, Self::Volumes) => "DescribeDisks",
            (Provider::Alibaba, Self::Attribute) => "DescribeUserData",
            (Provider::Alibaba, Self::Stacks) => "ListStacks",
            _ => self.as_str(),
        }
    }

    /// It only resolves a value or explains a finding, so a scan is complete without it.
    pub fn is_optional(self) -> bool {
        matches!(self, Self::Parameters | Self::Aliases | Self::Refreshes | Self::Exports | Self::Events)
    }

    /// The IAM or RAM action that allows it.
    pub fn permission(self, provider: Provider) -> String {
        let service = match self {
            Self::Stacks | Self::StackResources | Self::StackTemplate | Self::StackDetail | Self::StackMembers
                if provider == Provider::Alibaba =>
            {
                "ros"
            }
            _ if provider == Provider::Alibaba && self != Self::Identity => "ecs",
            Self::Identity | Self::Role => "sts",
            Self::Accounts => "organizations",
            Self::Groups | Self::Refreshes => "autoscaling",
            Self::Parameters => "ssm",
            Self::Aliases => "kms",
            Self::Events => "cloudtrail",
            Self::Stacks | Self::StackResources | Self::StackTemplate | Self::Exports => "cloudformation",
            Self::ListObjects => return "s3:ListBucket".to_owned(),
            Self::GetObject => "s3",
            _ => "ec2",
        };
        format!("{service}:{}", self.action(provider))
    }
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
/// No one path holds it: `live` works it out.
pub const DERIVED: &str = "";

/// How one format writes a field, and what its tool does when it changes.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub format: Format,
    /// In launch template data, rather than on the resource itself.
    pub in_data: bool,
    pub path: &'static str,
    /// `None` where a specification or the kind of resource decides.
    pub on_apply: Option<Action>,
}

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

    pub const fn not_in_data(self) -> Self {
        Self { in_data: false, ..self }
    }

    /// provider-aws's spelling on an Instance.
    pub const fn xp(self, path: &'static str, on_apply: Action) -> Self {
        self.with(Format::Crossplane, false, path, Some(on_apply))
    }

    pub const fn cfn(self, path: &'static str) -> Self {
        self.with(Format::CloudFormation, false, path, None)
    }

    /// Terraform's spelling, from which upjet's follows.
    pub const fn tf(self, path: &'static str, on_apply: Action) -> Self {
        self.with(Format::Terraform, false, path, Some(on_apply))
    }

    pub const fn ros(self, path: &'static str, on_apply: Option<Action>) -> Self {
        self.with(Format::Ros, false, path, on_apply)
    }

    /// A spelling in launch template data that is not the format's regular one.
    pub const fn data(self, format: Format, path: &'static str) -> Self {
        self.with(format, true, path, None)
    }

    const fn with(mut self, format: Format, in_data: bool, path: &'static str, on_apply: Option<Action>) -> Self {
        let mut free = 0;
        while self.written[free].is_some() {
            free += 1;
        }
        self.written[free] = Some(Written { format, in_data, path, on_apply });
        self
    }
}

/// Stands for a row, and dereferences to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId {
    table: u8,
    row: u8,
}

impl FieldId {
    /// For constants: a name that has no row stops the build.
    pub const fn named(table: Table, name: &str) -> Self {
        let rows = TABLES[table as usize];
        let mut row = 0;
        while !rows[row].name.eq_ignore_ascii_case(name) {
            row += 1;
        }
        Self { table: table as u8, row: row as u8 }
    }

    pub fn table(self) -> Table {
        Table::ALL[self.table as usize]
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Table::ALL.iter().flat_map(|table| table.ids())
    }
}

impl std::ops::Deref for FieldId {
    type Target = Field;

    fn deref(&self) -> &Field {
        &TABLES[self.table as usize][self.row as usize]
    }
}

impl std::fmt::Debug for FieldId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.table(), self.name)
    }
}

/// Stored by name, so that rows can move.
static STORED_NAMES: LazyLock<Vec<Vec<String>>> =
    LazyLock::new(|| Table::ALL.iter().map(|table| table.ids().map(|id| format!("{id:?}")).collect()).collect());

impl Serialize for FieldId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STORED_NAMES[self.table as usize][self.row as usize])
    }
}

impl<'de> Deserialize<'de> for FieldId {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let found = text
            .split_once('/')
            .and_then(|(table, name)| table.parse::<Table>().ok()?.ids().find(|id| id.name == name));
        found.ok_or_else(|| serde::de::Error::custom(format!("no field is called {text}")))
    }
}

words! {
    /// In the order of [`TABLES`].
    Table {
        Instance = "instance",
        Requirements = "requirements",
        Template = "template",
        Launch = "launch",
        Fleet = "fleet",
        Group = "group",
        Ecs = "ecs",
        EcsDisk = "ecs_disk",
        EcsInterface = "ecs_interface",
    }
}

impl Table {
    /// The list whose records have this table's fields, where they are compared one by one.
    pub fn list(self) -> Option<FieldId> {
        match self {
            Self::EcsDisk => Some(super::table::ecs::DISKS),
            Self::EcsInterface => Some(super::table::ecs::INTERFACES),
            _ => None,
        }
    }

    pub fn ids(self) -> impl Iterator<Item = FieldId> {
        (0..TABLES[self as usize].len()).map(move |row| FieldId { table: self as u8, row: row as u8 })
    }
}
