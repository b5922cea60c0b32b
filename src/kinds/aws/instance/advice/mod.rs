//! The command that clears a member's finding, and its warning.
//!
//! Advice comes last: it is worked out from the differences that the ignore rules left, and from who owns the member.

mod group;
mod in_place;
mod inspected;

use std::collections::{HashMap, HashSet};

use super::karpenter;
use crate::compare::Blocked;
use crate::kinds::aws::command::Command;
use crate::kinds::aws::fleet;
use crate::kinds::aws::instance;
use crate::kinds::controllers;
use crate::kinds::template;
use crate::model::{
    Action, Difference, Estate, Fields, Finding, FindingKind, Lineage, Owner, OwnerKind, ResourceKind, Rollout,
    some_of, split_version_id, version_id,
};

#[derive(Clone, Default)]
struct Advice {
    command: Option<String>,
    warning: Option<String>,
}

impl Advice {
    fn run(command: Command, warning: impl Into<String>) -> Self {
        Self { command: Some(command.to_string()), warning: Some(warning.into()) }
    }

    /// No command is safe to give.
    fn instead(warning: impl Into<String>) -> Self {
        Self { command: None, warning: Some(warning.into()) }
    }

    /// Puts a caution before the warning.
    fn after(self, caution: &str) -> Self {
        let warning = match self.warning {
            Some(warning) => format!("{caution}; {warning}"),
            None => caution.to_owned(),
        };
        Self { command: self.command, warning: Some(warning) }
    }

    /// Adds that a replacement does not spare the fields in which ignore rules accept a difference.
    fn also_changing(mut self, ignored: Option<&IgnoredFields>) -> Self {
        if let Some(IgnoredFields(fields)) = ignored
            && !fields.is_empty()
            && let Some(warning) = &mut self.warning
        {
            *warning += &format!("; it also changes {}, which your ignore rules accept", some_of(fields, 8));
        }
        self
    }
}

/// The fields in which ignore rules accept a difference.
#[derive(Default)]
struct IgnoredFields<'a>(std::collections::BTreeSet<&'a str>);

impl<'a> IgnoredFields<'a> {
    fn add(&mut self, ignored: &Member<'a>) {
        let Self(fields) = self;
        fields.extend(ignored.finding.differences.iter().map(|difference| &*difference.field));
    }
}

/// A finding on a member of a group or fleet.
struct Member<'a> {
    id: &'a str,
    finding: &'a Finding,
    /// `None` in a group on a launch configuration.
    lineage: Option<&'a Lineage>,
    live: &'a Fields,
    owner: &'a Owner,
    /// The live group or fleet.
    launcher: &'a Fields,
}

impl<'a> Member<'a> {
    fn of(finding: &'a Finding, estate: &'a Estate) -> Option<Self> {
        if !finding.kind.is_compared() {
            return None;
        }
        let owner = finding.subject.owner.as_ref()?;
        let kind = match owner.kind {
            OwnerKind::Group => ResourceKind::Group,
            OwnerKind::Fleet => ResourceKind::Fleet,
            OwnerKind::Source | OwnerKind::Stack | OwnerKind::NodeGroup | OwnerKind::Controller => return None,
        };
        let id = finding.subject.resource.id.as_deref()?;
        Some(Self {
            id,
            finding,
            lineage: finding.lineage.as_ref(),
            live: estate.get(ResourceKind::Instance, id)?,
            owner,
            launcher: estate.get(kind, &owner.name)?,
        })
    }

    fn region(&self) -> &str {
        &self.finding.subject.resource.scope.region
    }

    /// The keys of its own tags, and of its group's or fleet's.
    fn tag_keys(&self) -> impl Iterator<Item = &str> {
        self.launcher.tags().iter().chain(self.live.tags()).map(|tag| tag.path.key.as_str())
    }

    fn is_kubernetes_node(&self) -> bool {
        self.tag_keys().any(controllers::marks_kubernetes_node)
    }

    /// The most disruptive remedy among its differences.
    fn remedy(&self) -> Action {
        self.finding.differences.iter().filter_map(|difference| difference.remedy).max().unwrap_or(Action::InPlace)
    }

    /// Whether a new instance is the way to clear it. An outdated member is replaced rather than edited while stopped.
    fn needs_replacing(&self) -> bool {
        match self.remedy() {
            Action::InPlace => false,
            Action::Restart => self.finding.kind == FindingKind::Outdated,
            _ => true,
        }
    }
}

/// What the advice for one member has to know about the rest of the scope.
struct Surroundings<'a> {
    /// See [`drifted_targets`].
    drifted: HashSet<String>,
    blocked: Blocked<'a>,
    rolls: HashMap<&'a str, group::Roll<'a>>,
    /// By instance.
    ignored: HashMap<&'a str, IgnoredFields<'a>>,
    /// How many running instances each fleet has.
    fleet_sizes: HashMap<&'a str, u64>,
}

/// Fills in the command and the warning of each open finding on a member.
pub fn advise(open: &mut [Finding], ignored: &[Finding], estate: &Estate) {
    inspected::advise(open, ignored, estate);
    karpenter::advise(open);
    let blocked = Blocked::of(open, ignored, estate);
    let members: Vec<Option<Member>> = open.iter().map(|finding| Member::of(finding, estate)).collect();
    let ignored: Vec<Member> = ignored.iter().filter_map(|finding| Member::of(finding, estate)).collect();
    let mut surroundings = Surroundings {
        drifted: drifted_targets(open, estate),
        blocked,
        rolls: group::rolls(members.iter().flatten(), &ignored, estate),
        ignored: HashMap::new(),
        fleet_sizes: fleet_sizes(estate),
    };
    for member in &ignored {
        surroundings.ignored.entry(member.id).or_default().add(member);
    }
    let all: Vec<Option<Advice>> =
        members.iter().map(|member| Some(for_member(member.as_ref()?, &surroundings))).collect();
    for (finding, advice) in open.iter_mut().zip(all) {
        let Some(Advice { command, warning }) = advice else { continue };
        match (&mut finding.lineage, warning) {
            (Some(lineage), warning) => {
                lineage.command = command;
                lineage.warning = warning;
            }
            (None, None) if command.is_none() => {}
            (None, warning) => {
                finding.advice.push(crate::model::Advice { command, warning: warning.unwrap_or_default() })
            }
        }
    }
}

fn for_member(member: &Member, surroundings: &Surroundings) -> Advice {
    let drifted = &surroundings.drifted;
    let rollout = member.finding.rollout.as_ref();
    if member.finding.stale || rollout.is_some_and(Rollout::is_running) {
        return Advice::default();
    }
    if member.remedy() != Action::InPlace
        && let Some(warning) = inspected::why_not_to_replace(member.owner, &surroundings.blocked)
    {
        return Advice::instead(warning);
    }
    if let Some(advice) = managed_by_a_service(member) {
        return advice;
    }
    if let Some(Lineage { template_id, current_version: number, .. }) = member.lineage
        && drifted.contains(version_id(template_id, *number).as_str())
    {
        return Advice::instead(format!(
            "do not roll out version {number}: it differs from the template's declaration, so fix or accept that first"
        ));
    }
    if drifted.contains(member.owner.name.as_str()) {
        return Advice::instead(format!(
            "what {} launches differs from its declaration, so fix or accept that first",
            member.owner.name
        ));
    }
    if member.remedy() == Action::InPlace {
        return in_place::advice(member);
    }
    let owner = member.owner.name.as_str();
    let ignored = surroundings.ignored.get(member.id);
    let mut advice = if member.owner.kind == OwnerKind::Group {
        group::advice(member, &surroundings.rolls[owner], ignored)
    } else {
        for_fleet_member(member, surroundings.fleet_sizes.get(owner).copied().unwrap_or(0), ignored)
    };
    if rollout.is_some_and(Rollout::is_in_trouble) {
        advice = advice.after("its last refresh did not succeed, so mend the cause of that first");
    }
    if member.is_kubernetes_node() {
        return advice.after("it is a Kubernetes node, so cordon and drain it first");
    }
    advice
}

fn managed_by_a_service(member: &Member) -> Option<Advice> {
    let owner = &member.owner.name;
    for manager in controllers::MANAGERS {
        if member.tag_keys().any(|key| manager.is_marked_by(key)) {
            return Some(Advice::instead(format!("{} manages {owner}: {}", manager.service, manager.instead)));
        }
    }
    let operator = member
        .launcher
        .text(crate::kinds::aws::auto_scaling_group::OPERATOR)
        .or(member.live.text(instance::OPERATOR))?;
    Some(Advice::instead(format!("{operator} manages {owner}: make the change through that service")))
}

fn for_fleet_member(member: &Member, fleet_size: u64, ignored: Option<&IgnoredFields>) -> Advice {
    if member.remedy() == Action::Restart {
        return Advice::instead(format!("stop it, change {}, and start it again", field_names(member)));
    }
    if let Some(reason) = why_fleet_would_not_replace(member.launcher, fleet_size) {
        return Advice::instead(format!("{reason}, so launch another before you terminate it"));
    }
    if member.live.is_true(instance::TERMINATION_PROTECTION) {
        return Advice::instead("it is protected from termination: remove the protection before you replace it");
    }
    Advice::run(
        Command::ec2("terminate-instances", member.region()).option("instance-ids", member.id),
        "this terminates the instance, and deletes the volumes that go with it; the fleet is one short until it has \
         launched another, so take one at a time",
    )
    .also_changing(ignored)
}

fn why_fleet_would_not_replace(launcher: &Fields, size: u64) -> Option<&'static str> {
    // The command is run now, however old the reading of the fleet is.
    if let Some(reason) = fleet::why_it_launches_no_more(launcher, chrono::Utc::now()) {
        return Some(reason);
    }
    if launcher.whole_number(fleet::TARGET_CAPACITY).is_some_and(|target| target < size) {
        return Some("its fleet has more instances than its target capacity");
    }
    None
}

fn fleet_sizes(estate: &Estate) -> HashMap<&str, u64> {
    let mut sizes = HashMap::new();
    for live in estate.all(ResourceKind::Instance).values() {
        if live.text(instance::STATE) == Some("running")
            && let Some(fleet) = live.tag("aws:ec2:fleet-id")
        {
            *sizes.entry(fleet).or_default() += 1;
        }
    }
    sizes
}

fn field_names(member: &Member) -> String {
    some_of(member.finding.differences.iter().map(|difference| &difference.field), 4)
}

/// The template versions, groups and fleets that would launch something other than what is declared, by id.
fn drifted_targets(open: &[Finding], estate: &Estate) -> HashSet<String> {
    let mut targets = HashSet::new();
    for finding in open.iter().filter(|finding| finding.kind == FindingKind::Drift) {
        let Some(id) = finding.subject.resource.id.as_deref() else { continue };
        let template = split_version_id(id).map_or(id, |(template, _)| template);
        let version = |number| {
            let number = estate.get(ResourceKind::Template, template)?.whole_number(number)?;
            Some(version_id(template, number).to_string())
        };
        for difference in finding.differences.iter().filter(|difference| reaches_members(difference)) {
            let moves_default = difference.field.path().is_some_and(|path| path.field == template::DEFAULT);
            targets.extend(match finding.subject.resource.kind {
                ResourceKind::Template if moves_default => version(template::DEFAULT),
                ResourceKind::Template => version(template::LATEST),
                ResourceKind::Version | ResourceKind::Group | ResourceKind::Fleet => Some(id.to_owned()),
                _ => None,
            });
        }
    }
    targets
}

/// Whether a difference of a template, group or fleet changes what is launched. One that is stale may.
fn reaches_members(difference: &Difference) -> bool {
    use crate::kinds::aws::auto_scaling_group::*;
    const OF_A_GROUP: [crate::model::FieldId; 13] = [
        LAUNCH_CONFIGURATION,
        TEMPLATE_ID,
        TEMPLATE_NAME,
        TEMPLATE_VERSION,
        MIXED_ID,
        MIXED_NAME,
        MIXED_VERSION,
        OVERRIDES,
        SUBNETS,
        ZONES,
        PLACEMENT_GROUP,
        TAGS,
        PROPAGATES,
    ];
    let Some(path) = difference.field.path() else { return true };
    match path.field.table() {
        crate::kinds::template::TABLE => path.field == template::DEFAULT,
        crate::kinds::aws::auto_scaling_group::TABLE => OF_A_GROUP.contains(&path.field),
        crate::kinds::aws::fleet::TABLE => path.field == fleet::CONFIGS,
        _ => true,
    }
}
