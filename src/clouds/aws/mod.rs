//! AWS, through its SDK. Only read calls are made, and SDK types go no further than this folder and AWS's kinds.

mod account;
mod api;
mod attribute_changes;
mod credentials;
mod entry;
mod failure;
mod paging;
mod partition;
mod place;
mod reach;
mod role;
pub mod sdk;
mod services;
mod settings;
mod stacks;
mod trail;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::{Access, Cloud, Operation, Reached};
use crate::model::{Call, Provider, ResourceKind};
pub use account::AwsAccount;
pub use api::{AwsApi, exact_filter, strings};
pub use failure::failure;
pub use place::{place_of_arn, place_of_zone};
pub use role::assume_once;
pub use services::*;
pub use settings::{Profile, settings};

pub struct Aws;

impl Cloud for Aws {
    fn title(&self) -> &'static str {
        "AWS"
    }

    fn reach(&self, access: Access) -> BoxFuture<'static, Result<Reached, String>> {
        reach::reach(access).boxed()
    }

    fn assumes_roles(&self) -> bool {
        true
    }

    fn operations(&self) -> &'static [Operation] {
        stacks::OPERATIONS
    }

    fn other_calls(&self) -> &'static [Call] {
        &[
            account::GET_IDENTITY,
            account::LIST_ACCOUNTS,
            account::DESCRIBE_REGIONS,
            role::ASSUME_ROLE,
            trail::LOOKUP_EVENTS,
        ]
    }

    fn throttling_patience(&self) -> u32 {
        3
    }

    fn audit_log_url(&self, region: &str, resource_id: &str) -> Option<String> {
        trail::console_url(region, resource_id)
    }

    /// Alibaba Cloud has names of the same form, such as `us-east-1`.
    fn owns_region(&self, _name: &str) -> bool {
        false
    }

    fn account_id_digits(&self) -> usize {
        12
    }

    fn answers_name_account(&self) -> bool {
        true
    }

    fn recording_command(&self, call: Call) -> String {
        let lists_versions = Some(call) == ResourceKind::Version.listing(Provider::Aws);
        if call.purpose == crate::model::Purpose::StackResources {
            // Unlike the listing, this answer names its stack.
            return "aws cloudformation describe-stack-resources --stack-name NAME --output json".into();
        }
        let arguments = if lists_versions { " --launch-template-name NAME" } else { call.recording_options };
        format!("aws {} {}{arguments} --output json", call.service.prefix, subcommand(call.action))
    }
}

/// `describe-instances` for `DescribeInstances`.
fn subcommand(action: &str) -> String {
    let mut name = String::new();
    for letter in action.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('-');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
