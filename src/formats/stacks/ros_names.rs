//! What `Ref` and `Fn::GetAtt` mean in a deployed ROS stack, or with none.

use std::cell::Cell;

use super::outline::{Definition, Outline};
use crate::document::{Data, Node};
use crate::formats::template::{Environment, Evaluated, Unknown, text};
use crate::kinds::alibaba::instance as ecs;
use crate::kinds::template;
use crate::model::{Estate, ResourceKind, Stack, StackResource, UNKNOWN};

pub struct Deployment<'a> {
    pub outline: Outline<'a>,
    pub live: Option<(&'a Estate, &'a Stack)>,
    /// Which of a resource's `Count` is being evaluated.
    pub index: Cell<Option<usize>>,
}

impl<'a> Deployment<'a> {
    fn live(&self) -> Result<(&'a Estate, &'a Stack), Unknown> {
        self.live.ok_or_else(|| "it is known only in a deployed stack".into())
    }

    fn deployed_value(&self, parameter: &str) -> Option<&'a str> {
        let (_, stack) = self.live?;
        Some(&stack.parameters.get(parameter)?.value)
    }

    fn parameter(&self, name: &str, &Definition { kind, default, .. }: &Definition) -> Evaluated {
        if self.is_secret(name) {
            return Err(Unknown::secret(format!("the parameter {name} is NoEcho")));
        }
        let unknown = |why: &str| Err(format!("the parameter {name} {why}").into());
        let Some(value) = self.deployed_value(name) else { return unknown("has no deployed value that is known") };
        let json = || serde_json::from_str::<Node>(value).ok().map(|node| node.data);
        match kind {
            // It was given no value, and so leaves its property out.
            _ if value.is_empty() && default.is_null() => Ok(Data::Null),
            "Json" => json().map_or_else(|| unknown("is not JSON in the stack"), Ok),
            "CommaDelimitedList" => Ok(json()
                .filter(|data| matches!(data, Data::List(_)))
                .unwrap_or_else(|| Data::List(value.split(',').map(|item| Node::string(0, item.trim())).collect()))),
            "Boolean" => Ok(Node::plain(0, value.to_lowercase()).data),
            kind if kind.starts_with("ALIYUN::") => unknown("is resolved by another service"),
            _ => Ok(text(value)),
        }
    }

    /// Its own value, or with `Count` the list of its copies' values.
    fn each(&self, name: &str, value: impl Fn(&StackResource) -> Option<Data>) -> Evaluated {
        let stack = self.live()?.1;
        let copies = (0..).map_while(|index| stack.resource(&format!("{name}[{index}]")));
        let found = match stack.resource(name) {
            Some(resource) => value(resource),
            None => copies
                .map(|copy| Some(Node::new(0, value(copy)?)))
                .collect::<Option<Vec<_>>>()
                .filter(|all| !all.is_empty())
                .map(Data::List),
        };
        let name = crate::model::name_in(name);
        found.ok_or_else(|| format!("neither the stack nor live state gives what is asked of {name}").into())
    }
}

impl Environment for Deployment<'_> {
    fn reference(&self, name: &str) -> Evaluated {
        let known =
            |value: &str| if value == UNKNOWN { Err(format!("{name} is not known").into()) } else { Ok(text(value)) };
        match (name.strip_prefix("ALIYUN::"), self.outline.parameters.get(name)) {
            (Some("NoValue"), _) => Ok(Data::Null),
            (Some("Index"), _) => {
                self.index.get().map(|index| text(index.to_string())).ok_or_else(|| "its Count is not known".into())
            }
            (Some(pseudo), _) => match (self.live()?, pseudo) {
                ((_, stack), _) if stack.parameters.contains_key(name) => known(&stack.parameters[name].value),
                ((_, stack), "StackName") => known(&stack.name),
                ((_, stack), "StackId") => known(&stack.id),
                ((estate, _), "Region") => known(&estate.scope.region),
                ((estate, _), "AccountId" | "TenantId") => known(&estate.scope.account),
                _ => known(UNKNOWN),
            },
            (_, Some(definition)) => self.parameter(name, definition),
            _ => self.each(name, |resource| resource.physical_id.clone().map(text)),
        }
    }

    fn attribute(&self, name: &str, attribute: &str) -> Evaluated {
        let estate = self.live()?.0;
        self.each(name, |resource| {
            let (id, kind) = (resource.physical_id.as_deref(), resource.type_name.rsplit("::").next()?);
            let number = |field| Some(text(estate.get(ResourceKind::Template, id?)?.whole_number(field)?.to_string()));
            match attribute {
                "InstanceIds" => Some(Data::List(
                    resource.members.as_ref()?.iter().map(|member| Node::string(0, member.clone())).collect(),
                )),
                "LatestVersionNumber" => number(template::LATEST),
                "DefaultVersionNumber" => number(template::DEFAULT),
                "LaunchTemplateName" => estate.get(ResourceKind::Template, id?)?.text(template::NAME).map(text),
                "ZoneId" if kind == "Instance" => estate.get(ResourceKind::Instance, id?)?.text(ecs::ZONE).map(text),
                "KeyPairName" if kind == "SSHKeyPair" => id.map(text),
                _ if resource.type_name.contains("::RAM::") => None,
                _ => attribute.strip_suffix("Id").filter(|stem| stem.eq_ignore_ascii_case(kind)).and(id).map(text),
            }
        })
    }

    fn import(&self, _: &str) -> Evaluated {
        Err("ROS has no Fn::ImportValue".into())
    }

    fn is_secret(&self, name: &str) -> bool {
        let is_masked = |value: &str| value.len() > 2 && value.bytes().all(|byte| byte == b'*');
        let is_marked = |definition: &Definition| definition.no_echo || definition.kind.contains("SecretParameter");
        self.deployed_value(name).is_some_and(is_masked) || self.outline.parameters.get(name).is_some_and(is_marked)
    }

    fn is_ros(&self) -> bool {
        true
    }

    fn is_garbled(&self, _: &str) -> bool {
        false
    }
}
