//! What is kept of a Crossplane manifest until every file has been read.

use std::sync::Arc;

use compact_str::format_compact;

use super::types::{ApiFamily, ServedType};
use crate::document::Node;
use crate::formats::Context;
use crate::model::{Declaration, Problems, Str};

pub const EXTERNAL_NAME: &str = "crossplane.io/external-name";

/// A resource of ours, or one that ours may refer to.
pub struct Object {
    pub context: Context,
    pub line: u32,
    pub family: &'static ApiFamily,
    /// `None` for a type that we do not compare.
    pub served: Option<&'static ServedType>,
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
    /// Null if the object was read early.
    pub spec: Node,
    /// An object that has nothing to do with any other is read at once. A large estate is mostly these, and a
    /// declaration takes far less memory than a tree.
    pub read_early: Option<ObjectRead>,
}

/// What one object declares.
#[derive(Clone)]
pub struct ObjectRead {
    pub declaration: Arc<Declaration>,
    pub problems: Problems,
}

/// What makes a manifest in a file and a cluster's copy one object.
#[derive(PartialEq, Eq, Hash)]
pub struct ObjectKey<'a> {
    group: &'a str,
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
}

pub fn api_group(api_version: &str) -> &str {
    api_version.split('/').next().unwrap_or_default()
}

impl Object {
    pub fn new(
        mut manifest: Node,
        family: &'static ApiFamily,
        served: Option<&'static ServedType>,
        context: &Context,
    ) -> Self {
        let spec = manifest.take("spec");
        let metadata = &manifest["metadata"];
        let annotations = &metadata["annotations"];
        let text = |node: &Node| Str::from(node.text().unwrap_or_default());
        let provider_config = ["providerConfigRef", "providerRef"].iter().find_map(|key| spec[key]["name"].word());
        Self {
            context: context.clone(),
            line: manifest.line,
            family,
            served,
            api_version: text(&manifest["apiVersion"]),
            kind: text(&manifest["kind"]),
            namespace: if family.is_namespaced { text(&metadata["namespace"]) } else { Str::default() },
            name: text(&metadata["name"]),
            labels: metadata["labels"].clone(),
            external_name: annotations[EXTERNAL_NAME].word().map(|name| name.trim().into()),
            from_cluster: !metadata["uid"].is_null() || !manifest["status"].entries().is_empty(),
            paused: annotations["crossplane.io/paused"].flag() == Some(true),
            deleting: !metadata["deletionTimestamp"].is_null(),
            provider_config: provider_config.unwrap_or("default").into(),
            region: spec["forProvider"]["region"].word().map(|region| region.trim().into()),
            spec,
            read_early: None,
        }
    }

    pub fn for_provider(&self) -> &Node {
        &self.spec["forProvider"]
    }

    pub fn is_read_early(&self) -> bool {
        self.served.is_some_and(|served| served.of_type.is_read_early)
    }

    pub fn key(&self) -> ObjectKey<'_> {
        let group = api_group(&self.api_version);
        ObjectKey { group, kind: &self.kind, namespace: &self.namespace, name: &self.name }
    }

    pub fn type_name(&self) -> Str {
        format_compact!("{} {}", self.api_version, self.kind)
    }

    pub fn address(&self) -> Str {
        match self.namespace.as_str() {
            "" => format_compact!("{}/{}", self.kind, self.name),
            namespace => format_compact!("{}/{namespace}/{}", self.kind, self.name),
        }
    }

    /// Its account, as far as fleetdrift's own settings say.
    pub fn account(&self) -> Option<&Str> {
        self.context.options.provider_configs.get(&self.provider_config).or(self.context.source.place.account.as_ref())
    }

    pub fn region(&self) -> Option<&str> {
        self.region.as_deref()
    }
}
