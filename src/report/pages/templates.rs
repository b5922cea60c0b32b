//! Launch templates: the groups that are behind, who launches each version, and what each version changed.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use askama::Template;

use super::form::Form;
use super::link::{Counted, Link};
use super::paging::{Paged, Pager};
use super::{Freshness, SECTIONS, State, declarations_of_template};
use crate::compare::version_changes;
use crate::kinds::template;
use crate::model::{
    Fields, FindingKind, LaunchedBy, Report, ResourceKind, Rollout, Scope, Subject, TemplateHistory, Time, VersionLine,
    count, version_id,
};
use crate::report::card::Card;
use crate::report::entries::{self, Entry};
use crate::report::names::{file_and_line, owner_name};
use crate::report::search::Search;
use crate::report::style::plain;
use crate::store::Store;

/// How much is shown of each template in the list, and of one on a page of its own.
struct Limits {
    cards: usize,
    versions: usize,
    launchers: usize,
    changes: usize,
}

const TEMPLATES_ON_A_PAGE: usize = 20;
const IN_LIST: Limits = Limits { cards: 3, versions: 5, launchers: 5, changes: 4 };
const ALONE: Limits = Limits { cards: usize::MAX, versions: 50, launchers: usize::MAX, changes: usize::MAX };

#[derive(Template)]
#[template(path = "pages/templates.html")]
pub struct TemplatesPage<'a> {
    freshness: Freshness,
    /// `None` on the page of one template.
    form: Option<Form>,
    heading: String,
    panels: Vec<Panel<'a>>,
    /// Of the templates, or on the page of one of its versions.
    pager: Pager,
}

struct Panel<'a> {
    history: &'a TemplateHistory,
    declarations: Vec<&'a Subject>,
    /// The groups and fleets that are behind it, or cannot launch from it.
    cards: Vec<Card<'a>>,
    more_cards: usize,
    versions: Vec<Version<'a>>,
    more_versions: usize,
    /// Whether its scope was read whole, so that an empty cell means none.
    is_whole: bool,
}

struct Version<'a> {
    line: &'a VersionLine,
    /// `None` where nothing is stored of it.
    link: Option<Link>,
    instances: Option<Counted>,
    launchers: Vec<Launcher<'a>>,
    more_launchers: usize,
    /// The number of the version that `changes` are from. `None` if no earlier one is known.
    compared_with: Option<u64>,
    changes: Vec<Change>,
    more_changes: usize,
}

struct Launcher<'a> {
    by: &'a LaunchedBy,
    /// The last scan could not list it, or could not list the templates.
    is_stale: bool,
    link: Link,
    rollout: Option<&'a Rollout>,
    ignored: Option<Counted>,
}

struct Change {
    field: String,
    old: String,
    new: String,
}

/// A template, and the entries of those that launch from it and need attention.
struct Listed<'a, 'e> {
    history: &'a TemplateHistory,
    behind: Vec<&'e Entry<'a>>,
}

impl<'a> TemplatesPage<'a> {
    pub const PARAMETERS: &'static [&'static str] = &["id", "scope", "q", "page"];

    /// The inner error says what is wrong with the request.
    pub async fn new(
        report: &'a Report,
        store: &Store,
        histories: &'a [TemplateHistory],
        request: &Link,
        now: Time,
    ) -> Result<Result<Self, String>> {
        let search = match Search::new(request.get("q").unwrap_or_default().trim(), report) {
            Ok(search) => search,
            Err(why) => return Ok(Err(why)),
        };
        let entries = entries::of(report);
        let mut listed = with_entries(histories.iter().filter(|history| is_found(history, &search)), &entries);
        listed.sort_by_key(|one| {
            let history: &'a TemplateHistory = one.history;
            (Reverse(one.behind.iter().map(|entry| entry.findings.len()).sum::<usize>()), &history.name)
        });

        let freshness = Freshness::of(report, now);
        if let ([only], Some(_)) = (&listed[..], request.get("id")) {
            let Paged { items, pager, .. } = Paged::of(0..only.history.versions.len(), request, ALONE.versions);
            let panel = Panel { more_versions: 0, ..Panel::new(report, store, only, &items, &ALONE).await? };
            let heading = format!("Launch template {}", only.history.name);
            return Ok(Ok(Self { freshness, form: None, heading, panels: vec![panel], pager }));
        }
        let Paged { items, total, pager } = Paged::of(listed, request, TEMPLATES_ON_A_PAGE);
        let mut panels = Vec::new();
        for one in &items {
            panels.push(Panel::new(report, store, one, &most_telling(one.history), &IN_LIST).await?);
        }
        let form = Some(Form::new(request, &[], &[]));
        Ok(Ok(Self { freshness, form, heading: count(total, "launch template"), panels, pager }))
    }

    fn section(&self) -> &str {
        "Templates"
    }
}

fn launchers(history: &TemplateHistory) -> impl Iterator<Item = &LaunchedBy> {
    history.versions.iter().flat_map(|version| &version.launched_by)
}

fn is_found(history: &TemplateHistory, search: &Search) -> bool {
    search.is_in(&history.name)
        || search.is_in(&history.id)
        || launchers(history).any(|by| search.is_in(&by.owner.name))
}

/// Members go by the template that their owner launches today, and a group's own findings by the group.
fn with_entries<'a, 'e>(
    histories: impl Iterator<Item = &'a TemplateHistory>,
    entries: &'e [Entry<'a>],
) -> Vec<Listed<'a, 'e>> {
    let mut of_template: HashMap<(&Scope, &str), Vec<&'e Entry<'a>>> = HashMap::new();
    let mut of_launcher: HashMap<(&Scope, Option<ResourceKind>, &str), Vec<&'e Entry<'a>>> = HashMap::new();
    for entry in
        entries.iter().filter(|entry| matches!(entry.worst().kind, FindingKind::Outdated | FindingKind::CannotLaunch))
    {
        let resource = &entry.worst().subject.resource;
        let mut templates = Vec::from_iter(entry.lineages().map(|lineage| lineage.template_id.as_str()));
        templates.sort_unstable();
        templates.dedup();
        if templates.is_empty()
            && let Some(id) = &resource.id
        {
            of_launcher.entry((&resource.scope, Some(resource.kind), id)).or_default().push(entry);
        }
        for template in templates {
            of_template.entry((&resource.scope, template)).or_default().push(entry);
        }
    }
    let mut listed = Vec::new();
    for history in histories {
        let mut owners = Vec::from_iter(launchers(history).map(|by| &by.owner));
        owners.sort();
        owners.dedup();
        let mut behind = of_template.remove(&(&history.scope, history.id.as_str())).unwrap_or_default();
        for owner in owners {
            let key = (&history.scope, owner.kind.resource_kind(), owner.name.as_str());
            behind.extend(of_launcher.get(&key).into_iter().flatten());
        }
        behind.sort_by_key(|entry| entry.worst().rank());
        listed.push(Listed { history, behind });
    }
    listed
}

/// The positions of the versions that the list shows: those in use before the rest, and then the newest.
fn most_telling(history: &TemplateHistory) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..history.versions.len());
    positions.sort_by_key(|position| {
        let line = &history.versions[*position];
        let is_in_use = line.instances.is_some_and(|number| number > 0);
        (line.launched_by.is_empty(), !is_in_use, !line.latest && !line.default)
    });
    positions.truncate(IN_LIST.versions);
    positions.sort_unstable();
    positions
}

impl<'a> Panel<'a> {
    async fn new(
        report: &'a Report,
        store: &Store,
        Listed { history, behind }: &Listed<'a, '_>,
        positions: &[usize],
        limits: &Limits,
    ) -> Result<Self> {
        let mut versions = Vec::new();
        for position in positions {
            versions.push(Version::new(report, store, history, *position, limits).await?);
        }
        Ok(Self {
            history,
            declarations: declarations_of_template(report, &history.scope, &history.id),
            cards: behind.iter().take(limits.cards).map(|entry| Card::of(entry, report)).collect(),
            more_cards: behind.len().saturating_sub(limits.cards),
            more_versions: history.versions.len() - versions.len(),
            versions,
            is_whole: report.scopes.get(&history.scope).is_some_and(|scope| scope.scan.is_whole()),
        })
    }

    fn link(&self) -> Link {
        Link::template(&self.history.id, &self.history.scope)
    }
}

impl<'a> Version<'a> {
    async fn new(
        report: &'a Report,
        store: &Store,
        history: &'a TemplateHistory,
        position: usize,
        limits: &Limits,
    ) -> Result<Self> {
        let scope = &history.scope;
        let line = &history.versions[position];
        let id = version_id(&history.id, line.number);
        let data = known_data(store, history, line).await?;
        let mut compared_with = None;
        let mut changes = Vec::new();
        if let Some(data) = &data {
            for earlier in &history.versions[position + 1..] {
                if let Some(earlier_data) = known_data(store, history, earlier).await? {
                    compared_with = Some(earlier.number);
                    changes = version_changes(&earlier_data, data);
                    break;
                }
            }
        }
        let instances = Link::to("inventory").with("template", &id).with("scope", scope);
        let launchers = line.launched_by.iter().take(limits.launchers);
        let shown_changes = changes.iter().take(limits.changes);
        Ok(Self {
            line,
            link: data.map(|_| Link::resource(&id, scope)),
            instances: line.instances.map(|number| instances.counting(number, "instance")),
            launchers: launchers.map(|by| Launcher::new(report, scope, by)).collect(),
            more_launchers: line.launched_by.len().saturating_sub(limits.launchers),
            compared_with,
            changes: shown_changes
                .map(|change| Change { field: change.field.clone(), old: plain(&change.from), new: plain(&change.to) })
                .collect(),
            more_changes: changes.len().saturating_sub(limits.changes),
        })
    }

    fn created_on(&self) -> &str {
        self.line.created_at.as_deref().and_then(|at| at.get(.."2027-01-31".len())).unwrap_or_default()
    }
}

async fn known_data(store: &Store, history: &TemplateHistory, line: &VersionLine) -> Result<Option<Fields>> {
    let data = store.snapshot(&history.scope, ResourceKind::Version, &version_id(&history.id, line.number)).await?;
    Ok(data.filter(|data| !data.is_true(template::LOST)))
}

impl<'a> Launcher<'a> {
    fn new(report: &'a Report, scope: &Scope, by: &'a LaunchedBy) -> Self {
        let scanned = report.scopes.get(scope);
        let mut rollouts = scanned.into_iter().flat_map(|scanned| &scanned.scan.rollouts);
        let ignored = scanned.into_iter().flat_map(|scanned| &scanned.ignored).filter(|finding| {
            finding.kind == FindingKind::Outdated
                && entries::is_member(&finding.subject)
                && owner_name(&finding.subject) == by.owner.name
        });
        let ignored = ignored.count();
        let list = Link::members("findings", &by.owner.name, scope).with("kind", FindingKind::Outdated);
        Self {
            by,
            is_stale: by.stale || scanned.is_some_and(|scanned| scanned.scan.lacks_templates),
            link: Link::owner(&by.owner, scope),
            rollout: rollouts.find(|one| one.owner == by.owner).map(|one| &one.rollout),
            ignored: (ignored > 0).then(|| list.with("show", "ignored").numbered(ignored, "behind, and ignored")),
        }
    }
}
