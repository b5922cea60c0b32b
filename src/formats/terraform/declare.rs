//! The resources of one state or plan into declarations.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::instance::{Instance, Role};
use super::overlay::Merged;
use super::siblings::Siblings;
use super::{Attributes, Type, from_code, sensitive, sighting, use_all_tags};
use crate::document::{Data, Node};
use crate::formats::Context;
use crate::model::{Declaration, Format, Identity, NotCompared, Place, Problems, Removal, ResourceKind, Str, Time};
use crate::reader::UnknownKey;

const NOT_IN_STATE: &str = "the code declares it and the state lacks it: it was deleted and a refresh has seen that, or it is yet to be applied";

/// What one resource declares.
struct Read {
    declaration: Arc<Declaration>,
    problems: Problems,
    unknown_keys: Vec<UnknownKey>,
}

pub fn all(
    instances: &[Instance],
    written_at: Option<Time>,
    context: &Context,
    problems: &mut Problems,
) -> Vec<Arc<Declaration>> {
    let siblings = Siblings::new(instances);
    let places = places_of_absent(instances);
    let read_one = |instance| read(instance, &siblings, &places, written_at, context);
    let all_read: Vec<Read> = instances.par_iter().filter_map(read_one).collect();

    let mut declarations = Vec::with_capacity(all_read.len());
    let mut reported = HashSet::new();
    for Read { declaration, problems: more, unknown_keys } in all_read {
        problems.append(more);
        for key in unknown_keys {
            // A newer provider's attribute is on every resource, and worth saying once.
            if reported.insert(key.name) {
                problems.warnings.push(context.problem_in(&declaration.at, key.line, &key.message));
            }
        }
        declarations.push(declaration);
    }
    place_contributions(&mut declarations);
    declarations.extend(instances.iter().filter_map(|instance| owner(instance, context)).map(Arc::new));
    problems.not_compared.extend(other_types(instances, context));
    declarations
}

/// `None` for a type that we do not compare.
fn read(
    instance: &Instance,
    siblings: &Siblings,
    places: &HashMap<&str, Place>,
    written_at: Option<Time>,
    context: &Context,
) -> Option<Read> {
    let (kind, of_type) = Type::named(&instance.type_name)?;
    let (last_seen, before) = (instance.last_seen(), instance.before());
    let seen = if instance.role == Role::Planned { &before } else { &last_seen };
    let sighting = sighting::of(seen, of_type, written_at, context);
    let Merged { attributes: current, left_out } = instance.merge(last_seen);
    let code = from_code::arguments(instance);
    let mut attributes = Attributes { current, before, code };
    (of_type.merge)(&mut attributes);
    let mut problems = Problems::default();
    if let Data::Unknown(why) = &attributes.current.data {
        problems.errors.push(context.problem(instance.line, format!("{}: {why}", instance.address)));
    }
    let mut declaration = begin(instance, kind, &attributes, context);
    declaration.sighting = sighting;
    declaration.identity = match attributes.known("id") {
        Some(id) => Identity::Id((of_type.live_id)(id)),
        None if instance.role == Role::Absent => Identity::Absent(NOT_IN_STATE.into()),
        None => Identity::None("it has no id".into()),
    };
    if instance.role == Role::Absent
        && let Some(place) = places.get(instance.provider.as_str())
    {
        declaration.place = declaration.place.or(place);
    }
    set_policy(instance, of_type, &attributes, &mut declaration);

    let mut unknown_keys = Vec::new();
    if of_type.schema.is_contribution() {
        bind_contribution(instance, of_type, &attributes, &mut declaration);
    }
    if instance.role != Role::Unplanned || declaration.policy.owns_only.is_none() {
        let mut body = attributes.current;
        siblings.apply(of_type, &mut body);
        use_all_tags(&mut body);
        (of_type.normalise)(&mut body);
        let mut reader = of_type.schema.read(Format::Terraform, &body, &context.options.digester);
        sensitive::withhold_free_text(&mut reader.entries, &instance.sensitive_marks());
        from_code::add_provenance(instance, &left_out, &mut reader.entries);
        unknown_keys = std::mem::take(&mut reader.unknown_keys);
        context.fill(&mut declaration, reader, &mut problems);
    }
    Some(Read { declaration: declaration.shared(), problems, unknown_keys })
}

fn set_policy(instance: &Instance, of_type: &Type, attributes: &Attributes, declaration: &mut Declaration) {
    let policy = &mut declaration.policy;
    if instance.role == Role::Unplanned {
        let fate = if policy.removal == Some(Removal::Destroy) { "destroys it" } else { "leaves it out" };
        policy.owns_only = Some(format!("the plan {fate}"));
        return;
    }
    if instance.role == Role::Planned && attributes.known("id").is_none() {
        policy.busy = Some("the plan is yet to create it".into());
    }
    policy.last_seen = instance.role == Role::State;
    from_code::set_policy(instance, &attributes.current, policy);
    policy.extra_tags_drift = ["tags", "tags_all", "tag"].iter().any(|key| attributes.current.get(key).is_some());
    (of_type.set_policy)(attributes, policy);
}

/// What a contribution adds is wanted whether or not it has been applied yet, unless the plan destroys it.
fn bind_contribution(instance: &Instance, of_type: &Type, attributes: &Attributes, declaration: &mut Declaration) {
    of_type.schema.bind_contribution(&attributes.current, declaration);
    if declaration.identity.id().is_some() {
        declaration.policy.busy = None;
    } else if instance.role == Role::Absent {
        declaration.identity = Identity::Absent(NOT_IN_STATE.into());
    } else if instance.role != Role::State && !attributes.before.is_null() {
        of_type.schema.bind_contribution(&attributes.before, declaration);
    }
    if declaration.policy.removal != Some(Removal::Destroy) {
        declaration.policy.owns_only = None;
    }
}

/// A contribution has no ARN of its own. It is in the account and region of the resource that it adds to.
fn place_contributions(declarations: &mut [Arc<Declaration>]) {
    let is_unplaced = |one: &Declaration| one.policy.contributes && one.place.account.is_none();
    if !declarations.iter().any(|one| is_unplaced(one)) {
        return;
    }
    let mut places: HashMap<Str, Place> = HashMap::new();
    for declaration in declarations.iter().filter(|one| !one.policy.contributes) {
        places.extend(declaration.identity.id().map(|id| (id.clone(), declaration.place.clone())));
    }
    for declaration in declarations.iter_mut().filter(|one| is_unplaced(one)) {
        if let Some(place) = declaration.identity.id().and_then(|id| places.get(id)) {
            let declaration = Arc::make_mut(declaration);
            declaration.place = place.clone().or(&declaration.place);
        }
    }
}

/// A declaration that only says who owns a resource.
fn owner(instance: &Instance, context: &Context) -> Option<Declaration> {
    let (kind, owner_type) = Type::all().find_map(|(kind, of_type)| {
        Some((kind, of_type.owner_types.iter().find(|owner_type| owner_type.name == instance.type_name)?))
    })?;
    let attributes = Attributes { current: instance.attributes(), before: instance.before(), code: None };
    let id = attributes.known(owner_type.id_attribute).or(attributes.known("id"))?;
    let mut declaration = begin(instance, kind, &attributes, context);
    declaration.identity = Identity::Id(id.into());
    declaration.policy.owns_only = Some(format!("fleetdrift does not compare {}", owner_type.name));
    (owner_type.set_policy)(&attributes, &mut declaration.policy);
    Some(declaration)
}

fn begin(instance: &Instance, kind: ResourceKind, attributes: &Attributes, context: &Context) -> Declaration {
    let type_name = instance.type_name.clone();
    let address = instance.address.clone();
    let mut declaration = context.declaration(Format::Terraform, kind, type_name, address, instance.line);
    declaration.place = place(attributes).or(&declaration.place);
    if let Some(at) = instance.in_code.as_ref().and_then(|in_code| in_code.at.as_ref()) {
        declaration.at.file = at.file.clone();
        declaration.at.line = at.line;
    }
    declaration.policy.removal = instance.removal();
    declaration
}

/// The account and region that a resource's attributes give away.
fn place(attributes: &Attributes) -> Place {
    let zone = Place::of_zone(attributes.known("availability_zone").unwrap_or_default());
    let region = Place { region: attributes.known("region").map(Str::from), ..Place::default() };
    Place::of_arn(attributes.known("arn").unwrap_or_default()).or(&region).or(&zone)
}

/// Where a resource that only the code has would be, by its provider's key: beside the others of that provider.
fn places_of_absent<'i>(instances: &'i [Instance]) -> HashMap<&'i str, Place> {
    let mut places = HashMap::new();
    for absent in instances.iter().filter(|instance| instance.role == Role::Absent) {
        places.entry(absent.provider.as_str()).or_insert_with(|| {
            let others = instances.iter().filter(|other| other.provider == absent.provider);
            let of_others = others
                .map(|other| place(&Attributes { current: other.last_seen(), before: Node::default(), code: None }));
            let region = absent.provider_settings().and_then(|settings| settings.region.clone());
            let own = Place { region, ..Place::default() };
            of_others
                .into_iter()
                .find(|place| place.account.is_some() && place.region.is_some())
                .map_or(own.clone(), |other| own.or(&other))
        });
    }
    places
}

fn other_types(instances: &[Instance], context: &Context) -> Vec<NotCompared> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for instance in instances.iter().filter(|instance| instance.role != Role::Absent) {
        *counts.entry(&instance.type_name).or_default() += 1;
    }
    counts.retain(|type_name, _| Type::named(type_name).is_none());
    counts.into_iter().map(|(type_name, count)| NotCompared { count, ..context.not_compared(type_name) }).collect()
}
