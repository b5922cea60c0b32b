//! Declared types that run a group of their own, as an EKS node group does. A preview follows a change to one, in a
//! plan or a template, to the members of its group.

use std::sync::Arc;

use serde_json::Value as Json;

use super::edits::{has_unknown, is_same};
use crate::compare::lineage::ReferenceFields;
use crate::document::{Data, Node, Str};
use crate::model::{
    Action, ChangedField, Decided, Declaration, Effect, Format, HIDDEN, ManagedEdit, NOT_KNOWN, ROLLS_MEMBERS,
    ResourceKind, some_of,
};
use crate::reader::{Dialect, Part, SpeltField};

/// What a change does follows from the rows of its kind.
pub struct Manager {
    pub type_name: &'static str,
    pub format: Format,
    pub part: &'static Part,
    /// The kind of its group.
    pub runs: ResourceKind,
    /// The tags of its group and of the members, given its id. The most particular one is the last.
    pub tags: fn(&str) -> Vec<(Str, Str)>,
    pub template: ReferenceFields,
}

/// One path whose value changes, or may.
struct Changed<'a> {
    path: String,
    old: &'a Node,
    new: &'a Node,
}

fn at<'a>(node: &'a Node, path: &str) -> &'a Node {
    path.split('.').fold(node, |node, name| &node.items().first().unwrap_or(node)[name])
}

impl Changed<'_> {
    /// An alias such as `$Latest` can stand for the version that it has.
    fn is_certain(&self) -> bool {
        !has_unknown(self.old) && !has_unknown(self.new) && !self.new.text().is_some_and(|text| text.starts_with('$'))
    }

    fn shown(&self) -> ChangedField {
        let shown = |node: &Node| match &node.data {
            _ if self.old.is_secret() || self.new.is_secret() => HIDDEN.into(),
            Data::Unknown(_) => NOT_KNOWN.into(),
            Data::Scalar { text, .. } => Json::from(text.as_str()),
            _ => node.to_json(),
        };
        let line = (self.new.line > 0).then_some(self.new.line);
        ChangedField { line, ..ChangedField::new(self.path.as_str(), shown(self.old), shown(self.new)) }
    }
}

impl Manager {
    /// With the kind of its group.
    pub(super) fn named(type_name: &str) -> Option<(ResourceKind, &'static Self)> {
        ResourceKind::ALL.iter().find_map(|kind| {
            let mut managers = kind.in_clouds().iter().flat_map(|in_cloud| in_cloud.managers());
            managers.find(|manager| manager.type_name == type_name).map(|manager| (manager.runs, manager))
        })
    }

    /// Paths are dotted, and pass through a list of one block as through the block.
    fn paths(&self, is_wanted: impl Fn(&SpeltField) -> bool) -> Vec<String> {
        let all = self.part.spellings(Dialect::Declared(self.format)).into_iter();
        all.filter(is_wanted).map(|spelt| spelt.spelling.path).collect()
    }

    /// The paths whose change replaces all of it. A plan says so itself.
    fn replaced_by(&self) -> Vec<String> {
        self.paths(|spelt| spelt.field.remedy == Action::Replace && !rolls(spelt))
    }

    /// From a plan, which has decided what happens to the manager itself.
    pub(super) fn planned(&self, declaration: Declaration, old: &Node, new: &Node, decided: Decided) -> ManagedEdit {
        let id = old["id"].text().unwrap_or_default();
        if decided.effect != Effect::Update {
            return self.as_a_whole(declaration, id, decided);
        }
        let changed = changed(self.paths(rolls), old, new, &|_| true);
        self.updated(declaration, id, new, &changed)
    }

    /// From two versions of a template. `is_rewritten` says whether a property that is not known may change.
    pub(super) fn rewritten(
        &self,
        declaration: Declaration,
        id: &str,
        (old, new): (&Node, &Node),
        is_rewritten: &dyn Fn(&str) -> bool,
    ) -> ManagedEdit {
        let replacing = changed(self.replaced_by(), old, new, is_rewritten);
        if replacing.is_empty() {
            return self.updated(declaration, id, new, &changed(self.paths(rolls), old, new, is_rewritten));
        }
        let names = some_of(replacing.iter().map(|one| &one.path), 4);
        let decided = if replacing.iter().any(Changed::is_certain) {
            Decided::new(Effect::Replace, format!("{names} cannot change in place"))
        } else {
            Decided::new(Effect::MayReplace, format!("{names} may change, which it cannot in place"))
        };
        ManagedEdit {
            fields: replacing.iter().map(Changed::shown).collect(),
            ..self.as_a_whole(declaration, id, decided)
        }
    }

    /// For an effect that its group and all the members share.
    pub(super) fn as_a_whole(&self, declaration: Declaration, id: &str, decided: Decided) -> ManagedEdit {
        let basis = match decided.effect {
            Effect::Destroy | Effect::Replace | Effect::MayReplace => {
                format!("it goes with its node group: {}", decided.basis)
            }
            _ => decided.basis,
        };
        ManagedEdit {
            declaration: Arc::new(declaration),
            tags: (self.tags)(id),
            effect: decided.effect,
            may_remove_group: true,
            basis,
            fields: Vec::new(),
            follows_template: None,
        }
    }

    fn updated(&self, declaration: Declaration, id: &str, new: &Node, changed: &[Changed]) -> ManagedEdit {
        let names = some_of(changed.iter().map(|one| &one.path), 4);
        let Decided { effect, basis, .. } = if changed.is_empty() {
            Decided::new(Effect::Update, "the node group is updated in place, and its nodes stay")
        } else {
            Decided::of_roll(&names, changed.iter().any(Changed::is_certain))
        };
        let version = self.paths(|spelt| spelt.field == self.template.version);
        let mut follows_template = None;
        if effect == Effect::MayReplace && changed.iter().any(|one| version.contains(&one.path)) {
            let naming = self.paths(|spelt| [self.template.id, self.template.name].contains(&spelt.field));
            follows_template = naming.iter().find_map(|path| at(new, path).word()).map(Str::from);
        }
        ManagedEdit {
            declaration: Arc::new(declaration),
            tags: (self.tags)(id),
            effect,
            may_remove_group: false,
            basis,
            fields: changed.iter().map(Changed::shown).collect(),
            follows_template,
        }
    }
}

/// Whether a change to it makes the manager replace every member.
fn rolls(spelt: &SpeltField) -> bool {
    spelt.field.has(ROLLS_MEMBERS) && spelt.spelling.on_apply == Some(Action::InPlace)
}

fn changed<'a>(
    paths: Vec<String>,
    old: &'a Node,
    new: &'a Node,
    is_rewritten: &dyn Fn(&str) -> bool,
) -> Vec<Changed<'a>> {
    let mut all = Vec::new();
    for path in paths {
        let property = path.split('.').next().unwrap_or(&path);
        // Within a block that is not known, nothing is.
        let value = |all: &'a Node| {
            if matches!(all[property].data, Data::Unknown(_)) { &all[property] } else { at(all, &path) }
        };
        let (old, new) = (value(old), value(new));
        let is_unset = old.word().is_none() && old.items().is_empty() && old.entries().is_empty() && new.is_null();
        if (!is_same(old, new) && !is_unset) || (has_unknown(new) && is_rewritten(property)) {
            all.push(Changed { path, old, new });
        }
    }
    all
}
