//! A plan's `resource_changes`, as edits for a preview. The plan's own actions say what happens to each resource.

use std::collections::HashMap;
use std::sync::Arc;

use compact_str::format_compact;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::instance::{Instance, Role};
use super::{Type, declare};
use crate::document::{Data, Node, Str};
use crate::formats::definition::Content;
use crate::formats::manager::Manager;
use crate::formats::{Context, edits};
use crate::model::{
    Decided, Declaration, Edit, Effect, Entry, Format, Place, Problem, Problems, Proposal, Rewritten, some_of,
};
use crate::reader::is_blank;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Plan<'a> {
    #[serde(borrow)]
    resource_changes: Vec<Listed<'a>>,
    resource_drift: Vec<Listed<'a>>,
}

#[derive(Deserialize)]
struct Listed<'a> {
    address: Str,
    mode: Str,
    r#type: Str,
    /// The key of an old object that a replacement left behind.
    deposed: Option<Str>,
    action_reason: Option<Str>,
    #[serde(borrow)]
    change: &'a RawValue,
}

#[derive(Deserialize)]
struct Sides<'a> {
    actions: Vec<Str>,
    #[serde(borrow)]
    before: Option<&'a RawValue>,
    after: Option<&'a RawValue>,
    before_sensitive: Option<&'a RawValue>,
    after_sensitive: Option<&'a RawValue>,
    #[serde(default)]
    replace_paths: Node,
}

/// One resource that the plan changes.
struct Changed<'a> {
    decided: Decided,
    before: Option<Instance<'a>>,
    after: Option<Instance<'a>>,
}

/// `declared` is what the same plan declares, which says where each resource is written.
pub fn proposal(text: &str, declared: &[Arc<Declaration>], context: &Context, problems: &mut Problems) -> Proposal {
    let mut proposal = Proposal { plans: 1, ..Proposal::default() };
    let Ok((changed, drifted)) = read(text) else {
        // serde's own message can quote a value, which may be a secret.
        problems.errors.push(context.problem(0, "its resource_changes are not laid out as those of a plan are"));
        return proposal;
    };
    let mut decisions = Vec::new();
    let (mut before, mut after) = (Vec::new(), Vec::new());
    let rewritten: Vec<Vec<Rewritten>> = changed.par_iter().map(rewritten).collect();
    for (one, rewritten) in changed.into_iter().zip(rewritten) {
        let Some(instance) = one.after.as_ref().or(one.before.as_ref()) else { continue };
        let type_name = instance.type_name.clone();
        let address = instance.address.clone();
        if let Some((kind, manager)) = Manager::named(&type_name) {
            let old = one.before.as_ref().map(Instance::attributes).unwrap_or_default();
            let new = one.after.as_ref().map(Instance::attributes).unwrap_or_default();
            let mut declaration = context.declaration(Format::Terraform, kind, type_name, address, 0);
            declaration.place = Place::of_arn(old["arn"].text().unwrap_or_default()).or(&declaration.place);
            proposal.managed.push(manager.planned(declaration, &old, &new, one.decided));
            continue;
        }
        decisions.push((address, type_name, one.decided, rewritten));
        before.extend(one.before);
        after.extend(one.after);
    }

    let written: HashMap<&str, &Declaration> = declared.iter().map(|one| (one.at.address.as_str(), &**one)).collect();
    let declare = |instances: &[Instance]| -> HashMap<Str, Arc<Declaration>> {
        // Their faults have been reported with the plan's declarations.
        let mut all = declare::all(instances, None, context, &mut Problems::default());
        all.par_iter_mut().for_each(|one| {
            if let Some(written) = written.get(one.at.address.as_str()) {
                point_at(Arc::make_mut(one), written);
            }
        });
        all.into_iter().map(|one| (one.at.address.clone(), one)).collect()
    };
    let (mut before, mut after, mut applied) = (declare(&before), declare(&after), declare(&drifted));
    for (address, type_name, decided, rewritten) in decisions {
        let edit = Edit {
            before: before.remove(&address),
            after: after.remove(&address),
            applied: applied.remove(&address),
            decided: Some(decided),
            rewritten,
        };
        if edit.before.is_some() || edit.after.is_some() {
            proposal.edits.push(edit);
        } else {
            proposal.not_compared.push(context.not_compared(&type_name));
        }
    }
    proposal
}

/// The resources that it changes, and those that had drifted as the last apply left them.
fn read(text: &str) -> serde_json::Result<(Vec<Changed<'_>>, Vec<Instance<'_>>)> {
    let plan: Plan = serde_json::from_str(text)?;
    let mut changed = Vec::new();
    for listed in plan.resource_changes.iter().filter(|listed| listed.mode == "managed") {
        let sides: Sides = serde_json::from_str(listed.change.get())?;
        let Some(decided) = decide(listed, &sides) else { continue };
        let mut before = listed.instance(Role::State, sides.before, sides.before_sensitive);
        let mut after = listed.instance(Role::Planned, sides.after, sides.after_sensitive);
        if let Some(after) = &mut after {
            after.change = serde_json::from_str(listed.change.get())?;
        }
        match decided.effect {
            Effect::Create => before = None,
            Effect::Destroy | Effect::NoEffect => after = None,
            _ => {}
        }
        changed.push(Changed { decided, before, after });
    }
    let mut drifted = Vec::new();
    for listed in plan.resource_drift.iter().filter(|listed| listed.mode == "managed") {
        let sides: Sides = serde_json::from_str(listed.change.get())?;
        drifted.extend(listed.instance(Role::State, sides.before, sides.before_sensitive));
    }
    Ok((changed, drifted))
}

impl Listed<'_> {
    fn instance<'v>(
        &self,
        role: Role,
        values: Option<&'v RawValue>,
        sensitive: Option<&'v RawValue>,
    ) -> Option<Instance<'v>> {
        let address = match &self.deposed {
            Some(key) => format_compact!("{} (deposed {key})", self.address),
            None => self.address.clone(),
        };
        Some(Instance { values: Some(values?), sensitive, ..Instance::new(self.r#type.clone(), address, role) })
    }
}

/// `None` if the plan leaves the resource as it is.
fn decide(listed: &Listed, sides: &Sides) -> Option<Decided> {
    let mut actions: Vec<&str> = sides.actions.iter().map(Str::as_str).collect();
    actions.sort_unstable();
    let paths = sides.replace_paths.items().iter();
    let mut forced_by: Vec<Str> = paths.filter_map(|path| Some(path.items().first()?.text()?.into())).collect();
    forced_by.dedup();
    let (effect, does) = match actions[..] {
        ["no-op"] | ["read"] => return None,
        ["create"] | ["create", "forget"] => (Effect::Create, "creates it"),
        ["update"] => (Effect::Update, "updates it in place"),
        ["delete"] => (Effect::Destroy, "destroys it"),
        ["create", "delete"] => (Effect::Replace, "replaces it"),
        ["forget"] => (Effect::NoEffect, "takes it out of the state, and leaves it as it is"),
        _ => (Effect::MayReplace, "has an action for it that fleetdrift does not know"),
    };
    let basis = match listed.action_reason.as_deref().and_then(reason) {
        Some(reason) => format!("the plan {does}, as {reason}"),
        None if forced_by.is_empty() => format!("the plan {does}"),
        None => format!("the plan {does}, as {} cannot change in place", some_of(&forced_by, 4)),
    };
    Some(Decided { effect, basis, forced_by })
}

fn reason(action_reason: &str) -> Option<&'static str> {
    Some(match action_reason {
        "replace_because_tainted" => "it is tainted",
        "replace_by_request" => "-replace asks for that",
        "replace_by_triggers" => "something in its replace_triggered_by changes",
        "delete_because_no_resource_config" => "its block is gone; if it was renamed, add a moved block",
        "delete_because_no_module" => "its module is gone; if that was renamed, add a moved block",
        "delete_because_count_index" => "its index is beyond its count",
        "delete_because_each_key" => "its key is no longer in its for_each",
        "delete_because_wrong_repetition" => "its count or for_each was added or taken away; add a moved block",
        "delete_because_no_move_target" => "it was moved to an address that no block has",
        _ => return None,
    })
}

fn rewritten(changed: &Changed) -> Vec<Rewritten> {
    let (Some(before), Some(after), Effect::Update) = (&changed.before, &changed.after, changed.decided.effect) else {
        return Vec::new();
    };
    if Type::named(&after.type_name).is_none() {
        return Vec::new();
    }
    // What is sensitive is withheld from the attributes, so it is compared as the plan has it.
    let raw = |instance: &Instance| -> Node {
        instance.values.and_then(|values| serde_json::from_str(values.get()).ok()).unwrap_or_default()
    };
    let (old, new, marked) = (raw(before), raw(after), after.attributes());
    let mut all: Vec<Rewritten> = Vec::new();
    for (name, marked) in marked.entries() {
        let is_computed = matches!(marked.data, Data::Unknown(_)) && new.get(name).is_none();
        let is_unset = is_blank(&old[name]) && is_blank(marked);
        // `tags_all` repeats `tags`.
        let property = name.strip_suffix("_all").unwrap_or(name);
        if !is_unset
            && (is_computed || !edits::is_same(&old[name], &new[name]))
            && all.iter().all(|other| other.name != property)
        {
            all.push(Rewritten { is_computed, ..edits::rewritten(property, &old[name], marked) });
        }
    }
    all
}

/// Gives a declaration the place in the code, or in the plan, of another reading of the same resource.
fn point_at(declaration: &mut Declaration, written: &Declaration) {
    declaration.at = written.at.clone();
    for entry in written.fields.entries() {
        if entry.origin.as_ref().is_some_and(|origin| origin.argument().is_some())
            && let Some(value) = declaration.fields.at(&entry.path)
        {
            declaration.fields.insert(Entry { value: value.clone(), ..Entry::clone(entry) });
        }
    }
}

/// A saved plan is a zip file, in a format of Terraform's own.
pub fn is_binary(content: &Content) -> bool {
    content.file.named && content.bytes.starts_with(b"PK\x03\x04")
}

pub fn binary_error(context: &Context) -> Problem {
    let file = shlex::try_quote(context.file.rsplit('/').next().unwrap_or_default()).unwrap_or("PLAN".into());
    let command = format!("terraform show -json {file} | fleetdrift preview -");
    context.problem(0, format!("is a binary plan; in its root module's folder, run: {command}"))
}
