//! What changed between two versions, by template path, and whether the effective rule got stricter.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use serde::Serialize;

use super::{Family, Object, Property, ResourceType, Spec, Type, Update};
use crate::model::{Str, words};

/// Far above the largest real type, which has some tens of thousands.
const MOST_PATHS: usize = 1_000_000;
const DEEPEST: usize = 100;
/// Types can share their properties, so a whole diff has limits of its own.
const MOST_PATHS_IN_ALL: usize = 20_000_000;
const MOST_CHANGES: usize = 500_000;
/// A path or a change counts once more for so many bytes of names and allowed values.
const BYTES_A_PATH: usize = 256;

words! {
    Mark {
        Added = "added",
        Modified = "modified",
        Removed = "removed",
    }
}

#[derive(Serialize)]
pub struct Diff {
    pub family: Family,
    pub from: String,
    pub to: String,
    /// When `to` was issued.
    pub date: Option<String>,
    pub types: Vec<TypeDiff>,
}

#[derive(Serialize)]
pub struct TypeDiff {
    pub name: Str,
    pub change: Mark,
    pub breaking: bool,
    pub docs: Option<String>,
    /// Empty for a type that was added or removed whole.
    pub changes: Vec<PropertyChange>,
    pub attributes: Vec<PropertyChange>,
}

/// Each aspect that changed is given as the old and the new.
#[derive(Serialize)]
pub struct PropertyChange {
    pub path: String,
    pub change: Mark,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<[Update; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<[bool; 2]>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<[String; 2]>,
    /// `None` on a side that allows any value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed: Option<[Option<Arc<[Str]>>; 2]>,
    pub breaking: bool,
    /// The type to show beside its name; `None` for one that has properties.
    #[serde(skip)]
    pub leaf: Option<String>,
    /// The update rule with its parents', where that changed.
    #[serde(skip)]
    pub effective: Option<[Update; 2]>,
    /// The new type does not take all that the old one did.
    #[serde(skip)]
    pub narrowed: bool,
    /// Where the path has a dot that is part of a name, as in ROS's `HttpGet.Port`.
    #[serde(skip)]
    dots: Vec<usize>,
}

impl PropertyChange {
    /// The names in its path, each with any `[]` after it.
    pub fn steps(&self) -> Vec<&str> {
        let ends = self.path.match_indices('.').map(|(at, _)| at).filter(|at| self.dots.binary_search(at).is_err());
        let mut start = 0;
        ends.chain([self.path.len()]).map(|end| &self.path[std::mem::replace(&mut start, end + 1)..end]).collect()
    }

    fn new(path: &str, change: Mark, kind: &Type, breaking: bool) -> Self {
        let leaf = kind.object().is_none().then(|| kind.to_string());
        Self {
            path: path.into(),
            change,
            update: None,
            required: None,
            kind: None,
            allowed: None,
            breaking,
            leaf,
            effective: None,
            narrowed: false,
            dots: Vec::new(),
        }
    }
}

/// With `only`, just those types.
pub fn diff(old: &Spec, new: &Spec, only: Option<&BTreeSet<&Str>>) -> Result<Diff, String> {
    if old.family != new.family {
        return Err(format!(
            "{} is a {} specification and {} a {} one; give two versions of one family",
            old.version, old.family, new.version, new.family
        ));
    }
    let names: BTreeSet<&Str> = only.cloned().unwrap_or_else(|| old.types.keys().chain(new.types.keys()).collect());
    let totals = Totals::default();
    let types = Vec::from_iter(names)
        .into_par_iter()
        .filter_map(|name| counted(old.family, name, old.types.get(name), new.types.get(name), &totals).transpose());
    Ok(Diff {
        family: old.family,
        from: old.version.clone(),
        to: new.version.clone(),
        date: new.date.clone(),
        types: types.collect::<Result<_, _>>()?,
    })
}

/// `None` if nothing changed.
pub fn diff_type(
    family: Family,
    name: &str,
    old: Option<&ResourceType>,
    new: Option<&ResourceType>,
) -> Result<Option<TypeDiff>, String> {
    counted(family, name, old, new, &Totals::default())
}

/// Of all the types of a diff.
#[derive(Default)]
struct Totals {
    paths: AtomicUsize,
    changes: AtomicUsize,
}

fn counted(
    family: Family,
    name: &str,
    old: Option<&ResourceType>,
    new: Option<&ResourceType>,
    totals: &Totals,
) -> Result<Option<TypeDiff>, String> {
    let docs = new.or(old).and_then(|one| one.docs.clone());
    let whole = |change| TypeDiff {
        name: name.into(),
        change,
        breaking: change == Mark::Removed,
        docs,
        changes: Vec::new(),
        attributes: Vec::new(),
    };
    let sides = match (old, new) {
        (Some(old), Some(new)) => [old, new],
        (None, None) => return Ok(None),
        (None, _) => return Ok(Some(whole(Mark::Added))),
        (_, None) => return Ok(Some(whole(Mark::Removed))),
    };
    let mut walk = Walk {
        family,
        sides,
        totals,
        path: String::new(),
        dots: Vec::new(),
        above: Vec::new(),
        paths: 0,
        changes: Vec::new(),
    };
    let is_whole = walk.objects(sides.map(|side| Some(side.root)), [None; 2]).is_some();
    if totals.paths.fetch_add(walk.paths, Relaxed) > MOST_PATHS_IN_ALL || totals.changes.load(Relaxed) > MOST_CHANGES {
        return Err(format!("the diff has more than {MOST_CHANGES} changes, or more than {MOST_PATHS_IN_ALL} paths"));
    } else if !is_whole {
        return Err(format!("{name} has more than {MOST_PATHS} paths, or is nested more than {DEEPEST} deep"));
    }
    let (changes, attributes) = (walk.changes, attributes(family, sides));
    let breaking = changes.iter().chain(&attributes).any(|change| change.breaking);
    Ok((!changes.is_empty() || !attributes.is_empty()).then(|| TypeDiff {
        breaking,
        changes,
        attributes,
        ..whole(Mark::Modified)
    }))
}

fn attributes(family: Family, [old, new]: [&ResourceType; 2]) -> Vec<PropertyChange> {
    let names: BTreeSet<&Str> = old.attributes.keys().chain(new.attributes.keys()).collect();
    let change = |name: &Str| match (old.attributes.get(name), new.attributes.get(name)) {
        (Some(old), Some(new)) => {
            // Its readers expect the old type, so here it is a wider one that breaks.
            let change = || PropertyChange::new(name, Mark::Modified, new, !old.accepts(new, family));
            (!same_type(old, new, true))
                .then(|| PropertyChange { kind: Some([old.to_string(), new.to_string()]), ..change() })
        }
        (Some(old), None) => Some(PropertyChange::new(name, Mark::Removed, old, true)),
        (None, new) => Some(PropertyChange::new(name, Mark::Added, new?, false)),
    };
    names.into_iter().filter_map(change).collect()
}

/// Of what comparing a property reads, and a change to it shows.
fn bytes_of(property: &Property) -> usize {
    fn of(kind: &Type) -> usize {
        match kind {
            Type::List(item) | Type::Map(item) => "List of ".len() + of(item),
            Type::Primitive(name) | Type::Object(name, _) => name.len(),
        }
    }
    of(&property.kind) + property.allowed.iter().flat_map(|values| &**values).map(Str::len).sum::<usize>()
}

fn same_type(a: &Type, b: &Type, with_names: bool) -> bool {
    match (a, b) {
        (Type::List(a), Type::List(b)) | (Type::Map(a), Type::Map(b)) => same_type(a, b, with_names),
        (Type::Object(a, _), Type::Object(b, _)) => a == b || !with_names,
        _ => a == b,
    }
}

/// Walks the old and the new side together. Each `[_; 2]` is the old and the new.
struct Walk<'a> {
    family: Family,
    sides: [&'a ResourceType; 2],
    totals: &'a Totals,
    path: String,
    /// As [`PropertyChange::dots`].
    dots: Vec<usize>,
    /// The objects on the way here; meeting them again is recursion, and ends the path.
    above: Vec<[Option<usize>; 2]>,
    paths: usize,
    changes: Vec<PropertyChange>,
}

impl<'a> Walk<'a> {
    /// `None` past the limits.
    fn objects(&mut self, pair: [Option<usize>; 2], inherited: [Option<Update>; 2]) -> Option<()> {
        if pair == [None; 2] || self.above.contains(&pair) {
            return Some(());
        }
        // Where one side recurs and the other is spelt out, what only the first has would repeat what is listed above.
        let recurs =
            [0, 1].map(|side| pair[side].is_some() && self.above.iter().any(|above| above[side] == pair[side]));
        self.above.push(pair);
        let objects: [Option<&'a Object>; 2] = [0, 1].map(|side| pair[side].map(|at| &self.sides[side].objects[at]));
        let mut rest = objects.map(|object| object.map_or(&[][..], |object| &object.properties));
        while let Some(name) =
            rest.iter().filter_map(|properties| properties.first()).map(|property| &property.name).min()
        {
            let properties = rest.each_mut().map(|properties| {
                properties.first().filter(|first| first.name == *name).and_then(|_| properties.split_off_first())
            });
            self.paths += 1;
            (self.paths <= MOST_PATHS && self.above.len() <= DEEPEST).then_some(())?;
            if !(0..2).any(|side| recurs[side] && properties[1 - side].is_none()) {
                self.property(properties, objects, inherited)?;
            }
        }
        self.above.pop();
        Some(())
    }

    fn property(
        &mut self,
        pair: [Option<&'a Property>; 2],
        parents: [Option<&Object>; 2],
        inherited: [Option<Update>; 2],
    ) -> Option<()> {
        let (length, shown) = (self.path.len(), pair[1].or(pair[0])?);
        self.path.push_str(&shown.name);
        self.dots.extend(shown.name.match_indices('.').map(|(at, _)| length + at));
        let weight = (self.path.len() + pair.into_iter().flatten().map(bytes_of).sum::<usize>()) / BYTES_A_PATH;
        self.paths += weight;
        let declared =
            [0, 1].map(|side| pair[side].and_then(|property| self.sides[side].declared_update(property, &self.path)));
        let effective = [0, 1].map(|side| self.family.effective(inherited[side], declared[side]));
        let change = match pair {
            [Some(old), Some(new)] => self.modified([old, new], declared, effective),
            // Below a property that is itself new or gone, or where anything goes, nothing more can break.
            [Some(old), None] => Some(PropertyChange::new(
                &self.path,
                Mark::Removed,
                &old.kind,
                parents[1].is_some_and(|parent| !parent.open),
            )),
            _ => {
                Some(PropertyChange::new(&self.path, Mark::Added, &shown.kind, shown.required && parents[0].is_some()))
            }
        };
        if let Some(change) = change {
            (self.totals.changes.fetch_add(1 + weight + self.dots.len() / 32, Relaxed) < MOST_CHANGES).then_some(())?;
            self.changes.push(PropertyChange { dots: self.dots.clone(), ..change });
        }
        // Where a list became a block, the children are named as the side that has them, or the newer, names them.
        let holder = pair.into_iter().flatten().rfind(|property| property.kind.object().is_some());
        holder.unwrap_or(shown).kind.push_steps(&mut self.path);
        self.path.push('.');
        self.objects(pair.map(|property| property?.kind.object()), effective)?;
        self.path.truncate(length);
        self.dots.truncate(self.dots.partition_point(|at| *at < length));
        Some(())
    }

    fn modified(
        &self,
        [old, new]: [&Property; 2],
        declared: [Option<Update>; 2],
        effective: [Option<Update>; 2],
    ) -> Option<PropertyChange> {
        let differing = |[old, new]: [Option<Update>; 2]| Some([old?, new?]).filter(|[old, new]| old != new);
        // The resource specification repeats a parent's rule on its leaves and names its objects; schemas do neither.
        let alike = self.sides[0].marks.is_some() == self.sides[1].marks.is_some();
        let update = differing(if alike { declared } else { effective });
        let required = (old.required != new.required).then_some([old.required, new.required]);
        let kind = (!same_type(&old.kind, &new.kind, alike)).then(|| [old.kind.to_string(), new.kind.to_string()]);
        let allowed = (self.sides.iter().all(|side| side.lists_values) && old.allowed != new.allowed)
            .then(|| [old.allowed.clone(), new.allowed.clone()]);
        if update.is_none() && required.is_none() && kind.is_none() && allowed.is_none() {
            return None;
        }
        let is_unsaid = |pair: &[Update; 2]| {
            (0..2).any(|side| {
                self.sides[side].silent_on_conditional
                    && pair[side] == Update::NoInterruption
                    && pair[1 - side] == Update::Conditional
            })
        };
        let effective = differing(effective).filter(|pair| update.is_some() && !is_unsaid(pair));
        let narrowed = kind.is_some() && !new.kind.accepts(&old.kind, self.family);
        let fewer = |[old, new]: &[Option<Arc<[Str]>>; 2]| {
            new.as_ref().is_some_and(|new| {
                old.as_ref().is_none_or(|old| old.iter().any(|value| new.binary_search(value).is_err()))
            })
        };
        let breaking = effective.is_some_and(|[old, new]| new > old)
            || required == Some([false, true])
            || narrowed
            || allowed.as_ref().is_some_and(fewer);
        Some(PropertyChange {
            update,
            required,
            kind,
            allowed,
            effective,
            narrowed,
            ..PropertyChange::new(&self.path, Mark::Modified, &new.kind, breaking)
        })
    }
}
