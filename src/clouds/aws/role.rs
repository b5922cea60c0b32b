//! Credentials from an assumed role: asked for at their first use, shared by an account's regions, and renewed in time.

use std::fmt;
use std::time::{Duration, SystemTime};

use aws_config::SdkConfig;
use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, future};
use aws_sdk_sts::operation::assume_role::AssumeRoleOutput;
use aws_sdk_sts::operation::assume_role::builders::AssumeRoleFluentBuilder;
use tokio::sync::Mutex;

use super::partition::Partition;
use super::{AwsApi, STS, failure};
use crate::clouds::{Failure, Role};
use crate::model::Call;

pub const ASSUME_ROLE: Call = Call(&STS.support("AssumeRole").when_denied(
    " and sts:TagSession to the caller, and check that the role exists, trusts the caller with both, \
     and has the same external id",
));

/// Well below the shortest session that STS gives, so that credentials are not asked for at every call.
const MARGIN: Duration = Duration::from_mins(2);

pub struct Assumed {
    /// It has the credentials that assume the role.
    api: AwsApi,
    arn: String,
    external_id: Option<String>,
    /// A refusal is kept too: it would be the same for every call of the scan.
    last: Mutex<Option<Result<Credentials, Failure>>>,
}

impl Assumed {
    /// In the account and partition of `api`'s scope.
    pub fn new(api: AwsApi, role: &Role) -> Self {
        let scope = &api.caller.scope;
        let partition = Partition::of(&scope.region).name;
        let arn = format!("arn:{partition}:iam::{}:role/{}", scope.account, role.name);
        Self { api, arn, external_id: role.external_id.clone(), last: Mutex::default() }
    }

    async fn current(&self) -> Result<Credentials, Failure> {
        let mut last = self.last.lock().await;
        let is_stale = |keys: &Credentials| keys.expiry().is_some_and(|end| end < SystemTime::now() + MARGIN);
        match &*last {
            Some(known) if !known.as_ref().is_ok_and(is_stale) => known.clone(),
            _ => last.insert(self.assume().await).clone(),
        }
    }

    async fn assume(&self) -> Result<Credentials, Failure> {
        let request = request(&self.api.config, &self.arn, self.external_id.clone());
        credentials(&self.arn, self.api.call(ASSUME_ROLE, || request.clone().send()).await)
    }
}

/// For work that is over long before the session is.
pub async fn assume_once(config: &SdkConfig, arn: &str, external_id: Option<String>) -> Result<Credentials, Failure> {
    let answer = request(config, arn, external_id).send().await;
    credentials(arn, answer.map_err(|error| failure(ASSUME_ROLE, &error)))
}

fn request(config: &SdkConfig, arn: &str, external_id: Option<String>) -> AssumeRoleFluentBuilder {
    let request = aws_sdk_sts::Client::new(config).assume_role().role_arn(arn);
    request.role_session_name("fleetdrift").set_external_id(external_id)
}

fn credentials(arn: &str, answer: Result<AssumeRoleOutput, Failure>) -> Result<Credentials, Failure> {
    let refuse = |why: String| Failure::lasting(format!("the role {arn} could not be assumed: {why}"));
    let keys = answer.map_err(|failure| refuse(failure.message))?.credentials;
    let keys = keys.ok_or_else(|| refuse("the answer has no credentials".into()))?;
    let end = keys.expiration.try_into().ok();
    Ok(Credentials::new(keys.access_key_id, keys.secret_access_key, Some(keys.session_token), end, "role"))
}

impl ProvideCredentials for Assumed {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::new(async { self.current().await.map_err(CredentialsError::provider_error) })
    }
}

impl fmt::Debug for Assumed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.arn)
    }
}
