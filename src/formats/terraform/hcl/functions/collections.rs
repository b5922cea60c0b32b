//! Functions of lists and maps, and conversions.

use std::collections::{BTreeMap, HashSet};

use super::super::Value;
use super::super::stop::{Outcome, Stop, error, unsure};
use super::super::types::Type;
use super::{Call, Function, MANY, function, list_of, partial, strings};
use crate::document::{Str, Unknown};

pub const FUNCTIONS: &[Function] = &[
    partial("alltrue", 1..=1, |call| any_is(call, false).map(|found| Value::Bool(!found))),
    partial("anytrue", 1..=1, |call| any_is(call, true).map(Value::Bool)),
    function("chunklist", 2..=2, chunklist),
    partial("coalesce", 1..=MANY, coalesce),
    partial("coalescelist", 1..=MANY, coalescelist),
    function("compact", 1..=1, compact),
    partial("concat", 1..=MANY, concat),
    partial("contains", 2..=2, contains),
    function("distinct", 1..=1, distinct),
    partial("element", 2..=2, element),
    partial("flatten", 1..=1, flatten),
    function("index", 2..=2, index),
    partial("keys", 1..=1, |call| Ok(list_of(call.map(0)?.keys().cloned()))),
    partial("length", 1..=1, length),
    partial("lookup", 2..=3, lookup),
    function("matchkeys", 3..=3, matchkeys),
    partial("merge", 0..=MANY, merge),
    partial("nonsensitive", 1..=1, |call| Ok(call.arguments[0].clone())),
    partial("one", 1..=1, one),
    partial("reverse", 1..=1, |call| Ok(list_of(call.items(0)?.iter().rev().cloned()))),
    partial("sensitive", 1..=1, |_| Err(Unknown::secret("the code marks it as sensitive").into())),
    partial("slice", 3..=3, slice),
    function("sort", 1..=1, sort),
    partial("tobool", 1..=1, |call| call.convert(0, Type::Bool)),
    partial("tolist", 1..=1, |call| call.convert(0, Type::List(Type::Any.into()))),
    partial("tomap", 1..=1, |call| call.convert(0, Type::Map(Type::Any.into()))),
    partial("tonumber", 1..=1, |call| call.convert(0, Type::Number)),
    partial("toset", 1..=1, |call| call.convert(0, Type::Set(Type::Any.into()))),
    partial("tostring", 1..=1, |call| call.convert(0, Type::String)),
    function("transpose", 1..=1, transpose),
    partial("values", 1..=1, |call| Ok(list_of(call.map(0)?.values().cloned()))),
    partial("zipmap", 2..=2, zipmap),
];

/// Whether any answer is yes. One that is known settles it, whatever the unknown ones are.
fn any(answers: impl Iterator<Item = Outcome<bool>>) -> Outcome<bool> {
    let mut without_yes = Ok(false);
    let mut has_yes = false;
    for answer in answers {
        match answer {
            Ok(is_yes) => has_yes |= is_yes,
            Err(Stop::Error(message)) => return error(message),
            Err(unknown) => without_yes = Err(unknown),
        }
    }
    if has_yes { Ok(true) } else { without_yes }
}

/// Null counts as false.
fn any_is(call: &Call, wanted: bool) -> Outcome<bool> {
    call.budget.weigh(&call.arguments[0])?;
    any(call.items(0)?.iter().map(|item| Ok((!item.is_null() && item.to_flag()?) == wanted)))
}

fn contains(call: &Call) -> Outcome {
    let wanted = &call.arguments[1];
    call.budget.weigh(&call.arguments[0])?;
    if wanted.is_null() {
        return unsure("contains() of null");
    }
    any(call.items(0)?.iter().map(|item| call.evaluator.equals(item, wanted))).map(Value::Bool)
}

fn index(call: &Call) -> Outcome {
    if call.arguments[1].is_null() {
        return error("an argument is null");
    }
    for (position, item) in call.list(0)?.iter().enumerate() {
        if call.evaluator.equals(item, &call.arguments[1])? {
            return Ok(Value::Number(position as f64));
        }
    }
    error("index() does not find the item")
}

fn chunklist(call: &Call) -> Outcome {
    let items = call.alike_items(0)?;
    match usize::try_from(call.whole(1)?) {
        Err(_) => error("chunklist() needs a size that is not negative"),
        Ok(0) => Ok(list_of(items.chunks(usize::MAX).map(|all| Value::list(all.to_vec())))),
        Ok(size) => Ok(list_of(items.chunks(size).map(|chunk| Value::list(chunk.to_vec())))),
    }
}

fn coalesce(call: &Call) -> Outcome {
    let alike = Type::Any.convert_all(call.arguments.iter(), call.budget)?;
    let is_empty = |value: &Value| value.is_null() || matches!(value, Value::String(text) if text.is_empty());
    alike.into_iter().find(|value| !is_empty(value)).map_or(error("every argument of coalesce() is empty"), Ok)
}

fn coalescelist(call: &Call) -> Outcome {
    if call.arguments.iter().any(|argument| !matches!(argument, Value::List(_) | Value::Unknown(_))) {
        return unsure("coalescelist() of what is not a list");
    }
    for index in call.indexes() {
        if !call.list(index)?.is_empty() {
            return Ok(call.arguments[index].clone());
        }
    }
    error("every argument of coalescelist() is empty")
}

fn compact(call: &Call) -> Outcome {
    let texts = call.items(0)?.iter().filter(|item| !item.is_null()).map(Value::to_text);
    Ok(list_of(texts.collect::<Outcome<Vec<_>>>()?.into_iter().filter(|text| !text.is_empty())))
}

fn concat(call: &Call) -> Outcome {
    let mut all = Vec::new();
    for index in call.indexes() {
        call.budget.weigh(&call.arguments[index])?;
        all.extend_from_slice(call.list(index)?);
    }
    Ok(Value::list(all))
}

fn distinct(call: &Call) -> Outcome {
    let mut seen = HashSet::new();
    Ok(list_of(call.alike_items(0)?.into_iter().filter(|item| seen.insert(item.sort_key()))))
}

fn element(call: &Call) -> Outcome {
    let items = call.list(0)?;
    let index = call.whole(1)?;
    if items.is_empty() {
        return error("element() needs a list that is not empty");
    }
    Ok(items[index.rem_euclid(items.len() as i64) as usize].clone())
}

fn flatten(call: &Call) -> Outcome {
    fn add(items: &[Value], flat: &mut Vec<Value>) -> Outcome<()> {
        for item in items {
            match item {
                Value::Unknown(maybe_a_list) => return Err(maybe_a_list.clone().into()),
                Value::List(inner) | Value::Set(inner) => add(inner, flat)?,
                _ => flat.push(item.clone()),
            }
        }
        Ok(())
    }
    call.budget.weigh(&call.arguments[0])?;
    let mut flat = Vec::new();
    add(call.items(0)?, &mut flat)?;
    Ok(Value::list(flat))
}

fn length(call: &Call) -> Outcome {
    let length = match &call.arguments[0] {
        Value::String(text) => strings::characters(text, call.budget)?.len(),
        Value::List(items) | Value::Set(items) => items.len(),
        Value::Map(entries) => entries.len(),
        other => return other.unfit("length() needs a string or a collection"),
    };
    Ok(Value::Number(length as f64))
}

fn lookup(call: &Call) -> Outcome {
    let found = call.map(0)?.get(&call.text(1)?);
    found.or(call.arguments.get(2)).cloned().map_or(error("lookup() does not find the key"), Ok)
}

fn matchkeys(call: &Call) -> Outcome {
    let values = call.alike_items(0)?;
    let key_count = call.items(1)?.len();
    if values.len() != key_count {
        return error("matchkeys() needs as many keys as values");
    }
    let alike = Type::Any.convert_all(call.items(1)?.iter().chain(call.items(2)?), call.budget)?;
    let (keys, wanted) = alike.split_at(key_count);
    let wanted: HashSet<String> = wanted.iter().map(Value::sort_key).collect();
    Ok(list_of(
        values.into_iter().zip(keys).filter(|(_, key)| wanted.contains(&key.sort_key())).map(|(value, _)| value),
    ))
}

fn merge(call: &Call) -> Outcome {
    let mut merged = BTreeMap::new();
    for index in call.indexes().filter(|index| !call.arguments[*index].is_null()) {
        call.budget.weigh(&call.arguments[index])?;
        merged.extend(call.map(index)?.iter().map(|(key, value)| (key.clone(), value.clone())));
    }
    Ok(Value::map(merged))
}

fn one(call: &Call) -> Outcome {
    match call.items(0)? {
        [] => Ok(Value::Null),
        [only] => Ok(only.clone()),
        _ => error("one() needs at most one item"),
    }
}

fn slice(call: &Call) -> Outcome {
    let items = call.list(0)?;
    let start = usize::try_from(call.whole(1)?).unwrap_or(usize::MAX);
    let end = usize::try_from(call.whole(2)?).unwrap_or(usize::MAX);
    items.get(start..end).map_or(error("slice() reaches outside its list"), |items| Ok(Value::list(items.to_vec())))
}

fn sort(call: &Call) -> Outcome {
    let mut texts = call.texts(0)?;
    texts.sort_unstable();
    Ok(list_of(texts))
}

fn transpose(call: &Call) -> Outcome {
    let mut transposed: BTreeMap<Str, Vec<Str>> = BTreeMap::new();
    for (key, list) in call.map(0)? {
        let Some(items) = list.items() else { return error("transpose() needs a map of lists") };
        call.budget.reserve(0, key.len().saturating_mul(items.len()))?;
        for item in items {
            transposed.entry(item.to_text()?).or_default().push(key.clone());
        }
    }
    Ok(Value::map(transposed.into_iter().map(|(key, list)| (key, list_of(list))).collect()))
}

fn zipmap(call: &Call) -> Outcome {
    call.arguments.iter().try_for_each(|argument| call.budget.weigh(argument))?;
    let keys = call.texts(0)?;
    let values = call.list(1)?;
    if keys.len() != values.len() {
        return error("zipmap() needs as many keys as values");
    }
    Ok(Value::map(keys.into_iter().zip(values.iter().cloned()).collect()))
}
