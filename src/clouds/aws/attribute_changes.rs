//! CloudTrail: the calls that changed per-instance attributes, for a whole region at once.

use aws_sdk_cloudtrail::primitives::DateTime;
use aws_sdk_cloudtrail::types::Event;
use chrono::TimeDelta;

use super::AwsApi;
use super::trail::{LOOKUP_EVENTS, lookup};
use crate::clouds::Failure;
use crate::clouds::audit::LogKey;
use crate::clouds::trail::{Change, Logged, LoggedChange};
use crate::document::Node;
use crate::model::{FieldId, Kind, Provider, Purpose, Time, Value};

/// The log gives the newest first, so what these pages hold is whole from its oldest event on.
pub async fn since(api: &AwsApi, from: Time, most_pages: usize) -> Result<Logged, Failure> {
    let request =
        lookup(api, &LogKey::Call("ModifyInstanceAttribute")).start_time(DateTime::from_secs(from.timestamp()));
    let call = Provider::Aws.call_for(Purpose::Attribute);
    let fields = Vec::from_iter(FieldId::all().filter(|field| field.seen.call() == call));

    let mut logged = Logged { changes: Vec::new(), whole_since: Time::MAX_UTC };
    let mut token = None;
    for _ in 0..most_pages {
        let page = api.call(LOOKUP_EVENTS, || request.clone().set_next_token(token.clone()).send()).await?;
        for event in page.events() {
            let Some(at) = event.event_time().and_then(|time| Time::from_timestamp(time.secs(), 0)) else {
                return Ok(logged);
            };
            // More events of the same second may be yet to come.
            logged.whole_since = at + TimeDelta::seconds(1);
            // One that cannot be understood may have changed anything.
            let Some(changes) = changes_in(event, at, &fields) else { return Ok(logged) };
            logged.changes.extend(changes);
        }
        token = page.next_token.filter(|token| !token.is_empty());
        if token.is_none() {
            logged.whole_since = from;
            break;
        }
    }
    Ok(logged)
}

/// A request names its attribute either as `disableApiStop: {value: true}`, or as `attribute` beside `value`.
fn changes_in(event: &Event, at: Time, fields: &[FieldId]) -> Option<Vec<LoggedChange>> {
    let record: Node = serde_json::from_str(event.cloud_trail_event()?).ok()?;
    let error = record["errorCode"].word();
    let was_refused = error.is_some_and(|code| code.starts_with("Client.") || code.starts_with("AccessDenied"));
    let parameters = &record["requestParameters"];
    let instance = parameters["instanceId"].word();
    if was_refused && (instance.is_none() || error == Some("Client.DryRunOperation")) {
        return Some(Vec::new());
    }
    let instance = instance?;
    let names_no_attribute = parameters.entries().len() == 1;
    let mut changes = Vec::new();
    for field in fields {
        let is_its_name = |name: &str| name.eq_ignore_ascii_case(field.name);
        let given = match parameters.entries().iter().find(|(name, _)| is_its_name(name)) {
            Some((_, given)) => given,
            None if names_no_attribute || parameters["attribute"].word().is_some_and(is_its_name) => parameters,
            None => continue,
        };
        // After a server's error, the change may have been made. After a refusal, a state may still say that it was.
        let set_to = if error.is_none() { value_of(*field, given) } else { None };
        changes.push(LoggedChange { instance: instance.into(), field: *field, change: Change { at, set_to } });
    }
    Some(changes)
}

/// Never of user data, which can hold secrets.
fn value_of(field: FieldId, given: &Node) -> Option<Value> {
    let value = given.get("value").unwrap_or(given);
    match field.kind {
        Kind::Flag => value.flag().map(Value::Flag),
        Kind::Word => value.word().map(|word| Value::Text(word.into())),
        _ => None,
    }
}
