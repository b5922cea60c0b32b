//! How reports name a resource and the place where it is declared.

use crate::model::{Declared, OwnerKind, Subject};

/// `Instance/web` or `stack/Web`, or the id where nothing declares it.
pub fn title(subject: &Subject) -> String {
    match (&subject.declared, &subject.owner) {
        (Some(declared), Some(owner)) if owner.kind == OwnerKind::Stack => {
            format!("{}/{}", owner.name, declared.address)
        }
        (Some(declared), _) => declared.address.to_string(),
        (None, _) => subject.resource.id.as_deref().unwrap_or_default().to_owned(),
    }
}

/// ` (i-0abc)`, to follow a [`title`]. Empty where the title is the id already.
pub fn id_suffix(subject: &Subject) -> String {
    match (&subject.declared, &subject.resource.id) {
        (Some(_), Some(id)) => format!(" ({id})"),
        _ => String::new(),
    }
}

/// `web.yaml:12`, or the file alone where the line is not known.
pub fn file_and_line(declared: &Declared) -> String {
    if declared.line == 0 { declared.file.to_string() } else { format!("{}:{}", declared.file, declared.line) }
}
