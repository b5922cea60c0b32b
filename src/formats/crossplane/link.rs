//! Pairs manifests with their cluster copies, follows references, and reads each object of ours.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::object::{Object, ObjectKey, ObjectRead};
use super::references::Neighbours;
use super::{Naming, declare};
use crate::model::{Declaration, Problems};

/// An object, and the cluster's copy of it if the object is from a file.
#[derive(Clone, Copy)]
pub struct WithCopy<'a> {
    pub object: &'a Object,
    pub copy: Option<&'a Object>,
}

impl<'a> WithCopy<'a> {
    pub fn external_name(self) -> Option<&'a str> {
        self.object.external_name.as_deref().or_else(|| self.copy?.external_name.as_deref())
    }
}

pub fn declarations(objects: &[Arc<Object>], problems: &mut Problems) -> Vec<Arc<Declaration>> {
    let paired = pair_with_copies(objects);
    for WithCopy { object, .. } in &paired {
        if object.served.is_none() && !object.for_provider().is_null() {
            problems.not_compared.push(object.context.not_compared(&object.type_name()));
        }
    }
    let neighbours = Neighbours::new(&paired);
    let all_read: Vec<ObjectRead> = paired.par_iter().filter_map(|pair| read(*pair, &neighbours)).collect();
    let mut declarations = Vec::with_capacity(all_read.len());
    for read in all_read {
        declarations.push(read.declaration);
        problems.append(read.problems);
    }
    declarations
}

/// A cluster's copy stands alone only if no file has its object.
fn pair_with_copies(objects: &[Arc<Object>]) -> Vec<WithCopy<'_>> {
    let mut copies: HashMap<ObjectKey, Vec<&Object>> = HashMap::new();
    for copy in objects.iter().filter(|object| object.from_cluster) {
        copies.entry(copy.key()).or_default().push(copy);
    }
    let mut paired = Vec::with_capacity(objects.len());
    let mut in_files = HashSet::new();
    for object in objects {
        let copy = copies.get(&object.key()).and_then(|candidates| copy_of(object, candidates));
        if let Some(copy) = copy {
            in_files.insert((copy.key(), copy.region(), copy.account()));
        }
        paired.push(WithCopy { object, copy });
    }
    paired.retain(|WithCopy { object, .. }| {
        !object.from_cluster || !in_files.contains(&(object.key(), object.region(), object.account()))
    });
    paired
}

/// The candidate in the object's region and account. Several count as one if they name the same resource.
fn copy_of<'a>(object: &Object, candidates: &[&'a Object]) -> Option<&'a Object> {
    if object.from_cluster {
        return None;
    }
    let is_elsewhere = |copy: &Object| copy.account().zip(object.account()).is_some_and(|(one, other)| one != other);
    let mut fitting = candidates.iter().filter(|copy| copy.region() == object.region() && !is_elsewhere(copy));
    let first = fitting.next()?;
    fitting.all(|other| other.external_name == first.external_name).then_some(first)
}

/// With what its cluster copy and the other manifests add. `None` for a type that we do not compare.
fn read(pair: WithCopy, neighbours: &Neighbours) -> Option<ObjectRead> {
    let object = pair.object;
    let served = object.served?;
    let external_name = pair.external_name();
    let for_provider = neighbours.resolve(pair, served.of_type.references);
    let mut read = match &object.read_early {
        Some(read) => read.clone(),
        None => declare::read(object, served, &for_provider, external_name),
    };
    if let Some(account) = neighbours.account(object)
        && read.declaration.place.account.as_ref() != Some(&account)
    {
        Arc::make_mut(&mut read.declaration).place.account = Some(account);
    }
    if let Some(copy) = pair.copy {
        let declaration = Arc::make_mut(&mut read.declaration);
        declare::note_pause_and_deletion(copy, &mut declaration.policy);
        if object.read_early.is_some() && !declaration.policy.contributes {
            let fields = &declaration.fields;
            let naming = Naming { object_name: &object.name, external_name, fields, for_provider: &for_provider };
            declaration.identity = (served.of_type.identity)(&naming);
        }
    }
    Some(read)
}
