//! CloudFormation and ROS templates. They become declarations only once a stack gives their parameters and ids.

mod cdk;
mod cloudformation;
mod cloudformation_names;
mod pairing;
mod ros;
mod ros_names;

use std::sync::Arc;

use super::Context;
use super::template::{Branch, Evaluator, call};
use crate::document::Node;
use crate::model::{Body, Declaration, Place, Problem, Problems, Provider, Str};
pub(super) use cdk::{Assembly, assemblies, bind_assemblies};
pub use pairing::{Deployed, deployed};

/// A template from a file.
#[derive(Clone)]
pub struct Template {
    context: Context,
    body: Arc<Node>,
    /// The stack that it is known to be for. Without one, it binds to the stack that its logical ids fit.
    stack: Option<Str>,
    place: Place,
}

impl Template {
    /// `None` if the document is something else.
    pub(super) fn recognise(body: &mut Node, context: &Context) -> Option<Self> {
        let has = |prefix| {
            body["Resources"]
                .entries()
                .iter()
                .any(|(_, resource)| resource["Type"].text().is_some_and(|name| name.starts_with(prefix)))
        };
        let provider = match body.get("ROSTemplateFormatVersion").is_some() || has("ALIYUN::") {
            true => Provider::Alibaba,
            false
                if body.get("AWSTemplateFormatVersion").is_some()
                    || has("AWS::")
                    || body["Resources"].entries().iter().any(|(key, _)| key.starts_with("Fn::")) =>
            {
                Provider::Aws
            }
            false => return None,
        };
        Some(Self {
            body: Arc::new(std::mem::take(body)),
            stack: context.source.stack.clone(),
            place: Place { provider, ..context.source.place.clone() },
            context: context.clone(),
        })
    }

    /// It is named for a stack, or has a resource of ours under some condition.
    pub(super) fn may_own(&self) -> bool {
        let mut resources = self.body["Resources"].entries().iter();
        self.stack.is_some() || resources.any(|(_, resource)| resource["Type"].text().is_some_and(is_compared))
    }

    pub fn place(&self) -> &Place {
        &self.place
    }
}

/// The declarations of a template that has no stack. One under a condition that cannot be decided is among them.
pub(super) fn offline(template: &Template, problems: &mut Problems) -> Vec<Declaration> {
    match template.place.provider {
        Provider::Aws => cloudformation::instantiate(
            template,
            &cloudformation_names::Deployment::new(&template.body, None, false),
            problems,
        ),
        Provider::Alibaba => ros::instantiate(template, None, problems),
    }
}

fn is_compared(type_name: &str) -> bool {
    cloudformation::TYPES.iter().any(|(name, ..)| *name == type_name)
        || ros::TYPES.iter().any(|(name, _)| *name == type_name)
}

/// A type that is nearly one of ours is more likely a typo than another type.
fn type_slip(context: &Context, name: &str, resource: &Node, ours: [&str; 4]) -> Option<Problem> {
    let written = resource["Type"].text().filter(|written| written.len() < 50)?.to_lowercase();
    let meant = ours.into_iter().find(|known| strsim::osa_distance(&known.to_lowercase(), &written) <= 2)?;
    Some(context.problem(resource.line, format!("{name}: passed over: did you mean the type {meant}?")))
}

/// All that a resource may use, if that is wanted.
fn body_of(template: &Template, evaluator: &Evaluator, name: &str, resource: &Node) -> Option<Arc<Body>> {
    template.context.options.keep_bodies.then(|| {
        evaluator.both_branches.set(Some(Branch::Second));
        let otherwise = Some(evaluator.evaluate(&resource["Properties"]));
        evaluator.both_branches.set(Some(Branch::First));
        let properties = Some(evaluator.evaluate(&resource["Properties"])).filter(|properties| !properties.is_null());
        evaluator.both_branches.set(None);
        let mut attributes = Vec::new();
        attributes_read(&template.body, name, &mut attributes);
        Arc::new(Body { properties: properties.unwrap_or(Node::map(resource.line, Vec::new())), otherwise, attributes })
    })
}

/// The attributes of `resource` that `Fn::GetAtt` or `Fn::Sub` read anywhere under `node`.
fn attributes_read(node: &Node, resource: &str, found: &mut Vec<(Str, u32)>) {
    let dotted = |name: &str| {
        name.trim().strip_prefix(resource)?.strip_prefix('.').map(|attribute| (Str::from(attribute), node.line))
    };
    match call(node).map(|(name, argument)| {
        (name, argument.text().or(argument.items().first().and_then(Node::text)), argument.items())
    }) {
        Some(("GetAtt", Some(first), [_, attribute])) if first == resource => {
            found.extend(attribute.text().map(|name| (name.into(), node.line)))
        }
        Some(("GetAtt", Some(whole), _)) => found.extend(dotted(whole)),
        Some(("Sub", Some(pattern), _)) => {
            found.extend(pattern.split("${").skip(1).filter_map(|rest| dotted(rest.split_once('}')?.0)))
        }
        _ => {}
    }
    node.items()
        .iter()
        .chain(node.entries().iter().map(|(_, value)| value))
        .for_each(|child| attributes_read(child, resource, found));
}
