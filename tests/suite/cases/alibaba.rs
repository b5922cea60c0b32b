//! A case's live state, as the `aliyun` CLI prints it.

use serde_json::json;

use super::case::{Answers, Live, pairs, patched};

const STACK_ID: &str = "00000000-0000-4000-8000-000000000000";

pub fn answers(live: &Live) -> Answers {
    let mut instances = Vec::new();
    let mut disks = Vec::new();
    for patch in &live.ecs {
        let mut instance = patched("ecs_instance", patch);
        instance["Tags"] = json!({"Tag": pairs(instance["Tags"].as_object().unwrap(), "TagKey", "TagValue")});
        disks.push(patched("ecs_disk", &json!({"InstanceId": instance["InstanceId"]})));
        instances.push(instance);
    }
    disks.extend(live.disks.iter().map(|patch| patched("ecs_disk", patch)));
    for (disk, number) in disks.iter_mut().zip(1..) {
        disk["DiskId"] = format!("d-{number:020}").into();
    }
    let stack = json!({
        "StackName": "web",
        "StackId": STACK_ID,
        "RegionId": "cn-hangzhou",
        "Status": "CREATE_COMPLETE",
        "Parameters": pairs(&live.parameters, "ParameterKey", "ParameterValue"),
    });
    let resource = json!({
        "StackName": "web",
        "StackId": STACK_ID,
        "LogicalResourceId": "Clones",
        "ResourceType": "ALIYUN::ECS::InstanceGroupClone",
        "Status": "CREATE_COMPLETE",
        "PhysicalResourceId": "",
        "ResourceAttributes": [{"ResourceAttributeKey": "InstanceIds", "ResourceAttributeValue": live.members}],
    });
    Answers::from([
        ("ecs-instances".into(), json!({"Instances": {"Instance": instances}, "NextToken": ""})),
        ("ecs-disks".into(), json!({"Disks": {"Disk": disks}, "NextToken": ""})),
        ("ros-stack".into(), stack),
        ("ros-resource".into(), resource),
    ])
}
