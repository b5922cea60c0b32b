//! CloudFormation templates. They become declarations only once a stack gives their parameters and ids.

mod cdk;
mod environment;
mod resources;
mod stacks;

use std::sync::Arc;

use super::Context;
use crate::document::Node;
use crate::model::{Place, Str};
pub(super) use cdk::{Assembly, assemblies, bind_assemblies};
pub(super) use resources::offline;
pub use stacks::{Deployed, deployed};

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
        let is_resource = |(key, resource): &(Str, Node)| {
            key.starts_with("Fn::") || resource["Type"].text().is_some_and(|name| name.starts_with("AWS::"))
        };
        let is_ours =
            body.get("AWSTemplateFormatVersion").is_some() || body["Resources"].entries().iter().any(is_resource);
        (is_ours && body.get("ROSTemplateFormatVersion").is_none()).then(|| Self {
            body: Arc::new(std::mem::take(body)),
            stack: context.source.stack.clone(),
            place: context.source.place.clone(),
            context: context.clone(),
        })
    }

    pub fn place(&self) -> &Place {
        &self.place
    }
}
