//! What `validate` read, and the mistakes that it found.

use std::io;

use serde::Serialize;

use super::names::file_and_line;
use super::style::{BOLD, DIM, GREEN, PLAIN, Pen, RED};
use crate::model::{Declared, NotCompared, Problems, count};

#[derive(Serialize)]
pub struct Validation<'a> {
    pub schema: u32,
    pub resources: Vec<DeclaredResource<'a>>,
    #[serde(flatten)]
    pub problems: &'a Problems,
}

#[derive(Serialize)]
pub struct DeclaredResource<'a> {
    #[serde(flatten)]
    pub at: &'a Declared,
    #[serde(rename = "type")]
    pub type_name: &'a str,
}

pub fn text(validation: &Validation, pen: &mut Pen) -> io::Result<()> {
    let Validation { resources, problems, .. } = validation;
    for DeclaredResource { at, type_name } in resources {
        pen.line(&[(PLAIN, &file_and_line(at)), (PLAIN, &"  "), (BOLD, &at.address), (DIM, &"  "), (DIM, type_name)])?;
    }
    for NotCompared { what, count, reason, .. } in &problems.not_compared {
        pen.line(&[(DIM, &format_args!("not compared: {what} ({count}): {reason}"))])?;
    }
    pen.problems(problems)?;
    let counts = [
        count(resources.len(), "resource"),
        count(problems.errors.len(), "error"),
        count(problems.warnings.len(), "warning"),
    ];
    let colour = if problems.errors.is_empty() { GREEN } else { RED };
    pen.line(&[(colour.bold(), &counts.join(", "))])
}
