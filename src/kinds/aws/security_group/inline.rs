//! The rules that a group's own declaration has, in each format.

use std::collections::HashSet;

use super::notation::{self, Notation};
use super::rule::{DEFAULT_EGRESS, DIRECTIONS, Direction, INBOUND, OUTBOUND, Rule};
use super::written::{Written, WrittenRule, one_or_several};
use crate::document::{Data, NULL, Node};
use crate::formats::terraform::Attributes;
use crate::kinds::controllers;
use crate::model::{Declaration, Gap, Path, Policy, Str, Unknown, name_in, nearest};
use crate::reader::{Reader, UnknownKey};

/// Where [`merge_terraform`] keeps the state's lists, once the code's have taken their place.
pub const LAST_SEEN: &str = "rules_last_seen";

pub fn read_cloudformation(properties: &Node, reader: &mut Reader) {
    for (direction, key) in [(INBOUND, "SecurityGroupIngress"), (OUTBOUND, "SecurityGroupEgress")] {
        read_by_hand(&notation::CLOUDFORMATION, direction, key, properties, reader);
    }
}

pub fn read_provider_aws(for_provider: &Node, reader: &mut Reader) {
    for direction in DIRECTIONS {
        read_by_hand(&notation::PROVIDER_AWS_INLINE, direction, direction.word, for_provider, reader);
    }
}

/// Reads a list that people write, and so may misspell.
fn read_by_hand(notation: &Notation, direction: &Direction, key: &str, body: &Node, reader: &mut Reader) {
    let (written, unknown) = read_list(notation, key, &body[key], &NULL);
    written.declare(direction, Some(key), reader);
    reader.gaps.extend(unknown.map(|reason| gap(direction, reason)));

    for (name, value) in one_or_several(&body[key]).iter().flat_map(Node::entries) {
        if notation.keys().any(|known| known == name) {
            continue;
        }
        let guess = nearest(name, notation.keys());
        let hint = guess.map_or(String::new(), |guess| format!("; did you mean `{guess}`?"));
        let name = name_in(name).to_string();
        let message = format!("`{name}` is not a field of a rule that fleetdrift knows{hint}");
        reader.gaps.push(gap(direction, message.clone().into()));
        reader.unknown_keys.push(UnknownKey { name, line: value.line, message });
    }
}

/// The rules of a list of blocks, and why it may have others, if it may.
fn read_list<'n>(notation: &Notation, key: &str, list: &'n Node, group_id: &Node) -> (Written<'n>, Option<Unknown>) {
    let mut written = Written::default();
    let mut unknown = None;
    for block in one_or_several(list) {
        match &block.data {
            Data::Null => {}
            Data::Map(_) => written.read(notation, block, group_id),
            Data::Unknown(why) => unknown = Some(why.clone()),
            _ => unknown = Some(written.invalid(block.line, format!("{key} must be a list of maps"))),
        }
    }
    (written, unknown)
}

fn gap(direction: &Direction, reason: Unknown) -> Gap {
    Gap { field: direction.name.into(), reason, meant: None }
}

/// provider-aws revokes every rule that it does not declare, unless it is told to leave a direction alone.
pub fn amend_provider_aws(for_provider: &Node, declaration: &mut Declaration) {
    let Declaration { fields, policy, .. } = declaration;
    for (direction, flag) in [(INBOUND, "ignoreIngress"), (OUTBOUND, "ignoreEgress")] {
        if for_provider[flag].flag() != Some(true) {
            policy.enforced_lists.push(direction.name.into());
            continue;
        }
        policy.seeded.extend(fields.each(direction.rule).iter().map(|rule| rule.path.to_string()));
        fields.retain(|entry| ![direction.rule, direction.description].contains(&entry.path.field));
        if direction == OUTBOUND {
            policy.seeded.extend(DEFAULT_EGRESS.map(|key| Path::new(direction.rule, key).to_string()));
        }
    }
}

/// A refresh copies every live rule into the state, whoever made it. So the code's lists take the place of the state's,
/// also where the code has none.
pub fn merge_terraform(attributes: &mut Attributes) {
    let Some(code) = &attributes.code else { return };
    let mut last_seen = Vec::new();
    for Direction { word, .. } in DIRECTIONS {
        last_seen.push((Str::from(*word), attributes.current.take(word)));
        attributes.current.set(word, code[word].clone());
    }
    attributes.current.set(LAST_SEEN, Node::map(0, last_seen));
}

/// Terraform revokes other rules only in a direction that the code writes.
pub fn set_terraform_policy(attributes: &Attributes, policy: &mut Policy) {
    for Direction { name, word, .. } in DIRECTIONS {
        let is_planned_to_change = !attributes.before.is_null() && !attributes.is_unchanged(word);
        match &attributes.code {
            Some(code) if code[word].is_null() => {}
            Some(_) => policy.enforced_lists.push(Str::from(*name)),
            None if is_planned_to_change => policy.enforced_lists.push(Str::from(*name)),
            None => policy.echoed_lists.push(Str::from(*name)),
        }
    }
}

pub fn read_terraform(attributes: &Node, reader: &mut Reader) {
    let read = |word, list| read_list(&notation::TERRAFORM, word, list, &attributes["id"]);
    let has_code = attributes.get(LAST_SEEN).is_some();
    for direction in DIRECTIONS {
        let (mut written, unknown) = read(direction.word, &attributes[direction.word]);
        if !has_code {
            drop_rules_of_controllers(&mut written);
        } else if unknown.is_some() || written.rules.iter().any(|rule| rule.unknown.is_some()) {
            let (mut last_seen, _) = read(direction.word, &attributes[LAST_SEEN][direction.word]);
            drop_rules_of_controllers(&mut last_seen);
            fill_in_from(last_seen, &mut written, unknown.is_some());
        }
        written.declare(direction, Some(direction.word), reader);
        reader.gaps.extend(unknown.map(|reason| gap(direction, reason)));
    }
}

/// Nobody wants the rules that a controller happened to have at the last refresh.
fn drop_rules_of_controllers(last_seen: &mut Written) {
    last_seen.rules.retain(|rule| rule.description.text().and_then(controllers::adder_of_described_rule).is_none());
}

/// Adds the state's rules that could be what the code leaves unknown. `lacks_whole_rules` lets any rule be that.
fn fill_in_from<'n>(mut last_seen: Written<'n>, code: &mut Written<'n>, lacks_whole_rules: bool) {
    let in_code: HashSet<&Str> = code.rules.iter().map(|rule| &rule.key).collect();
    last_seen.rules.retain(|rule| {
        let fits = Rule::of_key(&rule.key).partly_unknown_keys().iter().any(|key| in_code.contains(key));
        !in_code.contains(&rule.key) && (fits || lacks_whole_rules)
    });
    if !lacks_whole_rules && !code.rules.iter().any(|rule| rule.may_be_several) {
        // Where the others are enough, one that is open to the world is not what the code means.
        let is_open = |rule: &WrittenRule| Rule::of_key(&rule.key).has_the_world_as_peer();
        let unknown_count = code.rules.iter().filter(|rule| rule.unknown.is_some()).count();
        if last_seen.rules.iter().filter(|rule| !is_open(rule)).count() >= unknown_count {
            last_seen.rules.retain(|rule| !is_open(rule));
        }
    }
    code.rules.append(&mut last_seen.rules);
}
