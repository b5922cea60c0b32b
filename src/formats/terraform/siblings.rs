//! Finds the resources of one state that change those that we compare.

use std::collections::HashMap;

use super::instance::Instance;
use super::{Sibling, Type};
use crate::document::{Node, Str};

/// Their attributes, by their type and the id of what they act on.
pub struct Siblings(HashMap<(&'static str, Str), Vec<Node>>);

impl Siblings {
    pub fn new(instances: &[Instance]) -> Self {
        let mut index: HashMap<_, Vec<Node>> = HashMap::new();
        let types: Vec<&Sibling> = Type::all().flat_map(|(_, of_type)| of_type.siblings).collect();
        for instance in instances {
            let Some(sibling) = types.iter().find(|sibling| sibling.name == instance.type_name) else { continue };
            let attributes = instance.attributes();
            if let Some(target) = attributes[sibling.its_attribute].word().map(Str::from) {
                index.entry((sibling.name, target)).or_default().push(attributes);
            }
        }
        Self(index)
    }

    pub fn apply(&self, of_type: &Type, attributes: &mut Node) {
        for sibling in of_type.siblings {
            if let Some(id) = attributes[sibling.our_attribute].word()
                && let Some(all) = self.0.get(&(sibling.name, id.into()))
            {
                (sibling.apply)(attributes, all);
            }
        }
    }
}
