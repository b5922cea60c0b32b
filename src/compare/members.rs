//! Judges the members of groups and fleets by what their owner would launch today.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::expect::{Expected, Layer, is_device, on_instance};
use super::instance::Launch;
use super::launchers::{LaunchOption, Launcher};
use super::templates::Version;
use super::{Judge, Sheet, owner};
use crate::kinds::aws::auto_scaling_group as group;
use crate::kinds::aws::instance::*;
use crate::kinds::aws::launcher as launch;
use crate::kinds::template;
use crate::model::{
    FieldId, Fields, FindingKind, Lineage, Need, OwnerKind, Path, ResourceKind, Rollout, Status, Value, controllers,
    version_id,
};

impl<'a> Judge<'a> {
    /// Judges an instance that no declaration describes. `owned` says that one at least owns it.
    pub fn undeclared(&'a self, id: &'a str, live: &'a Fields, owned: bool) -> Option<Sheet<'a>> {
        let mut sheet = Sheet::new(self, ResourceKind::Instance, Some(id), None);
        sheet.subject.owner = owner::of(id, live, &self.launchers);
        if let Some(reason) = self.is_new(live) {
            if owned {
                return None;
            }
            sheet.cannot_compare(reason);
            return Some(sheet);
        }
        match sheet.subject.owner.clone() {
            Some(owner) if matches!(owner.kind, OwnerKind::Group | OwnerKind::Fleet) => {
                let kind = if owner.kind == OwnerKind::Group { ResourceKind::Group } else { ResourceKind::Fleet };
                let name = self.estate.all(kind).get_key_value(&owner.name).map(|(name, _)| name.as_str());
                match name.and_then(|name| self.launchers.by_name.get(&(owner.kind, name))) {
                    Some(launcher) => sheet.member(launcher),
                    None => {
                        sheet.needs.extend(name.is_none().then(|| Need::Again(kind, owner.name.clone())));
                        let gone = || format!("its {} {} was not found", kind.noun(), owner.name).into();
                        sheet.cannot_compare(self.estate.unlisted(kind).cloned().unwrap_or_else(gone));
                    }
                }
            }
            _ if owned => return None,
            Some(owner) if owner.kind == OwnerKind::Stack => {
                sheet.not_compared(format!("stack {} owns it, and no template that was given declares it", owner.name))
            }
            Some(owner) => sheet.not_compared(format!("{} launches and replaces it", owner.name)),
            None if super::ecs::has_unread_members(self.estate) => {
                sheet.unknown("it may be in a ROS stack whose members could not be read")
            }
            None if self.terms.sources_broken => sheet
                .unknown("it may be declared in a file that has errors, or in a chart or overlay that is not rendered"),
            None => {
                sheet.raise(
                    FindingKind::Unmanaged,
                    Status::Unmanaged,
                    "no declaration, stack, group, fleet or controller owns it".into(),
                );
            }
        }
        Some(sheet)
    }
}

impl<'a> Sheet<'a> {
    fn member(&mut self, launcher: &'a Launcher<'a>) {
        let state = launcher.fields.keyed_text(group::MEMBER_STATE, self.id()).unwrap_or_default();
        if ["Pending", "Terminat", "Detach"].iter().any(|word| state.contains(word)) {
            return self.cannot_compare(format!("its group has it as {state}"));
        }
        if launcher.fields.text(group::STATUS).is_some_and(|status| status.starts_with("Delete")) {
            return self.cannot_compare("its group is being deleted");
        }
        let options = self.fitting_options(launcher);
        let Some(first) = options.first() else {
            let configuration =
                launcher.fields.text(group::LAUNCH_CONFIGURATION).map(|name| format!("launch configuration {name}"));
            return self.not_compared(format!(
                "its owner launches from {}",
                configuration.as_deref().unwrap_or("no known template")
            ));
        };
        let version = match self.version(&first.template) {
            Ok(version) => version,
            Err(reason) => return self.cannot_compare(reason),
        };
        if let Some(reason) = self.launched_after_listings(&version, Some(launcher)) {
            return self.cannot_compare(reason);
        }
        let launch = self.trace_launch(&version, Some(launcher.fields));
        let mut today = Expected::of(&[(version.data, Layer::Template)], self.live);
        let overrides: Vec<_> =
            options.iter().filter(|option| option.template == first.template).map(|option| option.overrides).collect();
        self.overrule(&mut today, launcher, &overrides);

        let resized = launcher
            .fields
            .keyed_text(group::MEMBER_TYPE, self.id())
            .is_some_and(|launched| Some(launched) != self.live.text(TYPE));
        let instant = launcher.is_instant();
        self.compare_instance(today, &launch, &|path, kind| match path.field {
            TYPE if resized => Some(Ok(FindingKind::Drift)),
            _ if instant && may_be_overridden(path, kind) => {
                Some(Err("an instant fleet's request may have overridden it, which cannot be read"))
            }
            _ => None,
        });
        if launcher.kind == OwnerKind::Group && state.is_empty() && self.has_differences() {
            // The listing of groups may be older than this member, and than a change to the group.
            self.needs.push(Need::Again(ResourceKind::Group, launcher.name.into()));
        }
        if launcher.kind == OwnerKind::Group && self.has_differences() {
            self.needs.push(Need::Rollout { settled: launcher.settled, group: launcher.name.into() });
            if let Some(lineage) = &mut self.lineage {
                lineage.rollout = self
                    .judge
                    .estate
                    .rollouts
                    .get(launcher.name)
                    .map(|rollout| Rollout { desired: Fields::default(), ..rollout.clone() });
            }
        }
    }

    /// Why an instance that is ahead of `today` cannot be judged yet: its version may have been made, or chosen, after
    /// the template and the owner were listed. Asks for both again.
    pub fn launched_after_listings(&mut self, today: &Version, launcher: Option<&Launcher<'a>>) -> Option<String> {
        let (template, number) = self.launched_from(launcher.map(|launcher| launcher.fields))?;
        if template != today.template || number <= today.number {
            return None;
        }
        let estate = self.judge.estate;
        if estate.recorded {
            let latest = estate.get(ResourceKind::Template, template)?.whole_number(template::LATEST)?;
            let version = estate.get(ResourceKind::Version, &version_id(template, number));
            if number <= latest || version.is_some_and(|version| version.is_true(template::DELETED)) {
                return None;
            }
            return Some(format!(
                "it launched from version {number}, which is newer than the recording of its template"
            ));
        }
        let mut again = vec![Need::Again(ResourceKind::Template, template.into())];
        if let Some(launcher) = launcher {
            let kind = if launcher.kind == OwnerKind::Group { ResourceKind::Group } else { ResourceKind::Fleet };
            again.push(Need::Again(kind, launcher.name.into()));
        }
        if again.iter().all(|need| estate.answered.contains(need)) {
            return None;
        }
        self.needs.extend(again);
        Some(format!("it launched from version {number}, and its template could not be read again"))
    }

    /// The owner's options that best explain this member: by its type, then its template, then its place.
    fn fitting_options(&self, launcher: &Launcher<'a>) -> Vec<LaunchOption<'a>> {
        let (judge, live) = (self.judge, self.live);
        let launched = self.launched_from(Some(launcher.fields));
        let template_of = |option: &LaunchOption| judge.template_id(option.template.id_or_name);
        let number_of = |option: &LaunchOption| {
            option.template.number(judge.estate.get(ResourceKind::Template, template_of(option)?))
        };
        let allows = |option: &LaunchOption, own, field| {
            option
                .overrides
                .text(own)
                .is_none_or(|values| values.split(',').any(|value| Some(value.trim()) == live.text(field)))
        };
        let tests: [&dyn Fn(&LaunchOption) -> bool; 5] = [
            &|option| allows(option, TYPE, TYPE),
            &|option| template_of(option) == launched.map(|(template, _)| template),
            &|option| allows(option, launch::SUBNET, SUBNET) && allows(option, launch::ZONE, ZONE),
            &|option| option.overrides.text(TYPE).is_some_and(|name| Some(name) == live.text(TYPE)),
            &|option| number_of(option) == launched.map(|(_, number)| number),
        ];
        let mut options = launcher.options.clone();
        for test in tests {
            if options.len() > 1 && options.iter().any(test) {
                options.retain(test);
            }
        }
        options
    }

    /// Lays the owner's own choices over its template's.
    fn overrule(&mut self, today: &mut Expected<'a>, launcher: &Launcher<'a>, overrides: &[&'a Fields]) {
        let on_member = |path: &Path| match path.field {
            launch::SUBNET => Some(SUBNET.into()),
            launch::ZONE => Some(ZONE.into()),
            launch::ZONE_ID => Some(ZONE_ID.into()),
            _ => on_instance(path, self.live),
        };
        let paths: BTreeSet<&Path> = overrides.iter().flat_map(|one| one.entries()).map(|entry| &entry.path).collect();
        for (path, own) in paths.into_iter().filter_map(|path| Some((on_member(path)?, path))) {
            // An option that leaves it to the template, which leaves it open, allows any value.
            let choice = |one: &&'a Fields| {
                one.at(own).map(Cow::Borrowed).or_else(|| today.0.get(&path).map(|want| want.values[0].clone()))
            };
            match overrides.iter().map(choice).collect::<Option<Vec<_>>>() {
                Some(mut values) => {
                    if path.field == SUBNET {
                        // One override can name several.
                        values = values.into_iter().flat_map(each_subnet).collect();
                    }
                    values.dedup();
                    today.overrule(path, values);
                }
                None => drop(today.0.remove(&path)),
            }
        }
        let fields = launcher.fields;
        let texts = |field| {
            fields
                .value(field)
                .members()
                .iter()
                .map(|member| Cow::Owned(Value::Text(member.clone())))
                .collect::<Vec<_>>()
        };
        for (field, values) in [(ZONE, texts(group::ZONES)), (SUBNET, texts(group::SUBNETS))] {
            if !values.is_empty() {
                today.0.remove(&ZONE.into());
                today.overrule(field.into(), values);
            }
        }
        self.follow_owners_placement(today);
        if fields.text(group::RESERVATION_PREFERENCE).is_some_and(|preference| preference != "default") {
            today
                .0
                .retain(|path, _| ![RESERVATION_PREFERENCE, RESERVATION_ID, RESERVATION_GROUP].contains(&path.field));
        }
        if let Some(placement) = fields.entry(group::PLACEMENT_GROUP, "") {
            today.overrule(PLACEMENT_GROUP.into(), vec![Cow::Borrowed(&placement.value)]);
        }
        let propagates =
            |key| fields.entry(group::PROPAGATES, key).is_some_and(|entry| entry.value == Value::Flag(true));
        for tag in fields
            .each(group::TAGS)
            .iter()
            .filter(|tag| propagates(&tag.path.key) && controllers::adder_of_tag(&tag.path.key).is_none())
        {
            today.overrule(Path::new(TAGS, &tag.path.key), vec![Cow::Borrowed(&tag.value)]);
        }

        let chooses_market = launcher.kind == OwnerKind::Fleet
            || fields.text(group::MIXED_ID).or(fields.text(group::MIXED_NAME)).is_some();
        let by_requirements = overrides.iter().any(|one| {
            one.entries().iter().any(|entry| entry.path.field.table() == crate::kinds::aws::instance::REQUIREMENTS)
        });
        let type_overridden = today.0.get(&TYPE.into()).is_some_and(|want| want.layer == Layer::Owner);
        today.0.retain(|path, _| match path.field {
            TYPE => !by_requirements,
            field if field.table() == crate::kinds::aws::instance::REQUIREMENTS => !by_requirements && !type_overridden,
            field => !(chooses_market && field.name.starts_with("InstanceMarketOptions.")),
        });
        if by_requirements {
            self.unverified(Path::from(TYPE), "its owner picks types by instance requirements");
        }
    }

    /// An owner that chooses the subnet or zone overrules the template's zone, and puts all interfaces in one subnet.
    fn follow_owners_placement(&self, today: &mut Expected<'a>) {
        let is_owners = |field: FieldId| today.0.get(&field.into()).is_some_and(|want| want.layer == Layer::Owner);
        let chooses_subnet = is_owners(SUBNET);
        if chooses_subnet || is_owners(ZONE) || is_owners(ZONE_ID) {
            today.0.retain(|path, want| want.layer == Layer::Owner || ![ZONE, ZONE_ID].contains(&path.field));
        }
        if chooses_subnet {
            for (path, want) in &mut today.0 {
                if path.field == NIC_SUBNET {
                    want.values.push(Cow::Borrowed(self.live.value(SUBNET)));
                    want.values.reverse();
                    want.layer = Layer::Owner;
                }
            }
        }
    }

    /// From its tags, else from its group's list.
    fn launched_from(&self, group: Option<&'a Fields>) -> Option<(&'a str, u64)> {
        let listed = || {
            group?
                .keyed_text(group::MEMBER_TEMPLATE, self.id())
                .zip(group?.keyed_text(group::MEMBER_VERSION, self.id()))
        };
        let (template, version) = self.live.text(TEMPLATE_ID).zip(self.live.text(TEMPLATE_VERSION)).or_else(listed)?;
        Some((template, version.parse().ok()?))
    }

    /// Finds the version that the instance launched from, and notes its lineage.
    pub fn trace_launch(&mut self, today: &Version, group: Option<&'a Fields>) -> Launch<'a> {
        let launched = self.launched_from(group);
        let name = self
            .judge
            .estate
            .get(ResourceKind::Template, &today.template)
            .and_then(|fields| fields.text(template::NAME));
        self.lineage = Some(Lineage {
            template_id: today.template.clone(),
            template_name: name.map(Into::into),
            current_version: today.number,
            launched_template_id: launched.map(|(template, _)| template.into()),
            launched_version: launched.map(|(_, number)| number),
            rollout: None,
            command: None,
            warning: None,
        });
        match launched.map(|(template, number)| self.version_data(template, number)) {
            Some(Ok(Some(data))) => Launch::Known(Expected::of(&[(data, Layer::Template)], self.live)),
            Some(Err(_)) => {
                // What that version gave it, and today's does not, is not known.
                self.unseen.push(crate::model::EVERY_FIELD.into());
                Launch::Unread
            }
            _ => Launch::Lost,
        }
    }
}

/// One override can name several subnets, with commas between them.
fn each_subnet(value: Cow<Value>) -> Vec<Cow<Value>> {
    match value.text() {
        Some(text) => text.split(',').map(|subnet| Cow::Owned(Value::Text(subnet.trim().into()))).collect(),
        None => vec![value],
    }
}

/// Four overrides of an instant fleet are never returned. The others may not be either, but they cannot explain a
/// member that equals its launch version.
fn may_be_overridden(path: &Path, kind: FindingKind) -> bool {
    let never_returned =
        [KEY_PAIR, PROFILE, USER_DATA].contains(&path.field) || path.field.name.starts_with("MetadataOptions.");
    let others = [TYPE, IMAGE, SUBNET, TAGS].contains(&path.field)
        || is_device(path)
        || path.field.name.starts_with("Placement.");
    never_returned || (others && kind == FindingKind::Drift)
}
