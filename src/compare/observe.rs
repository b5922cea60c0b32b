//! What is known of an instance's live value, and how it stands to an expected one.

use std::borrow::Cow;
use std::sync::Arc;

use super::Sheet;
use super::expect::{is_device, is_interface};
use crate::kinds::aws::instance::*;
use crate::model::{Call, Kind, Need, Path, Purpose, Seen, Str, Value};

pub const UNREPORTED: &str = "the API's answer does not include it";
const SSM: &str = "resolve:ssm:";

pub enum Likeness {
    Equal,
    Different,
    Unverified(Arc<str>),
}

/// Compares two values of a field on a live resource, where more than was asked for can be fine.
pub fn compare(path: &Path, expected: &Value, live: &Value) -> Likeness {
    let equal = match (expected, live) {
        (Value::Unknown(why), _) | (_, Value::Unknown(why)) => return Likeness::Unverified(why.reason.clone()),
        (Value::Flag(false), Value::Flag(true)) if path.field == VOLUME_ENCRYPTED => {
            return Likeness::Unverified(
                "it is encrypted, as EBS encryption by default or an encrypted snapshot overrules false".into(),
            );
        }
        (Value::Number(least), Value::Number(number)) if path.field.floor => number >= least,
        (Value::Number(0.0), Value::None) => true,
        (Value::None, Value::Number(0.0)) if path.field.enforced => true,
        (Value::Flag(false), Value::None) if path.field.optional => true,
        (Value::Set(least), live) if path.field.floor => least.iter().all(|member| live.members().contains(member)),
        _ => expected.same(live, path.field.kind),
    };
    if equal { Likeness::Equal } else { Likeness::Different }
}

pub fn is_from_ssm(value: &Value) -> bool {
    value.text().is_some_and(|text| text.starts_with(SSM))
}

impl<'a> Sheet<'a> {
    /// The instance's value. Asks for it, if it takes a call of its own.
    pub fn observe(&mut self, path: &Path) -> Cow<'a, Value> {
        let unknown = |reason: &str| Cow::Owned(Value::unknown(reason));
        let call = match path.field.seen {
            Seen::Never(reason) => return unknown(reason),
            Seen::In(call, _) => call,
        };
        let found = self.live.at(path);
        let burstable = || {
            self.live
                .text(TYPE)
                .is_none_or(|name| name.starts_with('t') && name[1..].starts_with(|c: char| c.is_ascii_digit()))
        };
        match call.purpose {
            Purpose::Batch if !burstable() => return unknown("only burstable types have CPU credits"),
            Purpose::Batch => self.needs.push(Need::Batch(call, self.id().into())),
            Purpose::Attribute if self.declaration.is_some() || self.judge.terms.deep => {
                self.needs.push(Need::Attribute(self.id().into(), path.field));
            }
            Purpose::Attribute if found.is_none() && !self.judge.estate.recorded => {
                return unknown("members' attributes are read only with --deep");
            }
            _ => {}
        }
        if let Some(value) = found {
            return Cow::Borrowed(value);
        }
        let unseen =
            || Cow::Owned(Value::unknown(self.judge.estate.unseen.get(&call).cloned().unwrap_or(UNREPORTED.into())));
        if self.lacks_attachment(path) {
            return Cow::Owned(Value::None);
        }
        let was_read = match call {
            _ if call.is_per_resource() => false,
            _ if call == DESCRIBE_VOLUMES => self.live.entry(VOLUME_SIZE, path.outer_key()).is_some(),
            _ if is_interface(path) => self.live.entry(NIC_ID, path.outer_key()).is_some(),
            _ => true,
        };
        if was_read && path.field.optional { Cow::Owned(Value::None) } else { unseen() }
    }

    /// Whether the path lies on a device or interface that the instance is known not to have.
    pub fn lacks_attachment(&self, path: &Path) -> bool {
        let lacks = |field| !self.live.each(field).is_empty() && self.live.entry(field, path.outer_key()).is_none();
        let has_no_volume = || self.live.each(VOLUME_ID).is_empty() && self.has_instance_store_root();
        (is_device(path) && path.outer_key() != ROOT && (lacks(VOLUME_ID) || has_no_volume()))
            || (is_interface(path) && lacks(NIC_ID))
    }

    /// An expected value in the terms that the instance reports: group names, key aliases and SSM images become ids.
    pub fn resolve<'v>(&mut self, path: &Path, value: &'v Value) -> Cow<'v, Value> {
        let text = value.text().unwrap_or_default();
        if path.field == GROUP_IDS && value.members().iter().any(|member| !member.starts_with("sg-")) {
            let named = self.live.each(GROUP_NAME_OF);
            let id_of = |name: &Str| {
                named
                    .iter()
                    .find(|group| group.value.text() == Some(name))
                    .map_or(name, |group| &group.path.key)
                    .clone()
            };
            Cow::Owned(Value::set(value.members().iter().map(id_of)))
        } else if path.field == MARKET && value.same(&Value::Text("on-demand".into()), Kind::Word) {
            // An instance reports only the other markets.
            Cow::Owned(Value::None)
        } else if let Some(name) = text.strip_prefix(SSM).filter(|_| path.field == IMAGE) {
            Cow::Owned(self.looked_up(name, Need::Parameter, GET_PARAMETERS))
        } else if let Some(at) = text.find("alias/").filter(|_| path.field.kind == Kind::Key) {
            let elsewhere = crate::model::Place::of_arn(text)
                .account
                .is_some_and(|account| account != self.judge.estate.scope.account);
            Cow::Owned(match elsewhere {
                true => Value::unknown(format!("{text} is another account's alias")),
                false => self.looked_up(&text[at..], Need::Alias, LIST_ALIASES),
            })
        } else {
            Cow::Borrowed(value)
        }
    }

    fn looked_up(&mut self, name: &str, need: fn(Str) -> Need, call: Call) -> Value {
        let estate = self.judge.estate;
        estate.resolved.get(name).cloned().unwrap_or_else(|| {
            self.needs.push(need(name.into()));
            let why = estate
                .unseen
                .get(&call)
                .map_or_else(|| format!("{} did not return it", call.permission()), ToString::to_string);
            Value::unknown(format!("{name} cannot be resolved: {why}"))
        })
    }
}
