//! Puts the items of many answers together as one estate.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::{Item, stacks};
use crate::model::{Entry, Estate, FieldId, Fields, Path, Provider, ResourceKind, Str};

/// Fewer resources than this are not worth a thread.
const RESOURCES_A_THREAD: usize = 500;

/// Adds items to an estate. It keeps the parts that no resource has, for the resources that come later.
#[derive(Default)]
pub struct Assembly {
    parts: HashMap<Str, Fields>,
    /// The groups of which a refresh has been added.
    refreshed: HashSet<Str>,
}

impl Assembly {
    pub fn add(&mut self, estate: &mut Estate, mut items: Vec<Item>) {
        // An instance that is listed again keeps its fields, which include what other calls have added.
        items.retain(|item| !is_known_instance(estate, item));
        self.attach_parts(estate.scope.provider, &mut items);

        // Resources go first, since details are added to them.
        let others: Vec<Item> = items.extract_if(.., |item| !matches!(item, Item::Resource { .. })).collect();
        let mut of_stacks = Vec::new();
        for item in items.into_iter().chain(others) {
            match item {
                Item::Resource { kind, id, fields } => {
                    self.forget_parts_of(part_ids(estate.scope.provider, kind), &fields);
                    estate.all_mut(kind).insert(id, fields);
                }
                Item::Detail { kind, id, entries } => {
                    if let Some(fields) = estate.all_mut(kind).get_mut(&id) {
                        fields.extend(entries.into_iter().map(Entry::shared));
                    }
                }
                Item::TemplateHint(hint) => {
                    if estate.recorded && estate.unlisted(ResourceKind::Template).is_some() {
                        let template = estate.all_mut(ResourceKind::Template).entry(hint.id.clone()).or_default();
                        hint.add_to(template);
                    }
                }
                Item::Stack(item) => of_stacks.push(*item),
                Item::Resolved { name, value } => {
                    estate.resolved.insert(name, value);
                }
                Item::Rollout { group, rollout } => {
                    // A group's refreshes come newest first.
                    let is_newest = self.refreshed.insert(group.clone());
                    if let Some(rollout) = rollout.filter(|rollout| is_newest || rollout.is_running()) {
                        estate.rollouts.insert(group, *rollout);
                    }
                }
                Item::LaunchConfiguration { name, data } => {
                    estate.launch_configurations.insert(name, data);
                }
                Item::NodeClaim(claim) => {
                    estate.node_claims.insert(claim.instance.clone(), claim);
                }
                Item::Image(image) => {
                    let is_known_better = estate.images.get(&image.id).is_some_and(|known| known.is_listed);
                    if image.is_listed || !is_known_better {
                        estate.images.insert(image.id.clone(), *image);
                    }
                }
                Item::Existing { call, id } => {
                    estate.existing.insert((call, id));
                }
                Item::Scheduled { instance, event } => estate.scheduled.entry(instance).or_default().push(event),
                Item::Part { .. } | Item::Unidentified { .. } | Item::Nothing => {}
            }
        }
        self.parts.shrink_to_fit();
        if !of_stacks.is_empty() {
            stacks::add(estate, of_stacks, None);
            stacks::index_resources(estate);
        }
    }

    /// Takes the parts out of `items`, and gives each resource among them the fields of its own.
    fn attach_parts(&mut self, provider: Provider, items: &mut Vec<Item>) {
        for item in items.extract_if(.., |item| matches!(item, Item::Part { .. })) {
            if let Item::Part { id, fields } = item {
                self.parts.insert(id, fields);
            }
        }
        items.par_iter_mut().with_min_len(RESOURCES_A_THREAD).for_each(|item| {
            if let Item::Resource { kind, fields, .. } = item
                && let Some(ids) = part_ids(provider, *kind)
            {
                self.attach(ids, fields);
            }
        });
    }

    /// Each part's fields go under the key that its id is under, as a volume's go under its device.
    fn attach(&self, ids: FieldId, resource: &mut Fields) {
        let mut entries = Vec::new();
        for slot in resource.each(ids) {
            let Some(part) = slot.value.text().and_then(|id| self.parts.get(id)) else { continue };
            for entry in part.entries() {
                let path = Path { field: entry.path.field, key: slot.path.key.clone() + &entry.path.key };
                entries.push(Entry::new(path, entry.value.clone()).shared());
            }
        }
        if !entries.is_empty() {
            resource.extend(entries);
        }
    }

    fn forget_parts_of(&mut self, ids: Option<FieldId>, resource: &Fields) {
        let Some(ids) = ids else { return };
        for id in resource.each(ids).iter().filter_map(|slot| slot.value.text()) {
            self.parts.remove(id);
        }
    }
}

fn part_ids(provider: Provider, kind: ResourceKind) -> Option<FieldId> {
    kind.in_cloud(provider)?.part_ids()
}

fn is_known_instance(estate: &Estate, item: &Item) -> bool {
    let Item::Resource { kind: ResourceKind::Instance, id, .. } = item else { return false };
    estate.get(ResourceKind::Instance, id).is_some()
}
