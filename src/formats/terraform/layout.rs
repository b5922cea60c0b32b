//! The three JSON layouts, reduced to a list of managed resource instances. Attributes stay unparsed until wanted.

use std::collections::{HashMap, HashSet};

use compact_str::format_compact;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::document::{Node, Str};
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

pub struct Instance<'a> {
    pub type_name: Str,
    pub address: Str,
    pub role: Role,
    pub line: u32,
    is_tainted: bool,
    values: &'a RawValue,
    change: Change<'a>,
    sensitive: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File<'a> {
    version: Option<u32>,
    format_version: Option<IgnoredAny>,
    encrypted_data: Option<IgnoredAny>,
    modules: Option<IgnoredAny>,
    #[serde(borrow)]
    resources: Vec<Block<'a>>,
    values: Option<Values<'a>>,
    planned_values: Option<Values<'a>>,
    prior_state: Option<Box<File<'a>>>,
    resource_changes: Vec<Planned<'a>>,
    resource_drift: Vec<Planned<'a>>,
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
    change: Change<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Change<'a> {
    #[serde(borrow)]
    before: Option<&'a RawValue>,
    after_unknown: Option<&'a RawValue>,
    actions: Option<&'a RawValue>,
    replace_paths: Option<&'a RawValue>,
}

fn tree(raw: Option<&RawValue>) -> Node {
    // It has been parsed once, with no limit on its depth.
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
        let (dot, index) = (
            if module.is_empty() { "" } else { "." },
            index.map_or(String::new(), |index| format!("[{}]", index.get())),
        );
        Self {
            type_name: type_name.clone(),
            address: format_compact!("{module}{dot}{type_name}.{name}{index}"),
            role,
            line: 0,
            is_tainted: false,
            values,
            change: Change::default(),
            sensitive: None,
        }
    }

    pub fn attributes(&self) -> Node {
        let mut attributes = tree(Some(self.values));
        super::mark_unknown(&mut attributes, &tree(self.change.after_unknown));
        super::sensitive::withhold(&mut attributes, &tree(self.sensitive));
        attributes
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

impl<'a> Module<'a> {
    fn collect(&self, role: Role, into: &mut Vec<Instance<'a>>) {
        let current = self.resources.iter().filter(|one| one.mode == "managed" && one.deposed_key.is_none());
        into.extend(current.filter_map(|one| {
            let instance = Instance::new(&self.address, &one.r#type, &one.name, one.index, one.values?, role);
            Some(Instance { sensitive: one.sensitive_values, is_tainted: one.tainted, ..instance })
        }));
        self.child_modules.iter().for_each(|child| child.collect(role, into));
    }
}

/// `None` if the JSON is not Terraform's. The error is a line and a message.
pub fn instances(text: &str) -> Result<Option<Vec<Instance<'_>>>, (u32, String)> {
    // serde's own message can quote a value, which may be a secret.
    let file: File = match serde_json::from_str(text) {
        Ok(file) => file,
        Err(error) if !error.is_data() => return Err((error.line() as u32, format!("cannot be parsed: {error}"))),
        Err(error) if text.contains("\"terraform_version\"") => {
            return Err((error.line() as u32, "is not laid out as Terraform's state or plan is".into()));
        }
        Err(_) => return Ok(None),
    };
    let (mut all, refuse) = (Vec::new(), |message: &str| Err((0, message.to_owned())));
    match (file.version, &file.planned_values, &file.values) {
        _ if file.encrypted_data.is_some() => {
            return refuse("is encrypted; give the output of `tofu show -json` instead");
        }
        (Some(4), ..) => {
            for block in file.resources.iter().filter(|block| block.mode == "managed") {
                if block.instances.iter().any(|one| one.attributes_flat.is_some())
                    && super::TYPES.iter().any(|(name, ..)| *name == block.r#type)
                {
                    return refuse(
                        "has attributes in the flat form of Terraform 0.11; run `terraform apply -refresh-only` with a later version",
                    );
                }
                let (module, current) = (
                    block.module.as_deref().unwrap_or_default(),
                    block.instances.iter().filter(|one| one.deposed.is_none()),
                );
                all.extend(current.filter_map(|one| {
                    let instance =
                        Instance::new(module, &block.r#type, &block.name, one.index_key, one.attributes?, Role::State);
                    let is_tainted = one.status.as_deref() == Some("tainted");
                    Some(Instance { sensitive: one.sensitive_attributes, is_tainted, ..instance })
                }));
            }
        }
        (Some(version), ..) if file.modules.is_some() || !file.resources.is_empty() => {
            return refuse(&format!(
                "is state of version {version}, and only version 4 is read; give the output of `terraform show -json` instead"
            ));
        }
        (_, Some(planned), _) => {
            planned.root_module.collect(Role::Planned, &mut all);
            let mut changes: HashMap<&Str, Change> = file
                .resource_changes
                .iter()
                .filter(|one| one.deposed.is_none())
                .map(|one| (&one.address, one.change))
                .collect();
            // What was deleted behind Terraform's back is planned as new, and has its old id only here.
            for drifted in file.resource_drift.iter().filter(|one| one.deposed.is_none()) {
                let change = changes.entry(&drifted.address).or_default();
                change.before = change.before.or(drifted.change.before);
            }
            let (planned, mut prior): (HashSet<Str>, _) =
                (all.iter().map(|one| one.address.clone()).collect(), Vec::new());
            file.prior_state
                .iter()
                .flat_map(|state| &state.values)
                .for_each(|values| values.root_module.collect(Role::Unplanned, &mut prior));
            all.extend(prior.into_iter().filter(|one| !planned.contains(&one.address)));
            all.iter_mut().for_each(|one| one.change = changes.get(&one.address).copied().unwrap_or_default());
        }
        (_, _, Some(values)) if file.format_version.is_some() => values.root_module.collect(Role::State, &mut all),
        _ => return Ok(None),
    }
    all.sort_by_key(|one| one.values.get().as_ptr());
    let (mut offset, mut line) = (0, 1);
    for one in &mut all {
        let start = one.values.get().as_ptr().addr() - text.as_ptr().addr();
        line += text.as_bytes()[offset..start].iter().filter(|byte| **byte == b'\n').count() as u32;
        (offset, one.line) = (start, line);
    }
    Ok(Some(all))
}
