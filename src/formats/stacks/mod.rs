//! What the formats of stack templates share. A template becomes declarations only once a stack gives its parameters
//! and ids.

pub(super) mod expansion;
mod fitting;
pub(super) mod index;
mod likely;
mod pairing;
mod pairs;
pub mod proposal;

use std::sync::Arc;

use super::manager::Manager;
use super::template::Upcoming;
use super::{Context, FileKey, Format, Found};
use crate::document::Node;
use crate::model::{Declaration, Estate, FieldId, Place, Problems, Provider, ResourceKind, Stack, StackResource, Str};
pub use pairing::pair;
pub use pairs::{Deployed, Pairs};

/// A format whose templates are deployed as stacks.
pub trait StackFormat: Sync {
    fn format(&self) -> Format;

    fn provider(&self) -> Provider;

    /// The resource types that we compare.
    fn type_names(&self) -> &'static [&'static str];

    /// The type of a resource that is a stack of its own.
    fn nested_stack_type(&self) -> &'static str;

    /// The tags by which live resources name their stack and their logical id. `None` if there are none, or if the
    /// listing of stacks lacks their parameters: a template's stack is then sought among all.
    fn tags_of_resources(&self) -> Option<StackTags> {
        None
    }

    /// Whether a type stands for nothing in the account, and so is not worth naming as not compared.
    fn is_placeholder_type(&self, _type_name: &str) -> bool {
        false
    }

    /// Whether a type that is close to one of ours may be a typo for it, as opposed to another service's.
    fn may_be_typo(&self, _type_name: &str) -> bool {
        true
    }

    /// Whether an update ever gives a resource a new id.
    fn replaces(&self) -> bool {
        false
    }

    /// For a type that we do not compare: whether a change to this property replaces it, if that is known.
    fn is_replaced_by(&self, _type_name: &str, _property: &str) -> Option<bool> {
        None
    }

    /// The property whose own properties are spelt as if they were the resource's.
    fn nested_property(&self, _type_name: &str) -> Option<&'static str> {
        None
    }

    /// The template's resources, as far as they can be listed with no stack.
    fn logical_ids(&self, template: &Template) -> Vec<LogicalId>;

    /// With no stack, a resource under a condition that cannot be decided is among the declarations.
    fn declare(&self, template: &Template, live: Option<Live>) -> Expanded;
}

pub struct StackTags {
    pub stack: &'static str,
    pub logical_id: &'static str,
}

impl dyn StackFormat {
    fn all() -> impl Iterator<Item = &'static dyn StackFormat> {
        Format::ALL.iter().filter_map(|format| format.definition().stack_format())
    }

    fn compares(&self, type_name: &str) -> bool {
        self.type_names().contains(&type_name)
    }

    /// Whether a preview works from its declarations. A node group is followed through its properties instead.
    fn previews_declared(&self, type_name: &str) -> bool {
        self.compares(type_name) && Manager::named(type_name).is_none()
    }

    /// Whether a preview says what becomes of a resource of this type.
    fn follows(&self, type_name: &str) -> bool {
        self.compares(type_name) || type_name == self.nested_stack_type()
    }
}

/// The resource types that we compare in any format of stacks, in order.
pub fn type_names() -> Vec<&'static str> {
    let mut names: Vec<_> = <dyn StackFormat>::all().flat_map(|format| format.type_names()).copied().collect();
    names.sort_unstable();
    names
}

#[derive(Clone)]
pub struct Template {
    format: &'static dyn StackFormat,
    pub(super) context: Context,
    pub(super) body: Arc<Node>,
    pub(super) origin: TemplateOrigin,
    /// The stack that it is known to be for. Without one, it binds to the stack that its logical ids fit.
    pub(super) stack: Option<Str>,
    pub(super) place: Place,
    /// Set only for a preview.
    pub(super) upcoming: Option<Arc<Upcoming>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TemplateOrigin {
    File,
    /// It is the stack's deployed template, as the API returned it.
    Api,
}

impl Template {
    pub fn place(&self) -> &Place {
        &self.place
    }

    pub fn key(&self) -> FileKey {
        (self.context.source.name.clone(), self.context.file.clone())
    }

    pub fn has_followed_types(&self) -> bool {
        self.format.logical_ids(self).iter().any(|id| self.format.follows(&id.type_name))
    }

    /// Whether to share a resource of this type is a sign that a stack is its own. A proposed template can have
    /// renamed or dropped all those that we compare.
    fn is_known_by(&self, type_name: &str) -> bool {
        self.format.compares(type_name)
            || (self.context.options.previews && !self.format.is_placeholder_type(type_name))
    }

    /// Whether it is named for a stack, or has a resource of ours under any condition.
    fn may_own(&self) -> bool {
        let mut types = self.body["Resources"].entries().iter().filter_map(|(_, resource)| resource["Type"].text());
        // In a preview it may also be the template of a stack from which it takes the last such resource.
        self.stack.is_some() || self.context.options.previews || types.any(|type_name| self.format.compares(type_name))
    }
}

/// A stack, and the scope that it is in.
#[derive(Clone, Copy)]
pub struct Live<'a> {
    pub estate: &'a Estate,
    pub stack: &'a Stack,
}

/// What one template declares.
#[derive(Default)]
pub struct Expanded {
    pub declarations: Vec<Declaration>,
    pub problems: Problems,
    /// It imports a value from another stack.
    pub wants_exports: bool,
    /// It passed one of its limits, and so declares nothing.
    pub has_failed: bool,
    /// A macro may rewrite any of it.
    pub has_macro: bool,
    /// A macro or a loop may add resources.
    pub may_lack_resources: bool,
    /// For a preview: its resources, of every type.
    pub written: Vec<Written>,
}

/// A resource of a template.
pub struct Written {
    pub logical_id: Str,
    /// All of it, as the template has it.
    pub raw: Node,
    /// Evaluated.
    pub properties: Node,
    /// It has a condition that cannot be decided.
    pub is_undecided: bool,
    /// Why it stays when it is dropped from the template.
    pub kept_because: Option<&'static str>,
}

impl Written {
    pub fn type_name(&self) -> &str {
        self.raw["Type"].text().unwrap_or_default()
    }
}

pub struct LogicalId {
    pub name: Str,
    pub type_name: Str,
    pub has_condition: bool,
}

impl LogicalId {
    pub(super) fn of(name: &Str, resource: &Node) -> Option<Self> {
        let type_name = resource["Type"].text()?.into();
        Some(Self { name: name.clone(), type_name, has_condition: !resource["Condition"].is_null() })
    }
}

/// A `Fn::GetAtt` of a deployed resource.
pub struct GetAtt<'a> {
    pub live: Live<'a>,
    pub resource: &'a StackResource,
    pub attribute: &'a str,
}

impl GetAtt<'_> {
    /// The text of a field of the live resource.
    pub fn live_text(&self, kind: ResourceKind, field: FieldId) -> Option<Str> {
        self.live.estate.get(kind, self.resource.physical_id.as_ref()?)?.text(field).map(Str::from)
    }

    pub fn live_number(&self, kind: ResourceKind, field: FieldId) -> Option<u64> {
        self.live.estate.get(kind, self.resource.physical_id.as_ref()?)?.whole_number(field)
    }
}

/// Whether a document has a resource whose type starts with `vendor`, as `AWS::EC2::Instance` does with `AWS`.
pub(super) fn has_type_of(document: &Node, vendor: &str) -> bool {
    let resources = document["Resources"].entries().iter();
    let mut types = resources.filter_map(|(_, resource)| resource["Type"].text()?.split_once(':'));
    types.any(|(first, _)| first.eq_ignore_ascii_case(vendor))
}

/// Adds a template from a file, and what it declares with no stack.
pub(super) fn collect(format: &'static dyn StackFormat, body: Node, context: &Context, found: &mut Found) {
    let template = Template {
        format,
        context: context.clone(),
        body: Arc::new(body),
        origin: TemplateOrigin::File,
        stack: context.source.stack.clone(),
        place: Place { provider: format.provider(), ..context.source.place.clone() },
        upcoming: None,
    };
    let Expanded { declarations, problems, .. } = format.declare(&template, None);
    // One whose resources could not all be listed has a warning, and may still have some of ours.
    if !declarations.is_empty() || !problems.warnings.is_empty() || template.may_own() {
        found.has_ours = true;
        found.templates.push(template);
    }
    found.problems.append(problems);
    found.undeployed.extend(declarations.into_iter().map(Arc::new));
}
