//! The estate as it would be after the apply, as far as members are judged by it: templates, groups and fleets.

use std::collections::{HashMap, HashSet};

use super::effect::Judged;
use crate::compare::Context;
use crate::compare::declared::is_in_a_gap;
use crate::compare::lineage::ReferenceFields;
use crate::kinds::template;
use crate::model::{
    Action, Declaration, Edit, Effect, Entry, Estate, Fields, Identity, LATEST_ALIAS, Path, ResourceKind, Str, Value,
    stand_in, version_id,
};

pub struct Applied {
    pub estate: Estate,
    /// The id that stands for each replaced template's successor.
    successors: HashMap<Str, Str>,
    /// The ids of the templates that the change makes or edits.
    edited: HashSet<Str>,
}

impl Applied {
    pub fn new(context: &Context, judged: &[Judged]) -> Self {
        let mut applied = Self { estate: context.estate.clone(), successors: HashMap::new(), edited: HashSet::new() };
        let takes_effect = || judged.iter().filter(|one| one.effect != Effect::NoEffect);
        for one in takes_effect() {
            match (one.kind(), &one.edit.after) {
                (ResourceKind::Template, Some(_)) => applied.edit_template(one),
                (ResourceKind::Version, Some(after)) if one.effect == Effect::Create => {
                    if let Some(id) = template_of_version(context, after) {
                        applied.add_version(id, one.edit);
                    }
                }
                _ => {}
            }
        }
        for one in takes_effect().filter(|one| one.effect == Effect::Update && context.rules(one.kind()).launches()) {
            applied.edit_launcher(context, one);
        }
        applied
    }

    fn template_mut(&mut self, id: &str) -> &mut Fields {
        self.edited.insert(id.into());
        self.estate.all_mut(ResourceKind::Template).entry(id.into()).or_default()
    }

    fn edit_template(&mut self, judged: &Judged) {
        let id = match &judged.id {
            Some(id) if judged.effect != Effect::Replace => id,
            _ => return self.create_template(judged.id.as_ref(), judged.edit),
        };
        if judged.may_add_version() {
            self.add_version(id, judged.edit);
        }
        let template = self.template_mut(id);
        let is_default = |path: &Path| path.field == template::DEFAULT;
        let default = judged.fields.iter().find(|field| field.field.path().is_some_and(is_default));
        let number = match default.map(|field| field.expected.value()) {
            Some(Value::Number(number)) => Value::Number(*number),
            // Only the number of the version that the apply makes cannot be known before it.
            Some(Value::Unknown(_)) if judged.may_add_version() => template.value(template::LATEST).clone(),
            _ => return,
        };
        template.insert(Entry::new(template::DEFAULT, number));
    }

    fn create_template(&mut self, predecessor: Option<&Str>, edit: &Edit) {
        let after = edit.newest();
        let id = stand_in(&after.owner.name, &after.at.address);
        if let Some(old) = predecessor {
            self.template_mut(old).retain(|entry| entry.path.field != template::NAME);
            self.successors.insert(old.clone(), id.clone());
        }
        self.add_version(&id, edit);
        let template = self.template_mut(&id);
        template.insert(Entry::new(template::DEFAULT, Value::Number(1.0)));
        template.insert(Entry::new(template::NAME, after.fields.value(template::NAME).clone()));
    }

    fn add_version(&mut self, id: &str, edit: &Edit) {
        let declaration = edit.newest();
        let latest = self.template_mut(id).whole_number(template::LATEST).unwrap_or(0);
        self.template_mut(id).insert(Entry::new(template::LATEST, Value::Number((latest + 1) as f64)));
        let mut data = edit.newest_fields();
        data.retain(|entry| entry.path.field.table() != template::TABLE && entry.value != Value::None);
        let previous = self.estate.get(ResourceKind::Version, &version_id(id, latest)).unwrap_or(Fields::EMPTY);
        // What cannot be read is taken to stay as it is. The fields that may not are reported from the edit itself.
        for entry in previous.entries().iter().filter(|entry| entry.path.field.table() != template::TABLE) {
            let is_unread = match data.at(&entry.path) {
                Some(value) => !value.is_known(),
                None => declaration.policy.inherits || is_in_a_gap(declaration, &entry.path),
            };
            if is_unread {
                data.insert(Entry::clone(entry));
            }
        }
        self.estate.all_mut(ResourceKind::Version).insert(version_id(id, latest + 1), data);
    }

    fn edit_launcher(&mut self, context: &Context, judged: &Judged) {
        let kind = judged.kind();
        let Some(launcher) = judged.id.as_ref().and_then(|id| context.launchers.named(kind, id)) else { return };
        let references = context.rules(kind).launching().references;
        let declared = judged.edit.newest_fields();
        let applied = judged.fields.iter().filter(|field| field.on_apply != Some(Action::Ignore));
        let mut changed = Vec::new();
        for field in applied {
            if let Some(path) = field.field.path() {
                changed.push(Entry::new(path.clone(), declared.at(path).unwrap_or(field.expected.value()).clone()));
            }
        }

        let mut fields = launcher.fields.clone();
        for parts in references {
            // The cloud lists a template's id and its name, and a declaration changes only the one that it gives.
            if changed.iter().any(|entry| [parts.id, parts.name].contains(&entry.path.field)) {
                fields.retain(|entry| ![parts.id, parts.name].contains(&entry.path.field));
            }
        }
        for entry in changed {
            if entry.value == Value::None {
                fields.retain(|other| other.path != entry.path);
            } else {
                fields.insert(entry);
            }
        }
        let mut former = launcher.templates().into_iter().filter_map(|(template, _)| context.template_id(template));
        let successor = former.find_map(|id| self.successors.get(id));
        self.settle_references(context, &mut fields, references, successor);
        self.estate.all_mut(kind).insert(launcher.name.into(), fields);
        self.estate.rollouts.remove(launcher.name);
    }

    /// Fills in the parts of references that are not known only because the apply has yet to make what they name.
    fn settle_references(
        &self,
        context: &Context,
        fields: &mut Fields,
        references: &[ReferenceFields],
        successor: Option<&Str>,
    ) {
        for parts in references {
            let is_unknown = |fields: &Fields, field| matches!(fields.value(field), Value::Unknown(_));
            if let Some(successor) = successor
                && (is_unknown(fields, parts.id) || is_unknown(fields, parts.name))
            {
                fields.insert(Entry::new(parts.id, Value::Text(successor.clone())));
            }
            let named = fields.text(parts.id).or(fields.text(parts.name));
            // A name that no template has today is that of one which the change makes.
            let is_edited = |named| context.template_id(named).is_none_or(|id| self.edited.contains(id));
            if is_unknown(fields, parts.version) && named.is_some_and(is_edited) {
                fields.insert(Entry::new(parts.version, Value::Text(LATEST_ALIAS.into())));
            }
        }
        let lists = fields.entries().iter().filter(|entry| matches!(entry.value, Value::Records(_)));
        for mut list in Vec::from_iter(lists.map(|entry| Entry::clone(entry))) {
            if let Value::Records(records) = &mut list.value {
                for record in records {
                    self.settle_references(context, record, references, successor);
                }
            }
            fields.insert(list);
        }
    }
}

/// The id of the live template that a declaration of a version belongs to.
pub fn template_of_version<'a>(context: &Context<'a>, declaration: &Declaration) -> Option<&'a str> {
    match &declaration.identity {
        Identity::Version { template, .. } => context.template_id(template),
        _ => None,
    }
}
