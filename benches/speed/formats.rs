//! The same machines as upjet and CloudFormation declare them.

use serde_json::{Value, json};

use crate::support::binary::Sandbox;
use crate::support::estate::{Estate, REGION};
use crate::support::machine::{Disk, Machine};

pub fn upjet(machine: &Machine) -> String {
    let Machine { id, name, image, kind, subnet, tokens, groups, disks, .. } = machine;
    let more = disks[1..]
        .iter()
        .map(|disk| json!({"deviceName": disk.device, "volumeSize": disk.size, "volumeType": disk.kind}));
    format!(
        "---\napiVersion: ec2.aws.upbound.io/v1beta2\nkind: Instance\nmetadata:\n  name: {name}\n  annotations:\n    crossplane.io/external-name: {id}\n\
         spec:\n  forProvider:\n    region: {REGION}\n    ami: {image}\n    instanceType: {kind}\n    keyName: ops\n    subnetId: {subnet}\n    \
         vpcSecurityGroupIds: {groups:?}\n    metadataOptions:\n      httpTokens: {tokens}\n    rootBlockDevice:\n      volumeSize: {}\n      \
         volumeType: {}\n    ebsBlockDevice: {}\n    tags: {}\n",
        disks[0].size,
        disks[0].kind,
        Value::from_iter(more),
        machine.tag_map(),
    )
}

/// As stacks of 250, whose templates go into `folder`.
pub fn deploy(machines: &[Machine], estate: &mut Estate, sandbox: &Sandbox, folder: &str) {
    let logical_id = |machine: &Machine| machine.name.replace('-', "");
    let disk =
        |disk: &Disk| json!({"DeviceName": disk.device, "Ebs": {"VolumeSize": disk.size, "VolumeType": disk.kind}});
    let resource = |machine: &Machine| {
        let properties = json!({
            "ImageId": machine.image, "InstanceType": machine.kind, "KeyName": {"Ref": "Key"}, "SubnetId": machine.subnet,
            "SecurityGroupIds": machine.groups, "MetadataOptions": {"HttpTokens": machine.tokens},
            "BlockDeviceMappings": Value::from_iter(machine.disks.iter().map(disk)),
            "Tags": Value::from_iter(machine.tags.iter().map(|(key, value)| json!({"Key": key, "Value": value}))),
        });
        (logical_id(machine), json!({"Type": "AWS::EC2::Instance", "Properties": properties}))
    };
    for (number, machines) in machines.chunks(250).enumerate() {
        let (name, resources) = (format!("stack{number}"), Value::from_iter(machines.iter().map(resource)));
        let template = format!("{:#}", json!({"Parameters": {"Key": {"Type": "String"}}, "Resources": resources}));
        let names = Vec::from_iter(machines.iter().map(logical_id));
        let resources =
            Vec::from_iter(names.iter().zip(machines).map(|(name, machine)| (&**name, "EC2::Instance", &*machine.id)));
        estate.add_stack(
            &name,
            &template,
            &resources,
            json!({"Parameters": [{"ParameterKey": "Key", "ParameterValue": "ops"}]}),
        );
        sandbox.write(&format!("{folder}/{name}.json"), template);
    }
}
