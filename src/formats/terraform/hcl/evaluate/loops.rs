//! `for`, in expressions and in templates.

use std::collections::BTreeMap;

use super::super::expression::{For, Loop};
use super::super::stop::{Outcome, error};
use super::super::{Expression, Value};
use super::{Evaluator, Names};
use crate::document::{Str, Unknown};

impl Evaluator<'_> {
    pub(super) fn for_expression(&self, whole: &For) -> Outcome {
        let collection = self.value(&whole.each.collection)?;
        if let Value::Unknown(unknown) = collection {
            return Err(self.over_unknown(&whole.each, unknown, whole.inner()).into());
        }
        let mut keys = Vec::new();
        let mut values = Vec::new();
        // Conditions and keys that are unknown, which leave the shape of the result unknown.
        let mut undecided = Vec::new();
        self.each_member(&whole.each, &collection, &mut |inner| {
            if let Some(condition) = &whole.condition {
                match inner.value(condition)? {
                    Value::Unknown(unknown) => {
                        undecided.push(inner.resting_on(unknown, whole.key.iter().chain([&whole.value])).into());
                        return Ok(());
                    }
                    known if !known.to_flag()? => return Ok(()),
                    _ => {}
                }
            }
            if let Some(key) = &whole.key {
                match inner.value(key)? {
                    unknown @ Value::Unknown(_) => undecided.push(unknown),
                    known => keys.push(known.to_text()?),
                }
            }
            values.push(inner.value(&whole.value)?);
            Ok(())
        })?;
        if !undecided.is_empty() {
            self.budget.require_known(undecided.iter().chain(&values))?;
        }
        self.made(match whole.key {
            None => Value::list(values),
            Some(_) if whole.is_grouped => grouped(keys, values),
            Some(_) => keyed(keys, values)?,
        })
    }

    /// The pieces of text that `%{ for }` makes.
    pub(super) fn repeated(&self, each: &Loop, body: &Expression) -> Outcome<Vec<Value>> {
        let collection = self.value(&each.collection)?;
        if let Value::Unknown(unknown) = collection {
            return Ok(vec![self.over_unknown(each, unknown, [body]).into()]);
        }
        let mut pieces = Vec::new();
        self.each_member(each, &collection, &mut |inner| {
            pieces.push(inner.value(body)?);
            Ok(())
        })?;
        Ok(pieces)
    }

    /// The result of a loop over an unknown collection, which is secret if what the loop makes would be.
    fn over_unknown<'e>(
        &self,
        each: &Loop,
        unknown: Unknown,
        inner: impl IntoIterator<Item = &'e Expression>,
    ) -> Unknown {
        let member = Value::Unknown(unknown.clone());
        self.with_member(each, &member, &member, |evaluator| evaluator.resting_on(unknown, inner))
    }

    fn each_member(
        &self,
        each: &Loop,
        collection: &Value,
        visit: &mut dyn FnMut(&Evaluator) -> Outcome<()>,
    ) -> Outcome<()> {
        let mut visit_member = |key: &Value, value: &Value| {
            self.budget.weigh(key)?;
            self.with_member(each, key, value, &mut *visit)
        };
        match collection {
            Value::List(items) => {
                items.iter().enumerate().try_for_each(|(index, item)| visit_member(&Value::Number(index as f64), item))
            }
            Value::Set(items) => items.iter().try_for_each(|item| visit_member(item, item)),
            Value::Map(entries) => {
                entries.iter().try_for_each(|(key, value)| visit_member(&Value::String(key.clone()), value))
            }
            _ => error("`for` needs a collection"),
        }
    }

    fn with_member<T>(&self, each: &Loop, key: &Value, value: &Value, work: impl FnOnce(&Evaluator) -> T) -> T {
        let with_key = match &each.key_name {
            Some(name) => Names::Bound { name, value: key, outer: &self.names },
            None => self.names,
        };
        work(&Evaluator { names: Names::Bound { name: &each.value_name, value, outer: &with_key }, ..*self })
    }
}

fn keyed(keys: Vec<Str>, values: Vec<Value>) -> Outcome {
    let count = keys.len();
    let entries = BTreeMap::from_iter(keys.into_iter().zip(values));
    if entries.len() < count {
        return error("`for` makes the same key twice");
    }
    Ok(Value::map(entries))
}

fn grouped(keys: Vec<Str>, values: Vec<Value>) -> Value {
    let mut groups: BTreeMap<Str, Vec<Value>> = BTreeMap::new();
    for (key, value) in keys.into_iter().zip(values) {
        groups.entry(key).or_default().push(value);
    }
    Value::map(groups.into_iter().map(|(key, group)| (key, Value::list(group))).collect())
}
