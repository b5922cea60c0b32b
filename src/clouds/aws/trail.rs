//! CloudTrail: the calls that changed a resource.

use aws_sdk_cloudtrail::operation::lookup_events::builders::LookupEventsFluentBuilder;
use aws_sdk_cloudtrail::primitives::DateTime;
use aws_sdk_cloudtrail::types::{Event, LookupAttribute, LookupAttributeKey};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::partition::Partition;
use super::{AwsApi, CLOUDTRAIL};
use crate::clouds::Failure;
use crate::clouds::audit::{LogKey, LogQuery, Write};
use crate::document::Node;
use crate::model::{Call, Cause, Purpose, Time};

pub const LOOKUP_EVENTS: Call =
    Call(&CLOUDTRAIL.call("LookupEvents", Purpose::AuditLog, "findings do not say who made the change").optional());

/// A page has 50 events, reads among them. Older calls than these pages hold are not found.
const MOST_PAGES: usize = 10;

pub(super) fn lookup(api: &AwsApi, by: &LogKey) -> LookupEventsFluentBuilder {
    let (key, value) = match by {
        LogKey::Resource(id) => (LookupAttributeKey::ResourceName, id.as_str()),
        LogKey::Call(name) => (LookupAttributeKey::EventName, *name),
    };
    let attribute = LookupAttribute::builder().attribute_key(key).attribute_value(value);
    let request = aws_sdk_cloudtrail::Client::new(&api.config).lookup_events();
    request.lookup_attributes(attribute.build().expect("both parts are set")).max_results(50)
}

/// Newest first.
pub async fn writes(api: &AwsApi, query: LogQuery<'_>) -> Result<Vec<Write>, Failure> {
    // Events are dated in whole seconds.
    let in_seconds = |time: Time| DateTime::from_secs(time.timestamp());
    let request = lookup(api, query.by)
        .set_start_time(query.from.map(|from| in_seconds(from.min(query.until))))
        .end_time(in_seconds(query.until));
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

fn successful_write(event: &Event) -> Option<Write> {
    let mut record: Node = serde_json::from_str(event.cloud_trail_event()?).ok()?;
    if event.read_only() == Some("true") || !record["errorCode"].is_null() {
        return None;
    }
    let call = event.event_name()?;
    let identity = &record["userIdentity"];
    let cause = Cause {
        at: Time::from_timestamp(event.event_time()?.secs(), 0)?,
        who: identity["arn"].word().or(identity["invokedBy"].word()).or(event.username()).unwrap_or("AWS").into(),
        call: call.into(),
        from: record["sourceIPAddress"].word().map(Into::into),
        fields: Vec::new(),
        seen_at: None,
    };
    let mut request = unwrapped(record.take("requestParameters"), &format!("{call}Request"));
    // An attribute can also be given as a name and a value.
    if let Some(attribute) = request["attribute"].word().map(str::to_owned)
        && request.get(&attribute).is_none()
    {
        let value = request.take("value");
        request.set(&attribute, value);
    }
    let response = unwrapped(record.take("responseElements"), &format!("{call}Response"));
    let (service, _) = event.event_source()?.split_once('.')?;
    Some(Write { cause, service: service.into(), request, response })
}

/// EC2's newer calls have all their parameters under one name.
fn unwrapped(mut part: Node, wrapper: &str) -> Node {
    if part.get(wrapper).is_some() { part.take(wrapper) } else { part }
}

pub fn console_url(region: &str, resource_id: &str) -> Option<String> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    let host = Partition::of(region).console?;
    let region = utf8_percent_encode(region, RESERVED);
    let id = utf8_percent_encode(resource_id, RESERVED);
    Some(format!("https://{host}/cloudtrailv2/home?region={region}#/events?ResourceName={id}"))
}
