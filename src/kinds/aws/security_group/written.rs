//! Reads a block of rules, in any notation, into rules that have one peer each.

use super::notation::{Notation, Peers};
use super::rule::{self, ALLOWED, Direction, PeerType, Rule, UNKNOWN};
use crate::document::{Data, NULL, Node};
use crate::model::{Action, Path, Str, Unknown, Value};
use crate::reader::{InvalidValue, Reader};

const A_PROTOCOL: &str = "tcp, udp, icmp, icmpv6, -1 or a protocol's number";

pub struct WrittenRule<'n> {
    pub key: Str,
    /// Why some part of the key is not known.
    pub unknown: Option<Unknown>,
    pub description: &'n Node,
    /// The map or text that names its peer.
    pub peer: &'n Node,
    /// The key of the block that its peer is under.
    pub peer_key: &'static str,
    pub line: u32,
    /// A whole list of peers is unknown, so it stands for any number of rules.
    pub may_be_several: bool,
}

/// What was read of some blocks.
#[derive(Default)]
pub struct Written<'n> {
    pub rules: Vec<WrittenRule<'n>>,
    pub invalid_values: Vec<InvalidValue>,
}

/// A part of a rule in its normal form, or why that is not known.
type Part<T> = Result<T, Unknown>;

/// One peer of a block.
struct Peer<'n> {
    text: Part<Str>,
    of_type: PeerType,
    key: &'static str,
    node: &'n Node,
    description: &'n Node,
}

impl<'n> Written<'n> {
    /// `group_id` is what `self` stands for.
    pub fn read(&mut self, notation: &Notation, block: &'n Node, group_id: &Node) {
        let protocol = self.protocol(notation, block);
        let ports = match &protocol {
            Ok(protocol) if rule::has_ports(protocol) => Some(self.ports(notation, block, protocol)),
            _ => None,
        };
        let mut peers = Vec::new();
        for of_key in notation.peers {
            self.add_peers(notation, of_key, block, &mut peers);
        }
        peers.extend(itself(notation, block, group_id));

        for peer in peers {
            let rule = Rule {
                protocol: protocol.as_deref().unwrap_or(UNKNOWN),
                ports: ports.as_ref().map(|ports| ports.as_deref().unwrap_or(UNKNOWN)),
                peer: peer.text.as_deref().unwrap_or(peer.of_type.unknown()),
            };
            let mut parts = [&protocol, &peer.text].into_iter().chain(&ports);
            self.rules.push(WrittenRule {
                key: rule.key(),
                unknown: parts.find_map(|part| part.as_ref().err()).cloned(),
                description: peer.description,
                peer: peer.node,
                peer_key: peer.key,
                may_be_several: matches!(block[peer.key].data, Data::Unknown(_)),
                line: if peer.node.line > 0 { peer.node.line } else { block.line },
            });
        }
    }

    fn protocol(&mut self, notation: &Notation, block: &Node) -> Part<Str> {
        let node = &block[notation.protocol];
        if node.is_null() {
            return Err(format!("it has no {}", notation.protocol).into());
        }
        self.parse(notation.protocol, node, |text| rule::protocol(text).ok_or(A_PROTOCOL))
    }

    fn ports(&mut self, notation: &Notation, block: &Node, protocol: &str) -> Part<Str> {
        let mut port = |key: &str| match &block[key] {
            node if !node.is_null() => {
                let in_range = |text: &str| text.parse().ok().filter(|port: &i32| (-1..=65535).contains(port));
                self.parse(key, node, |text| in_range(text).ok_or("a number from -1 to 65535"))
            }
            _ if rule::is_icmp(protocol) => Ok(-1),
            _ => Err(format!("it has no {key}").into()),
        };
        let from = port(notation.from_port);
        let to = port(notation.to_port);
        Ok(rule::ports(protocol, from?, to?))
    }

    fn add_peers(&mut self, notation: &Notation, peers: &Peers, block: &'n Node, all: &mut Vec<Peer<'n>>) {
        for node in one_or_several(&block[peers.key]) {
            let mut name = node;
            let mut description = &block[notation.description];
            if !peers.named_by.is_empty() && matches!(node.data, Data::Map(_)) {
                let mut names = peers.named_by.iter().map(|key| &node[key]);
                name = names.find(|name| !is_unset(name)).unwrap_or(&NULL);
                description = &node[notation.description];
            } else if is_unset(node) {
                continue;
            }
            let text = if name.is_null() {
                Err(self.invalid(node.line, format!("each item of {} needs a `{}`", peers.key, peers.named_by[0])))
            } else {
                self.parse(peers.key, name, |text| peers.of_type.normal_form(text))
            };
            all.push(Peer { text, of_type: peers.of_type, key: peers.key, node, description });
        }
    }

    /// The error of `parse` says what the value should have been.
    fn parse<T>(&mut self, key: &str, node: &Node, parse: impl Fn(&str) -> Result<T, &'static str>) -> Part<T> {
        let message = match &node.data {
            Data::Unknown(why) => return Err(why.clone()),
            Data::Scalar { text, .. } => match parse(text.trim()) {
                Ok(value) => return Ok(value),
                Err(wanted) => format!("{key} must be {wanted}, not {:?}", format!("{text:.60}")),
            },
            _ => format!("{key} must be a single value, not {}", node.description()),
        };
        Err(self.invalid(node.line, message))
    }

    pub fn invalid(&mut self, line: u32, message: String) -> Unknown {
        self.invalid_values.push(InvalidValue { line, message: message.clone() });
        message.into()
    }

    /// Adds the rules to a declaration. `list` is the key that inline rules are under.
    pub fn declare(mut self, direction: &Direction, list: Option<&str>, reader: &mut Reader) {
        reader.invalid_values.append(&mut self.invalid_values);
        self.rules.sort_by(|a, b| a.key.cmp(&b.key));
        for repeats in self.rules.chunk_by(|a, b| a.key == b.key) {
            let rule = &repeats[0];
            let value = rule.unknown.clone().map_or_else(allowed, Value::Unknown);
            let spelling = list.unwrap_or(rule.peer_key);
            reader.add(Path::new(direction.rule, &rule.key), value, rule.line, spelling, Action::InPlace);

            let mut description = rule.description_value();
            if repeats.iter().any(|other| other.description_value() != description) {
                let is_secret = repeats.iter().any(|other| other.description.is_secret());
                let reason = "the rule is declared more than once, with different descriptions".into();
                description = Value::Unknown(Unknown { reason, is_secret });
            }
            if description != Value::None {
                let path = Path::new(direction.description, &rule.key);
                let spelling = list.unwrap_or("description");
                reader.add(path, description, rule.description.line, spelling, Action::InPlace);
            }
        }
    }
}

impl WrittenRule<'_> {
    pub fn description_value(&self) -> Value {
        match &self.description.data {
            Data::Unknown(why) => Value::Unknown(why.clone()),
            Data::Scalar { text, .. } if !text.trim().is_empty() => Value::Text(text.trim().into()),
            _ => Value::None,
        }
    }
}

/// The group as its own peer, if the block says that it is, or may say so.
fn itself<'n>(notation: &Notation, block: &'n Node, group_id: &Node) -> Option<Peer<'n>> {
    let key = notation.itself?;
    let node = &block[key];
    let text = match &node.data {
        Data::Unknown(why) => Err(why.clone()),
        _ if node.flag() != Some(true) => return None,
        _ => group_id.word().map(Str::from).ok_or_else(|| "the group's own id is not known".into()),
    };
    Some(Peer { text, of_type: PeerType::Group, key, node, description: &block[notation.description] })
}

pub fn allowed() -> Value {
    Value::Text(ALLOWED.into())
}

/// The items of a list, or else the one value.
pub fn one_or_several(node: &Node) -> &[Node] {
    match &node.data {
        Data::Null => &[],
        Data::List(items) => items,
        _ => std::slice::from_ref(node),
    }
}

fn is_unset(node: &Node) -> bool {
    node.is_null() || node.text() == Some("")
}
