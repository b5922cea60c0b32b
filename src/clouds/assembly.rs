//! Puts the items of many answers together as one estate.

use std::collections::HashMap;

use rayon::prelude::*;

use super::normalise::{Item, hinted_template};
use crate::kinds::aws::instance::VOLUME_ID;
use crate::model::{Entry, Estate, Fields, Path, Pool, ResourceKind, Str};

/// Adds items to an estate, and keeps the volumes that no instance has for those that come later.
#[derive(Default)]
pub struct Assembly {
    volumes: HashMap<Str, Fields>,
}

impl Assembly {
    pub fn add(&mut self, estate: &mut Estate, mut items: Vec<Item>) {
        // A second look is for what the first lacked. The rest have their volumes already.
        items.retain(|item| !matches!(item, Item::Resource(kind @ ResourceKind::Instance, id, _) if estate.get(*kind, id).is_some()));
        let volumes = items.extract_if(.., |item| matches!(item, Item::Volume(..)));
        self.volumes.extend(
            volumes.filter_map(|item| if let Item::Volume(id, fields) = item { Some((id, fields)) } else { None }),
        );
        items.par_iter_mut().with_min_len(500).for_each_init(Pool::default, |pool, item| {
            if let Item::Resource(_, _, fields) = item {
                self.attach_volumes(fields, pool);
            }
        });
        let rest: Vec<Item> = items.extract_if(.., |item| !matches!(item, Item::Resource(..))).collect();
        let mut of_stacks = Vec::new();
        for item in items.into_iter().chain(rest) {
            match item {
                Item::Resource(kind, id, fields) => {
                    for volume in fields.each(VOLUME_ID).iter().filter_map(|device| device.value.text()) {
                        self.volumes.remove(volume);
                    }
                    estate.all_mut(kind).insert(id, fields);
                }
                Item::Detail(kind, id, entries) => {
                    if let Some(fields) = estate.all_mut(kind).get_mut(&id) {
                        fields.extend(entries);
                    }
                }
                Item::TemplateHint(id, name, number, is_default)
                    if estate.recorded && estate.unlisted(ResourceKind::Template).is_some() =>
                {
                    let fields = hinted_template(estate.get(ResourceKind::Template, &id), name, number, is_default);
                    estate.all_mut(ResourceKind::Template).insert(id, fields);
                }
                Item::TemplateHint(..) | Item::Volume(..) | Item::Nothing => {}
                Item::Stack(item) => of_stacks.push(item),
                Item::Resolved(name, value) => drop(estate.resolved.insert(name, value)),
                Item::Rollout(group, rollout) => drop(estate.rollouts.insert(group, rollout)),
            }
        }
        self.volumes.shrink_to_fit();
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
