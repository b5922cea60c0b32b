//! What `Ref`, `Fn::GetAtt` and `Fn::ImportValue` mean in a deployed stack, or with none.

use std::cell::{Cell, RefCell};

use super::outline::{Definition, Outline};
use crate::document::{Data, Node, Str};
use crate::formats::template::{Environment, Evaluated, Unknown, text};
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{Estate, Purpose, ResourceKind, Stack, StackResource, version_id};

pub struct Deployment<'a> {
    pub outline: Outline<'a>,
    /// `None` with no cloud, or with no stack that fits.
    pub live: Option<(&'a Estate, &'a Stack)>,
    /// The template came back from the API, which returns every character beyond ASCII as `?`.
    pub from_api: bool,
    /// Some value from the API had a `?` in it.
    pub garbled: Cell<bool>,
    /// Defaults may stand in for parameters. That is for listing a template's resources, never for comparing them.
    pub use_defaults: Cell<bool>,
    pub wants_exports: Cell<bool>,
    /// Names that the template uses and does not define.
    pub undefined: RefCell<Vec<Str>>,
}

impl<'a> Deployment<'a> {
    pub fn new(template: &'a Node, live: Option<(&'a Estate, &'a Stack)>, from_api: bool) -> Self {
        Self {
            outline: Outline::of(template),
            live,
            from_api,
            garbled: Cell::new(from_api),
            use_defaults: Cell::new(false),
            wants_exports: Cell::new(false),
            undefined: RefCell::default(),
        }
    }

    fn live(&self) -> Result<(&'a Estate, &'a Stack), Unknown> {
        self.live.ok_or_else(|| "it is known only in a deployed stack".into())
    }

    pub fn returned(&self, value: &str) -> Data {
        self.garbled.set(self.garbled.get() || value.contains('?'));
        text(value)
    }

    fn parameter(&self, name: &str, &Definition { kind, default, .. }: &Definition) -> Evaluated {
        if self.is_secret(name) {
            return Err(Unknown::secret(format!("the parameter {name} is NoEcho")));
        }
        let deployed = self.live.and_then(|(_, stack)| stack.parameters.get(name));
        let value = match deployed {
            Some(parameter) if kind.starts_with("AWS::SSM::Parameter::Value") => {
                parameter.resolved.as_deref().ok_or("has no resolved value in the stack")
            }
            Some(parameter) => Ok(parameter.value.as_str()),
            None => default.text().filter(|_| self.use_defaults.get()).ok_or("has no deployed value that is known"),
        };
        let value = value.map_err(|why| format!("the parameter {name} {why}"))?;
        Ok(match kind.contains("List") {
            true => Data::List(value.split(',').map(|item| Node::new(0, self.returned(item.trim()))).collect()),
            false => self.returned(value),
        })
    }

    fn pseudo_parameter(&self, name: &str) -> Evaluated {
        if name == "NoValue" {
            return Ok(Data::Null);
        }
        let stack = self.live()?.1;
        let part =
            |at| stack.id.split(':').nth(at).filter(|part| !part.is_empty()).ok_or("the stack's ARN is not known");
        Ok(text(match name {
            "StackName" => &stack.name,
            "StackId" => part(0).map(|_| &stack.id)?,
            "Partition" => part(1)?,
            "Region" => part(3)?,
            "AccountId" => part(4)?,
            "URLSuffix" if part(1)? == "aws-cn" => "amazonaws.com.cn",
            "URLSuffix" if ["aws", "aws-us-gov"].contains(&part(1)?) => "amazonaws.com",
            _ => return Err(format!("fleetdrift does not know AWS::{name}").into()),
        }))
    }

    fn resource(&self, name: &str) -> Result<(&'a StackResource, &'a str), Unknown> {
        let may_be_made = || self.outline.may_grow || self.outline.resources.contains_key(name);
        let found = self.live.and_then(|(_, stack)| stack.resource(name));
        if found.is_none() && !may_be_made() {
            let name = &crate::model::name_in(name);
            self.undefined.borrow_mut().push(name.into());
            return Err(format!("the template defines no {name}").into());
        }
        self.live()?;
        found
            .and_then(|resource| Some((resource, resource.physical_id.as_deref()?)))
            .ok_or_else(|| format!("the stack has no id for {name}").into())
    }

    /// The stack recorded a number when it was deployed, which is today's unless someone has added a version since.
    fn latest_version(&self, resource: &StackResource, id: &str) -> Option<Evaluated> {
        let (estate, stack) = self.live?;
        let latest = estate.get(ResourceKind::Template, id)?.whole_number(template::LATEST)?;
        let created = estate
            .get(ResourceKind::Version, &version_id(id, latest))
            .and_then(|version| version.text(template::CREATED)?.parse::<crate::model::Time>().ok());
        let deployed = resource.changed_at.max(stack.changed_at);
        Some(match created.zip(deployed) {
            Some((created, deployed)) if (created - deployed).num_seconds() > 5 => {
                Err(format!("a version of {id} was added after the stack was deployed").into())
            }
            _ => Ok(text(latest.to_string())),
        })
    }
}

impl Environment for Deployment<'_> {
    fn reference(&self, name: &str) -> Evaluated {
        match (name.strip_prefix("AWS::"), self.outline.parameters.get(name)) {
            (Some(name), _) => self.pseudo_parameter(name),
            (_, Some(definition)) => self.parameter(name, definition),
            _ => Ok(text(self.resource(name)?.1)),
        }
    }

    fn attribute(&self, name: &str, attribute: &str) -> Evaluated {
        let ((resource, id), (estate, stack)) = (self.resource(name)?, self.live()?);
        let kind = resource.type_name.rsplit("::").next().unwrap_or_default();
        let live = |kind, field| estate.get(kind, id)?.text(field).map(text).map(Ok);
        let arn = |service: &str, region: bool, path: &str| {
            let parts: Vec<&str> = stack.id.split(':').collect();
            Some(Ok(text(format!(
                "arn:{}:{service}:{}:{}:{path}{id}",
                parts.get(1)?,
                if region { parts.get(3)? } else { "" },
                parts.get(4)?
            ))))
        };
        let iam_path = || {
            Some(&self.outline.resources.get(name)?["Properties"]["Path"])
                .and_then(|path| if path.is_null() { Some("/") } else { path.text() })
        };
        let is_own = |suffix| attribute == suffix || attribute.strip_prefix(kind) == Some(suffix);
        let known = match (kind, attribute) {
            ("LaunchTemplate", "LatestVersionNumber") => self.latest_version(resource, id),
            ("LaunchTemplate", "DefaultVersionNumber") => estate
                .get(ResourceKind::Template, id)
                .and_then(|one| one.whole_number(template::DEFAULT))
                .map(|number| Ok(text(number.to_string()))),
            ("Instance", "PrivateIp") => live(ResourceKind::Instance, instance::PRIVATE_IP),
            ("Instance", "AvailabilityZone") => live(ResourceKind::Instance, instance::ZONE),
            ("Instance", "VpcId") => live(ResourceKind::Instance, instance::VPC),
            ("SecurityGroup", "GroupId") => id.starts_with("sg-").then(|| Ok(text(id))),
            ("InstanceProfile", "Arn") => {
                iam_path().and_then(|path| arn("iam", false, &format!("instance-profile{path}")))
            }
            ("Role", "Arn") => iam_path().and_then(|path| arn("iam", false, &format!("role{path}"))),
            ("Key", "Arn") => arn("kms", true, "key/"),
            ("Stack", _) => {
                let nested = estate.stacks.values().find(|nested| nested.id == id);
                nested
                    .zip(attribute.strip_prefix("Outputs."))
                    .and_then(|(nested, output)| Some(Ok(self.returned(nested.outputs.get(output)?))))
            }
            _ if id.starts_with("arn:") => is_own("Arn").then(|| Ok(text(id))),
            // In EC2 and KMS, a resource's own id is its physical one.
            _ if kind != "KeyPair"
                && ["AWS::EC2::", "AWS::KMS::"].iter().any(|service| resource.type_name.starts_with(service)) =>
            {
                is_own("Id").then(|| Ok(text(id)))
            }
            _ => None,
        };
        known.unwrap_or_else(|| Err(format!("neither the stack nor live state gives {name}.{attribute}").into()))
    }

    fn import(&self, name: &str) -> Evaluated {
        let estate = self.live()?.0;
        self.wants_exports.set(true);
        let why = || estate.unanswered(Purpose::Exports).map_or("no stack exports it".to_owned(), ToString::to_string);
        estate
            .exports
            .get(name)
            .map(|value| self.returned(value))
            .ok_or_else(|| format!("the import {name} is not known: {}", why()).into())
    }

    fn is_secret(&self, name: &str) -> bool {
        let deployed = self.live.and_then(|(_, stack)| stack.parameters.get(name));
        let is_masked = deployed.is_some_and(|parameter| parameter.value == "****");
        is_masked || self.outline.parameters.get(name).is_some_and(|definition| definition.no_echo)
    }

    fn is_garbled(&self, text: &str) -> bool {
        text.contains('?') && (self.from_api || self.garbled.get())
    }
}
