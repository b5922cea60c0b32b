//! Walks the old and the new version of a type together, path by path.

use std::cmp::Ordering;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{DiffError, Mark, PropertyChange};
use crate::model::Str;
use crate::spec::{Family, Object, Property, ResourceType, Type, Update};

/// Far above the largest real type, which has some tens of thousands.
pub const MOST_PATHS: usize = 1_000_000;
pub const DEEPEST: usize = 100;
/// Types can share their properties, so a whole diff has limits of its own.
pub const MOST_PATHS_IN_ALL: usize = 20_000_000;
pub const MOST_CHANGES: usize = 500_000;
/// A path or a change counts once more for every so many bytes of names and allowed values.
const BYTES_PER_PATH: usize = 256;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sides<T> {
    pub old: T,
    pub new: T,
}

/// What all the types of one diff have counted against its limits.
#[derive(Default)]
pub struct Totals {
    paths: AtomicUsize,
    changes: AtomicUsize,
}

struct OverLimit;

pub fn property_changes(
    family: Family,
    name: &str,
    types: Sides<&ResourceType>,
    totals: &Totals,
) -> Result<Vec<PropertyChange>, DiffError> {
    let mut walk = DiffWalk {
        family,
        types,
        totals,
        path: String::new(),
        dots_in_names: Vec::new(),
        ancestors: Vec::new(),
        paths: 0,
        changes: Vec::new(),
    };
    let walked = walk.visit_objects(Sides { old: Some(types.old.root), new: Some(types.new.root) }, Sides::default());
    let paths_of_other_types = totals.paths.fetch_add(walk.paths, Relaxed);
    if paths_of_other_types > MOST_PATHS_IN_ALL || totals.changes.load(Relaxed) > MOST_CHANGES {
        return Err(DiffError::DiffTooLarge);
    }
    match walked {
        Ok(()) => Ok(walk.changes),
        Err(OverLimit) => Err(DiffError::TypeTooLarge(name.into())),
    }
}

struct DiffWalk<'a> {
    family: Family,
    types: Sides<&'a ResourceType>,
    totals: &'a Totals,
    path: String,
    dots_in_names: Vec<usize>,
    /// The indexes of the objects on the way here. Meeting a pair again is recursion, and ends the path.
    ancestors: Vec<Sides<Option<usize>>>,
    /// How many paths have been visited, weighted by their size.
    paths: usize,
    changes: Vec<PropertyChange>,
}

/// The update rules of one property.
#[derive(Clone, Copy)]
struct UpdateRules {
    declared: Sides<Option<Update>>,
    /// With those of its parents.
    effective: Sides<Option<Update>>,
}

impl<'a> DiffWalk<'a> {
    fn visit_objects(
        &mut self,
        indexes: Sides<Option<usize>>,
        inherited: Sides<Option<Update>>,
    ) -> Result<(), OverLimit> {
        if (indexes.old.is_none() && indexes.new.is_none()) || self.ancestors.contains(&indexes) {
            return Ok(());
        }
        let old_recurs = indexes.old.is_some() && self.ancestors.iter().any(|above| above.old == indexes.old);
        let new_recurs = indexes.new.is_some() && self.ancestors.iter().any(|above| above.new == indexes.new);
        self.ancestors.push(indexes);

        let types = self.types;
        let objects = Sides {
            old: indexes.old.map(|index| &types.old.objects[index]),
            new: indexes.new.map(|index| &types.new.objects[index]),
        };
        let mut remaining = Sides { old: properties_of(objects.old), new: properties_of(objects.new) };
        while let Some(properties) = take_first_by_name(&mut remaining) {
            self.paths += 1;
            if self.paths > MOST_PATHS || self.ancestors.len() > DEEPEST {
                return Err(OverLimit);
            }
            // Where one side recurs and the other is spelt out, what only the first has is listed further up already.
            let is_repeat = (old_recurs && properties.new.is_none()) || (new_recurs && properties.old.is_none());
            if !is_repeat {
                self.visit_property(properties, objects, inherited)?;
            }
        }
        self.ancestors.pop();
        Ok(())
    }

    fn visit_property(
        &mut self,
        properties: Sides<Option<&'a Property>>,
        parents: Sides<Option<&Object>>,
        inherited: Sides<Option<Update>>,
    ) -> Result<(), OverLimit> {
        let Sides { old, new } = properties;
        let newest = new.or(old).expect("one side has the property");
        let parent_length = self.path.len();
        let parent_dots = self.dots_in_names.len();
        self.path.push_str(&newest.name);
        self.dots_in_names.extend(newest.name.match_indices('.').map(|(offset, _)| parent_length + offset));
        let weight = (self.path.len() + old.map_or(0, bytes_of) + new.map_or(0, bytes_of)) / BYTES_PER_PATH;
        self.paths += weight;

        let rules = self.update_rules(properties, inherited);
        // Below a property that is itself new or gone, or where any property is accepted, nothing more can break.
        let change = match (old, new) {
            (Some(old), Some(new)) => self.modification(old, new, rules),
            (Some(old), None) => Some(PropertyChange {
                breaking: parents.new.is_some_and(|parent| !parent.open),
                ..PropertyChange::new(&self.path, Mark::Removed, &old.kind)
            }),
            (None, _) => Some(PropertyChange {
                breaking: newest.required && parents.old.is_some(),
                ..PropertyChange::new(&self.path, Mark::Added, &newest.kind)
            }),
        };
        if let Some(change) = change {
            self.record(change, weight)?;
        }

        // Where a list became a block, the children are named as the newest side that has any names them.
        let children = Sides { old: old.and_then(|old| old.kind.object()), new: new.and_then(|new| new.kind.object()) };
        let holder = match old {
            Some(old) if children.old.is_some() && children.new.is_none() => old,
            _ => newest,
        };
        holder.kind.push_steps(&mut self.path);
        self.path.push('.');
        self.visit_objects(children, rules.effective)?;
        self.path.truncate(parent_length);
        self.dots_in_names.truncate(parent_dots);
        Ok(())
    }

    fn record(&mut self, change: PropertyChange, weight: usize) -> Result<(), OverLimit> {
        let cost = 1 + weight + size_of_val(self.dots_in_names.as_slice()) / BYTES_PER_PATH;
        if self.totals.changes.fetch_add(cost, Relaxed) >= MOST_CHANGES {
            return Err(OverLimit);
        }
        self.changes.push(PropertyChange { dots_in_names: self.dots_in_names.clone(), ..change });
        Ok(())
    }

    fn update_rules(&self, properties: Sides<Option<&Property>>, inherited: Sides<Option<Update>>) -> UpdateRules {
        let declared = Sides {
            old: properties.old.and_then(|old| self.types.old.declared_update(old, &self.path)),
            new: properties.new.and_then(|new| self.types.new.declared_update(new, &self.path)),
        };
        let effective = Sides {
            old: self.family.effective_update(inherited.old, declared.old),
            new: self.family.effective_update(inherited.new, declared.new),
        };
        UpdateRules { declared, effective }
    }

    /// `None` if the property has not changed.
    fn modification(&self, old: &Property, new: &Property, rules: UpdateRules) -> Option<PropertyChange> {
        let types = self.types;
        // The resource specification repeats a parent's rule on its leaves and names its objects; schemas do neither.
        let is_same_layout = types.old.updates_by_path.is_some() == types.new.updates_by_path.is_some();
        let update = if_different(if is_same_layout { rules.declared } else { rules.effective });
        let is_same_type =
            if is_same_layout { old.kind.has_name_of(&new.kind) } else { old.kind.has_structure_of(&new.kind) };
        let are_same_values = !types.old.lists_values || !types.new.lists_values || old.allowed == new.allowed;
        let are_same_marks =
            old.required == new.required && old.max_blocks == new.max_blocks && old.deprecated == new.deprecated;
        if update.is_none() && are_same_marks && is_same_type && are_same_values {
            return None;
        }

        let mut change = PropertyChange { update, ..PropertyChange::new(&self.path, Mark::Modified, &new.kind) };
        if update.is_some()
            && let Some([was, now]) = if_different(rules.effective)
            && !types.old.may_mean(was, now)
            && !types.new.may_mean(now, was)
        {
            change.effective = Some([was, now]);
            change.breaking |= now > was;
        }
        if old.required != new.required {
            change.required = Some([old.required, new.required]);
            change.breaking |= new.required;
        }
        if old.max_blocks != new.max_blocks {
            change.max_blocks = Some([old.max_blocks, new.max_blocks]);
            change.breaking |= change.lowered_limit().is_some();
        }
        if old.deprecated != new.deprecated {
            change.deprecated = Some([old.deprecated, new.deprecated]);
        }
        if !is_same_type {
            change.set_types(self.family, &old.kind, &new.kind);
            change.narrowed = !new.kind.accepts(&old.kind, self.family);
            change.breaking |= change.narrowed;
        }
        if !are_same_values {
            change.allowed = Some([old.allowed.clone(), new.allowed.clone()]);
            change.breaking |= drops_a_value(&old.allowed, &new.allowed);
        }
        Some(change)
    }
}

fn properties_of(object: Option<&Object>) -> &[Property] {
    object.map_or(&[], |object| &object.properties)
}

/// Takes the property whose name comes first from each of two sorted lists that has it.
fn take_first_by_name<'a>(lists: &mut Sides<&'a [Property]>) -> Option<Sides<Option<&'a Property>>> {
    let order = match (lists.old.first(), lists.new.first()) {
        (Some(old), Some(new)) => old.name.cmp(&new.name),
        (Some(_), None) => Ordering::Less,
        (None, Some(_)) => Ordering::Greater,
        (None, None) => return None,
    };
    Some(match order {
        Ordering::Less => Sides { old: lists.old.split_off_first(), new: None },
        Ordering::Equal => Sides { old: lists.old.split_off_first(), new: lists.new.split_off_first() },
        Ordering::Greater => Sides { old: None, new: lists.new.split_off_first() },
    })
}

fn if_different(rules: Sides<Option<Update>>) -> Option<[Update; 2]> {
    match (rules.old, rules.new) {
        (Some(old), Some(new)) if old != new => Some([old, new]),
        _ => None,
    }
}

/// `None` allows any value.
fn drops_a_value(old: &Option<Arc<[Str]>>, new: &Option<Arc<[Str]>>) -> bool {
    match (old, new) {
        (_, None) => false,
        (None, Some(_)) => true,
        (Some(old), Some(new)) => old.iter().any(|value| new.binary_search(value).is_err()),
    }
}

/// The size of the text that comparing a property reads, and that a change to it shows.
fn bytes_of(property: &Property) -> usize {
    let allowed: usize = property.allowed.iter().flat_map(|values| &**values).map(Str::len).sum();
    bytes_of_type(&property.kind) + allowed
}

fn bytes_of_type(kind: &Type) -> usize {
    match kind {
        Type::List(item) | Type::Set(item) | Type::Map(item) => "List of ".len() + bytes_of_type(item),
        Type::Primitive(name) | Type::Object { name, .. } => name.len(),
    }
}
