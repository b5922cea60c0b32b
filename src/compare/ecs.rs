//! Compares Alibaba ECS instances with ROS's declarations. A clone's desired state is layered: what it inherits from
//! its source, then its launch template, then its own properties.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::observe::{Likeness, UNREPORTED, compare};
use super::sheet::{Mismatch, Sheet};
use super::templates::TemplateRef;
use crate::kinds::alibaba::instance::*;
use crate::model::{
    Action, Declaration, Entry, Estate, FieldId, Fields, FindingKind, Kind, Need, Path, Provider, Purpose,
    ResourceKind, Seen, StackResource, Value, has_members,
};
use crate::spec::Update;

/// What a clone takes from its source.
const INHERITED: [FieldId; 11] = [
    TYPE,
    IMAGE,
    BANDWIDTH_CHARGE,
    BANDWIDTH_OUT,
    SYSTEM_SIZE,
    SYSTEM_CATEGORY,
    SYSTEM_LEVEL,
    DISKS,
    VPC,
    SWITCH,
    GROUPS,
];
/// These reach a group's present members only under `UpdatePolicy: ForAllInstances`.
const BY_POLICY: [FieldId; 8] =
    [TYPE, IMAGE, SYSTEM_SIZE, SYSTEM_CATEGORY, USER_DATA, BANDWIDTH_CHARGE, BANDWIDTH_IN, BANDWIDTH_OUT];
const REFERENCES: [FieldId; 5] = [SOURCE, TEMPLATE_ID, TEMPLATE_NAME, TEMPLATE_VERSION, AMOUNT];

struct Want<'a> {
    value: Cow<'a, Value>,
    /// The declaration's own entry, or its reference to the source or template that gives the value.
    asked_by: Option<&'a Entry>,
    inherited: bool,
}

type Wants<'a> = BTreeMap<Path, Want<'a>>;

/// A later layer wins, and the two ways to give security groups stand for each other.
fn lay<'a>(wants: &mut Wants<'a>, fields: &'a Fields, through: Option<&'a Entry>) {
    if [GROUP, GROUPS].iter().any(|field| *fields.value(*field) != Value::None) {
        wants.retain(|path, _| ![GROUP, GROUPS].contains(&path.field));
    }
    if fields.entry(ZONE, "").is_some() {
        wants.remove(&SWITCH.into());
    }
    // ROS takes an empty value for one that was not given.
    let given = fields.entries().iter().filter(|entry| {
        entry.path.field.table() == crate::kinds::alibaba::instance::TABLE && entry.value != Value::None
    });
    for entry in given.filter(|entry| !REFERENCES.contains(&entry.path.field)) {
        wants.insert(
            entry.path.clone(),
            Want {
                value: Cow::Borrowed(&entry.value),
                asked_by: through.or(Some(entry)),
                inherited: through.is_some(),
            },
        );
    }
}

/// No tag is sure to mark a stack's instances, so while a list of members is unread, any instance could be on it.
pub fn has_unread_members(estate: &Estate) -> bool {
    let has_failed = |purpose| !estate.recorded && estate.unanswered(purpose).is_some();
    let is_unlisted =
        |one: &StackResource| has_members(&one.type_name) && one.physical_id.is_some() && one.members.is_none();
    let mut resources = estate.stacks.values().flat_map(|stack| &stack.resources).flat_map(|all| all.values());
    estate.scope.provider == Provider::Alibaba
        && ([Purpose::Stacks, Purpose::StackResources].into_iter().any(has_failed) || resources.any(is_unlisted))
}

impl<'a> Sheet<'a> {
    pub fn instance_group(&mut self, declaration: &'a Declaration) {
        if let Some(amount) = declaration.fields.entry(AMOUNT, "") {
            self.plain(amount, self.live.value(AMOUNT));
        }
    }

    pub fn ecs_instance(&mut self, declaration: &'a Declaration) {
        self.list_gaps(declaration);
        let (own, mut wants) = (&declaration.fields, Wants::new());
        if let Some(source) = own.entry(SOURCE, "") {
            self.inherit(source, &mut wants);
        }
        let through = [TEMPLATE_VERSION, TEMPLATE_ID, TEMPLATE_NAME].into_iter().find_map(|field| own.entry(field, ""));
        match TemplateRef::read(own, [TEMPLATE_ID, TEMPLATE_NAME, TEMPLATE_VERSION])
            .map(|reference| reference.and_then(|reference| self.version(&reference)))
        {
            Some(Ok(version)) => lay(&mut wants, version.data, through),
            Some(Err(reason)) => {
                // It may overrule anything that the source gives.
                wants.clear();
                self.template_unknown(reason);
            }
            None => {}
        }
        wants.retain(|path, _| !declaration.gaps.iter().any(|gap| gap.covers(&path.to_string())));
        lay(&mut wants, own, None);

        for (path, Want { value: expected, asked_by, inherited }) in &wants {
            let live = self.observe_ecs(path);
            let from_source = asked_by.is_some_and(|entry| entry.path.field == SOURCE);
            // An instance does not show what its source or template said when it was launched.
            let kind = if *inherited || self.reaches_only_new_members(declaration, path.field) {
                FindingKind::Outdated
            } else {
                FindingKind::Drift
            };
            let mismatch = Mismatch { kind, path, expected, live: &live, asked_by: *asked_by, inherited: *inherited };
            let likeness = match (expected.as_ref(), live.as_ref()) {
                (Value::Records(_), live) if !matches!(live, Value::Unknown(_)) => {
                    self.compare_one_by_one(mismatch);
                    continue;
                }
                // A clone gets only one of its source's groups, and an instance one of its zones.
                (Value::Set(any), Value::Set(live)) if path.field == ZONES || (path.field == GROUPS && from_source) => {
                    if live.iter().all(|member| any.contains(member)) {
                        Likeness::Equal
                    } else {
                        Likeness::Different
                    }
                }
                (expected, live) => compare(path, expected, live),
            };
            self.record(likeness, mismatch);
        }
    }

    fn inherit(&mut self, reference: &'a Entry, wants: &mut Wants<'a>) {
        let (estate, id) = (self.judge.estate, reference.value.text().unwrap_or_default());
        let listed = estate.get(ResourceKind::Instance, id);
        if listed.is_none() && !id.is_empty() {
            self.needs.extend([Need::Again(ResourceKind::Instance, id.into()), Need::Snapshot(id.into())]);
        }
        let source = listed.or(estate.former.get(id));
        for field in INHERITED {
            let value = match (source.map(|source| source.value(field)), &reference.value) {
                (None, Value::Unknown(_)) => Cow::Borrowed(&reference.value),
                (None, _) => {
                    Cow::Owned(Value::unknown(format!("its source {id} is gone, and no snapshot of it is stored")))
                }
                (Some(Value::None), _)
                    if field.seen.call() == Some(DESCRIBE_DISKS)
                        && source.is_some_and(|source| source.entry(SYSTEM_SIZE, "").is_none()) =>
                {
                    Cow::Owned(Value::unknown(format!("the disks of its source {id} were not read")))
                }
                (Some(Value::None), _) => continue,
                // A clone's disks have the source's sizes and categories, but names and devices of their own.
                (Some(Value::Records(disks)), _) => {
                    let shape = |disk: &Fields| {
                        Vec::from_iter(
                            [DISK_SIZE, DISK_CATEGORY].iter().filter_map(|field| disk.entry(*field, "").cloned()),
                        )
                        .into()
                    };
                    Cow::Owned(Value::Records(disks.iter().map(shape).collect()))
                }
                (Some(value), _) => Cow::Borrowed(value),
            };
            wants.insert(field.into(), Want { value, asked_by: Some(reference), inherited: true });
        }
    }

    fn observe_ecs(&mut self, path: &Path) -> Cow<'a, Value> {
        let call = match path.field.seen {
            Seen::Never(reason) => return Cow::Owned(Value::unknown(reason)),
            Seen::In(call, _) => call,
        };
        let unseen = self.judge.estate.unseen.get(&call);
        let was_read = match call {
            _ if call.is_per_resource() => {
                self.needs.push(if call == DESCRIBE_ROLES {
                    Need::Batch(call, self.id().into())
                } else {
                    Need::Attribute(self.id().into(), path.field)
                });
                false
            }
            _ if call == DESCRIBE_DISKS => self.live.entry(SYSTEM_SIZE, "").is_some(),
            _ => unseen.is_none(),
        };
        match self.live.at(path) {
            Some(value) => Cow::Borrowed(value),
            None if was_read && path.field.optional => Cow::Owned(Value::None),
            None => Cow::Owned(Value::unknown(unseen.cloned().unwrap_or(UNREPORTED.into()))),
        }
    }

    /// Whether ROS can update a property, and the version of the rules that says so.
    fn is_updatable(&self, declaration: &Declaration, field: FieldId) -> (bool, String) {
        let field = field.table().list().unwrap_or(field);
        let property = field
            .spellings(
                declaration.at.format,
                if declaration.kind == ResourceKind::Template {
                    crate::model::Position::TemplateData
                } else {
                    crate::model::Position::Resource
                },
            )
            .into_iter()
            .next()
            .map(|spelling| spelling.path);
        let property = property.as_deref().and_then(|path| path.split(['.', '[']).next()).unwrap_or_default();
        let (update, version) = self.judge.catalog.update(&declaration.type_name, property);
        (
            update != Update::NotAllowed || (declaration.policy.updates_all_members && BY_POLICY.contains(&field)),
            version,
        )
    }

    fn reaches_only_new_members(&self, declaration: &Declaration, field: FieldId) -> bool {
        let is_marked = field.written.iter().flatten().any(|written| written.on_apply == Some(Action::Ignore));
        let withheld = if BY_POLICY.contains(&field) { !declaration.policy.updates_all_members } else { is_marked };
        withheld && has_members(&declaration.type_name) && self.is_updatable(declaration, field).0
    }

    /// The action, and the rule that it rests on.
    pub fn by_ros(&self, declaration: &Declaration, mismatch: &Mismatch, remedy: Action) -> (Action, String) {
        let (updatable, version) = self.is_updatable(declaration, mismatch.path.field);
        match updatable {
            _ if mismatch.inherited => {
                (Action::Ignore, "it is taken from the source or template only at launch".to_owned())
            }
            false => (Action::Refuse, format!("no update is allowed in {version}")),
            true if mismatch.kind == FindingKind::Outdated => {
                (Action::Ignore, format!("an update reaches only new members; it is allowed in {version}"))
            }
            true => (remedy, format!("an update is allowed in {version}")),
        }
    }

    pub fn ecs_remedy(&self, mismatch: &Mismatch) -> (Action, &'static str) {
        let field = mismatch.path.field;
        match (mismatch.expected, mismatch.live) {
            (Value::Number(wanted), Value::Number(size)) if field == SYSTEM_SIZE && wanted < size => {
                (Action::Reimage, "a system disk cannot shrink")
            }
            (Value::Number(wanted), Value::Number(size)) if field == DISK_SIZE && wanted < size => {
                (Action::InPlace, "a disk cannot shrink, but a smaller one can be attached and the data copied")
            }
            _ if field.kind == Kind::UserData && mismatch.kind == FindingKind::Outdated => {
                (Action::Reimage, "user data runs only at first boot")
            }
            _ => (field.remedy, field.how),
        }
    }
}
