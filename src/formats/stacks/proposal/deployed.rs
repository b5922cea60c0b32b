//! What a stack has today: its template, and declarations for its resources.

use std::collections::HashMap;
use std::sync::Arc;

use super::StackChanges;
use crate::document::{Data, Node, Str};
use crate::formats::stacks::pairs::Pair;
use crate::formats::stacks::{Live, Template};
use crate::model::{Declaration, Need, Stack, StackResource};

/// The body of the stack's own template, or else of the one among `former` that is paired with it.
pub fn template<'a>(
    proposed: &Template,
    stack: &Stack,
    mut former: impl Iterator<Item = &'a Pair<'a>>,
    all: &mut StackChanges,
) -> Option<Arc<Node>> {
    let why = match &stack.template {
        Some(Ok(body)) => return Some(Arc::new(with_lost_characters(body, &proposed.body))),
        Some(Err(why)) => format!("cannot be parsed ({why})"),
        None => {
            all.needs.insert(Need::StackTemplate(stack.name.clone()));
            "was not read".to_owned()
        }
    };
    if let Some(pair) = former.find(|pair| pair.stack.as_ref().is_ok_and(|other| other.name == stack.name)) {
        return Some(pair.template.body.clone());
    }
    let message =
        format!("cannot be previewed: the deployed template of stack {} {why}; give it with --base PATH", stack.name);
    all.problems.errors.push(proposed.context.problem(0, message));
    None
}

/// The API returns `?` for each character beyond ASCII. Text that differs from the proposed only in that is restored.
fn with_lost_characters(deployed: &Node, proposed: &Node) -> Node {
    let mut originals = HashMap::new();
    let mut proposed = proposed.clone();
    each_text(&mut proposed, &mut |text| {
        if !text.is_ascii() {
            originals.insert(garbled(text), text.clone());
        }
    });
    let mut restored = deployed.clone();
    each_text(&mut restored, &mut |text| {
        if text.contains('?')
            && text.is_ascii()
            && let Some(original) = originals.get(&garbled(text))
        {
            text.clone_from(original);
        }
    });
    restored
}

/// With one `?` for each run of them, or of characters beyond ASCII.
fn garbled(text: &str) -> String {
    let mut garbled = String::new();
    for character in text.chars().map(|character| if character.is_ascii() { character } else { '?' }) {
        if character != '?' || !garbled.ends_with('?') {
            garbled.push(character);
        }
    }
    garbled
}

fn each_text(node: &mut Node, visit: &mut impl FnMut(&mut Str)) {
    match &mut node.data {
        Data::Scalar { text, .. } => visit(text),
        Data::List(items) => items.iter_mut().for_each(|item| each_text(item, visit)),
        Data::Map(entries) => {
            for (key, value) in entries {
                visit(key);
                each_text(value, visit);
            }
        }
        Data::Null | Data::Unknown(_) => {}
    }
}

/// Declarations that say only which resources these are, for those that no template at hand has.
pub fn bare_declarations<'a>(
    like: &Template,
    live: Live,
    resources: impl Iterator<Item = (&'a Str, &'a StackResource)>,
) -> Vec<Declaration> {
    let bare =
        |resource: &StackResource| Node::map(0, vec![("Type".into(), Node::string(0, resource.type_name.clone()))]);
    let ours = resources.filter(|(_, resource)| like.format.compares(&resource.type_name));
    let entries: Vec<(Str, Node)> = ours.map(|(name, resource)| (name.clone(), bare(resource))).collect();
    if entries.is_empty() {
        return Vec::new();
    }
    let body = Arc::new(Node::map(0, vec![("Resources".into(), Node::map(0, entries))]));
    like.format.declare(&Template { body, ..like.clone() }, Some(live)).declarations
}
