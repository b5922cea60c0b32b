//! Functions that encode, decode and hash.

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::Md5;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::IgnoredAny;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::super::Value;
use super::super::stop::{Outcome, error, unsure};
use super::{Call, Function, function};
use crate::document::{Node, Str};

const ESCAPED_IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub const FUNCTIONS: &[Function] = &[
    function("base64decode", 1..=1, base64decode),
    function("base64encode", 1..=1, |call| Ok(base64(call.text(0)?))),
    function("base64sha256", 1..=1, |call| Ok(base64(Sha256::digest(call.text(0)?)))),
    function("base64sha512", 1..=1, |call| Ok(base64(Sha512::digest(call.text(0)?)))),
    function("csvdecode", 1..=1, csvdecode),
    function("jsondecode", 1..=1, jsondecode),
    function("jsonencode", 1..=1, |call| Ok(json(&call.arguments[0]).into())),
    function("md5", 1..=1, |call| Ok(hex_digest::<Md5>(call.text(0)?))),
    function("sha1", 1..=1, |call| Ok(hex_digest::<Sha1>(call.text(0)?))),
    function("sha256", 1..=1, |call| Ok(hex_digest::<Sha256>(call.text(0)?))),
    function("sha512", 1..=1, |call| Ok(hex_digest::<Sha512>(call.text(0)?))),
    function("urlencode", 1..=1, urlencode),
];

pub fn base64(bytes: impl AsRef<[u8]>) -> Value {
    BASE64_STANDARD.encode(bytes).into()
}

pub fn hex_digest<Hash: Digest>(bytes: impl AsRef<[u8]>) -> Value {
    hex::encode(Hash::digest(bytes)).into()
}

fn base64decode(call: &Call) -> Outcome {
    match BASE64_STANDARD.decode(call.text(0)?.replace(['\r', '\n'], "")) {
        Ok(bytes) => String::from_utf8(bytes).map_or(error("base64decode() gives no UTF-8"), |text| Ok(text.into())),
        Err(base64::DecodeError::InvalidLastSymbol { .. }) => unsure("Base64 with stray bits"),
        Err(_) => error("base64decode() needs Base64"),
    }
}

fn urlencode(call: &Call) -> Outcome {
    Ok(utf8_percent_encode(&call.text(0)?, ESCAPED_IN_QUERY).to_string().replace("%20", "+").into())
}

fn csvdecode(call: &Call) -> Outcome {
    let text = call.text(0)?.replace("\r\n", "\n");
    if text.contains(['"', '\r']) {
        return unsure("CSV with quotes");
    }
    let mut lines = text.lines().filter(|line| !line.is_empty());
    let Some(header) = lines.next() else { return error("the CSV has no header") };
    call.budget.reserve(text.len(), 0)?;
    let names = Vec::from_iter(header.split(',').map(Str::from));
    if names.iter().collect::<std::collections::HashSet<_>>().len() < names.len() {
        return error("the CSV has two columns of one name");
    }
    let mut rows = Vec::new();
    for line in lines {
        if line.split(',').count() != names.len() {
            return error("a row of the CSV has too many or too few fields");
        }
        let row = Value::map(names.iter().cloned().zip(line.split(',').map(Value::from)).collect());
        call.budget.weigh(&row)?;
        rows.push(row);
    }
    Ok(Value::list(rows))
}

fn jsondecode(call: &Call) -> Outcome {
    let text = call.text(0)?;
    call.budget.reserve(text.len() / 2, 0)?;
    match serde_json::from_str::<Node>(&text) {
        Ok(node) => Ok(Value::from_node(&node)),
        Err(_) if serde_json::from_str::<IgnoredAny>(&text).is_err() => error("jsondecode() needs JSON"),
        Err(_) => unsure("this JSON"),
    }
}

/// A known value as Go writes JSON, which is safe inside HTML.
pub fn json(value: &Value) -> String {
    let mut text = String::new();
    write_json(value, &mut text);
    text
}

fn write_json(value: &Value, text: &mut String) {
    match value {
        Value::String(string) => write_json_string(string, text),
        Value::List(items) | Value::Set(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                text.push_str(if index > 0 { "," } else { "" });
                write_json(item, text);
            }
            text.push(']');
        }
        Value::Map(entries) => {
            text.push('{');
            for (index, (key, value)) in entries.iter().enumerate() {
                text.push_str(if index > 0 { "," } else { "" });
                write_json_string(key, text);
                text.push(':');
                write_json(value, text);
            }
            text.push('}');
        }
        _ => text.push_str(value.text().as_deref().unwrap_or("null")),
    }
}

fn write_json_string(string: &str, text: &mut String) {
    for character in serde_json::Value::from(string).to_string().chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => text.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => text.push(character),
        }
    }
}
