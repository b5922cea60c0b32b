//! Templates into our tree, with white space stripped as `~` and `<<-` ask.

use hcl_edit::parser;
use hcl_edit::template::{Directive, Element, Strip, Template};

use super::super::expression::{Form, Loop, Part};
use super::super::{Expression, SyntaxError, Value};
use super::lower::Source;
use super::prepare::Start;
use super::with_stack;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Quoted,
    /// A file, a string in JSON, or a heredoc with `<<`.
    Bare,
    /// A heredoc with `<<-`.
    Indented,
}

/// Terraform strips white space from a flat list, in which each line of text is a token of its own.
enum Token {
    Text(String),
    Interpolation(Expression),
    If(Expression),
    For(Loop),
    /// Ends a branch of an `if`, which always has two here, or the body of a `for`.
    End,
}

pub fn literal(text: &str) -> Expression {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Expression::literal(Value::unknown("the text is not UTF-8"));
    }
    Expression::literal(text.into())
}

pub fn bare(text: &str, first_line: u32, style: Style) -> Result<Expression, SyntaxError> {
    if style == Style::Bare && !text.contains("${") && !text.contains("%{") {
        return Ok(literal(text));
    }
    with_stack(|| {
        let source = Source::new(text, Start::Template, first_line)?;
        lower(&source, &source.parsed_by(parser::parse_template)?, style)
    })
}

pub fn lower(source: &Source, template: &Template, style: Style) -> Result<Expression, SyntaxError> {
    let mut flat = Flattener { source, style, tokens: Vec::new(), strips_next: false };
    flat.elements(template, false)?;
    let mut tokens = flat.tokens;
    // A template that is one interpolation gives its value, of whatever type.
    if let [Token::Interpolation(only)] = tokens.as_slice() {
        return Ok(only.clone());
    }
    if style == Style::Indented {
        remove_indentation(&mut tokens);
    }
    Ok(assemble(&mut tokens.into_iter()))
}

struct Flattener<'a> {
    source: &'a Source<'a>,
    style: Style,
    tokens: Vec<Token>,
    /// The last token ended with `~}`.
    strips_next: bool,
}

impl Flattener<'_> {
    fn elements(&mut self, template: &Template, is_in_directive: bool) -> Result<(), SyntaxError> {
        for element in template {
            match element {
                // hcl-edit leaves the escapes in the body of a directive as they are written.
                Element::Literal(text) if self.style == Style::Quoted && is_in_directive => {
                    let quoted = parser::parse_expr(&format!("\"{}\"", self.source.text_of(text)));
                    let Some(unescaped) = quoted.as_ref().ok().and_then(|quoted| quoted.as_str()) else {
                        return Err(SyntaxError::new(self.source.line_of(text), "invalid escape sequence"));
                    };
                    self.text(unescaped);
                }
                Element::Literal(text) if self.style == Style::Quoted => self.text(text),
                Element::Literal(text) => text.split_inclusive('\n').for_each(|line| self.text(line)),
                Element::Interpolation(inner) => {
                    self.marker(Token::Interpolation(self.source.expression(&inner.expr)?), inner.strip);
                }
                Element::Directive(directive) => self.directive(directive)?,
            }
        }
        Ok(())
    }

    fn directive(&mut self, directive: &Directive) -> Result<(), SyntaxError> {
        match directive {
            Directive::If(whole) => {
                self.marker(Token::If(self.source.expression(&whole.if_expr.cond_expr)?), whole.if_expr.strip);
                self.elements(&whole.if_expr.template, true)?;
                if let Some(otherwise) = &whole.else_expr {
                    self.marker(Token::End, otherwise.strip);
                    self.elements(&otherwise.template, true)?;
                }
                self.marker(Token::End, whole.endif_expr.strip);
                if whole.else_expr.is_none() {
                    self.tokens.push(Token::End);
                }
            }
            Directive::For(whole) => {
                let each = Loop {
                    key_name: whole.for_expr.key_var.as_ref().map(|name| name.as_str().into()),
                    value_name: whole.for_expr.value_var.as_str().into(),
                    collection: self.source.expression(&whole.for_expr.collection_expr)?,
                };
                self.marker(Token::For(each), whole.for_expr.strip);
                self.elements(&whole.for_expr.template, true)?;
                self.marker(Token::End, whole.endfor_expr.strip);
            }
        }
        Ok(())
    }

    fn text(&mut self, text: &str) {
        self.tokens.push(Token::Text(if self.strips_next { text.trim_start() } else { text }.into()));
        self.strips_next = false;
    }

    fn marker(&mut self, token: Token, strip: Strip) {
        if strip.strip_start()
            && let Some(Token::Text(text)) = self.tokens.last_mut()
        {
            text.truncate(text.trim_end().len());
        }
        self.tokens.push(token);
        self.strips_next = strip.strip_end();
    }
}

/// Removes from each line as much white space as the least indented has. Blank lines are left as they are.
fn remove_indentation(tokens: &mut [Token]) {
    let mut lines = Vec::new();
    let mut starts_line = true;
    for token in tokens {
        let Token::Text(text) = token else {
            if starts_line {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if starts_line && !(ends_line && text.trim().is_empty()) {
            lines.push(text);
        }
        starts_line = ends_line;
    }
    let indentation = |line: &str| line.chars().take_while(|character| character.is_whitespace()).count();
    let least = lines.iter().map(|line| indentation(line)).min().unwrap_or(0);
    for line in lines {
        let bytes: usize = line.chars().take(least).map(char::len_utf8).sum();
        line.drain(..bytes);
    }
}

/// Takes tokens up to the end of the directive that they are in.
fn assemble(tokens: &mut impl Iterator<Item = Token>) -> Expression {
    let mut parts = Vec::new();
    let mut text = String::new();
    while let Some(token) = tokens.next() {
        let part = match token {
            Token::End => break,
            Token::Text(more) => {
                text.push_str(&more);
                continue;
            }
            Token::Interpolation(expression) => Part::Text(expression),
            Token::For(each) => Part::For(each, assemble(tokens)),
            Token::If(condition) => {
                let if_true = assemble(tokens);
                let if_false = assemble(tokens);
                Part::Text(Form::Conditional { condition, if_true, if_false }.into())
            }
        };
        if !text.is_empty() {
            parts.push(Part::Text(literal(&std::mem::take(&mut text))));
        }
        parts.push(part);
    }
    if parts.is_empty() {
        return literal(&text);
    }
    if !text.is_empty() {
        parts.push(Part::Text(literal(&text)));
    }
    Form::Template(parts).into()
}
