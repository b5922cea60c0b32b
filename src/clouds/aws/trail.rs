//! CloudTrail: the calls that changed a resource.

use aws_sdk_cloudtrail::primitives::DateTime;
use aws_sdk_cloudtrail::types::{Event, LookupAttribute, LookupAttributeKey};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::partition::Partition;
use super::{AwsApi, CLOUDTRAIL};
use crate::clouds::Failure;
use crate::document::Node;
use crate::model::{Call, Cause, Provider, Purpose, Time};

pub const LOOKUP_EVENTS: Call =
    Call(&CLOUDTRAIL.call("LookupEvents", Purpose::AuditLog, "findings do not say who made the change").optional());

/// A page has 50 events. Events older than these pages hold are unlikely causes.
const MOST_PAGES: usize = 4;

/// Newest first.
pub async fn writes(api: &AwsApi, resource: &str, until: Time) -> Result<Vec<Cause>, Failure> {
    let attribute =
        LookupAttribute::builder().attribute_key(LookupAttributeKey::ResourceName).attribute_value(resource);
    let request = aws_sdk_cloudtrail::Client::new(&api.config)
        .lookup_events()
        .lookup_attributes(attribute.build().expect("both parts are set"))
        .end_time(DateTime::from_millis(until.timestamp_millis()));
    let mut writes = Vec::new();
    let mut token = None;
    for _ in 0..MOST_PAGES {
        let page = api.call(LOOKUP_EVENTS, || request.clone().set_next_token(token.clone()).send()).await?;
        writes.extend(page.events().iter().filter_map(successful_write));
        token = page.next_token.filter(|token| !token.is_empty());
        if token.is_none() {
            break;
        }
    }
    Ok(writes)
}

/// Only who, when and which call are kept: a record's parameters can hold secrets.
fn successful_write(event: &Event) -> Option<Cause> {
    let record: Node = serde_json::from_str(event.cloud_trail_event()?).ok()?;
    if !is_of_a_listed_service(event) || event.read_only() == Some("true") || !record["errorCode"].is_null() {
        return None;
    }
    let identity = &record["userIdentity"];
    Some(Cause {
        at: Time::from_timestamp(event.event_time()?.secs(), 0)?,
        who: identity["arn"].word().or(identity["invokedBy"].word()).or(event.username()).unwrap_or("AWS").into(),
        call: event.event_name()?.into(),
        from: record["sourceIPAddress"].word().map(Into::into),
    })
}

/// Other services name a resource in their events without changing it.
fn is_of_a_listed_service(event: &Event) -> bool {
    let Some((service, _)) = event.event_source().and_then(|source| source.split_once('.')) else { return false };
    Provider::Aws.calls().iter().any(|call| call.is_listing() && call.service.prefix == service)
}

pub fn console_url(region: &str, resource_id: &str) -> Option<String> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    let host = Partition::of(region).console?;
    let region = utf8_percent_encode(region, RESERVED);
    let id = utf8_percent_encode(resource_id, RESERVED);
    Some(format!("https://{host}/cloudtrailv2/home?region={region}#/events?ResourceName={id}"))
}
