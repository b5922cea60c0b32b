//! Compares a declared fleet or group with the live one. Only what is declared counts.

use std::borrow::Cow;
use std::sync::Arc;

use super::Sheet;
use super::expect::is_device;
use super::observe::{Likeness, UNREPORTED, compare};
use super::templates::TemplateRef;
use crate::model::table::{group, instance, launch, template};
use crate::model::{DEFAULT_ALIAS, Declaration, Entry, FieldId, Fields, Kind, Path, ResourceKind, Seen, Table, Value};

pub const GROUP_TEMPLATE: [FieldId; 3] = [group::TEMPLATE_ID, group::TEMPLATE_NAME, group::TEMPLATE_VERSION];
pub const MIXED_TEMPLATE: [FieldId; 3] = [group::MIXED_ID, group::MIXED_NAME, group::MIXED_VERSION];
pub const LAUNCH_TEMPLATE: [FieldId; 3] = [launch::TEMPLATE_ID, launch::TEMPLATE_NAME, launch::TEMPLATE_VERSION];

impl<'a> Sheet<'a> {
    pub fn declared_launcher(&mut self, declaration: &'a Declaration) {
        self.list_gaps(declaration);
        for entry in declaration.fields.entries() {
            self.compare_entry(entry, self.live);
        }
        if !self.blind {
            self.extra_tags(declaration, |path| declaration.fields.at(path).is_some());
        }
    }

    /// Compares one declared entry with what `live` has in its place.
    pub fn compare_entry(&mut self, entry: &Entry, live: &Fields) {
        let live = self.launcher_value(live, &entry.path);
        match &entry.value {
            Value::Records(declared) => {
                self.declared_entry(entry, &live, self.compare_records(declared, live.records(), false))
            }
            _ => self.plain(entry, &live),
        }
    }

    fn launcher_value<'v>(&self, live: &'v Fields, path: &Path) -> Cow<'v, Value> {
        let field = path.field;
        let in_override = matches!(field.table(), Table::Instance | Table::Requirements);
        let returned = field.table() == Table::Requirements
            || is_device(path)
            || [instance::TYPE, instance::IMAGE, instance::PLACEMENT_GROUP].contains(&field);
        Cow::Owned(match (live.at(path), field.seen) {
            (Some(value), _) => return Cow::Borrowed(value),
            _ if (in_override && !returned) || field == launch::USER_DATA => {
                Value::unknown(format!("the API does not return an override's {path}"))
            }
            // Template data is read whole, and so is an override.
            _ if in_override || field.table() == Table::Ecs => Value::None,
            (_, Seen::Never(reason)) => Value::unknown(reason),
            _ if field.optional || field.kind == Kind::Records => {
                self.implied_template_part(live, field).unwrap_or(Value::None)
            }
            _ => Value::unknown(UNREPORTED),
        })
    }

    /// An answer may name a template by only its id or its name, and leave out a default version.
    fn implied_template_part(&self, live: &Fields, field: FieldId) -> Option<Value> {
        let parts @ [id, name, _] =
            [GROUP_TEMPLATE, MIXED_TEMPLATE, LAUNCH_TEMPLATE].into_iter().find(|parts| parts.contains(&field))?;
        let reference = TemplateRef::read(live, parts)?.ok()?;
        let template = self.judge.template_id(reference.id_or_name);
        let text = match field {
            _ if field == id => template,
            _ if field == name => {
                template.and_then(|id| self.judge.estate.get(ResourceKind::Template, id)?.text(template::NAME))
            }
            _ => Some(DEFAULT_ALIAS),
        };
        Some(text.map_or_else(
            || Value::unknown(format!("launch template {} was not read", reference.id_or_name)),
            |text| Value::Text(text.into()),
        ))
    }

    /// Each declared record must fit a live one of its own, and unless `more_is_fine` none may be left over.
    pub fn compare_records(&self, declared: &[Fields], live: &[Fields], more_is_fine: bool) -> Likeness {
        if declared.len() > live.len() || (declared.len() < live.len() && !more_is_fine) {
            return Likeness::Different;
        }
        let fits: Vec<Vec<Likeness>> =
            declared.iter().map(|one| live.iter().map(|other| self.compare_record(one, other)).collect()).collect();
        let mut partners = vec![None; live.len()];
        if !(0..declared.len()).all(|one| find_partner(one, &fits, &mut partners, &mut vec![false; live.len()])) {
            return Likeness::Different;
        }
        let doubt = partners.iter().enumerate().find_map(|(other, one)| match &fits[(*one)?][other] {
            Likeness::Unverified(reason) => Some(reason.clone()),
            _ => None,
        });
        doubt.map_or(Likeness::Equal, Likeness::Unverified)
    }

    fn compare_record(&self, declared: &Fields, live: &Fields) -> Likeness {
        let mut doubt: Option<Arc<str>> = None;
        for entry in declared.entries() {
            let value = self.launcher_value(live, &entry.path);
            let likeness = match &entry.value {
                Value::Records(records) => self.compare_records(records, value.records(), false),
                expected => compare(&entry.path, expected, &value),
            };
            match likeness {
                Likeness::Different => return Likeness::Different,
                Likeness::Unverified(reason) => doubt = Some(reason),
                Likeness::Equal => {}
            }
        }
        doubt.map_or(Likeness::Equal, Likeness::Unverified)
    }
}

/// One step of a maximum matching: finds a live record for `one`, moving earlier ones along if it has to.
fn find_partner(one: usize, fits: &[Vec<Likeness>], partners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
    (0..partners.len()).any(|other| {
        let open = !matches!(fits[one][other], Likeness::Different) && !std::mem::replace(&mut tried[other], true);
        let free = open && partners[other].is_none_or(|rival| find_partner(rival, fits, partners, tried));
        if free {
            partners[other] = Some(one);
        }
        free
    })
}
