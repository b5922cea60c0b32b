//! Compares a declared fleet or group with the live one. Only what is declared counts.

use std::borrow::Cow;

use super::Sheet;
use super::expect::is_device;
use super::observe::{Likeness, UNREPORTED};
use super::templates::TemplateRef;
use crate::kinds::aws::auto_scaling_group as group;
use crate::kinds::aws::instance;
use crate::kinds::aws::launcher as launch;
use crate::kinds::template;
use crate::model::{
    DEFAULT_ALIAS, Declaration, Entry, FieldId, Fields, Format, Kind, Path, ResourceKind, Seen, Str, Value,
};

pub const GROUP_TEMPLATE: [FieldId; 3] = [group::TEMPLATE_ID, group::TEMPLATE_NAME, group::TEMPLATE_VERSION];
pub const MIXED_TEMPLATE: [FieldId; 3] = [group::MIXED_ID, group::MIXED_NAME, group::MIXED_VERSION];
pub const LAUNCH_TEMPLATE: [FieldId; 3] = [launch::TEMPLATE_ID, launch::TEMPLATE_NAME, launch::TEMPLATE_VERSION];

impl<'a> Sheet<'a> {
    pub fn declared_launcher(&mut self, declaration: &'a Declaration) {
        self.list_gaps(declaration);
        for entry in declaration.fields.entries() {
            self.compare_entry(entry, self.live);
        }
        self.extra_tags(declaration, |path| declaration.fields.at(path).is_some());
    }

    /// Compares one declared entry with what `live` has in its place.
    pub fn compare_entry(&mut self, entry: &Entry, live: &Fields) {
        let live = self.launcher_value(live, &entry.path);
        match &entry.value {
            Value::Records(declared) => {
                let mut likeness = self.compare_records(declared, live.records(), false);
                if entry.path.field.ordered && self.is_out_of_priority_order(declared, live.records()) {
                    likeness = Likeness::Different;
                }
                self.declared_entry(entry, &live, likeness)
            }
            _ if entry.path.field.attachable => self.compare_attachments(entry, &live),
            _ => self.plain(entry, &live),
        }
    }

    /// Under a prioritized strategy, which is the default, the order of a group's overrides is what it launches first.
    fn is_out_of_priority_order(&self, declared: &[Fields], live: &[Fields]) -> bool {
        let is_prioritized = |strategy: &str| strategy.to_lowercase().ends_with("prioritized");
        let order_counts = self.live.text(group::ON_DEMAND_STRATEGY).is_none_or(is_prioritized)
            || self.live.text(group::SPOT_STRATEGY).is_some_and(is_prioritized);
        let differs = |(declared, live)| matches!(self.compare_record(declared, live), Likeness::Different);
        order_counts && declared.iter().zip(live).any(differs)
    }

    /// Compares a group's load balancers or target groups. Those that a resource of their own attaches are expected.
    fn compare_attachments(&mut self, entry: &Entry, live: &Value) {
        let (Some(declaration), Value::None | Value::Set(_)) = (self.declaration, &entry.value) else {
            return self.plain(entry, live);
        };
        let mut allowed: Vec<&Str> = entry.value.members().iter().chain(&declaration.policy.attached).collect();
        // The traffic sources repeat the other two lists, which are compared by themselves. Only Terraform's do too.
        let declares_all = declaration.at.format == Format::Terraform && entry.value != Value::None;
        if entry.path.field == group::TRAFFIC_SOURCES && !declares_all {
            allowed.extend(self.live.value(group::LOAD_BALANCERS).members());
            allowed.extend(self.live.value(group::TARGET_GROUPS).members());
        }
        let lacks_one = entry.value.members().iter().any(|member| !live.members().contains(member));
        let has_more = live.members().iter().any(|member| !allowed.contains(&member));
        let likeness = if !lacks_one && !has_more {
            Likeness::Equal
        } else if !lacks_one && self.judge.terms.sources_broken {
            Likeness::Unverified("it has more, which a file that could not be read may attach".into())
        } else {
            Likeness::Different
        };
        self.declared_entry(entry, live, likeness);
    }

    pub fn launcher_value<'v>(&self, live: &'v Fields, path: &Path) -> Cow<'v, Value> {
        let field = path.field;
        let in_override =
            matches!(field.table(), crate::kinds::aws::instance::TABLE | crate::kinds::aws::instance::REQUIREMENTS);
        let returned = field.table() == crate::kinds::aws::instance::REQUIREMENTS
            || is_device(path)
            || [instance::TYPE, instance::IMAGE, instance::PLACEMENT_GROUP].contains(&field);
        Cow::Owned(match (live.at(path), field.seen) {
            (Some(value), _) => return Cow::Borrowed(value),
            _ if (in_override && !returned) || field == launch::USER_DATA => {
                Value::unknown(format!("the API does not return an override's {path}"))
            }
            // Template data is read whole, and so is an override.
            _ if in_override || field.table() == crate::kinds::alibaba::instance::TABLE => Value::None,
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
}
