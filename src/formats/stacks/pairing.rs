//! Pairs templates with the stacks of a scope. It does no I/O: what it lacks, it returns as needs.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::fitting::Fits;
use super::pairs::{Deployed, Pair, Pairs};
use super::{StackFormat, Template, TemplateOrigin};
use crate::formats::{Context, Loaded, SourceInfo};
use crate::model::{Estate, Glob, Identity, Need, Place, Problem, Purpose, Stack, Str};

const NAME_THE_STACK: &str = "name it with --stack NAME=TEMPLATE";
const NOT_RECORDED: &str =
    "its template was not recorded; add the output of get-template, or give --stack NAME=TEMPLATE";
const NOT_PARSED: &str = "its deployed template cannot be parsed";

pub(super) struct Pairing<'a, 'f> {
    pub loaded: &'a Loaded,
    pub estate: &'a Estate,
    is_only_scope: &'f dyn Fn(&Template) -> bool,
    found: Deployed,
    pairs: Vec<Pair<'a>>,
    /// Stacks that were named with a template, and so fit no other.
    pub taken: HashSet<&'a str>,
    /// Stacks that have been paired with any template.
    paired: HashSet<&'a str>,
}

/// `is_only_scope` says whether a template that fits no stack here can be in no other scope.
pub fn pair<'a>(
    loaded: &'a Loaded,
    patterns: &[Str],
    estate: &'a Estate,
    is_only_scope: &dyn Fn(&Template) -> bool,
) -> Pairs<'a> {
    let mut pairing = Pairing::new(loaded, estate, is_only_scope);
    let templates: Vec<&Template> = loaded.templates.iter().filter(|one| one.place.admits(&estate.scope)).collect();
    if templates.is_empty() && patterns.is_empty() {
        return pairing.finish();
    }
    let (named, unnamed): (Vec<_>, Vec<_>) = templates.into_iter().partition(|template| template.stack.is_some());
    if let Some(reason) = pairing.lacks_stacks() {
        pairing.found.matched.extend(patterns.iter().chain(&loaded.named_stacks).cloned());
        for pattern in patterns {
            pairing.require_recording(&format!("stack {pattern}"), Purpose::Stacks);
        }
        for template in named.into_iter().chain(unnamed) {
            pairing.add_unseen(template, reason.clone(), Purpose::Stacks);
        }
        return pairing.finish();
    }
    pairing.pair_named(named);
    pairing.pair_unnamed(unnamed);
    let mut nested: HashMap<&str, Vec<&Stack>> = HashMap::new();
    for stack in estate.stacks.values() {
        if let Some(parent) = &stack.parent {
            nested.entry(parent).or_default().push(stack);
        }
    }
    for pattern in patterns {
        pairing.pair_pattern(pattern, &nested);
    }
    pairing.finish()
}

impl<'a, 'f> Pairing<'a, 'f> {
    fn new(loaded: &'a Loaded, estate: &'a Estate, is_only_scope: &'f dyn Fn(&Template) -> bool) -> Self {
        Self {
            loaded,
            estate,
            is_only_scope,
            found: Deployed::default(),
            pairs: Vec::new(),
            taken: HashSet::new(),
            paired: HashSet::new(),
        }
    }

    fn finish(self) -> Pairs<'a> {
        Pairs { estate: self.estate, all: self.pairs, found: self.found }
    }

    fn pair_named(&mut self, templates: Vec<&'a Template>) {
        // A stack whose file cannot be read just now must not fall back to its deployed template.
        for name in self.estate.stacks.keys().filter(|name| self.loaded.named_stacks.contains(*name)) {
            self.taken.insert(name);
            self.found.matched.insert(name.clone());
        }
        for template in templates {
            let Some(name) = &template.stack else { continue };
            match self.estate.stacks.get(name) {
                Some(stack) => self.add_with_stack(Cow::Borrowed(template), stack),
                None => self.add_if_only_scope(template, Identity::None(format!("there is no stack {name}"))),
            }
        }
    }

    fn pair_unnamed(&mut self, templates: Vec<&'a Template>) {
        let mut inexact = Vec::new();
        for (fits, template) in self.fits(&templates).into_iter().zip(templates) {
            if fits.exact.is_empty() {
                inexact.push((template, fits));
            } else {
                self.add_with_fits(template, &fits.exact, None);
            }
        }
        // A stack that one template fits exactly is not another's near fit.
        for (_, fits) in &mut inexact {
            fits.near.retain(|stack| !self.paired.contains(stack.name.as_str()));
        }
        for (template, Fits { near, unread, .. }) in inexact {
            if let [stack] = near[..] {
                let warning = format!(
                    "taken to be the template of stack {}, though not all their resources agree; \
                    to be sure, {NAME_THE_STACK}",
                    stack.name
                );
                self.found.problems.warnings.push(template.context.problem(0, warning));
            }
            self.add_with_fits(template, &near, unread);
        }
    }

    /// Pairs each stack that matches, and the stacks nested in it, with its deployed template. `nested` is by the
    /// parent's id.
    fn pair_pattern(&mut self, pattern: &Str, nested: &HashMap<&str, Vec<&'a Stack>>) {
        let glob = Glob::new(pattern);
        let stacks = &self.estate.stacks;
        let mut waiting: Vec<&Stack> =
            stacks.values().filter(|stack| glob.matches(&stack.name) || stack.id == *pattern).collect();
        if !waiting.is_empty() {
            self.found.matched.insert(pattern.clone());
        }
        let mut seen = HashSet::new();
        while let Some(stack) = waiting.pop() {
            if seen.insert(&stack.name) {
                waiting.extend(nested.get(stack.id.as_str()).into_iter().flatten());
                self.pair_with_deployed_template(stack);
            }
        }
    }

    fn add_with_fits(&mut self, template: &'a Template, stacks: &[&'a Stack], unread: Option<Arc<str>>) {
        match (stacks, unread) {
            ([only], _) => self.add_with_stack(Cow::Borrowed(template), only),
            ([], Some(reason)) => self.add_unseen(template, reason, Purpose::StackResources),
            ([], None) => {
                let reason = format!("no stack has its template's logical ids; if it is deployed, {NAME_THE_STACK}");
                self.add_if_only_scope(template, Identity::None(reason));
            }
            // A template that fits several stacks here is here, whatever other scopes there are.
            (several, _) => {
                let names = Vec::from_iter(several.iter().take(10).map(|stack| stack.name.as_str())).join(", ");
                let reason = format!("its template fits several stacks ({names}); {NAME_THE_STACK}");
                self.pairs.push(Pair { template: Cow::Borrowed(template), stack: Err(Identity::None(reason)) });
            }
        }
    }

    /// A template with no stack here is judged here only if it can be in no other scope.
    fn add_if_only_scope(&mut self, template: &'a Template, identity: Identity) {
        if (self.is_only_scope)(template) {
            self.pairs.push(Pair { template: Cow::Borrowed(template), stack: Err(identity) });
        }
    }

    /// For a template whose stack cannot be found without the answer that has this purpose.
    fn add_unseen(&mut self, template: &'a Template, reason: Arc<str>, purpose: Purpose) {
        if (self.is_only_scope)(template) {
            self.require_recording(&format!("the stack of {}", template.context.file), purpose);
        }
        self.add_if_only_scope(template, Identity::Unseen(reason));
    }

    /// Fails a recorded scope that lacks an answer about `stack`. In a live scope, the failed call is the error.
    fn require_recording(&mut self, stack: &str, purpose: Purpose) {
        let scope = &self.estate.scope;
        if self.estate.recorded
            && let Some(call) = scope.provider.call_for(purpose)
        {
            let command = scope.provider.cloud().recording_command(call);
            let message =
                format!("no answer of {} was recorded for {stack}; add what `{command}` prints", call.permission());
            self.found.problems.errors.push(Problem::of(scope, message));
        }
    }

    fn add_with_stack(&mut self, template: Cow<'a, Template>, stack: &'a Stack) {
        if template.stack.is_some() {
            self.taken.insert(&stack.name);
        }
        self.paired.insert(&stack.name);
        let stack = match self.lacks_resources(stack) {
            Some(reason) => {
                self.require_recording(&format!("stack {}", stack.name), Purpose::StackResources);
                Err(Identity::Unseen(reason))
            }
            None => Ok(stack),
        };
        self.pairs.push(Pair { template, stack });
    }

    fn pair_with_deployed_template(&mut self, stack: &'a Stack) {
        let provider = self.estate.scope.provider;
        let Some(format) = <dyn StackFormat>::all().find(|format| format.provider() == provider) else { return };
        // Several patterns can match one stack.
        if stack.is_in_review() || self.taken.contains(stack.name.as_str()) || !self.paired.insert(&stack.name) {
            return;
        }
        self.found.sources.insert(stack.name.clone(), false);
        if stack.resources.is_none() {
            self.ask(Need::StackWithTemplate(stack.name.clone(), format.type_names()), Purpose::StackResources);
            self.require_recording(&format!("stack {}", stack.name), Purpose::StackResources);
            return;
        }
        let context = Context {
            source: Arc::new(SourceInfo { name: stack.name.clone(), ..SourceInfo::default() }),
            file: format!("stack {}", stack.name).into(),
            options: self.loaded.options.clone(),
        };
        let mut has_ours = false;
        for resource in stack.resources.iter().flat_map(|all| all.values()) {
            let type_name = resource.type_name.as_str();
            // A nested stack is compared in its own right.
            let is_nested_stack = type_name == format.nested_stack_type();
            if format.compares(type_name) {
                has_ours = true;
            } else if !is_nested_stack && !format.is_placeholder_type(type_name) {
                self.found.problems.not_compared.push(context.not_compared(type_name));
            }
        }
        if has_ours {
            self.add_deployed_template(format, stack, context);
        } else {
            self.found.sources.remove(&stack.name);
        }
    }

    fn add_deployed_template(&mut self, format: &'static dyn StackFormat, stack: &'a Stack, context: Context) {
        match &stack.template {
            Some(Ok(body)) => {
                let template = Template {
                    format,
                    context,
                    body: body.clone(),
                    origin: TemplateOrigin::Api,
                    stack: Some(stack.name.clone()),
                    place: Place::region(format.provider(), None),
                    upcoming: None,
                };
                self.add_with_stack(Cow::Owned(template), stack);
            }
            Some(Err(why)) => {
                self.found.problems.errors.push(Problem::at(&context.file, 0, format!("{NOT_PARSED}: {why}")));
                self.found.unread = Some(NOT_PARSED.into());
            }
            None => {
                let unanswered = self.ask(Need::StackTemplate(stack.name.clone()), Purpose::StackTemplate);
                if unanswered.is_some() && self.estate.recorded {
                    self.found.problems.errors.push(Problem::at(&context.file, 0, NOT_RECORDED));
                }
            }
        }
    }

    /// Why the list of stacks is not known, if it is not.
    fn lacks_stacks(&mut self) -> Option<Arc<str>> {
        let estate = self.estate;
        if estate.recorded && (!estate.stacks.is_empty() || estate.unanswered(Purpose::Stacks).is_none()) {
            return None;
        }
        self.ask(Need::Stacks, Purpose::Stacks)
    }

    /// Why the stack's resources are not known, if they are not.
    pub(super) fn lacks_resources(&mut self, stack: &Stack) -> Option<Arc<str>> {
        if stack.resources.is_some() {
            return None;
        }
        self.ask(Need::StackResources(stack.name.clone()), Purpose::StackResources)
    }

    /// Unless the need has been answered, asks for it and returns why it is not here.
    fn ask(&mut self, need: Need, purpose: Purpose) -> Option<Arc<str>> {
        if self.estate.answered.contains(&need) {
            return None;
        }
        self.found.needs.insert(need);
        let reason = self.estate.unanswered(purpose).cloned().unwrap_or_else(|| {
            let call = self.estate.scope.provider.call_for(purpose).map_or("the cloud", |call| call.action);
            format!("{call} gave no answer for its stack").into()
        });
        self.found.unread = Some(reason.clone());
        Some(reason)
    }
}
