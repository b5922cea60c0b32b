//! A resource as one declaration or owner sees it: its status, where it comes from, its findings and its fields.

use anyhow::Result;

use super::ResourceDetail;
use super::fields::FieldTable;
use crate::compare::{Sides, is_gone};
use crate::model::{Checked, Fields, Finding, Report, ResourceKind, Scope, Subject, version_id};
use crate::report::card::Card;
use crate::report::pages::link::Link;
use crate::report::pages::{declarations_of, declarations_of_template};
use crate::store::Store;

pub struct Section<'a> {
    pub subject: Subject,
    /// `None` if the report has no verdict on it.
    pub checked: Option<&'a Checked>,
    pub exists: bool,
    /// Such as `terminated`, while the cloud still lists what is gone.
    pub final_state: Option<String>,
    pub origins: Vec<Origin<'a>>,
    pub cards: Vec<Card<'a>>,
    pub fields: FieldTable<'a>,
}

/// A launch template or a group that the resource comes from, and the lines that declare that.
pub struct Origin<'a> {
    /// Such as `Launched from version 4 of`.
    pub relation: String,
    pub name: String,
    /// `None` for a template that no longer exists.
    pub link: Option<Link>,
    pub declarations: Vec<&'a Subject>,
}

impl<'a> Section<'a> {
    pub async fn new(report: &'a Report, store: &Store, found: &ResourceDetail<'a>, subject: Subject) -> Result<Self> {
        let is_its = |other: &Subject| other.identity() == subject.identity();
        let checked = found.resources.iter().copied().find(|checked| is_its(&checked.subject));
        let findings = Vec::from_iter(found.open_and_ignored().filter(|finding| is_its(&finding.subject)));

        let scope = &subject.resource.scope;
        let id = subject.resource.id.as_deref().unwrap_or_default();
        let mut live = store.snapshot(scope, subject.resource.kind, id).await?;
        let exists = live.as_ref().is_some_and(|live| !is_gone(live));
        let kind = subject.resource.kind.in_cloud(scope.provider);
        let final_state = kind.zip(live.as_ref()).and_then(|(kind, live)| kind.final_state(live)).map(str::to_owned);
        if live.is_none() && checked.is_none() && subject.is_instance() {
            live = store.last_snapshot(scope, id).await?;
        }
        let live = live.unwrap_or_default();

        let mut origins = Vec::from_iter(group_of(report, &subject));
        let mut version = Fields::default();
        let own_version = Sides::version(&subject, &live);
        if let Some((template, number)) = own_version {
            let data = store.snapshot(scope, ResourceKind::Version, &version_id(template, number)).await?;
            version = data.unwrap_or_default();
            let relation = match subject.resource.kind {
                ResourceKind::Template => "See the versions of".to_owned(),
                ResourceKind::Version => format!("Version {number} of"),
                _ => format!("Launched from version {number} of"),
            };
            origins.push(Origin::template(report, scope, template, relation));
        }
        origins.extend(other_template(report, &findings, own_version.map(|(template, _)| template)));
        if subject.resource.kind.has_members() {
            origins.extend(templates_of_launcher(report, store, &subject).await?);
        }

        let claim = store.claim(&subject).await?;
        let sides = Sides::new(&subject, claim.as_ref().map(|claim| &*claim.declaration), live, version);
        Ok(Self {
            checked,
            exists,
            final_state,
            origins,
            cards: findings.iter().map(|finding| Card::single(finding, report)).collect(),
            fields: FieldTable::new(&sides, checked, &findings),
            subject,
        })
    }

    /// A template's own page says where it is declared already.
    pub fn names_declarations(&self) -> bool {
        self.subject.resource.kind != ResourceKind::Template
    }
}

impl<'a> Origin<'a> {
    fn template(report: &'a Report, scope: &Scope, id: &str, relation: String) -> Self {
        let name = report.scopes.get(scope).and_then(|scanned| scanned.roster.template_names.get(id));
        Self {
            relation: format!("{relation} the launch template"),
            name: name.map_or(id, |name| name.as_str()).to_owned(),
            link: name.map(|_| Link::template(id, scope)),
            declarations: declarations_of_template(report, scope, id),
        }
    }
}

fn group_of<'a>(report: &'a Report, member: &Subject) -> Option<Origin<'a>> {
    if !member.is_instance() {
        return None;
    }
    let owner = member.owner.as_ref()?;
    let kind = owner.kind.resource_kind()?;
    let scope = &member.resource.scope;
    Some(Origin {
        relation: format!("A member of the {}", kind.noun()),
        name: owner.name.to_string(),
        link: Some(Link::owner(owner, scope)),
        declarations: declarations_of(report, scope, |one| one.kind == kind && one.id.as_ref() == Some(&owner.name)),
    })
}

/// The template that its owner launches today, if that is not the one that it came from.
fn other_template<'a>(report: &'a Report, findings: &[&Finding], launched_from: Option<&str>) -> Option<Origin<'a>> {
    let (finding, lineage) = findings.iter().find_map(|finding| Some((finding, finding.lineage.as_ref()?)))?;
    if launched_from == Some(lineage.template_id.as_str()) {
        return None;
    }
    let relation = format!("Held to version {} of", lineage.current_version);
    Some(Origin::template(report, &finding.subject.resource.scope, &lineage.template_id, relation))
}

async fn templates_of_launcher<'a>(report: &'a Report, store: &Store, launcher: &Subject) -> Result<Vec<Origin<'a>>> {
    let resource = &launcher.resource;
    let mut origins = Vec::new();
    for history in store.templates(&resource.scope).await? {
        for version in &history.versions {
            let mut owners = version.launched_by.iter().map(|by| &by.owner);
            if owners.any(|owner| Some(&owner.name) == resource.id.as_ref()) {
                let relation = format!("Launches version {} of", version.number);
                origins.push(Origin::template(report, &resource.scope, &history.id, relation));
            }
        }
    }
    Ok(origins)
}
