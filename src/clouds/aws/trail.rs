//! CloudTrail: the calls that changed a resource.

use aws_sdk_cloudtrail::primitives::DateTime;
use aws_sdk_cloudtrail::types::{Event, LookupAttribute, LookupAttributeKey};

use super::api::Api;
use crate::clouds::Failure;
use crate::clouds::legacy::Call;
use crate::document::Node;
use crate::model::{Cause, Time};

/// Of 50 events each. Older events than these are unlikely causes.
const MOST_PAGES: usize = 4;

impl Api {
    /// Newest first.
    pub async fn writes(&self, resource: &str, until: Time) -> Result<Vec<Cause>, Failure> {
        let attribute =
            LookupAttribute::builder().attribute_key(LookupAttributeKey::ResourceName).attribute_value(resource);
        let request = aws_sdk_cloudtrail::Client::new(&self.config)
            .lookup_events()
            .lookup_attributes(attribute.build().expect("both parts are set"))
            .end_time(DateTime::from_millis(until.timestamp_millis()));
        let (mut writes, mut token) = (Vec::new(), None);
        for _ in 0..MOST_PAGES {
            let page = self.call(Call::Events, || request.clone().set_next_token(token.clone()).send()).await?;
            writes.extend(page.events().iter().filter_map(write));
            token = page.next_token.filter(|token| !token.is_empty());
            if token.is_none() {
                break;
            }
        }
        Ok(writes)
    }
}

/// Only who, when and which call are kept: a record's parameters can hold secrets.
fn write(event: &Event) -> Option<Cause> {
    let record: Node = serde_json::from_str(event.cloud_trail_event()?).ok()?;
    let is_ours = ["ec2.", "autoscaling."]
        .iter()
        .any(|service| event.event_source().is_some_and(|source| source.starts_with(service)));
    (is_ours && event.read_only() != Some("true") && record["errorCode"].is_null()).then_some(())?;
    let identity = &record["userIdentity"];
    Some(Cause {
        at: Time::from_timestamp(event.event_time()?.secs(), 0)?,
        who: identity["arn"].word().or(identity["invokedBy"].word()).or(event.username()).unwrap_or("AWS").into(),
        call: event.event_name()?.into(),
        from: record["sourceIPAddress"].word().map(Into::into),
    })
}
