//! Tags and descriptions that Terraform marks as sensitive. Other marked attributes are ids, as an image from an SSM parameter is, or
//! user data, which is always hidden.

use crate::document::{Data, Node, Str, Unknown};

/// `marks` is a state's list of paths, or the tree of `true`s that `show -json` prints.
pub fn withhold(attributes: &mut Node, marks: &Node) {
    let mut paths = Vec::new();
    for steps in marks.items() {
        let step = |step: &Node| step["value"].text().or(step["value"]["value"].text()).unwrap_or_default().into();
        paths.push(steps.items().iter().map(step).collect());
    }
    if paths.is_empty() {
        marked(marks, &mut Vec::new(), &mut paths);
    }
    paths.iter().for_each(|path| hide(attributes, path, false));
}

fn marked(marks: &Node, above: &mut Vec<Str>, paths: &mut Vec<Vec<Str>>) {
    paths.extend((marks.flag() == Some(true)).then(|| above.clone()));
    let items = marks.items().iter().enumerate().map(|(at, item)| (Str::from(at.to_string()), item));
    for (step, inner) in marks.entries().iter().map(|(key, value)| (key.clone(), value)).chain(items) {
        above.push(step);
        marked(inner, above, paths);
        above.pop();
    }
}

fn hide(node: &mut Node, path: &[Str], is_tag: bool) {
    let (step, rest) = (path.first().map(Str::as_str), path.get(1..).unwrap_or_default());
    match &mut node.data {
        Data::Map(entries) => {
            for (key, value) in entries {
                // `tags_all` repeats `tags`, without their marks. A group's `tag` blocks each have a `value`.
                let name = if key == "tags_all" { "tags" } else { key.as_str() };
                if step.is_none_or(|step| step == name || step == key.as_str()) {
                    let holds_tags = name.ends_with("tags") && !value.entries().is_empty();
                    hide(value, rest, is_tag || holds_tags || ["value", "description"].contains(&name));
                }
            }
        }
        Data::List(items) => {
            let only = step.and_then(|step| step.parse::<usize>().ok());
            let chosen = items.iter_mut().enumerate().filter(|(at, _)| only.is_none_or(|only| only == *at));
            chosen.for_each(|(_, item)| hide(item, rest, is_tag));
        }
        Data::Scalar { .. } if is_tag => *node = Node::unknown(0, Unknown::secret("Terraform marks it as sensitive")),
        // A plan does not know its next value, but the resource still has its last one.
        Data::Unknown(unknown) => unknown.is_secret = true,
        _ => {}
    }
}
