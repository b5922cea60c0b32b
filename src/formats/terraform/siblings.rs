//! What resources of their own do to the ones that we compare, which is no drift.

use std::collections::HashMap;

use super::layout::Instance;
use crate::document::{Node, Str};
use crate::model::SCHEDULED;

/// Each is by the id of what it acts on.
#[derive(Default)]
pub struct Siblings {
    groups: HashMap<Str, Vec<Node>>,
    scheduled: HashMap<Str, Vec<&'static str>>,
}

impl Siblings {
    pub fn new(instances: &[Instance]) -> Self {
        let mut siblings = Self::default();
        instances.iter().for_each(|instance| _ = siblings.add(instance));
        siblings
    }

    fn add(&mut self, instance: &Instance) -> Option<()> {
        match instance.type_name.as_str() {
            "aws_network_interface_sg_attachment" => {
                let mut one = instance.attributes();
                self.groups
                    .entry(one["network_interface_id"].word()?.into())
                    .or_default()
                    .push(one.take("security_group_id"));
            }
            "aws_autoscaling_schedule" => {
                let one = instance.attributes();
                let moved = ["min_size", "max_size"].into_iter().filter(|size| one[size].text() != Some("-1"));
                self.scheduled.entry(one["autoscaling_group_name"].word()?.into()).or_default().extend(moved);
            }
            _ => {}
        }
        Some(())
    }

    pub fn apply(&self, attributes: &mut Node) {
        let more = attributes["primary_network_interface_id"].word().and_then(|id| self.groups.get(id));
        if let Some(more) = more.filter(|_| !attributes["vpc_security_group_ids"].items().is_empty()) {
            let groups = [attributes["vpc_security_group_ids"].items(), more].concat();
            attributes.set("vpc_security_group_ids", Node::list(0, groups));
        }
        let moved = attributes["id"]
            .word()
            .filter(|_| attributes.get("min_size").is_some())
            .and_then(|id| self.scheduled.get(id));
        for size in moved.into_iter().flatten() {
            attributes.set(size, Node::unknown(0, SCHEDULED));
        }
    }
}
