//! What each of AWS's errors means.

use std::error::Error;

use aws_sdk_ec2::config::http::HttpResponse;
use aws_sdk_ec2::error::{ProvideErrorMetadata, SdkError};

use crate::clouds::legacy::Call;
use crate::clouds::{Failure, Outcome};
use crate::model::Provider;

const THROTTLED: [&str; 6] = [
    "RequestLimitExceeded",
    "Throttling",
    "ThrottlingException",
    "TooManyRequestsException",
    "RequestThrottled",
    "EC2ThrottledException",
];
const DENIED: [&str; 4] =
    ["UnauthorizedOperation", "AccessDenied", "AccessDeniedException", "Client.UnauthorizedOperation"];
const EXPIRED: [&str; 3] = ["RequestExpired", "ExpiredToken", "ExpiredTokenException"];
const REFUSED: [&str; 4] = ["AuthFailure", "InvalidClientTokenId", "UnrecognizedClientException", "OptInRequired"];
/// Their messages can quote the signed request, session token and all.
const BAD_SIGNATURE: [&str; 4] =
    ["SignatureDoesNotMatch", "InvalidSignatureException", "IncompleteSignature", "IncompleteSignatureException"];

pub fn failure<E: ProvideErrorMetadata + Error + 'static>(call: Call, error: &SdkError<E, HttpResponse>) -> Failure {
    let failure = |outcome, transient, message| Failure { outcome, transient, message };
    let causes = || std::iter::successors(Some(error as &(dyn Error + 'static)), |cause| (*cause).source());
    let root = causes().last().map(ToString::to_string).unwrap_or_default();
    // Each provider of credentials has put its error in our own words.
    if let Some(of_credentials) = causes().find_map(|cause| cause.downcast_ref::<Failure>()) {
        return of_credentials.clone();
    }
    let status = error.raw_response().map(|response| response.status().as_u16());
    let Some(code) = error.code() else {
        return match status {
            Some(status @ 300..) => failure(
                Outcome::Error,
                status >= 500 || status == 429,
                format!("{call} was answered with HTTP {status}; check AWS_ENDPOINT_URL and any proxy"),
            ),
            _ => failure(
                Outcome::Error,
                true,
                format!(
                    "{call} got no whole answer: {root}; check the network, the region's name and AWS_ENDPOINT_URL"
                ),
            ),
        };
    };
    // A denial ends in a long encoded part that differs each time.
    let said = error
        .message()
        .unwrap_or_default()
        .split(" Encoded authorization")
        .next()
        .unwrap_or_default()
        .trim_end_matches('.');
    let told = |cure: &str| format!("{call} failed with {code}: {said}{cure}");
    match code {
        _ if THROTTLED.contains(&code) => {
            failure(Outcome::Throttled, true, told("; scan less often, or lower scan.rate_share"))
        }
        _ if DENIED.contains(&code) => failure(
            Outcome::Denied,
            false,
            told(&format!(
                "; allow {}{}",
                call.permission(Provider::Aws),
                match call {
                    Call::Stacks => " and ListStacks in the role's policy",
                    Call::Role =>
                        " and sts:TagSession to the caller, and check that the role exists, trusts the caller with \
                         both, and has the same external id",
                    Call::Parameters => " on the parameters that name images, and on no others",
                    Call::Accounts => ", and call from the management account or a delegated administrator",
                    _ => " in the role's policy",
                }
            )),
        ),
        _ if BAD_SIGNATURE.contains(&code) => {
            Failure::lasting(format!("{call} failed with {code}; check the credentials and this machine's clock"))
        }
        _ if EXPIRED.contains(&code) => {
            Failure::lasting(told("; the credentials have expired, or this machine's clock is wrong"))
        }
        _ if REFUSED.contains(&code) => {
            Failure::lasting(told("; check the credentials, and that the region is enabled for the account"))
        }
        _ if code.contains("NotFound") || code.ends_with(".Malformed") => failure(Outcome::NotFound, false, told("")),
        _ => failure(
            Outcome::Error,
            status.is_some_and(|status| status >= 500) || code == "ResourceContention",
            told(""),
        ),
    }
}
