//! What an edit does to its own resource.

use super::fields::{self, is_among, is_certain, property};
use crate::compare::{Context, Target, VerdictBuilder};
use crate::model::{
    Action, Decided, Declaration, Difference, Edit, Effect, FindingKind, Need, ResourceKind, Str, Value, has_members,
    is_stand_in,
};

pub struct Judged<'a> {
    pub edit: &'a Edit,
    pub id: Option<Str>,
    pub effect: Effect,
    pub basis: String,
    pub fields: Vec<Difference>,
    /// What would let more of it be judged.
    pub(super) needs: Vec<Need>,
}

impl<'a> Judged<'a> {
    fn new(edit: &'a Edit, id: Option<&str>, effect: Effect, basis: String) -> Self {
        Self { edit, id: id.map(Str::from), effect, basis, fields: Vec::new(), needs: Vec::new() }
    }

    pub fn kind(&self) -> ResourceKind {
        self.edit.newest().kind
    }

    /// For a launch template: the fields that make the tool add a version.
    fn new_version_fields(&self) -> impl Iterator<Item = &Difference> {
        let is_applied = self.effect != Effect::NoEffect;
        self.fields.iter().filter(move |field| is_applied && field.on_apply == Some(Action::NewVersion))
    }

    pub fn may_add_version(&self) -> bool {
        self.new_version_fields().next().is_some()
    }

    pub fn adds_version(&self) -> bool {
        self.new_version_fields().any(|field| self.is_sure_of(field))
    }

    /// A plan's word that a field changes holds even where it does not know the new value.
    pub(super) fn is_sure_of(&self, field: &Difference) -> bool {
        is_certain(field) || self.edit.is_decided(Effect::Update)
    }
}

/// One for each resource that the edit changes: none if it changes nothing, and two for a contribution that moves.
pub fn judge_edit<'a>(context: &Context, edit: &'a Edit, id: Option<&str>) -> Vec<Judged<'a>> {
    let newest = edit.newest();
    if newest.policy.contributes {
        return of_contribution(context, edit, id);
    }
    let target = Target::new(context, newest.kind, id.unwrap_or_default(), Some(newest));
    let judged = match (&edit.before, &edit.after) {
        (Some(before), Some(after)) => of_changed(&target, edit, before, after),
        (Some(before), None) => of_dropped(edit, before, id),
        (None, _) => of_added(&target, edit),
    };
    Vec::from_iter(judged)
}

/// What a change to this field alone would do.
pub(super) fn of_field(field: &Difference) -> Effect {
    match field.on_apply {
        Some(Action::Replace | Action::Reimage) if is_certain(field) => Effect::Replace,
        Some(Action::Replace | Action::Reimage | Action::MayReplace) | None => Effect::MayReplace,
        Some(Action::Restart) => Effect::Restart,
        Some(Action::InPlace | Action::NewVersion) => Effect::Update,
        Some(Action::Ignore | Action::Refuse) => Effect::NoEffect,
    }
}

fn basis_of(field: &Difference) -> String {
    let does = field.basis.tool.as_deref().unwrap_or(&field.basis.cloud);
    match (field.expected.value(), field.live.value()) {
        (Value::Unknown(why), _) | (_, Value::Unknown(why)) => {
            format!("{} may change ({why}), and {does}", field.field)
        }
        _ => format!("{} changes, and {does}", field.field),
    }
}

fn of_changed<'a>(target: &Target, edit: &'a Edit, before: &Declaration, after: &Declaration) -> Option<Judged<'a>> {
    let mut changed = Vec::new();
    if before.policy.owns_only.is_none() && after.policy.owns_only.is_none() {
        changed = fields::changed(target, edit, Some(before), Some(after));
    } else if edit.decided.is_none() && after.policy.owns_only.is_none() {
        return of_added(target, edit);
    }
    if after.kind == ResourceKind::Instance && has_members(&after.type_name) {
        // A member is declared with all of its group's properties, and the group's size is none of its own.
        let kinds = || crate::kinds::of_cloud(target.context.estate.scope.provider);
        changed.retain(|field| !kinds().any(|(_, rules)| is_among(property(field), rules.launching().sizes)));
    }
    match &edit.decided {
        Some(decided) => Some(as_decided(target, edit, decided, changed)),
        None => by_its_fields(target, edit, changed),
    }
}

fn id_of<'t>(target: &'t Target) -> Option<&'t str> {
    Some(target.id.as_str()).filter(|id| !id.is_empty())
}

fn as_decided<'a>(target: &Target, edit: &'a Edit, decided: &Decided, mut changed: Vec<Difference>) -> Judged<'a> {
    let mut judged = Judged::new(edit, id_of(target), decided.effect, decided.basis.clone());
    if decided.effect == Effect::Replace {
        // A new resource has new values for all that the cloud chooses, and those are no part of the change.
        let is_chosen = |field: &Difference| !matches!(field.expected.value(), Value::Unknown(_) | Value::None);
        changed.retain(|field| is_among(property(field), &decided.forced_by) || is_chosen(field));
    }
    let needs_a_stop = |field: &&Difference| match field.on_apply {
        Some(Action::Restart) => true,
        // The rules expected a replacement, and the tool updates it all the same.
        Some(Action::Replace | Action::Refuse) => {
            field.field.path().is_some_and(|path| path.field.remedy == Action::Restart)
        }
        _ => false,
    };
    if decided.effect == Effect::Update
        && target.kind == ResourceKind::Instance
        && let Some(field) = changed.iter().find(needs_a_stop)
    {
        judged.effect = Effect::Restart;
        judged.basis += &format!(", and stops and starts it to change {}", field.field);
    }
    judged.fields = changed;
    judged
}

fn by_its_fields<'a>(target: &Target, edit: &'a Edit, changed: Vec<Difference>) -> Option<Judged<'a>> {
    let after = edit.newest();
    let is_instance = target.kind == ResourceKind::Instance;
    let rolls = after.policy.on_change.roll.as_ref().filter(|roll| roll.is_certain);
    let effect_of = |field: &Difference| {
        let is_for_new_members = |field| after.at.format.definition().reaches_only_new_members(target, after, field);
        match (of_field(field), field.on_apply) {
            _ if is_instance && field.field.path().is_some_and(|path| is_for_new_members(path.field)) => {
                Effect::LeaveOutdated
            }
            // These are done to the members, and the group stays.
            (_, Some(Action::Restart | Action::Reimage)) if !is_instance => Effect::Update,
            (_, Some(Action::MayReplace)) if rolls.is_some_and(|roll| is_among(property(field), &roll.triggers)) => {
                Effect::Update
            }
            (effect, _) => effect,
        }
    };
    // A tool that refuses one field makes none of the update.
    let refused = changed.iter().find(|field| field.on_apply == Some(Action::Refuse));
    let worst = refused.or(changed.iter().min_by_key(|field| effect_of(field)))?;
    let effect = effect_of(worst);
    let basis = if effect == Effect::Update && of_field(worst) != effect {
        format!("{} changes, and {} updates the {} in place", worst.field, after.at.format.tool(), after.kind.noun())
    } else {
        basis_of(worst)
    };
    Some(Judged { fields: changed, ..Judged::new(edit, id_of(target), effect, basis) })
}

fn of_dropped<'a>(edit: &'a Edit, before: &Declaration, id: Option<&str>) -> Option<Judged<'a>> {
    let tool = before.at.format.tool();
    let (effect, basis) = match (&edit.decided, before.policy.on_change.kept_because) {
        (_, Some(why)) => (Effect::NoEffect, format!("it is no longer declared, and {tool} leaves it as it is: {why}")),
        (Some(decided), None) => (decided.effect, decided.basis.clone()),
        (None, None) if before.policy.owns_only.is_some() => return None,
        (None, None) => (Effect::Destroy, format!("it is no longer declared, so {tool} deletes it")),
    };
    Some(Judged::new(edit, id, effect, basis))
}

fn of_added<'a>(target: &Target, edit: &'a Edit) -> Option<Judged<'a>> {
    let after = edit.newest();
    if let Some(decided) = &edit.decided {
        return Some(Judged::new(edit, None, decided.effect, decided.basis.clone()));
    }
    if after.policy.owns_only.is_some() {
        return None;
    }
    let is_bound_by_id = after.identity.id().is_some() || edit.before.is_some();
    if !is_bound_by_id || target.live.entries().is_empty() {
        let basis = format!("it is newly declared, so {} creates it", after.at.format.tool());
        return Some(Judged::new(edit, None, Effect::Create, basis));
    }
    // It takes over a resource that is there, and all that it has to change is what differs.
    let (changed, needs) = drift(target.context, &target.id, after);
    let judged = by_its_fields(target, edit, changed);
    let unchanged =
        || Judged::new(edit, id_of(target), Effect::NoEffect, "it is newly declared, as it already is".into());
    Some(Judged { needs, ..judged.unwrap_or_else(unchanged) })
}

/// How the live resource differs from a declaration, as a check would find.
pub(super) fn drift(context: &Context, id: &str, declaration: &Declaration) -> (Vec<Difference>, Vec<Need>) {
    let mut target = Target::new(context, declaration.kind, id, Some(declaration));
    target.version = target.live.whole_number(crate::kinds::template::LATEST);
    let mut verdict = VerdictBuilder::new(&target);
    target.rules.compare_declared(&target, declaration, &mut verdict);
    let (verdict, needs) = verdict.finish(&target);
    let drifted = verdict.findings.into_iter().filter(|finding| finding.kind == FindingKind::Drift);
    let differences = drifted.flat_map(|finding| finding.differences);
    (differences.filter(|difference| difference.ignored_because.is_none()).collect(), needs)
}

/// Whatever happens to a rule or an attachment, the resource that it adds to is only updated.
fn of_contribution<'a>(context: &Context, edit: &'a Edit, id: Option<&str>) -> Vec<Judged<'a>> {
    let before = edit.before.as_deref();
    let after = edit.after.as_deref();
    let judge = |id: Option<&str>, before: Option<&Declaration>, after: Option<&Declaration>| {
        // What is added to a resource that is yet to be made is part of making it.
        let id = id.filter(|id| !is_stand_in(id))?;
        let declaration = after.or(before)?;
        let target = Target::new(context, declaration.kind, id, Some(declaration));
        let fields = fields::changed(&target, edit, before, after);
        let is_left_alone = |field: &Difference| of_field(field) == Effect::NoEffect;
        let first = fields.first()?;
        let address = &declaration.at.address;
        let is_kept = edit.is_decided(Effect::NoEffect) || declaration.policy.on_change.kept_because.is_some();
        let (effect, basis) = match (before, after) {
            (None, _) => (Effect::Update, format!("{address} is added to it")),
            (_, None) if is_kept => (Effect::NoEffect, format!("{address} is no longer declared, and stays as it is")),
            (_, None) => (Effect::Update, format!("{address} is taken from it")),
            _ if edit.decided.is_none() && fields.iter().all(is_left_alone) => (Effect::NoEffect, basis_of(first)),
            _ => (Effect::Update, format!("{address}, which adds to it, changes")),
        };
        Some(Judged { fields, ..Judged::new(edit, Some(id), effect, basis) })
    };
    let old_id = before.and_then(|before| before.identity.id());
    let new_id = after.and_then(|after| after.identity.id());
    match (old_id, new_id) {
        (Some(old), Some(new)) if old != new => {
            judge(id, before, None).into_iter().chain(judge(Some(new), None, after)).collect()
        }
        _ => Vec::from_iter(judge(id, before, after)),
    }
}
