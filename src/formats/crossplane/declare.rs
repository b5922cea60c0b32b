//! One Crossplane object into a declaration.

use std::sync::Arc;

use super::Naming;
use super::object::{Object, ObjectRead};
use super::types::ServedType;
use crate::document::Node;
use crate::formats::context::HAS_ERRORS;
use crate::model::{
    Body, Declaration, Entry, Format, Gap, Place, Policy, Problem, Problems, is_region, is_typo_of, nearest,
};

const SPEC_KEYS: &[&str] = &[
    "forProvider",
    "initProvider",
    "deletionPolicy",
    "managementPolicies",
    "managementPolicy",
    "providerConfigRef",
    "providerRef",
    "publishConnectionDetailsTo",
    "writeConnectionSecretToRef",
];
const DIRECTIONS: [&str; 9] =
    ["central", "east", "north", "northeast", "northwest", "south", "southeast", "southwest", "west"];
const MANAGEMENT_ACTIONS: [&str; 6] = ["*", "Observe", "Create", "Update", "Delete", "LateInitialize"];

/// `for_provider` is the object's own, with its references followed.
pub fn read(object: &Object, served: &ServedType, for_provider: &Node, external_name: Option<&str>) -> ObjectRead {
    let context = &object.context;
    let format = object.family.format;
    let of_type = served.of_type;
    let mut problems = Problems::default();
    let mut declaration =
        context.declaration(format, served.resource_kind, object.type_name(), object.address(), object.line);
    check_spec_keys(object, &mut declaration, &mut problems);
    check_required_keys(object, &mut problems);

    let place = Place { account: object.account().cloned(), region: object.region.clone(), ..Place::default() };
    declaration.place = place.or(&declaration.place);
    declaration.policy = policy(object, &mut problems).into();
    if context.options.keep_bodies {
        let properties = Node::map(object.line, vec![("spec".into(), object.spec.clone())]);
        declaration.body = Some(Arc::new(Body { properties, ..Body::default() }));
    }

    let digester = &context.options.digester;
    let mut reader = of_type.schema.read(format, for_provider, digester);
    declaration.lines_before = count_lines_from_first(&mut reader.entries);
    context.fill(&mut declaration, reader, &mut problems);
    let initial = of_type.schema.read(format, &object.spec["initProvider"], digester);
    declaration.policy.seeded = initial.entries.iter().map(|entry| entry.path.to_string()).collect();

    let naming = Naming { object_name: &object.name, external_name, fields: &declaration.fields, for_provider };
    declaration.identity = (of_type.identity)(&naming);
    of_type.schema.bind_contribution(for_provider, &mut declaration);
    (of_type.amend)(object.for_provider(), &mut declaration);
    if !problems.errors.is_empty() {
        declaration.policy.busy = Some(HAS_ERRORS.into());
    }
    ObjectRead { declaration: declaration.shared(), problems }
}

/// Renumbers the entries' lines so that the first is 1. Returns how many lines come before that one.
fn count_lines_from_first(entries: &mut [Entry]) -> u32 {
    // The entries inside records have lines too, and are shared already.
    if entries.iter().any(|entry| !entry.value.records().is_empty()) {
        return 0;
    }
    let origins = entries.iter_mut().filter_map(|entry| entry.origin.as_mut());
    let lines: Vec<&mut u32> = origins.map(|origin| &mut origin.line).filter(|line| **line > 0).collect();
    let lines_before = lines.iter().map(|line| **line - 1).min().unwrap_or(0);
    for line in lines {
        *line -= lines_before;
    }
    lines_before
}

fn problem(object: &Object, line: u32, message: &str) -> Problem {
    object.context.problem(line, format!("{}: {message}", object.address()))
}

fn check_spec_keys(object: &Object, declaration: &mut Declaration, problems: &mut Problems) {
    for (key, value) in object.spec.entries().iter().filter(|(key, _)| !SPEC_KEYS.contains(&key.as_str())) {
        let hint = match nearest(key, SPEC_KEYS.iter().copied()) {
            Some(guess) => format!("did you mean `{guess}`?"),
            None => "does it belong under `forProvider`?".into(),
        };
        let reason = format!("`spec.{key}` is not a field that fleetdrift knows; {hint}");
        problems.warnings.push(problem(object, value.line, &reason));
        declaration.gaps.push(Gap { field: format!("spec.{key}"), reason: reason.into(), meant: None });
    }
}

fn check_required_keys(object: &Object, problems: &mut Problems) {
    let mut fail = |line, message: &str| problems.errors.push(problem(object, line, message));
    let for_provider = object.for_provider();
    if object.name.is_empty() {
        fail(object.line, "metadata.name is missing");
    }
    if for_provider.is_null() {
        fail(object.line, "spec.forProvider is missing");
    }
    let region = &for_provider["region"];
    if region.is_null() {
        if let Some((key, value)) = for_provider.entries().iter().find(|(key, _)| is_typo_of(key, "region"))
            && key != "region"
        {
            fail(value.line, &format!("it has no region; did you mean `region` for `{key}`?"));
        }
    } else if !object.region().is_some_and(is_aws_region) {
        fail(region.line, "region must be the name of a region, such as us-east-1");
    }
}

/// The last word of every region's name is a direction, which shows most typos with no list of regions.
fn is_aws_region(name: &str) -> bool {
    is_region(name) && name.rsplit('-').nth(1).is_some_and(|word| DIRECTIONS.contains(&word))
}

fn policy(object: &Object, problems: &mut Problems) -> Policy {
    let allowed = allowed_actions(object, problems);
    let allows = |action| allowed.contains(&"*") || allowed.contains(&action);
    let mut policy = Policy { extra_tags_drift: object.family.format == Format::Upjet, ..Policy::default() };
    let only_observes = allows("Observe") && !allows("Create") && !allows("Update");
    if only_observes || object.spec["managementPolicy"].text() == Some("ObserveOnly") {
        policy.owns_only = Some("Crossplane only observes it".into());
    }
    if !allows("Update") {
        policy.frozen = Some("its managementPolicies lack Update".into());
    }
    if object.spec["deletionPolicy"].text() == Some("Orphan") && allowed == ["*"] {
        policy.on_change.kept_because = Some("its deletionPolicy is Orphan");
    } else if !allows("Delete") {
        policy.on_change.kept_because = Some("its managementPolicies lack Delete");
    }
    note_pause_and_deletion(object, &mut policy);
    policy
}

/// Every action, where `managementPolicies` is absent or invalid.
fn allowed_actions<'a>(object: &'a Object, problems: &mut Problems) -> Vec<&'a str> {
    let listed = &object.spec["managementPolicies"];
    if listed.is_null() {
        return vec!["*"];
    }
    let is_action = |item: &Node| item.text().is_some_and(|action| MANAGEMENT_ACTIONS.contains(&action));
    if listed.entries().is_empty() && listed.text().is_none() && listed.items().iter().all(is_action) {
        return listed.items().iter().filter_map(Node::text).collect();
    }
    let message = format!("managementPolicies must be a list of {}", MANAGEMENT_ACTIONS.join(", "));
    problems.errors.push(problem(object, listed.line, &message));
    vec!["*"]
}

pub fn note_pause_and_deletion(object: &Object, policy: &mut Policy) {
    if object.deleting {
        policy.busy = Some("Crossplane is deleting it".into());
    }
    if object.paused {
        policy.frozen = Some("the object is paused".into());
        policy.on_change.kept_because = Some("the object is paused");
    }
}
