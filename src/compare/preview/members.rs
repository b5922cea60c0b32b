//! Follows a change from templates, groups and fleets through to their members.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::Previewed;
use super::applied::{Applied, template_of_version};
use super::effect::Judged;
use super::fields::{is_among, is_certain, property};
use super::outdated::{Launches, Member};
use crate::compare::{Context, Target};
use crate::model::{Change, Declared, Difference, Effect, Need, Owner, ResourceKind, Roll, Str, Value, count};

/// What reaches the members of one group or fleet.
struct Reach<'a> {
    context: &'a Context<'a>,
    kind: ResourceKind,
    owner: &'a Owner,
    /// The change to the group or fleet itself.
    own: Option<&'a Judged<'a>>,
    /// The changes to the templates that it launches from today.
    templates: Vec<&'a Judged<'a>>,
}

/// The changes that take effect, by what they change. One that adds a version is filed under its template.
type Index<'a> = HashMap<(ResourceKind, &'a str), &'a Judged<'a>>;

pub fn follow(context: &Context, judged: &[Judged], previewed: &mut Previewed) {
    let index = index(context, judged);
    if index.is_empty() {
        return;
    }
    previewed.kinds.insert(ResourceKind::Instance);
    let applied = Applied::new(context, judged);
    let after = super::context(&applied.estate, context.catalog);
    let members = members_by_owner(context);

    let mut warnings = stranded_launchers(context, &after, &index);
    for (owner, ids) in &members {
        let Some(kind) = owner.kind.resource_kind() else { continue };
        let reach = Reach::new(context, &index, kind, owner);
        if context.estate.unlisted(kind).is_some() {
            previewed.kinds.insert(kind);
        }
        if let Some(own) = reach.own
            && let Some(warning) = reach.warning(own, ids.len())
        {
            warnings.push((own, warning));
        }
        for (change, needs) in reach.changes(&after, ids) {
            previewed.changes.extend(change);
            previewed.needs.extend(needs);
        }
    }
    for one in judged.iter().filter(|one| !context.rules(one.kind()).launches()) {
        // A group that declares each of its members is as large as it was declared.
        if let Some(Shrinking { from, to }) = shrinking(context, one) {
            warnings.push((one, format!("it shrinks from {from} to {to}; which members go cannot be known")));
        }
    }
    add_warnings(&mut previewed.changes, warnings);
}

/// A warning for each template that goes, and that a group or fleet would still launch from.
fn stranded_launchers<'a>(context: &Context<'a>, after: &Context, index: &Index<'a>) -> Vec<(&'a Judged<'a>, String)> {
    let mut warnings = Vec::new();
    for launcher in after.launchers.all().iter().filter(|launcher| !launcher.is_spent) {
        if index.get(&(launcher.kind, launcher.name)).is_some_and(|own| own.effect.removes()) {
            continue;
        }
        for (named, _) in launcher.templates() {
            let Some(id) = context.template_id(named) else { continue };
            let has_successor = after.template_id(named).is_some_and(|new| new != id);
            if let Some(template) = index.get(&(ResourceKind::Template, id))
                && template.kind() == ResourceKind::Template
                && matches!(template.effect, Effect::Destroy | Effect::Replace)
                && !has_successor
            {
                let launcher = format!("the {} {}", launcher.kind.noun(), launcher.name);
                warnings.push((*template, format!("{launcher} launches from it, and could then launch nothing")));
            }
        }
    }
    warnings
}

fn add_warnings(changes: &mut [Change], warnings: Vec<(&Judged, String)>) {
    let mut by_resource: HashMap<(ResourceKind, Option<Str>), Vec<String>> = HashMap::new();
    for (about, warning) in warnings {
        by_resource.entry((about.kind(), about.id.clone())).or_default().push(warning);
    }
    for change in changes {
        let resource = &change.subject.resource;
        change.warnings.extend(by_resource.remove(&(resource.kind, resource.id.clone())).unwrap_or_default());
    }
}

fn index<'a>(context: &Context<'a>, judged: &'a [Judged<'a>]) -> Index<'a> {
    let mut index = Index::new();
    for one in judged.iter().filter(|one| one.effect != Effect::NoEffect) {
        let kind = one.kind();
        let rules = context.rules(kind);
        if kind == ResourceKind::Version {
            let template = template_of_version(context, one.edit.newest());
            index.extend(template.map(|id| ((ResourceKind::Template, id), one)));
        } else if kind == ResourceKind::Template || rules.launches() || !rules.launching().sizes.is_empty() {
            index.extend(one.id.as_deref().map(|id| ((kind, id), one)));
        }
    }
    index
}

fn members_by_owner<'a>(context: &'a Context<'a>) -> BTreeMap<Owner, Vec<&'a Str>> {
    let mut members: BTreeMap<Owner, Vec<&Str>> = BTreeMap::new();
    for id in context.estate.all(ResourceKind::Instance).keys() {
        let target = Target::new(context, ResourceKind::Instance, id, None);
        if target.rules.final_state(target.live).is_none()
            && let Some(owner) = target.rules.owner(&target)
        {
            members.entry(owner).or_default().push(id);
        }
    }
    members
}

struct Shrinking {
    from: f64,
    to: f64,
}

/// The smallest of the sizes that the edit lowers.
fn shrinking(context: &Context, judged: &Judged) -> Option<Shrinking> {
    let sizes = context.rules(judged.kind()).launching().sizes;
    let changed =
        judged.fields.iter().filter(|field| judged.effect == Effect::Update && is_among(property(field), sizes));
    let lowered = changed.filter_map(|field| match (field.live.value(), field.expected.value()) {
        (Value::Number(from), Value::Number(to)) if to < from => Some(Shrinking { from: *from, to: *to }),
        _ => None,
    });
    lowered.min_by(|a, b| a.to.total_cmp(&b.to))
}

/// An effect that every member has, whatever it was launched from.
pub(super) struct Fate {
    pub effect: Effect,
    pub basis: String,
}

impl Fate {
    pub(super) fn of_member(&self, target: &Target, owner: Option<Owner>, cause: &Declared) -> Change {
        let mut change = Change::new(target.subject(), self.effect, self.basis.clone());
        change.subject.owner = owner;
        change.caused_by = Some(cause.clone());
        change.loses = target.rules.losses(target, self.effect, None);
        change
    }
}

impl<'a> Reach<'a> {
    fn new(context: &'a Context<'a>, index: &Index<'a>, kind: ResourceKind, owner: &'a Owner) -> Self {
        let launcher = context.launchers.named(kind, &owner.name);
        let named = launcher.into_iter().flat_map(|launcher| launcher.templates());
        let ids = named.map(|(template, _)| context.template_id(template).unwrap_or(template));
        let templates = ids.filter_map(|id| index.get(&(ResourceKind::Template, id)).copied()).collect();
        Self { context, kind, owner, own: index.get(&(kind, owner.name.as_str())).copied(), templates }
    }

    fn warning(&self, own: &Judged, members: usize) -> Option<String> {
        if own.effect.removes() && leaves_members(own) {
            return Some(format!(
                "its {} would go on running, with nothing to manage them",
                count(members, "instance")
            ));
        }
        let to = shrinking(self.context, own)?.to;
        if to == 0.0 || to >= members as f64 {
            return None;
        }
        Some(format!("it has {} and shrinks to {to}; which ones go cannot be known", count(members, "member")))
    }

    /// What becomes of all the members, if they all go.
    fn fate(&self, own: &Judged) -> Option<Fate> {
        let noun = self.kind.noun();
        let (effect, basis) = match own.effect {
            Effect::Destroy => (Effect::Destroy, format!("its {noun} is destroyed")),
            Effect::Replace => (Effect::Replace, format!("its {noun} is replaced, with all of its members")),
            Effect::MayReplace => (Effect::MayReplace, format!("its {noun} may be replaced, with all of its members")),
            _ if shrinking(self.context, own).is_some_and(|shrinking| shrinking.to == 0.0) => {
                (Effect::Destroy, format!("its {noun} shrinks to no members"))
            }
            _ => return self.roll(own, own.edit.newest().policy.on_change.roll.as_ref()?),
        };
        Some(Fate { effect, basis })
    }

    fn roll(&self, own: &Judged, roll: &Roll) -> Option<Fate> {
        let starts_it =
            |field: &&Difference| is_among(property(field), &roll.triggers) && !self.comes_to_nothing(field);
        let triggers: Vec<&Difference> = own.fields.iter().filter(starts_it).collect();
        let sure = if roll.is_certain { triggers.iter().find(|field| own.is_sure_of(field)) } else { None };
        let (effect, verb) =
            if sure.is_some() { (Effect::Roll, "replaces") } else { (Effect::MayReplace, "may replace") };
        let trigger = sure.or(triggers.first())?;
        Some(Fate { effect, basis: format!("its group's {} {verb} it, for a change to {}", roll.by, trigger.field) })
    }

    /// A plan does not know a template's latest version after any change to it, even one that adds none.
    fn comes_to_nothing(&self, field: &Difference) -> bool {
        let references = self.context.rules(self.kind).launching().references;
        let is_version =
            field.field.path().is_some_and(|path| references.iter().any(|parts| parts.version == path.field));
        let stays = |template: &&Judged| template.effect == Effect::Update && !template.may_add_version();
        is_version && !is_certain(field) && !self.templates.is_empty() && self.templates.iter().all(stays)
    }

    fn why_left(&self, roll: Option<&Roll>) -> String {
        let noun = self.kind.noun();
        let mut standing = self.context.declarations_of(self.kind, &self.owner.name).iter();
        let roll = if self.own.is_some() { roll } else { standing.find_map(|one| one.policy.on_change.roll.as_ref()) };
        let launcher = self.context.launchers.named(self.kind, &self.owner.name);
        let floats = launcher.is_some_and(|launcher| launcher.options.iter().any(|option| option.template.floats()));
        match roll {
            Some(Roll { by, .. }) if floats && !self.templates.is_empty() => format!(
                "its {noun} would launch something else, but the group itself does not change, so its {by} does not \
                start; to have it start, give the template's version as a number"
            ),
            _ => format!("its {noun} would launch something else, and nothing in this change replaces it"),
        }
    }

    fn changes(&self, after: &Context, ids: &[&Str]) -> Vec<(Option<Change>, Vec<Need>)> {
        let Some(cause) = self.own.or(self.templates.first().copied()) else { return Vec::new() };
        if self.own.is_some_and(|own| own.effect.removes() && leaves_members(own)) {
            return Vec::new();
        }
        let fate = self.own.and_then(|own| self.fate(own));
        let roll = self.own.and_then(|own| own.edit.newest().policy.on_change.roll.as_ref());
        let skips_matching = roll.is_some_and(|roll| roll.skips_matching);
        let launches = Launches::new(self.context, after, self.kind, &self.owner.name, self.own, &self.templates);
        // What leaves a member behind is more likely in the template than in the group.
        let outdated_by = if launches.differ { self.templates.first().copied().unwrap_or(cause) } else { cause };
        let left = Fate { effect: Effect::LeaveOutdated, basis: self.why_left(roll) };

        let judge = |id: &&Str| {
            let target = Target::new(self.context, ResourceKind::Instance, id, None);
            let member = Member::judge(&target, after, &launches);
            let (fate, cause) = match &fate {
                Some(fate) if fate.effect == Effect::Roll && skips_matching && member.would_match => {
                    return (None, member.needs);
                }
                Some(fate) => (fate, cause),
                None if member.falls_behind => (&left, outdated_by),
                None => return (None, member.needs),
            };
            let mut change = fate.of_member(&target, Some(self.owner.clone()), &cause.edit.newest().at);
            change.already_drifted = member.has_drifted;
            change.fields = member.fields;
            (Some(change), member.needs)
        };
        ids.par_iter().map(judge).collect()
    }
}

fn leaves_members(own: &Judged) -> bool {
    let is_retained = own.effect != Effect::Destroy && own.edit.newest().policy.on_change.is_kept_when_replaced;
    is_retained || own.edit.identifying().policy.on_change.leaves_members
}
