//! CloudFormation and ROS templates. They become declarations only once a stack gives their parameters and ids.

mod cdk;
mod cloudformation;
mod cloudformation_names;
mod outline;
mod pairing;
mod pairs;
mod ros;
mod ros_names;

use std::sync::Arc;

use super::Context;
use super::template::{Branch, Evaluator, RECORD};
use crate::document::Node;
use crate::model::{Body, Declaration, Identity, Place, Problem, Problems, Provider, Stack, Str};
use crate::shape::Reader;
pub(super) use cdk::{Assembly, assemblies, bind_assemblies};
use outline::Outline;
pub use pairing::pair;
pub use pairs::Deployed;

/// CloudFormation takes 255 bytes. Every message about a resource repeats its name.
const LONGEST_NAME: usize = 1024;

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
fn body_of(
    template: &Template,
    outline: &Outline,
    evaluator: &Evaluator,
    name: &str,
    resource: &Node,
) -> Option<Arc<Body>> {
    template.context.options.keep_bodies.then(|| {
        evaluator.both_branches.set(Some(Branch::Second));
        let otherwise = Some(evaluator.evaluate(&resource["Properties"]));
        evaluator.both_branches.set(Some(Branch::First));
        let properties = Some(evaluator.evaluate(&resource["Properties"])).filter(|properties| !properties.is_null());
        evaluator.both_branches.set(None);
        let attributes = outline.attributes_read(name).to_vec();
        evaluator.budget.spend(attributes.len(), attributes.iter().map(|(name, _)| name.len()).sum()).ok();
        Arc::new(Body { properties: properties.unwrap_or(Node::map(resource.line, Vec::new())), otherwise, attributes })
    })
}

/// Whether the template's limits leave room for one more declaration of a resource.
fn has_room(evaluator: &Evaluator, name: &str, resource: &Node) -> bool {
    if name.len() > LONGEST_NAME {
        evaluator.budget.refuse(format!("a logical id is longer than the limit of {LONGEST_NAME} bytes"));
    }
    evaluator.budget.spend(RECORD + resource.entries().len(), name.len()).is_ok()
}

/// Pays for a reader's complaints, and returns whether the template is still within its limits.
fn can_keep(evaluator: &Evaluator, reader: &Reader) -> bool {
    evaluator.budget.spend(RECORD * (reader.problems.errors.len() + reader.problems.warnings.len()), 0).is_ok()
}

/// A template that passed a limit declares nothing, and only that is said of it.
fn within_limits(
    context: &Context,
    evaluator: &Evaluator,
    (declarations, found): (Vec<Declaration>, Problems),
    problems: &mut Problems,
) -> Vec<Declaration> {
    if let Some(why) = evaluator.budget.exhausted() {
        problems.errors.push(context.problem(0, &**why));
        return Vec::new();
    }
    problems.append(found);
    declarations
}

/// For a resource that its stack does not have. Where its condition cannot be decided, that shows how it came out.
fn is_left_out<E>(condition: Option<&Result<bool, E>>, stack: Option<&Stack>) -> bool {
    condition.is_some_and(|holds| holds.as_ref().map_or(stack.is_some(), |holds| !holds))
}

fn not_deployed(stack: &Stack) -> Identity {
    Identity::None(format!("stack {} does not have it; it is not deployed yet", stack.name))
}
