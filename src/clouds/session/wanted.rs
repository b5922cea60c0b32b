//! Sorts a comparison's needs by the calls that answer them.

use std::collections::BTreeMap;

use compact_str::ToCompactString;

use crate::model::{Call, Need, ResourceKind, Str, WantedAttribute};

#[derive(Default)]
pub struct Wanted {
    pub listings: Vec<ResourceKind>,
    /// The ids or names that each kind's listing lacked.
    pub again: BTreeMap<ResourceKind, Vec<Str>>,
    pub name_tags: Vec<Str>,
    pub stacks: WantedOfStacks,
    /// Version numbers by template. No numbers stands for the whole history.
    pub versions: BTreeMap<Str, Vec<Str>>,
    pub batches: BTreeMap<Call, Vec<Str>>,
    pub look_ups: BTreeMap<Call, Vec<Need>>,
    pub parameters: Vec<Str>,
    pub aliases: bool,
    /// Groups, with those that are likelier to be replacing instances first.
    pub rollouts: Vec<Str>,
    pub attributes: Vec<WantedAttribute>,
}

#[derive(Default)]
pub struct WantedOfStacks {
    pub listing: bool,
    pub exports: bool,
    /// By the stack's name.
    pub details: BTreeMap<Str, WantedOfStack>,
}

#[derive(Clone, Copy, Default)]
pub struct WantedOfStack {
    pub resources: bool,
    pub template: bool,
    /// Its template is also wanted if one of its resources proves to have one of these types.
    pub template_for_types: &'static [&'static str],
}

impl From<Vec<Need>> for Wanted {
    /// `needs` are sorted, so a template's `History` comes after its `Version`s, and takes their place.
    fn from(needs: Vec<Need>) -> Self {
        let mut wanted = Self::default();
        for need in needs {
            match need {
                Need::Listing(kind) => wanted.listings.push(kind),
                Need::Stacks => wanted.stacks.listing = true,
                Need::StackResources(name) => wanted.stacks.details.entry(name).or_default().resources = true,
                Need::StackTemplate(name) => wanted.stacks.details.entry(name).or_default().template = true,
                Need::StackWithTemplate(name, types) => {
                    let of_stack = wanted.stacks.details.entry(name).or_default();
                    of_stack.resources = true;
                    of_stack.template_for_types = types;
                }
                Need::Exports => wanted.stacks.exports = true,
                Need::Again(kind, id) => wanted.again.entry(kind).or_default().push(id),
                Need::Named(name) => wanted.name_tags.push(name),
                Need::Version(template, number) => {
                    wanted.versions.entry(template).or_default().push(number.to_compact_string());
                }
                Need::History(template) => wanted.versions.entry(template).or_default().clear(),
                Need::Parameter(name) => wanted.parameters.push(name),
                Need::Alias(_) => wanted.aliases = true,
                Need::Batch(call, id) => wanted.batches.entry(call).or_default().push(id),
                Need::LookUp(call, _) | Need::LookUpAgain(call, _) | Need::Whole(call) => {
                    wanted.look_ups.entry(call).or_default().push(need);
                }
                // The store answers this one.
                Need::Snapshot(_) => {}
                Need::Rollout { group, .. } => wanted.rollouts.push(group),
                Need::Attribute(attribute) => wanted.attributes.push(*attribute),
            }
        }
        wanted
    }
}

/// Whether how a scan answers it depends on how many there are like it.
pub fn has_budget(need: &Need) -> bool {
    matches!(need, Need::Attribute(..) | Need::Rollout { .. })
}

/// Whether its answer can lead the comparison to further needs.
pub fn can_bring_more(need: &Need) -> bool {
    !has_budget(need) && !matches!(need, Need::Batch(..))
}
