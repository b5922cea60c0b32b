//! Seeded estates with planted drift, and the findings that they must give.

use std::fmt::Write;

use serde_json::json;

use super::estate::{ACCOUNT, Estate, REGION, tags};

pub struct Planted {
    pub estate: Estate,
    pub manifests: String,
    /// The same declarations, as Terraform's state.
    pub state: String,
    /// As `binary::findings` lists them.
    pub findings: Vec<String>,
}

/// Declared instances with one volume each. About one in fifty has drifted in one field.
pub fn declared_instances(count: usize, seed: u64) -> Planted {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut planted =
        Planted { estate: Estate::default(), manifests: String::new(), state: String::new(), findings: Vec::new() };
    let mut stored = Vec::new();
    for number in 0..count {
        let (id, name, size) = (format!("i-{:017x}", random.u64(..)), format!("node-{number}"), random.u32(8..500));
        let (image, kind) = (
            format!("ami-{:08x}", random.u8(..20)),
            random.choice(["m6i.large", "c6i.xlarge", "r6i.2xlarge", "t3.small"]).unwrap(),
        );
        let mut groups: Vec<_> = (0..random.usize(1..4)).map(|at| format!("sg-{at}{:07x}", random.u8(..))).collect();
        let extra: Vec<_> =
            (0..random.usize(..6)).map(|at| (format!("label{at}"), format!("v{}", random.u16(..)))).collect();
        let pairs: Vec<_> =
            [("Name", &*name)].into_iter().chain(extra.iter().map(|(key, value)| (&**key, &**value))).collect();
        let listed = serde_json::Value::from_iter(
            groups.iter().map(|group| json!({"GroupId": group, "GroupName": format!("name-{group}")})),
        );
        planted.estate.launch(
            &id,
            json!({"ImageId": image, "InstanceType": kind, "SecurityGroups": listed, "Tags": tags(&pairs)}),
        );

        let field = ["ImageId", "InstanceType", "SecurityGroupIds", "BlockDeviceMappings[/dev/xvda].Ebs.VolumeSize"]
            .get(random.usize(..200));
        planted.findings.extend(field.map(|field| format!("drift {id} {field}")));
        let drifted = |start: &str| field.is_some_and(|field| field.starts_with(start));
        planted.estate.volumes.get_mut(&id.replace("i-", "vol-")).unwrap()["Size"] =
            json!(size + u32::from(drifted("Block")));
        let (image, kind) = (
            if drifted("Image") { "ami-0000ffff" } else { &image },
            if drifted("Instance") { "m5.metal" } else { kind },
        );
        groups.extend(drifted("Security").then(|| "sg-ffffffff".to_owned()));
        random.shuffle(&mut groups);
        let labels = serde_json::Value::from_iter(pairs.iter().map(|(key, value)| (*key, *value)));
        stored.push(json!({"index_key": name, "schema_version": 1, "attributes": {
            "id": id, "arn": format!("arn:aws:ec2:{REGION}:{ACCOUNT}:instance/{id}"), "ami": image, "instance_type": kind, "key_name": "ops",
            "subnet_id": "subnet-0000000a", "vpc_security_group_ids": groups, "security_groups": [], "tags": labels, "tags_all": labels,
            "availability_zone": "us-east-1a", "private_ip": "10.0.0.10", "private_dns": "ip-10-0-0-10.ec2.internal", "public_ip": "", "public_dns": "",
            "instance_state": "running", "iam_instance_profile": "", "monitoring": false, "ebs_optimized": false, "source_dest_check": true,
            "hibernation": false, "tenancy": "default", "ebs_block_device": [], "ipv6_addresses": [], "secondary_private_ips": [], "timeouts": null,
            "metadata_options": [{"http_tokens": "required", "http_endpoint": "enabled", "http_put_response_hop_limit": 2}],
            "root_block_device": [{"device_name": "/dev/xvda", "volume_size": size, "volume_type": "gp3", "iops": 3000, "throughput": 125, "encrypted": false, "kms_key_id": ""}],
        }}));
        write!(
            planted.manifests,
            "---\napiVersion: ec2.aws.crossplane.io/v1alpha1\nkind: Instance\nmetadata:\n  name: {name}\n  annotations:\n    crossplane.io/external-name: {id}\n\
             spec:\n  forProvider:\n    region: {REGION}\n    imageId: {image}\n    instanceType: {kind}\n    keyName: ops\n    subnetId: subnet-0000000a\n    \
             securityGroupIds: [{}]\n    metadataOptions:\n      httpTokens: required\n    blockDeviceMappings:\n      - deviceName: /dev/xvda\n        \
             ebs:\n          volumeSize: {size}\n          volumeType: gp3\n    tags:\n",
            groups.join(", ")
        )
        .unwrap();
        pairs.iter().for_each(|(key, value)| {
            write!(planted.manifests, "      - key: {key}\n        value: {value}\n").unwrap()
        });
    }
    planted.findings.sort();
    let resource = json!({"mode": "managed", "type": "aws_instance", "name": "node", "instances": stored});
    planted.state = format!("{:#}", json!({"version": 4, "terraform_version": "1.9.0", "resources": [resource]}));
    planted
}

/// Groups on version 3 of their own templates, each with some members left on version 2.
pub fn group_members(groups: usize, members: usize, seed: u64) -> Planted {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut estate, mut findings) = (Estate::default(), Vec::new());
    for name in (0..groups).map(|number| format!("group{number}")) {
        for version in 1..=3 {
            let data = json!({"ImageId": format!("ami-0000000{version}"), "UserData": "ZWNobyBvaw==", "DisableApiTermination": false, "KeyName": "ops"});
            estate.add_version(&name, data);
        }
        estate.add_group(&name, json!({}));
        for number in 0..members {
            let (id, version) =
                (format!("i-{:017x}", random.u64(..)), if number == 0 || random.u8(..10) == 0 { 2 } else { 3 });
            estate.add_member(&id, &name, version, json!({"ImageId": format!("ami-0000000{version}")}));
            findings.extend((version == 2).then(|| format!("outdated {id} ImageId")));
        }
    }
    findings.sort();
    Planted { estate, manifests: String::new(), state: String::new(), findings }
}
