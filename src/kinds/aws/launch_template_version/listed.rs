//! The call that lists the versions of launch templates.

use futures::FutureExt;

use super::LaunchTemplateVersion;
use crate::clouds::aws::{AwsApi, EC2, strings};
use crate::clouds::versions::{self, NO_TEMPLATES};
use crate::clouds::{
    Answer, Item, Listed, Operation, Page, Question, Recall, Remembered, SecondLook, Trial, as_list, unplaced,
};
use crate::document::Node;
use crate::kinds::aws::instance;
use crate::kinds::aws::launch_template::parts::{DATA, TEMPLATE};
use crate::model::{Call, DEFAULT_ALIAS, Estate, LATEST_ALIAS, Purpose, ResourceKind};
use crate::reader::Reader;

pub const DESCRIBE_VERSIONS: Call =
    Call(&EC2.call("DescribeLaunchTemplateVersions", Purpose::Listing, NO_TEMPLATES).in_batches_of(100));

const OPERATIONS: &[Operation] = &[Operation {
    call: DESCRIBE_VERSIONS,
    send: Some(|api, question| list_versions(api.clients(), question).boxed()),
    entries: |body| as_list(&body["LaunchTemplateVersions"]),
    read: read_version,
    place: unplaced,
    page: |body, entries| Page::by_token(body, entries).about(versions::only_template(entries)),
    trial: Trial::Whole,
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

/// About one template, it lists the numbers that are asked for, or with none all. Across templates, EC2 lists only
/// `$Latest` and `$Default`.
async fn list_versions(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.ec2.describe_launch_template_versions().max_results(200).include_managed_resources(true);
    let request = match question.about {
        Some(template) => request.launch_template_id(template).set_versions(strings(question.ids)),
        None => request.versions(LATEST_ALIAS).versions(DEFAULT_ALIAS),
    };
    api.pages(DESCRIBE_VERSIONS, |token| request.clone().set_next_token(token).send()).await
}

fn read_version(version: &Node, reader: &mut Reader) -> Vec<Item> {
    let fields = reader.read(&TEMPLATE, version).read(&DATA, &version["LaunchTemplateData"]).take_entries();
    versions::items(version, fields)
}

fn recall_versions(remembered: Remembered, estate: &Estate) -> Remembered {
    let instances = estate.all(ResourceKind::Instance).values();
    let launched_from = instances.filter_map(|fields| fields.keyed_text(instance::TAGS, "aws:ec2launchtemplate:id"));
    versions::recall(remembered, estate, &launched_from.collect())
}
