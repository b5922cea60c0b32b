//! A ROS template's resources into declarations.

use std::collections::HashSet;

use compact_str::format_compact;

use super::Type;
use super::names::Names;
use crate::document::{Node, Str, Unknown};
use crate::formats::stacks::expansion::{Expansion, not_deployed};
use crate::formats::stacks::{Expanded, Live, Template};
use crate::formats::template::Evaluator;
use crate::model::{Declaration, Format, Identity, Stack};

/// ROS's own limit is lower.
const MOST_COPIES: usize = 10_000;

pub fn all(template: &Template, live: Option<Live>) -> Expanded {
    let names = Names::new(template, live);
    let evaluator = Evaluator::new(&template.body, &names).with_upcoming(template.upcoming.as_deref());
    let mut expansion = Expansion::new(template, &evaluator, &names.index, live);
    for (name, resource) in template.body["Resources"].entries() {
        if add(&mut expansion, &names, name, resource).is_err() {
            break;
        }
    }
    drop_repeated_owners(&mut expansion.declarations);
    expansion.finish()
}

fn add(expansion: &mut Expansion, names: &Names, name: &Str, resource: &Node) -> Result<(), Unknown> {
    let Some((kind, of_type)) = resource["Type"].text().and_then(Type::named) else {
        expansion.pass_over(name, resource);
        return Ok(());
    };
    for index in copies(expansion, name, &resource["Count"]) {
        expansion.make_room(name, resource)?;
        let logical_id = index.map_or_else(|| name.clone(), |index| copy_id(name, index));
        if expansion.is_left_out(&logical_id, resource) {
            continue;
        }
        names.count_index.set(index);
        let mut declaration = expansion.begin(Format::Ros, kind, logical_id, resource);
        declaration.body = expansion.body(name, resource)?;

        let mut properties = expansion.evaluator.evaluate(&resource["Properties"]);
        (of_type.prepare)(&mut properties, &mut declaration.policy);
        let reader = of_type.schema.read(Format::Ros, &properties, &expansion.template.context.options.digester);
        expansion.fill(&mut declaration, reader)?;
        expansion.check_keys(resource, &mut declaration);

        if let Some(live) = expansion.live {
            declaration.identity = identity(live.stack, &declaration.at.address);
            expansion.declarations.extend((of_type.expand_in_stack)(&mut declaration, live));
        }
        expansion.declarations.push(declaration);
    }
    Ok(())
}

/// `Count` makes `A[0]`, `A[1]` and so on of `A`.
pub fn copy_id(name: &str, index: usize) -> Str {
    format_compact!("{name}[{index}]")
}

/// The index of each copy, or one `None` for a resource that is not counted. Where `Count` is not known, the stack
/// shows how many there are.
fn copies(expansion: &Expansion, name: &str, count: &Node) -> Vec<Option<usize>> {
    let count = expansion.evaluator.evaluate(count);
    let digits = count.word().filter(|count| count.bytes().all(|byte| byte.is_ascii_digit()));
    let number = match (digits, expansion.live) {
        (Some(digits), _) => digits.parse().unwrap_or(usize::MAX),
        (None, Some(Live { stack, .. })) if !count.is_null() => {
            (0..).take_while(|index| stack.resource(&copy_id(name, *index)).is_some()).count()
        }
        (None, _) => return vec![None],
    };
    if number > MOST_COPIES {
        expansion.evaluator.budget.refuse(format!("the Count of {name} is more than the limit of {MOST_COPIES}"));
    }
    (0..number.min(MOST_COPIES)).map(Some).collect()
}

fn identity(stack: &Stack, logical_id: &str) -> Identity {
    match stack.resource(logical_id).and_then(|deployed| deployed.physical_id.clone()) {
        Some(id) => Identity::Id(id),
        None if stack.is_partial() => Identity::Unseen("the stack's resources were not all recorded".into()),
        None => not_deployed(stack),
    }
}

/// A resource that is only owned is listed once, and not at all if it is also compared.
fn drop_repeated_owners(declarations: &mut Vec<Declaration>) {
    let compared = declarations.iter().filter(|one| one.policy.owns_only.is_none());
    let mut listed: HashSet<_> = compared.map(|one| one.identity.id().cloned()).collect();
    declarations.retain(|one| one.policy.owns_only.is_none() || listed.insert(one.identity.id().cloned()));
}
