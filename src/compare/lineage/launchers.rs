//! Groups and fleets, indexed by what they launch and whom they list.

use std::collections::{BTreeSet, HashMap};

use super::TemplateRef;
use crate::compare::Context;
use crate::model::{DEFAULT_ALIAS, Estate, Fields, Owner, OwnerKind, ResourceKind, Str};

/// A group or fleet, and the ways in which it can launch an instance.
pub struct Launcher<'a> {
    pub kind: ResourceKind,
    pub owner_kind: OwnerKind,
    pub name: &'a str,
    pub fields: &'a Fields,
    pub options: Vec<LaunchOption<'a>>,
    /// The instances that its own answer lists.
    pub members: Vec<&'a Str>,
    /// Its members are all in service, on one version.
    pub is_settled: bool,
    /// It launched once, as an instant fleet does, and never will again.
    pub is_spent: bool,
}

#[derive(Clone, Copy)]
pub struct LaunchOption<'a> {
    pub template: TemplateRef<'a>,
    pub overrides: &'a Fields,
}

impl<'a> Launcher<'a> {
    pub fn owner(&self) -> Owner {
        Owner { name: self.name.into(), kind: self.owner_kind }
    }

    /// The id or name of each template that it launches from, and the version as it asks for it.
    pub fn templates(&self) -> BTreeSet<(&'a str, &'a str)> {
        self.options.iter().map(|option| (option.template.id_or_name, option.template.version)).collect()
    }
}

pub struct Launchers<'a> {
    all: Vec<Launcher<'a>>,
    by_name: HashMap<(ResourceKind, &'a str), usize>,
    by_member: HashMap<(ResourceKind, &'a str), usize>,
}

impl<'a> Launchers<'a> {
    pub fn new(estate: &'a Estate) -> Self {
        let mut all = Vec::new();
        for (kind, rules) in crate::kinds::of_cloud(estate.scope.provider).filter(|(_, rules)| rules.launches()) {
            all.extend(estate.all(kind).iter().filter_map(|(id, live)| rules.launcher(estate, id, live)));
        }
        all.sort_by_key(|launcher| launcher.owner_kind);
        let mut by_name = HashMap::new();
        let mut by_member = HashMap::new();
        for (position, launcher) in all.iter().enumerate() {
            by_name.insert((launcher.kind, launcher.name), position);
            by_member.extend(launcher.members.iter().map(|id| ((launcher.kind, Str::as_str(id)), position)));
        }
        Self { all, by_name, by_member }
    }

    pub fn all(&self) -> &[Launcher<'a>] {
        &self.all
    }

    pub fn named(&self, kind: ResourceKind, name: &str) -> Option<&Launcher<'a>> {
        let by_name: &HashMap<(ResourceKind, &str), usize> = &self.by_name;
        Some(&self.all[*by_name.get(&(kind, name))?])
    }

    /// The launcher of this kind whose own answer lists the instance.
    pub fn listing(&self, kind: ResourceKind, instance: &str) -> Option<&Launcher<'a>> {
        let by_member: &HashMap<(ResourceKind, &str), usize> = &self.by_member;
        Some(&self.all[*by_member.get(&(kind, instance))?])
    }

    /// Whether any of them would launch this template's default version.
    pub fn use_default_of(&self, context: &Context, template: &str) -> bool {
        let options = self.all.iter().filter(|launcher| !launcher.is_spent).flat_map(|launcher| &launcher.options);
        let mut on_default = options.filter(|option| option.template.version == DEFAULT_ALIAS);
        on_default.any(|option| context.template_id(option.template.id_or_name) == Some(template))
    }
}
