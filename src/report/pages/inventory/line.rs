//! A row of the inventory's table: an instance, or one of the report's resources.

use std::collections::{BTreeSet, HashMap};

use crate::model::{Checked, FindingKind, Owner, Report, Scope, Status, Subject, Time, some_of};
use crate::report::inventory::{ImageCell, Images, InstanceRow, TemplateCell};
use crate::report::names::title;
use crate::report::not_compared;
use crate::report::pages::link::Link;
use crate::report::unverified::field_name;

pub struct Line<'a> {
    pub title: String,
    pub link: Link,
    /// Its kind, id and name, without what the title says.
    pub about: String,
    pub scope: Scope,
    pub owner: Option<Owner>,
    pub status: Status,
    /// Its status, or a finding, rests on something that the last scan could not read.
    pub is_stale: bool,
    /// The kinds of its open findings that its status does not tell.
    pub findings: BTreeSet<FindingKind>,
    pub has_ignored: bool,
    /// Why all or some of it was not compared.
    pub remark: String,
    pub machine: Option<Machine<'a>>,
}

pub struct Machine<'a> {
    pub state: Option<&'a str>,
    pub instance_type: Option<&'a str>,
    pub image: ImageCell<'a>,
    pub template: Option<TemplateCell<'a>>,
}

impl<'a> Machine<'a> {
    pub fn of(report: &'a Report, subject: &Subject, now: Time) -> Option<Self> {
        let scope = report.scopes.get(&subject.resource.scope)?;
        let instance = report.instance(&subject.resource)?;
        Some(Self {
            state: instance.setup.state.as_deref(),
            instance_type: instance.setup.instance_type.as_deref(),
            image: Images::of(scope).cell(instance.setup.image.as_deref(), now),
            template: TemplateCell::of(scope, instance),
        })
    }

    /// `None` while it runs.
    pub fn unusual_state(&self) -> Option<&'a str> {
        self.state.filter(|state| !state.eq_ignore_ascii_case("running"))
    }
}

impl<'a> Line<'a> {
    pub fn of_instance(row: InstanceRow<'a>) -> Self {
        let id = row.id().to_owned();
        let name = row.resource.name.as_deref().filter(|name| !name.trim().is_empty());
        let mut line = Self {
            title: name.unwrap_or(&id).to_owned(),
            link: Link::resource(&id, &row.resource.scope),
            about: if name.is_some() { id } else { String::new() },
            scope: row.resource.scope.clone(),
            owner: row.owner.zip(row.owner_kind).map(|(name, kind)| Owner { name: name.into(), kind }),
            status: row.status,
            is_stale: row.stale,
            findings: BTreeSet::new(),
            has_ignored: false,
            remark: String::new(),
            machine: Some(Machine {
                state: row.state,
                instance_type: row.instance_type,
                image: row.image,
                template: row.template,
            }),
        };
        for kind in row.findings {
            line.add_finding(kind);
        }
        line
    }

    /// `resources` are few, and the report's findings are gone through once.
    pub fn of_resources(report: &'a Report, resources: &[&Checked], now: Time) -> Vec<Self> {
        if resources.is_empty() {
            return Vec::new();
        }
        let mut lines = Vec::from_iter(resources.iter().map(|checked| Self::of_resource(report, checked, now)));
        let positions: HashMap<_, usize> =
            resources.iter().map(|checked| checked.subject.identity()).zip(0..).collect();
        for finding in report.findings().into_iter().chain(report.ignored()) {
            let Some(position) = positions.get(&finding.subject.identity()) else { continue };
            let line = &mut lines[*position];
            line.is_stale |= finding.stale;
            if finding.reason.is_none() {
                line.add_finding(finding.kind);
            } else if line.status != Status::Ignored {
                line.has_ignored = true;
            }
        }
        lines
    }

    fn of_resource(report: &'a Report, checked: &Checked, now: Time) -> Self {
        let subject = &checked.subject;
        let resource = &subject.resource;
        let title = title(subject);
        let mut about = vec![resource.kind.noun()];
        for text in [resource.name.as_deref(), resource.id.as_deref()].into_iter().flatten() {
            if text != title && !about.contains(&text) {
                about.push(text);
            }
        }
        Self {
            about: about.join(" · "),
            title,
            link: subject.link(),
            scope: resource.scope.clone(),
            owner: subject.owner.clone(),
            status: checked.status,
            is_stale: checked.stale,
            findings: BTreeSet::new(),
            has_ignored: false,
            remark: remark(checked),
            machine: Machine::of(report, subject, now),
        }
    }

    fn add_finding(&mut self, kind: FindingKind) {
        if kind.status() != Some(self.status) {
            self.findings.insert(kind);
        }
    }

    pub fn owner_link(&self, owner: &Owner) -> Link {
        Link::owner(owner, &self.scope)
    }

    pub fn template_link(&self, template: &TemplateCell) -> Link {
        Link::template(template.id, &self.scope)
    }
}

fn remark(checked: &Checked) -> String {
    if matches!(checked.status, Status::NotCompared | Status::Unknown) {
        return not_compared::reason(checked).to_owned();
    }
    if checked.unverified.is_empty() {
        return String::new();
    }
    format!("unverified: {}", some_of(checked.unverified.iter().map(field_name), 3))
}
