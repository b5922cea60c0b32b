//! Paging, and splitting a long listing into slices that are paged side by side.

use std::collections::{BTreeSet, HashSet};
use std::error::Error;
use std::time::{Duration, Instant};

use aws_sdk_ec2::config::http::HttpResponse;
use aws_sdk_ec2::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_ec2::types::Filter;
use futures::future::try_join_all;
use tokio::task::JoinHandle;

use super::sdk::{ListingPage, Paged};
use super::{AwsApi, exact_filter};
use crate::clouds::item::concatenated;
use crate::clouds::{Answer, Failure, Item, Operation};
use crate::model::{Call, Str};

/// The last characters of the ids in each slice. Ids are hexadecimal, and never change; but any letter is covered.
/// More slices would be faster, but each ends with a page that is not full, and so costs a call.
const SLICES: [&str; 6] = ["06cghijABCD", "17dklmnEFGH", "28eopqrIJK", "39fstuvLMN", "4awxOPQRST", "5byzUVWXYZ"];
/// The slices read the first page's items again, which pays only where pages are large and slow to come.
const MANY: usize = 500;
const SLOW: Duration = Duration::from_millis(400);

/// An SDK call's future.
pub trait Sent<T>: Future<Output = Result<T, SdkError<Self::Refusal, HttpResponse>>> {
    type Refusal: ProvideErrorMetadata + Error + 'static;
}

impl<T, E: ProvideErrorMetadata + Error + 'static, F: Future<Output = Result<T, SdkError<E, HttpResponse>>>> Sent<T>
    for F
{
    type Refusal = E;
}

impl AwsApi {
    /// Gives `take` each page, from that of `token` on.
    pub async fn each_page<T: Paged, F: Sent<T>>(
        &self,
        call: Call,
        mut token: Option<String>,
        send: impl Fn(Option<String>) -> F,
        mut take: impl FnMut(T),
    ) -> Result<(), Failure> {
        let mut tokens = HashSet::new();
        loop {
            let page = self.call(call, || send(token.clone())).await?;
            token = self.caller.next_page(call, page.token(), &mut tokens)?;
            take(page);
            if token.is_none() {
                return Ok(());
            }
        }
    }

    /// Every page of a call. `send` takes a token.
    pub async fn pages<T: ListingPage, F: Sent<T>>(&self, call: Call, send: impl Fn(Option<String>) -> F) -> Answer {
        self.pages_from(call, None, send).await
    }

    async fn pages_from<T: ListingPage, F: Sent<T>>(
        &self,
        call: Call,
        token: Option<String>,
        send: impl Fn(Option<String>) -> F,
    ) -> Answer {
        let operation = self.caller.operation(call)?;
        let mut pages = Vec::new();
        self.each_page(call, token, send, |page| pages.push(self.read_in_background(operation, page))).await?;
        joined(call, pages).await
    }

    /// The whole listing, or else these `ids` through a filter, which unlike a list of ids passes over one that is gone.
    pub async fn all_or_by_ids<T: ListingPage, F: Sent<T>>(
        &self,
        call: Call,
        id_filter: &str,
        ids: &[Str],
        send: impl Fn(Option<Vec<Filter>>, Option<String>) -> F,
    ) -> Answer {
        if ids.is_empty() {
            return self.long_listing(call, id_filter, send).await;
        }
        let filter = exact_filter(id_filter, ids);
        self.pages(call, |token| send(Some(vec![filter.clone()]), token)).await
    }

    /// A whole listing that can be long. `id_filter` is the filter on its ids, and `send` takes filters and a token.
    pub async fn long_listing<T: ListingPage, F: Sent<T>>(
        &self,
        call: Call,
        id_filter: &str,
        send: impl Fn(Option<Vec<Filter>>, Option<String>) -> F,
    ) -> Answer {
        let began = Instant::now();
        let page = self.call(call, || send(None, None)).await?;
        let is_slow = began.elapsed() > SLOW;
        let token = self.caller.next_page(call, page.token(), &mut HashSet::new())?;
        let first = joined(call, vec![self.read_in_background(self.caller.operation(call)?, page)]);
        if token.is_none() {
            return first.await;
        }
        let rest = self.pages_from(call, token, |token| send(None, token));
        if !is_slow {
            return Ok(concatenated(vec![rest.await?, first.await?]));
        }
        let items = first.await?;
        if items.len() >= MANY {
            match self.in_slices(call, id_filter, &send).await {
                Ok(sliced) if covers(&sliced, &items) => return Ok(concatenated(vec![items, sliced])),
                _ => tracing::debug!(scope = %self.caller.scope, "{call} could not be split, so it is paged whole"),
            }
        }
        Ok(concatenated(vec![items, rest.await?]))
    }

    /// The whole listing, in slices that are paged side by side.
    async fn in_slices<T: ListingPage, F: Sent<T>>(
        &self,
        call: Call,
        id_filter: &str,
        send: &impl Fn(Option<Vec<Filter>>, Option<String>) -> F,
    ) -> Answer {
        let slice = |endings: &str| {
            let patterns = endings.chars().map(|ending| format!("*{ending}")).collect();
            let filter = Filter::builder().name(id_filter).set_values(Some(patterns)).build();
            self.pages(call, move |token| send(Some(vec![filter.clone()]), token))
        };
        let slices = try_join_all(SLICES.map(slice)).await?;
        Ok(concatenated(slices))
    }

    /// Reads a page into items while the next one is on its way.
    fn read_in_background(&self, operation: &'static Operation, page: impl ListingPage) -> JoinHandle<Vec<Item>> {
        let digester = self.caller.digester;
        tokio::task::spawn_blocking(move || operation.items(page.into_bodies(), &digester))
    }
}

async fn joined(call: Call, pages: Vec<JoinHandle<Vec<Item>>>) -> Answer {
    let pages = try_join_all(pages).await;
    let pages = pages.map_err(|error| Failure::lasting(format!("{call}'s answer could not be read: {error}")))?;
    Ok(concatenated(pages))
}

/// Whether the server took the wildcards as EC2 documents them: each ending that the unfiltered page has came back.
/// Its ids cannot be checked, since one may have gone in between.
fn covers(sliced: &[Item], page: &[Item]) -> bool {
    let end = |item: &Item| match item {
        Item::Resource { id, .. } | Item::Part { id, .. } => id.chars().next_back(),
        _ => None,
    };
    let found: BTreeSet<char> = sliced.iter().filter_map(end).collect();
    page.iter().filter_map(end).all(|end| found.contains(&end))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_letter_and_digit_ends_the_ids_of_exactly_one_slice() {
        let mut ends = super::SLICES.concat().into_bytes();
        ends.sort_unstable();
        assert_eq!(ends, Vec::from_iter((0..=u8::MAX).filter(u8::is_ascii_alphanumeric)));
    }
}
