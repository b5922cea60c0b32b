//! The SDK's settings and credentials.

use std::time::Duration;

use aws_config::meta::credentials::CredentialsProviderChain;
use aws_config::profile::{self, ProfileFileCredentialsProvider};
use aws_config::provider_config::ProviderConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::credential_fn::provide_credentials_fn;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_credential_types::provider::error::CredentialsError;

use crate::live::Failure;

/// A profile comes before keys in the environment, as in the AWS CLI. The SDK has it the other way round, and passes
/// over one that does not exist, so that some other account would be scanned in its name.
pub enum Profile {
    /// If it has no credentials, the usual ones are used.
    First(String),
    Only(String),
}

/// Loads them afresh, so that rotated credential files are picked up. `region` saves it a search.
pub async fn settings(profile: Option<Profile>, region: Option<&str>) -> SdkConfig {
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(Duration::from_secs(5))
        .operation_attempt_timeout(Duration::from_secs(60));
    let mut loader = aws_config::defaults(BehaviorVersion::latest()).timeout_config(timeouts.build());
    if let Some(region) = region {
        loader = loader.region(Region::new(region.to_owned()));
    }
    let Some(Profile::First(name) | Profile::Only(name)) = &profile else { return loader.load().await };
    let config = loader.profile_name(name).load().await;
    let within = ProviderConfig::without_region().with_region(config.region().cloned());
    let own = ProfileFileCredentialsProvider::builder().configure(&within).profile_name(name).build();
    let profiles = profile::load(&Default::default(), &Default::default(), &Default::default(), None).await;
    let exists = name == "default" || profiles.is_ok_and(|profiles| profiles.get_profile(name).is_some());
    let otherwise = match config.credentials_provider() {
        _ if !exists => {
            refusal(format!("no AWS profile is named {name}; check the name, ~/.aws/config and ~/.aws/credentials"))
        }
        Some(usual) if matches!(profile, Some(Profile::First(_))) => usual,
        _ => refusal("it has no credentials; give it keys, a role_arn, an SSO session or a credential_process".into()),
    };
    let chain = CredentialsProviderChain::first_try("profile", own).or_else("otherwise", otherwise);
    config.to_builder().credentials_provider(SharedCredentialsProvider::new(chain)).build()
}

fn refusal(why: String) -> SharedCredentialsProvider {
    let refuse = move || std::future::ready(Err(CredentialsError::provider_error(Failure::lasting(why.clone()))));
    SharedCredentialsProvider::new(provide_credentials_fn(refuse))
}
