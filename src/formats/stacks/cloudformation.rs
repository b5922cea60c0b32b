//! A CloudFormation template's resources into declarations.

use std::borrow::Cow;
use std::collections::HashSet;

use super::cloudformation_names::Deployment;
use super::{Template, body_of, can_keep, has_room, is_left_out, not_deployed, pass_over, within_limits};
use crate::document::{Data, Node, Str};
use crate::formats::template::{Evaluator, RECORD, call};
use crate::kinds::aws::instance;
use crate::model::{
    Action, Declaration, EVERY_FIELD, Entry, Format, Gap, Identity, Path, Problems, ResourceKind, SCHEDULED, Stack,
    Value,
};
use crate::reader::Reader;

/// Each type that we compare, with its properties that are no fields.
pub const TYPES: [(&str, ResourceKind, &[&str]); 4] = [
    ("AWS::EC2::Instance", ResourceKind::Instance, &[]),
    ("AWS::EC2::LaunchTemplate", ResourceKind::Template, &["LaunchTemplateData", "TagSpecifications.ResourceType"]),
    ("AWS::EC2::EC2Fleet", ResourceKind::Fleet, &["TagSpecifications.ResourceType"]),
    // Scaling moves the desired capacity.
    (
        "AWS::AutoScaling::AutoScalingGroup",
        ResourceKind::Group,
        &["DesiredCapacity", "MetricsCollection.Granularity", "TrafficSources.Type"],
    ),
];

const SIZES: [&str; 2] = ["MinSize", "MaxSize"];

/// Each logical id and its type, and whether it is there whatever the conditions.
pub fn logical_ids(template: &Template) -> Vec<(Str, Str, bool)> {
    let deployment = Deployment::new(&template.body, None, false);
    deployment.use_defaults.set(true);
    let evaluator = Evaluator::new(&template.body, &deployment);
    let resources = evaluator.unrolled(&template.body["Resources"]).0.into_iter();
    resources
        .filter_map(|(name, resource)| Some((name, resource["Type"].text()?.into(), resource["Condition"].is_null())))
        .collect()
}

pub fn instantiate(template: &Template, deployment: &Deployment, said: &mut Problems) -> Vec<Declaration> {
    let mut problems = Problems::default();
    let (context, body, stack) = (&template.context, &*template.body, deployment.live.map(|(_, stack)| stack));
    let evaluator = Evaluator::new(body, deployment);
    deployment.use_defaults.set(stack.is_none());
    let (resources, failure) = evaluator.unrolled(&body["Resources"]);
    deployment.use_defaults.set(false);
    if !matches!(body["Resources"].data, Data::Map(_)) {
        problems.errors.push(context.problem(body.line, "the template has no Resources"));
    }
    let failure = failure.or(body["Resources"].get("Fn::Transform").map(|_| "a macro adds them at deployment".into()));
    problems.warnings.extend(failure.map(|why| {
        context.problem(
            body["Resources"].line,
            match stack {
                Some(_) => format!("some resources are not compared: {why}"),
                None => format!("without its stack, some resources cannot be listed: {why}"),
            },
        )
    }));

    let (mut declarations, scheduled, rewriter) = (Vec::new(), scheduled(&resources), custom_macro(body));
    for (name, resource) in &resources {
        let type_name = resource["Type"].text().unwrap_or_default();
        let Some(&(_, kind, passed_over)) = TYPES.iter().find(|(known, ..)| *known == type_name) else {
            pass_over(context, name, resource, &TYPES.map(|(known, ..)| known), &mut problems);
            continue;
        };
        let holds = resource["Condition"].text().map(|condition| evaluator.condition(condition));
        let deployed = stack.and_then(|stack| stack.resource(name)).filter(|deployed| deployed.type_name == type_name);

        if deployed.is_none() && is_left_out(holds.as_ref(), stack) {
            continue;
        }
        if !has_room(&evaluator, name, resource) {
            break;
        }
        let mut declaration =
            context.declaration(Format::CloudFormation, kind, type_name.into(), name.clone(), resource.line);
        declaration.place = template.place.clone();
        evaluator.encoded_garbled.set(false);
        let mut properties = evaluator.evaluate(&resource["Properties"]);
        let mut reader = Reader::declared(Format::CloudFormation, passed_over, &context.options.digester);
        declaration.policy.extra_tags_drift =
            ["Tags", "TagSpecifications"].iter().any(|key| !properties[key].is_null())
                && stack.is_some_and(|stack| stack.tags.is_some());
        if let Some(stack) = stack {
            bind(
                &mut declaration,
                stack,
                deployed.and_then(|deployed| deployed.physical_id.clone()),
                deployment,
                &mut reader,
            );
        }
        own_tags_only(&mut properties, &mut reader);
        for size in
            SIZES.into_iter().filter(|size| kind == ResourceKind::Group && scheduled.contains(&(name.as_str(), *size)))
        {
            properties.set(size, Node::unknown(resource.line, SCHEDULED));
        }
        match kind {
            ResourceKind::Instance => reader.read(&crate::kinds::aws::instance::parts::INSTANCE, &properties),
            ResourceKind::Fleet => reader.read(&crate::kinds::aws::fleet::parts::FLEET, &properties),
            ResourceKind::Group => reader.read(&crate::kinds::aws::auto_scaling_group::parts::GROUP, &properties),
            _ => reader
                .read(&crate::kinds::aws::launch_template::parts::TEMPLATE, &properties)
                .read(&crate::kinds::aws::launch_template::parts::DATA, &properties["LaunchTemplateData"]),
        };
        if !can_keep(&evaluator, &reader) {
            break;
        }
        context.fill(&mut declaration, reader, &mut problems);
        let policy = &mut declaration.policy;
        (policy.garbled, policy.garbled_user_data) = (deployment.garbled.get(), evaluator.encoded_garbled.get());
        policy.on_launch_change = update_policy(&evaluator.evaluate(&resource["UpdatePolicy"]));
        if let Some(name) = rewriter.filter(|_| !deployment.from_api) {
            declaration.policy.busy = Some(format!(
                "the macro {name:.100} may rewrite any of it; give --stack NAME alone, to use the template as it was deployed"
            ));
        }
        let slips = resource
            .entries()
            .iter()
            .filter(|(key, _)| key != "Properties" && crate::model::nearest(key, ["Properties"]).is_some());
        for (key, value) in slips {
            let message = format!("`{key}` is not a key of a resource; did you mean `Properties`?");
            problems.warnings.push(context.problem(value.line, format!("{name}: {message}")));
            declaration.gaps.push(Gap { field: EVERY_FIELD.into(), reason: message.into(), meant: None });
        }
        problems.warnings.extend(
            deployment
                .undefined
                .take()
                .iter()
                .take_while(|_| evaluator.budget.spend(RECORD, 0).is_ok())
                .map(|unknown| context.problem(resource.line, format!("{name}: the template defines no {unknown}"))),
        );
        declaration.body = body_of(template, &deployment.outline, &evaluator, name, resource);
        deployment.undefined.take();
        declarations.push(declaration);
    }
    within_limits(context, &evaluator, (declarations, problems), said)
}

fn bind(declaration: &mut Declaration, stack: &Stack, id: Option<Str>, deployment: &Deployment, reader: &mut Reader) {
    let not_made = || not_deployed(stack);
    declaration.identity = id.map_or_else(not_made, Identity::Id);
    declaration.belong_to(stack);
    // The stack's tags reach every instance, but other types only in some cases.
    for (key, value) in stack.tags.iter().flatten() {
        [key, value].into_iter().for_each(|text| drop(deployment.returned(text)));
        match declaration.kind {
            ResourceKind::Instance => {
                reader.entries.push(Entry::new(Path::new(instance::TAGS, key), Value::Text(value.clone())))
            }
            _ => declaration.policy.tolerated_tags.push(key.clone()),
        }
    }
}

/// Each group and size of it that a scheduled action sets.
fn scheduled<'a>(resources: &'a [(Str, Cow<Node>)]) -> HashSet<(&'a str, &'static str)> {
    let actions = resources
        .iter()
        .map(|(_, one)| one)
        .filter(|one| one["Type"].text() == Some("AWS::AutoScaling::ScheduledAction"));
    let set = |action: &'a Node| {
        let group = call(&action["AutoScalingGroupName"]).and_then(|(_, name)| name.text());
        SIZES.into_iter().filter_map(move |size| Some((group?, size)).filter(|_| !action[size].is_null()))
    };
    actions.flat_map(|action| set(&action["Properties"])).collect()
}

/// An instant fleet's `TagSpecifications` can also tag what it launches, which the fleet does not show.
fn own_tags_only(properties: &mut Node, reader: &mut Reader) {
    let for_others =
        |item: &Node| item["ResourceType"].text().is_some_and(|kind| !["fleet", "launch-template"].contains(&kind));
    if properties["TagSpecifications"].items().iter().any(for_others) {
        let all = properties.take("TagSpecifications");
        properties.set(
            "TagSpecifications",
            Node::list(all.line, all.into_items().into_iter().filter(|item| !for_others(item)).collect()),
        );
        reader.gaps.push(Gap {
            field: "TagSpecifications".into(),
            reason: "the tags that it gives other resources are not returned".into(),
            meant: None,
        });
    }
}

/// What a group's `UpdatePolicy` does when what it launches changes.
fn update_policy(policy: &Node) -> Option<Action> {
    match (
        policy["AutoScalingReplacingUpdate"]["WillReplace"].flag(),
        &policy["AutoScalingRollingUpdate"].data,
        &policy.data,
    ) {
        (Some(true), ..) => Some(Action::Replace),
        (_, Data::Null, Data::Null | Data::Map(_))
            if !matches!(policy["AutoScalingReplacingUpdate"]["WillReplace"].data, Data::Unknown(_)) =>
        {
            None
        }
        _ => Some(Action::MayReplace),
    }
}

/// AWS's own transforms leave the types that we compare as they are.
fn custom_macro(template: &Node) -> Option<&str> {
    let transform = &template["Transform"];
    let names = transform.items().iter().chain([transform]).filter_map(|one| one.text().or(one["Name"].text()));
    names.into_iter().find(|name| !name.starts_with("AWS::"))
}
