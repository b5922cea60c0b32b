//! What someone wants of one resource, whatever format said it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Action, Fields, Format, OnChange, Owner, OwnerKind, Place, Resource, ResourceKind, Stack, Str, Subject, Unknown,
};
use super::{Body, Ignored, Origin, SharedPolicy, Sighting, Trigger};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declaration {
    #[serde(flatten)]
    pub at: Declared,
    /// Its type, in the format's own words.
    #[serde(rename = "type")]
    pub type_name: Str,
    pub kind: ResourceKind,
    pub owner: Owner,
    pub place: Place,
    pub identity: Identity,
    pub fields: Fields,
    /// Its fields' lines are counted from the line after this one, so that declarations which are written alike can
    /// share their entries.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub lines_before: u32,
    pub gaps: Vec<Gap>,
    pub policy: SharedPolicy,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub contributions: Vec<Contribution>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sighting: Option<Box<Sighting>>,
    /// Kept only to be held against a specification. It may hold secrets, so it is never stored.
    #[serde(skip)]
    pub body: Option<Arc<Body>>,
}

/// What another declaration adds to the same resource, such as a tag or a member of a set. It is no drift.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contribution {
    /// The other declaration's address.
    pub by: Str,
    pub fields: Fields,
}

impl Declaration {
    /// For one that has been read whole.
    pub fn shared(mut self) -> Arc<Self> {
        self.policy.share();
        Arc::new(self)
    }

    /// The line in the file that one of its fields is written on, if that is known.
    pub fn line_of(&self, origin: &Origin) -> Option<u32> {
        if origin.line == 0 { None } else { Some(self.lines_before + origin.line) }
    }

    pub fn belong_to(&mut self, stack: &Stack) {
        self.owner = Owner { name: stack.name.clone(), kind: OwnerKind::Stack };
        self.policy.busy = stack.is_busy().then(|| format!("its stack is {}", stack.status));
    }

    /// What it is about, as far as it says itself.
    pub fn subject(&self) -> Subject {
        let id = self.identity.id().cloned();
        let resource = Resource { kind: self.kind, id, scope: self.place.scope(), name: None };
        Subject { resource, declared: Some(self.at.clone()), owner: Some(self.owner.clone()) }
    }
}

/// Where a declaration stands. Its source and address name it; the file and line only help to find it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Declared {
    pub source: Str,
    pub format: Format,
    pub address: Str,
    pub file: Arc<str>,
    pub line: u32,
    /// Its Terraform workspace, where its code was read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace: Option<Str>,
    /// The folder of its root module.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root: Option<Arc<str>>,
    /// The state or plan that was read with that root's code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<Arc<str>>,
    /// Another workspace or stack of its source declares the same resource at the same address.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub twin: bool,
}

impl Declared {
    /// Its address, without the number that a report adds where overlays share one, as in `web (2)`.
    pub fn written_address(&self) -> &str {
        match self.address.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")) {
            Some((address, number)) if number.parse::<usize>().is_ok() => address,
            _ => &self.address,
        }
    }

    /// The file without which it is not known. Code is shared by states, and declares nothing without one.
    pub fn read_from(&self) -> &Arc<str> {
        self.state.as_ref().unwrap_or(&self.file)
    }
}

/// What ties a declaration to a live resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Identity {
    Id(Str),
    /// The one instance that has this `Name` tag.
    NameTag(Str),
    /// A launch template's name. `created` once its tool has recorded that it exists.
    Name {
        name: Str,
        created: bool,
    },
    /// A version of the template with this id or name.
    Version {
        template: Str,
        number: Option<u64>,
    },
    /// Its stack would say, and could not be read.
    Unseen(Arc<str>),
    /// Its tool has yet to create it, or has seen that it is gone. The text says so.
    Absent(String),
    /// Nothing does, for this reason.
    None(String),
}

impl Identity {
    pub fn id(&self) -> Option<&Str> {
        if let Self::Id(id) = self { Some(id) } else { None }
    }
}

/// Something declared that cannot be compared: a field that we do not know, or a block that could not be worked out.
/// It covers every field whose name starts with `field`, and `*` covers them all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub field: String,
    pub reason: Unknown,
    /// The field that a misspelt one was probably meant to be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meant: Option<String>,
}

pub const EVERY_FIELD: &str = "*";

/// Whether `field` is `outer` or lies inside it.
pub fn within(field: &str, outer: &str) -> bool {
    outer == EVERY_FIELD
        || field.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

impl Gap {
    /// The name of the field, block or list that it leaves unknown.
    pub fn extent(&self) -> &str {
        self.meant.as_ref().unwrap_or(&self.field)
    }

    pub fn covers(&self, field: &str) -> bool {
        within(field, self.extent())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    /// It owns its resource and declares nothing, for this reason.
    pub owns_only: Option<String>,
    /// It cannot be compared just now, as while its tool is changing it, so nothing new is raised.
    pub busy: Option<String>,
    /// Its tool applies no change, for this reason.
    pub frozen: Option<String>,
    /// Its tool's own check counts tags that it did not declare.
    pub extra_tags_drift: bool,
    /// The same, for the tags of an instance's root volume.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub extra_root_volume_tags_drift: bool,
    /// The tags whose values come from the provider's defaults, and not from the resource's own code.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub default_tag_keys: Vec<Str>,
    /// A template version that inherits from another: only what it says is compared.
    pub inherits: bool,
    pub user_data_replaces: bool,
    /// Tags that it does not declare, and that are no drift, such as its stack's.
    pub tolerated_tags: Vec<Str>,
    /// Fields that its tool sets at creation and then leaves alone.
    pub seeded: Vec<String>,
    /// Its values are what its tool last saw, not what anyone wrote.
    pub last_seen: bool,
    /// Its text came through CloudFormation's API, so a `?` may stand for another character.
    pub garbled: bool,
    pub garbled_user_data: bool,
    /// A ROS group with `UpdatePolicy: ForAllInstances`.
    pub updates_all_members: bool,
    /// What its tool does to a group when what the group launches changes, if more than update it.
    pub on_launch_change: Option<Action>,
    /// Its secondary addresses are those that its tool saw, whether someone declared them or a CNI assigned them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub echoes_addresses: bool,
    /// The device and the id of each data volume that its tool saw on it, whoever had attached that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub seen_volumes: Vec<(Str, Str)>,
    /// Its tool's next apply will do away with the resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removal: Option<Removal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<Ignored>,
    /// Its tool ignores some tags, and which ones is not known.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignores_unknown_tags: bool,
    /// Its code cannot be read just now, so what equals its tool's last sight of it may still differ from the code.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_its_code: bool,
    /// It was read in an earlier scan, and stands in for a file that cannot be read now.
    #[serde(skip)]
    pub is_last_good: bool,
    /// How many other resources its code makes from the same lines.
    #[serde(skip_serializing_if = "is_zero")]
    pub shares_block_with: usize,
    /// What makes its tool refuse to destroy or replace it, and where that stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protected_by: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<Trigger>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub looked_up: Vec<LookedUp>,
    /// The version of its tool, or of the tool's provider, where its files pin one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_version: Option<Str>,
    /// It is a Spot request with this id, and owns whichever instance fulfils it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spot_request: Option<Str>,
    #[serde(skip)]
    pub on_change: OnChange,
    /// It does not declare its resource, and only adds to it, as a standalone rule or an attachment does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub contributes: bool,
    /// The lists from which its tool removes whatever it does not declare.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub enforced_lists: Vec<Str>,
    /// The lists that it has as its tool last saw them, with what other declarations, or nobody, put there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub echoed_lists: Vec<Str>,
}

/// An image that its stack looks up in a parameter at each deployment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LookedUp {
    pub name: Str,
    /// What the parameter held at the last deployment.
    pub deployed: Str,
}

fn is_zero<Number: Default + PartialEq>(number: &Number) -> bool {
    *number == Number::default()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Removal {
    Destroy,
    /// `because` ends the sentence "It is replaced because".
    Replace {
        because: String,
    },
}

/// An error or a warning, with as much as is known of where it lies.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Problem {
    pub scope: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Str>,
    pub file: Option<Arc<str>>,
    pub line: Option<u32>,
    pub message: String,
    /// It bears on all that is in its file or, if it has none, in its scope.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub affects_all: bool,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: super::without_passwords(&message.into()), ..Self::default() }
    }

    pub fn at(file: &Arc<str>, line: u32, message: impl Into<String>) -> Self {
        let file = if file.contains('@') { super::without_passwords(file).into() } else { file.clone() };
        Self { file: Some(file), line: (line > 0).then_some(line), ..Self::new(message) }
    }

    pub fn of(scope: impl fmt::Display, message: impl Into<String>) -> Self {
        Self { scope: Some(scope.to_string()), ..Self::new(message) }
    }

    pub fn affecting_all(self) -> Self {
        Self { affects_all: true, ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.line, &self.scope) {
            (Some(file), Some(line), _) => write!(formatter, "{file}:{line}: ")?,
            (Some(file), None, _) => write!(formatter, "{file}: ")?,
            (None, _, Some(scope)) => write!(formatter, "{scope}: ")?,
            (None, _, None) => {}
        }
        formatter.write_str(&self.message)
    }
}

/// Declared types or files that were passed over on purpose.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
pub struct NotCompared {
    pub source: Str,
    /// A type in its format's own words, or a file or folder.
    pub what: String,
    pub count: usize,
    pub reason: String,
    /// It could be compared once it is rendered, and the reason has the command for that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub can_be_rendered: bool,
}

/// Errors make a job incomplete; warnings do not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Problems {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_compared: Vec<NotCompared>,
}

impl Problems {
    pub fn append(&mut self, mut more: Self) {
        self.errors.append(&mut more.errors);
        self.warnings.append(&mut more.warnings);
        self.not_compared.append(&mut more.not_compared);
    }

    pub fn sort(&mut self) {
        for list in [&mut self.errors, &mut self.warnings] {
            list.sort();
            list.dedup();
        }
        self.not_compared = NotCompared::summed(std::mem::take(&mut self.not_compared));
    }
}

impl NotCompared {
    /// One line for each source, type and reason, in order.
    pub fn summed(all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut counts = std::collections::BTreeMap::new();
        for one in all {
            *counts.entry(Self { count: 0, ..one }).or_default() += one.count;
        }
        counts.into_iter().map(|(one, count)| Self { count, ..one }).collect()
    }
}
