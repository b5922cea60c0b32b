//! The parameters that a deployment would give other values than the stack has. The rest keep theirs.

use std::collections::{BTreeSet, HashMap};

use crate::document::{Data, Node, Str, by_key};
use crate::formats::edits::is_same;
use crate::formats::stacks::Live;
use crate::formats::template::{Evaluated, text};
use crate::model::{Need, Parameter};

const FROM_SSM: &str = "AWS::SSM::Parameter::Value";

pub fn upcoming(deployed: &Node, proposed: &Node, live: Live, needs: &mut BTreeSet<Need>) -> HashMap<Str, Evaluated> {
    let is_edited = !is_same(deployed, proposed);
    let former = by_key(&deployed["Parameters"]);
    let mut all = HashMap::new();
    for (name, definition) in proposed["Parameters"].entries() {
        if definition["NoEcho"].flag() == Some(true) {
            continue;
        }
        let type_name = definition["Type"].text().unwrap_or_default();
        let default = &definition["Default"];
        let in_stack = live.stack.parameters.get(name);
        let old_default = former.get(name.as_str()).and_then(|former| former["Default"].text());
        let had_its_default = in_stack.is_some_and(|parameter| old_default == Some(&parameter.value));

        let value = if had_its_default && default.text().is_some() && default.text() != old_default {
            Some(Err(format!("the default of {name} changes, and a deployment may or may not take it").into()))
        } else if type_name.starts_with(FROM_SSM) {
            image_from_ssm(type_name, in_stack, default, is_edited, live, needs)
        } else if !former.contains_key(name.as_str()) && in_stack.is_none() {
            of_default(type_name, default).map(Ok)
        } else {
            None
        };
        all.extend(value.map(|value| (name.clone(), value)));
    }
    all
}

fn of_default(type_name: &str, default: &Node) -> Option<Data> {
    match default.text() {
        _ if default.is_null() || type_name.starts_with("ALIYUN::") => None,
        Some(items) if type_name.contains("List") => {
            Some(Data::List(items.split(',').map(|item| Node::string(0, item.trim())).collect()))
        }
        _ => Some(default.data.clone()),
    }
}

/// Each deployment looks it up again, so any edit to the template can bring a newer image with it.
fn image_from_ssm(
    type_name: &str,
    in_stack: Option<&Parameter>,
    default: &Node,
    is_edited: bool,
    live: Live,
    needs: &mut BTreeSet<Need>,
) -> Option<Evaluated> {
    let resolved = in_stack.and_then(|parameter| parameter.resolved.as_deref());
    if !type_name.contains("Image::Id") && in_stack.and_then(Parameter::image).is_none() {
        return None;
    }
    let path = in_stack.map(|parameter| parameter.value.as_str()).or(default.text())?;
    needs.insert(Need::Parameter(path.into()));
    match live.estate.resolved.get(path).and_then(|value| value.text()) {
        Some(image) if Some(image) != resolved => Some(Ok(text(image))),
        None if is_edited => Some(Err(format!("each deployment looks up {path} again, and it was not read").into())),
        _ => None,
    }
}
