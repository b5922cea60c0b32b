//! Reading Alibaba Cloud: paging, refusals, and lists that are empty for want of a permission.

use serde_json::{Value, json};

use crate::support::alibaba::{Alibaba, Fault, KEY_ID, SECRET};
use crate::support::binary::{Sandbox, findings, unverified};
use crate::support::ecs::{ACCOUNT, CLONE, Ecs, REGION};

pub const NONE: [&str; 0] = [];

/// `properties` is flow-style YAML without its braces.
pub fn template(kind: &str, properties: &str) -> String {
    format!(
        "ROSTemplateFormatVersion: '2015-09-01'\nResources:\n  Clones:\n    Type: {kind}\n    Properties: {{{properties}}}\n"
    )
}

pub fn declare(sandbox: &Sandbox, properties: &str) {
    sandbox.write("web.yaml", template(CLONE, &format!("SourceInstanceId: i-source, {properties}")));
}

/// The stack `web`, in which `i-one` and `i-two` are clones of `i-source`; its template; and a CLI profile.
pub fn clones(properties: &str) -> (Alibaba, Sandbox) {
    let mut ecs = Ecs::default();
    for id in ["i-source", "i-one", "i-two"] {
        ecs.instance(id, json!({}));
    }
    ecs.stack("web", &[("Clones", CLONE, &["i-one", "i-two"])], json!({}));
    let cloud = Alibaba::start(ecs);
    let sandbox = Sandbox::with(&cloud.url);
    let profile = json!({"name": "main", "mode": "AK", "access_key_id": KEY_ID, "access_key_secret": SECRET, "region_id": REGION});
    sandbox.write(".aliyun/config.json", json!({"current": "main", "profiles": [profile]}).to_string());
    declare(&sandbox, &format!("MaxAmount: 2, {properties}"));
    (cloud, sandbox)
}

#[track_caller]
pub fn check(sandbox: &Sandbox, code: i32) -> Value {
    sandbox.json("check web.yaml", code)
}

#[test]
fn a_group_in_sync_is_verified_whole_with_one_call_of_each_kind() {
    let (cloud, sandbox) = clones("");
    let report = check(&sandbox, 0);
    assert_eq!(findings(&report), NONE);
    assert_eq!(unverified(&report), NONE);
    assert_eq!(["provider", "account", "region"].map(|key| &report["scopes"][0][key]), ["alibaba", ACCOUNT, REGION]);
    let mut actions = Vec::from_iter(cloud.world().requests.iter().map(|request| request.action.clone()));
    actions.sort();
    assert_eq!(
        actions.join(" "),
        "DescribeDisks DescribeInstances DescribeLaunchTemplates DescribeNetworkInterfaces GetCallerIdentity GetStack \
         GetStackResource ListStackResources ListStacks"
    );
}

#[test]
fn the_last_page_of_each_listing_is_read() {
    let (cloud, sandbox) = clones("");
    let ids = Vec::from_iter((0..510).map(|number| format!("i-z{number:03}")));
    {
        let ecs = &mut cloud.world().ecs;
        ids.iter().for_each(|id| ecs.instance(id, json!({"RamRoleName": "web"})));
        ecs.instance(
            "i-z509",
            json!({"RamRoleName": "admin", "Disks": [{"Type": "system", "Size": 80, "Category": "cloud_essd"}]}),
        );
        (0..60).for_each(|number| ecs.stack(&format!("other{number}"), &[], json!({})));
        ecs.stack("web", &[("Clones", CLONE, &Vec::from_iter(ids.iter().map(String::as_str)))], json!({}));
    }
    declare(&sandbox, "MaxAmount: 510, RamRoleName: web");
    assert_eq!(
        findings(&sandbox.json("check --stack web=web.yaml", 1)),
        ["drift i-z509 RamRoleName", "outdated i-z509 SystemDiskSize", "unmanaged i-one", "unmanaged i-two"]
    );
    let paged = ["DescribeInstances", "DescribeDisks", "ListStacks", "DescribeInstanceRamRole"];
    assert_eq!(paged.map(|action| cloud.calls(action)), [6, 2, 2, 11]);
}

#[test]
fn throttling_under_any_status_and_server_errors_are_retried_with_a_new_nonce() {
    let (cloud, sandbox) = clones("");
    let refusals = [
        ("DescribeInstances", 400, "Throttling"),
        ("DescribeDisks", 403, "Throttling.User"),
        ("DescribeNetworkInterfaces", 429, "Throttling.Api"),
        ("GetStackResource", 503, "ServiceUnavailable"),
    ];
    for (action, status, code) in refusals {
        cloud.fail(action, Fault::Refused(status, code), 1);
    }
    assert_eq!(findings(&check(&sandbox, 0)), NONE);
    assert_eq!(refusals.map(|(action, ..)| cloud.calls(action)), [2; 4]);
}

#[test]
fn a_failed_listing_of_disks_or_interfaces_changes_no_snapshot() {
    let (cloud, sandbox) = clones("EniMappings: [{VSwitchId: vsw-1}]");
    for id in ["i-one", "i-two"] {
        cloud.world().ecs.instance(id, json!({"Interfaces": [{"Type": "Secondary", "VSwitchId": "vsw-1"}]}));
    }
    let snapshots_after_scan = |code| {
        sandbox.json("check web.yaml --db fleetdrift.db", code);
        crate::store::sql(&sandbox, "SELECT count(*) FROM records WHERE series = 'instance'")
    };
    assert_eq!(snapshots_after_scan(0), Some(3));
    for action in ["DescribeDisks", "DescribeNetworkInterfaces"] {
        cloud.fail(action, Fault::Refused(403, "Forbidden.RAM"), 1);
        assert_eq!(snapshots_after_scan(2), Some(3), "{action}");
        assert_eq!(snapshots_after_scan(0), Some(3), "{action}");
    }
}

#[test]
fn a_failed_read_is_an_error_that_says_why_and_raises_no_finding() {
    let (cloud, sandbox) = clones("RamRoleName: web, DiskMappings: [{Size: 100}], EniMappings: [{VSwitchId: vsw-1}]");
    for id in ["i-one", "i-two"] {
        let disks = json!([{"Type": "system", "Size": 40, "Category": "cloud_essd"}, {"Type": "data", "Size": 100}]);
        let patch =
            json!({"RamRoleName": "web", "Disks": disks, "Interfaces": [{"Type": "Secondary", "VSwitchId": "vsw-1"}]});
        cloud.world().ecs.instance(id, patch);
    }
    assert_eq!(findings(&check(&sandbox, 0)), NONE);
    let denied = Fault::Refused(403, "Forbidden.RAM");
    for (action, fault, words) in [
        ("DescribeInstances", Fault::Hidden, "allow ecs:DescribeInstances"),
        ("DescribeDisks", Fault::Hidden, "allow ecs:DescribeDisks"),
        ("DescribeNetworkInterfaces", Fault::Hidden, "allow ecs:DescribeNetworkInterfaces"),
        ("DescribeInstances", Fault::Blank, "no list"),
        ("DescribeInstances", Fault::RepeatedToken, "same page token"),
        ("DescribeInstances", Fault::Refused(404, "InvalidAccessKeyId.NotFound"), "check the credentials"),
        ("DescribeInstanceRamRole", denied, "allow ecs:DescribeInstanceRamRole"),
        ("ListStacks", denied, "allow ros:ListStacks"),
        ("GetStack", denied, "allow ros:GetStack "),
        ("GetStackResource", denied, "allow ros:GetStackResource"),
        ("ListStackResources", Fault::Blank, "no list"),
    ] {
        cloud.fail(action, fault, usize::MAX);
        let report = check(&sandbox, 2);
        assert!(report["errors"].to_string().contains(words), "{action}: {}", report["errors"]);
        assert_eq!(findings(&report), NONE, "{action}");
        cloud.heal();
    }
}

#[test]
fn ipv6_addresses_that_the_answer_leaves_out_are_unverified() {
    let (cloud, sandbox) = clones("Ipv6AddressCount: 1");
    let primary = json!({"Type": "Primary", "Ipv6Sets": {"Ipv6Set": []}});
    cloud.world().ecs.instance("i-two", json!({"NetworkInterfaces": {"NetworkInterface": [primary]}}));
    let report = check(&sandbox, 1);
    assert_eq!(findings(&report), ["outdated i-two Ipv6AddressCount"]);
    assert_eq!(unverified(&report), ["i-one Ipv6AddressCount: the answer has no list of IPv6 addresses"]);
}

#[test]
fn a_region_that_a_dry_run_shows_to_be_empty_has_lost_its_members() {
    let (cloud, sandbox) = clones("");
    cloud.world().ecs.instances.clear();
    assert_eq!(findings(&check(&sandbox, 1)), ["missing i-one", "missing i-two"]);
    assert!(cloud.world().requests.iter().any(|request| request.parameters.contains_key("DryRun")));
}

#[test]
fn the_daemon_reads_a_stack_again_only_after_an_update() {
    let (cloud, sandbox) = clones("");
    let daemon = sandbox.serve("web.yaml");
    daemon.scan();
    assert_eq!((findings(&daemon.scan()), cloud.calls("GetStackResource")), (vec![], 1));
    cloud.world().ecs.stack("web", &[("Clones", CLONE, &["i-one"])], json!({}));
    assert_eq!(findings(&daemon.scan()), ["drift web/Clones MaxAmount", "unmanaged i-two"]);
    assert_eq!(daemon.metric("findings", &[("provider", "alibaba"), ("kind", "drift")]), Some(1.0));
}

#[test]
fn a_stack_is_compared_with_its_deployed_template() {
    let (cloud, sandbox) = clones("DeletionProtection: true");
    cloud.world().ecs.instance("i-one", json!({"DeletionProtection": true}));
    cloud.world().ecs.stacks.get_mut("web").unwrap()["TemplateBody"] = json!(sandbox.read("web.yaml"));
    assert_eq!(findings(&sandbox.json("check --stack w* --region cn-hangzhou", 1)), ["drift i-two DeletionProtection"]);
}

#[test]
fn recorded_answers_give_the_findings_of_the_live_scan() {
    let (cloud, sandbox) = clones("DeletionProtection: false");
    cloud.world().ecs.instance("i-one", json!({"DeletionProtection": true, "InstanceType": "ecs.g7.xlarge"}));
    let live = findings(&check(&sandbox, 1));
    assert_eq!(live, ["drift i-one DeletionProtection", "outdated i-one InstanceType"]);
    let asked = [("StackId", "id-web"), ("LogicalResourceId", "Clones"), ("ShowResourceAttributes", "true")];
    let asked = asked.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    for (version, actions) in
        [("2014-05-26", ["DescribeInstances", "DescribeDisks"]), ("2019-09-10", ["GetStack", "GetStackResource"])]
    {
        for action in actions {
            sandbox.write(
                &format!("live/{action}.json"),
                cloud.world().ecs.answer(version, action, &asked).unwrap().to_string(),
            );
        }
    }
    cloud.world().requests.clear();
    assert_eq!(findings(&sandbox.json("check web.yaml --live live", 1)), live);
    assert!(cloud.world().requests.is_empty());
}

#[test]
fn an_open_finding_outlasts_a_scan_that_cannot_see_it() {
    let (cloud, sandbox) = clones("DeletionProtection: false");
    cloud.world().ecs.instance("i-one", json!({"DeletionProtection": true}));
    let stored = |code| findings(&sandbox.json("check web.yaml --db fleetdrift.db", code));
    let open = ["drift i-one DeletionProtection"];
    assert_eq!(stored(1), open);
    let denied = Fault::Refused(403, "Forbidden.RAM");
    for (action, fault) in [("DescribeInstances", Fault::Hidden), ("ListStacks", denied), ("GetStackResource", denied)]
    {
        cloud.fail(action, fault, usize::MAX);
        assert_eq!(stored(2), open, "{action}");
        cloud.heal();
    }
    cloud.world().ecs.instance("i-one", json!({"DeletionProtection": false}));
    assert_eq!(stored(0), NONE);
}

#[test]
fn an_instance_is_missing_only_if_ecs_says_that_it_is_not_found() {
    let (cloud, sandbox) = clones("");
    let fails_with = |words: &str| {
        let report = check(&sandbox, 2);
        assert_eq!(findings(&report), NONE);
        assert!(report["errors"].to_string().contains(words), "{}", report["errors"]);
    };
    cloud.world().ecs.withheld.insert("i-two".into());
    fails_with("does not list i-two, which the RAM policy may be hiding");

    cloud.world().ecs.withheld.clear();
    cloud.world().ecs.instances.remove("i-two");
    cloud.fail("DescribeUserData", Fault::Refused(404, "InvalidRegionId.NotFound"), 1);
    fails_with("whether it exists is not known");
    assert_eq!(findings(&check(&sandbox, 1)), ["missing i-two"]);
}

#[test]
fn a_launch_template_is_missing_only_if_ecs_says_that_it_is_not_found() {
    const KIND: &str = "ALIYUN::ECS::LaunchTemplate";
    let (cloud, sandbox) = clones("");
    sandbox.write("web.yaml", template(KIND, "LaunchTemplateName: base, ImageId: m-first"));
    {
        let ecs = &mut cloud.world().ecs;
        ecs.instances.clear();
        ecs.versions.push(json!({"ImageId": "m-first"}));
        ecs.stack("web", &[("Clones", KIND, &["lt-1"])], json!({}));
    }
    assert_eq!(findings(&check(&sandbox, 0)), NONE);
    cloud.fail("DescribeLaunchTemplates", Fault::Hidden, 2);
    let report = check(&sandbox, 2);
    assert!(findings(&report).is_empty() && report["errors"].to_string().contains("though it exists"), "{report}");

    cloud.world().ecs.withheld.insert("lt-1".into());
    assert_eq!(findings(&check(&sandbox, 2)), NONE);
    cloud.world().ecs.withheld.clear();
    cloud.world().ecs.versions.clear();
    assert_eq!(findings(&check(&sandbox, 1)), ["missing lt-1"]);
}
