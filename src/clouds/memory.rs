//! What earlier scans read and need not, or cannot, be read again.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::kinds::aws::fleet;
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{Entry, Estate, FieldId, Fields, ResourceKind, Stack, Str, Time, Value, split_version_id};

#[derive(Default)]
pub struct Memory {
    pub versions: Vec<(Str, Fields)>,
    pub fleets: Vec<(Str, Fields)>,
    /// With their resources and templates. These are remembered only in memory.
    pub stacks: BTreeMap<Str, Stack>,
    pub readings: HashMap<(Str, FieldId), Reading>,
}

/// A per-instance attribute, as it was last read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub value: Value,
    pub seen_at: Time,
    pub launch_time: Option<Str>,
    pub running: bool,
}

impl Reading {
    pub fn new(value: Value, instance: &Fields, seen_at: Time) -> Self {
        let launch_time = instance.text(instance::LAUNCH_TIME).map(Str::from);
        Self { value, seen_at, launch_time, running: instance.text(instance::STATE) == Some("running") }
    }

    /// User data changes only while an instance is stopped, and starting it again resets its launch time.
    pub fn still_holds(&self, field: FieldId, instance: &Fields) -> bool {
        let now = Self::new(Value::None, instance, self.seen_at);
        field == instance::USER_DATA
            && self.running
            && now.running
            && now.launch_time.is_some()
            && now.launch_time == self.launch_time
    }
}

impl Memory {
    /// Adds the template versions and instant fleets that the listings lack, while anything can refer to them.
    pub fn recall(&mut self, estate: &mut Estate) {
        let tagged = |key| {
            let values =
                estate.all(ResourceKind::Instance).values().filter_map(|fields| fields.keyed_text(instance::TAGS, key));
            values.collect::<HashSet<_>>()
        };
        let (launched_from, in_fleets) = (tagged("aws:ec2launchtemplate:id"), tagged("aws:ec2:fleet-id"));
        let blind =
            [ResourceKind::Instance, ResourceKind::Template].iter().any(|kind| estate.unlisted(*kind).is_some());
        let versions_whole = estate.recorded && estate.unlisted(ResourceKind::Version).is_none();
        let mut recalled = Vec::new();
        for (id, mut fields) in self.versions.drain(..) {
            let template = split_version_id(&id).map_or("", |(template, _)| template);
            let exists = estate.get(ResourceKind::Template, template).is_some();
            if versions_whole || (!exists && !blind) {
                mark_deleted(&mut fields);
            }
            if exists || blind || launched_from.contains(template) {
                recalled.push((ResourceKind::Version, id, fields));
            }
        }
        let is_unlisted =
            |fields: &Fields| fields.text(fleet::TYPE) == Some("instant") || fields.is_true(template::LOST);
        let fleets =
            self.fleets.drain(..).filter(|(id, fields)| is_unlisted(fields) && in_fleets.contains(id.as_str()));
        recalled.extend(fleets.map(|(id, fields)| (ResourceKind::Fleet, id, fields)));
        for (kind, id, fields) in recalled {
            estate.all_mut(kind).entry(id).or_insert(fields);
        }
    }
}

pub fn mark_deleted(version: &mut Fields) {
    version.insert(Entry::new(template::DELETED, Value::Flag(true)));
}

/// Stands for a version or fleet that was gone when it was first asked for, so that it is not asked for again.
pub fn lost() -> Fields {
    [template::DELETED, template::LOST].map(|field| Entry::new(field, Value::Flag(true))).to_vec().into()
}
