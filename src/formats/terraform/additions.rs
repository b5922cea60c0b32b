//! What resources of their own add to an instance or a group, which is no drift, whichever state they are in.

use std::collections::HashMap;
use std::sync::Arc;

use super::layout::{Instance, Role};
use crate::model::{Declaration, Str};

#[derive(Clone)]
pub(in crate::formats) struct Addition {
    /// The id of the instance, template or fleet, or the name of the group.
    target: Str,
    added: Added,
}

#[derive(Clone)]
enum Added {
    Tag(Str),
    /// A load balancer's name, or a target group's ARN.
    Attachment(Str),
}

impl Addition {
    pub(super) fn of(instance: &Instance) -> Option<Self> {
        const TYPES: [&str; 4] = [
            "aws_ec2_tag",
            "aws_autoscaling_group_tag",
            "aws_autoscaling_attachment",
            "aws_autoscaling_traffic_source_attachment",
        ];
        let is_destroyed = instance.role == Role::Unplanned && instance.removal().is_some();
        if !TYPES.contains(&instance.type_name.as_str()) || is_destroyed {
            return None;
        }
        let attributes = instance.attributes();
        let own = |name: &str| attributes[name].word();
        let in_block = |block: &str, name: &str| attributes[block].items().first()?[name].word();
        let target = own("resource_id").or(own("autoscaling_group_name"))?.into();
        if let Some(key) = own("key").or(in_block("tag", "key")) {
            return Some(Self { target, added: Added::Tag(key.into()) });
        }
        let attached = own("lb_target_group_arn").or(own("alb_target_group_arn")).or(own("elb"));
        let attached = attached.or(in_block("traffic_source", "identifier"))?;
        Some(Self { target, added: Added::Attachment(attached.into()) })
    }
}

/// Tells each declaration what is added to its resource.
pub(in crate::formats) fn link(additions: &[Addition], declarations: &mut [Arc<Declaration>]) {
    let mut by_target: HashMap<&str, Vec<&Added>> = HashMap::new();
    for addition in additions {
        by_target.entry(&addition.target).or_default().push(&addition.added);
    }
    for declaration in declarations {
        let Some(all) = declaration.identity.id().and_then(|id| by_target.get(id.as_str())) else { continue };
        let policy = &mut Arc::make_mut(declaration).policy;
        for added in all {
            match added {
                Added::Tag(key) => policy.tolerated_tags.push(key.clone()),
                Added::Attachment(name) => policy.attached.push(name.clone()),
            }
        }
    }
}
