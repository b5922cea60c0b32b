//! What a reference to a resource stands for: what the state has of it, where that can be trusted and shown.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::super::address::{Address, Key, block_name};
use super::super::hcl::{Block, Step, Value};
use super::super::instance::Instance;
use super::super::sensitive;
use super::expansion::{Expansion, Repeat};
use super::scope::{Site, not_declared, sensitive};
use crate::document::{Data, Node, Str};

/// State does not mark every secret, so of its text only the attributes whose names end in these words are used.
const NO_SECRETS: &[&str] = &[
    "address",
    "addresses",
    "ami",
    "arn",
    "arns",
    "block",
    "blocks",
    "bucket",
    "dns",
    "domain",
    "endpoint",
    "fqdn",
    "groups",
    "hex",
    "id",
    "ids",
    "ip",
    "ips",
    "name",
    "names",
    "prefix",
    "profile",
    "protocol",
    "region",
    "size",
    "tags",
    "type",
    "url",
    "version",
    "zone",
    "zones",
];

/// The state's instances, by the address that the code gives their block.
#[derive(Default)]
pub struct Stored<'a> {
    blocks: HashMap<Address, BTreeMap<Key, StoredInstance<'a>>>,
    pub has_data_sources: bool,
}

pub struct StoredInstance<'a> {
    pub instance: &'a Instance<'a>,
    attributes: OnceCell<Node>,
}

impl<'a> Stored<'a> {
    /// `addresses` has one for each instance.
    pub fn of(addresses: &[Address], instances: &'a [Instance<'a>]) -> Self {
        let mut stored = Self::default();
        for (address, instance) in addresses.iter().zip(instances) {
            stored.insert(address.clone(), instance);
        }
        stored
    }

    pub fn with_data_sources(mut self, data_sources: &'a [Instance<'a>]) -> Self {
        self.has_data_sources = true;
        for instance in data_sources {
            let mut address = Address::parse(&instance.address).unwrap_or_default();
            if let Some(last) = address.steps.last_mut() {
                last.block = block_name("data", &last.block);
            }
            self.insert(address, instance);
        }
        self
    }

    fn insert(&mut self, mut address: Address, instance: &'a Instance<'a>) {
        let Some(last) = address.steps.last_mut() else { return };
        let key = std::mem::take(&mut last.key);
        self.blocks.entry(address).or_default().insert(key, StoredInstance { instance, attributes: OnceCell::new() });
    }

    pub fn instances(&self, module: &Address, block: &str) -> Option<&BTreeMap<Key, StoredInstance<'a>>> {
        self.blocks.get(&module.with(block, Key::None))
    }
}

impl StoredInstance<'_> {
    pub fn attributes(&self) -> &Node {
        self.attributes.get_or_init(|| self.instance.last_seen())
    }
}

impl Site<'_, '_> {
    /// As `Scope::look_up`, for the steps after a resource's name.
    pub(super) fn resource(&self, name: &str, steps: &[Step]) -> (Value, usize) {
        let Some(block) = self.block(name) else { return (not_declared(name), 0) };
        let expansion = self.expansion(name, block);
        let stored = self.evaluation.stored.instances(&self.module.address, name);
        let named = match (expansion.repeat, steps) {
            (Repeat::Once, [Step::Name(attribute), ..]) => Some((Key::None, attribute, 1)),
            (Repeat::Count | Repeat::ForEach, [Step::Index(key), Step::Name(attribute), ..]) => {
                Key::of_value(key).map(|key| (key, attribute, 2))
            }
            _ => None,
        };
        let referent = |key: &Key| Referent::new(self, block, &expansion, key, stored?.get(key)?);
        if let Some((key, attribute, used)) = named
            && let Some(referent) = referent(&key)
        {
            let value = self.remembered(&format!("{name}[{key:?}].{attribute}"), |_| referent.attribute(attribute));
            return (value, used);
        }
        let whole = |key: &Key| match referent(key) {
            Some(referent) => referent.whole(),
            None => Value::unknown(format!("{name} is not in the state")),
        };
        let value = self.remembered(name, |_| match (&expansion.instances, stored) {
            (Ok(instances), _) => expansion.gather(instances.keys(), whole),
            (Err(_), Some(stored)) if has_no_gaps(stored) => expansion.gather(stored.keys(), whole),
            (Err(why), _) => Value::Unknown(why.clone()),
        });
        (value, 0)
    }
}

/// A counted instance that is gone would move the later ones up.
fn has_no_gaps(stored: &BTreeMap<Key, StoredInstance>) -> bool {
    !matches!(stored.keys().next_back(), Some(Key::Index(last)) if *last as usize >= stored.len())
}

/// One resource instance that something refers to.
struct Referent<'r, 'e, 'a> {
    site: Site<'e, 'a>,
    block: &'r Block,
    attributes: &'r Node,
    marked: Vec<Vec<Str>>,
}

impl<'r, 'e, 'a> Referent<'r, 'e, 'a> {
    fn new(
        site: &Site<'e, 'a>,
        block: &'r Block,
        expansion: &Expansion,
        key: &Key,
        stored: &'r StoredInstance,
    ) -> Option<Self> {
        let marked = sensitive::marked_paths(&stored.instance.sensitive_marks());
        Some(Self { site: site.within(expansion.each(key)?), block, attributes: stored.attributes(), marked })
    }

    fn whole(&self) -> Value {
        let names = self.attributes.entries().iter().map(|(name, _)| name);
        Value::Map(Arc::new(names.map(|name| (name.clone(), self.attribute(name))).collect()))
    }

    fn attribute(&self, name: &str) -> Value {
        if self.marked.iter().any(|path| path.first().is_some_and(|first| first == name)) {
            return sensitive();
        }
        let last_word = name.rsplit('_').next().unwrap_or_default();
        let stored = match self.attributes.get(name) {
            // Those of `terraform_remote_state`, which are stored beside their types.
            Some(stored) if name == "outputs" && stored.get("type").is_some() => return only_ids(&stored["value"]),
            Some(stored) if NO_SECRETS.contains(&last_word) || is_number_or_flag(stored) => Value::from_node(stored),
            _ => return Value::unknown(format!("it rests on the {name} of a resource")),
        };
        // Where the two differ, it is not known which the next plan would use.
        match self.block.body.argument(name).map(|argument| self.site.value_of(argument)) {
            Some(Value::Unknown(why)) if why.is_secret => Value::Unknown(why),
            Some(written) if differs(&written, &stored) => {
                Value::unknown(format!("the code and the state differ on a {name}"))
            }
            _ => stored,
        }
    }
}

/// Keeps only AWS's ids and networks, since nothing says which of the rest are secrets.
fn only_ids(node: &Node) -> Value {
    let is_id = |text: &str| {
        let digits = text.split_once('-').map_or("", |(_, digits)| digits);
        [8, 17].contains(&digits.len()) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    match &node.data {
        Data::Map(entries) => Value::map(entries.iter().map(|(key, value)| (key.clone(), only_ids(value))).collect()),
        Data::List(items) => Value::list(items.iter().map(only_ids).collect()),
        Data::Scalar { text, .. } if is_id(text) || text.parse::<ipnet::IpNet>().is_ok() => Value::from_node(node),
        _ => Value::unknown("it rests on an output of another state"),
    }
}

fn is_number_or_flag(node: &Node) -> bool {
    matches!(node.data, Data::Scalar { quoted: false, .. })
}

/// Whether what is known of a written value is not what the state has. Null leaves the value to the provider.
pub fn differs(written: &Value, stored: &Value) -> bool {
    match (written, stored) {
        (Value::Unknown(_) | Value::Null, _) | (_, Value::Unknown(_)) => false,
        (Value::Map(written), Value::Map(stored)) => {
            let has_other_key = stored.keys().any(|key| !written.contains_key(key));
            has_other_key || written.iter().any(|(key, value)| differs(value, stored.get(key).unwrap_or(&Value::Null)))
        }
        (Value::List(written) | Value::Set(written), Value::List(stored)) => {
            written.len() != stored.len() || written.iter().zip(stored.iter()).any(|(one, other)| differs(one, other))
        }
        _ => written.text() != stored.text(),
    }
}
