//! Tags and descriptions that Terraform marks as sensitive. Other marked attributes are user data, which is always
//! hidden, or ids, as an image from an SSM parameter is.

use crate::document::{Data, Node, Str, Unknown};

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    /// A tag's value or a description, which is withheld.
    FreeText,
    Other,
}

/// `marks` is a state's list of paths, or the tree of `true`s that `show -json` prints.
pub fn withhold(attributes: &mut Node, marks: &Node) {
    let mut paths = Vec::new();
    for steps in marks.items() {
        let step = |step: &Node| step["value"].text().or(step["value"]["value"].text()).unwrap_or_default().into();
        paths.push(steps.items().iter().map(step).collect());
    }
    if paths.is_empty() {
        collect_marked(marks, &mut Vec::new(), &mut paths);
    }
    for path in &paths {
        hide(attributes, path, Holds::Other);
    }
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
            *node = Node::unknown(0, Unknown::secret("Terraform marks it as sensitive"));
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
