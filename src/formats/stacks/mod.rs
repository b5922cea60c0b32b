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

use super::template::{Branch, Evaluator, RECORD};
use super::{Context, signs};
use crate::document::Node;
use crate::model::{Body, Declaration, Identity, Place, Problems, Provider, Stack, Str};
use crate::reader::Reader;
pub(super) use cdk::{Assembly, bind_assemblies};
use outline::Outline;
pub use pairing::pair;
pub use pairs::{Deployed, Pairs};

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
        let resources = body["Resources"].entries();
        let has_type_of = |vendor: &str| {
            let mut types = resources.iter().filter_map(|(_, resource)| resource["Type"].text()?.split_once(':'));
            types.any(|(first, _)| first.eq_ignore_ascii_case(vendor))
        };
        let provider = if body.get("ROSTemplateFormatVersion").is_some() || has_type_of("ALIYUN") {
            Provider::Alibaba
        } else if body.get("AWSTemplateFormatVersion").is_some()
            || has_type_of("AWS")
            || has_type_of("Custom")
            || resources.iter().any(|(key, resource)| key.starts_with("Fn::") || resource.get("Properties").is_some())
        {
            Provider::Aws
        } else {
            return None;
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

pub(super) fn is_mentioned(text: &str) -> bool {
    ["AWS::", "ALIYUN::", "TemplateFormatVersion", "\"Resources\"", cdk::STACK].iter().any(|sign| text.contains(sign))
}

/// Whether text that may not parse is written as a template, or as the manifest of a `cdk.out` folder.
pub(super) fn is_announced(text: &str) -> bool {
    let has_types = text.contains("AWS::") || text.contains("ALIYUN::");
    signs::has_key(text, "AWSTemplateFormatVersion")
        || signs::has_key(text, "ROSTemplateFormatVersion")
        || (signs::has_key(text, "Resources") && has_types)
        || (signs::has_key(text, "artifacts") && text.contains(cdk::STACK))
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

/// The type of ours that `written` is more likely a typo for than another type.
fn meant_type<'a>(written: &str, ours: &[&'a str]) -> Option<&'a str> {
    // Many of Alibaba's services have an `Instance`, and a name a letter or two from ECS, such as ENS and OTS.
    let service = written.strip_prefix("ALIYUN::").and_then(|rest| rest.split_once("::")).map(|(service, _)| service);
    let is_other_service = service.is_some_and(|service| !["ECS", "ESC", "EC2"].contains(&&*service.to_uppercase()));
    if is_other_service {
        return None;
    }
    ours.iter().copied().find(|known| crate::model::is_typo_of(written, known))
}

/// For a resource whose type is not among `ours`: a typo is an error, and any other type is named as not compared.
fn pass_over(context: &Context, name: &str, resource: &Node, ours: &[&str], problems: &mut Problems) {
    let error = |message: &str| context.problem(resource.line, format!("{name:.255}: {message}"));
    let Some(written) = resource["Type"].word() else {
        if resource["Type"].is_null() && resource.get("Properties").is_some() {
            problems.errors.push(error("it has no `Type`; add it, or check its spelling"));
        }
        return;
    };
    if let Some(meant) = meant_type(written, ours) {
        problems.errors.push(error(&format!("there is no type {written}; did you mean {meant}?")));
    } else if written != cdk::METADATA {
        problems.not_compared.push(context.not_compared(written));
    }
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
    evaluator.budget.spend(RECORD * (reader.invalid_values.len() + reader.unknown_keys.len()), 0).is_ok()
}

/// A template that passed a limit declares nothing, and only that is said of it.
fn within_limits(
    context: &Context,
    evaluator: &Evaluator,
    (declarations, found): (Vec<Declaration>, Problems),
    problems: &mut Problems,
) -> Vec<Declaration> {
    if let Some(why) = evaluator.budget.exhausted() {
        problems.errors.push(context.problem(0, why.to_string()));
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
