//! Follows a change to a node group, or the like, to the group that it runs and to that group's members.

use std::collections::HashMap;

use super::effect::Judged;
use super::members::Fate;
use super::{Offered, Previewed};
use crate::compare::{Context, Target};
use crate::model::{
    Action, Change, Decided, Difference, Effect, ManagedEdit, ROLLS_MEMBERS, ResourceKind, Str, some_of,
};

/// The positions of the edits, by the last of their tags.
type ByTag<'a> = HashMap<(&'a str, &'a str), Vec<usize>>;

pub fn follow(context: &Context, judged: &[Judged], offered: &[Offered<ManagedEdit>], previewed: &mut Previewed) {
    let Some(first) = offered.first() else { return };
    let mut by_tag = ByTag::new();
    for (position, Offered { edit, .. }) in offered.iter().enumerate() {
        if let Some((key, value)) = edit.tags.last() {
            by_tag.entry((key, value)).or_default().push(position);
        }
    }
    let kind = first.edit.declaration.kind;
    let groups = tagged(context, kind, offered, &by_tag);
    let members = tagged(context, ResourceKind::Instance, offered, &by_tag);
    let templates = judged.iter().filter(|one| one.kind() == ResourceKind::Template);
    let templates: HashMap<&str, &Judged> = templates.filter_map(|one| Some((one.id.as_deref()?, one))).collect();

    for (position, &Offered { edit, is_sure }) in offered.iter().enumerate() {
        if !is_sure && groups[position].is_empty() && members[position].is_empty() {
            continue;
        }
        previewed.taken_managed.push(position);
        if edit.effect != Effect::Create {
            previewed.kinds.insert(kind);
        }
        let fate = fate(context, edit, &templates);
        let change = of_group(context, edit, &fate, groups[position].first().copied());
        previewed.changes.push(change);
        if !fate.effect.removes() {
            continue;
        }
        for id in &members[position] {
            let target = Target::new(context, ResourceKind::Instance, id, None);
            previewed.changes.push(fate.of_member(&target, target.rules.owner(&target), &edit.declaration.at));
        }
    }
}

/// For a node group whose declaration is compared field by field, as a manifest's is.
pub fn follow_declared(context: &Context, judged: &[Judged], previewed: &mut Previewed) {
    for one in judged {
        let declaration = one.edit.newest();
        let target = Target::new(context, one.kind(), one.id.as_deref().unwrap_or_default(), Some(declaration));
        let Some((kind, groups)) = target.rules.runs(target.live) else { continue };
        let Some(fate) = fate_of_declared(one) else { continue };
        let launchers = groups.iter().filter_map(|name| context.launchers.named(kind, name));
        for id in launchers.flat_map(|launcher| &launcher.members) {
            let member = Target::new(context, ResourceKind::Instance, id, None);
            previewed.changes.push(fate.of_member(&member, member.rules.owner(&member), &declaration.at));
        }
    }
}

fn fate_of_declared(judged: &Judged) -> Option<Fate> {
    if judged.effect.removes() {
        return Some(Fate { effect: judged.effect, basis: format!("it goes with its node group: {}", judged.basis) });
    }
    let rolls = |field: &&Difference| {
        field.on_apply == Some(Action::InPlace) && field.field.path().is_some_and(|path| path.field.has(ROLLS_MEMBERS))
    };
    let rolling: Vec<&Difference> = judged.fields.iter().filter(rolls).collect();
    if judged.effect == Effect::NoEffect || rolling.is_empty() {
        return None;
    }
    let is_certain = rolling.iter().any(|field| judged.is_sure_of(field));
    let Decided { effect, basis, .. } = Decided::of_roll(&some_of(rolling.iter().map(|one| &one.field), 4), is_certain);
    Some(Fate { effect, basis })
}

/// For each edit, the ids of the resources of one kind that have its tags.
fn tagged<'a>(
    context: &Context<'a>,
    kind: ResourceKind,
    offered: &[Offered<ManagedEdit>],
    by_tag: &ByTag,
) -> Vec<Vec<&'a Str>> {
    let mut found = vec![Vec::new(); offered.len()];
    let rules = context.rules(kind);
    for (id, live) in context.estate.all(kind).iter().filter(|(_, live)| rules.final_state(live).is_none()) {
        for tag in live.tags() {
            let value = tag.value.text().unwrap_or_default();
            for &position in by_tag.get(&(tag.path.key.as_str(), value)).into_iter().flatten() {
                if offered[position].edit.tags.iter().all(|(key, value)| live.tag(key) == Some(value)) {
                    found[position].push(id);
                }
            }
        }
    }
    found
}

fn fate(context: &Context, edit: &ManagedEdit, templates: &HashMap<&str, &Judged>) -> Fate {
    let followed = edit.follows_template.as_deref().map(|named| context.template_id(named).unwrap_or(named));
    let (effect, basis) = match followed.and_then(|id| templates.get(id)) {
        Some(template) if template.adds_version() => {
            (Effect::Roll, "every node is replaced, as the node group moves to its template's new version".into())
        }
        Some(template) if template.effect == Effect::Update && !template.may_add_version() => {
            (Effect::Update, "its launch template gains no version, so its nodes stay".into())
        }
        _ => (edit.effect, edit.basis.clone()),
    };
    Fate { effect, basis }
}

fn of_group(context: &Context, edit: &ManagedEdit, fate: &Fate, id: Option<&Str>) -> Change {
    let declaration = &edit.declaration;
    let target = Target::new(context, declaration.kind, id.map_or("", Str::as_str), Some(declaration));
    // Where its nodes are rolled, or may be, the group itself stays.
    let effect = if edit.may_remove_group || !fate.effect.removes() { fate.effect } else { Effect::Update };
    let mut change = Change::new(target.subject(), effect, fate.basis.clone());
    change.fields = edit.fields.clone();
    if id.is_none() && fate.effect.removes() && context.estate.unlisted(declaration.kind).is_none() {
        change.warnings.push(format!("no live {} has its tags", declaration.kind.noun()));
    }
    change
}
