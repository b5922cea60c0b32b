//! Tries each call once, to find what the credentials may not do.

use super::audit::{LogKey, LogQuery};
use super::stacks::StackItem;
use super::{Account, Api, Failure, Item, Operation, Outcome, Question, Trial};
use crate::model::{Call, Provider, Purpose, ResourceKind, Str, Time};

pub enum Tried {
    Allowed,
    Failed(Failure),
    /// The call is about one resource, and none of the kind with this noun was listed.
    NothingToAskOf(&'static str),
}

impl<T> From<Result<T, Failure>> for Tried {
    fn from(result: Result<T, Failure>) -> Self {
        match result {
            Err(failure) if failure.outcome != Outcome::NotFound => Self::Failed(failure),
            _ => Self::Allowed,
        }
    }
}

/// Tries the calls that are `wanted`, reading only the first page of each. Fails if the scope cannot be read at all.
pub async fn probe(
    account: &dyn Account,
    region: &Str,
    wanted: impl Fn(Call) -> bool,
    now: Time,
) -> Result<Vec<(Call, Tried)>, Failure> {
    let api = account.api(region);
    let provider = api.caller().scope.provider;
    api.caller().read_first_pages_only();

    let mut results = Vec::new();
    let mut listed = Vec::new();
    for operation in listings_first(provider) {
        if !wanted(operation.call) {
            continue;
        }
        match try_once(api.as_ref(), operation, &mut listed).await {
            // What fails the first call, unless it is about that one permission, would fail them all.
            Some(Tried::Failed(failure)) if results.is_empty() && failure.outcome != Outcome::Denied => {
                return Err(failure);
            }
            Some(tried) => results.push((operation.call, tried)),
            None => {}
        }
    }
    if let Some(call) = provider.call_for(Purpose::AuditLog)
        && wanted(call)
    {
        let query = LogQuery { by: &LogKey::Resource("fleetdrift".into()), from: None, until: now };
        results.push((call, account.writes(region, query).await.into()));
    }
    Ok(results)
}

/// The other calls are tried on what the listings give.
fn listings_first(provider: Provider) -> Vec<&'static Operation> {
    let (mut operations, mut others): (Vec<_>, Vec<_>) = provider.operations().partition(|one| one.call.starts_scan());
    others.sort_by_key(|operation| operation.call.purpose);
    operations.append(&mut others);
    operations
}

/// Adds the answer to `listed`. `None` for an operation that is never tried.
async fn try_once(api: &dyn Api, operation: &Operation, listed: &mut Vec<Item>) -> Option<Tried> {
    let subject = match operation.trial {
        Trial::Skip => return None,
        Trial::Whole => Ok(Str::default()),
        Trial::WithName(name) => Ok(name.into()),
        Trial::About(kind) | Trial::WithIdOf(kind) => any_resource(listed, kind).ok_or(kind.noun()),
        Trial::Field(_) => any_resource(listed, ResourceKind::Instance).ok_or(ResourceKind::Instance.noun()),
        Trial::AboutStack => any_stack(listed).ok_or("stack"),
    };
    let subject = match subject {
        Ok(subject) => subject,
        Err(noun) => return Some(Tried::NothingToAskOf(noun)),
    };
    let question = match operation.trial {
        Trial::Skip | Trial::Whole => Question::default(),
        Trial::WithName(_) | Trial::WithIdOf(_) => Question::for_ids(std::slice::from_ref(&subject)),
        Trial::About(_) | Trial::AboutStack => Question::about(&subject),
        Trial::Field(field) => Question { field: Some(field), ..Question::about(&subject) },
    };
    let answer = api.ask(operation.call, question).await;
    Some(answer.map(|items| listed.extend(items)).into())
}

fn any_resource(listed: &[Item], wanted: ResourceKind) -> Option<Str> {
    listed.iter().find_map(|item| match item {
        Item::Resource { kind, id, .. } if *kind == wanted => Some(id.clone()),
        _ => None,
    })
}

fn any_stack(listed: &[Item]) -> Option<Str> {
    listed.iter().find_map(|item| match item {
        Item::Stack(item) if let StackItem::Stack(stack) = &**item => Some(stack.id.clone()),
        _ => None,
    })
}
