//! AWS CloudFormation.

mod apply;
mod cdk;
mod declare;
mod names;
mod replacing;
mod spelling;
mod types;

use std::sync::LazyLock;

use super::definition::{Paths, Recognised, Signs};
use super::stacks::{self, Expanded, Live, LogicalId, StackFormat, StackTags, Template};
use super::{Context, Definition, Found, Medium, signs, template};
use crate::document::Node;
use crate::model::spelling::Syntax;
use crate::model::{Format, Provider, STACK_TAG};
pub use types::{Mover, Type};

pub(super) struct CloudFormation;

impl Definition for CloudFormation {
    fn syntax(&self) -> &'static Syntax {
        &template::SYNTAX
    }

    fn medium(&self) -> Medium {
        Medium::StackTemplate
    }

    fn signs(&self) -> &'static Signs {
        &Signs {
            extensions: &["template", "cfn"],
            first_keys: &[
                "AWSTemplateFormatVersion",
                "Description",
                "Transform",
                "Metadata",
                "Parameters",
                "Mappings",
                "Conditions",
                "Rules",
                "Globals",
                "Hooks",
                "Resources",
                "Outputs",
            ],
            is_mentioned,
            is_announced,
            ..Signs::NONE
        }
    }

    fn read_document(&self, document: &mut Node, context: &Context, found: &mut Found) -> Recognised {
        if is_template(document) {
            stacks::collect(&Self, std::mem::take(document), context, found);
            return Recognised::Yes;
        }
        cdk::read_manifest(document, context, found)
    }

    fn link(&self, found: &mut Found, _: &Paths) {
        cdk::name_stacks(found);
    }

    fn stack_format(&self) -> Option<&'static dyn StackFormat> {
        Some(&Self)
    }
}

impl StackFormat for CloudFormation {
    fn format(&self) -> Format {
        Format::CloudFormation
    }

    fn provider(&self) -> Provider {
        Provider::Aws
    }

    fn type_names(&self) -> &'static [&'static str] {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Type::all().map(|(_, of_type)| of_type.name).collect());
        &NAMES
    }

    fn tags_of_resources(&self) -> Option<StackTags> {
        Some(StackTags { stack: STACK_TAG, logical_id: "aws:cloudformation:logical-id" })
    }

    fn nested_stack_type(&self) -> &'static str {
        "AWS::CloudFormation::Stack"
    }

    fn is_placeholder_type(&self, type_name: &str) -> bool {
        type_name == cdk::METADATA
    }

    fn replaces(&self) -> bool {
        true
    }

    fn is_replaced_by(&self, type_name: &str, property: &str) -> Option<bool> {
        replacing::is_replaced_by(type_name, property)
    }

    fn nested_property(&self, type_name: &str) -> Option<&'static str> {
        Type::named(type_name)?.1.schema.nested.map(|(property, _)| property)
    }

    fn logical_ids(&self, template: &Template) -> Vec<LogicalId> {
        declare::logical_ids(template)
    }

    fn declare(&self, template: &Template, live: Option<Live>) -> Expanded {
        declare::all(template, live)
    }
}

fn is_template(document: &Node) -> bool {
    let mut resources = document["Resources"].entries().iter();
    document.get("AWSTemplateFormatVersion").is_some()
        || stacks::has_type_of(document, "AWS")
        || stacks::has_type_of(document, "Custom")
        || resources.any(|(key, resource)| key.starts_with("Fn::") || resource.get("Properties").is_some())
}

fn is_mentioned(text: &str) -> bool {
    ["AWS::", "TemplateFormatVersion", "\"Resources\"", cdk::STACK].iter().any(|sign| text.contains(sign))
}

/// Whether text that may not parse is written as a template, or as the manifest of a `cdk.out` folder.
fn is_announced(text: &str) -> bool {
    signs::has_key(text, "AWSTemplateFormatVersion")
        || (signs::has_key(text, "Resources") && text.contains("AWS::"))
        || (signs::has_key(text, "artifacts") && text.contains(cdk::STACK))
}
