//! The command that brings an outdated node group up to date.

use std::collections::HashSet;

use super::compared::has_custom_image;
use super::source_template::lacks_its_image;
use super::{RELEASE, SOURCE, TEMPLATE_ID, TEMPLATE_VERSION, VERSION, id};
use crate::compare::Blocked;
use crate::compare::lineage::{find_template, find_version};
use crate::kinds::aws::command::Command;
use crate::model::{Advice, Estate, FieldId, Fields, Finding, FindingKind, ResourceKind, split_version_id};

const ROLLS: &str = "this replaces every node, a few at a time, and deletes the volumes that go with the old ones; EKS \
                     drains each first, and stops at a pod that cannot be evicted";
const MEND: &str = "restore what it names; failing that, give it a template version that names something else, or make \
                    a new node group; until then drain or terminate no node, and leave its Auto Scaling group to EKS";

pub fn advise(open: &mut [Finding], ignored: &[Finding], estate: &Estate) {
    if estate.all(ResourceKind::NodeGroup).is_empty() {
        return;
    }
    let blocked = Blocked::of(open, ignored, estate);
    let drifted = drifted_templates(open);
    let all: Vec<Option<Advice>> = open.iter().map(|finding| advice(finding, &blocked, &drifted, estate)).collect();
    for (finding, advice) in open.iter_mut().zip(all) {
        finding.advice.extend(advice);
    }
}

fn drifted_templates(open: &[Finding]) -> HashSet<&str> {
    let drifted = open.iter().filter(|finding| finding.kind == FindingKind::Drift);
    let resources = drifted.map(|finding| &finding.subject.resource);
    let templates = resources.filter(|one| matches!(one.kind, ResourceKind::Template | ResourceKind::Version));
    let ids = templates.filter_map(|resource| resource.id.as_deref());
    ids.map(|id| split_version_id(id).map_or(id, |(template, _)| template)).collect()
}

fn advice(finding: &Finding, blocked: &Blocked, drifted: &HashSet<&str>, estate: &Estate) -> Option<Advice> {
    let resource = &finding.subject.resource;
    if resource.kind != ResourceKind::NodeGroup || finding.stale {
        return None;
    }
    let id = resource.id.as_deref()?;
    let live = estate.get(ResourceKind::NodeGroup, id)?;
    match finding.kind {
        FindingKind::CannotLaunch => Some(Advice::instead(MEND)),
        FindingKind::Outdated if blocked.has(ResourceKind::NodeGroup, id) => Some(Advice::instead(format!(
            "{id} cannot launch a node; updating it mends that only if the newer version names nothing that is \
                 gone, so check that first"
        ))),
        FindingKind::Outdated => update(finding, id, live, drifted, estate),
        _ => None,
    }
}

fn has_unusable_image(estate: &Estate, template: &str, version: &str) -> bool {
    let data = find_template(estate, template).and_then(|(id, _)| find_version(estate, id, version));
    data.is_some_and(|(_, data)| lacks_its_image(estate, data, &mut Vec::new()))
}

fn update(finding: &Finding, id: &str, live: &Fields, drifted: &HashSet<&str>, estate: &Estate) -> Option<Advice> {
    let difference = |field: FieldId| finding.differences.iter().find(|difference| *difference.field == *field.name);
    let wanted = |field| difference(field).and_then(|difference| difference.expected.value().text());
    if let Some(spelling) = difference(RELEASE).and_then(|difference| difference.spelling.as_ref()) {
        let release = wanted(RELEASE)?;
        return Some(Advice::instead(format!("set {spelling} to {release} in its declaration, and apply it; {ROLLS}")));
    }
    let (cluster, name) = id::split(id)?;
    let mut command = Command::eks("update-nodegroup-version", &finding.subject.resource.scope.region)
        .option("cluster-name", cluster)
        .option("nodegroup-name", name);
    if let Some(version) = wanted(TEMPLATE_VERSION) {
        let template = SOURCE.known(live)?.id_or_name;
        if drifted.contains(template) {
            return Some(Advice::instead(format!(
                "do not roll out version {version}: the template differs from its declaration, so fix or accept that \
                 first"
            )));
        }
        if has_unusable_image(estate, template, version) {
            return Some(Advice::instead(format!("do not roll out version {version}: its image cannot be launched")));
        }
        let key = if live.text(TEMPLATE_ID).is_some() { "id" } else { "name" };
        command = command.option("launch-template", format!("{key}={template},version={version}"));
    }
    if !has_custom_image(live) {
        // Left to itself, EKS would also move it to the cluster's version and the newest release, with no way back.
        command = command.option("kubernetes-version", live.text(VERSION)?);
        command = command.option("release-version", wanted(RELEASE).or(live.text(RELEASE))?);
    }
    Some(Advice::run(command, ROLLS))
}
