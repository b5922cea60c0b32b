//! The call that lists ECS launch templates.

use futures::FutureExt;

use super::LaunchTemplate;
use super::parts::TEMPLATE;
use crate::clouds::alibaba::{AlibabaApi, ECS, ids_and_names, place_of_region, unwrapped};
use crate::clouds::versions::NO_TEMPLATES;
use crate::clouds::{Answer, Item, Listed, Operation, Page, Question, SecondLook, Trial, as_list};
use crate::document::Node;
use crate::kinds::alibaba::launch_template_version::DESCRIBE_VERSIONS;
use crate::model::{Call, Purpose, ResourceKind};
use crate::reader::Reader;

pub const DESCRIBE_TEMPLATES: Call = Call(&ECS.call("DescribeLaunchTemplates", Purpose::Listing, NO_TEMPLATES));

const OPERATIONS: &[Operation] = &[Operation {
    call: DESCRIBE_TEMPLATES,
    send: Some(|api, question| list_templates(api.clients(), question).boxed()),
    entries: |body| as_list(&body["LaunchTemplateSets"]["LaunchTemplateSet"]),
    read: read_template,
    place: place_of_region,
    page: |body, entries| Page::counted(body, entries, "LaunchTemplateId"),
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

/// Every launch template. Fails unless each id or name of a second look is among them, or is not found.
async fn list_templates(api: &AlibabaApi, question: Question<'_>) -> Answer {
    let items = api.ecs().pages_by_number(DESCRIBE_TEMPLATES, &[]).await?;
    let listed = ids_and_names(&items);
    for template in question.ids {
        if !listed.contains(template.as_str()) {
            let key = if template.starts_with("lt-") { "LaunchTemplateId" } else { "LaunchTemplateName" };
            api.ecs().confirm_gone(DESCRIBE_TEMPLATES, DESCRIBE_VERSIONS, key, template).await?;
        }
    }
    Ok(items)
}

fn read_template(entry: &Node, reader: &mut Reader) -> Vec<Item> {
    let mut template = unwrapped(entry);
    let tags = template["Tags"].items().iter().map(plain_tag).collect();
    template.set("Tags", Node::list(0, tags));
    let fields = reader.read(&TEMPLATE, &template).take_entries();
    vec![Item::resource(ResourceKind::Template, entry, "LaunchTemplateId", fields)]
}

/// A tag as the table of template fields spells it.
fn plain_tag(tag: &Node) -> Node {
    Node::map(0, vec![("Key".into(), tag["TagKey"].clone()), ("Value".into(), tag["TagValue"].clone())])
}
