//! Templates with their stacks, into declarations.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Expanded, Live, Template, TemplateOrigin};
use crate::model::{Declaration, Estate, Identity, Need, Problems, Stack, Str};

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
    pub(super) all: Vec<Pair<'a>>,
    /// All but what the templates hold.
    pub found: Deployed,
}

pub(super) struct Pair<'a> {
    pub template: Cow<'a, Template>,
    /// Its stack, or the identity that its resources have for want of one.
    pub stack: Result<&'a Stack, Identity>,
}

impl Pair<'_> {
    fn declare(&self, estate: &Estate) -> Expanded {
        let format = self.template.format;
        match &self.stack {
            Ok(stack) => {
                let mut expanded = format.declare(&self.template, Some(Live { estate, stack }));
                // A file's other types were counted when it was read, and a deployed template's from its stack.
                expanded.problems.not_compared.clear();
                expanded
            }
            Err(identity) => {
                let mut declarations = format.declare(&self.template, None).declarations;
                for declaration in &mut declarations {
                    declaration.identity = identity.clone();
                }
                Expanded { declarations, ..Expanded::default() }
            }
        }
    }
}

impl Pairs<'_> {
    pub fn declare(self) -> Deployed {
        let Self { estate, all, mut found } = self;
        let all_expanded: Vec<Expanded> = all.par_iter().map(|pair| pair.declare(estate)).collect();
        for (Pair { template, stack }, expanded) in all.iter().zip(all_expanded) {
            if let (TemplateOrigin::Api, Ok(stack)) = (template.origin, stack) {
                found.sources.insert(stack.name.clone(), expanded.problems.errors.is_empty());
            }
            if expanded.wants_exports {
                found.needs.insert(Need::Exports);
            }
            found.templates.insert(template.key());
            found.declarations.extend(expanded.declarations.into_iter().map(Declaration::shared));
            found.problems.append(expanded.problems);
        }
        found
    }
}
