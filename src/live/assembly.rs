//! Puts the items of many answers together as one estate.

use std::collections::HashMap;

use super::normalise::{Item, hinted_template};
use crate::model::table::instance::VOLUME_ID;
use crate::model::{Call, Entry, Estate, Fields, Path, Pool, ResourceKind, Str};

/// Adds items to an estate, and keeps the volumes for instances that come later.
#[derive(Default)]
pub struct Assembly {
    volumes: HashMap<Str, Fields>,
}

impl Assembly {
    pub fn add(&mut self, estate: &mut Estate, mut items: Vec<Item>) {
        items.sort_by_cached_key(|item| match item {
            Item::Volume(..) => 0,
            Item::Resource(..) => 1,
            _ => 2,
        });
        let (mut of_stacks, mut pool) = (Vec::new(), Pool::default());
        for item in items {
            match item {
                Item::Volume(id, entries) => drop(self.volumes.insert(id, entries)),
                Item::Resource(kind, id, mut fields) => {
                    self.attach_volumes(&mut fields, &mut pool);
                    estate.all_mut(kind).insert(id, fields);
                }
                Item::Detail(kind, id, entries) => {
                    if let Some(fields) = estate.all_mut(kind).get_mut(&id) {
                        fields.extend(entries);
                    }
                }
                Item::TemplateHint(id, name, number, is_default)
                    if estate.recorded && estate.unseen.contains_key(&Call::Templates) =>
                {
                    let fields = hinted_template(estate.get(ResourceKind::Template, &id), name, number, is_default);
                    estate.all_mut(ResourceKind::Template).insert(id, fields);
                }
                Item::TemplateHint(..) | Item::Nothing => {}
                Item::Stack(item) => of_stacks.push(item),
                Item::Resolved(name, value) => drop(estate.resolved.insert(name, value)),
                Item::Rollout(group, rollout) => drop(estate.rollouts.insert(group, rollout)),
            }
        }
        if !of_stacks.is_empty() {
            super::stacks::add(estate, of_stacks, None);
        }
    }

    fn attach_volumes(&self, instance: &mut Fields, pool: &mut Pool) {
        let mut entries = Vec::new();
        for device in instance.each(VOLUME_ID) {
            let volume = device.value.text().and_then(|id| self.volumes.get(id)).into_iter().flat_map(Fields::entries);
            let keyed = |path: &Path| Path { field: path.field, key: device.path.key.clone() + &path.key };
            entries.extend(volume.map(|entry| pool.share(Entry::new(keyed(&entry.path), entry.value.clone()).into())));
        }
        if !entries.is_empty() {
            instance.extend(entries);
        }
    }
}
