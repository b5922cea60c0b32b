//! Bad input gets its cause and its cure, exit 2, and never a `missing` or an all clear.

mod dotted_names;
#[cfg(target_os = "linux")]
mod limits;
mod near_misses;

use crate::check::one_instance;
use crate::crossplane::recorded;
use crate::support::binary::{Run, Sandbox, findings, manifest};

#[test]
fn a_broken_file_has_its_line_spoils_no_other_and_makes_nothing_unmanaged() {
    let sandbox = recorded(|estate| estate.launch("i-b", serde_json::json!({})));
    sandbox.write("infra/good.yaml", manifest("Instance", "a", "i-a", "keyName: other"));
    let b = |properties| manifest("Instance", "b", "i-b", properties);
    for (text, line, words) in [
        (b("keyName: [unclosed"), 8, "cannot be parsed"),
        (b("keyName: a, keyName: b"), 8, "`keyName` is given twice"),
        (b("keyName: {{ .Values.key }}"), 8, "helm template"),
        (b("cpuOptions: {coreCount: many}"), 8, "cpuOptions.coreCount must be a number"),
        (b("tags: {Name: web}"), 8, "tags must be a list"),
        (b("blockDeviceMappings: [{ebs: {volumeSize: 8}}]"), 8, "needs a `deviceName`"),
        (b("").replace("us-east-1", "us-east-1a"), 8, "name of a region"),
        (b("").replace("forProvider", "forprovider"), 2, "forProvider is missing"),
    ] {
        let report = sandbox.write("infra/bad.yaml", &text).json("check infra --live live", 2);
        let error = &report["errors"][0];
        assert!(
            error["file"] == "infra/bad.yaml"
                && error["line"] == line
                && error["message"].as_str().unwrap().contains(words),
            "{error}"
        );
        assert_eq!(findings(&report), ["drift i-a KeyName"], "{text}");
        assert_eq!(sandbox.json("validate infra", 2)["errors"][0], *error);
    }
}

#[test]
fn files_of_other_kinds_are_passed_over_in_a_folder_and_refused_when_named() {
    let sandbox = recorded(|_| ());
    sandbox
        .write("infra/web.yaml", manifest("Instance", "a", "i-a", ""))
        .write("infra/web.yaml.bak", manifest("Instance", "old", "i-old", ""));
    sandbox
        .write("infra/chart/service.yaml", "kind: Service\nname: {{ .Name }}\n")
        .write("infra/tsconfig.json", "{ /* a */ \"b\": [}");
    sandbox
        .write("infra/logo.png", [0x89, 0xff, 0])
        .write("infra/Makefile", "all:\n\t: [")
        .write("infra/values.yaml", "replicas: 2");
    assert_eq!(sandbox.json("check infra --live live", 0)["resources"].as_array().unwrap().len(), 1);
    sandbox.run("validate infra/values.yaml").refused(&["infra/values.yaml: is not a Kubernetes manifest"]);
    sandbox.run("check nowhere --live live").refused(&["nowhere: cannot be read", "check the path"]);
    sandbox.run("serve nowhere --live live").refused(&["nowhere does not exist"]);
}

#[test]
fn a_broken_or_absent_recording_calls_nothing_missing() {
    let sandbox = recorded(|_| ());
    sandbox.write("web.yaml", manifest("Instance", "gone", "i-gone", ""));
    let report = sandbox.write("live/page2.json", "{\"Reservations\": [\n{").json("check web.yaml --live live", 2);
    assert_eq!((findings(&report), report["errors"][0]["line"].as_u64()), (vec!["unmanaged i-a".to_owned()], Some(2)));
    sandbox
        .write("other/package.json", "{}")
        .run("check web.yaml --live other")
        .refused(&["no recorded answer", "describe-instances"]);

    let report = sandbox.write("some/volumes.json", "{\"Volumes\": []}").json("check web.yaml --live some", 2);
    assert_eq!((findings(&report).len(), report["resources"][0]["status"].as_str()), (0, Some("unknown")));
}

#[test]
fn a_bad_config_has_its_line() {
    let sandbox = Sandbox::offline();
    for (text, words) in [
        ("\nshedule = '5m'", ["bad.toml:2", "schedule"]),
        ("\n\nschedule = 'often'", ["bad.toml:3", "30s"]),
        ("regions = ['us-east-1a']", ["bad.toml:1", "region"]),
        ("[[ignore]]\nfield = 'ImageId'", ["bad.toml:1", "reason"]),
        ("[[ignore]]\nreason = 'all'", ["bad.toml:1", "silence everything"]),
        ("[[ignore]]\nreason = 'x'\nkind = 'drfit'", ["bad.toml:1", "drift"]),
        ("[[ignore]]\nreason = 'x'\nid = 'i'\nuntil = '30/06/2027'", ["bad.toml:1", "2027-06-30"]),
        ("[crossplane.provider_configs]\nprod = '1234'", ["bad.toml:2", "12 digits"]),
    ] {
        sandbox.write("bad.toml", text).run("check --config bad.toml").refused(&words);
    }
    sandbox.run("check --config none.toml").refused(&["none.toml: cannot be read"]);
}

#[test]
fn a_bad_schedule_says_what_is_accepted() {
    let sandbox = Sandbox::offline();
    for (schedule, words) in [
        ("soon", "five or six fields"),
        ("61 * * * *", "out of range"),
        ("0 0 1 * Mon", "leave one as *"),
        ("10ms", "whole seconds"),
        ("0 0 30 2 *", "schedule"),
    ] {
        Run::of(sandbox.command("serve --listen 127.0.0.1:0 --schedule").arg(schedule)).refused(&[words]);
    }
}

#[test]
fn missing_credentials_or_region_name_the_cure() {
    let (_cloud, sandbox) = one_instance();
    let run = Run::of(
        sandbox.command("check --format json").env_remove("AWS_ACCESS_KEY_ID").env_remove("AWS_SECRET_ACCESS_KEY"),
    );
    run.refused(&["credentials", "AWS_PROFILE"]);
    assert!(run.stdout.contains("\"complete\": false"));
    Run::of(sandbox.command("check").env_remove("AWS_REGION")).refused(&["--region"]);
}
