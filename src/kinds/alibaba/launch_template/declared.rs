//! An ECS launch template's type in ROS.

use super::LaunchTemplate;
use super::parts::TEMPLATE_WITH_DATA;
use crate::document::{Data, Node};
use crate::formats::stacks::GetAtt;
use crate::formats::{Declarable, DeclaredAs, Schema, ros};
use crate::kinds::alibaba::instance::{ROS_SETTINGS, normalise_ros_properties};
use crate::kinds::template::{DEFAULT, LATEST, NAME};
use crate::model::ResourceKind::Template;

impl Declarable for LaunchTemplate {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 1] = [DeclaredAs::Ros(ros::Type {
    prepare: |properties, _| normalise_ros_properties(properties),
    attribute,
    ..ros::Type::new("ALIYUN::ECS::LaunchTemplate", Schema::new(&TEMPLATE_WITH_DATA, ROS_SETTINGS))
})];

fn attribute(asked: &GetAtt) -> Option<Data> {
    let value = match asked.attribute {
        "LatestVersionNumber" => asked.live_number(Template, LATEST)?.to_string(),
        "DefaultVersionNumber" => asked.live_number(Template, DEFAULT)?.to_string(),
        "LaunchTemplateName" => asked.live_text(Template, NAME)?.to_string(),
        _ => return None,
    };
    Some(Node::string(0, value).data)
}
