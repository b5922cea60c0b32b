//! Groups whose members come and go, each with ids, addresses and times of its own.

use serde_json::{Value, json};

use super::estate::{Estate, merge, tags, template_id};

const IMAGES: [&str; 2] = ["ami-0c7f2e9b41d58a6e3", "ami-05b8d1a7e93c4f260"];
const SUBNETS: [&str; 3] = ["subnet-0d41c6a9e27b3f850", "subnet-07e3b95a1c8d2604f", "subnet-0a96f0c3d5e81b427"];
const SECURITY_GROUPS: [&str; 2] = ["sg-03f9a1d7c5b2e8640", "sg-0e62b8f4a0d9173c5"];
const TYPES: [&str; 3] = ["m6i.large", "m6a.large", "m7i.large"];

pub struct Churn {
    random: fastrand::Rng,
    /// The version of their group's template that members are launched from. Groups are on version 2.
    pub version: u64,
    /// Each member's id, with its group's name.
    pub members: Vec<(String, String)>,
    launches: i64,
}

impl Churn {
    pub fn start(estate: &mut Estate, groups: usize, members: usize, version: u64, seed: u64) -> Self {
        let mut churn = Self { random: fastrand::Rng::with_seed(seed), version, members: Vec::new(), launches: 0 };
        for name in (0..groups).map(|number| format!("service-{number}-production")) {
            for image in IMAGES {
                let data = json!({"ImageId": image, "KeyName": "ops", "SecurityGroupIds": SECURITY_GROUPS});
                estate.add_version(&name, data);
            }
            let template = latest_version_of(&name);
            let overrides = TYPES.map(|kind| json!({"InstanceType": kind}));
            let policy = json!({"LaunchTemplate": {"LaunchTemplateSpecification": template, "Overrides": overrides}});
            let group = json!({
                "VPCZoneIdentifier": SUBNETS.join(","),
                "LaunchTemplate": null,
                "MixedInstancesPolicy": policy,
                "MaxSize": members * 2,
            });
            estate.add_group(&name, group);
            for _ in 0..members {
                let id = churn.launch(estate, &name);
                churn.members.push((id, name.clone()));
            }
        }
        churn
    }

    /// Replaces this many members, chosen at random, each by another of its group.
    pub fn replace(&mut self, estate: &mut Estate, count: usize) {
        self.random.shuffle(&mut self.members);
        for index in 0..count {
            let (id, group) = self.members[index].clone();
            let gone = estate.instances.remove(&id).unwrap();
            estate.volumes.remove(gone["BlockDeviceMappings"][0]["Ebs"]["VolumeId"].as_str().unwrap());
            let listed = estate.groups.get_mut(&group).unwrap()["Instances"].as_array_mut().unwrap();
            listed.retain(|member| member["InstanceId"] != id);
            self.members[index].0 = self.launch(estate, &group);
        }
    }

    fn new_id(&mut self, prefix: &str) -> String {
        format!("{prefix}-0{:016x}", self.random.u64(..))
    }

    fn launch(&mut self, estate: &mut Estate, group: &str) -> String {
        let [id, interface, volume] = ["i", "eni", "vol"].map(|prefix| self.new_id(prefix));
        let zone = self.random.usize(..SUBNETS.len());
        let address = format!("10.{zone}.{}.{}", self.random.u8(..), self.random.u8(4..));
        self.launches += 1;
        let launched = chrono::DateTime::from_timestamp(1_790_000_000 + self.launches * 7, 0).unwrap();
        let launched = launched.format("%FT%TZ").to_string();
        let patch = json!({
            "ImageId": IMAGES[self.version as usize - 1],
            "InstanceType": self.random.choice(TYPES),
            "LaunchTime": launched,
            "UsageOperationUpdateTime": launched,
            "Placement": {"AvailabilityZone": format!("us-east-1{}", ["a", "b", "c"][zone])},
            "SubnetId": SUBNETS[zone],
            "PrivateIpAddress": address,
            "SecurityGroups": SECURITY_GROUPS.map(|id| json!({"GroupId": id, "GroupName": format!("name-{id}")})),
        });
        estate.add_member(&id, group, self.version, patch);

        let instance = estate.instances.get_mut(&id).unwrap();
        let own_tags = tags(&[("Name", group), ("team", "platform"), ("env", "production"), ("service", group)]);
        instance["Tags"].as_array_mut().unwrap().extend(own_tags.as_array().unwrap().iter().cloned());
        instance["BlockDeviceMappings"][0]["Ebs"]["VolumeId"] = json!(volume);
        instance["BlockDeviceMappings"][0]["Ebs"]["AttachTime"] = json!(launched);
        let patch = json!({
            "NetworkInterfaceId": interface,
            "SubnetId": SUBNETS[zone],
            "PrivateIpAddress": address,
            "PrivateIpAddresses": [{"Primary": true, "PrivateIpAddress": address}],
            "Attachment": {"AttachTime": launched},
        });
        merge(&mut instance["NetworkInterfaces"][0], patch);
        let mut disk = estate.volumes.remove(&id.replace("i-", "vol-")).unwrap();
        disk["VolumeId"] = json!(volume);
        disk["Attachments"][0]["VolumeId"] = json!(volume);
        estate.volumes.insert(volume, disk);
        let listed = estate.groups.get_mut(group).unwrap()["Instances"].as_array_mut().unwrap();
        listed.last_mut().unwrap()["ProtectedFromScaleIn"] = json!(false);
        id
    }
}

fn latest_version_of(name: &str) -> Value {
    json!({"LaunchTemplateId": template_id(name), "LaunchTemplateName": name, "Version": "$Latest"})
}
