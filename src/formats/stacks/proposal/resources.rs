//! Every resource of two versions of a template, side by side: which properties change, and what becomes of the
//! resources that are no kind of ours.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::update::Update;
use super::{StackChanges, deployed};
use crate::document::{Data, Node, Str, by_key};
use crate::formats::edits::{self, has_unknown, is_same};
use crate::formats::manager::Manager;
use crate::formats::stacks::{Expanded, Live, Written};
use crate::formats::template::{Becomes, Upcoming, call};
use crate::model::{Decided, Edit, Effect, ManagedEdit, Need, Rewritten, Stack, StackResource};
use crate::spec::Update as Rule;

const DROPPED: &str = "its logical id is no longer in the template; a renamed one is a new resource";
const MAY_BE_DROPPED: &str = "it is not in the template as it is written, though a macro or a loop may add it";

pub struct Resources<'a> {
    update: &'a Update<'a>,
    before: HashMap<&'a str, &'a Written>,
    after: &'a Expanded,
    after_by_name: HashMap<&'a str, &'a Written>,
    upcoming: &'a Upcoming,
}

impl<'a> Resources<'a> {
    pub fn new(update: &'a Update<'a>, before: &'a Expanded, after: &'a Expanded, upcoming: &'a Upcoming) -> Self {
        let by_name =
            |expanded: &'a Expanded| expanded.written.iter().map(|one| (one.logical_id.as_str(), one)).collect();
        Self { update, before: by_name(before), after, after_by_name: by_name(after), upcoming }
    }

    pub fn was_written(&self, logical_id: &str) -> bool {
        self.before.contains_key(logical_id)
    }

    pub fn has_macro(&self) -> bool {
        self.after.has_macro
    }

    pub fn may_lack_some(&self) -> bool {
        self.after.may_lack_resources
    }

    /// What becomes of a resource that the proposed template lacks.
    pub fn dropped(&self) -> Decided {
        if self.may_lack_some() {
            Decided::new(Effect::MayReplace, MAY_BE_DROPPED)
        } else {
            Decided::new(Effect::Destroy, DROPPED)
        }
    }

    fn sides(&self, logical_id: &str) -> Option<(&'a Written, &'a Written)> {
        Some((self.before.get(logical_id)?, self.after_by_name.get(logical_id)?))
    }

    pub fn may_be_left_out(&self, logical_id: &str) -> bool {
        let Some((old, new)) = self.sides(logical_id) else { return false };
        let may_change = self.upcoming.has_other_conditions || !is_same(&old.raw["Condition"], &new.raw["Condition"]);
        new.is_undecided && may_change
    }

    pub fn rewritten(&self, logical_id: &str) -> Vec<Rewritten> {
        let Some((old, new)) = self.sides(logical_id) else { return Vec::new() };
        let nested = self.update.proposed.format.nested_property(new.type_name());
        let mut all = Vec::new();
        self.compare(Block::of(old), Block::of(new), nested, &mut all);
        all
    }

    /// The properties under `nested` are listed as if they were the resource's own.
    fn compare(&self, old: Block, new: Block, nested: Option<&str>, all: &mut Vec<Rewritten>) {
        let (olds, news) = (old.properties(), new.properties());
        let names: BTreeSet<&str> = olds.keys().chain(news.keys()).copied().collect();
        for name in names {
            let old = olds.get(name).copied().unwrap_or(Block::NONE);
            let new = news.get(name).copied().unwrap_or(Block::NONE);
            if Some(name) == nested {
                self.compare(old, new, None, all);
            } else if !is_same(old.value, new.value)
                || (has_unknown(new.value) && (!is_same(old.raw, new.raw) || self.upcoming.reaches(new.raw)))
            {
                all.push(edits::rewritten(name, old.value, new.value));
            }
        }
    }

    fn deployed(&self, written: &Written) -> Option<&'a StackResource> {
        self.update.live.stack.resource(&written.logical_id).filter(|one| one.type_name == written.type_name())
    }

    fn others(&self) -> impl Iterator<Item = &'a Written> {
        let format = self.update.proposed.format;
        self.after.written.iter().filter(move |one| !format.previews_declared(one.type_name()))
    }

    /// What becomes of the resources of other types, where that is more than an update.
    pub fn reached(&self) -> HashMap<Str, Becomes> {
        let mut reached = HashMap::new();
        for written in self.others() {
            let name = &written.logical_id;
            let rules: Vec<Option<bool>> = self.rewritten(name).iter().map(|one| self.replaces(written, one)).collect();
            if self.deployed(written).is_none() || rules.contains(&Some(true)) {
                reached.insert(name.clone(), self.update.new_id(name));
            } else if rules.contains(&None) {
                reached.insert(name.clone(), Becomes::MaybeNew);
            }
        }
        reached
    }

    /// `None` where that is not known.
    fn replaces(&self, written: &Written, property: &Rewritten) -> Option<bool> {
        let format = self.update.proposed.format;
        let type_name = written.type_name();
        let replaces = match self.update.context.catalog.given_update(type_name, &property.name) {
            _ if !format.replaces() => false,
            Some(Rule::Replacement) => true,
            Some(Rule::Conditional) => return None,
            Some(_) => false,
            None => format.is_replaced_by(type_name, &property.name)?,
        };
        if replaces && has_unknown(&written.properties[&property.name]) { None } else { Some(replaces) }
    }

    /// Adds the changes to node groups and nested stacks, and names the other types that change.
    pub fn add_others(&self, all: &mut StackChanges) {
        let template = self.update.proposed;
        let stack = self.update.live.stack;
        let mut changed: Vec<(&str, &str, Option<Decided>)> = Vec::new();
        for written in self.others() {
            if self.deployed(written).is_none() {
                let decided = Decided::new(Effect::Create, "the stack does not have it yet");
                changed.push((&written.logical_id, written.type_name(), Some(decided)));
            } else if !self.rewritten(&written.logical_id).is_empty() {
                changed.push((&written.logical_id, written.type_name(), None));
            }
        }
        for (name, resource) in stack.resources.iter().flat_map(|all| all.iter()) {
            if !template.format.previews_declared(&resource.type_name)
                && !self.after_by_name.contains_key(name.as_str())
            {
                changed.push((name, &resource.type_name, Some(self.dropped_or_kept(name))));
            }
        }
        for (name, type_name, decided) in changed {
            if let Some(edit) = self.managed(name, type_name, decided.clone()) {
                all.proposal.managed.push(edit);
            } else if type_name == template.format.nested_stack_type() {
                self.add_nested(name, decided, all);
            } else if !template.format.is_placeholder_type(type_name) {
                all.proposal.not_compared.push(template.context.not_compared(type_name));
            }
        }
    }

    fn dropped_or_kept(&self, logical_id: &str) -> Decided {
        match self.before.get(logical_id).and_then(|written| written.kept_because) {
            Some(why) => Decided::new(Effect::NoEffect, format!("it is no longer declared, and stays: {why}")),
            None => self.dropped(),
        }
    }

    fn managed(&self, logical_id: &str, type_name: &str, decided: Option<Decided>) -> Option<ManagedEdit> {
        let (kind, manager) = Manager::named(type_name)?;
        let template = self.update.proposed;
        let stack = self.update.live.stack;
        let line = self.after_by_name.get(logical_id).map_or(0, |written| written.raw.line);
        let format = template.format.format();
        let mut declaration = template.context.declaration(format, kind, type_name.into(), logical_id.into(), line);
        declaration.belong_to(stack);
        let id = stack.resource(logical_id).and_then(|resource| resource.physical_id.as_deref()).unwrap_or_default();
        if let Some(decided) = decided {
            return Some(manager.as_a_whole(declaration, id, decided));
        }
        let (old, new) = self.sides(logical_id)?;
        let rewritten = self.rewritten(logical_id);
        let is_rewritten = |property: &str| rewritten.iter().any(|one| one.name == property);
        Some(manager.rewritten(declaration, id, (&old.properties, &new.properties), &is_rewritten))
    }

    /// A nested stack's own template is previewed by itself, with the parameters that the nested stack has today.
    fn add_nested(&self, logical_id: &str, decided: Option<Decided>, all: &mut StackChanges) {
        let Live { estate, stack } = self.update.live;
        let id = stack.resource(logical_id).and_then(|resource| resource.physical_id.as_ref());
        let Some(nested) = estate.stacks.values().find(|nested| Some(&nested.id) == id) else { return };
        let decided = match decided {
            Some(decided) => {
                Decided { basis: format!("it is in the nested stack {logical_id}: {}", decided.basis), ..decided }
            }
            None if self.rewritten(logical_id).iter().any(|one| one.name == "Parameters") => {
                let basis =
                    format!("the parameters of its nested stack {logical_id} change, and are not followed into it");
                Decided::new(Effect::MayReplace, basis)
            }
            None if all.paired.contains(&nested.name) => return,
            None => {
                let basis = format!("its nested stack {logical_id} changes; add --stack {}=TEMPLATE", nested.name);
                Decided::new(Effect::MayReplace, basis)
            }
        };
        let mut waiting: Vec<&Stack> = vec![nested];
        let mut seen = BTreeSet::new();
        while let Some(stack) = waiting.pop() {
            if !seen.insert(&stack.name) {
                continue;
            }
            waiting.extend(estate.stacks.values().filter(|inner| inner.parent.as_ref() == Some(&stack.id)));
            let Some(resources) = &stack.resources else {
                all.needs.insert(Need::StackResources(stack.name.clone()));
                let message = format!("the resources of its nested stack {} were not read", stack.name);
                all.problems.errors.push(self.update.proposed.context.problem(0, message));
                continue;
            };
            for mut bare in deployed::bare_declarations(self.update.proposed, Live { estate, stack }, resources.iter())
            {
                bare.policy.owns_only = Some("its nested stack's template was not read".into());
                let before = Some(Arc::new(bare));
                all.proposal.edits.push(Edit { before, decided: Some(decided.clone()), ..Edit::default() });
            }
        }
    }
}

/// Some properties, or one, as written and as evaluated.
#[derive(Clone, Copy)]
struct Block<'a> {
    raw: &'a Node,
    value: &'a Node,
}

impl<'a> Block<'a> {
    const NONE: Block<'static> = Block { raw: &crate::document::NULL, value: &crate::document::NULL };

    fn of(written: &'a Written) -> Self {
        Self { raw: &written.raw["Properties"], value: &written.properties }
    }

    /// Where a function makes the whole block, each property is written as all of it.
    fn properties(self) -> HashMap<&'a str, Self> {
        if matches!(self.value.data, Data::Unknown(_)) {
            return HashMap::from([("Properties", self)]);
        }
        let raws = if call(self.raw).is_some() { HashMap::new() } else { by_key(self.raw) };
        let with_raw = |(name, value): &'a (Str, Node)| {
            (name.as_str(), Self { raw: raws.get(name.as_str()).copied().unwrap_or(self.raw), value })
        };
        self.value.entries().iter().map(with_raw).collect()
    }
}
