//! Tags, descriptions and names that Terraform marks as sensitive. Other marked attributes are user data, which is
//! always hidden, or ids and settings, as an image from an SSM parameter is.

use crate::document::{Data, Node, Str, Unknown};
use crate::model::spelling::steps;
use crate::model::{Entry, FREE_TEXT, Value};

pub const MARKED: &str = "Terraform marks it as sensitive";

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    /// A tag's value or a description, which is withheld.
    FreeText,
    Other,
}

pub fn withhold(attributes: &mut Node, marks: &Node) {
    for path in marked_paths(marks) {
        hide(attributes, &path, Holds::Other);
    }
}

/// Withholds each field of free text that was read from a marked attribute, or from a marked block.
pub fn withhold_free_text(entries: &mut [Entry], marks: &Node) {
    let paths = marked_paths(marks);
    for entry in entries.iter_mut().filter(|entry| entry.path.field.has(FREE_TEXT) && entry.value.text().is_some()) {
        let Some(origin) = &entry.origin else { continue };
        if paths.iter().any(|path| leads_to(path, &origin.spelling.path)) {
            entry.value = Value::Unknown(Unknown::secret(MARKED));
        }
    }
}

/// A mark on one item of a list counts for all its items.
fn leads_to(path: &[Str], spelling: &str) -> bool {
    let names = path.iter().filter(|step| step.parse::<usize>().is_err());
    names.zip(steps(spelling)).all(|(name, step)| name == step.name)
}

/// `marks` is a state's list of paths, or the tree of `true`s that `show -json` prints.
pub fn marked_paths(marks: &Node) -> Vec<Vec<Str>> {
    let mut paths = Vec::new();
    for steps in marks.items() {
        let step = |step: &Node| step["value"].text().or(step["value"]["value"].text()).unwrap_or_default().into();
        paths.push(steps.items().iter().map(step).collect());
    }
    if paths.is_empty() {
        collect_marked(marks, &mut Vec::new(), &mut paths);
    }
    paths
}

fn collect_marked(marks: &Node, above: &mut Vec<Str>, paths: &mut Vec<Vec<Str>>) {
    if marks.flag() == Some(true) {
        paths.push(above.clone());
    }
    let entries = marks.entries().iter().map(|(key, value)| (key.clone(), value));
    let items = marks.items().iter().enumerate().map(|(index, item)| (Str::from(index.to_string()), item));
    for (step, inner) in entries.chain(items) {
        above.push(step);
        collect_marked(inner, above, paths);
        above.pop();
    }
}

/// Where the path ends, all that lies below is marked.
fn hide(node: &mut Node, path: &[Str], holds: Holds) {
    let step = path.first().map(Str::as_str);
    let rest = path.get(1..).unwrap_or_default();
    match &mut node.data {
        Data::Map(entries) => {
            for (key, value) in entries {
                // `tags_all` repeats `tags`, without their marks.
                let name = if key == "tags_all" { "tags" } else { key.as_str() };
                if step.is_none_or(|step| step == name || step == key.as_str()) {
                    let inner = if is_free_text(name, value) { Holds::FreeText } else { holds };
                    hide(value, rest, inner);
                }
            }
        }
        Data::List(items) => {
            let marked_index = step.and_then(|step| step.parse::<usize>().ok());
            for (index, item) in items.iter_mut().enumerate() {
                if marked_index.is_none_or(|marked| marked == index) {
                    hide(item, rest, holds);
                }
            }
        }
        Data::Scalar { .. } if holds == Holds::FreeText => {
            *node = Node::unknown(0, Unknown::secret(MARKED));
        }
        // A plan does not know its next value, but the resource still has its last one.
        Data::Unknown(unknown) => unknown.is_secret = true,
        Data::Scalar { .. } | Data::Null => {}
    }
}

/// A map of tags, the `value` of a `tag` block, or a description.
fn is_free_text(name: &str, value: &Node) -> bool {
    (name.ends_with("tags") && !value.entries().is_empty()) || ["value", "description"].contains(&name)
}
