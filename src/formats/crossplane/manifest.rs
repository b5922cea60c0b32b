//! Tells a Crossplane object from other Kubernetes manifests, and from a typo for one.

use super::declare;
use super::object::{EXTERNAL_NAME, Object, api_group};
use super::references::needs_resolving;
use super::types::{FAMILIES, SERVED_TYPES, ServedType, resource_kind_of};
use crate::document::Node;
use crate::formats::{Context, Found, signs};
use crate::model::{NodeClaim, NotCompared, Problems, is_typo_of};

pub fn is_mentioned(text: &str) -> bool {
    FAMILIES.iter().any(|family| text.contains(family.suffix))
}

/// Whether text that may not parse is written as a manifest of one of the AWS providers.
pub fn is_announced(text: &str) -> bool {
    signs::values_of(text, "apiVersion").any(is_mentioned)
        || (signs::has_key(text, "forProvider") && is_mentioned(text))
}

/// Any Kubernetes object, or what is left of one of ours. A `Status` is the API's error.
pub fn is_kubernetes_object(document: &Node) -> bool {
    match (document["apiVersion"].word(), document["kind"].word()) {
        (Some(_), Some(kind)) => kind != "Status",
        (api_version, _) => api_version.is_some_and(is_mentioned) || !document["spec"]["forProvider"].is_null(),
    }
}

pub fn collect(manifest: Node, context: &Context, found: &mut Found) {
    if NodeClaim::is_one(&manifest) {
        found.has_ours = true;
        found.node_claims.extend(NodeClaim::read(&manifest));
        return;
    }
    let group = api_group(manifest["apiVersion"].text().unwrap_or_default());
    let kind = manifest["kind"].text().unwrap_or_default();
    let served = SERVED_TYPES.iter().find(|served| served.group == group && served.of_type.kind == kind);
    if served.is_some() {
        found.has_ours = true;
        warn_of_misspelt_metadata(&manifest, context, &mut found.problems);
    } else if let Some(message) = typo_in_type(group, kind) {
        found.problems.errors.push(context.problem(manifest.line, message));
        return;
    }
    let Some(family) = FAMILIES.iter().find(|family| group.ends_with(family.suffix)) else {
        found.problems.not_compared.extend(of_another_provider(&manifest, context));
        return;
    };
    let mut object = Object::new(manifest, family, served, context);
    if let Some(served) = served
        && object.is_read_early()
        && !object.from_cluster
        && !needs_resolving(object.for_provider())
    {
        let read = declare::read(&object, served, object.for_provider(), object.external_name.as_deref());
        object.read_early = Some(read);
        object.spec = Node::default();
    }
    found.keep(object);
}

/// `None` for a manifest that has nothing to do with Crossplane.
fn of_another_provider(manifest: &Node, context: &Context) -> Option<NotCompared> {
    let api_version = manifest["apiVersion"].text().unwrap_or_default();
    let kind = manifest["kind"].text().unwrap_or_default();
    if api_group(api_version) == "apiextensions.crossplane.io" && kind == "Composition" {
        let reason = "what a Composition makes is known only to the cluster; give k8s:// as a source".into();
        Some(NotCompared { reason, ..context.not_compared(kind) })
    } else if manifest["spec"]["forProvider"].is_null() {
        None
    } else {
        Some(context.not_compared(format!("{api_version} {kind}").trim()))
    }
}

/// A typo on the way to the external name leaves the object without its id.
fn warn_of_misspelt_metadata(manifest: &Node, context: &Context, problems: &mut Problems) {
    let mut block = manifest;
    for meant in ["metadata", "annotations", EXTERNAL_NAME] {
        for (key, value) in block.entries().iter().filter(|(key, _)| key != meant && is_typo_of(key, meant)) {
            let message = format!("`{key}` has no effect; did you mean `{meant}`?");
            problems.warnings.push(context.problem(value.line, message));
        }
        block = &block[meant];
    }
}

/// An object that is nearly one of ours is more likely a typo than another kind.
fn typo_in_type(group: &str, kind: &str) -> Option<String> {
    if group.is_empty() && resource_kind_of(kind).is_some() {
        return Some(format!("this {kind} has no `apiVersion`; add it, or check its spelling"));
    }
    if kind.is_empty() && is_mentioned(group) {
        return Some("this object has no `kind`; add it, or check its spelling".into());
    }
    let (service, suffix) = group.split_once('.')?;
    let is_nearly = |served: &&ServedType| {
        is_typo_of(kind, served.of_type.kind)
            && is_typo_of(suffix, served.family.suffix)
            && strsim::osa_distance(&service.to_lowercase(), served.of_type.service) <= 1
    };
    let near = SERVED_TYPES.iter().filter(is_nearly);
    let meant = near.min_by_key(|served| strsim::osa_distance(suffix, served.family.suffix))?;
    Some(format!(
        "{group} {kind} is not a kind that fleetdrift knows; did you mean {} {}?",
        meant.group, meant.of_type.kind
    ))
}
