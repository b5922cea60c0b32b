//! The call that reads the stops and retirements that EC2 has scheduled.

use futures::FutureExt;

use crate::clouds::aws::{AwsApi, EC2, exact_filter};
use crate::clouds::{Answer, Item, Operation, Page, Trial, as_list_with, unplaced};
use crate::document::Node;
use crate::model::{Call, Purpose, ScheduledEvent, Str};
use crate::reader::Reader;

/// The other events are reboots and maintenance, after which an instance runs on.
const CODES: [&str; 2] = ["instance-retirement", "instance-stop"];
/// An event stays listed for days after it has ended, and only the start of its description tells.
const ENDED: [&str; 3] = ["[Completed]", "[Canceled]", "[Cancelled]"];

pub const DESCRIBE_STATUS: Call =
    Call(&EC2.call("DescribeInstanceStatus", Purpose::LookUp, "an instance that AWS will retire is not found"));

pub const OPERATION: Operation = Operation {
    call: DESCRIBE_STATUS,
    send: Some(|api, _| describe_status(api.clients()).boxed()),
    entries: |body| as_list_with(&body["InstanceStatuses"], "InstanceId"),
    read: read_status,
    place: unplaced,
    page: Page::by_token,
    trial: Trial::Whole,
};

/// With the filter, a region costs one call however many healthy instances it has.
async fn describe_status(api: &AwsApi) -> Answer {
    let request = api.ec2.describe_instance_status().max_results(1000).include_managed_resources(true);
    let request = request.filters(exact_filter("event.code", &CODES.map(Str::from)));
    api.pages(DESCRIBE_STATUS, |token| request.clone().set_next_token(token).send()).await
}

fn read_status(status: &Node, _: &mut Reader) -> Vec<Item> {
    let mut items = Vec::new();
    for event in status["Events"].items() {
        let code = event["Code"].word().unwrap_or_default();
        let description = event["Description"].word();
        let has_ended = description.is_some_and(|text| ENDED.iter().any(|mark| text.trim_start().starts_with(mark)));
        if CODES.contains(&code) && !has_ended {
            let event = ScheduledEvent {
                code: code.into(),
                description: description.map(Str::from),
                not_before: event["NotBefore"].word().and_then(|time| time.parse().ok()),
            };
            items.push(Item::Scheduled { instance: status["InstanceId"].word().unwrap_or_default().into(), event });
        }
    }
    if items.is_empty() { vec![Item::Nothing] } else { items }
}
