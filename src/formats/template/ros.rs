//! The functions that only ROS has, or that behave differently there.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::functions::merged;
use super::{Evaluated, Evaluator, Unknown, text};
use crate::document::{Data, Node, Str};

/// Where `list` has the same value, numbers and text alike.
fn position(list: &Node, item: &Node) -> Option<usize> {
    let json = item.to_json();
    list.items()
        .iter()
        .position(|other| item.text().zip(other.text()).map_or_else(|| json == other.to_json(), |(a, b)| a == b))
}

fn known(node: &Node) -> Result<(), Unknown> {
    match &node.data {
        Data::Unknown(reason) => Err(reason.clone()),
        _ => node.items().iter().chain(node.entries().iter().map(|(_, value)| value)).try_for_each(known),
    }
}

impl Evaluator<'_> {
    /// `None` for a function that it shares with CloudFormation, or that we do not know.
    pub(super) fn ros_function(&self, name: &str, argument: &Node) -> Option<Evaluated> {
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
        OWN.contains(&name).then(|| {
            let argument = Node::new(argument.line, self.data(argument)?);
            // Only a selection can step around a value that is not known.
            if name != "Select" {
                known(&argument)?;
            }
            self.apply(name, &argument).unwrap_or_else(|| Err(format!("Fn::{name} has the wrong arguments").into()))
        })
    }

    fn apply(&self, name: &str, argument: &Node) -> Option<Evaluated> {
        let numbers =
            || argument.items().iter().map(|item| item.text()?.parse::<f64>().ok()).collect::<Option<Vec<_>>>();
        let joined = |lists: &[Node]| Data::List(lists.iter().flat_map(Node::items).cloned().collect());
        Some(Ok(match (name, argument.items()) {
            ("Select", [key, from, rest @ ..]) => {
                return Some(known(key).and_then(|()| select(key, &self.parsed(from)?, rest.first())));
            }
            ("Replace", [pairs, whole]) => {
                let mut whole = whole.text()?.to_owned();
                for (old, new) in pairs.entries().iter().filter(|(old, _)| !old.is_empty()) {
                    match self.budget.replace(&whole, old, new.text()?) {
                        Ok(replaced) => whole = replaced,
                        Err(why) => return Some(Err(why)),
                    }
                }
                text(whole)
            }
            ("Str", _) => text(argument.text()?),
            ("Base64Encode", _) => text(BASE64_STANDARD.encode(argument.text()?)),
            ("Base64Decode", _) => text(String::from_utf8(BASE64_STANDARD.decode(argument.text()?.trim()).ok()?).ok()?),
            ("Index", [item, list]) => text(position(list, item).map_or(String::new(), |at| at.to_string())),
            ("Length", items) => text(
                argument.text().map_or(items.len() + argument.entries().len(), |text| text.chars().count()).to_string(),
            ),
            ("Contains", [list, item]) => Node::plain(0, position(list, item).is_some().to_string()).data,
            ("ListMerge", lists) => joined(lists),
            ("Add", all @ [first, ..]) => match first.data {
                Data::List(_) => joined(all),
                Data::Map(_) => Data::Map(merged(all.iter().flat_map(Node::entries).cloned(), |_, later| later)),
                _ => text(numbers()?.into_iter().sum::<f64>().to_string()),
            },
            ("Max", _) => text(numbers()?.into_iter().reduce(f64::max)?.to_string()),
            ("Min", _) => text(numbers()?.into_iter().reduce(f64::min)?.to_string()),
            ("GetJsonValue", [key, json]) => {
                let key = key.text()?;
                return Some(self.parsed(json).map(|mut map| map.take(key).data));
            }
            ("SelectMapList", [key, maps]) => {
                Data::List(maps.items().iter().filter_map(|map| map.get(key.text()?)).cloned().collect())
            }
            ("MergeMapToList", maps) => {
                let lists: Vec<&(Str, Node)> = maps.iter().flat_map(Node::entries).collect();
                let longest = lists.iter().map(|(_, list)| list.items().len()).max()?;
                let row = |at: usize| {
                    self.budget.spend(1 + lists.len(), 0)?;
                    // A short list repeats its last item.
                    let items = lists
                        .iter()
                        .filter_map(|(key, list)| Some((key, list.items().get(at).or(list.items().last())?)));
                    let entry = |(key, item): (&Str, &Node)| {
                        self.budget
                            .spend(0, key.len())
                            .and(self.budget.spend_on(&item.data))
                            .map(|()| (key.clone(), item.clone()))
                    };
                    Ok(Node::map(argument.line, items.map(entry).collect::<Result<_, _>>()?))
                };
                return Some((0..longest).map(row).collect::<Result<_, _>>().map(Data::List));
            }
            _ => return None,
        }))
    }

    /// A list or map can also be given as JSON text.
    fn parsed(&self, node: &Node) -> Result<Node, Unknown> {
        self.budget.spend(node.text().map_or(0, |json| json.matches([',', '[', '{']).count()), 0)?;
        Ok(node.text().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_else(|| node.clone()))
    }
}

/// By key, by an index that may count from the end, or by `start:stop:step`. A miss gives the default, or `""`.
fn select(key: &Node, from: &Node, default: Option<&Node>) -> Evaluated {
    if let Data::Unknown(reason) = &from.data {
        return Err(reason.clone());
    }
    let key = key.text().unwrap_or_default();
    let (items, length) = (from.items(), from.items().len() as i64);
    let index =
        |text: &str| text.trim().parse::<i64>().ok().map(|index| if index < 0 { index + length } else { index });
    let found = match key.splitn(4, ':').collect::<Vec<_>>()[..] {
        _ if items.is_empty() => from.get(key).cloned(),
        [start, stop, ref step @ ..] => {
            let bound = |text, open| index(text).unwrap_or(open).clamp(0, length) as usize;
            let step = step
                .first()
                .filter(|step| !step.is_empty())
                .map_or(Some(1), |step| step.parse().ok().filter(|step| *step > 0));
            let step = step.ok_or("fleetdrift does not evaluate a slice that runs backwards")?;
            Some(Node::list(
                from.line,
                items.iter().take(bound(stop, length)).skip(bound(start, 0)).step_by(step).cloned().collect(),
            ))
        }
        _ => index(key).and_then(|index| items.get(usize::try_from(index).ok()?)).cloned(),
    };
    match found.or(default.cloned()).map_or(text(""), |node| node.data) {
        Data::Unknown(reason) => Err(reason),
        data => Ok(data),
    }
}
