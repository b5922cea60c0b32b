//! Crossplane managed resources: provider-aws's and upjet's.

mod apply;
mod object;
mod references;
mod spelling;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use compact_str::format_compact;
use rayon::prelude::*;

use super::HAS_ERRORS;
use crate::document::Node;
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{
    Body, Declaration, Format, Gap, Identity, KEY_SEPARATOR, Place, Policy, Problems, ResourceKind, is_typo_of, nearest,
};
use crate::reader::Reader;
pub(super) use object::{Object, collect, is_announced, is_compared, is_mentioned, recognise};
use references::Siblings;

const NO_TEMPLATE: &str =
    "its template is not named, or is a reference that cannot be resolved; also give the LaunchTemplate's manifest";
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

/// Keys of `forProvider` that say which resource is meant, or steer the provider.
fn settings(format: Format, kind: ResourceKind) -> &'static [&'static str] {
    match (format, kind) {
        (Format::Crossplane, ResourceKind::Instance) => &["region"],
        (Format::Crossplane, ResourceKind::Template) => {
            &["region", "launchTemplateData", "tagSpecifications.resourceType"]
        }
        (Format::Crossplane, _) => {
            &["region", "launchTemplateData", "launchTemplateId", "sourceVersion", "resolveAlias"]
        }
        (_, ResourceKind::Instance) => &[
            "region",
            "forceDestroy",
            "getPasswordData",
            "userDataReplaceOnChange",
            "tagsAll",
            "rootBlockDevice.tagsAll",
            "ebsBlockDevice.tagsAll",
        ],
        (_, ResourceKind::Template) => &["region", "updateDefaultVersion", "namePrefix", "tagsAll"],
        _ => &[
            "region",
            "terminateInstances",
            "fleetState",
            "fleetInstanceSet",
            "fulfilledCapacity",
            "fulfilledOnDemandCapacity",
            "tagsAll",
        ],
    }
}

/// Pairs files with their cluster copies, follows references, and reads each object of ours.
pub(super) fn link(objects: &[Arc<Object>], problems: &mut Problems) -> Vec<Arc<Declaration>> {
    let objects: Vec<&Object> = objects.iter().map(Arc::as_ref).collect();
    let mut copies: HashMap<_, Vec<&Object>> = HashMap::new();
    for copy in objects.iter().filter(|object| object.from_cluster) {
        copies.entry(copy.key()).or_default().push(copy);
    }
    let copy_of = |object: &Object| {
        let elsewhere = |copy: &Object| copy.account().zip(object.account()).is_some_and(|(a, b)| a != b);
        let same_place = |copy: &&&Object| copy.region() == object.region() && !elsewhere(copy);
        let mut fitting = copies.get(&object.key()).filter(|_| !object.from_cluster)?.iter().filter(same_place);
        fitting.next().filter(|first| fitting.all(|other| other.external_name == first.external_name)).copied()
    };
    let in_files: HashSet<_> = objects
        .iter()
        .filter_map(|object| copy_of(object))
        .map(|copy| (copy.key(), copy.region(), copy.account()))
        .collect();
    let wanted = objects.iter().filter(|object| {
        !(object.from_cluster && in_files.contains(&(object.key(), object.region(), object.account())))
    });
    let wanted: Vec<(&Object, Option<&Object>)> = wanted.map(|object| (*object, copy_of(object))).collect();
    for (object, _) in &wanted {
        if object.resource_kind().is_none() && !object.spec["forProvider"].is_null() {
            problems.not_compared.push(object.context.not_compared(&format!("{} {}", object.api_version, object.kind)));
        }
    }
    let siblings = Siblings::new(&wanted);
    let linked =
        wanted.par_iter().filter_map(|(object, copy)| Some(linked(object, *copy, object.resource_kind()?, &siblings)));
    let (declarations, more): (Vec<_>, Vec<_>) = linked.unzip();
    more.into_iter().for_each(|more| problems.append(more));
    declarations
}

/// With what its cluster copy and the other manifests add.
fn linked(
    object: &Object,
    copy: Option<&Object>,
    kind: ResourceKind,
    siblings: &Siblings,
) -> (Arc<Declaration>, Problems) {
    let properties = siblings.resolve(object, copy);
    let (mut declaration, problems) = object.read.clone().unwrap_or_else(|| {
        let (declaration, problems) = read(object, kind, &properties);
        (Arc::new(declaration), problems)
    });
    if let Some(account) =
        siblings.account(object).filter(|account| declaration.place.account.as_ref() != Some(account))
    {
        Arc::make_mut(&mut declaration).place.account = Some(account);
    }
    if let Some(copy) = copy {
        let declaration = Arc::make_mut(&mut declaration);
        hold(&mut declaration.policy, copy);
        if object.external_name.is_none() && copy.external_name.is_some() {
            let external = copy.external_name.as_deref();
            declaration.identity = match declaration.identity.clone() {
                Identity::Version { template, .. } => {
                    Identity::Version { template, number: external.and_then(|number| number.parse().ok()) }
                }
                _ => identity(declaration, external, &properties),
            };
        }
    }
    (declaration, problems)
}

/// What it says by itself. `properties` is its `forProvider`, with the references followed.
fn read(object: &Object, kind: ResourceKind, properties: &Node) -> (Declaration, Problems) {
    let (context, format, mut problems) = (&object.context, object.format, Problems::default());
    let type_name = format_compact!("{} {}", object.api_version, object.kind);
    let mut declaration = context.declaration(format, kind, type_name, object.address(), object.line);
    check_spec(object, &mut declaration, &mut problems);
    declaration.place = Place { account: object.account().cloned(), region: object.region.clone(), ..Place::default() }
        .or(&declaration.place);
    declaration.policy = policy(object, &mut problems);

    let body = || Body {
        properties: Node::map(object.line, vec![("spec".into(), object.spec.clone())]),
        otherwise: None,
        attributes: Vec::new(),
    };
    declaration.body = context.options.keep_bodies.then(|| Arc::new(body()));
    let read = |properties: &Node| {
        let mut reader = Reader::declared(format, settings(format, kind), &context.options.digester);
        match (format, kind) {
            (_, ResourceKind::Instance) => reader.read(&crate::kinds::aws::instance::parts::INSTANCE, properties),
            (_, ResourceKind::Fleet) => reader.read(&crate::kinds::aws::fleet::parts::FLEET, properties),
            (Format::Crossplane, _) => reader
                .read(&crate::kinds::aws::launch_template::parts::TEMPLATE, properties)
                .read(&crate::kinds::aws::launch_template::parts::DATA, &properties["launchTemplateData"]),
            _ => reader.read(&crate::kinds::aws::launch_template::parts::TEMPLATE_WITH_DATA, properties),
        };
        reader
    };
    context.fill(&mut declaration, read(properties), &mut problems);
    declaration.policy.seeded =
        read(&object.spec["initProvider"]).entries.iter().map(|entry| entry.path.to_string()).collect();

    declaration.identity = identity(&declaration, object.external_name.as_deref(), properties);
    if kind == ResourceKind::Version {
        // These name and tag the template, which is not this object's to declare.
        declaration.fields.retain(|entry| ![template::NAME, template::TAGS].contains(&entry.path.field));
    }
    if !problems.errors.is_empty() {
        declaration.policy.busy = Some(HAS_ERRORS.into());
    }
    (declaration, problems)
}

fn check_spec(object: &Object, declaration: &mut Declaration, problems: &mut Problems) {
    let say = |line, message: &str| object.context.problem(line, format!("{}: {message}", object.address()));
    for (key, value) in object.spec.entries().iter().filter(|(key, _)| !SPEC_KEYS.contains(&key.as_str())) {
        let hint = nearest(key, SPEC_KEYS.iter().copied())
            .map_or("does it belong under `forProvider`?".into(), |guess| format!("did you mean `{guess}`?"));
        let reason = format!("`spec.{key}` is not a field that fleetdrift knows; {hint}");
        problems.warnings.push(say(value.line, &reason));
        declaration.gaps.push(Gap { field: format!("spec.{key}"), reason: reason.into(), meant: None });
    }
    if object.name.is_empty() {
        problems.errors.push(say(object.line, "metadata.name is missing"));
    }
    if object.spec["forProvider"].is_null() {
        problems.errors.push(say(object.line, "spec.forProvider is missing"));
    }
    let region = &object.spec["forProvider"]["region"];
    if region.is_null()
        && let Some((key, value)) =
            object.spec["forProvider"].entries().iter().find(|(key, _)| is_typo_of(key, "region"))
        && key != "region"
    {
        problems.errors.push(say(value.line, &format!("it has no region; did you mean `region` for `{key}`?")));
    }
    if !region.is_null() && object.region().is_none_or(|region| !crate::model::is_region(region)) {
        problems.errors.push(say(region.line, "region must be the name of a region, such as us-east-1"));
    }
}

fn policy(object: &Object, problems: &mut Problems) -> Policy {
    const ACTIONS: [&str; 6] = ["*", "Observe", "Create", "Update", "Delete", "LateInitialize"];
    let listed = &object.spec["managementPolicies"];
    let known = |item: &Node| item.text().is_some_and(|action| ACTIONS.contains(&action));
    let valid = listed.entries().is_empty() && listed.text().is_none() && listed.items().iter().all(known);
    if !valid {
        let message = format!("{}: managementPolicies must be a list of {}", object.address(), ACTIONS.join(", "));
        problems.errors.push(object.context.problem(listed.line, message));
    }
    let allows = |action| {
        listed.is_null() || !valid || listed.items().iter().any(|item| [Some("*"), Some(action)].contains(&item.text()))
    };
    let observes_only = (allows("Observe") && !allows("Create") && !allows("Update"))
        || object.spec["managementPolicy"].text() == Some("ObserveOnly");

    let properties = &object.spec["forProvider"];
    let mut policy = Policy {
        owns_only: observes_only.then(|| "Crossplane only observes it".to_owned()),

        frozen: (!allows("Update")).then(|| "its managementPolicies lack Update".to_owned()),
        extra_tags_drift: object.format == Format::Upjet,
        inherits: properties["sourceVersion"].word().is_some(),
        user_data_replaces: properties["userDataReplaceOnChange"].flag() == Some(true),
        ..Policy::default()
    };
    hold(&mut policy, object);
    policy
}

/// Notes that the object, or its copy, is paused or being deleted.
fn hold(policy: &mut Policy, object: &Object) {
    if object.deleting {
        policy.busy = Some("Crossplane is deleting it".into());
    }
    if object.paused {
        policy.frozen = Some("the object is paused".into());
    }
}

fn identity(declaration: &Declaration, external: Option<&str>, properties: &Node) -> Identity {
    let fields = &declaration.fields;
    let unnamed = |more: &str| {
        Identity::None(format!(
            "it has no crossplane.io/external-name annotation{more}; add the annotation, or also give the cluster's copy of it"
        ))
    };
    match (declaration.kind, external) {
        (ResourceKind::Version, _) => {
            match (fields.text(template::NAME).or(properties["launchTemplateId"].word()), external) {
                (Some(template), number) => Identity::Version {
                    template: template.into(),
                    number: number.and_then(|number| number.parse().ok()),
                },
                (None, _) => Identity::None(NO_TEMPLATE.into()),
            }
        }
        // The annotation starts out as the object's own name, so the declared name is the surer one.
        (ResourceKind::Template, _) if declaration.at.format == Format::Crossplane || external.is_none() => {
            let name = fields.text(template::NAME).or(external);
            name.map_or_else(
                || unnamed(" and no name"),
                |name| Identity::Name { name: name.into(), created: external == Some(name) },
            )
        }
        (_, Some(id)) => Identity::Id(id.into()),
        (ResourceKind::Instance, None) => {
            let at_launch = || fields.keyed_text(instance::LAUNCH_TAGS, &format!("instance{KEY_SEPARATOR}Name"));
            let name = fields.keyed_text(instance::TAGS, "Name").or_else(at_launch);
            name.map_or_else(|| unnamed(" and no Name tag"), |name| Identity::NameTag(name.into()))
        }
        (_, None) => unnamed(""),
    }
}

pub(super) struct ProviderAws;

impl super::Definition for ProviderAws {
    fn medium(&self) -> super::Medium {
        super::Medium::Manifest
    }

    fn syntax(&self) -> &'static crate::model::spelling::Syntax {
        &spelling::PROVIDER_AWS
    }
}

pub(super) struct Upjet;

impl super::Definition for Upjet {
    fn medium(&self) -> super::Medium {
        super::Medium::Manifest
    }

    fn syntax(&self) -> &'static crate::model::spelling::Syntax {
        &spelling::UPJET
    }
}
