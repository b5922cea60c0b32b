//! What each of Alibaba Cloud's errors means.

use crate::clouds::{Failure, Outcome};
use crate::document::Node;

/// How the codes start that say that a resource is not found, rather than a region, an action or a key.
const RESOURCES: [&str; 4] = ["InvalidInstance", "InvalidLaunchTemplate", "Stack", "Resource"];

/// The code decides, not the status: throttling comes with several statuses, and a 404 can be a bad key.
pub fn refusal(service: &str, action: &str, status: u16, body: &Node) -> Failure {
    let code = body["Code"].text().or(body["code"].text()).unwrap_or_default();
    // A signature error quotes the request, token and all.
    let said = if code.contains("Signature") {
        "the signature was not accepted"
    } else {
        body["Message"].text().or(body["message"].text()).unwrap_or_default().trim_end_matches('.')
    };
    let message = format!("{action} failed with {code}: {said}");
    if code.starts_with("Throttling") {
        Failure::throttled(&message)
    } else if code.starts_with("Forbidden") || code == "NoPermission" {
        Failure::denied(format!("{message}; allow {service}:{action} in the RAM policy"))
    } else if code.ends_with(".Expired") {
        Failure::expired(&message)
    } else if code.starts_with("InvalidAccessKey") || code == "SignatureDoesNotMatch" {
        Failure::lasting(format!("{message}; check the credentials"))
    } else if is_not_found(code) {
        Failure::not_found(message)
    } else if code == "DryRunOperation" {
        // This is how a dry run says that the call is allowed.
        Failure { outcome: Outcome::Ok, ..Failure::lasting(message) }
    } else if status >= 500 || code == "SignatureNonceUsed" {
        Failure::passing(message)
    } else {
        Failure::lasting(message)
    }
}

fn is_not_found(code: &str) -> bool {
    // An instance in the classic network can have no role.
    code == "InvalidNetworkType.MismatchRamRole"
        || (code.contains("NotFound") && RESOURCES.iter().any(|resource| code.starts_with(resource)))
}

pub fn no_answer(action: &str, why: &str) -> Failure {
    Failure::passing(format!(
        "{action} got no whole answer: {why}; check the network, the region's name and the endpoint"
    ))
}
