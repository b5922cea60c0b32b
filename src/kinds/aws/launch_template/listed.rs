//! The call that lists launch templates.

use futures::FutureExt;

use super::LaunchTemplate;
use super::parts::TEMPLATE;
use crate::clouds::aws::{AwsApi, EC2};
use crate::clouds::versions::NO_TEMPLATES;
use crate::clouds::{Answer, Item, Listed, Operation, Page, SecondLook, Trial, as_list, unplaced};
use crate::document::Node;
use crate::model::{Call, Purpose, ResourceKind};
use crate::reader::Reader;

pub const DESCRIBE_TEMPLATES: Call = Call(&EC2.call("DescribeLaunchTemplates", Purpose::Listing, NO_TEMPLATES));

const OPERATIONS: &[Operation] = &[Operation {
    call: DESCRIBE_TEMPLATES,
    send: Some(|api, _| list_templates(api.clients()).boxed()),
    entries: |body| as_list(&body["LaunchTemplates"]),
    read: read_template,
    place: unplaced,
    page: Page::by_token,
    trial: Trial::Whole,
}];

impl Listed for LaunchTemplate {
    fn listing(&self) -> Call {
        DESCRIBE_TEMPLATES
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }

    fn second_look(&self) -> SecondLook {
        SecondLook::ListAgain
    }

    /// The versions of a template stand in for the listing of templates.
    fn needs_recordings_of(&self) -> Option<&'static [ResourceKind]> {
        Some(&[ResourceKind::Version])
    }
}

async fn list_templates(api: &AwsApi) -> Answer {
    let request = api.ec2.describe_launch_templates().max_results(200).include_managed_resources(true);
    api.pages(DESCRIBE_TEMPLATES, |token| request.clone().set_next_token(token).send()).await
}

fn read_template(template: &Node, reader: &mut Reader) -> Vec<Item> {
    let fields = reader.read(&TEMPLATE, template).take_entries();
    vec![Item::resource(ResourceKind::Template, template, "LaunchTemplateId", fields)]
}
