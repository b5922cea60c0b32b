//! Gathers what each page shows.

use askama::Template;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};

use super::http::{App, Parameters, Refusal, Shared};
use crate::compare;
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{Fields, ResourceKind, Subject, split_version_id, version_id};
use crate::report::pages::{
    Chart, FindingsPage, Notice, NoticeBody, OverviewPage, ResourcePage, SpecsPage, TemplatesPage, template_link,
};
use crate::scan::now;

const CHART_DAYS: i64 = 7;
const CHART_STEPS: usize = 168;

/// A refusal, as a page.
pub struct Trouble(Refusal);

impl<T: Into<Refusal>> From<T> for Trouble {
    fn from(refusal: T) -> Self {
        Self(refusal.into())
    }
}

impl IntoResponse for Trouble {
    fn into_response(self) -> Response {
        let Refusal(status, why) = self.0;
        (status, html(&Notice { title: status.canonical_reason().unwrap_or_default(), body: NoticeBody::Text(&why) }))
            .into_response()
    }
}

pub fn html(page: &impl Template) -> Html<String> {
    Html(page.render().expect("what pages show cannot fail to format"))
}

pub async fn overview(State(app): App, uri: Uri) -> Result<Html<String>, Trouble> {
    let (asked, latest) = (Parameters::of(&uri, &["scan"], false)?.time("scan")?, app.latest());
    let (report, now) = (&latest.report, now());
    let is_waiting = report.is_awaited();
    let scanning =
        is_waiting || asked.is_some_and(|asked| asked <= now && report.scans().any(|scan| scan.started_at < asked));
    let since = now - chrono::Duration::days(CHART_DAYS);
    let counts = app.store.finding_counts(&report.overview.scopes, since, now, CHART_STEPS).await?;
    Ok(tokio::task::block_in_place(|| html(&OverviewPage::new(report, Chart::new(&counts), scanning))))
}

pub async fn scan(State(app): App) -> Redirect {
    let asked = now();
    app.request_scan.try_send(()).ok();
    Redirect::to(&format!("./?scan={}", asked.format("%FT%T%.3fZ")))
}

pub async fn findings(State(app): App, uri: Uri) -> Result<Response, Trouble> {
    let (mut given, latest) = (Parameters::of(&uri, &["q", "page"], true)?, app.latest());
    let page = given
        .take("page")
        .map_or(Ok(1), |page| page.parse())
        .map_err(|_| Refusal::bad("`page` is a number, from 1".into()))?;
    let (filter, search) = (given.filter(), given.take("q").unwrap_or_default());
    let list = tokio::task::block_in_place(|| FindingsPage::new(&latest.report, &filter, &search, page));
    Ok((if list.refusal.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK }, html(&list)).into_response())
}

pub async fn resource(State(app): App, uri: Uri) -> Result<Html<String>, Trouble> {
    let (mut given, latest) = (Parameters::of(&uri, &["id", "scope"], false)?, app.latest());
    let (id, report) = (given.take("id").unwrap_or_default(), &latest.report);
    let found = super::api::find(&app, report, &id, given.take("scope").as_deref()).await?;
    let past =
        found.events.last().map(|event| Subject { resource: event.resource.clone(), declared: None, owner: None });
    let subject = found.resources.first().map(|checked| &checked.subject).or(past.as_ref());
    let (wanted, live, template) = match subject {
        Some(subject) => sides(&app, subject).await?,
        None => Default::default(),
    };
    let forgotten = app.store.forgotten().await?.map(|forgotten| forgotten.to_string());
    Ok(html(&ResourcePage { report, errors: report.errors(), found, wanted, live, template, forgotten }))
}

/// What is wanted of it, what it has, and a link to its launch template.
async fn sides(app: &Shared, subject: &Subject) -> anyhow::Result<(Fields, Fields, Option<String>)> {
    let (store, scope, kind) = (&app.store, &subject.resource.scope, subject.resource.kind);
    let id = subject.resource.id.as_deref().unwrap_or_default();
    let mut live = store.snapshot(scope, kind, id).await?.unwrap_or_default();
    let version = match kind {
        ResourceKind::Template => live.whole_number(template::LATEST).map(|latest| (id, latest)),
        ResourceKind::Version => split_version_id(id),
        _ => live
            .text(instance::TEMPLATE_ID)
            .zip(live.text(instance::TEMPLATE_VERSION).and_then(|number| number.parse().ok())),
    };
    let (link, mut data) = (version.map(|(template, _)| template_link(template, scope)), Fields::default());
    if let Some((template, number)) = version {
        data = store.snapshot(scope, ResourceKind::Version, &version_id(template, number)).await?.unwrap_or_default();
    }
    let claim = match &subject.declared {
        Some(at) => store.claim(scope, at).await?,
        None => None,
    };
    let declared = claim.as_ref().map_or(Fields::EMPTY, |claim| &claim.declaration.fields);
    // Only a member is held to its template without declaring it.
    let inherited = if claim.is_none() && subject.owner.is_some() { &data } else { Fields::EMPTY };
    let wanted = compare::wanted(kind, declared, inherited, &live);
    if kind == ResourceKind::Template {
        live.extend(data.into_entries());
    }
    Ok((wanted, live, link))
}

pub async fn templates(State(app): App, uri: Uri) -> Result<Html<String>, Trouble> {
    let (mut given, latest, mut templates) = (Parameters::of(&uri, &["id", "scope"], false)?, app.latest(), Vec::new());
    let (id, only) = (given.take("id"), given.take("scope"));
    for scope in latest.report.scopes.keys().filter(|scope| only.as_ref().is_none_or(|only| scope.to_string() == *only))
    {
        match &id {
            Some(id) => templates.extend(app.store.template(scope, id).await?),
            None => templates.extend(app.store.templates(scope).await?),
        }
    }
    if let Some(id) = id.filter(|_| templates.is_empty()) {
        return Err(Refusal(StatusCode::NOT_FOUND, format!("no launch template has the id {id:?}")).into());
    }
    templates.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(html(&TemplatesPage { templates }))
}

pub async fn specs(State(app): App) -> Html<String> {
    let changes = app.current().scanner.catalog.lock().await.declared_changes();
    html(&SpecsPage::new(&app.latest().report, changes))
}
