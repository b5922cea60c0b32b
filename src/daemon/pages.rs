//! Gathers what each page shows.

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use tokio::task::block_in_place;

use super::api::find_resource;
use super::guard::html;
use super::http::App;
use super::parameters::Parameters;
use super::refusal::{ErrorPage, Refusal};
use crate::compare::Sides;
use crate::model::{Fields, ResourceKind, Subject, version_id};
use crate::report::pages::{
    Chart, FindingsPage, OverviewPage, ResourceDetail, ResourcePage, SpecsPage, TemplatesPage, template_link,
};
use crate::scan::now;
use crate::store::Store;

const CHART_DAYS: i64 = 7;
const CHART_STEPS: usize = 168;

pub async fn overview(State(app): App) -> Result<Html<String>, ErrorPage> {
    let report = &app.latest().report;
    let now = now();
    let since = now - chrono::Duration::days(CHART_DAYS);
    let counts = app.store.finding_counts(&report.overview.scopes, since, now, CHART_STEPS).await?;
    Ok(block_in_place(|| html(&OverviewPage::new(report, Chart::new(&counts), report.is_awaited()))))
}

pub async fn findings(State(app): App, uri: Uri) -> Result<Response, ErrorPage> {
    let mut parameters = Parameters::parse_with_filter(&uri, &["q", "page"])?;
    let number = match parameters.take("page") {
        Some(number) => number.parse().map_err(|_| Refusal::bad_request("`page` is a number, from 1"))?,
        None => 1,
    };
    let filter = parameters.filter();
    let search = parameters.take("q").unwrap_or_default();
    let report = &app.latest().report;
    let page = block_in_place(|| FindingsPage::new(report, &filter, &search, number));
    let status = if page.refusal.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    Ok((status, html(&page)).into_response())
}

pub async fn resource(State(app): App, uri: Uri) -> Result<Html<String>, ErrorPage> {
    let mut parameters = Parameters::parse(&uri, &["id", "scope"])?;
    let id = parameters.take("id").unwrap_or_default();
    let scope = parameters.take("scope");
    let report = &app.latest().report;
    let found = find_resource(&app, report, &id, scope.as_deref()).await?;
    let (Sides { wanted, live }, template) = match subject_of(&found) {
        Some(subject) => stored_sides(&app.store, &subject).await?,
        None => Default::default(),
    };
    let forgotten = app.store.forgotten().await?.map(|forgotten| forgotten.to_string());
    Ok(html(&ResourcePage { report, errors: report.errors(), found, wanted, live, template, forgotten }))
}

/// A resource that is no longer in the report is known by its last event.
fn subject_of(detail: &ResourceDetail) -> Option<Subject> {
    if let Some(checked) = detail.resources.first() {
        return Some(checked.subject.clone());
    }
    let event = detail.events.last()?;
    Some(Subject { resource: event.resource.clone(), declared: None, owner: None })
}

/// The resource's two sides, and a link to its launch template.
async fn stored_sides(store: &Store, subject: &Subject) -> anyhow::Result<(Sides, Option<String>)> {
    let scope = &subject.resource.scope;
    let id = subject.resource.id.as_deref().unwrap_or_default();
    let live = store.snapshot(scope, subject.resource.kind, id).await?.unwrap_or_default();

    let mut link = None;
    let mut version = Fields::default();
    if let Some((template, number)) = Sides::version(subject, &live) {
        link = Some(template_link(template, scope));
        version =
            store.snapshot(scope, ResourceKind::Version, &version_id(template, number)).await?.unwrap_or_default();
    }
    let claim = match &subject.declared {
        Some(at) => store.claim(scope, at).await?,
        None => None,
    };
    let declaration = claim.as_ref().map(|claim| &*claim.declaration);
    Ok((Sides::new(subject, declaration, live, version), link))
}

pub async fn templates(State(app): App, uri: Uri) -> Result<Html<String>, ErrorPage> {
    let mut parameters = Parameters::parse(&uri, &["id", "scope"])?;
    let id = parameters.take("id");
    let only_scope = parameters.take("scope");
    let mut templates = Vec::new();
    for scope in app.latest().report.scopes.keys() {
        if only_scope.as_ref().is_some_and(|only| scope.to_string() != *only) {
            continue;
        }
        match &id {
            Some(id) => templates.extend(app.store.template(scope, id).await?),
            None => templates.extend(app.store.templates(scope).await?),
        }
    }
    if let Some(id) = id
        && templates.is_empty()
    {
        return Err(Refusal::not_found(format!("no launch template has the id {id:?}")).into());
    }
    templates.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(html(&TemplatesPage { templates }))
}

pub async fn specs(State(app): App) -> Html<String> {
    let changes = app.current().scanner.catalog().await.declared_changes();
    html(&SpecsPage::new(&app.latest().report, changes))
}
