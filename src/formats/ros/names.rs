//! What `Ref` and `Fn::GetAtt` mean in a deployed ROS stack, or with none.

use std::cell::Cell;

use super::declare::copy_id;
use super::{Type, functions};
use crate::document::{Data, Node};
use crate::formats::stacks::expansion::required;
use crate::formats::stacks::index::{ParameterDefinition, TemplateIndex};
use crate::formats::stacks::{GetAtt, Live, Template};
use crate::formats::template::{Environment, Evaluated, Evaluator, Unknown, text};
use crate::model::{StackResource, UNKNOWN, name_in};

pub struct Names<'a> {
    pub index: TemplateIndex<'a>,
    live: Option<Live<'a>>,
    /// Which copy of a resource with a `Count` is being evaluated.
    pub count_index: Cell<Option<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(template: &'a Template, live: Option<Live<'a>>) -> Self {
        Self { index: TemplateIndex::of(&template.body), live, count_index: Cell::new(None) }
    }

    fn deployed_value(&self, parameter: &str) -> Option<&'a str> {
        Some(&self.live?.stack.parameters.get(parameter)?.value)
    }

    fn parameter(&self, name: &str, definition: &ParameterDefinition) -> Evaluated {
        if self.is_secret(name) {
            return Err(Unknown::secret(format!("the parameter {name} is NoEcho")));
        }
        let unknown = |why: &str| Err(format!("the parameter {name} {why}").into());
        let Some(value) = self.deployed_value(name) else { return unknown("has no deployed value that is known") };
        // A parameter that was given no value leaves its property out.
        if value.is_empty() && definition.default.is_null() {
            return Ok(Data::Null);
        }
        let json = || serde_json::from_str::<Node>(value).ok().map(|node| node.data);
        match definition.type_name {
            "Json" => json().map_or_else(|| unknown("is not JSON in the stack"), Ok),
            "CommaDelimitedList" => match json() {
                Some(list @ Data::List(_)) => Ok(list),
                _ => Ok(Data::List(value.split(',').map(|item| Node::string(0, item.trim())).collect())),
            },
            "Boolean" => Ok(Node::plain(0, value.to_lowercase()).data),
            other if other.starts_with("ALIYUN::") => unknown("is resolved by another service"),
            _ => Ok(text(value)),
        }
    }

    fn pseudo_parameter(&self, name: &str) -> Evaluated {
        if name == "ALIYUN::NoValue" {
            return Ok(Data::Null);
        }
        if name == "ALIYUN::Index" {
            return Ok(text(self.count_index.get().ok_or("its Count is not known")?.to_string()));
        }
        let Live { estate, stack } = required(self.live)?;
        let value = self.deployed_value(name).unwrap_or(match name {
            "ALIYUN::StackName" => &stack.name,
            "ALIYUN::StackId" => &stack.id,
            "ALIYUN::Region" => &estate.scope.region,
            "ALIYUN::AccountId" | "ALIYUN::TenantId" => &estate.scope.account,
            _ => UNKNOWN,
        });
        if value == UNKNOWN { Err(format!("{name} is not known").into()) } else { Ok(text(value)) }
    }

    /// A resource's own value, or with `Count` the list of its copies' values.
    fn of_each_copy(&self, name: &str, value: impl Fn(&StackResource) -> Option<Data>) -> Evaluated {
        let stack = required(self.live)?.stack;
        let found = match stack.resource(name) {
            Some(resource) => value(resource),
            None => {
                let copies = (0..).map_while(|index| stack.resource(&copy_id(name, index)));
                let values: Option<Vec<Node>> = copies.map(|copy| Some(Node::new(0, value(copy)?))).collect();
                values.filter(|values| !values.is_empty()).map(Data::List)
            }
        };
        found.ok_or_else(|| format!("neither the stack nor live state gives what is asked of {}", name_in(name)).into())
    }
}

/// Whether the attribute is the resource's physical id, as a `VSwitch`'s `VSwitchId` is. RAM's ids are not.
fn is_physical_id(type_name: &str, attribute: &str) -> bool {
    let noun = type_name.rsplit("::").next().unwrap_or_default();
    let is_own_id = attribute.strip_suffix("Id").is_some_and(|stem| stem.eq_ignore_ascii_case(noun));
    (is_own_id && !type_name.contains("::RAM::")) || (noun == "SSHKeyPair" && attribute == "KeyPairName")
}

impl Environment for Names<'_> {
    fn reference(&self, name: &str) -> Evaluated {
        if name.starts_with("ALIYUN::") {
            return self.pseudo_parameter(name);
        }
        match self.index.parameters.get(name) {
            Some(definition) => self.parameter(name, definition),
            None => self.of_each_copy(name, |resource| resource.physical_id.clone().map(text)),
        }
    }

    fn attribute(&self, name: &str, attribute: &str) -> Evaluated {
        let live = required(self.live)?;
        self.of_each_copy(name, |resource| {
            if is_physical_id(&resource.type_name, attribute) {
                return resource.physical_id.clone().map(text);
            }
            let (_, of_type) = Type::named(&resource.type_name)?;
            (of_type.attribute)(&GetAtt { live, resource, attribute })
        })
    }

    fn import(&self, _: &str) -> Evaluated {
        Err("ROS has no Fn::ImportValue".into())
    }

    fn is_secret(&self, name: &str) -> bool {
        let is_masked = |value: &str| value.len() > 2 && value.bytes().all(|byte| byte == b'*');
        let is_marked = |one: &ParameterDefinition| one.no_echo || one.type_name.contains("SecretParameter");
        self.deployed_value(name).is_some_and(is_masked) || self.index.parameters.get(name).is_some_and(is_marked)
    }

    fn own_function(&self, evaluator: &Evaluator, name: &str, argument: &Node) -> Option<Evaluated> {
        functions::evaluate(evaluator, name, argument)
    }

    fn has_loose_conditions(&self) -> bool {
        true
    }
}
