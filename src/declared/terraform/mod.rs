//! Terraform and OpenTofu: state, `show -json` of a state, and JSON plans. Only the attributes that we compare are
//! kept, since state holds other people's secrets.

mod attributes;
mod layout;
mod sensitive;
mod siblings;

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::Context;
use crate::document::{Data, Node};
use crate::model::{Declaration, Format, Identity, Place, Problems, ResourceKind, Str};
use crate::shape::{Part, Reader};
use layout::{Instance, Role};
use siblings::Siblings;

const TYPES: [(&str, ResourceKind, Part); 4] = [
    ("aws_instance", ResourceKind::Instance, Part::Instance),
    ("aws_launch_template", ResourceKind::Template, Part::TemplateWithData),
    ("aws_ec2_fleet", ResourceKind::Fleet, Part::Fleet),
    ("aws_autoscaling_group", ResourceKind::Group, Part::Group),
];

pub(super) fn recognise(text: &str) -> bool {
    let keys = ["\"terraform_version\"", "\"lineage\"", "\"planned_values\"", "\"root_module\"", "\"managed\""];
    text.trim_start().starts_with('{') && keys.iter().any(|key| text.contains(key))
}

/// `None` if it turns out to be some other JSON.
pub(super) fn read(text: &str, context: &Context, problems: &mut Problems) -> Option<Vec<Arc<Declaration>>> {
    let instances = match layout::instances(text) {
        Ok(instances) => instances?,
        Err((line, message)) => {
            problems.errors.push(context.problem(line, message));
            return Some(Vec::new());
        }
    };
    let siblings = Siblings::new(&instances);
    let read = instances.par_iter().filter_map(|instance| {
        let (mut problems, &(_, kind, part)) =
            (Problems::default(), TYPES.iter().find(|(name, ..)| *name == instance.type_name)?);
        let mut declaration = declaration(instance, kind, part, &siblings, context, &mut problems);
        if let Identity::Id(id) = &declaration.identity {
            declaration.policy.tolerated_tags = siblings.tags.get(id).cloned().unwrap_or_default();
        }
        Some((Arc::new(declaration), problems))
    });
    let (declarations, all): (Vec<_>, Vec<_>) = read.unzip();
    // A newer provider's attribute is on every resource, and worth saying once.
    let mut said = HashSet::new();
    for mut more in all {
        more.warnings.retain(|warning| said.insert(warning.message.rsplit(": ").next().map(str::to_owned)));
        problems.append(more);
    }
    Some(declarations)
}

fn declaration(
    instance: &Instance,
    kind: ResourceKind,
    part: Part,
    siblings: &Siblings,
    context: &Context,
    problems: &mut Problems,
) -> Declaration {
    let mut declaration = context.declaration(
        Format::Terraform,
        kind,
        instance.type_name.clone(),
        instance.address.clone(),
        instance.line,
    );
    let (mut attributes, before) = (instance.attributes(), instance.before());
    if let Data::Unknown(why) = &attributes.data {
        problems.errors.push(context.problem(instance.line, format!("{}: {why}", instance.address)));
    }
    let known = |key| attributes[key].word().or(before[key].word());
    let zone = Place::of_zone(known("availability_zone").unwrap_or_default());
    let region = Place { region: known("region").map(Str::from), ..Place::default() };
    declaration.place = Place::of_arn(known("arn").unwrap_or_default()).or(&region).or(&zone).or(&declaration.place);
    declaration.identity = known("id").map_or(Identity::None("it has no id".into()), |id| Identity::Id(id.into()));
    let (policy, has_id) = (&mut declaration.policy, known("id").is_some());
    policy.user_data_replaces = attributes["user_data_replace_on_change"].flag() == Some(true);
    policy.last_seen = instance.role == Role::State;
    policy.busy = (instance.role == Role::Planned && !has_id).then(|| "the plan is yet to create it".to_owned());
    if instance.role == Role::Unplanned {
        policy.owns_only = Some("the plan leaves it out, or destroys it".into());
        return declaration;
    }
    policy.extra_tags_drift = ["tags", "tags_all", "tag"].iter().any(|key| attributes.get(key).is_some());
    siblings.apply(&mut attributes);
    attributes::normalise(&mut attributes, kind);
    let mut reader =
        Reader::declared(Format::Terraform, &context.file, attributes::passed_over(kind), &context.options.digester);
    reader.read(part, &attributes);
    context.fill(&mut declaration, reader, problems);
    declaration
}

/// Marks what a plan cannot know until it is applied.
fn mark_unknown(values: &mut Node, unknown: &Node) {
    match (&mut values.data, &unknown.data) {
        _ if unknown.flag() == Some(true) => {
            *values = Node::unknown(0, "the plan does not know it until it is applied")
        }
        (Data::List(items), Data::List(marks)) => {
            items.iter_mut().zip(marks).for_each(|(item, mark)| mark_unknown(item, mark))
        }
        (Data::Map(_), Data::Map(marks)) => {
            for (key, mark) in marks {
                let mut value = values.take(key);
                mark_unknown(&mut value, mark);
                values.set(key, value);
            }
        }
        _ => {}
    }
}
