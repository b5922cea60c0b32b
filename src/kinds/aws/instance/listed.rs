//! The calls that read instances, and that resolve the images and keys which they are declared with.

use aws_sdk_ec2::types::InstanceAttributeName;
use futures::FutureExt;

use super::{Instance, LAUNCH_TIME, STATE, USER_DATA, VOLUME_ID, answers, events, karpenter};
use crate::clouds::aws::{AwsApi, EC2, KMS, SSM, exact_filter, place_of_arn, strings};
use crate::clouds::{Answer, Failure, Listed, Operation, Page, Question, Trial, as_list, as_single, unplaced};
use crate::kinds::aws::image;
use crate::model::{Call, FieldId, Fields, Purpose, ResourceKind, Str};

/// A filter takes 200 values.
pub const DESCRIBE_INSTANCES: Call =
    Call(&EC2.call("DescribeInstances", Purpose::Listing, "no instance is checked").in_batches_of(200));
pub const DESCRIBE_ATTRIBUTE: Call = Call(&EC2.call(
    "DescribeInstanceAttribute",
    Purpose::Attribute,
    "user data, termination and stop protection, and shutdown behaviour are not checked",
));
pub const DESCRIBE_CREDITS: Call = Call(
    &EC2.call("DescribeInstanceCreditSpecifications", Purpose::Batch, "CPU credits are not checked")
        .in_batches_of(1000),
);
pub const GET_PARAMETERS: Call = Call(
    &SSM.call("GetParameters", Purpose::Parameters, "an image that is named by an SSM parameter is unverified")
        .in_batches_of(10)
        .optional()
        .when_denied(" on the parameters that name images, and on no others"),
);
pub const LIST_ALIASES: Call =
    Call(&KMS.call("ListAliases", Purpose::Aliases, "a KMS key that is named by its alias is unverified").optional());

/// Every account can read it, in every region.
const PUBLIC_PARAMETER: &str = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64";

const OPERATIONS: &[Operation] = &[
    Operation {
        call: DESCRIBE_INSTANCES,
        send: Some(|api, question| list_instances(api.clients(), question).boxed()),
        entries: |body| as_list(&body["Reservations"]),
        read: answers::reservation,
        place: answers::place_of_reservation,
        page: Page::by_token,
        trial: Trial::Whole,
    },
    Operation {
        call: DESCRIBE_ATTRIBUTE,
        send: Some(|api, question| describe_attribute(api.clients(), question).boxed()),
        // ECS's DescribeUserData has the same keys, but gives the user data as text, and not as a map.
        entries: |body| {
            as_single(body, |body| body["InstanceId"].word().is_some() && body["UserData"].text().is_none())
        },
        read: answers::attributes,
        place: unplaced,
        page: Page::only,
        trial: Trial::Field(USER_DATA),
    },
    Operation {
        call: DESCRIBE_CREDITS,
        send: Some(|api, question| describe_credits(api.clients(), question).boxed()),
        entries: |body| as_list(&body["InstanceCreditSpecifications"]),
        read: answers::credits,
        place: unplaced,
        page: Page::by_token,
        trial: Trial::WithIdOf(ResourceKind::Instance),
    },
    Operation {
        call: GET_PARAMETERS,
        send: Some(|api, question| get_parameters(api.clients(), question).boxed()),
        // A ROS stack has a list of `Parameters` too.
        entries: |body| as_single(body, |body| body.get("StackId").is_none() && as_list(&body["Parameters"]).is_some()),
        read: answers::parameters,
        place: unplaced,
        page: Page::by_token,
        trial: Trial::WithName(PUBLIC_PARAMETER),
    },
    Operation {
        call: LIST_ALIASES,
        send: Some(|api, _| list_aliases(api.clients()).boxed()),
        entries: |body| as_list(&body["Aliases"]),
        read: answers::alias,
        place: |alias| place_of_arn(&alias["AliasArn"]),
        page: Page::by_token,
        trial: Trial::Whole,
    },
    image::IMAGES,
    image::OF_INSTANCES,
    events::OPERATION,
    karpenter::OPERATION,
];

impl Listed for Instance {
    fn listing(&self) -> Call {
        DESCRIBE_INSTANCES
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }

    fn part_ids(&self) -> Option<FieldId> {
        Some(VOLUME_ID)
    }

    /// User data changes only while an instance is stopped, and starting it again resets its launch time.
    fn unchanged_since(&self, field: FieldId, instance: &Fields) -> Option<Str> {
        if field != USER_DATA || instance.text(STATE) != Some("running") {
            return None;
        }
        instance.text(LAUNCH_TIME).map(Str::from)
    }
}

async fn list_instances(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.ec2.describe_instances().max_results(1000).include_managed_resources(true);
    let send = |filters, token| request.clone().set_filters(filters).set_next_token(token).send();
    if question.name_tags.is_empty() {
        return api.all_or_by_ids(DESCRIBE_INSTANCES, "instance-id", question.ids, send).await;
    }
    let filter = exact_filter("tag:Name", question.name_tags);
    api.pages(DESCRIBE_INSTANCES, |token| send(Some(vec![filter.clone()]), token)).await
}

async fn describe_attribute(api: &AwsApi, question: Question<'_>) -> Answer {
    let instance = question.subject(DESCRIBE_ATTRIBUTE)?;
    let field = question.field.ok_or_else(|| Failure::unsupported(DESCRIBE_ATTRIBUTE))?;
    let in_camel_case = field.name[..1].to_lowercase() + &field.name[1..];
    let attribute = InstanceAttributeName::from(in_camel_case.as_str());
    let request = api.ec2.describe_instance_attribute().instance_id(instance).attribute(attribute);
    api.single(DESCRIBE_ATTRIBUTE, || request.clone().send()).await
}

/// Without ids, only `unlimited` instances would come back.
async fn describe_credits(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.ec2.describe_instance_credit_specifications().set_instance_ids(strings(question.ids));
    api.pages(DESCRIBE_CREDITS, |token| request.clone().set_next_token(token).send()).await
}

async fn get_parameters(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = aws_sdk_ssm::Client::new(&api.config).get_parameters().set_names(strings(question.ids));
    api.single(GET_PARAMETERS, || request.clone().send()).await
}

async fn list_aliases(api: &AwsApi) -> Answer {
    let request = aws_sdk_kms::Client::new(&api.config).list_aliases().limit(100);
    api.pages(LIST_ALIASES, |token| request.clone().set_marker(token).send()).await
}
