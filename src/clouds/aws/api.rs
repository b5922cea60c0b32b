//! The SDK's clients for one scope.

use aws_config::SdkConfig;
use aws_sdk_ec2::config::interceptors::AfterDeserializationInterceptorContextRef;
use aws_sdk_ec2::config::{ConfigBag, Intercept, RuntimeComponents};
use aws_sdk_ec2::error::BoxError;
use aws_sdk_ec2::types::Filter;
use futures::TryFutureExt;
use futures::future::BoxFuture;

use super::paging::Sent;
use super::sdk::ToNode;
use super::{attribute_changes, failure};
use crate::clouds::caller::Caller;
use crate::clouds::trail::Logged;
use crate::clouds::{Answer, Api, Failure};
use crate::model::{Call, Str, Time};

pub struct AwsApi {
    /// For the clients of the services that are seldom called.
    pub config: SdkConfig,
    pub ec2: aws_sdk_ec2::Client,
    pub autoscaling: aws_sdk_autoscaling::Client,
    pub(super) caller: Caller,
}

impl Api for AwsApi {
    fn caller(&self) -> &Caller {
        &self.caller
    }

    fn attribute_changes(&self, from: Time, most_pages: usize) -> BoxFuture<'_, Result<Logged, Failure>> {
        Box::pin(attribute_changes::since(self, from, most_pages))
    }
}

impl AwsApi {
    pub(super) fn new(config: SdkConfig, caller: Caller) -> Self {
        let ec2 = aws_sdk_ec2::config::Builder::from(&config).interceptor(WholeXml).build();
        let autoscaling = aws_sdk_autoscaling::config::Builder::from(&config).interceptor(WholeXml).build();
        Self {
            config,
            ec2: aws_sdk_ec2::Client::from_conf(ec2),
            autoscaling: aws_sdk_autoscaling::Client::from_conf(autoscaling),
            caller,
        }
    }

    pub(super) async fn call<T, F: Sent<T>>(&self, call: Call, send: impl Fn() -> F) -> Result<T, Failure> {
        self.caller.call(call, || send().map_err(move |error| failure(call, &error))).await
    }

    /// A call that has no pages.
    pub async fn single<T: ToNode, F: Sent<T>>(&self, call: Call, send: impl Fn() -> F) -> Answer {
        let body = self.call(call, send).await?.to_node();
        Ok(self.caller.operation(call)?.items([body], &self.caller.digester))
    }
}

/// As a request takes a list, which must be left out if it is empty.
pub fn strings(values: &[Str]) -> Option<Vec<String>> {
    if values.is_empty() { None } else { Some(values.iter().map(Str::to_string).collect()) }
}

/// A filter in whose values nothing is a wildcard.
pub fn exact_filter(name: &str, values: &[Str]) -> Filter {
    let escaped = |value: &Str| value.replace('\\', r"\\").replace('*', r"\*").replace('?', r"\?");
    Filter::builder().name(name).set_values(Some(values.iter().map(escaped).collect())).build()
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
