//! Terraform and OpenTofu: state, `show -json` of a state, and JSON plans. Only the attributes that we compare are
//! kept, since state holds other people's secrets.

mod additions;
mod apply;
mod attributes;
mod layout;
mod sensitive;
mod siblings;
mod spelling;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::Context;
use crate::document::{Data, Node};
use crate::model::{Declaration, Format, Identity, NotCompared, Place, Problems, Removal, ResourceKind, Str};
use crate::reader::{Part, Reader};
pub(super) use additions::{Addition, link};
use layout::{Instance, Role};
use siblings::Siblings;
pub(super) use spelling::SYNTAX;

static TYPES: [(&str, ResourceKind, &Part); 4] = [
    ("aws_instance", ResourceKind::Instance, &crate::kinds::aws::instance::parts::INSTANCE),
    ("aws_launch_template", ResourceKind::Template, &crate::kinds::aws::launch_template::parts::TEMPLATE_WITH_DATA),
    ("aws_ec2_fleet", ResourceKind::Fleet, &crate::kinds::aws::fleet::parts::FLEET),
    ("aws_autoscaling_group", ResourceKind::Group, &crate::kinds::aws::auto_scaling_group::parts::GROUP),
];

/// Types that own an instance and are not compared with it, and the attribute that has the instance's id.
const OWNERS: [(&str, &str); 2] = [(SPOT_REQUEST, "spot_instance_id"), ("awscc_ec2_instance", "id")];
const SPOT_REQUEST: &str = "aws_spot_instance_request";
/// An instance's attributes that a CNI changes too.
const ADDRESSES: [&str; 3] = ["secondary_private_ips", "ipv6_addresses", "ipv6_address_count"];

/// What one state or plan holds.
#[derive(Default)]
pub(super) struct Contents {
    pub declarations: Vec<Arc<Declaration>>,
    pub additions: Vec<Addition>,
}

pub(super) fn recognise(text: &str) -> bool {
    let keys = ["\"terraform_version\"", "\"lineage\"", "\"planned_values\"", "\"root_module\"", "\"managed\""];
    text.trim_start().starts_with('{') && keys.iter().any(|key| text.contains(key))
}

/// `None` if it turns out to be some other JSON.
pub(super) fn read(text: &str, context: &Context, problems: &mut Problems) -> Option<Contents> {
    let instances = match layout::instances(text) {
        Ok(instances) => instances?,
        Err((line, message)) => {
            problems.errors.push(context.problem(line, message));
            return Some(Contents::default());
        }
    };
    let siblings = Siblings::new(&instances);
    let read = instances.par_iter().filter_map(|instance| {
        let (mut problems, &(_, kind, part)) =
            (Problems::default(), TYPES.iter().find(|(name, ..)| *name == instance.type_name)?);
        let declaration = declaration(instance, kind, part, &siblings, context, &mut problems);
        Some((Arc::new(declaration), problems))
    });
    let (mut declarations, all): (Vec<_>, Vec<_>) = read.unzip();
    declarations.extend(instances.iter().filter_map(|instance| owner(instance, context)).map(Arc::new));
    problems.not_compared.extend(passed_over(&instances, context));
    // A newer provider's attribute is on every resource, and worth saying once.
    let mut said = HashSet::new();
    for mut more in all {
        more.warnings.retain(|warning| said.insert(warning.message.rsplit(": ").next().map(str::to_owned)));
        problems.append(more);
    }
    Some(Contents { declarations, additions: instances.iter().filter_map(Addition::of).collect() })
}

fn passed_over(instances: &[Instance], context: &Context) -> Vec<NotCompared> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for instance in instances {
        if !TYPES.iter().any(|(name, ..)| *name == instance.type_name) {
            *counts.entry(&instance.type_name).or_default() += 1;
        }
    }
    counts.into_iter().map(|(type_name, count)| NotCompared { count, ..context.not_compared(type_name) }).collect()
}

/// The account and region that a resource's attributes give away.
fn place<'a>(attribute: impl Fn(&'static str) -> Option<&'a str>) -> Place {
    let zone = Place::of_zone(attribute("availability_zone").unwrap_or_default());
    let region = Place { region: attribute("region").map(Str::from), ..Place::default() };
    Place::of_arn(attribute("arn").unwrap_or_default()).or(&region).or(&zone)
}

/// A declaration that only says whose an instance is.
fn owner(instance: &Instance, context: &Context) -> Option<Declaration> {
    let (type_name, id_attribute) = OWNERS.iter().find(|(name, _)| *name == instance.type_name)?;
    let attributes = instance.attributes();
    let before = instance.before();
    let known = |key| attributes[key].word().or(before[key].word());
    let mut declaration = context.declaration(
        Format::Terraform,
        ResourceKind::Instance,
        instance.type_name.clone(),
        instance.address.clone(),
        instance.line,
    );
    declaration.place = place(known).or(&declaration.place);
    declaration.policy.owns_only = Some(format!("fleetdrift does not compare {type_name}"));
    declaration.policy.removal = instance.removal();
    if *type_name == SPOT_REQUEST {
        declaration.policy.spot_request = known("id").map(Str::from);
    }
    // A request that Terraform did not wait for has no instance in the state, and is found by its own id.
    declaration.identity = Identity::Id(known(id_attribute).or(known("id"))?.into());
    Some(declaration)
}

fn declaration(
    instance: &Instance,
    kind: ResourceKind,
    part: &'static Part,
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
    declaration.place = place(known).or(&declaration.place);
    declaration.identity = known("id").map_or(Identity::None("it has no id".into()), |id| Identity::Id(id.into()));
    let (policy, has_id) = (&mut declaration.policy, known("id").is_some());
    policy.user_data_replaces = attributes["user_data_replace_on_change"].flag() == Some(true);
    policy.last_seen = instance.role == Role::State;
    policy.busy = (instance.role == Role::Planned && !has_id).then(|| "the plan is yet to create it".to_owned());
    policy.removal = instance.removal();
    if instance.role == Role::Unplanned {
        let fate = if policy.removal == Some(Removal::Destroy) { "destroys it" } else { "leaves it out" };
        policy.owns_only = Some(format!("the plan {fate}"));
        return declaration;
    }
    let is_unchanged = |key| attributes[key].to_json() == before[key].to_json();
    policy.echoes_addresses =
        kind == ResourceKind::Instance && (policy.last_seen || ADDRESSES.into_iter().all(is_unchanged));
    policy.extra_tags_drift = ["tags", "tags_all", "tag"].iter().any(|key| attributes.get(key).is_some());
    siblings.apply(&mut attributes);
    attributes::normalise(&mut attributes, kind);
    let mut reader = Reader::declared(Format::Terraform, attributes::passed_over(kind), &context.options.digester);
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

pub(super) struct Terraform;

impl super::Definition for Terraform {
    fn medium(&self) -> super::Medium {
        super::Medium::State
    }

    fn syntax(&self) -> &'static crate::model::spelling::Syntax {
        &SYNTAX
    }
}
