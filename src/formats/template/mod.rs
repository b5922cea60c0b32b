//! The functions of the template language, evaluated as far as they can be. What cannot be known becomes an unknown
//! value that says why, and spoils only what is built from it.

mod budget;
mod conditions;
mod for_each;
mod functions;
mod secrecy;
mod upcoming;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use crate::document::{Data, Node, Str};
use crate::model::spelling::{Habits, Syntax};
pub use budget::{Budget, RECORD};
pub use for_each::Unrolled;
pub use functions::merged;
pub use upcoming::{Becomes, Upcoming};

pub use crate::document::Unknown;
/// What an expression comes to. `Data::Null` stands for "no value".
pub type Evaluated = Result<Data, Unknown>;

pub const SYNTAX: Syntax = Syntax {
    regular_name: |name, _| name.to_owned(),
    derived: None,
    habits: Habits { macro_prefix: Some("Fn::"), ..Habits::NONE },
};

/// What names mean, which depends on the cloud and on the stack.
pub trait Environment {
    /// A parameter, a pseudo parameter or a resource.
    fn reference(&self, name: &str) -> Evaluated;
    fn attribute(&self, resource: &str, attribute: &str) -> Evaluated;
    fn import(&self, name: &str) -> Evaluated;
    /// Whether this name is a parameter that holds a secret.
    fn is_secret(&self, name: &str) -> bool;
    /// Whether this text may have lost characters on its way here.
    fn is_garbled(&self, _text: &str) -> bool {
        false
    }
    /// Evaluates a function that only this format has, or that behaves differently in it.
    fn own_function(&self, _evaluator: &Evaluator, _name: &str, _argument: &Node) -> Option<Evaluated> {
        None
    }
    /// Whether a condition can be named by bare text, and `"True"` equals `true`.
    fn has_loose_conditions(&self) -> bool {
        false
    }
}

pub struct Evaluator<'a> {
    environment: &'a dyn Environment,
    /// For a preview: the names that will mean something else than the environment says.
    upcoming: Option<&'a Upcoming>,
    mappings: &'a Node,
    /// The entries of each map among the mappings that has been looked into, by the map's address.
    indexes: RefCell<HashMap<*const Node, HashMap<&'a str, &'a Node>>>,
    mappings_hold_secret: OnceCell<bool>,
    conditions: HashMap<Str, Node>,
    decided: RefCell<HashMap<Str, Result<bool, Unknown>>>,
    /// Where a condition cannot be decided, take both branches: for finding what a template uses.
    both_branches: Cell<Option<Branch>>,
    /// Some text that may be garbled went into `Fn::Base64`.
    pub encoded_garbled: Cell<bool>,
    pub budget: Budget,
}

/// A function's name without `Fn::` or `!`, and its argument.
pub fn call(node: &Node) -> Option<(&str, &Node)> {
    let [(key, argument)] = node.entries() else { return None };
    if key == "Ref" {
        return Some((key, argument));
    }
    let name = key.strip_prefix("Fn::").or(key.strip_prefix('!'))?;
    if name.starts_with("ForEach::") { None } else { Some((name, argument)) }
}

/// The names between `${` and `}` in a pattern of `Fn::Sub`.
pub fn variables_in(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split("${").skip(1).filter_map(|rest| rest.split_once('}')).map(|(name, _)| name.trim())
}

pub fn text(text: impl Into<Str>) -> Data {
    Data::Scalar { text: text.into(), quoted: true }
}

impl<'a> Evaluator<'a> {
    pub fn new(template: &'a Node, environment: &'a dyn Environment) -> Self {
        let mut evaluator = Self {
            environment,
            upcoming: None,
            mappings: &template["Mappings"],
            indexes: RefCell::default(),
            mappings_hold_secret: OnceCell::new(),
            conditions: HashMap::new(),
            decided: RefCell::default(),
            both_branches: Cell::new(None),
            encoded_garbled: Cell::new(false),
            budget: Budget::default(),
        };
        let conditions = evaluator.unrolled(&template["Conditions"]).entries;
        evaluator.conditions = conditions.into_iter().map(|(name, node)| (name, node.into_owned())).collect();
        evaluator
    }

    pub fn with_upcoming(self, upcoming: Option<&'a Upcoming>) -> Self {
        Self { upcoming, ..self }
    }

    fn reference(&self, name: &str) -> Evaluated {
        let upcoming = self.upcoming.and_then(|upcoming| upcoming.reference(name));
        upcoming.unwrap_or_else(|| self.environment.reference(name))
    }

    fn attribute(&self, resource: &str, attribute: &str) -> Evaluated {
        let upcoming = self.upcoming.and_then(|upcoming| upcoming.attribute(resource, attribute));
        upcoming.unwrap_or_else(|| self.environment.attribute(resource, attribute))
    }

    /// The node with every function replaced by its value. "No value" is left out of lists and maps.
    pub fn evaluate(&self, node: &Node) -> Node {
        Node::new(node.line, self.data(node).unwrap_or_else(Data::Unknown))
    }

    /// The same, but with all that either branch of an undecided `Fn::If` holds.
    pub fn evaluate_both_branches(&self, node: &Node, preferred: Branch) -> Node {
        self.both_branches.set(Some(preferred));
        let evaluated = self.evaluate(node);
        self.both_branches.set(None);
        evaluated
    }

    pub fn data(&self, node: &Node) -> Evaluated {
        let data = self.budget.deeper(|| match (call(node), &node.data) {
            (Some((name, argument)), _) => self.call_result(node, name, argument),
            (None, Data::List(items)) => {
                Ok(Data::List(items.iter().map(|item| self.evaluate(item)).filter(|item| !item.is_null()).collect()))
            }
            (None, Data::Map(_)) => self.map(node),
            (None, Data::Unknown(reason)) => Err(reason.clone()),
            (None, data) => {
                self.budget.spend(0, node.text().map_or(0, str::len))?;
                Ok(data.clone())
            }
        })?;
        match &data {
            Data::Scalar { text, .. } if text.contains(secrecy::DYNAMIC_REFERENCE) => {
                Err(Unknown::secret("it holds a dynamic reference, which is resolved only at deployment"))
            }
            _ => Ok(data),
        }
    }

    fn call_result(&self, expression: &Node, name: &str, argument: &Node) -> Evaluated {
        match self.function(name, argument) {
            Ok(data) => {
                self.budget.spend_on(&data)?;
                Ok(data)
            }
            Err(unknown) => {
                self.budget.spend(0, unknown.reason.len())?;
                Err(self.marked(unknown, expression))
            }
        }
    }

    fn map(&self, node: &Node) -> Evaluated {
        let Unrolled { entries, failure } = self.unrolled(node);
        self.budget.spend(0, entries.iter().map(|(key, _)| key.len()).sum())?;
        let mut evaluated = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            let value = match key.as_str() {
                "Fn::Transform" => Node::unknown(value.line, functions::MACRO),
                _ => self.evaluate(&value),
            };
            if !value.is_null() {
                evaluated.push((key, value));
            }
        }
        if let Some(why) = failure {
            evaluated.push(("Fn::ForEach".into(), Node::unknown(node.line, self.marked(why, node))));
        }
        Ok(Data::Map(evaluated))
    }

    fn string(&self, node: &Node) -> Result<Str, Unknown> {
        as_string(self.data(node)?)
    }

    fn list(&self, node: &Node) -> Result<Vec<Node>, Unknown> {
        match self.data(node)? {
            Data::List(items) => Ok(items),
            _ => Err("a function was given something else where it takes a list".into()),
        }
    }
}

fn as_string(data: Data) -> Result<Str, Unknown> {
    match data {
        Data::Scalar { text, .. } => Ok(text),
        Data::Null => Ok(Str::default()),
        Data::Unknown(reason) => Err(reason),
        _ => Err("a function was given a list or map where it takes text".into()),
    }
}

/// The branch of an undecided `Fn::If` whose value is kept where both have one.
#[derive(Clone, Copy)]
pub enum Branch {
    First,
    Second,
}
