//! Functions of sets.

use std::collections::HashSet;

use super::super::Value;
use super::super::stop::Outcome;
use super::super::types::Type;
use super::{Call, Function, MANY, function};

pub const FUNCTIONS: &[Function] = &[
    function("setintersection", 1..=MANY, |call| first_where_others_have(call, true)),
    function("setproduct", 2..=MANY, setproduct),
    function("setsubtract", 2..=2, |call| first_where_others_have(call, false)),
    function("setunion", 1..=MANY, |call| Ok(Value::set(alike_sets(call)?.concat()))),
];

/// The items of each argument, all converted to one type.
fn alike_sets(call: &Call) -> Outcome<Vec<Vec<Value>>> {
    let sets = call.indexes().map(|index| call.alike_items(index)).collect::<Outcome<Vec<_>>>()?;
    let mut alike = Type::Any.convert_all(sets.iter().flatten(), call.budget)?.into_iter();
    Ok(sets.iter().map(|set| alike.by_ref().take(set.len()).collect()).collect())
}

/// The items of the first set that each of the others has, or that each lacks.
fn first_where_others_have(call: &Call, must_have: bool) -> Outcome {
    let mut sets = alike_sets(call)?.into_iter();
    let mut kept = sets.next().unwrap_or_default();
    for other in sets {
        let other: HashSet<String> = other.iter().map(Value::sort_key).collect();
        let mut seen = HashSet::new();
        kept.retain(|item| other.contains(&item.sort_key()) == must_have && seen.insert(item.sort_key()));
    }
    Ok(Value::set(kept))
}

fn setproduct(call: &Call) -> Outcome {
    let mut rows = vec![Vec::new()];
    for index in call.indexes() {
        let items = call.alike_items(index)?;
        let mut longer_rows = Vec::new();
        for row in &rows {
            for item in &items {
                let longer_row = Vec::from_iter(row.iter().chain([item]).cloned());
                longer_row.iter().try_for_each(|value| call.budget.weigh(value))?;
                longer_rows.push(longer_row);
            }
        }
        rows = longer_rows;
    }
    let rows = rows.into_iter().map(Value::list).collect();
    let has_set = call.arguments.iter().any(|argument| matches!(argument, Value::Set(_)));
    Ok(if has_set { Value::set(rows) } else { Value::list(rows) })
}
