//! Templates with their stacks, into declarations.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::cloudformation::instantiate;
use super::cloudformation_names::Deployment;
use super::{Template, offline, ros};
use crate::model::{Declaration, Estate, Identity, Need, Problems, Provider, Stack, Str};

/// What the stacks of one scope declare.
#[derive(Default)]
pub struct Deployed {
    pub declarations: Vec<Arc<Declaration>>,
    pub problems: Problems,
    pub needs: BTreeSet<Need>,
    /// The names and patterns that were asked for and found, or could not be looked for.
    pub matched: BTreeSet<Str>,
    /// Whether each deployed template was read whole, by stack.
    pub sources: BTreeMap<Str, bool>,
    /// The source and file of each template that is judged in this scope.
    pub templates: BTreeSet<(Str, Arc<str>)>,
    /// Why some stack could not be read.
    pub unread: Option<Arc<str>>,
}

pub struct Pairs<'a> {
    pub(super) estate: &'a Estate,
    /// Each template and its stack, or what its resources are to say for want of one. A template that is owned came
    /// from the API.
    pub(super) all: Vec<(Cow<'a, Template>, Result<&'a Stack, Identity>)>,
    /// All but what the templates hold.
    pub found: Deployed,
}

impl Pairs<'_> {
    pub fn declare(self) -> Deployed {
        let Self { estate, all, mut found } = self;
        let declare = |(template, stack): &(Cow<Template>, Result<&Stack, Identity>)| {
            let (mut problems, mut wants_exports) = (Problems::default(), false);
            let declarations = match stack {
                Err(identity) => {
                    let declarations = offline(template, &mut Problems::default()).into_iter();
                    declarations.map(|declaration| Declaration { identity: identity.clone(), ..declaration }).collect()
                }
                Ok(stack) if estate.scope.provider == Provider::Alibaba => {
                    ros::instantiate(template, Some((estate, stack)), &mut problems)
                }
                Ok(stack) => {
                    let deployment =
                        Deployment::new(&template.body, Some((estate, stack)), matches!(template, Cow::Owned(_)));
                    let declarations = instantiate(template, &deployment, &mut problems);
                    wants_exports = deployment.wants_exports.get();
                    declarations
                }
            };
            // A file's other types were counted when it was read, and a deployed template's from its stack.
            problems.not_compared.clear();
            (Vec::from_iter(declarations.into_iter().map(Arc::new)), problems, wants_exports)
        };
        let declared: Vec<_> = all.par_iter().map(declare).collect();
        for ((template, stack), (declarations, problems, wants_exports)) in all.iter().zip(declared) {
            if let (Cow::Owned(_), Ok(stack)) = (template, stack) {
                found.sources.insert(stack.name.clone(), problems.errors.is_empty());
            }
            found.templates.insert((template.context.source.name.clone(), template.context.file.clone()));
            found.declarations.extend(declarations);
            found.problems.append(problems);
            found.needs.extend(wants_exports.then_some(Need::Exports));
        }
        found
    }
}
