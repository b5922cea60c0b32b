//! Works out what a proposed change would do to one scope. [`preview`] lists the steps.

mod applied;
mod cautions;
mod effect;
mod fields;
mod managed;
mod members;
mod outdated;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::bind::{self, Binding, Unbound};
use super::declarers::Declarers;
use super::lineage::ReferenceFields;
use super::{Circumstances, Claim, Context, Target};
use crate::model::{
    Change, ChangedField, Declaration, Edit, Effect, Estate, FieldId, ManagedEdit, Need, ResourceKind, Str, Time,
    is_stand_in,
};
use crate::spec::Catalog;
pub use effect::{Judged, judge_edit};

/// What a preview needs to know of a kind whose resources have members.
pub struct Launching {
    /// Each way in which it names a template version, in its own fields or in its records.
    pub references: &'static [ReferenceFields],
    /// Its other fields that say what is launched.
    pub other_sources: &'static [FieldId],
    /// The properties that limit how many members it has, whatever their case and underscores.
    pub sizes: &'static [&'static str],
}

impl Launching {
    pub const NONE: &Self = &Self { references: &[], other_sources: &[], sizes: &[] };
}

/// A setting that makes the cloud refuse to destroy, or to stop, a resource.
pub struct Protection {
    pub name: &'static str,
    pub field: FieldId,
}

/// An edit that may belong to the scope.
pub struct Offered<'a, T> {
    pub edit: &'a T,
    /// It can be in no other scope, so it counts here even if its resource is not found.
    pub is_sure: bool,
}

/// The part of a proposal that one scope is asked about.
#[derive(Default)]
pub struct Offer<'a> {
    pub edits: Vec<Offered<'a, Edit>>,
    pub managed: Vec<Offered<'a, ManagedEdit>>,
    /// All that is declared today, which tells a change by hand from what another declaration adds.
    pub standing: Vec<Arc<Declaration>>,
}

#[derive(Default)]
pub struct Previewed {
    pub changes: Vec<Change>,
    /// The positions of the offer's edits, and of its managed edits, that turned out to be this scope's.
    pub taken_edits: Vec<usize>,
    pub taken_managed: Vec<usize>,
    /// The kinds on whose listings the changes rest.
    pub kinds: BTreeSet<ResourceKind>,
    pub needs: BTreeSet<Need>,
}

/// The estate, indexed for a preview.
pub fn context<'a>(estate: &'a Estate, catalog: &'a Catalog) -> Context<'a> {
    // At a time long past no instance counts as just launched, and a change reaches those as it does the others.
    let circumstances = Circumstances {
        now: Time::UNIX_EPOCH,
        wants_members_attributes: false,
        sources_broken: false,
        max_image_age: None,
        node_claims: Arc::default(),
        with_findings: HashSet::new(),
    };
    Context::new(estate, catalog, circumstances)
}

pub fn preview(estate: &Estate, catalog: &Catalog, offer: &Offer) -> Previewed {
    let mut previewed = Previewed::default();
    let standing: Vec<Claim> = offer.standing.iter().cloned().map(Claim::sure).collect();
    let mut context = context(estate, catalog);
    context.declarers = Declarers::of(&bind::all(&context, &standing, &mut BTreeSet::new()));

    // 1. Find each edit's resource, and work out what the edit does to it.
    let found = find_resources(&context, offer, &mut previewed);
    let judged: Vec<Judged> =
        found.into_par_iter().flat_map_iter(|(edit, id)| judge_edit(&context, edit, id.as_deref())).collect();
    let judged = without_broken_attachments(judged);

    // 2. Say what is lost with each resource, and what else its apply would do.
    let described: Vec<(Change, Vec<Need>)> = judged.par_iter().map(|one| describe(&context, one)).collect();
    for (change, needs) in described {
        if change.effect != Effect::Create {
            previewed.kinds.insert(change.subject.resource.kind);
        }
        previewed.changes.push(change);
        previewed.needs.extend(needs);
    }

    // 3. Follow the effects through to the members of groups, fleets and node groups.
    members::follow(&context, &judged, &mut previewed);
    managed::follow(&context, &judged, &offer.managed, &mut previewed);
    managed::follow_declared(&context, &judged, &mut previewed);
    previewed
}

/// The edits that are this scope's, each with its resource's id if that is known.
fn find_resources<'a>(context: &Context, offer: &Offer<'a>, previewed: &mut Previewed) -> Vec<(&'a Edit, Option<Str>)> {
    let is_sought = |edit: &Edit| {
        let declaration = edit.identifying();
        let is_new = edit.is_decided(Effect::Create) && !declaration.policy.contributes;
        !is_new && !declaration.identity.id().is_some_and(|id| is_stand_in(id))
    };
    let sought = offer.edits.iter().map(|offered| offered.edit).filter(|edit| is_sought(edit));
    let claims: Vec<Claim> = sought.map(|edit| Claim::sure(edit.identifying().clone())).collect();
    let bindings = bind::all(context, &claims, &mut previewed.needs);
    let by_declaration: HashMap<*const Declaration, &Binding> =
        bindings.iter().map(|binding| (std::ptr::from_ref(binding.declaration), binding)).collect();

    let mut found = Vec::new();
    for (position, &Offered { edit, is_sure }) in offer.edits.iter().enumerate() {
        let id = match by_declaration.get(&Arc::as_ptr(edit.identifying())).map(|binding| &binding.to) {
            Some(Ok(bound)) => Some(bound.id.clone()),
            _ if !is_sure => continue,
            Some(Err(unbound)) => Unbound::id(unbound).filter(|id| !id.is_empty()).map(Str::from),
            None => None,
        };
        previewed.taken_edits.push(position);
        found.push((edit, id));
    }
    found
}

/// An attachment goes, or is made anew, with the machine that it names. That is no change to what it attaches.
fn without_broken_attachments(mut judged: Vec<Judged>) -> Vec<Judged> {
    let removed: HashSet<Str> =
        judged.iter().filter(|one| one.effect.removes()).filter_map(|one| one.id.clone()).collect();
    judged.retain(|one| {
        let Some(before) = one.edit.before.as_ref().filter(|before| before.policy.contributes) else { return true };
        let mut entries = before.fields.entries().iter();
        !entries.any(|entry| {
            removed.contains(entry.path.outer_key()) || entry.value.text().is_some_and(|text| removed.contains(text))
        })
    });
    judged
}

fn describe(context: &Context, judged: &Judged) -> (Change, Vec<Need>) {
    let newest = judged.edit.newest();
    let target = Target::new(context, newest.kind, judged.id.as_deref().unwrap_or_default(), Some(newest));
    let mut change = Change::new(target.subject(), judged.effect, judged.basis.clone());
    if change.subject.resource.name.is_none() && !newest.policy.contributes {
        change.subject.resource.name = judged.edit.newest_fields().name().map(Str::from);
    }
    change.fields = judged.fields.iter().map(ChangedField::of).collect();
    let mut needs = Vec::new();
    cautions::add(context, judged, &mut change, &mut needs);
    (change, needs)
}
