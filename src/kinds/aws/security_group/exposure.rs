//! Which machines a group's rules apply to.

use std::collections::{BTreeSet, HashMap};

use super::rule::Direction;
use crate::compare::is_gone;
use crate::kinds::aws::{fleet, instance};
use crate::model::{Difference, Estate, Exposure, Fields, Finding, GROUP_TAG, ResourceKind, Str};

/// Those that use one security group.
#[derive(Default)]
struct Users<'a> {
    instances: Vec<&'a Str>,
    groups: BTreeSet<&'a str>,
}

/// Tells each finding about a rule which instances have its group, and which groups and fleets those are in.
pub fn add(open: &mut [Finding], estate: &Estate) {
    let mut users: HashMap<Str, Users> = HashMap::new();
    for id in open.iter().filter_map(group_with_other_rules) {
        users.entry(id.clone()).or_default();
    }
    if users.is_empty() || estate.unlisted(ResourceKind::Instance).is_some() {
        return;
    }
    for (id, live) in estate.all(ResourceKind::Instance).iter().filter(|(_, live)| !is_gone(live)) {
        for security_group in security_groups_of(live) {
            if let Some(users) = users.get_mut(security_group) {
                users.instances.push(id);
                users.groups.extend(live.tag(GROUP_TAG).or(live.tag(fleet::MEMBER_TAG)));
            }
        }
    }
    for finding in open {
        if let Some(Users { instances, groups }) = group_with_other_rules(finding).and_then(|id| users.get(id)) {
            finding.exposes = Some(Exposure {
                instance_count: instances.len(),
                instances: instances.iter().take(Exposure::MOST_NAMED).copied().cloned().collect(),
                group_count: groups.len(),
                groups: groups.iter().take(Exposure::MOST_NAMED).copied().map(Str::from).collect(),
            });
        }
    }
}

/// The id of the finding's group, if the finding is that a rule is there or is not.
fn group_with_other_rules(finding: &Finding) -> Option<&Str> {
    let is_rule = |difference: &Difference| difference.field.path().and_then(Direction::of_rule).is_some();
    if finding.differences.iter().any(is_rule) { finding.subject.resource.id.as_ref() } else { None }
}

/// Those of any of its interfaces.
fn security_groups_of(live: &Fields) -> BTreeSet<&Str> {
    let lists = live.each(instance::GROUP_IDS).iter().chain(live.each(instance::NIC_GROUPS));
    lists.flat_map(|list| list.value.members()).collect()
}
