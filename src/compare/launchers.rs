//! Groups and fleets, indexed by what they launch and whom they list.

use std::collections::{BTreeSet, HashMap};

use super::Judge;
use super::fleets::{GROUP_TEMPLATE, LAUNCH_TEMPLATE, MIXED_TEMPLATE};
use super::templates::TemplateRef;
use crate::kinds::aws::auto_scaling_group as group;
use crate::kinds::aws::fleet;
use crate::kinds::aws::launcher as launch;
use crate::kinds::template;
use crate::model::{DEFAULT_ALIAS, Estate, Fields, OwnerKind, ResourceKind, Value};

/// A group or fleet, and the ways in which it can launch an instance.
pub struct Launcher<'a> {
    pub kind: OwnerKind,
    pub name: &'a str,
    pub fields: &'a Fields,
    pub options: Vec<LaunchOption<'a>>,
    /// Its members are all in service, on one version.
    pub settled: bool,
}

#[derive(Clone, Copy)]
pub struct LaunchOption<'a> {
    pub template: TemplateRef<'a>,
    pub overrides: &'a Fields,
}

pub struct Launchers<'a> {
    pub by_name: HashMap<(OwnerKind, &'a str), Launcher<'a>>,
    by_member: HashMap<&'a str, (OwnerKind, &'a str)>,
    estate: &'a Estate,
}

pub fn launchers(estate: &Estate) -> impl Iterator<Item = Launcher<'_>> {
    let reference = |fields, parts| TemplateRef::read(fields, parts).and_then(Result::ok);
    let options = move |template: Option<_>, overrides| {
        let overrides = Some(Value::records(overrides))
            .filter(|all| !all.is_empty())
            .unwrap_or(std::slice::from_ref(Fields::EMPTY));
        overrides.iter().filter_map(move |overrides| {
            Some(LaunchOption { template: reference(overrides, LAUNCH_TEMPLATE).or(template)?, overrides })
        })
    };
    let groups = estate.all(ResourceKind::Group).iter().map(move |(name, fields)| {
        // A group takes on a refresh's desired configuration only when the refresh has succeeded.
        let desired = estate.rollouts.get(name).map(|rollout| &rollout.desired);
        let wanted = desired.filter(|desired| !desired.entries().is_empty()).unwrap_or(fields);
        let template = reference(wanted, GROUP_TEMPLATE).or(reference(wanted, MIXED_TEMPLATE));
        let versions = fields.each(group::MEMBER_VERSION);
        let settled = fields.each(group::MEMBER_STATE).iter().all(|state| state.value.text() == Some("InService"))
            && versions.iter().all(|version| version.value == versions[0].value);
        Launcher {
            kind: OwnerKind::Group,
            name,
            fields,
            options: options(template, wanted.value(group::OVERRIDES)).collect(),
            settled,
        }
    });
    let alive = |fields: &Fields| {
        !fields.is_true(template::LOST) && !fields.text(fleet::STATE).is_some_and(|state| state.starts_with("deleted"))
    };
    let fleets =
        estate.all(ResourceKind::Fleet).iter().filter(move |(_, fields)| alive(fields)).map(move |(name, fields)| {
            let configs = fields.value(fleet::CONFIGS).records().iter();
            let options = configs
                .flat_map(|config| options(reference(config, LAUNCH_TEMPLATE), config.value(launch::OVERRIDES)))
                .collect();
            Launcher { kind: OwnerKind::Fleet, name, fields, options, settled: true }
        });
    groups.chain(fleets)
}

impl<'a> Launcher<'a> {
    /// The id or name of each template that it launches from, and the version as it asks for it.
    pub fn templates(&self) -> BTreeSet<(&'a str, &'a str)> {
        self.options.iter().map(|option| (option.template.id_or_name, option.template.version)).collect()
    }

    pub fn is_instant(&self) -> bool {
        self.fields.text(fleet::TYPE) == Some("instant")
    }
}

impl<'a> Launchers<'a> {
    pub fn new(estate: &'a Estate) -> Self {
        let by_name: HashMap<_, _> =
            launchers(estate).map(|launcher| ((launcher.kind, launcher.name), launcher)).collect();
        let mut by_member = HashMap::new();
        for (owner, launcher) in &by_name {
            let in_group = launcher.fields.each(group::MEMBER_STATE).iter().map(|entry| &entry.path.key);
            by_member.extend(
                in_group.chain(launcher.fields.value(fleet::MEMBERS).members()).map(|id| (id.as_str(), *owner)),
            );
        }
        Self { by_name, by_member, estate }
    }

    /// Whether a fleet is known to be deleted, and to have left its instances running.
    pub fn has_let_go(&self, fleet: &str) -> bool {
        let Some(fields) = self.estate.get(ResourceKind::Fleet, fleet) else { return false };
        fields.is_true(template::LOST) || matches!(fields.text(fleet::STATE), Some("deleted" | "deleted_running"))
    }

    /// The group or fleet whose own answer lists this instance.
    pub fn listing(&self, instance: &str) -> Option<(OwnerKind, &'a str)> {
        self.by_member.get(instance).copied()
    }

    pub fn use_default_of(&self, judge: &Judge, template: &str) -> bool {
        let mut options =
            self.by_name.values().filter(|launcher| !launcher.is_instant()).flat_map(|launcher| &launcher.options);
        options.any(|option| {
            option.template.version == DEFAULT_ALIAS && judge.template_id(option.template.id_or_name) == Some(template)
        })
    }
}
