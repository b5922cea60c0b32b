//! No call lists instance groups: they are found among the resources of stacks.

use std::collections::BTreeMap;

use compact_str::format_compact;

use super::InstanceGroup;
use crate::clouds::alibaba::LIST_STACKS;
use crate::clouds::{Listed, Operation, SecondLook};
use crate::kinds::alibaba::instance::{AMOUNT, MEMBERS};
use crate::model::{Call, Entry, Fields, ResourceKind, Stack, Str, Value};

impl Listed for InstanceGroup {
    fn listing(&self) -> Call {
        LIST_STACKS
    }

    fn operations(&self) -> &'static [Operation] {
        &[]
    }

    fn second_look(&self) -> SecondLook {
        SecondLook::OwnNeed
    }

    fn needs_recordings_of(&self) -> Option<&'static [ResourceKind]> {
        Some(&[ResourceKind::Instance])
    }

    /// Each group whose members are known, by `stack/logical id`.
    fn found_in_stacks(&self, stacks: &BTreeMap<Str, Stack>) -> Option<BTreeMap<Str, Fields>> {
        let mut groups = BTreeMap::new();
        for stack in stacks.values() {
            let Some(resources) = &stack.resources else { continue };
            for (logical_id, resource) in resources.iter() {
                let Some(members) = &resource.members else { continue };
                let members = Value::set(members.clone());
                let amount = Value::Number(members.members().len() as f64);
                let fields = vec![Entry::new(AMOUNT, amount), Entry::new(MEMBERS, members)];
                groups.insert(format_compact!("{}/{logical_id}", stack.name), fields.into());
            }
        }
        Some(groups)
    }
}
