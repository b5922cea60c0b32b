//! One written value into its normal form, as the field's kind decides.

use chrono::{DateTime, NaiveDateTime};

use super::Part;
use super::key_tree::Target;
use crate::document::{Data, Node, Str};
use crate::model::{Digester, FieldId, Kind, Position, Value};

const A_TIME: &str = "a time such as 2027-01-31T09:00:00Z";

/// `None` where nothing is said. The error says what the value should have been, and never quotes a secret.
pub fn normal_form(field: FieldId, node: &Node, digester: &Digester) -> Result<Option<Value>, String> {
    let wrong = |wanted: &str| match node.text() {
        Some(text) if field.kind != Kind::UserData => {
            format!("{wanted}, not {:?}", text.chars().take(40).collect::<String>())
        }
        _ => format!("{wanted}, not {}", node.description()),
    };
    match (&node.data, field.kind) {
        (Data::Null, _) => Ok(None),
        (Data::List(items), Kind::Marker) if items.is_empty() => Ok(None),
        (_, Kind::Marker) => Ok(Some(Value::Flag(true))),
        (Data::List(items), Kind::Set | Kind::Sequence) => list(field.kind, items),
        (Data::Scalar { text, .. }, Kind::Tag) => Ok(Some(Value::Text(text.clone()))),
        (Data::Scalar { text, .. }, Kind::UserData) => Ok(Some(digester.user_data(text))),
        (_, Kind::Records) => Err(wrong("a list")),
        (Data::Scalar { text, .. }, _) => scalar(field, node, text.trim()).map(Some).map_err(wrong),
        (_, Kind::Set | Kind::Sequence) => Err(wrong("a list")),
        _ => Err(wrong("a single value")),
    }
}

fn scalar(field: FieldId, node: &Node, text: &str) -> Result<Value, &'static str> {
    if text.is_empty() {
        return Ok(Value::None);
    }
    match field.kind {
        Kind::Flag => node.flag().map(Value::Flag).ok_or("true or false"),
        // Auto Scaling's way to clear a number.
        Kind::Number if text == "-1" && field.optional => Ok(Value::None),
        Kind::Number => {
            text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Number).ok_or("a number")
        }
        Kind::Time => DateTime::parse_from_rfc3339(text).map(|time| Value::time(time.to_utc())).or(Err(A_TIME)),
        // ECS reports no seconds.
        Kind::Minute => {
            let minute = NaiveDateTime::parse_from_str(text.get(..16).ok_or(A_TIME)?, "%FT%R").or(Err(A_TIME))?;
            Ok(Value::Text(minute.format("%FT%RZ").to_string().into()))
        }
        Kind::Profile => Ok(Value::Text(text.rsplit('/').next().unwrap_or(text).into())),
        Kind::Set => Ok(Value::set(comma_separated(text))),
        _ => Ok(Value::Text(text.into())),
    }
}

/// A group's subnets come as one string.
fn comma_separated(text: &str) -> impl Iterator<Item = Str> {
    text.split(',').map(|member| member.trim().into())
}

fn list(kind: Kind, items: &[Node]) -> Result<Option<Value>, String> {
    let mut members: Vec<Str> = Vec::new();
    for item in items {
        match &item.data {
            Data::Scalar { text, .. } if kind == Kind::Set => members.extend(comma_separated(text)),
            Data::Scalar { text, .. } => members.push(text.trim().into()),
            Data::Unknown(reason) => return Ok(Some(Value::Unknown(reason.clone()))),
            Data::Null => {}
            _ => return Err(format!("a list of single values, but it holds {}", item.description())),
        }
    }
    members.retain(|member| !member.is_empty());
    if members.is_empty() {
        Ok(None)
    } else if kind == Kind::Set {
        Ok(Some(Value::set(members)))
    } else {
        Ok(Some(Value::Text(members.join(", ").into())))
    }
}

/// In a format that writes zero values for "unset": whether this is one, of a field that the tool would clear.
pub fn is_enforced_zero(field: FieldId, node: &Node) -> bool {
    let is_zero = match &node.data {
        Data::List(items) => items.is_empty(),
        Data::Scalar { .. } => !field.literal && is_blank(node),
        Data::Null | Data::Map(_) | Data::Unknown(_) => false,
    };
    is_zero && field.enforced
}

/// In a format that writes zero values for "unset": whether this is one that says nothing.
pub fn is_unset_zero(target: &Target, node: &Node, part: &Part) -> bool {
    let field = target.field;
    match field.kind {
        Kind::Marker => is_blank(node),
        Kind::Number => !field.literal && is_blank(node),
        Kind::Flag => target.position == Position::TemplateData && !field.literal && is_blank(node),
        Kind::Tag => false,
        _ => !part.keeps_empty_text && node.text() == Some(""),
    }
}

/// Null, `""`, `0`, `false`, or lists and maps of nothing else.
pub fn is_blank(node: &Node) -> bool {
    match &node.data {
        Data::Null => true,
        Data::Scalar { text, quoted } => text.is_empty() || (!quoted && matches!(text.as_str(), "0" | "false")),
        Data::List(items) => items.iter().all(is_blank),
        Data::Map(entries) => entries.iter().all(|(_, value)| is_blank(value)),
        Data::Unknown(_) => false,
    }
}
