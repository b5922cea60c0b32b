//! `/api/v1`: the report, one resource, changes, and a scan on request.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::http::{App, Parameters, Refusal};
use crate::model::{SCHEMA, inclusive};
use crate::report::events::Events;
use crate::report::pages::ResourceDetail;
use crate::report::{RenderOptions, ReportFormat};
use crate::scan::now;

pub async fn scan(State(app): App) -> impl IntoResponse {
    app.request_scan.try_send(()).ok();
    (StatusCode::ACCEPTED, Json(json!({"status": "requested"})))
}

pub async fn report(State(app): App, uri: Uri) -> Result<Response, Refusal> {
    let mut given = Parameters::of(&uri, &["format", "at"], true)?;
    let format = given.take("format").map_or(Ok(ReportFormat::Json), |format| format.parse()).map_err(Refusal::bad)?;
    let sieve = given.filter().parse().map_err(Refusal::bad)?;
    let report = match given.time("at")? {
        Some(at) => {
            let stored = app.store.report(Some(inclusive(at))).await?;
            stored
                .filter(|report| !report.scopes.is_empty())
                .ok_or_else(|| Refusal(StatusCode::NOT_FOUND, format!("no scan is stored from before {at}")))?
        }
        None => app.latest().report.clone(),
    };
    if report.is_awaited() {
        return Err(Refusal(StatusCode::SERVICE_UNAVAILABLE, "the first scan has not finished".into()));
    }
    let (report, mut body) = (sieve.apply(report).map_err(Refusal::bad)?, Vec::new());
    let gates = &app.current().settings.gates;
    tokio::task::block_in_place(|| format.render(&report, RenderOptions::default(), gates, &mut body))
        .map_err(anyhow::Error::from)?;
    Ok(([(header::CONTENT_TYPE, format.media_type())], body).into_response())
}

pub async fn resource(State(app): App, Path(id): Path<String>, uri: Uri) -> Result<Response, Refusal> {
    let (scope, latest) = (Parameters::of(&uri, &["scope"], false)?.take("scope"), app.latest());
    Ok(Json(find(&app, &latest.report, &id, scope.as_deref()).await?).into_response())
}

pub async fn find<'a>(
    app: &super::http::Shared,
    report: &'a crate::model::Report,
    id: &'a str,
    scope: Option<&str>,
) -> Result<ResourceDetail<'a>, Refusal> {
    let found = ResourceDetail::new(report, id, scope, app.store.history(id).await?);
    match found.resources.is_empty() && found.events.is_empty() {
        true => Err(Refusal(StatusCode::NOT_FOUND, format!("no resource with the id {id:?} is on record"))),
        false => Ok(found),
    }
}

pub async fn changes(State(app): App, uri: Uri) -> Result<Json<Events>, Refusal> {
    let mut given = Parameters::of(&uri, &["from", "to"], false)?;
    let (from, to) = (given.time("from")?, given.time("to")?.map_or_else(now, inclusive));
    let from = from.ok_or(Refusal::bad("give `from`, a time such as 2h".into()))?;
    Ok(Json(Events { schema: SCHEMA, events: app.store.changes(from, to).await?.map_err(Refusal::bad)? }))
}
