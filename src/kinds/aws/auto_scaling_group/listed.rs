//! The calls that read Auto Scaling groups and their instance refreshes.

use futures::FutureExt;

use super::parts::GROUP;
use super::refresh::read_refresh;
use super::{AutoScalingGroup, configuration};
use crate::clouds::aws::{AUTO_SCALING, AwsApi, place_of_arn};
use crate::clouds::{Answer, Item, Listed, Operation, Page, Question, SecondLook, Trial, as_list, unplaced};
use crate::document::Node;
use crate::kinds::aws::launcher;
use crate::model::{Call, Purpose, ResourceKind};
use crate::reader::Reader;

pub const DESCRIBE_GROUPS: Call = Call(&AUTO_SCALING.call(
    "DescribeAutoScalingGroups",
    Purpose::Listing,
    "Auto Scaling groups and their members are not checked",
));
const DESCRIBE_REFRESHES: Call = Call(
    &AUTO_SCALING
        .call(
            "DescribeInstanceRefreshes",
            Purpose::Rollout,
            "an outdated member does not show that an instance refresh is under way, or has failed",
        )
        .optional(),
);

const OPERATIONS: &[Operation] = &[
    Operation {
        call: DESCRIBE_GROUPS,
        send: Some(|api, _| list_groups(api.clients()).boxed()),
        entries: |body| as_list(&body["AutoScalingGroups"]),
        read: read_group,
        place: |group| place_of_arn(&group["AutoScalingGroupARN"]),
        page: Page::by_token,
        trial: Trial::Whole,
    },
    Operation {
        call: DESCRIBE_REFRESHES,
        send: Some(|api, question| newest_refresh(api.clients(), question).boxed()),
        entries: |body| as_list(&body["InstanceRefreshes"]),
        read: read_refresh,
        place: unplaced,
        // Refreshes come newest first, and only the newest can be under way.
        page: Page::only,
        trial: Trial::About(ResourceKind::Group),
    },
    configuration::OPERATION,
    launcher::SUBNET_LOOK_UP,
    launcher::KEY_PAIR_LOOK_UP,
];

impl Listed for AutoScalingGroup {
    fn listing(&self) -> Call {
        DESCRIBE_GROUPS
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }

    fn second_look(&self) -> SecondLook {
        SecondLook::ListAgain
    }

    fn needs_recordings_of(&self) -> Option<&'static [ResourceKind]> {
        Some(&[ResourceKind::Instance, ResourceKind::Group])
    }
}

async fn list_groups(api: &AwsApi) -> Answer {
    let request = api.autoscaling.describe_auto_scaling_groups().max_records(100);
    api.pages(DESCRIBE_GROUPS, |token| request.clone().set_next_token(token).send()).await
}

async fn newest_refresh(api: &AwsApi, question: Question<'_>) -> Answer {
    let group = question.subject(DESCRIBE_REFRESHES)?;
    let request = api.autoscaling.describe_instance_refreshes().auto_scaling_group_name(group).max_records(1);
    api.single(DESCRIBE_REFRESHES, || request.clone().send()).await
}

fn read_group(group: &Node, reader: &mut Reader) -> Vec<Item> {
    let fields = reader.read(&GROUP, group).take_entries();
    vec![Item::resource(ResourceKind::Group, group, "AutoScalingGroupName", fields)]
}
