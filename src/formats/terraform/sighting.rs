//! What Terraform last saw of the attributes that take a call for each resource, and when.

use std::time::Duration;

use super::Type;
use crate::document::Node;
use crate::files::File;
use crate::formats::Context;
use crate::model::{Entry, Format, Sighting, Time, Value};

/// `seen` is a resource's attributes in a state, or before a plan.
pub fn of(seen: &Node, of_type: &Type, written_at: Option<Time>, context: &Context) -> Option<Box<Sighting>> {
    let attributes = (of_type.seen_apart)(seen);
    if attributes.is_empty() {
        return None;
    }
    let attributes = Node::map(0, attributes);
    let reader = of_type.schema.read(Format::Terraform, &attributes, &context.options.digester);
    let known = reader.entries.into_iter().filter(|entry| !matches!(entry.value, Value::Unknown(_)));
    let values = Vec::from_iter(known.map(|entry| Entry::new(entry.path, entry.value)));
    Some(Box::new(Sighting { values: values.into(), written_at }))
}

/// When Terraform wrote a state. The state does not say, and a copy has the time at which it was made. So on disk, only
/// a file that Terraform keeps in place has a date.
pub fn written_at(file: &File) -> Option<Time> {
    if file.bytes.is_some() {
        return file.written_at;
    }
    if file.path.file_name()? != "terraform.tfstate" {
        return None;
    }
    let metadata = file.path.metadata().ok()?;
    let modified = metadata.modified().ok()?;
    // Terraform writes into the file that is there. A checkout, a download or a copy makes a new one.
    let was_rewritten = metadata.created().is_ok_and(|created| modified > created + Duration::from_secs(2));
    if was_rewritten { Some(modified.into()) } else { None }
}
