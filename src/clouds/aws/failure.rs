//! What each of AWS's errors means.

use std::error::Error;

use aws_sdk_ec2::config::http::HttpResponse;
use aws_sdk_ec2::error::{ProvideErrorMetadata, SdkError};

use crate::clouds::Failure;
use crate::model::Call;

pub fn failure<E: ProvideErrorMetadata + Error + 'static>(call: Call, error: &SdkError<E, HttpResponse>) -> Failure {
    let causes = || std::iter::successors(Some(error as &(dyn Error + 'static)), |cause| (*cause).source());
    // Our providers of credentials have already made their errors safe to show.
    if let Some(of_credentials) = causes().find_map(|cause| cause.downcast_ref::<Failure>()) {
        return of_credentials.clone();
    }
    let status = error.raw_response().map(|response| response.status().as_u16());
    if let Some(code) = error.code() {
        return by_code(call, code, error.message().unwrap_or_default(), status);
    }
    if let Some(status @ 300..) = status {
        let message = format!("{call} was answered with HTTP {status}; check AWS_ENDPOINT_URL and any proxy");
        return Failure { transient: status >= 500 || status == 429, ..Failure::lasting(message) };
    }
    let root = causes().last().map(ToString::to_string).unwrap_or_default();
    Failure::passing(format!(
        "{call} got no whole answer: {root}; check the network, the region's name and AWS_ENDPOINT_URL"
    ))
}

fn by_code(call: Call, code: &str, said: &str, status: Option<u16>) -> Failure {
    // A denial ends in a long encoded part that differs each time.
    let said = said.split(" Encoded authorization").next().unwrap_or_default().trim_end_matches('.');
    let message = format!("{call} failed with {code}: {said}");
    match code {
        "RequestLimitExceeded"
        | "Throttling"
        | "ThrottlingException"
        | "TooManyRequestsException"
        | "RequestThrottled"
        | "EC2ThrottledException" => Failure::throttled(&message),
        "UnauthorizedOperation" | "AccessDenied" | "AccessDeniedException" | "Client.UnauthorizedOperation" => {
            let advice = call.denial_advice.unwrap_or(" in the role's policy");
            Failure::denied(format!("{message}; allow {}{advice}", call.permission()))
        }
        // What AWS says of these can quote the signed request, session token and all.
        "SignatureDoesNotMatch"
        | "InvalidSignatureException"
        | "IncompleteSignature"
        | "IncompleteSignatureException" => {
            Failure::lasting(format!("{call} failed with {code}; check the credentials and this machine's clock"))
        }
        "RequestExpired" | "ExpiredToken" | "ExpiredTokenException" => Failure::expired(&message),
        "AuthFailure" | "InvalidClientTokenId" | "UnrecognizedClientException" | "OptInRequired" => Failure::lasting(
            format!("{message}; check the credentials, and that the region is enabled for the account"),
        ),
        "ResourceContention" => Failure::passing(message),
        code if code.contains("NotFound") || code.ends_with(".Malformed") => Failure::not_found(message),
        _ => Failure { transient: status.is_some_and(|status| status >= 500), ..Failure::lasting(message) },
    }
}
