//! Gathers what each page shows.

use askama::Template;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use tokio::task::block_in_place;

use super::guard::html;
use super::history::find_resource;
use super::http::App;
use super::parameters::Parameters;
use super::refusal::{ErrorPage, Refusal};
use crate::model::Report;
use crate::report::Filter;
use crate::report::pages::{
    Chart, FindingsPage, Gone, InventoryPage, InventoryView, Link, NotFoundPage, OverviewPage, ResourcePage,
    ScopeChoicePage, SpecsPage, TemplatesPage,
};
use crate::scan::now;

const CHART_DAYS: i64 = 7;
const CHART_STEPS: usize = 168;

pub async fn overview(State(app): App) -> Result<Html<String>, ErrorPage> {
    let report = &app.latest().report;
    let now = now();
    let since = now - chrono::Duration::days(CHART_DAYS);
    let counts = app.store.finding_counts(&report.overview.scopes, since, now, CHART_STEPS).await?;
    Ok(block_in_place(|| html(&OverviewPage::new(report, Chart::new(&counts), now))))
}

pub async fn findings(State(app): App, uri: Uri) -> Result<Response, ErrorPage> {
    let request = request("findings", &uri, &with_filter(FindingsPage::PARAMETERS))?;
    let report = &app.latest().report;
    let gone = Gone::search(&app.store, report, &request).await?;
    let page = block_in_place(|| FindingsPage::new(report, &request, gone, now()));
    Ok(list(&page, page.is_refused()))
}

pub async fn inventory(State(app): App, uri: Uri, view: InventoryView) -> Result<Response, ErrorPage> {
    let request = request(view.page(), &uri, &with_filter(view.parameters()))?;
    let report = &app.latest().report;
    let gone = Gone::search(&app.store, report, &request).await?;
    let page = block_in_place(|| InventoryPage::new(report, view, &request, gone, now()));
    Ok(list(&page, page.is_refused()))
}

pub async fn resource(State(app): App, uri: Uri) -> Result<Response, ErrorPage> {
    let request = request("resource", &uri, ResourcePage::PARAMETERS)?;
    let id = request.get("id").unwrap_or_default();
    let report = &app.latest().report;
    let found = match find_resource(&app, report, id, request.get("scope")).await {
        Err(refusal) if refusal.status == StatusCode::NOT_FOUND => return Ok(not_found(report, "resource", id)),
        found => found?,
    };
    if let Some(choice) = ScopeChoicePage::new(report, &found, &request, now()) {
        return Ok(html(&choice).into_response());
    }
    Ok(html(&ResourcePage::new(report, &app.store, found, &request, now()).await?).into_response())
}

pub async fn templates(State(app): App, uri: Uri) -> Result<Response, ErrorPage> {
    let request = request("templates", &uri, TemplatesPage::PARAMETERS)?;
    let report = &app.latest().report;
    let mut histories = Vec::new();
    for scope in report.scopes.keys() {
        if request.get("scope").is_some_and(|only| scope.to_string() != only) {
            continue;
        }
        match request.get("id") {
            Some(id) => histories.extend(app.store.template(scope, id).await?),
            None => histories.extend(app.store.templates(scope).await?),
        }
    }
    if let Some(id) = request.get("id")
        && histories.is_empty()
    {
        return Ok(not_found(report, "launch template", id));
    }
    let page = TemplatesPage::new(report, &app.store, &histories, &request, now()).await?;
    Ok(html(&page.map_err(Refusal::bad_request)?).into_response())
}

pub async fn specs(State(app): App) -> Html<String> {
    let catalog = app.current().scanner.catalog().await;
    html(&SpecsPage::new(&app.latest().report, &catalog, now()))
}

fn with_filter(names: &[&'static str]) -> Vec<&'static str> {
    [names, &Filter::default().parts().map(|(name, _)| name)].concat()
}

/// The request for a page, as a link to it.
fn request(page: &'static str, uri: &Uri, accepted: &[&'static str]) -> Result<Link, Refusal> {
    let mut parameters = Parameters::parse(uri, accepted)?;
    let mut link = Link::to(page);
    for name in accepted {
        link = link.with(name, parameters.take(name).unwrap_or_default());
    }
    if link.get("page").is_some_and(|number| number.parse::<usize>().is_err()) {
        return Err(Refusal::bad_request("`page` is a number, from 1"));
    }
    Ok(link)
}

fn list(page: &impl Template, is_refused: bool) -> Response {
    let status = if is_refused { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    (status, html(page)).into_response()
}

fn not_found(report: &Report, noun: &str, id: &str) -> Response {
    (StatusCode::NOT_FOUND, html(&NotFoundPage::new(report, noun, id, now()))).into_response()
}
