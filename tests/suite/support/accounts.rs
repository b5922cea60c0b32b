//! Who is calling, and the calls that lead to other accounts and regions.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Duration, SecondsFormat, Utc};
use serde_json::{Value, json};

use super::estate::{ACCOUNT, Estate, REGION};
use super::services::{Answer, Request};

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
pub fn answer(elsewhere: &Elsewhere, session: Duration, request: &Request) -> Option<Answer> {
    if request.region == NOT_OPTED_IN {
        return Some(Err("InvalidClientTokenId"));
    }
    match request.action.as_str() {
        "GetCallerIdentity" => {
            let arn = format!("arn:aws:iam::{}:user/tester", request.account);
            Some(Ok(json!({"Account": request.account, "Arn": arn})))
        }
        "DescribeRegions" => Some(Ok(regions(elsewhere, request))),
        "AssumeRole" => Some(assume_role(elsewhere, session, request)),
        "ListAccounts" => Some(Ok(list_accounts(elsewhere, request))),
        _ => None,
    }
}

fn other_accounts(elsewhere: &Elsewhere) -> BTreeSet<&str> {
    elsewhere.keys().map(|(account, _)| account.as_str()).filter(|account| *account != ACCOUNT).collect()
}

fn regions(elsewhere: &Elsewhere, request: &Request) -> Value {
    let mut names = BTreeSet::from([REGION]);
    for (account, region) in elsewhere.keys() {
        if *account == request.account {
            names.insert(region);
        }
    }
    let regions: Value = names.into_iter().map(|name| json!({"RegionName": name})).collect();
    json!({"Regions": regions})
}

fn assume_role(elsewhere: &Elsewhere, session: Duration, request: &Request) -> Answer {
    if request.get("ExternalId") != Some(EXTERNAL_ID) {
        return Err("AccessDenied");
    }
    let arn = request.get("RoleArn").unwrap();
    let partition = PARTITIONS.iter().find(|(region, _)| *region == request.region).map_or("aws", |(_, name)| name);
    let has_the_role = |account: &&str| arn == format!("arn:{partition}:iam::{account}:role/{ROLE}");
    let account = other_accounts(elsewhere).into_iter().find(has_the_role).ok_or("AccessDenied")?;
    let credentials = json!({
        "AccessKeyId": key_of(account),
        "SecretAccessKey": "role-secret",
        "SessionToken": "role-token",
        "Expiration": (Utc::now() + session).to_rfc3339_opts(SecondsFormat::Secs, true),
    });
    Ok(json!({"Credentials": credentials}))
}

fn list_accounts(elsewhere: &Elsewhere, request: &Request) -> Value {
    let active = other_accounts(elsewhere).into_iter().chain([ACCOUNT]);
    let mut accounts: Vec<Value> = active.map(|id| json!({"Id": id, "State": "ACTIVE"})).collect();
    accounts.push(json!({"Id": "999999999999", "State": "SUSPENDED"}));
    // The first page is empty, as the documentation warns that any can be.
    let mut pages: Vec<&[Value]> = vec![&[]];
    pages.extend(accounts.chunks(20));
    let number: usize = request.json["NextToken"].as_str().map_or(0, |token| token.parse().unwrap());
    let next = if number + 1 < pages.len() { Some((number + 1).to_string()) } else { None };
    json!({"Accounts": pages[number], "NextToken": next})
}
