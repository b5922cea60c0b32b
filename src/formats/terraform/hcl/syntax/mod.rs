//! Text into the tree. hcl-edit parses the native syntax, after `prepare` has smoothed over where it and Terraform
//! disagree. No error quotes the text, which may hold a secret.

mod json;
mod lower;
mod prepare;
mod strings;
mod template;

use std::sync::Arc;

use hcl_edit::parser;

use super::{Body, Expression, SyntaxError};
pub use json::{parse_json, parse_json_variables};
use lower::Source;
use prepare::Start;

/// The parser's frames are large, and it recurses as deep as its limit on nesting.
const STACK_NEEDED: usize = if cfg!(debug_assertions) { 8 << 20 } else { 1 << 20 };

pub fn parse(text: &str, file: &Arc<str>) -> Result<Body, SyntaxError> {
    // Otherwise a comment on the first line would hide the whole file.
    if text.trim_end().contains('\r') && !text.trim_end().contains('\n') {
        return Err(SyntaxError::new(1, "its lines end with CR alone; save the file with LF or CRLF"));
    }
    with_stack(|| {
        let source = Source::new(without_byte_order_mark(text), Start::Body, 1)?;
        source.body(&source.parsed_by(parser::parse_body)?, file)
    })
}

pub fn parse_expression(text: &str) -> Result<Expression, SyntaxError> {
    with_stack(|| {
        let source = Source::new(text.trim(), Start::Expression, 1)?;
        source.expression(&source.parsed_by(parser::parse_expr)?)
    })
}

/// A template with no quotes around it: a file for `templatefile`, or a string in JSON.
pub(super) fn parse_template(text: &str, first_line: u32) -> Result<Expression, SyntaxError> {
    template::bare(without_byte_order_mark(text), first_line, template::Style::Bare)
}

fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_NEEDED, 2 * STACK_NEEDED, work)
}
