//! The three JSON layouts, reduced to a list of managed resource instances. Attributes stay unparsed until wanted.

use std::collections::{HashMap, HashSet};

use compact_str::format_compact;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Type;
use crate::document::{Data, Node, Str, SyntaxError};
use crate::model::{Removal, some_of};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// What was last seen.
    State,
    /// What is wanted.
    Planned,
    /// In a plan's prior state only.
    Unplanned,
}

/// One instance of a managed resource, such as `aws_instance.web[0]`.
pub struct Instance<'a> {
    pub type_name: Str,
    pub address: Str,
    pub role: Role,
    pub line: u32,
    is_tainted: bool,
    values: &'a RawValue,
    change: PlannedChange<'a>,
    sensitive: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document<'a> {
    version: Option<u32>,
    format_version: Option<IgnoredAny>,
    encrypted_data: Option<IgnoredAny>,
    modules: Option<IgnoredAny>,
    #[serde(borrow)]
    resources: Vec<Block<'a>>,
    values: Option<Values<'a>>,
    planned_values: Option<Values<'a>>,
    prior_state: Option<Box<Document<'a>>>,
    resource_changes: Vec<Planned<'a>>,
    resource_drift: Vec<Planned<'a>>,
    errored: Option<bool>,
    complete: Option<bool>,
}

/// What a state or a plan holds.
pub struct Contents<'a> {
    pub instances: Vec<Instance<'a>>,
    /// It is a plan that leaves some changes out.
    pub is_partial: bool,
}

/// A resource of state version 4.
#[derive(Deserialize)]
struct Block<'a> {
    module: Option<Str>,
    mode: Str,
    r#type: Str,
    name: Str,
    #[serde(borrow, default)]
    instances: Vec<Stored<'a>>,
}

#[derive(Deserialize)]
struct Stored<'a> {
    #[serde(borrow)]
    index_key: Option<&'a RawValue>,
    status: Option<Str>,
    deposed: Option<IgnoredAny>,
    attributes: Option<&'a RawValue>,
    attributes_flat: Option<IgnoredAny>,
    sensitive_attributes: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Values<'a> {
    #[serde(borrow)]
    root_module: Module<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module<'a> {
    address: Str,
    #[serde(borrow)]
    resources: Vec<Shown<'a>>,
    child_modules: Vec<Module<'a>>,
}

#[derive(Deserialize)]
struct Shown<'a> {
    mode: Str,
    r#type: Str,
    name: Str,
    #[serde(borrow)]
    index: Option<&'a RawValue>,
    deposed_key: Option<IgnoredAny>,
    #[serde(default)]
    tainted: bool,
    sensitive_values: Option<&'a RawValue>,
    values: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Planned<'a> {
    address: Str,
    deposed: Option<IgnoredAny>,
    #[serde(borrow)]
    change: PlannedChange<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct PlannedChange<'a> {
    #[serde(borrow)]
    before: Option<&'a RawValue>,
    after_unknown: Option<&'a RawValue>,
    actions: Option<&'a RawValue>,
    replace_paths: Option<&'a RawValue>,
}

fn tree(raw: Option<&RawValue>) -> Node {
    // The text is known to be JSON, so only its depth can fail.
    let too_deep = |_| Node::unknown(0, "it is nested more than 127 levels deep");
    raw.map(|raw| serde_json::from_str(raw.get()).unwrap_or_else(too_deep)).unwrap_or_default()
}

impl<'a> Instance<'a> {
    fn new(
        module: &str,
        type_name: &Str,
        name: &str,
        index: Option<&RawValue>,
        values: &'a RawValue,
        role: Role,
    ) -> Self {
        let dot = if module.is_empty() { "" } else { "." };
        let index = index.map_or(String::new(), |index| format!("[{}]", index.get()));
        Self {
            type_name: type_name.clone(),
            address: format_compact!("{module}{dot}{type_name}.{name}{index}"),
            role,
            line: 0,
            is_tainted: false,
            values,
            change: PlannedChange::default(),
            sensitive: None,
        }
    }

    pub fn attributes(&self) -> Node {
        let mut attributes = tree(Some(self.values));
        mark_unknown(&mut attributes, &tree(self.change.after_unknown));
        super::sensitive::withhold(&mut attributes, &self.sensitive_marks());
        attributes
    }

    /// Which of its attributes are sensitive.
    pub fn sensitive_marks(&self) -> Node {
        tree(self.sensitive)
    }

    /// Whether the next apply does away with it.
    pub fn removal(&self) -> Option<Removal> {
        if self.role == Role::State && self.is_tainted {
            return Some(Removal::Replace { because: "it is tainted".into() });
        }
        let actions = tree(self.change.actions);
        let has = |action| actions.items().iter().any(|planned| planned.text() == Some(action));
        if !has("delete") {
            return None;
        }
        if !has("create") {
            return Some(Removal::Destroy);
        }
        let paths = tree(self.change.replace_paths);
        let causes = some_of(paths.items().iter().filter_map(|path| path.items().first()?.text()), 4);
        let because = if causes.is_empty() { "the plan says so".into() } else { format!("the plan changes {causes}") };
        Some(Removal::Replace { because })
    }

    /// In a plan, what it is now: one that is to be replaced has its id only here.
    pub fn before(&self) -> Node {
        tree(self.change.before)
    }
}

/// Marks what a plan cannot know until it is applied.
fn mark_unknown(values: &mut Node, marks: &Node) {
    if marks.flag() == Some(true) {
        *values = Node::unknown(0, "the plan does not know it until it is applied");
        return;
    }
    match (&mut values.data, &marks.data) {
        (Data::List(items), Data::List(marks)) => {
            for (item, mark) in items.iter_mut().zip(marks) {
                mark_unknown(item, mark);
            }
        }
        (Data::Map(_), Data::Map(marks)) => {
            for (key, mark) in marks {
                let mut value = values.take(key);
                mark_unknown(&mut value, mark);
                values.set(key, value);
            }
        }
        _ => {}
    }
}

impl<'a> Module<'a> {
    fn instances(&self, role: Role) -> Vec<Instance<'a>> {
        let mut all = Vec::new();
        for shown in self.resources.iter().filter(|shown| shown.mode == "managed" && shown.deposed_key.is_none()) {
            let Some(values) = shown.values else { continue };
            let instance = Instance::new(&self.address, &shown.r#type, &shown.name, shown.index, values, role);
            all.push(Instance { sensitive: shown.sensitive_values, is_tainted: shown.tainted, ..instance });
        }
        for child in &self.child_modules {
            all.append(&mut child.instances(role));
        }
        all
    }
}

/// `None` if the JSON is not Terraform's.
pub fn contents(text: &str) -> Result<Option<Contents<'_>>, SyntaxError> {
    let Some(document) = parse(text)? else { return Ok(None) };
    if document.encrypted_data.is_some() {
        return Err(refusal("is encrypted; give the output of `tofu show -json` instead"));
    }
    if document.errored == Some(true) {
        return Err(refusal(
            "is a plan that failed, and lacks the changes that come after the failure; \
            fix the error that `terraform plan` printed, and plan again",
        ));
    }
    let mut all = match (document.version, &document.planned_values, &document.values) {
        (Some(4), ..) => document.stored_instances()?,
        (Some(version), ..) if document.modules.is_some() || !document.resources.is_empty() => {
            return Err(refusal(&format!(
                "is state of version {version}, and only version 4 is read; \
                give the output of `terraform show -json` instead"
            )));
        }
        (_, Some(planned), _) => document.planned_instances(planned),
        (_, _, Some(values)) if document.format_version.is_some() => values.root_module.instances(Role::State),
        _ => return Ok(None),
    };
    number_lines(&mut all, text);
    Ok(Some(Contents { instances: all, is_partial: document.complete == Some(false) }))
}

fn parse(text: &str) -> Result<Option<Document<'_>>, SyntaxError> {
    let error = match serde_json::from_str(text) {
        Ok(document) => return Ok(Some(document)),
        Err(error) => error,
    };
    let line = error.line() as u32;
    if !error.is_data() {
        Err(SyntaxError { line, message: format!("cannot be parsed: {error}") })
    } else if text.contains("\"terraform_version\"") {
        // serde's own message can quote a value, which may be a secret.
        Err(SyntaxError { line, message: "is not laid out as Terraform's state or plan is".into() })
    } else {
        Ok(None)
    }
}

fn refusal(message: &str) -> SyntaxError {
    SyntaxError { line: 0, message: message.to_owned() }
}

impl<'a> Document<'a> {
    fn stored_instances(&self) -> Result<Vec<Instance<'a>>, SyntaxError> {
        let mut all = Vec::new();
        for block in self.resources.iter().filter(|block| block.mode == "managed") {
            let is_flat = block.instances.iter().any(|stored| stored.attributes_flat.is_some());
            if is_flat && Type::named(&block.r#type).is_some() {
                return Err(refusal(
                    "has attributes in the flat form of Terraform 0.11; \
                    run `terraform apply -refresh-only` with a later version",
                ));
            }
            let module = block.module.as_deref().unwrap_or_default();
            for stored in block.instances.iter().filter(|stored| stored.deposed.is_none()) {
                let Some(values) = stored.attributes else { continue };
                let instance = Instance::new(module, &block.r#type, &block.name, stored.index_key, values, Role::State);
                let is_tainted = stored.status.as_deref() == Some("tainted");
                all.push(Instance { sensitive: stored.sensitive_attributes, is_tainted, ..instance });
            }
        }
        Ok(all)
    }

    fn planned_instances(&self, planned: &Values<'a>) -> Vec<Instance<'a>> {
        let mut all = planned.root_module.instances(Role::Planned);
        if let Some(prior) = self.prior_state.as_ref().and_then(|state| state.values.as_ref()) {
            let addresses: HashSet<Str> = all.iter().map(|instance| instance.address.clone()).collect();
            let prior = prior.root_module.instances(Role::Unplanned);
            all.extend(prior.into_iter().filter(|instance| !addresses.contains(&instance.address)));
        }

        let mut changes: HashMap<&Str, PlannedChange> = HashMap::new();
        for changed in self.resource_changes.iter().filter(|changed| changed.deposed.is_none()) {
            changes.insert(&changed.address, changed.change);
        }
        // What was deleted behind Terraform's back is planned as new, and has its old id only here.
        for drifted in self.resource_drift.iter().filter(|drifted| drifted.deposed.is_none()) {
            let change = changes.entry(&drifted.address).or_default();
            change.before = change.before.or(drifted.change.before);
        }
        for instance in &mut all {
            instance.change = changes.get(&instance.address).copied().unwrap_or_default();
        }
        all
    }
}

/// Puts the instances in the order of the text, and gives each the line on which its values start.
fn number_lines(instances: &mut [Instance], text: &str) {
    instances.sort_by_key(|instance| instance.values.get().as_ptr());
    let mut offset = 0;
    let mut line = 1;
    for instance in instances {
        let start = instance.values.get().as_ptr().addr() - text.as_ptr().addr();
        line += text.as_bytes()[offset..start].iter().filter(|byte| **byte == b'\n').count() as u32;
        instance.line = line;
        offset = start;
    }
}
