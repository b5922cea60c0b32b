//! Paging, and splitting a long listing into parts that are paged side by side.

use std::collections::{BTreeSet, HashSet};
use std::error::Error;
use std::time::{Duration, Instant};

use aws_sdk_ec2::config::http::HttpResponse;
use aws_sdk_ec2::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_ec2::types::Filter;
use futures::future::try_join_all;
use tokio::task::JoinHandle;

use super::api::Api;
use super::shapes::{Listing, Page};
use crate::clouds::api::{Answer, Failure};
use crate::clouds::legacy::Call;
use crate::clouds::normalise::{self, Item};

/// The last characters of the ids in each part. Ids are hexadecimal, and never change; but any letter is covered.
const PARTS: [&str; 4] = ["048cghijkABCDEFG", "159dlmnopHIJKLMN", "26aeqrstuOPQRST", "37bfvwxyzUVWXYZ"];
/// The parts read the first page's items again, which pays only where pages are large and slow to come.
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

impl Api {
    /// From the page of `token` on.
    pub async fn each_page<T: Page, F: Sent<T>>(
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

    pub async fn pages<T: Listing, F: Sent<T>>(&self, call: Call, send: impl Fn(Option<String>) -> F) -> Answer {
        self.pages_from(call, None, send).await
    }

    async fn pages_from<T: Listing, F: Sent<T>>(
        &self,
        call: Call,
        token: Option<String>,
        send: impl Fn(Option<String>) -> F,
    ) -> Answer {
        let mut pages = Vec::new();
        self.each_page(call, token, send, |page| pages.push(self.normalise(page))).await?;
        joined(call, pages).await
    }

    /// A whole listing, whose ids `key` filters by. `send` takes filters and a token.
    pub async fn long_listing<T: Listing, F: Sent<T>>(
        &self,
        call: Call,
        key: &str,
        send: impl Fn(Option<Vec<Filter>>, Option<String>) -> F,
    ) -> Answer {
        let began = Instant::now();
        let page = self.call(call, || send(None, None)).await?;
        let (is_slow, token) =
            (began.elapsed() > SLOW, self.caller.next_page(call, page.token(), &mut HashSet::new())?);
        let first = joined(call, vec![self.normalise(page)]);
        if token.is_none() {
            return first.await;
        }
        let rest = self.pages_from(call, token, |token| send(None, token));
        if !is_slow {
            let mut rest = rest.await?;
            rest.extend(first.await?);
            return Ok(rest);
        }
        let mut items = first.await?;
        if items.len() >= MANY {
            let part = |ends: &str| {
                let filter = Filter::builder()
                    .name(key)
                    .set_values(Some(ends.chars().map(|end| format!("*{end}")).collect()))
                    .build();
                let send = &send;
                self.pages(call, move |token| send(Some(vec![filter.clone()]), token))
            };
            if let Some(parts) = try_join_all(PARTS.map(part)).await.ok().filter(|parts| cover(parts, &items)) {
                items.extend(parts.into_iter().flatten());
                return Ok(items);
            }
            tracing::debug!(scope = %self.caller.scope, "{call} could not be split, so it is read page by page");
        }
        items.extend(rest.await?);
        Ok(items)
    }

    /// While the next page is on its way.
    fn normalise(&self, page: impl Listing) -> JoinHandle<Vec<Item>> {
        let digester = self.caller.digester;
        tokio::task::spawn_blocking(move || normalise::items(page.into_answers(), &digester))
    }
}

async fn joined(call: Call, pages: Vec<JoinHandle<Vec<Item>>>) -> Answer {
    let pages = try_join_all(pages).await;
    let pages = pages.map_err(|error| Failure::lasting(format!("{call}'s answer could not be read: {error}")))?;
    Ok(pages.into_iter().flatten().collect())
}

/// Whether the server took the wildcards as EC2 documents them: each ending that the unfiltered page has came back.
/// Not each of its ids, since one may have gone in between.
fn cover(parts: &[Vec<Item>], page: &[Item]) -> bool {
    let end = |item: &Item| match item {
        Item::Resource(_, id, _) | Item::Volume(id, _) => id.chars().next_back(),
        _ => None,
    };
    let found: BTreeSet<char> = parts.iter().flatten().filter_map(end).collect();
    page.iter().filter_map(end).all(|end| found.contains(&end))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_letter_and_digit_ends_the_ids_of_exactly_one_part() {
        let mut ends = super::PARTS.concat().into_bytes();
        ends.sort_unstable();
        assert_eq!(ends, Vec::from_iter((0..=u8::MAX).filter(u8::is_ascii_alphanumeric)));
    }
}
