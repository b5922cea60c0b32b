//! Alibaba Cloud's Resource Orchestration Service.

mod apply;
mod declare;
mod functions;
mod names;
mod spelling;
mod types;

use std::sync::LazyLock;

use super::definition::{Recognised, Signs};
use super::stacks::{self, Expanded, Live, LogicalId, StackFormat, Template};
use super::{Context, Definition, Found, Medium, signs, template};
use crate::document::Node;
use crate::model::spelling::Syntax;
use crate::model::{Format, Provider};
pub use types::Type;

const VERSION_KEY: &str = "ROSTemplateFormatVersion";

pub(super) struct Ros;

impl Definition for Ros {
    fn syntax(&self) -> &'static Syntax {
        &template::SYNTAX
    }

    fn medium(&self) -> Medium {
        Medium::StackTemplate
    }

    fn signs(&self) -> &'static Signs {
        &Signs {
            first_keys: &[
                VERSION_KEY,
                "Description",
                "Metadata",
                "Parameters",
                "Mappings",
                "Conditions",
                "Locals",
                "Resources",
            ],
            is_mentioned: |text| text.contains("ALIYUN::") || text.contains(VERSION_KEY),
            is_announced,
            ..Signs::NONE
        }
    }

    fn read_document(&self, document: &mut Node, context: &Context, found: &mut Found) -> Recognised {
        if document.get(VERSION_KEY).is_none() && !stacks::has_type_of(document, "ALIYUN") {
            return Recognised::No;
        }
        stacks::collect(&Self, std::mem::take(document), context, found);
        Recognised::Yes
    }

    fn stack_format(&self) -> Option<&'static dyn StackFormat> {
        Some(&Self)
    }
}

impl StackFormat for Ros {
    fn format(&self) -> Format {
        Format::Ros
    }

    fn provider(&self) -> Provider {
        Provider::Alibaba
    }

    fn type_names(&self) -> &'static [&'static str] {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Type::all().map(|(_, of_type)| of_type.name).collect());
        &NAMES
    }

    fn nested_stack_type(&self) -> &'static str {
        "ALIYUN::ROS::Stack"
    }

    /// Many of Alibaba's services have an `Instance`, and a name a letter or two from ECS, such as ENS and OTS.
    fn may_be_typo(&self, type_name: &str) -> bool {
        let service_and_noun = type_name.strip_prefix("ALIYUN::").and_then(|rest| rest.split_once("::"));
        service_and_noun.is_none_or(|(service, _)| ["ECS", "ESC", "EC2"].contains(&&*service.to_uppercase()))
    }

    fn logical_ids(&self, template: &Template) -> Vec<LogicalId> {
        template.body["Resources"]
            .entries()
            .iter()
            .filter_map(|(name, resource)| LogicalId::of(name, resource))
            .collect()
    }

    fn declare(&self, template: &Template, live: Option<Live>) -> Expanded {
        declare::all(template, live)
    }
}

fn is_announced(text: &str) -> bool {
    signs::has_key(text, VERSION_KEY) || (signs::has_key(text, "Resources") && text.contains("ALIYUN::"))
}
