//! Properties that hold for every row of the field tables, on documents built from the rows themselves.

use fleetdrift::kinds::aws::auto_scaling_group::parts::GROUP;
use fleetdrift::kinds::aws::fleet::parts::FLEET;
use fleetdrift::kinds::aws::instance::parts::INSTANCE;
use fleetdrift::kinds::aws::launch_template::parts::DATA;
use fleetdrift::kinds::aws::{
    address, auto_scaling_group, fleet, instance, launch_template_version, network_interface, volume,
};
use fleetdrift::model::spelling::steps;
use fleetdrift::model::{DERIVED, FieldId, Format, Kind, Path, ResourceKind, Seen, Spelling, Table};
use fleetdrift::reader::{Dialect, Part, SpeltField};
use serde_json::{Value, json};

use crate::store::{bodies, stored_entries};
use crate::support::binary::{Sandbox, findings, unverified};
use crate::support::cloud::Cloud;
use crate::support::estate::{Estate, merge, merged};

/// The key that every sample gives an item of this list.
fn key_of(list_key: &str) -> Value {
    match list_key.to_lowercase().replace('_', "").as_str() {
        "deviceindex" => json!(0),
        "devicename" => json!("/dev/xvda"),
        "resourcetype" => json!("volume"),
        _ => json!("one"),
    }
}

/// A value of the field's kind: one for `variant` 0, another for 1.
fn sample(field: FieldId, variant: usize, in_list: bool) -> Value {
    let word = ["one", "two"][variant];
    match field.kind {
        Kind::Flag => json!(variant == 0),
        Kind::Number if field.name.ends_with("CardIndex") => json!(0),
        Kind::Number => json!(variant + 1),
        Kind::Time => json!(format!("2027-01-0{}T00:00:00Z", variant + 1)),
        Kind::Set | Kind::Sequence if !in_list => json!([word]),
        Kind::UserData => json!(["b25l", "dHdv"][variant]),
        Kind::Marker if field.name.ends_with("NoDevice") => json!(""),
        _ => json!(word),
    }
}

/// A document in `dialect` that sets every field of `part`, with `changed` set otherwise.
pub fn document(dialect: Dialect, part: &Part, changed: Option<FieldId>) -> Value {
    let mut root = json!({});
    for SpeltField { field, spelling: Spelling { path, .. }, .. } in part.spellings(dialect) {
        if field.fact
            || field.kind == Kind::Records
            || (field.kind == Kind::Marker && !field.name.ends_with("NoDevice"))
        {
            continue;
        }
        let mut node = &mut root;
        for step in steps(&path) {
            node = &mut node[step.name];
            if let Some(key) = step.bracket.filter(|key| !key.starts_with('=')) {
                if node.is_null() {
                    *node = if key.is_empty() { json!([{}]) } else { json!([{key: key_of(key)}]) };
                }
                node = &mut node[0];
            }
        }
        *node = sample(field, usize::from(changed == Some(field)), path.contains("[]") && !path.ends_with("Types"));
    }
    root
}

fn manifest(kind: &str, metadata: Value, for_provider: Value) -> Value {
    let spec = json!({"forProvider": for_provider});
    json!({"apiVersion": "ec2.aws.crossplane.io/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec})
}

#[test]
fn the_sdk_and_recordings_give_the_same_snapshots() {
    let mut estate = Estate::default();
    estate.add_version("web", document(Dialect::Answer(launch_template_version::DESCRIBE_VERSIONS), &DATA, None));
    estate.launch("i-a", document(Dialect::Answer(instance::DESCRIBE_INSTANCES), &INSTANCE, None));
    estate.change("i-a", json!({"Placement": {"AvailabilityZone": "us-east-1a"}}));
    let mut volume = document(Dialect::Answer(volume::DESCRIBE_VOLUMES), &INSTANCE, None);
    volume["VolumeId"] = json!("one");
    estate.volumes.insert("one".into(), volume);
    let mut fleet = document(Dialect::Answer(fleet::DESCRIBE_FLEETS), &FLEET, None);
    let overrides = json!([
        {"InstanceType": "t3.small", "SubnetId": "one", "MaxPrice": "0.050000",
         "WeightedCapacity": 2.0, "Priority": 1.5}
    ]);
    let template = json!({"LaunchTemplateId": "lt-web", "Version": "1"});
    let configs = json!([{"LaunchTemplateSpecification": template, "Overrides": overrides}]);
    merge(&mut fleet, json!({"FleetId": "fleet-a", "LaunchTemplateConfigs": configs}));
    estate.fleets.insert("fleet-a".into(), fleet);
    let mut group = document(Dialect::Answer(auto_scaling_group::DESCRIBE_GROUPS), &GROUP, None);
    group["VPCZoneIdentifier"] = json!("one,two");
    estate.add_group("one", group);

    let cloud = Cloud::start(estate.clone());
    let sandbox = Sandbox::with(&cloud.url);
    estate.record(&sandbox.path("live"));
    estate.record_look_ups(&sandbox.path("live"));
    let [from_sdk, recorded] = ["", "--live live"].map(|arguments| {
        // The group names a template that does not exist.
        sandbox.json(&format!("check --db fleetdrift.db {arguments}"), 1);
        stored_entries(&sandbox, fleetdrift::model::ResourceKind::ALL)
    });
    assert!(recorded.len() > 250);
    assert_eq!(Vec::from_iter(from_sdk.symmetric_difference(&recorded)), [""; 0]);
}

#[test]
fn the_sdk_reaches_each_row_of_a_volume_an_interface_and_an_address() {
    let answer = |call, part, patch| merged(document(Dialect::Answer(call), part, None), patch);
    let mut estate = Estate::default();
    let volume = answer(volume::DESCRIBE_VOLUMES, &volume::parts::VOLUME, json!({"VolumeId": "vol-a"}));
    estate.volumes.insert("vol-a".into(), volume);
    let patch = json!({"NetworkInterfaceId": "eni-a"});
    let interface = answer(network_interface::DESCRIBE_INTERFACES, &network_interface::parts::INTERFACE, patch);
    estate.interfaces.insert("eni-a".into(), interface);
    let address = answer(address::DESCRIBE_ADDRESSES, &address::parts::ADDRESS, json!({"AllocationId": "eipalloc-a"}));
    estate.addresses.insert("eipalloc-a".into(), address);
    let declared = [("aws_ebs_volume", "vol-a"), ("aws_network_interface", "eni-a"), ("aws_eip", "eipalloc-a")];

    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("a.tfstate", crate::terraform::state(&declared.map(|(name, id)| (name, json!({"id": id})))));
    sandbox.json("check a.tfstate --db fleetdrift.db", 0);
    let stored = bodies(&sandbox, "TRUE").concat();
    for field in [volume::TABLE, network_interface::TABLE, address::TABLE].into_iter().flat_map(Table::ids) {
        if !field.fact && matches!(field.seen, Seen::In(_, path) if path != DERIVED) {
            assert!(stored.contains(&format!("\"{field:?}\"")), "{field:?} is not stored");
        }
    }
}

#[test]
fn every_field_of_template_data_is_compared() {
    let fields = DATA.spellings(Dialect::Declared(Format::Crossplane)).into_iter().map(|spelt| spelt.field);
    // A list's key and a marker have no other value to take.
    let is_key = |field: &FieldId| {
        steps(field.name).any(|step| step.bracket.is_some_and(|key| field.name.ends_with(&format!(".{key}"))))
    };
    let fields: std::collections::BTreeSet<_> = fields
        .filter(|field| field.kind != Kind::Marker && !is_key(field) && !field.name.ends_with("CardIndex"))
        .collect();
    let mut estate = Estate::default();
    let mut manifests = Vec::new();
    let mut expected = Vec::new();
    for (number, changed) in fields.into_iter().map(Some).chain([None]).enumerate() {
        let name = format!("t{number}");
        estate.add_version(&name, document(Dialect::Answer(launch_template_version::DESCRIBE_VERSIONS), &DATA, None));
        let data = document(Dialect::Declared(Format::Crossplane), &DATA, changed);
        let properties = json!({"launchTemplateName": name, "launchTemplateData": data});
        manifests.push(manifest("LaunchTemplate", json!({"name": name}), properties));
        expected.extend(changed.map(|field| {
            let keys =
                steps(field.name).filter_map(|step| step.bracket).map(|key| key_of(key).to_string().replace('"', ""));
            format!("drift lt-{name} {}", Path::new(field, &Vec::from_iter(keys).join("\u{1f}")))
        }));
    }
    let sandbox = Sandbox::offline();
    estate.record(&sandbox.write("all.json", json!(manifests).to_string()).path("live"));
    let report = sandbox.json("check all.json --live live", 1);
    expected.sort();
    assert!(expected.len() > 100);
    assert_eq!((findings(&report), unverified(&report)), (expected, vec![]));
}

#[test]
fn every_declared_field_of_an_instance_differs_or_is_unverified_when_live_has_another_value() {
    let mut estate = Estate::default();
    estate.launch("i-a", json!({}));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let dialect = Dialect::Declared(Format::Crossplane);
    let mut properties = document(dialect, &INSTANCE, None);
    let unlike_live = json!({"cpuOptions": {"coreCount": 9}, "launchTemplate": null});
    merge(&mut properties, unlike_live);
    properties["blockDeviceMappings"][0]["ebs"]["deleteOnTermination"] = json!(false);
    properties["networkInterfaces"][0]["deleteOnTermination"] = json!(false);
    let metadata = json!({"name": "a", "annotations": {"crossplane.io/external-name": "i-a"}});
    sandbox.write("a.json", manifest("Instance", metadata, properties).to_string());
    let report = sandbox.json("check a.json", 1);
    let spellings = Vec::from_iter(
        report["findings"][0]["differences"].as_array().unwrap().iter().map(|one| one["field"].as_str().unwrap()),
    )
    .join(" ");
    let accounted = format!("{spellings} {}", unverified(&report).join(" "));
    for field in INSTANCE
        .spellings(dialect)
        .into_iter()
        .map(|spelt| spelt.field)
        .filter(|field| !field.name.starts_with("LaunchTemplate."))
    {
        let name = Path::from(field).spelt(
            field
                .name
                .rsplit("].")
                .find(|piece| *piece != "Value" && !field.name.contains(&format!("[].{piece}")))
                .unwrap(),
        );
        let name = if name == "Groups" { "SecurityGroupIds" } else { &name };
        let verified = spellings.contains(name);
        let observable = !matches!(field.seen, Seen::Never(_));
        assert!(
            accounted.contains(name)
                && (verified
                    || !observable
                    || ["InstanceInitiatedShutdownBehavior", "Placement.Affinity", "Primary"].contains(&name)),
            "{field:?} as {name} in {accounted}"
        );
    }
}

#[test]
fn a_name_is_used_once_in_its_table() {
    for table in Table::all() {
        let names: std::collections::BTreeSet<_> = table.ids().map(|field| field.name.to_lowercase()).collect();
        assert_eq!(names.len(), table.ids().count(), "{table}");
    }
}

#[test]
fn each_list_of_records_that_a_format_can_write_has_a_part() {
    let mut waiting: Vec<(Format, &Part)> = Vec::new();
    for declared in ResourceKind::ALL.iter().flat_map(|kind| kind.in_clouds()).flat_map(|kind| kind.declared_as()) {
        let schema = declared.schema();
        waiting.push((declared.format(), schema.part));
        waiting.extend(schema.nested.map(|(_, part)| (declared.format(), part)));
    }
    while let Some((format, part)) = waiting.pop() {
        for spelt in part.spellings(Dialect::Declared(format)).iter().filter(|one| one.field.kind == Kind::Records) {
            let inner = part.records_of(spelt.field).unwrap_or_else(|| panic!("{:?} has no part", spelt.field));
            if !std::ptr::eq(inner, part) {
                waiting.push((format, inner));
            }
        }
    }
}
