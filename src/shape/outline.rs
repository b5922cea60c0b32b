//! The tree that one dialect's spellings make, built from the field tables on first use.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use super::Dialect;
use crate::kinds::alibaba::instance as ecs;
use crate::model::spelling::steps;
use crate::model::{Action, Call, DERIVED, FieldId, Format, Kind, Provider, SAME, Seen, Spelling, Str, Table};

/// Which fields a tree holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Instance,
    /// Launch template data.
    Data,
    /// A template's own fields, beside its data.
    Template,
    /// Terraform writes a template's own fields and its data side by side.
    TemplateWithData,
    /// A fleet's launch configuration, or an override.
    Launch,
    Fleet,
    Group,
    Ecs,
    /// An ECS launch template's data.
    EcsData,
    /// The same beside the template's own fields, as ROS writes it.
    EcsTemplate,
    EcsDisk,
    EcsInterface,
}

const PARTS: usize = Part::EcsInterface as usize + 1;

#[derive(Default)]
pub struct Shape {
    pub name: String,
    pub fixed_key: Option<Str>,
    /// Set for a list: the property that tells its items apart, or empty where their values are gathered.
    pub list_key: Option<String>,
    pub leaf: Option<Leaf>,
    pub children: Vec<Shape>,
}

pub struct Leaf {
    pub field: FieldId,
    pub spelling: Arc<Spelling>,
}

pub fn of(dialect: Dialect, part: Part) -> &'static Shape {
    type OfParts = [OnceLock<Shape>; PARTS];
    static DECLARED: [OfParts; Format::ALL.len()] = [const { [const { OnceLock::new() }; PARTS] }; Format::ALL.len()];
    static ANSWERED: LazyLock<BTreeMap<Call, OfParts>> = LazyLock::new(|| {
        let calls = Provider::ALL.iter().flat_map(|provider| provider.calls());
        calls.map(|call| (*call, OfParts::default())).collect()
    });
    let shapes = match dialect {
        Dialect::Declared(format) => &DECLARED[format as usize],
        Dialect::Answer(call) => &ANSWERED[&call],
    };
    shapes[part as usize].get_or_init(|| {
        let mut root = Shape::default();
        for (field, path, on_apply) in part.spellings(dialect) {
            root.add(field, path, on_apply);
        }
        root
    })
}

impl Part {
    /// What each record of this field holds.
    pub fn of_records(field: FieldId) -> Self {
        match field {
            ecs::DISKS => Self::EcsDisk,
            ecs::INTERFACES => Self::EcsInterface,
            _ => Self::Launch,
        }
    }

    /// Each way that `dialect` writes each field of this part.
    pub fn spellings(self, dialect: Dialect) -> Vec<(FieldId, String, Option<Action>)> {
        let tables: &[Table] = match self {
            Self::Instance => &[crate::kinds::aws::instance::TABLE],
            Self::Data => &[crate::kinds::aws::instance::TABLE, crate::kinds::aws::instance::REQUIREMENTS],
            Self::Template => &[crate::kinds::template::TABLE],
            Self::TemplateWithData => &[
                crate::kinds::template::TABLE,
                crate::kinds::aws::instance::TABLE,
                crate::kinds::aws::instance::REQUIREMENTS,
            ],
            Self::Launch => &[
                crate::kinds::aws::launcher::TABLE,
                crate::kinds::aws::instance::TABLE,
                crate::kinds::aws::instance::REQUIREMENTS,
            ],
            Self::Fleet => &[crate::kinds::aws::fleet::TABLE],
            Self::Group => &[crate::kinds::aws::auto_scaling_group::TABLE],
            Self::Ecs | Self::EcsData => &[crate::kinds::alibaba::instance::TABLE],
            Self::EcsTemplate => &[crate::kinds::template::TABLE, crate::kinds::alibaba::instance::TABLE],
            Self::EcsDisk => &[crate::kinds::alibaba::instance::DISK_TABLE],
            Self::EcsInterface => &[crate::kinds::alibaba::instance::INTERFACE_TABLE],
        };
        let mut all = Vec::new();
        for field in tables.iter().flat_map(|table| table.ids()) {
            let in_data = match field.table() {
                crate::kinds::aws::instance::TABLE
                | crate::kinds::aws::instance::REQUIREMENTS
                | crate::kinds::aws::launcher::TABLE => self != Self::Instance,
                crate::kinds::alibaba::instance::TABLE => self != Self::Ecs,
                // A template's answer has the blocks of its data under the names that they are declared by.
                crate::kinds::alibaba::instance::DISK_TABLE | crate::kinds::alibaba::instance::INTERFACE_TABLE => {
                    dialect == Dialect::Answer(crate::kinds::alibaba::launch_template_version::DESCRIBE_VERSIONS)
                }
                _ => false,
            };
            let paths = match (dialect, field.seen) {
                _ if in_data && !field.in_data => continue,
                // CloudFormation spells launch template data as the API does.
                (Dialect::Answer(_), _) if in_data => field.spellings(Format::CloudFormation, true, false),
                (Dialect::Answer(call), Seen::In(source, path)) if call == source && path != DERIVED => {
                    vec![(if path == SAME { field.name } else { path }.to_owned(), None)]
                }
                (Dialect::Answer(_), _) => continue,
                (Dialect::Declared(format), _) => field.spellings(format, in_data, self == Self::Instance),
            };
            for (paths, on_apply) in paths {
                all.extend(paths.split('|').map(|path| (field, path.to_owned(), on_apply)));
            }
        }
        all
    }
}

impl Shape {
    fn add(&mut self, field: FieldId, path: String, on_apply: Option<Action>) {
        let mut shape = self;
        for step in steps(&path) {
            let at = shape.children.iter().position(|child| child.name == step.name).unwrap_or_else(|| {
                let fixed_key = step.bracket.and_then(|bracket| bracket.strip_prefix('=')).map(Str::from);
                let list_key = step.bracket.filter(|_| fixed_key.is_none()).map(str::to_owned);
                shape.children.push(Shape { name: step.name.to_owned(), fixed_key, list_key, ..Shape::default() });
                shape.children.len() - 1
            });
            shape = &mut shape.children[at];
        }
        shape.leaf = Some(Leaf { field, spelling: Arc::new(Spelling { path, on_apply }) });
    }

    pub fn child(&self, name: &str) -> Option<&Shape> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn leaves(&self) -> impl Iterator<Item = (&str, &Leaf)> {
        self.children.iter().filter_map(|child| Some((child.name.as_str(), child.leaf.as_ref()?)))
    }

    pub fn holds(&self, field: FieldId) -> bool {
        self.leaves().any(|(_, leaf)| leaf.field == field)
    }

    /// For a list of tags: the property that holds the value.
    pub fn tag(&self) -> Option<(&str, &Leaf)> {
        self.leaves().find(|(_, leaf)| leaf.field.kind == Kind::Tag)
    }

    /// The steps that the names of all fields under here start with.
    pub fn covers(&self) -> String {
        let own = self.leaf.iter().map(|leaf| match leaf.field.kind {
            Kind::Tag => leaf.field.name.trim_end_matches(".Value").to_owned(),
            _ => leaf.field.name.to_owned(),
        });
        let shared = |a: String, b: String| {
            a.split('.')
                .zip(b.split('.'))
                .take_while(|(a, b)| a == b)
                .map(|(step, _)| step)
                .collect::<Vec<_>>()
                .join(".")
        };
        own.chain(self.children.iter().map(Shape::covers)).reduce(shared).unwrap_or_default()
    }
}
