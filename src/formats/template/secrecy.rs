//! Whether an expression that cannot be evaluated is made from a secret.
//!
//! Evaluation stops at the first part that is unknown, so the rest of the expression is searched here.

use super::{Evaluator, Unknown, call, variables_in};
use crate::document::Node;

pub const DYNAMIC_REFERENCE: &str = "{{resolve:";

impl Evaluator<'_> {
    /// Marks the reason why `expression` is unknown as secret, if any part of the expression is.
    pub(super) fn marked(&self, mut unknown: Unknown, expression: &Node) -> Unknown {
        if !unknown.is_secret {
            unknown.is_secret = self.uses_secret(expression);
        }
        unknown
    }

    fn uses_secret(&self, node: &Node) -> bool {
        // A template that has passed its limits declares nothing.
        if self.budget.spend(1, node.text().map_or(0, str::len)).is_err() {
            return false;
        }
        if let Some(text) = node.text() {
            return text.contains(DYNAMIC_REFERENCE);
        }
        if call(node).is_some_and(|(function, argument)| self.names_secret(function, argument)) {
            return true;
        }
        children(node).any(|child| self.uses_secret(child))
    }

    fn names_secret(&self, function: &str, argument: &Node) -> bool {
        let first = argument.items().first().unwrap_or(argument).text().unwrap_or_default();
        match function {
            "Ref" => self.environment.is_secret(first),
            "GetAtt" => match argument.items() {
                [_, attribute, ..] => attribute.text().is_some_and(is_secret_attribute),
                _ => self.is_secret_variable(first),
            },
            "Sub" => variables_in(first).any(|name| self.is_secret_variable(name)),
            "FindInMap" => *self.mappings_hold_secret.get_or_init(|| has_dynamic_reference(self.mappings)),
            _ => false,
        }
    }

    /// `name` is a parameter's, or `Resource.Attribute`.
    fn is_secret_variable(&self, name: &str) -> bool {
        match name.split_once('.') {
            Some((_, attribute)) => is_secret_attribute(attribute),
            None => self.environment.is_secret(name),
        }
    }
}

/// Such as an access key's `SecretAccessKey`, or a custom resource's `Password`.
fn is_secret_attribute(attribute: &str) -> bool {
    let attribute = attribute.to_lowercase();
    attribute.contains("secret") || attribute.contains("password")
}

fn has_dynamic_reference(node: &Node) -> bool {
    node.text().is_some_and(|text| text.contains(DYNAMIC_REFERENCE)) || children(node).any(has_dynamic_reference)
}

fn children(node: &Node) -> impl Iterator<Item = &Node> {
    node.items().iter().chain(node.entries().iter().map(|(_, value)| value))
}
