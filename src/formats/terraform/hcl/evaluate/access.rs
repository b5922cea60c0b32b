//! Names, attributes, indexes and splats.

use std::borrow::Cow;

use super::super::expression::Accessor;
use super::super::stop::{Outcome, error};
use super::super::{Step, Value, number};
use super::{Evaluator, Names};

impl Evaluator<'_> {
    pub(super) fn variable(&self, root: &str, literal_steps: &[Step], mut rest: &[Accessor]) -> Outcome {
        let mut steps = Cow::Borrowed(literal_steps);
        while let [accessor, after @ ..] = rest {
            match accessor {
                Accessor::Literal(step) => {
                    self.budget.reserve(0, length_of(step))?;
                    steps.to_mut().push(step.clone());
                }
                Accessor::Index(index) => steps.to_mut().push(Step::Index(self.value(index)?)),
                Accessor::Splat(_) => break,
            }
            rest = after;
        }
        self.budget.reserve(steps.len(), root.len() + literal_steps.iter().map(length_of).sum::<usize>())?;
        let value = match self.bound(root)? {
            Some(value) => self.follow(value, &steps)?,
            None => {
                let (value, used) = self.scope.look_up(root, &steps);
                match steps.get(used..) {
                    None | Some([]) => value,
                    Some(left) => self.follow(&value, left)?,
                }
            }
        };
        match value {
            Value::Unknown(unknown) => {
                let keys = steps.iter().filter_map(|step| if let Step::Index(key) = step { Some(key) } else { None });
                self.access(self.budget.resting_on(unknown, keys).into(), rest)
            }
            _ => self.access(value, rest),
        }
    }

    /// The value of a name, unless it is the scope's.
    fn bound(&self, root: &str) -> Outcome<Option<&Value>> {
        let mut names = &self.names;
        loop {
            match *names {
                Names::Scope => return Ok(None),
                Names::Only(variables) => {
                    return variables.get(root).map_or(error("a template lacks a variable"), |value| Ok(Some(value)));
                }
                Names::Bound { name, value, .. } if name == root => return Ok(Some(value)),
                Names::Bound { outer, .. } => names = outer,
            }
        }
    }

    pub(super) fn access(&self, mut value: Value, mut accessors: &[Accessor]) -> Outcome {
        self.budget.reserve(accessors.len(), 0)?;
        while let [accessor, after @ ..] = accessors {
            accessors = after;
            value = match accessor {
                Accessor::Literal(step) => {
                    self.budget.reserve(0, length_of(step))?;
                    self.follow(&value, std::slice::from_ref(step))?
                }
                Accessor::Index(index) => self.follow(&value, &[Step::Index(self.value(index)?)])?,
                Accessor::Splat(length) => {
                    let (for_each, after_splat) = after.split_at(*length);
                    accessors = after_splat;
                    self.budget.deeper(|| self.splat(value, for_each))?
                }
            };
        }
        Ok(value)
    }

    fn splat(&self, source: Value, accessors: &[Accessor]) -> Outcome {
        let items = match &source {
            Value::Unknown(_) => return self.access(source, accessors),
            Value::Null => {
                self.raise_doubt(&"a splat of null fails if the null is of a list type".into());
                &[]
            }
            Value::List(items) | Value::Set(items) => items.as_slice(),
            single => std::slice::from_ref(single),
        };
        let mut results = Vec::with_capacity(items.len());
        for item in items {
            let result = self.access(item.clone(), accessors)?;
            self.budget.weigh(&result)?;
            if let Value::Unknown(unknown) = &result {
                self.raise_doubt(unknown);
            }
            results.push(result);
        }
        self.made(Value::list(results))
    }

    fn follow(&self, mut value: &Value, steps: &[Step]) -> Outcome {
        for step in steps {
            value = match (value, step) {
                (Value::Null, _) => return error("null has no attributes or items"),
                (_, Step::Index(Value::Unknown(key))) => {
                    return Ok(self.budget.resting_on(key.clone(), [value]).into());
                }
                (Value::Unknown(_), _) => value,
                (Value::Map(entries), Step::Name(name)) => found(entries.get(name))?,
                (Value::Map(entries), Step::Index(key)) => found(entries.get(&key.to_text()?))?,
                (Value::List(items), Step::Index(index)) => {
                    let index = usize::try_from(number::whole(index.to_number()?)?).ok();
                    found(index.and_then(|index| items.get(index)))?
                }
                _ => return error("a value of this type has no such attribute or index"),
            };
        }
        Ok(value.clone())
    }
}

fn length_of(step: &Step) -> usize {
    match step {
        Step::Name(text) | Step::Index(Value::String(text)) => text.len(),
        Step::Index(_) => 0,
    }
}

fn found(member: Option<&Value>) -> Outcome<&Value> {
    member.map_or(error("there is no such attribute, key or index"), Ok)
}
