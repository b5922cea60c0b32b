//! The inventory's three lists: instances, the images that they run, and the report's resources of every kind.

mod line;
mod resources;

use std::collections::BTreeMap;

use askama::Template;

use super::form::Form;
use super::gone::Gone;
use super::link::{Counted, Link};
use super::paging::{Paged, Pager};
use super::{Freshness, ROWS_ON_A_PAGE, SECTIONS, State};
use crate::model::{Report, Scope, Status, Time, count};
use crate::report::inventory::{self, ImageCell, InstanceRow, InventoryFilter};
use crate::report::selection::Selection;
pub(super) use line::{Line, Machine};
pub(super) use resources::{UNVERIFIED, each_resource_once};

const OF_MACHINES: &[&str] = &["page", "past", "status", "image", "type", "template", "older_than"];
const OF_RESOURCES: &[&str] = &["page", "past", "status", "reason"];

#[derive(Clone, Copy, PartialEq)]
pub enum InventoryView {
    Instances,
    Images,
    /// A resource is listed once for each declaration or owner that has it.
    Resources,
}

#[derive(Template)]
#[template(path = "pages/inventory.html")]
pub struct InventoryPage<'a> {
    freshness: Freshness,
    view: InventoryView,
    request: &'a Link,
    form: Form,
    /// The error says what is wrong with the filter.
    list: Result<List<'a>, String>,
    gone: Gone,
}

struct List<'a> {
    total: usize,
    pager: Pager,
    /// Only one of these two has anything.
    lines: Vec<Line<'a>>,
    images: Vec<ImageLine<'a>>,
    /// How many instances a limit on the image's age leaves out, since theirs is not known.
    ageless: usize,
}

struct ImageLine<'a> {
    image: ImageCell<'a>,
    scope: Scope,
    instances: Counted,
}

struct Tab {
    label: &'static str,
    link: Link,
    is_current: bool,
}

impl InventoryView {
    const ALL: [Self; 3] = [Self::Instances, Self::Images, Self::Resources];

    pub fn page(self) -> &'static str {
        match self {
            Self::Instances => "inventory",
            Self::Images => "images",
            Self::Resources => "resources",
        }
    }

    /// What it takes besides a filter's parts.
    pub fn parameters(self) -> &'static [&'static str] {
        if self == Self::Resources { OF_RESOURCES } else { OF_MACHINES }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Instances => "instance",
            Self::Images => "image",
            Self::Resources => "resource",
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Instances => "Instances",
            Self::Images => "Images",
            Self::Resources => "All resources",
        }
    }

    fn form(self, request: &Link) -> Form {
        if self == Self::Resources {
            return Form::new(request, &["status", "kind"], &["owner", "source", "tag", "account", "region"]);
        }
        let more = ["image", "type", "template", "owner", "source", "tag", "account", "region"];
        Form::new(request, &["status", "older_than"], &more)
    }

    /// This list, with as many of the request's filters as it takes.
    fn link(self, request: &Link) -> Link {
        let mut link = request.filtering(self.page());
        for (name, value) in request.parameters().filter(|(name, _)| self.parameters().contains(name)) {
            if name != "page" && value != UNVERIFIED {
                link = link.with(name, value);
            }
        }
        link
    }
}

impl<'a> InventoryPage<'a> {
    pub fn new(report: &'a Report, view: InventoryView, request: &'a Link, gone: Gone, now: Time) -> Self {
        let list = List::of(report, view, request, now);
        Self { freshness: Freshness::of(report, now), view, request, form: view.form(request), list, gone }
    }

    pub fn is_refused(&self) -> bool {
        self.list.is_err() && self.freshness.has_scans()
    }

    fn section(&self) -> &str {
        "Inventory"
    }

    fn heading(&self) -> String {
        match &self.list {
            Ok(list) => count(list.total, self.view.noun()),
            Err(_) => self.view.label().into(),
        }
    }

    fn tabs(&self) -> [Tab; 3] {
        InventoryView::ALL.map(|view| Tab {
            label: view.label(),
            link: view.link(self.request),
            is_current: view == self.view,
        })
    }
}

impl<'a> List<'a> {
    fn of(report: &'a Report, view: InventoryView, request: &Link, now: Time) -> Result<Self, String> {
        let filter = request.filter().parse()?;
        let selection = Selection::new(&filter, report)?;
        if view == InventoryView::Resources {
            return Ok(Self::of_lines(resources::page(report, &selection, request, now)?));
        }

        let status: Option<Status> = request.get("status").map(str::parse).transpose()?;
        let text = |name| request.get(name).map(str::to_owned);
        let own = InventoryFilter {
            image: text("image"),
            instance_type: text("type"),
            template: text("template"),
            older_than: request.get("older_than").map(str::parse).transpose()?,
        };
        own.check()?;
        let mut ageless = 0;
        let rows = inventory::rows(report, &selection, &own, now)
            .filter(|row| status.is_none_or(|status| row.status == status))
            .inspect(|row| ageless += usize::from(own.older_than.is_some() && row.image.created_at.is_none()))
            .filter(|row| own.admits_age(row, now));
        let list = if view == InventoryView::Images {
            let Paged { items, total, pager } = Paged::of(by_image(rows, request), request, ROWS_ON_A_PAGE);
            Self { total, pager, lines: Vec::new(), images: items, ageless: 0 }
        } else {
            Self::of_lines(Paged::of(rows, request, ROWS_ON_A_PAGE).map(Line::of_instance))
        };
        Ok(Self { ageless, ..list })
    }

    fn of_lines(Paged { items, total, pager }: Paged<Line<'a>>) -> Self {
        Self { total, pager, lines: items, images: Vec::new(), ageless: 0 }
    }
}

/// The oldest first, and those whose age is not known last.
fn by_image<'a>(rows: impl Iterator<Item = InstanceRow<'a>>, request: &Link) -> Vec<ImageLine<'a>> {
    let mut counts = BTreeMap::new();
    for row in rows {
        if let Some(id) = row.image.id {
            counts.entry((row.resource.scope, id)).or_insert((row.image, 0)).1 += 1;
        }
    }
    let instances = InventoryView::Instances.link(request);
    let mut lines = Vec::new();
    for ((scope, id), (image, number)) in counts {
        let instances = instances.with("image", id).with("scope", &scope).counting(number, "instance");
        lines.push(ImageLine { image, scope, instances });
    }
    lines.sort_by_key(|line| (line.image.created_at.is_none(), line.image.created_at));
    lines
}

impl ImageCell<'_> {
    pub(super) fn age(&self) -> String {
        match self.age_days {
            Some(days) => format!("{} old", count(days as usize, "day")),
            None => "age not known".into(),
        }
    }

    /// Its name and what is unusual about it, or nothing if all that is known is its id.
    pub(super) fn known_label(&self) -> String {
        if self.name.is_some() || self.state.is_some() { self.label() } else { String::new() }
    }
}
