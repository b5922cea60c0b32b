//! Type constraints, the type that several values have in common, and conversion.

use std::collections::BTreeMap;

use super::expression::Form;
use super::stop::{Outcome, error, unsure};
use super::{Budget, Expression, Value};
use crate::document::Str;

#[derive(Clone, Debug)]
pub(super) enum Type {
    Any,
    Bool,
    Number,
    String,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    Object(BTreeMap<Str, Attribute>),
}

#[derive(Clone, Debug)]
pub(super) struct Attribute {
    of_type: Type,
    /// `None` if it is required.
    default: Option<Value>,
}

const NOT_A_TYPE: &str = "the type constraint is not valid";

impl Type {
    /// Reads a constraint. `value_of` evaluates the defaults of optional attributes.
    pub fn written(constraint: &Expression, value_of: &dyn Fn(&Expression) -> Value, budget: &Budget) -> Outcome<Self> {
        budget.reserve(1, 0)?;
        let inner = |constraint| Self::written(constraint, value_of, budget);
        match constraint.form() {
            Form::Variable { root, steps, rest, .. } if steps.is_empty() && rest.is_empty() => match root.as_str() {
                "any" => Ok(Self::Any),
                "bool" => Ok(Self::Bool),
                "number" => Ok(Self::Number),
                "string" => Ok(Self::String),
                "list" => Ok(Self::List(Self::Any.into())),
                "map" => Ok(Self::Map(Self::Any.into())),
                _ => error(NOT_A_TYPE),
            },
            Form::Call { name, arguments, .. } if arguments.len() == 1 => match (name.as_str(), arguments[0].form()) {
                ("list", _) => Ok(Self::List(inner(&arguments[0])?.into())),
                ("set", _) => Ok(Self::Set(inner(&arguments[0])?.into())),
                ("map", _) => Ok(Self::Map(inner(&arguments[0])?.into())),
                ("tuple", Form::Tuple(items)) => Ok(Self::Tuple(items.iter().map(inner).collect::<Outcome<_>>()?)),
                ("object", Form::Object(items)) => {
                    let mut attributes = BTreeMap::new();
                    for item in items {
                        let Some(name) = item.key.literal_text() else { return error(NOT_A_TYPE) };
                        budget.reserve(0, name.len())?;
                        attributes.insert(name.into(), Attribute::written(&item.value, value_of, budget)?);
                    }
                    Ok(Self::Object(attributes))
                }
                _ => error(NOT_A_TYPE),
            },
            _ => error(NOT_A_TYPE),
        }
    }

    /// The type that all the values convert to, if we can tell that there is one. Nulls and unknowns fit any.
    pub fn common(values: &[&Value]) -> Option<Self> {
        let values = Vec::from_iter(values.iter().copied().filter(|value| !fits_any_type(value)));
        let Some(first) = values.first() else { return Some(Self::Any) };
        let all = |is_so: fn(&Value) -> bool| values.iter().all(|value| is_so(value));
        let of_children = || Self::common(&Vec::from_iter(values.iter().flat_map(|value| value.children())));
        if values.len() == 1 {
            Some(Self::Any)
        } else if all(|value| matches!(value, Value::Bool(_))) {
            Some(Self::Bool)
        } else if all(|value| matches!(value, Value::Number(_))) {
            Some(Self::Number)
        } else if all(|value| matches!(value, Value::Bool(_) | Value::Number(_) | Value::String(_))) {
            values.iter().any(|value| matches!(value, Value::String(_))).then_some(Self::String)
        } else if all(|value| matches!(value, Value::Set(_))) {
            Some(Self::Set(of_children()?.into()))
        } else if all(|value| matches!(value, Value::List(_))) {
            let lists = Vec::from_iter(values.iter().filter_map(|value| value.items()));
            if lists.iter().any(|list| list.len() != lists[0].len()) {
                return Some(Self::List(of_children()?.into()));
            }
            let at = |index: usize| Self::common(&Vec::from_iter(lists.iter().map(|list| &list[index])));
            Some(Self::Tuple((0..lists[0].len()).map(at).collect::<Option<_>>()?))
        } else if all(|value| matches!(value, Value::Map(_))) {
            let keys = first.entries()?.keys();
            if values.iter().filter_map(|value| value.entries()).any(|map| !map.keys().eq(keys.clone())) {
                return Some(Self::Map(of_children()?.into()));
            }
            let mut attributes = BTreeMap::new();
            for key in keys {
                let of_type = Self::common(&Vec::from_iter(values.iter().filter_map(|value| value.get(key))))?;
                attributes.insert(key.clone(), Attribute { of_type, default: None });
            }
            Some(Self::Object(attributes))
        } else {
            None
        }
    }

    /// The caller has paid for the value. Only defaults can make the result larger.
    pub fn convert(&self, value: &Value, budget: &Budget) -> Outcome {
        if fits_any_type(value) {
            return Ok(value.clone());
        }
        match (self, value) {
            (Self::Any, _) => Ok(value.clone()),
            (Self::Bool, _) => value.to_flag().map(Value::Bool),
            (Self::Number, _) => value.to_number().map(Value::Number),
            (Self::String, _) => value.to_text().map(Value::String),
            (Self::List(of_items), Value::List(_) | Value::Set(_)) => {
                Ok(Value::list(of_items.convert_all(value.children(), budget)?))
            }
            (Self::Set(of_items), Value::List(_) | Value::Set(_)) => {
                Ok(Value::set(of_items.convert_all(value.children(), budget)?))
            }
            (Self::Map(of_values), Value::Map(entries)) => {
                let values = of_values.convert_all(entries.values(), budget)?;
                Ok(Value::map(entries.keys().cloned().zip(values).collect()))
            }
            (Self::Tuple(types), Value::List(items)) if types.len() == items.len() => {
                let converted = types.iter().zip(items.iter()).map(|(of_type, item)| of_type.convert(item, budget));
                Ok(Value::list(converted.collect::<Outcome<_>>()?))
            }
            (Self::Object(attributes), Value::Map(entries)) => {
                let mut converted = BTreeMap::new();
                for (name, attribute) in attributes {
                    budget.reserve(1, name.len())?;
                    converted.insert(name.clone(), attribute.convert(entries.get(name), budget)?);
                }
                Ok(Value::map(converted))
            }
            _ => error("a value is not of the type that is required"),
        }
    }

    /// Converts the members of one collection, which must all end up with the same type.
    pub fn convert_all<'a>(&self, values: impl Iterator<Item = &'a Value>, budget: &Budget) -> Outcome<Vec<Value>> {
        let converted = values.map(|value| self.convert(value, budget)).collect::<Outcome<Vec<_>>>()?;
        if converted.len() < 2 || !self.has_any(budget) {
            return Ok(converted);
        }
        for value in &converted {
            budget.weigh(value)?;
        }
        let Some(common) = Self::common(&Vec::from_iter(&converted)) else {
            return unsure("a collection whose members have unlike types");
        };
        converted.iter().map(|value| common.widen(value)).collect()
    }

    /// Converts one of the values that this is the common type of.
    pub fn widen(&self, value: &Value) -> Outcome {
        let each = |of_type: &Type| value.children().map(|child| of_type.widen(child)).collect::<Outcome<Vec<_>>>();
        match (self, value) {
            (Self::String, Value::Bool(_) | Value::Number(_)) => value.to_text().map(Value::String),
            (Self::List(of_items), Value::List(_)) => Ok(Value::list(each(of_items)?)),
            (Self::Set(of_items), Value::Set(_)) => Ok(Value::set(each(of_items)?)),
            (Self::Map(of_values), Value::Map(entries)) => {
                Ok(Value::map(entries.keys().cloned().zip(each(of_values)?).collect()))
            }
            (Self::Tuple(types), Value::List(items)) => {
                let widened = types.iter().zip(items.iter()).map(|(of_type, item)| of_type.widen(item));
                Ok(Value::list(widened.collect::<Outcome<_>>()?))
            }
            (Self::Object(attributes), Value::Map(entries)) => {
                let mut widened = BTreeMap::new();
                for (attribute, (name, value)) in attributes.values().zip(entries.iter()) {
                    widened.insert(name.clone(), attribute.of_type.widen(value)?);
                }
                Ok(Value::map(widened))
            }
            _ => Ok(value.clone()),
        }
    }

    fn has_any(&self, budget: &Budget) -> bool {
        match self {
            _ if !budget.spend(1) => true,
            Self::Any => true,
            Self::Bool | Self::Number | Self::String => false,
            Self::List(inner) | Self::Set(inner) | Self::Map(inner) => inner.has_any(budget),
            Self::Tuple(types) => types.iter().any(|of_type| of_type.has_any(budget)),
            Self::Object(attributes) => attributes.values().any(|attribute| attribute.of_type.has_any(budget)),
        }
    }
}

impl Attribute {
    fn written(constraint: &Expression, value_of: &dyn Fn(&Expression) -> Value, budget: &Budget) -> Outcome<Self> {
        match constraint.form() {
            Form::Call { name, arguments, .. } if name == "optional" && matches!(arguments.len(), 1 | 2) => {
                let default = arguments.get(1).map_or(Value::Null, value_of);
                Ok(Self { of_type: Type::written(&arguments[0], value_of, budget)?, default: Some(default) })
            }
            _ => Ok(Self { of_type: Type::written(constraint, value_of, budget)?, default: None }),
        }
    }

    fn convert(&self, given: Option<&Value>, budget: &Budget) -> Outcome {
        match (given, &self.default) {
            (None | Some(Value::Null), Some(default)) => {
                budget.weigh(default)?;
                self.of_type.convert(default, budget)
            }
            (Some(given), _) => self.of_type.convert(given, budget),
            (None, None) => error("an object lacks an attribute that is required"),
        }
    }
}

fn fits_any_type(value: &Value) -> bool {
    matches!(value, Value::Null | Value::Unknown(_))
}
