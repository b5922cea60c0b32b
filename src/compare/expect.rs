//! Turns declared fields and launch template data into what is expected of one instance.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use compact_str::format_compact;

use crate::kinds::aws::instance::*;
use crate::model::{Entry, Fields, KEY_SEPARATOR, Path, Str, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    Template,
    /// A group's or fleet's override.
    Owner,
    Declaration,
}

#[derive(Clone)]
pub struct Want<'a> {
    /// Any one of these will do. Only overrides give more than one.
    pub values: Vec<Cow<'a, Value>>,
    pub layer: Layer,
    pub entry: Option<&'a Entry>,
}

/// By the instance's own paths.
#[derive(Clone, Default)]
pub struct Expected<'a>(pub BTreeMap<Path, Want<'a>>);

impl<'a> Expected<'a> {
    /// What `layers` ask of `live`. A later layer wins over an earlier one, field by field.
    pub fn of(layers: &[(&'a Fields, Layer)], live: &Fields) -> Self {
        let mut expected = Self::default();
        for (fields, layer) in layers {
            let mut own = Self::default();
            // Tags given for the launch come first, so that the instance's and the volumes' own win.
            for entry in fields.each(LAUNCH_TAGS) {
                launch_tag_paths(entry, layers, live).into_iter().for_each(|path| own.add(path, entry, *layer));
            }
            for entry in fields.entries() {
                if let Some(path) = on_instance(&entry.path, live) {
                    own.add(path, entry, *layer);
                }
            }
            expected.0.append(&mut own.0);
        }
        expected
    }

    fn add(&mut self, path: Path, entry: &'a Entry, layer: Layer) {
        let value = match self.value(&path).filter(|_| path.field == GROUP_IDS) {
            // Groups can be given both by name and by id.
            Some(Value::Unknown(_)) => return,
            Some(other) if !matches!(entry.value, Value::Unknown(_)) => {
                Cow::Owned(Value::set(other.members().iter().chain(entry.value.members()).cloned()))
            }
            _ => Cow::Borrowed(&entry.value),
        };
        self.0.insert(path, Want { values: vec![value], layer, entry: Some(entry) });
    }

    pub fn value(&self, path: &Path) -> Option<&Value> {
        self.0.get(path)?.values.first().map(Cow::as_ref)
    }

    /// With the first value of each.
    pub fn into_entries(self) -> Vec<Entry> {
        self.0.into_iter().map(|(path, want)| Entry::new(path, want.values[0].clone().into_owned())).collect()
    }

    pub fn overrule(&mut self, path: Path, values: Vec<Cow<'a, Value>>) {
        self.0.insert(path, Want { values, layer: Layer::Owner, entry: None });
    }
}

/// Where an instance shows a declared field; `None` for one that is no property of the instance.
pub fn on_instance(path: &Path, live: &Fields) -> Option<Path> {
    let primary = path.key == "0";
    Some(match path.field {
        LAUNCH_TAGS | TEMPLATE_ID | TEMPLATE_NAME | TEMPLATE_VERSION => return None,
        field
            if !matches!(
                field.table(),
                crate::kinds::aws::instance::TABLE | crate::kinds::aws::instance::REQUIREMENTS
            ) =>
        {
            return None;
        }
        GROUP_NAMES => GROUP_IDS.into(),
        NIC_GROUPS if primary => GROUP_IDS.into(),
        NIC_SUBNET if primary => SUBNET.into(),
        NIC_PRIVATE_IP if primary => PRIVATE_IP.into(),
        field if is_device(path) => {
            let rest = &path.key[path.outer_key().len()..];
            Path { field, key: format_compact!("{}{rest}", device(path.outer_key(), live)) }
        }
        _ => path.clone(),
    })
}

pub fn is_device(path: &Path) -> bool {
    path.field.name.starts_with("BlockDeviceMappings[")
}

pub fn is_interface(path: &Path) -> bool {
    path.field.name.starts_with("NetworkInterfaces[")
}

/// The live name of a declared device: `/dev/` is optional, and the root need not be named.
fn device<'a>(declared: &'a str, live: &'a Fields) -> &'a str {
    if declared == ROOT {
        return live.text(ROOT_DEVICE).unwrap_or(declared);
    }
    let bare = |name| str::trim_start_matches(name, "/dev/");
    let mut attached = live.each(VOLUME_ID).iter().map(|entry| entry.path.key.as_str());
    attached.find(|name| bare(name) == bare(declared)).unwrap_or(declared)
}

/// Volume tags reach the volumes made at launch: the root, and those that are declared.
fn launch_tag_paths(entry: &Entry, layers: &[(&Fields, Layer)], live: &Fields) -> Vec<Path> {
    match entry.path.key.split_once(KEY_SEPARATOR) {
        Some(("instance", tag)) => vec![Path::new(TAGS, tag)],
        Some(("volume", tag)) => {
            let entries = layers.iter().flat_map(|(fields, _)| fields.entries());
            let made = entries
                .filter(|entry| is_device(&entry.path) && entry.path.field != VOLUME_ID)
                .map(|entry| entry.path.outer_key());
            let devices: BTreeSet<&str> = made.chain([ROOT]).map(|name| device(name, live)).collect();
            let attached = devices.into_iter().filter(|name| live.entry(VOLUME_ID, name).is_some());
            attached
                .map(|name| Path { field: VOLUME_TAGS, key: Str::from(name) + &KEY_SEPARATOR.to_string() + tag })
                .collect()
        }
        _ => vec![entry.path.clone()],
    }
}
