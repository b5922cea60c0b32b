//! Launch configurations. Each is read into the fields of a launch template's data, and is no resource of a report.

use std::sync::Arc;

use futures::FutureExt;

use crate::clouds::aws::{AUTO_SCALING, AwsApi, place_of_arn, strings};
use crate::clouds::{Answer, Item, Operation, Page, Question, Trial, as_list_with};
use crate::document::Node;
use crate::kinds::aws::instance;
use crate::kinds::aws::launch_template::parts::DATA;
use crate::kinds::template;
use crate::model::{Call, Entry, Estate, Fields, Need, Path, Purpose, Value};
use crate::reader::Reader;

const DESCRIBE_CONFIGURATIONS: Call = Call(
    &AUTO_SCALING
        .call(
            "DescribeLaunchConfigurations",
            Purpose::LookUp,
            "the members of groups on launch configurations are not checked",
        )
        .in_batches_of(50),
);

/// The members that template data has too, under the same names.
const AS_IN_DATA: [&str; 7] =
    ["ImageId", "InstanceType", "KeyName", "KernelId", "UserData", "BlockDeviceMappings", "MetadataOptions"];

pub(super) const OPERATION: Operation = Operation {
    call: DESCRIBE_CONFIGURATIONS,
    send: Some(|api, question| describe_configurations(api.clients(), question).boxed()),
    entries: |body| as_list_with(&body["LaunchConfigurations"], "LaunchConfigurationName"),
    read: read_configuration,
    place: |configuration| place_of_arn(&configuration["LaunchConfigurationARN"]),
    page: Page::by_token,
    trial: Trial::WithName("fleetdrift"),
};

/// Its data, or `None` if it does not exist. The error is why it was not read.
pub fn launch_configuration<'a>(
    estate: &'a Estate,
    name: &str,
    needs: &mut Vec<Need>,
) -> Result<Option<&'a Fields>, Arc<str>> {
    if let Some(data) = estate.launch_configurations.get(name) {
        return Ok(Some(data));
    }
    estate.require(DESCRIBE_CONFIGURATIONS, Need::LookUp(DESCRIBE_CONFIGURATIONS, name.into()), needs)?;
    Ok(None)
}

async fn describe_configurations(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.autoscaling.describe_launch_configurations().max_records(100);
    let request = request.set_launch_configuration_names(strings(question.ids));
    api.pages(DESCRIBE_CONFIGURATIONS, |token| request.clone().set_next_token(token).send()).await
}

fn read_configuration(configuration: &Node, reader: &mut Reader) -> Vec<Item> {
    let mut entries = reader.read(&DATA, &as_template_data(configuration)).take_entries();
    if configuration["SpotPrice"].word().is_some() {
        entries.push(Entry::new(instance::MARKET, Value::Text("spot".into())));
    }
    if let Some(is_public) = configuration["AssociatePublicIpAddress"].flag() {
        entries.push(Entry::new(Path::new(instance::NIC_PUBLIC_IP, "0"), Value::Flag(is_public)));
    }
    if let Some(Ok(created_at)) = configuration["CreatedTime"].word().map(str::parse) {
        entries.push(Entry::new(template::CREATED, Value::time(created_at)));
    }
    let name = configuration["LaunchConfigurationName"].word().unwrap_or_default().into();
    vec![Item::LaunchConfiguration { name, data: entries.into() }]
}

fn as_template_data(configuration: &Node) -> Node {
    let block = |key: &str, from: &str| Node::map(0, vec![(key.into(), configuration[from].clone())]);
    let mut data = Node::map(0, Vec::new());
    // An answer has empty text for what was never set.
    for key in AS_IN_DATA.into_iter().filter(|key| configuration[key].text() != Some("")) {
        data.set(key, configuration[key].clone());
    }
    data.set("RamDiskId", configuration["RamdiskId"].clone());
    data.set("SecurityGroupIds", configuration["SecurityGroups"].clone());
    data.set("Monitoring", configuration["InstanceMonitoring"].clone());
    data.set("IamInstanceProfile", block("Name", "IamInstanceProfile"));
    data.set("Placement", block("Tenancy", "PlacementTenancy"));
    // It is false wherever it was not asked for, though most types are optimised all the same.
    if configuration["EbsOptimized"].flag() == Some(true) {
        data.set("EbsOptimized", configuration["EbsOptimized"].clone());
    }
    let mut mappings = data.take("BlockDeviceMappings").into_items();
    for mapping in mappings.iter_mut().filter(|mapping| mapping["NoDevice"].flag() == Some(false)) {
        mapping.take("NoDevice");
    }
    data.set("BlockDeviceMappings", Node::list(0, mappings));
    data
}
