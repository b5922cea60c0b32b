//! CloudTrail's event history: the calls that an estate has logged, and LookupEvents over them.

use chrono::{DateTime, Duration, SecondsFormat, Utc};
use serde_json::{Value, json};

use super::estate::{ACCOUNT, Estate, REGION, merge};
use super::services::{Answer, Request};

const PAGE_SIZE: u64 = 50;
const DAYS_KEPT: i64 = 90;

/// One logged call.
#[derive(Clone)]
pub struct Logged {
    at: DateTime<Utc>,
    /// What a look-up by `ResourceName` finds it by.
    resources: Vec<String>,
    record: Value,
}

impl Logged {
    /// A call to EC2 that `user` made just now, and that succeeded.
    pub fn call(name: &str, user: &str, parameters: Value) -> Self {
        let record = json!({
            "eventVersion": "1.10",
            "userIdentity": {"type": "IAMUser", "arn": format!("arn:aws:iam::{ACCOUNT}:user/{user}"), "userName": user},
            "eventSource": "ec2.amazonaws.com",
            "eventName": name,
            "awsRegion": REGION,
            "sourceIPAddress": "192.0.2.7",
            "requestParameters": parameters,
            "responseElements": null,
            "readOnly": name.starts_with("Describe"),
        });
        Self { at: Utc::now(), resources: Vec::new(), record }
    }

    pub fn on(mut self, resources: &[&str]) -> Self {
        self.resources.extend(resources.iter().map(|name| name.to_string()));
        self
    }

    pub fn at(self, at: DateTime<Utc>) -> Self {
        Self { at, ..self }
    }

    /// Patches the record, as with an `errorCode` or another `eventSource`.
    pub fn with(mut self, patch: Value) -> Self {
        merge(&mut self.record, patch);
        self
    }

    fn has(&self, key: &str, value: &str) -> bool {
        match key {
            "ResourceName" => self.resources.iter().any(|name| name == value),
            "EventName" => self.record["eventName"] == value,
            "EventSource" => self.record["eventSource"] == value,
            "Username" => self.record["userIdentity"]["userName"] == value,
            "ReadOnly" => self.record["readOnly"] == (value == "true"),
            _ => panic!("no such lookup attribute: {key}"),
        }
    }

    fn event(&self, number: usize) -> Value {
        let id = format!("00000000-0000-4000-8000-{number:012}");
        let mut record = self.record.clone();
        record["eventID"] = json!(id);
        record["eventTime"] = json!(self.at.to_rfc3339_opts(SecondsFormat::Secs, true));
        json!({
            "EventId": id,
            "EventName": record["eventName"],
            "EventSource": record["eventSource"],
            "EventTime": self.at.timestamp(),
            "ReadOnly": record["readOnly"].to_string(),
            "Username": record["userIdentity"]["userName"],
            "Resources": Value::from_iter(self.resources.iter().map(|name| json!({"ResourceName": name}))),
            "CloudTrailEvent": record.to_string(),
        })
    }
}

/// Newest first. Times are whole seconds, and both ends of the range count.
pub fn lookup_events(estate: &Estate, request: &Request) -> Answer {
    let asked = &request.json;
    let attribute = match asked["LookupAttributes"].as_array().map(Vec::as_slice) {
        None | Some([]) => None,
        Some([one]) => Some((one["AttributeKey"].as_str().unwrap(), one["AttributeValue"].as_str().unwrap())),
        Some(_) => return Err("InvalidLookupAttributesException"),
    };
    let start = asked["StartTime"].as_f64().unwrap_or(f64::MIN);
    let end = asked["EndTime"].as_f64().unwrap_or(f64::MAX);
    if start > end {
        return Err("InvalidTimeRangeException");
    }
    let size = asked["MaxResults"].as_u64().unwrap_or(PAGE_SIZE);
    if !(1..=PAGE_SIZE).contains(&size) {
        return Err("InvalidMaxResultsException");
    }
    let skipped: usize = asked["NextToken"].as_str().unwrap_or("0").parse().map_err(|_| "InvalidNextTokenException")?;

    let oldest_kept = Utc::now() - Duration::days(DAYS_KEPT);
    let mut found = Vec::from_iter(estate.trail.iter().enumerate().filter(|(_, logged)| {
        let is_in_range = logged.at >= oldest_kept && (start..=end).contains(&(logged.at.timestamp() as f64));
        is_in_range && attribute.is_none_or(|(key, value)| logged.has(key, value))
    }));
    found.sort_by_key(|(number, logged)| std::cmp::Reverse((logged.at.timestamp(), *number)));

    let page = found.iter().skip(skipped).take(size as usize).map(|(number, logged)| logged.event(*number));
    let mut answer = json!({"Events": Value::from_iter(page)});
    let next = skipped + size as usize;
    if next < found.len() {
        answer["NextToken"] = json!(next.to_string());
    }
    Ok(answer)
}
