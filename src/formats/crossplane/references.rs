//! Follows `…Ref`, `…Refs` and `…Selector` through sibling manifests, and `providerConfigRef` to an account.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Object;
use crate::document::{Data, Node};
use crate::model::{Format, Place, Str};

/// `stem` plus `Ref`, `Refs` or `Selector` fills `target` with the id of an object of `kind`.
struct Reference {
    stem: &'static str,
    target: &'static str,
    kind: &'static str,
}

const fn reference(stem: &'static str, target: &'static str, kind: &'static str) -> Reference {
    Reference { stem, target, kind }
}

const PROVIDER_AWS: &[Reference] = &[
    reference("subnetId", "subnetId", "Subnet"),
    reference("securityGroup", "securityGroupIds", "SecurityGroup"),
    reference("kmsKeyId", "kmsKeyId", "Key"),
    reference("launchTemplateName", "launchTemplateName", "LaunchTemplate"),
    reference("launchTemplateId", "launchTemplateId", "LaunchTemplate"),
];

const UPJET: &[Reference] = &[
    reference("subnetId", "subnetId", "Subnet"),
    reference("vpcSecurityGroupId", "vpcSecurityGroupIds", "SecurityGroup"),
    reference("securityGroup", "securityGroups", "SecurityGroup"),
    reference("securityGroupName", "securityGroupNames", "SecurityGroup"),
    reference("networkInterfaceId", "networkInterfaceId", "NetworkInterface"),
    reference("kmsKeyId", "kmsKeyId", "Key"),
    reference("arn", "arn", "InstanceProfile"),
    reference("name", "name", "InstanceProfile"),
    reference("launchTemplateId", "launchTemplateId", "LaunchTemplate"),
    // It stands for a template's latest version, which no manifest holds.
    reference("version", "version", "LaunchTemplate version"),
];

#[derive(Clone, Copy)]
struct Sibling<'a> {
    object: &'a Object,
    id: Option<&'a str>,
}

/// What an object can be looked up by, within its API family and kind.
#[derive(PartialEq, Eq, Hash)]
enum By<'a> {
    Name(&'a str),
    Label(&'a str, Option<&'a str>),
    Kind,
}

pub struct Siblings<'a>(HashMap<(&'a str, &'a str, By<'a>), Vec<Sibling<'a>>>);

impl<'a> Siblings<'a> {
    pub fn new(objects: &[(&'a Object, Option<&'a Object>)]) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for (object, copy) in objects.iter().filter(|(object, _)| object.kind != "Instance") {
            let external = object.external_name.as_deref().or(copy.and_then(|copy| copy.external_name.as_deref()));
            let id = match (object.kind.as_str(), object.format) {
                ("LaunchTemplate", Format::Crossplane) => {
                    object.spec["forProvider"]["launchTemplateName"].word().or(external)
                }
                ("InstanceProfile", _) => external.or(Some(&object.name)),
                // Until the resource is created, its annotation may just repeat its name.
                ("Subnet", _) => external.filter(|id| id.starts_with("subnet-")),
                ("SecurityGroup", _) => external.filter(|id| id.starts_with("sg-")),
                _ => external,
            };
            let labels = object.labels.entries().iter().map(|(key, value)| By::Label(key, value.text()));
            for by in labels.chain([By::Name(&object.name), By::Kind]) {
                index.entry((object.family, object.kind.as_str(), by)).or_default().push(Sibling { object, id });
            }
        }
        Self(index)
    }

    fn all<'s>(&'s self, from: &Object, kind: &'s str, by: By<'s>) -> &'s [Sibling<'s>] {
        let index: &HashMap<(&str, &str, By), Vec<Sibling>> = &self.0;
        index.get(&(from.family, kind, by)).map_or(&[], Vec::as_slice)
    }

    /// From the config's map, else from the role that the ProviderConfig assumes.
    pub fn account(&self, object: &Object) -> Option<Str> {
        let name = object.provider_config.as_str();
        if let Some(account) = object.context.options.provider_configs.get(name) {
            return Some(account.clone());
        }
        let configs =
            ["ProviderConfig", "ClusterProviderConfig"].iter().flat_map(|kind| self.all(object, kind, By::Name(name)));
        let mut accounts = configs.map(|config| {
            let spec = &config.object.spec;
            let last = spec["assumeRoleChain"].items().last().unwrap_or(&spec["assumeRole"]);
            Place::of_arn(last["roleARN"].text().or(spec["assumeRoleARN"].text())?).account
        });
        accounts.next()?.filter(|first| accounts.all(|other| other.as_ref() == Some(first)))
    }

    /// The object's `forProvider`, with each reference replaced by the value that it stands for.
    pub fn resolve<'o>(&self, object: &'o Object, copy: Option<&Object>) -> Cow<'o, Node> {
        let properties = &object.spec["forProvider"];
        if !needs_resolving(properties) {
            return Cow::Borrowed(properties);
        }
        let (mut resolved, none) = (properties.clone(), Node::default());
        self.resolve_in(&mut resolved, copy.map_or(&none, |copy| &copy.spec["forProvider"]), object);
        Cow::Owned(resolved)
    }

    fn resolve_in(&self, node: &mut Node, copy: &Node, object: &Object) {
        if is_placeholder(node) {
            *node = Node::unknown(node.line, "it is a ${…} placeholder that was never filled in");
        }
        match &mut node.data {
            Data::List(items) => {
                let none = Node::default();
                let copies = copy.items().iter().chain(std::iter::repeat(&none));
                items.iter_mut().zip(copies).for_each(|(item, copy)| self.resolve_in(item, copy, object));
            }
            Data::Map(entries) => {
                for (key, value) in entries.iter_mut().filter(|(key, _)| !key.starts_with("userData")) {
                    self.resolve_in(value, &copy[key], object);
                }
                let references = if object.format == Format::Crossplane { PROVIDER_AWS } else { UPJET };
                references.iter().for_each(|reference| self.follow(reference, node, copy, object));
            }
            _ => {}
        }
    }

    fn follow(&self, reference: &Reference, node: &mut Node, copy: &Node, object: &Object) {
        let many = reference.target.ends_with('s');
        let ref_key = format!("{}{}", reference.stem, if many { "Refs" } else { "Ref" });
        let (refs, selector) = (node.take(&ref_key), node.take(&format!("{}Selector", reference.stem)));
        let written = if refs.is_null() { &selector } else { &refs };
        let is_set = |node: &Node| node.word().is_some() || !node.items().is_empty();
        // As in Crossplane, a value that is set stands, unless its reference is to be resolved every time.
        let always = listed(written).iter().any(|one| one["policy"]["resolve"].text() == Some("Always"));
        if written.is_null() || (is_set(&node[reference.target]) && !always) {
            return;
        }
        let names = |refs| listed(refs).iter().map(|one| one["name"].text()).collect::<Vec<_>>();
        let in_cluster = Some(&copy[reference.target])
            .filter(|value| is_set(value) && (refs.is_null() || names(&refs) == names(&copy[&ref_key])));
        let ids = match in_cluster {
            Some(value) => Ok(listed(value).iter().filter_map(Node::text).collect()),
            None if refs.is_null() => self.selected(reference.kind, &selector, many, object),
            None => listed(&refs).iter().map(|one| self.named(reference.kind, one, object)).collect(),
        };
        let line = written.line;
        let value = match ids.map(|ids: Vec<&str>| ids.into_iter().map(|id| Node::string(line, id)).collect::<Vec<_>>())
        {
            Ok(ids) if many => Node::new(line, Data::List(ids)),
            Ok(mut ids) => ids.pop().unwrap_or_default(),
            Err(reason) => Node::unknown(line, reason),
        };
        node.set(reference.target, value);
    }

    fn named<'s>(&'s self, kind: &'s str, reference: &'s Node, from: &Object) -> Result<&'s str, String> {
        let name = reference["name"].word().ok_or("its reference has no `name`")?;
        let mut found =
            self.all(from, kind, By::Name(name)).iter().filter(|sibling| sibling.is_beside(from, reference));
        let first =
            found.next().ok_or_else(|| format!("it refers to {kind}/{name}, which is not among the manifests"))?;
        match found.all(|other| other.id == first.id) {
            true => first.id(),
            false => Err(format!("it refers to {kind}/{name}, which is declared more than once")),
        }
    }

    fn selected<'s>(
        &'s self,
        kind: &'s str,
        selector: &'s Node,
        many: bool,
        from: &Object,
    ) -> Result<Vec<&'s str>, String> {
        if selector["matchControllerRef"].flag() == Some(true) {
            return Err(
                "its selector matches by controller, which only the cluster's copy of the object can show".into()
            );
        }
        let labelled = |sibling: &&Sibling| {
            selector["matchLabels"]
                .entries()
                .iter()
                .all(|(key, value)| sibling.object.labels[key].text() == value.text())
        };
        let labels = selector["matchLabels"]
            .entries()
            .iter()
            .filter_map(|(key, value)| Some(By::Label(key, Some(value.text()?))));
        let rarest = labels.chain([By::Kind]).map(|by| self.all(from, kind, by)).min_by_key(|all| all.len());
        let mut matching: Vec<_> =
            rarest.into_iter().flatten().filter(labelled).filter(|sibling| sibling.is_beside(from, selector)).collect();
        matching.sort_by_key(|sibling| &sibling.object.name);
        match matching.len() {
            0 => Err(format!("its selector matches no {kind} among the manifests")),
            2.. if !many => Err(format!("its selector matches more than one {kind}")),
            _ => matching.into_iter().map(Sibling::id).collect(),
        }
    }
}

impl<'a> Sibling<'a> {
    fn id(&self) -> Result<&'a str, String> {
        self.id.ok_or_else(|| {
            format!("it refers to {}, whose manifest has no id in crossplane.io/external-name", self.object.address())
        })
    }

    fn is_beside(&self, from: &Object, reference: &Node) -> bool {
        let namespace = reference["namespace"].word().unwrap_or(&from.namespace);
        self.object.namespace == namespace && self.object.region().zip(from.region()).is_none_or(|(a, b)| a == b)
    }
}

fn listed(node: &Node) -> &[Node] {
    if matches!(node.data, Data::List(_)) { node.items() } else { std::slice::from_ref(node) }
}

/// Left for Flux, envsubst or Terraform to fill in.
fn is_placeholder(node: &Node) -> bool {
    node.text().is_some_and(|text| text.split_once("${").is_some_and(|(_, rest)| rest.contains('}')))
}

pub fn needs_resolving(node: &Node) -> bool {
    let refers = |key: &str| ["Ref", "Refs", "Selector"].iter().any(|suffix| key.ends_with(suffix));
    is_placeholder(node)
        || node.items().iter().any(needs_resolving)
        || node.entries().iter().any(|(key, value)| refers(key) || needs_resolving(value))
}
