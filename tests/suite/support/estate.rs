//! An account's resources, shaped as the AWS CLI prints them, and short ways to make and change them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use super::trail::Logged;

pub const ACCOUNT: &str = "111122223333";
pub const REGION: &str = "us-east-1";

const LAUNCHED_AT: &str = "2026-11-03T09:30:00Z";
const ADDRESS: &str = "10.0.0.10";
const DNS_NAME: &str = "ip-10-0-0-10.ec2.internal";

#[derive(Clone, Default)]
pub struct Estate {
    pub instances: BTreeMap<String, Value>,
    pub volumes: BTreeMap<String, Value>,
    pub interfaces: BTreeMap<String, Value>,
    pub addresses: BTreeMap<String, Value>,
    /// By instance id and attribute name. `CpuCredits` stands for the credit specification.
    pub attributes: BTreeMap<(String, String), Value>,
    pub templates: BTreeMap<String, Value>,
    pub versions: BTreeMap<(String, u64), Value>,
    pub groups: BTreeMap<String, Value>,
    pub refreshes: BTreeMap<String, Value>,
    pub launch_configurations: BTreeMap<String, Value>,
    /// By `CLUSTER/NAME`.
    pub node_groups: BTreeMap<String, Value>,
    pub fleets: BTreeMap<String, Value>,
    pub security_groups: BTreeMap<String, Value>,
    /// Patches, by id. Every image, key pair, subnet and security group that something names exists unless deleted.
    pub images: BTreeMap<String, Value>,
    /// The ids and names of those that no longer exist.
    pub deleted: BTreeSet<String>,
    /// Scheduled events, by instance.
    pub events: BTreeMap<String, Vec<Value>>,
    pub parameters: BTreeMap<String, String>,
    pub aliases: BTreeMap<String, String>,
    pub stacks: BTreeMap<String, Stack>,
    pub exports: BTreeMap<String, String>,
    pub trail: Vec<Logged>,
    /// What a GET returns, by path: S3's objects as `/bucket/key`, and any other download.
    pub objects: BTreeMap<String, Vec<u8>>,
}

#[derive(Clone)]
pub struct Stack {
    pub description: Value,
    pub resources: Vec<Value>,
    pub template: String,
}

/// Maps merge, null deletes, and anything else replaces.
pub fn merge(base: &mut Value, patch: Value) {
    match (base, patch) {
        (Value::Object(base), Value::Object(patch)) => {
            for (key, value) in patch {
                if value.is_null() {
                    base.remove(&key);
                } else {
                    merge(base.entry(key).or_insert(Value::Null), value);
                }
            }
        }
        (base, patch) => *base = patch,
    }
}

pub fn merged(mut base: Value, patch: Value) -> Value {
    merge(&mut base, patch);
    base
}

pub fn tags(pairs: &[(&str, &str)]) -> Value {
    pairs.iter().map(|(key, value)| json!({"Key": key, "Value": value})).collect()
}

pub fn template_id(name: &str) -> String {
    format!("lt-{name}")
}

pub fn stack_id(name: &str) -> String {
    format!("arn:aws:cloudformation:{REGION}:{ACCOUNT}:stack/{name}/0")
}

fn plain_instance(id: &str, groups: &Value) -> Value {
    json!({
        "InstanceId": id,
        "ImageId": "ami-00000001",
        "InstanceType": "t3.small",
        "KeyName": "ops",
        "LaunchTime": LAUNCHED_AT,
        "State": {"Code": 16, "Name": "running"},
        "Architecture": "x86_64",
        "AmiLaunchIndex": 0,
        "ClientToken": "0f3c9a52-7d41-4b6e-9c18-5e2a7b90d364",
        "Placement": {
            "AvailabilityZone": "us-east-1a",
            "AvailabilityZoneId": "use1-az4",
            "GroupName": "",
            "Tenancy": "default",
        },
        "SubnetId": "subnet-0000000a",
        "VpcId": "vpc-0000000a",
        "PrivateIpAddress": ADDRESS,
        "PrivateDnsName": DNS_NAME,
        "SourceDestCheck": true,
        "SecurityGroups": groups,
        "Monitoring": {"State": "disabled"},
        "EbsOptimized": false,
        "EnaSupport": true,
        "Hypervisor": "xen",
        "VirtualizationType": "hvm",
        "ProductCodes": [],
        "BootMode": "uefi-preferred",
        "RootDeviceName": "/dev/xvda",
        "RootDeviceType": "ebs",
        "PlatformDetails": "Linux/UNIX",
        "UsageOperation": "RunInstances",
        "UsageOperationUpdateTime": LAUNCHED_AT,
        "CurrentInstanceBootMode": "uefi",
        "Operator": {"Managed": false},
        "Tags": [],
    })
}

fn plain_options(volume: &str) -> Value {
    json!({
        "CpuOptions": {"CoreCount": 1, "ThreadsPerCore": 2},
        "HibernationOptions": {"Configured": false},
        "EnclaveOptions": {"Enabled": false},
        "CapacityReservationSpecification": {"CapacityReservationPreference": "open"},
        "MaintenanceOptions": {"AutoRecovery": "default"},
        "NetworkPerformanceOptions": {"BandwidthWeighting": "default"},
        "MetadataOptions": {
            "State": "applied",
            "HttpTokens": "required",
            "HttpPutResponseHopLimit": 2,
            "HttpEndpoint": "enabled",
            "HttpProtocolIpv6": "disabled",
            "InstanceMetadataTags": "disabled",
        },
        "PrivateDnsNameOptions": {
            "HostnameType": "ip-name",
            "EnableResourceNameDnsARecord": false,
            "EnableResourceNameDnsAAAARecord": false,
        },
        "BlockDeviceMappings": [{
            "DeviceName": "/dev/xvda",
            "Ebs": {"VolumeId": volume, "DeleteOnTermination": true, "Status": "attached", "AttachTime": LAUNCHED_AT},
        }],
    })
}

fn plain_interfaces(id: &str, groups: &Value) -> Value {
    json!([{
        "NetworkInterfaceId": id.replace("i-", "eni-"),
        "SubnetId": "subnet-0000000a",
        "VpcId": "vpc-0000000a",
        "OwnerId": ACCOUNT,
        "Description": "",
        "Status": "in-use",
        "MacAddress": "0a:ff:f7:28:26:05",
        "PrivateIpAddress": ADDRESS,
        "PrivateDnsName": DNS_NAME,
        "SourceDestCheck": true,
        "Groups": groups,
        "InterfaceType": "interface",
        "Ipv6Addresses": [],
        "Operator": {"Managed": false},
        "PrivateIpAddresses": [{"Primary": true, "PrivateIpAddress": ADDRESS, "PrivateDnsName": DNS_NAME}],
        "Attachment": {
            "AttachmentId": id.replace("i-", "eni-attach-"),
            "DeviceIndex": 0,
            "NetworkCardIndex": 0,
            "DeleteOnTermination": true,
            "Status": "attached",
            "AttachTime": LAUNCHED_AT,
        },
    }])
}

fn root_volume(id: &str, volume: &str) -> Value {
    json!({
        "VolumeId": volume,
        "Size": 30,
        "VolumeType": "gp3",
        "Iops": 3000,
        "Throughput": 125,
        "Encrypted": false,
        "SnapshotId": "snap-00000001",
        "State": "in-use",
        "AvailabilityZone": "us-east-1a",
        "CreateTime": LAUNCHED_AT,
        "MultiAttachEnabled": false,
        "Attachments": [{
            "VolumeId": volume,
            "InstanceId": id,
            "Device": "/dev/xvda",
            "State": "attached",
            "DeleteOnTermination": true,
            "AttachTime": LAUNCHED_AT,
        }],
    })
}

impl Estate {
    /// A running instance with every field that EC2 reports, and a root volume.
    pub fn launch(&mut self, id: &str, patch: Value) {
        let volume = id.replace("i-", "vol-");
        let groups =
            patch.get("SecurityGroups").cloned().unwrap_or(json!([{"GroupId": "sg-0000000a", "GroupName": "web"}]));
        let mut instance = merged(plain_instance(id, &groups), plain_options(&volume));
        instance["NetworkInterfaces"] = plain_interfaces(id, &groups);
        self.instances.insert(id.into(), merged(instance, patch));
        self.volumes.insert(volume.clone(), root_volume(id, &volume));
    }

    pub fn change(&mut self, id: &str, patch: Value) {
        merge(self.instances.get_mut(id).unwrap(), patch);
    }

    pub fn set_attribute(&mut self, id: &str, name: &str, value: Value) {
        self.attributes.insert((id.into(), name.into()), value);
    }

    /// Adds the next version of a template, and the template too if it is new. The first stays the default.
    pub fn add_version(&mut self, name: &str, data: Value) {
        let id = template_id(name);
        let new = json!({
            "LaunchTemplateId": id,
            "LaunchTemplateName": name,
            "DefaultVersionNumber": 1,
            "LatestVersionNumber": 0,
        });
        let template = self.templates.entry(id.clone()).or_insert(new);
        let number = template["LatestVersionNumber"].as_u64().unwrap() + 1;
        template["LatestVersionNumber"] = json!(number);
        let version = json!({
            "LaunchTemplateId": id,
            "LaunchTemplateName": name,
            "VersionNumber": number,
            "CreateTime": "2026-11-03T09:00:00Z",
            "LaunchTemplateData": data,
        });
        self.versions.insert((id, number), version);
    }

    /// A group on `$Latest` of the template of the same name.
    pub fn add_group(&mut self, name: &str, patch: Value) {
        let arn = format!("arn:aws:autoscaling:{REGION}:{ACCOUNT}:autoScalingGroup:0:autoScalingGroupName/{name}");
        let mut group = json!({
            "AutoScalingGroupName": name,
            "MinSize": 0,
            "MaxSize": 400,
            "DesiredCapacity": 1,
            "VPCZoneIdentifier": "subnet-0000000a",
            "Instances": [],
            "AutoScalingGroupARN": arn,
            "LaunchTemplate": {"LaunchTemplateId": template_id(name), "LaunchTemplateName": name, "Version": "$Latest"},
        });
        merge(&mut group, patch);
        self.groups.insert(name.into(), group);
    }

    /// An instance launched from a version of the template `name`, with `owner` among its tags.
    pub fn launch_from(&mut self, id: &str, name: &str, version: u64, owner: (&str, &str), mut patch: Value) {
        let lineage = [
            ("aws:ec2launchtemplate:id", &*template_id(name)),
            ("aws:ec2launchtemplate:version", &version.to_string()),
            owner,
        ];
        patch["Tags"] = tags(&lineage);
        self.launch(id, patch);
        for attribute in ["UserData", "DisableApiTermination", "DisableApiStop", "InstanceInitiatedShutdownBehavior"] {
            let version = self.versions.get(&(template_id(name), version));
            if let Some(value) = version.and_then(|version| version["LaunchTemplateData"].get(attribute)) {
                self.set_attribute(id, attribute, value.clone());
            }
        }
    }

    pub fn add_member(&mut self, id: &str, group: &str, version: u64, patch: Value) {
        self.launch_from(id, group, version, ("aws:autoscaling:groupName", group), patch);
        let listed = json!({
            "InstanceId": id, "InstanceType": self.instances[id]["InstanceType"], "LifecycleState": "InService",
            "LaunchTemplate": {"LaunchTemplateId": template_id(group), "Version": version.to_string()},
        });
        self.groups.get_mut(group).unwrap()["Instances"].as_array_mut().unwrap().push(listed);
    }

    /// `resources` are logical ids, types after `AWS::`, and physical ids.
    pub fn add_stack(&mut self, name: &str, template: &str, resources: &[(&str, &str, &str)], patch: Value) {
        let mut description = json!({
            "StackName": name,
            "StackId": stack_id(name),
            "StackStatus": "CREATE_COMPLETE",
            "CreationTime": "2026-11-03T09:00:00Z",
        });
        merge(&mut description, patch);
        let resource = |(logical, kind, physical): &(&str, &str, &str)| {
            json!({
                "LogicalResourceId": logical,
                "ResourceType": format!("AWS::{kind}"),
                "PhysicalResourceId": physical,
                "ResourceStatus": "CREATE_COMPLETE",
            })
        };
        let resources = resources.iter().map(resource).collect();
        self.stacks.insert(name.into(), Stack { description, resources, template: template.into() });
    }

    pub fn reservation(instance: &Value) -> Value {
        json!({"ReservationId": "r-0413bd0375cb481eb", "OwnerId": ACCOUNT, "Instances": [instance]})
    }

    /// Writes it as a folder for `--live`.
    pub fn record(&self, folder: &Path) {
        let all = |values: &BTreeMap<String, Value>| Value::from_iter(values.values().cloned());
        let mut answers = vec![
            json!({"Reservations": Value::from_iter(self.instances.values().map(Self::reservation))}),
            json!({"Volumes": all(&self.volumes)}),
            json!({"LaunchTemplates": all(&self.templates)}),
            json!({"LaunchTemplateVersions": Value::from_iter(self.versions.values().cloned())}),
            json!({"AutoScalingGroups": all(&self.groups)}),
            json!({"Fleets": all(&self.fleets)}),
        ];
        for (key, listing) in [
            ("SecurityGroups", &self.security_groups),
            ("NetworkInterfaces", &self.interfaces),
            ("Addresses", &self.addresses),
        ] {
            if !listing.is_empty() {
                answers.push(json!({key: all(listing)}));
            }
        }
        answers.extend(self.node_groups.values().map(|node_group| json!({"nodegroup": node_group})));
        answers.extend(self.attributes.iter().map(|((id, name), value)| match name.as_str() {
            "CpuCredits" => json!({"InstanceCreditSpecifications": [{"InstanceId": id, "CpuCredits": value}]}),
            _ => json!({"InstanceId": id, name: {"Value": value}}),
        }));
        std::fs::create_dir_all(folder).unwrap();
        for (number, answer) in answers.iter().enumerate() {
            std::fs::write(folder.join(format!("{number}.json")), serde_json::to_vec_pretty(answer).unwrap()).unwrap();
        }
    }
}
