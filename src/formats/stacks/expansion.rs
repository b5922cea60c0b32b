//! The steps from a template's resources to declarations that every format of stacks takes.

use std::sync::Arc;

use super::index::TemplateIndex;
use super::{Expanded, Live, Template, Written};
use crate::document::{Node, Str, Unknown};
use crate::formats::context::HAS_ERRORS;
use crate::formats::template::{Branch, Evaluator, RECORD};
use crate::model::{
    Body, Declaration, EVERY_FIELD, Format, Gap, Identity, OnChange, Problems, ResourceKind, Stack, StackResource,
    is_typo_of, name_in, nearest,
};
use crate::reader::Reader;

/// CloudFormation takes 255 bytes. Every message about a resource repeats its name.
const LONGEST_NAME: usize = 1024;

/// The keys that a resource may have, in any format of stacks.
const RESOURCE_KEYS: &[&str] = &[
    "Type",
    "Properties",
    "Condition",
    "Count",
    "CreationPolicy",
    "DeletionPolicy",
    "DependsOn",
    "Description",
    "Metadata",
    "UpdatePolicy",
    "UpdateReplacePolicy",
    "Version",
];

/// One template on its way to declarations. A step fails once the template has passed one of its limits.
pub struct Expansion<'a> {
    pub template: &'a Template,
    pub evaluator: &'a Evaluator<'a>,
    index: &'a TemplateIndex<'a>,
    pub live: Option<Live<'a>>,
    pub declarations: Vec<Declaration>,
    pub problems: Problems,
    pub has_macro: bool,
    pub may_lack_resources: bool,
    written: Vec<Written>,
}

impl<'a> Expansion<'a> {
    pub fn new(
        template: &'a Template,
        evaluator: &'a Evaluator<'a>,
        index: &'a TemplateIndex<'a>,
        live: Option<Live<'a>>,
    ) -> Self {
        Self {
            template,
            evaluator,
            index,
            live,
            declarations: Vec::new(),
            problems: Problems::default(),
            has_macro: false,
            may_lack_resources: false,
            written: Vec::new(),
        }
    }

    /// For a resource whose type is not ours: a typo is an error, and any other type is named as not compared.
    pub fn pass_over(&mut self, name: &str, resource: &Node) {
        if self.template.upcoming.is_some() && !self.is_left_out(name, resource) {
            self.note_written(name.into(), resource);
        }
        let context = &self.template.context;
        let error = |message: &str| context.problem(resource.line, format!("{name:.255}: {message}"));
        let Some(written) = resource["Type"].word() else {
            if resource["Type"].is_null() && resource.get("Properties").is_some() {
                self.problems.errors.push(error("it has no `Type`; add it, or check its spelling"));
            }
            return;
        };
        if let Some(meant) = self.meant_type(written) {
            self.problems.errors.push(error(&format!("there is no type {written}; did you mean {meant}?")));
        } else if !self.template.format.is_placeholder_type(written) {
            self.problems.not_compared.push(context.not_compared(written));
        }
    }

    /// The type of ours that `written` is more likely a typo for than another type.
    fn meant_type(&self, written: &str) -> Option<&'static str> {
        let format = self.template.format;
        if !format.may_be_typo(written) {
            return None;
        }
        format.type_names().iter().copied().find(|known| is_typo_of(written, known))
    }

    /// The stack's resource with this logical id, if it has the type that the template gives it.
    pub fn deployed(&self, logical_id: &str, resource: &Node) -> Option<&'a StackResource> {
        let deployed = self.live?.stack.resource(logical_id)?;
        (resource["Type"].text() == Some(&deployed.type_name)).then_some(deployed)
    }

    /// Whether its condition leaves the resource out. Where that cannot be decided, the stack shows how it came out.
    pub fn is_left_out(&self, logical_id: &str, resource: &Node) -> bool {
        let Some(condition) = resource["Condition"].text() else { return false };
        let holds = self.evaluator.condition(condition);
        // A preview is of the next deployment, which takes away what the last one may have made.
        let is_ruled_out = self.template.upcoming.is_some() && holds == Ok(false);
        is_ruled_out || (!holds.unwrap_or(self.live.is_none()) && self.deployed(logical_id, resource).is_none())
    }

    /// Keeps a resource for a preview, and returns what it says of its own removal.
    fn note_written(&mut self, logical_id: Str, resource: &Node) -> OnChange {
        let retains =
            |key| self.evaluator.evaluate(&resource[key]).text().is_some_and(|word| word.starts_with("Retain"));
        let on_change = OnChange {
            kept_because: retains("DeletionPolicy").then_some("its DeletionPolicy is Retain"),
            is_kept_when_replaced: retains("UpdateReplacePolicy"),
            ..OnChange::default()
        };
        self.written.push(Written {
            logical_id,
            raw: resource.clone(),
            properties: self.evaluator.evaluate(&resource["Properties"]),
            is_undecided: resource["Condition"].text().is_some_and(|name| self.evaluator.condition(name).is_err()),
            kept_because: on_change.kept_because,
        });
        on_change
    }

    /// Pays for one more declaration of a resource.
    pub fn make_room(&self, name: &str, resource: &Node) -> Result<(), Unknown> {
        let budget = &self.evaluator.budget;
        if name.len() > LONGEST_NAME {
            budget.refuse(format!("a logical id is longer than the limit of {LONGEST_NAME} bytes"));
        }
        budget.spend(RECORD + resource.entries().len(), name.len())
    }

    pub fn begin(&mut self, format: Format, kind: ResourceKind, logical_id: Str, resource: &Node) -> Declaration {
        let type_name = resource["Type"].text().unwrap_or_default().into();
        let mut declaration = self.template.context.declaration(format, kind, type_name, logical_id, resource.line);
        declaration.place = self.template.place.clone();
        if let Some(live) = self.live {
            declaration.belong_to(live.stack);
        }
        if self.template.upcoming.is_some() {
            declaration.policy.on_change = self.note_written(declaration.at.address.clone(), resource);
        }
        declaration
    }

    /// Properties under a misspelt key, or under none, would not be compared, so they are an error.
    pub fn check_keys(&mut self, resource: &Node, declaration: &mut Declaration) {
        let has_properties = !resource["Properties"].is_null();
        for (key, value) in resource.entries() {
            if RESOURCE_KEYS.contains(&key.as_str()) || key.starts_with("Fn::") {
                continue;
            }
            let hint = match nearest(key, ["Properties"]) {
                Some(_) => "did you mean `Properties`?",
                None if has_properties => continue,
                None => "does it belong under `Properties`?",
            };
            let message = format!("`{}` is not a key of a resource; {hint}", name_in(key));
            self.problems.errors.push(self.template.context.problem_in(&declaration.at, value.line, &message));
            declaration.gaps.push(Gap { field: EVERY_FIELD.into(), reason: message.into(), meant: None });
            declaration.policy.busy = Some(HAS_ERRORS.into());
            return;
        }
    }

    /// Pays for a reader's errors and warnings, and moves what it found into the declaration.
    pub fn fill(&mut self, declaration: &mut Declaration, reader: Reader) -> Result<(), Unknown> {
        self.evaluator.budget.spend(RECORD * (reader.invalid_values.len() + reader.unknown_keys.len()), 0)?;
        self.template.context.fill(declaration, reader, &mut self.problems);
        Ok(())
    }

    /// All that a resource may use under any condition, if bodies are kept.
    pub fn body(&self, name: &str, resource: &Node) -> Result<Option<Arc<Body>>, Unknown> {
        if !self.template.context.options.keep_bodies {
            return Ok(None);
        }
        let otherwise = self.evaluator.evaluate_both_branches(&resource["Properties"], Branch::Second);
        let mut properties = self.evaluator.evaluate_both_branches(&resource["Properties"], Branch::First);
        if properties.is_null() {
            properties = Node::map(resource.line, Vec::new());
        }
        let attributes = self.index.attributes_read(name).to_vec();
        self.evaluator.budget.spend(attributes.len(), attributes.iter().map(|(name, _)| name.len()).sum())?;
        Ok(Some(Arc::new(Body { properties, otherwise: Some(otherwise), attributes, ..Body::default() })))
    }

    /// A template that passed a limit declares nothing, and only that is said of it.
    pub fn finish(self) -> Expanded {
        let mut expanded = Expanded::default();
        if let Some(limit) = self.evaluator.budget.exhausted() {
            expanded.problems.errors.push(self.template.context.problem(0, limit.to_string()));
            expanded.has_failed = true;
        } else {
            expanded.declarations = self.declarations;
            expanded.problems = self.problems;
            expanded.has_macro = self.has_macro;
            expanded.may_lack_resources = self.may_lack_resources;
            expanded.written = self.written;
        }
        expanded
    }
}

pub fn not_deployed(stack: &Stack) -> Identity {
    Identity::None(format!("stack {} does not have it; it is not deployed yet", stack.name))
}

/// The stack, for a value that cannot be known without one.
pub fn required(live: Option<Live<'_>>) -> Result<Live<'_>, Unknown> {
    live.ok_or_else(|| "it is known only in a deployed stack".into())
}
