//! The call that reads volumes. Every scan makes it, since an instance's disks are among the instance's fields.

use futures::FutureExt;

use super::parts::VOLUME;
use super::{ATTACHMENTS, Volume};
use crate::clouds::aws::{AwsApi, EC2, place_of_zone};
use crate::clouds::{Answer, Item, Listed, Operation, Page, Question, Trial, as_list};
use crate::document::Node;
use crate::kinds::aws::instance;
use crate::model::{Call, Entry, Path, Purpose, ResourceKind, Value};
use crate::reader::Reader;

pub const DESCRIBE_VOLUMES: Call = Call(
    &EC2.call(
        "DescribeVolumes",
        Purpose::Parts,
        "the size, type, encryption and tags of disks are not checked, nor are volumes' attachments",
    )
    .in_batches_of(200),
);

const OPERATIONS: &[Operation] = &[Operation {
    call: DESCRIBE_VOLUMES,
    send: Some(|api, question| list_volumes(api.clients(), question).boxed()),
    entries: |body| as_list(&body["Volumes"]),
    read: read_volume,
    place: |volume| place_of_zone(&volume["AvailabilityZone"]),
    page: Page::by_token,
    trial: Trial::Whole,
}];

impl Listed for Volume {
    fn listing(&self) -> Call {
        DESCRIBE_VOLUMES
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }

    fn stores_undeclared(&self) -> bool {
        false
    }
}

async fn list_volumes(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.ec2.describe_volumes().max_results(500).include_managed_resources(true);
    let send = |filters, token| request.clone().set_filters(filters).set_next_token(token).send();
    api.all_or_by_ids(DESCRIBE_VOLUMES, "volume-id", question.ids, send).await
}

fn read_volume(volume: &Node, reader: &mut Reader) -> Vec<Item> {
    let mut entries = reader.read(&VOLUME, volume).take_entries();
    entries.extend(volume["Attachments"].items().iter().filter_map(attachment));
    let mut items = vec![Item::resource(ResourceKind::Volume, volume, "VolumeId", entries)];
    items.extend(instance::volume_as_part(volume, reader));
    items
}

/// `None` for one that has ended, and for one to a service of AWS, which has no instance.
fn attachment(attachment: &Node) -> Option<Entry> {
    if attachment["State"].text() == Some("detached") {
        return None;
    }
    let path = Path::new(ATTACHMENTS, attachment["InstanceId"].word()?);
    Some(Entry::new(path, Value::Text(attachment["Device"].word()?.into())))
}
