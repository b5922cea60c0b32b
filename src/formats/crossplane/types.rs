//! What a kind says of its Crossplane types, and the API groups that they are in.

use std::sync::LazyLock;

use super::referents::Referent;
use crate::document::Node;
use crate::formats::kind::declared_types;
use crate::formats::{ClusterResource, DeclaredAs, Schema};
use crate::model::{Declaration, Fields, Format, Identity, NodeClaim, ResourceKind};

/// A managed resource that we compare.
#[derive(Clone, Copy)]
pub struct Type {
    /// The first label of its API group.
    pub service: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
    /// Of `spec.forProvider`. It passes over the keys that say which resource is meant, or steer the provider.
    pub schema: Schema,
    pub references: &'static [Reference],
    pub identity: fn(&Naming) -> Identity,
    /// Amends the declaration once it has been read, given `spec.forProvider`.
    pub amend: fn(&Node, &mut Declaration),
    /// Its manifests are read and their `spec` dropped at once, which saves memory where there are many. No reference
    /// may need that `spec`.
    pub is_read_early: bool,
    /// The cluster role of an earlier release does not list it, and that must not fail a scan.
    pub is_optional_in_cluster: bool,
}

/// What an object says of which resource it means.
pub struct Naming<'a> {
    pub object_name: &'a str,
    /// From the object's annotation, or else from its cluster copy's.
    pub external_name: Option<&'a str>,
    pub fields: &'a Fields,
    pub for_provider: &'a Node,
}

impl Type {
    /// One whose external name is the id of its resource.
    pub const fn new(service: &'static str, kind: &'static str, plural: &'static str, schema: Schema) -> Self {
        Self {
            service,
            kind,
            plural,
            schema,
            references: &[],
            identity: |naming| naming.external_name.map_or_else(|| unnamed(""), |id| Identity::Id(id.into())),
            amend: |_, _| {},
            is_read_early: false,
            is_optional_in_cluster: false,
        }
    }
}

/// For an object with no external name. `what_else` goes on from that, as in " and no name".
pub fn unnamed(what_else: &str) -> Identity {
    Identity::None(format!(
        "it has no crossplane.io/external-name annotation{what_else}; \
        add the annotation, or also give the cluster's copy of it"
    ))
}

/// `stem` with `Ref`, `Refs` or `Selector` after it fills `target` with the id of another object, in whichever block
/// it stands.
pub struct Reference {
    pub(super) stem: &'static str,
    pub(super) target: &'static str,
    pub(super) is_list: bool,
    pub(super) to: Referent,
}

impl Reference {
    pub const fn one(target: &'static str, to: Referent) -> Self {
        Self { stem: target, target, is_list: false, to }
    }

    pub const fn list(stem: &'static str, target: &'static str, to: Referent) -> Self {
        Self { stem, target, is_list: true, to }
    }
}

/// The API groups of one provider that share an ending.
pub struct ApiFamily {
    pub suffix: &'static str,
    pub format: Format,
    pub is_namespaced: bool,
    /// The plurals of its provider configs, which can tell the account.
    configs: &'static [&'static str],
}

pub static FAMILIES: [ApiFamily; 3] = [
    ApiFamily {
        suffix: "aws.crossplane.io",
        format: Format::Crossplane,
        is_namespaced: false,
        configs: &["providerconfigs"],
    },
    ApiFamily { suffix: "aws.upbound.io", format: Format::Upjet, is_namespaced: false, configs: &["providerconfigs"] },
    ApiFamily {
        suffix: "aws.m.upbound.io",
        format: Format::Upjet,
        is_namespaced: true,
        configs: &["providerconfigs", "clusterproviderconfigs"],
    },
];

/// A type that we compare, in one API group.
pub struct ServedType {
    pub family: &'static ApiFamily,
    pub group: String,
    pub resource_kind: ResourceKind,
    pub of_type: &'static Type,
}

pub static SERVED_TYPES: LazyLock<Vec<ServedType>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for family in &FAMILIES {
        for (resource_kind, declared) in declared_types() {
            if let DeclaredAs::Crossplane(of_type) | DeclaredAs::Upjet(of_type) = declared
                && declared.format() == family.format
            {
                let group = format!("{}.{}", of_type.service, family.suffix);
                all.push(ServedType { family, group, resource_kind, of_type });
            }
        }
    }
    all
});

/// What a manifest of this `kind` declares, in whichever API group.
pub fn resource_kind_of(kind: &str) -> Option<ResourceKind> {
    SERVED_TYPES.iter().find(|served| served.of_type.kind == kind).map(|served| served.resource_kind)
}

pub fn cluster_resources() -> Vec<ClusterResource> {
    let mut all = vec![ClusterResource { group: NodeClaim::GROUP.into(), plural: "nodeclaims", is_optional: true }];
    for ServedType { group, of_type, .. } in SERVED_TYPES.iter() {
        let is_optional = of_type.is_optional_in_cluster;
        all.push(ClusterResource { group: group.clone(), plural: of_type.plural, is_optional });
    }
    for family in &FAMILIES {
        for plural in family.configs {
            all.push(ClusterResource { group: family.suffix.into(), plural, is_optional: false });
        }
    }
    all
}
