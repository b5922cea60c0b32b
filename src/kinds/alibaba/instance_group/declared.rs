//! An instance group's types in ROS. A deployed group declares itself, and each of its members.

use compact_str::format_compact;

use super::InstanceGroup;
use crate::document::{Data, Node};
use crate::formats::stacks::{GetAtt, Live};
use crate::formats::{Declarable, DeclaredAs, Schema, ros};
use crate::kinds::alibaba::instance::parts::INSTANCE;
use crate::kinds::alibaba::instance::{ROS_SETTINGS, SOURCE, prepare_ros_instance};
use crate::model::{Declaration, Identity, Policy, ResourceKind};

impl Declarable for InstanceGroup {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 2] = [group("ALIYUN::ECS::InstanceGroup"), group("ALIYUN::ECS::InstanceGroupClone")];

const NO_MEMBERS: &str =
    "the stack's answer does not list its members; GetStackResource does, with ShowResourceAttributes";

const fn group(name: &'static str) -> DeclaredAs {
    DeclaredAs::Ros(ros::Type {
        prepare: prepare_ros_instance,
        expand_in_stack,
        attribute,
        ..ros::Type::new(name, Schema::new(&INSTANCE, ROS_SETTINGS))
    })
}

/// A group has no id in ECS, so it goes by its stack and its logical id. Returns its members, and what it clones.
fn expand_in_stack(group: &mut Declaration, Live { estate, stack }: Live) -> Vec<Declaration> {
    let mut instances = Vec::new();
    if let Some(deployed) = stack.resource(&group.at.address) {
        group.identity = match deployed.members {
            Some(_) => Identity::Id(format_compact!("{}/{}", stack.name, group.at.address)),
            None => Identity::Unseen(NO_MEMBERS.into()),
        };
        instances.extend(deployed.members.iter().flatten().map(|id| instance_of(group, id)));
    }
    if let Some(source) = group.fields.text(SOURCE)
        && estate.get(ResourceKind::Instance, source).is_some()
    {
        let policy = Policy { owns_only: Some("it is the source that the group clones".into()), ..Policy::default() };
        instances.push(Declaration { policy: policy.into(), ..instance_of(group, source) });
    }
    instances
}

fn instance_of(group: &Declaration, id: &str) -> Declaration {
    Declaration { kind: ResourceKind::Instance, identity: Identity::Id(id.into()), body: None, ..group.clone() }
}

fn attribute(asked: &GetAtt) -> Option<Data> {
    let members = asked.resource.members.as_ref()?;
    match asked.attribute {
        "InstanceIds" => Some(Data::List(members.iter().map(|id| Node::string(0, id.clone())).collect())),
        _ => None,
    }
}
