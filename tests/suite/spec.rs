//! Specifications: their formats, their diffs, and whom a change hits.

use std::io::Write;

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::support::binary::{Sandbox, eventually, findings, manifest};
use crate::support::estate::merge;

fn property(kind: &str, update: &str, required: bool) -> Value {
    let key = if ["String", "Integer", "Json"].contains(&kind) { "PrimitiveType" } else { "Type" };
    json!({key: kind, "UpdateType": update, "Required": required})
}

/// CloudFormation's resource specification, with one type that has recursive, alias and dangling properties.
fn legacy(version: &str, properties: Value, patch: Value) -> String {
    let mut all = json!({"KeyName": property("String", "Mutable", false), "Rule": property("Rule", "Immutable", false), "Lost": property("Nowhere", "Mutable", false)});
    merge(&mut all, properties);
    let mut spec = json!({
        "ResourceSpecificationVersion": version,
        "ResourceTypes": {"AWS::EC2::Instance": {"Properties": all, "Attributes": {"PrivateIp": {"PrimitiveType": "String"}}}},
        "PropertyTypes": {
            "AWS::EC2::Instance.Rule": {"Properties": {"Name": property("String", "Mutable", false), "Rules": property("Rules", "Mutable", false)}},
            "AWS::EC2::Instance.Rules": {"Type": "List", "ItemType": "Rule"},
            "AWS::EC2::Instance.Nowhere": {"Type": "Nowhere"},
        },
    });
    merge(&mut spec, patch);
    spec.to_string()
}

fn key_replaces(version: &str) -> String {
    legacy(version, json!({"KeyName": {"UpdateType": "Immutable"}}), json!({}))
}

fn crd(versions: &[(&str, Value)]) -> String {
    let version = |(name, properties): &(&str, Value)| json!({"name": name, "served": true, "schema": {"openAPIV3Schema": {"properties": {"spec": {"properties": {"forProvider": properties}}}}}});
    json!({"kind": "CustomResourceDefinition", "spec": {"group": "ec2.aws.crossplane.io", "names": {"kind": "Instance"}, "versions": Value::from_iter(versions.iter().map(version))}}).to_string()
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

/// What `diff` would be with its sides swapped, `breaking` aside.
pub fn mirrored(diff: &Value, swap: bool) -> Vec<String> {
    let line = |name: &Value, change: &Value| {
        let mut change = change.as_object().unwrap().clone();
        change.retain(|key, _| !["breaking", "docs", "changes", "attributes"].contains(&key.as_str()));
        for value in change.values_mut().filter(|_| swap) {
            match value {
                Value::Array(pair) => pair.reverse(),
                Value::String(mark) if mark == "added" => *mark = "removed".into(),
                Value::String(mark) if mark == "removed" => *mark = "added".into(),
                _ => {}
            }
        }
        // Where a list became a block, each direction names the children as its newer side does.
        format!("{name} {}", Value::Object(change)).replace("[]", "").replace(".*", "")
    };
    let of_type = |one: &Value| {
        Vec::from_iter(
            ["changes", "attributes"]
                .iter()
                .flat_map(|key| one[key].as_array().unwrap())
                .chain([one])
                .map(|change| line(&one["name"], change)),
        )
    };
    diff["types"].as_array().unwrap().iter().flat_map(of_type).collect()
}

#[test]
fn swapping_the_sides_mirrors_the_diff_of_any_two_specifications() {
    let (mut random, sandbox) = (fastrand::Rng::with_seed(3), Sandbox::offline());
    let mut object = || {
        let mut properties = json!({});
        for name in ["A", "B", "C"].into_iter().filter(|_| random.u8(..4) > 0).collect::<Vec<_>>() {
            let kind =
                random.choice(["String", "Integer", "Json", "T0", "T1", "T2", "List", "Map", "Dangling"]).unwrap();
            properties[name] =
                property(kind, random.choice(["Mutable", "Conditional", "Immutable"]).unwrap(), random.bool());
            properties[name]["ItemType"] = json!(format!("T{}", random.u8(..3)));
        }
        json!({"Properties": properties})
    };
    for name in ["a.json", "b.json"] {
        let resources = Value::from_iter((0..60).map(|number| (format!("X::Y::R{number}"), object())));
        let types =
            Value::from_iter((0..180).map(|number| (format!("X::Y::R{}.T{}", number / 3, number % 3), object())));
        sandbox.write(name, json!({"ResourceTypes": resources, "PropertyTypes": types}).to_string());
    }
    let forth = mirrored(&sandbox.json("spec diff a.json b.json", 1), true);
    assert!(forth.len() > 500);
    assert_eq!(forth, mirrored(&sandbox.json("spec diff b.json a.json", 1), false));
    assert_eq!(sandbox.json("spec diff a.json a.json", 0)["types"], json!([]));
}

#[test]
fn the_text_is_the_outline_of_what_changed_and_only_an_effective_change_breaks() {
    let rule = json!({"Name": {"UpdateType": "Immutable"}, "Limit": property("Integer", "Mutable", true)});
    let patch = json!({"PropertyTypes": {"AWS::EC2::Instance.Rule": {"Properties": rule}}, "ResourceTypes": {"AWS::EC2::<b>": {}, "AWS::EC2::Instance": {"Attributes": null}}});
    let sandbox = Sandbox::offline();
    sandbox.write("old.json", legacy("9.0.0", json!({}), json!({}))).write(
        "new.json",
        gzipped(legacy("10.0.0", json!({"KeyName": {"UpdateType": "Immutable"}}), patch).as_bytes()),
    );
    let expected = "\
9.0.0 → 10.0.0
Resource types: 1 added, 1 modified, 0 removed; 1 with breaking changes

added:    AWS::EC2::<b>

modified: AWS::EC2::Instance  4 changes, 3 breaking
          Type: AWS::EC2::Instance
          Properties:
            # Update requires: No interruption → Replacement (breaking)
modified:   KeyName: String
            Rule:
              # Required: Yes (breaking)
added:        Limit: Integer
              # Update requires: No interruption → Replacement
modified:     Name: String
          Attributes:
removed:    PrivateIp: String  # (breaking)
";
    assert_eq!(sandbox.run("spec diff old.json new.json").stdout, expected);
    let (markdown, html) = (
        sandbox.run("spec diff old.json new.json --format markdown").stdout,
        sandbox.run("spec diff old.json new.json --format html").stdout,
    );
    assert!(markdown.contains("+       Limit: Integer\n") && markdown.contains(r"AWS::EC2::\<b\>"), "{markdown}");
    assert!(
        ["id=\"AWS::EC2::Instance\"", "href=\"#AWS::EC2::Instance\"", "aws-resource-ec2-instance.html", "Legend"]
            .iter()
            .all(|part| html.contains(part))
    );
    assert!(!html.contains("::<b>") && !html.contains("src=") && !html.contains("<link"));
}

#[test]
fn a_schema_reads_alike_as_a_file_a_folder_a_zip_and_describe_types_answer() {
    let schema = |replaces: Value| {
        let definitions = json!({"Disk": {"properties": {"Size": {"type": "integer"}, "Parent": {"$ref": "#/definitions/Disk"}, "Odd": {"$ref": "#/definitions/Gone"}}}});
        let properties =
            json!({"Disks": {"type": "array", "items": {"$ref": "#/definitions/Disk"}}, "Id": {"type": "string"}});
        json!({"typeName": "AWS::EC2::Instance", "definitions": definitions, "properties": properties, "readOnlyProperties": ["/properties/Id"], "createOnlyProperties": replaces}).to_string()
    };
    let (sandbox, new) = (Sandbox::offline(), schema(json!(["/properties/Disks/*/Size", "/properties/Dangling"])));
    sandbox
        .write("old.json", schema(json!([])))
        .write("folder/a.json", &new)
        .write("folder/notes.json", "{}")
        .write("all.zip", zipped(&[("a.json", new.as_bytes())]));
    sandbox.write(
        "described.json",
        json!({"TypeName": "AWS::EC2::Instance", "Schema": new, "TimeCreated": "2026-04-29T10:00:00Z"}).to_string(),
    );
    for path in ["folder/a.json", "folder", "all.zip", "described.json"] {
        let expected = json!([{"path": "Disks[].Size", "change": "modified", "update": ["No interruption", "Replacement"], "breaking": true}]);
        assert_eq!(sandbox.json(&format!("spec diff old.json {path}"), 1)["types"][0]["changes"], expected, "{path}");
    }
    assert!(sandbox.run("spec diff old.json described.json --format html").stdout.contains("issued 2026-04-29"));
}

#[test]
fn the_log_is_newest_first_in_numeric_order_and_skips_versions_that_changed_nothing() {
    let sandbox = Sandbox::offline();
    sandbox.write("all/a.json", legacy("100.0.0", json!({}), json!({}))).write("all/b.json", key_replaces("12.1.0"));
    sandbox.write("all/c.json", key_replaces("21.0.0")).write("all/d.json", legacy("9.0.0", json!({}), json!({})));
    let log = sandbox.json("spec log AWS::EC2::Instance all", 0);
    assert_eq!(
        Value::from_iter(log["versions"].as_array().unwrap().iter().map(|diff| json!([diff["from"], diff["to"]]))),
        json!([["21.0.0", "100.0.0"], ["9.0.0", "12.1.0"]])
    );
}

#[test]
fn bad_specifications_are_refused_with_the_cause() {
    let (sandbox, spec) = (Sandbox::offline(), key_replaces("1.0.0"));
    let (gzip, mut zip) = (gzipped(spec.as_bytes()), zipped(&[("a.json", spec.as_bytes())]));
    sandbox
        .write("a.json", &spec)
        .write("crd.json", crd(&[("v1", json!({}))]))
        .write("cut.json", &spec[..100])
        .write("cut.gz", &gzip[..gzip.len() / 2]);
    sandbox
        .write("cut.zip", &zip[..zip.len() / 2])
        .write("bomb.gz", gzipped(&vec![b' '; 1 << 20]).repeat(257))
        .write("page.html", "<html>");
    let entry = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[entry + 24..entry + 28].copy_from_slice(&(1u32 << 30).to_le_bytes());
    sandbox.write("huge.zip", zip);
    for (arguments, words) in [
        ("crd.json", "one family"),
        ("cut.json", "cut short"),
        ("cut.gz", "cut short"),
        ("cut.zip", "cut short"),
        ("bomb.gz", "limit of 256 MiB"),
        ("huge.zip", "limit of 256 MiB"),
        ("page.html", "holds no specification"),
        ("a.json --type AWS::EC2::Instnce", "did you mean AWS::EC2::Instance?"),
    ] {
        sandbox.run(&format!("spec diff a.json {arguments}")).refused(&[words]);
    }
}

#[test]
fn only_changes_to_what_a_manifest_uses_or_must_use_touch_it() {
    let (text, sandbox) = (json!({"type": "string"}), Sandbox::offline());
    let old = json!({"properties": {"region": text, "keyName": text, "kernelId": text, "imageId": text, "instanceType": {"type": "string", "enum": ["a", "b", "c"]}}});
    let mut new = old.clone();
    merge(
        &mut new,
        json!({"required": ["imageId"], "properties": {"kernelId": null, "unused": text, "instanceType": {"enum": ["a", "c", "d"]}}}),
    );
    sandbox
        .write("old.json", crd(&[("v1alpha1", old)]))
        .write("new.json", crd(&[("v1alpha1", new.clone())]))
        .write("next.json", crd(&[("v1", new)]));
    let impact = |new: &str, properties: &str, code| {
        let report = sandbox
            .write("web.yaml", manifest("Instance", "web", "i-a", properties))
            .json(&format!("spec impact old.json {new} web.yaml"), code);
        findings(&report).join("").replace("spec.forProvider.", "")
    };
    assert_eq!(impact("new.json", "keyName: ops, instanceType: a", 1), "spec_change i-a imageId");
    assert_eq!(impact("new.json", "kernelId: k, instanceType: b", 1), "spec_change i-a imageId,instanceType,kernelId");
    assert_eq!(impact("old.json", "keyName: ops", 0), "");
    assert_eq!(impact("next.json", "keyName: ops", 1), "spec_change i-a ec2.aws.crossplane.io/v1alpha1 Instance");

    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "keyName: 7, instanceType: b, imageID: x"));
    let errors = sandbox.json("validate web.yaml --spec new.json", 2)["errors"].to_string();
    assert!(
        [
            "keyName must be of type String",
            "cannot be \\\"b\\\"",
            "did you mean `imageId`",
            "imageId is required",
            "\"line\":8"
        ]
        .iter()
        .all(|part| errors.contains(part)),
        "{errors}"
    );
    sandbox.json("validate web.yaml", 0);
}

#[test]
fn a_template_is_touched_through_either_branch_and_through_the_attributes_that_it_reads() {
    let sandbox = Sandbox::offline();
    let new = legacy(
        "2.0.0",
        json!({"KeyName": {"UpdateType": "Immutable"}}),
        json!({"ResourceTypes": {"AWS::EC2::Instance": {"Attributes": null}}}),
    );
    let template = "Parameters: {P: {Type: String}}\nConditions: {C: !Equals [!Ref P, x]}\nResources:\n  Plain: {Type: AWS::EC2::Instance}\n  Web:\n    Type: AWS::EC2::Instance\n    \
                    Properties:\n      KeyName: !If [C, !Ref 'AWS::NoValue', ops]\nOutputs:\n  Ip: {Value: !Sub '${Web.PrivateIp}/32'}\n";
    let report = sandbox
        .write("old.json", legacy("1.0.0", json!({}), json!({})))
        .write("new.json", new)
        .write("web.yaml", template)
        .json("spec impact old.json new.json web.yaml", 1);
    assert_eq!(findings(&report), ["spec_change - GetAtt PrivateIp,KeyName"]);
    assert_eq!([0, 1].map(|at| report["findings"][0]["differences"][at]["line"].clone()), [10, 8]);
}

#[test]
fn every_line_of_a_template_that_is_hit_is_listed_and_none_is_said_plainly() {
    let sandbox = Sandbox::offline();
    let with_list = json!({"Rules": {"Type": "List", "ItemType": "Rule", "UpdateType": "Mutable"}});
    let gone = json!({
        "ResourceTypes": {"AWS::EC2::Instance": {"Attributes": null}},
        "PropertyTypes": {"AWS::EC2::Instance.Rule": {"Properties": {"Name": null}}},
    });
    sandbox.write("old.json", legacy("1.0.0", with_list.clone(), json!({})));
    sandbox.write("new.json", legacy("2.0.0", with_list, gone));
    let plain = "Resources:\n  Web:\n    Type: AWS::EC2::Instance\n";
    let run = sandbox.write("web.yaml", plain).run("spec impact old.json new.json web.yaml");
    assert!(run.code == 0 && run.stdout.contains("no line that was read is hit"), "{run:?}");

    let uses = "    Properties:\n      Rules:\n        - Name: a\n        - Name: b\n\
        Outputs:\n  A: {Value: !GetAtt Web.PrivateIp}\n  B: {Value: !GetAtt Web.PrivateIp}\n";
    let text = sandbox.write("web.yaml", plain.to_owned() + uses).run("spec impact old.json new.json web.yaml").stdout;
    for hit in
        ["Rules[].Name  web.yaml:6", "Rules[].Name  web.yaml:7", "PrivateIp  web.yaml:9", "PrivateIp  web.yaml:10"]
    {
        assert!(text.contains(hit), "{hit} is not in {text}");
    }
}

#[test]
fn a_url_keeps_its_history_and_its_baseline_until_a_new_one_is_accepted() {
    let (cloud, sandbox) = one_instance();
    let serve = |body: &str| cloud.edit(|estate| drop(estate.objects.insert("/spec.json".into(), body.into())));
    cloud.edit(|estate| {
        estate.add_stack(
            "web",
            "Resources: {Web: {Type: AWS::EC2::Instance, Properties: {KeyName: new}}}",
            &[("Web", "EC2::Instance", "i-a")],
            json!({}),
        )
    });
    serve(&legacy("1.0.0", json!({}), json!({})));
    let arguments = format!("--stack web --spec {}/spec.json?signature=marker", cloud.url);
    let daemon = sandbox.serve(&arguments);
    let on_apply = |report: &Value| {
        ["on_apply", "basis"].map(|key| report["findings"][0]["differences"][0][key].to_string()).join(" ")
    };
    daemon.scan();
    let said = on_apply(&daemon.scan());
    assert!(said.contains("in_place") && said.contains("specification 1.0.0"), "{said}");
    assert_eq!(cloud.take_calls()["200"], 1, "a scan does not fetch it again");
    drop(daemon);

    let daemon = sandbox.serve(&format!("{arguments} --spec-schedule 1s"));
    eventually("a conditional fetch", || cloud.take_calls().get("304").map(drop));
    serve(&key_replaces("2.0.0"));
    eventually("the new version is judged by", || daemon.metric("owner_breaking_spec_changes", &[("owner", "web")]));
    assert_eq!(daemon.metric("spec_info", &[("family", "cloudformation"), ("version", "2.0.0")]), Some(1.0));

    serve("<html>Bad gateway</html>");
    eventually("the garbled one is noticed", || {
        daemon
            .metric("source_success", &[("source", &format!("{}/spec.json", cloud.url))])
            .filter(|whole| *whole == 0.0)
    });
    let report = daemon.scan();
    assert!(
        findings(&report) == ["drift i-a KeyName", "spec_change i-a KeyName"]
            && on_apply(&report).contains("\"replace\"")
            && report["complete"] == true,
        "{report}"
    );
    assert_eq!(sandbox.json("spec log AWS::EC2::Instance", 0)["versions"][0]["date"], "2020-04-03");

    assert!(sandbox.run("spec accept").stdout.contains("2.0.0"));
    assert_eq!(findings(&daemon.scan()), ["drift i-a KeyName"]);
    assert!(
        daemon.terminate().success()
            && !(sandbox.read("daemon.log") + &sandbox.read("fleetdrift.db")).contains("marker")
    );
}

#[test]
fn an_unreadable_specification_resolves_nothing() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.add_stack(
            "web",
            "Resources: {Web: {Type: AWS::EC2::Instance, Properties: {KeyName: ops}}}",
            &[("Web", "EC2::Instance", "i-a")],
            json!({}),
        )
    });
    sandbox.write("old.json", legacy("9.0.0", json!({}), json!({}))).write("new.json", key_replaces("10.0.0"));
    let check =
        |code| findings(&sandbox.json("check --stack web --spec new.json --spec old.json --db fleetdrift.db", code));
    assert_eq!(check(0), ["spec_change i-a KeyName"]);
    sandbox.write("new.json", "{");
    assert_eq!(check(2), ["spec_change i-a KeyName"]);
}
