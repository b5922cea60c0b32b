//! The update of one stack. A resource that is replaced gets a new id, which changes whatever refers to it, so the
//! proposed template is evaluated again until no further resource is reached.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::resources::Resources;
use super::{StackChanges, deployed, parameters};
use crate::compare;
use crate::compare::preview::judge_edit;
use crate::document::{Node, Str};
use crate::formats::edits::{is_same, is_unchanged};
use crate::formats::stacks::{Expanded, Live, Template};
use crate::formats::template::{Becomes, Upcoming};
use crate::kinds::template::LATEST;
use crate::model::{Decided, Declaration, Edit, Effect, Need, ResourceKind, Stack, has_members, stand_in};

/// Each round follows one more reference. Real stacks need four or five.
const MOST_ROUNDS: usize = 20;

pub struct Update<'a> {
    pub(super) context: &'a compare::Context<'a>,
    pub(super) live: Live<'a>,
    pub(super) proposed: &'a Template,
    deployed: Arc<Node>,
}

/// What ties a declaration on one side to that on the other. A ROS group declares each of its members.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    address: Str,
    type_name: Str,
    member: Option<Str>,
}

impl Key {
    fn of(declaration: &Declaration) -> Self {
        let is_member = has_members(&declaration.type_name) && declaration.kind == ResourceKind::Instance;
        let member = if is_member { declaration.identity.id().cloned() } else { None };
        Self { address: declaration.at.address.clone(), type_name: declaration.type_name.clone(), member }
    }
}

impl<'a> Update<'a> {
    pub fn new(
        context: &'a compare::Context<'a>,
        stack: &'a Stack,
        proposed: &'a Template,
        deployed: Arc<Node>,
    ) -> Self {
        Self { context, live: Live { estate: context.estate, stack }, proposed, deployed }
    }

    pub fn add_to(&self, all: &mut StackChanges) {
        let mut before = self.expand(&self.deployed, &Upcoming::default());
        let standing = self.standing(&mut before);
        let mut upcoming = self.without_resources(all);
        for _ in 0..MOST_ROUNDS {
            let mut after = self.expand(&self.proposed.body, &upcoming);
            if after.has_failed {
                return all.problems.errors.append(&mut after.problems.errors);
            }
            let declarations = std::mem::take(&mut after.declarations);
            let resources = Resources::new(self, &before, &after, &upcoming);
            let edits = self.edits(&standing, declarations, &resources);
            let mut reached = resources.reached();
            reached.extend(edits.iter().filter_map(|edit| self.becomes(edit)));
            if reached != upcoming.resources {
                upcoming.resources = reached;
                continue;
            }
            all.proposal.edits.extend(edits);
            resources.add_others(all);
            if before.wants_exports || after.wants_exports {
                all.needs.insert(Need::Exports);
            }
            all.problems.errors.append(&mut after.problems.errors);
            all.standing.extend(standing);
            return self.warn_if_busy(all);
        }
        let message = format!("cannot be previewed: one replacement leads to the next more than {MOST_ROUNDS} times");
        all.problems.errors.push(self.proposed.context.problem(0, message));
    }

    fn expand(&self, body: &Arc<Node>, upcoming: &Upcoming) -> Expanded {
        let upcoming = Some(Arc::new(upcoming.clone()));
        let template = Template { body: body.clone(), upcoming, ..self.proposed.clone() };
        let mut expanded = template.format.declare(&template, Some(self.live));
        expanded.declarations.retain(|one| template.format.previews_declared(&one.type_name));
        expanded
    }

    /// A declaration for each of the stack's resources that we compare, whether or not its template has it.
    fn standing(&self, before: &mut Expanded) -> Vec<Arc<Declaration>> {
        let stack = self.live.stack;
        let mut all = std::mem::take(&mut before.declarations);
        all.retain(|one| stack.resource(&one.at.address).is_some_and(|deployed| deployed.type_name == one.type_name));
        let declared: HashSet<Str> = all.iter().map(|one| one.at.address.clone()).collect();
        let others = stack.resources.iter().flat_map(|all| all.iter()).filter(|(name, _)| !declared.contains(*name));
        let others = others.filter(|(_, resource)| self.proposed.format.previews_declared(&resource.type_name));
        for mut bare in deployed::bare_declarations(self.proposed, self.live, others) {
            bare.policy.owns_only = Some("the template that was compared lacks it".into());
            all.push(bare);
        }
        for one in &mut all {
            // Its line is of another version of the file.
            one.at.line = 0;
        }
        all.into_iter().map(Arc::new).collect()
    }

    /// All that will mean something else, but for the resources.
    fn without_resources(&self, all: &mut StackChanges) -> Upcoming {
        let (old, new) = (&*self.deployed, &*self.proposed.body);
        let mut upcoming = Upcoming {
            parameters: parameters::upcoming(old, new, self.live, &mut all.needs),
            has_other_mappings: !is_same(&old["Mappings"], &new["Mappings"]),
            ..Upcoming::default()
        };
        upcoming.has_other_conditions =
            !is_same(&old["Conditions"], &new["Conditions"]) || upcoming.reaches(&new["Conditions"]);
        upcoming
    }

    fn edits(&self, standing: &[Arc<Declaration>], after: Vec<Declaration>, resources: &Resources) -> Vec<Edit> {
        let mut unpaired: HashMap<Key, &Arc<Declaration>> = standing.iter().map(|one| (Key::of(one), one)).collect();
        let is_edited = !is_same(&self.deployed, &self.proposed.body);
        let mut edits = Vec::new();
        for after in after {
            let before = unpaired.remove(&Key::of(&after)).cloned();
            let mut edit = Edit { rewritten: resources.rewritten(&after.at.address), ..Edit::default() };
            if before.is_none() && !after.policy.contributes && after.policy.owns_only.is_none() {
                edit.decided = Some(Decided::new(Effect::Create, "the stack does not have it yet"));
            } else if is_edited
                && resources.has_macro()
                && let Some(why) = &after.policy.busy
            {
                edit.decided = Some(Decided::new(Effect::MayReplace, why));
            } else if resources.may_be_left_out(&after.at.address) {
                edit.decided =
                    Some(Decided::new(Effect::MayReplace, "its condition may change, and cannot be decided"));
            }
            edit.before = before;
            edit.after = Some(Arc::new(after));
            if !is_unchanged(&edit) {
                edits.push(edit);
            }
        }
        for before in standing.iter().filter(|one| unpaired.contains_key(&Key::of(one))) {
            // What a group clones is only named by it.
            let is_only_named = before.policy.owns_only.is_some() && resources.was_written(&before.at.address);
            if !is_only_named && (is_edited || !resources.may_lack_some()) {
                edits.push(Edit {
                    before: Some(before.clone()),
                    decided: Some(resources.dropped()),
                    ..Edit::default()
                });
            }
        }
        edits
    }

    /// What the edit means for those that refer to its resource.
    fn becomes(&self, edit: &Edit) -> Option<(Str, Becomes)> {
        let after = edit.after.as_ref().filter(|after| !after.policy.contributes && Key::of(after).member.is_none())?;
        let id = edit.identifying().identity.id();
        let judged = judge_edit(self.context, edit, id.map(Str::as_str)).pop()?;
        let becomes = match judged.effect {
            Effect::Create => self.new_id(&after.at.address),
            Effect::Replace | Effect::MayReplace if !self.proposed.format.replaces() => return None,
            Effect::Replace => self.new_id(&after.at.address),
            Effect::MayReplace => Becomes::MaybeNew,
            _ if judged.adds_version() => {
                let live = id.and_then(|id| self.live.estate.get(after.kind, id));
                Becomes::NextVersion(live.and_then(|live| live.whole_number(LATEST)).map(|latest| latest + 1))
            }
            _ if judged.may_add_version() => Becomes::NextVersion(None),
            _ => return None,
        };
        Some((after.at.address.clone(), becomes))
    }

    pub(super) fn new_id(&self, logical_id: &str) -> Becomes {
        Becomes::New(stand_in(&self.live.stack.name, logical_id))
    }

    fn warn_if_busy(&self, all: &mut StackChanges) {
        let Stack { name, status, .. } = self.live.stack;
        if self.live.stack.is_busy() {
            let message = format!("stack {name} is {status}, so what it has may change before this is deployed");
            all.problems.warnings.push(self.proposed.context.problem(0, message));
        }
    }
}
