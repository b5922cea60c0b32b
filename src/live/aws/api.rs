//! The SDK's clients, and paging.

use std::collections::HashSet;
use std::error::Error;

use aws_config::SdkConfig;
use aws_sdk_ec2::config::http::HttpResponse;
use aws_sdk_ec2::config::interceptors::AfterDeserializationInterceptorContextRef;
use aws_sdk_ec2::config::{ConfigBag, Intercept, RuntimeComponents};
use aws_sdk_ec2::error::{BoxError, ProvideErrorMetadata, SdkError};

use futures::TryFutureExt;

use super::failure::failure;
use super::shapes::{Page, ToNode};
use crate::live::api::{Answer, Caller, Failure};
use crate::live::normalise::{self, Item};
use crate::model::{Call, Digester};

pub struct Api {
    pub config: SdkConfig,
    pub ec2: aws_sdk_ec2::Client,
    pub autoscaling: aws_sdk_autoscaling::Client,
    pub caller: Caller,
}

/// The SDK's XML reader takes the end of its input for the end of a list, so an answer that was cut short would
/// pass for a complete listing.
#[derive(Debug)]
pub struct WholeXml;

impl Intercept for WholeXml {
    fn name(&self) -> &'static str {
        "WholeXml"
    }

    fn read_after_deserialization(
        &self,
        context: &AfterDeserializationInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let response = context.response();
        let last_tag =
            response.body().bytes().and_then(|body| body.trim_ascii_end().rsplit(|byte| *byte == b'<').next());
        match last_tag {
            Some(tag) if response.status().is_success() && !(tag.starts_with(b"/") && tag.ends_with(b"Response>")) => {
                Err("the answer was cut short".into())
            }
            _ => Ok(()),
        }
    }
}

impl Api {
    pub fn new(config: SdkConfig, caller: Caller) -> Self {
        let ec2 =
            aws_sdk_ec2::Client::from_conf(aws_sdk_ec2::config::Builder::from(&config).interceptor(WholeXml).build());
        let autoscaling = aws_sdk_autoscaling::Client::from_conf(
            aws_sdk_autoscaling::config::Builder::from(&config).interceptor(WholeXml).build(),
        );
        Self { config, ec2, autoscaling, caller }
    }

    pub async fn call<T, E, F>(&self, call: Call, send: impl Fn() -> F) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
        E: ProvideErrorMetadata + Error + 'static,
    {
        self.caller.call(call, || send().map_err(move |error| failure(call, &error))).await
    }

    pub async fn each_page<T: Page, E, F>(
        &self,
        call: Call,
        send: impl Fn(Option<String>) -> F,
        mut take: impl FnMut(T),
    ) -> Result<(), Failure>
    where
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
        E: ProvideErrorMetadata + Error + 'static,
    {
        let (mut token, mut tokens) = (None, HashSet::new());
        loop {
            let page = self.call(call, || send(token.clone())).await?;
            token = self.caller.next_page(call, page.token(), &mut tokens)?;
            take(page);
            if token.is_none() {
                return Ok(());
            }
        }
    }

    pub async fn pages<T, E, F>(&self, call: Call, send: impl Fn(Option<String>) -> F) -> Answer
    where
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
        E: ProvideErrorMetadata + Error + 'static,
        T: Page + ToNode + Send + 'static,
    {
        let (mut pages, digester) = (Vec::new(), self.caller.digester);
        // Normalised while the next page is on its way.
        self.each_page(call, send, |page| pages.push(tokio::task::spawn_blocking(move || items(&page, &digester))))
            .await?;
        let mut all = Vec::new();
        for page in pages {
            all.extend(
                page.await.map_err(|error| Failure::lasting(format!("{call}'s answer could not be read: {error}")))?,
            );
        }
        Ok(all)
    }

    pub fn items(&self, answer: &impl ToNode) -> Vec<Item> {
        items(answer, &self.caller.digester)
    }
}

fn items(answer: &impl ToNode, digester: &Digester) -> Vec<Item> {
    normalise::answer(&answer.to_node(), digester)
        .into_iter()
        .flat_map(|(_, items)| items)
        .map(|(_, item)| item)
        .collect()
}
