//! Finds the stacks whose resources are those of a template that names no stack, and reads no more stacks than it must.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::likely::Likely;
use super::pairing::Pairing;
use super::{LogicalId, Template};
use crate::model::{Stack, Str};

/// Up to this many stacks are all read, since that takes no waiting.
const FEW: usize = 30;

/// The stacks that a template could be for.
#[derive(Default)]
pub struct Fits<'a> {
    /// Stacks whose resources are the template's.
    pub exact: Vec<&'a Stack>,
    /// Stacks that share most of the template's resources.
    pub near: Vec<&'a Stack>,
    /// Why some stack could not be tried.
    pub unread: Option<Arc<str>>,
}

/// The stacks that were named with no template.
struct Candidates<'a> {
    /// Those that have each logical id.
    holders: HashMap<&'a str, Vec<&'a str>>,
    /// Those whose resources are not known, and have not been asked for.
    unread: HashMap<&'a str, &'a Stack>,
    /// Those that have been asked for, with the reason that they are not here.
    asked: HashMap<&'a str, Arc<str>>,
}

impl<'a> Pairing<'a, '_> {
    /// One for each template.
    pub(super) fn fits(&mut self, templates: &[&'a Template]) -> Vec<Fits<'a>> {
        let Some(first) = templates.first() else { return Vec::new() };
        let estate = self.estate;
        let mut candidates = Candidates::of(estate.stacks.values(), &self.taken);
        // A proposed template need not be like the deployed one.
        let may_pass_over = estate.stacks.len() > FEW
            && !candidates.unread.is_empty()
            && !estate.recorded
            && !self.loaded.options.previews;
        let likely = match first.format.tags_of_resources() {
            Some(tags) if may_pass_over => Some(Likely::of(estate, &tags)),
            _ => None,
        };

        let mut all = Vec::new();
        for &template in templates {
            let ids = template.format.logical_ids(template);
            if let Some(likely) = &likely {
                let unread = self.ask_about(&likely.stacks_of(template, &ids), &mut candidates);
                let fits = if unread.is_some() {
                    Fits { unread, ..Fits::default() }
                } else {
                    self.fits_among_read(template, &ids, &candidates)
                };
                if fits.unread.is_some() || !fits.exact.is_empty() {
                    all.push(fits);
                    continue;
                }
            }
            let unread = self.ask_about_all(&mut candidates);
            // Recordings often hold the resources of only the stacks that matter.
            if unread.is_some() && !estate.recorded {
                all.push(Fits { unread, ..Fits::default() });
            } else {
                all.push(Fits { unread, ..self.fits_among_read(template, &ids, &candidates) });
            }
        }
        all
    }

    /// Asks for the resources of those that are unread. Returns why they are not here, if there are any.
    fn ask_about(&mut self, names: &[&'a str], candidates: &mut Candidates<'a>) -> Option<Arc<str>> {
        let mut reason = None;
        for &name in names {
            if let Some(stack) = candidates.unread.remove(name) {
                candidates.asked.extend(self.lacks_resources(stack).map(|reason| (name, reason)));
            }
            if reason.is_none() {
                reason = candidates.asked.get(name).cloned();
            }
        }
        reason
    }

    fn ask_about_all(&mut self, candidates: &mut Candidates<'a>) -> Option<Arc<str>> {
        let names = Vec::from_iter(candidates.unread.keys().copied());
        self.ask_about(&names, candidates);
        candidates.asked.values().next().cloned()
    }

    fn fits_among_read(&self, template: &Template, ids: &[LogicalId], candidates: &Candidates<'a>) -> Fits<'a> {
        let compared = ids.iter().filter(|id| template.is_known_by(&id.type_name));
        let names: BTreeSet<&str> =
            compared.filter_map(|id| candidates.holders.get(id.name.as_str())).flatten().copied().collect();
        let mut fits = Fits::default();
        for name in names {
            let stack = &self.estate.stacks[name];
            match mismatches(template, ids, stack) {
                Some(0) => fits.exact.push(stack),
                Some(_) => fits.near.push(stack),
                None => {}
            }
        }
        fits
    }
}

impl<'a> Candidates<'a> {
    fn of(stacks: impl Iterator<Item = &'a Stack>, taken: &HashSet<&str>) -> Self {
        let mut all = Self { holders: HashMap::new(), unread: HashMap::new(), asked: HashMap::new() };
        for stack in stacks.filter(|stack| !taken.contains(stack.name.as_str())) {
            if let Some(resources) = &stack.resources {
                for logical_id in resources.keys() {
                    all.holders.entry(without_count(logical_id)).or_default().push(&stack.name);
                }
            } else if !stack.is_in_review() {
                all.unread.insert(&stack.name, stack);
            }
        }
        all
    }
}

/// ROS's Count makes `A[0]`, `A[1]` and so on of `A`.
fn without_count(logical_id: &str) -> &str {
    logical_id.split('[').next().unwrap_or(logical_id)
}

/// How many resources only the template or only the stack has. `None` if that is more than they share, or if they
/// share none that we compare.
fn mismatches(template: &Template, ids: &[LogicalId], stack: &Stack) -> Option<usize> {
    let resources = stack.resources.as_ref()?.iter();
    let types: HashMap<&str, &Str> = resources.map(|(name, one)| (without_count(name), &one.type_name)).collect();
    let (shared, absent): (Vec<_>, Vec<_>) =
        ids.iter().partition(|id| types.get(id.name.as_str()) == Some(&&id.type_name));
    let only_in_stack = types.len().saturating_sub(shared.len());
    let only_in_template = if stack.is_partial() { 0 } else { absent.iter().filter(|id| !id.has_condition).count() };
    let count = only_in_stack + only_in_template;
    (count <= shared.len() && shared.iter().any(|id| template.is_known_by(&id.type_name))).then_some(count)
}
