//! Who is calling, and the calls that lead to other accounts and regions.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Duration, SecondsFormat, Utc};
use serde_json::{Value, json};

use super::estate::{ACCOUNT, Estate, REGION};
use super::services::Request;

pub const ROLE: &str = "fleetdrift";
pub const EXTERNAL_ID: &str = "agreed";
/// A region that no account has enabled.
pub const NOT_OPTED_IN: &str = "af-south-1";
/// A region of each partition but `aws`.
pub const PARTITIONS: [(&str, &str); 7] = [
    ("cn-north-1", "aws-cn"),
    ("us-gov-east-1", "aws-us-gov"),
    ("eusc-de-east-1", "aws-eusc"),
    ("us-iso-east-1", "aws-iso"),
    ("us-isob-east-1", "aws-iso-b"),
    ("eu-isoe-west-1", "aws-iso-e"),
    ("us-isof-south-1", "aws-iso-f"),
];

/// The estates by account and region, apart from the first account's in its first region.
pub type Elsewhere = BTreeMap<(String, String), Estate>;

/// An access key's id is `dummy`, for the first account, or names its account.
pub fn key_of(account: &str) -> String {
    format!("key-{account}")
}

pub fn account_of(key: &str) -> &str {
    key.strip_prefix("key-").unwrap_or(ACCOUNT)
}

/// `None` for a call about an estate. Every account but the first has the role, whose sessions last `session`.
pub fn answer(elsewhere: &Elsewhere, session: Duration, request: &Request) -> Option<Result<Value, &'static str>> {
    let members: BTreeSet<&str> = elsewhere.keys().map(|(account, _)| account.as_str()).collect();
    Some(match request.action.as_str() {
        _ if request.region == NOT_OPTED_IN => Err("InvalidClientTokenId"),
        "GetCallerIdentity" => {
            Ok(json!({"Account": request.account, "Arn": format!("arn:aws:iam::{}:user/tester", request.account)}))
        }
        "DescribeRegions" => {
            let own = elsewhere.keys().filter(|(account, _)| *account == request.account);
            let regions: BTreeSet<&str> = own.map(|(_, region)| region.as_str()).chain([REGION]).collect();
            Ok(json!({"Regions": Value::from_iter(regions.into_iter().map(|name| json!({"RegionName": name})))}))
        }
        "AssumeRole" => {
            let arn = request.get("RoleArn").unwrap();
            let partition = PARTITIONS.iter().find(|(region, _)| *region == request.region);
            let partition = partition.map_or("aws", |(_, name)| name);
            let account =
                members.into_iter().find(|account| arn == format!("arn:{partition}:iam::{account}:role/{ROLE}"));
            let account =
                account.filter(|account| *account != ACCOUNT && request.get("ExternalId") == Some(EXTERNAL_ID));
            let end = (Utc::now() + session).to_rfc3339_opts(SecondsFormat::Secs, true);
            let keys = |account| json!({"AccessKeyId": key_of(account), "SecretAccessKey": "role-secret", "SessionToken": "role-token", "Expiration": end});
            account.map(|account| json!({"Credentials": keys(account)})).ok_or("AccessDenied")
        }
        // Its first page is empty, as the documentation warns that any can be.
        "ListAccounts" => {
            let active = members.into_iter().filter(|id| *id != ACCOUNT).chain([ACCOUNT]).map(|id| (id, "ACTIVE"));
            let all = Vec::from_iter(
                active.chain([("999999999999", "SUSPENDED")]).map(|(id, state)| json!({"Id": id, "State": state})),
            );
            let pages = Vec::from_iter([&[][..]].into_iter().chain(all.chunks(20)));
            let number: usize = request.json["NextToken"].as_str().map_or(0, |token| token.parse().unwrap());
            Ok(
                json!({"Accounts": pages[number], "NextToken": (number + 1 < pages.len()).then(|| (number + 1).to_string())}),
            )
        }
        _ => return None,
    })
}
