//! What the formats of stack templates share. A template becomes declarations only once a stack gives its parameters
//! and ids.

pub(super) mod expansion;
pub(super) mod index;
mod pairing;
mod pairs;

use std::sync::Arc;

use super::{Context, Format, Found};
use crate::document::Node;
use crate::model::{Declaration, Estate, FieldId, Place, Problems, Provider, ResourceKind, Stack, StackResource, Str};
pub use pairing::pair;
pub use pairs::{Deployed, Pairs};

/// A format whose templates are deployed as stacks.
pub trait StackFormat: Sync {
    fn provider(&self) -> Provider;

    /// The resource types that we compare.
    fn type_names(&self) -> &'static [&'static str];

    /// The type of a resource that is a stack of its own.
    fn nested_stack_type(&self) -> &'static str;

    /// Whether a type stands for nothing in the account, and so is not worth naming as not compared.
    fn is_placeholder_type(&self, _type_name: &str) -> bool {
        false
    }

    /// Whether a type that is close to one of ours may be a typo for it, as opposed to another service's.
    fn may_be_typo(&self, _type_name: &str) -> bool {
        true
    }

    /// The template's resources, as far as they can be listed with no stack.
    fn logical_ids(&self, template: &Template) -> Vec<LogicalId>;

    /// With no stack, a resource under a condition that cannot be decided is among the declarations.
    fn declare(&self, template: &Template, live: Option<Live>) -> Expanded;
}

impl dyn StackFormat {
    fn all() -> impl Iterator<Item = &'static dyn StackFormat> {
        Format::ALL.iter().filter_map(|format| format.definition().stack_format())
    }

    fn compares(&self, type_name: &str) -> bool {
        self.type_names().contains(&type_name)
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

    /// Whether it is named for a stack, or has a resource of ours under any condition.
    fn may_own(&self) -> bool {
        let mut types = self.body["Resources"].entries().iter().filter_map(|(_, resource)| resource["Type"].text());
        self.stack.is_some() || types.any(|type_name| self.format.compares(type_name))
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
