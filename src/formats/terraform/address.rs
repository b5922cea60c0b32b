//! Addresses such as `module.a["x.y"].aws_instance.web[0]`, whose keys can hold dots and brackets.

use std::fmt;

use compact_str::format_compact;

use super::hcl::{self, Reference, Value};
use crate::document::Str;

const MODULE: &str = "module";

/// Which instance of a block, under `count` or `for_each`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    #[default]
    None,
    Index(u64),
    Name(Str),
}

/// One module call or resource on the way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// `module.a` or `aws_instance.web`.
    pub block: Str,
    pub key: Key,
}

/// Its last step is a resource, or a module call where it names a whole module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    pub steps: Vec<Step>,
}

impl Key {
    pub fn of_value(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) if *number >= 0.0 && number.fract() == 0.0 => Some(Self::Index(*number as u64)),
            Value::String(name) => Some(Self::Name(name.clone())),
            _ => None,
        }
    }

    pub fn to_value(&self) -> Value {
        match self {
            Self::None => Value::Null,
            Self::Index(index) => Value::Number(*index as f64),
            Self::Name(name) => Value::String(name.clone()),
        }
    }

    /// The key that `text` starts with, and the rest.
    fn parse(text: &str) -> Option<(Self, &str)> {
        let Some(inside) = text.strip_prefix('[') else { return Some((Self::None, text)) };
        if !inside.starts_with('"') {
            let (digits, rest) = inside.split_once(']')?;
            return Some((Self::Index(digits.parse().ok()?), rest));
        }
        let mut strings = serde_json::Deserializer::from_str(inside).into_iter::<String>();
        let name = strings.next()?.ok()?.replace("$${", "${").replace("%%{", "%{");
        Some((Self::Name(name.into()), inside[strings.byte_offset()..].strip_prefix(']')?))
    }
}

impl Step {
    pub fn is_module(&self) -> bool {
        self.type_name() == MODULE
    }

    pub fn type_name(&self) -> &str {
        self.block.split('.').next().unwrap_or_default()
    }
}

pub fn block_name(type_name: &str, name: &str) -> Str {
    format_compact!("{type_name}.{name}")
}

impl Address {
    pub fn parse(mut text: &str) -> Option<Self> {
        let mut steps = Vec::new();
        while !text.is_empty() {
            let name_start = text.find('.')? + 1;
            let end = text[name_start..].find(['.', '[']).map_or(text.len(), |length| name_start + length);
            let (key, rest) = Key::parse(&text[end..])?;
            steps.push(Step { block: text[..end].into(), key });
            text = rest.strip_prefix('.').unwrap_or(rest);
        }
        Some(Self { steps })
    }

    /// The address that a reference starts with, and the attributes after it. `None` if a key is not known.
    pub fn of_reference(reference: &Reference) -> Option<(Self, &[hcl::Step])> {
        let mut address = Self::default();
        let mut type_name = &reference.root;
        let mut rest = &reference.steps[..];
        loop {
            let (hcl::Step::Name(name), after_name) = rest.split_first()? else { return None };
            rest = after_name;
            let mut key = Key::None;
            if let [hcl::Step::Index(index), after_key @ ..] = rest {
                key = Key::of_value(index)?;
                rest = after_key;
            }
            address.steps.push(Step { block: block_name(type_name, name), key });
            match rest {
                [hcl::Step::Name(next), after_type @ ..] if type_name == MODULE => {
                    type_name = next;
                    rest = after_type;
                }
                _ => return Some((address, rest)),
            }
        }
    }

    pub fn with(&self, block: &str, key: Key) -> Self {
        let mut steps = self.steps.clone();
        steps.push(Step { block: block.into(), key });
        Self { steps }
    }

    /// The names of its blocks, without keys.
    pub fn blocks(&self) -> Vec<Str> {
        self.steps.iter().map(|step| step.block.clone()).collect()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (position, Step { block, key }) in self.steps.iter().enumerate() {
            write!(formatter, "{}{block}", if position == 0 { "" } else { "." })?;
            match key {
                Key::None => {}
                Key::Index(index) => write!(formatter, "[{index}]")?,
                Key::Name(name) => write!(formatter, "[{}]", serde_json::Value::from(name.as_str()))?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_reads_back_whatever_its_keys_hold() {
        let mut random = fastrand::Rng::with_seed(15);
        let pieces = ["a", ".", "[", "]", "\"", "\\", "é", "\n", "module.", " "];
        for _ in 0..500 {
            let mut address = Address::default();
            for block in ["module.a", "module.b-1", "aws_instance.web"] {
                let key = match random.u8(0..3) {
                    0 => Key::None,
                    1 => Key::Index(random.u64(0..1000)),
                    _ => Key::Name((0..random.usize(0..6)).map(|_| random.choice(pieces).unwrap()).collect()),
                };
                address = address.with(block, key);
            }
            assert_eq!(Address::parse(&address.to_string()), Some(address));
        }
    }
}
