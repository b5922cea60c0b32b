//! The calls that tell whether the subnets and key pairs that a launch names exist.

use futures::FutureExt;

use crate::clouds::aws::{AwsApi, EC2, exact_filter, place_of_zone};
use crate::clouds::{Answer, Item, Operation, Page, Question, Trial, as_list_with, unplaced};
use crate::document::Node;
use crate::model::{Call, Purpose};

/// A filter takes 200 values.
pub(super) const DESCRIBE_SUBNETS: Call =
    Call(&EC2.call("DescribeSubnets", Purpose::LookUp, "a group whose subnet is gone is not found").in_batches_of(200));
pub(super) const DESCRIBE_KEY_PAIRS: Call = Call(
    &EC2.call("DescribeKeyPairs", Purpose::LookUp, "a group whose key pair is gone is not found").in_batches_of(200),
);

pub const SUBNET_LOOK_UP: Operation = Operation {
    call: DESCRIBE_SUBNETS,
    send: Some(|api, question| describe_subnets(api.clients(), question).boxed()),
    entries: |body| as_list_with(&body["Subnets"], "SubnetId"),
    read: |subnet, _| existing(DESCRIBE_SUBNETS, &subnet["SubnetId"]),
    place: |subnet| place_of_zone(&subnet["AvailabilityZone"]),
    page: Page::by_token,
    trial: Trial::WithName("subnet-00000000000000000"),
};

pub const KEY_PAIR_LOOK_UP: Operation = Operation {
    call: DESCRIBE_KEY_PAIRS,
    send: Some(|api, question| describe_key_pairs(api.clients(), question).boxed()),
    entries: |body| as_list_with(&body["KeyPairs"], "KeyName"),
    read: |key_pair, _| existing(DESCRIBE_KEY_PAIRS, &key_pair["KeyName"]),
    place: unplaced,
    page: Page::only,
    trial: Trial::WithName("fleetdrift"),
};

async fn describe_subnets(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.ec2.describe_subnets().filters(exact_filter("subnet-id", question.ids));
    api.pages(DESCRIBE_SUBNETS, |token| request.clone().set_next_token(token).send()).await
}

async fn describe_key_pairs(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.ec2.describe_key_pairs().filters(exact_filter("key-name", question.ids));
    api.single(DESCRIBE_KEY_PAIRS, || request.clone().send()).await
}

fn existing(call: Call, id: &Node) -> Vec<Item> {
    Vec::from_iter(id.word().map(|id| Item::Existing { call, id: id.into() }))
}
