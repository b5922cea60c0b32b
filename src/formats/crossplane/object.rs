//! Tells a Crossplane object from other Kubernetes manifests, and keeps what is needed of it.

use std::sync::Arc;

use compact_str::format_compact;

use super::references::needs_resolving;
use crate::document::Node;
use crate::formats::{Context, Found, signs};
use crate::model::{Declaration, Format, NotCompared, Problems, ResourceKind, Str, is_typo_of};

const EXTERNAL_NAME: &str = "crossplane.io/external-name";
/// Each provider's API groups end in one of these.
const FAMILIES: [(&str, Format); 3] =
    [("aws.crossplane.io", Format::Crossplane), ("aws.upbound.io", Format::Upjet), ("aws.m.upbound.io", Format::Upjet)];
const KINDS: [(Format, &str, ResourceKind); 6] = [
    (Format::Crossplane, "Instance", ResourceKind::Instance),
    (Format::Crossplane, "LaunchTemplate", ResourceKind::Template),
    (Format::Crossplane, "LaunchTemplateVersion", ResourceKind::Version),
    (Format::Upjet, "Instance", ResourceKind::Instance),
    (Format::Upjet, "LaunchTemplate", ResourceKind::Template),
    (Format::Upjet, "Fleet", ResourceKind::Fleet),
];

/// A resource of ours, or one that ours may refer to.
pub(in crate::formats) struct Object {
    pub context: Context,
    pub line: u32,
    pub family: &'static str,
    pub format: Format,
    pub api_version: Str,
    pub kind: Str,
    /// Empty unless the kind is namespaced.
    pub namespace: Str,
    pub name: Str,
    pub labels: Node,
    pub external_name: Option<Str>,
    pub from_cluster: bool,
    pub paused: bool,
    pub deleting: bool,
    pub provider_config: Str,
    pub region: Option<Str>,
    /// Null once it has been read.
    pub spec: Node,
    /// What an instance that refers to nothing says by itself. A large estate is mostly these, and a declaration takes
    /// far less memory than a tree.
    pub read: Option<(Arc<Declaration>, Problems)>,
}

pub(in crate::formats) fn is_mentioned(text: &str) -> bool {
    FAMILIES.iter().any(|(family, _)| text.contains(family))
}

/// Whether text that may not parse is written as a manifest of one of the AWS providers.
pub(in crate::formats) fn is_announced(text: &str) -> bool {
    signs::values_of(text, "apiVersion").any(is_mentioned)
        || (signs::has_key(text, "forProvider") && is_mentioned(text))
}

pub(in crate::formats) fn is_compared(kind: &str) -> bool {
    KINDS.iter().any(|(_, name, _)| *name == kind)
}

/// Any Kubernetes object, or what is left of one of ours. A `Status` is the API's error.
pub(in crate::formats) fn recognise(node: &Node) -> bool {
    match (node["apiVersion"].word(), node["kind"].word()) {
        (Some(_), Some(kind)) => kind != "Status",
        (api_version, _) => api_version.is_some_and(is_mentioned) || !node["spec"]["forProvider"].is_null(),
    }
}

pub(in crate::formats) fn collect(mut node: Node, context: &Context, found: &mut Found) {
    let (api_version, kind) = (node["apiVersion"].text().unwrap_or_default(), node["kind"].text().unwrap_or_default());
    let group = api_version.split('/').next().unwrap_or_default();
    let ours = resource_kind(group, kind).is_some();
    if !ours && let Some(message) = slip(group, kind) {
        found.problems.errors.push(context.problem(node.line, message));
        return;
    }
    let Some(&(family, format)) = FAMILIES.iter().find(|(family, _)| group.ends_with(family)) else {
        if group == "apiextensions.crossplane.io" && kind == "Composition" {
            let reason = "what a Composition makes is known only to the cluster; give k8s:// as a source".into();
            found.problems.not_compared.push(NotCompared { reason, ..context.not_compared(kind) });
        } else if !node["spec"]["forProvider"].is_null() {
            found.problems.not_compared.push(context.not_compared(format!("{api_version} {kind}").trim()));
        }
        return;
    };
    let (metadata, text) = (&node["metadata"], |node: &Node| Str::from(node.text().unwrap_or_default()));
    let annotations = &metadata["annotations"];
    if ours {
        found.has_ours = true;
        for (keys, meant) in
            [(node.entries(), "metadata"), (metadata.entries(), "annotations"), (annotations.entries(), EXTERNAL_NAME)]
        {
            let slips = keys.iter().filter(|(key, _)| key != meant && is_typo_of(key, meant));
            found.problems.warnings.extend(slips.map(|(key, value)| {
                context.problem(value.line, format!("`{key}` has no effect; did you mean `{meant}`?"))
            }));
        }
    }
    let spec = &node["spec"];
    let provider_config = ["providerConfigRef", "providerRef"].iter().find_map(|key| spec[key]["name"].word());
    let mut object = Object {
        provider_config: provider_config.unwrap_or("default").into(),
        region: spec["forProvider"]["region"].word().map(|region| region.trim().into()),
        read: None,
        context: context.clone(),
        line: node.line,
        family,
        format,
        api_version: api_version.into(),
        kind: kind.into(),
        namespace: if family.contains(".m.") { text(&metadata["namespace"]) } else { Str::default() },
        name: text(&metadata["name"]),
        labels: metadata["labels"].clone(),
        external_name: annotations[EXTERNAL_NAME].word().map(|name| name.trim().into()),
        from_cluster: !metadata["uid"].is_null() || !node["status"].entries().is_empty(),
        paused: annotations["crossplane.io/paused"].flag() == Some(true),
        deleting: !metadata["deletionTimestamp"].is_null(),
        spec: node.take("spec"),
    };
    let is_instance = object.resource_kind() == Some(ResourceKind::Instance);
    if is_instance && !needs_resolving(&object.spec["forProvider"]) && !object.from_cluster {
        let (declaration, problems) = super::read(&object, ResourceKind::Instance, &object.spec["forProvider"]);
        (object.read, object.spec, object.labels) =
            (Some((Arc::new(declaration), problems)), Node::default(), Node::default());
    }
    found.objects.push(Arc::new(object));
}

fn resource_kind(group: &str, kind: &str) -> Option<ResourceKind> {
    let (_, format) = FAMILIES.iter().find(|(family, _)| group.strip_prefix("ec2.") == Some(family))?;
    KINDS.iter().find(|row| (row.0, row.1) == (*format, kind)).map(|row| row.2)
}

/// An object that is nearly one of ours is more likely a typo than another kind.
fn slip(group: &str, kind: &str) -> Option<String> {
    if group.is_empty() && is_compared(kind) {
        return Some(format!("this {kind} has no `apiVersion`; add it, or check its spelling"));
    }
    if kind.is_empty() && is_mentioned(group) {
        return Some("this object has no `kind`; add it, or check its spelling".into());
    }
    let (service, rest) = group.split_once('.')?;
    if strsim::osa_distance(&service.to_lowercase(), "ec2") > 1 {
        return None;
    }
    let ours = FAMILIES.iter().flat_map(|(family, format)| {
        KINDS.iter().filter(move |(of, ..)| of == format).map(move |(_, name, _)| (*family, *name))
    });
    let near = ours.filter(|(family, meant)| is_typo_of(rest, family) && is_typo_of(kind, meant));
    let (family, meant) = near.min_by_key(|(family, _)| strsim::osa_distance(rest, family))?;
    Some(format!("{group} {kind} is not a kind that fleetdrift knows; did you mean ec2.{family} {meant}?"))
}

impl Object {
    pub fn resource_kind(&self) -> Option<ResourceKind> {
        resource_kind(self.api_version.split('/').next()?, &self.kind)
    }

    pub fn is_namespaced(&self) -> bool {
        self.family.contains(".m.")
    }

    /// What makes a file and a cluster copy one object.
    pub fn key(&self) -> (&str, &str, &str, &str) {
        (self.api_version.split('/').next().unwrap_or_default(), &self.kind, &self.namespace, &self.name)
    }

    pub fn address(&self) -> Str {
        match self.namespace.as_str() {
            "" => format_compact!("{}/{}", self.kind, self.name),
            namespace => format_compact!("{}/{namespace}/{}", self.kind, self.name),
        }
    }

    /// As far as our own settings say.
    pub fn account(&self) -> Option<&Str> {
        self.context.options.provider_configs.get(&self.provider_config).or(self.context.source.place.account.as_ref())
    }

    pub fn region(&self) -> Option<&str> {
        self.region.as_deref()
    }
}
