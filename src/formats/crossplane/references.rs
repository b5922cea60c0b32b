//! Follows `…Ref`, `…Refs` and `…Selector` through the other manifests, and `providerConfigRef` to an account.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::link::WithCopy;
use super::referents::{IdSource, Referent};
use super::{Object, Reference};
use crate::document::{Data, Node};
use crate::model::{Place, Str};

#[derive(PartialEq, Eq, Hash)]
struct Lookup<'a> {
    /// The suffix of the API groups.
    family: &'a str,
    kind: &'a str,
    by: By<'a>,
}

#[derive(PartialEq, Eq, Hash)]
enum By<'a> {
    Name(&'a str),
    Label(&'a str, Option<&'a str>),
    KindAlone,
}

/// The objects that references can lead to.
pub struct Neighbours<'a>(HashMap<Lookup<'a>, Vec<WithCopy<'a>>>);

impl<'a> Neighbours<'a> {
    pub fn new(objects: &[WithCopy<'a>]) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        let types = objects.iter().filter_map(|pair| pair.object.served).map(|served| served.of_type);
        let referents: HashSet<&str> = types.flat_map(|of_type| of_type.references).map(|one| one.to.kind).collect();
        let is_needed = |object: &Object| !object.is_read_early() || referents.contains(object.kind.as_str());
        for pair in objects.iter().filter(|pair| is_needed(pair.object)) {
            let object = pair.object;
            let labels = object.labels.entries().iter().map(|(key, value)| By::Label(key, value.text()));
            for by in labels.chain([By::Name(&object.name), By::KindAlone]) {
                index.entry(Lookup { family: object.family.suffix, kind: &object.kind, by }).or_default().push(*pair);
            }
        }
        Self(index)
    }

    fn find<'s>(&'s self, from: &Object, kind: &'s str, by: By<'s>) -> &'s [WithCopy<'s>] {
        // This shortens the lifetime of the index's keys to that of the key that is looked up.
        let index: &HashMap<Lookup, Vec<WithCopy>> = &self.0;
        index.get(&Lookup { family: from.family.suffix, kind, by }).map_or(&[], Vec::as_slice)
    }

    /// From fleetdrift's own settings, or else from the role that the object's ProviderConfig assumes.
    pub fn account(&self, object: &Object) -> Option<Str> {
        let name = object.provider_config.as_str();
        if let Some(account) = object.context.options.provider_configs.get(name) {
            return Some(account.clone());
        }
        let kinds = ["ProviderConfig", "ClusterProviderConfig"];
        let configs = kinds.iter().flat_map(|kind| self.find(object, kind, By::Name(name)));
        let mut accounts = configs.map(|config| assumed_account(&config.object.spec));
        let first = accounts.next()??;
        accounts.all(|other| other.as_ref() == Some(&first)).then_some(first)
    }

    /// The object's `forProvider`, with each reference replaced by the value that it stands for.
    pub fn resolve<'o>(&self, pair: WithCopy<'o>, references: &[Reference]) -> Cow<'o, Node> {
        let for_provider = pair.object.for_provider();
        if !needs_resolving(for_provider) {
            return Cow::Borrowed(for_provider);
        }
        let mut resolved = for_provider.clone();
        let resolver = Resolver { neighbours: self, from: pair.object, references };
        resolver.resolve(&mut resolved, pair.copy.map_or(&Node::default(), Object::for_provider));
        Cow::Owned(resolved)
    }
}

fn assumed_account(config_spec: &Node) -> Option<Str> {
    let last_role = config_spec["assumeRoleChain"].items().last().unwrap_or(&config_spec["assumeRole"]);
    Place::of_arn(last_role["roleARN"].text().or(config_spec["assumeRoleARN"].text())?).account
}

/// Follows the references of one object.
struct Resolver<'a> {
    neighbours: &'a Neighbours<'a>,
    from: &'a Object,
    references: &'a [Reference],
}

impl Resolver<'_> {
    /// `copy` is the same part of the cluster's copy, or null.
    fn resolve(&self, node: &mut Node, copy: &Node) {
        if is_placeholder(node) {
            *node = Node::unknown(node.line, "it is a ${…} placeholder that was never filled in");
        }
        match &mut node.data {
            Data::List(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.resolve(item, copy.items().get(index).unwrap_or(&Node::default()));
                }
            }
            Data::Map(entries) => {
                // A script has `${…}` of its own.
                for (key, value) in entries.iter_mut().filter(|(key, _)| !key.starts_with("userData")) {
                    self.resolve(value, &copy[key]);
                }
                for reference in self.references {
                    self.follow(reference, node, copy);
                }
            }
            _ => {}
        }
    }

    fn follow(&self, reference: &Reference, block: &mut Node, copy: &Node) {
        let ref_key = format!("{}{}", reference.stem, if reference.is_list { "Refs" } else { "Ref" });
        let refs = block.take(&ref_key);
        let selector = block.take(&format!("{}Selector", reference.stem));
        let written = if refs.is_null() { &selector } else { &refs };
        // As in Crossplane, a value that is set stands, unless its reference is to be resolved every time.
        let resolves_always = as_list(written).iter().any(|one| one["policy"]["resolve"].text() == Some("Always"));
        if written.is_null() || (is_set(&block[reference.target]) && !resolves_always) {
            return;
        }
        let in_cluster = &copy[reference.target];
        let ids = if is_set(in_cluster) && (refs.is_null() || names(&refs) == names(&copy[&ref_key])) {
            Ok(as_list(in_cluster).iter().filter_map(Node::text).map(Str::from).collect())
        } else if reference.to.id == IdSource::Status {
            Err(format!(
                "it refers to a value that a {} has only in the cluster; also give k8s:// as a source",
                reference.to.kind
            ))
        } else if refs.is_null() {
            self.selected(reference, &selector)
        } else {
            as_list(&refs).iter().map(|one| self.named(reference.to, one)).collect()
        };
        let line = written.line;
        let value = match ids {
            Ok(ids) if reference.is_list => {
                Node::list(line, ids.into_iter().map(|id| Node::string(line, id)).collect())
            }
            Ok(mut ids) => ids.pop().map(|id| Node::string(line, id)).unwrap_or_default(),
            Err(reason) => Node::unknown(line, reason),
        };
        block.set(reference.target, value);
    }

    fn named(&self, to: Referent, reference: &Node) -> Result<Str, String> {
        let kind = to.kind;
        let name = reference["name"].word().ok_or("its reference has no `name`")?;
        let candidates = self.neighbours.find(self.from, kind, By::Name(name));
        let mut found = candidates.iter().filter(|candidate| self.can_reach(candidate.object, reference));
        let Some(&first) = found.next() else {
            return Err(format!("it refers to {kind}/{name}, which is not among the manifests"));
        };
        if found.any(|other| id_of(*other, to) != id_of(first, to)) {
            return Err(format!("it refers to {kind}/{name}, which is declared more than once"));
        }
        required_id(first, to)
    }

    fn selected(&self, reference: &Reference, selector: &Node) -> Result<Vec<Str>, String> {
        if selector["matchControllerRef"].flag() == Some(true) {
            return Err(
                "its selector matches by controller, which only the cluster's copy of the object can show".into()
            );
        }
        let kind = reference.to.kind;
        let labels = selector["matchLabels"].entries();
        let lookups = labels.iter().filter_map(|(key, value)| Some(By::Label(key, Some(value.text()?))));
        let candidates = lookups.chain([By::KindAlone]).map(|by| self.neighbours.find(self.from, kind, by));
        let fewest = candidates.min_by_key(|candidates| candidates.len()).unwrap_or_default();

        let has_labels = |object: &Object| labels.iter().all(|(key, value)| object.labels[key].text() == value.text());
        let mut matching = fewest.to_vec();
        matching.retain(|candidate| has_labels(candidate.object) && self.can_reach(candidate.object, selector));
        matching.sort_by_key(|candidate| &candidate.object.name);
        match matching.len() {
            0 => Err(format!("its selector matches no {kind} among the manifests")),
            2.. if !reference.is_list => Err(format!("its selector matches more than one {kind}")),
            _ => matching.into_iter().map(|candidate| required_id(candidate, reference.to)).collect(),
        }
    }

    /// Whether the other object is in the namespace that the reference looks in, and in no other region.
    fn can_reach(&self, other: &Object, reference: &Node) -> bool {
        let namespace = reference["namespace"].word().unwrap_or(&self.from.namespace);
        other.namespace == namespace && other.region().zip(self.from.region()).is_none_or(|(one, own)| one == own)
    }
}

fn id_of(pair: WithCopy<'_>, referent: Referent) -> Option<&str> {
    let external_name = pair.external_name();
    match referent.id {
        IdSource::ExternalName => external_name,
        IdSource::ExternalNameStarting(prefix) => external_name.filter(|name| name.starts_with(prefix)),
        IdSource::ExternalOrObjectName => external_name.or(Some(&pair.object.name)),
        IdSource::Property(key) => pair.object.for_provider()[key].word().or(external_name),
        IdSource::Status => None,
    }
}

fn required_id(pair: WithCopy, referent: Referent) -> Result<Str, String> {
    id_of(pair, referent).map(Str::from).ok_or_else(|| {
        format!("it refers to {}, whose manifest has no id in crossplane.io/external-name", pair.object.address())
    })
}

fn is_set(node: &Node) -> bool {
    node.word().is_some() || !node.items().is_empty()
}

fn names(refs: &Node) -> Vec<Option<&str>> {
    as_list(refs).iter().map(|one| one["name"].text()).collect()
}

fn as_list(node: &Node) -> &[Node] {
    if matches!(node.data, Data::List(_)) { node.items() } else { std::slice::from_ref(node) }
}

/// Whether it was left for Flux, envsubst or Terraform to fill in.
fn is_placeholder(node: &Node) -> bool {
    node.text().is_some_and(|text| text.split_once("${").is_some_and(|(_, rest)| rest.contains('}')))
}

pub fn needs_resolving(node: &Node) -> bool {
    let refers = |key: &str| ["Ref", "Refs", "Selector"].iter().any(|suffix| key.ends_with(suffix));
    is_placeholder(node)
        || node.items().iter().any(needs_resolving)
        || node.entries().iter().any(|(key, value)| refers(key) || needs_resolving(value))
}
