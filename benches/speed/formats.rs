//! The same machines as upjet and CloudFormation declare them.

use serde_json::{Value, json};

use crate::support::binary::Sandbox;
use crate::support::estate::{Estate, REGION};
use crate::support::machine::{Disk, Machine};

pub fn upjet(machine: &Machine) -> String {
    let Machine { id, name, image, kind, subnet, tokens, groups, disks, .. } = machine;
    let Disk { size: root_size, kind: root_kind, .. } = &disks[0];
    let data_disks: Value = disks[1..]
        .iter()
        .map(|disk| json!({"deviceName": disk.device, "volumeSize": disk.size, "volumeType": disk.kind}))
        .collect();
    let tags = machine.tag_map();
    format!(
        "---
apiVersion: ec2.aws.upbound.io/v1beta2
kind: Instance
metadata:
  name: {name}
  annotations:
    crossplane.io/external-name: {id}
spec:
  forProvider:
    region: {REGION}
    ami: {image}
    instanceType: {kind}
    keyName: ops
    subnetId: {subnet}
    vpcSecurityGroupIds: {groups:?}
    metadataOptions:
      httpTokens: {tokens}
    rootBlockDevice:
      volumeSize: {root_size}
      volumeType: {root_kind}
    ebsBlockDevice: {data_disks}
    tags: {tags}
"
    )
}

fn cloudformation_resource(machine: &Machine) -> Value {
    let disk =
        |disk: &Disk| json!({"DeviceName": disk.device, "Ebs": {"VolumeSize": disk.size, "VolumeType": disk.kind}});
    let properties = json!({
        "ImageId": machine.image,
        "InstanceType": machine.kind,
        "KeyName": {"Ref": "Key"},
        "SubnetId": machine.subnet,
        "SecurityGroupIds": machine.groups,
        "MetadataOptions": {"HttpTokens": machine.tokens},
        "BlockDeviceMappings": Value::from_iter(machine.disks.iter().map(disk)),
        "Tags": Value::from_iter(machine.tags.iter().map(|(key, value)| json!({"Key": key, "Value": value}))),
    });
    json!({"Type": "AWS::EC2::Instance", "Properties": properties})
}

/// Deploys the machines as stacks of 250, whose templates go into `folder`.
pub fn deploy(machines: &[Machine], estate: &mut Estate, sandbox: &Sandbox, folder: &str) {
    for (number, machines) in machines.chunks(250).enumerate() {
        let name = format!("stack{number}");
        let logical_ids = Vec::from_iter(machines.iter().map(|machine| machine.name.replace('-', "")));
        let mut template = json!({"Parameters": {"Key": {"Type": "String"}}, "Resources": {}});
        let mut deployed = Vec::new();
        for (logical_id, machine) in logical_ids.iter().zip(machines) {
            template["Resources"][logical_id] = cloudformation_resource(machine);
            deployed.push((logical_id.as_str(), "EC2::Instance", machine.id.as_str()));
        }
        let template = format!("{template:#}");
        let parameters = json!({"Parameters": [{"ParameterKey": "Key", "ParameterValue": "ops"}]});
        estate.add_stack(&name, &template, &deployed, parameters);
        sandbox.write(&format!("{folder}/{name}.json"), template);
    }
}
