//! The text of one file into the specifications that it holds.

use std::sync::Arc;

use rayon::prelude::*;

use super::{crd, provider_schemas, registry, resource_types};
use crate::document::{self, ExpansionBudget, Node, SyntaxError};
use crate::model::Problem;
use crate::spec::Spec;

/// What a file's references may expand to, which keeps the cost of reading it linear. Real files need a small fraction
/// of one value for each byte.
const VALUES_PER_BYTE: usize = 2;
const VALUES_ALWAYS: usize = 1000;
const MOST_VALUES: usize = 10_000_000;

/// Once the budget is exceeded, a reader may leave anything out, since the file is then refused.
pub fn read(name: &Arc<str>, text: &str) -> Result<Vec<Spec>, Problem> {
    let budget = ExpansionBudget::new((VALUES_ALWAYS + VALUES_PER_BYTE * text.len()).min(MOST_VALUES));
    let specs = if text.trim_start().starts_with('{') {
        in_json(text, &budget)
    } else if text.contains(crd::KIND) {
        in_yaml(text, &budget)
    } else {
        Ok(Vec::new())
    };
    if budget.is_exceeded() {
        let why = format!(
            "its references expand to more than {VALUES_PER_BYTE} values for each byte, or {MOST_VALUES} in all"
        );
        return Err(Problem::at(name, 0, why));
    }
    specs.map_err(|error| Problem::at(name, error.line, format!("cannot be parsed: {}", error.message)))
}

fn in_json(text: &str, budget: &ExpansionBudget) -> Result<Vec<Spec>, SyntaxError> {
    if let Some(spec) = provider_schemas::read(text, budget).map_err(with_advice)? {
        return Ok(vec![spec]);
    }
    match resource_types::read(text, budget).map_err(with_advice)? {
        Some(spec) => Ok(vec![spec]),
        None => in_document(&serde_json::from_str(text).map_err(with_advice)?, budget),
    }
}

fn with_advice(error: serde_json::Error) -> SyntaxError {
    let is_cut_short = error.is_eof();
    let mut error = SyntaxError::from(error);
    if is_cut_short {
        error.message += "; it is cut short, so download it again";
    }
    error
}

fn in_yaml(text: &str, budget: &ExpansionBudget) -> Result<Vec<Spec>, SyntaxError> {
    let by_document: Vec<Vec<Spec>> =
        document::parse(text).map(|document| in_document(&document?, budget)).collect::<Result<_, _>>()?;
    Ok(by_document.into_iter().flatten().collect())
}

/// A document is one schema or CRD, or a Kubernetes list of them.
fn in_document(document: &Node, budget: &ExpansionBudget) -> Result<Vec<Spec>, SyntaxError> {
    let is_list = document["kind"].text().is_some_and(|kind| kind.ends_with("List"));
    let items = if is_list { document["items"].items() } else { std::slice::from_ref(document) };
    let mut specs = Vec::new();
    for item in items {
        if item["kind"].text() == Some(crd::KIND) {
            specs.push(crd::read(item, budget)?);
        } else {
            specs.extend(registry::read(item, budget)?);
        }
    }
    Ok(specs)
}
