//! What is wanted of one resource beside what it has, for showing every field and not only those that differ.

use crate::kinds::template;
use crate::model::{Declaration, Fields, ResourceKind, Subject, split_version_id};

#[derive(Default)]
pub struct Sides {
    pub wanted: Fields,
    pub live: Fields,
}

impl Sides {
    /// The template id and number of the version whose data [`Self::new`] takes: a template's latest, a version itself,
    /// or the one that an instance was launched from.
    pub fn version<'a>(subject: &'a Subject, live: &'a Fields) -> Option<(&'a str, u64)> {
        let id = subject.resource.id.as_deref()?;
        if subject.resource.kind == ResourceKind::Template {
            return Some((id, live.whole_number(template::LATEST)?));
        }
        if subject.resource.kind == ResourceKind::Version {
            return split_version_id(id);
        }
        subject.resource.kind.in_cloud(subject.resource.scope.provider)?.launched_from(live)
    }

    pub fn new(subject: &Subject, declaration: Option<&Declaration>, mut live: Fields, version: Fields) -> Self {
        let kind = subject.resource.kind;
        let declared = declaration.map_or(Fields::EMPTY, |declaration| &declaration.fields);
        // Only a member is held to its template without declaring it.
        let is_member = declaration.is_none() && subject.owner.is_some();
        let inherited = if is_member { &version } else { Fields::EMPTY };
        let wanted = match kind.in_cloud(subject.resource.scope.provider) {
            Some(rules) => rules.wanted(declared, inherited, &live),
            None => declared.clone(),
        };
        if kind == ResourceKind::Template {
            live.extend(version.into_entries());
        }
        Self { wanted, live }
    }
}
