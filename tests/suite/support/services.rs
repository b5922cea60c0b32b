//! What each AWS call answers, with the limits and refusals that the real ones have.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::estate::{Estate, Stack};
use super::launches::days_ago;
use super::trail;
use super::xml::Protocol;

pub struct Request {
    pub action: String,
    pub account: String,
    pub region: String,
    pub protocol: Protocol,
    /// The query protocols' parameters.
    pub form: BTreeMap<String, String>,
    /// The JSON protocols' body.
    pub json: Value,
}

/// The error is a code.
pub type Answer = Result<Value, &'static str>;

impl Request {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.form.get(name).map(String::as_str)
    }

    fn list(&self, name: &str) -> Vec<&str> {
        (1..).map_while(|number| self.get(&format!("{name}.{number}"))).collect()
    }

    /// Whether a resource passes the request's filter, if it has one.
    fn filter(&self) -> Result<impl Fn(&Value) -> bool, &'static str> {
        let values = self.list("Filter.1.Value");
        if values.len() > 200 {
            return Err("FilterLimitExceeded");
        }
        let fits = |text: &str, value: &str| value.strip_prefix('*').map_or(text == value, |end| text.ends_with(end));
        let is_given =
            move |value: &Value| value.as_str().is_some_and(|text| values.iter().any(|value| fits(text, value)));
        let name = self.get("Filter.1.Name");
        Ok(move |resource: &Value| match name {
            None => true,
            Some("instance-id") => is_given(&resource["InstanceId"]),
            Some("volume-id") => is_given(&resource["VolumeId"]),
            Some("group-id") => is_given(&resource["GroupId"]),
            Some("network-interface-id") => is_given(&resource["NetworkInterfaceId"]),
            Some("group-name") => is_given(&resource["GroupName"]),
            Some("image-id") => is_given(&resource["ImageId"]),
            Some("key-name") => is_given(&resource["KeyName"]),
            Some("subnet-id") => is_given(&resource["SubnetId"]),
            Some("event.code") => {
                resource["Events"].as_array().into_iter().flatten().any(|event| is_given(&event["Code"]))
            }
            Some("tag:Name") => {
                resource["Tags"].as_array().unwrap().iter().any(|tag| tag["Key"] == "Name" && is_given(&tag["Value"]))
            }
            Some(other) => panic!("no such filter: {other}"),
        })
    }

    /// One page of `items`. A whole listing of several pages has an empty second one, as EC2's can.
    fn page<T>(&self, key: &str, items: impl Iterator<Item = T>, most: usize, show: impl Fn(T) -> Value) -> Answer {
        let size = self
            .get("MaxResults")
            .or(self.get("MaxRecords"))
            .map_or(most, |size| size.parse::<usize>().unwrap().min(most));
        let start: usize = match self.get("NextToken") {
            Some("empty") => return Ok(json!({key: [], "NextToken": size.to_string()})),
            Some(token) => token.parse().map_err(|_| "InvalidParameterValue")?,
            None => 0,
        };
        let mut rest = items.skip(start);
        let page: Vec<Value> = rest.by_ref().take(size).map(show).collect();
        let token = if rest.next().is_none() {
            None
        } else if start == 0 && self.get("Filter.1.Name").is_none() {
            Some("empty".to_owned())
        } else {
            Some((start + size).to_string())
        };
        Ok(json!({key: page, "NextToken": token}))
    }
}

pub fn answer(estate: &Estate, request: &Request, page_size: usize) -> Answer {
    let page = |key, items: &mut dyn Iterator<Item = &Value>, most: usize| {
        request.page(key, items, most.min(page_size), Value::clone)
    };
    match request.action.as_str() {
        "DescribeInstances" => {
            let passes = request.filter()?;
            let instances = estate.instances.values().filter(|instance| passes(instance));
            request.page("Reservations", instances, page_size.min(1000), Estate::reservation)
        }
        "DescribeVolumes" => {
            let passes = request.filter()?;
            page("Volumes", &mut estate.volumes.values().filter(|volume| passes(volume)), 500)
        }
        "DescribeSecurityGroups" => {
            let passes = request.filter()?;
            page("SecurityGroups", &mut estate.all_security_groups().iter().filter(|group| passes(group)), 1000)
        }
        "DescribeImages" => page("Images", &mut images(estate, request)?.iter(), 1000),
        "DescribeInstanceImageMetadata" => {
            let passes = request.filter()?;
            let instances = estate.instances.values().filter(|instance| passes(instance));
            request.page("InstanceImageMetadata", instances, page_size.min(1000), |one| estate.image_metadata(one))
        }
        "DescribeInstanceStatus" => {
            let passes = request.filter()?;
            page("InstanceStatuses", &mut estate.statuses().iter().filter(|status| passes(status)), 1000)
        }
        "DescribeKeyPairs" => {
            let passes = request.filter()?;
            Ok(json!({"KeyPairs": Value::from_iter(estate.key_pairs().into_iter().filter(|pair| passes(pair)))}))
        }
        "DescribeSubnets" => {
            let passes = request.filter()?;
            page("Subnets", &mut estate.subnets().iter().filter(|subnet| passes(subnet)), 1000)
        }
        "DescribeNetworkInterfaces" => {
            let passes = request.filter()?;
            page("NetworkInterfaces", &mut estate.interfaces.values().filter(|interface| passes(interface)), 1000)
        }
        "DescribeAddresses" => Ok(json!({"Addresses": Vec::from_iter(estate.addresses.values())})),
        "DescribeInstanceAttribute" => attribute(estate, request),
        "DescribeInstanceCreditSpecifications" => credits(estate, request),
        "DescribeLaunchTemplates" => page("LaunchTemplates", &mut estate.templates.values(), 200),
        "DescribeLaunchTemplateVersions" => {
            page("LaunchTemplateVersions", &mut versions(estate, request)?.into_iter(), 200)
        }
        "DescribeFleets" => match &request.list("FleetId")[..] {
            [] => page("Fleets", &mut estate.fleets.values().filter(|fleet| fleet["Type"] != "instant"), 1000),
            ids => fleets_by_id(estate, ids),
        },
        "DescribeAutoScalingGroups" => page("AutoScalingGroups", &mut estate.groups.values(), 100),
        "DescribeInstanceRefreshes" => {
            let refresh = estate.refreshes.get(request.get("AutoScalingGroupName").unwrap());
            Ok(json!({"InstanceRefreshes": Vec::from_iter(refresh)}))
        }
        "DescribeLaunchConfigurations" => {
            let names = request.list("LaunchConfigurationNames.member");
            if names.len() > 50 {
                return Err("ValidationError");
            }
            let named = estate.launch_configurations.iter().filter(|(name, _)| names.contains(&name.as_str()));
            page("LaunchConfigurations", &mut named.map(|(_, configuration)| configuration), 100)
        }
        "DescribeNodegroup" => {
            let node_group = estate.node_groups.get(request.json.as_str().unwrap());
            Ok(json!({"nodegroup": node_group.ok_or("ResourceNotFoundException")?}))
        }
        "GetParameters" => parameters(estate, request),
        "LookupEvents" => trail::lookup_events(estate, request),
        "ListAliases" => Ok(aliases(estate)),
        "DescribeStacks" => page("Stacks", &mut estate.stacks.values().map(|stack| &stack.description), 100),
        "ListStackResources" => page("StackResourceSummaries", &mut stack(estate, request)?.resources.iter(), 100),
        "GetTemplate" => Ok(template_body(stack(estate, request)?)),
        "ListExports" => {
            request.page("Exports", estate.exports.iter(), 100, |(name, value)| json!({"Name": name, "Value": value}))
        }
        _ => Err("InvalidAction"),
    }
}

/// Disabled images are listed only on request, and so are other accounts' deprecated ones unless they are given by id.
fn images(estate: &Estate, request: &Request) -> Result<Vec<Value>, &'static str> {
    let ids = request.list("ImageId");
    let is_narrowed = !ids.is_empty() || request.get("Filter.1.Name").or(request.get("Owner.1")).is_some();
    assert!(is_narrowed, "EC2 would list every public image");
    let passes = request.filter()?;
    let includes = |what| request.get(what) == Some("true");
    let mut images = estate.all_images();
    images.retain(|image| {
        let is_own = image["OwnerId"] == *request.account;
        let is_deprecated = image["DeprecationTime"].as_str().is_some_and(|time| *time < *days_ago(0));
        passes(image)
            && (ids.is_empty() || ids.iter().any(|id| image["ImageId"] == *id))
            && (request.get("Owner.1").is_none() || is_own)
            && (image["State"] != "disabled" || includes("IncludeDisabled"))
            && (!is_deprecated || is_own || !ids.is_empty() || includes("IncludeDeprecated"))
    });
    Ok(images)
}

fn attribute(estate: &Estate, request: &Request) -> Answer {
    let id = request.get("InstanceId").unwrap();
    if !estate.instances.contains_key(id) {
        return Err("InvalidInstanceID.NotFound");
    }
    let name = request.get("Attribute").unwrap();
    let name = name[..1].to_uppercase() + &name[1..];
    let unset = match name.as_str() {
        "UserData" => Value::Null,
        "InstanceInitiatedShutdownBehavior" => json!("stop"),
        _ => json!(false),
    };
    let value = estate.attributes.get(&(id.into(), name.clone())).unwrap_or(&unset);
    Ok(json!({"InstanceId": id, name: {"Value": value}}))
}

fn credits(estate: &Estate, request: &Request) -> Answer {
    let ids = request.list("InstanceId");
    if ids.len() > 1000 || request.get("MaxResults").is_some() {
        return Err("InvalidParameterCombination");
    }
    let mut specifications = Vec::new();
    for id in ids {
        let credits = estate.attributes.get(&(id.into(), "CpuCredits".into())).cloned().unwrap_or(json!("standard"));
        specifications.push(json!({"InstanceId": id, "CpuCredits": credits}));
    }
    Ok(json!({"InstanceCreditSpecifications": specifications}))
}

fn fleets_by_id(estate: &Estate, ids: &[&str]) -> Answer {
    let mut fleets = Vec::new();
    for id in ids {
        fleets.push(estate.fleets.get(*id).ok_or("InvalidFleetId.NotFound")?);
    }
    Ok(json!({"Fleets": fleets}))
}

fn parameters(estate: &Estate, request: &Request) -> Answer {
    let names = request.json["Names"].as_array().filter(|names| names.len() <= 10).ok_or("ValidationException")?;
    let mut found = Vec::new();
    for name in names.iter().map(|name| name.as_str().unwrap()) {
        // As under the shipped policy, where one name that is not allowed denies them all.
        if name.starts_with("/private/") {
            return Err("AccessDeniedException");
        }
        if let Some(value) = estate.parameters.get(name) {
            found.push(json!({"Name": name, "Value": value}));
        }
    }
    Ok(json!({"Parameters": found}))
}

fn aliases(estate: &Estate) -> Value {
    let aliases = estate.aliases.iter().map(|(name, key)| json!({"AliasName": name, "TargetKeyId": key}));
    json!({"Aliases": Value::from_iter(aliases)})
}

fn stack<'a>(estate: &'a Estate, request: &Request) -> Result<&'a Stack, &'static str> {
    let is_wanted = |stack: &&Stack| stack.description["StackId"].as_str() == request.get("StackName");
    estate.stacks.values().find(is_wanted).ok_or("ValidationError")
}

/// CloudFormation returns a question mark for each character that is not ASCII.
fn template_body(stack: &Stack) -> Value {
    json!({"TemplateBody": stack.template.replace(|character: char| !character.is_ascii(), "?")})
}

fn versions<'a>(estate: &'a Estate, request: &Request) -> Result<Vec<&'a Value>, &'static str> {
    let find = |template: &Value, version: &str| {
        let number = match version {
            "$Latest" => template["LatestVersionNumber"].as_u64(),
            "$Default" => template["DefaultVersionNumber"].as_u64(),
            number => number.parse().ok(),
        };
        let id = template["LaunchTemplateId"].as_str().unwrap();
        number
            .and_then(|number| estate.versions.get(&(id.into(), number)))
            .ok_or("InvalidLaunchTemplateId.VersionNotFound")
    };
    let wanted = request.list("LaunchTemplateVersion");
    let Some(id) = request.get("LaunchTemplateId") else {
        if wanted.is_empty() || wanted.iter().any(|version| !version.starts_with('$')) {
            return Err("MissingParameter");
        }
        return estate
            .templates
            .values()
            .flat_map(|template| wanted.iter().map(|version| find(template, version)))
            .collect();
    };
    let template = estate.templates.get(id).ok_or("InvalidLaunchTemplateId.NotFound")?;
    if wanted.is_empty() {
        let oldest_first = estate.versions.range((id.to_owned(), 0)..(id.to_owned(), u64::MAX));
        return Ok(oldest_first.rev().map(|(_, version)| version).collect());
    }
    wanted.iter().map(|version| find(template, version)).collect()
}
