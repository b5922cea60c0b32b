//! What an expression reaches into, and on which line, without evaluating it.

use super::expression::{Accessor, Form, Loop, Part};
use super::{Expression, Step, Value};
use crate::document::{Node, Str};
use crate::model::Access;

/// Real code stays far below these, and they keep the cost linear.
const MOST_ORIGINS: usize = 16;
const LONGEST_PATH: usize = 64;
/// Functions whose result is made of their arguments as they are.
const PASS_THROUGH: [&str; 12] = [
    "coalesce",
    "coalescelist",
    "concat",
    "flatten",
    "merge",
    "nonsensitive",
    "sensitive",
    "tolist",
    "tomap",
    "toset",
    "try",
    "values",
];

/// A name that no loop binds, and the steps into its value.
#[derive(Clone, Debug)]
pub struct Traversal {
    pub root: Str,
    pub path: Vec<Access>,
    pub line: u32,
    /// How many of the last steps are written on that line. The others lead to a loop's variable, or the like.
    pub own_steps: usize,
}

impl Traversal {
    /// Where another line leads that takes these steps into its value.
    pub fn continued(&self, steps: &[Access], line: u32) -> Self {
        let path = self.path.iter().chain(steps).take(LONGEST_PATH).cloned().collect();
        Self { root: self.root.clone(), path, line, own_steps: steps.len() }
    }

    pub fn each_item(&self) -> Self {
        self.continued(&[Access::Each], self.line)
    }
}

impl From<&Step> for Access {
    fn from(step: &Step) -> Self {
        match step {
            Step::Name(name) | Step::Index(Value::String(name)) => Self::Name(name.clone()),
            Step::Index(_) => Self::Index,
        }
    }
}

#[derive(Default)]
pub struct Traced {
    pub traversals: Vec<Traversal>,
    /// What the expression's value is, or is a collection of.
    pub origins: Vec<Traversal>,
}

impl Expression {
    pub fn trace(&self) -> Traced {
        let mut tracer = Tracer::default();
        let origins = tracer.visit(self);
        Traced { traversals: tracer.found, origins }
    }

    /// Its literal lists, objects and values, with a line for each key. The rest is unknown.
    pub fn as_written(&self, line: u32) -> Node {
        let unknown = || Node::unknown(line, "it is not a literal");
        match self.form() {
            Form::Literal(value) => value.to_node(line),
            Form::Tuple(items) => Node::list(line, items.iter().map(|item| item.as_written(line)).collect()),
            Form::For(whole) if whole.key.is_none() => Node::list(line, vec![whole.value.as_written(line)]),
            Form::Object(items) => {
                let mut entries = Vec::new();
                for item in items {
                    let Some(key) = item.key.literal_text() else { return unknown() };
                    entries.push((key.into(), item.value.as_written(item.line)));
                }
                Node::map(line, entries)
            }
            _ => unknown(),
        }
    }
}

#[derive(Default)]
struct Tracer<'a> {
    found: Vec<Traversal>,
    /// The variables of the loops on the way here, with what each stands for.
    bound: Vec<(&'a str, Vec<Traversal>)>,
}

impl<'a> Tracer<'a> {
    /// Returns the expression's origins.
    fn visit(&mut self, expression: &'a Expression) -> Vec<Traversal> {
        let mut origins = Vec::new();
        match expression.form() {
            Form::Variable { root, steps, rest, line } => {
                let path = [steps.iter().map(Access::from).collect(), self.steps_of(rest)].concat();
                origins = match self.bound.iter().rfind(|(name, _)| name == root) {
                    Some((_, items)) => items.iter().map(|item| item.continued(&path, *line)).collect(),
                    None => vec![Traversal { root: root.clone(), own_steps: path.len(), path, line: *line }],
                };
                self.found.extend_from_slice(&origins);
            }
            Form::Access(source, accessors) => {
                let path = self.steps_of(accessors);
                origins = self.reach_into(source, &path);
            }
            Form::Call { name, arguments, .. } => origins = self.visit_call(name, arguments),
            Form::Tuple(items) => origins.extend(items.iter().flat_map(|item| self.visit(item))),
            Form::Conditional { condition, if_true, if_false } => {
                self.visit(condition);
                origins = [self.visit(if_true), self.visit(if_false)].concat();
            }
            Form::For(whole) => {
                let outer = self.enter(&whole.each);
                for other in whole.key.iter().chain(&whole.condition) {
                    self.visit(other);
                }
                origins = self.visit(&whole.value);
                self.bound.truncate(outer);
            }
            Form::Template(parts) => parts.iter().for_each(|part| self.visit_part(part)),
            _ => expression.for_each_child(&mut |child, _| drop(self.visit(child))),
        }
        origins.truncate(MOST_ORIGINS);
        origins
    }

    fn visit_part(&mut self, part: &'a Part) {
        let outer = self.bound.len();
        match part {
            Part::Text(text) => self.visit(text),
            Part::For(each, body) => {
                self.enter(each);
                self.visit(body)
            }
        };
        self.bound.truncate(outer);
    }

    fn visit_call(&mut self, name: &str, arguments: &'a [Expression]) -> Vec<Traversal> {
        let step = match (name, arguments) {
            ("one" | "element", [_, ..]) => Some(Access::Each),
            ("lookup", [_, key, ..]) => Some(key.literal_text().map_or(Access::Each, |key| Access::Name(key.into()))),
            _ => None,
        };
        let mut origins = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            match &step {
                Some(step) if position == 0 => origins = self.reach_into(argument, std::slice::from_ref(step)),
                _ if PASS_THROUGH.contains(&name) => origins.extend(self.visit(argument)),
                _ => drop(self.visit(argument)),
            }
        }
        origins
    }

    fn reach_into(&mut self, source: &'a Expression, path: &[Access]) -> Vec<Traversal> {
        let reached = Vec::from_iter(self.visit(source).iter().map(|origin| origin.continued(path, origin.line)));
        self.found.extend_from_slice(&reached);
        reached
    }

    fn steps_of(&mut self, accessors: &'a [Accessor]) -> Vec<Access> {
        let mut path = Vec::new();
        for accessor in accessors {
            path.push(match accessor {
                Accessor::Literal(step) => step.into(),
                Accessor::Splat(_) => Access::Each,
                Accessor::Index(index) => {
                    self.visit(index);
                    Access::Index
                }
            });
        }
        path
    }

    /// Binds a loop's variables, and returns how many were bound before.
    fn enter(&mut self, each: &'a Loop) -> usize {
        let items = self.visit(&each.collection).iter().map(Traversal::each_item).collect();
        let outer = self.bound.len();
        self.bound.extend(each.key_name.as_deref().map(|name| (name, Vec::new())));
        self.bound.push((&each.value_name, items));
        outer
    }
}
