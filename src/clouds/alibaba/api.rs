//! Sending calls to one scope: paging, and the checks that an answer is not hiding anything.

use std::collections::HashSet;
use std::sync::Arc;

use super::client::{Client, Endpoint};
use crate::clouds::caller::Caller;
use crate::clouds::{Answer, Api, Failure, Item, Outcome};
use crate::document::Node;
use crate::kinds::template;
use crate::model::Call;

/// The most that the calls paged by number take.
const PAGE_SIZE: usize = 50;

pub type Parameters<'a> = &'a [(&'a str, &'a str)];

pub struct AlibabaApi {
    client: Arc<Client>,
    caller: Caller,
}

impl Api for AlibabaApi {
    fn caller(&self) -> &Caller {
        &self.caller
    }
}

impl AlibabaApi {
    pub(super) fn new(client: Arc<Client>, caller: Caller) -> Self {
        Self { client, caller }
    }

    pub fn ecs(&self) -> ServiceApi<'_> {
        self.at(Endpoint::Ecs)
    }

    pub fn ros(&self) -> ServiceApi<'_> {
        self.at(Endpoint::Ros)
    }

    pub(super) fn at(&self, endpoint: Endpoint) -> ServiceApi<'_> {
        ServiceApi { client: &self.client, caller: &self.caller, endpoint }
    }
}

/// Sends to one service's endpoint.
#[derive(Clone, Copy)]
pub struct ServiceApi<'a> {
    client: &'a Client,
    caller: &'a Caller,
    endpoint: Endpoint,
}

pub struct ListingBody {
    pub body: Node,
    pub entry_count: usize,
}

impl ServiceApi<'_> {
    pub async fn send(self, call: Call, parameters: Parameters<'_>) -> Result<Node, Failure> {
        let region = &self.caller.scope.region;
        self.caller.call(call, || self.client.send(self.endpoint, region, call, parameters)).await
    }

    /// What an answer of this call says.
    pub fn read(self, call: Call, body: Node) -> Answer {
        Ok(self.caller.operation(call)?.items([body], &self.caller.digester))
    }

    /// A call that has no pages.
    pub async fn single(self, call: Call, parameters: Parameters<'_>) -> Answer {
        self.read(call, self.send(call, parameters).await?)
    }

    /// One page, which must at least hold its list: without that it is no proof that there is nothing.
    pub async fn page(self, call: Call, parameters: Parameters<'_>) -> Result<ListingBody, Failure> {
        let body = self.send(call, parameters).await?;
        match (self.caller.operation(call)?.entries)(&body).map(<[Node]>::len) {
            Some(entry_count) => Ok(ListingBody { body, entry_count }),
            None => Err(Failure::lasting(format!("{call}'s answer has no list in it"))),
        }
    }

    pub async fn pages_by_token(self, call: Call, parameters: Parameters<'_>) -> Answer {
        let mut items = Vec::new();
        let mut token: Option<String> = None;
        let mut seen_tokens = HashSet::new();
        loop {
            let mut parameters = parameters.to_vec();
            if let Some(token) = &token {
                parameters.push(("NextToken", token));
            }
            let page = self.page(call, &parameters).await?;
            token = self.caller.next_page(call, page.body["NextToken"].text(), &mut seen_tokens)?;
            items.extend(self.read(call, page.body)?);
            if token.is_none() {
                return Ok(items);
            }
        }
    }

    pub async fn pages_by_number(self, call: Call, parameters: Parameters<'_>) -> Answer {
        let size = PAGE_SIZE.to_string();
        let mut items = Vec::new();
        let mut entries_so_far = 0;
        for number in 1_u32.. {
            let number = number.to_string();
            let parameters = [parameters, &[("PageSize", &size), ("PageNumber", &number)]].concat();
            let page = self.page(call, &parameters).await?;
            entries_so_far += page.entry_count;
            let is_last = match page.body["TotalCount"].text().and_then(|total| total.parse::<usize>().ok()) {
                Some(total) => page.entry_count == 0 || entries_so_far >= total,
                None => page.entry_count < PAGE_SIZE,
            };
            items.extend(self.read(call, page.body)?);
            if is_last {
                break;
            }
        }
        Ok(items)
    }

    /// A whole listing, paged by token. An account without the permission can be answered with an empty list, so an
    /// empty one is believed only after a dry run says that the call is allowed.
    pub async fn listing_with_dry_run(self, call: Call, parameters: Parameters<'_>) -> Answer {
        let items = self.pages_by_token(call, parameters).await?;
        if !items.is_empty() {
            return Ok(items);
        }
        match self.send(call, &[("DryRun", "true")]).await {
            Err(failure) if failure.outcome == Outcome::Ok => Ok(items),
            Err(failure) => Err(failure),
            Ok(_) => Err(hidden(call, "a dry run does not confirm that it may")),
        }
    }

    /// A policy that allows only some resources leaves the others out of `listing`, with no error. So what it lacks is
    /// gone only if `call`, which is about that one resource, answers that it is not found.
    pub async fn confirm_gone(self, listing: Call, call: Call, key: &str, id: &str) -> Result<(), Failure> {
        let permission = listing.permission();
        let why = match self.send(call, &[(key, id)]).await {
            Err(failure) if failure.outcome == Outcome::NotFound => return Ok(()),
            Err(failure) if failure.outcome == Outcome::Denied => {
                let other = call.permission();
                format!("which the RAM policy may be hiding; allow {permission} and {other} on every resource")
            }
            Err(failure) => format!("and whether it exists is not known: {failure}"),
            Ok(_) => format!("though it exists; allow {permission} on every resource in the RAM policy"),
        };
        Err(Failure::lasting(format!("{listing} does not list {id}, {why}")))
    }
}

/// The ids of these items' resources, and the names of those that are launch templates.
pub fn ids_and_names(items: &[Item]) -> HashSet<&str> {
    let mut all = HashSet::new();
    for item in items {
        if let Item::Resource { id, fields, .. } = item {
            all.insert(id.as_str());
            all.extend(fields.text(template::NAME));
        }
    }
    all
}

/// The failure of a listing that is empty where `evidence` says that it should not be.
pub fn hidden(call: Call, evidence: &str) -> Failure {
    Failure::denied(format!("{call} lists nothing, and {evidence}; allow {} in the RAM policy", call.permission()))
}
