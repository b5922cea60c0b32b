//! `/api/v1`: the report, one resource, changes, and a scan on request.

use std::io::Write;

use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::json;
use tokio::task::block_in_place;

use super::client::Client;
use super::http::{App, AppState};
use super::parameters::Parameters;
use super::refusal::Refusal;
use super::streams::Holds;
use crate::model::{Report, SCHEMA, Time, inclusive};
use crate::report::events::Events;
use crate::report::pages::ResourceDetail;
use crate::report::{ParsedFilter, RenderOptions, ReportFormat};
use crate::scan::now;

pub async fn scan(State(app): App) -> impl IntoResponse {
    app.request_scan();
    (StatusCode::ACCEPTED, Json(json!({"status": "requested"})))
}

pub async fn report(State(app): App, Extension(client): Extension<Client>, uri: Uri) -> Result<Response, Refusal> {
    let mut parameters = Parameters::parse_with_filter(&uri, &["format", "at"])?;
    let format = match parameters.take("format") {
        Some(format) => format.parse::<ReportFormat>().map_err(Refusal::bad_request)?,
        None => ReportFormat::Json,
    };
    let filter = parameters.filter().parse().map_err(Refusal::bad_request)?;
    let at = parameters.time("at")?;
    let holds = if at.is_some() || !filter.admits_all() { Holds::OwnCopy } else { Holds::Little };
    let stream = app.streams.begin(client, holds).await?;
    let report = match at {
        Some(at) => stored_report(&app, at, &filter).await?,
        None => app.latest().report.clone(),
    };
    if report.is_awaited() {
        return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the first scan has not finished"));
    }
    let report = block_in_place(|| filter.apply(report)).map_err(Refusal::bad_request)?;

    let settings = app.current().settings;
    let write =
        move |out: &mut dyn Write| Ok(format.render(&report, RenderOptions::default(), &settings.gates, out)?);
    stream.respond(format.media_type(), write).await
}

async fn stored_report(app: &AppState, at: Time, filter: &ParsedFilter) -> Result<Report, Refusal> {
    match app.store.report(Some(inclusive(at))).await? {
        Some(mut report) if !report.scopes.is_empty() => {
            if filter.needs_rosters() {
                app.store.add_rosters(&mut report, Some(inclusive(at))).await?;
            }
            Ok(report)
        }
        _ => Err(Refusal::not_found(format!("no scan is stored from before {at}"))),
    }
}

pub async fn resource(State(app): App, Path(id): Path<String>, uri: Uri) -> Result<Response, Refusal> {
    let scope = Parameters::parse(&uri, &["scope"])?.take("scope");
    let latest = app.latest();
    Ok(Json(find_resource(&app, &latest.report, &id, scope.as_deref()).await?).into_response())
}

pub async fn find_resource<'a>(
    app: &AppState,
    report: &'a Report,
    id: &'a str,
    scope: Option<&str>,
) -> Result<ResourceDetail<'a>, Refusal> {
    let detail = ResourceDetail::new(report, id, scope, app.store.history(id).await?);
    if detail.resources.is_empty() && detail.events.is_empty() {
        return Err(Refusal::not_found(format!("no resource with the id {id:?} is on record")));
    }
    Ok(detail)
}

pub async fn changes(State(app): App, uri: Uri) -> Result<Json<Events>, Refusal> {
    let mut parameters = Parameters::parse(&uri, &["from", "to"])?;
    let from = parameters.time("from")?;
    let to = parameters.time("to")?.map_or_else(now, inclusive);
    let from = from.ok_or(Refusal::bad_request("give `from`, a time such as 2h"))?;
    let events = app.store.changes(from, to).await?.map_err(Refusal::bad_request)?;
    Ok(Json(Events { schema: SCHEMA, events }))
}
