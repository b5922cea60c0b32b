//! Tells from the listings alone which stacks are likely to be a template's, so that the others need not be read.

use std::collections::{BTreeSet, HashMap};

use super::{LogicalId, StackTags, Template};
use crate::model::{Estate, ResourceKind, Stack};

/// The names of stacks, by what shows of their templates.
#[derive(Default)]
pub struct Likely<'a> {
    by_heading: HashMap<Heading<'a>, Vec<&'a str>>,
    /// From the tags of live resources.
    by_logical_id: HashMap<&'a str, BTreeSet<&'a str>>,
}

/// What the listing of stacks repeats of each one's template.
#[derive(PartialEq, Eq, Hash)]
struct Heading<'a> {
    parameters: BTreeSet<&'a str>,
    /// Only its ASCII letters and digits, since the API garbles some of the rest. It is empty if there are parameters,
    /// which tell enough and are edited less often.
    description: String,
}

impl<'a> Heading<'a> {
    fn new(parameters: impl Iterator<Item = &'a str>, description: Option<&str>) -> Self {
        let parameters = BTreeSet::from_iter(parameters);
        let description = if parameters.is_empty() { description.unwrap_or_default() } else { "" };
        Self { parameters, description: description.chars().filter(char::is_ascii_alphanumeric).collect() }
    }

    fn of_stack(stack: &'a Stack) -> Self {
        Self::new(stack.parameters.keys().map(|name| name.as_str()), stack.description.as_deref())
    }

    fn of_template(template: &'a Template) -> Self {
        let parameters = template.body["Parameters"].entries().iter().map(|(name, _)| name.as_str());
        Self::new(parameters, template.body["Description"].text())
    }
}

impl<'a> Likely<'a> {
    pub fn of(estate: &'a Estate, tags: &StackTags) -> Self {
        let mut likely = Self::default();
        for stack in estate.stacks.values() {
            likely.by_heading.entry(Heading::of_stack(stack)).or_default().push(&stack.name);
        }
        for live in ResourceKind::ALL.iter().flat_map(|kind| estate.all(*kind).values()) {
            if let Some(stack) = live.tag(tags.stack)
                && let Some(logical_id) = live.tag(tags.logical_id)
            {
                likely.by_logical_id.entry(logical_id).or_default().insert(stack);
            }
        }
        likely
    }

    /// Those that have its heading, and those in which a live resource has one of its logical ids.
    /// Any other stack was deployed from another text, and has nothing running that says it is this template's.
    pub fn stacks_of(&self, template: &'a Template, ids: &[LogicalId]) -> Vec<&'a str> {
        let by_heading = self.by_heading.get(&Heading::of_template(template)).into_iter().flatten();
        let by_tags = ids.iter().filter_map(|id| self.by_logical_id.get(id.name.as_str())).flatten();
        by_heading.chain(by_tags).copied().collect()
    }
}
