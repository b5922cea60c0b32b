//! `/api/v1`: the report, and a scan on request.

use std::io::Write;

use axum::extract::State;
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
use crate::model::{Report, Time};
use crate::report::{ParsedFilter, RenderOptions, ReportFormat};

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
    let at = parameters.as_of("at")?;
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
    match app.store.report(Some(at)).await? {
        Some(mut report) if !report.scopes.is_empty() => {
            if filter.needs_rosters() {
                app.store.add_rosters(&mut report, Some(at)).await?;
            }
            Ok(report)
        }
        _ => Err(Refusal::not_found(format!("no scan is stored from before {at}"))),
    }
}
