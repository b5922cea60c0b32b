//! How a security group is compared, and what is said of a rule that differs.

use super::expected::{Rules, is_to_be_destroyed, peer_name};
use super::rule::{DIRECTIONS, Direction, EVERY_PROTOCOL, INBOUND, Rule};
use super::{NAME, RULE_TABLE, SecurityGroup, advice, exposure};
use crate::compare::declared::as_written;
use crate::compare::{Compared, Comparison, Mismatch, Target, VerdictBuilder};
use crate::kinds::controllers;
use crate::model::{Action, Declaration, Difference, Estate, Fields, Finding, Format, Path, Value};

impl Compared for SecurityGroup {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        let mut expected = as_written(target, declaration, verdict);
        expected.retain(|path, _| path.field.table() != RULE_TABLE);
        for direction in DIRECTIONS {
            Rules::new(target, declaration, direction).expect(&mut expected);
        }
        Comparison::of(target).run(&expected, verdict);
        if !declaration.policy.contributes {
            verdict.checked_for_others();
        }
    }

    fn amend(&self, target: &Target, mismatch: &Mismatch, difference: &mut Difference) {
        let Some(declaration) = target.declaration else { return };
        if mismatch.path.field.table() != RULE_TABLE {
            return;
        }
        let accept = match Direction::of_rule(mismatch.path) {
            Some(direction) if *mismatch.expected == Value::None => {
                amend_undeclared(target, declaration, direction, mismatch.path, difference)
            }
            Some(_) => amend_absent(declaration, mismatch, difference),
            None if *mismatch.live == Value::None => "remove the rule's description".into(),
            None => format!("set the rule's description to {}", mismatch.live.shown()),
        };
        if difference.ignored_because.is_none() {
            difference.accept = Some(accept);
        } else {
            difference.accept = None;
        }
    }

    /// A specification may say that changing rules interrupts traffic. It never replaces the group.
    fn conditional_update(&self, _target: &Target, mismatch: &Mismatch) -> Action {
        mismatch.path.field.remedy
    }

    /// In a default VPC, CloudFormation knows a group by its name.
    fn alias<'f>(&self, live: &'f Fields) -> Option<&'f str> {
        live.text(NAME)
    }

    fn advise(&self, open: &mut [Finding], _ignored: &[Finding], estate: &Estate) {
        exposure::add(open, estate);
        advice::add(open, estate);
    }
}

/// For a live rule that nothing declares. Returns the edit that would accept it.
fn amend_undeclared(
    target: &Target,
    declaration: &Declaration,
    direction: &Direction,
    path: &Path,
    difference: &mut Difference,
) -> String {
    difference.open_to_world = direction == INBOUND && Rule::of_key(&path.key).has_the_world_as_peer();
    if let Some(controller) = controller_of(target, direction, path) {
        difference.ignored_because = Some(format!("{controller} adds such rules").into());
    }

    let policy = &declaration.policy;
    let tool = declaration.at.format.tool();
    if policy.contributes && is_to_be_destroyed(declaration) {
        difference.basis.tool = Some(format!("{tool} revokes it, since the code no longer has it"));
        difference.spelling = None;
        return "put the rule back in the code".into();
    }
    let is_enforced = policy.enforced_lists.iter().any(|list| list == direction.name);
    let is_echoed = policy.echoed_lists.iter().any(|list| list == direction.name);
    if difference.on_apply == Some(Action::InPlace) {
        difference.basis.tool = Some(if is_enforced {
            format!("{tool} revokes it")
        } else if is_echoed {
            format!("{tool} revokes it only if the code has {} blocks", direction.word)
        } else if lacks_a_standalone_rule(target, direction) {
            format!("{tool} takes it away only if it is a standalone rule that has been edited, here or in the code")
        } else {
            difference.on_apply = Some(Action::Ignore);
            format!("{tool} does not see a rule that it did not make, and leaves it")
        });
    }
    if is_enforced || declaration.at.format == Format::CloudFormation {
        return format!("add the rule to {}", difference.spelling.as_deref().unwrap_or(direction.word));
    }
    difference.spelling = None;
    if is_echoed { "declare the rule".into() } else { "declare it as a standalone rule".into() }
}

/// An edited rule shows as one that is gone and one that nothing declares.
fn lacks_a_standalone_rule(target: &Target, direction: &Direction) -> bool {
    let others = target.contributions().filter(|other| other.at.format != Format::CloudFormation);
    let mut rules = others.flat_map(|other| other.fields.entries());
    rules.any(|rule| Direction::of_rule(&rule.path) == Some(direction) && target.live.at(&rule.path).is_none())
}

fn controller_of<'a>(target: &Target<'a>, direction: &Direction, path: &Path) -> Option<&'a str> {
    if let Some(controller) = target.live.keyed_text(direction.added_by, &path.key) {
        return Some(controller);
    }
    if direction == INBOUND && Rule::of_key(&path.key).protocol == EVERY_PROTOCOL {
        return controllers::adder_of_rule_from(peer_name(target, path)?);
    }
    None
}

/// For a declared rule that the group lacks. Returns the edit that would accept that.
fn amend_absent(declaration: &Declaration, mismatch: &Mismatch, difference: &mut Difference) -> String {
    if declaration.at.format == Format::CloudFormation {
        difference.basis.tool = Some("CloudFormation adds it only if it is new to the template".into());
    }
    match &difference.spelling {
        _ if mismatch.asked_by.is_none() => "declare the egress that the group should have".into(),
        Some(list) if !declaration.policy.contributes => format!("remove the rule from {list}"),
        _ => "remove the rule from its declaration".into(),
    }
}
