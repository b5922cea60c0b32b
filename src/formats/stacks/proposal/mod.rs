//! Proposed templates against the ones that their stacks have, as edits for a preview. It does no I/O: what it lacks,
//! it returns as needs.

mod deployed;
mod parameters;
mod resources;
mod update;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::pairs::Pair;
use super::{Template, pair};
use crate::compare;
use crate::formats::{FileKey, Loaded};
use crate::model::{Declaration, Identity, Need, Problems, Proposal, Stack, Str};
use update::Update;

/// What the templates would change in the stacks of one scope.
#[derive(Default)]
pub struct StackChanges {
    pub proposal: Proposal,
    /// What those stacks declare today.
    pub standing: Vec<Arc<Declaration>>,
    /// The templates that have a stack here, or may have. The others are for stacks that are yet to be made.
    pub templates: BTreeSet<FileKey>,
    /// The names of their stacks.
    paired: BTreeSet<Str>,
    pub problems: Problems,
    pub needs: BTreeSet<Need>,
}

/// `base` has the templates as they were, for the stacks whose own cannot be read. `is_only_scope` says whether a
/// template can be in no other scope.
pub fn changes(
    loaded: &Loaded,
    base: Option<&Loaded>,
    context: &compare::Context,
    is_only_scope: &dyn Fn(&Template) -> bool,
) -> StackChanges {
    let estate = context.estate;
    let pairs = pair(loaded, &[], estate, is_only_scope);
    let former = base.map(|base| pair(base, &[], estate, &|_| false));
    let mut all = StackChanges { needs: pairs.found.needs.clone(), ..StackChanges::default() };
    all.problems.errors.extend(pairs.found.problems.errors.iter().cloned());
    all.problems.warnings.extend(pairs.found.problems.warnings.iter().cloned());

    all.paired = pairs.all.iter().filter_map(|pair| Some(pair.stack.as_ref().ok()?.name.clone())).collect();
    for Pair { template, stack } in &pairs.all {
        match stack {
            Ok(stack) if !template.has_followed_types() && !has_ours(template, stack) => {}
            Ok(stack) => {
                let former = former.iter().flat_map(|former| &former.all);
                if let Some(deployed) = deployed::template(template, stack, former, &mut all) {
                    Update::new(context, stack, template, deployed).add_to(&mut all);
                }
            }
            Err(Identity::None(reason)) => {
                let could_be_its_own = |stack: &Stack| !all.paired.contains(&stack.name) && has_ours(template, stack);
                if template.stack.is_some()
                    || !template.has_followed_types()
                    || !estate.stacks.values().any(could_be_its_own)
                {
                    continue;
                }
                // To take it for a new stack's would hide all that it destroys in its own.
                all.problems.errors.push(template.context.problem(0, format!("cannot be previewed: {reason}")));
            }
            // The call that failed, or that was not recorded, is the error.
            Err(_) => {}
        }
        all.templates.insert(template.key());
    }
    all
}

fn has_ours(template: &Template, stack: &Stack) -> bool {
    let mut resources = stack.resources.iter().flat_map(|all| all.values());
    resources.any(|resource| template.format.follows(&resource.type_name))
}
