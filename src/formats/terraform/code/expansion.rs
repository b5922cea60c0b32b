//! The instances that `count` or `for_each` makes of a block.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::super::address::Key;
use super::super::hcl::{Block, Scope, Value, evaluate};
use crate::document::Unknown;

const MAX_COUNT: u64 = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Once,
    Count,
    ForEach,
}

pub struct Expansion {
    pub repeat: Repeat,
    /// Each instance's `each.value`.
    pub instances: Result<BTreeMap<Key, Value>, Unknown>,
}

/// What `count` and `each` stand for in one instance of a block.
#[derive(Clone)]
pub struct Each {
    pub key: Key,
    pub value: Value,
}

impl Each {
    pub const NONE: Self = Self { key: Key::None, value: Value::Null };
}

impl Expansion {
    pub fn of(block: &Block, scope: &dyn Scope) -> Self {
        let repeat = Repeat::of(block);
        let argument = |name| block.body.argument(name).map_or(Value::Null, |one| evaluate(&one.expression, scope));
        let instances = match repeat {
            Repeat::Once => once(block, scope),
            Repeat::Count => counted(&argument("count"), scope),
            Repeat::ForEach => keyed(&argument("for_each")),
        };
        Self { repeat, instances }
    }

    /// `None` if the code is known to make no such instance.
    pub fn each(&self, key: &Key) -> Option<Each> {
        let value = match &self.instances {
            Ok(instances) => instances.get(key)?.clone(),
            Err(unknown) => Value::Unknown(unknown.clone()),
        };
        Some(Each { key: key.clone(), value })
    }

    /// The instances' values, as a reference to the whole block gives them.
    pub fn gather<'k>(&self, keys: impl Iterator<Item = &'k Key>, value_of: impl Fn(&Key) -> Value) -> Value {
        let mut values = keys.map(|key| (key, value_of(key)));
        match self.repeat {
            Repeat::Once => values.next().map_or(Value::Null, |(_, value)| value),
            Repeat::Count => Value::List(Arc::new(values.map(|(_, value)| value).collect())),
            Repeat::ForEach => {
                let named = values.map(|(key, value)| (key.to_value().text().unwrap_or_default(), value));
                Value::Map(Arc::new(named.collect()))
            }
        }
    }
}

impl Repeat {
    pub fn of(block: &Block) -> Self {
        if block.body.argument("count").is_some() {
            Self::Count
        } else if block.body.argument("for_each").is_some() {
            Self::ForEach
        } else {
            Self::Once
        }
    }
}

/// OpenTofu can switch a block off with `enabled`.
fn once(block: &Block, scope: &dyn Scope) -> Result<BTreeMap<Key, Value>, Unknown> {
    let enabled = block.body.blocks_of("lifecycle").find_map(|lifecycle| lifecycle.body.argument("enabled"));
    match enabled.map(|enabled| evaluate(&enabled.expression, scope)) {
        None | Some(Value::Bool(true)) => Ok(BTreeMap::from([(Key::None, Value::Null)])),
        Some(Value::Bool(false)) => Ok(BTreeMap::new()),
        Some(other) => Err(why_unknown(&other, "enabled is not true or false")),
    }
}

fn counted(count: &Value, scope: &dyn Scope) -> Result<BTreeMap<Key, Value>, Unknown> {
    let Some(number) = count.text().and_then(|text| text.parse::<u64>().ok()) else {
        return Err(why_unknown(count, "count is not a whole number"));
    };
    if number > MAX_COUNT || !scope.budget().spend(number as _) {
        return Err(format!("count is past the limit of {MAX_COUNT}").into());
    }
    Ok((0..number).map(|index| (Key::Index(index), Value::Null)).collect())
}

fn keyed(for_each: &Value) -> Result<BTreeMap<Key, Value>, Unknown> {
    const NO_COLLECTION: &str = "for_each is not a map or a set of strings";
    match for_each {
        Value::Map(entries) => Ok(entries.iter().map(|(key, value)| (Key::Name(key.clone()), value.clone())).collect()),
        // The empty side of `enabled ? toset(names) : []`.
        Value::List(items) if items.is_empty() => Ok(BTreeMap::new()),
        Value::Set(members) => {
            let keyed = |member: &Value| match member {
                Value::String(key) => Ok((Key::Name(key.clone()), member.clone())),
                other => Err(why_unknown(other, NO_COLLECTION)),
            };
            members.iter().map(keyed).collect()
        }
        other => Err(why_unknown(other, NO_COLLECTION)),
    }
}

/// Why a value cannot be used: it is not known, or it is of the wrong type.
pub fn why_unknown(value: &Value, if_known: &'static str) -> Unknown {
    match value {
        Value::Unknown(unknown) => unknown.clone(),
        _ => if_known.into(),
    }
}
