//! The calls that read images. Each takes a filter, which unlike a list of ids does not fail on one that is gone.

use futures::FutureExt;

use crate::clouds::aws::{AwsApi, EC2, exact_filter};
use crate::clouds::{Answer, Item, Operation, Page, Question, Trial, as_list_with, unplaced};
use crate::document::Node;
use crate::model::{Call, Image, Purpose, ResourceKind, Str};

/// A filter takes 200 values.
pub const DESCRIBE_IMAGES: Call = Call(
    &EC2.call("DescribeImages", Purpose::LookUp, "images have no age, and a group whose image is gone is not found")
        .in_batches_of(200)
        .recorded_with(" --include-deprecated --include-disabled --filters Name=image-id,Values=ID,ID"),
);
const DESCRIBE_METADATA: Call = Call(
    &EC2.call("DescribeInstanceImageMetadata", Purpose::LookUp, "an image that is gone has no name or age")
        .in_batches_of(200)
        .optional(),
);

pub const IMAGES: Operation = Operation {
    call: DESCRIBE_IMAGES,
    send: Some(|api, question| describe_images(api.clients(), question).boxed()),
    entries: |body| as_list_with(&body["Images"], "ImageId"),
    read: |image, _| read_image(image, true),
    place: unplaced,
    page: Page::by_token,
    trial: Trial::WithName("ami-00000000000000000"),
};

/// It describes an instance's image even when that is deregistered, no longer shared or not allowed.
pub const OF_INSTANCES: Operation = Operation {
    call: DESCRIBE_METADATA,
    send: Some(|api, question| describe_metadata(api.clients(), question).boxed()),
    entries: |body| as_list_with(&body["InstanceImageMetadata"], "InstanceId"),
    read: |instance, _| read_image(&instance["ImageMetadata"], false),
    place: unplaced,
    page: Page::by_token,
    trial: Trial::WithIdOf(ResourceKind::Instance),
};

async fn describe_images(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.ec2.describe_images().include_deprecated(true).include_disabled(true);
    let request = request.filters(exact_filter("image-id", question.ids));
    api.pages(DESCRIBE_IMAGES, |token| request.clone().set_next_token(token).send()).await
}

async fn describe_metadata(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.ec2.describe_instance_image_metadata().filters(exact_filter("instance-id", question.ids));
    api.pages(DESCRIBE_METADATA, |token| request.clone().set_next_token(token).send()).await
}

fn read_image(image: &Node, is_listed: bool) -> Vec<Item> {
    let Some(id) = image["ImageId"].word() else { return vec![Item::Nothing] };
    let time = |key: &str| image[key].word().and_then(|time| time.parse().ok());
    vec![Item::Image(Box::new(Image {
        id: id.into(),
        name: image["Name"].word().map(Str::from),
        created_at: time("CreationDate"),
        deprecated_at: time("DeprecationTime"),
        state: image["State"].word().map(Str::from),
        allowed: image["ImageAllowed"].flag(),
        is_listed,
    }))]
}
