//! A resource's `lifecycle` block: what it ignores, whether it may be destroyed, and what replaces it.

use std::sync::Arc;

use super::super::Type;
use super::super::address::{Address, Key};
use super::super::hcl::{Argument, Block, Expression, Reference, Step, Value};
use super::references::{StoredInstance, differs};
use super::scope::Site;
use crate::document::{NULL, Node};
use crate::model::{EVERY_FIELD, Extent, Ignored, Problem, Removal, TagKeys, Trigger};

/// Types that exist to set off a replacement, and the arguments whose change does that.
const SIGNALS: [(&str, &[&str]); 2] =
    [("terraform_data", &["input", "triggers_replace"]), ("null_resource", &["triggers"])];

#[derive(Default)]
pub struct Lifecycle {
    pub ignored: Vec<Ignored>,
    pub protected_by: Option<Arc<str>>,
    pub triggers: Vec<Trigger>,
    /// One of its triggers has changed since the last apply.
    pub replacement: Option<Removal>,
    pub warnings: Vec<Problem>,
}

impl Lifecycle {
    /// `last_seen` gives the instance's attributes in the state.
    pub fn of(site: &Site, resource: &Block, last_seen: impl Fn() -> Node) -> Self {
        let mut lifecycle = Self::default();
        for argument in resource.body.blocks_of("lifecycle").flat_map(|block| &block.body.arguments) {
            let reason: Arc<str> = format!("{} at {}", argument.name, argument.at).into();
            match argument.name.as_str() {
                "ignore_changes" => lifecycle.ignore(argument, &reason, &resource.labels[0], &last_seen),
                "prevent_destroy" if site.value_of(argument).text().as_deref() == Some("true") => {
                    lifecycle.protected_by = Some(reason);
                }
                "replace_triggered_by" => {
                    let references = items(&argument.expression).filter_map(|item| item.as_reference_in(site));
                    for reference in references {
                        lifecycle.add_trigger(site, &reference, &reason);
                    }
                }
                _ => {}
            }
        }
        lifecycle
    }

    fn ignore(&mut self, argument: &Argument, reason: &Arc<str>, type_name: &str, last_seen: impl Fn() -> Node) {
        for item in items(&argument.expression) {
            let extent = match item.as_reference() {
                Some(reference) if reference.root != "all" => extent(&reference, type_name, &last_seen),
                // `["*"]` is the old way to say `all`.
                _ if item.as_reference().is_some() || is_star(item) => Ok(Extent::whole(EVERY_FIELD)),
                _ => Err("ignore_changes takes only the names of arguments".into()),
            };
            match extent {
                Ok(extent) => self.ignored.push(Ignored { extent, reason: reason.clone() }),
                Err(message) => self.warnings.push(Problem::at(&argument.at.file, argument.at.line, message)),
            }
        }
    }

    fn add_trigger(&mut self, site: &Site, reference: &Reference, reason: &Arc<str>) {
        let Some((address, attributes)) = Address::of_reference(reference) else { return };
        let [step] = &address.steps[..] else { return };
        let Some(stored) = site.evaluation.stored.instances(&site.module.address, &step.block) else { return };
        let named: Vec<_> = match &step.key {
            Key::None => stored.iter().collect(),
            key => stored.get_key_value(key).into_iter().collect(),
        };
        let attribute = match attributes.first() {
            Some(Step::Name(name)) => name.as_str(),
            _ => EVERY_FIELD,
        };
        for (key, stored) in named {
            let address = &stored.instance.address;
            if Type::named(step.type_name()).is_some() {
                let extent = Extent::whole(attribute);
                self.triggers.push(Trigger { address: address.clone(), extent, reason: reason.clone() });
            } else if attribute != "id" && has_changed(site, &step.block, key, stored) {
                let because = format!("the code has changed {address}, and {reason} names it");
                self.replacement = Some(Removal::Replace { because });
            }
        }
    }
}

/// The items of a list, or the one word that stands in its place.
fn items(expression: &Expression) -> impl Iterator<Item = &Expression> {
    expression.items().unwrap_or(std::slice::from_ref(expression)).iter()
}

fn is_star(item: &Expression) -> bool {
    super::super::hcl::constant(item).text().as_deref() == Some("*")
}

/// The code picks a block by its position, and a field has that block's key.
fn extent(reference: &Reference, type_name: &str, last_seen: impl Fn() -> Node) -> Result<Extent, String> {
    let mut extent = Extent::whole(&reference.root);
    let mut names = reference.root.to_string();
    let picks_a_block = reference.steps.iter().any(|step| matches!(step, Step::Index(Value::Number(_))));
    let attributes = if picks_a_block { last_seen() } else { Node::default() };
    let mut node = &attributes[&reference.root];
    for step in &reference.steps {
        let is_in_tags = names.ends_with("tags") || names.ends_with("tags_all");
        match step {
            Step::Name(key) if is_in_tags => {
                return Err(format!("Terraform ignores nothing for {names}.{key}; write {names}[{key:?}]"));
            }
            Step::Index(Value::String(key)) if is_in_tags => extent.tags = Some(TagKeys::Exactly(key.clone())),
            Step::Name(name) | Step::Index(Value::String(name)) => {
                extent.path += &format!(".{name}");
                names += &format!(".{name}");
                node = &node[name];
            }
            Step::Index(Value::Number(position)) => {
                node = node.items().get(*position as usize).unwrap_or(&NULL);
                let list_key = Type::named(type_name).and_then(|(_, of_type)| of_type.list_key(&names));
                if let Some(key) = list_key.and_then(|list_key| node[list_key].text()) {
                    extent.path += &format!("[{key}]");
                }
            }
            Step::Index(_) => return Err("ignore_changes takes only literal keys".into()),
        }
    }
    Ok(extent)
}

/// Whether the code gives one of the [`SIGNALS`] another value than was applied.
fn has_changed(site: &Site, name: &str, key: &Key, stored: &StoredInstance) -> bool {
    let Some((_, arguments)) = SIGNALS.iter().find(|(type_name, _)| *type_name == stored.instance.type_name) else {
        return false;
    };
    let Some(block) = site.block(name).filter(|block| block.body.blocks_of("lifecycle").next().is_none()) else {
        return false;
    };
    let Some(each) = site.expansion(name, block).each(key) else { return false };
    let site = site.within(each);
    arguments.iter().filter_map(|name| block.body.argument(name)).any(|argument| {
        let applied = &stored.attributes()[&argument.name];
        // An attribute of any type is stored beside its type.
        let applied = if applied.get("type").is_some() { applied.get("value").unwrap_or(applied) } else { applied };
        differs(&site.value_of(argument), &Value::from_node(applied))
    })
}
