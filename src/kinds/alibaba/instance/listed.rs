//! The calls that read ECS instances, with their disks, interfaces, roles and user data.

use futures::FutureExt;
use futures::future::try_join_all;

use super::{Instance, USER_DATA, answers};
use crate::clouds::alibaba::{AlibabaApi, ECS, Parameters, hidden, ids_and_names, place_of_region};
use crate::clouds::{Answer, Failure, Listed, Operation, Page, Question, Trial, as_list, as_single};
use crate::model::{Call, Purpose, ResourceKind, Str};

pub const DESCRIBE_INSTANCES: Call =
    Call(&ECS.call("DescribeInstances", Purpose::Listing, "no instance is checked").in_batches_of(100));
pub const DESCRIBE_DISKS: Call =
    Call(&ECS.call("DescribeDisks", Purpose::Parts, "the size, type, encryption and tags of disks are not checked"));
pub const DESCRIBE_INTERFACES: Call =
    Call(&ECS.call("DescribeNetworkInterfaces", Purpose::Parts, "secondary network interfaces are not checked"));
pub const DESCRIBE_USER_DATA: Call =
    Call(&ECS.call("DescribeUserData", Purpose::Attribute, "user data is not checked"));
pub const DESCRIBE_ROLES: Call =
    Call(&ECS.call("DescribeInstanceRamRole", Purpose::Batch, "RAM roles are not checked").in_batches_of(50));

/// Without this attribute, an instance's IPv6 addresses are left out.
const INSTANCES: Parameters = &[("MaxResults", "100"), ("AdditionalAttributes.1", "NETWORK_PRIMARY_ENI_IP")];
const CONFIRMATIONS_AT_ONCE: usize = 10;

const OPERATIONS: &[Operation] = &[
    Operation {
        call: DESCRIBE_INSTANCES,
        send: Some(|api, question| list_instances(api.clients(), question).boxed()),
        entries: |body| as_list(&body["Instances"]["Instance"]),
        read: answers::instance,
        place: place_of_region,
        page: |body, entries| Page::counted(body, entries, "InstanceId"),
        trial: Trial::Whole,
    },
    Operation {
        call: DESCRIBE_DISKS,
        send: Some(|api, _| list_disks(api.clients()).boxed()),
        entries: |body| as_list(&body["Disks"]["Disk"]),
        read: answers::disk,
        place: place_of_region,
        page: |body, entries| Page::counted(body, entries, "DiskId"),
        trial: Trial::Whole,
    },
    Operation {
        call: DESCRIBE_INTERFACES,
        send: Some(|api, _| list_interfaces(api.clients()).boxed()),
        entries: |body| as_list(&body["NetworkInterfaceSets"]["NetworkInterfaceSet"]),
        read: answers::interface,
        place: place_of_region,
        page: |body, entries| Page::counted(body, entries, "NetworkInterfaceId"),
        trial: Trial::Whole,
    },
    Operation {
        call: DESCRIBE_USER_DATA,
        send: Some(|api, question| describe_user_data(api.clients(), question).boxed()),
        entries: |body| as_single(body, |body| body["UserData"].text().is_some()),
        read: answers::user_data,
        place: place_of_region,
        page: Page::only,
        trial: Trial::Field(USER_DATA),
    },
    Operation {
        call: DESCRIBE_ROLES,
        send: Some(|api, question| describe_roles(api.clients(), question).boxed()),
        entries: |body| as_list(&body["InstanceRamRoleSets"]["InstanceRamRoleSet"]),
        read: answers::role,
        place: place_of_region,
        page: |body, entries| Page::counted(body, entries, "InstanceId"),
        trial: Trial::WithIdOf(ResourceKind::Instance),
    },
];

impl Listed for Instance {
    fn listing(&self) -> Call {
        DESCRIBE_INSTANCES
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }
}

async fn list_instances(api: &AlibabaApi, question: Question<'_>) -> Answer {
    if !question.name_tags.is_empty() {
        return Err(Failure::unsupported(DESCRIBE_INSTANCES));
    }
    if !question.ids.is_empty() {
        return look_again(api, question.ids).await;
    }
    api.ecs().listing_with_dry_run(DESCRIBE_INSTANCES, INSTANCES).await
}

/// Those of these instances that exist. Fails unless ECS says of each of the others that it is not found.
async fn look_again(api: &AlibabaApi, ids: &[Str]) -> Answer {
    let ecs = api.ecs();
    let as_json = serde_json::json!(ids).to_string();
    let items = ecs.pages_by_token(DESCRIBE_INSTANCES, &[INSTANCES, &[("InstanceIds", &as_json)]].concat()).await?;
    let listed = ids_and_names(&items);
    let mut absent = ids.to_vec();
    absent.retain(|id| id.starts_with("i-") && !listed.contains(id.as_str()));
    for some in absent.chunks(CONFIRMATIONS_AT_ONCE) {
        let checks = some.iter().map(|id| ecs.confirm_gone(DESCRIBE_INSTANCES, DESCRIBE_USER_DATA, "InstanceId", id));
        try_join_all(checks).await?;
    }
    Ok(items)
}

async fn list_disks(api: &AlibabaApi) -> Answer {
    api.ecs().listing_with_dry_run(DESCRIBE_DISKS, &[("MaxResults", "500")]).await
}

/// This call has no dry run. But each instance in a VPC has an interface, so an empty list needs there to be none.
async fn list_interfaces(api: &AlibabaApi) -> Answer {
    let items = api.ecs().pages_by_token(DESCRIBE_INTERFACES, &[("MaxResults", "500")]).await?;
    let in_vpc = [("InstanceNetworkType", "vpc"), ("Status", "Running")];
    if items.is_empty() && api.ecs().page(DESCRIBE_INSTANCES, &in_vpc).await?.entry_count > 0 {
        return Err(hidden(DESCRIBE_INTERFACES, "yet there are instances in a VPC"));
    }
    Ok(items)
}

async fn describe_user_data(api: &AlibabaApi, question: Question<'_>) -> Answer {
    api.ecs().single(DESCRIBE_USER_DATA, &[("InstanceId", question.subject(DESCRIBE_USER_DATA)?)]).await
}

async fn describe_roles(api: &AlibabaApi, question: Question<'_>) -> Answer {
    let ids = serde_json::json!(question.ids).to_string();
    api.ecs().pages_by_number(DESCRIBE_ROLES, &[("InstanceIds", &ids)]).await
}
