//! Says why credentials could not be loaded, without quoting what a `credential_process` printed.

use std::error::Error;
use std::iter::successors;

use aws_config::profile::ProfileSet;
use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider, future};

use crate::clouds::Failure;

/// Profiles can name each other; a longer chain is a loop.
const LONGEST_CHAIN: usize = 16;
const USUAL_ADVICE: &str = "set AWS_PROFILE or --profile, sign in with `aws login` or `aws sso login`, \
                            or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";

/// A provider whose every error is a [`Failure`] that is safe to show and to store.
#[derive(Debug)]
pub struct Explained {
    provider: SharedCredentialsProvider,
    advice: String,
}

impl Explained {
    /// `profile` is the one in force, whether or not it exists.
    pub fn new(provider: SharedCredentialsProvider, profiles: Option<&ProfileSet>, profile: &str) -> Self {
        let advice = profiles.and_then(|profiles| advice(profiles, profile));
        Self { provider, advice: advice.unwrap_or(USUAL_ADVICE.into()) }
    }

    fn explain(&self, error: &CredentialsError) -> Failure {
        let causes: Vec<_> = successors(Some(error as &(dyn Error + 'static)), |cause| (*cause).source()).collect();
        if let Some(ours) = causes.iter().find_map(|cause| cause.downcast_ref::<Failure>()) {
            return ours.clone();
        }
        if matches!(error, CredentialsError::CredentialsNotLoaded(_)) {
            return self.failure("none were found");
        }
        let why = match &causes[..] {
            [.., root] if root.is::<std::io::Error>() => root.to_string(),
            // The SDK puts a process's output in a bare message under this variant, with no type to tell it by.
            [.., parent, _] if matches!(parent.downcast_ref(), Some(CredentialsError::ProviderError(_))) => {
                "their source failed, and what it said is left out because it can hold a secret".to_owned()
            }
            [.., root] => root.to_string(),
            [] => String::new(),
        };
        self.failure(&why)
    }

    fn failure(&self, why: &str) -> Failure {
        Failure::lasting(format!("AWS credentials could not be loaded: {why}; {}", self.advice))
    }
}

impl ProvideCredentials for Explained {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::new(async {
            let credentials = self.provider.provide_credentials().await;
            credentials.map_err(|error| CredentialsError::provider_error(self.explain(&error)))
        })
    }

    fn fallback_on_interrupt(&self) -> Option<Credentials> {
        self.provider.fallback_on_interrupt()
    }
}

/// What to do for a profile that signs in or runs a program, itself or through its `source_profile`.
fn advice(profiles: &ProfileSet, name: &str) -> Option<String> {
    let chain = successors(profiles.get_profile(name), |profile| profiles.get_profile(profile.get("source_profile")?));
    let source = chain.take(LONGEST_CHAIN).last()?;
    let quoted = shlex::try_quote(source.name()).ok()?;
    if source.get("sso_session").is_some() || source.get("sso_start_url").is_some() {
        Some(format!("sign in with `aws sso login --profile {quoted}`"))
    } else if source.get("login_session").is_some() {
        Some(format!("sign in with `aws login --profile {quoted}`"))
    } else if source.get("credential_process").is_some() {
        Some(format!(
            "run the profile's credential_process by hand, as `aws sts get-caller-identity --profile {quoted}` does"
        ))
    } else {
        None
    }
}
