//! hcl-edit's tree into ours, with lines in place of offsets.

use std::ops::Range;
use std::sync::Arc;

use hcl_edit::expr::{self as edit, ObjectKey, TraversalOperator, UnaryOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::{Span, parser};

use super::super::expression::{Accessor, For, Form, Loop, ObjectItem};
use super::super::{Argument, Block, Body, Expression, Step, SyntaxError, Value, number};
use super::prepare::{Prepared, Start, prepare};
use super::template::{self, Style};
use crate::model::Location;

/// A text that is being parsed.
pub struct Source<'a> {
    original: &'a str,
    prepared: Prepared,
    lines: Lines,
}

struct Lines {
    first: u32,
    /// The offset of each line break.
    breaks: Vec<usize>,
}

impl Lines {
    fn at(&self, offset: usize) -> u32 {
        self.first + self.breaks.partition_point(|line_break| *line_break < offset) as u32
    }
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, start: Start, first_line: u32) -> Result<Self, SyntaxError> {
        let lines = Lines { first: first_line, breaks: text.match_indices('\n').map(|(offset, _)| offset).collect() };
        match prepare(text, start) {
            Ok(prepared) => Ok(Self { original: text, prepared, lines }),
            Err(fault) => Err(SyntaxError::new(lines.at(fault.offset), fault.message)),
        }
    }

    pub fn parsed_by<T>(&self, parse: fn(&str) -> Result<T, parser::Error>) -> Result<T, SyntaxError> {
        parse(&self.prepared.text)
            .map_err(|error| SyntaxError::new(self.lines.at(error.location().offset()), plain(error.message())))
    }

    pub fn line_of(&self, written: &impl Span) -> u32 {
        self.lines.at(span(written).start)
    }

    pub fn text_of(&self, written: &impl Span) -> &'a str {
        self.original.get(span(written)).unwrap_or_default()
    }

    pub fn body(&self, written: &structure::Body, file: &Arc<str>) -> Result<Body, SyntaxError> {
        let mut body = Body::default();
        for structure in written {
            match structure {
                Structure::Attribute(attribute) => body.arguments.push(Argument {
                    name: attribute.key.as_str().into(),
                    expression: self.expression(&attribute.value)?,
                    at: Location { file: file.clone(), line: self.line_of(&attribute.key) },
                }),
                Structure::Block(block) => body.blocks.push(Block {
                    kind: block.ident.as_str().into(),
                    labels: block.labels.iter().map(|label| label.as_str().into()).collect(),
                    body: self.body(&block.body, file)?,
                    at: Location { file: file.clone(), line: self.line_of(&block.ident) },
                }),
            }
        }
        // Most bodies are small, and all stay in memory.
        body.arguments.shrink_to_fit();
        body.blocks.shrink_to_fit();
        Ok(body)
    }

    pub fn expression(&self, written: &edit::Expression) -> Result<Expression, SyntaxError> {
        let form = match written {
            edit::Expression::Null(_) => Form::Literal(Value::Null),
            edit::Expression::Bool(flag) => Form::Literal(Value::Bool(*flag.value())),
            edit::Expression::Number(_) => {
                let digits = self.prepared.text.get(span(written)).unwrap_or_default().replace(' ', "");
                Form::Literal(number::parse(&digits).map_or_else(Value::from, Value::Number))
            }
            edit::Expression::String(text) => return self.string(text, span(written).start),
            edit::Expression::StringTemplate(elements) => return template::lower(self, elements, Style::Quoted),
            edit::Expression::HeredocTemplate(_) => {
                return Err(SyntaxError::new(self.line_of(written), "this heredoc cannot be read"));
            }
            edit::Expression::Parenthesis(inner) => return self.expression(inner.inner()),
            edit::Expression::Array(items) => Form::Tuple(self.expressions(items.iter())?),
            edit::Expression::Object(items) => self.object(items)?,
            edit::Expression::Variable(name) => Form::Variable {
                root: name.as_str().into(),
                steps: Vec::new(),
                rest: Vec::new(),
                line: self.line_of(written),
            },
            edit::Expression::Traversal(traversal) => self.traversal(traversal)?,
            edit::Expression::FuncCall(call) => {
                let names = call.name.namespace.iter().chain([&call.name.name]).map(|name| name.as_str());
                Form::Call {
                    name: Vec::from_iter(names).join("::").into(),
                    arguments: self.expressions(call.args.iter())?,
                    expands_last: call.args.expand_final(),
                }
            }
            edit::Expression::UnaryOp(operation) => match operation.operator.value() {
                UnaryOperator::Not => Form::Not(self.expression(&operation.expr)?),
                UnaryOperator::Neg => Form::Negative(self.expression(&operation.expr)?),
            },
            edit::Expression::BinaryOp(operation) => Form::Binary(
                self.expression(&operation.lhs_expr)?,
                *operation.operator.value(),
                self.expression(&operation.rhs_expr)?,
            ),
            edit::Expression::Conditional(conditional) => Form::Conditional {
                condition: self.expression(&conditional.cond_expr)?,
                if_true: self.expression(&conditional.true_expr)?,
                if_false: self.expression(&conditional.false_expr)?,
            },
            edit::Expression::ForExpr(whole) => self.for_expression(whole)?,
        };
        Ok(form.into())
    }

    fn expressions<'w>(&self, all: impl Iterator<Item = &'w edit::Expression>) -> Result<Vec<Expression>, SyntaxError> {
        all.map(|written| self.expression(written)).collect()
    }

    fn string(&self, text: &str, offset: usize) -> Result<Expression, SyntaxError> {
        let Some(heredoc) = self.prepared.heredocs.get(&offset) else { return Ok(template::literal(text)) };
        let style = if heredoc.is_indented { Style::Indented } else { Style::Bare };
        template::bare(&self.original[heredoc.content.clone()], self.lines.at(heredoc.content.start), style)
    }

    fn object(&self, written: &edit::Object) -> Result<Form, SyntaxError> {
        let mut items = Vec::with_capacity(written.len());
        for (key, value) in written {
            let key = match key {
                ObjectKey::Ident(name) => Expression::literal(name.as_str().into()),
                ObjectKey::Expression(edit::Expression::Null(_)) => Expression::literal("null".into()),
                ObjectKey::Expression(key) => self.expression(key)?,
            };
            // A value starts on the line of its key.
            items.push(ObjectItem { key, value: self.expression(value.expr())?, line: self.line_of(value.expr()) });
        }
        Ok(Form::Object(items))
    }

    fn traversal(&self, written: &edit::Traversal) -> Result<Form, SyntaxError> {
        let mut accessors = Vec::with_capacity(written.operators.len());
        for (index, operator) in written.operators.iter().enumerate() {
            let after = &written.operators[index + 1..];
            accessors.push(match operator.value() {
                TraversalOperator::GetAttr(name) => Accessor::Literal(Step::Name(name.as_str().into())),
                TraversalOperator::LegacyIndex(index) => {
                    Accessor::Literal(Step::Index(Value::Number(*index.value() as f64)))
                }
                TraversalOperator::Index(key) => {
                    let key = self.expression(key)?;
                    match key.form() {
                        Form::Literal(value) => Accessor::Literal(Step::Index(value.clone())),
                        _ => Accessor::Index(key),
                    }
                }
                TraversalOperator::FullSplat(_) => Accessor::Splat(after.len()),
                TraversalOperator::AttrSplat(_) => {
                    Accessor::Splat(after.iter().take_while(|operator| is_written_with_dot(operator)).count())
                }
            });
        }
        let edit::Expression::Variable(root) = &written.expr else {
            return Ok(Form::Access(self.expression(&written.expr)?, accessors));
        };
        let mut steps = Vec::new();
        for accessor in &accessors {
            let Accessor::Literal(step) = accessor else { break };
            steps.push(step.clone());
        }
        let rest = accessors.split_off(steps.len());
        Ok(Form::Variable { root: root.as_str().into(), steps, rest, line: self.line_of(&written.expr) })
    }

    fn for_expression(&self, written: &edit::ForExpr) -> Result<Form, SyntaxError> {
        let each = Loop {
            key_name: written.intro.key_var.as_ref().map(|name| name.as_str().into()),
            value_name: written.intro.value_var.as_str().into(),
            collection: self.expression(&written.intro.collection_expr)?,
        };
        Ok(Form::For(For {
            each,
            key: written.key_expr.as_ref().map(|key| self.expression(key)).transpose()?,
            value: self.expression(&written.value_expr)?,
            condition: written.cond.as_ref().map(|condition| self.expression(&condition.expr)).transpose()?,
            is_grouped: written.grouping,
        }))
    }
}

fn span(written: &impl Span) -> Range<usize> {
    written.span().unwrap_or_default()
}

/// `.*` applies only these to each item.
fn is_written_with_dot(operator: &TraversalOperator) -> bool {
    matches!(operator, TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
}

/// hcl-edit's message, in words that say what to do.
fn plain(message: &str) -> String {
    if message.contains("redefined attribute") {
        "this argument is given twice; keep one".into()
    } else if message.starts_with("invalid expression") {
        "expected a value or an expression".into()
    } else if message.starts_with("invalid structure") {
        "expected `=` after an argument's name, or `{` after a block's".into()
    } else if message.starts_with("invalid block body") {
        "expected an argument, a block or `}`".into()
    } else if message.starts_with("invalid nesting depth") {
        "nested more than 64 levels deep".into()
    } else {
        message.replace("newline or eof", "the end of the line").replace("`\n`", "a line break")
    }
}
