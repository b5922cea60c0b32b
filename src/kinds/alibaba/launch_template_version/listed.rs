//! The call that lists the versions of one ECS launch template.

use std::collections::HashSet;

use futures::FutureExt;

use super::LaunchTemplateVersion;
use crate::clouds::alibaba::{AlibabaApi, ECS, hidden, place_of_region, unwrapped};
use crate::clouds::versions::{self, NO_TEMPLATES};
use crate::clouds::{Answer, Item, Listed, Operation, Page, Question, Recall, Remembered, SecondLook, Trial, as_list};
use crate::document::Node;
use crate::kinds::alibaba::launch_template::parts::{DATA, TEMPLATE};
use crate::model::{Call, Estate, Purpose, ResourceKind};
use crate::reader::Reader;

pub const DESCRIBE_VERSIONS: Call =
    Call(&ECS.call("DescribeLaunchTemplateVersions", Purpose::History, NO_TEMPLATES).in_batches_of(50));

const OPERATIONS: &[Operation] = &[Operation {
    call: DESCRIBE_VERSIONS,
    send: Some(|api, question| list_versions(api.clients(), question).boxed()),
    entries: |body| as_list(&body["LaunchTemplateVersionSets"]["LaunchTemplateVersionSet"]),
    read: read_version,
    place: place_of_region,
    page: |body, entries| Page::counted(body, entries, "VersionNumber").about(versions::only_template(entries)),
    trial: Trial::About(ResourceKind::Template),
}];

impl Listed for LaunchTemplateVersion {
    fn listing(&self) -> Call {
        DESCRIBE_VERSIONS
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }

    fn second_look(&self) -> SecondLook {
        SecondLook::OwnNeed
    }

    fn recall(&self) -> Option<Recall> {
        Some(recall_versions)
    }
}

/// All of a template's versions, whichever are asked for.
async fn list_versions(api: &AlibabaApi, question: Question<'_>) -> Answer {
    let template = question.subject(DESCRIBE_VERSIONS)?;
    let items = api.ecs().pages_by_number(DESCRIBE_VERSIONS, &[("LaunchTemplateId", template)]).await?;
    if items.is_empty() {
        return Err(hidden(DESCRIBE_VERSIONS, "yet every launch template has a version"));
    }
    Ok(items)
}

fn read_version(entry: &Node, reader: &mut Reader) -> Vec<Item> {
    let version = &unwrapped(entry);
    let data = in_ros_names(&version["LaunchTemplateData"]);
    let fields = reader.read(&TEMPLATE, version).read(&DATA, &data).take_entries();
    versions::items(version, fields)
}

/// A version's data as ROS declares it, which is how the field table spells it.
fn in_ros_names(data: &Node) -> Node {
    let mut entries = Vec::new();
    for (key, value) in data.entries() {
        match key.as_str() {
            // The system disk comes either as this map or as keys such as `SystemDisk.Size`.
            "SystemDisk" => {
                for (name, value) in value.entries() {
                    entries.push((key.clone() + name, value.clone()));
                }
            }
            "DataDisks" => entries.push(("DiskMappings".into(), value.clone())),
            "NetworkInterfaces" => {
                let secondary = value.items().iter().filter(|one| one["InstanceType"].text() != Some("Primary"));
                entries.push(("EniMappings".into(), Node::list(0, secondary.cloned().collect())));
            }
            key if is_unset_number(key, value) => {}
            key => entries.push((key.replace('.', "").into(), value.clone())),
        }
    }
    Node::map(0, entries)
}

/// A number that was never set comes back as 0 or -1. Only for the outbound bandwidth is that a value.
fn is_unset_number(key: &str, value: &Node) -> bool {
    key != "InternetMaxBandwidthOut" && matches!(value.text(), Some("0" | "-1"))
}

/// An ECS instance does not say what it was launched from, so none keeps a deleted template's versions in memory.
fn recall_versions(remembered: Remembered, estate: &Estate) -> Remembered {
    versions::recall(remembered, estate, &HashSet::new())
}
