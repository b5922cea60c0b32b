//! One region of Alibaba Cloud, and the answers that ECS and ROS give about it, with their limits and paging.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::estate::{merge, merged};

pub const ACCOUNT: &str = "1234567890123456";
pub const REGION: &str = "cn-hangzhou";
pub const CLONE: &str = "ALIYUN::ECS::InstanceGroupClone";

pub type Parameters = BTreeMap<String, String>;
/// An HTTP status and an error code.
pub type Refusal = (u16, &'static str);

const NO_SUCH_ACTION: Refusal = (404, "InvalidAction.NotFound");
const NO_SUCH_INSTANCE: Refusal = (404, "InvalidInstanceId.NotFound");
const NO_SUCH_RESOURCE: Refusal = (404, "ResourceNotFound");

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

fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

impl Ecs {
    /// Adds an instance, or changes it.
    pub fn instance(&mut self, id: &str, patch: Value) {
        let plain = json!({
            "InstanceId": id,
            "InstanceName": id,
            "HostName": "host",
            "Description": "",
            "Status": "Running",
            "RegionId": REGION,
            "ZoneId": "cn-hangzhou-h",
            "InstanceType": "ecs.g7.large",
            "ImageId": "m-first",
            "CreationTime": "2026-03-01T04:04Z",
            "AutoReleaseTime": "",
            "DeletionProtection": false,
            "InstanceNetworkType": "vpc",
            "InternetChargeType": "PayByTraffic",
            "InstanceChargeType": "PostPaid",
            "InternetMaxBandwidthIn": 100,
            "InternetMaxBandwidthOut": 0,
            "EipAddress": {"AllocationId": ""},
            "SecurityGroupIds": {"SecurityGroupId": ["sg-a"]},
            "VpcAttributes": {"VpcId": "vpc-1", "VSwitchId": "vsw-1"},
            "Disks": [{"Type": "system", "Size": 40, "Category": "cloud_essd"}],
            "RamRoleName": "",
            "UserData": "",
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
            let own = json!({
                "LogicalResourceId": logical_id,
                "ResourceType": kind,
                "PhysicalResourceId": physical_id,
                "ResourceAttributes": attributes,
            });
            merged(head.clone(), own)
        };
        let rest = json!({
            "RegionId": REGION, "Updates": updates, "UpdateTime": format!("2026-03-01T04:04:{updates:02}"),
            "Resources": Value::from_iter(resources.iter().map(resource)),
        });
        self.stacks.insert(name.into(), merged(merged(head, rest), patch));
    }

    pub fn answer(&self, version: &str, action: &str, parameters: &Parameters) -> Result<Value, Refusal> {
        let only_resource = given(parameters, "InstanceId").or(template_id(parameters));
        if only_resource.is_some_and(|id| self.withheld.contains(id)) {
            return Err((403, "Forbidden.RAM"));
        }
        match version {
            "2014-05-26" => self.answer_ecs(action, parameters),
            "2019-09-10" => self.answer_ros(action, parameters),
            _ => Err(NO_SUCH_ACTION),
        }
    }

    fn answer_ecs(&self, action: &str, parameters: &Parameters) -> Result<Value, Refusal> {
        let is_dry_run = given(parameters, "DryRun") == Some("true");
        match action {
            "DescribeInstances" | "DescribeDisks" if is_dry_run => Err((400, "DryRunOperation")),
            "DescribeInstances" => self.describe_instances(parameters),
            "DescribeRegions" => {
                Ok(json!({"Regions": {"Region": [{"RegionId": REGION}, {"RegionId": "eu-central-1"}]}}))
            }
            "DescribeDisks" => {
                let disks = self.attached(parameters, |instance| list(&instance["Disks"]));
                by_token(["Disks", "Disk"], disks, 500, parameters)
            }
            "DescribeNetworkInterfaces" => {
                let interfaces = self.attached(parameters, |instance| {
                    [vec![json!({"Type": "Primary"})], list(&instance["Interfaces"])].concat()
                });
                by_token(["NetworkInterfaceSets", "NetworkInterfaceSet"], interfaces, 500, parameters)
            }
            "DescribeInstanceRamRole" => self.describe_roles(parameters),
            "DescribeUserData" => {
                let instance = self.instances.get(&parameters["InstanceId"]).ok_or(NO_SUCH_INSTANCE)?;
                let encoded = BASE64_STANDARD.encode(instance["UserData"].as_str().unwrap());
                Ok(json!({"InstanceId": instance["InstanceId"], "RegionId": REGION, "UserData": encoded}))
            }
            "DescribeLaunchTemplates" => self.describe_templates(parameters),
            "DescribeLaunchTemplateVersions" => self.describe_versions(parameters),
            _ => Err(NO_SUCH_ACTION),
        }
    }

    /// The instances that the request asks about, and that the policy allows.
    fn chosen(&self, parameters: &Parameters) -> impl Iterator<Item = &Value> {
        let ids = instance_ids(parameters);
        let asked_for = self.instances.iter().filter(move |(id, _)| ids.as_ref().is_none_or(|ids| ids.contains(id)));
        asked_for.filter(|(id, _)| !self.withheld.contains(*id)).map(|(_, instance)| instance)
    }

    /// The disks or interfaces of the chosen instances, each with its instance's id.
    fn attached(&self, parameters: &Parameters, parts_of: fn(&Value) -> Vec<Value>) -> Vec<Value> {
        let mut all = Vec::new();
        for instance in self.chosen(parameters) {
            for part in parts_of(instance) {
                all.push(merged(part, json!({"InstanceId": instance["InstanceId"]})));
            }
        }
        all
    }

    fn describe_instances(&self, parameters: &Parameters) -> Result<Value, Refusal> {
        let mut hidden = json!({"Disks": null, "Interfaces": null, "RamRoleName": null, "UserData": null});
        if given(parameters, "AdditionalAttributes.1") != Some("NETWORK_PRIMARY_ENI_IP") {
            hidden["NetworkInterfaces"] = Value::Null;
        }
        let instances = self.chosen(parameters).map(|instance| merged(instance.clone(), hidden.clone()));
        by_token(["Instances", "Instance"], instances.collect(), 100, parameters)
    }

    fn describe_roles(&self, parameters: &Parameters) -> Result<Value, Refusal> {
        let malformed = (400, "InvalidInstanceIds.Malformed");
        let ids = instance_ids(parameters).ok_or(malformed)?;
        if ids.iter().any(|id| !self.instances.contains_key(id)) {
            return Err(NO_SUCH_INSTANCE);
        }
        if ids.len() > 50 {
            return Err(malformed);
        }
        let role = |instance: &Value| {
            json!({
                "InstanceId": instance["InstanceId"],
                "RamRoleName": instance["RamRoleName"],
            })
        };
        let roles = self.chosen(parameters).map(role).collect();
        by_number(&["InstanceRamRoleSets", "InstanceRamRoleSet"], roles, parameters)
    }

    fn describe_templates(&self, parameters: &Parameters) -> Result<Value, Refusal> {
        let mut templates = Vec::new();
        if !self.versions.is_empty() && !self.withheld.contains("lt-1") {
            templates.push(json!({
                "LaunchTemplateId": "lt-1",
                "LaunchTemplateName": "base",
                "DefaultVersionNumber": 1,
                "LatestVersionNumber": self.versions.len(),
            }));
        }
        by_number(&["LaunchTemplateSets", "LaunchTemplateSet"], templates, parameters)
    }

    fn describe_versions(&self, parameters: &Parameters) -> Result<Value, Refusal> {
        if template_id(parameters) != Some("lt-1") || self.versions.is_empty() {
            return Err((404, "InvalidLaunchTemplate.NotFound"));
        }
        let mut versions = Vec::new();
        for (data, number) in self.versions.iter().zip(1..) {
            versions.push(json!({
                "LaunchTemplateId": "lt-1",
                "LaunchTemplateName": "base",
                "VersionNumber": number,
                "DefaultVersion": number == 1,
                "LaunchTemplateData": data,
            }));
        }
        by_number(&["LaunchTemplateVersionSets", "LaunchTemplateVersionSet"], versions, parameters)
    }

    fn answer_ros(&self, action: &str, parameters: &Parameters) -> Result<Value, Refusal> {
        let stack = self.stacks.values().find(|stack| stack["StackId"].as_str() == given(parameters, "StackId"));
        let stack = stack.ok_or((404, "StackNotFound"));
        match action {
            "ListStacks" => {
                let hidden = json!({"Resources": null, "TemplateBody": null, "Parameters": null});
                let stacks = self.stacks.values().map(|stack| merged(stack.clone(), hidden.clone()));
                by_number(&["Stacks"], stacks.collect(), parameters)
            }
            "GetStack" => Ok(merged(stack?.clone(), json!({"Resources": null, "TemplateBody": null}))),
            "GetTemplate" => Ok(json!({"StackId": stack?["StackId"], "TemplateBody": stack?["TemplateBody"]})),
            "ListStackResources" => {
                let without_attributes = |resource| merged(resource, json!({"ResourceAttributes": null}));
                let resources: Value = list(&stack?["Resources"]).into_iter().map(without_attributes).collect();
                Ok(json!({"Resources": resources}))
            }
            "GetStackResource" if given(parameters, "ShowResourceAttributes") == Some("true") => {
                let wanted = given(parameters, "LogicalResourceId");
                let mut resources = list(&stack?["Resources"]).into_iter();
                resources.find(|resource| resource["LogicalResourceId"].as_str() == wanted).ok_or(NO_SUCH_RESOURCE)
            }
            _ => Err(NO_SUCH_ACTION),
        }
    }
}

fn given<'a>(parameters: &'a Parameters, name: &str) -> Option<&'a str> {
    parameters.get(name).map(String::as_str)
}

fn instance_ids(parameters: &Parameters) -> Option<Vec<String>> {
    given(parameters, "InstanceIds").map(|ids| serde_json::from_str(ids).unwrap())
}

fn template_id(parameters: &Parameters) -> Option<&str> {
    match given(parameters, "LaunchTemplateName") {
        Some("base") => Some("lt-1"),
        _ => given(parameters, "LaunchTemplateId"),
    }
}

fn page_size(given: Option<&String>, most: usize) -> Result<usize, Refusal> {
    let size = given.map_or(10, |size| size.parse().unwrap());
    if size <= most { Ok(size) } else { Err((400, "InvalidParameter")) }
}

fn wrapped(keys: &[&str], items: impl Iterator<Item = Value>) -> Value {
    keys.iter().rfold(Value::from_iter(items), |inner, key| json!({*key: inner}))
}

fn by_token(keys: [&str; 2], all: Vec<Value>, most: usize, parameters: &Parameters) -> Result<Value, Refusal> {
    let size = page_size(parameters.get("MaxResults"), most)?;
    let start = parameters.get("NextToken").map_or(0, |token| token.strip_prefix("at+/=").unwrap().parse().unwrap());
    let next = if start + size < all.len() { format!("at+/={}", start + size) } else { String::new() };
    Ok(merged(wrapped(&keys, all.into_iter().skip(start).take(size)), json!({"NextToken": next, "TotalCount": 0})))
}

fn by_number(keys: &[&str], all: Vec<Value>, parameters: &Parameters) -> Result<Value, Refusal> {
    let size = page_size(parameters.get("PageSize"), 50)?;
    let total = all.len();
    let number: usize = parameters.get("PageNumber").map_or(1, |number| number.parse().unwrap());
    Ok(merged(wrapped(keys, all.into_iter().skip((number - 1) * size).take(size)), json!({"TotalCount": total})))
}
