//! A case's live state, as the AWS CLI prints it.

use base64::prelude::*;
use serde_json::{Map, Value, json};

use super::case::{Answers, BASE, Live, Stack, Template, pairs, patched};
use crate::support::estate::merge;
use crate::support::security_groups::permissions;

const CREATED: &str = "2026-11-03T09:00:00+00:00";

pub fn answers(live: &Live) -> Answers {
    let instances: Vec<Value> = live.instances.iter().map(|patch| patched("instance", patch)).collect();
    let running = instances.iter().filter(|instance| !is_terminated(instance));
    let root_volumes: Vec<Value> = running.map(|instance| json!({"InstanceId": instance["InstanceId"]})).collect();
    let patches = live.volumes.as_ref().unwrap_or(&root_volumes);
    let volumes: Vec<Value> = patches.iter().zip(1..).map(|(patch, number)| volume(patch, number)).collect();
    let reservation = |one| json!({"OwnerId": BASE["account"], "Instances": [instance(one, &volumes)]});
    let reservations: Value = instances.iter().map(reservation).collect();
    let groups: Value = live.groups.iter().map(|patch| group(patch, &instances)).collect();
    let fleets: Value = live.fleets.iter().map(|patch| patched("fleet", patch)).collect();

    let mut answers = templates(&live.templates);
    answers.insert("instances".into(), json!({"Reservations": reservations}));
    answers.insert("volumes".into(), json!({"Volumes": volumes}));
    answers.insert("groups".into(), json!({"AutoScalingGroups": groups}));
    answers.insert("fleets".into(), json!({"Fleets": fleets}));
    if let Some(patches) = &live.security_groups {
        let groups: Value = patches.iter().map(security_group).collect();
        answers.insert("security-groups".into(), json!({"SecurityGroups": groups}));
    }
    if let Some(patches) = &live.images {
        let images: Value = patches.iter().map(|patch| patched("image", patch)).collect();
        answers.insert("images".into(), json!({"Images": images}));
    }
    for (number, patch) in live.node_groups.iter().enumerate() {
        answers.insert(format!("node-group-{number}"), json!({"nodegroup": patched("node_group", patch)}));
    }
    for (name, value) in &live.attributes {
        answers.insert(format!("attribute-{name}"), attribute(name, value));
    }
    if let Some(one) = &live.stack {
        answers.extend(stack(one));
    }
    answers
}

fn is_terminated(instance: &Value) -> bool {
    instance["State"]["Name"] == "terminated"
}

fn remove(resource: &mut Value, key: &str) -> Value {
    resource.as_object_mut().unwrap().remove(key).unwrap_or_default()
}

fn instance(patched: &Value, volumes: &[Value]) -> Value {
    let mut instance = patched.clone();
    instance["Tags"] = pairs(patched["Tags"].as_object().unwrap_or(&Map::new()), "Key", "Value");
    if is_terminated(patched) {
        return instance;
    }
    let mut interfaces = remove(&mut instance, "ExtraInterfaces").as_array().cloned().unwrap_or_default();
    interfaces.push(json!({
        "NetworkInterfaceId": patched["InstanceId"].as_str().unwrap().replacen("i-", "eni-", 1),
        "InterfaceType": "interface",
        "SubnetId": patched["SubnetId"],
        "VpcId": patched["VpcId"],
        "PrivateIpAddress": patched["PrivateIpAddress"],
        "SourceDestCheck": patched["SourceDestCheck"],
        "Groups": patched["SecurityGroups"],
        "Ipv6Addresses": remove(&mut instance, "Ipv6Addresses"),
        "Attachment": {
            "DeviceIndex": 0, "DeleteOnTermination": true, "Status": "attached", "AttachTime": patched["LaunchTime"],
        },
    }));
    instance["NetworkInterfaces"] = interfaces.into();
    let attachments = volumes.iter().map(|volume| &volume["Attachments"][0]);
    let own = attachments.filter(|attachment| attachment["InstanceId"] == patched["InstanceId"]);
    instance["BlockDeviceMappings"] = own.map(mapping).collect();
    instance
}

fn mapping(attachment: &Value) -> Value {
    json!({
        "DeviceName": attachment["Device"],
        "Ebs": {
            "VolumeId": attachment["VolumeId"],
            "DeleteOnTermination": attachment["DeleteOnTermination"],
            "Status": "attached",
        },
    })
}

fn volume(patch: &Value, number: u64) -> Value {
    let mut volume = patched("volume", patch);
    volume["VolumeId"] = format!("vol-{number:017x}").into();
    let mut attachment = json!({"VolumeId": volume["VolumeId"], "State": "attached"});
    for key in ["InstanceId", "Device", "DeleteOnTermination"] {
        attachment[key] = remove(&mut volume, key);
    }
    if attachment["InstanceId"].is_null() {
        merge(&mut volume, json!({"Attachments": [], "State": "available"}));
    } else {
        volume["Attachments"] = json!([attachment]);
    }
    volume
}

fn security_group(patch: &Value) -> Value {
    let mut group = patched("security_group", patch);
    for (side, key) in [("in", "IpPermissions"), ("out", "IpPermissionsEgress")] {
        let rules: Vec<String> = serde_json::from_value(remove(&mut group, side)).unwrap();
        group[key] = permissions(&rules);
    }
    group
}

/// Its members are the instances that carry its tag.
fn group(patch: &Value, instances: &[Value]) -> Value {
    let mut group = patched("group", patch);
    let is_member = |one: &&Value| one["Tags"]["aws:autoscaling:groupName"] == group["AutoScalingGroupName"];
    group["Instances"] = instances.iter().filter(is_member).map(member).collect();
    group
}

fn member(instance: &Value) -> Value {
    let mut member = json!({
        "InstanceId": instance["InstanceId"],
        "InstanceType": instance["InstanceType"],
        "AvailabilityZone": instance["Placement"]["AvailabilityZone"],
        "LifecycleState": "InService",
        "HealthStatus": "Healthy",
        "ProtectedFromScaleIn": false,
    });
    let tags = &instance["Tags"];
    if let Some(id) = tags.get("aws:ec2launchtemplate:id") {
        member["LaunchTemplate"] = json!({"LaunchTemplateId": id, "Version": tags["aws:ec2launchtemplate:version"]});
    }
    member
}

fn templates(templates: &[Template]) -> Answers {
    let mut listed = Vec::new();
    let mut versions = Vec::new();
    for template in templates {
        let id = template.id.as_deref().or(BASE["template_id"].as_str());
        let name = template.name.as_deref().unwrap_or("web");
        let default = template.default.unwrap_or(1);
        listed.push(json!({
            "LaunchTemplateId": id,
            "LaunchTemplateName": name,
            "DefaultVersionNumber": default,
            "LatestVersionNumber": template.versions.keys().max(),
        }));
        for (number, data) in &template.versions {
            versions.push(json!({
                "LaunchTemplateId": id,
                "LaunchTemplateName": name,
                "VersionNumber": number,
                "DefaultVersion": *number == default,
                "LaunchTemplateData": data,
            }));
        }
    }
    Answers::from([
        ("templates".into(), json!({"LaunchTemplates": listed})),
        ("versions".into(), json!({"LaunchTemplateVersions": versions})),
    ])
}

/// `UserDataText` is `UserData` before it is encoded.
fn attribute(name: &str, value: &Value) -> Value {
    let id = &BASE["instance"]["InstanceId"];
    match value {
        Value::String(text) if name == "UserDataText" => {
            json!({"InstanceId": id, "UserData": {"Value": BASE64_STANDARD.encode(text)}})
        }
        Value::Null => json!({"InstanceId": id, name: {}}),
        _ => json!({"InstanceId": id, name: {"Value": value}}),
    }
}

fn stack(stack: &Stack) -> Answers {
    let account = BASE["account"].as_str().unwrap();
    let id = format!("arn:aws:cloudformation:us-east-1:{account}:stack/web/00000000-0000-4000-8000-000000000000");
    let mut parameters = Vec::new();
    for (key, value) in &stack.parameters {
        let mut parameter = if value.is_object() { value.clone() } else { json!({"ParameterValue": value}) };
        parameter["ParameterKey"] = json!(key);
        parameters.push(parameter);
    }
    let description = json!({
        "StackName": "web",
        "StackId": id,
        "StackStatus": "CREATE_COMPLETE",
        "CreationTime": CREATED,
        "Parameters": parameters,
        "Tags": pairs(&stack.tags, "Key", "Value"),
    });
    let mut resources = Vec::new();
    for (logical_id, (resource_type, physical_id)) in &stack.resources {
        resources.push(json!({
            "StackName": "web",
            "StackId": id,
            "LogicalResourceId": logical_id,
            "ResourceType": resource_type,
            "PhysicalResourceId": physical_id,
            "ResourceStatus": "CREATE_COMPLETE",
            "Timestamp": CREATED,
        }));
    }
    Answers::from([
        ("stacks".into(), json!({"Stacks": [description]})),
        ("stack-resources".into(), json!({"StackResources": resources})),
    ])
}
