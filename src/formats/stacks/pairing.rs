//! Pairs templates with the stacks of a scope. Pure: what it lacks, it returns as needs.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::cloudformation::logical_ids;
use super::pairs::{Deployed, Pairs};
use super::{Template, cdk, is_compared};
use crate::formats::{Context, Loaded, SourceInfo};
use crate::model::{Estate, Glob, Identity, Need, Place, Problem, Purpose, Stack, Str};

const CURE: &str = "name it with --stack NAME=TEMPLATE";
const NESTED: [&str; 2] = ["AWS::CloudFormation::Stack", "ALIYUN::ROS::Stack"];

struct Pairing<'a> {
    estate: &'a Estate,
    found: Deployed,
    pairs: Vec<(Cow<'a, Template>, Result<&'a Stack, Identity>)>,
    /// The stacks that have each logical id.
    holders: HashMap<&'a str, Vec<&'a str>>,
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

/// ROS's Count makes `A[0]`, `A[1]` and so on of `A`.
fn uncounted(logical_id: &str) -> &str {
    logical_id.split('[').next().unwrap_or(logical_id)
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
pub fn pair<'a>(
    loaded: &'a Loaded,
    patterns: &[Str],
    estate: &'a Estate,
    only_scope: &dyn Fn(&Template) -> bool,
) -> Pairs<'a> {
    let mut holders: HashMap<_, Vec<_>> = HashMap::new();
    for stack in estate.stacks.values() {
        let names = stack.resources.iter().flat_map(|all| all.keys());
        names.for_each(|name| holders.entry(uncounted(name)).or_default().push(stack.name.as_str()));
    }
    let mut pairing = Pairing {
        estate,
        found: Deployed::default(),
        pairs: Vec::new(),
        holders,
        taken: HashSet::new(),
        paired: HashSet::new(),
    };
    let (named, bare): (Vec<_>, Vec<_>) = loaded
        .templates
        .iter()
        .filter(|template| template.place.admits(&estate.scope))
        .partition(|template| template.stack.is_some());
    if named.is_empty() && bare.is_empty() && patterns.is_empty() {
        return pairing.finish();
    }
    // Named with a file that cannot be read just now: it must not fall to its deployed template.
    pairing.taken.extend(estate.stacks.keys().filter(|name| loaded.named_stacks.contains(*name)).map(Str::as_str));
    if let Some(reason) = pairing.lacks(Need::Stacks, Purpose::Stacks, estate.recorded && !estate.stacks.is_empty()) {
        pairing.found.matched.extend(patterns.iter().chain(&loaded.named_stacks).cloned());
        named
            .iter()
            .chain(&bare)
            .filter(|template| only_scope(template))
            .for_each(|template| pairing.without_stack(template, Identity::Unseen(reason.clone())));
        return pairing.finish();
    }
    // One that fits several stacks here is here, whatever other scopes there are.
    let place = |pairing: &mut Pairing<'a>, template: &'a Template, stack, is_here| match stack {
        Ok(stack) => pairing.with_stack(Cow::Borrowed(template), stack),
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
    pairing.finish()
}

impl<'a> Pairing<'a> {
    /// Why an answer is not here, unless it is. Asks for it.
    fn lacks(&mut self, need: Need, purpose: Purpose, is_here: bool) -> Option<Arc<str>> {
        if is_here
            || self.estate.answered.contains(&need)
            || (need == Need::Stacks && self.estate.recorded && self.estate.unanswered(purpose).is_none())
        {
            return None;
        }
        self.found.needs.insert(need);
        let call = self.estate.scope.provider.call_for(purpose).map_or("the cloud", |call| call.action);
        let reason = self
            .estate
            .unanswered(purpose)
            .cloned()
            .unwrap_or_else(|| format!("{call} gave no answer for its stack").into());
        Some(self.found.unread.insert(reason).clone())
    }

    fn lacks_resources(&mut self, stack: &Stack) -> Option<Arc<str>> {
        self.lacks(Need::StackResources(stack.name.clone()), Purpose::StackResources, stack.resources.is_some())
    }

    fn fits(&mut self, template: &Template) -> Fits<'a> {
        let is_free = |stack: &&Stack| !self.taken.contains(stack.name.as_str());
        let unread =
            Vec::from_iter(self.estate.stacks.values().filter(|stack| stack.resources.is_none()).filter(is_free));
        let unread = unread.into_iter().filter_map(|stack| self.lacks_resources(stack)).last();
        // Recordings often hold the resources of only the stacks that matter.
        if unread.is_some() && !self.estate.recorded {
            return Fits { unread, ..Fits::default() };
        }
        let ids = logical_ids(template);
        let (mut exact, mut near) = (Vec::new(), Vec::new());
        let compared = ids.iter().filter(|(_, kind, _)| is_compared(kind));
        let names: BTreeSet<&str> =
            compared.filter_map(|(name, ..)| self.holders.get(name.as_str())).flatten().copied().collect();
        let stacks = names.into_iter().filter(|name| !self.taken.contains(name)).map(|name| &self.estate.stacks[name]);
        for (stack, resources) in stacks.filter_map(|stack| Some((stack, stack.resources.as_ref()?))) {
            let resources: HashMap<&str, _> = resources.iter().map(|(name, one)| (uncounted(name), one)).collect();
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

    fn without_stack(&mut self, template: &'a Template, identity: Identity) {
        self.pairs.push((Cow::Borrowed(template), Err(identity)));
    }

    fn with_stack(&mut self, template: Cow<'a, Template>, stack: &'a Stack) {
        if template.stack.is_some() {
            self.taken.insert(&stack.name);
        }
        self.paired.insert(&stack.name);
        let stack = self.lacks_resources(stack).map_or(Ok(stack), |reason| Err(Identity::Unseen(reason)));
        self.pairs.push((template, stack));
    }

    fn finish(self) -> Pairs<'a> {
        Pairs { estate: self.estate, all: self.pairs, found: self.found }
    }

    fn as_deployed(&mut self, stack: &'a Stack, loaded: &Loaded) {
        // Several patterns can match one stack.
        if self.taken.contains(stack.name.as_str()) || !self.paired.insert(&stack.name) {
            return;
        }
        self.found.sources.insert(stack.name.clone(), false);
        if self.lacks_resources(stack).is_some() {
            return;
        }
        let file: Arc<str> = format!("stack {}", stack.name).into();
        let source = Arc::new(SourceInfo { name: stack.name.clone(), ..SourceInfo::default() });
        let context = Context { source, file: file.clone(), options: loaded.options.clone() };
        let types = || stack.resources.iter().flat_map(|all| all.values()).map(|resource| resource.type_name.as_str());
        // A nested stack is compared in its own right.
        let is_passed_over = |name: &&str| !is_compared(name) && *name != cdk::METADATA && !NESTED.contains(name);
        self.found.problems.not_compared.extend(types().filter(is_passed_over).map(|name| context.not_compared(name)));
        if !types().any(is_compared) {
            self.found.sources.remove(&stack.name);
            return;
        }

        match (
            self.lacks(Need::StackTemplate(stack.name.clone()), Purpose::StackTemplate, stack.template.is_some()),
            &stack.template,
        ) {
            (_, Some(Ok(body))) => {
                let place = Place::region(self.estate.scope.provider, None);
                self.with_stack(
                    Cow::Owned(Template { context, body: body.clone(), stack: Some(stack.name.clone()), place }),
                    stack,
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
            _ => {}
        }
    }
}
