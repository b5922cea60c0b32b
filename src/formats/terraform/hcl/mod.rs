//! Terraform's language: its syntax, its values, and an evaluator that knows nothing of modules or resources.
//!
//! An expression gives a value, fails as it would in Terraform, or is unknown. A wrong value would be a false alarm, so
//! whatever Terraform might work out differently is unknown.

mod body;
mod budget;
mod evaluate;
pub mod expression;
mod functions;
mod number;
mod references;
mod stop;
mod syntax;
mod traversals;
mod types;
mod value;

pub use crate::document::SyntaxError;
pub use body::{Argument, Block, Body};
pub use budget::Budget;
pub use evaluate::{Scope, constant, convert, evaluate};
pub use expression::Expression;
pub use functions::function_names;
pub use references::{Reference, Step};
pub use syntax::{parse, parse_expression, parse_json, parse_json_variables};
pub use traversals::Traversal;
pub use value::Value;
