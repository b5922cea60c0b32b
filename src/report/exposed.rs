//! The machines that a finding on a security group reaches, put into words.

use crate::model::{Finding, Str, count};

const MOST_NAMED: usize = 3;

pub struct Exposed {
    pub label: &'static str,
    pub text: String,
}

impl Exposed {
    pub fn of(finding: &Finding) -> Option<Self> {
        let exposure = finding.exposes.as_ref()?;
        let allows_more = finding.differences.iter().any(|difference| difference.expected.shown().is_null());
        let label = if allows_more { "exposes" } else { "affects" };
        if exposure.instance_count == 0 {
            let text = "no instance; a load balancer, database or function may still use it".into();
            return Some(Self { label, text });
        }
        let mut text = named(exposure.instance_count, "instance", &exposure.instances);
        if exposure.group_count > 0 {
            text += &format!(", with members of {}", named(exposure.group_count, "group", &exposure.groups));
        }
        Some(Self { label, text })
    }
}

/// `9 instances (i-a, i-b, i-c, …)`.
fn named(total: usize, noun: &str, names: &[Str]) -> String {
    let shown = Vec::from_iter(names.iter().take(MOST_NAMED).map(Str::as_str));
    if shown.is_empty() {
        return count(total, noun);
    }
    let rest = if total > shown.len() { ", …" } else { "" };
    format!("{} ({}{rest})", count(total, noun), shown.join(", "))
}
