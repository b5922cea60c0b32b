//! Every ECS and ROS call that fleetdrift makes, with its paging.

use std::collections::HashSet;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};

use super::client::{Client, Service};
use super::normalise;
use crate::clouds::Outcome;
use crate::clouds::api::{self, Answer, Caller, Failure};
use crate::clouds::legacy::Call;
use crate::clouds::normalise::Item;
use crate::document::Node;
use crate::kinds::template;
use crate::model::{Provider, Str, has_members};

/// The most that the calls paged by number take.
const PAGE_SIZE: usize = 50;
const IN_FLIGHT: usize = 10;
/// Without this attribute, an instance's IPv6 addresses are left out.
const INSTANCES: Parameters = &[("MaxResults", "100"), ("AdditionalAttributes.1", "NETWORK_PRIMARY_ENI_IP")];

pub struct Api {
    pub client: Arc<Client>,
    pub caller: Caller,
}

type Parameters<'a> = &'a [(&'a str, &'a str)];

impl api::Api for Api {
    fn caller(&self) -> &Caller {
        &self.caller
    }

    fn listings(&self) -> &'static [Call] {
        &[Call::Instances, Call::Volumes, Call::Interfaces, Call::Templates]
    }

    fn batch(&self, call: Call) -> usize {
        if call == Call::Instances { 100 } else { PAGE_SIZE }
    }

    fn ask<'a>(&'a self, call: Call, about: Option<&'a str>, values: &'a [Str]) -> BoxFuture<'a, Answer> {
        let ids = serde_json::json!(values).to_string();
        async move {
            match (call, about) {
                (Call::Instances, None) => self.unless_hidden(call, self.by_token(call, INSTANCES).await?).await,
                (Call::Instances, Some("instance-id")) => self.instances(values).await,
                (Call::Volumes, _) => {
                    self.unless_hidden(call, self.by_token(call, &[("MaxResults", "500")]).await?).await
                }
                (Call::Interfaces, _) => self.interfaces().await,
                (Call::Templates, _) => self.templates(values).await,
                (Call::Versions, Some(template)) => self.versions(template).await,
                (Call::Roles, _) => self.by_number(call, &[("InstanceIds", &ids)]).await,
                (Call::Attribute, Some(instance)) => {
                    Ok(self.items(self.send(call, &[("InstanceId", instance)]).await?))
                }
                (Call::Stacks, _) => self.by_number(call, &[("ShowNestedStack", "true")]).await,
                (Call::StackResources, Some(stack)) => self.stack(stack).await,
                (Call::StackTemplate, Some(stack)) => Ok(self.items(self.send(call, &[("StackId", stack)]).await?)),
                _ => Err(Failure::unsupported(Provider::Alibaba, call)),
            }
        }
        .boxed()
    }
}

impl Api {
    async fn send(&self, call: Call, parameters: Parameters<'_>) -> Result<Node, Failure> {
        let service = if call.permission(Provider::Alibaba).starts_with("ros:") { Service::Ros } else { Service::Ecs };
        self.caller.call(call, || self.client.send(service, &self.caller.scope.region, call, parameters)).await
    }

    pub async fn regions(&self) -> Result<Vec<Str>, Failure> {
        let body = self.send(Call::Regions, &[]).await?;
        let names = body["Regions"]["Region"].items().iter().filter_map(|region| region["RegionId"].word());
        api::some(Call::Regions, names.map(Str::from).collect())
    }

    fn items(&self, body: Node) -> Vec<Item> {
        Item::sharing(normalise::answer(&body, &self.caller.digester))
    }

    /// One page, which must at least hold its list: without that it is no proof that there is nothing.
    async fn page(&self, call: Call, parameters: Parameters<'_>) -> Result<(usize, Node), Failure> {
        let body = self.send(call, parameters).await?;
        let listed = normalise::listed(call, &body).ok_or_else(|| {
            Failure::lasting(format!("{}'s answer has no list in it", call.action(Provider::Alibaba)))
        })?;
        Ok((listed.len(), body))
    }

    async fn by_token(&self, call: Call, parameters: Parameters<'_>) -> Answer {
        let (mut items, mut token, mut tokens) = (Vec::new(), None::<String>, HashSet::new());
        loop {
            let (_, body) = self
                .page(
                    call,
                    &Vec::from_iter(
                        parameters.iter().copied().chain(token.as_deref().map(|token| ("NextToken", token))),
                    ),
                )
                .await?;
            token = self.caller.next_page(call, body["NextToken"].text(), &mut tokens)?;
            items.extend(self.items(body));
            if token.is_none() {
                return Ok(items);
            }
        }
    }

    async fn by_number(&self, call: Call, parameters: Parameters<'_>) -> Answer {
        let (mut items, mut seen, size) = (Vec::new(), 0, PAGE_SIZE.to_string());
        for number in 1.. {
            let (listed, body) = self
                .page(call, &[parameters, &[("PageSize", &size), ("PageNumber", &number.to_string())]].concat())
                .await?;
            let total = body["TotalCount"].text().and_then(|total| total.parse().ok());
            items.extend(self.items(body));
            seen += listed;
            if listed == 0 || total.map_or(listed < PAGE_SIZE, |total: usize| seen >= total) {
                break;
            }
        }
        Ok(items)
    }

    /// An account without the permission can be answered with an empty list, so an empty one is believed only after
    /// a dry run says that the call is allowed.
    async fn unless_hidden(&self, call: Call, items: Vec<Item>) -> Answer {
        if !items.is_empty() {
            return Ok(items);
        }
        match self.send(call, &[("DryRun", "true")]).await {
            Err(failure) if failure.outcome == Outcome::Ok => Ok(items),
            Err(failure) => Err(failure),
            Ok(_) => Err(hidden(call, "a dry run does not confirm that it may")),
        }
    }

    /// Those of these instances that exist. Fails unless ECS says of each of the others that it is not found.
    async fn instances(&self, ids: &[Str]) -> Answer {
        let as_json = serde_json::json!(ids).to_string();
        let items = self.by_token(Call::Instances, &[INSTANCES, &[("InstanceIds", &as_json)]].concat()).await?;
        let listed = ids_and_names(&items);
        let mut absent = ids.to_vec();
        absent.retain(|id| id.starts_with("i-") && !listed.contains(id.as_str()));
        for some in absent.chunks(IN_FLIGHT) {
            let checks = some.iter().map(|id| self.confirm_gone(Call::Instances, Call::Attribute, "InstanceId", id));
            try_join_all(checks).await?;
        }
        Ok(items)
    }

    /// Every launch template. Fails unless each of `expected`, an id or a name, is among them or is not found.
    async fn templates(&self, expected: &[Str]) -> Answer {
        let items = self.by_number(Call::Templates, &[]).await?;
        let listed = ids_and_names(&items);
        for template in expected {
            if !listed.contains(template.as_str()) {
                let key = if template.starts_with("lt-") { "LaunchTemplateId" } else { "LaunchTemplateName" };
                self.confirm_gone(Call::Templates, Call::Versions, key, template).await?;
            }
        }
        Ok(items)
    }

    /// A policy that allows only some resources leaves the others out of `listing`, with no error. So what it lacks is
    /// gone only if `call`, which is about that one resource, answers that it is not found.
    async fn confirm_gone(&self, listing: Call, call: Call, key: &str, id: &str) -> Result<(), Failure> {
        let action = listing.action(Provider::Alibaba);
        let permission = listing.permission(Provider::Alibaba);
        let why = match self.send(call, &[(key, id)]).await {
            Err(failure) if failure.outcome == Outcome::NotFound => return Ok(()),
            Err(failure) if failure.outcome == Outcome::Denied => format!(
                "which the RAM policy may be hiding; allow {permission} and {} on every resource",
                call.permission(Provider::Alibaba)
            ),
            Err(failure) => format!("and whether it exists is not known: {failure}"),
            Ok(_) => format!("though it exists; allow {permission} on every resource in the RAM policy"),
        };
        Err(Failure::lasting(format!("{action} does not list {id}, {why}")))
    }

    async fn versions(&self, template: &str) -> Answer {
        let items = self.by_number(Call::Versions, &[("LaunchTemplateId", template)]).await?;
        if items.is_empty() {
            return Err(hidden(Call::Versions, "yet every launch template has a version"));
        }
        Ok(items)
    }

    /// This call has no dry run. But each instance in a VPC has an interface, so an empty list needs there to be none.
    async fn interfaces(&self) -> Answer {
        let in_vpc = [("InstanceNetworkType", "vpc"), ("Status", "Running")];
        let items = self.by_token(Call::Interfaces, &[("MaxResults", "500")]).await?;
        if items.is_empty() && self.page(Call::Instances, &in_vpc).await?.0 > 0 {
            return Err(hidden(Call::Interfaces, "yet there are instances in a VPC"));
        }
        Ok(items)
    }

    /// Its parameters, its resources, and the members of each of its groups.
    async fn stack(&self, id: &str) -> Answer {
        let mut items = self.items(self.send(Call::StackDetail, &[("StackId", id)]).await?);
        let (_, resources) = self.page(Call::StackResources, &[("StackId", id)]).await?;
        let groups =
            resources["Resources"].items().iter().filter(|one| one["ResourceType"].text().is_some_and(has_members));
        let groups: Vec<String> = groups.filter_map(|one| one["LogicalResourceId"].word().map(str::to_owned)).collect();
        items.extend(self.items(resources));
        for group in &groups {
            let parameters = [("StackId", id), ("LogicalResourceId", group), ("ShowResourceAttributes", "true")];
            items.extend(self.items(self.send(Call::StackMembers, &parameters).await?));
        }
        Ok(items)
    }
}

fn ids_and_names(items: &[Item]) -> HashSet<&str> {
    let mut all = HashSet::new();
    for item in items {
        if let Item::Resource(_, id, fields) = item {
            all.insert(id.as_str());
            all.extend(fields.text(template::NAME));
        }
    }
    all
}

fn hidden(call: Call, evidence: &str) -> Failure {
    let (action, permission) = (call.action(Provider::Alibaba), call.permission(Provider::Alibaba));
    let message = format!("{action} lists nothing, and {evidence}; allow {permission} in the RAM policy");
    Failure { outcome: Outcome::Denied, transient: false, message }
}
