//! How reports name a resource and the place where it is declared.

use crate::model::{Declared, OwnerKind, Subject};

/// What stands for the owner of instances that have none.
const NO_OWNER: &str = "no owner";

pub fn owner_name(subject: &Subject) -> &str {
    subject.owner.as_ref().map_or(NO_OWNER, |owner| &owner.name)
}

/// `Instance/web`, `stack/Web` or `root/workspace/aws_instance.web`, or the id where nothing declares it.
pub fn title(subject: &Subject) -> String {
    match (&subject.declared, &subject.owner) {
        (Some(declared), Some(owner)) if owner.kind == OwnerKind::Stack || declared.workspace.is_some() => {
            format!("{}/{}", owner.name, declared.address)
        }
        (Some(declared), _) => declared.address.to_string(),
        (None, _) => subject.resource.id.as_deref().unwrap_or_default().to_owned(),
    }
}

/// ` (web-1, i-0abc)`, to follow a [`title`], without what the title says already.
pub fn id_suffix(subject: &Subject) -> String {
    let (Some(declared), Some(id)) = (&subject.declared, &subject.resource.id) else { return String::new() };
    let own_name = declared.address.rsplit(['.', '/']).next().unwrap_or_default();
    // An address such as `module.db[0].aws_instance.this` does not say which machine it is.
    match subject.resource.name.as_ref().filter(|_| declared.root.is_some()) {
        Some(name) if name != id && !name.eq_ignore_ascii_case(own_name) => format!(" ({name}, {id})"),
        _ => format!(" ({id})"),
    }
}

/// `web.yaml:12`, or the file alone where the line is not known.
pub fn file_and_line(declared: &Declared) -> String {
    if declared.line == 0 { declared.file.to_string() } else { format!("{}:{}", declared.file, declared.line) }
}

/// `Instance/web at web.yaml:12`, unless nothing declares it.
pub fn declaration(subject: &Subject) -> Option<String> {
    let declared = subject.declared.as_ref()?;
    Some(format!("{} at {}", title(subject), file_and_line(declared)))
}
