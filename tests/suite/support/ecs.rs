//! One region of Alibaba Cloud, and the answers that ECS and ROS give about it, with their limits and paging.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::estate::merge;

pub const ACCOUNT: &str = "1234567890123456";
pub const REGION: &str = "cn-hangzhou";
pub const CLONE: &str = "ALIYUN::ECS::InstanceGroupClone";

pub type Parameters = BTreeMap<String, String>;
/// An HTTP status and an error code.
pub type Refusal = (u16, &'static str);

/// Each thing is in the API's own shape.
#[derive(Default)]
pub struct Ecs {
    /// With `Disks`, `Interfaces`, `RamRoleName` and `UserData`, which the API gives only through other calls.
    pub instances: BTreeMap<String, Value>,
    /// Of the one launch template, `lt-1`. The first is its default.
    pub versions: Vec<Value>,
    /// By name, with `TemplateBody` and `Resources`, and each resource's `ResourceAttributes`.
    pub stacks: BTreeMap<String, Value>,
    /// The ids that the policy does not allow. Listings leave them out, and a call about one alone is refused.
    pub withheld: BTreeSet<String>,
}

fn with(mut base: Value, patch: Value) -> Value {
    merge(&mut base, patch);
    base
}

fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

impl Ecs {
    /// Adds an instance, or changes it.
    pub fn instance(&mut self, id: &str, patch: Value) {
        let plain = json!({
            "InstanceId": id, "InstanceName": id, "HostName": "host", "Description": "", "Status": "Running",
            "RegionId": REGION, "ZoneId": "cn-hangzhou-h", "InstanceType": "ecs.g7.large", "ImageId": "m-first",
            "CreationTime": "2026-03-01T04:04Z", "AutoReleaseTime": "", "DeletionProtection": false,
            "InstanceNetworkType": "vpc", "InternetChargeType": "PayByTraffic", "InstanceChargeType": "PostPaid",
            "InternetMaxBandwidthIn": 100, "InternetMaxBandwidthOut": 0, "EipAddress": {"AllocationId": ""},
            "SecurityGroupIds": {"SecurityGroupId": ["sg-a"]}, "VpcAttributes": {"VpcId": "vpc-1", "VSwitchId": "vsw-1"},
            "Disks": [{"Type": "system", "Size": 40, "Category": "cloud_essd"}], "RamRoleName": "", "UserData": "",
        });
        merge(self.instances.entry(id.into()).or_insert(plain), patch);
    }

    /// Adds or updates a stack. A resource is its logical id, its type, and its members or else its one physical id.
    pub fn stack(&mut self, name: &str, resources: &[(&str, &str, &[&str])], patch: Value) {
        let updates = self.stacks.get(name).map_or(0, |stack| stack["Updates"].as_u64().unwrap() + 1);
        let head = json!({"StackName": name, "StackId": format!("id-{name}"), "Status": "CREATE_COMPLETE"});
        let resource = |(logical_id, kind, ids): &(&str, &str, &[&str])| {
            let attributes = json!([{"ResourceAttributeKey": "InstanceIds", "ResourceAttributeValue": ids}]);
            let physical_id = if kind.contains("InstanceGroup") { "5f0c2b1e" } else { ids[0] };
            with(
                head.clone(),
                json!({"LogicalResourceId": logical_id, "ResourceType": kind, "PhysicalResourceId": physical_id, "ResourceAttributes": attributes}),
            )
        };
        let rest = json!({
            "RegionId": REGION, "Updates": updates, "UpdateTime": format!("2026-03-01T04:04:{updates:02}"),
            "Resources": Value::from_iter(resources.iter().map(resource)),
        });
        self.stacks.insert(name.into(), with(with(head, rest), patch));
    }

    pub fn answer(&self, version: &str, action: &str, parameters: &Parameters) -> Result<Value, Refusal> {
        let given = |name: &str| parameters.get(name).map(String::as_str);
        let ids: Option<Vec<String>> = given("InstanceIds").map(|ids| serde_json::from_str(ids).unwrap());
        let chosen = self.instances.iter().filter(|(id, _)| ids.as_ref().is_none_or(|ids| ids.contains(id)));
        let chosen = chosen.filter(|(id, _)| !self.withheld.contains(*id)).map(|(_, instance)| instance);
        let template_id = match given("LaunchTemplateName") {
            Some("base") => Some("lt-1"),
            _ => given("LaunchTemplateId"),
        };
        if given("InstanceId").or(template_id).is_some_and(|id| self.withheld.contains(id)) {
            return Err((403, "Forbidden.RAM"));
        }
        let attached = |instance: &Value, all: Vec<Value>| {
            Vec::from_iter(all.into_iter().map(|one| with(one, json!({"InstanceId": instance["InstanceId"]}))))
        };
        let stack = self.stacks.values().find(|stack| stack["StackId"].as_str() == given("StackId"));
        let stack = stack.ok_or((404, "StackNotFound"));
        match (version, action) {
            ("2014-05-26", "DescribeInstances" | "DescribeDisks") if given("DryRun") == Some("true") => {
                Err((400, "DryRunOperation"))
            }
            ("2014-05-26", "DescribeInstances") => {
                let mut hidden = json!({"Disks": null, "Interfaces": null, "RamRoleName": null, "UserData": null});
                if given("AdditionalAttributes.1") != Some("NETWORK_PRIMARY_ENI_IP") {
                    hidden["NetworkInterfaces"] = Value::Null;
                }
                let all = chosen.map(|instance| with(instance.clone(), hidden.clone()));
                by_token(["Instances", "Instance"], all.collect(), 100, parameters)
            }
            ("2014-05-26", "DescribeRegions") => {
                Ok(json!({"Regions": {"Region": [{"RegionId": REGION}, {"RegionId": "eu-central-1"}]}}))
            }
            ("2014-05-26", "DescribeDisks") => {
                let all = chosen.flat_map(|instance| attached(instance, list(&instance["Disks"])));
                by_token(["Disks", "Disk"], all.collect(), 500, parameters)
            }
            ("2014-05-26", "DescribeNetworkInterfaces") => {
                let all = chosen.flat_map(|instance| {
                    attached(instance, [vec![json!({"Type": "Primary"})], list(&instance["Interfaces"])].concat())
                });
                by_token(["NetworkInterfaceSets", "NetworkInterfaceSet"], all.collect(), 500, parameters)
            }
            ("2014-05-26", "DescribeInstanceRamRole") => match ids.as_deref() {
                Some(ids) if ids.iter().any(|id| !self.instances.contains_key(id)) => {
                    Err((404, "InvalidInstanceId.NotFound"))
                }
                Some(ids) if ids.len() <= 50 => {
                    let all =
                        chosen.map(|one| json!({"InstanceId": one["InstanceId"], "RamRoleName": one["RamRoleName"]}));
                    by_number(&["InstanceRamRoleSets", "InstanceRamRoleSet"], all.collect(), parameters)
                }
                _ => Err((400, "InvalidInstanceIds.Malformed")),
            },
            ("2014-05-26", "DescribeUserData") => {
                let instance =
                    self.instances.get(&parameters["InstanceId"]).ok_or((404, "InvalidInstanceId.NotFound"))?;
                let encoded = BASE64_STANDARD.encode(instance["UserData"].as_str().unwrap());
                Ok(json!({"InstanceId": instance["InstanceId"], "RegionId": REGION, "UserData": encoded}))
            }
            ("2014-05-26", "DescribeLaunchTemplates") => {
                let template = json!({"LaunchTemplateId": "lt-1", "LaunchTemplateName": "base", "DefaultVersionNumber": 1, "LatestVersionNumber": self.versions.len()});
                let is_listed = !self.versions.is_empty() && !self.withheld.contains("lt-1");
                let all = if is_listed { vec![template] } else { Vec::new() };
                by_number(&["LaunchTemplateSets", "LaunchTemplateSet"], all, parameters)
            }
            ("2014-05-26", "DescribeLaunchTemplateVersions") => {
                if template_id != Some("lt-1") || self.versions.is_empty() {
                    return Err((404, "InvalidLaunchTemplate.NotFound"));
                }
                let all = self.versions.iter().zip(1..).map(|(data, number)| {
                    json!({"LaunchTemplateId": "lt-1", "LaunchTemplateName": "base", "VersionNumber": number, "DefaultVersion": number == 1, "LaunchTemplateData": data})
                });
                by_number(&["LaunchTemplateVersionSets", "LaunchTemplateVersionSet"], all.collect(), parameters)
            }
            ("2019-09-10", "ListStacks") => {
                let hidden = json!({"Resources": null, "TemplateBody": null, "Parameters": null});
                by_number(
                    &["Stacks"],
                    self.stacks.values().map(|one| with(one.clone(), hidden.clone())).collect(),
                    parameters,
                )
            }
            ("2019-09-10", "GetStack") => Ok(with(stack?.clone(), json!({"Resources": null, "TemplateBody": null}))),
            ("2019-09-10", "GetTemplate") => {
                Ok(json!({"StackId": stack?["StackId"], "TemplateBody": stack?["TemplateBody"]}))
            }
            ("2019-09-10", "ListStackResources") => {
                let all =
                    list(&stack?["Resources"]).into_iter().map(|one| with(one, json!({"ResourceAttributes": null})));
                Ok(json!({"Resources": Value::from_iter(all)}))
            }
            ("2019-09-10", "GetStackResource") if given("ShowResourceAttributes") == Some("true") => {
                list(&stack?["Resources"])
                    .into_iter()
                    .find(|one| one["LogicalResourceId"].as_str() == given("LogicalResourceId"))
                    .ok_or((404, "ResourceNotFound"))
            }
            _ => Err((404, "InvalidAction.NotFound")),
        }
    }
}

fn page_size(given: Option<&String>, most: usize) -> Result<usize, Refusal> {
    Some(given.map_or(10, |size| size.parse().unwrap())).filter(|size| *size <= most).ok_or((400, "InvalidParameter"))
}

fn wrapped(keys: &[&str], items: impl Iterator<Item = Value>) -> Value {
    keys.iter().rfold(Value::from_iter(items), |inner, key| json!({*key: inner}))
}

fn by_token(keys: [&str; 2], all: Vec<Value>, most: usize, parameters: &Parameters) -> Result<Value, Refusal> {
    let size = page_size(parameters.get("MaxResults"), most)?;
    let start = parameters.get("NextToken").map_or(0, |token| token.strip_prefix("at+/=").unwrap().parse().unwrap());
    let next = if start + size < all.len() { format!("at+/={}", start + size) } else { String::new() };
    Ok(with(wrapped(&keys, all.into_iter().skip(start).take(size)), json!({"NextToken": next, "TotalCount": 0})))
}

fn by_number(keys: &[&str], all: Vec<Value>, parameters: &Parameters) -> Result<Value, Refusal> {
    let (size, total) = (page_size(parameters.get("PageSize"), 50)?, all.len());
    let number: usize = parameters.get("PageNumber").map_or(1, |number| number.parse().unwrap());
    Ok(with(wrapped(keys, all.into_iter().skip((number - 1) * size).take(size)), json!({"TotalCount": total})))
}
