//! What to do about rules that differ. The only command is one that revokes, so none can open a port.

use std::collections::HashMap;

use serde_json::{Value as Json, json};

use super::rule::{DIRECTIONS, Direction, EVERY_PROTOCOL, PeerType, Rule, UNKNOWN};
use crate::kinds::aws::command::Command;
use crate::model::{Advice, Difference, Estate, Fields, Finding, Format, Path, ResourceKind, Str, some_of};

/// More would make a line that nobody checks before running it.
const MOST_RULES_A_COMMAND: usize = 10;

const BEFORE_REVOKING: &str = "it stops whatever traffic relies on the rule; \
    if another state, stack or manifest declares the rule, add that as a source instead";

/// The keys of the declared rules that each group lacks, by its id.
type Lacking = HashMap<(Str, &'static Direction), Vec<Str>>;

/// A rule that differs, as this scan saw it.
#[derive(Clone, Copy)]
struct Differing<'a> {
    path: &'a Path,
    difference: &'a Difference,
}

impl Differing<'_> {
    fn is_absent(&self) -> bool {
        self.difference.live.shown().is_null()
    }
}

fn differing<'a>(finding: &'a Finding, direction: &Direction) -> Vec<Differing<'a>> {
    let mut all = Vec::new();
    for difference in finding.differences.iter().filter(|difference| !difference.stale) {
        if let Some(path) = difference.field.path().filter(|path| path.field == direction.rule) {
            all.push(Differing { path, difference });
        }
    }
    all
}

pub fn add(open: &mut [Finding], estate: &Estate) {
    let is_ours = |finding: &Finding| finding.subject.resource.kind == ResourceKind::SecurityGroup;
    // A standalone rule's finding is not its group's, so this takes all of them to tell.
    let mut lacking = Lacking::new();
    for finding in open.iter().filter(|finding| is_ours(finding)) {
        let Some(id) = &finding.subject.resource.id else { continue };
        for direction in DIRECTIONS {
            for absent in differing(finding, direction).into_iter().filter(Differing::is_absent) {
                lacking.entry((id.clone(), direction)).or_default().push(absent.path.key.clone());
            }
        }
    }
    for finding in open.iter_mut().filter(|finding| is_ours(finding)) {
        finding.advice = advice_for(finding, &lacking, estate).unwrap_or_default();
    }
}

fn advice_for(finding: &Finding, lacking: &Lacking, estate: &Estate) -> Option<Vec<Advice>> {
    let id = finding.subject.resource.id.as_ref()?;
    let live = estate.get(ResourceKind::SecurityGroup, id)?;
    let mut advice = Vec::new();
    let mut lacks_its_own = false;
    for direction in DIRECTIONS {
        let (absent, undeclared): (Vec<_>, Vec<_>) =
            differing(finding, direction).into_iter().partition(Differing::is_absent);
        lacks_its_own |= !absent.is_empty();

        let lacked = lacking.get(&(id.clone(), direction)).map_or(&[][..], Vec::as_slice);
        let may_stand_in = |rule: &Differing| {
            lacked.iter().any(|key| Rule::of_key(key).may_share_traffic_with(Rule::of_key(&rule.path.key)))
        };
        // What is open to the world sorts first, and has a command to itself.
        for alike in undeclared.chunk_by(|a, b| a.difference.open_to_world == b.difference.open_to_world) {
            let (stand_ins, others): (Vec<Differing>, Vec<Differing>) = alike.iter().copied().partition(may_stand_in);
            if !stand_ins.is_empty() {
                advice.push(Advice::instead(format!(
                    "do not revoke {} yet: that may carry the traffic of a declared rule that is gone, \
                    so restore the declared rule first",
                    some_of(stand_ins.iter().map(|rule| rule.path), 3)
                )));
            }
            for rules in others.chunks(MOST_RULES_A_COMMAND) {
                advice.extend(revoke(id, live, direction, rules, &estate.scope.region));
            }
        }
    }
    if lacks_its_own {
        advice.push(Advice::instead(how_to_restore(finding.subject.declared.as_ref()?.format)));
    }
    Some(advice)
}

/// A rule that is authorized by hand has a new id, which its tool would then fail to create again.
fn how_to_restore(format: Format) -> &'static str {
    match format {
        Format::CloudFormation => {
            "to restore the rule, deploy the template; if the rule is already in the deployed one, \
            deploy once without it and then with it"
        }
        Format::Terraform => "to restore the rule, plan and apply its root",
        _ => "Crossplane restores the rule when it next reconciles; if it does not, read the object's events",
    }
}

fn revoke(id: &str, live: &Fields, direction: &Direction, rules: &[Differing], region: &str) -> Option<Advice> {
    let permissions: Option<Vec<Json>> = rules.iter().map(|rule| permission(live, direction, &rule.path.key)).collect();
    let command = Command::ec2(&format!("revoke-security-group-{}", direction.word), region)
        .option("group-id", id)
        .option("ip-permissions", Json::from(permissions?));
    Some(Advice::run(command, BEFORE_REVOKING))
}

/// A rule as EC2 takes it. `None` if a recording left some part of it out.
fn permission(live: &Fields, direction: &Direction, key: &str) -> Option<Json> {
    let rule = Rule::of_key(key);
    if key.contains(UNKNOWN) || rule.names_its_peer() {
        return None;
    }
    let protocol = if rule.protocol == EVERY_PROTOCOL { "-1" } else { rule.protocol };
    let mut permission = json!({"IpProtocol": protocol});
    if let Some((from, to)) = rule.port_numbers() {
        permission["FromPort"] = json!(from);
        permission["ToPort"] = json!(to);
    }
    let (list, member) = match rule.peer_type() {
        PeerType::Ipv4 => ("IpRanges", "CidrIp"),
        PeerType::Ipv6 => ("Ipv6Ranges", "CidrIpv6"),
        PeerType::PrefixList => ("PrefixListIds", "PrefixListId"),
        PeerType::Group => ("UserIdGroupPairs", "GroupId"),
    };
    permission[list] = json!([{member: rule.peer}]);
    if let Some(account) = live.keyed_text(direction.peer_account, key) {
        permission[list][0]["UserId"] = json!(account);
    }
    Some(permission)
}
