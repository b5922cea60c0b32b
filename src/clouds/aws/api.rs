//! The SDK's clients.

use aws_config::SdkConfig;
use aws_sdk_ec2::config::interceptors::AfterDeserializationInterceptorContextRef;
use aws_sdk_ec2::config::{ConfigBag, Intercept, RuntimeComponents};
use aws_sdk_ec2::error::BoxError;
use futures::TryFutureExt;

use super::failure::failure;
use super::listing::Sent;
use super::shapes::ToNode;
use crate::clouds::api::{Caller, Failure};
use crate::clouds::legacy::Call;
use crate::clouds::normalise::{self, Item};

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

    pub async fn call<T, F: Sent<T>>(&self, call: Call, send: impl Fn() -> F) -> Result<T, Failure> {
        self.caller.call(call, || send().map_err(move |error| failure(call, &error))).await
    }

    pub fn items(&self, answer: &impl ToNode) -> Vec<Item> {
        normalise::items([answer.to_node()], &self.caller.digester)
    }
}
