//! Resource specifications: a reader for each layout into one [`Spec`], their diff, and the rule for a path. It knows
//! nothing of live state.

pub mod builtin;
mod catalog;
mod diff;
mod impact;
mod log;
mod order;
pub mod read;
mod secrecy;
mod types;
mod usage;
mod validate;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{Str, words};
pub use catalog::{Catalog, TypeDrift, UnknownImpact};
pub use diff::{Diff, DiffError, Mark, PropertyChange, TypeDiff, diff, diff_type};
pub use log::{VersionOrder, find_types, log};
pub use order::{sort_versions, unclear_order, version_key};
pub use types::Type;
use types::{ANYTHING, BLOCK, Shape};

words! {
    /// Specifications of one family are versions of one another.
    Family {
        CloudFormation = "cloudformation",
        Crd = "crd",
        Ros = "ros",
        Terraform = "terraform",
    }
}

words! {
    /// What changing a property takes, mildest first within each family.
    Update {
        NoInterruption = "No interruption",
        Conditional = "Conditional",
        Replacement = "Replacement",
        Allowed = "Allowed",
        NotAllowed = "Not allowed",
    }
}

#[derive(Clone)]
pub struct Spec {
    pub family: Family,
    /// Its own version, or else a name for it.
    pub version: String,
    pub date: Option<String>,
    /// It has every type of its family, so a type that it lacks does not exist.
    pub complete: bool,
    pub types: BTreeMap<Str, ResourceType>,
}

/// Objects can be recursive and shared, so they are kept as a graph and walked by path.
#[derive(Clone, Default)]
pub struct ResourceType {
    pub docs: Option<String>,
    /// The index in `objects` of the one that has the top-level properties.
    pub root: usize,
    pub objects: Arc<Vec<Object>>,
    /// What can be read and not set: through `GetAtt`, in a Kubernetes `status`, or by a Terraform reference.
    pub attributes: BTreeMap<Str, Type>,
    /// Registry schemas give update rules by path, and not with each property.
    pub updates_by_path: Option<BTreeMap<String, Update>>,
    /// Its schema predates the way to say "Conditional", so not saying it is no evidence.
    pub silent_on_conditional: bool,
    /// Its layout can list allowed values.
    pub lists_values: bool,
}

#[derive(Clone, Default)]
pub struct Object {
    /// Sorted by name.
    pub properties: Vec<Property>,
    /// It takes other properties too.
    pub open: bool,
}

#[derive(Clone)]
pub struct Property {
    pub name: Str,
    pub kind: Type,
    pub required: bool,
    pub update: Option<Update>,
    /// The values that it, or each item of its list, can have. Sorted.
    pub allowed: Option<Arc<[Str]>>,
    /// How many times a block can be written.
    pub max_blocks: Option<u32>,
    pub deprecated: bool,
}

impl Property {
    /// An optional property, of which only its type is known.
    fn new(name: Str, kind: Type) -> Self {
        Self { name, kind, required: false, update: None, allowed: None, max_blocks: None, deprecated: false }
    }
}

impl Family {
    /// The family of a type in a stack template.
    fn of_template_type(type_name: &str) -> Self {
        if type_name.starts_with("ALIYUN::") { Self::Ros } else { Self::CloudFormation }
    }

    /// The rule for a property, given its parent's.
    fn effective_update(self, parent: Option<Update>, own: Option<Update>) -> Option<Update> {
        match self {
            // ROS says "not allowed" of every nested property, and means the top-level property's rule.
            Self::Ros => parent.or(own),
            Self::CloudFormation | Self::Crd | Self::Terraform => parent.max(own),
        }
    }

    /// Templates and Terraform convert between text, numbers and booleans. Kubernetes does not.
    fn converts_scalars(self) -> bool {
        match self {
            Self::CloudFormation | Self::Ros | Self::Terraform => true,
            Self::Crd => false,
        }
    }

    /// Whether it describes code that its tool evaluates, and not documents. In code, a block can be written several
    /// times, a property can be read like an attribute, and a property that is set to null must still exist.
    pub fn describes_code(self) -> bool {
        self == Self::Terraform
    }
}

impl Spec {
    /// Whether it says if the type exists. A CRD that no longer serves a version has removed it, and so has a Terraform
    /// provider that lacks one of its types. A specification that lacks the CRD, schema or provider says nothing.
    fn speaks_of(&self, type_name: &str) -> bool {
        if self.complete || self.types.contains_key(type_name) {
            return true;
        }
        match self.family {
            Family::Crd => group_and_kind(type_name)
                .is_some_and(|crd| self.types.keys().any(|name| group_and_kind(name) == Some(crd))),
            Family::Terraform => provider_prefix(type_name).is_some_and(|prefix| self.has_type_starting(prefix)),
            Family::CloudFormation | Family::Ros => false,
        }
    }

    fn has_type_starting(&self, prefix: &str) -> bool {
        self.types.range(Str::from(prefix)..).next().is_some_and(|(name, _)| name.starts_with(prefix))
    }
}

/// `aws_`, of `aws_instance` and of `data.aws_ami`.
fn provider_prefix(type_name: &str) -> Option<&str> {
    let name = type_name.rsplit('.').next()?;
    Some(&name[..=name.find('_')?])
}

/// The parts that name the CRD in a type's name such as `ec2.aws.upbound.io/v1beta1 Instance`.
fn group_and_kind(type_name: &str) -> Option<(&str, &str)> {
    let (group, _) = type_name.split_once('/')?;
    let (_, kind) = type_name.split_once(' ')?;
    Some((group, kind))
}

impl AsRef<Spec> for Spec {
    fn as_ref(&self) -> &Spec {
        self
    }
}

impl ResourceType {
    /// What the specification says of this very property, whatever it says of its parents.
    fn declared_update(&self, property: &Property, path: &str) -> Option<Update> {
        match &self.updates_by_path {
            Some(updates) => Some(updates.get(path).copied().unwrap_or(Update::NoInterruption)),
            None => property.update,
        }
    }

    /// What changing the property at `path` takes, its parents included. `None` if there is no such property.
    pub fn effective_update(&self, family: Family, path: &str) -> Option<Update> {
        let mut object = Some(self.root);
        let mut walked = String::new();
        let mut update = None;
        for step in path.split('.') {
            let name = step.trim_end_matches("[]");
            let property = self.objects[object?].get(name)?;
            walked.push_str(name);
            update = family.effective_update(update, self.declared_update(property, &walked));
            property.kind.push_steps(&mut walked);
            walked.push('.');
            object = property.kind.object();
        }
        update
    }

    /// Whether its rule `own` may differ from another version's only because it cannot say "Conditional".
    fn may_mean(&self, own: Update, other: Update) -> bool {
        self.silent_on_conditional && own == Update::NoInterruption && other == Update::Conditional
    }
}

impl Object {
    pub fn new(mut properties: Vec<Property>, open: bool) -> Self {
        properties.sort_by(|a, b| a.name.cmp(&b.name));
        properties.dedup_by(|a, b| a.name == b.name);
        Self { properties, open }
    }

    pub fn get(&self, name: &str) -> Option<&Property> {
        let index = self.properties.binary_search_by(|property| property.name.as_str().cmp(name)).ok()?;
        Some(&self.properties[index])
    }
}
