//! Pairs templates with the stacks of a scope. Pure: what it lacks, it returns as needs.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use super::cloudformation::{instantiate, logical_ids};
use super::cloudformation_names::Deployment;
use super::{Template, is_compared, offline, ros};
use crate::declared::{Context, Loaded, SourceInfo};
use crate::model::{Call, Declaration, Estate, Glob, Identity, Need, Place, Problem, Problems, Provider, Stack, Str};

const CURE: &str = "name it with --stack NAME=TEMPLATE";

/// What the stacks of one scope declare.
#[derive(Default)]
pub struct Deployed {
    pub declarations: Vec<Declaration>,
    pub problems: Problems,
    pub needs: BTreeSet<Need>,
    /// The names and patterns that were asked for and found, or could not be looked for.
    pub matched: BTreeSet<Str>,
    /// Whether each deployed template was read whole, by stack.
    pub sources: BTreeMap<Str, bool>,
    /// Why some stack could not be read.
    pub unread: Option<Arc<str>>,
}

struct Pairing<'a> {
    estate: &'a Estate,
    found: Deployed,
    /// Stacks that were named with a template, and so fit no other.
    taken: HashSet<&'a str>,
    /// Stacks that have been paired with any template.
    paired: HashSet<&'a str>,
}

/// The stacks that a template with no named stack could be for.
#[derive(Default)]
struct Fits<'a> {
    /// Their resources are the template's.
    exact: Vec<&'a Stack>,
    /// They share most of them.
    near: Vec<&'a Stack>,
    /// Why some stack could not be tried.
    unread: Option<Arc<str>>,
}

fn only<'a>(stacks: &[&'a Stack], unread: Option<Arc<str>>) -> Result<&'a Stack, Identity> {
    match stacks {
        [only] => Ok(only),
        [] => Err(unread.map_or(
            Identity::None(format!("no stack has its template's logical ids; if it is deployed, {CURE}")),
            Identity::Unseen,
        )),
        several => {
            let names = Vec::from_iter(several.iter().take(10).map(|stack| stack.name.as_str())).join(", ");
            Err(Identity::None(format!("its template fits several stacks ({names}); {CURE}")))
        }
    }
}

/// `only_scope` says whether a template that fits no stack here can be in no other scope.
pub fn deployed<'a>(
    loaded: &Loaded,
    patterns: &[Str],
    estate: &'a Estate,
    only_scope: &dyn Fn(&Template) -> bool,
) -> Deployed {
    let mut pairing = Pairing { estate, found: Deployed::default(), taken: HashSet::new(), paired: HashSet::new() };
    let (named, bare): (Vec<_>, Vec<_>) = loaded
        .templates
        .iter()
        .filter(|template| template.place.admits(&estate.scope))
        .partition(|template| template.stack.is_some());
    if named.is_empty() && bare.is_empty() && patterns.is_empty() {
        return pairing.found;
    }
    // Named with a file that cannot be read just now: it must not fall to its deployed template.
    pairing.taken.extend(estate.stacks.keys().filter(|name| loaded.named_stacks.contains(*name)).map(Str::as_str));
    if let Some(reason) = pairing.lacks(Need::Stacks, Call::Stacks, estate.recorded && !estate.stacks.is_empty()) {
        pairing.found.matched.extend(patterns.iter().chain(&loaded.named_stacks).cloned());
        named
            .iter()
            .chain(&bare)
            .filter(|template| only_scope(template))
            .for_each(|template| pairing.without_stack(template, Identity::Unseen(reason.clone())));
        return pairing.found;
    }
    // One that fits several stacks here is here, whatever other scopes there are.
    let place = |pairing: &mut Pairing<'a>, template, stack, is_here| match stack {
        Ok(stack) => pairing.with_stack(template, stack, false),
        Err(identity) if is_here || only_scope(template) => pairing.without_stack(template, identity),
        Err(_) => {}
    };
    for (template, name) in named.into_iter().filter_map(|template| Some((template, template.stack.as_ref()?))) {
        place(
            &mut pairing,
            template,
            estate.stacks.get(name).ok_or_else(|| Identity::None(format!("there is no stack {name}"))),
            false,
        );
    }
    let mut inexact = Vec::new();
    for template in bare {
        let fits = pairing.fits(template);
        if fits.exact.is_empty() {
            inexact.push((template, fits));
        } else {
            place(&mut pairing, template, only(&fits.exact, None), true);
        }
    }
    // A stack that one template fits exactly is not another's near fit.
    inexact.iter_mut().for_each(|(_, fits)| fits.near.retain(|stack| !pairing.paired.contains(stack.name.as_str())));
    for (template, Fits { near, unread, .. }) in inexact {
        let stack = only(&near, unread);
        if let Ok(stack) = stack {
            let doubt = format!(
                "taken to be the template of stack {}, though not all their resources agree; to be sure, {CURE}",
                stack.name
            );
            pairing.found.problems.warnings.push(template.context.problem(0, doubt));
        }
        place(&mut pairing, template, stack, !near.is_empty());
    }
    pairing.found.matched.extend(loaded.named_stacks.iter().filter(|name| estate.stacks.contains_key(*name)).cloned());
    for pattern in patterns {
        let glob = Glob::new(pattern);
        let mut chosen: Vec<&Stack> =
            estate.stacks.values().filter(|stack| glob.matches(&stack.name) || stack.id == *pattern).collect();
        pairing.found.matched.extend((!chosen.is_empty()).then(|| pattern.clone()));
        let mut seen = HashSet::new();
        while let Some(stack) = chosen.pop() {
            if seen.insert(&stack.name) {
                chosen.extend(estate.stacks.values().filter(|nested| nested.parent.as_ref() == Some(&stack.id)));
                pairing.as_deployed(stack, loaded);
            }
        }
    }
    pairing.found
}

impl<'a> Pairing<'a> {
    /// Why an answer is not here, unless it is. Asks for it.
    fn lacks(&mut self, need: Need, call: Call, is_here: bool) -> Option<Arc<str>> {
        if is_here
            || self.estate.answered.contains(&need)
            || (need == Need::Stacks && self.estate.recorded && !self.estate.unseen.contains_key(&call))
        {
            return None;
        }
        self.found.needs.insert(need);
        let reason = self
            .estate
            .unseen
            .get(&call)
            .cloned()
            .unwrap_or_else(|| format!("{call} gave no answer for its stack").into());
        Some(self.found.unread.insert(reason).clone())
    }

    fn lacks_resources(&mut self, stack: &Stack) -> Option<Arc<str>> {
        self.lacks(Need::StackResources(stack.name.clone()), Call::StackResources, stack.resources.is_some())
    }

    fn fits(&mut self, template: &Template) -> Fits<'a> {
        let stacks: Vec<&Stack> =
            self.estate.stacks.values().filter(|stack| !self.taken.contains(stack.name.as_str())).collect();
        let unread = stacks.iter().filter_map(|stack| self.lacks_resources(stack)).last();
        // Recordings often hold the resources of only the stacks that matter.
        if unread.is_some() && !self.estate.recorded {
            return Fits { unread, ..Fits::default() };
        }
        let ids = logical_ids(template);
        let (mut exact, mut near) = (Vec::new(), Vec::new());
        for (stack, resources) in stacks.into_iter().filter_map(|stack| Some((stack, stack.resources.as_ref()?))) {
            // ROS's Count makes `A[0]`, `A[1]` and so on of `A`.
            let resources: BTreeMap<&str, _> =
                resources.iter().map(|(name, one)| (name.split('[').next().unwrap_or(name), one)).collect();
            let (shared, absent): (Vec<_>, Vec<_>) = ids
                .iter()
                .partition(|(name, kind, _)| resources.get(name.as_str()).is_some_and(|one| one.type_name == *kind));
            let odd = resources.len().saturating_sub(shared.len())
                + absent.iter().filter(|(.., always)| *always && !stack.is_partial()).count();
            if shared.iter().any(|(_, kind, _)| is_compared(kind)) && odd <= shared.len() {
                if odd == 0 { exact.push(stack) } else { near.push(stack) }
            }
        }
        Fits { exact, near, unread }
    }

    fn without_stack(&mut self, template: &Template, identity: Identity) {
        let declarations = offline(template, &mut Problems::default()).into_iter();
        self.found
            .declarations
            .extend(declarations.map(|declaration| Declaration { identity: identity.clone(), ..declaration }));
    }

    fn with_stack(&mut self, template: &Template, stack: &'a Stack, from_api: bool) {
        if template.stack.is_some() {
            self.taken.insert(&stack.name);
        }
        self.paired.insert(&stack.name);
        if let Some(reason) = self.lacks_resources(stack) {
            return self.without_stack(template, Identity::Unseen(reason));
        }
        if self.estate.scope.provider == Provider::Alibaba {
            return self.found.declarations.extend(ros::instantiate(
                template,
                Some((self.estate, stack)),
                &mut self.found.problems,
            ));
        }
        let deployment = Deployment::new(&template.body, Some((self.estate, stack)), from_api);
        self.found.declarations.extend(instantiate(template, &deployment, &mut self.found.problems));
        self.found.needs.extend(deployment.wants_exports.get().then_some(Need::Exports));
    }

    fn as_deployed(&mut self, stack: &'a Stack, loaded: &Loaded) {
        if self.taken.contains(stack.name.as_str()) || self.paired.contains(stack.name.as_str()) {
            return;
        }
        self.found.sources.insert(stack.name.clone(), false);
        if self.lacks_resources(stack).is_some() {
            return;
        }
        if !stack.resources.iter().flat_map(|all| all.values()).any(|resource| is_compared(&resource.type_name)) {
            self.found.sources.remove(&stack.name);
            return;
        }
        let file: Arc<str> = format!("stack {}", stack.name).into();
        let errors = self.found.problems.errors.len();
        match (
            self.lacks(Need::StackTemplate(stack.name.clone()), Call::StackTemplate, stack.template.is_some()),
            &stack.template,
        ) {
            (_, Some(Ok(body))) => {
                let source = Arc::new(SourceInfo { name: stack.name.clone(), ..SourceInfo::default() });
                let context = Context { source, file, options: loaded.options.clone() };
                self.with_stack(
                    &Template {
                        context,
                        body: body.clone(),
                        stack: Some(stack.name.clone()),
                        place: Place::region(self.estate.scope.provider, None),
                    },
                    stack,
                    true,
                );
            }
            (_, Some(Err(why))) => {
                self.found.problems.errors.push(Problem::at(
                    &file,
                    0,
                    format!("its deployed template cannot be parsed: {why}"),
                ));
                self.found.unread = Some("its deployed template cannot be parsed".into());
            }
            (Some(_), None) if self.estate.recorded => {
                let cure =
                    "its template was not recorded; add the output of get-template, or give --stack NAME=TEMPLATE";
                self.found.problems.errors.push(Problem::at(&file, 0, cure));
            }
            _ => return,
        }
        self.found.sources.insert(stack.name.clone(), self.found.problems.errors.len() == errors);
    }
}
