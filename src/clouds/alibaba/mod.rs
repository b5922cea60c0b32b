//! Alibaba Cloud's ECS and ROS, over their signed HTTP API. Only read calls are made.

mod account;
mod answers;
mod api;
mod client;
pub mod credentials;
mod failure;
mod profiles;
mod services;
mod settings;
pub mod signature;
mod stacks;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::{Access, Cloud, Operation, Reached};
use crate::model::Call;
pub use account::AlibabaAccount;
pub use answers::{place_of_region, unwrapped};
pub use api::{AlibabaApi, Parameters, hidden, ids_and_names};
pub use services::ECS;
pub use settings::{AlibabaSettings, Endpoints};
pub use stacks::{GET_STACK_RESOURCE, LIST_STACKS};

pub struct Alibaba;

impl Cloud for Alibaba {
    fn title(&self) -> &'static str {
        "Alibaba Cloud"
    }

    fn reach(&self, access: Access) -> BoxFuture<'static, Result<Reached, String>> {
        account::reach(access).boxed()
    }

    fn assumes_roles(&self) -> bool {
        false
    }

    fn operations(&self) -> &'static [Operation] {
        stacks::OPERATIONS
    }

    fn other_calls(&self) -> &'static [Call] {
        &[account::GET_IDENTITY, account::DESCRIBE_REGIONS, stacks::GET_STACK]
    }

    /// Its limits are by the minute, so the waits of one call must add up to about a minute.
    fn throttling_patience(&self) -> u32 {
        20
    }

    fn audit_log_url(&self, _region: &str, _resource_id: &str) -> Option<String> {
        None
    }

    /// Such as `cn-hangzhou` or `cn-beijing-finance-1`. AWS has `cn-north-1` and `cn-northwest-1`.
    fn owns_region(&self, name: &str) -> bool {
        name.strip_prefix("cn-").is_some_and(|rest| {
            !rest.is_empty()
                && !rest.starts_with("north")
                && rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        })
    }

    fn account_id_digits(&self) -> usize {
        16
    }

    fn answers_name_account(&self) -> bool {
        false
    }

    fn recording_command(&self, call: Call) -> String {
        format!("aliyun {} {call}", call.service.prefix)
    }
}
