//! Whether all that a launcher would name in its next launch exists, and can be used.

use std::collections::{BTreeMap, BTreeSet};

use super::listed::{DESCRIBE_KEY_PAIRS, DESCRIBE_SUBNETS};
use crate::compare::lineage::{Launcher, TemplateRef, version_data};
use crate::compare::{Inspection, Target};
use crate::kinds::aws::{image, instance};
use crate::kinds::template;
use crate::model::{
    Action, Basis, Call, Difference, EVERY_FIELD, FieldId, Fields, FindingKind, Need, Path, ResourceKind, Str, Value,
    some_of,
};

/// One thing that a launch names, and cannot use.
pub struct Fault {
    pub field: FieldId,
    pub name: Str,
    /// What it would take, such as `a subnet that exists`.
    pub wanted: &'static str,
    pub why: String,
    pub remedy: Action,
    /// It counts only if it is still found once this has been answered.
    pub second_look: Option<Need>,
}

/// What holds a reference: the launcher itself, or a version of its template.
#[derive(Clone, Copy)]
struct Holder<'h> {
    name: &'h str,
    remedy: Action,
}

const LAUNCHER: Holder = Holder { name: "it", remedy: Action::InPlace };

/// Gathers the faults of one launcher.
pub struct NextLaunch<'a> {
    target: &'a Target<'a>,
    faults: Vec<Fault>,
    unseen: BTreeSet<&'static str>,
    needs: Vec<Need>,
    /// The launcher and its templates may have moved on before what they named was deleted, so they are read again.
    second_looks: BTreeSet<Need>,
    /// The launcher has subnets of its own, which overrule its template's.
    chooses_subnet: bool,
}

impl<'a> NextLaunch<'a> {
    pub fn of(target: &'a Target<'a>) -> Self {
        Self {
            target,
            faults: Vec::new(),
            unseen: BTreeSet::new(),
            needs: Vec::new(),
            second_looks: BTreeSet::from([Need::Again(target.kind, target.id.clone())]),
            chooses_subnet: false,
        }
    }

    pub fn add(&mut self, fault: Fault) {
        self.faults.push(fault);
    }

    /// What it would launch could not be read, so an open finding stays as it is.
    pub fn cannot_tell(&mut self) {
        self.unseen.insert(EVERY_FIELD);
    }

    pub fn has_faults(&self) -> bool {
        !self.faults.is_empty()
    }

    /// Checks the subnets in this field of the launcher. This comes before its templates.
    pub fn check_subnets(&mut self, field: FieldId) {
        for subnet in self.target.live.value(field).members() {
            self.chooses_subnet = true;
            self.check_subnet(field, subnet, LAUNCHER);
        }
    }

    /// Checks each of the ways in which it can launch.
    pub fn check_options(&mut self, launcher: &Launcher) {
        self.second_looks.insert(Need::Again(launcher.kind, launcher.name.into()));
        for option in &launcher.options {
            self.check_template(option.template, option.overrides);
        }
    }

    /// Checks that the template and its version exist, and then the version's data.
    pub fn check_template(&mut self, reference: TemplateRef, overrides: &Fields) {
        let context = self.target.context;
        let name = reference.id_or_name;
        if context.estate.unlisted(ResourceKind::Template).is_some() {
            return self.cannot_tell();
        }
        self.second_looks.insert(Need::Again(ResourceKind::Template, name.into()));
        let Some(id) = context.template_id(name) else {
            return self.add_absent(instance::TEMPLATE_ID, name, "a launch template that exists", LAUNCHER, None);
        };
        let template = context.estate.get(ResourceKind::Template, id).unwrap_or(Fields::EMPTY);
        let Some(number) = reference.number(Some(template)) else { return self.cannot_tell() };
        let version = format!("version {number} of template {}", template.text(template::NAME).unwrap_or(id));

        // Every scan lists the default and the latest version. Any other is remembered, even once it is deleted.
        let is_listed =
            [template::DEFAULT, template::LATEST].iter().any(|of| template.whole_number(*of) == Some(number));
        if !is_listed && !self.is_answered(Need::History(id.into())) && !self.ask(Need::Version(id.into(), number)) {
            return self.cannot_tell();
        }
        match version_data(context, id, number, &mut self.needs) {
            Ok(Some(data)) if !data.is_true(template::DELETED) => {
                self.check_data(data, overrides, Holder { name: &version, remedy: Action::NewVersion })
            }
            Ok(_) if !is_listed => self.add(Fault {
                field: instance::TEMPLATE_VERSION,
                name: reference.version.into(),
                wanted: "a version that exists",
                why: format!("it names {version}, which {}", self.is_absent()),
                remedy: Action::InPlace,
                second_look: None,
            }),
            _ => self.cannot_tell(),
        }
    }

    /// A launch configuration cannot be changed, so the group has to name another.
    pub fn check_configuration(&mut self, data: &Fields, name: &str) {
        let name = format!("launch configuration {name}");
        self.check_data(data, Fields::EMPTY, Holder { name: &name, remedy: Action::InPlace });
    }

    /// Checks what launch data names, as far as the launcher does not overrule it.
    fn check_data(&mut self, data: &Fields, overrides: &Fields, of_data: Holder) {
        let chosen = |field| match overrides.text(field) {
            Some(text) => Some((text, LAUNCHER)),
            None => data.text(field).map(|text| (text, of_data)),
        };
        if let Some((image, holder)) = chosen(instance::IMAGE) {
            self.check_image(image, holder);
        }
        if let Some((key_pair, holder)) = chosen(instance::KEY_PAIR) {
            self.check_exists(DESCRIBE_KEY_PAIRS, instance::KEY_PAIR, key_pair, "a key pair that exists", holder);
        }
        for field in [instance::GROUP_IDS, instance::GROUP_NAMES, instance::NIC_GROUPS] {
            for group in data.each(field).iter().flat_map(|entry| entry.value.members()) {
                self.check_security_group(group, of_data);
            }
        }
        if let Some(subnets) = overrides.text(super::SUBNET) {
            for subnet in subnets.split(',') {
                self.check_subnet(instance::SUBNET, subnet, LAUNCHER);
            }
        } else if !self.chooses_subnet {
            for subnet in data.each(instance::NIC_SUBNET).iter().filter_map(|entry| entry.value.text()) {
                self.check_subnet(instance::SUBNET, subnet, of_data);
            }
        }
    }

    /// Reports the faults that a second look has confirmed.
    pub fn finish(mut self, inspection: &mut Inspection) {
        let mut by_field: BTreeMap<FieldId, Vec<Fault>> = BTreeMap::new();
        for fault in std::mem::take(&mut self.faults) {
            let mut is_confirmed = true;
            for need in self.second_looks.clone().into_iter().chain(fault.second_look.clone()) {
                is_confirmed &= self.ask(need);
            }
            if is_confirmed {
                by_field.entry(fault.field).or_default().push(fault);
            } else {
                self.unseen.insert(fault.field.name);
            }
        }
        for faults in by_field.into_values() {
            inspection.found(FindingKind::CannotLaunch, difference(&faults));
        }
        for field in self.unseen {
            inspection.cannot_tell(FindingKind::CannotLaunch, field);
        }
        inspection.needs.append(&mut self.needs);
    }

    fn check_image(&mut self, image: &str, holder: Holder) {
        let estate = self.target.context.estate;
        let field = instance::IMAGE;
        if let Some(name) = instance::absent_parameter(estate, image) {
            return self.add_absent(field, &name, "an SSM parameter that exists", holder, None);
        }
        let resolved = instance::image_id(estate, image, &mut self.needs);
        let Some(id) = resolved.text() else { return self.cannot_tell_of(field) };
        let condition = match image::look_up(estate, id, &mut self.needs) {
            Err(_) => return self.cannot_tell_of(field),
            Ok(None) => self.why_hidden(id).to_owned(),
            Ok(Some(image)) => match image.state.as_deref() {
                // An image that is listed and not allowed is only audited, and still launches.
                None | Some(image::AVAILABLE) => return,
                Some("pending" | "transient") => return self.cannot_tell_of(field),
                Some(state @ ("disabled" | image::DEREGISTERED)) => format!("is {state}"),
                Some(state) => format!("is in the state {state}"),
            },
        };
        self.add(Fault {
            field,
            name: id.into(),
            wanted: "an image that is available",
            why: format!("{} names {id}, which {condition}", holder.name),
            remedy: holder.remedy,
            second_look: Some(Need::LookUpAgain(image::DESCRIBE_IMAGES, id.into())),
        });
    }

    /// An instance that runs the image may have told more of it.
    fn why_hidden(&self, image: &str) -> &'static str {
        let estate = self.target.context.estate;
        match estate.images.get(image) {
            Some(image) if image.state.as_deref() == Some(image::DEREGISTERED) => "is deregistered",
            Some(image) if image.allowed == Some(false) => "the account's Allowed AMIs setting rules out",
            _ if estate.recorded => "the recordings lack, so it is deregistered, no longer shared, or not allowed",
            _ => "is deregistered, no longer shared, or not allowed",
        }
    }

    fn check_security_group(&mut self, id_or_name: &str, holder: Holder) {
        let context = self.target.context;
        let kind = ResourceKind::SecurityGroup;
        if context.estate.unlisted(kind).is_some() {
            self.needs.push(Need::Listing(kind));
            return self.cannot_tell_of(instance::GROUP_IDS);
        }
        if context.id_of(kind, id_or_name).is_none() && !context.is_shared_alias(kind, id_or_name) {
            let second_look = Some(Need::Again(kind, id_or_name.into()));
            self.add_absent(instance::GROUP_IDS, id_or_name, "a security group that exists", holder, second_look);
        }
    }

    fn check_subnet(&mut self, field: FieldId, id: &str, holder: Holder) {
        if !id.trim().is_empty() {
            self.check_exists(DESCRIBE_SUBNETS, field, id.trim(), "a subnet that exists", holder);
        }
    }

    fn check_exists(&mut self, call: Call, field: FieldId, name: &str, wanted: &'static str, holder: Holder) {
        let estate = self.target.context.estate;
        if estate.existing.contains(&(call, name.into())) {
            return;
        }
        match estate.require(call, Need::LookUp(call, name.into()), &mut self.needs) {
            Ok(()) => self.add_absent(field, name, wanted, holder, Some(Need::LookUpAgain(call, name.into()))),
            Err(_) => self.cannot_tell_of(field),
        }
    }

    fn add_absent(
        &mut self,
        field: FieldId,
        name: &str,
        wanted: &'static str,
        holder: Holder,
        second_look: Option<Need>,
    ) {
        let why = format!("{} names {name}, which {}", holder.name, self.is_absent());
        self.add(Fault { field, name: name.into(), wanted, why, remedy: holder.remedy, second_look });
    }

    fn is_absent(&self) -> &'static str {
        if self.target.context.estate.recorded { "the recordings lack" } else { "does not exist" }
    }

    fn cannot_tell_of(&mut self, field: FieldId) {
        self.unseen.insert(field.name);
    }

    /// Recordings have all the answers that they will ever have.
    fn is_answered(&self, need: Need) -> bool {
        let estate = self.target.context.estate;
        estate.recorded || estate.answered.contains(&need)
    }

    /// Returns whether it has been answered.
    fn ask(&mut self, need: Need) -> bool {
        let is_answered = self.is_answered(need.clone());
        if !is_answered {
            self.needs.push(need);
        }
        is_answered
    }
}

/// `faults` are all in one field. Several ways to launch can share one.
fn difference(faults: &[Fault]) -> Difference {
    let first = &faults[0];
    let names: BTreeSet<Str> = faults.iter().map(|fault| fault.name.clone()).collect();
    let reasons: BTreeSet<&str> = faults.iter().map(|fault| fault.why.as_str()).collect();
    let live = if names.len() == 1 { Value::Text(first.name.clone()) } else { Value::set(names) };
    Difference {
        field: (&Path::from(first.field)).into(),
        expected: Value::Text(first.wanted.into()).into(),
        live: live.into(),
        remedy: faults.iter().map(|fault| fault.remedy).max(),
        basis: Basis { cloud: some_of(reasons, 3), tool: None },
        ..Difference::default()
    }
}
