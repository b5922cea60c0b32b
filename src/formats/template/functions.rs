//! The intrinsic functions.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{Branch, Evaluated, Evaluator, Unknown, as_string, call, text};
use crate::document::{Data, Node, Str, by_key};

pub const MACRO: &str = "a macro writes it at deployment";

impl Evaluator<'_> {
    pub(super) fn function(&self, name: &str, argument: &Node) -> Evaluated {
        if let Some(result) = self.is_ros.then(|| self.ros_function(name, argument)).flatten() {
            return result;
        }
        match (name, argument.items()) {
            ("Ref", _) => self.environment.reference(&self.string(argument)?),
            ("GetAtt", [resource, attribute @ ..]) => {
                let attribute = attribute.iter().map(|part| self.string(part)).collect::<Result<Vec<_>, _>>()?;
                self.environment.attribute(&self.string(resource)?, &attribute.join("."))
            }
            ("GetAtt", []) => self.named(&self.string(argument)?),
            ("ImportValue", _) => self.environment.import(&self.string(argument)?),
            ("If", [condition, yes, no]) => match self.condition(&self.string(condition)?) {
                Ok(holds) => self.data(if holds { yes } else { no }),
                Err(reason) => match self.both_branches.get().ok_or(reason)? {
                    Branch::First => Ok(union(self.evaluate(yes), self.evaluate(no)).data),
                    Branch::Second => Ok(union(self.evaluate(no), self.evaluate(yes)).data),
                },
            },
            ("Sub", []) => self.substitute(&self.pattern(argument)?, &Node::default()),
            ("Sub", [pattern, variables]) => self.substitute(&self.pattern(pattern)?, variables),
            ("Sub", [pattern]) => self.substitute(&self.pattern(pattern)?, &Node::default()),
            ("Join", [separator, parts]) => {
                let (separator, parts) = (self.string(separator)?, self.list(parts)?);
                self.budget.spend(0, separator.len() * parts.len())?;
                Ok(text(
                    parts.into_iter().map(|part| as_string(part.data)).collect::<Result<Vec<_>, _>>()?.join(&separator),
                ))
            }
            ("Split", [separator, whole]) => {
                let (separator, whole) = (self.string(separator)?, self.string(whole)?);
                self.budget.spend(whole.matches(separator.as_str()).count(), 0)?;
                Ok(Data::List(whole.split(separator.as_str()).map(|part| Node::string(argument.line, part)).collect()))
            }
            ("Select", [index, list]) => {
                let (index, list) = (self.string(index)?.trim().parse().ok(), self.list(list)?);
                let item = index
                    .and_then(|index| list.into_iter().nth(index))
                    .ok_or("Fn::Select's index is not in its list")?;
                if let Data::Unknown(reason) = item.data { Err(reason) } else { Ok(item.data) }
            }
            ("FindInMap", [map, top, second, rest @ ..]) => {
                let keys = [self.string(map)?, self.string(top)?, self.string(second)?];
                self.budget.spend(rest.first().map_or(0, |more| more.entries().len()), 0)?;
                match (self.mapped(&keys), rest.first().and_then(|more| more.get("DefaultValue"))) {
                    (Some(found), _) | (None, Some(found)) => self.data(found),
                    // Its keys are not quoted, since they may come from parameters.
                    (None, None) => Err("Fn::FindInMap finds nothing under its keys".into()),
                }
            }
            ("Base64", _) => {
                let plain = self.string(argument)?;
                self.encoded_garbled.set(self.encoded_garbled.get() || self.environment.is_garbled(&plain));
                Ok(text(BASE64_STANDARD.encode(&plain)))
            }
            ("Length", _) => Ok(text(self.list(argument)?.len().to_string())),
            ("Transform", _) => Err(MACRO.into()),
            ("If" | "Join" | "Split" | "Select" | "FindInMap" | "Sub", _) => {
                Err(format!("Fn::{name} has the wrong arguments").into())
            }
            // Its name is not quoted, since this is how YAML reads a password that starts with `!`.
            _ if argument.data == (Data::Scalar { text: Str::default(), quoted: false }) => {
                Err("it is a YAML tag with no value; put text that starts with ! in quotes".into())
            }
            _ => {
                Err(format!("fleetdrift does not evaluate {}{name}", if name.contains("::") { "!" } else { "Fn::" })
                    .into())
            }
        }
    }

    fn mapped(&self, keys: &[Str]) -> Option<&Node> {
        let mut indexes = self.indexes.borrow_mut();
        keys.iter().try_fold(self.mappings, |map, key| {
            indexes.entry(map).or_insert_with(|| by_key(map)).get(key.as_str()).copied()
        })
    }

    /// A dynamic reference in it is judged after the variables are filled in.
    fn pattern(&self, node: &Node) -> Result<Str, Unknown> {
        if call(node).is_some() { self.string(node) } else { as_string(node.data.clone()) }
    }

    /// `Name`, or `Resource.Attribute`.
    fn named(&self, name: &str) -> Evaluated {
        name.split_once('.').map_or_else(
            || self.environment.reference(name),
            |(resource, attribute)| self.environment.attribute(resource, attribute),
        )
    }

    fn substitute(&self, pattern: &str, variables: &Node) -> Evaluated {
        let keys = variables.entries().iter().map(|(key, _)| key.len());
        self.budget.spend(keys.len(), pattern.len() + keys.sum::<usize>())?;
        let (mut filled, mut rest, variables) = (String::new(), pattern, by_key(variables));
        let mut values = HashMap::new();
        while let Some((before, (name, after))) =
            rest.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            let value = match values.entry(name) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(match (name.strip_prefix('!'), variables.get(name.trim())) {
                    (Some(literal), _) => format!("${{{literal}}}").into(),
                    (_, Some(variable)) => self.string(variable)?,
                    _ => {
                        let value = self.named(name.trim())?;
                        self.budget.spend_on(&value).and(as_string(value))?
                    }
                }),
            };
            self.budget.spend(1, value.len())?;
            filled.extend([before, value.as_str()]);
            rest = after;
        }
        Ok(text(filled + rest))
    }
}

/// Each key once, in the order of first mention.
pub(super) fn merged(entries: impl Iterator<Item = (Str, Node)>, both: fn(Node, Node) -> Node) -> Vec<(Str, Node)> {
    let (mut all, mut places) = (Vec::<(Str, Node)>::new(), HashMap::new());
    for (key, value) in entries {
        let at = *places.entry(key.clone()).or_insert(all.len());
        match all.get_mut(at) {
            Some((_, known)) => *known = both(std::mem::take(known), value),
            None => all.push((key, value)),
        }
    }
    all
}

/// All that either branch of an undecided `Fn::If` uses.
fn union(a: Node, b: Node) -> Node {
    let data = match (a.data, b.data) {
        (Data::Null, either) | (either, Data::Null) => either,
        (Data::List(a), Data::List(b)) => Data::List(a.into_iter().chain(b).collect()),
        (Data::Map(a), Data::Map(b)) => Data::Map(merged(a.into_iter().chain(b), union)),
        (Data::Unknown(_), either) | (either, _) => either,
    };
    Node::new(a.line, data)
}
