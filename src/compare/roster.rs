//! Makes a scope's roster from the fields of its instances.

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::Arc;

use super::is_gone;
use crate::model::{Estate, Fields, Instance, Provider, ResourceKind, Roster, Setup, SharedTags, Str};

pub struct RosterBuilder {
    provider: Provider,
    roster: Roster,
    setups: HashSet<Arc<Setup>>,
    tags: HashSet<Arc<(Str, Str)>>,
}

pub fn roster(estate: &Estate) -> Roster {
    let mut builder = RosterBuilder::new(estate.scope.provider);
    for kind in RosterBuilder::kinds() {
        for (id, live) in estate.all(kind) {
            builder.add(kind, id, live);
        }
    }
    builder.finish()
}

impl RosterBuilder {
    pub fn new(provider: Provider) -> Self {
        Self { provider, roster: Roster::default(), setups: HashSet::new(), tags: HashSet::new() }
    }

    /// Those that a roster has anything of. A template's versions are many, and have no tags of their own.
    pub fn kinds() -> impl Iterator<Item = ResourceKind> {
        ResourceKind::ALL.iter().copied().filter(|kind| *kind != ResourceKind::Version)
    }

    pub fn add(&mut self, kind: ResourceKind, id: &str, live: &Fields) {
        if kind == ResourceKind::Instance {
            if !is_gone(live)
                && let Some(instance) = self.describe(id, live)
            {
                self.roster.instances.push(instance);
            }
            return;
        }
        if let (ResourceKind::Template, Some(name)) = (kind, live.name()) {
            self.roster.template_names.insert(id.into(), name.into());
        }
        if !live.tags().is_empty() {
            let tags = self.tags(live);
            self.roster.other_tags.entry(kind).or_default().insert(id.into(), tags);
        }
    }

    fn tags(&mut self, live: &Fields) -> SharedTags {
        SharedTags(live.tag_texts().map(|tag| shared(&mut self.tags, tag)).collect())
    }

    /// The instance as a roster has it, without adding it.
    pub fn describe(&mut self, id: &str, live: &Fields) -> Option<Instance> {
        let rules = ResourceKind::Instance.in_cloud(self.provider)?;
        let machine = rules.machine(live)?;
        let setup = Setup {
            image: machine.image.map(Str::from),
            instance_type: machine.instance_type.map(Str::from),
            state: machine.state.map(Str::from),
            launched_from: rules.launched_from(live).map(|(template, number)| (template.into(), number)),
        };
        Some(Instance {
            id: id.into(),
            name: live.name().map(Str::from),
            setup: shared(&mut self.setups, setup),
            tags: self.tags(live),
        })
    }

    pub fn finish(mut self) -> Roster {
        self.roster.instances.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        self.roster.instances.shrink_to_fit();
        self.roster
    }
}

fn shared<T: Eq + Hash>(known: &mut HashSet<Arc<T>>, value: T) -> Arc<T> {
    if let Some(equal) = known.get(&value) {
        return equal.clone();
    }
    let value = Arc::new(value);
    known.insert(value.clone());
    value
}
