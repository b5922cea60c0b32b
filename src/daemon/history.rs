//! `/api/v1`, for the stored past: one resource with its events, its fields at a time, and changes.

use std::io::Write;

use axum::extract::{Path, State};
use axum::http::Uri;
use axum::response::Response;
use axum::{Extension, Json};
use serde::Serialize;
use tokio::task::block_in_place;

use super::client::Client;
use super::http::{App, AppState};
use super::parameters::Parameters;
use super::refusal::Refusal;
use super::streams::Holds;
use crate::model::{Event, GivenTime, Report};
use crate::report::pages::ResourceDetail;
use crate::report::show::{Shown, not_yet_stored};
use crate::report::{ReportFormat, Streamed, changes, events, write_json};
use crate::scan::now;
use crate::store::{Span, Store};

/// The parameters of `changes`.
pub const OF_CHANGES: [&str; 9] = ["from", "to", "kind", "replacement", "account", "region", "source", "owner", "tag"];
/// How much of a resource's past its page is made from.
const RECORDS_ON_A_PAGE: i64 = 200;

#[derive(Serialize)]
struct WithEvents<'a> {
    #[serde(flatten)]
    detail: ResourceDetail<'a>,
    events: Streamed<'a, Event>,
}

pub async fn resource(
    State(app): App,
    Extension(client): Extension<Client>,
    Path(id): Path<String>,
    uri: Uri,
) -> Result<Response, Refusal> {
    let scope = Parameters::parse(&uri, &["scope"])?.take("scope");
    let stream = app.streams.begin(client, Holds::Little).await?;
    let latest = app.latest();
    let is_unknown = block_in_place(|| {
        ResourceDetail::new(&latest.report, &id, scope.as_deref(), Vec::new()).resources.is_empty()
            && events_of(&app.store, &id, scope.as_deref()).next().is_none()
    });
    if is_unknown {
        return Err(not_on_record(&id));
    }
    let write = move |out: &mut dyn Write| {
        let detail = ResourceDetail::new(&latest.report, &id, scope.as_deref(), Vec::new());
        let events = Streamed::until_error(events_of(&app.store, &id, scope.as_deref()));
        let answer = WithEvents { detail, events };
        Ok(write_json(&answer, out)?)
    };
    stream.respond(ReportFormat::Json.media_type(), write).await
}

fn events_of<'a>(
    store: &'a Store,
    id: &str,
    scope: Option<&'a str>,
) -> impl Iterator<Item = anyhow::Result<Event>> + use<'a> {
    let events = store.events(Span::of_resource(id));
    events.filter(move |event| event.as_ref().map_or(true, |event| event.resource.is_in(scope)))
}

fn not_on_record(id: &str) -> Refusal {
    Refusal::not_found(format!("no resource with the id {id:?} is on record"))
}

/// With only its latest events.
pub async fn find_resource<'a>(
    app: &AppState,
    report: &'a Report,
    id: &'a str,
    scope: Option<&str>,
) -> Result<ResourceDetail<'a>, Refusal> {
    let (events, has_older_events) = app.store.recent_history(id, RECORDS_ON_A_PAGE).await?;
    let mut detail = ResourceDetail::new(report, id, scope, events);
    detail.has_older_events = has_older_events;
    if detail.resources.is_empty() && detail.events.is_empty() && !has_older_events {
        return Err(not_on_record(id));
    }
    Ok(detail)
}

pub async fn snapshot(State(app): App, Path(id): Path<String>, uri: Uri) -> Result<Json<Shown>, Refusal> {
    let mut parameters = Parameters::parse(&uri, &["at", "scope"])?;
    let at = parameters.as_of("at")?;
    let scope = parameters.take("scope");
    let mut resources = app.store.stored_resources(&id, at).await?;
    resources.retain(|stored| stored.resource.is_in(scope.as_deref()));
    if resources.is_empty() {
        return Err(Refusal::not_found(not_yet_stored(&id, at)));
    }
    Ok(Json(Shown::new(resources, at)))
}

pub async fn changes(State(app): App, Extension(client): Extension<Client>, uri: Uri) -> Result<Response, Refusal> {
    let mut parameters = Parameters::parse(&uri, &OF_CHANGES)?;
    let from = parameters.time("from")?.ok_or(Refusal::bad_request("give `from`, a time such as 2h"))?;
    let to = parameters.given_time("to")?.map_or_else(now, GivenTime::end);
    let filter = parameters.filter().parse().map_err(Refusal::bad_request)?;
    // A page has whole scans, and one scan can change the whole estate.
    let stream = app.streams.begin(client, Holds::OwnCopy).await?;
    let period = app.store.period(from, to).await?;
    let latest = app.latest();
    let write = move |out: &mut dyn Write| {
        let admitted = changes::admitted(&app.store, period, &filter, &latest.report)?;
        Ok(events::json(admitted, out)?)
    };
    stream.respond(ReportFormat::Json.media_type(), write).await
}
