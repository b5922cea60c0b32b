//! Tries each call once, to find what the credentials may not do.

use super::normalise::Item;
use super::stacks::StackItem;
use super::{Account, Failure, Outcome};
use crate::clouds::legacy::Call;
use crate::model::{Provider, ResourceKind, Str, Time};

/// Public, and in every region.
const PARAMETER: &str = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64";

pub enum Tried {
    Allowed,
    Failed(Failure),
    /// It is asked about one such thing, and there is none.
    NothingToAskOf(&'static str),
}

/// Only the first page of each listing is read. Calls that are not `wanted` are left out. Fails if the scope
/// cannot be read at all.
pub async fn probe(
    account: &dyn Account,
    region: &Str,
    wanted: impl Fn(Call) -> bool,
    now: Time,
) -> Result<Vec<(Call, Tried)>, Failure> {
    let (api, mut tried, mut items) = (account.api(region), Vec::new(), Vec::new());
    api.caller().read_first_pages_only();
    let is_aws = api.caller().scope.provider == Provider::Aws;
    let further: &[Call] = match is_aws {
        true => &[Call::Credits, Call::Refreshes, Call::Parameters, Call::Aliases, Call::Exports, Call::Events],
        false => &[Call::Roles, Call::Versions],
    };
    let in_both = [Call::Attribute, Call::Stacks, Call::StackResources, Call::StackTemplate];
    for call in api.listings().iter().chain(&in_both).chain(further).copied().filter(|call| wanted(*call)) {
        let one = |kind: ResourceKind| {
            let id = |item: &Item| {
                if let Item::Resource(of, id, _) = item { (*of == kind).then(|| id.clone()) } else { None }
            };
            items.iter().find_map(id).ok_or(kind.noun())
        };
        let stack =
            |item: &Item| if let Item::Stack(StackItem::Stack(stack)) = item { Some(stack.id.clone()) } else { None };
        let question = match call {
            Call::Attribute => one(ResourceKind::Instance).map(|id| (Some(id), Some("UserData".into()))),
            Call::Credits | Call::Roles => one(ResourceKind::Instance).map(|id| (None, Some(id))),
            Call::Versions if !is_aws => one(ResourceKind::Template).map(|id| (Some(id), None)),
            Call::Refreshes => one(ResourceKind::Group).map(|name| (Some(name), None)),
            Call::StackResources | Call::StackTemplate => {
                items.iter().find_map(stack).ok_or("stack").map(|id| (Some(id), None))
            }
            Call::Parameters => Ok((None, Some(PARAMETER.into()))),
            _ => Ok((None, None)),
        };
        let answer = match question {
            Err(noun) => {
                tried.push((call, Tried::NothingToAskOf(noun)));
                continue;
            }
            Ok(_) if call == Call::Events => account.writes(region, "fleetdrift", now).await.map(|_| Vec::new()),
            Ok((about, value)) => api.ask(call, about.as_deref(), value.as_slice()).await,
        };
        match answer.map(|more| items.extend(more)).err().filter(|failure| failure.outcome != Outcome::NotFound) {
            // What fails the first call, unless it is about that one permission, would fail them all.
            Some(failure) if tried.is_empty() && failure.outcome != Outcome::Denied => return Err(failure),
            failure => tried.push((call, failure.map_or(Tried::Allowed, Tried::Failed))),
        }
    }
    Ok(tried)
}
