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
        if let Some(result) = self.environment.own_function(self, name, argument) {
            return result;
        }
        match (name, argument.items()) {
            ("Ref", _) => self.reference(&self.string(argument)?),
            ("GetAtt", [resource, steps @ ..]) => {
                let steps = steps.iter().map(|step| self.string(step)).collect::<Result<Vec<_>, _>>()?;
                self.attribute(&self.string(resource)?, &steps.join("."))
            }
            ("GetAtt", []) => self.named(&self.string(argument)?),
            ("ImportValue", _) => self.environment.import(&self.string(argument)?),
            ("If", [condition, yes, no]) => self.branch(condition, yes, no),
            ("Sub", []) => self.substitute(&self.pattern(argument)?, &Node::default()),
            ("Sub", [pattern]) => self.substitute(&self.pattern(pattern)?, &Node::default()),
            ("Sub", [pattern, variables]) => self.substitute(&self.pattern(pattern)?, variables),
            ("Join", [separator, parts]) => self.join(separator, parts),
            ("Split", [separator, whole]) => self.split(separator, whole, argument.line),
            ("Select", [index, list]) => self.select(index, list),
            ("FindInMap", [map, top, second, rest @ ..]) => {
                self.find_in_map(&[self.string(map)?, self.string(top)?, self.string(second)?], rest.first())
            }
            ("Base64", _) => self.base64(argument),
            ("Length", _) => Ok(text(self.list(argument)?.len().to_string())),
            ("Transform", _) => Err(MACRO.into()),
            ("If" | "Join" | "Split" | "Select" | "FindInMap" | "Sub", _) => {
                Err(format!("Fn::{name} has the wrong arguments").into())
            }
            _ => Err(unknown_function(name, argument)),
        }
    }

    fn branch(&self, condition: &Node, yes: &Node, no: &Node) -> Evaluated {
        match (self.condition(&self.string(condition)?), self.both_branches.get()) {
            (Ok(holds), _) => self.data(if holds { yes } else { no }),
            (Err(_), Some(Branch::First)) => Ok(union(self.evaluate(yes), self.evaluate(no)).data),
            (Err(_), Some(Branch::Second)) => Ok(union(self.evaluate(no), self.evaluate(yes)).data),
            (Err(reason), None) => Err(reason),
        }
    }

    fn join(&self, separator: &Node, parts: &Node) -> Evaluated {
        let separator = self.string(separator)?;
        let parts = self.list(parts)?;
        self.budget.spend(0, separator.len() * parts.len())?;
        let parts = parts.into_iter().map(|part| as_string(part.data)).collect::<Result<Vec<_>, _>>()?;
        Ok(text(parts.join(&separator)))
    }

    fn split(&self, separator: &Node, whole: &Node, line: u32) -> Evaluated {
        let separator = self.string(separator)?;
        let whole = self.string(whole)?;
        self.budget.spend(whole.matches(separator.as_str()).count(), 0)?;
        Ok(Data::List(whole.split(separator.as_str()).map(|part| Node::string(line, part)).collect()))
    }

    fn select(&self, index: &Node, list: &Node) -> Evaluated {
        let index = self.string(index)?.trim().parse().ok();
        let list = self.list(list)?;
        let item =
            index.and_then(|index| list.into_iter().nth(index)).ok_or("Fn::Select's index is not in its list")?;
        if let Data::Unknown(reason) = item.data { Err(reason) } else { Ok(item.data) }
    }

    fn find_in_map(&self, keys: &[Str], options: Option<&Node>) -> Evaluated {
        self.budget.spend(options.map_or(0, |options| options.entries().len()), 0)?;
        let found = self.mapped(keys).or_else(|| options?.get("DefaultValue"));
        // The keys are not quoted, since they may come from parameters.
        self.data(found.ok_or("Fn::FindInMap finds nothing under its keys")?)
    }

    fn base64(&self, argument: &Node) -> Evaluated {
        let plain = self.string(argument)?;
        if self.environment.is_garbled(&plain) {
            self.encoded_garbled.set(true);
        }
        Ok(text(BASE64_STANDARD.encode(&plain)))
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
        match name.split_once('.') {
            Some((resource, attribute)) => self.attribute(resource, attribute),
            None => self.reference(name),
        }
    }

    fn substitute(&self, pattern: &str, variables: &Node) -> Evaluated {
        let key_lengths = variables.entries().iter().map(|(key, _)| key.len());
        self.budget.spend(key_lengths.len(), pattern.len() + key_lengths.sum::<usize>())?;
        let variables = by_key(variables);
        let mut values = HashMap::new();
        let mut filled = String::new();
        let mut rest = pattern;
        while let Some((before, opened)) = rest.split_once("${")
            && let Some((name, after)) = opened.split_once('}')
        {
            let value = match values.entry(name) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(vacant) => vacant.insert(self.variable(name, &variables)?),
            };
            self.budget.spend(1, value.len())?;
            filled.extend([before, value.as_str()]);
            rest = after;
        }
        Ok(text(filled + rest))
    }

    /// What `${name}` stands for in `Fn::Sub`.
    fn variable(&self, name: &str, variables: &HashMap<&str, &Node>) -> Result<Str, Unknown> {
        if let Some(literal) = name.strip_prefix('!') {
            return Ok(format!("${{{literal}}}").into());
        }
        if let Some(variable) = variables.get(name.trim()) {
            return self.string(variable);
        }
        let value = self.named(name.trim())?;
        self.budget.spend_on(&value)?;
        as_string(value)
    }
}

fn unknown_function(name: &str, argument: &Node) -> Unknown {
    // The name is not quoted, since this is how YAML reads a password that starts with `!`.
    if argument.data == (Data::Scalar { text: Str::default(), quoted: false }) {
        return "it is a YAML tag with no value; put text that starts with ! in quotes".into();
    }
    let prefix = if name.contains("::") { "!" } else { "Fn::" };
    format!("fleetdrift does not evaluate {prefix}{name}").into()
}

/// Each key once, in the order of first mention. `combine` joins two values of one key.
pub fn merged(entries: impl Iterator<Item = (Str, Node)>, combine: fn(Node, Node) -> Node) -> Vec<(Str, Node)> {
    let mut all: Vec<(Str, Node)> = Vec::new();
    let mut indexes = HashMap::new();
    for (key, value) in entries {
        let index = *indexes.entry(key.clone()).or_insert(all.len());
        match all.get_mut(index) {
            Some((_, known)) => *known = combine(std::mem::take(known), value),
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
