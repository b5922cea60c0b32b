//! Seeded instances, as varied as real ones, and how the cloud and the declaring tools write each.

use serde_json::{Value, json};

use super::estate::{ACCOUNT, Estate, REGION, merged, tags};

const TYPES: [&str; 8] =
    ["m6i.large", "m7i.xlarge", "c6i.xlarge", "c7a.2xlarge", "r6i.2xlarge", "r7i.large", "i4i.large", "t3.small"];
const DRIFTS: [&str; 7] = [
    "ImageId",
    "InstanceType",
    "SecurityGroupIds",
    "MetadataOptions.HttpTokens",
    "Tags[Name]",
    "BlockDeviceMappings[/dev/xvda].Ebs.VolumeSize",
    "BlockDeviceMappings[/dev/xvda].Ebs.VolumeType",
];

#[derive(Clone)]
pub struct Machine {
    pub id: String,
    pub name: String,
    pub image: String,
    pub kind: &'static str,
    pub subnet: String,
    pub groups: Vec<String>,
    pub tokens: &'static str,
    /// `Name` comes first.
    pub tags: Vec<(String, String)>,
    /// The root comes first.
    pub disks: Vec<Disk>,
    /// The field in which the live one differs.
    pub drift: Option<&'static str>,
    // No declaration has the fields below.
    address: String,
    more_interfaces: usize,
    launched: String,
}

#[derive(Clone)]
pub struct Disk {
    pub id: String,
    pub device: &'static str,
    pub size: u32,
    pub kind: &'static str,
}

/// About one in fifty has drifted in one field.
pub fn machines(count: usize, seed: u64) -> Vec<Machine> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|number| random_machine(number, &mut random)).collect()
}

/// As [`machines`], but all are declared alike, with one disk, interface and security group.
pub fn uniform_machines(count: usize, seed: u64) -> Vec<Machine> {
    let tags = [("Name", "worker"), ("team", "search"), ("env", "production")];
    let alike = |machine: Machine| Machine {
        image: "ami-00000000000000001".into(),
        kind: "m6i.large",
        subnet: "subnet-00000000000000001".into(),
        groups: vec!["sg-00000000000000001".into()],
        tokens: "required",
        tags: tags.map(|(key, value)| (key.into(), value.into())).into(),
        disks: vec![Disk { size: 100, kind: "gp3", ..machine.disks[0].clone() }],
        more_interfaces: 0,
        ..machine
    };
    machines(count, seed).into_iter().map(alike).collect()
}

fn random_machine(number: usize, random: &mut fastrand::Rng) -> Machine {
    let id = format!("i-{:017x}", random.u64(..));
    let name = format!("node-{number}");
    Machine {
        tags: random_tags(&name, random),
        disks: random_disks(&id, random),
        image: format!("ami-{:017x}", random.u8(..40)),
        kind: random.choice(TYPES).unwrap(),
        subnet: format!("subnet-{:017x}", random.u8(..24)),
        groups: (0..random.usize(1..4)).map(|at| format!("sg-{at}{:016x}", random.u8(..40))).collect(),
        tokens: if random.u8(..5) == 0 { "optional" } else { "required" },
        drift: DRIFTS.get(random.usize(..50 * DRIFTS.len())).copied(),
        address: format!("10.{}.{}.{}", number >> 16, (number >> 8) & 255, number & 255),
        more_interfaces: random.choice([0, 0, 0, 0, 0, 0, 0, 0, 1, 2]).unwrap(),
        launched: format!("2026-{:02}-{:02}T09:{:02}:00Z", random.u8(1..13), random.u8(1..29), random.u8(..60)),
        id,
        name,
    }
}

fn random_tags(name: &str, random: &mut fastrand::Rng) -> Vec<(String, String)> {
    let mut tags = vec![("Name".to_owned(), name.to_owned())];
    for (key, value_count) in
        [("team", 30), ("env", 3), ("service", 300), ("cost-center", 50), ("build", 1 << 20), ("owner", 200)]
    {
        if random.bool() {
            tags.push((key.to_owned(), format!("{key}-{}", random.u32(..value_count))));
        }
    }
    tags
}

fn random_disks(instance_id: &str, random: &mut fastrand::Rng) -> Vec<Disk> {
    let count = random.choice([1, 1, 1, 1, 1, 1, 1, 1, 2, 3]).unwrap();
    let mut disks = Vec::new();
    for device in ["/dev/xvda", "/dev/sdf", "/dev/sdg"].into_iter().take(count) {
        let is_root = disks.is_empty();
        let id = if is_root { instance_id.replace("i-", "vol-") } else { format!("vol-{:017x}", random.u64(..)) };
        disks.push(Disk { id, device, size: random.u32(8..500), kind: random.choice(["gp3", "gp3", "gp2"]).unwrap() });
    }
    disks
}

impl Machine {
    /// As the cloud has it.
    pub fn drifted(&self) -> Self {
        let mut live = self.clone();
        match self.drift.and_then(|field| field.rsplit('.').next()) {
            Some("ImageId") => live.image = "ami-0000000000000ffff".into(),
            Some("InstanceType") => live.kind = "m5.metal",
            Some("SecurityGroupIds") => live.groups.push("sg-fffffffffffffffff".into()),
            Some("HttpTokens") => live.tokens = if self.tokens == "required" { "optional" } else { "required" },
            Some("Tags[Name]") => live.tags[0] = ("Name".into(), format!("{}-old", self.name)),
            Some("VolumeSize") => live.disks[0].size += 1,
            Some(_) => live.disks[0].kind = "io2",
            None => {}
        }
        live
    }

    pub fn launch_in(&self, estate: &mut Estate) {
        let groups =
            self.groups.iter().rev().map(|group| json!({"GroupId": group, "GroupName": format!("name-{group}")}));
        let pairs = Vec::from_iter(self.tags.iter().map(|(key, value)| (&**key, &**value)));
        let patch = json!({
            "ImageId": self.image,
            "InstanceType": self.kind,
            "SecurityGroups": Value::from_iter(groups),
            "Tags": tags(&pairs),
            "MetadataOptions": {"HttpTokens": self.tokens},
            "LaunchTime": self.launched,
            "SubnetId": self.subnet,
            "PrivateIpAddress": self.address,
        });
        estate.launch(&self.id, patch);
        self.attach_interfaces(estate);
        self.attach_disks(estate);
    }

    fn attach_interfaces(&self, estate: &mut Estate) {
        let instance = estate.instances.get_mut(&self.id).unwrap();
        let mut interfaces = Vec::new();
        for (index, network) in ["10.", "100.", "172."].into_iter().take(1 + self.more_interfaces).enumerate() {
            let address = self.address.replacen("10.", network, 1);
            let patch = json!({
                "NetworkInterfaceId": format!("eni-{index}{}", &self.id[3..]),
                "SubnetId": self.subnet,
                "PrivateIpAddress": address,
                "PrivateIpAddresses": [{"Primary": true, "PrivateIpAddress": address}],
                "Attachment": {"DeviceIndex": index},
            });
            interfaces.push(merged(instance["NetworkInterfaces"][0].clone(), patch));
        }
        instance["NetworkInterfaces"] = interfaces.into();
    }

    fn attach_disks(&self, estate: &mut Estate) {
        let instance = estate.instances.get_mut(&self.id).unwrap();
        let root_mapping = instance["BlockDeviceMappings"][0].take();
        let root = estate.volumes[&self.disks[0].id].clone();
        let mut mappings = Vec::new();
        for Disk { id, device, size, kind } in &self.disks {
            mappings.push(merged(root_mapping.clone(), json!({"DeviceName": device, "Ebs": {"VolumeId": id}})));
            let attachment = merged(root["Attachments"][0].clone(), json!({"VolumeId": id, "Device": device}));
            let patch = json!({"VolumeId": id, "Size": size, "VolumeType": kind, "Attachments": [attachment]});
            estate.volumes.insert(id.clone(), merged(root.clone(), patch));
        }
        instance["BlockDeviceMappings"] = mappings.into();
    }

    /// For provider-aws.
    pub fn manifest(&self) -> String {
        let Self { id, name, image, kind, subnet, tokens, .. } = self;
        let groups = self.groups.join(", ");
        let mut text = format!(
            "---
apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: Instance
metadata:
  name: {name}
  annotations:
    crossplane.io/external-name: {id}
spec:
  forProvider:
    region: {REGION}
    imageId: {image}
    instanceType: {kind}
    keyName: ops
    subnetId: {subnet}
    securityGroupIds: [{groups}]
    metadataOptions:
      httpTokens: {tokens}
    blockDeviceMappings:
"
        );
        for Disk { device, size, kind, .. } in &self.disks {
            text += &format!("      - deviceName: {device}\n");
            text += &format!("        ebs:\n          volumeSize: {size}\n          volumeType: {kind}\n");
        }
        text += "    tags:\n";
        for (key, value) in &self.tags {
            text += &format!("      - key: {key}\n        value: {value}\n");
        }
        text
    }

    pub fn tag_map(&self) -> Value {
        self.tags.iter().cloned().collect()
    }

    fn in_state(&self) -> Value {
        let disk = |disk: &Disk| {
            json!({
                "device_name": disk.device,
                "volume_size": disk.size,
                "volume_type": disk.kind,
                "iops": 3000,
                "throughput": 125,
                "encrypted": false,
                "kms_key_id": "",
            })
        };
        json!({
            "index_key": self.name,
            "schema_version": 2,
            "attributes": {
                "id": self.id,
                "arn": format!("arn:aws:ec2:{REGION}:{ACCOUNT}:instance/{}", self.id),
                "ami": self.image,
                "instance_type": self.kind,
                "key_name": "ops",
                "subnet_id": self.subnet,
                "vpc_security_group_ids": self.groups,
                "security_groups": [],
                "tags": self.tag_map(),
                "tags_all": self.tag_map(),
                "availability_zone": "us-east-1a",
                "private_ip": self.address,
                "private_dns": "ip-10-0-0-10.ec2.internal",
                "public_ip": "",
                "public_dns": "",
                "instance_state": "running",
                "iam_instance_profile": "",
                "monitoring": false,
                "ebs_optimized": false,
                "source_dest_check": true,
                "hibernation": false,
                "tenancy": "default",
                "ipv6_addresses": [],
                "secondary_private_ips": [],
                "timeouts": null,
                "metadata_options": [{
                    "http_tokens": self.tokens,
                    "http_endpoint": "enabled",
                    "http_put_response_hop_limit": 2,
                }],
                "root_block_device": [disk(&self.disks[0])],
                "ebs_block_device": Value::from_iter(self.disks[1..].iter().map(disk)),
            },
        })
    }
}

/// The machines as Terraform's state has them.
pub fn state(machines: &[Machine]) -> String {
    state_of(vec![resource_in_state("aws_instance", "node", machines.iter().map(Machine::in_state).collect())])
}

pub fn state_of(resources: Vec<Value>) -> String {
    format!("{:#}", json!({"version": 4, "terraform_version": "1.9.0", "resources": resources}))
}

pub fn resource_in_state(resource_type: &str, name: &str, instances: Vec<Value>) -> Value {
    json!({
        "mode": "managed",
        "type": resource_type,
        "name": name,
        "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
        "instances": instances,
    })
}
