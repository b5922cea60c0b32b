//! What `Ref`, `Fn::GetAtt` and `Fn::ImportValue` mean in a deployed stack, or with none.

use std::cell::{Cell, RefCell};

use super::Type;
use crate::document::{Data, Node, Str};
use crate::formats::stacks::expansion::required;
use crate::formats::stacks::index::{ParameterDefinition, TemplateIndex};
use crate::formats::stacks::{GetAtt, Live, Template, TemplateOrigin};
use crate::formats::template::{Environment, Evaluated, Unknown, text};
use crate::model::{Purpose, Stack, StackResource, name_in};

pub struct Names<'a> {
    pub index: TemplateIndex<'a>,
    /// `None` with no cloud, or with no stack that fits.
    live: Option<Live<'a>>,
    /// The API returns every character beyond ASCII as `?`. It returned the template, or a value that has one.
    pub garbled: Cell<bool>,
    /// Defaults may stand in for parameters. That is for listing a template's resources, never for comparing them.
    pub use_defaults: Cell<bool>,
    pub wants_exports: Cell<bool>,
    /// Names that the template uses and does not define.
    pub undefined: RefCell<Vec<Str>>,
}

/// The parts of a stack's ARN.
#[derive(Clone, Copy)]
enum ArnPart {
    Prefix = 0,
    Partition = 1,
    Region = 3,
    Account = 4,
}

fn arn_part(stack: &Stack, part: ArnPart) -> Option<&str> {
    stack.id.split(':').nth(part as usize)
}

impl<'a> Names<'a> {
    pub fn new(template: &'a Template, live: Option<Live<'a>>) -> Self {
        Self {
            index: TemplateIndex::of(&template.body),
            live,
            garbled: Cell::new(template.origin == TemplateOrigin::Api && live.is_some()),
            use_defaults: Cell::new(false),
            wants_exports: Cell::new(false),
            undefined: RefCell::default(),
        }
    }

    /// Notes that text from the API is used.
    pub fn note_returned(&self, value: &str) {
        if value.contains('?') {
            self.garbled.set(true);
        }
    }

    fn returned(&self, value: &str) -> Data {
        self.note_returned(value);
        text(value)
    }

    fn parameter(&self, name: &str, definition: &ParameterDefinition) -> Evaluated {
        if self.is_secret(name) {
            return Err(Unknown::secret(format!("the parameter {name} is NoEcho")));
        }
        let default = if self.use_defaults.get() { definition.default.text() } else { None };
        let value = match self.live.and_then(|live| live.stack.parameters.get(name)) {
            Some(deployed) if definition.type_name.starts_with("AWS::SSM::Parameter::Value") => {
                deployed.resolved.as_deref().ok_or("has no resolved value in the stack")
            }
            Some(deployed) => Ok(deployed.value.as_str()),
            None => default.ok_or("has no deployed value that is known"),
        };
        let value = value.map_err(|why| format!("the parameter {name} {why}"))?;
        if definition.type_name.contains("List") {
            Ok(Data::List(value.split(',').map(|item| Node::new(0, self.returned(item.trim()))).collect()))
        } else {
            Ok(self.returned(value))
        }
    }

    fn pseudo_parameter(&self, name: &str) -> Evaluated {
        if name == "NoValue" {
            return Ok(Data::Null);
        }
        let stack = required(self.live)?.stack;
        let part = |part| arn_part(stack, part).filter(|text| !text.is_empty()).ok_or("the stack's ARN is not known");
        Ok(text(match name {
            "StackName" => &stack.name,
            "StackId" => part(ArnPart::Prefix).map(|_| &stack.id)?,
            "Partition" => part(ArnPart::Partition)?,
            "Region" => part(ArnPart::Region)?,
            "AccountId" => part(ArnPart::Account)?,
            "URLSuffix" if part(ArnPart::Partition)? == "aws-cn" => "amazonaws.com.cn",
            "URLSuffix" if ["aws", "aws-us-gov"].contains(&part(ArnPart::Partition)?) => "amazonaws.com",
            _ => return Err(format!("fleetdrift does not know AWS::{name}").into()),
        }))
    }

    /// The stack's resource, and its physical id.
    fn resource(&self, name: &str) -> Result<(&'a StackResource, &'a str), Unknown> {
        let deployed = self.live.and_then(|live| live.stack.resource(name));
        if deployed.is_none() && !self.index.may_grow && !self.index.resources.contains_key(name) {
            let name = name_in(name);
            self.undefined.borrow_mut().push(name.as_str().into());
            return Err(format!("the template defines no {name}").into());
        }
        required(self.live)?;
        let with_id = deployed.and_then(|resource| Some((resource, resource.physical_id.as_deref()?)));
        with_id.ok_or_else(|| format!("the stack has no id for {name}").into())
    }

    /// An attribute that follows from a resource's physical id, whether or not we compare its type.
    fn attribute_from_id(&self, name: &str, id: &str, asked: &GetAtt) -> Option<Data> {
        let Live { estate, stack } = asked.live;
        let type_name = &asked.resource.type_name;
        let noun = type_name.rsplit("::").next().unwrap_or_default();
        let arn = |service: &str, region: &str, path: &str| {
            let partition = arn_part(stack, ArnPart::Partition)?;
            let account = arn_part(stack, ArnPart::Account)?;
            Some(text(format!("arn:{partition}:{service}:{region}:{account}:{path}{id}")))
        };
        match (noun, asked.attribute) {
            ("SecurityGroup", "GroupId") => id.starts_with("sg-").then(|| text(id)),
            ("InstanceProfile", "Arn") => arn("iam", "", &format!("instance-profile{}", self.iam_path(name)?)),
            ("Role", "Arn") => arn("iam", "", &format!("role{}", self.iam_path(name)?)),
            ("Key", "Arn") => arn("kms", arn_part(stack, ArnPart::Region)?, "key/"),
            ("Stack", attribute) => {
                let nested = estate.stacks.values().find(|nested| nested.id == id)?;
                Some(self.returned(nested.outputs.get(attribute.strip_prefix("Outputs.")?)?))
            }
            (noun, attribute) => {
                let suffix = physical_id_attribute(type_name, id)?;
                (attribute == suffix || attribute.strip_prefix(noun) == Some(suffix)).then(|| text(id))
            }
        }
    }

    fn iam_path(&self, name: &str) -> Option<&str> {
        let path = &self.index.resources.get(name)?["Properties"]["Path"];
        if path.is_null() { Some("/") } else { path.text() }
    }
}

/// The attribute that is the same as the physical id, without the noun that it may start with.
fn physical_id_attribute(type_name: &str, id: &str) -> Option<&'static str> {
    let is_ec2_or_kms = type_name.starts_with("AWS::EC2::") || type_name.starts_with("AWS::KMS::");
    if id.starts_with("arn:") {
        Some("Arn")
    } else if is_ec2_or_kms && type_name != "AWS::EC2::KeyPair" {
        Some("Id")
    } else {
        None
    }
}

impl Environment for Names<'_> {
    fn reference(&self, name: &str) -> Evaluated {
        if let Some(pseudo) = name.strip_prefix("AWS::") {
            return self.pseudo_parameter(pseudo);
        }
        match self.index.parameters.get(name) {
            Some(definition) => self.parameter(name, definition),
            None => self.resource(name).map(|(_, id)| text(id)),
        }
    }

    fn attribute(&self, name: &str, attribute: &str) -> Evaluated {
        let (resource, id) = self.resource(name)?;
        let asked = GetAtt { live: required(self.live)?, resource, attribute };
        if let Some((_, of_type)) = Type::named(&resource.type_name)
            && let Some(value) = (of_type.attribute)(&asked)
        {
            return value.map(text);
        }
        self.attribute_from_id(name, id, &asked)
            .ok_or_else(|| format!("neither the stack nor live state gives {name}.{attribute}").into())
    }

    fn import(&self, name: &str) -> Evaluated {
        let estate = required(self.live)?.estate;
        self.wants_exports.set(true);
        if let Some(value) = estate.exports.get(name) {
            return Ok(self.returned(value));
        }
        let why = estate.unanswered(Purpose::Exports).map_or("no stack exports it".to_owned(), ToString::to_string);
        Err(format!("the import {name} is not known: {why}").into())
    }

    fn is_secret(&self, name: &str) -> bool {
        let deployed = self.live.and_then(|live| live.stack.parameters.get(name));
        let is_masked = deployed.is_some_and(|parameter| parameter.value == "****");
        is_masked || self.index.parameters.get(name).is_some_and(|definition| definition.no_echo)
    }

    fn is_garbled(&self, text: &str) -> bool {
        self.garbled.get() && text.contains('?')
    }
}
