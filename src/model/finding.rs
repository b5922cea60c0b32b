//! The results of a comparison. These types are the JSON report's, and are stored as such.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Declared, Difference, FindingKind, OwnerKind, Replacement, ResourceKind, Rollout, Scope, Status, Str, Time, some_of,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Resource {
    pub kind: ResourceKind,
    /// `None` when unbound.
    pub id: Option<Str>,
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<Str>,
}

impl Resource {
    /// `scope` is written `provider/account/region`, and `None` admits any.
    pub fn is_in(&self, scope: Option<&str>) -> bool {
        scope.is_none_or(|scope| self.scope.to_string() == scope)
    }
}

/// The group, controller, fleet, stack or source that answers for a resource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Owner {
    #[serde(rename = "owner")]
    pub name: Str,
    #[serde(rename = "owner_kind")]
    pub kind: OwnerKind,
}

/// A resource as one declaration, or its owner, sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Subject {
    pub resource: Resource,
    pub declared: Option<Declared>,
    #[serde(flatten)]
    pub owner: Option<Owner>,
}

/// What tells one subject of a scope from another: never a file or a line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubjectKey<'a> {
    pub kind: ResourceKind,
    pub id: Option<&'a str>,
    pub declaration: Option<DeclarationKey<'a>>,
    /// Roots and workspaces share addresses, so where the id does not tell their declarations apart, this does.
    pub owner: Option<&'a str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeclarationKey<'a> {
    pub source: &'a str,
    pub address: &'a str,
}

impl Subject {
    pub fn key(&self) -> SubjectKey<'_> {
        let declaration = self.declared.as_ref().map(|at| DeclarationKey { source: &at.source, address: &at.address });
        let id = self.resource.id.as_deref();
        let is_of_a_root = self.declared.as_ref().is_some_and(|at| at.root.is_some());
        let is_twin = self.declared.as_ref().is_some_and(|at| at.twin);
        let needs_owner = is_twin || (id.is_none() && is_of_a_root);
        let owner = if needs_owner { self.owner.as_ref().map(|owner| &*owner.name) } else { None };
        SubjectKey { kind: self.resource.kind, id, declaration, owner }
    }

    /// What tells it from every other subject of a report.
    pub fn identity(&self) -> (&Scope, SubjectKey<'_>) {
        (&self.resource.scope, self.key())
    }

    /// Its owner's name, as metrics give it.
    pub fn owner_or_empty(&self) -> &str {
        self.owner.as_ref().map_or("", |owner| &owner.name)
    }

    /// What its history and its page go by: its id, or for want of one a digest.
    pub fn handle(&self) -> Str {
        self.resource.id.clone().unwrap_or_else(|| self.digest(""))
    }

    /// Of one resource's subjects, the lowest stands for it: the one under its group or fleet, if there is one.
    pub fn precedence(&self) -> impl Ord + '_ {
        (self.declared.is_some(), self.key())
    }

    /// Sorts declared resources as their files do, and the rest by owner.
    pub fn place(&self) -> impl Ord + '_ {
        let declared = self.declared.as_ref().map(|declared| (&declared.file, declared.line));
        (declared.is_none(), declared, &self.owner, self.key())
    }

    /// The same in every scan, on every machine.
    pub fn digest(&self, kind: &str) -> Str {
        let SubjectKey { kind: resource_kind, id, declaration, owner } = self.key();
        let DeclarationKey { source, address } = declaration.unwrap_or_default();
        let scope = &self.resource.scope;
        let mut hasher = blake3::Hasher::new();
        for part in [
            scope.provider.as_str(),
            &scope.account,
            &scope.region,
            resource_kind.as_str(),
            id.unwrap_or(""),
            kind,
            source,
            address,
        ] {
            hasher.update(part.as_bytes()).update(&[0]);
        }
        hasher.update(owner.unwrap_or_default().as_bytes());
        hasher.finalize().to_hex()[..16].into()
    }
}

/// A remark on a resource. In JSON it is text, and a conflict starts with `conflict: `.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Note {
    Plain(String),
    /// Several declarations say what is wanted of it.
    Conflict(String),
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        match text.strip_prefix("conflict: ") {
            Some(rest) => Self::Conflict(rest.into()),
            None => Self::Plain(text),
        }
    }
}

impl From<Note> for String {
    fn from(note: Note) -> Self {
        match note {
            Note::Plain(text) => text,
            Note::Conflict(text) => format!("conflict: {text}"),
        }
    }
}

impl std::fmt::Display for Note {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&String::from(self.clone()))
    }
}

/// One line of the report's `resources`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Checked {
    #[serde(flatten)]
    pub subject: Subject,
    pub status: Status,
    /// Its declaration could not be read whole, so the status rests on what was last declared.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    pub unverified: Vec<Unverified>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub note: Option<Note>,
    /// Of a launch template or its version: the groups and fleets that launch from the template.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub launched_by: Vec<Str>,
    /// Its declaration's, where no live resource was seen and there is no finding to give them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub declared_tags: BTreeMap<Str, Str>,
}

impl Checked {
    /// The ids of those of `all` that are of this kind.
    pub fn ids(all: &[Self], kind: ResourceKind) -> impl Iterator<Item = &Str> {
        let resources = all.iter().map(|checked| &checked.subject.resource);
        resources.filter(move |resource| resource.kind == kind).filter_map(|resource| resource.id.as_ref())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Unverified {
    pub field: String,
    pub reason: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Finding {
    pub id: Str,
    pub kind: FindingKind,
    #[serde(flatten)]
    pub subject: Subject,
    pub replacement: Replacement,
    pub message: String,
    pub since: Time,
    /// The last scan could not see some or all of it, so it stands as it was.
    pub stale: bool,
    pub differences: Vec<Difference>,
    /// The instances that an unbound declaration could mean.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lineage: Option<Lineage>,
    /// The rollout of the resource or of its group, if one is under way or the last one did not succeed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rollout: Option<Rollout>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exposes: Option<Exposure>,
    /// What to do, most urgent first. A member of a group or fleet has this in its `lineage`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub advice: Vec<Advice>,
    /// The live resource's, or those that it last had if it is gone.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<Str, Str>,
    /// Its declaration's, where the live resource lacks them or has other values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub declared_tags: BTreeMap<Str, Str>,
    /// Under `ignored`: the reasons that the rules give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Which version of a template an instance came from, and which its owner launches today.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Lineage {
    pub template_id: Str,
    pub template_name: Option<Str>,
    pub current_version: u64,
    pub launched_template_id: Option<Str>,
    pub launched_version: Option<u64>,
    pub rollout: Option<Rollout>,
    /// The least disruptive AWS CLI command that clears the finding. fleetdrift never runs it.
    pub command: Option<String>,
    /// What to know before running the command; or, where there is none, what to do instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// The machines that a security group's rules apply to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Exposure {
    pub instance_count: usize,
    /// The first of them.
    pub instances: Vec<Str>,
    /// How many Auto Scaling groups and fleets they are in.
    pub group_count: usize,
    /// The first of them.
    pub groups: Vec<Str>,
}

impl Exposure {
    pub const MOST_NAMED: usize = 100;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Advice {
    /// An AWS CLI command. fleetdrift never runs it.
    pub command: Option<String>,
    /// What to know before running the command; or, where there is none, what to do instead.
    pub warning: String,
}

impl Advice {
    pub fn run(command: impl ToString, warning: impl Into<String>) -> Self {
        Self { command: Some(command.to_string()), warning: warning.into() }
    }

    /// No command is safe to give.
    pub fn instead(warning: impl Into<String>) -> Self {
        Self { command: None, warning: warning.into() }
    }
}

impl FindingKind {
    /// The kinds that someone's call must have brought about.
    pub const CAUSED: [Self; 3] = [Self::Drift, Self::Missing, Self::Unmanaged];
}

impl Finding {
    pub fn new(kind: FindingKind, subject: Subject, message: String, since: Time) -> Self {
        Self {
            id: subject.digest(kind.as_str()),
            kind,
            subject,
            replacement: Replacement::None,
            message,
            since,
            stale: false,
            differences: Vec::new(),
            candidates: Vec::new(),
            lineage: None,
            rollout: None,
            exposes: None,
            advice: Vec::new(),
            tags: BTreeMap::new(),
            declared_tags: BTreeMap::new(),
            reason: None,
        }
    }

    pub fn has_a_cause(&self) -> bool {
        FindingKind::CAUSED.contains(&self.kind)
    }

    pub fn is_open_to_world(&self) -> bool {
        self.differences.first().is_some_and(|difference| difference.open_to_world)
    }

    /// Lower is worse: what is open to the world, then what is gone, then what needs replacing, then the rest by kind.
    pub fn rank(&self) -> (bool, bool, Replacement, FindingKind) {
        (!self.is_open_to_world(), !self.kind.is_loss(), self.replacement, self.kind)
    }

    pub fn mark_stale(&mut self) {
        self.stale = true;
        for difference in &mut self.differences {
            difference.stale = true;
        }
    }

    /// Takes over the times of the same finding as it was open before. A field that did not differ then does so `now`.
    pub fn continue_from(&mut self, old: &Self, now: Time) {
        self.since = old.since;
        let mut by_field: HashMap<&str, Vec<&Difference>> = HashMap::new();
        for difference in &old.differences {
            by_field.entry(&difference.field).or_default().push(difference);
        }
        for difference in &mut self.differences {
            let Some(before) = by_field.get(&*difference.field) else {
                difference.since = Some(now);
                continue;
            };
            difference.since = Some(before[0].since.unwrap_or(old.since));
            if self.kind == FindingKind::Drift {
                let live = difference.live.shown();
                difference.changed_at = match before.iter().find(|one| one.live.shown() == live) {
                    Some(same) => same.changed_at,
                    None => Some(now),
                };
            }
        }
    }

    pub fn add_differences(&mut self, mut more: Vec<Difference>) {
        if !more.is_empty() {
            more.append(&mut self.differences);
            self.set_differences(more);
        }
    }

    /// Sets the differences, and the replacement and message that follow from them.
    pub fn set_differences(&mut self, mut differences: Vec<Difference>) {
        differences.sort_by(|a, b| (a.rank(), &*a.field).cmp(&(b.rank(), &*b.field)));
        for difference in &mut differences {
            difference.since.get_or_insert(self.since);
        }
        let mut fields: Vec<_> = differences.iter().map(|difference| &difference.field).collect();
        // A change of a specification has a difference for each line that it hits.
        fields.dedup();
        let names = some_of(fields, 4);
        self.message = match (self.kind, &self.subject.declared) {
            (FindingKind::SpecChange, _) => format!("the specification changed for {names}"),
            (FindingKind::Outdated, _) => format!("what would be launched today differs in {names}"),
            (FindingKind::CannotLaunch, _) => format!("its next launch names what cannot be used, in {names}"),
            (FindingKind::Retiring, _) => match differences.iter().find_map(|difference| difference.due_at) {
                Some(due_at) => format!("it is scheduled to be stopped or retired from {}", due_at.format("%F %R UTC")),
                None => "it is scheduled to be stopped or retired".to_owned(),
            },
            (FindingKind::OldImage, _) => "its image is older than the policy allows".to_owned(),
            (_, Some(_)) => format!("differs from its declaration in {names}"),
            (_, None) => format!("changed after launch in {names}"),
        };
        if self.kind != FindingKind::SpecChange {
            self.replacement = differences.iter().map(Difference::replacement).min().unwrap_or(Replacement::None);
        }
        self.stale = differences.iter().any(|difference| difference.stale);
        self.differences = differences;
    }
}
