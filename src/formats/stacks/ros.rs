//! A ROS template's resources into declarations. A deployed group gives one for itself, and one for each member.

use std::cell::Cell;
use std::collections::HashSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use compact_str::format_compact;

use super::ros_names::Deployment;
use super::{Outline, Template, body_of, can_keep, has_room, is_left_out, not_deployed, pass_over, within_limits};
use crate::document::{Data, Node, Str};
use crate::formats::template::Evaluator;
use crate::kinds::alibaba::instance as ecs;
use crate::model::{Declaration, Estate, Format, Identity, Policy, Problems, ResourceKind, Stack};
use crate::reader::Reader;

pub const TYPES: [(&str, ResourceKind); 4] = [
    ("ALIYUN::ECS::Instance", ResourceKind::Instance),
    ("ALIYUN::ECS::InstanceGroup", ResourceKind::InstanceGroup),
    ("ALIYUN::ECS::InstanceGroupClone", ResourceKind::InstanceGroup),
    ("ALIYUN::ECS::LaunchTemplate", ResourceKind::Template),
];
/// ROS's own limit is lower.
const MOST_COPIES: usize = 10_000;

pub fn instantiate(template: &Template, live: Option<(&Estate, &Stack)>, said: &mut Problems) -> Vec<Declaration> {
    let (context, body, stack) = (&template.context, &*template.body, live.map(|(_, stack)| stack));
    let deployment = Deployment { outline: Outline::of(body), live, index: Cell::new(None) };
    let evaluator = Evaluator::new(body, &deployment);
    let (mut declarations, mut problems) = (Vec::new(), Problems::default());
    'resources: for (name, resource) in body["Resources"].entries() {
        let type_name = resource["Type"].text().unwrap_or_default();
        let Some(&(_, kind)) = TYPES.iter().find(|(known, _)| *known == type_name) else {
            pass_over(context, name, resource, &TYPES.map(|(known, _)| known), &mut problems);
            continue;
        };
        let holds = resource["Condition"].text().map(|condition| evaluator.condition(condition));
        for (logical_id, index) in copies(name, &evaluator, &resource["Count"], stack) {
            if !has_room(&evaluator, name, resource) {
                break 'resources;
            }
            let deployed =
                stack.and_then(|stack| stack.resource(&logical_id)).filter(|deployed| deployed.type_name == type_name);
            if deployed.is_none() && is_left_out(holds.as_ref(), stack) {
                continue;
            }
            deployment.index.set(index);
            let mut declaration = context.declaration(Format::Ros, kind, type_name.into(), logical_id, resource.line);
            declaration.place = template.place.clone();
            declaration.body = body_of(template, &deployment.outline, &evaluator, name, resource);
            let mut properties = evaluator.evaluate(&resource["Properties"]);
            declaration.policy.updates_all_members = properties["UpdatePolicy"].text() == Some("ForAllInstances");

            normalise(&mut properties, kind);
            let mut reader = Reader::declared(
                Format::Ros,
                &["UpdatePolicy", "UniqueSuffix", "TemplateResourceGroupId"],
                &context.options.digester,
            );
            reader.read(
                if kind == ResourceKind::Template {
                    &crate::kinds::alibaba::launch_template::parts::TEMPLATE_WITH_DATA
                } else {
                    &crate::kinds::alibaba::instance::parts::INSTANCE
                },
                &properties,
            );
            if !can_keep(&evaluator, &reader) {
                break 'resources;
            }
            context.fill(&mut declaration, reader, &mut problems);
            match live {
                Some((estate, stack)) => declarations.extend(bound(declaration, estate, stack)),
                None => declarations.push(declaration),
            }
        }
    }
    // A source is listed once, and not as such if it is also compared.
    let id = |one: &Declaration| one.identity.id().cloned();
    let mut listed: HashSet<_> = declarations.iter().filter(|one| one.policy.owns_only.is_none()).map(id).collect();
    declarations.retain(|one| one.policy.owns_only.is_none() || listed.insert(id(one)));
    within_limits(context, &evaluator, (declarations, problems), said)
}

/// `Count` makes `A[0]`, `A[1]` and so on of `A`. Where it is not known, the stack shows how many there are.
fn copies(
    name: &Str,
    evaluator: &Evaluator,
    count: &Node,
    stack: Option<&Stack>,
) -> impl Iterator<Item = (Str, Option<usize>)> {
    let (count, id) = (evaluator.evaluate(count), move |index| format_compact!("{name}[{index}]"));
    let known = count.word().filter(|count| count.bytes().all(|byte| byte.is_ascii_digit()));
    let copies = match (known.map(|count| count.parse().unwrap_or(usize::MAX)), stack) {
        (None, Some(stack)) if !count.is_null() => (0..).find(|index| stack.resource(&id(*index)).is_none()),
        (count, _) => count,
    };
    if copies > Some(MOST_COPIES) {
        evaluator.budget.refuse(format!("the Count of {name} is more than the limit of {MOST_COPIES}"));
    }
    let single = copies.is_none().then(|| (name.clone(), None));
    (0..copies.unwrap_or(0)).map(move |index| (id(index), Some(index))).chain(single)
}

/// Brings what ROS takes in several forms to the one that ECS reports.
fn normalise(properties: &mut Node, kind: ResourceKind) {
    let is_unique = properties["UniqueSuffix"].flag() == Some(true);
    let Data::Map(entries) = &mut properties.data else { return };
    for (key, value) in entries {
        let Some(text) = value.word() else { continue };
        let normal = match key.as_str() {
            // A launch template takes it encoded, and an instance plain.
            "UserData" if kind != ResourceKind::Template => BASE64_STANDARD.encode(text),
            "InstanceChargeType"
                if ["pre", "subscription"].iter().any(|word| text.to_lowercase().starts_with(word)) =>
            {
                "PrePaid".into()
            }
            "InstanceChargeType" => "PostPaid".into(),
            "InstanceName" | "HostName" if is_unique && !text.contains('[') => format!("{text}[1,3]"),
            "InstanceName" | "HostName" if is_unique && !text.ends_with(']') => {
                *value = Node::unknown(value.line, "UniqueSuffix adds a second number to a name that has a pattern");
                continue;
            }
            _ => continue,
        };
        *value = Node::string(value.line, normal);
    }
}

fn bound(mut declaration: Declaration, estate: &Estate, stack: &Stack) -> Vec<Declaration> {
    let deployed = stack.resource(&declaration.at.address);
    let for_errors = declaration.policy.busy.take();
    declaration.belong_to(stack);
    declaration.policy.busy = for_errors.or(declaration.policy.busy);
    let members = deployed.and_then(|deployed| deployed.members.as_ref());
    declaration.identity = match (deployed.map(|deployed| &deployed.physical_id), declaration.kind) {
        (Some(_), ResourceKind::InstanceGroup) if members.is_some() => {
            Identity::Id(format_compact!("{}/{}", stack.name, declaration.at.address))
        }
        (Some(_), ResourceKind::InstanceGroup) => Identity::Unseen(
            "the stack's answer does not list its members; GetStackResource does, with ShowResourceAttributes".into(),
        ),
        (Some(Some(id)), _) => Identity::Id(id.clone()),
        _ if stack.is_partial() => Identity::Unseen("the stack's resources were not all recorded".into()),
        _ => not_deployed(stack),
    };
    let instance = |id: &Str, policy| Declaration {
        kind: ResourceKind::Instance,
        identity: Identity::Id(id.clone()),
        policy,
        body: None,
        ..declaration.clone()
    };
    let mut all = Vec::from_iter(members.into_iter().flatten().map(|id| instance(id, declaration.policy.clone())));
    let source = declaration
        .fields
        .text(ecs::SOURCE)
        .map(Str::from)
        .filter(|id| estate.get(ResourceKind::Instance, id).is_some());
    all.extend(source.map(|id| {
        instance(&id, Policy { owns_only: Some("it is the source that the group clones".into()), ..Policy::default() })
    }));
    all.push(declaration);
    all
}
