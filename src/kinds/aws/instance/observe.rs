//! What is known of an instance's live values, and the form in which it reports them.

use std::borrow::Cow;

use super::expected::{is_device, is_interface};
use super::*;
use crate::compare::{Target, UNREPORTED};
use crate::kinds::aws::volume::DESCRIBE_VOLUMES;
use crate::model::{Call, Estate, FieldId, Fields, Kind, Need, Path, Place, Purpose, Seen, Str, Value};

/// The instance's value. Asks for it, if it takes a call of its own.
pub fn live_value<'a>(target: &Target<'a>, path: &Path, needs: &mut Vec<Need>) -> Cow<'a, Value> {
    let unknown = |reason: &str| Cow::Owned(Value::unknown(reason));
    let call = match path.field.seen {
        Seen::Never(reason) => return unknown(reason),
        Seen::In(call, _) => call,
    };
    let estate = target.context.estate;
    let found = target.live.at(path);
    if call == DESCRIBE_CREDITS {
        if !may_be_burstable(target.live) {
            return unknown("only burstable types have CPU credits");
        }
        needs.push(Need::Batch(call, target.id.clone()));
    } else if call.purpose == Purpose::Attribute && found.is_none() {
        if target.declaration.is_none() && !target.context.circumstances.wants_members_attributes {
            return unknown("a preview does not read it from a member");
        }
        needs.push(Need::attribute(&target.id, path.field));
    }
    if let Some(value) = found {
        return Cow::Borrowed(value);
    }
    if lacks_attachment(target.live, path) || (path.field.optional && was_read(target.live, path, call)) {
        return Cow::Owned(Value::None);
    }
    Cow::Owned(Value::unknown(estate.unseen.get(&call).cloned().unwrap_or(UNREPORTED.into())))
}

/// The burstable families are `t2`, `t3` and so on.
fn may_be_burstable(live: &Fields) -> bool {
    let Some(name) = live.text(TYPE) else { return true };
    name.strip_prefix('t').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

/// Whether the answer that would have this path was read.
fn was_read(live: &Fields, path: &Path, call: Call) -> bool {
    if call.is_per_resource() {
        false
    } else if call == DESCRIBE_VOLUMES {
        live.entry(VOLUME_SIZE, path.outer_key()).is_some()
    } else if is_interface(path) {
        live.entry(NIC_ID, path.outer_key()).is_some()
    } else {
        true
    }
}

/// Whether the path lies on a device or interface that the instance is known not to have.
pub fn lacks_attachment(live: &Fields, path: &Path) -> bool {
    let lacks = |id: FieldId| !live.each(id).is_empty() && live.entry(id, path.outer_key()).is_none();
    if is_device(path) {
        let has_no_volume = live.each(VOLUME_ID).is_empty() && has_instance_store_root(live);
        return path.outer_key() != ROOT && (lacks(VOLUME_ID) || has_no_volume);
    }
    is_interface(path) && lacks(NIC_ID)
}

pub fn has_instance_store_root(live: &Fields) -> bool {
    live.text(ROOT_TYPE) == Some("instance-store")
}

/// The name of the SSM parameter that EC2 takes the value from at each launch.
pub fn ssm_parameter(value: &Value) -> Option<&str> {
    value.text()?.strip_prefix("resolve:ssm:")
}

/// The id of the image that a launch which names this one would get today.
pub fn image_id(estate: &Estate, image: &str, needs: &mut Vec<Need>) -> Value {
    let image = Value::Text(image.into());
    match ssm_parameter(&image) {
        Some(name) => parameter_value(estate, name, needs),
        None => image,
    }
}

/// The SSM parameter that this image is named by, if SSM says that there is no such one.
pub fn absent_parameter(estate: &Estate, image: &str) -> Option<Str> {
    let image = Value::Text(image.into());
    ssm_parameter(&image).filter(|name| estate.resolved.get(*name) == Some(&Value::None)).map(Str::from)
}

/// What an SSM parameter holds, if that is an image or a release of one.
pub fn parameter_value(estate: &Estate, name: &str, needs: &mut Vec<Need>) -> Value {
    look_up(estate, name, Need::Parameter(name.into()), GET_PARAMETERS, needs)
}

/// An expected value as the instance reports it: group names, key aliases and SSM images become ids.
pub fn as_reported<'v>(target: &Target, path: &Path, value: &'v Value, needs: &mut Vec<Need>) -> Cow<'v, Value> {
    let estate = target.context.estate;
    if path.field == GROUP_IDS && value.members().iter().any(|member| !member.starts_with("sg-")) {
        return Cow::Owned(Value::set(value.members().iter().map(|name| group_id(target.live, name))));
    }
    if path.field == MARKET && value.same(&Value::Text("on-demand".into()), Kind::Word) {
        // An instance reports only the other markets.
        return Cow::Owned(Value::None);
    }
    if path.field == IMAGE
        && let Some(image) = value.text()
    {
        return Cow::Owned(image_id(estate, image, needs));
    }
    if path.field == STATE && value.text() == Some("stopped") && target.live.text(STATE) == Some("stopping") {
        return Cow::Owned(target.live.value(STATE).clone());
    }
    if path.field.kind == Kind::Key {
        return key_as_reported(estate, value, needs);
    }
    Cow::Borrowed(value)
}

/// A KMS key's alias becomes the key's id.
pub fn key_as_reported<'v>(estate: &Estate, value: &'v Value, needs: &mut Vec<Need>) -> Cow<'v, Value> {
    if let Some(key) = value.text()
        && let Some(start) = key.find("alias/")
    {
        if Place::of_arn(key).account.is_some_and(|account| account != estate.scope.account) {
            return Cow::Owned(Value::unknown(format!("{key} is another account's alias")));
        }
        let alias = &key[start..];
        return Cow::Owned(look_up(estate, alias, Need::Alias(alias.into()), LIST_ALIASES, needs));
    }
    Cow::Borrowed(value)
}

/// The id of the instance's security group that has this name, or else the name.
fn group_id(live: &Fields, name: &Str) -> Str {
    let group = live.each(GROUP_NAME_OF).iter().find(|group| group.value.text() == Some(name));
    group.map_or(name, |group| &group.path.key).clone()
}

fn look_up(estate: &Estate, name: &str, need: Need, call: Call, needs: &mut Vec<Need>) -> Value {
    match estate.resolved.get(name) {
        Some(Value::None) => return Value::unknown(format!("{name} does not exist")),
        Some(value) => return value.clone(),
        None => {}
    }
    needs.push(need);
    match estate.unseen.get(&call) {
        Some(why) => Value::unknown(format!("{name} cannot be resolved: {why}")),
        None => Value::unknown(format!("{name} cannot be resolved: {} did not return it", call.permission())),
    }
}
