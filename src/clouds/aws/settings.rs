//! The SDK's settings and credentials.

use std::time::Duration;

use aws_config::environment::EnvironmentVariableRegionProvider;
use aws_config::meta::credentials::CredentialsProviderChain;
use aws_config::meta::region::RegionProviderChain;
use aws_config::profile::{self, ProfileFileCredentialsProvider, ProfileFileRegionProvider};
use aws_config::provider_config::ProviderConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::credential_fn::provide_credentials_fn;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_credential_types::provider::error::CredentialsError;

use super::credentials::Explained;
use super::entry::entry_region;
use super::partition::Partition;
use crate::clouds::Failure;
use crate::model::Str;

/// A profile comes before keys in the environment, as in the AWS CLI. The SDK has it the other way round, and passes
/// over one that does not exist, so that some other account would be scanned in its name.
pub enum Profile {
    /// If it has no credentials, the usual ones are used.
    First(String),
    /// If it has no credentials, that is an error.
    Only(String),
}

impl Profile {
    fn name(&self) -> &str {
        let (Self::First(name) | Self::Only(name)) = self;
        name
    }
}

/// The region that the environment or the profile names.
pub async fn configured_region(profile: Option<&Profile>) -> Option<Str> {
    let mut of_profile = ProfileFileRegionProvider::builder();
    if let Some(profile) = profile {
        of_profile = of_profile.profile_name(profile.name());
    }
    let chain = RegionProviderChain::first_try(EnvironmentVariableRegionProvider::new()).or_else(of_profile.build());
    chain.region().await.map(|region| region.as_ref().into())
}

/// Loads them afresh, so that rotated credential files are picked up. Without `region`, the SDK looks for one.
pub async fn settings(profile: Option<Profile>, region: Option<&str>) -> SdkConfig {
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(Duration::from_secs(5))
        .operation_attempt_timeout(Duration::from_secs(60));
    let mut loader = aws_config::defaults(BehaviorVersion::latest()).timeout_config(timeouts.build());
    if let Some(region) = region {
        loader = loader.region(Region::new(sign_in_region(profile.as_ref(), region).await.to_string()));
    }
    if let Some(profile) = &profile {
        loader = loader.profile_name(profile.name());
    }
    let config = loader.load().await;
    let mut builder = config.to_builder().credentials_provider(credentials(&config, profile).await);
    if let Some(region) = region {
        builder = builder.region(Region::new(region.to_owned()));
    }
    builder.build()
}

async fn credentials(config: &SdkConfig, profile: Option<Profile>) -> SharedCredentialsProvider {
    let profiles = profile::load(&Default::default(), &Default::default(), &Default::default(), None).await.ok();
    let selected = profiles.as_ref().map_or("default", |profiles| profiles.selected_profile());
    let name = profile.as_ref().map_or(selected, Profile::name);
    let exists = name == "default" || profiles.as_ref().is_some_and(|profiles| profiles.get_profile(name).is_some());
    let usual = config.credentials_provider().unwrap_or_else(|| refusal("no AWS credentials were found".into()));
    let provider = match &profile {
        None => usual,
        Some(_) if !exists => {
            let why = format!("no AWS profile is named {name}; check the name, ~/.aws/config and ~/.aws/credentials");
            profile_or(config, name, refusal(why))
        }
        Some(Profile::First(_)) => profile_or(config, name, usual),
        Some(Profile::Only(_)) => {
            let why = "it has no credentials; give it keys, a role_arn or a credential_process, \
                       or sign in with `aws login` or `aws configure sso`";
            profile_or(config, name, refusal(why.into()))
        }
    };
    SharedCredentialsProvider::new(Explained::new(provider, profiles.as_ref(), name))
}

/// Where the SDK assumes a profile's role, trades a web identity's token or renews a sign-in, for calls to `region`.
async fn sign_in_region(profile: Option<&Profile>, region: &str) -> Str {
    match configured_region(profile).await {
        Some(configured) if Partition::of(&configured) == Partition::of(region) => configured,
        _ => entry_region(&[region.into()], None, &[]).unwrap_or(region.into()),
    }
}

fn profile_or(config: &SdkConfig, name: &str, otherwise: SharedCredentialsProvider) -> SharedCredentialsProvider {
    let within = ProviderConfig::without_region().with_region(config.region().cloned());
    let own = ProfileFileCredentialsProvider::builder().configure(&within).profile_name(name).build();
    SharedCredentialsProvider::new(CredentialsProviderChain::first_try("profile", own).or_else("otherwise", otherwise))
}

fn refusal(why: String) -> SharedCredentialsProvider {
    let refuse = move || std::future::ready(Err(CredentialsError::provider_error(Failure::lasting(why.clone()))));
    SharedCredentialsProvider::new(provide_credentials_fn(refuse))
}
