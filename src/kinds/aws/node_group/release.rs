//! The release of EKS's own image that a node group runs, beside the one that AWS recommends in a public parameter.

use chrono::{NaiveDate, NaiveTime};

use super::compared::has_custom_image;
use super::{AMI_TYPE, GROUPS, RELEASE, VERSION};
use crate::compare::{Target, VerdictBuilder};
use crate::kinds::aws::{auto_scaling_group, instance};
use crate::model::{Action, Basis, Difference, Entry, FindingKind, Path, ResourceKind, Str, Time, Value};

const PUBLIC: &str = "/aws/service";
const FROZEN: &str = "Amazon Linux 2 gets no more releases, so move its workloads to a node group of another AMI type";

/// A newer release is a remark, and a finding once the node group's own is older than the policy for images allows.
pub fn compare(target: &Target, verdict: &mut VerdictBuilder) {
    let path = Path::from(RELEASE);
    let live = target.live;
    if has_custom_image(live) || verdict.differs_in(&path) {
        return;
    }
    let (Some(own), Some(ami_type), Some(version)) = (live.text(RELEASE), live.text(AMI_TYPE), live.text(VERSION))
    else {
        return;
    };
    if ami_type.starts_with("AL2_") {
        verdict.remark(FROZEN.into());
    }
    let circumstances = &target.context.circumstances;
    let recommended = match parameter(ami_type, version) {
        Some(name) => instance::parameter_value(target.context.estate, &name, &mut verdict.needs),
        None => Value::unknown(format!("fleetdrift does not know where AWS publishes the releases of {ami_type}")),
    };
    let newer = match &recommended {
        Value::Text(recommended) if is_newer(recommended, own) => recommended,
        Value::Unknown(why) => return cannot_tell(target, &why.reason, verdict),
        _ => return verdict.equal(&path, live.value(RELEASE)),
    };
    let created_at = date_in(own).or_else(|| age_of_nodes_image(target));
    match (circumstances.max_image_age, created_at) {
        (Some(max_age), Some(created_at)) if max_age.is_exceeded(created_at, circumstances.now) => {
            let why = format!("its release of {} is over {max_age} old, and AWS has a newer", created_at.format("%F"));
            let pin = target.declaration.and_then(|declaration| declaration.fields.entry(RELEASE, ""));
            let pin = pin.filter(|entry| is_written(target, entry)).and_then(|entry| entry.origin.as_ref());
            let difference = Difference {
                field: (&path).into(),
                expected: recommended.clone().into(),
                live: live.value(RELEASE).clone().into(),
                remedy: Some(Action::Replace),
                basis: Basis { cloud: why, tool: None },
                spelling: pin.map(|origin| origin.spelling.path.clone()),
                ..Difference::default()
            };
            return verdict.differs(FindingKind::Outdated, difference);
        }
        (Some(_), None) => cannot_tell(target, &format!("nothing says when {own} was made"), verdict),
        _ => verdict.equal(&path, live.value(RELEASE)),
    }
    verdict.remark(format!("it runs release {own}, and AWS recommends {newer}"));
}

/// Without a policy, nobody asked for the release to be verified.
fn cannot_tell(target: &Target, reason: &str, verdict: &mut VerdictBuilder) {
    if target.context.circumstances.max_image_age.is_some() {
        verdict.keep_earlier_difference_in(&RELEASE.into());
        verdict.unverified(RELEASE.name, reason);
    } else {
        verdict.remark(format!("whether it has a newer release is not known: {reason}"));
    }
}

/// A state has the release that Terraform last saw, whether or not anyone chose it.
fn is_written(target: &Target, entry: &Entry) -> bool {
    let is_in_code = entry.origin.as_ref().is_some_and(|origin| origin.argument().is_some());
    is_in_code || target.declaration.is_some_and(|declaration| !declaration.policy.last_seen)
}

fn age_of_nodes_image(target: &Target) -> Option<Time> {
    let estate = target.context.estate;
    let groups = target.live.value(GROUPS).members().iter().filter_map(|name| estate.get(ResourceKind::Group, name));
    let nodes = groups.flat_map(|group| auto_scaling_group::members(estate, group));
    nodes.filter_map(|node| estate.images.get(node.text(instance::IMAGE)?)?.created_at).max()
}

/// The name of the parameter that has the recommended release.
fn parameter(ami_type: &str, kubernetes: &str) -> Option<String> {
    let has = |word: &str| ami_type.split('_').any(|part| part == word);
    let architecture = if has("ARM") { "arm64" } else { "x86_64" };
    let amazon_linux =
        |image: &str| format!("{PUBLIC}/eks/optimized-ami/{kubernetes}/{image}/recommended/release_version");
    Some(match ami_type.split('_').collect::<Vec<_>>()[..] {
        ["AL2023", .., variant] => {
            amazon_linux(&format!("amazon-linux-2023/{architecture}/{}", variant.to_lowercase()))
        }
        ["AL2", ..] if has("GPU") => amazon_linux("amazon-linux-2-gpu"),
        ["AL2", ..] if has("ARM") => amazon_linux("amazon-linux-2-arm64"),
        ["AL2", ..] => amazon_linux("amazon-linux-2"),
        ["BOTTLEROCKET", ..] => {
            let nvidia = if has("NVIDIA") { "-nvidia" } else { "" };
            let fips = if has("FIPS") { "-fips" } else { "" };
            format!("{PUBLIC}/bottlerocket/aws-k8s-{kubernetes}{nvidia}{fips}/{architecture}/latest/image_version")
        }
        ["WINDOWS", _, year, ..] => {
            let edition = if has("CORE") { "Core" } else { "Full" };
            format!("{PUBLIC}/ami-windows-latest/Windows_Server-{year}-English-{edition}-EKS_Optimized-{kubernetes}")
        }
        _ => return None,
    })
}

/// The release that a parameter holds, if it is one of AWS's parameters for that.
pub fn release_in(name: &str, value: &str) -> Option<Str> {
    let path = name.strip_prefix(PUBLIC)?;
    if path.ends_with("/release_version") || path.ends_with("/image_version") {
        return Some(value.into());
    }
    if !path.contains("-EKS_Optimized-") {
        return None;
    }
    serde_json::from_str::<serde_json::Value>(value).ok()?["release_version"].as_str().map(Str::from)
}

/// Amazon Linux's releases end in a date, and so do those of Windows, with dots. Bottlerocket's end in a commit.
fn date_in(release: &str) -> Option<Time> {
    let (_, end) = release.rsplit_once('-')?;
    let digits = end.replace('.', "");
    if digits.len() != 8 || !digits.starts_with("20") {
        return None;
    }
    Some(NaiveDate::parse_from_str(&digits, "%Y%m%d").ok()?.and_time(NaiveTime::MIN).and_utc())
}

/// For releases, and for versions of Kubernetes.
pub fn is_newer(one: &str, other: &str) -> bool {
    let order = |release: &str| {
        let version = release.split('-').next().unwrap_or_default();
        let numbers: Vec<u64> = version.split('.').map_while(|number| number.parse().ok()).collect();
        (numbers, date_in(release))
    };
    order(one) > order(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_are_ordered_by_their_numbers_and_then_their_dates() {
        for (older, newer) in [
            ("1.9", "1.10"),
            ("1.34.9-20261101", "1.34.10-20261120"),
            ("1.34.1-20261101", "1.34.1-20261120"),
            ("1.9.2-ffffffff", "1.10.0-0a1b2c3d"),
            ("1.34-2026.09.15", "1.34-2026.10.13"),
        ] {
            assert!(is_newer(newer, older) && !is_newer(older, newer) && !is_newer(older, older), "{older}");
        }
    }

    #[test]
    fn each_family_of_images_has_its_parameter() {
        for (ami_type, end) in [
            ("AL2023_ARM_64_NVIDIA", "/1.34/amazon-linux-2023/arm64/nvidia/recommended/release_version"),
            ("AL2_x86_64_GPU", "/1.34/amazon-linux-2-gpu/recommended/release_version"),
            ("BOTTLEROCKET_x86_64_FIPS", "/aws-k8s-1.34-fips/x86_64/latest/image_version"),
            ("WINDOWS_CORE_2022_x86_64", "/Windows_Server-2022-English-Core-EKS_Optimized-1.34"),
        ] {
            assert!(parameter(ami_type, "1.34").unwrap().ends_with(end), "{ami_type}");
        }
    }

    #[test]
    fn only_a_public_parameter_holds_a_release() {
        let of_windows = parameter("WINDOWS_FULL_2022_x86_64", "1.34").unwrap();
        assert_eq!(release_in(&of_windows, r#"{"release_version": "1.34-2026.10.13"}"#).unwrap(), "1.34-2026.10.13");
        assert_eq!(release_in("/team/release_version", "a secret"), None);
    }
}
