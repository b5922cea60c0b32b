//! One written value into its normal form, as the field's kind decides.

use chrono::DateTime;

use super::Part;
use crate::document::{Data, Node, Str};
use crate::model::{Digester, FieldId, Kind, Value};

/// `None` where nothing is said. The error is what the value should have been, and never quotes a secret.
pub fn value(field: FieldId, node: &Node, digester: &Digester) -> Result<Option<Value>, String> {
    let wrong = |wanted: &str| match node.text().filter(|_| field.kind != Kind::UserData) {
        Some(text) => format!("{wanted}, not {:?}", text.chars().take(40).collect::<String>()),
        None => format!("{wanted}, not {}", node.shape()),
    };
    let text = match (&node.data, field.kind) {
        (Data::Null, _) => return Ok(None),
        (Data::List(items), Kind::Marker) if items.is_empty() => return Ok(None),
        (_, Kind::Marker) => return Ok(Some(Value::Flag(true))),
        (Data::List(items), Kind::Set | Kind::Sequence) => return list(field.kind, items),
        (Data::Scalar { text, .. }, Kind::Tag) => return Ok(Some(Value::Text(text.clone()))),
        (Data::Scalar { text, .. }, Kind::UserData) => return Ok(Some(digester.user_data(text))),
        (_, Kind::Records) => return Err(wrong("a list")),
        (Data::Scalar { text, .. }, _) => text.trim(),
        (_, Kind::Set | Kind::Sequence) => return Err(wrong("a list")),
        _ => return Err(wrong("a single value")),
    };
    Ok(Some(match field.kind {
        _ if text.is_empty() => Value::None,
        Kind::Flag => Value::Flag(node.flag().ok_or_else(|| wrong("true or false"))?),
        // Auto Scaling's way to clear a number.
        Kind::Number if text == "-1" && field.optional => Value::None,
        Kind::Number => {
            Value::Number(text.parse().ok().filter(|n: &f64| n.is_finite()).ok_or_else(|| wrong("a number"))?)
        }
        Kind::Time => {
            let time = DateTime::parse_from_rfc3339(text).map_err(|_| wrong("a time such as 2027-01-31T09:00:00Z"))?;
            Value::time(time.to_utc())
        }
        // ECS reports no seconds.
        Kind::Minute => {
            let minute = text.get(..16).and_then(|minute| chrono::NaiveDateTime::parse_from_str(minute, "%FT%R").ok());
            Value::Text(
                minute.ok_or_else(|| wrong("a time such as 2027-01-31T09:00:00Z"))?.format("%FT%RZ").to_string().into(),
            )
        }
        Kind::Profile => Value::Text(text.rsplit('/').next().unwrap_or(text).into()),
        // A group's subnets come as one string.
        Kind::Set => Value::set(text.split(',').map(|member| member.trim().into())),
        _ => Value::Text(text.into()),
    }))
}

fn list(kind: Kind, items: &[Node]) -> Result<Option<Value>, String> {
    let mut members: Vec<Str> = Vec::new();
    for item in items {
        match &item.data {
            Data::Scalar { text, .. } if kind == Kind::Set => {
                members.extend(text.split(',').map(|member| member.trim().into()))
            }
            Data::Scalar { text, .. } => members.push(text.trim().into()),
            Data::Unknown(reason) => return Ok(Some(Value::Unknown(reason.clone()))),
            Data::Null => {}
            _ => return Err(format!("a list of single values, but it holds {}", item.shape())),
        }
    }
    members.retain(|member| !member.is_empty());
    Ok((!members.is_empty())
        .then(|| if kind == Kind::Set { Value::set(members) } else { Value::Text(members.join(", ").into()) }))
}

/// Whether this is the zero value of a field that Terraform would clear.
pub fn means_none_in_terraform(field: FieldId, node: &Node) -> bool {
    match &node.data {
        _ if !field.enforced => false,
        Data::List(items) => items.is_empty(),
        Data::Scalar { .. } => is_blank(node),
        Data::Null | Data::Map(_) | Data::Unknown(_) => false,
    }
}

/// Terraform has no "unset": it writes a zero value instead. Only `""` on an instance means "none".
pub fn is_unset_in_terraform(field: FieldId, node: &Node, part: Part) -> bool {
    match field.kind {
        Kind::Marker => is_blank(node),
        Kind::Number => !field.literal && is_blank(node),
        Kind::Flag => matches!(part, Part::TemplateWithData | Part::Launch) && !field.literal && is_blank(node),
        Kind::Tag => false,
        _ => part != Part::Instance && node.text() == Some(""),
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
