//! Terraform's JSON syntax. Only a schema tells a block from an argument there, and we have Terraform's own but no
//! provider's. So a provider's nested block stays an argument, whose value is an object or a list of objects.

use std::sync::Arc;

use super::super::expression::{Form, ObjectItem};
use super::super::{Argument, Block, Body, Expression, SyntaxError, Value};
use super::prepare::{MOST_TOKENS, too_many_tokens};
use super::{parse_template, with_stack, without_byte_order_mark};
use crate::document::{self, Data, Node, Str};
use crate::model::Location;

const COMMENT: &str = "//";
/// Stand for the kind of block that a whole file is the body of.
const CODE_FILE: &str = "";
const VARIABLES_FILE: &str = ".tfvars";
/// A label is written once, and copied to each block under it.
const LONGEST_LABEL: usize = 256;

pub fn parse_json(text: &str, file: &Arc<str>) -> Result<Body, SyntaxError> {
    parse_as(CODE_FILE, text, file)
}

/// A `.tfvars.json` file, in which each key is an argument and no string is a template.
pub fn parse_json_variables(text: &str, file: &Arc<str>) -> Result<Body, SyntaxError> {
    parse_as(VARIABLES_FILE, text, file)
}

fn parse_as(kind: &str, text: &str, file: &Arc<str>) -> Result<Body, SyntaxError> {
    if text.bytes().filter(|byte| b",[{".contains(byte)).count() > MOST_TOKENS {
        return Err(SyntaxError::new(1, too_many_tokens()));
    }
    with_stack(|| {
        let document = document::parse_located_json(without_byte_order_mark(text))
            .map_err(|error| SyntaxError::new(error.line, format!("cannot be parsed as JSON: {}", error.message)))?;
        if document.is_null() {
            return Err(not_an_object(&document));
        }
        let mut whole = Body::default();
        for object in objects(&document)? {
            let part = body(kind, object, file)?;
            whole.arguments.extend(part.arguments);
            whole.blocks.extend(part.blocks);
        }
        Ok(whole)
    })
}

/// How many labels a block has, if the key is one of Terraform's own blocks.
fn label_count(parent: &str, key: &str) -> Option<usize> {
    match (parent, key) {
        (CODE_FILE, "resource" | "data" | "ephemeral" | "action") => Some(2),
        (CODE_FILE, "module" | "variable" | "output" | "provider" | "check") => Some(1),
        (CODE_FILE, "terraform" | "locals" | "moved" | "import" | "removed") => Some(0),
        ("terraform", "backend" | "provider_meta" | "state_store") => Some(1),
        ("terraform", "cloud" | "required_providers" | "encryption") => Some(0),
        ("backend" | "cloud", "workspaces") => Some(0),
        ("provider", "default_tags" | "ignore_tags" | "assume_role" | "assume_role_with_web_identity") => Some(0),
        ("provider", "endpoints") => Some(0),
        ("resource" | "data" | "ephemeral" | "removed", "lifecycle" | "connection") => Some(0),
        ("resource" | "removed", "provisioner") => Some(1),
        ("lifecycle" | "output", "precondition" | "postcondition") => Some(0),
        ("variable", "validation") => Some(0),
        ("dynamic", "content") => Some(0),
        (_, "dynamic") if can_have_dynamic_blocks(parent) => Some(1),
        _ => None,
    }
}

fn can_have_dynamic_blocks(kind: &str) -> bool {
    ![CODE_FILE, VARIABLES_FILE, "locals", "module", "variable", "output"].contains(&kind)
}

/// Whether there is a `dynamic` block somewhere in it, which shows that it is a block too.
fn holds_dynamic_block(node: &Node) -> bool {
    let is_dynamic_block = |(_, block): &(Str, Node)| block.get("for_each").is_some() && block.get("content").is_some();
    node["dynamic"].entries().iter().any(is_dynamic_block)
        || node.items().iter().chain(node.entries().iter().map(|(_, value)| value)).any(holds_dynamic_block)
}

fn body(kind: &str, object: &Node, file: &Arc<str>) -> Result<Body, SyntaxError> {
    // Terraform reads these before it has anything to interpolate.
    let has_templates = ![VARIABLES_FILE, "variable", "backend", "cloud", "workspaces"].contains(&kind);
    let mut body = Body::default();
    for (key, value) in object.entries().iter().filter(|(key, _)| key != COMMENT) {
        let is_providers_block = || can_have_dynamic_blocks(kind) && holds_dynamic_block(value);
        match label_count(kind, key).or_else(|| is_providers_block().then_some(0)) {
            Some(count) => add_blocks(key, &mut Vec::new(), count, value, file, &mut body.blocks)?,
            None => body.arguments.push(Argument {
                name: key.clone(),
                expression: expression(value, has_templates),
                at: Location { file: file.clone(), line: value.line },
            }),
        }
    }
    Ok(body)
}

/// Each label is a level of keys, and any level can be a list of objects.
fn add_blocks(
    kind: &Str,
    labels: &mut Vec<Str>,
    label_count: usize,
    node: &Node,
    file: &Arc<str>,
    blocks: &mut Vec<Block>,
) -> Result<(), SyntaxError> {
    for object in objects(node)? {
        if labels.len() == label_count {
            let at = Location { file: file.clone(), line: object.line };
            blocks.push(Block { kind: kind.clone(), labels: labels.clone(), body: body(kind, object, file)?, at });
            continue;
        }
        for (label, inner) in object.entries().iter().filter(|(key, _)| key != COMMENT) {
            if label.len() > LONGEST_LABEL {
                return Err(SyntaxError::new(inner.line, format!("a label is longer than {LONGEST_LABEL} bytes")));
            }
            labels.push(label.clone());
            add_blocks(kind, labels, label_count, inner, file, blocks)?;
            labels.pop();
        }
    }
    Ok(())
}

fn objects(node: &Node) -> Result<&[Node], SyntaxError> {
    let all = match &node.data {
        Data::Null => &[],
        Data::List(items) => items.as_slice(),
        _ => std::slice::from_ref(node),
    };
    match all.iter().find(|object| !matches!(object.data, Data::Map(_))) {
        Some(other) => Err(not_an_object(other)),
        None => Ok(all),
    }
}

fn not_an_object(node: &Node) -> SyntaxError {
    SyntaxError::new(node.line.max(1), format!("expected an object, and found {}", node.description()))
}

fn expression(node: &Node, has_templates: bool) -> Expression {
    let string = |text: &str, line: u32| {
        if !has_templates {
            return Expression::literal(text.into());
        }
        // Terraform parses a string only if it evaluates it, so a description can hold anything.
        parse_template(text, line).unwrap_or_else(|error| {
            Expression::literal(Value::unknown(format!("the template on line {line} is not valid: {}", error.message)))
        })
    };
    match &node.data {
        Data::Scalar { text, quoted: true } => string(text, node.line),
        Data::List(items) => Form::Tuple(items.iter().map(|item| expression(item, has_templates)).collect()).into(),
        Data::Map(entries) => {
            let item = |(key, value): &(Str, Node)| ObjectItem {
                key: string(key, value.line),
                value: expression(value, has_templates),
                line: value.line,
            };
            Form::Object(entries.iter().map(item).collect()).into()
        }
        _ => Expression::literal(Value::from_node(node)),
    }
}
