//! A loopback endpoint for the calls that our advice makes. It changes a test cloud's estate as AWS would.

use std::collections::BTreeMap;

use axum::extract::{Form, State};
use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::support::cloud::{Cloud, RUNTIME};
use crate::support::estate::{Estate, merge, template_id};

type Parameters = BTreeMap<String, String>;

/// Returns its URL.
pub fn start(cloud: &Cloud) -> String {
    let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let router = axum::Router::new().fallback(serve).with_state(cloud.clone());
    RUNTIME.spawn(axum::serve(listener, router).into_future());
    url
}

async fn serve(State(cloud): State<Cloud>, Form(parameters): Form<Parameters>) -> (StatusCode, String) {
    cloud.edit(|estate| apply(estate, &parameters));
    let action = &parameters["Action"];
    (StatusCode::OK, format!("<{action}Response><{action}Result/></{action}Response>"))
}

/// A form's `true` and `3` as JSON's, and anything else as text.
fn typed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| json!(text))
}

fn apply(estate: &mut Estate, parameters: &Parameters) {
    let get = |name: &str| parameters[name].as_str();
    let given = |names: &[&str]| -> Value {
        names.iter().filter_map(|name| Some((*name, typed(parameters.get(*name)?)))).collect()
    };
    match get("Action") {
        "CreateTags" => {
            let id = get("ResourceId.1");
            let resource = estate.instances.get_mut(id).or(estate.volumes.get_mut(id)).unwrap();
            let mut tags = resource["Tags"].as_array().cloned().unwrap_or_default();
            for number in 1.. {
                let Some(key) = parameters.get(&format!("Tag.{number}.Key")) else { break };
                tags.retain(|tag| tag["Key"] != *key);
                tags.push(json!({"Key": key, "Value": get(&format!("Tag.{number}.Value"))}));
            }
            resource["Tags"] = json!(tags);
        }
        "ModifyInstanceMetadataOptions" => {
            let names =
                ["HttpTokens", "HttpEndpoint", "HttpPutResponseHopLimit", "HttpProtocolIpv6", "InstanceMetadataTags"];
            estate.change(get("InstanceId"), json!({"MetadataOptions": given(&names)}));
        }
        "ModifyVolume" => {
            merge(
                estate.volumes.get_mut(get("VolumeId")).unwrap(),
                given(&["Size", "VolumeType", "Iops", "Throughput"]),
            );
        }
        "ModifyInstanceAttribute" => {
            let changed: Vec<_> =
                parameters.iter().filter_map(|(name, value)| Some((name.strip_suffix(".Value")?, value))).collect();
            assert_eq!(changed.len(), 1, "EC2 changes one attribute a call");
            estate.set_attribute(get("InstanceId"), changed[0].0, typed(changed[0].1));
        }
        "MonitorInstances" => estate.change(get("InstanceId.1"), json!({"Monitoring": {"State": "enabled"}})),
        "UnmonitorInstances" => estate.change(get("InstanceId.1"), json!({"Monitoring": {"State": "disabled"}})),
        "ModifyInstanceCreditSpecification" => {
            let credits = json!(get("InstanceCreditSpecification.1.CpuCredits"));
            estate.set_attribute(get("InstanceCreditSpecification.1.InstanceId"), "CpuCredits", credits);
        }
        "ModifyNetworkInterfaceAttribute" => {
            let ids = (1..).map_while(|number| parameters.get(&format!("SecurityGroupId.{number}")));
            let instance = estate.instances.get_mut(&get("NetworkInterfaceId").replace("eni-", "i-")).unwrap();
            instance["NetworkInterfaces"][0]["Groups"] = ids.map(|id| json!({"GroupId": id})).collect();
        }
        "TerminateInstances" => {
            let id = get("InstanceId.1");
            let fleet = tag(&estate.instances[id], "aws:ec2:fleet-id");
            let (version, data) = latest(estate, &fleet);
            estate.instances.remove(id);
            estate.launch_from(&format!("{id}-new"), &fleet, version, ("aws:ec2:fleet-id", &fleet), data);
        }
        "TerminateInstanceInAutoScalingGroup" => {
            assert_eq!(get("ShouldDecrementDesiredCapacity"), "false");
            replace_member(estate, get("InstanceId"));
        }
        "StartInstanceRefresh" => {
            let group = get("AutoScalingGroupName");
            let (version, _) = latest(estate, group);
            for member in estate.groups[group]["Instances"].as_array().unwrap().clone() {
                let matches = member["LaunchTemplate"]["Version"] == version.to_string().as_str();
                if !matches || get("Preferences.SkipMatching") == "false" {
                    replace_member(estate, member["InstanceId"].as_str().unwrap());
                }
            }
        }
        other => panic!("no advice should call {other}"),
    }
}

fn tag(instance: &Value, key: &str) -> String {
    let tags = instance["Tags"].as_array().unwrap();
    tags.iter().find(|tag| tag["Key"] == key).unwrap()["Value"].as_str().unwrap().to_owned()
}

/// The number of a template's latest version, and what an instance gets from it.
fn latest(estate: &Estate, template: &str) -> (u64, Value) {
    let id = template_id(template);
    let number = estate.templates[&id]["LatestVersionNumber"].as_u64().unwrap();
    let mut data = estate.versions[&(id, number)]["LaunchTemplateData"].clone();
    if let Some(parameter) = data["ImageId"].as_str().and_then(|image| image.strip_prefix("resolve:ssm:")) {
        data["ImageId"] = json!(estate.parameters[parameter]);
    }
    (number, data)
}

fn replace_member(estate: &mut Estate, id: &str) {
    let group = tag(&estate.instances.remove(id).unwrap(), "aws:autoscaling:groupName");
    let members = estate.groups.get_mut(&group).unwrap()["Instances"].as_array_mut().unwrap();
    let listed = members.iter().position(|member| member["InstanceId"] == id);
    members.remove(listed.expect("Auto Scaling terminates only the members that it lists"));
    let (version, data) = latest(estate, &group);
    estate.add_member(&format!("{id}-new"), &group, version, data);
}
