//! The functions that only ROS has, or that behave differently there.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::document::{Data, Node, Str};
use crate::formats::template::{Budget, Evaluated, Evaluator, Unknown, merged, text};

const OWN: [&str; 15] = [
    "Select",
    "Replace",
    "Str",
    "Base64Encode",
    "Base64Decode",
    "Index",
    "Length",
    "ListMerge",
    "Add",
    "GetJsonValue",
    "SelectMapList",
    "MergeMapToList",
    "Max",
    "Min",
    "Contains",
];

/// `None` for a function that ROS shares with CloudFormation, or that we do not know.
pub fn evaluate(evaluator: &Evaluator, name: &str, argument: &Node) -> Option<Evaluated> {
    OWN.contains(&name).then(|| evaluate_own(evaluator, name, argument))
}

fn evaluate_own(evaluator: &Evaluator, name: &str, argument: &Node) -> Evaluated {
    let budget = &evaluator.budget;
    let argument = Node::new(argument.line, evaluator.data(argument)?);
    // Only a selection can step around a value that is not known.
    if name != "Select" {
        require_known(&argument)?;
    }
    let result = match (name, argument.items()) {
        ("Select", [key, from, rest @ ..]) => {
            require_known(key)?;
            Some(select(key, &parsed(from, budget)?, rest.first())?)
        }
        ("Replace", [pairs, whole]) => replace(pairs, whole, budget)?,
        ("GetJsonValue", [key, json]) => match key.text() {
            Some(key) => Some(parsed(json, budget)?.take(key).data),
            None => None,
        },
        ("MergeMapToList", maps) => merge_map_to_list(maps, argument.line, budget)?,
        _ => simple_function(name, &argument),
    };
    result.ok_or_else(|| format!("Fn::{name} has the wrong arguments").into())
}

/// The functions whose results are no larger than their arguments. `None` if the arguments are wrong.
fn simple_function(name: &str, argument: &Node) -> Option<Data> {
    let numbers = || argument.items().iter().map(|item| item.text()?.parse::<f64>().ok()).collect::<Option<Vec<_>>>();
    let joined = |lists: &[Node]| Data::List(lists.iter().flat_map(Node::items).cloned().collect());
    Some(match (name, argument.items()) {
        ("Str", _) => text(argument.text()?),
        ("Base64Encode", _) => text(BASE64_STANDARD.encode(argument.text()?)),
        ("Base64Decode", _) => text(String::from_utf8(BASE64_STANDARD.decode(argument.text()?.trim()).ok()?).ok()?),
        ("Index", [item, list]) => text(position(list, item).map_or(String::new(), |index| index.to_string())),
        ("Length", items) => match argument.text() {
            Some(whole) => text(whole.chars().count().to_string()),
            None => text((items.len() + argument.entries().len()).to_string()),
        },
        ("Contains", [list, item]) => Node::plain(0, position(list, item).is_some().to_string()).data,
        ("ListMerge", lists) => joined(lists),
        ("Add", all @ [first, ..]) => match first.data {
            Data::List(_) => joined(all),
            Data::Map(_) => Data::Map(merged(all.iter().flat_map(Node::entries).cloned(), |_, later| later)),
            _ => text(numbers()?.into_iter().sum::<f64>().to_string()),
        },
        ("Max", _) => text(numbers()?.into_iter().reduce(f64::max)?.to_string()),
        ("Min", _) => text(numbers()?.into_iter().reduce(f64::min)?.to_string()),
        ("SelectMapList", [key, maps]) => {
            Data::List(maps.items().iter().filter_map(|map| map.get(key.text()?)).cloned().collect())
        }
        _ => return None,
    })
}

fn require_known(node: &Node) -> Result<(), Unknown> {
    match &node.data {
        Data::Unknown(reason) => Err(reason.clone()),
        Data::List(items) => items.iter().try_for_each(require_known),
        Data::Map(entries) => entries.iter().try_for_each(|(_, value)| require_known(value)),
        Data::Null | Data::Scalar { .. } => Ok(()),
    }
}

/// Where `list` has the same value, numbers and text alike.
fn position(list: &Node, item: &Node) -> Option<usize> {
    let json = item.to_json();
    list.items().iter().position(|other| match (item.text(), other.text()) {
        (Some(wanted), Some(found)) => wanted == found,
        _ => json == other.to_json(),
    })
}

/// A list or map can also be given as JSON text.
fn parsed(node: &Node, budget: &Budget) -> Result<Node, Unknown> {
    let Some(json) = node.text() else { return Ok(node.clone()) };
    budget.spend(json.matches([',', '[', '{']).count(), 0)?;
    Ok(serde_json::from_str(json).unwrap_or_else(|_| node.clone()))
}

/// `None` if the arguments are wrong.
fn replace(pairs: &Node, whole: &Node, budget: &Budget) -> Result<Option<Data>, Unknown> {
    let Some(mut whole) = whole.text().map(str::to_owned) else { return Ok(None) };
    for (old, new) in pairs.entries().iter().filter(|(old, _)| !old.is_empty()) {
        let Some(new) = new.text() else { return Ok(None) };
        whole = budget.replace(&whole, old, new)?;
    }
    Ok(Some(text(whole)))
}

/// Maps of lists into a list of maps. `None` if the arguments are wrong.
fn merge_map_to_list(maps: &[Node], line: u32, budget: &Budget) -> Result<Option<Data>, Unknown> {
    let columns: Vec<&(Str, Node)> = maps.iter().flat_map(Node::entries).collect();
    let Some(longest) = columns.iter().map(|(_, list)| list.items().len()).max() else { return Ok(None) };
    let mut rows = Vec::new();
    for index in 0..longest {
        budget.spend(1 + columns.len(), 0)?;
        let mut row = Vec::new();
        for (key, list) in &columns {
            // A short list repeats its last item.
            let Some(item) = list.items().get(index).or(list.items().last()) else { continue };
            budget.spend(0, key.len())?;
            budget.spend_on(&item.data)?;
            row.push((key.clone(), item.clone()));
        }
        rows.push(Node::map(line, row));
    }
    Ok(Some(Data::List(rows)))
}

/// By key, by an index that may count from the end, or by `start:stop:step`. A miss gives the default, or `""`.
fn select(key: &Node, from: &Node, default: Option<&Node>) -> Evaluated {
    if let Data::Unknown(reason) = &from.data {
        return Err(reason.clone());
    }
    let key = key.text().unwrap_or_default();
    let items = from.items();
    let found = if items.is_empty() {
        from.get(key).cloned()
    } else if key.contains(':') {
        Some(Node::list(from.line, slice(items, key)?))
    } else {
        index_in(items, key).and_then(|index| items.get(usize::try_from(index).ok()?)).cloned()
    };
    match found.or(default.cloned()).map_or(text(""), |node| node.data) {
        Data::Unknown(reason) => Err(reason),
        data => Ok(data),
    }
}

/// A negative index counts from the end.
fn index_in(items: &[Node], written: &str) -> Option<i64> {
    let index: i64 = written.trim().parse().ok()?;
    Some(if index < 0 { index + items.len() as i64 } else { index })
}

fn slice(items: &[Node], range: &str) -> Result<Vec<Node>, Unknown> {
    let length = items.len() as i64;
    let mut parts = range.split(':');
    let mut bound =
        |open| parts.next().and_then(|part| index_in(items, part)).unwrap_or(open).clamp(0, length) as usize;
    let start = bound(0);
    let stop = bound(length);
    let step = match parts.next() {
        None | Some("") => Some(1),
        Some(step) => step.parse().ok().filter(|step| *step > 0),
    };
    let step = step.ok_or("fleetdrift does not evaluate a slice that runs backwards")?;
    Ok(items.iter().take(stop).skip(start).step_by(step).cloned().collect())
}
