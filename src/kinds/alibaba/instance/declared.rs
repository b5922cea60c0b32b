//! An ECS instance's type in ROS, and how ROS writes an instance's properties wherever they stand.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::parts::INSTANCE;
use super::{Instance, ZONE};
use crate::document::{Data, Node};
use crate::formats::stacks::GetAtt;
use crate::formats::{Declarable, DeclaredAs, Schema, ros};
use crate::model::{Policy, ResourceKind};

impl Declarable for Instance {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 1] = [DeclaredAs::Ros(ros::Type {
    prepare: prepare_ros_instance,
    attribute,
    ..ros::Type::new("ALIYUN::ECS::Instance", Schema::new(&INSTANCE, ROS_SETTINGS))
})];

/// Properties that steer ROS, and are no fields.
pub const ROS_SETTINGS: &[&str] = &["UpdatePolicy", "UniqueSuffix", "TemplateResourceGroupId"];

/// For an instance or a group of them, which take their user data plain, unlike a launch template.
pub fn prepare_ros_instance(properties: &mut Node, policy: &mut Policy) {
    policy.updates_all_members = properties["UpdatePolicy"].text() == Some("ForAllInstances");
    rewrite(properties, "UserData", |plain| Node::string(0, BASE64_STANDARD.encode(plain)));
    normalise_ros_properties(properties);
}

/// Brings what ROS takes in several forms to the one that ECS reports.
pub fn normalise_ros_properties(properties: &mut Node) {
    rewrite(properties, "InstanceChargeType", |written| {
        let is_prepaid = ["pre", "subscription"].iter().any(|start| written.to_lowercase().starts_with(start));
        Node::string(0, if is_prepaid { "PrePaid" } else { "PostPaid" })
    });
    if properties["UniqueSuffix"].flag() == Some(true) {
        rewrite(properties, "InstanceName", with_unique_suffix);
        rewrite(properties, "HostName", with_unique_suffix);
    }
}

fn with_unique_suffix(name: &str) -> Node {
    if !name.contains('[') {
        Node::string(0, format!("{name}[1,3]"))
    } else if name.ends_with(']') {
        Node::string(0, name)
    } else {
        Node::unknown(0, "UniqueSuffix adds a second number to a name that has a pattern")
    }
}

/// Replaces a property that holds text, and keeps its line.
fn rewrite(properties: &mut Node, name: &str, replacement: impl Fn(&str) -> Node) {
    let Data::Map(entries) = &mut properties.data else { return };
    for (_, value) in entries.iter_mut().filter(|(key, _)| key == name) {
        if let Some(text) = value.word() {
            value.data = replacement(text).data;
        }
    }
}

fn attribute(asked: &GetAtt) -> Option<Data> {
    match asked.attribute {
        "ZoneId" => Some(Node::string(0, asked.live_text(ResourceKind::Instance, ZONE)?).data),
        _ => None,
    }
}
